//! What the algorithms need to know about `f32` and `f64`.

use fearless_simd::SimdFloatElement;

use super::{Float, coefficients::Coefficients};

/// `2^exponent`, for a normal result.
pub const fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// Constants are `f64` whatever the precision, so that they can be derived from one another.
pub trait Precision: Float + SimdFloatElement + Coefficients + bytemuck::Pod + Into<f64> {
    /// The significand's width, less its hidden bit.
    const FRACTION: u32;
    /// The largest exponent, which is also the bias.
    const MAX_EXPONENT: i32;
    /// Up to this angle, `HALF_PI_PIECES` keep full precision next to every multiple of π/2.
    const ANGLE_LIMIT: f64;
    /// The same for `HALF_PI_SHORT_PIECES`.
    const SHORT_ANGLE_LIMIT: f64;

    /// The least positive normal number.
    const LEAST_NORMAL: f64 = two_to(1 - Self::MAX_EXPONENT);
    /// From here up, every value is whole.
    const WHOLE: f64 = two_to(Self::FRACTION as i32);
    /// Adding this rounds a small value to a whole one, and leaves that in the sum's low bits.
    const ROUNDER: f64 = 1.5 * Self::WHOLE;
    /// The same, but what it leaves is the biased exponent of 2 to that power.
    const OCTAVE_ROUNDER: f64 = Self::ROUNDER + Self::MAX_EXPONENT as f64;
    /// `exp` of a smaller magnitude is normal.
    const EXP_LIMIT: f64 = (Self::MAX_EXPONENT - 2) as f64 * core::f64::consts::LN_2;
    /// `tanh` of a larger value rounds to 1.
    const TANH_LIMIT: f64 = (Self::FRACTION / 2 - 1) as f64;
    /// Magnitudes between this and its reciprocal can be squared with a word of precision to spare.
    const SQUARE_LIMIT: f64 = two_to(Self::MAX_EXPONENT * 3 / 8);
    /// An even power of two that brings all other magnitudes to where they can be squared.
    const RESCALE_EXPONENT: i32 = Self::MAX_EXPONENT * 3 / 8 * 2;

    /// The low bits of `bits`.
    fn word(bits: u64) -> Self::Bits;
    /// The sine and cosine of an angle of any size.
    fn far_sin_cos(self) -> (Self, Self);
}

macro_rules! precisions {
    ($($t:ident: $angle:expr, $short_angle:expr, $sin_cos:path;)*) => {$(
        impl Precision for $t {
            const FRACTION: u32 = $t::MANTISSA_DIGITS - 1;
            const MAX_EXPONENT: i32 = $t::MAX_EXP - 1;
            const ANGLE_LIMIT: f64 = $angle;
            const SHORT_ANGLE_LIMIT: f64 = $short_angle;

            #[inline(always)]
            fn word(bits: u64) -> Self::Bits { bits as Self::Bits }
            fn far_sin_cos(self) -> (Self, Self) { $sin_cos(self) }
        }
    )*};
}
precisions! {
    f32: 2e5, 6e3, libm::sincosf;
    f64: 1e10, 1.6e6, libm::sincos;
}
