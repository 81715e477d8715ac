//! Expressions on nets. Constants fold as they are built.

use std::ops::{self, Range};

use super::{Binary, Builder, Driver, NetId, low_bits};

/// A net of a module under construction, read as a signed or an unsigned number.
///
/// `+`, `-`, `&`, `|` and `^` extend the narrower operand by its own sign and wrap at the wider
/// one's width. `*` and the comparisons are exact whatever the widths and signs.
#[derive(Clone, Copy)]
#[must_use]
pub struct Signal<'m> {
    pub(super) builder: &'m Builder,
    pub(super) net: NetId,
    pub(super) width: u32,
    pub(super) signed: bool,
}

/// A [`Signal`], or an integer that stands for a constant one.
pub trait Operand<'m> {
    /// As a signal. An integer gets `other`'s width and sign if that holds it.
    fn beside(self, other: Signal<'m>) -> Signal<'m>;
}

impl<'m> Operand<'m> for Signal<'m> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

macro_rules! integer_operands {
    ($($t:ty)*) => {$(
        impl<'m> Operand<'m> for $t {
            fn beside(self, other: Signal<'m>) -> Signal<'m> {
                let number = other.builder.number(self as i128);
                let signed = number.signed || other.signed;
                number.resize(number.width_as(signed).max(other.width)).with_sign(signed)
            }
        }
    )*};
}
integer_operands!(i32 i64 i128 isize u32 u64 usize);

impl PartialEq for Signal<'_> {
    /// Whether they are the same net.
    fn eq(&self, other: &Self) -> bool {
        self.net == other.net
    }
}

impl<'m> Signal<'m> {
    /// The module that it belongs to.
    pub fn builder(self) -> &'m Builder {
        self.builder
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// Whether it is read in two's complement.
    pub fn is_signed(self) -> bool {
        self.signed
    }

    /// The same bits, read as signed or not.
    pub fn with_sign(self, signed: bool) -> Self {
        Self { signed, ..self }
    }

    /// Names the net, unless it has a name or is a constant. `name` must be an identifier.
    pub fn named(self, name: &str) -> Self {
        if self.value().is_none() {
            self.builder.name(self.net, name);
        }
        self
    }

    /// Its bits, if it is a constant.
    pub fn value(self) -> Option<u128> {
        self.builder.value(self.net)
    }

    fn driver(self) -> Driver {
        self.builder.driver(self.net)
    }

    /// The least and the greatest number that it can be, if they are small enough to tell.
    fn range(self) -> Option<(i128, i128)> {
        let span = (self.width < 127).then(|| 1i128 << self.width)?;
        let least = if self.signed { -span / 2 } else { 0 };
        let exact = self.value().map(|value| (value as i128 - least) % span + least);
        Some(exact.map_or((least, least + span - 1), |value| (value, value)))
    }

    fn is_ones(self) -> bool {
        self.width <= 128 && self.value() == Some(low_bits(u128::MAX, self.width))
    }

    fn width_as(self, signed: bool) -> u32 {
        self.width + u32::from(signed && !self.signed)
    }

    /// These bits, unsigned.
    pub fn bits(self, range: Range<u32>) -> Self {
        assert!(range.start < range.end && range.end <= self.width, "{range:?} of {}", self.width);
        let (m, Range { start, end }) = (self.builder, range);
        match self.driver() {
            _ if end - start == self.width => self.with_sign(false),
            Driver::Constant(value) => m.constant(value.unbounded_shr(start), end - start),
            Driver::Slice(whole, low) => m.net(whole).bits(low + start..low + end),
            Driver::Repeat(bit) => m.net(bit).repeat(end - start),
            Driver::Join(parts) => {
                let mut high = 0;
                m.join(parts.into_iter().map(|part| m.net(part)).filter_map(|part| {
                    let low = high;
                    high += part.width;
                    let (start, end) = (start.max(low), end.min(high));
                    (start < end).then(|| part.bits(start - low..end - low))
                }))
            }
            _ => m.shared(end - start, Driver::Slice(self.net, start)),
        }
    }

    /// One bit, counted from the lowest.
    pub fn bit(self, position: u32) -> Self {
        self.bits(position..position + 1)
    }

    /// The highest bit.
    pub fn top(self) -> Self {
        self.bit(self.width - 1)
    }

    /// The bits in groups of `width`, the lowest first.
    pub fn split(self, width: u32) -> Vec<Self> {
        let count = self.width / width;
        if count <= 64 {
            return (0..count).map(|part| self.bits(part * width..(part + 1) * width)).collect();
        }
        // Each slice of a concatenation looks through all its parts.
        let middle = count / 2 * width;
        [0..middle, middle..self.width].map(|half| self.bits(half).split(width)).concat()
    }

