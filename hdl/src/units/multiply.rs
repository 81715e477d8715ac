//! The float multiplier.

use super::{
    float::{Float, Number},
    parts::fit_sticky,
};
use crate::netlist::Signal;

/// The unsigned bits that the narrow port of a DSP block takes, and that its cascade shifts by.
const DSP_BITS: u32 = 17;

/// `a * b`.
pub fn product<'m>(float: Float, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    let [a, b] = [a, b].map(|x| float.unpack(x));
    a.zero.builder().comment("Add the exponents and multiply the significands.");
    let x = Number {
        negative: a.negative ^ b.negative,
        exponent: a.exponent + b.exponent,
        zero: a.zero | b.zero,
        infinite: a.infinite | b.infinite,
        nan: a.nan | b.nan | a.infinite & b.zero | a.zero & b.infinite,
        ..a
    }
    .delay(1);
    let (wide, cycles) = cascade(x.significand, b.significand.delay(1).named("multiplier"));
    let x = Number { exponent: x.exponent - float.bias(), ..x }.delay(cycles);
    float.round(x.with_carry(fit_sticky(wide, float.precision() + 3)))
}

/// The high bits of a product above a sticky bit, and the cycles that they take. Each slice of `b`
/// has a multiplier and an adder, with a register after each, as a DSP block has.
fn cascade<'m>(a: Signal<'m>, b: Signal<'m>) -> (Signal<'m>, u32) {
    let (m, slices) = (a.builder(), b.width().div_ceil(DSP_BITS));
    let partial = |slice: u32| {
        let wait = slice.saturating_sub(1);
        let digits = b.bits(slice * DSP_BITS..b.width().min((slice + 1) * DSP_BITS));
        (a.delay(wait) * digits.delay(wait)).delay(1).named("partial")
    };
    let (mut high, mut sticky) = (partial(0), m.bit(false));
    for slice in 1..slices {
        sticky = (sticky | high.bits(0..DSP_BITS).any()).delay(1).named("inexact");
        high = (partial(slice) + high.bits(DSP_BITS..high.width())).delay(1).named("product");
    }
    (m.join([sticky, high]), slices)
}
