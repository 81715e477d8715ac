//! Reading at positions that come from data.

use super::{
    AimedExpr, Expr, IntoExpr, Node, Reduce,
    aim::{RankOf, Without},
    remap::Reused,
};
use crate::{
    ShapeError,
    form::{self, Affine, Cache, Map},
    shape::{HasAxis, Rank, Shape, checked_size, rules::Splice},
};

/// Reads `node` at `map`, with the coordinate `axis` taken from `positions`.
#[derive(Clone, Copy)]
pub struct Gathered<N, Positions, From: Rank, To: Rank> {
    node: N,
    positions: Positions,
    map: Map<From, To>,
    axis: usize,
    extent: usize,
}

impl<N: Node, Positions: Node<Elem = usize>, From: Rank, To: Rank> Node
    for Gathered<N, Positions, From, To>
{
    type Elem = N::Elem;
    type Form<L: Rank> = form::Gather<Cache<N::Form<To>>, Positions::Form<L>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        form::Gather {
            map: self.map.of(&Map::trailing(index)),
            axis: self.axis,
            extent: self.extent,
            form: Cache { form: self.node.form(), store: None },
            positions: self.positions.psi(index),
        }
    }
}

/// `N` of shape `S` read at the positions `I` of shape `P`, which gives the shape `Z`.
pub type Picked<N, S, I, P, Z> =
    Expr<Gathered<N, Reused<I, RankOf<Z>, RankOf<P>>, RankOf<Z>, RankOf<S>>, Z>;

/// `positions` lie inside `axis`, and their axes take its place.
#[inline(always)]
pub(super) fn gathered<N: Node, S: Shape, I: Node<Elem = usize>, P: Shape, Z: Shape>(
    operation: &str,
    operand: Expr<N, S>,
    axis: usize,
    positions: Expr<I, P>,
) -> Result<Picked<N, S, I, P, Z>, ShapeError> {
    let (dims, counts) = (operand.dims(), positions.dims());
    let shape = Z::computed(|k| {
        if k < axis {
            dims[k]
        } else if k < axis + P::RANK {
            counts[k - axis]
        } else {
            dims[k + 1 - P::RANK]
        }
    });
    checked_size(operation, shape.dims())?;
    let map = Map::new(|k| {
        if k == axis {
            Affine::default()
        } else {
            Affine::of_loop(if k < axis { k } else { k + P::RANK - 1 })
        }
    });
    let positions = Reused { node: positions.node, map: Map::new(|k| Affine::of_loop(axis + k)) };
    Ok(Expr {
        node: Gathered { node: operand.node, positions, map, axis, extent: dims[axis] },
        shape,
    })
}

type Place<S, A> = <S as HasAxis<A>>::Place;
type Spliced<S, A, P> = <Without<S, A> as Splice<P, Place<S, A>>>::Output;

/// Indexing the first axis, or the one given to `along`, by an array.
pub trait Gather: AimedExpr {
    checked! {
        /// The elements at each of `positions`, whose axes take the place of this one: NumPy's
        /// `take`. The positions are read at once, and this panics if one lies outside.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1, 2, 3], [4, 5, 6]];
        /// assert_eq!(m.along(n!(1)).gather(&array![2, 0, 2]).eval(), array![[3, 1, 3], [6, 4, 6]]);
        /// ```
        fn gather, try_gather[I: IntoExpr<Elem = usize, Node: Clone>](self, positions: I)
            -> Picked<Self::Node, Self::Shape, I::Node, I::Shape, Spliced<Self::Shape, Self::Axis, I::Shape>>
        where [Self::Shape: HasAxis<Self::Axis, Without: Splice<I::Shape, Place<Self::Shape, Self::Axis>>>] {
            let ((operand, axis), positions) = (self.aimed(), positions.lazy());
            if let Some(furthest) = positions.clone().max().filter(|&furthest| furthest >= operand.dims()[axis]) {
                return Err(ShapeError::count("gather", operand.dims(), axis, "has no position", furthest as i128));
            }
            gathered("gather", operand, axis, positions)
        }
    }
}

impl<X: AimedExpr> Gather for X {}
