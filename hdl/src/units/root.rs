//! The float square root.

use super::{
    float::{Float, Number},
    parts::pause,
};
use crate::netlist::Signal;

/// The square root of `a`. It is never subnormal, and never a tie.
pub fn square_root(float: Float, a: Signal<'_>) -> Signal<'_> {
    let (m, x) = (a.builder(), float.unpack(a));
    m.comment("Halve the exponent. If it is odd, the significand is doubled.");
    let twice = (x.exponent + float.bias()).named("twice_exponent");
    let significand = x.exponent.bit(0).mux(x.significand, x.significand.scaled(1));
    let nan = x.nan | x.negative & !x.zero;
    let x = Number { exponent: twice.shift_right(1), significand, nan, ..x }.delay(1);

    m.comment("Non-restoring square root: each step gives one bit.");
    let steps = float.precision() + 1;
    let mut radicand = x.significand.scaled(steps);
    let (mut rest, mut root, mut cycles) = (m.constant(0, 2), m.bit(false), 0);
    for left in (0..steps).rev() {
        let (wait, width) = (pause(steps + 2, left), rest.width() + 1);
        // Subtracts 4 root + 1 from a rest that is not negative, or else adds 4 root + 3.
        let term = root.resize(width - 2) ^ (!rest.top()).repeat(width - 2);
        let lowered = m.join([radicand.bits(2 * left..2 * left + 2), rest.bits(0..width - 2)]);
        let next = lowered + m.join([m.constant(3, 2), term]);
        rest = next.delay(wait).named(&format!("rest{left}"));
        root = m.join([!rest.top(), root.delay(wait).named(&format!("root{left}"))]);
        radicand = radicand.bits(0..2 * left.max(1)).delay(wait).named(&format!("radicand{left}"));
        cycles += wait;
    }
    let significand = m.join([m.bit(true), root.bits(0..steps)]);
    float.pack(Number { significand, ..x.delay(cycles) })
}
