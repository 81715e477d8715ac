//! Reading at positions that come from data.

use super::{
    AimedExpr, Expr, IntoExpr, Node, Reduce,
    aim::{RankOf, Without},
    remap::{Remapped, Reused},
    slice::picked,
};
use crate::{
    ShapeError,
    eval::map_inline,
    form::{self, Affine, Cache, Map},
    shape::{Const, HasAxis, Last, Rank, Shape, checked_size, rules::Splice},
};

/// Reads `node` at `map`, with `K` coordinates from `axis` on taken from `positions`.
#[derive(Clone, Copy)]
pub struct Gathered<N, Positions, From: Rank, To: Rank, const K: usize> {
    node: N,
    positions: [Positions; K],
    map: Map<From, To>,
    axis: usize,
    extents: [usize; K],
}

impl<N: Node, Positions: Node<Elem = usize>, From: Rank, To: Rank, const K: usize> Node
    for Gathered<N, Positions, From, To, K>
{
    type Elem = N::Elem;
    type Form<L: Rank> = form::Gather<Cache<N::Form<To>>, Positions::Form<L>, K>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        form::Gather {
            map: self.map.of(&Map::trailing(index)),
            axis: self.axis,
            extents: self.extents,
            form: Cache { form: self.node.form(), store: None },
            positions: map_inline(
                self.positions,
                #[inline(always)]
                |positions| positions.psi(index),
            ),
        }
    }
}

/// `N` of shape `S` read at `K` coordinates from `I` of shape `P`, which gives the shape `Z`.
pub type Picked<N, S, I, P, Z, const K: usize = 1> =
    Expr<Gathered<N, Reused<I, RankOf<Z>, RankOf<P>>, RankOf<Z>, RankOf<S>, K>, Z>;

/// The axes of `coordinates`, which all have one shape, take the place of `K` axes from `axis` on.
#[inline(always)]
fn gathered<
    N: Node,
    S: Shape,
    I: Node<Elem = usize> + Clone,
    P: Shape,
    Z: Shape,
    const K: usize,
>(
    operation: &str,
    (operand, axis): (Expr<N, S>, usize),
    counts: P::Dims,
    coordinates: [Expr<I, P>; K],
) -> Result<Picked<N, S, I, P, Z, K>, ShapeError> {
    let dims = operand.dims();
    let extents: [usize; K] = core::array::from_fn(|k| dims[axis + k]);
    for (k, positions) in coordinates.iter().enumerate() {
        if let Some(furthest) = positions.clone().max().filter(|&furthest| furthest >= extents[k]) {
            return Err(ShapeError::count(
                operation,
                dims,
                axis + k,
                "has no position",
                furthest as i128,
            ));
        }
    }
    let shape = Z::computed(|k| {
        if k < axis {
            dims[k]
        } else if k < axis + P::RANK {
            counts[k - axis]
        } else {
            dims[k + K - P::RANK]
        }
    });
    checked_size(operation, shape.dims())?;
    let map = Map::new(|k| match k.checked_sub(axis) {
        None => Affine::of_loop(k),
        Some(past) if past < K => Affine::default(),
        Some(_) => Affine::of_loop(k + P::RANK - K),
    });
    let positions = coordinates
        .map(|Expr { node, .. }| Reused { node, map: Map::new(|k| Affine::of_loop(axis + k)) });
    Ok(Expr { node: Gathered { node: operand.node, positions, map, axis, extents }, shape })
}

/// What is left of a shape without `Count` axes, from the axis `A` on.
#[diagnostic::on_unimplemented(
    message = "the shape `{Self}` does not have `{Count}` axes from axis `{A}` on",
    note = "the last extent of an array of indices is a constant: the number of coordinates"
)]
pub trait Excise<A, Count> {
    type Output: Shape;
}

impl<S: Shape, A> Excise<A, Const<0>> for S {
    type Output = S;
}

macro_rules! excise {
    ($($count:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: HasAxis<A, Without: Excise<A, Const<{ $count - 1 }>>>, A> Excise<A, Const<$count>> for S {
            type Output = <S::Without as Excise<A, Const<{ $count - 1 }>>>::Output;
        }
    )*};
}
excise!(1 2 3 4 5 6 7 8);

type Excised<S, A, const K: usize> = <S as Excise<Place<S, A>, Const<K>>>::Output;
type Listed<I> = Without<<I as IntoExpr>::Shape, Last>;
type Coordinate<I> =
    Remapped<<I as IntoExpr>::Node, RankOf<Listed<I>>, RankOf<<I as IntoExpr>::Shape>>;
type Indexed<N, S, A, I, const K: usize> = Picked<
    N,
    S,
    Coordinate<I>,
    Listed<I>,
    <Excised<S, A, K> as Splice<Listed<I>, Place<S, A>>>::Output,
    K,
>;
type Place<S, A> = <S as HasAxis<A>>::Place;
type Taken<N, S, A, I> = Picked<
    N,
    S,
    <I as IntoExpr>::Node,
    <I as IntoExpr>::Shape,
    Spliced<S, A, <I as IntoExpr>::Shape>,
>;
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
            -> Taken<Self::Node, Self::Shape, Self::Axis, I>
        where [Self::Shape: HasAxis<Self::Axis, Without: Splice<I::Shape, Place<Self::Shape, Self::Axis>>>] {
            let positions = positions.lazy();
            gathered("gather", self.aimed(), positions.dims(), [positions])
        }

        /// [`psi`](super::Transpose::psi) at each of an array of indices. The last axis of
        /// `indices` is a constant, and holds coordinates for that many axes, from this one on; its
        /// other axes take their place. The indices are read at once, and this panics if one lies
        /// outside.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1, 2, 3], [4, 5, 6]];
        /// assert_eq!(m.psi_each(&array![[1, 2], [0, 0]]).eval(), array![6, 1]);
        /// assert_eq!(m.psi_each(&array![[1], [1]]).eval(), array![[4, 5, 6], [4, 5, 6]]);
        /// ```
        fn psi_each, try_psi_each[I: IntoExpr<Elem = usize, Node: Clone>, const K: usize](self, indices: I)
            -> Indexed<Self::Node, Self::Shape, Self::Axis, I, K>
        where [
            I::Shape: HasAxis<Last, Extent = Const<K>>,
            Self::Shape: HasAxis<Self::Axis> + Excise<Place<Self::Shape, Self::Axis>, Const<K>, Output: Splice<Listed<I>, Place<Self::Shape, Self::Axis>>>
        ] {
            let indices = indices.lazy();
            let counts = Listed::<I>::computed(|k| indices.dims()[k]).dims();
            let coordinates = core::array::from_fn(|k| picked::<_, Listed<I>>(indices.clone(), I::Shape::RANK - 1, k));
            gathered("psi_each", self.aimed(), counts, coordinates)
        }
    }
}

impl<X: AimedExpr> Gather for X {}
