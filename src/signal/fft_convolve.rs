//! Convolution by FFT.

use core::{fmt, marker::PhantomData, ops::Deref};
use std::boxed::Box;

use num_complex::Complex;

use super::{
    FftInput, Unambiguous,
    convolve::check_kernel,
    mode::{AnyMode, Keeps},
    relined::{Own, Relined, relined},
};
use crate::{
    ShapeError,
    element::{CastTo, Element, Number},
    eval::{
        fft::{FftFloat, Spectra},
        lines::OverlapSave,
    },
    expr::{AimedExpr, Evaluate, Expr, IntoExpr, Node, Reshape, aim::RankOf, checked},
    shape::{Extent, HasAxis, OrPanic},
};

/// A kernel of `Len` taps of type `Tap`, prepared for
/// [`fft_convolve`](FftConvolve::fft_convolve).
///
/// It keeps the kernel's spectrum, so that only the first signal of a length allocates. Threads may
/// share it.
///
/// ```
/// use psiray::{prelude::*, signal::FftFilter};
///
/// let pulse = array![1.0f32, 1.0, -1.0];
/// let echoes = array![[0.0, 1.0, 1.0, -1.0, 0.0], [0.0, 0.0, 1.0, 1.0, -1.0]];
/// let filter = FftFilter::matched(&pulse);
/// let compressed = echoes.along(n!(1)).fft_convolve(&filter, Mode::Valid);
/// assert_eq!(compressed.along(n!(1)).argmax().eval(), array![1, 2]);
/// ```
pub struct FftFilter<Tap: FftInput, Len = usize> {
    spectra: Box<Spectra<Tap::Precision>>,
    len: PhantomData<Len>,
}

impl<Tap: FftInput + Element, Len: Extent> FftFilter<Tap, Len> {
    /// The filter that convolves with `taps`.
    ///
    /// # Panics
    /// If there are none.
    #[track_caller]
    pub fn new(taps: impl IntoExpr<Elem = Tap, Shape = (Len,)>) -> Self {
        Self::try_new(taps).or_panic()
    }

    /// [`new`](Self::new), with an error in place of the panic.
    pub fn try_new(taps: impl IntoExpr<Elem = Tap, Shape = (Len,)>) -> Result<Self, ShapeError> {
        Self::prepared(taps.lazy(), false)
    }

    /// The filter that correlates with `pulse`: its taps are the pulse reversed and conjugated.
    ///
    /// # Panics
    /// If the pulse is empty.
    #[track_caller]
    pub fn matched(pulse: impl IntoExpr<Elem = Tap, Shape = (Len,)>) -> Self {
        Self::try_matched(pulse).or_panic()
    }

    /// [`matched`](Self::matched), with an error in place of the panic.
    pub fn try_matched(
        pulse: impl IntoExpr<Elem = Tap, Shape = (Len,)>,
    ) -> Result<Self, ShapeError> {
        Self::prepared(pulse.lazy(), true)
    }

    /// The number of taps.
    pub fn taps(&self) -> usize {
        self.spectra.taps().len()
    }

    fn prepared<N: Node<Elem = Tap>>(
        taps: Expr<N, (Len,)>,
        matched: bool,
    ) -> Result<Self, ShapeError> {
        if taps.is_empty() {
            return Err(ShapeError::new("FftFilter", format_args!("the kernel is empty")));
        }
        let mut taps = taps.runtime_shape().wrap(Tap::complexified).try_eval()?;
        if matched {
            taps.as_mut_slice().reverse();
            taps.iter_mut().for_each(|tap| *tap = tap.conjugate());
        }
        Ok(Self { spectra: Box::new(Spectra::new(taps)), len: PhantomData })
    }
}

impl<Tap: FftInput, Len> fmt::Debug for FftFilter<Tap, Len> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FftFilter").field("taps", &self.spectra.taps().len()).finish()
    }
}

/// The kernel of [`fft_convolve`](FftConvolve::fft_convolve): an operand of rank 1, or a borrowed
/// [`FftFilter`]. No other type can implement it, not even an operand of another rank:
///
/// ```compile_fail,E0277
/// # use psiray::{prelude::*, signal::{FftFilter, FftKernel}};
/// struct Mine;
/// # impl IntoExpr for Mine {
/// #     type Elem = f32;
/// #     type Shape = ();
/// #     type Node = View<'static, f32, ()>;
/// #     fn lazy(self) -> Expr<Self::Node, ()> { View::from_slice((), &[0.0]).unwrap().lazy() }
/// # }
///
/// impl FftKernel for Mine {
///     type Tap = f32;
///     type Len = usize;
///     type Held = <&'static FftFilter<f32> as FftKernel>::Held;
///
///     fn held(self, _: impl FnOnce(usize) -> Result<(), ShapeError>) -> Result<Self::Held, ShapeError> {
///         (&*Box::leak(Box::new(FftFilter::new(&array![1.0f32])))).held(|_| Ok(()))
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel for `fft_convolve`",
    note = "give a float operand of rank 1, or borrow an `FftFilter`"
)]
pub trait FftKernel: SealedKernel {
    /// The element type.
    type Tap: FftInput;
    /// The extent.
    type Len: Extent;
    #[doc(hidden)]
    type Held: Deref<Target = Spectra<<Self::Tap as FftInput>::Precision>>;

    /// The spectra, once `check` has accepted the number of taps.
    #[doc(hidden)]
    fn held(
        self,
        check: impl FnOnce(usize) -> Result<(), ShapeError>,
    ) -> Result<Self::Held, ShapeError>;
}

