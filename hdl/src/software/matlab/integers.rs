//! Integer arithmetic in MATLAB, whose integer types saturate.
//!
//! An integer is a `double` wherever that is exact. The others are "wide", and go through helpers.

use crate::{
    model::{Primitive, Type},
    software::{
        DOUBLE_INTEGER,
        code::{Binding, Code, Value, digits},
        dialect::Integers,
        span::Number,
    },
    text::list,
};

pub(super) fn is_small(number: Number) -> bool {
    number.kind.is_float() || number.fits(DOUBLE_INTEGER)
}

/// A value that is known to be small, or is only compared with something small.
pub(super) fn narrowed(value: &Value) -> Code {
    if is_small(value.number) { value.code.clone() } else { Code::call("narrow", &[value]) }
}

pub(super) fn literal(kind: Type, bits: u128) -> String {
    if is_small(Number::constant(kind, bits)) {
        return digits(kind, bits);
    }
    let (value, is_negative) = (kind.integer(bits), kind.is_signed() && kind.integer(bits) < 0);
    let low = (0..8).map(|digit| (value >> (16 * digit)) as u16);
    format!("[{}]", list(low.chain([if is_negative { u16::MAX } else { 0 }])))
}

pub(super) fn power_of_two(exponent: &Code) -> Code {
    Code::new(Binding::Prefix, format!("2^{}", exponent.at(Binding::Whole)))
}

fn bitwise_name(primitive: Primitive) -> String {
    format!("bit{primitive:?}").to_lowercase()
}

/// The result in a `double`, exact or with its low bits right, if that can be had.
fn small(operation: Integers<'_>) -> Option<Code> {
    let Integers { primitive, operands, kind, exact } = operation;
    let (a, b) = (&operands[0].code, &operands[operands.len() - 1].code);
    let all_fit = |kind| operands.iter().all(|operand| operand.number.fits(kind));
    if !all_fit(DOUBLE_INTEGER) {
        return None;
    } else if !exact.fits(DOUBLE_INTEGER) {
        let is_word = kind.bits() <= 32 && all_fit(Type::Int { signed: true, bits: 34 });
        return (primitive == Primitive::Mul && is_word).then(|| Code::call("times32", &[a, b]));
    }
    Some(match primitive {
        Primitive::Div => Code::call("quotient", &[a, b]),
        Primitive::Rem => Code::call("remainder", &[a, b]),
        Primitive::And | Primitive::Or | Primitive::Xor => match bitwise_name(primitive) {
            name if operands.iter().all(|operand| operand.number.span.least >= 0) => {
                Code::call(name, &[a, b])
            }
            name => Code::call("bitwise", &[&format!("@{name}"), a, b]),
        },
        Primitive::ShiftLeft => a.infix("*", &power_of_two(b)),
        Primitive::ShiftRight => Code::call("floor", &[&a.infix("/", &power_of_two(b))]),
        _ => operation
            .spelled(&operands.iter().map(|operand| operand.code.clone()).collect::<Vec<_>>()),
    })
}

fn wide(operation: Integers<'_>) -> Code {
    let Integers { primitive, operands, .. } = operation;
    let (a, b) = (&operands[0], &operands[operands.len() - 1]);
    match primitive {
        Primitive::Add => Code::call("wide_plus", &[a, b]),
        Primitive::Sub => Code::call("wide_minus", &[a, b]),
        Primitive::Neg => Code::call("wide_minus", &[&0, a]),
        Primitive::Mul => Code::call("wide_times", &[a, b]),
        Primitive::Div => Code::call("wide_quotient", &[a, b]),
        Primitive::Rem => Code::call("wide_remainder", &[a, b]),
        Primitive::ShiftLeft => Code::call("wide_times", &[a, &power_of_two(&narrowed(b))]),
        Primitive::ShiftRight => Code::call("wide_shift_right", &[a, &narrowed(b)]),
        Primitive::Convert => a.code.clone(),
        _ => Code::call(
            bitwise_name(primitive),
            &[&list([a, b].map(|operand| Code::call("wide", &[operand])))],
        ),
    }
}

pub(super) fn apply(operation: Integers<'_>) -> Value {
    let (kind, number) = (operation.kind, operation.number());
    let wrap = if kind.is_signed() { "signed" } else { "unsigned" };
    let wrapped = |prefix: &str, code: Code| match operation.wraps() {
        true => Code::call(format!("{prefix}{wrap}"), &[&code, &kind.bits()]),
        false => code,
    };
    let small = small(operation);
    let is_wide = small.is_none();
    let code = match small {
        Some(code) if is_small(number) => wrapped("", code),
        code => wrapped("wide_", code.unwrap_or_else(|| wide(operation))),
    };
    Value::new(
        if is_wide && is_small(number) { Code::call("narrow", &[&code]) } else { code },
        number,
    )
}
