//! The functions of a vector of reals.
//!
//! Where a function branches on its lanes, both paths give an ordinary lane the same bits, so
//! that no result depends on its neighbours. The longer functions come in steps, joined by the
//! structs below, which `groups` takes on several vectors at once.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LN_2, LOG2_E, LOG10_E, SQRT_2};

use fearless_simd::{Simd, SimdBase, SimdMask};

use super::{
    lanes::{Lanes, Mask, Operand},
    precision::{Precision, two_to},
};

/// The number `2ⁿ exp(rest)`.
#[derive(Clone, Copy)]
pub(super) struct Exponential<S: Simd, R: Precision> {
    /// `n + OCTAVE_ROUNDER`.
    octaves: Lanes<S, R>,
    rest: Lanes<S, R>,
}

impl<S: Simd, R: Precision> Exponential<S, R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fraction(self) -> Lanes<S, R> {
        self.rest.polynomial(R::EXP).mul_add(self.rest, 1.0).mul_add(self.rest, 1.0)
    }

    #[inline(always)]
    pub fn normal_value(self) -> Lanes<S, R> {
        self.fraction() * self.octaves.power_of_two()
    }

    /// Neither half of the scale overflows, and only the second product rounds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn any_value(self) -> Lanes<S, R> {
        let half = (self.octaves - R::OCTAVE_ROUNDER).mul_add(0.5, R::OCTAVE_ROUNDER);
        let other_half = self.octaves - half + R::OCTAVE_ROUNDER;
        self.fraction() * half.power_of_two() * other_half.power_of_two()
    }

    /// The value less 1, for one that is normal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn less_one(self) -> Lanes<S, R> {
        let Self { octaves, rest } = self;
        let power = octaves.power_of_two();
        (rest * rest).mul_add(rest.polynomial(R::EXP), rest).mul_add(power, power - 1.0)
    }
}

/// The logarithm of `2ᵏ (1 + f)`, with `√½ ≤ 1 + f < √2` and `s = f / (2 + f)`, so that
/// `ln(1 + f) = 2 atanh s`.
#[derive(Clone, Copy)]
pub(super) struct Logarithm<S: Simd, R: Precision> {
    k: Lanes<S, R>,
    f: Lanes<S, R>,
    s: Lanes<S, R>,
}

