//! Conversions between element types.

use core::num::Wrapping;

use num_complex::Complex;

use super::{Element, Real};

/// A conversion with the meaning of Rust's `as`. Complex numbers convert part by part, a real
/// becomes a complex with no imaginary part, and `bool` becomes 0 or 1.
///
/// Among fixed-point numbers and integers, a cast rounds towards -∞ and wraps. From a float to a
/// fixed-point number it rounds to nearest, ties to even, and saturates, with NaN becoming 0.
#[diagnostic::on_unimplemented(
    message = "cannot cast `{Self}` to `{Target}`",
    note = "a complex number has no cast to a real one: use `re()`, `im()` or `abs()`"
)]
pub trait CastTo<Target>: Element {
    /// The converted value.
    fn cast_to(self) -> Target;
}

/// A conversion between fixed-point types that rounds to nearest, ties to even, and saturates.
/// Complex numbers convert part by part.
#[diagnostic::on_unimplemented(
    message = "cannot round `{Self}` to `{Target}`",
    note = "both must be fixed point; from a float, `cast` rounds and saturates"
)]
pub trait RoundTo<Target>: Element {
    /// The value of `Target` that is nearest.
    fn rounded(self) -> Target;
}

impl<R: Real + RoundTo<U>, U: Real> RoundTo<Complex<U>> for Complex<R> {
    #[inline(always)]
    fn rounded(self) -> Complex<U> {
        Complex::new(self.re.rounded(), self.im.rounded())
    }
}

/// The compiler does not vectorise `as` from a float to an integer, because it saturates. These
/// give the same in their low bits, for bounds that are small enough to be whole numbers exactly.
macro_rules! truncations {
    ($($name:ident: $float:ty => $integer:ty),*) => {$(
        #[inline(always)]
        fn $name(value: $float, least: $float, most: $float) -> $integer {
            /// Adding this rounds to a whole number, and leaves that in the low bits.
            const ROUNDER: $float = 1.5 / <$float>::EPSILON;
            let number = if least < 0.0 && value.is_nan() { 0.0 } else { value };
            let raised = if number > least { number } else { least };
            let inside = if raised < most { raised } else { most };
            let shifted = inside + ROUNDER;
            let is_too_high = (shifted - ROUNDER > inside) & (least == 0.0 || inside > 0.0);
            let is_too_low = (shifted - ROUNDER < inside) & (least < 0.0 && inside < 0.0);
            shifted.to_bits() as $integer - <$integer>::from(is_too_high) + <$integer>::from(is_too_low)
        }
    )*};
}
truncations!(truncated_f32: f32 => i32, truncated_f64: f64 => i64);

macro_rules! primitives {
    ($($t:ty)*) => { primitives!(@each [$($t)*] $($t)*); };
    (@each $all:tt $($to:ty)*) => {$(
        primitives!(@into $to $all);

        impl CastTo<$to> for bool {
            #[inline(always)]
            fn cast_to(self) -> $to { u8::from(self) as $to }
        }

        impl<T: CastTo<$to>> CastTo<$to> for Wrapping<T> {
            #[inline(always)]
            fn cast_to(self) -> $to { self.0.cast_to() }
        }
    )*};
    (@into $to:ty [$($from:ty)*]) => {$(
        impl CastTo<$to> for $from {
            #[inline(always)]
            fn cast_to(self) -> $to {
                const TRUNCATES: bool = 0.5 as $from as f32 > 0.0 && 0.5 as $to as f32 == 0.0;
                if const { TRUNCATES && size_of::<$from>() == 4 && size_of::<$to>() <= 2 } {
                    truncated_f32(self as f32, <$to>::MIN as f32, <$to>::MAX as f32) as $to
                } else if const { TRUNCATES && size_of::<$to>() <= 4 } {
                    truncated_f64(self as f64, <$to>::MIN as f64, <$to>::MAX as f64) as $to
                } else {
                    self as $to
                }
            }
        }
    )*};
}
primitives!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);

impl<T: CastTo<U>, U> CastTo<Wrapping<U>> for T {
    #[inline(always)]
    fn cast_to(self) -> Wrapping<U> {
        Wrapping(self.cast_to())
    }
}

impl<R: Real + CastTo<U>, U: Real> CastTo<Complex<U>> for R {
    #[inline(always)]
    fn cast_to(self) -> Complex<U> {
        Complex::new(self.cast_to(), U::ZERO)
    }
}

impl<R: Real + CastTo<U>, U: Real> CastTo<Complex<U>> for Complex<R> {
    #[inline(always)]
    fn cast_to(self) -> Complex<U> {
        Complex::new(self.re.cast_to(), self.im.cast_to())
    }
}
