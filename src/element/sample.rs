//! The floats that statistics and norms are computed in.

use core::num;

use num_complex::Complex;

use super::{Analytic, CastTo, Float, Real};

/// An element that has a mean, a variance and norms. They are `f32` for floats of up to 32 bits,
/// and `f64` for everything else.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no statistics or norms",
    note = "`cast` or `map` it to `f32` or `f64` first"
)]
pub trait Sample: CastTo<Self::Mean> {
    /// The type of a mean, which is complex if the element is.
    type Mean: Analytic<Part = Self::Size, Total = Self::Mean>;
    /// The type of a variance or a norm.
    type Size: Float;
}

macro_rules! samples {
    ($float:ty: $($t:ty),*) => {$(
        impl Sample for $t {
            type Mean = $float;
            type Size = $float;
        }
    )*};
}
samples!(f64: bool, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f64);
samples!(f32: f32);
#[cfg(feature = "half")]
samples!(f32: half::f16, half::bf16);

macro_rules! generic_samples {
    ($($module:ident::$t:ident),*) => {$(
        impl<Parameter> Sample for $module::$t<Parameter> where Self: CastTo<f64> {
            type Mean = f64;
            type Size = f64;
        }
    )*};
}
generic_samples!(num::Wrapping);
#[cfg(feature = "fixed")]
generic_samples!(
    fixed::FixedI8,
    fixed::FixedI16,
    fixed::FixedI32,
    fixed::FixedI64,
    fixed::FixedI128,
    fixed::FixedU8,
    fixed::FixedU16,
    fixed::FixedU32,
    fixed::FixedU64,
    fixed::FixedU128
);

impl<R: Real + Sample + CastTo<R::Size>> Sample for Complex<R> {
    type Mean = Complex<R::Size>;
    type Size = R::Size;
}
