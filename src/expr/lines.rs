//! Operations that need a whole line at once: scans and sorts.

use super::{AimedExpr, Expr, Mapped, Node, aim::RankOf, mapped};
#[cfg(feature = "alloc")]
use crate::eval::lines::{ArgSort, Sort};
use crate::{
    element::{Monoid, Number, ops},
    eval::lines::{RunLines, Scan},
    form::{Affine, Map, Reindex, Whole},
    shape::{Rank, Shape},
};

/// `operation` on each line of `node` along `axis`.
#[derive(Clone, Copy)]
pub struct Lined<Operation, N, R: Rank> {
    operation: Operation,
    node: N,
    axis: usize,
    dims: R::Each<usize>,
}

impl<Operation: RunLines<N::Elem>, N: Node, R: Rank> Node for Lined<Operation, N, R> {
    type Elem = Operation::Output;
    type Form<L: Rank> = Reindex<L, Whole<Operation, N::Form<R>>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        let Self { operation, node, axis, dims } = self;
        Reindex {
            map: Map::trailing(index),
            form: Whole { operation, axis, dims, form: node.form(), store: None },
        }
    }
}

/// `Operation` on the lines of the tree `N` of shape `S`.
pub type OnLines<Operation, N, S> = Expr<Lined<Operation, N, RankOf<S>>, S>;

/// An operation that leaves one element a line is read only at position 0 of `axis`.
#[inline(always)]
pub(crate) fn lined<Operation, N: Node, S: Shape>(
    operation: Operation,
    (operand, axis): (Expr<N, S>, usize),
) -> OnLines<Operation, N, S> {
    let dims = S::Rank::copied(operand.dims().as_ref());
    operand.wrap(|node| Lined { operation, node, axis, dims })
}

type Running<X, M> =
    OnLines<Scan<M>, Mapped<ops::Widen, <X as AimedExpr>::Node>, <X as AimedExpr>::Shape>;

/// Scans and sorts along the first axis, or the one given to `along`. The lines that are read are
/// evaluated once, beforehand.
pub trait Lines: AimedExpr {
    /// Each element becomes the reduction of its line up to and including it.
    ///
    /// ```
    /// # use psiray::{element::ops::Max, prelude::*};
    /// assert_eq!(array![2, 1, 5, 3].scan(Max).eval(), array![2, 2, 5, 5]);
    /// ```
    #[inline(always)]
    fn scan<M: Monoid<Self::Elem>>(
        self,
        operation: M,
    ) -> OnLines<Scan<M>, Self::Node, Self::Shape> {
        lined(Scan(operation), self.aimed())
    }

    /// Running sums, in the type that `sum` returns. For another, `cast` and `scan(Plus)`.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![200u8, 100, 1].cumsum().eval(), array![200, 300, 301]);
    /// ```
    #[inline(always)]
    fn cumsum(self) -> Running<Self, ops::Plus>
    where
        Self::Elem: Number,
    {
        let (operand, axis) = self.aimed();
        lined(Scan(ops::Plus), (operand.wrap(|node| mapped(ops::Widen, node)), axis))
    }

    /// Running products, in the type that `sum` returns.
    #[inline(always)]
    fn cumprod(self) -> Running<Self, ops::Times>
    where
        Self::Elem: Number<Total: num_traits::One>,
    {
        let (operand, axis) = self.aimed();
        lined(Scan(ops::Times), (operand.wrap(|node| mapped(ops::Widen, node)), axis))
    }

    /// Each line in increasing order, with NaN last.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[3, 1], [0, 2]].along(n!(1)).sort().eval(), array![[1, 3], [0, 2]]);
    /// ```
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn sort(self) -> OnLines<Sort, Self::Node, Self::Shape>
    where
        Self::Elem: PartialOrd,
    {
        lined(Sort, self.aimed())
    }

    /// The positions that would [`sort`](Self::sort) each line. Equal elements keep their order,
    /// and NaN comes last.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let (distances, names) = (array![2.5, 0.5, 2.5, 1.0], array![10, 11, 12, 13]);
    /// let order = distances.argsort().eval();
    /// assert_eq!(names.gather(&order).eval(), array![11, 13, 10, 12]);
    /// ```
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn argsort(self) -> OnLines<ArgSort, Self::Node, Self::Shape>
    where
        Self::Elem: PartialOrd,
    {
        lined(ArgSort, self.aimed())
    }
}

impl<X: AimedExpr> Lines for X {}
