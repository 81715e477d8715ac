//! Shared views.

use core::{marker::PhantomData, slice};

use super::Iter;
use crate::{
    element::Element,
    shape::{ColumnMajor, IntoShape, Layout, OrPanic, RowMajor, Shape, ShapeError, checked_size},
};

/// A borrowed array with any strides.
///
/// ```
/// use psiray::prelude::*;
///
/// let samples = [1, 2, 3, 4, 5, 6];
/// assert_eq!(View::from_slice([2, 3], &samples)?[[1, 0]], 4);
/// assert_eq!(View::from_column_major([2, 3], &samples)?[[1, 0]], 2);
/// let odd_ones_backwards = View::from_strides([3], [-2], 4, &samples)?;
/// assert_eq!(odd_ones_backwards.eval().as_slice(), [5, 3, 1]);
/// # Ok::<(), psiray::ShapeError>(())
/// ```
pub struct View<'a, T, S: Shape> {
    first: *const T,
    shape: S,
    strides: S::Strides,
    borrow: PhantomData<&'a [T]>,
}

impl<T, S: Shape> Clone for View<'_, T, S> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T, S: Shape> Copy for View<'_, T, S> {}

// SAFETY: a view is a shared borrow of its elements (A1).
unsafe impl<T: Sync, S: Shape> Send for View<'_, T, S> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, S: Shape> Sync for View<'_, T, S> {}

#[inline]
pub(super) fn check_len<S: Shape>(operation: &str, shape: S, len: usize) -> Result<(), ShapeError> {
    let (dims, size) = (shape.dims(), checked_size(operation, shape.dims())?);
    if size != len {
        return Err(ShapeError::new(
            operation,
            format_args!("shape {dims:?} has {size} elements, but {len} were given"),
        ));
    }
    Ok(())
}

#[inline(always)]
pub(super) fn dense_strides<S: Shape>(layout: impl Layout, shape: S) -> S::Strides {
    let mut strides = S::Strides::default();
    layout.strides(shape.dims().as_ref(), strides.as_mut());
    strides
}

/// Checks that every index lands inside `len` elements when index 0 lands on `first`.
pub(super) fn check_reach<S: Shape>(
    shape: S,
    strides: S::Strides,
    first: usize,
    len: usize,
) -> Result<(), ShapeError> {
    let dims = shape.dims();
    if checked_size("from_strides", dims)? == 0 {
        return Ok(());
    }
    let (mut lowest, mut highest) = (first as i128, first as i128);
    for axis in 0..S::RANK {
        let reach = (dims[axis] as i128 - 1) * strides[axis] as i128;
        *(if reach < 0 { &mut lowest } else { &mut highest }) += reach;
    }
    if lowest < 0 || highest >= len as i128 {
        return Err(ShapeError::new(
            "from_strides",
            format_args!(
                "shape {dims:?} with strides {strides:?} reaches offsets {lowest} to {highest} of {len} elements"
            ),
        ));
    }
    Ok(())
}

impl<'a, T: Element, S: Shape> View<'a, T, S> {
    /// A view of `values` in row-major order.
    ///
    /// # Errors
    /// If the shape does not have exactly that many elements.
    #[inline]
    pub fn from_slice(
        shape: impl IntoShape<Shape = S>,
        values: &'a [T],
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
        values: &'a [T],
    ) -> Result<Self, ShapeError> {
        Self::dense("from_column_major", ColumnMajor, shape.into_shape(), values)
    }

    #[inline]
    fn dense(
        operation: &str,
        layout: impl Layout,
        shape: S,
        values: &'a [T],
    ) -> Result<Self, ShapeError> {
        check_len(operation, shape, values.len())?;
        // SAFETY: dense strides reach exactly the elements just counted (A1).
        Ok(unsafe { Self::from_raw_parts(shape, dense_strides(layout, shape), values.as_ptr()) })
    }

