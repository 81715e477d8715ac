//! Operations on lines that change their length.

use crate::{
    ShapeError,
    expr::{
        AimedExpr, Expr, Node,
        aim::{ExtentOf, RankOf, Resized, resized},
        lines::{Lined, lined},
    },
    shape::{Shape, checked_size},
};

/// The extent of the axis that `X` is aimed at.
pub type Own<X> = ExtentOf<<X as AimedExpr>::Shape, <X as AimedExpr>::Axis>;

/// `Operation` on the tree `N`, whose lines are those of `X`, giving them the extent `Len`.
pub type Relined<Operation, N, X, Len> = Expr<
    Lined<Operation, N, RankOf<<X as AimedExpr>::Shape>>,
    Resized<<X as AimedExpr>::Shape, <X as AimedExpr>::Axis, Len>,
>;

/// `len` must be the length of `operation`'s results.
#[inline(always)]
#[allow(clippy::type_complexity, reason = "the shape rule")]
pub fn relined<Operation, N: Node, S: Shape, Z: Shape>(
    name: &str,
    operation: Operation,
    (operand, axis): (Expr<N, S>, usize),
    len: usize,
) -> Result<Expr<Lined<Operation, N, S::Rank>, Z>, ShapeError> {
    let shape: Z = resized(operand.dims().as_ref(), axis, len);
    checked_size(name, shape.dims())?;
    Ok(Expr { node: lined(operation, (operand, axis)).node, shape })
}
