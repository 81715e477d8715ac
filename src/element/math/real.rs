//! The functions of a vector of reals.
//!
//! Where a function branches on its lanes, both paths give an ordinary lane the same bits, so
//! that no result depends on its neighbours.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LOG2_E};

use fearless_simd::{Simd, SimdBase, SimdMask};

use super::{
    lanes::{Lanes, Mask, Operand},
    precision::Precision,
};

/// The number whose magnitude is `exp(high + low)` and whose sign is that of `sign`.
#[derive(Clone, Copy)]
pub(super) struct Logarithm<S: Simd, R: Precision> {
    high: Lanes<S, R>,
    low: Lanes<S, R>,
    sign: Lanes<S, R>,
}

impl<S: Simd, R: Precision> Logarithm<S, R> {
    #[inline(always)]
    pub fn exp(self) -> Lanes<S, R> {
        self.high.long_exp(self.low).flipped(self.sign.bits())
    }
}

impl<S: Simd, R: Precision> Lanes<S, R> {
    #[inline(always)]
    pub fn exp(self) -> Self {
        // Adding -0 changes nothing, so it costs nothing.
        self.long_exp((-0.0).like(self))
    }

    /// `exp(self + tail)` for a small `tail`, which is ignored where `self` is far out of range.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn long_exp(self, tail: Self) -> Self {
        if self.abs().below(R::EXP_LIMIT).all_true() {
            let (octaves, excess) = self.split_exp(tail);
            return Self::from_bits((excess + 1.0).bits() + (octaves.bits() << R::FRACTION));
        }
        let limit = 1.5 * R::EXP_LIMIT;
        let far = self.abs().above(limit);
        let near = self.except(far, limit.like(self).flipped(self.bits()));
        let (octaves, excess) = near.split_exp(tail.except(far, 0.0));
        // Neither half of the scale overflows, and only the second product rounds.
        let half = (octaves - R::ROUNDER).mul_add(0.5, R::ROUNDER);
        (excess + 1.0) * half.power_of_two() * (octaves - half + R::ROUNDER).power_of_two()
    }

    /// `n + ROUNDER` and `e` such that `exp(self + tail) = 2ⁿ (1 + e)`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split_exp(self, tail: Self) -> (Self, Self) {
        let octaves = (self + tail).mul_add(LOG2_E, R::ROUNDER);
        let n = octaves - R::ROUNDER;
        let r = n.mul_add(-R::LN_2_PIECES[0], self) + n.mul_add(-R::LN_2_PIECES[1], tail);
        (octaves, (r * r).mul_add(r.polynomial(R::EXP), r))
    }

    /// `2ⁿ` from `n + ROUNDER`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn power_of_two(self) -> Self {
        Self::from_bits((self.bits() << R::FRACTION) + self.bits_of(1.0))
    }

    /// `exp(self) - 1`, from 0 to `EXP_LIMIT`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exp_m1(self) -> Self {
        let (octaves, excess) = self.split_exp((-0.0).like(self));
        let power = octaves.power_of_two();
        excess.mul_add(power, power - 1.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tanh(self) -> Self {
        let grown = (self.abs().capped(R::TANH_LIMIT) * 2.0).exp_m1();
        (grown / (grown + 2.0)).flipped(self.bits())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ln(self) -> Self {
        let ordinary = self.is_positive_normal().all_true();
        let (k, f) = self.split_octave(ordinary);
        // ln(1 + f) = 2 atanh s, and 2s = f - sf keeps the division's error out of the first term.
        let s = f / (f + 2.0);
        let z = s * s;
        let rest = s.mul_add(z.mul_add(z.polynomial(R::LN), -f), k * R::LN_2_PIECES[1]);
        let ln = k.mul_add(R::LN_2_PIECES[0], f + rest);
        if ordinary { ln } else { self.with_ln_limits(ln) }
    }

    #[inline(always)]
    fn is_positive_normal(self) -> Mask<S, R> {
        self.at_least(R::LEAST_NORMAL) & self.below(f64::INFINITY)
    }

    /// `k` and `f` such that `self = 2ᵏ (1 + f)` and `√½ ≤ 1 + f < √2`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split_octave(self, all_normal: bool) -> (Self, Self) {
        let bias = R::WHOLE + f64::from(R::MAX_EXPONENT);
        let (mut x, mut bias_lanes) = (self, bias.like(self));
        if !all_normal {
            let subnormal = self.below(R::LEAST_NORMAL);
            x = x.except(subnormal, x * R::WHOLE);
            bias_lanes = bias_lanes.except(subnormal, bias + f64::from(R::FRACTION));
        }
        let start = x.bits_of(FRAC_1_SQRT_2);
        let shifted = x.bits() + (x.bits_of(1.0) - start);
        let k = Self::from_bits((shifted >> R::FRACTION) | x.bits_of(R::WHOLE)) - bias_lanes;
        (k, Self::from_bits((shifted & R::word((1 << R::FRACTION) - 1)) + start) - 1.0)
    }

    /// `ln`, corrected where `self` is not positive and finite.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_ln_limits(self, ln: Self) -> Self {
        ln.except(!self.below(f64::INFINITY), self)
            .except(self.equals(0.0), f64::NEG_INFINITY)
            .except(self.below(0.0), f64::NAN)
    }

    /// The logarithm of a positive finite value as two terms, good to about ten more bits than one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn long_ln(self, all_normal: bool) -> (Self, Self) {
        let (k, f) = self.split_octave(all_normal);
        let s = f / (f + 2.0);
        let remainder = (-s).cancelling_mul_add(f, s.mul_add(-2.0, f));
        let (z, z_low) = s.long_product(s);
        let (cube, cube_low) = s.long_product(z);

        let (octaves, two_thirds) = (R::LN_2_PIECES, R::TWO_THIRDS_PIECES);
        let head = k.mul_add(octaves[0], s + s);
        let head_low = k.mul_add(octaves[0], -head) + (s + s);
        let ln = cube.mul_add(two_thirds[0], head);
        let low = cube.cancelling_mul_add(two_thirds[0].like(s), head - ln);

        let low = s.mul_add(z_low, cube_low).mul_add(two_thirds[0], low);
        // The division's remainder moves the logarithm by `remainder / (1 + s)`.
        let low = remainder.mul_add(s.polynomial(R::RECIPROCAL), low);
        let low = low + k.mul_add(octaves[1], head_low);
        (ln, cube.mul_add(z.mul_add(z.polynomial(R::LONG_LN), two_thirds[1]), low))
    }

    /// The first half of `self` to the power `y`, with the special cases of C99.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn log_of_power(self, y: Self) -> Logarithm<S, R> {
        // Zero times `y` is NaN unless `y` is finite.
        if y.mul_add(0.0, self).is_positive_normal().all_true() {
            return y.times_log(self.long_ln(true));
        }
        let size = self.abs();
        let (ln, ln_low) = size.long_ln(false);
        let Logarithm { high, low, sign } = y.times_log((size.with_ln_limits(ln), ln_low));
        let (whole, even) = (y.is_whole(), (y * 0.5).is_whole());
        let undefined = !whole & self.below(0.0) & size.below(f64::INFINITY);
        let unit = y.equals(0.0) | self.equals(1.0) | (self.equals(-1.0) & whole);
        Logarithm {
            high: high.except(undefined, f64::NAN).except(unit, 0.0),
            low: low.except(unit, 0.0),
            sign: sign.except(whole & !even, self),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn times_log(self, (ln, ln_low): (Self, Self)) -> Logarithm<S, R> {
        let (high, error) = self.long_product(ln);
        Logarithm { high, low: self.mul_add(ln_low, error), sign: 0.0.like(self) }
    }

    #[inline(always)]
    pub fn sin(self) -> Self {
        self.sin_cos().0
    }

    #[inline(always)]
    pub fn cos(self) -> Self {
        self.sin_cos().1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sin_cos(self) -> (Self, Self) {
        let size = self.abs();
        let quadrants = size.mul_add(FRAC_2_PI, R::ROUNDER);
        let r = size.less_quadrants(quadrants - R::ROUNDER);
        let z = r * r;
        let sin = (r * z).mul_add(z.polynomial(R::SIN), r);
        let cos = z.mul_add(z.polynomial(R::COS), 1.0);

        let (ones, twos) =
            (quadrants.bits() & R::word(1), quadrants.bits() << (Self::SIGN_BIT - 1));
        let even = ones.simd_eq(self.bits_of(0.0));
        let near = (
            cos.except(even, sin).flipped(twos ^ self.bits()),
            sin.except(even, cos).flipped(twos ^ (ones << Self::SIGN_BIT)),
        );
        let far = size.above(if self.fuses() { R::ANGLE_LIMIT } else { R::SHORT_ANGLE_LIMIT });
        if far.any_true() {
            core::hint::cold_path();
            let (mut sin, mut cos) = (self, self);
            far_sin_cos(far.to_bitmask(), sin.0.as_mut_slice(), cos.0.as_mut_slice());
            return (near.0.except(far, sin), near.1.except(far, cos));
        }
        near
    }

    /// `self - n π/2`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn less_quadrants(self, n: Self) -> Self {
        let mut high = self;
        if self.fuses() {
            for piece in R::HALF_PI_PIECES {
                high = n.mul_add(-piece, high);
            }
            return high;
        }
        let mut low = 0.0.like(self);
        high = n.mul_add(-R::HALF_PI_SHORT_PIECES[0], high);
        for piece in &R::HALF_PI_SHORT_PIECES[1..] {
            let (sum, error) = high.long_sum(n * -piece);
            (high, low) = (sum, low + error);
        }
        high + low
    }
}

/// Replaces the chosen angles in `sines` by their sines, and writes their `cosines`.
#[inline(never)]
fn far_sin_cos<R: Precision>(chosen: u64, sines: &mut [R], cosines: &mut [R]) {
    for (lane, (sin, cos)) in sines.iter_mut().zip(cosines).enumerate() {
        if chosen >> lane & 1 == 1 {
            (*sin, *cos) = sin.far_sin_cos();
        }
    }
}
