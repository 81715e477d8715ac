//! Takes floats apart, and rounds results back into them.

use super::parts::{fit_sticky, normalise, shift_right_sticky, split_distance};
use crate::{
    model::{Subnormals, Type},
    netlist::Signal,
};

/// A float format, and what is done with its subnormals.
#[derive(Clone, Copy)]
pub struct Float {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    pub flushes: bool,
}

/// A number on its way through a unit. `nan` overrides `infinite`, which overrides `zero`, which
/// overrides the exponent and the significand.
#[derive(Clone, Copy)]
pub struct Number<'m> {
    pub negative: Signal<'m>,
    /// Biased and signed, with room to leave the format's range.
    pub exponent: Signal<'m>,
    /// Of any width, with the units' bit at the top.
    pub significand: Signal<'m>,
    pub zero: Signal<'m>,
    pub infinite: Signal<'m>,
    pub nan: Signal<'m>,
}

impl<'m> Number<'m> {
    /// The same number, `cycles` later.
    pub fn delay(self, cycles: u32) -> Self {
        Self {
            negative: self.negative.named("negative").delay(cycles),
            exponent: self.exponent.named("exponent").delay(cycles),
            significand: self.significand.named("significand").delay(cycles),
            zero: self.zero.named("zero").delay(cycles),
            infinite: self.infinite.named("infinite").delay(cycles),
            nan: self.nan.named("nan").delay(cycles),
        }
    }

    /// Shifts the significand's highest one to the top, in one cycle and part of the next.
    pub fn normalised(self) -> Self {
        self.zero.builder().comment("Shift the leading one to the top.");
        let (zeros, significand) = normalise(self.significand, self.significand);
        let x = self.delay(1);
        Self { exponent: x.exponent - zeros, significand, ..x }
    }

    /// Takes a significand that has a one in its top two bits, the lower of which is the units'
    /// bit, and normalises it.
    pub fn with_carry(self, wide: Signal<'m>) -> Self {
        wide.builder().comment("Normalise by at most one place.");
        let width = wide.width() - 1;
        let significand = wide.top().mux(fit_sticky(wide, width), wide.bits(0..width));
        Self { exponent: self.exponent + wide.top(), significand, ..self }
    }
}

impl Float {
    pub fn of(of: Type, subnormals: Subnormals) -> Option<Self> {
        let Type::Float { exponent, fraction } = of else { return None };
        let flushes = subnormals == Subnormals::Flush;
        Some(Self { exponent_bits: exponent, fraction_bits: fraction, flushes })
    }

