//! Sparse matrices as operands.

use alloc::vec::Vec;

use super::{Evaluate, Expr, IntoExpr, Node};
use crate::{
    Csr, ShapeError,
    array::{Compressed, reserve_rows},
    element::{Element, Number},
    form::{Affine, Map, Sparse},
    shape::{Rank, Shape},
};

impl<'a, T: Element> Node for Compressed<'a, T> {
    type Elem = T;
    type Form<L: Rank> = Sparse<'a, T, L>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        Sparse { matrix: self, index: Map::trailing(index) }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Number, S: Shape<Dims = [usize; 2]>> IntoExpr for &'a Csr<T, S> {
    type Elem = T;
    type Shape = S;
    type Node = Compressed<'a, T>;

    #[inline(always)]
    fn lazy(self) -> Expr<Compressed<'a, T>, S> {
        Expr { node: self.compressed(), shape: self.shape() }
    }
}

impl<T: Number, S: Shape<Dims = [usize; 2]>> Csr<T, S> {
    /// The elements of an operand that are not 0. It is evaluated first.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let a = Csr::from_dense(array![[4, 0], [0, 6]].rev())?;
    /// assert_eq!((a.columns(), a.values()), (&[1, 0][..], &[6, 4][..]));
    /// # Ok::<(), ShapeError>(())
    /// ```
    ///
    /// # Errors
    /// If the operand is too large for memory, or has 2³² columns or more.
    pub fn from_dense(operand: impl IntoExpr<Elem = T, Shape = S>) -> Result<Self, ShapeError> {
        let operand = operand.lazy();
        let (shape, [rows, cols]) = (operand.shape, operand.dims());
        let mut starts = reserve_rows("from_dense", [rows, cols])?;
        let (dense, mut columns, mut values) = (operand.try_eval()?, Vec::new(), Vec::new());
        for row in 0..rows {
            let elements = (0..).zip(&dense.as_slice()[row * cols..][..cols]);
            for (col, &value) in elements.filter(|&(_, &value)| value != T::NOUGHT) {
                columns.push(col);
                values.push(value);
            }
            starts.push(values.len());
        }
        Self::from_parts(shape, starts, columns, values)
    }
}
