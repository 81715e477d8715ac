//! `f16` and `bf16` as elements. Their sums, products and functions are computed in `f32`.

use half::{bf16, f16};
use num_complex::Complex;

use super::{
    CastTo, Element, ElementType, Format, Function, Real, Scalar,
    math::{Kernels, Out},
};

/// `value` rounded to an `f32` whose last bit is set if it is inexact. Rounding that to fewer bits
/// gives the same as rounding `value` once.
#[inline(always)]
fn rounded_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    let towards_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(towards_zero | 1)
}

/// Fills `out` by running `kernel` on blocks of the inputs, converted to `Wide`.
fn widened<T, Wide, const INPUTS: usize>(
    inputs: [&[T]; INPUTS],
    mut out: Out<'_, T>,
    kernel: impl Fn([&[Wide]; INPUTS], Out<'_, Wide>),
) where
    T: CastTo<Wide>,
    Wide: CastTo<T> + Default,
{
    const BLOCK: usize = 64;
    let mut operands = [[Wide::default(); BLOCK]; INPUTS];
    let mut results = [Wide::default(); BLOCK];
    for at in (0..inputs[0].len()).step_by(BLOCK) {
        let len = BLOCK.min(inputs[0].len() - at);
        for (block, input) in operands.iter_mut().zip(inputs) {
            block.iter_mut().zip(&input[at..]).for_each(|(wide, &value)| *wide = value.cast_to());
        }
        kernel(operands.each_ref().map(|block| &block[..len]), Out::Filled(&mut results[..len]));
        for (offset, &result) in results[..len].iter().enumerate() {
            out.write(at + offset, &[result.cast_to()]);
        }
    }
}

macro_rules! halves {
    ($($t:ident: $format:ident),*) => {$(
        impl Element for $t {
            const TYPE: ElementType = ElementType::Real(Format::$format);

            fn to_scalar(self) -> Scalar { self.to_f64().to_scalar() }
            fn from_scalar(scalar: Scalar) -> Option<Self> { f64::from_scalar(scalar).map(CastTo::cast_to) }
        }

        impl Real for $t {
            const ZERO: Self = $t::ZERO;
            const LOWEST: Self = Self::NEG_INFINITY;
            const HIGHEST: Self = Self::INFINITY;
            type Sum = f32;
            type Dot = f32;

            #[inline(always)]
            fn to_sum(self) -> f32 { self.to_f32() }
            #[inline(always)]
            fn wide_product(self, other: Self) -> f32 { self.to_f32() * other.to_f32() }
            #[inline(always)]
            fn negated(self) -> Self { -self }
            #[inline(always)]
            fn magnitude(self) -> Self { self.copysign($t::ONE) }
            #[inline(always)]
            fn complex_quotient(a: Complex<Self>, b: Complex<Self>) -> Complex<Self> {
                f32::complex_quotient(a.cast_to(), b.cast_to()).cast_to()
            }
        }

        impl Kernels for $t {
            #[inline(always)]
            fn real_root(x: Self) -> Self { f32::real_root(x.cast_to()).cast_to() }
            #[inline(always)]
            fn complex_root(z: Complex<Self>) -> Complex<Self> {
                f32::complex_root(z.cast_to()).cast_to()
            }
            #[inline(always)]
            fn complex_modulus(z: Complex<Self>) -> Self {
                f32::complex_modulus(z.cast_to()).cast_to()
            }
            #[inline(always)]
            fn complex_phase(z: Complex<Self>) -> Self { f32::complex_phase(z.cast_to()).cast_to() }

            halves!(@slices $t, real_apply, real_power);
            halves!(@slices Complex<$t>, complex_apply, complex_power);
        }

        impl<T: CastTo<f64>> CastTo<$t> for T {
            #[inline(always)]
            fn cast_to(self) -> $t { $t::from_f32(rounded_to_odd(self.cast_to())) }
        }

        halves!(@casts $t: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);
    )*};
    (@slices $t:ty, $apply:ident, $power:ident) => {
        fn $apply(function: Function, input: &[$t], out: Out<'_, $t>) {
            widened([input], out, |[input], out| f32::$apply(function, input, out));
        }

        fn $power(base: &[$t], exponent: &[$t], out: Out<'_, $t>) {
            widened([base, exponent], out, |[base, exponent], out| f32::$power(base, exponent, out));
        }
    };
    (@casts $t:ident: $($to:ty)*) => {$(
        impl CastTo<$to> for $t {
            #[inline(always)]
            fn cast_to(self) -> $to { self.to_f32().cast_to() }
        }
    )*};
}
halves!(f16: F16, bf16: BF16);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::{Modulus, Number};

    #[test]
    fn casts_round_once() {
        let (tie, nudge) = (1.0 + 1.0 / 2048.0, 1e-12);
        let got: [f16; 5] = [tie, tie + nudge, tie - nudge, 1e300, -1e-300].map(CastTo::cast_to);
        assert_eq!(got.map(f16::to_bits), [0x3c00, 0x3c01, 0x3c00, 0x7c00, 0x8000]);
        assert_eq!(CastTo::<bf16>::cast_to((1 << 30) + (1 << 22) + 1).to_bits(), 0x4e81);
        assert_eq!(CastTo::<u8>::cast_to(f16::MAX), 255);
        assert!(CastTo::<bf16>::cast_to(f16::NAN).is_nan());
    }

    #[test]
    fn intermediate_values_have_the_range_of_f32() {
        assert_eq!(f16::MAX.full_product(f16::MAX), 65504.0 * 65504.0);
        let z: Complex<f16> = Complex::new(3000, 4000).cast_to();
        assert_eq!(z.modulus().to_f32(), 5000.0);
        assert_eq!(z.over(z), f16::ONE.parts());
    }

    #[test]
    fn functions_round_the_exact_value() {
        let input: [f16; 150] = core::array::from_fn(|i| (i as f64 / 16.0).cast_to());
        let (mut sines, mut powers) = ([f16::NAN; 150], [f16::NAN; 150]);
        f16::real_apply(Function::Sin, &input, Out::Filled(&mut sines));
        f16::real_power(&[f16::E; 150], &input, Out::Filled(&mut powers));
        assert_eq!(sines, input.map(|x| -> f16 { libm::sin(x.to_f64()).cast_to() }));
        let power = |y: f16| -> f16 { libm::pow(f16::E.to_f64(), y.to_f64()).cast_to() };
        assert_eq!(powers, input.map(power));
    }
}
