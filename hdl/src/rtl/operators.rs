//! The primitives that are a few gates, a carry chain or a multiplier.

use super::pipeline::{CYCLE, GATE, carry_chain, choice};
use crate::{
    model::{Primitive, Type},
    netlist::Signal,
};

/// The delay of the logic.
pub(super) fn cost(primitive: Primitive, operands: &[Signal<'_>], result: Type) -> u32 {
    let widest = operands.iter().map(|operand| operand.width()).max().unwrap_or(1);
    match primitive {
        Primitive::Convert | Primitive::CopySign => 0,
        Primitive::Neg if result.is_float() => GATE,
        Primitive::Add | Primitive::Sub | Primitive::Neg => carry_chain(result.bits()),
        Primitive::Less | Primitive::Equal => carry_chain(widest),
        Primitive::ShiftLeft | Primitive::ShiftRight if operands[1].value().is_some() => 0,
        Primitive::ShiftLeft | Primitive::ShiftRight => choice(widest.max(result.bits()) as usize),
        // A whole cycle puts registers on both sides, where a DSP block can take them in.
        Primitive::Mul => CYCLE,
        _ => GATE,
    }
}

/// The operation on operands that carry their types' signs.
pub(super) fn logic<'m>(primitive: Primitive, operands: &[Signal<'m>], result: Type) -> Signal<'m> {
    let (a, b, width) = (operands[0], operands[operands.len() - 1], result.bits());
    let with_sign_bit = |sign| a.builder().join([a.bits(0..width - 1), sign]);
    let narrowed =
        |factor: Signal<'m>| if factor.width() < width { factor } else { factor.bits(0..width) };
    let value = match primitive {
        Primitive::Neg if result.is_float() => with_sign_bit(!a.top()),
        Primitive::CopySign => with_sign_bit(b.top()),
        Primitive::Add => a.resize(width) + b.resize(width),
        Primitive::Sub => a.resize(width) - b.resize(width),
        Primitive::Neg => -a.resize(width),
        Primitive::And => a.resize(width) & b.resize(width),
        Primitive::Or => a.resize(width) | b.resize(width),
        Primitive::Xor if width == 1 && b.value() == Some(1) => !a.bit(0),
        Primitive::Xor => a.resize(width) ^ b.resize(width),
        Primitive::Mul => narrowed(a) * narrowed(b),
        Primitive::ShiftLeft => a.resize(width).shift_left(b),
        Primitive::ShiftRight => a.shift_right(b),
        Primitive::Equal => a.equals(b),
        Primitive::Less => a.below(b),
        Primitive::Select => a.mux(operands[1].resize(width), b.resize(width)),
        Primitive::Convert => a,
        _ => unreachable!("{primitive:?} has a unit"),
    };
    // A product is extended after its register, which can then be the DSP block's own.
    if primitive == Primitive::Mul && value.width() < width {
        value
    } else {
        value.resize(width).with_sign(result.is_signed())
    }
}

/// What the result is called.
pub(super) fn noun(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::Add => "sum",
        Primitive::Sub | Primitive::Neg => "difference",
        Primitive::Mul => "product",
        Primitive::Less => "less",
        Primitive::Equal => "equal",
        Primitive::Select => "chosen",
        Primitive::ShiftLeft | Primitive::ShiftRight => "shifted",
        _ => "bits",
    }
}
