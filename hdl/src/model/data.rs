//! An array of any element type, as the bytes that a circuit receives.

use psiray::{
    Array,
    array::Viewable,
    element::{Element, ElementType, Part, Scalar},
    shape::Shape,
};

use super::Type;
use crate::{Error, Result};

/// An array whose element type and rank are known only at run time.
///
/// ```
/// use psiray::prelude::*;
/// use psiray_hdl::Data;
///
/// let data = Data::of(&array![1i16, -2]);
/// assert_eq!(data.bytes, [1, 0, 0xfe, 0xff]);
/// assert_eq!(data.to_vec::<i16>()?, [1, -2]);
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    /// The elements' type.
    pub element: ElementType,
    /// The extents.
    pub dims: Vec<usize>,
    /// The elements, row-major and little-endian. A complex number's real part comes first, and a
    /// truth value takes a byte.
    pub bytes: Vec<u8>,
}

/// The type of each real part of an element: none if it is opaque, and two if it is complex.
pub fn parts_of(element: ElementType) -> Vec<Type> {
    match element {
        ElementType::Bool => vec![Type::BOOL],
        ElementType::Real(format) => vec![Type::of(format)],
        ElementType::Complex(format) => vec![Type::of(format); 2],
        ElementType::Opaque => Vec::new(),
    }
}

/// The type that its parts share.
pub(super) fn part_of(element: ElementType) -> Type {
    parts_of(element).pop().unwrap_or(Type::BOOL)
}

/// The bytes that an element takes in memory and on a bus.
pub fn bytes_of(element: ElementType) -> usize {
    parts_of(element).iter().map(|part| part.bytes()).sum()
}

/// The bits of each real part of `scalar`, whose parts have the type `part`.
pub(crate) fn bits_of(scalar: Scalar, part: Type) -> impl Iterator<Item = u128> {
    let parts = match scalar {
        Scalar::Bool(value) => [Some(Part::Int(value.into())), None],
        Scalar::Real(value) => [Some(value), None],
        Scalar::Complex(re, im) => [Some(re), Some(im)],
        Scalar::Opaque => [None, None],
    };
    parts.into_iter().flatten().map(move |value| match value {
        Part::Int(raw) => part.wrap(raw),
        Part::Float(value) => part.round(value),
    })
}

impl Data {
    /// A copy of an array or a view.
    pub fn of<A: Viewable>(array: &A) -> Self {
        let view = array.as_view();
        Self::from_scalars(A::Elem::TYPE, view.dims().as_ref(), view.iter().map(|x| x.to_scalar()))
    }

    pub(crate) fn from_scalars(
        element: ElementType,
        dims: &[usize],
        scalars: impl IntoIterator<Item = Scalar>,
    ) -> Self {
        let part = part_of(element);
        let words = scalars.into_iter().flat_map(|scalar| bits_of(scalar, part));
        Self::from_words(element, dims, words)
    }

    /// From the bits of every real part, in the order of [`bytes`](Self::bytes).
    #[doc(hidden)]
    pub fn from_words(
        element: ElementType,
        dims: &[usize],
        words: impl IntoIterator<Item = u128>,
    ) -> Self {
        let size = part_of(element).bytes();
        let mut bytes = Vec::new();
        words.into_iter().for_each(|word| bytes.extend(&word.to_le_bytes()[..size]));
        Self { element, dims: dims.into(), bytes }
    }

    /// The bits of every real part, in the order of [`bytes`](Self::bytes).
    #[doc(hidden)]
    pub fn words(&self) -> impl Iterator<Item = u128> {
        let size = part_of(self.element).bytes();
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte));
        self.bytes.chunks_exact(size).map(word)
    }

    /// Whether it has this type and shape, and the bytes that go with them.
    pub(crate) fn is_of(&self, element: ElementType, dims: &[usize]) -> bool {
        let bytes = dims.iter().product::<usize>() * bytes_of(element);
        (self.element, &self.dims[..], self.bytes.len()) == (element, dims, bytes)
    }

    /// The elements, row-major.
    pub fn scalars(&self) -> Vec<Scalar> {
        let types = parts_of(self.element);
        let part = |bits| match types[0] {
            float @ Type::Float { .. } => Part::Float(float.float(bits)),
            integer => Part::Int(integer.integer(bits)),
        };
        let words: Vec<_> = self.words().collect();
        let scalar = |words: &[u128]| match self.element {
            ElementType::Bool => Scalar::Bool(words[0] != 0),
            ElementType::Complex(_) => Scalar::Complex(part(words[0]), part(words[1])),
            _ => Scalar::Real(part(words[0])),
        };
        words.chunks_exact(types.len().max(1)).map(scalar).collect()
    }

    /// The elements, row-major.
    ///
    /// # Errors
    /// If they are not of type `T`.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        let values =
            (T::TYPE == self.element).then(|| self.scalars().into_iter().map(T::from_scalar));
        values.and_then(Iterator::collect).ok_or_else(|| {
            Error::Data(format!("the elements are {}, not {}", self.element, T::TYPE))
        })
    }

    /// As an array of psiray's.
    ///
    /// # Errors
    /// If the elements are not of type `T`, or the rank is not `RANK`.
    pub fn to_array<T: Element, const RANK: usize>(
        &self,
    ) -> Result<Array<T, <[usize; RANK] as psiray::shape::IntoShape>::Shape>>
    where
        [usize; RANK]: psiray::shape::IntoShape<Shape: Shape>,
    {
        let wrong_rank =
            |_| Error::Data(format!("the shape {:?} is not of rank {RANK}", self.dims));
        let dims: [usize; RANK] = self.dims[..].try_into().map_err(wrong_rank)?;
        Array::from_vec(dims, self.to_vec()?).map_err(|error| Error::Data(error.to_string()))
    }

    /// The row-major position of the first element whose bits differ from `other`'s, or that only
    /// one has. All NaNs count as equal, and elements of two types never do.
    pub fn first_difference(&self, other: &Self) -> Option<usize> {
        let (part, parts) = (part_of(self.element), parts_of(self.element).len().max(1));
        if self.element != other.element {
            return Some(0);
        }
        let shorter = self.words().count().min(other.words().count());
        let word = self.words().zip(other.words()).position(|(a, b)| !part.same(a, b));
        let word = word.or((self.bytes.len() != other.bytes.len()).then_some(shorter));
        word.map(|word| word / parts)
    }
}
