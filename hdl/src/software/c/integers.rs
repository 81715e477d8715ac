//! Integer arithmetic in C. Whatever may overflow is done in an unsigned type.

use crate::{
    model::{Primitive, Type},
    software::{
        code::{Binding, Code, Value, container, digits, integer_name},
        dialect::Integers,
        span::{Number, Span},
    },
};

const INT: Type = Type::Int { signed: true, bits: 32 };

/// The types that C computes in, each after those that convert to it.
fn working_types() -> impl Iterator<Item = Type> {
    [32, 64, 128]
        .into_iter()
        .flat_map(|bits| [true, false].map(|signed| Type::Int { signed, bits }))
}

fn promoted(kind: Type) -> Type {
    if kind.bits() <= 16 { INT } else { container(kind) }
}

fn unsigned(bits: u32) -> Type {
    Type::Int { signed: false, bits: bits.next_power_of_two().max(32) }
}

pub(super) fn type_name(kind: Type) -> String {
    integer_name(container(kind)) + "_t"
}

pub(super) fn narrowest(numbers: &[Number]) -> Option<Type> {
    working_types().find(|&kind| numbers.iter().all(|number| number.fits(kind)))
}

pub(super) fn cast(to: &str, code: &Code) -> Code {
    Code::new(Binding::Prefix, format!("({to}){}", code.at(Binding::Prefix)))
}

fn held(code: Code, number: Number, held: Type) -> Value {
    Value { held, ..Value::new(code, number) }
}

pub(super) fn literal(kind: Type, bits: u128) -> Value {
    let (number, value) = (Number::constant(kind, bits), kind.integer(bits));
    let size = narrowest(&[number]).unwrap_or(container(kind));
    let code = match (size.bits(), size.is_signed()) {
        (128, _) => {
            let (high, low) = ((value as u128 >> 64) as u64, value as u64);
            let both = format!("(uint128_t)UINT64_C({high:#x}) << 64 | UINT64_C({low:#x})");
            cast(&type_name(size), &Code::new(Binding::Bits, both))
        }
        (bits, true) if value == Span::of(size).least => Code::atom(format!("INT{bits}_MIN")),
        (32, signed) => Code::atom(digits(kind, bits) + if signed { "" } else { "u" }),
        (_, signed) => {
            Code::call(if signed { "INT64_C" } else { "UINT64_C" }, &[&digits(kind, bits)])
        }
    };
    held(code, number, size)
}

/// The operands of an operator, such that C computes in a type that holds them and `result`.
pub(super) fn balanced(operands: &[Value], result: Option<Number>) -> Option<(Vec<Code>, Type)> {
    let numbers: Vec<_> = operands.iter().map(|operand| operand.number).chain(result).collect();
    let is_native = |kind: Type| operands.iter().any(|operand| promoted(operand.held) == kind);
    let native = working_types().filter(|&kind| is_native(kind)).last();
    let native = native.filter(|&kind| numbers.iter().all(|number| number.fits(kind)));
    let work = native.or_else(|| narrowest(&numbers))?;
    let mut is_reached = is_native(work);
    let mut code = |operand: &Value| {
        let own = promoted(operand.held);
        let keeps_sign = work.is_signed() || !operand.held.is_signed() || operand.literal.is_some();
        let converts = own.bits() < work.bits() || own == INT;
        if own == work || (is_reached && converts && keeps_sign) {
            return operand.code.clone();
        }
        is_reached = true;
        cast(&type_name(work), &operand.code)
    };
    Some((operands.iter().map(&mut code).collect(), work))
}

/// The width at which a signed and an unsigned operand meet, if no type that is as cheap holds both.
fn mixed_width(operands: &[Value], result_bits: u32) -> Option<u32> {
    let numbers: Vec<_> = operands.iter().map(|operand| operand.number).collect();
    let own = numbers.iter().filter_map(|&number| narrowest(&[number])).map(Type::bits);
    let bits = own.chain([64, result_bits.next_power_of_two()]).max()?;
    narrowest(&numbers).is_none_or(|both| both.bits() > bits).then_some(bits)
}

pub(super) fn comparands(a: &Value, b: &Value) -> [Code; 2] {
    let operands = [a.clone(), b.clone()];
    let compare = |bits, a, b| Code::call(format!("compare_i{bits}_u{bits}"), &[a, b]);
    match (mixed_width(&operands, 1), balanced(&operands, None)) {
        (None, Some((codes, _))) => [codes[0].clone(), codes[1].clone()],
        (bits, _) if a.number.span.least < 0 => [compare(bits.unwrap_or(128), a, b), Code::atom(0)],
        (bits, _) => [Code::atom(0), compare(bits.unwrap_or(128), b, a)],
    }
}

/// An integer whose low bits are those of `code`, which has the type `from`.
fn wrapped(code: &Code, from: Type, number: Number, kind: Type) -> Value {
    let (stored, bits) = (container(kind), kind.bits());
    let work = unsigned(bits);
    let low = if from == work { code.clone() } else { cast(&type_name(work), code) };
    let (exact, size) = match kind {
        _ if kind == from => (code.clone(), kind),
        _ if kind == stored => (cast(&type_name(kind), code), kind),
        Type::Int { signed: true, .. } => (
            Code::call(format!("wrap_i{}", work.bits()), &[&low, &bits]),
            Type::Int { signed: true, bits: work.bits() },
        ),
        _ => (low.infix("&", &literal(kind, kind.wrap(-1)).code), work),
    };
    Value { unwrapped: Some((low, bits)), ..held(exact, number, size) }
}