    /// A view whose index 0 is `values[first]`. Strides count elements, and may be zero or negative.
    ///
    /// # Errors
    /// If some index would land outside `values`.
    pub fn from_strides(
        shape: impl IntoShape<Shape = S>,
        strides: S::Strides,
        first: usize,
        values: &'a [T],
    ) -> Result<Self, ShapeError> {
        let shape = shape.into_shape();
        check_reach(shape, strides, first, values.len())?;
        // SAFETY: just checked (A1).
        Ok(unsafe { Self::from_raw_parts(shape, strides, values.as_ptr().wrapping_add(first)) })
    }

    /// A view whose index 0 is at `first`.
    ///
    /// # Safety
    /// Every index must lead to an initialised element of one allocation, which nothing changes
    /// during `'a`, and the number of elements must be at most `isize::MAX / 4`.
    #[inline(always)]
    pub unsafe fn from_raw_parts(shape: S, mut strides: S::Strides, first: *const T) -> Self {
        // A stride that no index uses may be anything, and must not overflow in later arithmetic.
        let dims = shape.dims();
        for axis in 0..S::RANK {
            if strides[axis].unsigned_abs() > isize::MAX as usize / 4 && dims[axis] <= 1 {
                strides[axis] = 0;
            }
        }
        Self { first, shape, strides, borrow: PhantomData }
    }

    /// # Safety
    /// `first` holds as many elements as the shape (A3).
    #[inline(always)]
    pub(super) unsafe fn row_major(shape: S, first: *const T) -> Self {
        Self { first, shape, strides: dense_strides(RowMajor, shape), borrow: PhantomData }
    }

    /// The view itself, as arrays have one.
    #[inline(always)]
    pub fn view(&self) -> Self {
        *self
    }

    /// The shape, with its constants.
    #[inline(always)]
    pub fn shape(&self) -> S {
        self.shape
    }

    /// How many elements apart neighbours are along each axis.
    #[inline(always)]
    pub fn strides(&self) -> S::Strides {
        self.strides
    }

    /// The address of the element at index 0.
    #[inline(always)]
    pub fn as_ptr(&self) -> *const T {
        self.first
    }

    /// The elements, if they lie in row-major order with no gaps.
    #[inline]
    pub fn to_slice(&self) -> Option<&'a [T]> {
        if self.is_empty() {
            return Some(&[]);
        }
        let (dims, dense) = (self.dims(), dense_strides(RowMajor, self.shape));
        let adjacent =
            (0..S::RANK).all(|axis| dims[axis] == 1 || self.strides[axis] == dense[axis]);
        // SAFETY: the indices reach exactly these elements (A1).
        adjacent.then(|| unsafe { slice::from_raw_parts(self.first, self.len()) })
    }

    /// The element at `index`, or `None` if that lies outside.
    #[inline(always)]
    pub fn get(&self, index: S::Dims) -> Option<&'a T> {
        // SAFETY: the index is inside the shape (A1).
        self.offset(index).map(|offset| unsafe { &*self.first.offset(offset) })
    }

    /// The elements in row-major order.
    #[inline]
    pub fn iter(&self) -> Iter<'a, T, S> {
        Iter::new(*self)
    }

    #[inline(always)]
    pub(super) fn offset(&self, index: S::Dims) -> Option<isize> {
        let (dims, mut offset) = (self.dims(), 0isize);
        for axis in 0..S::RANK {
            if index[axis] >= dims[axis] {
                return None;
            }
            offset = offset.wrapping_add((index[axis] as isize).wrapping_mul(self.strides[axis]));
        }
        Some(offset)
    }

    /// The view in which index `i` reads what lies `offset + i · strides` from index 0 here. The
    /// caller's psi rule keeps every such index inside this view (A1).
    #[inline(always)]
    pub(crate) fn rearranged<Z: Shape>(
        self,
        shape: Z,
        offset: isize,
        strides: Z::Strides,
    ) -> View<'a, T, Z> {
        View { first: self.first.wrapping_offset(offset), shape, strides, borrow: PhantomData }
    }
}

impl<'a, T: Element> From<&'a [T]> for View<'a, T, (usize,)> {
    #[inline]
    #[track_caller]
    fn from(values: &'a [T]) -> Self {
        Self::from_slice(values.len(), values).or_panic()
    }
}
