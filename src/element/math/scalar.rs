//! Complex operations that are inlined into the caller's loop.

use num_complex::Complex;

use super::Float;

#[inline(always)]
pub(in crate::element) fn hypot<R: Float>(z: Complex<R>) -> R {
    z.norm()
}

#[inline(always)]
pub(in crate::element) fn quotient<R: Float>(a: Complex<R>, b: Complex<R>) -> Complex<R> {
    a.fdiv(b)
}
