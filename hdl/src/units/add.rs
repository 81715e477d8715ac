//! The float adder.

use super::{
    float::{Float, Number},
    parts::{add_or_subtract, negated_if, normalise, shift_right_sticky, split_distance},
};
use crate::netlist::Signal;

/// `a + b`, in six cycles: order, align, add, count zeros, normalise, round.
pub fn sum<'m>(float: Float, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    let m = a.builder();
    let flushes = m.bit(float.flushes);

    m.comment("Order the operands by magnitude.");
    let swap = float.magnitude(a).below(float.magnitude(b)).named("swap");
    let larger = swap.mux(b, a).delay(1).named("larger");
    let smaller = swap.mux(float.significand(a), float.significand(b)).delay(1).named("smaller");
    let lead = (float.scale(a).resize(float.exponent_bits + 1) - float.scale(b)).named("lead");
    let gap = lead.bits(0..float.exponent_bits);
    let gap = negated_if(lead.top(), gap).delay(1).named("gap");
    let subtracts = (a.top() ^ b.top()).named("subtracts").delay(1);
    let [a_field, b_field] = [a, b].map(|x| float.exponent(x));
    let flushed = (flushes & !(a_field.any() & b_field.any())).named("flushed").delay(1);
    let both_infinite = (a_field.all() & b_field.all()).named("both_infinite").delay(1);

    m.comment("Align the smaller. Below a quarter of the last place, it changes nothing.");
    let (distance, far) = split_distance(gap, float.precision() + 2);
    let aligned = shift_right_sticky(smaller.scaled(2), distance);
    let aligned = (!(far | flushed)).mux(aligned, 0).delay(1).named("aligned");
    let x = float.fields(larger);
    let x = Number {
        exponent: float.widened(float.scale(larger)),
        zero: flushes & x.zero,
        nan: x.nan | both_infinite & subtracts,
        ..x
    };
    let (x, subtracts) = (x.delay(1), subtracts.delay(1));

    m.comment("Add or subtract, with guard, round and sticky bits below and a carry above.");
    let width = aligned.width() + 1;
    let total = add_or_subtract(x.significand.scaled(3).resize(width), subtracts, aligned);
    let total = total.delay(1).named("total");
    // A one at this place stops the normalising shift at the least exponent.
    let floor = m.constant(u128::from(!float.flushes) << (width - 1), width);
    let floor = if float.flushes { floor } else { floor.shift_right(float.scale(larger).delay(1)) };
    let floor = floor.delay(1).named("floor");
    let (x, subtracts) = (Number { exponent: x.exponent + 1, ..x }.delay(1), subtracts.delay(1));

    m.comment("Normalise. Operands that cancel give +0.");
    let (zeros, significand) = normalise(total, total | floor);
    let zero = x.zero | !total.any();
    let x = Number { zero, negative: x.negative & !(subtracts & zero & !x.infinite), ..x }.delay(1);
    // A subnormal sum is one that the shift leaves without a leading one.
    let exponent = (flushes | significand.top()).mux(x.exponent - zeros, 0);
    float.pack(Number { exponent, significand, ..x })
}
