//! Right-hand sides: one vector, or a matrix with one in each column, solved for where they lie.

use faer::{
    MatMut, MatRef, Par,
    linalg::triangular_solve,
    reborrow::{Reborrow, ReborrowMut},
};

use super::{Field, Result, checks};
use crate::{
    ShapeError, ViewMut,
    shape::{Extent, Shape},
};

/// The shape of a solve's right-hand sides: a vector, or a matrix with one in each column.
#[diagnostic::on_unimplemented(message = "a right-hand side must be a vector or a matrix")]
pub trait Sides: Shape {
    /// The same with another first extent.
    type With<Rows: Extent>: Sides;

    #[doc(hidden)]
    fn with<Rows: Extent>(self, rows: Rows) -> Self::With<Rows>;

    #[doc(hidden)]
    fn columns<T: Field>(view: ViewMut<'_, T, Self>) -> MatMut<'_, T>;
}

impl<Len: Extent> Sides for (Len,) {
    type With<Rows: Extent> = (Rows,);

    fn with<Rows: Extent>(self, rows: Rows) -> (Rows,) {
        (rows,)
    }

    fn columns<T: Field>(view: ViewMut<'_, T, Self>) -> MatMut<'_, T> {
        view.into()
    }
}

impl<Len: Extent, Count: Extent> Sides for (Len, Count) {
    type With<Rows: Extent> = (Rows, Count);

    fn with<Rows: Extent>(self, rows: Rows) -> (Rows, Count) {
        (rows, self.1)
    }

    fn columns<T: Field>(view: ViewMut<'_, T, Self>) -> MatMut<'_, T> {
        view.into()
    }
}

/// Checks `sides` against a matrix of shape `dims`, lets `solve` overwrite them where they lie,
/// and checks the result.
pub(super) fn overwrite<T: Field, S: Sides>(
    operation: &str,
    dims: [usize; 2],
    sides: ViewMut<'_, T, S>,
    solve: impl FnOnce(MatMut<'_, T>),
) -> Result {
    if sides.dims()[0] != dims[0] {
        let problem = "do not have the same number of rows";
        return Err(ShapeError::pair(operation, dims, sides.dims(), problem).into());
    }
    let mut sides = S::columns(sides);
    checks::finite_input(operation, "the right-hand side", sides.rb())?;
    if sides.nrows() > 0 && sides.ncols() > 0 {
        solve(sides.rb_mut());
    }
    checks::finite_result(operation, sides.rb())
}

/// Which of a matrix and its adjoint a solve divides by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Plain,
    Adjoint,
}

/// Divides `values` on the left by the upper triangle of `r`, or by its adjoint.
pub(super) fn divide_by_upper<T: Field>(r: MatRef<'_, T>, side: Side, values: MatMut<'_, T>) {
    match side {
        Side::Plain => triangular_solve::solve_upper_triangular_in_place(r, values, Par::Seq),
        Side::Adjoint => {
            triangular_solve::solve_lower_triangular_in_place(r.adjoint(), values, Par::Seq);
        }
    }
}
