//! Iterators over elements, in row-major order unless any will do.

use core::{iter::FusedIterator, marker::PhantomData, slice};

use super::{View, ViewMut};
use crate::{
    element::{Element, simd::vectorized},
    shape::Shape,
};

/// Each call returns the next index of the shape, in row-major order.
#[inline(always)]
pub(crate) fn indices<S: Shape>(shape: S) -> impl FnMut() -> S::Dims {
    let (dims, mut next) = (shape.dims(), S::Dims::default());
    move || {
        let index = next;
        for axis in (0..S::RANK).rev() {
            next[axis] += 1;
            if axis == 0 || next[axis] < dims[axis] {
                break;
            }
            next[axis] = 0;
        }
        index
    }
}

/// The addresses of a view's elements, as runs of equal stride that are as long as they can be.
struct Addresses<T, S: Shape> {
    next: *const T,
    left_in_run: usize,
    run_len: usize,
    stride: isize,
    runs_left: usize,
    run_start: *const T,
    /// The axes before this one count runs.
    outer_axes: usize,
    index: S::Dims,
    dims: S::Dims,
    strides: S::Strides,
}

impl<T: Element, S: Shape> Addresses<T, S> {
    #[inline]
    fn new(view: View<'_, T, S>) -> Self {
        Self::of_parts(view.as_ptr(), view.dims(), view.strides(), view.len())
    }

    /// The same addresses with the axes in the order that they have in memory, each run forwards.
    #[inline]
    fn in_memory_order(view: View<'_, T, S>) -> Self {
        let (mut first, mut dims, mut strides) = (view.as_ptr(), view.dims(), view.strides());
        for axis in 0..S::RANK {
            if strides[axis] < 0 && dims[axis] > 1 {
                first = first.wrapping_offset(strides[axis].wrapping_mul(dims[axis] as isize - 1));
                strides[axis] = strides[axis].wrapping_neg();
            }
            for place in (0..axis).rev() {
                if strides[place] < strides[place + 1] {
                    dims.as_mut().swap(place, place + 1);
                    strides.as_mut().swap(place, place + 1);
                }
            }
        }
        Self::of_parts(first, dims, strides, view.len())
    }

    #[inline]
    fn of_parts(next: *const T, dims: S::Dims, strides: S::Strides, len: usize) -> Self {
        let (mut outer_axes, mut run_len, mut stride) = (S::RANK, 1, 1);
        while let Some(axis) = outer_axes.checked_sub(1) {
            if run_len == 1 {
                stride = strides[axis];
            } else if dims[axis] != 1 && strides[axis] != stride.wrapping_mul(run_len as isize) {
                break;
            }
            (outer_axes, run_len) = (axis, run_len * dims[axis]);
        }
        let runs: usize = if len == 0 { 0 } else { dims.as_ref()[..outer_axes].iter().product() };
        let index = S::Dims::default();
        let (left_in_run, runs_left) = (run_len.min(len), runs.saturating_sub(1));
        Self {
            next,
            left_in_run,
            run_len,
            stride,
            runs_left,
            run_start: next,
            outer_axes,
            index,
            dims,
            strides,
        }
    }

    #[inline]
    fn start_next_run(&mut self) -> Option<()> {
        self.runs_left = self.runs_left.checked_sub(1)?;
        for axis in (0..S::RANK).rev().filter(|&axis| axis < self.outer_axes) {
            self.index[axis] += 1;
            self.run_start = self.run_start.wrapping_offset(self.strides[axis]);
            if self.index[axis] < self.dims[axis] {
                break;
            }
            self.index[axis] = 0;
            self.run_start = self
                .run_start
                .wrapping_offset(self.strides[axis].wrapping_mul(-(self.dims[axis] as isize)));
        }
        (self.next, self.left_in_run) = (self.run_start, self.run_len);
        Some(())
    }

    #[inline]
    fn next(&mut self) -> Option<*const T> {
        if self.left_in_run == 0 {
            self.start_next_run()?;
        }
        let address = self.next;
        (self.next, self.left_in_run) =
            (address.wrapping_offset(self.stride), self.left_in_run - 1);
        Some(address)
    }

