//! faer's matrices and columns, which take any strides.

use faer::{ColMut, ColRef, MatMut, MatRef};

use super::{layout, origin};
use crate::{
    array::{View, ViewMut},
    element::Element,
    shape::{Extent, ShapeError},
};

macro_rules! conversions {
    ($ours:ident, $matrix:ident, $column:ident, $from_raw_parts:ident, $as_ptr:ident, $col:ident) => {
        impl<'a, T: Element, Rows: Extent, Cols: Extent> From<$ours<'a, T, (Rows, Cols)>>
            for $matrix<'a, T>
        {
            #[inline]
            fn from(view: $ours<'a, T, (Rows, Cols)>) -> Self {
                let ([rows, cols], (first, [down, across])) = (view.dims(), origin(view.view()));
                // SAFETY: the same elements under the same borrow (A1, A2).
                unsafe { Self::$from_raw_parts(first, rows, cols, down, across) }
            }
        }

        /// A matrix of one column.
        impl<'a, T: Element, Len: Extent> From<$ours<'a, T, (Len,)>> for $matrix<'a, T> {
            #[inline]
            fn from(view: $ours<'a, T, (Len,)>) -> Self {
                let (first, [down]) = origin(view.view());
                // SAFETY: the same elements under the same borrow (A1, A2).
                unsafe { Self::$from_raw_parts(first, view.len(), 1, down, 0) }
            }
        }

        impl<'a, T: Element, Len: Extent> From<$ours<'a, T, (Len,)>> for $column<'a, T> {
            #[inline]
            fn from(view: $ours<'a, T, (Len,)>) -> Self {
                $matrix::from(view).$col(0)
            }
        }

        /// Fails if a constant extent differs.
        impl<'a, T: Element, Rows: Extent, Cols: Extent> TryFrom<$matrix<'a, T>>
            for $ours<'a, T, (Rows, Cols)>
        {
            type Error = ShapeError;

            #[inline]
            fn try_from(matrix: $matrix<'a, T>) -> Result<Self, ShapeError> {
                let strides = [matrix.row_stride(), matrix.col_stride()];
                let (shape, strides) =
                    layout("from faer", &[matrix.nrows(), matrix.ncols()], &strides)?;
                // SAFETY: the same elements under the same borrow (A1, A2).
                Ok(unsafe { Self::from_raw_parts(shape, strides, matrix.$as_ptr()) })
            }
        }

        /// Fails if a constant extent differs.
        impl<'a, T: Element, Len: Extent> TryFrom<$column<'a, T>> for $ours<'a, T, (Len,)> {
            type Error = ShapeError;

            #[inline]
            fn try_from(column: $column<'a, T>) -> Result<Self, ShapeError> {
                let (shape, strides) =
                    layout("from faer", &[column.nrows()], &[column.row_stride()])?;
                // SAFETY: the same elements under the same borrow (A1, A2).
                Ok(unsafe { Self::from_raw_parts(shape, strides, column.$as_ptr()) })
            }
        }
    };
}
conversions!(View, MatRef, ColRef, from_raw_parts, as_ptr, col);
conversions!(ViewMut, MatMut, ColMut, from_raw_parts_mut, as_ptr_mut, col_mut);
