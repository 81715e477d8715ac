//! Discrete Fourier transforms.

use core::marker::PhantomData;

use num_complex::Complex;

use super::{
    Unambiguous,
    axes::{AimedAtAxes, AlongEach, AxisList, PerAxis},
};
use crate::{
    element::{CastTo, ops::Cast},
    eval::{
        fft::{Direction, FftFloat},
        lines::Fourier,
    },
    expr::{
        Expr, Mapped, Node,
        aim::RankOf,
        lines::{Lined, OnLines, lined},
        mapped,
    },
    shape::{Rank, Shape},
};

/// Another crate's `complexified` could return a tree of a smaller shape, and break E1.
pub trait Sealed {}
#[diagnostic::do_not_recommend]
impl<R: FftFloat> Sealed for R {}
#[diagnostic::do_not_recommend]
impl<R: FftFloat> Sealed for Complex<R> {}

/// `f32`, `f64`, or a `Complex` of either. No other type can implement it:
///
/// ```compile_fail,E0277
/// # use psiray::{expr::Node, prelude::*, signal::FftInput};
/// struct Mine;
///
/// impl FftInput for Mine {
///     type Precision = f32;
///     type Complexified<N: Node<Elem = Self>> = View<'static, Complex<f32>, (usize,)>;
///
///     fn complexified<N: Node<Elem = Self>>(_: N) -> Self::Complexified<N> {
///         View::from(&[][..])
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot transform elements of type `{Self}`",
    note = "`cast` to `f32` or `f64` first"
)]
pub trait FftInput: Sealed + Sized {
    /// The precision.
    type Precision: FftFloat;
    #[doc(hidden)]
    type Complexified<N: Node<Elem = Self>>: Node<Elem = Complex<Self::Precision>>;

    #[doc(hidden)]
    fn complexified<N: Node<Elem = Self>>(node: N) -> Self::Complexified<N>;
}

#[diagnostic::do_not_recommend]
impl<R: FftFloat + CastTo<R>> FftInput for R {
    type Precision = R;
    type Complexified<N: Node<Elem = R>> = Mapped<Cast<Complex<R>>, N>;

    #[inline(always)]
    fn complexified<N: Node<Elem = R>>(node: N) -> Self::Complexified<N> {
        mapped(Cast(PhantomData), node)
    }
}

#[diagnostic::do_not_recommend]
impl<R: FftFloat> FftInput for Complex<R> {
    type Precision = R;
    type Complexified<N: Node<Elem = Self>> = N;

    #[inline(always)]
    fn complexified<N: Node<Elem = Self>>(node: N) -> N {
        node
    }
}

impl<P: FftFloat> PerAxis<Complex<P>> for Fourier {
    type Applied<N: Node<Elem = Complex<P>>, R: Rank> = Lined<Self, N, R>;

    #[inline(always)]
    fn apply<N: Node<Elem = Complex<P>>, S: Shape>(
        self,
        operand: Expr<N, S>,
        axis: usize,
    ) -> OnLines<Self, N, S> {
        lined(self, (operand, axis))
    }
}

/// The transform of the operand `X`.
pub type Transformed<X> = AlongEach<
    X,
    Fourier,
    <<X as AimedAtAxes>::Elem as FftInput>::Complexified<<X as AimedAtAxes>::Node>,
>;

#[inline(always)]
fn transformed<X: AimedAtAxes<Elem: FftInput>>(operand: X, direction: Direction) -> Transformed<X> {
    X::Axes::repeat(Fourier(direction), operand.operand().wrap(X::Elem::complexified))
}

/// Fourier transforms of any length. An operand of more than one axis needs `along`, which takes a
/// tuple of axes for a transform in several dimensions.
pub trait Fft: AimedAtAxes {
    /// The discrete Fourier transform, unscaled, as in NumPy.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let spectra = array![[1.0f32, 1.0], [1.0, -1.0]].along(n!(1)).fft().eval();
    /// assert_eq!(spectra.re().eval(), array![[2.0, 0.0], [0.0, 2.0]]);
    /// let plane = array![[1.0f32, 2.0], [3.0, 4.0]].along((n!(0), n!(1))).fft().eval();
    /// assert_eq!(plane.re().eval(), array![[10.0, -2.0], [-4.0, 0.0]]);
    /// ```
    #[inline(always)]
    fn fft(self) -> Transformed<Self>
    where
        Self::Elem: FftInput,
        Self::Choice: Unambiguous<RankOf<Self::Shape>>,
    {
        transformed(self, Direction::Forward)
    }

    /// The inverse of [`fft`](Self::fft), which divides by the length.
    #[inline(always)]
    fn ifft(self) -> Transformed<Self>
    where
        Self::Elem: FftInput,
        Self::Choice: Unambiguous<RankOf<Self::Shape>>,
    {
        transformed(self, Direction::Inverse)
    }
}

impl<X: AimedAtAxes> Fft for X {}
