//! Cholesky's factorisation of a positive definite matrix.

use faer::{
    Par,
    linalg::cholesky::llt::{
        factor::{self, LltError, LltRegularization},
        solve,
    },
};
use num_traits::Float;

use super::{
    Error, ErrorKind, Field, Matrix, Result, Sides, checks,
    columns::Columns,
    rank::{Independence, full_rank},
    sides::{divide_by_upper, overwrite},
    workspace::{Scratch, workspace},
};
use crate::{
    ViewMut,
    expr::{Evaluate, IntoExpr},
    shape::Extent,
};

const NAME: &str = "cholesky";

/// The lower triangular `L`, with a positive diagonal, for which `L Lᴴ` is `matrix`.
///
/// ```
/// use psiray::{linalg, prelude::*};
///
/// let l = linalg::cholesky(&array![[4.0, 2.0], [2.0, 17.0]])?;
/// assert_eq!(l, array![[2.0, 0.0], [1.0, 4.0]]);
/// # Ok::<(), linalg::Error>(())
/// ```
///
/// # Errors
/// As for [`Cholesky::factor`].
pub fn cholesky<T: Field, Rows: Extent, Cols: Extent>(
    matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
) -> Result<Matrix<T, Rows, Cols>> {
    let l = Cholesky::new(matrix)?.l();
    let [n, _] = l.dims();
    Ok(l.into_shape((Rows::of(n), Cols::of(n)))?)
}

/// The Cholesky factorisation of a Hermitian positive definite matrix, whose memory the next one
/// reuses.
#[derive(Default)]
pub struct Cholesky<T: Field> {
    /// `L`, below whatever was above the diagonal.
    matrix: Columns<T>,
    independence: Independence<T>,
    scratch: Scratch,
}
workspace! {
    /// If the matrix is not square, finite, Hermitian and positive definite, or has lost rank.
    Cholesky, NAME
}

impl<T: Field> Cholesky<T> {
    fn decompose(&mut self) -> Result {
        let n = checks::square(NAME, self.dims())?;
        checks::hermitian(NAME, self.matrix.view())?;
        // The rows of the factor will be as long as the roots of the diagonal.
        let diagonal = self.matrix.get().diagonal().column_vector();
        self.independence.set_lengths(diagonal.iter().map(|value| Float::sqrt(value.parts().re)));
        let zero = T::NOUGHT.parts().re;
        let unregularised = LltRegularization {
            dynamic_regularization_delta: zero,
            dynamic_regularization_epsilon: zero,
        };
        let stack = self.scratch.stack(factor::cholesky_in_place_scratch::<T>(
            n,
            Par::Seq,
            Default::default(),
        ));
        factor::cholesky_in_place(
            self.matrix.get_mut(),
            unregularised,
            Par::Seq,
            stack,
            Default::default(),
        )
        .map_err(|LltError::NonPositivePivot { index }| {
            let problem =
                format_args!("the matrix is not positive definite: pivot {index} is not positive");
            Error::new(ErrorKind::NotPositiveDefinite, NAME, problem)
        })?;
        // The matrix's singular values are the squares of its factor's.
        let upper = self.matrix.get().transpose();
        let estimate =
            self.independence.estimate(|side, probe| divide_by_upper(upper, side, probe)).powi(2);
        full_rank::<T>(NAME, n, estimate)
    }

    /// The lower triangular factor.
    pub fn l(&self) -> Matrix<T> {
        let mut l = self.matrix.view().eval();
        let rows = l.as_mut_slice().chunks_exact_mut(self.dims()[1].max(1));
        rows.enumerate().for_each(|(i, row)| row[i + 1..].fill(T::NOUGHT));
        l
    }

    /// Overwrites the right-hand sides, where they lie, with the solutions.
    ///
    /// # Errors
    /// As for [`Lu::solve_in_place`](super::Lu::solve_in_place).
    pub fn solve_in_place<S: Sides>(&mut self, sides: ViewMut<'_, T, S>) -> Result {
        overwrite(NAME, self.dims(), sides, |sides| {
            let need = solve::solve_in_place_scratch::<T>(sides.nrows(), sides.ncols(), Par::Seq);
            solve::solve_in_place(self.matrix.get(), sides, Par::Seq, self.scratch.stack(need));
        })
    }
}
