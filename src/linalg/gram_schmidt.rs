//! Modified Gram-Schmidt QR, written in the array algebra and lifted over the cache.

use faer::MatRef;
use num_traits::Float;

use super::{
    Factors, Field, Result, checks,
    field::{divided, length},
    rank::{Independence, full_rank},
};
use crate::{
    Array,
    expr::{Elementwise, Evaluate, IntoExpr, Products, Reshape, Slice, Transpose},
    shape::{Extent, Lifting},
};

const NAME: &str = "gram_schmidt";
/// Half a common second-level cache. It is fixed, because the blocks affect the rounding.
const BLOCK_BYTES: usize = 512 << 10;

/// The thin `Q` and `R` of `matrix`, by modified Gram-Schmidt. `R` has a positive diagonal.
///
/// `Q R` is as close to the matrix as with [`qr`](super::qr()), but `Q` loses orthogonality in
/// proportion to the condition number.
///
/// ```
/// use psiray::{linalg, prelude::*};
///
/// let (q, r) = linalg::gram_schmidt(&array![[0.0, 3.0], [2.0, 5.0]])?;
/// assert_eq!(q, array![[0.0, 1.0], [1.0, 0.0]]);
/// assert_eq!(r, array![[2.0, 5.0], [0.0, 3.0]]);
/// # Ok::<(), linalg::Error>(())
/// ```
///
/// # Errors
/// If the matrix has more columns than rows, is not finite or has lost rank.
pub fn gram_schmidt<T: Field, Rows: Extent, Cols: Extent>(
    matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
) -> Result<Factors<T, Rows, Cols, Cols>> {
    let matrix = matrix.runtime_shape();
    let dims @ [rows, cols] = matrix.dims();
    checks::not_wide(NAME, dims)?;
    // A column of the matrix is a row here, so that its elements are adjacent.
    let mut vectors = matrix.t().try_eval()?;
    checks::finite_input(NAME, "the matrix", MatRef::from(vectors.view()).transpose())?;
    let mut r = Array::<T, _>::try_zeros([cols, cols])?;

    // The columns are lifted over the cache: a block stays there while each `q` is taken out of it.
    let fitting = BLOCK_BYTES / (rows * size_of::<T>()).max(1);
    let blocks = Lifting::by_length(cols, Ord::max(fitting, 1));
    for block in (0..blocks.parts()).map(|part| blocks.part(part)) {
        for j in 0..block.end {
            if block.contains(&j) {
                let length = length(MatRef::from(vectors.view()).row(j).transpose());
                if !Float::is_finite(length) {
                    return Err(checks::overflow(NAME));
                }
                // Only a zero needs to stop the loop: the whole of `R` is judged afterwards.
                full_rank::<T>(NAME, cols, if length.into() > 0.0 { 1.0 } else { 0.0 })?;
                r[[j, j]] = T::from_real_impl(&length);
                vectors.view_mut().psi([j]).update(|value| divided(value, length));
            }
            let first = Ord::max(block.start, j + 1);
            let (done, mut later) = vectors.view_mut().take(block.end).split_at(first);
            let q = done.view().psi([j]);
            let mut overlaps = r.view_mut().psi([j]).slice(first..block.end);
            overlaps.assign(later.view().inner(q.conj()));
            later -= overlaps.view().outer(q);
        }
    }
    full_rank::<T>(NAME, cols, Independence::default().of_upper(r.view().into()))?;
    let (rows, cols) = (Rows::of(rows), Cols::of(cols));
    Ok((vectors.t().try_eval()?.into_shape((rows, cols))?, r.into_shape((cols, cols))?))
}