    /// One net for this and the bits `above` it, where that needs no concatenation.
    pub(super) fn merged_with(self, above: Self) -> Option<Self> {
        let width = self.width + above.width;
        match (self.driver(), above.driver()) {
            (Driver::Constant(low), Driver::Constant(high)) if width <= 128 || high == 0 => {
                Some(self.builder.constant(low | high.unbounded_shl(self.width), width))
            }
            (Driver::Slice(whole, low), Driver::Slice(same, high))
                if whole == same && low + self.width == high =>
            {
                Some(self.builder.net(whole).bits(low..low + width))
            }
            _ => None,
        }
    }

    /// `count` copies of a single bit.
    pub fn repeat(self, count: u32) -> Self {
        assert_eq!(self.width, 1, "only a bit is repeated");
        match self.value() {
            _ if count == 1 => self.with_sign(false),
            Some(bit) if bit == 0 || count <= 128 => {
                self.builder.constant(bit.wrapping_neg(), count)
            }
            _ => self.builder.shared(count, Driver::Repeat(self.net)),
        }
    }

    /// Extended by its sign, or cut to its low bits.
    pub fn resize(self, width: u32) -> Self {
        let resized = if width <= self.width {
            self.bits(0..width)
        } else {
            let fill = if self.signed { self.top() } else { self.builder.bit(false) };
            self.builder.join([self, fill.repeat(width - self.width)])
        };
        resized.with_sign(self.signed)
    }

    /// Times `2^count`, in that many more bits.
    pub fn scaled(self, count: u32) -> Self {
        let zeros = (count > 0).then(|| self.builder.constant(0, count));
        self.builder.join(zeros.into_iter().chain([self])).with_sign(self.signed)
    }

    /// Whether some bit is set.
    pub fn any(self) -> Self {
        match self.value() {
            Some(value) => self.builder.bit(value != 0),
            None if self.width == 1 => self.with_sign(false),
            None => self.builder.shared(1, Driver::Any(self.net)),
        }
    }

    /// Whether every bit is set.
    pub fn all(self) -> Self {
        match self.value() {
            Some(_) => self.builder.bit(self.is_ones()),
            None if self.width == 1 => self.with_sign(false),
            None => self.builder.shared(1, Driver::All(self.net)),
        }
    }

    fn binary(self, op: Binary, other: Self, width: u32) -> Self {
        self.builder.shared(width, Driver::Binary(op, self.net, other.net))
    }

    /// Both in the narrowest type that holds either.
    fn with_common_type(self, other: Self) -> [Self; 2] {
        let signed = self.signed || other.signed;
        let width = self.width_as(signed).max(other.width_as(signed));
        [self, other].map(|side| side.resize(width).with_sign(signed))
    }

    fn wrapping(self, op: Binary, other: Self) -> Self {
        let width = self.width.max(other.width);
        let [a, b] = [self, other].map(|side| side.resize(width));
        let result = match (op, a.value(), b.value()) {
            (_, Some(x), Some(y)) if width <= 128 => {
                let value = match op {
                    Binary::Add => x.wrapping_add(y),
                    Binary::Sub => x.wrapping_sub(y),
                    Binary::And => x & y,
                    Binary::Or => x | y,
                    _ => x ^ y,
                };
                self.builder.constant(value, width)
            }
            (_, Some(_), None) if op != Binary::Sub => b.wrapping(op, a),
            (Binary::And, _, Some(0)) => b,
            (_, _, Some(0)) => a,
            (Binary::And, ..) if b.is_ones() || a == b => a,
            (Binary::Or, ..) if b.is_ones() || a == b => b,
            _ => a.binary(op, b, width),
        };
        result.with_sign(self.signed || other.signed)
    }

    /// Whether the numbers are equal.
    pub fn equals(self, other: impl Operand<'m>) -> Self {
        let other = other.beside(self);
        let [a, b] = self.with_common_type(other);
        match self.range().zip(other.range()) {
            _ if a == b => self.builder.bit(true),
            Some((x, y)) if x.1 < y.0 || y.1 < x.0 => self.builder.bit(false),
            _ => a.binary(Binary::Equal, b, 1),
        }
    }

    /// Whether this number is the smaller.
    pub fn below(self, other: impl Operand<'m>) -> Self {
        let other = other.beside(self);
        let [a, b] = self.with_common_type(other);
        match self.range().zip(other.range()) {
            _ if a == b => self.builder.bit(false),
            Some((x, y)) if x.1 < y.0 || y.1 <= x.0 => self.builder.bit(x.1 < y.0),
            _ if a.signed && b.value() == Some(0) => a.top(),
            _ => a.binary(Binary::Less { signed: a.signed }, b, 1),
        }
    }

    /// Whether this number is not the smaller.
    pub fn at_least(self, other: impl Operand<'m>) -> Self {
        !self.below(other)
    }

