//! The array of indices.

use super::{Expr, Node};
use crate::{
    form::{Affine, Iota},
    shape::{Count, OrPanic, Rank, Shape, ShapeError, checked_size},
};

/// Each element is its own index.
#[derive(Clone, Copy)]
pub struct Indices;

impl Node for Indices {
    type Elem = usize;
    type Form<L: Rank> = Iota<L>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Iota<L> {
        Iota(index[index.len() - 1])
    }
}

/// `0, 1, …, len - 1`, stored nowhere.
///
/// ```
/// # use psiray::prelude::*;
/// assert_eq!((iota(4).cast::<f32>() * 0.5).eval(), array![0.0, 0.5, 1.0, 1.5]);
/// ```
///
/// # Panics
/// If `len` is negative or too large for a shape.
#[inline(always)]
#[track_caller]
pub fn iota<K: Count>(len: K) -> Expr<Indices, (K::Size,)> {
    try_iota(len).or_panic()
}

/// [`iota`], with an error in place of the panic.
#[inline(always)]
pub fn try_iota<K: Count>(len: K) -> Result<Expr<Indices, (K::Size,)>, ShapeError> {
    let count = len.count();
    let Ok(len) = usize::try_from(count) else {
        return Err(ShapeError::new("iota", format_args!("{} is not a length", { count })));
    };
    checked_size("iota", [len])?;
    Ok(Expr { node: Indices, shape: Shape::computed(|_| len) })
}
