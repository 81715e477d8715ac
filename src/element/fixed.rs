//! The types of the `fixed` crate as elements. `docs/numerics.md` has the rules for their sums,
//! products and casts.

use core::{num::Wrapping, ops::Add};

use fixed::{
    FixedI8, FixedI16, FixedI32, FixedI64, FixedI128, FixedU8, FixedU16, FixedU32, FixedU64,
    FixedU128,
    traits::Fixed,
    types::extra::{LeEqU8, LeEqU16, LeEqU32, LeEqU64, LeEqU128, Sum},
};

use super::{
    CastTo, Element, ElementType, Format, Real, RoundTo, Scalar, Unary, ops::Round, two_to,
};

/// A type that casts to every fixed-point type.
pub trait Quantize: Element {
    /// The converted value.
    fn quantize<Target: Fixed>(self) -> Target
    where
        f64: CastTo<Target::Bits>;
}

macro_rules! quantize {
    ($([$($generics:tt)*] $t:ty: |$value:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Quantize for $t {
            #[inline(always)]
            fn quantize<Target: Fixed>(self) -> Target where f64: CastTo<Target::Bits> {
                let $value = self;
                $body
            }
        }
    )*};
}

quantize! {
    [] f64: |value| Target::from_bits(Round.apply(value * two_to(Target::FRAC_NBITS as i32)).cast_to());
    [] f32: |value| f64::from(value).quantize();
    [T: Quantize] Wrapping<T>: |value| value.0.quantize();
}

#[cfg(feature = "half")]
quantize! {
    [] half::f16: |value| value.to_f64().quantize();
    [] half::bf16: |value| value.to_f64().quantize();
}

#[inline(always)]
fn nearest<Source, Target>(value: Source) -> Target
where
    Source: Fixed<Bits: CastTo<u128>>,
    Target: Fixed<Bits: CastTo<u128>>,
{
    let (floor, overflows) = Target::overflowing_from_num(value);
    let dropped = Source::FRAC_NBITS.saturating_sub(Target::FRAC_NBITS);
    if overflows || dropped == 0 {
        return Target::saturating_from_num(value);
    }
    let (rest, half) = (CastTo::<u128>::cast_to(value.to_bits()) << (128 - dropped), 1 << 127);
    let is_up = rest > half || (rest == half && CastTo::<u128>::cast_to(floor.to_bits()) & 1 == 1);
    if is_up { floor.saturating_add(Target::DELTA) } else { floor }
}

