//! Arrays that hold their elements in place.

use generic_array::{ArrayLength, GenericArray, sequence::GenericSequence};

use super::indices;
use crate::{
    element::{Element, Number},
    shape::{Const, Numeral, Shape, rules::Size},
};

/// A shape whose extents are all constants.
#[diagnostic::on_unimplemented(
    message = "the shape `{Self}` is not fixed at compile time",
    note = "an inline array needs every extent to be a number; with a const parameter add `where shape![N]: Fixed`"
)]
pub trait Fixed: Shape {
    /// The number of elements.
    type Len: ArrayLength;
}

#[diagnostic::do_not_recommend]
impl<S: Shape + Size<Output: Numeral<Number: ArrayLength>>> Fixed for S {
    type Len = <<S as Size>::Output as Numeral>::Number;
}

/// An array of constant shape that needs no allocator: it lives wherever it is put, on the stack
/// or inside another value. Make one with `from`, `from_fn`, `zeros` or `eval_inline`.
///
/// ```
/// use psiray::prelude::*;
///
/// let m = Inline::<i32, shape![2, 2]>::from([[1, 2], [3, 4]]);
/// let squared = m.inner(&m).eval_inline();
/// assert_eq!(squared.as_slice(), [7, 10, 15, 22]);
/// ```
#[derive(Clone)]
pub struct Inline<T, S: Fixed>(pub(crate) GenericArray<T, S::Len>);

impl<T: Copy, S: Fixed> Copy for Inline<T, S> where GenericArray<T, S::Len>: Copy {}

impl<T: Element, S: Fixed> Inline<T, S> {
    /// The array whose element at each index is `element(index)`, called in row-major order.
    #[inline]
    pub fn from_fn(mut element: impl FnMut(S::Dims) -> T) -> Self {
        let mut next = indices(S::default());
        Self(GenericArray::generate(|_| element(next())))
    }

    /// An array of zeros.
    #[inline]
    pub fn zeros() -> Self
    where
        T: Number,
    {
        Self::from_fn(|_| T::NOUGHT)
    }

    /// The elements in row-major order.
    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        &self.0
    }

    /// The elements in row-major order.
    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.0
    }

    /// The shape.
    #[inline(always)]
    pub fn shape(&self) -> S {
        S::default()
    }
}

impl<T: Element + Default, S: Fixed> Default for Inline<T, S> {
    fn default() -> Self {
        Self::from_fn(|_| T::default())
    }
}

/// Calls `$each!(nested array type, [extents], how to flatten it)` for ranks 1 to 4.
macro_rules! for_nested {
    ($each:ident) => {
        $each!([T; A], [A],);
        $each!([[T; B]; A], [A B], as_flattened);
        $each!([[[T; C]; B]; A], [A B C], as_flattened as_flattened);
        $each!([[[[T; D]; C]; B]; A], [A B C D], as_flattened as_flattened as_flattened);
    };
}
#[cfg(feature = "alloc")]
pub(super) use for_nested;

macro_rules! from_nested {
    ($nested:ty, [$($extent:ident)*], $($flatten:ident)*) => {
        impl<T: Element, $(const $extent: usize),*> From<$nested> for Inline<T, ($(Const<$extent>,)*)>
        where
            ($(Const<$extent>,)*): Fixed,
        {
            #[inline]
            fn from(values: $nested) -> Self {
                Self(GenericArray::from_slice(values.as_slice()$(.$flatten())*).clone())
            }
        }
    };
}
for_nested!(from_nested);
