//! Eigenvalues and eigenvectors of Hermitian matrices.

use faer::{
    Par,
    linalg::evd::{self, ComputeEigenvectors},
};
use num_traits::Float;

use super::{
    Error, ErrorKind, Field, Matrix, Result, checks,
    columns::Columns,
    field::{divided, scaled},
    workspace::{Scratch, workspace},
};
use crate::{Array, View, element::Number, expr::IntoExpr, shape::Extent};

const NAME: &str = "eigh";

type Values<T, Len> = Array<<T as Number>::Part, (Len,)>;
type Decomposition<T, Rows, Cols> = (Values<T, Cols>, Matrix<T, Rows, Cols>);

/// The eigenvalues of a Hermitian matrix, in ascending order.
///
/// ```
/// use psiray::{linalg, prelude::*};
///
/// let values = linalg::eigvalsh(&array![[2.0f64, 1.0], [1.0, 2.0]])?;
/// assert!((&values - &array![1.0, 3.0]).abs().max() < Some(1e-14));
/// # Ok::<(), linalg::Error>(())
/// ```
///
/// # Errors
/// As for [`Eigh::factor`].
pub fn eigvalsh<T: Field, Rows: Extent, Cols: Extent>(
    matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
) -> Result<Values<T, Cols>> {
    let mut workspace = Eigh::values_only();
    workspace.factor(matrix)?;
    let n = workspace.values.len();
    Ok(workspace.values.into_shape((Cols::of(n),))?)
}

/// The ascending eigenvalues of a Hermitian matrix, and a unit eigenvector in each column.
///
/// # Errors
/// As for [`Eigh::factor`].
pub fn eigh<T: Field, Rows: Extent, Cols: Extent>(
    matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
) -> Result<Decomposition<T, Rows, Cols>> {
    let Eigh { values, vectors, .. } = Eigh::new(matrix)?;
    let n = values.len();
    Ok((values.into_shape((Cols::of(n),))?, vectors.into_shape((Rows::of(n), Cols::of(n)))?))
}

/// The eigendecomposition of a Hermitian matrix, whose memory the next one reuses.
#[derive(Default)]
pub struct Eigh<T: Field> {
    values: Values<T, usize>,
    vectors: Matrix<T>,
    values_only: bool,
    matrix: Columns<T>,
    /// The eigenvalues as faer gives them, in the matrix's type.
    diagonal: Columns<T>,
    scratch: Scratch,
}
workspace! {
    /// If the matrix is not square, finite and Hermitian.
    Eigh, NAME
}

impl<T: Field> Eigh<T> {
    /// An empty workspace that saves time by leaving [`vectors`](Self::vectors) empty.
    pub fn values_only() -> Self {
        Self { values_only: true, ..Self::default() }
    }

    /// The eigenvalues, in ascending order.
    pub fn values(&self) -> View<'_, T::Part, (usize,)> {
        self.values.view()
    }

    /// In each column, the unit eigenvector of the eigenvalue with that index.
    pub fn vectors(&self) -> View<'_, T, (usize, usize)> {
        self.vectors.view()
    }

    fn decompose(&mut self) -> Result {
        let n = checks::square(NAME, self.dims())?;
        checks::hermitian(NAME, self.matrix.view())?;
        let with_vectors = !self.values_only;
        if self.values.len() != n {
            self.values = Array::try_zeros([n])?;
            self.vectors = Array::try_zeros([if with_vectors { n } else { 0 }; 2])?;
            self.diagonal.resize([n, 1])?;
        }
        if n == 0 {
            return Ok(());
        }
        // The iteration squares its elements, so they are first brought near 1.
        let size = Float::max(self.matrix.get().norm_max(), Float::min_positive_value());
        self.matrix.padded_mut().iter_mut().for_each(|value| *value = divided(*value, size));

        let wanted = if with_vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
        let need = evd::self_adjoint_evd_scratch::<T>(n, wanted, Par::Seq, Default::default());
        let values = self.diagonal.get_mut().col_mut(0).as_diagonal_mut();
        let vectors = with_vectors.then(|| self.vectors.view_mut().into());
        let stack = self.scratch.stack(need);
        evd::self_adjoint_evd(
            self.matrix.get(),
            values,
            vectors,
            Par::Seq,
            stack,
            Default::default(),
        )
        .map_err(|_| {
            Error::new(ErrorKind::NoConvergence, NAME, "the iteration did not converge")
        })?;

        for (value, found) in self.values.iter_mut().zip(self.diagonal.padded_mut()) {
            *found = scaled(*found, size);
            *value = found.parts().re;
        }
        checks::finite_result(NAME, self.diagonal.get())
    }
}
