//! Fourier transforms of real signals.

use num_complex::Complex;

use super::{
    RealLength, Unambiguous,
    relined::{Own, Relined, relined},
};
use crate::{
    ShapeError,
    eval::{
        fft::FftFloat,
        lines::{InverseRealFourier, RealFourier},
    },
    expr::{AimedExpr, aim::RankOf, checked},
    shape::{HasAxis, rules::Same},
};

/// Fourier transforms of real signals, which skip the negative frequencies and so half the work.
/// An operand of more than one axis needs `along`.
pub trait RealFft: AimedExpr {
    checked! {
        /// The first `n / 2 + 1` bins of the `fft`. Panics if the axis is empty.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let bins: Array<_, shape![3]> = array![1.0f32, 2.0, 3.0, 4.0].rfft().eval();
        /// assert_eq!(bins.re().eval(), array![10.0, -2.0, -2.0]);
        /// assert_eq!(bins.im().eval(), array![0.0, 2.0, 0.0]);
        /// ```
        fn rfft, try_rfft[](self) -> Relined<RealFourier, Self::Node, Self, <Own<Self> as RealLength>::Bins>
        where [
            Self::Elem: FftFloat,
            Self::Choice: Unambiguous<RankOf<Self::Shape>>,
            Self::Shape: HasAxis<Self::Axis, Extent: RealLength>
        ] {
            let (operand, axis) = self.aimed();
            let dims = operand.dims();
            if dims[axis] == 0 {
                return Err(ShapeError::count("rfft", dims, axis, "has no spectrum: its length is", 0));
            }
            relined("rfft", RealFourier, (operand, axis), dims[axis] / 2 + 1)
        }

        /// The `len` real samples whose [`rfft`](Self::rfft) this is. The imaginary parts at zero
        /// frequency and at half the sample rate are ignored, as in NumPy.
        ///
        /// Panics unless `len` is at least 1 and there are `len / 2 + 1` bins. NumPy would crop or
        /// pad them; here `take` and `pad` do that.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let x = array![1.0f32, 2.0, 3.0, 4.0];
        /// assert_eq!(x.rfft().irfft(n!(4)).eval(), x);
        /// ```
        fn irfft, try_irfft[R: FftFloat, Len: RealLength](self, len: Len) -> Relined<InverseRealFourier, Self::Node, Self, Len>
        where [
            Self: AimedExpr<Elem = Complex<R>>,
            Self::Choice: Unambiguous<RankOf<Self::Shape>>,
            Self::Shape: HasAxis<Self::Axis, Extent: Same<Len::Bins>>
        ] {
            let ((operand, axis), len) = (self.aimed(), len.get());
            let dims = operand.dims();
            if len == 0 || dims[axis] != len / 2 + 1 {
                let problem = "is not the spectrum of a real signal of length";
                return Err(ShapeError::count("irfft", dims, axis, problem, len as i128));
            }
            relined("irfft", InverseRealFourier { len }, (operand, axis), len)
        }
    }
}

impl<X: AimedExpr> RealFft for X {}
