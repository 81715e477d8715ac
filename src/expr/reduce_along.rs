//! Reductions along axes, which stay lazy and remove those axes.

use core::marker::PhantomData;

use super::{
    Along, Expr, Mapped, Node, Runnable,
    aim::{RankOf, Without},
    evaluate::Internal,
    lines::{Lined, lined},
    mapped,
    remap::Remapped,
    slice::picked,
};
#[cfg(feature = "alloc")]
use crate::eval::lines::Kth;
use crate::{
    ShapeError,
    element::{
        CastTo, Monoid, Number, Real, Starting,
        ops::{self, Closure},
    },
    eval::lines::{Extreme, RunLines},
    form::{Affine, Map, Reduce, Reindex},
    shape::{Axis, AxisSet, HasAxis, Rank, Shape},
};

/// `node` combined over its axes after the first `Kept`.
#[derive(Clone, Copy)]
pub struct Reduced<M, N, Kept, All: Rank> {
    operation: M,
    node: Remapped<N, All, All>,
    depths: All::Each<usize>,
    kept: PhantomData<Kept>,
}

impl<M: Monoid<N::Elem>, N: Node, Kept: Rank, All: Rank> Node for Reduced<M, N, Kept, All> {
    type Elem = N::Elem;
    type Form<L: Rank> = Reindex<L, Reduce<M, N::Form<All>, Kept>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        Reindex {
            map: Map::trailing(index),
            form: Reduce::new(self.operation, self.node.form(), self.depths),
        }
    }
}

/// The tree `N` of shape `S`, combined by `M` over the axes `A`.
pub type Over<M, N, S, A> = Reduced<M, N, RankOf<<A as AxisSet<S>>::Without>, RankOf<S>>;

#[inline(always)]
pub(crate) fn reduced<M, N: Node, S: Shape, A: AxisSet<S>>(
    operation: M,
    operand: Expr<N, S>,
) -> Expr<Over<M, N, S, A>, A::Without> {
    // The kept axes become the first loops, in order, and the reduced ones follow.
    let kept = A::Without::RANK;
    let loop_of = |axis: usize| {
        let reduced_before = (A::MASK & ((1 << axis) - 1)).count_ones() as usize;
        if A::MASK >> axis & 1 == 1 { kept + reduced_before } else { axis - reduced_before }
    };
    let (dims, mut extents, mut axis) = (operand.dims(), S::Rank::splat(0), 0);
    while axis < S::RANK {
        extents[loop_of(axis)] = dims[axis];
        axis += 1;
    }
    let node =
        Remapped { node: operand.node, map: Map::new(|axis| Affine::of_loop(loop_of(axis))) };
    let depths = S::Rank::each(|k| if k < kept { 1 } else { extents[k] });
    Expr {
        node: Reduced { operation, node, depths, kept: PhantomData },
        shape: Shape::computed(|k| extents[k]),
    }
}

type ShapeOf<X> = <X as Runnable>::Shape;
type NodeOf<X> = <X as Runnable>::Node;
/// The tree `N`, made from the operand `X`, combined by `M` over the axes `A`.
pub type Folded<X, A, M, N = NodeOf<X>> =
    <X as Runnable>::Then<Over<M, N, ShapeOf<X>, A>, <A as AxisSet<ShapeOf<X>>>::Without>;
type Searched<X, A, Operation> = <X as Runnable>::Then<
    Remapped<
        Lined<Operation, NodeOf<X>, RankOf<ShapeOf<X>>>,
        RankOf<Without<ShapeOf<X>, A>>,
        RankOf<ShapeOf<X>>,
    >,
    Without<ShapeOf<X>, A>,
>;

impl<X: Runnable, A: AxisSet<X::Shape>> Along<X, A> {
    #[inline(always)]
    pub(super) fn folded<M: Monoid<N::Elem>, N: Node>(
        operation: M,
        operand: Expr<N, X::Shape>,
    ) -> Folded<X, A, M, N> {
        X::followed_by(reduced::<_, _, _, A>(operation, operand), Internal(()))
    }

    /// The operand, if each result has a term.
    #[inline(always)]
    pub(super) fn filled(self, operation: &str) -> Result<Expr<X::Node, X::Shape>, ShapeError> {
        let operand = self.target.expression();
        let dims = operand.dims();
        match (0..X::Shape::RANK).find(|&axis| A::MASK >> axis & 1 == 1 && dims[axis] == 0) {
            Some(axis) => Err(ShapeError::count(operation, dims, axis, "has the extent", 0)),
            None => Ok(operand),
        }
    }

