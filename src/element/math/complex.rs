//! The functions of a vector of complex numbers, built from the real ones.

use core::f64::consts::{LN_2, LOG2_E, LOG10_E};

use fearless_simd::{Simd, SimdBase, SimdMask};
use num_complex::Complex;

use super::{
    lanes::{Lanes, Operand},
    precision::{Precision, two_to},
    scalar,
};

/// A vector of real parts and one of imaginary parts.
#[derive(Clone, Copy)]
pub(super) struct ComplexLanes<S: Simd, R: Precision> {
    pub re: Lanes<S, R>,
    pub im: Lanes<S, R>,
}

impl<S: Simd, R: Precision> ComplexLanes<S, R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exp(self) -> Self {
        let (sin, cos) = self.im.sin_cos();
        if (self.re.has_normal_exp() & sin.equals(sin)).all_true() {
            let size = self.re.exp();
            return Self { re: cos * size, im: sin * size };
        }
        // A part can be finite when the modulus is not, so a large one is applied in two halves.
        let large = self.re.above(R::EXP_LIMIT);
        let size = self.re.except(large, self.re * 0.5).exp();
        let again = 1.0.like(size).except(large, size);
        let settled = self.re.abs().equals(f64::INFINITY) & !sin.equals(sin);
        Self {
            re: (cos * size * again).except(settled, size),
            im: sin.stretched(size, again).except(settled & size.equals(0.0), 0.0),
        }
    }

    #[inline(always)]
    pub fn log2(self) -> Self {
        let Self { re, im } = self.ln();
        Self { re: re * LOG2_E, im: im * LOG2_E }
    }

    #[inline(always)]
    pub fn log10(self) -> Self {
        let Self { re, im } = self.ln();
        Self { re: re * LOG10_E, im: im * LOG10_E }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ln(self) -> Self {
        let (a, b) = (self.re.abs(), self.im.abs());
        let swap = b.above(a);
        let (major, minor) = (a.except(swap, b), b.except(swap, a));
        let (huge, tiny) = (major.above(R::SQUARE_LIMIT), major.below(1.0 / R::SQUARE_LIMIT));
        let (up, shift) = (two_to(R::RESCALE_EXPONENT), f64::from(R::RESCALE_EXPONENT) * LN_2);
        let scale = 1.0.like(a).except(huge, 1.0 / up).except(tiny, up);
        let shift = 0.0.like(a).except(huge, shift).except(tiny, -shift);

        // Near the unit circle, the rounding errors of the squares are all that is left.
        let (major, minor) = (major * scale, minor * scale);
        let (first, first_low) = major.long_product(major);
        let (second, second_low) = minor.long_product(minor);
        let (norm, low) = first.long_sum(second);
        let correction = ((low + first_low + second_low) / norm).except(norm.equals(0.0), 0.0);
        let infinite = a.equals(f64::INFINITY) | b.equals(f64::INFINITY);
        let re = (norm.ln() + correction).mul_add(0.5, shift).except(infinite, f64::INFINITY);

        let mut im = self.im;
        for (im, &re) in im.0.as_mut_slice().iter_mut().zip(self.re.0.as_slice()) {
            *im = scalar::phase(Complex::new(re, *im));
        }
        Self { re, im }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sin(self) -> Self {
        let (sin, cos) = self.re.sin_cos();
        self.hyperbolic_mix(sin, cos)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cos(self) -> Self {
        let (sin, cos) = self.re.sin_cos();
        self.hyperbolic_mix(cos, -sin)
    }

    /// `p cosh(im) + i q sinh(im)`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn hyperbolic_mix(self, p: Lanes<S, R>, q: Lanes<S, R>) -> Self {
        let (size, q) = (self.im.abs(), q.flipped(self.im.bits()));
        let (mut sinh, mut cosh) = size.capped(R::EXP_LIMIT).sinh_cosh();
        let mut again = 1.0.like(size);
        let large = size.above(R::EXP_LIMIT);
        if large.any_true() {
            let root = (size * 0.5).exp();
            (sinh, cosh) = (sinh.except(large, root * 0.5), cosh.except(large, root * 0.5));
            again = again.except(large, root);
        }
        let im = q.stretched(sinh, again).except(size.equals(0.0) & !q.equals(q), 0.0);
        Self { re: p.stretched(cosh, again), im }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tanh(self) -> Self {
        let size = self.re.abs();
        let (sin, cos) = self.im.sin_cos();
        let (sinh, cosh) = size.capped(R::TANH_LIMIT).sinh_cosh();
        // A sum of squares, unlike cosh 2a + cos 2b, does not cancel near the poles.
        let divisor = sinh.mul_add(sinh, cos * cos);
        let (mut re, mut im) = (sinh * cosh / divisor, sin * cos / divisor);
        let large = size.above(R::TANH_LIMIT);
        if large.any_true() {
            let decay = (-size).exp() * 2.0;
            re = re.except(large, 1.0);
            im = im.except(large, (sin * cos).except(!sin.equals(sin), 0.0) * decay * decay);
        }
        Self { re: re.flipped(self.re.bits()), im: im.except(self.im.equals(0.0), self.im) }
    }

    /// `exp(w ln self)`. Anything to the power 0 is 1, and 0 to a power with `re > 0` is 0.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pow(self, w: Self) -> Self {
        let ln = self.ln();
        let turn = (w.im * ln.re).except(w.im.equals(0.0), w.im);
        let one = w.re.equals(0.0) & w.im.equals(0.0);
        let zero = self.re.equals(0.0) & self.im.equals(0.0) & w.re.above(0.0);
        Self {
            re: (w.re * ln.re - w.im * ln.im).except(one, 0.0),
            im: (w.re * ln.im + turn).except(zero | one, 0.0),
        }
        .exp()
    }
}

impl<S: Simd, R: Precision> Lanes<S, R> {
    /// `sinh` and `cosh`, from 0 to `EXP_LIMIT`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sinh_cosh(self) -> (Self, Self) {
        let grown = self.exp_m1();
        let share = grown / (grown + 1.0);
        ((grown + share) * 0.5, (grown * share).mul_add(0.5, 1.0))
    }

    /// `self * first * second`, where a zero stays zero whatever the factors.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn stretched(self, first: Self, second: Self) -> Self {
        (self * first * second).except(self.equals(0.0), self)
    }
}