    /// The significand's width, with its hidden bit.
    pub fn precision(self) -> u32 {
        self.fraction_bits + 1
    }

    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub fn fraction(self, x: Signal<'_>) -> Signal<'_> {
        x.bits(0..self.fraction_bits)
    }

    pub fn exponent(self, x: Signal<'_>) -> Signal<'_> {
        x.bits(self.fraction_bits..self.fraction_bits + self.exponent_bits)
    }

    /// All but the sign. Magnitudes are ordered as unsigned integers are.
    pub fn magnitude(self, x: Signal<'_>) -> Signal<'_> {
        x.bits(0..self.fraction_bits + self.exponent_bits)
    }

    pub fn is_nan(self, x: Signal<'_>) -> Signal<'_> {
        self.exponent(x).all() & self.fraction(x).any()
    }

    pub fn is_zero(self, x: Signal<'_>) -> Signal<'_> {
        !if self.flushes { self.exponent(x) } else { self.magnitude(x) }.any()
    }

    /// The fraction under its hidden bit. It means nothing for a number that is flushed.
    pub fn significand(self, x: Signal<'_>) -> Signal<'_> {
        let m = x.builder();
        m.join([self.fraction(x), m.bit(self.flushes) | self.exponent(x).any()])
    }

    /// The exponent that goes with [`significand`](Self::significand): 1 for a subnormal.
    pub fn scale(self, x: Signal<'_>) -> Signal<'_> {
        self.exponent(x) | !self.significand(x).top()
    }

    /// An exponent with room for a sum or a difference of two.
    pub fn widened(self, exponent: Signal<'_>) -> Signal<'_> {
        exponent.resize(self.exponent_bits + 2).with_sign(true)
    }

    /// The fields of `x`, with no delay. A subnormal stays as it is.
    pub fn fields(self, x: Signal<'_>) -> Number<'_> {
        Number {
            negative: x.top(),
            exponent: self.widened(self.exponent(x)),
            significand: self.significand(x),
            zero: self.is_zero(x),
            infinite: self.exponent(x).all(),
            nan: self.is_nan(x),
        }
    }

    /// `x` with a normal significand: at once if subnormals are flushed, else after two cycles.
    pub fn unpack(self, x: Signal<'_>) -> Number<'_> {
        if self.flushes {
            return self.fields(x);
        }
        Number { exponent: self.widened(self.scale(x)), ..self.fields(x) }.normalised().delay(1)
    }

    /// The float nearest to a normalised number of any size.
    pub fn round(self, x: Number<'_>) -> Signal<'_> {
        self.pack(if self.flushes { x } else { self.denormalise(x.delay(1)) })
    }

    /// Makes a number that is too small to be normal subnormal, in one cycle and part of the next.
    fn denormalise(self, x: Number<'_>) -> Number<'_> {
        let m = x.zero.builder();
        m.comment("A result below the normal range is shifted down to a subnormal.");
        let significand = fit_sticky(x.significand, self.precision() + 2);
        let tiny = x.exponent.top() | !x.exponent.any();
        let (distance, far) = split_distance(m.number(1) - x.exponent, significand.width());
        let distance = tiny.mux(distance, 0).delay(1).named("shortfall");
        let (exponent, zero) = ((!tiny).mux(x.exponent, 0), x.zero | tiny & far);
        let x = Number { exponent, significand, zero, ..x }.delay(1);
        let shifted = shift_right_sticky(x.significand, distance);
        Number { significand: fit_sticky(shifted, significand.width()), ..x }
    }

    /// Registers `x`, and rounds it in a second cycle. If subnormals are kept, one must come
    /// shifted, with the exponent 0.
    pub fn pack(self, x: Number<'_>) -> Signal<'_> {
        let m = x.zero.builder();
        // A flip-flop can be set or cleared for nothing, but not both: the exponent is cleared
        // here, and set in the next cycle.
        let exponent = x.exponent.resize(x.exponent.width().max(self.exponent_bits + 2));
        let zero = (x.zero | exponent.top()).named("vanishes");
        let excess = exponent.bits(self.exponent_bits..exponent.width() - 1).any();
        let x = Number {
            exponent: zero.mux(m.bit(false), exponent.bits(0..self.exponent_bits)),
            significand: fit_sticky(x.significand, self.precision() + 2),
            zero,
            infinite: x.infinite | !zero & excess,
            ..x
        }
        .delay(1);

        m.comment("Round to nearest, ties to even. A carry from the fraction raises the exponent.");
        let digits = x.significand;
        let saturates = (x.infinite | x.nan | x.exponent.all()).named("saturates");
        // Just below the normal range, IEEE 754 rounds up to the least normal number exactly when
        // the fraction is all ones. Adding one finds that case; the others are flushed.
        let tiny = (m.bit(self.flushes) & !x.exponent.any()).named("tiny");
        let up = !x.zero & (digits.bit(1) & (digits.bit(0) | digits.bit(2)) | tiny);
        let unrounded = m.join([digits.bits(2..self.precision() + 1), x.exponent]);
        let rounded = (unrounded + up.named("round_up")).named("rounded");
        let fraction =
            (!(saturates | x.zero | tiny)).mux(self.fraction(rounded), 0).named("fraction");
        let field =
            saturates.mux(m.constant(u128::MAX, self.exponent_bits), self.exponent(rounded));
        let payload = fraction.bits(0..self.fraction_bits - 1);
        m.join([payload, fraction.top() | x.nan, field, x.negative]).delay(1).named("result")
    }
}
