//! Convolution, in the algebra: `pad` the signal, take its `windows`, and form their `inner`
//! product with the `rev`ersed kernel. The evaluator finds the filter in the normal form.

use super::{
    Unambiguous,
    matched::{Matched, Prepared},
    mode::{AnyMode, Keeps},
};
use crate::{
    ShapeError,
    element::{Number, PlusTimes, Semiring, ops::Plus},
    expr::{
        AimedExpr, Expr, IntoExpr, Mapped, Node, Padding,
        aim::{ExtentOf, RankOf, Resized},
        checked,
        join::Framed,
        mapped, padding,
        product::{Contracted, contracted},
        remap::Reused,
        repeat::slid,
    },
    form::{Affine, Kernels, Map},
    shape::{After, Extent, HasAxis, Rank, Shape},
};

/// The shape of a kernel: one axis or two.
#[diagnostic::on_unimplemented(
    message = "a kernel has rank 1 or 2, and the shape `{Self}` has not"
)]
pub trait Taps: Shape {
    type Padded<N: Node<Elem: Number>, R: Rank>: Node<Elem = N::Elem>;

    /// `node` with `before(k)` zeros before, and zeros after, axis `axis + k`.
    fn padded<N: Node<Elem: Number>, R: Rank>(
        node: N,
        dims: &[usize],
        axis: usize,
        before: &dyn Fn(usize) -> usize,
    ) -> Self::Padded<N, R>;
}

impl<M: Extent> Taps for (M,) {
    type Padded<N: Node<Elem: Number>, R: Rank> = Framed<N, R>;

    #[inline(always)]
    fn padded<N: Node<Elem: Number>, R: Rank>(
        node: N,
        dims: &[usize],
        axis: usize,
        before: &dyn Fn(usize) -> usize,
    ) -> Framed<N, R> {
        padding::Value(Number::NOUGHT).padded(node, axis, dims[axis], before(0))
    }
}

impl<P: Extent, Q: Extent> Taps for (P, Q) {
    type Padded<N: Node<Elem: Number>, R: Rank> = Framed<Framed<N, R>, R>;

    #[inline(always)]
    fn padded<N: Node<Elem: Number>, R: Rank>(
        node: N,
        dims: &[usize],
        axis: usize,
        before: &dyn Fn(usize) -> usize,
    ) -> Self::Padded<N, R> {
        <(P,)>::padded::<_, R>(
            <(Q,)>::padded::<_, R>(node, dims, axis + 1, &|_| before(1)),
            dims,
            axis,
            before,
        )
    }
}

/// The shape of the signal `S` convolved with this kernel from axis `A`.
pub trait Convolves<S, A, M>: Taps {
    type Output: Shape<Rank = RankOf<S>>
    where
        S: Shape;
}

type Kept<S, A, K, M> = Resized<S, A, <M as Keeps<ExtentOf<S, A>, K>>::Output>;

impl<S: HasAxis<A>, A, K: Extent, M: Keeps<S::Extent, K>> Convolves<S, A, M> for (K,) {
    type Output = Kept<S, A, K, M>;
}

impl<S: HasAxis<A>, A, P: Extent, Q: Extent, M> Convolves<S, A, M> for (P, Q)
where
    Kept<S, A, P, M>: HasAxis<After<S, A>>,
    M: Keeps<S::Extent, P> + Keeps<ExtentOf<Kept<S, A, P, M>, After<S, A>>, Q>,
{
    type Output = Kept<Kept<S, A, P, M>, After<S, A>, Q, M>;
}

#[derive(Clone, Copy)]
pub struct FilterOnly;

impl Kernels for FilterOnly {
    const PRODUCT: bool = false;
    const FILTER: bool = true;
    type Extents = ();
}

type Loops<S, K> = <RankOf<S> as Rank>::Plus<RankOf<K>>;
/// The signal `N` of shape `S`, filtered by the kernel `H` of shape `K` into the shape `Z`.
pub type Filtered<N, S, H, K, Z, Pair = PlusTimes> = Expr<
    Contracted<
        Pair,
        Reused<<K as Taps>::Padded<N, RankOf<S>>, Loops<S, K>, RankOf<S>>,
        Reused<H, Loops<S, K>, RankOf<K>>,
        RankOf<S>,
        Loops<S, K>,
        FilterOnly,
    >,
    Z,
>;

/// Whether a kernel with the extents `taps` suits a signal from `axis` on.
#[inline(always)]
pub(super) fn check_kernel(
    operation: &str,
    (dims, axis): (impl AsRef<[usize]>, usize),
    taps: impl AsRef<[usize]>,
    mode: AnyMode,
) -> Result<(), ShapeError> {
    let mut pairs = taps.as_ref().iter().zip(&dims.as_ref()[axis..]);
    let problem = if taps.as_ref().contains(&0) {
        "cannot be combined: the kernel is empty"
    } else if mode == AnyMode::Valid && pairs.any(|(taps, len)| taps > len) {
        "have no valid part: the kernel is longer than the signal"
    } else {
        return Ok(());
    };
    Err(ShapeError::pair(operation, dims, taps, problem))
}