fn as_unsigned(operand: &Value, bits: u32, may_convert: bool) -> Code {
    let work = unsigned(bits);
    let (code, own) = match operand.modulo(bits) {
        Some((code, right)) => (code, unsigned(*right)),
        None => (&operand.code, operand.held),
    };
    let is_small = operand.literal.is_some()
        && operand.number.span.fits(Type::Int { signed: false, bits: 31 });
    if own == work || (is_small && may_convert) {
        code.clone()
    } else {
        cast(&type_name(work), code)
    }
}

fn shift(operation: Integers<'_>, value: &Code, work: Type) -> Code {
    let count = &operation.operands[1];
    if count.number.span.greatest < i128::from(work.bits()) {
        return operation.spelled(&[value.clone(), count.code.clone()]);
    }
    let way = if operation.primitive == Primitive::ShiftLeft { "left" } else { "right" };
    Code::call(format!("shift_{way}_{work}"), &[value, count])
}

/// A quotient or a remainder, in a type that holds it or is as wide as the result.
fn division(operation: Integers<'_>) -> (Code, Type) {
    let Integers { primitive, operands, kind, exact } = operation;
    let name = if primitive == Primitive::Div { "quotient" } else { "remainder" };
    let (a, b) = (&operands[0], &operands[1]);
    if let Some(bits) = mixed_width(operands, kind.bits()) {
        let [first, second] = if a.number.span.least < 0 { ['i', 'u'] } else { ['u', 'i'] };
        return (
            Code::call(format!("{name}_{first}{bits}_{second}{bits}"), &[a, b]),
            unsigned(bits),
        );
    }
    let (mut codes, mut work) = balanced(operands, None).expect("the operands are not mixed");
    if !exact.fits(work) && work.bits() < kind.bits() {
        work = Type::Int { signed: true, bits: container(kind).bits() };
        codes = operands.iter().map(|operand| cast(&type_name(work), &operand.code)).collect();
    }
    let overflows = b.number.span.contains(-1) && a.number.span.contains(Span::of(work).least);
    if b.number.span.contains(0) || overflows {
        (Code::call(format!("{name}_{work}"), &[a, b]), work)
    } else {
        (operation.spelled(&codes), work)
    }
}

/// The operation as written, if no step of it can overflow.
fn plain(operation: Integers<'_>) -> Option<Value> {
    let Integers { primitive, operands, .. } = operation;
    let (number, is_shift) = (operation.number(), primitive == Primitive::ShiftLeft);
    let (codes, work) =
        balanced(&operands[..if is_shift { 1 } else { operands.len() }], Some(number))?;
    let is_cheap = work.bits() <= unsigned(operation.kind.bits()).bits();
    let code = match operands {
        _ if operation.wraps() || !is_cheap => return None,
        [a, count] if is_shift => {
            let is_defined =
                a.number.span.least >= 0 && count.number.span.greatest < i128::from(work.bits());
            is_defined.then(|| shift(operation, &codes[0], work))?
        }
        _ => operation.spelled(&codes),
    };
    Some(held(code, number, work))
}

pub(super) fn apply(operation: Integers<'_>) -> Value {
    let Integers { primitive, operands, exact, .. } = operation;
    let number = operation.number();
    // A result that does not wrap may be kept in any type that holds it.
    let kind = narrowest(&[number]).filter(|_| !operation.wraps()).unwrap_or(operation.kind);
    let (code, work) = match primitive {
        Primitive::Div | Primitive::Rem => division(operation),
        Primitive::ShiftRight => {
            let work = promoted(operands[0].held);
            (shift(operation, &operands[0].code, work), work)
        }
        _ => {
            if let Some(value) = plain(operation) {
                return value;
            }
            let is_wrapped = |operand: &Value| operand.unwrapped.is_some();
            if kind.bits() <= 16
                && !operands.iter().any(is_wrapped)
                && let Some(value) = plain(Integers { kind: INT, ..operation })
            {
                return wrapped(&value.code, value.held, number, kind);
            }
            let (bits, work) = (kind.bits(), unsigned(kind.bits()));
            let is_pair =
                operation.is_modular_in(1) && operands.get(1).is_some_and(|b| b.literal.is_none());
            let first = as_unsigned(&operands[0], bits, is_pair);
            let code = match operands {
                [_, _] if primitive == Primitive::ShiftLeft => shift(operation, &first, work),
                [_, b] => operation.spelled(&[first, as_unsigned(b, bits, true)]),
                _ => operation.spelled(&[first]),
            };
            return wrapped(&code, work, number, kind);
        }
    };
    if operation.wraps() {
        wrapped(&code, work, number, kind)
    } else if exact.fits(work) {
        held(code, number, work)
    } else {
        // Mixed operands give a negative result in an unsigned type.
        wrapped(&code, work, number, operation.kind)
    }
}
