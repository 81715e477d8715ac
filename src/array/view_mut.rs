//! Mutable views.

use core::{marker::PhantomData, slice};

use super::{
    View,
    view::{check_len, check_reach, dense_strides},
};
use crate::{
    element::Element,
    shape::{ColumnMajor, IntoShape, Layout, OrPanic, Rank, RowMajor, Shape, ShapeError},
};

/// A mutably borrowed array with any strides that keep its elements apart. Structural operations
/// on it choose what an assignment writes.
///
/// ```
/// use psiray::prelude::*;
///
/// let mut samples = [0; 6];
/// ViewMut::from_slice([6], &mut samples)?.rev().step(2).assign(&array![1, 2, 3]);
/// assert_eq!(samples, [0, 3, 0, 2, 0, 1]);
/// # Ok::<(), psiray::ShapeError>(())
/// ```
pub struct ViewMut<'a, T, S: Shape> {
    /// Made from a mutable pointer, and never handed out for longer than a borrow of `self`.
    view: View<'a, T, S>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T: Element, S: Shape> ViewMut<'a, T, S> {
    /// A view of `values` in row-major order.
    ///
    /// # Errors
    /// If the shape does not have exactly that many elements.
    #[inline]
    pub fn from_slice(
        shape: impl IntoShape<Shape = S>,
        values: &'a mut [T],
    ) -> Result<Self, ShapeError> {
        Self::dense("from_slice", RowMajor, shape.into_shape(), values)
    }

    /// A view of `values` in column-major order.
    ///
    /// # Errors
    /// If the shape does not have exactly that many elements.
    #[inline]
    pub fn from_column_major(
        shape: impl IntoShape<Shape = S>,
        values: &'a mut [T],
    ) -> Result<Self, ShapeError> {
        Self::dense("from_column_major", ColumnMajor, shape.into_shape(), values)
    }

    #[inline]
    fn dense(
        operation: &str,
        layout: impl Layout,
        shape: S,
        values: &'a mut [T],
    ) -> Result<Self, ShapeError> {
        check_len(operation, shape, values.len())?;
        // SAFETY: dense strides reach each of the elements just counted once (A1, A2).
        Ok(unsafe {
            Self::from_raw_parts(shape, dense_strides(layout, shape), values.as_mut_ptr())
        })
    }

    /// A view whose index 0 is `values[first]`. Strides count elements, and may be negative.
    ///
    /// # Errors
    /// If some index would land outside `values`, or the axes do not nest: each stride must exceed
    /// the span of all smaller ones, which keeps the elements apart.
    pub fn from_strides(
        shape: impl IntoShape<Shape = S>,
        strides: S::Strides,
        first: usize,
        values: &'a mut [T],
    ) -> Result<Self, ShapeError> {
        let shape = shape.into_shape();
        check_reach(shape, strides, first, values.len())?;
        let dims = shape.dims();
        let mut axes = S::Rank::each(|axis| (strides[axis].unsigned_abs(), dims[axis]));
        axes.as_mut().sort_unstable();
        let mut moving = axes.as_ref().iter().filter(|&&(_, extent)| extent > 1);
        let nested = dims.as_ref().contains(&0)
            || moving
                .try_fold(0, |span, &(stride, extent)| {
                    (stride > span).then(|| span + stride * (extent - 1))
                })
                .is_some();
        if !nested {
            return Err(ShapeError::new(
                "from_strides",
                format_args!("shape {dims:?} with strides {strides:?} may reach an element twice"),
            ));
        }
        // SAFETY: just checked (A1, A2).
        Ok(unsafe { Self::from_raw_parts(shape, strides, values.as_mut_ptr().wrapping_add(first)) })
    }

    /// A view whose index 0 is at `first`.
    ///
    /// # Safety
    /// As for [`View::from_raw_parts`]; also no two indices may share an element, and nothing else
    /// may reach the elements during `'a`.
    #[inline(always)]
    pub unsafe fn from_raw_parts(shape: S, strides: S::Strides, first: *mut T) -> Self {
        // SAFETY: passed on from the caller.
        Self { view: unsafe { View::from_raw_parts(shape, strides, first) }, borrow: PhantomData }
    }

    /// # Safety
    /// `first` holds as many elements as the shape, and is borrowed mutably (A2, A3).
    #[inline(always)]
    pub(super) unsafe fn row_major(shape: S, first: *mut T) -> Self {
        // SAFETY: passed on from the caller.
        Self { view: unsafe { View::row_major(shape, first) }, borrow: PhantomData }
    }

    /// A shared view of the same elements.
    #[inline(always)]
    pub fn view(&self) -> View<'_, T, S> {
        self.view
    }

    /// A shorter borrow of the same elements, so that this view outlives an operation on it.
    #[inline(always)]
    pub fn view_mut(&mut self) -> ViewMut<'_, T, S> {
        ViewMut { view: self.view, borrow: PhantomData }
    }

    /// The shape, with its constants.
    #[inline(always)]
    pub fn shape(&self) -> S {
        self.view.shape()
    }

    /// The address of the element at index 0.
    #[inline(always)]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.view.as_ptr().cast_mut()
    }

    /// The elements, if they lie in row-major order with no gaps.
    #[inline]
    pub fn into_slice(mut self) -> Option<&'a mut [T]> {
        match self.view.to_slice()?.len() {
            0 => Some(&mut []),
            // SAFETY: these are exactly the view's elements, and the view is given up (A1, A2).
            len => Some(unsafe { slice::from_raw_parts_mut(self.as_mut_ptr(), len) }),
        }
    }

    #[inline(always)]
    pub(super) fn into_element(mut self, index: S::Dims) -> Option<&'a mut T> {
        // SAFETY: the index is inside the shape, and the view is given up (A1, A2).
        self.view.offset(index).map(|offset| unsafe { &mut *self.as_mut_ptr().offset(offset) })
    }

    /// As [`View::rearranged`], for a psi rule that also reads no element twice (A2).
    #[inline(always)]
    pub(crate) fn rearranged<Z: Shape>(
        self,
        shape: Z,
        offset: isize,
        strides: Z::Strides,
    ) -> ViewMut<'a, T, Z> {
        ViewMut { view: self.view.rearranged(shape, offset, strides), borrow: PhantomData }
    }

    /// Cuts `axis` before position `at`, giving each part the shape asked for.
    #[inline]
    pub(crate) fn cut<Front: Shape, Back: Shape>(
        self,
        axis: usize,
        at: usize,
    ) -> (ViewMut<'a, T, Front>, ViewMut<'a, T, Back>) {
        let (dims, strides) = (self.dims(), self.view.strides());
        assert!(at <= dims[axis], "a cut lies inside its axis");
        let part_dims = |len| move |k| if k == axis { len } else { dims[k] };
        let twin = Self { view: self.view, borrow: PhantomData };
        let (mut front, mut back) = (Front::Strides::default(), Back::Strides::default());
        front.as_mut().copy_from_slice(strides.as_ref());
        back.as_mut().copy_from_slice(strides.as_ref());
        (
            self.rearranged(Front::computed(part_dims(at)), 0, front),
            twin.rearranged(
                Back::computed(part_dims(dims[axis] - at)),
                strides[axis].wrapping_mul(at as isize),
                back,
            ),
        )
    }
}

impl<'a, T: Element> From<&'a mut [T]> for ViewMut<'a, T, (usize,)> {
    #[inline]
    #[track_caller]
    fn from(values: &'a mut [T]) -> Self {
        Self::from_slice(values.len(), values).or_panic()
    }
}