    /// The sums, which are 0 for an empty axis. 8- and 16-bit integers sum to 64 bits.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let cube = iota(8).reshape([2, 2, 2]);
    /// assert_eq!(cube.along(n!(0)).sum().eval(), array![[4, 6], [8, 10]]);
    /// assert_eq!(cube.along((n!(0), n!(2))).sum().eval(), array![10, 18]);
    /// ```
    #[inline(always)]
    pub fn sum(self) -> Folded<X, A, ops::Plus, Mapped<ops::Widen, X::Node>>
    where
        X::Elem: Number,
    {
        Self::folded(ops::Plus, self.target.expression().wrap(|node| mapped(ops::Widen, node)))
    }

    /// The sums, with each element first cast to `U`.
    #[inline(always)]
    pub fn sum_as<U: Number>(self) -> Folded<X, A, ops::Plus, Mapped<ops::Cast<U>, X::Node>>
    where
        X::Elem: CastTo<U>,
    {
        Self::folded(
            ops::Plus,
            self.target.expression().wrap(|node| mapped(ops::Cast(PhantomData), node)),
        )
    }

    /// The products, which are 1 for an empty axis, in the type that `sum` returns.
    #[inline(always)]
    pub fn product(self) -> Folded<X, A, ops::Times, Mapped<ops::Widen, X::Node>>
    where
        X::Elem: Number<Total: num_traits::One>,
    {
        Self::folded(ops::Times, self.target.expression().wrap(|node| mapped(ops::Widen, node)))
    }

    /// Whether some element is true.
    #[inline(always)]
    pub fn any(self) -> Folded<X, A, ops::Or>
    where
        X: Runnable<Elem = bool>,
    {
        self.reduce(ops::Or)
    }

    /// Whether every element is true.
    #[inline(always)]
    pub fn all(self) -> Folded<X, A, ops::And>
    where
        X: Runnable<Elem = bool>,
    {
        self.reduce(ops::And)
    }

    /// Combines the elements with a named operation: one of [`ops`], or a [`Monoid`] of your own.
    #[inline(always)]
    pub fn reduce<M: Monoid<X::Elem> + Sync>(self, operation: M) -> Folded<X, A, M> {
        Self::folded(operation, self.target.expression())
    }

    /// Combines the elements with a closure, one after another in row-major order.
    #[inline(always)]
    pub fn fold<F>(self, start: X::Elem, function: F) -> Folded<X, A, Starting<X::Elem, Closure<F>>>
    where
        F: Fn(X::Elem, X::Elem) -> X::Elem + Sync,
    {
        self.reduce(Starting(start, Closure(function)))
    }

    checked! {
        /// The largest elements, or NaN where there is one. Panics if the axis is empty.
        pub fn max, try_max[](self) -> Folded<X, A, ops::Max> where [X::Elem: Real] {
            Ok(Self::folded(ops::Max, self.filled("max")?))
        }

        /// The smallest elements, or NaN where there is one. Panics if the axis is empty.
        pub fn min, try_min[](self) -> Folded<X, A, ops::Min> where [X::Elem: Real] {
            Ok(Self::folded(ops::Min, self.filled("min")?))
        }
    }
}

impl<X: Runnable<Shape: HasAxis<A>>, A: Axis + AxisSet<X::Shape>> Along<X, A> {
    #[inline(always)]
    fn searched<Operation: RunLines<X::Elem>>(
        operation: Operation,
        operand: Expr<X::Node, X::Shape>,
    ) -> Searched<X, A, Operation> {
        let axis = <X::Shape as HasAxis<A>>::AXIS;
        X::followed_by(picked(lined(operation, (operand, axis)), axis, 0), Internal(()))
    }

    checked! {
        /// The position of each line's first NaN, else of its first largest element. Panics if the
        /// axis is empty.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![[1, 9, 3], [7, 2, 7]].along(n!(1)).argmax().eval(), array![1, 0]);
        /// ```
        pub fn argmax, try_argmax[](self) -> Searched<X, A, Extreme<ops::Max>> where [X::Elem: Real] {
            Ok(Self::searched(Extreme(ops::Max), self.filled("argmax")?))
        }

        /// The position of each line's first NaN, else of its first smallest element. Panics if
        /// the axis is empty.
        pub fn argmin, try_argmin[](self) -> Searched<X, A, Extreme<ops::Min>> where [X::Elem: Real] {
            Ok(Self::searched(Extreme(ops::Min), self.filled("argmin")?))
        }
    }

    #[cfg(feature = "alloc")]
    checked! {
        /// The element that sorting would put at position `k` of each line. Panics if the axis has
        /// no such position.
        pub fn kth, try_kth[](self, k: usize) -> Searched<X, A, Kth> where [X::Elem: PartialOrd] {
            let (operand, axis) = (self.target.expression(), <X::Shape as HasAxis<A>>::AXIS);
            if k >= operand.dims()[axis] {
                return Err(ShapeError::count("kth", operand.dims(), axis, "has no position", k as i128));
            }
            Ok(Self::searched(Kth(k), operand))
        }
    }
}
