//! What the loop printer asks of a language, and the operations that all spell alike.

use super::{
    code::{Binding, Code, Value},
    library::Library,
    listing::{Buffer, Listing},
    span::{Number, Span},
};
use crate::{
    Result,
    model::{Primitive, Subnormals, Type},
    names::Scope,
};

/// A language's punctuation. `{}` stands for an operand.
pub(super) struct Syntax {
    pub name: &'static str,
    /// What ends a statement.
    pub terminator: &'static str,
    pub open_if: &'static str,
    pub otherwise: &'static str,
    /// The line that ends a block, if any.
    pub close: Option<&'static str>,
    pub and: &'static str,
    pub or: &'static str,
    pub not: &'static str,
    pub unequal: &'static str,
    /// Whether `+=` exists.
    pub adds_in_place: bool,
    /// Whether [`Dialect::choose`] leaves the other value alone.
    pub chooses_lazily: bool,
    pub arrays: Arrays,
}

/// How a language finds an element.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arrays {
    /// By a row-major offset of 32 bits, with the parts of a complex number side by side.
    Flat,
    /// By coordinates from 0.
    RowMajor,
    /// By coordinates from 1, in one array for each part.
    ColumnMajor,
}

/// An operation on integers.
#[derive(Clone, Copy)]
pub(super) struct Integers<'a> {
    pub primitive: Primitive,
    pub operands: &'a [Value],
    pub kind: Type,
    /// The span of the result before it is wrapped.
    pub exact: Span,
}

/// A `u1` may be held as the language's truth value, but reaches no operation on integers as one.
pub(super) trait Dialect {
    fn syntax(&self) -> &'static Syntax;
    fn library(&self) -> &'static Library;
    /// The words that mean something already.
    fn scope(&self) -> Scope;
    /// The files, as extensions and texts.
    fn files(&self, listing: &Listing) -> Result<Vec<(&'static str, String)>>;

    /// The steps count from 0, and end before `stop`.
    fn open_loop(&self, name: &str, start: usize, stop: &Code) -> String;
    /// The statement, if any, that introduces a variable.
    fn declare(&self, variable: &Value, value: Option<&Value>, _is_final: bool) -> Option<String> {
        value.map(|value| self.assign(variable, value))
    }
    fn assign(&self, variable: &Value, value: &Value) -> String {
        format!("{variable} = {value}")
    }
    fn variable(&self, name: &str, number: Number) -> Value {
        Value::new(Code::atom(name), number)
    }
    fn load(&self, buffer: &Buffer, subscripts: &[Code]) -> Value;
    fn store(&self, buffer: &Buffer, subscripts: &[Code], value: &Value) -> String;
    /// `a / by` or `a % by`, of an index that is not negative.
    fn divide_index(&self, a: &Code, by: usize, is_remainder: bool) -> Code {
        a.infix(if is_remainder { "%" } else { "/" }, &Code::atom(by))
    }
    /// A position that was computed from data, which must be below `extent`.
    fn checked(&self, position: &Value, extent: &Code) -> Code {
        Code::call("checked", &[position, extent])
    }

    fn literal(&self, kind: Type, bits: u128) -> Value;
    fn truth_as_number(&self, truth: &Code) -> Code;
    fn choose(&self, condition: &Code, yes: &Value, no: &Value, number: Number) -> Value;
    /// What stands on each side of an operator that compares two integers.
    fn comparands(&self, a: &Value, b: &Value) -> [Code; 2] {
        [a.code.clone(), b.code.clone()]
    }
    /// Arithmetic, a bitwise operation, a shift, or a conversion that may wrap.
    fn integers(&self, operation: Integers<'_>) -> Value;

    /// The result of an operator on floats, rounded if the language has not done so.
    fn rounded(&self, result: Code, kind: Type) -> Code;
    fn flushed(&self, float: &Code, kind: Type) -> Code;
    /// `Neg`, `Sqrt` before rounding, `Whole`, or `CopySign`, which with one operand is `abs`.
    fn function(&self, primitive: Primitive, kind: Type, operands: &[Code]) -> Code;
    /// A conversion from or to a float.
    fn convert(&self, value: &Value, to: Type) -> Value;
}

/// The operator that C, Python and Verilog have for a primitive.
pub(super) fn symbol(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::Add => "+",
        Primitive::Sub => "-",
        Primitive::Mul => "*",
        Primitive::Div => "/",
        Primitive::Rem => "%",
        Primitive::And => "&",
        Primitive::Or => "|",
        Primitive::Xor => "^",
        Primitive::ShiftLeft => "<<",
        Primitive::ShiftRight => ">>",
        Primitive::Equal => "==",
        Primitive::Less => "<",
        Primitive::LessOrEqual => "<=",
        _ => unreachable!("{primitive:?} is no operator"),
    }
}

impl Integers<'_> {
    pub fn number(self) -> Number {
        Number::wrapped(self.kind, self.exact)
    }

    pub fn wraps(self) -> bool {
        !self.exact.fits(self.kind)
    }

    /// Whether the low bits of the result depend only on the low bits of this operand.
    pub fn is_modular_in(self, operand: usize) -> bool {
        match self.primitive {
            Primitive::Div | Primitive::Rem | Primitive::ShiftRight => false,
            Primitive::ShiftLeft => operand == 0,
            _ => true,
        }
    }

    /// The operation, by its usual operator.
    pub fn spelled(self, operands: &[Code]) -> Code {
        match (self.primitive, operands) {
            (Primitive::Neg, [a]) => a.negated(),
            (_, [a, b]) => a.infix(symbol(self.primitive), b),
            _ => operands[0].clone(),
        }
    }

    /// The operands, unwrapped where the result's low bits stay the same.
    pub fn modular_operands(self) -> Vec<Code> {
        let code = |(position, operand): (usize, &Value)| {
            let unwrapped =
                operand.modulo(self.kind.bits()).filter(|_| self.is_modular_in(position));
            unwrapped.map_or(&operand.code, |(code, _)| code).clone()
        };
        self.operands.iter().enumerate().map(code).collect()
    }
}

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
        let function = |operands: &[Code]| self.dialect.function(primitive, kind, operands);
        let result = match (primitive, operands) {
            (Primitive::Neg, [a]) => return function(std::slice::from_ref(&a.code)),
            (Primitive::CopySign, [a, b]) if b.literal == Some(0) => {
                return function(std::slice::from_ref(&a.code));
            }
            (Primitive::CopySign, [a, b]) => return function(&[a.code.clone(), b.code.clone()]),
            (Primitive::Whole(_), [a]) => return function(&[self.operand(a)]),
            (_, [a, b]) => self.operand(a).infix(symbol(primitive), &self.operand(b)),
            _ => function(&[self.operand(&operands[0])]),
        };
        self.flushed(self.dialect.rounded(result, kind), kind)
    }
}
