//! Arrays as `{ "shape": [2, 2], "data": [1, 2, 3, 4] }`, with the data in row-major order.
//!
//! Both fields are sequences, so every kind of array reads what any other wrote.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::{fmt, iter, marker::PhantomData};

use generic_array::{ArrayLength, GenericArray};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, SeqAccess, Visitor},
};

#[cfg(feature = "alloc")]
use crate::Array;
use crate::{
    Inline, View, ViewMut,
    array::{Fixed, for_kinds},
    element::Element,
    shape::{Shape, ShapeError},
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Array", deny_unknown_fields, expecting = "an array's shape and data")]
struct Fields<Dims, Data> {
    shape: Dims,
    data: Data,
}

struct Elements<'a, T, S: Shape>(View<'a, T, S>);

impl<T: Element + Serialize, S: Shape> Serialize for Elements<'_, T, S> {
    fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
        serializer.collect_seq(self.0)
    }
}

macro_rules! serializable {
    ([$($life:tt)*] $kind:ident, $bound:ident) => {
        impl<$($life)* T: Element + Serialize, S: $bound> Serialize for $kind<$($life)* T, S> {
            fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
                let (dims, data) = (self.dims(), Elements(self.view()));
                Fields { shape: dims.as_ref(), data }.serialize(serializer)
            }
        }
    };
}
for_kinds!(serializable: all);

/// Extents that agree with the rank and the constants of `S`.
struct Extents<S>(S);

impl<'de, S: Shape> Visitor<'de> for Extents<S> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a shape of rank {}", S::RANK)
    }

    fn visit_seq<Items: SeqAccess<'de>>(self, mut items: Items) -> Result<Self, Items::Error> {
        let (mut dims, mut rank) = (S::Dims::default(), 0);
        while let Some(extent) = items.next_element()? {
            if rank < S::RANK {
                dims[rank] = extent;
            }
            rank += 1;
        }
        if rank != S::RANK {
            return Err(Error::invalid_length(rank, &self));
        }
        ShapeError::fit("deserialize", dims.as_ref()).map(Self).map_err(Error::custom)
    }
}

impl<'de, S: Shape> Deserialize<'de> for Extents<S> {
    fn deserialize<From: Deserializer<'de>>(deserializer: From) -> Result<Self, From::Error> {
        deserializer.deserialize_seq(Self(S::default()))
    }
}

/// Exactly `Len` elements, read with no allocator.
struct Exactly<T, Len: ArrayLength>(GenericArray<T, Len>);

struct ExactlyVisitor<T, Len>(PhantomData<(T, Len)>);

impl<'de, T: Deserialize<'de>, Len: ArrayLength> Visitor<'de> for ExactlyVisitor<T, Len> {
    type Value = Exactly<T, Len>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} elements", Len::USIZE)
    }

    fn visit_seq<Items: SeqAccess<'de>>(
        self,
        mut items: Items,
    ) -> Result<Self::Value, Items::Error> {
        let (mut count, mut failure) = (0, None);
        let next = || items.next_element().map_err(|error| failure = Some(error)).ok()?;
        let mut values = iter::from_fn(next).fuse().inspect(|_| count += 1);
        let array = GenericArray::try_from_iter(&mut values);
        values.for_each(drop);
        failure.map_or(Ok(()), Err)?;
        array.map(Exactly).map_err(|_| Error::invalid_length(count, &self))
    }
}

impl<'de, T: Deserialize<'de>, Len: ArrayLength> Deserialize<'de> for Exactly<T, Len> {
    fn deserialize<From: Deserializer<'de>>(deserializer: From) -> Result<Self, From::Error> {
        deserializer.deserialize_seq(ExactlyVisitor(PhantomData))
    }
}

/// Fails unless the shape has this rank and these constants, and the data fills it. The shape
/// reserves no memory: the array grows as elements arrive.
#[cfg(feature = "alloc")]
impl<'de, T: Element + Deserialize<'de>, S: Shape> Deserialize<'de> for Array<T, S> {
    fn deserialize<From: Deserializer<'de>>(deserializer: From) -> Result<Self, From::Error> {
        let Fields::<Extents<S>, Vec<T>> { shape, data } = Fields::deserialize(deserializer)?;
        Self::from_vec(shape.0, data).map_err(Error::custom)
    }
}

/// Fails unless the shape is this one and the data fills it.
impl<'de, T: Element + Deserialize<'de>, S: Fixed> Deserialize<'de> for Inline<T, S> {
    fn deserialize<From: Deserializer<'de>>(deserializer: From) -> Result<Self, From::Error> {
        let fields = Fields::<Extents<S>, Exactly<T, S::Len>>::deserialize(deserializer)?;
        Ok(Self(fields.data.0))
    }
}
