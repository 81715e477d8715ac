//! Typed values, and the meaning of each scalar operation on them.

use core::cmp::Ordering;
use std::{format, vec::Vec};

use num_complex::Complex;
use num_traits::One;

use super::{
    RunError,
    text::type_name,
    word::{Word, floats, from_floats, layout},
};
use crate::element::{
    Binary, CastTo, Element, ElementType, Float, Format, Function, Number, Op, Out, Real, Scalar,
    Unary, ops,
};

#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    Bool(bool),
    Real(Word),
    Complex(Complex<Word>),
}

impl Value {
    /// `scalar`, if it is a value of this type.
    pub fn new(scalar: Scalar, element: ElementType) -> Option<Self> {
        Some(match (scalar, element) {
            (Scalar::Bool(value), ElementType::Bool) => Self::Bool(value),
            (Scalar::Real(x), ElementType::Real(format)) => Self::Real(Word::exactly(format, x)?),
            (Scalar::Complex(re, im), ElementType::Complex(format)) => {
                Self::Complex(Complex::new(Word::exactly(format, re)?, Word::exactly(format, im)?))
            }
            _ => return None,
        })
    }

    pub fn constant(scalar: Scalar, element: ElementType) -> Result<Self, RunError> {
        Self::new(scalar, element).ok_or_else(|| {
            RunError::Malformed(format!("the constant {scalar:?} is no {}", type_name(element)))
        })
    }

    pub fn position(position: usize) -> Result<Self, RunError> {
        Self::constant(position.to_scalar(), usize::TYPE)
    }

    pub fn to_scalar(self) -> Result<Scalar, RunError> {
        let part = |word: Word| word.part.ok_or(RunError::DivisionByZero);
        Ok(match self {
            Self::Bool(value) => Scalar::Bool(value),
            Self::Real(x) => Scalar::Real(part(x)?),
            Self::Complex(z) => Scalar::Complex(part(z.re)?, part(z.im)?),
        })
    }

    pub fn element(self) -> ElementType {
        match self {
            Self::Bool(_) => ElementType::Bool,
            Self::Real(x) => ElementType::Real(x.format),
            Self::Complex(z) => ElementType::Complex(z.re.format),
        }
    }

    /// The value, which the program says is of this type.
    pub fn of_type(self, element: ElementType) -> Result<Self, RunError> {
        if self.element() == element {
            return Ok(self);
        }
        let [found, declared] = [self.element(), element].map(type_name);
        Err(RunError::Malformed(format!("a value of type {found} is declared as {declared}")))
    }

    pub fn parts(self) -> Complex<Word> {
        match self {
            Self::Bool(value) => Word::bit(value).parts(),
            Self::Real(x) => x.parts(),
            Self::Complex(z) => z,
        }
    }

    fn format(self) -> Format {
        self.parts().re.format
    }

    fn in_format(self, format: Format) -> Self {
        match self {
            Self::Complex(z) => Self::Complex(z.map_parts(|part| part.cast(format))),
            _ => Self::Real(self.parts().re.cast(format)),
        }
    }

    fn cast(self, element: ElementType) -> Option<Self> {
        match element {
            ElementType::Real(format) => Some(self.in_format(format)),
            ElementType::Complex(format) => Some(Self::Complex(self.parts()).in_format(format)),
            _ => Some(self),
        }
    }

    fn round_to(self, element: ElementType) -> Option<Self> {
        match (self, element) {
            (Self::Real(x), ElementType::Real(format)) => x.round_to(format).map(Self::Real),
            (Self::Complex(z), ElementType::Complex(format)) => {
                Some(Self::Complex(Complex::new(z.re.round_to(format)?, z.im.round_to(format)?)))
            }
            _ => None,
        }
    }

    /// The order of two reals or two truth values; `None` if either is NaN.
    pub fn order(self, other: Self) -> Option<Ordering> {
        self.parts().re.partial_cmp(&other.parts().re)
    }
}

