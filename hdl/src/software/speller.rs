//! The operations that all languages spell alike, given their words.

use super::{
    code::{Binding, Code, Value},
    dialect::{Dialect, Integers, symbol},
    span::{Number, Span},
};
use crate::{
    model::{Primitive, Rounding, Subnormals, Type},
    text::list,
};

/// Spells operations in a dialect.
#[derive(Clone, Copy)]
pub(super) struct Speller<'d> {
    pub dialect: &'d dyn Dialect,
    pub subnormals: Subnormals,
}

impl Speller<'_> {
    pub fn as_number(self, value: &Value) -> Value {
        let byte = Type::Int { signed: false, bits: 8 };
        match value.literal {
            _ if value.kind() != Type::BOOL => value.clone(),
            Some(bits) => self.literal(byte, bits),
            None => {
                let number = Number { kind: byte, ..value.number };
                Value {
                    held: value.held,
                    ..Value::new(self.dialect.truth_as_number(&value.code), number)
                }
            }
        }
    }

    pub fn literal(self, kind: Type, bits: u128) -> Value {
        Value { literal: Some(bits), ..self.dialect.literal(kind, bits) }
    }

    /// An integer wrapped into `kind`, or a float that has that type.
    pub fn fitted(self, value: &Value, kind: Type) -> Value {
        if kind.is_float() || value.kind() == kind {
            value.clone()
        } else if kind != Type::BOOL && value.number.fits(kind) {
            self.as_number(value)
        } else {
            let exact = Span::exact(Primitive::Convert, &[value.number.span]);
            self.integers(Primitive::Convert, std::slice::from_ref(value), kind, exact)
        }
    }

    pub fn apply(
        self,
        primitive: Primitive,
        operands: &[Value],
        number: Number,
        exact: Span,
    ) -> Value {
        let (kind, is_truth) = (number.kind, |value: &Value| value.kind() == Type::BOOL);
        let is_logic = kind == Type::BOOL && operands.iter().all(is_truth);
        let syntax = self.dialect.syntax();
        let code = match (primitive, operands) {
            (Primitive::Select, [condition, yes, no]) => {
                let [yes, no] = [yes, no].map(|arm| self.fitted(arm, kind));
                return self.dialect.choose(&condition.code, &yes, &no, number);
            }
            (Primitive::Equal | Primitive::Less | Primitive::LessOrEqual, [a, b]) => {
                return self.comparison(primitive, a, b);
            }
            (Primitive::Convert, [a]) if a.kind().is_float() || kind.is_float() => {
                let converted = self.conversion(a, kind);
                return Value { number, ..converted };
            }
            (Primitive::Convert, [a]) => return self.fitted(a, kind),
            _ if kind.is_float() => self.floats(primitive, operands, kind),
            (Primitive::And, [a, b]) if is_logic => a.code.infix(syntax.and, &b.code),
            (Primitive::Or, [a, b]) if is_logic => a.code.infix(syntax.or, &b.code),
            (Primitive::Xor, [a, one] | [one, a]) if is_logic && one.literal == Some(1) => {
                let not = || format!("{}{}", syntax.not, a.code.at(Binding::Whole));
                a.opposite.clone().unwrap_or_else(|| Code::new(Binding::Logic, not()))
            }
            (Primitive::Xor, [a, b]) if is_logic => a.code.infix(syntax.unequal, &b.code),
            _ => return self.integers(primitive, operands, kind, exact),
        };
        Value::new(code, number)
    }

    fn integers(self, primitive: Primitive, operands: &[Value], kind: Type, exact: Span) -> Value {
        let operands: Vec<_> = operands.iter().map(|operand| self.as_number(operand)).collect();
        let value = self.dialect.integers(Integers { primitive, operands: &operands, kind, exact });
        if kind != Type::BOOL {
            return value;
        }
        Value::new(value.code.infix(self.dialect.syntax().unequal, &Code::atom(0)), value.number)
    }

    fn comparison(self, primitive: Primitive, a: &Value, b: &Value) -> Value {
        let is_float = a.kind().is_float();
        let [left, right] = if is_float {
            [a.code.clone(), b.code.clone()]
        } else {
            self.dialect.comparands(&self.as_number(a), &self.as_number(b))
        };
        let opposite = match primitive {
            Primitive::Equal => Some(self.dialect.syntax().unequal),
            _ => (!is_float).then_some(">="),
        };
        let value = Value::new(left.infix(symbol(primitive), &right), Number::any(Type::BOOL));
        Value { opposite: opposite.map(|symbol| left.infix(symbol, &right)), ..value }
    }

    fn flushed(self, float: Code, kind: Type) -> Code {
        if self.subnormals == Subnormals::Flush {
            self.dialect.flushed(&float, kind)
        } else {
            float
        }
    }

    fn operand(self, float: &Value) -> Code {
        let code = float.code.clone();
        if float.number.is_flushed { code } else { self.flushed(code, float.kind()) }
    }

    fn conversion(self, value: &Value, to: Type) -> Value {
        if !(value.kind().is_float() && to.is_float()) {
            return self.dialect.convert(&self.as_number(value), to);
        }
        let converted = self.dialect.convert(&Value::new(self.operand(value), value.number), to);
        Value { code: self.flushed(converted.code, to), ..converted }
    }

    fn floats(self, primitive: Primitive, operands: &[Value], kind: Type) -> Code {
        let (words, suffix) = (self.dialect.syntax(), self.dialect.suffix(kind));
        let call = |name: &str, on: &[&Code]| Code::call(format!("{name}{suffix}"), &[&list(on)]);
        let result = match (primitive, operands) {
            (Primitive::Neg, [a]) => {
                return words
                    .negate
                    .map_or_else(|| a.code.negated(), |name| call(name, &[&a.code]));
            }
            (Primitive::CopySign, [a, b]) if b.literal == Some(0) => {
                return call(words.abs, &[&a.code]);
            }
            (Primitive::CopySign, [a, b]) => return call(words.copysign, &[&a.code, &b.code]),
            (Primitive::Whole(rounding), [a]) => {
                let name = match rounding {
                    Rounding::Down => words.floor,
                    Rounding::Up => words.ceil,
                    Rounding::Nearest => words.nearest,
                };
                return call(name, &[&self.operand(a)]);
            }
            (_, [a, b]) => self.operand(a).infix(symbol(primitive), &self.operand(b)),
            _ => call(words.sqrt, &[&self.operand(&operands[0])]),
        };
        self.flushed(self.dialect.rounded(result, kind), kind)
    }
}
