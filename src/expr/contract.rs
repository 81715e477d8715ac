//! Contraction over any pairs of axes: what `einsum` is used for.

use super::{
    Expr, IntoExpr, Node,
    aim::RankOf,
    product::{Contracted, Usual, contracted},
    remap::{Remapped, Reused},
    reshape::Reshaped,
};
use crate::{
    ShapeError,
    element::{PlusTimes, Semiring},
    form::{Affine, Map},
    shape::{
        IntoShape, Rank, Shape,
        rules::{Agree, Concat, Listed},
    },
};

type Joined<A, B> = <A as Concat<B>>::Output;

/// A shape whose axes `Batch` are batches and whose axes `Summed` are summed over.
pub trait Roles<Batch, Summed>: Shape {
    type Batches: Shape;
    type Sums: Shape;
    type Free: Shape;
}

impl<S: Shape, Batch: Concat<Summed>, Summed> Roles<Batch, Summed> for S
where
    S: Listed<Batch> + Listed<Summed> + Listed<Joined<Batch, Summed>>,
{
    type Batches = <S as Listed<Batch>>::Chosen;
    type Sums = <S as Listed<Summed>>::Chosen;
    type Free = <S as Listed<Joined<Batch, Summed>>>::Rest;
}

/// Two shapes, with the batch and summed axes of each.
#[diagnostic::on_unimplemented(
    message = "cannot contract the shapes `{Self}` and `{Other}` over these axes"
)]
pub trait Contraction<Other, Batch, Summed, OtherBatch, OtherSummed> {
    /// The batches, the free axes here, and those of `Other`.
    type Output: Shape;
    /// The rank of each operand once its summed axes are one.
    type Left: Rank;
    type Right: Rank;
}

type Batches<S, O, B, K, C, L> =
    <<S as Roles<B, K>>::Batches as Agree<<O as Roles<C, L>>::Batches>>::Output;
type Merged<S, B, K> = <<RankOf<<S as Roles<B, K>>::Batches> as Rank>::Plus<
    RankOf<<S as Roles<B, K>>::Free>,
> as Rank>::Next;

impl<S: Roles<B, K>, O: Roles<C, L>, B, K, C, L> Contraction<O, B, K, C, L> for S
where
    S::Sums: Agree<O::Sums>,
    S::Batches: Agree<O::Batches, Output: Concat<S::Free, Output: Concat<O::Free>>>,
{
    type Output = Joined<Joined<Batches<S, O, B, K, C, L>, S::Free>, O::Free>;
    type Left = Merged<S, B, K>;
    type Right = Merged<O, C, L>;
}

type Arranged<N, S, R> = Reshaped<Remapped<N, RankOf<S>, RankOf<S>>, R, RankOf<S>>;

/// The operand with its axes in the order batch, free, summed, and the summed ones made into one;
/// and its extents then.
#[inline(always)]
fn arranged<N: Node, S: Shape, R: Rank>(
    operand: Expr<N, S>,
    batch: &[usize],
    summed: &[usize],
) -> (Arranged<N, S, R>, R::Each<usize>) {
    let place = |list: &[usize], axis| list.iter().position(|&listed| listed == axis);
    let is_free = |axis: &usize| !batch.contains(axis) && !summed.contains(axis);
    let loop_of = |axis| match (place(batch, axis), place(summed, axis)) {
        (Some(k), _) => k,
        (_, Some(k)) => R::N - 1 + k,
        _ => batch.len() + (0..axis).filter(is_free).count(),
    };
    let (dims, mut ordered) = (operand.dims(), S::Rank::splat(0));
    (0..S::RANK).for_each(|axis| ordered[loop_of(axis)] = dims[axis]);
    let merged =
        R::each(|k| if k + 1 < R::N { ordered[k] } else { ordered.as_ref()[k..].iter().product() });
    let node =
        Remapped { node: operand.node, map: Map::new(|axis| Affine::of_loop(loop_of(axis))) };
    (Reshaped::new(node, ordered.as_ref(), merged.as_ref()), merged)
}

type List<A> = <A as IntoShape>::Shape;
type Loops<Z> = <RankOf<Z> as Rank>::Next;
type Operand<X, Z, R> =
    Reused<Arranged<<X as IntoExpr>::Node, <X as IntoExpr>::Shape, R>, Loops<Z>, R>;
type Product<X, Y, Z, Left, Right> = Expr<
    Contracted<
        PlusTimes,
        Operand<X, Z, Left>,
        Operand<Y, Z, Right>,
        RankOf<Z>,
        Loops<Z>,
        Usual<Left, Right, <X as IntoExpr>::Node, ()>,
    >,
    Z,
