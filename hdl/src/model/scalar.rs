//! The real scalar types, and the few operations that every back end provides on them.

use std::fmt;

use half::{bf16, f16};
use psiray::element::{CastTo, Format};

/// The type of one value. Its bits are held in the low end of a `u128`, with zeros above.
///
/// A fixed-point number is its raw integer, a truth value is a `u1`, and a complex number is two
/// values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    /// An integer, in two's complement when signed.
    Int {
        /// Whether negative values exist.
        signed: bool,
        /// From 1 to 128.
        bits: u32,
    },
    /// `f16`, `bf16`, `f32` or `f64`.
    Float {
        /// The exponent's width.
        exponent: u32,
        /// The significand's width, less its hidden bit.
        fraction: u32,
    },
}

/// What float arithmetic does with numbers too small to be normal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Subnormals {
    /// As IEEE 754 says.
    #[default]
    Keep,
    /// Operands and results of arithmetic and conversions become zeros of their sign, which takes
    /// less logic. Comparisons, selection and changes of sign leave them alone.
    Flush,
}

/// Which whole number stands for a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The floor.
    Down,
    /// The ceiling.
    Up,
    /// The nearest, ties to even.
    Nearest,
}

/// An operation on scalars.
///
/// Integer operands may each be of any integer type: the result is the exact one, wrapped into the
/// result's type. Float operands have the result's type, unless the operation compares or converts
/// them, and results round to nearest, ties to even. A NaN's sign and payload are unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`. An integer quotient rounds towards zero; if `b` is 0, it is unspecified.
    Div,
    /// The remainder of that integer quotient.
    Rem,
    /// `-a`.
    Neg,
    /// `a & b`, of integers.
    And,
    /// `a | b`, of integers.
    Or,
    /// `a ^ b`, of integers.
    Xor,
    /// `a × 2^b`, of integers; `b` is unsigned and below 128.
    ShiftLeft,
    /// `a / 2^b` rounded down, of integers; `b` is unsigned and below 128.
    ShiftRight,
    /// `a == b`, as a `u1`.
    Equal,
    /// `a < b`, as a `u1`.
    Less,
    /// `a <= b`, of floats, as a `u1`.
    LessOrEqual,
    /// `b` if the `u1` `a` is 1, else `c`.
    Select,
    /// `a` in the result's type. A float becomes an integer by rounding towards zero and
    /// saturating, with NaN as 0.
    Convert,
    /// The float `a` with the sign of `b`.
    CopySign,
    /// The square root of a float.
    Sqrt,
    /// A float, rounded to a whole number.
    Whole(Rounding),
}

impl Type {
    /// A truth value.
    pub const BOOL: Self = Self::Int { signed: false, bits: 1 };
    /// A position, as wide as the CPU's `usize`.
    pub const USIZE: Self = Self::Int { signed: false, bits: usize::BITS };
    /// `f16`.
    pub const F16: Self = Self::of(Format::F16);
    /// `bf16`.
    pub const BF16: Self = Self::of(Format::BF16);
    /// `f32`.
    pub const F32: Self = Self::of(Format::F32);
    /// `f64`.
    pub const F64: Self = Self::of(Format::F64);

    /// The type that holds a number of this format.
    pub const fn of(format: Format) -> Self {
        match format {
            Format::Int { signed, bits } | Format::Fixed { signed, bits, .. } => {
                Self::Int { signed, bits }
            }
            Format::Float { exponent, fraction } => Self::Float { exponent, fraction },
        }
    }

    /// The format of its plain numbers.
    pub(super) fn format(self) -> Format {
        match self {
            Self::Int { signed, bits } => Format::Int { signed, bits },
            Self::Float { exponent, fraction } => Format::Float { exponent, fraction },
        }
    }

    /// The narrowest integer type that holds both bounds.
    pub fn holding(least: i128, greatest: i128) -> Self {
        let magnitude = |value: i128| 128 - (value ^ (value >> 127)).leading_zeros();
        let (signed, bits) = (least < 0, magnitude(least).max(magnitude(greatest)));
        Self::Int { signed, bits: (bits + u32::from(signed)).max(1) }
    }

