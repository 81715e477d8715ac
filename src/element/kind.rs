//! What an array can hold, and how its type and values read as plain data.

use core::{fmt, num::Wrapping};

use num_complex::Complex;

use super::Real;

/// A type that arrays can hold.
///
/// An empty `impl` is enough to store, rearrange and `map` a type of your own. Implement [`Real`]
/// as well for arithmetic, sums and products.
///
/// ```
/// #[derive(Clone, Copy)]
/// struct Pixel([u8; 3]);
/// impl psiray::element::Element for Pixel {}
/// ```
pub trait Element: Copy + Send + Sync + 'static {
    /// The type as a lowered program sees it.
    const TYPE: ElementType = ElementType::Opaque;

    /// The value as a lowered program sees it.
    fn to_scalar(self) -> Scalar {
        Scalar::Opaque
    }

    /// The value that [`to_scalar`](Self::to_scalar) turned into `scalar`; `None` for a scalar of
    /// another kind, or an opaque type.
    fn from_scalar(scalar: Scalar) -> Option<Self> {
        let _ = scalar;
        None
    }
}

/// How a real number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// An integer, in two's complement when signed.
    Int {
        /// Whether negative values exist.
        signed: bool,
        /// The width.
        bits: u32,
    },
    /// An integer scaled by `2^-fraction`.
    Fixed {
        /// Whether negative values exist.
        signed: bool,
        /// The whole width.
        bits: u32,
        /// How many of the bits lie after the binary point.
        fraction: u32,
    },
    /// A binary floating-point number laid out as in IEEE 754.
    Float {
        /// The exponent's width.
        exponent: u32,
        /// The significand's width, less its hidden bit.
        fraction: u32,
    },
}

impl Format {
    /// The format of `f32`.
    pub const F32: Self = Self::Float { exponent: 8, fraction: 23 };
    /// The format of `f64`.
    pub const F64: Self = Self::Float { exponent: 11, fraction: 52 };
    /// IEEE 754 half precision.
    pub const F16: Self = Self::Float { exponent: 5, fraction: 10 };
    /// The upper half of an `f32`.
    pub const BF16: Self = Self::Float { exponent: 8, fraction: 7 };
}

/// An element's type, as plain data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ElementType {
    /// `bool`.
    Bool,
    /// An integer, a fixed-point number or a float.
    Real(Format),
    /// A real and an imaginary part, both in this format.
    Complex(Format),
    /// A type that programs cannot look into.
    Opaque,
}

impl ElementType {
    /// Whether sums of this type are exact, so that their order cannot change them.
    pub const fn is_exact(self) -> bool {
        match self {
            Self::Bool => true,
            Self::Real(format) | Self::Complex(format) => !matches!(format, Format::Float { .. }),
            Self::Opaque => false,
        }
    }
}

/// A real value, or one part of a complex one. Its [`Format`] says how to read it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// An integer or the raw bits of a fixed-point number. Unsigned values of 2¹²⁷ and more wrap.
    Int(i128),
    /// A float, widened exactly.
    Float(f64),
}

/// An element's value, as plain data. Its [`ElementType`] says how to read it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// A truth value.
    Bool(bool),
    /// A real number.
    Real(Part),
    /// A real and an imaginary part.
    Complex(Part, Part),
    /// A value that programs cannot look into.
    Opaque,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int { signed, bits } => write!(f, "{}{bits}", if signed { 'i' } else { 'u' }),
            Self::Fixed { signed, bits, fraction } => {
                write!(f, "{}{}F{fraction}", if signed { 'I' } else { 'U' }, bits - fraction)
            }
            Self::BF16 => f.write_str("bf16"),
            Self::Float { exponent, fraction } => write!(f, "f{}", 1 + exponent + fraction),
        }
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Real(format) => format.fmt(f),
            Self::Complex(format) => write!(f, "Complex<{format}>"),
            Self::Opaque => f.write_str("opaque"),
        }
    }
}

macro_rules! integers {
    ($($t:ty)*) => {$(
        impl Element for $t {
            const TYPE: ElementType =
                ElementType::Real(Format::Int { signed: <$t>::MIN != 0, bits: <$t>::BITS });

            fn to_scalar(self) -> Scalar {
                Scalar::Real(Part::Int(self as i128))
            }

            fn from_scalar(scalar: Scalar) -> Option<Self> {
                if let Scalar::Real(Part::Int(raw)) = scalar { Some(raw as Self) } else { None }
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl Element for f32 {
    const TYPE: ElementType = ElementType::Real(Format::F32);

    fn to_scalar(self) -> Scalar {
        f64::from(self).to_scalar()
    }

    fn from_scalar(scalar: Scalar) -> Option<Self> {
        f64::from_scalar(scalar).map(|value| value as Self)
    }
}

impl Element for f64 {
    const TYPE: ElementType = ElementType::Real(Format::F64);

    fn to_scalar(self) -> Scalar {
        Scalar::Real(Part::Float(self))
    }

    fn from_scalar(scalar: Scalar) -> Option<Self> {
        if let Scalar::Real(Part::Float(value)) = scalar { Some(value) } else { None }
    }
}

impl Element for bool {
    const TYPE: ElementType = ElementType::Bool;

    fn to_scalar(self) -> Scalar {
        Scalar::Bool(self)
    }

    fn from_scalar(scalar: Scalar) -> Option<Self> {
        if let Scalar::Bool(value) = scalar { Some(value) } else { None }
    }
}

impl<T: Element> Element for Wrapping<T> {
    const TYPE: ElementType = T::TYPE;

    fn to_scalar(self) -> Scalar {
        self.0.to_scalar()
    }

    fn from_scalar(scalar: Scalar) -> Option<Self> {
        T::from_scalar(scalar).map(Self)
    }
}

impl<R: Real> Element for Complex<R> {
    const TYPE: ElementType = match R::TYPE {
        ElementType::Real(format) => ElementType::Complex(format),
        _ => ElementType::Opaque,
    };

    fn to_scalar(self) -> Scalar {
        match (self.re.to_scalar(), self.im.to_scalar()) {
            (Scalar::Real(re), Scalar::Real(im)) => Scalar::Complex(re, im),
            _ => Scalar::Opaque,
        }
    }

    fn from_scalar(scalar: Scalar) -> Option<Self> {
        let Scalar::Complex(re, im) = scalar else { return None };
        Some(Self::new(R::from_scalar(Scalar::Real(re))?, R::from_scalar(Scalar::Real(im))?))
    }
}

impl Element for char {}
impl Element for &'static str {}
impl Element for () {}
impl<T: Element> Element for Option<T> {}
impl<T: Element, const N: usize> Element for [T; N] {}
impl<A: Element, B: Element> Element for (A, B) {}
impl<A: Element, B: Element, C: Element> Element for (A, B, C) {}
impl<A: Element, B: Element, C: Element, D: Element> Element for (A, B, C, D) {}
