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
            fn cast_to(self) -> $to { self as $to }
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