/// `op` of `operands`, as a value of type `result`.
pub(super) fn apply(op: Op, operands: &[Value], result: ElementType) -> Result<Value, RunError> {
    let value = match (op, operands) {
        (Op::Cast, [a]) => a.cast(result),
        (Op::RoundTo, [a]) => a.round_to(result),
        (Op::Select, &[Value::Bool(condition), yes, no]) if yes.element() == no.element() => {
            Some(if condition { yes } else { no })
        }
        (_, &[a]) => unary(op, a).or_else(|| analytic(op, a, None)),
        (_, &[a, b]) if a.format() != b.format() => None,
        (Op::Mul, &[a, b]) => {
            let widened = |value| widened(value, result);
            widened(a).zip(widened(b)).and_then(|(a, b)| binary(op, a, b))
        }
        (Op::MulConj, &[a, b]) => {
            let conjugate = widened(b, result).and_then(|b| unary(Op::Conj, b));
            widened(a, result).zip(conjugate).and_then(|(a, b)| binary(Op::Mul, a, b))
        }
        (Op::Pow, &[a, b]) if a.element() == b.element() => analytic(op, a, Some(b)),
        (Op::Atan2, &[Value::Real(y), Value::Real(x)]) => {
            analytic(Op::Arg, Value::Complex(Complex::new(x, y)), None)
        }
        (_, &[a, b]) => binary(op, a, b),
        _ => None,
    };
    let value = value.filter(|value| value.element() == result).ok_or_else(|| {
        let operands: Vec<_> = operands.iter().map(|value| value.element()).collect();
        RunError::Undefined { op, operands, result }
    })?;
    value.to_scalar().map(|_| value)
}

/// A factor in the format of its product, if that loses nothing.
fn widened(factor: Value, product: ElementType) -> Option<Value> {
    let (ElementType::Real(to) | ElementType::Complex(to)) = product else { return None };
    let from = factor.format();
    let fits = match (layout(from), layout(to)) {
        (Some(from), Some(to)) => {
            let sign_bit = u32::from(to.signed && !from.signed);
            (to.signed || !from.signed)
                && to.fraction >= from.fraction
                && to.bits - to.fraction >= from.bits - from.fraction + sign_bit
        }
        (None, None) => {
            from == to || (from != Format::F64 && matches!(to, Format::F32 | Format::F64))
        }
        _ => false,
    };
    (fits && factor.element() != ElementType::Bool).then(|| factor.in_format(to))
}

fn unary(op: Op, a: Value) -> Option<Value> {
    let value = match (op, a) {
        (Op::Not, Value::Bool(a)) => return Some(Value::Bool(!a)),
        (Op::Not, Value::Real(x)) if a.element().is_exact() => Value::Real(x.bitwise(x, |x, _| !x)),
        (Op::IsNan, _) => return Some(Value::Bool(ops::IsNan.apply(a.parts()))),
        (Op::IsFinite, _) => return Some(Value::Bool(ops::IsFinite.apply(a.parts()))),
        (Op::Sign, Value::Real(x)) => {
            // The -1 of generic code has no format, and so no sign bit.
            let sign = ops::Signum.apply(x);
            Value::Real(if x < Word::ZERO { Word::one().cast(x.format).negated() } else { sign })
        }
        (Op::Abs, Value::Real(x)) => Value::Real(x.magnitude()),
        (_, Value::Real(x)) => unary_number(op, x, Value::Real)?,
        (_, Value::Complex(z)) => unary_number(op, z, Value::Complex)?,
        _ => return None,
    };
    // A constant result, such as `x⁰`, has no format yet.
    Some(value.in_format(a.format()))
}

fn unary_number<T: Number<Part = Word> + One>(op: Op, a: T, wrap: fn(T) -> Value) -> Option<Value> {
    Some(match op {
        Op::Neg => wrap(a.opposite()),
        Op::Conj => wrap(ops::Conj.apply(a)),
        Op::Powi(power) => wrap(ops::Powi(power).apply(a)),
        Op::NormSqr => Value::Real(ops::NormSqr.apply(a)),
        Op::Re => Value::Real(ops::Re.apply(a)),
        Op::Im => Value::Real(ops::Im.apply(a)),
        _ => return None,
    })
}

fn binary(op: Op, a: Value, b: Value) -> Option<Value> {
    let compared = match (a, b) {
        (Value::Complex(a), Value::Complex(b)) => equality(op, a, b),
        _ if a.element() == b.element() => comparison(op, a.parts().re, b.parts().re),
        _ => None,
    };
    compared.map(Value::Bool).or_else(|| match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => Some(Value::Bool(logic(op)?(a.into(), b.into()) != 0)),
        (Value::Real(a), Value::Real(b)) if op == Op::Complex => {
            Some(Value::Complex(ops::FromParts.apply(a, b)))
        }
        (Value::Real(a), Value::Real(b)) => real(op, a, b).map(Value::Real),
        (Value::Complex(a), Value::Complex(b)) if op == Op::Rem => Some(Value::Complex(a % b)),
        (Value::Complex(a), Value::Complex(b)) => arithmetic(op, a, b).map(Value::Complex),
        (Value::Complex(a), Value::Real(b)) => arithmetic(op, a, b).map(Value::Complex),
        (Value::Real(a), Value::Complex(b)) => arithmetic(op, a, b).map(Value::Complex),
        _ => None,
    })
}

fn equality<T: PartialEq>(op: Op, a: T, b: T) -> Option<bool> {
    matches!(op, Op::Eq | Op::Ne).then(|| (a == b) == (op == Op::Eq))
}