macro_rules! integers {
    ($($t:ty)*) => { quantize! { $([] $t: |value| Target::wrapping_from_num(value);)* } };
}
integers!(bool i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! elements {
    ($($t:ident: $fits:ident),*) => {$(
        impl<Frac: $fits + Send + Sync> Element for $t<Frac> {
            const TYPE: ElementType = ElementType::Real(Format::Fixed {
                signed: Self::IS_SIGNED,
                bits: Self::INT_NBITS + Self::FRAC_NBITS,
                fraction: Self::FRAC_NBITS,
            });

            fn to_scalar(self) -> Scalar { self.to_bits().to_scalar() }
            fn from_scalar(scalar: Scalar) -> Option<Self> { Element::from_scalar(scalar).map(Self::from_bits) }
        }

        quantize! { [Frac: $fits + Send + Sync] $t<Frac>: |value| Target::wrapping_from_num(value); }

        impl<Frac: $fits, T: Quantize> CastTo<$t<Frac>> for T {
            #[inline(always)]
            fn cast_to(self) -> $t<Frac> { self.quantize() }
        }

        impl<Frac: $fits, T: Element + Fixed<Bits: CastTo<u128>>> RoundTo<$t<Frac>> for T {
            #[inline(always)]
            fn rounded(self) -> $t<Frac> { nearest(self) }
        }

        elements!(@integers $t $fits: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
        elements!(@floats $t $fits: f32 f64);
    )*};
    (@integers $t:ident $fits:ident: $($to:ty)*) => {$(
        impl<Frac: $fits + Send + Sync> CastTo<$to> for $t<Frac> {
            #[inline(always)]
            fn cast_to(self) -> $to { self.wrapping_to_num() }
        }
    )*};
    (@floats $t:ident $fits:ident: $($to:ty)*) => {$(
        impl<Frac: $fits + Send + Sync> CastTo<$to> for $t<Frac> {
            #[inline(always)]
            fn cast_to(self) -> $to {
                let scaled = self.to_bits() as $to * two_to(-Frac::I32) as $to;
                // Only 128 bits can round up to 2¹²⁸, which overflows `f32` before it is scaled.
                if size_of::<Self>() < 16 { scaled } else { self.to_num() }
            }
        }
    )*};
}
elements!(
    FixedI8: LeEqU8, FixedI16: LeEqU16, FixedI32: LeEqU32, FixedI64: LeEqU64, FixedI128: LeEqU128,
    FixedU8: LeEqU8, FixedU16: LeEqU16, FixedU32: LeEqU32, FixedU64: LeEqU64, FixedU128: LeEqU128
);

macro_rules! widening {
    ($($t:ident: $fits:ident => $sum:ident, $dot:ident;)*) => {$(
        impl<Frac: $fits + Send + Sync + Add> Real for $t<Frac>
        where
            $sum<Frac>: Real,
            $dot<Sum<Frac, Frac>>: Real,
        {
            const ZERO: Self = Self::from_bits(0);
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;
            type Sum = $sum<Frac>;
            type Dot = $dot<Sum<Frac, Frac>>;

            #[inline(always)]
            fn to_sum(self) -> Self::Sum { $sum::from_bits(self.to_bits().into()) }
            #[inline(always)]
            fn wide_product(self, other: Self) -> Self::Dot {
                let widened = |value: Self| Self::Dot::from_bits(value.to_bits().into()).to_bits();
                $dot::from_bits(widened(self) * widened(other))
            }
        }
    )*};
}
widening! {
    FixedI8: LeEqU8 => FixedI64, FixedI64;
    FixedU8: LeEqU8 => FixedU64, FixedU64;
    FixedI16: LeEqU16 => FixedI64, FixedI64;
    FixedU16: LeEqU16 => FixedU64, FixedU64;
    FixedI32: LeEqU32 => FixedI64, FixedI128;
    FixedU32: LeEqU32 => FixedU64, FixedU128;
    FixedI64: LeEqU64 => FixedI128, FixedI128;
    FixedU64: LeEqU64 => FixedU128, FixedU128;
}

macro_rules! widest {
    ($($t:ident)*) => {$(
        /// Nothing is wider, so sums and products keep the type.
        impl<Frac: LeEqU128 + Send + Sync> Real for $t<Frac> {
            const ZERO: Self = Self::from_bits(0);
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;
            type Sum = Self;
            type Dot = Self;

            #[inline(always)]
            fn to_sum(self) -> Self { self }
            #[inline(always)]
            fn wide_product(self, other: Self) -> Self { self * other }
        }
    )*};
}
widest!(FixedI128 FixedU128);

#[cfg(test)]
mod tests {
    use std::string::ToString;

    use fixed::types::{I1F15, I1F31, I4F4, I6F2, I34F30, I49F15, I64F64, I66F62, U0F8, U0F128};
    use num_complex::Complex;

    use super::*;
    use crate::element::{Number, Part};

    fn cast<Target>(value: impl CastTo<Target>) -> Target {
        value.cast_to()
    }

    #[test]
    fn programs_see_the_format_and_the_raw_bits() {
        assert_eq!(Complex::<I1F15>::TYPE.to_string(), "Complex<I1F15>");
        assert_eq!(U0F8::TYPE.to_string(), "U0F8");
        assert_eq!(I1F15::MIN.to_scalar(), Scalar::Real(Part::Int(-32768)));
    }

    #[test]
    fn sums_and_products_lose_nothing() {
        assert_eq!(I1F15::MIN.to_total() + I1F15::MIN.to_total(), I49F15::from_num(-2));
        assert_eq!(I1F15::DELTA.full_product(I1F15::DELTA), I34F30::DELTA);
        assert_eq!(I1F31::MIN.full_product(I1F31::MIN), I66F62::ONE);
        assert_eq!(U0F8::MAX.full_product(U0F8::MAX).to_bits(), 255 * 255);
        let z = Complex::new(I1F15::MIN, I1F15::MIN);
        assert_eq!(z.full_product(z), Complex::new(I34F30::ZERO, I34F30::from_num(2)));
        assert_eq!(I64F64::DELTA.full_product(-I64F64::DELTA), -I64F64::DELTA);
    }

    #[test]
    fn exact_casts_floor_and_wrap() {
        for bits in i8::MIN..=i8::MAX {
            assert_eq!(cast::<I6F2>(I4F4::from_bits(bits)).to_bits(), bits.div_euclid(4));
            assert_eq!(cast::<I4F4>(I6F2::from_bits(bits)).to_bits(), bits.wrapping_mul(4));
            assert_eq!(cast::<u8>(I4F4::from_bits(bits)), bits.div_euclid(16) as u8);
            assert_eq!(cast::<I4F4>(bits).to_bits(), bits.wrapping_mul(16));
        }
    }

    #[test]
    fn float_casts_round_to_even_and_saturate() {
        let values = [0.125, 0.375, -0.375, 0.13, 32.0, f32::NEG_INFINITY, f32::NAN];
        assert_eq!(values.map(|x| cast::<I6F2>(x).to_bits()), [0, 2, -2, 1, 127, -128, 0]);
        assert_eq!(cast::<U0F8>(-0.5), U0F8::ZERO);
        assert_eq!(cast::<U0F128>(0.5f32).to_bits(), 1 << 127);
        assert_eq!([cast::<f32>(U0F128::MAX), cast(I1F15::MIN)], [1.0, -1.0]);
        assert_eq!(
            cast::<Complex<I1F15>>(Complex::new(1.0, -1.0)),
            Complex::new(I1F15::MAX, I1F15::MIN)
        );
    }
}
