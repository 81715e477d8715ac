//! Conversion from sprs's sparse matrices.

use core::ops::Deref;

use sprs::{CsMatBase, SpIndex};

use crate::{Csr, ShapeError, element::Number, shape::Shape};

/// Copies a matrix that is compressed by rows or by columns.
///
/// ```
/// use psiray::prelude::*;
///
/// let by_columns = sprs::CsMat::new_csc((2, 2), vec![0, 1, 2], vec![1, 0], vec![3, 4]);
/// let a: Csr<i32> = Csr::try_from(&by_columns)?;
/// assert_eq!(a.eval(), array![[0, 4], [3, 0]]);
/// # Ok::<(), ShapeError>(())
/// ```
impl<T, S, Index, Start, Starts, Indices, Values>
    TryFrom<&CsMatBase<T, Index, Starts, Indices, Values, Start>> for Csr<T, S>
where
    T: Number,
    S: Shape<Dims = [usize; 2]>,
    Index: SpIndex,
    Start: SpIndex,
    Starts: Deref<Target = [Start]>,
    Indices: Deref<Target = [Index]>,
    Values: Deref<Target = [T]>,
{
    type Error = ShapeError;

    fn try_from(
        matrix: &CsMatBase<T, Index, Starts, Indices, Values, Start>,
    ) -> Result<Self, ShapeError> {
        let shape: S = ShapeError::fit("sprs", &[matrix.rows(), matrix.cols()])?;
        let entries = matrix.iter().map(|(&value, (row, col))| (row.index(), col.index(), value));
        Self::from_triplets(shape, entries)
    }
}
