//! `rotate`, and the node that brings any index back inside an axis.

use core::marker::PhantomData;

use super::{AimedExpr, Expr, Node, aim::RankOf};
use crate::{
    form::{Affine, Cyclic, Extension, Map, Reindex, Shifted, Wrap},
    shape::{Axes, Count, Rank},
};

/// Reads `node` at `index + shift` along `axis`, which `Rule` brings into `0..extent`.
#[derive(Clone, Copy)]
pub struct Extended<Rule, N, R> {
    node: N,
    axis: usize,
    extent: usize,
    shift: isize,
    rule: PhantomData<(Rule, R)>,
}

impl<Rule, N, R> Extended<Rule, N, R> {
    #[inline(always)]
    pub(crate) fn new(node: N, axis: usize, extent: usize, shift: isize) -> Self {
        Self { node, axis, extent, shift, rule: PhantomData }
    }
}

impl<Rule: Extension, N: Node, R: Rank> Node for Extended<Rule, N, R> {
    type Elem = N::Elem;
    type Form<L: Rank> = Reindex<L, Wrap<Rule, N::Form<R>>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        let form = Wrap {
            axis: self.axis,
            extent: self.extent as isize,
            form: self.node.form(),
            rule: PhantomData,
        };
        Reindex { map: Map::trailing(index).with(self.axis, |i| i + self.shift), form }
    }
}

/// A rotation whose count is itself an expression.
#[derive(Clone, Copy)]
pub struct RotatedBy<K, N, R>(K, Extended<Cyclic, N, R>);

impl<K: Node<Elem = usize>, N: Node, R: Rank> Node for RotatedBy<K, N, R> {
    type Elem = N::Elem;
    type Form<L: Rank> =
        Reindex<L, Shifted<K::Form<Axes<0>>, Reindex<R, Wrap<Cyclic, N::Form<R>>>>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        let (axis, period) = (self.1.axis, self.1.extent);
        let form = Reindex { map: Map::identity(), form: self.1.form::<R>() };
        Reindex {
            map: Map::trailing(index),
            form: Shifted { count: self.0.form(), axis, period, form },
        }
    }
}

pub trait Sealed {}
#[diagnostic::do_not_recommend]
impl<K: Count> Sealed for K {}
impl<K> Sealed for Expr<K, ()> {}

/// How far `rotate` moves: a [`Count`], or an expression of rank 0, as under `omega`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a count",
    note = "write an integer or `n!(k)`"
)]
pub trait Shift: Sealed {
    #[doc(hidden)]
    type Rotated<N: Node, R: Rank>: Node<Elem = N::Elem>;

    #[doc(hidden)]
    fn rotated<N: Node, R: Rank>(self, unmoved: Extended<Cyclic, N, R>) -> Self::Rotated<N, R>;
}

#[diagnostic::do_not_recommend]
impl<K: Count> Shift for K {
    type Rotated<N: Node, R: Rank> = Extended<Cyclic, N, R>;

    #[inline(always)]
    fn rotated<N: Node, R: Rank>(self, unmoved: Extended<Cyclic, N, R>) -> Extended<Cyclic, N, R> {
        let (count, extent) = (self.count(), unmoved.extent.max(1) as i128);
        // A 128-bit division would cost more than rotating a short vector.
        let near = if count < 0 { count + extent } else { count };
        let shift = if (0..extent).contains(&near) { near } else { count.rem_euclid(extent) };
        Extended { shift: shift as isize, ..unmoved }
    }
}

impl<K: Node<Elem = usize>> Shift for Expr<K, ()> {
    type Rotated<N: Node, R: Rank> = RotatedBy<K, N, R>;

    #[inline(always)]
    fn rotated<N: Node, R: Rank>(self, unmoved: Extended<Cyclic, N, R>) -> RotatedBy<K, N, R> {
        RotatedBy(self.node, unmoved)
    }
}

/// Rotation of the first axis, or of the one given to `along`.
pub trait Rotate: AimedExpr {
    /// Moves every element `count` places towards index 0, and those that fall off to the far end.
    /// Any count is allowed. `numpy.roll` goes the other way.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let v = array![1, 2, 3, 4, 5];
    /// assert_eq!(v.rotate(2).eval(), array![3, 4, 5, 1, 2]);
    /// assert_eq!(v.rotate(-1).eval(), array![5, 1, 2, 3, 4]);
    /// ```
    #[inline(always)]
    #[doc(alias = "roll")]
    fn rotate<K: Shift>(
        self,
        count: K,
    ) -> Expr<K::Rotated<Self::Node, RankOf<Self::Shape>>, Self::Shape> {
        let (operand, axis) = self.aimed();
        let extent = operand.dims()[axis];
        operand.wrap(|node| count.rotated(Extended::new(node, axis, extent, 0)))
    }
}

impl<X: AimedExpr> Rotate for X {}
