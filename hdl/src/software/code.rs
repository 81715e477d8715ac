//! Expressions as text, with as few parentheses as all four languages and their linters allow.

use std::fmt;

use super::span::Number;
use crate::{model::Type, text::list};

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Binding {
    Choice,
    Logic,
    /// The languages rank shifts and bitwise operators differently, so these never mix.
    Bits,
    Comparison,
    Sum,
    Product,
    Prefix,
    Whole,
}

#[derive(Clone, Debug)]
pub(super) struct Code {
    pub binding: Binding,
    pub text: String,
}

/// An expression whose value is exactly that of a node.
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub code: Code,
    pub number: Number,
    /// The type that the language gives the expression, where that matters.
    pub held: Type,
    /// The bits of a constant.
    pub literal: Option<u128>,
    /// The expression before it was wrapped, and how many of its low bits are right.
    pub unwrapped: Option<(Code, u32)>,
    /// The negation of a comparison.
    pub opposite: Option<Code>,
}

/// The shortest decimal that gives this finite float, whether or not it is read as an `f64` first.
pub(super) fn decimal(kind: Type, value: f64) -> String {
    let short = format!("{:?}", value as f32);
    let is_enough = short.parse().is_ok_and(|read: f64| kind.float(kind.round(read)) == value);
    if kind != Type::F64 && is_enough { short } else { format!("{value:?}") }
}

/// The integer that has these bits, in decimal.
pub(super) fn digits(kind: Type, bits: u128) -> String {
    if kind.is_signed() { kind.integer(bits).to_string() } else { bits.to_string() }
}

/// Such as `uint24`.
pub(super) fn integer_name(kind: Type) -> String {
    format!("{}int{}", if kind.is_signed() { "" } else { "u" }, kind.bits())
}

/// The standard type that stores `kind`.
pub(super) fn container(kind: Type) -> Type {
    Type::Int { signed: kind.is_signed(), bits: kind.bits().next_power_of_two().max(8) }
}

impl Code {
    pub fn new(binding: Binding, text: impl ToString) -> Self {
        Self { binding, text: text.to_string() }
    }

    /// A name, a number or anything else that needs no parentheses but for a sign.
    pub fn atom(text: impl ToString) -> Self {
        let text = text.to_string();
        Self { binding: if text.starts_with('-') { Binding::Prefix } else { Binding::Whole }, text }
    }

    pub fn call(name: impl fmt::Display, arguments: &[&dyn fmt::Display]) -> Self {
        Self::atom(format!("{name}({})", list(arguments)))
    }

    /// The text, in parentheses unless it binds at least as tightly as `binding`.
    pub fn at(&self, binding: Binding) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn negated(&self) -> Self {
        Self::new(Binding::Prefix, format!("-{}", self.at(Binding::Whole)))
    }

    pub fn infix(&self, symbol: &str, right: &Self) -> Self {
        use Binding::{Bits, Comparison, Logic, Prefix, Product, Sum};
        let (binding, operands) = match symbol {
            "+" | "-" => (Sum, [Sum, Product]),
            "*" | "/" | "//" | "%" => (Product, [Product, Prefix]),
            "<" | "<=" | ">" | ">=" | "==" | "!=" | "~=" => (Comparison, [Sum; 2]),
            "&&" | "||" | "and" | "or" => (Logic, [Comparison; 2]),
            _ => (Bits, [Prefix; 2]),
        };
        Self::new(binding, format!("{} {symbol} {}", self.at(operands[0]), right.at(operands[1])))
    }

    /// `self + by`, with no sign that can be avoided.
    pub fn shifted(self, by: isize) -> Self {
        match by {
            0 => self,
            _ => self.infix(if by < 0 { "-" } else { "+" }, &Self::atom(by.unsigned_abs())),
        }
    }

    /// `self ? yes : no`.
    pub fn ternary(&self, yes: &Self, no: &Self) -> Self {
        let [condition, yes] = [self, yes].map(|code| code.at(Binding::Comparison));
        Self::new(Binding::Choice, format!("{condition} ? {yes} : {no}"))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Value {
    pub fn new(code: Code, number: Number) -> Self {
        Self { code, number, held: number.kind, literal: None, unwrapped: None, opposite: None }
    }

    pub fn kind(&self) -> Type {
        self.number.kind
    }

    /// The expression before it was wrapped, if at least `bits` low bits of that are right.
    pub fn modulo(&self, bits: u32) -> Option<&(Code, u32)> {
        self.unwrapped.as_ref().filter(|(_, right)| *right >= bits)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.code.fmt(f)
    }
}