#[inline(always)]
fn filtered<N: Node<Elem: Number>, S: Shape, H: Node, K: Taps, Z: Shape<Rank = S::Rank>, Pair>(
    operation: &str,
    pair: Pair,
    (signal, axis): (Expr<N, S>, usize),
    kernel: Expr<H, K>,
    mode: AnyMode,
    reversed: bool,
) -> Result<Filtered<N, S, H, K, Z, Pair>, ShapeError> {
    let (dims, taps) = (signal.dims(), kernel.dims());
    check_kernel(operation, (dims, axis), taps, mode)?;
    let shape = Z::computed(|k| match k.checked_sub(axis) {
        Some(within) if within < K::RANK => mode.results(dims[k], taps[within]),
        _ => dims[k],
    });
    let padded = K::padded(signal.node, dims.as_ref(), axis, &|k| mode.padding(taps[k]).0);
    let windows = (0..K::RANK)
        .fold(Map::new(Affine::of_loop), |starts, k| slid(starts, axis + k, S::RANK + k));
    let tap = |k| {
        if reversed {
            Affine::of_loop(S::RANK + k) * -1 + (taps[k] - 1) as isize
        } else {
            Affine::of_loop(S::RANK + k)
        }
    };
    let operands =
        (Reused { node: padded, map: windows }, Reused { node: kernel.node, map: Map::new(tap) });
    contracted(operation, pair, operands, shape, taps.as_ref())
}

type Output<X, H, K, M, Pair = PlusTimes> = Filtered<
    <X as AimedExpr>::Node,
    <X as AimedExpr>::Shape,
    H,
    K,
    <K as Convolves<<X as AimedExpr>::Shape, <X as AimedExpr>::Axis, M>>::Output,
    Pair,
>;

type Correlated<X, H, K, M> = Output<X, Mapped<Prepared, H>, K, M, (Plus, Matched)>;

/// Direct convolution. A kernel of rank 1 runs along one axis, and one of rank 2 along that and
/// the next; an operand with more axes than the kernel needs `along`.
///
/// The signal is zero beyond its ends. 8- and 16-bit integers sum to 64 bits. These panic if the
/// kernel is empty, or is longer than the signal in `Valid` mode.
pub trait Convolve: AimedExpr {
    checked! {
        /// The convolution with `kernel`.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let (x, h) = (array![1, 2, 3, 4], array![5, 6, 7]);
        /// assert_eq!(x.convolve(&h, Mode::Full).eval(), array![5, 16, 34, 52, 45, 28]);
        /// assert_eq!(x.convolve(&h, Mode::Same).eval(), array![16, 34, 52, 45]);
        /// assert_eq!(x.convolve(&h, Mode::Valid).eval(), array![34, 52]);
        /// ```
        fn convolve, try_convolve[H: IntoExpr, M: Into<AnyMode>](self, kernel: H, mode: M) -> Output<Self, H::Node, H::Shape, M>
        where [
            Self::Elem: Number,
            Self::Choice: Unambiguous<RankOf<Self::Shape>, RankOf<H::Shape>>,
            H::Shape: Convolves<Self::Shape, Self::Axis, M>,
            PlusTimes: Semiring<Self::Elem, H::Elem>
        ] {
            filtered("convolve", PlusTimes, self.aimed(), kernel.lazy(), mode.into(), true)
        }

        /// The correlation with `kernel`, which is conjugated and not reversed: a matched filter.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let (x, h) = (array![1, 2, 3, 4], array![5, 6, 7]);
        /// assert_eq!(x.correlate(&h, Mode::Full).eval(), array![7, 20, 38, 56, 39, 20]);
        /// ```
        fn correlate, try_correlate[H: IntoExpr<Elem: Number>, M: Into<AnyMode>](self, kernel: H, mode: M) -> Correlated<Self, H::Node, H::Shape, M>
        where [
            Self::Elem: Number,
            Self::Choice: Unambiguous<RankOf<Self::Shape>, RankOf<H::Shape>>,
            H::Shape: Convolves<Self::Shape, Self::Axis, M>,
            (Plus, Matched): Semiring<Self::Elem, H::Elem>
        ] {
            filtered("correlate", (Plus, Matched), self.aimed(), kernel.lazy().wrap(|node| mapped(Prepared, node)), mode.into(), false)
        }
    }
}

impl<X: AimedExpr> Convolve for X {}
