//! Division of integers and of floats, a bit at a time.

use super::{
    float::{Float, Number},
    parts::{add_or_subtract, negated_if, pause, sign_and_size},
};
use crate::netlist::Signal;

struct Division<'m> {
    quotient: Signal<'m>,
    /// Still to be registered.
    remainder: Signal<'m>,
    cycles: u32,
}

/// Divides the unsigned number whose bits are `high` above `low`; `high` is below the divisor.
///
/// A partial remainder that goes negative is not restored: the next step adds where it would have
/// subtracted, so that a step needs no multiplexer.
fn divide<'m>(high: Signal<'m>, mut low: Signal<'m>, mut divisor: Signal<'m>) -> Division<'m> {
    let (m, width) = (low.builder(), divisor.width() + 1);
    m.comment("Non-restoring division: each step gives one bit of the quotient.");
    let (mut rest, mut digits, mut cycles) = (high.resize(width), None, 0);
    for left in (0..low.width()).rev() {
        let wait = pause(width, left);
        let doubled = m.join([low.top(), rest.bits(0..width - 1)]);
        let next = add_or_subtract(doubled, !rest.top(), divisor);
        rest = next.delay(wait).named(&format!("rest{left}"));
        let earlier =
            digits.map(|digits: Signal<'m>| digits.delay(wait).named(&format!("signs{left}")));
        digits = Some(m.join([rest.top()].into_iter().chain(earlier)));
        low = low.bits(0..left.max(1)).delay(wait).named(&format!("dividend{left}"));
        divisor = divisor.named("divisor").delay(wait);
        cycles += wait;
    }
    let remainder = rest.bits(0..width - 1) + rest.top().mux(divisor, 0);
    Division { quotient: !digits.expect("a dividend has bits"), remainder, cycles }
}

/// `a / b`, rounded towards zero and wrapped into `width` bits.
pub fn quotient<'m>(a: Signal<'m>, b: Signal<'m>, width: u32) -> Signal<'m> {
    let [(a_negative, a), (b_negative, b)] = [a, b].map(sign_and_size);
    let Division { quotient, cycles, .. } = divide(a.builder().bit(false), a, b);
    let negative = (a_negative ^ b_negative).named("negative").delay(cycles);
    negated_if(negative, quotient.resize(width)).delay(1).named("result")
}

/// `a % b`, with the sign of `a`, wrapped into `width` bits.
pub fn remainder<'m>(a: Signal<'m>, b: Signal<'m>, width: u32) -> Signal<'m> {
    let [(negative, a), (_, b)] = [a, b].map(sign_and_size);
    let Division { remainder, cycles, .. } = divide(a.builder().bit(false), a, b);
    let size = remainder.delay(1).named("remainder").resize(width);
    negated_if(negative.named("negative").delay(cycles + 1), size).delay(1).named("result")
}

/// `a / b`, of floats.
pub fn float_quotient<'m>(float: Float, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    let (m, precision) = (a.builder(), float.precision());
    let [a, b] = [a, b].map(|x| float.unpack(x));
    m.comment("Subtract the exponents.");
    let x = Number {
        negative: a.negative ^ b.negative,
        exponent: a.exponent - b.exponent,
        zero: a.zero | b.infinite,
        infinite: a.infinite | b.zero,
        nan: a.nan | b.nan | a.infinite & b.infinite | a.zero & b.zero,
        ..a
    }
    .delay(1);
    let (high, low) = (x.significand.bits(1..precision), x.significand.bit(0));
    let Division { quotient, remainder, cycles } =
        divide(high, low.scaled(precision + 1), b.significand.delay(1));
    let x = Number { exponent: x.exponent + (float.bias() - 1), ..x }.delay(cycles);
    // Only a subnormal quotient can be a tie, so only that needs to know whether it is exact.
    let (inexact, wait) =
        if float.flushes { (m.bit(true), 0) } else { (remainder.delay(1).any(), 1) };
    float.round(x.delay(wait).with_carry(m.join([inexact, quotient.delay(wait)])))
}
