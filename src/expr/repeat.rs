//! Operations that read elements many times.

use super::{
    AimedExpr, Expr, IntoExpr,
    aim::{ExtentOf, RankOf, Resized, divided},
    remap::Reused,
};
use crate::{
    ShapeError,
    form::{Affine, Map},
    shape::{
        After, Count, HasAxis, InsertAxis, IntoShape, Rank, Shape, checked_size,
        rules::{Stretches, Windowed},
    },
};

/// The operand `N` of shape `S`, read at the shape `Z`.
pub type Repeated<N, S, Z> = Expr<Reused<N, RankOf<Z>, RankOf<S>>, Z>;

/// Stretching to a larger shape.
pub trait Broadcast: IntoExpr {
    checked! {
        /// Repeats the operand to fill a shape. Its axes line up with the last ones there, and
        /// each must have that extent, or 1; otherwise this panics.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![[1], [2]].broadcast([2, 3]).eval(), array![[1, 1, 1], [2, 2, 2]]);
        /// ```
        fn broadcast, try_broadcast[Z: IntoShape](self, shape: Z) -> Repeated<Self::Node, Self::Shape, Z::Shape>
        where [Self::Shape: Stretches<Z::Shape>] {
            let (operand, shape) = (self.lazy(), shape.into_shape());
            let (from, to, added) = (operand.dims(), shape.dims(), Z::Shape::RANK - Self::Shape::RANK);
            if (0..Self::Shape::RANK).any(|k| from[k] != 1 && from[k] != to[added + k]) {
                return Err(ShapeError::mismatch("broadcast", from, to));
            }
            checked_size("broadcast", to)?;
            let map = Map::new(|k| Affine::of_loop(added + k) * isize::from(from[k] != 1));
            Ok(Expr { node: Reused { node: operand.node, map }, shape })
        }
    }
}

impl<X: IntoExpr> Broadcast for X {}

type Starts<S, A, K> = Resized<S, A, <ExtentOf<S, A> as Windowed<K>>::Output>;
type WindowShape<S, A, K> = <Starts<S, A, K> as InsertAxis<After<S, A>>>::With<K>;

/// Sliding windows along the first axis, or the one given to `along`.
pub trait Windows: AimedExpr {
    checked! {
        /// Every run of `len` neighbours: an extent `n` becomes `n - len + 1`, and an axis of
        /// `len` follows it. Panics unless `1 ≤ len ≤ n`.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![1, 2, 3, 4].windows(3).eval(), array![[1, 2, 3], [2, 3, 4]]);
        /// ```
        fn windows, try_windows[K: Count](self, len: K) -> Repeated<Self::Node, Self::Shape, WindowShape<Self::Shape, Self::Axis, K::Size>>
        where [
            Self::Shape: HasAxis<Self::Axis, Extent: Windowed<K::Size>>,
            Starts<Self::Shape, Self::Axis, K::Size>: InsertAxis<After<Self::Shape, Self::Axis>>
        ] {
            let ((operand, axis), len) = (self.aimed(), len.count());
            let dims = operand.dims();
            if !(1..=dims[axis] as i128).contains(&len) {
                return Err(ShapeError::count("windows", dims, axis, "has no windows of length", len));
            }
            let shape: WindowShape<Self::Shape, Self::Axis, K::Size> = divided(dims.as_ref(), axis, [dims[axis] - len as usize + 1, len as usize]);
            checked_size("windows", shape.dims())?;
            let starts = Map::new(|k| Affine::of_loop(k + usize::from(k > axis)));
            Ok(Expr { node: Reused { node: operand.node, map: slid(starts, axis, axis + 1) }, shape })
        }
    }
}

impl<X: AimedExpr> Windows for X {}

/// The psi rule of `windows`: along `axis`, the loop `within` moves on from a window's start.
#[inline(always)]
pub(crate) fn slid<L: Rank, R: Rank>(starts: Map<L, R>, axis: usize, within: usize) -> Map<L, R> {
    starts.with(axis, |start| start + Affine::of_loop(within))
}
