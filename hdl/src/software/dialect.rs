//! What the loop printer asks of a language.

use super::{
    code::{Code, Value},
    library::Library,
    listing::{Buffer, Listing},
    span::{Number, Span},
};
use crate::{
    Result,
    model::{Primitive, Type},
    names::Scope,
};

/// A language's punctuation and words. `{}` stands for an operand.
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
    /// The functions on floats. With none to negate one, a minus sign does.
    pub negate: Option<&'static str>,
    pub abs: &'static str,
    pub copysign: &'static str,
    pub floor: &'static str,
    pub ceil: &'static str,
    pub nearest: &'static str,
    pub sqrt: &'static str,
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
    /// What follows the name of a function on floats, where each type has its own.
    fn suffix(&self, _float: Type) -> String {
        String::new()
    }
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
