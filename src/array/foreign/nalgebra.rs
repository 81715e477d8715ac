//! nalgebra's matrices and vectors. Constant extents carry over in both directions.

use nalgebra::{
    Dim, Dyn, Matrix, MatrixView, MatrixViewMut, RawStorage, RawStorageMut, SMatrix, Scalar, U1,
    ViewStorage, ViewStorageMut,
};

use super::{layout, origin};
#[cfg(feature = "alloc")]
use crate::array::Array;
use crate::{
    array::{View, ViewMut},
    element::Element,
    shape::{Const, Extent, Large, OrPanic, Shape, ShapeError},
};

/// An extent and the dimension that nalgebra has for it.
pub trait ToDim: Extent {
    type Dim: Dim;
}

impl ToDim for usize {
    type Dim = Dyn;
}

impl<const N: usize> ToDim for Const<N> {
    type Dim = nalgebra::Const<N>;
}

impl<const THOUSANDS: usize, const UNITS: usize> ToDim for Large<THOUSANDS, UNITS> {
    type Dim = Dyn;
}

/// A shape that is a matrix to nalgebra: a vector is one column.
pub trait ToDims: Shape {
    type Rows: Dim;
    type Cols: Dim;

    fn to_dims(self) -> (Self::Rows, Self::Cols) {
        let dims = self.dims();
        (Dim::from_usize(dims[0]), Dim::from_usize(*dims.as_ref().get(1).unwrap_or(&1)))
    }
}

impl<Len: ToDim> ToDims for (Len,) {
    type Rows = Len::Dim;
    type Cols = U1;
}

impl<Rows: ToDim, Cols: ToDim> ToDims for (Rows, Cols) {
    type Rows = Rows::Dim;
    type Cols = Cols::Dim;
}

/// The address of index 0, and the stride between columns.
///
/// nalgebra's types allow a stride within columns too, but its products and `axpy` then run past
/// the end of the destination (in 0.35), so no such view is handed to it.
fn columns<T: Element, S: ToDims>(view: View<'_, T, S>) -> Result<(*mut T, S::Rows), ShapeError> {
    let ((rows, cols), (first, strides)) = (view.shape().to_dims(), origin(view));
    let (rows, cols, empty) = (rows.value(), cols.value(), view.is_empty());
    let refuse = |problem| {
        let dims = view.dims();
        let problem = format_args!("shape {dims:?} with strides {strides:?} {problem}");
        Err(ShapeError::new("to nalgebra", problem))
    };
    if !empty && rows > 1 && strides[0] != 1 {
        return refuse("is not column-major; convert its transpose, or copy it");
    }
    let across = if empty || cols == 1 { Ok(rows) } else { usize::try_from(strides[1]) };
    match across {
        Ok(across)
            if (empty || across > 0) && S::Rows::try_to_usize().is_none_or(|k| k == across) =>
        {
            Ok((first, S::Rows::from_usize(across)))
        }
        _ => refuse("has a stride between columns that the matrix type cannot have"),
    }
}

/// The extents and strides of any matrix, as those of a shape of rank 1 or 2.
#[track_caller]
fn matrix_layout<T, S: ToDims, Storage: RawStorage<T, S::Rows, S::Cols>>(
    matrix: &Matrix<T, S::Rows, S::Cols, Storage>,
) -> (S, S::Strides) {
    let ((rows, cols), (down, across)) = (matrix.shape(), matrix.strides());
    let strides = [down as isize, across as isize];
    layout("from nalgebra", &[rows, cols][..S::RANK], &strides[..S::RANK]).or_panic()
}

macro_rules! views {
    ($ours:ident, $theirs:ident, $storage:ident, $access:ident, $as_ptr:ident $(, $mutable:tt)?) => {
        /// Fails unless each column's elements are adjacent and the columns go forwards, with no
        /// gaps if their length is a constant. The transpose of a row-major array is such a view.
        impl<'a, T: Element, S: ToDims> TryFrom<$ours<'a, T, S>>
            for $theirs<'a, T, S::Rows, S::Cols>
        {
            type Error = ShapeError;

            fn try_from(view: $ours<'a, T, S>) -> Result<Self, ShapeError> {
                let ((first, across), dims) = (columns(view.view())?, view.shape().to_dims());
                // SAFETY: the same elements under the same borrow (A1, A2).
                Ok(Self::from_data(unsafe { $storage::from_raw_parts(first, dims, (U1, across)) }))
            }
        }

        /// Any matrix, with any strides. A column vector may also become a view of rank 1.
        ///
        /// # Panics
        /// If a [`Large`] extent differs, or the shape is too large to index.
        impl<'a, T: Element, S: ToDims, Storage: $access<T, S::Rows, S::Cols>>
            From<&'a $($mutable)? Matrix<T, S::Rows, S::Cols, Storage>> for $ours<'a, T, S>
        {
            #[track_caller]
            fn from(matrix: &'a $($mutable)? Matrix<T, S::Rows, S::Cols, Storage>) -> Self {
                let (shape, strides) = matrix_layout::<T, S, Storage>(matrix);
                // SAFETY: the same elements under the same borrow (A1, A2).
                unsafe { Self::from_raw_parts(shape, strides, matrix.$as_ptr()) }
            }
        }

        /// As from a reference, but for as long as the elements are borrowed.
        impl<'a, T: Element, S: ToDims, Down: Dim, Across: Dim>
            From<$theirs<'a, T, S::Rows, S::Cols, Down, Across>> for $ours<'a, T, S>
        {
            #[track_caller]
            fn from($($mutable)? view: $theirs<'a, T, S::Rows, S::Cols, Down, Across>) -> Self {
                let (shape, strides) = matrix_layout::<T, S, _>(&view);
                // SAFETY: the same elements under the same borrow (A1, A2).
                unsafe { Self::from_raw_parts(shape, strides, view.$as_ptr()) }
            }
        }
    };
}
views!(View, MatrixView, ViewStorage, RawStorage, as_ptr);
views!(ViewMut, MatrixViewMut, ViewStorageMut, RawStorageMut, as_mut_ptr, mut);

/// Copies a view with any strides.
impl<T: Element + Scalar, S, const ROWS: usize, const COLS: usize> From<View<'_, T, S>>
    for SMatrix<T, ROWS, COLS>
where
    S: ToDims<Rows = nalgebra::Const<ROWS>, Cols = nalgebra::Const<COLS>>,
{
    fn from(view: View<'_, T, S>) -> Self {
        Self::from_row_iterator(view.iter().copied())
    }
}

/// Copies a view with any strides.
#[cfg(feature = "alloc")]
impl<T: Element + Scalar, Rows: Extent, Cols: Extent> From<View<'_, T, (Rows, Cols)>>
    for nalgebra::DMatrix<T>
{
    fn from(view: View<'_, T, (Rows, Cols)>) -> Self {
        let [rows, cols] = view.dims();
        Self::from_fn(rows, cols, |row, col| view[[row, col]])
    }
}

/// Keeps the allocation.
#[cfg(feature = "alloc")]
impl<T: Element + Scalar, Len: Extent> From<Array<T, (Len,)>> for nalgebra::DVector<T> {
    fn from(array: Array<T, (Len,)>) -> Self {
        Self::from_vec(array.into_vec())
    }
}

/// Keeps the allocation.
#[cfg(feature = "alloc")]
impl<T: Element> From<nalgebra::DVector<T>> for Array<T, (usize,)> {
    fn from(vector: nalgebra::DVector<T>) -> Self {
        alloc::vec::Vec::from(vector.data).into()
    }
}