fn comparison(op: Op, a: Word, b: Word) -> Option<bool> {
    match op {
        Op::Lt => Some(a < b),
        Op::Le => Some(a <= b),
        Op::Gt => Some(a > b),
        Op::Ge => Some(a >= b),
        _ => equality(op, a, b),
    }
}

fn logic(op: Op) -> Option<fn(i128, i128) -> i128> {
    match op {
        Op::And => Some(|a, b| a & b),
        Op::Or => Some(|a, b| a | b),
        Op::Xor => Some(|a, b| a ^ b),
        _ => None,
    }
}

fn real(op: Op, a: Word, b: Word) -> Option<Word> {
    match (op, a.format) {
        (Op::Rem, _) => Some(a % b),
        (Op::Min, _) => Some(ops::Min.apply(a, b)),
        (Op::Max, _) => Some(ops::Max.apply(a, b)),
        (Op::Shl | Op::Shr, Format::Int { .. }) => Some(a.shifted(b, op == Op::Shl)),
        (Op::And | Op::Or | Op::Xor, Format::Int { .. } | Format::Fixed { .. }) => {
            Some(a.bitwise(b, logic(op)?))
        }
        _ => arithmetic(op, a, b),
    }
}

fn arithmetic<A, B, T>(op: Op, a: A, b: B) -> Option<T>
where
    ops::Plus: Binary<A, B, Output = T>,
    ops::Minus: Binary<A, B, Output = T>,
    ops::Times: Binary<A, B, Output = T>,
    ops::Over: Binary<A, B, Output = T>,
{
    match op {
        Op::Add => Some(ops::Plus.apply(a, b)),
        Op::Sub => Some(ops::Minus.apply(a, b)),
        Op::Mul => Some(ops::Times.apply(a, b)),
        Op::Div => Some(ops::Over.apply(a, b)),
        _ => None,
    }
}

/// A function that only floats have. Those of 16 bits compute it in `f32`.
fn analytic(op: Op, a: Value, exponent: Option<Value>) -> Option<Value> {
    match a.format() {
        Format::F64 => analytic_in::<f64>(op, a, exponent),
        Format::Float { .. } => analytic_in::<f32>(op, a, exponent),
        _ => None,
    }
}

fn analytic_in<R: Float + Into<f64>>(op: Op, a: Value, exponent: Option<Value>) -> Option<Value>
where
    f64: CastTo<R>,
{
    let function = Function::ALL.into_iter().find(|function| function.op() == op);
    let (z, exponent) = (floats::<R>(a.parts()), exponent.map(|w| floats::<R>(w.parts())));
    let (mut real, mut complex) = ([z.re], [z]);
    let is_complex = matches!(a, Value::Complex(_));
    match (op, exponent, is_complex) {
        (Op::Abs, ..) => real = [R::complex_modulus(z)],
        (Op::Arg, ..) => real = [R::complex_phase(z)],
        (Op::Floor, _, false) => real = [ops::Floor.apply(z.re)],
        (Op::Ceil, _, false) => real = [ops::Ceil.apply(z.re)],
        (Op::Round, _, false) => real = [ops::Round.apply(z.re)],
        (Op::Tan, _, false) => real = [ops::Tan.apply(z.re)],
        (Op::Asin, _, false) => real = [ops::Asin.apply(z.re)],
        (Op::Acos, _, false) => real = [ops::Acos.apply(z.re)],
        (Op::Atan, _, false) => real = [ops::Atan.apply(z.re)],
        (Op::Sinh, _, false) => real = [ops::Sinh.apply(z.re)],
        (Op::Cosh, _, false) => real = [ops::Cosh.apply(z.re)],
        (Op::Expm1, _, false) => real = [ops::Expm1.apply(z.re)],
        (Op::Log1p, _, false) => real = [ops::Log1p.apply(z.re)],
        (Op::Sqrt, _, false) => real = [R::real_root(z.re)],
        (Op::Sqrt, _, true) => complex = [R::complex_root(z)],
        (_, Some(w), false) => R::real_power(&[z.re], &[w.re], Out::Filled(&mut real)),
        (_, Some(w), true) => R::complex_power(&[z], &[w], Out::Filled(&mut complex)),
        (_, None, false) => R::real_apply(function?, &[z.re], Out::Filled(&mut real)),
        (_, None, true) => R::complex_apply(function?, &[z], Out::Filled(&mut complex)),
    }
    Some(if is_complex && !matches!(op, Op::Abs | Op::Arg) {
        Value::Complex(from_floats(a.format(), complex[0]))
    } else {
        Value::Real(from_floats(a.format(), real[0].parts()).re)
    })
}