    /// Shifted up within its width, by an unsigned count.
    pub fn shift_left(self, count: impl Operand<'m>) -> Self {
        let count = count.beside(self.builder.bit(false));
        match count.value() {
            Some(count) => self.scaled(count.min(self.width.into()) as u32).resize(self.width),
            None => self.binary(Binary::ShiftLeft, count, self.width).with_sign(self.signed),
        }
    }

    /// Shifted down by an unsigned count, and filled with its sign.
    pub fn shift_right(self, count: impl Operand<'m>) -> Self {
        let count = count.beside(self.builder.bit(false));
        let shifted = match count.value().map(|count| count.min(self.width.into()) as u32) {
            Some(count) => self.resize(self.width + count).bits(count..self.width + count),
            None => self.binary(Binary::ShiftRight { signed: self.signed }, count, self.width),
        };
        shifted.with_sign(self.signed)
    }

    /// `yes` if this bit is set, else `no`, in the wider one's width.
    pub fn mux(self, yes: Self, no: impl Operand<'m>) -> Self {
        assert_eq!(self.width, 1, "a condition is one bit");
        let no = no.beside(yes);
        let (width, signed) = (yes.width.max(no.width), yes.signed || no.signed);
        let [yes, no] = [yes, no].map(|arm| arm.resize(width));
        let chosen = match (self.driver(), yes.value(), no.value()) {
            _ if yes == no => yes,
            (Driver::Constant(0), ..) => no,
            (Driver::Constant(_), ..) => yes,
            (_, Some(1), _) if width == 1 => self | no,
            (_, Some(0), _) if width == 1 => !self & no,
            (_, _, Some(0)) if width == 1 => self & yes,
            (Driver::Not(opposite), ..) => self.builder.net(opposite).mux(no, yes),
            _ => self.builder.shared(width, Driver::Mux(self.net, yes.net, no.net)),
        };
        chosen.with_sign(signed)
    }

    /// The option at this unsigned position. A position beyond them gives any of them.
    pub fn pick(self, options: &[Self]) -> Self {
        let options: Vec<_> = options.iter().copied().map(Some).collect();
        self.pick_some(&options).expect("there is an option")
    }

    /// The same, where an option that is `None` is never wanted.
    pub fn pick_some(self, options: &[Option<Self>]) -> Option<Self> {
        if options.iter().all(|option| *option == options[0]) {
            return options[0];
        }
        let level = (options.len() - 1).ilog2();
        let (low, high) = options.split_at(1 << level);
        match (self.pick_some(low), self.pick_some(high).filter(|_| level < self.width)) {
            (Some(low), Some(high)) => Some(self.bit(level).mux(high, low)),
            (low, high) => low.or(high),
        }
    }

    fn registered(self, enable: Option<NetId>, reset: Option<u128>) -> Self {
        let driver = Driver::Register { next: Some(self.net), enable, reset };
        self.builder.shared(self.width, driver).with_sign(self.signed)
    }

    /// Its value `cycles` earlier. A reset does not clear the registers.
    pub fn delay(self, cycles: u32) -> Self {
        let cycles = if self.value().is_some() { 0 } else { cycles };
        (0..cycles).fold(self, |signal, _| signal.registered(None, None))
    }

    /// Its value `cycles` earlier, or 0 if there was a reset since. This is for valid bits.
    pub fn delay_cleared(self, cycles: u32) -> Self {
        let cycles = if self.value() == Some(0) { 0 } else { cycles };
        (0..cycles).fold(self, |signal, _| signal.registered(None, Some(0)))
    }

    /// Its value at the last clock edge at which `enable` was 1.
    pub fn sampled(self, enable: Self) -> Self {
        assert_eq!(enable.width, 1, "a condition is one bit");
        self.registered((enable.value() != Some(1)).then_some(enable.net), None)
    }
}

macro_rules! wrapping_operators {
    ($($name:ident $method:ident $op:ident;)*) => {$(
        impl<'m, Other: Operand<'m>> ops::$name<Other> for Signal<'m> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.wrapping(Binary::$op, other.beside(self))
            }
        }
    )*};
}
wrapping_operators! { Add add Add; Sub sub Sub; BitAnd bitand And; BitOr bitor Or; BitXor bitxor Xor; }

impl ops::Mul for Signal<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let signed = self.signed || other.signed;
        let [a, b] = [self, other].map(|side| side.resize(side.width_as(signed)));
        a.binary(Binary::Mul { signed }, b, a.width + b.width).with_sign(signed)
    }
}

impl ops::Not for Signal<'_> {
    type Output = Self;

    fn not(self) -> Self {
        let inverse = match self.driver() {
            Driver::Constant(value) if self.width <= 128 => {
                self.builder.constant(!value, self.width)
            }
            Driver::Not(inverse) => self.builder.net(inverse),
            _ => self.builder.shared(self.width, Driver::Not(self.net)),
        };
        inverse.with_sign(self.signed)
    }
}

impl ops::Neg for Signal<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.builder.constant(0, self.width) - self
    }
}
