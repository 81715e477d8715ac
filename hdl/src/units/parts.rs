//! Shifts and sums that several units share.

use crate::netlist::{Signal, bits_for};

/// The zeros above the highest one, of which there must be one.
fn leading_zeros(value: Signal<'_>) -> Signal<'_> {
    let (m, width) = (value.builder(), value.width());
    if width <= 2 {
        return if width == 2 { !value.top() } else { m.bit(false) };
    }
    let middle = width - (1 << (width - 1).ilog2());
    let (low, high) = (value.bits(0..middle), value.bits(middle..width));
    let skips = !high.any();
    m.join([skips.mux(leading_zeros(low), leading_zeros(high)), skips])
}

/// The option that one or two bits of `choice` name. As a sum of products, four options take one
/// 6-input LUT for each bit, where synthesis spends two on the halves that neighbours could share.
fn choose<'m>(choice: Signal<'m>, option: impl Fn(u32) -> Signal<'m>) -> Signal<'m> {
    if choice.width() == 1 {
        return choice.mux(option(1), option(0));
    }
    let term = |number: u32| option(number) & choice.equals(number).repeat(option(number).width());
    term(0) | term(1) | term(2) | term(3)
}

/// The low `width` bits of a distance in pairs, each with its step. An odd bit at the top comes
/// last: its step mostly clears bits, which the flip-flops that follow do for nothing.
fn steps(distance: Signal<'_>, width: u32) -> impl Iterator<Item = (Signal<'_>, u32)> {
    let lows = (0..width / 2).rev().map(|pair| 2 * pair).chain(width & !1..width);
    lows.map(move |low| (distance.bits(low..width.min(low + 2)), 1 << low))
}

/// Shifts `value` up until the highest one of `guide` would be at the top. Gives the distance and
/// the shifted value after one cycle; the value is still to be registered.
pub fn normalise<'m>(value: Signal<'m>, guide: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
    let zeros = leading_zeros(guide);
    // The longest step is known first, in time to go before the register.
    let longest = zeros.width() - 1;
    let mut value = zeros.top().mux(value.shift_left(1 << longest), value).delay(1).named("coarse");
    let zeros = zeros.delay(1).named("leading_zeros");
    for (choice, step) in steps(zeros, longest) {
        value = choose(choice, |n| value.shift_left(n * step)).named(&format!("up_by_{step}s"));
    }
    (zeros, value)
}

/// `value` shifted down, above a sticky bit that says whether any one fell off.
pub fn shift_right_sticky<'m>(mut value: Signal<'m>, distance: Signal<'m>) -> Signal<'m> {
    let (m, width) = (value.builder(), value.width());
    let mut sticky = m.bit(false);
    for (choice, step) in steps(distance, distance.width()) {
        let groups = (0..width).step_by(step as usize).zip(1..1 << choice.width());
        for (low, number) in groups {
            let taken = [choice.any(), choice.top(), choice.all()][number - 1];
            sticky = sticky | taken & value.bits(low..width.min(low + step)).any();
        }
        value = choose(choice, |n| value.shift_right(n * step)).named(&format!("down_by_{step}s"));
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

/// Whether an integer is negative, and its magnitude, after one cycle.
pub fn sign_and_size(x: Signal<'_>) -> (Signal<'_>, Signal<'_>) {
    let negative = x.builder().bit(x.is_signed()) & x.top();
    (negative.delay(1), negated_if(negative, x).delay(1).named("size"))
}

/// The cycles of delay after a step of a division or a root, if `left` steps follow. Two steps
/// fit a cycle where their carry chains are short.
pub fn pause(width: u32, left: u32) -> u32 {
    u32::from(width > 16 || left.is_multiple_of(2))
}
