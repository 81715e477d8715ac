//! Shifts and sums that several units share.

use crate::netlist::{Signal, bits_for};

/// The zeros above the highest one, of which there must be one.
fn leading_zeros(value: Signal<'_>) -> Signal<'_> {
    let (m, width) = (value.builder(), value.width());
    if width <= 2 {
        return if width == 2 { !value.top() } else { m.bit(false) };
    }
    let level = (width - 1).ilog2();
    let (low, high) =
        (value.bits(0..width - (1 << level)), value.bits(width - (1 << level)..width));
    let skips = !high.any();
    m.join([skips.mux(leading_zeros(low), leading_zeros(high)), skips])
}

/// Shifts `value` up until the highest one of `guide` would be at the top. Gives the distance
/// after one cycle, and the shifted value after two.
pub fn normalise<'m>(value: Signal<'m>, guide: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
    let zeros = leading_zeros(guide);
    // The longest step is known first, and mostly clears bits, which flip-flops do for nothing.
    let longest = zeros.width() - 1;
    let coarse = zeros.top().mux(value.shift_left(1 << longest), value).delay(1).named("coarse");
    let zeros = zeros.delay(1).named("leading_zeros");
    let fine = if longest == 0 { coarse } else { coarse.shift_left(zeros.bits(0..longest)) };
    (zeros, fine.delay(1).named("normalised"))
}

/// `value` shifted down, above a sticky bit that says whether any one fell off.
pub fn shift_right_sticky<'m>(value: Signal<'m>, distance: Signal<'m>) -> Signal<'m> {
    let m = value.builder();
    let (mut value, mut sticky) = (value, m.bit(false));
    for level in (0..distance.width()).rev() {
        let (taken, step) = (distance.bit(level), value.width().min(1 << level));
        sticky = sticky | taken & value.bits(0..step).any();
        value = taken.mux(value.shift_right(step), value);
    }
    m.join([sticky.named("sticky"), value])
}

/// The bits of `distance` that a shift of `width` bits needs, and whether it exceeds them.
pub fn split_distance(distance: Signal<'_>, width: u32) -> (Signal<'_>, Signal<'_>) {
    let needed = bits_for(width as usize);
    let distance = distance.with_sign(false).resize(distance.width().max(needed + 1));
    (distance.bits(0..needed), distance.bits(needed..distance.width()).any())
}

/// The top `width` bits, padded with zeros. The lowest also says whether any one was dropped.
pub fn fit_sticky(value: Signal<'_>, width: u32) -> Signal<'_> {
    let Some(dropped) = value.width().checked_sub(width) else {
        return value.scaled(width - value.width());
    };
    value.builder().join([value.bits(0..dropped + 1).any(), value.bits(dropped + 1..value.width())])
}

/// `a - b` if `subtracts`, else `a + b`, on one carry chain of `a`'s width.
pub fn add_or_subtract<'m>(a: Signal<'m>, subtracts: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    match subtracts.value() {
        Some(0) => a + b,
        Some(_) => a - b,
        None => a + (b.resize(a.width()) ^ subtracts.repeat(a.width())) + subtracts,
    }
}

/// `-value` if `negative`, else `value`, as unsigned bits.
pub fn negated_if<'m>(negative: Signal<'m>, value: Signal<'m>) -> Signal<'m> {
    (value.with_sign(false) ^ negative.repeat(value.width())) + negative
}