impl<S: Simd, R: Precision> Logarithm<S, R> {
    /// Where `ordinary_logarithm` was certainly in its range.
    #[inline(always)]
    pub fn is_ordinary(self) -> Mask<S, R> {
        self.k.below(f64::from(R::MAX_EXPONENT + 1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value(self) -> Lanes<S, R> {
        let Self { k, f, s } = self;
        let rest = s.mul_add(self.rest_over_s(), k * R::LN_2_PIECES[1]);
        k.mul_add(R::LN_2_PIECES[0], f + rest)
    }

    #[inline(always)]
    pub fn binary_value(self) -> Lanes<S, R> {
        self.k + self.f.mul_add(LOG2_E, self.rest() * LOG2_E)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn decimal_value(self) -> Lanes<S, R> {
        /// The first piece is so short that its product with `k` is exact.
        const LOG10_2_PIECES: [f64; 2] = [1233.0 / 4096.0, 4.605038981195214e-6];
        let rest = self.rest().mul_add(LOG10_E, self.k * LOG10_2_PIECES[1]);
        self.k.mul_add(LOG10_2_PIECES[0], self.f.mul_add(LOG10_E, rest))
    }

    /// `ln(1 + f) - f`.
    #[inline(always)]
    fn rest(self) -> Lanes<S, R> {
        self.s * self.rest_over_s()
    }

    /// 2s = f - sf keeps the division's error out of the first term.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rest_over_s(self) -> Lanes<S, R> {
        let z = self.s * self.s;
        z.mul_add(z.polynomial(R::LN), -self.f)
    }

    /// The logarithm as two terms, good to about ten more bits than one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn long_value(self) -> (Lanes<S, R>, Lanes<S, R>) {
        let Self { k, f, s } = self;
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
}

/// An angle `x` whose magnitude is `n π/2 + rest`.
#[derive(Clone, Copy)]
pub(super) struct Angle<S: Simd, R: Precision> {
    /// `n + ROUNDER`.
    quadrants: Lanes<S, R>,
    rest: Lanes<S, R>,
    x: Lanes<S, R>,
}

impl<S: Simd, R: Precision> Angle<S, R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sin_cos(self) -> (Lanes<S, R>, Lanes<S, R>) {
        let Self { quadrants, rest: r, x } = self;
        let z = r * r;
        let sin = (r * z).mul_add(z.polynomial(R::SIN), r);
        let cos = z.mul_add(z.polynomial(R::COS), 1.0);

        let (ones, twos) =
            (quadrants.bits() & R::word(1), quadrants.bits() << (Lanes::<S, R>::SIGN_BIT - 1));
        let even = ones.simd_eq(x.bits_of(0.0));
        (
            cos.except(even, sin).flipped(twos ^ x.bits()),
            sin.except(even, cos).flipped(twos ^ (ones << Lanes::<S, R>::SIGN_BIT)),
        )
    }
}

impl<S: Simd, R: Precision> Lanes<S, R> {
    #[inline(always)]
    pub fn exp(self) -> Self {
        self.long_exp(None)
    }

    /// `exp(self + tail)` for a small `tail`, which is ignored where `self` is far out of range.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn long_exp(self, mut tail: Option<Self>) -> Self {
        if self.has_normal_exp().all_true() {
            return self.exponential(tail).normal_value();
        }
        let limit = 1.5 * R::EXP_LIMIT;
        let far = self.abs().above(limit);
        if let Some(tail) = &mut tail {
            *tail = tail.except(far, 0.0);
        }
        self.except(far, limit.like(self).flipped(self.bits())).exponential(tail).any_value()
    }

    #[inline(always)]
    pub fn has_normal_exp(self) -> Mask<S, R> {
        self.abs().below(R::EXP_LIMIT)
    }

    /// `exp(self + tail)`, for a sum that is not far out of range.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exponential(self, tail: Option<Self>) -> Exponential<S, R> {
        // The tail of a power grows with the range. In `f32` it stays within the polynomial's reach.
        let whole = match tail {
            Some(tail) if R::BITS > 32 => self + tail,
            _ => self,
        };
        let octaves = whole.mul_add(LOG2_E, R::OCTAVE_ROUNDER);
        let n = octaves - R::OCTAVE_ROUNDER;
        let (head, piece) = (n.mul_add(-R::LN_2_PIECES[0], self), -R::LN_2_PIECES[1]);
        let rest = match tail {
            Some(tail) => head + n.mul_add(piece, tail),
            None => n.mul_add(piece, head),
        };
        Exponential { octaves, rest }
    }

