//! Arrays that are functions of their indices.

use core::marker::PhantomData;

use num_traits::One;

use super::{Constant, Expr, Lazy, Node, join::Joined, mapped, statistics::as_float};
use crate::{
    element::{CastTo, Element, Float, Number, ops},
    form::{Affine, Diagonal, Iota, Zip},
    shape::{Axes, Count, OrPanic, Rank, Shape, ShapeError, checked_size},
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
    Ok(Expr { node: Indices, shape: cube("iota", len)? })
}

/// The shape whose every extent is `len`.
#[inline(always)]
fn cube<S: Shape>(operation: &str, len: impl Count) -> Result<S, ShapeError> {
    let count = len.count();
    let Ok(len) = usize::try_from(count) else {
        return Err(ShapeError::new(operation, format_args!("{} is not a length", { count })));
    };
    let shape = S::computed(|_| len);
    checked_size(operation, shape.dims()).map(|_| shape)
}

/// The first value where the row and the column are equal, else the second.
#[derive(Clone, Copy)]
struct OnDiagonal<T>([T; 2]);

impl<T: Element> Node for OnDiagonal<T> {
    type Elem = T;
    type Form<L: Rank> = Diagonal<T, L>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Diagonal<T, L> {
        let [on, off] = self.0;
        Diagonal { row: index[index.len() - 2], col: index[index.len() - 1], on, off }
    }
}

type Square<K> = (<K as Count>::Size, <K as Count>::Size);

/// The identity matrix of `len` rows, stored nowhere.
///
/// ```
/// # use psiray::prelude::*;
/// let m = array![[1.0, 2.0], [3.0, 4.0]];
/// assert_eq!((&m + eye::<f64, _>(2) * 0.5).eval(), array![[1.5, 2.0], [3.0, 4.5]]);
/// ```
///
/// # Panics
/// If `len` is negative or too large for a shape.
#[doc(alias = "identity")]
#[inline(always)]
#[track_caller]
pub fn eye<T: Number + One, K: Count>(len: K) -> Expr<impl Lazy<T>, Square<K>> {
    try_eye(len).or_panic()
}

/// [`eye`], with an error in place of the panic.
#[inline(always)]
pub fn try_eye<T: Number + One, K: Count>(
    len: K,
) -> Result<Expr<impl Lazy<T>, Square<K>>, ShapeError> {
    let node = OnDiagonal([T::one(), T::NOUGHT]);
    Ok(Expr { node, shape: cube("eye", len)? })
}

/// `len` evenly spaced numbers, stored nowhere. Between finite ends, the first is exactly `start`
/// and, if there are more, the last is exactly `stop`.
///
/// ```
/// # use psiray::prelude::*;
/// assert_eq!(linspace(2.0, 3.0, 5).eval(), array![2.0, 2.25, 2.5, 2.75, 3.0]);
/// ```
///
/// # Panics
/// If `len` is negative or too large for a shape.
#[inline(always)]
#[track_caller]
pub fn linspace<R: Float, K: Count>(start: R, stop: R, len: K) -> Expr<impl Lazy<R>, (K::Size,)>
where
    usize: CastTo<R>,
{
    try_linspace(start, stop, len).or_panic()
}

/// [`linspace`], with an error in place of the panic.
#[inline(always)]
pub fn try_linspace<R: Float, K: Count>(
    start: R,
    stop: R,
    len: K,
) -> Result<Expr<impl Lazy<R>, (K::Size,)>, ShapeError>
where
    usize: CastTo<R>,
{
    let shape: (K::Size,) = cube("linspace", len)?;
    let steps = shape.dims()[0].max(2) - 1;
    // Ends too far apart for their difference to be finite are halved first.
    let scale: R = as_float(if (stop - start).is_finite() { 1 } else { 2 });
    let step = (stop / scale - start / scale) / as_float(steps);
    let counted = mapped(ops::Cast::<R>(PhantomData), Indices);
    let offsets = Zip { operation: ops::Times, left: counted, right: Constant(step) };
    let scaled = Zip { operation: ops::Plus, left: offsets, right: Constant(start / scale) };
    let points = Zip { operation: ops::Times, left: scaled, right: Constant(scale) };
    Ok(Expr { node: Joined::<_, _, Axes<1>>::new(points, Constant(stop), 0, steps), shape })
}
