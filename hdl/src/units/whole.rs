//! Rounds floats to whole numbers.

use super::float::Float;
use crate::{model::Rounding, netlist::Signal};

/// The floor, the ceiling or the nearest whole number, in three cycles.
pub fn whole(float: Float, rounding: Rounding, a: Signal<'_>) -> Signal<'_> {
    let (m, exponent) = (a.builder(), float.exponent(a));
    m.comment("Mark the bits below the binary point.");
    let below = |bit: u32| exponent.below(float.bias() + (float.fraction_bits - bit) as i32);
    let mask = m.join((0..float.fraction_bits).map(below)).delay(1).named("mask");
    let small = exponent.below(float.bias()).named("below_one").delay(1);
    let a = a.delay(1);

    m.comment("Decide whether to move away from zero.");
    let (fraction, size) = (float.fraction(a), float.magnitude(a));
    let inexact = small.mux(!float.is_zero(a), (fraction & mask).any());
    let away = match rounding {
        Rounding::Down => a.top() & inexact,
        Rounding::Up => !a.top() & inexact,
        Rounding::Nearest => {
            let lower = mask.shift_right(1);
            let half = (fraction & mask & !lower).any();
            // The units' bit of a number in [1, 2) is hidden, but its exponent is odd too.
            let units = m.join([m.bit(true), mask]) & !mask.resize(float.precision());
            let odd_or_more = (size.bits(0..float.precision()) & (units | lower)).any();
            let over_half = float.exponent(a).equals(float.bias() - 1) & fraction.any();
            small.mux(over_half, half & odd_or_more)
        }
    };
    let away = away.delay(1).named("away");
    let (size, mask, small) = (size.delay(1).named("size"), mask.delay(1), small.delay(1));

    m.comment("Carry through the marked bits, and clear them.");
    let rounded = ((size | mask) + away) & !mask.resize(size.width());
    let one = m.constant((float.bias() as u128) << float.fraction_bits, size.width());
    m.join([small.mux(away.mux(one, 0), rounded), a.top().delay(1)]).delay(1).named("result")
}
