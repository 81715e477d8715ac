//! Conversions that take or give a float.

use std::cmp::Ordering;

use super::{
    float::{Float, Number},
    parts::{negated_if, sign_and_size, split_distance},
};
use crate::{
    model::Type,
    netlist::{Signal, bits_for},
};

/// The nearest float of another format.
pub fn between_floats<'m>(from: Float, to: Float, a: Signal<'m>) -> Signal<'m> {
    let width = from.exponent_bits.max(to.exponent_bits) + 2;
    let rebias = |x: Number<'m>| Number {
        exponent: x.exponent.resize(width) + (to.bias() - from.bias()),
        ..x
    };
    match from.exponent_bits.cmp(&to.exponent_bits) {
        // Subnormals stay subnormal,
        Ordering::Equal => to.pack(from.fields(a)),
        // or become normal,
        Ordering::Less => to.pack(rebias(from.unpack(a))),
        // or are far too small to be anything but zero.
        Ordering::Greater => to.round(rebias(Float { flushes: true, ..from }.unpack(a))),
    }
}

/// The float nearest to an integer.
pub fn from_integer(to: Float, a: Signal<'_>) -> Signal<'_> {
    let m = a.builder();
    let (negative, size) = sign_and_size(a);
    let greatest = to.bias() as u32 + size.width() - 1;
    let exponent = m.constant(greatest.into(), bits_for(greatest as usize + 1) + 1).with_sign(true);
    let (zero, never) = (!size.any(), m.bit(false));
    let x = Number { negative, exponent, significand: size, zero, infinite: never, nan: never };
    let mut x = x.normalised();
    if size.width() > f64::MANTISSA_DIGITS && to.precision() < f32::MANTISSA_DIGITS {
        x.significand = by_way_of_f64(x.significand, to.precision());
    }
    // No integer but zero is tiny, so there is nothing to flush.
    Float { flushes: false, ..to }.pack(x)
}

/// `precision` digits above a guard and a sticky bit. The CPU makes a 16-bit float from the `f64`
/// nearest to an integer, so digits that round to a tie in that format count as a tie.
fn by_way_of_f64(digits: Signal<'_>, precision: u32) -> Signal<'_> {
    let (width, dropped) = (digits.width(), digits.width() - f64::MANTISSA_DIGITS);
    let (guard, half) = (digits.bit(width - precision - 1), digits.bit(dropped - 1));
    let middle = digits.bits(dropped..width - precision - 1);
    let over_half = half & digits.scaled(1).bits(0..dropped).any();
    let [sticky, guard] = [guard & (middle.any() | over_half), guard | middle.all() & half];
    digits.builder().join([sticky, guard, digits.bits(width - precision..width)])
}

/// A float rounded towards zero and saturated, with NaN as 0, in three cycles.
pub fn to_integer(from: Float, to: Type, a: Signal<'_>) -> Signal<'_> {
    let (m, width, exponent) = (a.builder(), to.bits(), from.exponent(a));
    m.comment("Find how far the leading one is from the integer's top bit.");
    let top = from.bias() + width as i32 - 1;
    let distance = m.number(top.into()).resize(from.exponent_bits.max(8)) - exponent;
    let distance = split_distance(distance, width).0.delay(1).named("distance");
    let zero = exponent.below(from.bias()) | from.is_nan(a) | m.bit(!to.is_signed()) & a.top();
    let saturates = !zero & (exponent.all() | exponent.at_least(top + i32::from(!to.is_signed())));
    let (zero, saturates) = (zero.named("zero").delay(1), saturates.named("saturates").delay(2));
    let negative = (m.bit(to.is_signed()) & a.top()).named("negative").delay(2);

    m.comment("Shift it there.");
    let digits = m.join([from.fraction(a).delay(1).named("fraction"), m.bit(true)]).scaled(width);
    let size = digits.bits(digits.width() - width..digits.width()).shift_right(distance);
    let size = (!zero).mux(size, 0).delay(1).named("size");

    m.comment("Apply the sign, or saturate.");
    let [least, greatest] = to.extremes().map(|end| m.constant(end, width));
    saturates
        .mux(negative.mux(least, greatest), negated_if(negative, size))
        .delay(1)
        .named("result")
}
