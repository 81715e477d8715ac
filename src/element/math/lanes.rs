//! A vector of floats of either precision, with the steps that the functions are built from.

use core::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdFloatElement};

use super::precision::Precision;

pub(super) type Native<S, R> = <R as SimdFloatElement>::Native<S>;
pub(super) type Mask<S, R> = <Native<S, R> as SimdBase<S>>::Mask;
type Bits<S, R> = <Native<S, R> as SimdFloat<S>>::Bits;

/// The widest vector of `R` that the level `S` has.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd, R: Precision>(pub Native<S, R>);

/// A vector, or an `f64` that stands for one with that value in every lane.
pub(super) trait Operand<S: Simd, R: Precision>: Copy {
    fn like(self, other: Lanes<S, R>) -> Lanes<S, R>;
}

impl<S: Simd, R: Precision> Operand<S, R> for Lanes<S, R> {
    #[inline(always)]
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<S: Simd, R: Precision> Operand<S, R> for f64 {
    #[inline(always)]
    fn like(self, other: Lanes<S, R>) -> Lanes<S, R> {
        Lanes(SimdBase::splat(other.simd(), R::of(self)))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident)*) => {$(
        impl<S: Simd, R: Precision, Other: Operand<S, R>> $name<Other> for Lanes<S, R> {
            type Output = Self;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method(self, other: Other) -> Self { Self(self.0.$method(other.like(self).0)) }
        }
    )*};
}
operators!(Add add Sub sub Mul mul Div div);

impl<S: Simd, R: Precision> Neg for Lanes<S, R> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! comparisons {
    ($($name:ident $method:ident)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $name(self, other: impl Operand<S, R>) -> Mask<S, R> {
            self.0.$method(other.like(self).0)
        }
    )*};
}

impl<S: Simd, R: Precision> Lanes<S, R> {
    pub const LEN: usize = Native::<S, R>::LEN;
    pub const SIGN_BIT: u32 = R::BITS as u32 - 1;

    comparisons!(below simd_lt above simd_gt equals simd_eq);

    #[inline(always)]
    pub fn simd(self) -> S {
        fearless_simd::ExtractToken::token(&self.0)
    }

    /// Whether `mul_add` is known to round once.
    #[inline(always)]
    pub fn fuses(self) -> bool {
        match self.simd().level() {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2(_) | fearless_simd::Level::Avx512(_) => true,
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon(_) => true,
            _ => false,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bits(self) -> Bits<S, R> {
        fearless_simd::Bytes::bitcast(self.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_bits(bits: Bits<S, R>) -> Self {
        Self(fearless_simd::Bytes::bitcast(bits))
    }

    /// The bits of a constant in every lane.
    #[inline(always)]
    pub fn bits_of(self, value: f64) -> Bits<S, R> {
        value.like(self).bits()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// Negated where the top bit of `signs` is set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn flipped(self, signs: Bits<S, R>) -> Self {
        Self::from_bits(self.bits() ^ (signs & self.bits_of(-0.0)))
    }

    /// `self`, but `other` where `mask` is set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn except(self, mask: Mask<S, R>, other: impl Operand<S, R>) -> Self {
        Self(mask.select(other.like(self).0, self.0))
    }

    /// The lesser of `self` and `limit`. NaN stays.
    #[inline(always)]
    pub fn capped(self, limit: f64) -> Self {
        self.except(self.above(limit), limit)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_whole(self) -> Mask<S, R> {
        self.equals(Self(self.0.round_ties_even()))
    }

    /// `self * factor + term`, fused where the level can.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mul_add(self, factor: impl Operand<S, R>, term: impl Operand<S, R>) -> Self {
        Self(self.0.mul_add(factor.like(self).0, term.like(self).0))
    }

    /// The polynomial with these coefficients, lowest power first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        if coefficients.len() <= 5 {
            return self.horner(coefficients, 1);
        }
        // Two chains of half the length keep more multipliers busy.
        let square = self * self;
        square.horner(&coefficients[1..], 2).mul_add(self, square.horner(coefficients, 2))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn horner(self, coefficients: &[f64], step: usize) -> Self {
        let last = (coefficients.len() - 1) / step;
        let mut sum = coefficients[last * step].like(self);
        for power in (0..last).rev() {
            sum = sum.mul_add(self, coefficients[power * step]);
        }
        sum
    }

    /// The sum and its rounding error. `self` must be a multiple of `other`'s last place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn long_sum(self, other: Self) -> (Self, Self) {
        let sum = self + other;
        (sum, (self - sum) + other)
    }

    /// The product and its rounding error.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn long_product(self, other: Self) -> (Self, Self) {
        let product = self * other;
        (product, self.cancelling_mul_add(other, -product))
    }

    /// `self * factor + term` at full precision on every level, for a `term` close to the
    /// product's negative.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cancelling_mul_add(self, factor: Self, term: Self) -> Self {
        if self.fuses() {
            return self.mul_add(factor, term);
        }
        let ((a, a_low), (b, b_low)) = (self.halves(), factor.halves());
        a * b + term + a * b_low + a_low * b + a_low * b_low
    }

    /// Two terms of about half the precision each.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn halves(self) -> (Self, Self) {
        let high = Self::from_bits(self.bits() & R::word(u64::MAX << (R::FRACTION / 2 + 1)));
        (high, self - high)
    }
}
