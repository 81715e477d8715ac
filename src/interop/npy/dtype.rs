//! The element types that files can hold, and conversions among them.

use bytemuck::NoUninit;
use num_complex::Complex;

use crate::element::{CastTo, Element, Part, Scalar};

/// An element type that NumPy also has: `bool`, integers of up to 64 bits, `f32`, `f64`, complex
/// numbers of those two, and `f16` with the `half` feature.
#[diagnostic::on_unimplemented(
    message = "a `.npy` file cannot hold `{Self}`",
    note = "use `bool`, an integer of up to 64 bits, a float, `Complex<f32>` or `Complex<f64>`"
)]
pub trait Dtype: Element + Stored {}

/// Being private, this also seals [`Dtype`].
pub trait Stored: NoUninit + Default {
    /// The same value, rounded if `Self` is a float, or `None` if `Self` cannot hold it.
    fn converted(value: Scalar) -> Option<Self>;

    /// The bytes of `values`, if any bytes are valid there.
    fn bytes_mut(values: &mut [Self]) -> Option<&mut [u8]>;
}

#[inline(always)]
fn real(value: Scalar) -> Option<Part> {
    match value {
        Scalar::Bool(value) => Some(Part::Int(value.into())),
        Scalar::Real(part) => Some(part),
        _ => None,
    }
}

#[inline(always)]
fn integer<T: TryFrom<i128>>(value: Scalar) -> Option<T> {
    let whole = match real(value)? {
        Part::Int(value) => value,
        // Converting to `i64` is one instruction, and serves all but the largest values.
        Part::Float(value) if value.abs() < i64::MAX as f64 => {
            (value as i64 as f64 == value).then_some(i128::from(value as i64))?
        }
        Part::Float(value) => value.is_finite().then_some(value as i128)?,
    };
    whole.try_into().ok()
}

#[inline(always)]
fn float<T: CastTo<f64>>(value: Scalar) -> Option<T>
where
    i64: CastTo<T>,
    u64: CastTo<T>,
    f64: CastTo<T>,
{
    let (rounded, was_finite): (T, _) = match real(value)? {
        Part::Int(value) => match i64::try_from(value) {
            Ok(value) => (value.cast_to(), true),
            Err(_) => ((value as u64).cast_to(), true),
        },
        Part::Float(value) => (value.cast_to(), value.is_finite()),
    };
    (rounded.cast_to().is_finite() == was_finite).then_some(rounded)
}

#[inline(always)]
fn complex<T: Stored>(value: Scalar) -> Option<Complex<T>> {
    let (re, im) = match value {
        Scalar::Complex(re, im) => (T::converted(Scalar::Real(re)), T::converted(Scalar::Real(im))),
        _ => (T::converted(value), Some(T::default())),
    };
    Some(Complex { re: re?, im: im? })
}

macro_rules! numbers {
    ($convert:ident: $($t:ty),*) => {$(
        impl Dtype for $t {}

        impl Stored for $t {
            #[inline(always)]
            fn converted(value: Scalar) -> Option<Self> {
                $convert(value)
            }

            fn bytes_mut(values: &mut [Self]) -> Option<&mut [u8]> {
                Some(bytemuck::cast_slice_mut(values))
            }
        }
    )*};
}
numbers!(integer: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
numbers!(float: f32, f64);
numbers!(complex: Complex<f32>, Complex<f64>);
#[cfg(feature = "half")]
numbers!(float: half::f16);

impl Dtype for bool {}

impl Stored for bool {
    #[inline(always)]
    fn converted(value: Scalar) -> Option<Self> {
        integer::<u8>(value).filter(|&value| value <= 1).map(|value| value == 1)
    }

    fn bytes_mut(_: &mut [Self]) -> Option<&mut [u8]> {
        None
    }
}
