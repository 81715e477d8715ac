//! ndarray's arrays and views, which take any strides.

use ndarray::{ArrayView, ArrayViewMut, Axis, Dim, Dimension, IxDyn, ShapeBuilder};

use super::{layout, origin};
use crate::{
    array::{Array, View, ViewMut},
    element::Element,
    shape::{Shape, ShapeError},
};

const FROM: &str = "from ndarray";

fn dimension<D: Dimension>(values: impl ExactSizeIterator<Item = usize>) -> D {
    let mut dimension = D::zeros(values.len());
    values.enumerate().for_each(|(axis, value)| dimension[axis] = value);
    dimension
}

macro_rules! views {
    ($ours:ident, $theirs:ident, $convert:ident, $as_ptr:ident) => {
        /// `D` has the rank of `S`, or any rank.
        fn $convert<'a, T: Element, S: Shape, D: Dimension>(
            view: $ours<'a, T, S>,
        ) -> $theirs<'a, T, D> {
            let (dims, (mut lowest, strides)) = (view.dims(), origin(view.view()));
            let shape: D = dimension(dims.as_ref().iter().copied());
            if view.is_empty() {
                // SAFETY: there are no elements to reach (A1).
                return unsafe { $theirs::from_shape_ptr(shape, lowest) };
            }
            // ndarray builds views with positive strides only, and then reverses axes.
            let reversed = (0..S::RANK).filter(|&axis| strides[axis] < 0);
            for axis in reversed.clone() {
                lowest = lowest.wrapping_offset(strides[axis] * (dims[axis] as isize - 1));
            }
            let shape = shape.strides(dimension(strides.as_ref().iter().map(|s| s.unsigned_abs())));
            // SAFETY: the same elements under the same borrow (A1, A2).
            let mut converted = unsafe { $theirs::from_shape_ptr(shape, lowest) };
            reversed.for_each(|axis| converted.invert_axis(Axis(axis)));
            converted
        }

        impl<'a, T: Element, S: Shape<Dims = [usize; RANK]>, const RANK: usize>
            From<$ours<'a, T, S>> for $theirs<'a, T, Dim<[usize; RANK]>>
        where
            Dim<[usize; RANK]>: Dimension,
        {
            fn from(view: $ours<'a, T, S>) -> Self {
                $convert(view)
            }
        }

        impl<'a, T: Element, S: Shape> From<$ours<'a, T, S>> for $theirs<'a, T, IxDyn> {
            fn from(view: $ours<'a, T, S>) -> Self {
                $convert(view)
            }
        }

        /// Fails if the rank or a constant extent differs.
        impl<'a, T: Element, S: Shape, D: Dimension> TryFrom<$theirs<'a, T, D>>
            for $ours<'a, T, S>
        {
            type Error = ShapeError;

            #[allow(unused_mut, reason = "only a mutable view's pointer needs it")]
            fn try_from(mut view: $theirs<'a, T, D>) -> Result<Self, ShapeError> {
                let (shape, strides) = layout(FROM, view.shape(), view.strides())?;
                // SAFETY: the same elements under the same borrow (A1, A2).
                Ok(unsafe { Self::from_raw_parts(shape, strides, view.$as_ptr()) })
            }
        }
    };
}
views!(View, ArrayView, shared, as_ptr);
views!(ViewMut, ArrayViewMut, mutable, as_mut_ptr);

fn owned<T: Element, S: Shape, D: Dimension>(array: Array<T, S>) -> ndarray::Array<T, D> {
    let shape: D = dimension(array.dims().as_ref().iter().copied());
    ndarray::Array::from_shape_vec(shape, array.into_vec()).expect("an array fills its shape")
}

/// Keeps the allocation.
impl<T: Element, S: Shape<Dims = [usize; RANK]>, const RANK: usize> From<Array<T, S>>
    for ndarray::Array<T, Dim<[usize; RANK]>>
where
    Dim<[usize; RANK]>: Dimension,
{
    fn from(array: Array<T, S>) -> Self {
        owned(array)
    }
}

/// Keeps the allocation.
impl<T: Element, S: Shape> From<Array<T, S>> for ndarray::ArrayD<T> {
    fn from(array: Array<T, S>) -> Self {
        owned(array)
    }
}

/// Keeps the allocation of a row-major array and copies any other. Fails if the rank or a constant
/// extent differs.
impl<T: Element, S: Shape, D: Dimension> TryFrom<ndarray::Array<T, D>> for Array<T, S> {
    type Error = ShapeError;

    fn try_from(array: ndarray::Array<T, D>) -> Result<Self, ShapeError> {
        let shape: S = ShapeError::fit(FROM, array.shape())?;
        if !array.is_standard_layout() {
            return Self::from_vec(shape, array.iter().copied().collect());
        }
        // An array that was sliced in place still owns the elements around it.
        let len = array.len();
        let (mut values, start) = array.into_raw_vec_and_offset();
        values.drain(..start.unwrap_or(0));
        values.truncate(len);
        Self::from_vec(shape, values)
    }
}