    #[inline]
    fn len(&self) -> usize {
        self.left_in_run + self.runs_left * self.run_len
    }

    /// Gives `fold` each run that is left, as its first address and length.
    #[inline(always)]
    fn fold_runs<B>(mut self, mut total: B, mut fold: impl FnMut(B, *const T, usize) -> B) -> B {
        loop {
            if self.left_in_run > 0 {
                total = fold(total, self.next, self.left_in_run);
            }
            if self.start_next_run().is_none() {
                return total;
            }
        }
    }
}

impl<T: Element, S: Shape> View<'_, T, S> {
    /// `iter().fold(..)` in whichever order is quickest, and on the CPU's widest vectors. Each
    /// element is visited once. On a transposed view this is many times faster than row-major order.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let m = array![[1, -2, 3], [-4, 5, 6]];
    /// assert_eq!(m.t().view().fold_unordered(0, |count, x| count + usize::from(x > 0)), 4);
    /// ```
    #[inline]
    pub fn fold_unordered<B>(&self, start: B, mut fold: impl FnMut(B, T) -> B) -> B {
        let elements = Iter(Addresses::in_memory_order(*self), PhantomData);
        vectorized!([move] _simd => elements.fold(start, #[inline(always)] |total, &element| fold(total, element)))
    }
}

/// The elements of an array or view.
pub struct Iter<'a, T, S: Shape>(Addresses<T, S>, PhantomData<&'a T>);

/// The elements of an array or view, mutably.
pub struct IterMut<'a, T, S: Shape>(Addresses<T, S>, PhantomData<&'a mut T>);

impl<'a, T: Element, S: Shape> Iter<'a, T, S> {
    #[inline]
    pub(super) fn new(view: View<'a, T, S>) -> Self {
        Self(Addresses::new(view), PhantomData)
    }
}

impl<'a, T: Element, S: Shape> IntoIterator for ViewMut<'a, T, S> {
    type Item = &'a mut T;
    type IntoIter = IterMut<'a, T, S>;

    #[inline]
    fn into_iter(self) -> IterMut<'a, T, S> {
        IterMut(Addresses::new(self.view()), PhantomData)
    }
}

impl<'a, T: Element, S: Shape> IntoIterator for View<'a, T, S> {
    type Item = &'a T;
    type IntoIter = Iter<'a, T, S>;

    #[inline]
    fn into_iter(self) -> Iter<'a, T, S> {
        Iter::new(self)
    }
}

macro_rules! iterators {
    ($($name:ident, $slice:ident $(, $mutable:tt)?;)*) => {$(
        impl<'a, T: Element, S: Shape> Iterator for $name<'a, T, S> {
            type Item = &'a $($mutable)? T;

            #[inline]
            fn next(&mut self) -> Option<Self::Item> {
                // SAFETY: each of the view's elements is visited once (A1, A2).
                self.0.next().map(|address| unsafe { & $($mutable)? *address.cast_mut() })
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.0.len(), Some(self.0.len()))
            }

            #[inline(always)]
            fn fold<B, F: FnMut(B, Self::Item) -> B>(self, start: B, mut fold: F) -> B {
                let stride = self.0.stride;
                // SAFETY: each of the view's elements is visited once (A1, A2).
                self.0.fold_runs(start, #[inline(always)] |total, first, len| unsafe {
                    if stride == 1 {
                        return slice::$slice(first.cast_mut(), len).into_iter().fold(total, &mut fold);
                    }
                    (0..len as isize).fold(total, |total, k| fold(total, & $($mutable)? *first.cast_mut().offset(k * stride)))
                })
            }
        }

        impl<T: Element, S: Shape> ExactSizeIterator for $name<'_, T, S> {}
        impl<T: Element, S: Shape> FusedIterator for $name<'_, T, S> {}
        // SAFETY: the iterator is a borrow of its elements, which are `Send` and `Sync` (A1, A2).
        unsafe impl<T: Element, S: Shape> Send for $name<'_, T, S> {}
    )*};
}

iterators! {
    Iter, from_raw_parts;
    IterMut, from_raw_parts_mut, mut;
}