    /// `2ⁿ` from `n + OCTAVE_ROUNDER`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn power_of_two(self) -> Self {
        Self::from_bits(self.bits() << R::FRACTION)
    }

    /// `exp(self) - 1`, from 0 to `EXP_LIMIT`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exp_m1(self) -> Self {
        self.exponential(None).less_one()
    }

    #[inline(always)]
    pub fn tanh(self) -> Self {
        self.tanh_from(self.tanh_exponential().less_one())
    }

    /// `exp(2 |self|)`, as precisely as `tanh` needs it: one piece of ln 2 is enough, since an
    /// error counts for less with every octave.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tanh_exponential(self) -> Exponential<S, R> {
        let double = self.abs().capped(R::TANH_LIMIT) * 2.0;
        let octaves = double.mul_add(LOG2_E, R::OCTAVE_ROUNDER);
        let rest = (octaves - R::OCTAVE_ROUNDER).mul_add(-LN_2, double);
        Exponential { octaves, rest }
    }

    /// `tanh`, from `grown = exp(2 |self|) - 1`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tanh_from(self, grown: Self) -> Self {
        (grown / (grown + 2.0)).flipped(self.bits())
    }

    #[inline(always)]
    pub fn ln(self) -> Self {
        self.log(
            #[inline(always)]
            |log| log.value(),
        )
    }

    #[inline(always)]
    pub fn log2(self) -> Self {
        self.log(
            #[inline(always)]
            |log| log.binary_value(),
        )
    }

    #[inline(always)]
    pub fn log10(self) -> Self {
        self.log(
            #[inline(always)]
            |log| log.decimal_value(),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn log(self, in_base: impl Fn(Logarithm<S, R>) -> Self) -> Self {
        let log = self.ordinary_logarithm();
        if log.is_ordinary().all_true() {
            return in_base(log);
        }
        self.with_ln_limits(in_base(self.logarithm()))
    }

    /// The logarithm of a positive finite value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn logarithm(self) -> Logarithm<S, R> {
        let (tiny, octaves) = (self.below(2.0 * R::LEAST_NORMAL), R::FRACTION as i32 + 1);
        let log = self.except(tiny, self * two_to(octaves)).ordinary_logarithm();
        Logarithm { k: log.k.except(tiny, log.k - f64::from(octaves)), ..log }
    }

    /// The logarithm of a finite value from `√2 LEAST_NORMAL` up. Any other has too large a `k`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ordinary_logarithm(self) -> Logarithm<S, R> {
        let start = self.bits_of(FRAC_1_SQRT_2);
        let shifted = self.bits() - self.bits_of(SQRT_2 * R::LEAST_NORMAL);
        let bias = R::WHOLE + f64::from(R::MAX_EXPONENT - 2);
        let k = Self::from_bits((shifted >> R::FRACTION) | self.bits_of(R::WHOLE)) - bias;
        let f = Self::from_bits((shifted & R::word((1 << R::FRACTION) - 1)) + start) - 1.0;
        Logarithm { k, f, s: f / (f + 2.0) }
    }

    /// `ln`, corrected where `self` is not positive and finite.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_ln_limits(self, ln: Self) -> Self {
        ln.except(!self.below(f64::INFINITY), self)
            .except(self.equals(0.0), f64::NEG_INFINITY)
            .except(self.below(0.0), f64::NAN)
    }

    /// `self` to the power `y`, with the special cases of C99.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pow(self, y: Self) -> Self {
        let size = self.abs();
        let (ln, ln_low) = size.logarithm().long_value();
        let (high, low) = y.times_long((size.with_ln_limits(ln), ln_low));
        let (whole, even) = (y.is_whole(), (y * 0.5).is_whole());
        let undefined = !whole & self.below(0.0) & size.below(f64::INFINITY);
        let unit = y.equals(0.0) | self.equals(1.0) | (self.equals(-1.0) & whole);
        let high = high.except(undefined, f64::NAN).except(unit, 0.0);
        let sign = 0.0.like(self).except(whole & !even, self);
        high.long_exp(Some(low.except(unit, 0.0))).flipped(sign.bits())
    }

    /// The product with a sum of two terms, as two terms.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn times_long(self, (high, low): (Self, Self)) -> (Self, Self) {
        let (product, error) = self.long_product(high);
        (product, self.mul_add(low, error))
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
        let (near, far) = (self.angle().sin_cos(), !self.is_near_angle());
        if far.any_true() {
            core::hint::cold_path();
            let (mut sin, mut cos) = (self, self);
            far_sin_cos(far.to_bitmask(), sin.0.as_mut_slice(), cos.0.as_mut_slice());
            return (near.0.except(far, sin), near.1.except(far, cos));
        }
        near
    }

    /// Where `angle` keeps full precision, or passes on a NaN.
    #[inline(always)]
    pub fn is_near_angle(self) -> Mask<S, R> {
        !self.abs().above(if self.fuses() { R::ANGLE_LIMIT } else { R::SHORT_ANGLE_LIMIT })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn angle(self) -> Angle<S, R> {
        let quadrants = self.abs().mul_add(FRAC_2_PI, R::ROUNDER);
        Angle { quadrants, rest: self.abs().less_quadrants(quadrants - R::ROUNDER), x: self }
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