>;
type Contracting<X, Y, B, K, C, L> = Product<
    X,
    Y,
    <<X as IntoExpr>::Shape as Contraction<<Y as IntoExpr>::Shape, B, K, C, L>>::Output,
    <<X as IntoExpr>::Shape as Contraction<<Y as IntoExpr>::Shape, B, K, C, L>>::Left,
    <<X as IntoExpr>::Shape as Contraction<<Y as IntoExpr>::Shape, B, K, C, L>>::Right,
>;

#[inline(always)]
fn contraction<X: IntoExpr, Y: IntoExpr, Z: Shape, Left: Rank, Right: Rank>(
    (left, batch, summed): (X, &[usize], &[usize]),
    (right, other_batch, other_summed): (Y, &[usize], &[usize]),
) -> Result<Product<X, Y, Z, Left, Right>, ShapeError> {
    let (left, right) = (left.lazy(), right.lazy());
    let (dims, others) = (left.dims(), right.dims());
    if batch
        .iter()
        .zip(other_batch)
        .chain(summed.iter().zip(other_summed))
        .any(|(&k, &other)| dims[k] != others[other])
    {
        return Err(ShapeError::mismatch("contract", dims, others));
    }
    let ((left, a), (right, b)) = (
        arranged::<_, _, Left>(left, batch, summed),
        arranged::<_, _, Right>(right, other_batch, other_summed),
    );
    let (batches, own) = (batch.len(), Left::N - 1);
    let left = Reused {
        node: left,
        map: Map::new(|k| Affine::of_loop(if k == own { Z::RANK } else { k })),
    };
    let right = Reused {
        node: right,
        map: Map::new(|k| Affine::of_loop(if k < batches { k } else { own + k - batches })),
    };
    contracted(
        "contract",
        PlusTimes,
        (left, right),
        Z::computed(|k| if k < own { a[k] } else { b[k - own + batches] }),
        &[a[own]],
    )
}

/// Sums of products over any pairs of axes. A list of axes is `n!(k)`, or a tuple of them in any
/// order, counted from the first. These panic if paired extents are not equal.
pub trait Contract: IntoExpr {
    checked! {
        /// Pairs `axes` here with `other_axes` of `other`, and sums over them: NumPy's `tensordot`.
        /// The result has the remaining axes here, and then those of `other`.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let (a, b) = (iota(24).reshape([2, 3, 4]), iota(12).reshape([4, 3]));
        /// // einsum("ijk,kj->i", a, b)
        /// assert_eq!(a.contract((n!(1), n!(2)), b, (n!(1), n!(0))).eval(), array![440, 1232]);
        /// ```
        fn contract, try_contract[K: IntoShape, Y: IntoExpr, L: IntoShape](self, axes: K, other: Y, other_axes: L) -> Contracting<Self, Y, (), List<K>, (), List<L>>
        where [Self::Shape: Contraction<Y::Shape, (), List<K>, (), List<L>>, PlusTimes: Semiring<Self::Elem, Y::Elem>] {
            contraction((self, &[], axes.into_shape().dims().as_ref()), (other, &[], other_axes.into_shape().dims().as_ref()))
        }

        /// [`contract`](Self::contract) for each position of paired batch axes, which come first
        /// in the result. Each operand's axes are given as `(batch, summed)`.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1, 2], [3, 4]];
        /// // einsum("ij,ji->i", m, m): the diagonal of the square
        /// assert_eq!(m.contract_batched((n!(0), n!(1)), &m, (n!(1), n!(0))).eval(), array![7, 22]);
        /// ```
        fn contract_batched, try_contract_batched[B: IntoShape, K: IntoShape, Y: IntoExpr, C: IntoShape, L: IntoShape](self, axes: (B, K), other: Y, other_axes: (C, L))
            -> Contracting<Self, Y, List<B>, List<K>, List<C>, List<L>>
        where [Self::Shape: Contraction<Y::Shape, List<B>, List<K>, List<C>, List<L>>, PlusTimes: Semiring<Self::Elem, Y::Elem>] {
            let (batch, summed) = (axes.0.into_shape().dims(), axes.1.into_shape().dims());
            let (other_batch, other_summed) = (other_axes.0.into_shape().dims(), other_axes.1.into_shape().dims());
            contraction((self, batch.as_ref(), summed.as_ref()), (other, other_batch.as_ref(), other_summed.as_ref()))
        }
    }
}

impl<X: IntoExpr> Contract for X {}