    /// The width.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Int { bits, .. } => bits,
            Self::Float { exponent, fraction } => 1 + exponent + fraction,
        }
    }

    /// The bytes that it takes in memory and on a bus.
    pub const fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    /// Whether it is a float.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float { .. })
    }

    /// Whether it is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Int { signed: true, .. })
    }

    /// The integer that has these bits. Unsigned values of 2¹²⁷ and more wrap.
    pub fn integer(self, bits: u128) -> i128 {
        let spare = if self.is_signed() { 128 - self.bits() } else { 0 };
        (bits << spare) as i128 >> spare
    }

    /// The bits of an integer, wrapped into this type.
    pub fn wrap(self, value: i128) -> u128 {
        value as u128 & u128::MAX >> (128 - self.bits())
    }

    /// The bits of the least and the greatest value.
    pub fn extremes(self) -> [u128; 2] {
        let (top, ones) = (1 << (self.bits() - 1), self.wrap(-1));
        match self {
            Self::Float { .. } => [f64::NEG_INFINITY, f64::INFINITY].map(|end| self.round(end)),
            Self::Int { signed: true, .. } => [top, top - 1],
            Self::Int { .. } => [0, ones],
        }
    }

    /// The float that has these bits.
    pub fn float(self, bits: u128) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::BF16 => bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }

    /// The bits of the nearest float of this type.
    pub fn round(self, value: f64) -> u128 {
        match self {
            Self::F16 => CastTo::<f16>::cast_to(value).to_bits().into(),
            Self::BF16 => CastTo::<bf16>::cast_to(value).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        }
    }

    /// The gap between 1 and the next float of this type.
    pub(crate) fn epsilon(self) -> f64 {
        self.float(self.round(1.0) + 1) - 1.0
    }

    /// Whether two values have the same bits, or are both NaN.
    pub fn same(self, a: u128, b: u128) -> bool {
        a == b || (self.is_float() && self.float(a).is_nan() && self.float(b).is_nan())
    }

    /// Whether the integer with these bits is negative, and its magnitude.
    fn sign_and_size(self, bits: u128) -> (bool, u128) {
        let negative = self.is_signed() && self.integer(bits) < 0;
        (negative, if negative { self.integer(bits).unsigned_abs() } else { bits })
    }

    fn flushed(self, bits: u128, subnormals: Subnormals) -> u128 {
        match self {
            Self::Float { exponent, fraction }
                if subnormals == Subnormals::Flush
                    && (bits >> fraction).trailing_zeros() >= exponent =>
            {
                bits >> fraction << fraction
            }
            _ => bits,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.format().fmt(f)
    }
}

impl Primitive {
    /// The bits of the result, from each operand's type and bits. This defines the operation.
    ///
    /// # Panics
    /// If the operation does not take such operands.
    pub fn evaluate(self, operands: &[(Type, u128)], result: Type, subnormals: Subnormals) -> u128 {
        match (self, operands) {
            (Self::Select, &[(_, condition), yes, no]) => {
                let (from, bits) = if condition == 1 { yes } else { no };
                result.wrap(from.integer(bits))
            }
            (_, [a, ..]) if a.0.is_float() => self.of_floats(operands, result, subnormals),
            (Self::Convert, &[(from, bits)]) if result.is_float() => {
                let (negative, size) = from.sign_and_size(bits);
                let size = if result == Type::F32 { f64::from(size as f32) } else { size as f64 };
                result.round(if negative { -size } else { size })
            }
            _ => result.wrap(self.of_integers(operands[0], operands[operands.len() - 1])),
        }
    }

    fn of_integers(self, left: (Type, u128), right: (Type, u128)) -> i128 {
        let [a, b] = [left, right].map(|(from, bits)| from.integer(bits));
        let [(a_negative, a_size), (b_negative, b_size)] =
            [left, right].map(|(from, bits)| from.sign_and_size(bits));
        let signed =
            |negative, size: u128| (if negative { size.wrapping_neg() } else { size }) as i128;
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div => signed(a_negative != b_negative, a_size.checked_div(b_size).unwrap_or(0)),
            Self::Rem => signed(a_negative, a_size.checked_rem(b_size).unwrap_or(a_size)),
            Self::Neg => a.wrapping_neg(),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.unbounded_shl(b as u32),
            Self::ShiftRight if a_negative => a.unbounded_shr(b as u32),
            Self::ShiftRight => a_size.unbounded_shr(b as u32) as i128,
            Self::Equal => ((a_negative, a) == (b_negative, b)).into(),
            Self::Less => ((!a_negative, a as u128) < (!b_negative, b as u128)).into(),
            Self::Convert => a,
            _ => panic!("{self:?} takes no integers"),
        }
    }

    /// An `f64` has over twice the digits of the narrower floats, so rounding its result again
    /// gives the same as rounding the exact one.
    fn of_floats(self, operands: &[(Type, u128)], result: Type, subnormals: Subnormals) -> u128 {
        let (from, bits) = (operands[0].0, [operands[0].1, operands[operands.len() - 1].1]);
        let [a, b] = bits.map(|bits| from.float(from.flushed(bits, subnormals)));
        let ([exact_a, exact_b], sign) =
            (bits.map(|bits| from.float(bits)), 1 << (from.bits() - 1));
        let value = match self {
            Self::Equal => return (exact_a == exact_b).into(),
            Self::Less => return (exact_a < exact_b).into(),
            Self::LessOrEqual => return (exact_a <= exact_b).into(),
            Self::Neg => return bits[0] ^ sign,
            Self::CopySign => return bits[0] & !sign | bits[1] & sign,
            Self::Convert if result.is_signed() => {
                let [least, greatest] = result.extremes().map(|end| result.integer(end));
                return result.wrap((a as i128).clamp(least, greatest));
            }
            Self::Convert if !result.is_float() => return (a as u128).min(result.extremes()[1]),
            Self::Convert => a,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Sqrt => a.sqrt(),
            Self::Whole(Rounding::Down) => a.floor(),
            Self::Whole(Rounding::Up) => a.ceil(),
            Self::Whole(Rounding::Nearest) => a.round_ties_even(),
            _ => panic!("{self:?} takes no floats"),
        };
        result.flushed(result.round(value), subnormals)
    }
}
