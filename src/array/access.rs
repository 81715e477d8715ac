//! What every kind of array offers for reading and writing single elements.

use core::{
    ops::{Index, IndexMut},
    slice,
};

#[cfg(feature = "alloc")]
use super::Array;
use super::{Fixed, Inline, Iter, IterMut, View, ViewMut};
use crate::{
    element::Element,
    shape::{Extent, Shape, ShapeError},
};

/// Calls `$each!([lifetimes] Kind, ShapeBound)` for the kinds of array named.
macro_rules! for_kinds {
    ($each:ident: owned) => {
        #[cfg(feature = "alloc")]
        $each!([] Array, Shape);
        $each!([] Inline, Fixed);
    };
    ($each:ident: writable) => {
        for_kinds!($each: owned);
        $each!(['a,] ViewMut, Shape);
    };
    ($each:ident: all) => {
        for_kinds!($each: writable);
        $each!(['a,] View, Shape);
    };
}
pub(crate) use for_kinds;

macro_rules! owned {
    ([] $kind:ident, $bound:ident) => {
        impl<T: Element, S: $bound> $kind<T, S> {
            /// A shared view of all the elements.
            #[inline(always)]
            pub fn view(&self) -> View<'_, T, S> {
                // SAFETY: A3.
                unsafe { View::row_major(self.shape(), self.as_slice().as_ptr()) }
            }

            /// A mutable view of all the elements, on which structural operations choose what an
            /// assignment writes.
            #[inline(always)]
            pub fn view_mut(&mut self) -> ViewMut<'_, T, S> {
                // SAFETY: A3, and the array is borrowed mutably (A2).
                unsafe { ViewMut::row_major(self.shape(), self.as_mut_slice().as_mut_ptr()) }
            }

            /// The elements in row-major order.
            #[inline]
            pub fn iter(&self) -> slice::Iter<'_, T> {
                self.as_slice().iter()
            }

            /// The elements in row-major order.
            #[inline]
            pub fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
                self.as_mut_slice().iter_mut()
            }
        }

        impl<'a, T: Element, S: $bound> IntoIterator for &'a $kind<T, S> {
            type Item = &'a T;
            type IntoIter = slice::Iter<'a, T>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter()
            }
        }

        impl<'a, T: Element, S: $bound> IntoIterator for &'a mut $kind<T, S> {
            type Item = &'a mut T;
            type IntoIter = slice::IterMut<'a, T>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter_mut()
            }
        }
    };
}
for_kinds!(owned: owned);

impl<T: Element, S: Shape> ViewMut<'_, T, S> {
    /// The elements in row-major order.
    #[inline]
    pub fn iter(&self) -> Iter<'_, T, S> {
        self.view().iter()
    }

    /// The elements in row-major order.
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, T, S> {
        self.view_mut().into_iter()
    }
}

macro_rules! writable {
    ([$($life:tt)*] $kind:ident, $bound:ident) => {
        impl<$($life)* T: Element, S: $bound> $kind<$($life)* T, S> {
            /// The element at `index`, or `None` if that lies outside.
            #[inline(always)]
            pub fn get(&self, index: S::Dims) -> Option<&T> {
                self.view().get(index)
            }

            /// The element at `index`, or `None` if that lies outside.
            #[inline(always)]
            pub fn get_mut(&mut self, index: S::Dims) -> Option<&mut T> {
                self.view_mut().into_element(index)
            }
        }

        impl<$($life)* T: Element, S: $bound> IndexMut<S::Dims> for $kind<$($life)* T, S> {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, index: S::Dims) -> &mut T {
                let dims = self.dims();
                match self.get_mut(index) {
                    Some(element) => element,
                    None => ShapeError::outside("index", index, dims).raise(),
                }
            }
        }

        impl<$($life)* T: Element, E: Extent> IndexMut<usize> for $kind<$($life)* T, (E,)>
        where
            (E,): $bound<Dims = [usize; 1]>,
        {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, index: usize) -> &mut T {
                &mut self[[index]]
            }
        }
    };
}
for_kinds!(writable: writable);

macro_rules! readable {
    ([$($life:tt)*] $kind:ident, $bound:ident) => {
        impl<$($life)* T: Element, S: $bound> $kind<$($life)* T, S> {
            /// The extents, as `[usize; RANK]`.
            #[inline(always)]
            pub fn dims(&self) -> S::Dims {
                self.shape().dims()
            }

            /// The number of elements.
            #[inline(always)]
            pub fn len(&self) -> usize {
                self.dims().as_ref().iter().product()
            }

            /// Whether some extent is 0.
            #[inline(always)]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl<$($life)* T: Element, S: $bound> Index<S::Dims> for $kind<$($life)* T, S> {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, index: S::Dims) -> &T {
                match self.get(index) {
                    Some(element) => element,
                    None => ShapeError::outside("index", index, self.dims()).raise(),
                }
            }
        }

        /// On one axis, `v[i]` is `v[[i]]`.
        impl<$($life)* T: Element, E: Extent> Index<usize> for $kind<$($life)* T, (E,)>
        where
            (E,): $bound<Dims = [usize; 1]>,
        {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, index: usize) -> &T {
                &self[[index]]
            }
        }

        /// Equal extents and equal elements, whatever the kinds of array and their constants.
        impl<$($life)* T: Element + PartialEq, S: $bound, Other> PartialEq<Other> for $kind<$($life)* T, S>
        where
            Other: Viewable<Elem = T, Shape: Shape<Dims = S::Dims>>,
        {
            fn eq(&self, other: &Other) -> bool {
                let other = other.as_view();
                self.dims() == other.dims() && self.iter().eq(other)
            }
        }

        impl<$($life)* T: Element + Eq, S: $bound> Eq for $kind<$($life)* T, S> {}

        impl<$($life)* T: Element, S: $bound> Viewable for $kind<$($life)* T, S> {
            type Elem = T;
            type Shape = S;

            #[inline(always)]
            fn as_view(&self) -> View<'_, T, S> {
                self.view()
            }
        }
    };
}
for_kinds!(readable: all);

/// Any kind of array whose elements lie in memory.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array or a view",
    note = "an expression has no elements in memory: `eval()` it first"
)]
pub trait Viewable {
    /// The element type.
    type Elem: Element;
    /// The shape.
    type Shape: Shape;

    /// A shared view of all the elements.
    fn as_view(&self) -> View<'_, Self::Elem, Self::Shape>;
}
