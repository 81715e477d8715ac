//! Conversions to and from other crates' arrays. Those between views copy nothing, and rest on the
//! other crate's views keeping A1 and A2 as ours do.

#[cfg(feature = "faer")]
mod faer;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;

use core::ptr::NonNull;

use super::View;
use crate::{
    element::Element,
    shape::{Shape, ShapeError},
};

/// Another crate's extents and strides as ours.
fn layout<S: Shape>(
    operation: &str,
    dims: &[usize],
    foreign_strides: &[isize],
) -> Result<(S, S::Strides), ShapeError> {
    let (shape, mut strides) = (ShapeError::fit(operation, dims)?, S::Strides::default());
    strides.as_mut().copy_from_slice(foreign_strides);
    Ok((shape, strides))
}

/// The address of index 0 and the strides. An empty view's may be anything, which other crates do
/// not allow, so it gets a dangling address and strides of 0.
fn origin<T: Element, S: Shape>(view: View<'_, T, S>) -> (*mut T, S::Strides) {
    if view.is_empty() {
        return (NonNull::dangling().as_ptr(), S::Strides::default());
    }
    (view.as_ptr().cast_mut(), view.strides())
}