/// Each impl has the bounds of one of [`FftKernel`]'s, so that none is left for another crate, whose
/// `held` could skip the check and break E1.
pub trait SealedKernel {}
#[diagnostic::do_not_recommend]
impl<X: IntoExpr<Elem: FftInput, Shape = (Len,)>, Len: Extent> SealedKernel for X {}
impl<Tap: FftInput, Len> SealedKernel for &FftFilter<Tap, Len> {}

#[diagnostic::do_not_recommend]
impl<X: IntoExpr<Elem: FftInput, Shape = (Len,)>, Len: Extent> FftKernel for X {
    type Tap = X::Elem;
    type Len = Len;
    type Held = Box<Spectra<<X::Elem as FftInput>::Precision>>;

    fn held(
        self,
        check: impl FnOnce(usize) -> Result<(), ShapeError>,
    ) -> Result<Self::Held, ShapeError> {
        let taps = self.lazy();
        check(taps.len())?;
        Ok(FftFilter::try_new(taps)?.spectra)
    }
}

#[diagnostic::do_not_recommend]
impl<'a, Tap: FftInput + Element, Len: Extent> FftKernel for &'a FftFilter<Tap, Len> {
    type Tap = Tap;
    type Len = Len;
    type Held = &'a Spectra<Tap::Precision>;

    fn held(
        self,
        check: impl FnOnce(usize) -> Result<(), ShapeError>,
    ) -> Result<Self::Held, ShapeError> {
        check(self.taps()).map(|()| &*self.spectra)
    }
}

/// A sample that a kernel of `Tap` can filter by FFT: a float of the same precision.
#[diagnostic::on_unimplemented(
    message = "cannot convolve `{Self}` with `{Tap}` by FFT",
    note = "`cast` both to `f32`, or both to `f64`; either may be complex"
)]
pub trait FftSample<Tap>: SealedSample<Tap> + Sized {
    /// The result's element, which is complex if either is.
    type Output: Element;
    #[doc(hidden)]
    type Promoted<N: Node<Elem = Self>>: Node<Elem = Self::Output>;

    #[doc(hidden)]
    fn promoted<N: Node<Elem = Self>>(node: N) -> Self::Promoted<N>;
}

pub trait SealedSample<Tap> {}

macro_rules! samples {
    ($($sample:ty, $tap:ty => $output:ty, $promoted:ty, $promote:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<R: FftFloat> SealedSample<$tap> for $sample {}

        #[diagnostic::do_not_recommend]
        impl<R: FftFloat + CastTo<R>> FftSample<$tap> for $sample {
            type Output = $output;
            type Promoted<N: Node<Elem = Self>> = $promoted;

            #[inline(always)]
            fn promoted<N: Node<Elem = Self>>(node: N) -> $promoted {
                $promote(node)
            }
        }
    )*};
}

samples! {
    R, R => R, N, core::convert::identity;
    R, Complex<R> => Complex<R>, <R as FftInput>::Complexified<N>, R::complexified;
    Complex<R>, R => Complex<R>, N, core::convert::identity;
    Complex<R>, Complex<R> => Complex<R>, N, core::convert::identity;
}

type Output<X, H, M> = Relined<
    OverlapSave<<H as FftKernel>::Held>,
    <<X as AimedExpr>::Elem as FftSample<<H as FftKernel>::Tap>>::Promoted<<X as AimedExpr>::Node>,
    X,
    <M as Keeps<Own<X>, <H as FftKernel>::Len>>::Output,
>;

/// Convolution by FFT, for long kernels. An operand of more than one axis needs `along`.
pub trait FftConvolve: AimedExpr {
    checked! {
        /// What [`convolve`](super::Convolve::convolve) gives, computed by overlap-save in a time
        /// that hardly grows with the kernel. To filter many signals, give an [`FftFilter`].
        ///
        /// Rounding errors follow the largest samples nearby, and a NaN or an infinity spreads over
        /// whole blocks of its line. That is why `convolve` never switches to this method.
        ///
        /// Panics if the kernel is empty, or is longer than the signal in `Valid` mode.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let (x, h) = (array![1.0f32, 2.0, 3.0, 4.0], array![5.0f32, 6.0, 7.0]);
        /// let y = x.fft_convolve(&h, Mode::Full).map(f32::round).eval();
        /// assert_eq!(y, array![5.0, 16.0, 34.0, 52.0, 45.0, 28.0]);
        /// ```
        fn fft_convolve, try_fft_convolve[H: FftKernel, M: Keeps<Own<Self>, H::Len>](self, kernel: H, mode: M) -> Output<Self, H, M>
        where [
            Self::Elem: FftSample<H::Tap>,
            Self::Choice: Unambiguous<RankOf<Self::Shape>>,
            Self::Shape: HasAxis<Self::Axis>
        ] {
            let ((signal, axis), mode): (_, AnyMode) = (self.aimed(), mode.into());
            let dims = signal.dims();
            let spectra = kernel.held(|taps| check_kernel("fft_convolve", (dims, axis), [taps], mode))?;
            let taps = spectra.taps().len();
            let (before, after) = mode.padding(taps);
            let (signal, len) = (signal.wrap(Self::Elem::promoted), mode.results(dims[axis], taps));
            relined("fft_convolve", OverlapSave { spectra, before, after }, (signal, axis), len)
        }
    }
}

impl<X: AimedExpr> FftConvolve for X {}
