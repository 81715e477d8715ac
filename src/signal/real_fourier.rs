//! Fourier transforms of real signals.

use num_complex::Complex;

use super::{RealLength, Unambiguous};
use crate::{
    ShapeError,
    eval::{
        fft::FftFloat,
        lines::{InverseRealFourier, RealFourier},
    },
    expr::{
        AimedExpr, Expr,
        aim::{ExtentOf, RankOf, Resized, resized},
        checked,
        lines::{Lined, lined},
    },
    shape::{HasAxis, rules::Same},
};

type Own<X> = ExtentOf<<X as AimedExpr>::Shape, <X as AimedExpr>::Axis>;
/// `Operation` on the lines of `X`, which gives them the extent `Len`.
type Relined<Operation, X, Len> = Expr<
    Lined<Operation, <X as AimedExpr>::Node, RankOf<<X as AimedExpr>::Shape>>,
    Resized<<X as AimedExpr>::Shape, <X as AimedExpr>::Axis, Len>,
>;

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
        fn rfft, try_rfft[](self) -> Relined<RealFourier, Self, <Own<Self> as RealLength>::Bins>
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
            let shape = resized(dims.as_ref(), axis, dims[axis] / 2 + 1);
            Ok(Expr { node: lined(RealFourier, (operand, axis)).node, shape })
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
        fn irfft, try_irfft[R: FftFloat, Len: RealLength](self, len: Len) -> Relined<InverseRealFourier, Self, Len>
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
            let shape = resized(dims.as_ref(), axis, len);
            crate::shape::checked_size("irfft", crate::shape::Shape::dims(shape))?;
            Ok(Expr { node: lined(InverseRealFourier { len }, (operand, axis)).node, shape })
        }
    }
}

impl<X: AimedExpr> RealFft for X {}
