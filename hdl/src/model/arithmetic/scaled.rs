//! The quotient, modulus and square root of complex floats. Like the CPU's, whose every rounding
//! they repeat, they scale their operands so that nothing overflows needlessly.

use psiray::element::Format;

use super::real::{Arithmetic, Real};
use crate::model::Primitive::{Add, CopySign, Div, Mul, Neg, Or, Sqrt, Sub};

type Complex = [Real; 2];

/// Builds operations in `f32` or `f64`.
pub(super) struct Scaled<'g> {
    pub m: Arithmetic<'g>,
    pub format: Format,
}

impl Scaled<'_> {
    /// The greatest exponent, and the bits of the fraction.
    fn limits(&self) -> (i32, i32) {
        if self.format == Format::F64 { (1023, 52) } else { (127, 23) }
    }

    fn number(&mut self, value: f64) -> Real {
        self.m.float(self.format, value)
    }

    fn two_to(&mut self, exponent: i32) -> Real {
        self.number(f64::from_bits(((1023 + exponent) as u64) << 52))
    }

    fn is_infinite(&mut self, a: Real) -> Real {
        let (size, infinity) = (self.m.magnitude(a), self.number(f64::INFINITY));
        self.m.equal(size, infinity)
    }

    /// `value` where `condition` holds, else `otherwise`.
    fn unless(&mut self, condition: Real, value: f64, otherwise: Real) -> Real {
        let value = self.number(value);
        self.m.select(condition, value, otherwise)
    }

    fn times(&mut self, z: Complex, scale: Real) -> Complex {
        z.map(|part| self.m.of(Mul, &[part, scale]))
    }

    /// Two to the first or the second of `powers`, if the larger part of `z` is above two to the
    /// first of `limits` or below two to the second; else one.
    fn by_size(&mut self, z: Complex, limits: [i32; 2], powers: [i32; 2]) -> Real {
        let [a, b] = z.map(|part| self.m.magnitude(part));
        let first = self.m.less(b, a);
        let size = self.m.select(first, a, b);
        let [high, low, huge, tiny, one] =
            [limits[0], limits[1], powers[0], powers[1], 0].map(|power| self.two_to(power));
        let (is_huge, is_tiny) = (self.m.less(high, size), self.m.less(size, low));
        let unless_huge = self.m.select(is_tiny, tiny, one);
        self.m.select(is_huge, huge, unless_huge)
    }

    /// `z` scaled so that it can be squared, its modulus, and the `root`th root of the reciprocal
    /// of the scale.
    fn squarable(&mut self, z: Complex, root: i32) -> (Complex, Real, Real) {
        let limit = self.limits().0 * 3 / 8;
        let [scale, undo] = [-2 * limit, 2 * limit / root]
            .map(|power| self.by_size(z, [limit, -limit], [power, -power]));
        let z = self.times(z, scale);
        let squares = z.map(|part| self.m.of(Mul, &[part, part]));
        let norm = self.m.of(Add, &squares);
        (z, self.m.of(Sqrt, &[norm]), undo)
    }

    pub fn modulus(&mut self, z: Complex) -> Real {
        let (_, length, undo) = self.squarable(z, 1);
        let infinite = z.map(|part| self.is_infinite(part));
        let (infinite, length) = (self.m.of(Or, &infinite), self.m.of(Mul, &[length, undo]));
        self.unless(infinite, f64::INFINITY, length)
    }

    pub fn square_root(&mut self, z: Complex) -> Complex {
        let ([re, _], length, undo) = self.squarable(z, 2);
        let (infinite, [zero, half]) =
            (z.map(|part| self.is_infinite(part)), [0.0, 0.5].map(|value| self.number(value)));
        let [re, im] = [re, z[1]].map(|part| self.m.magnitude(part));
        let major = self.m.of(Add, &[length, re]);
        let major = self.m.of(Mul, &[major, half]);
        let major = self.m.of(Sqrt, &[major]);
        let major = self.m.of(Mul, &[major, undo]);
        let major = self.unless(infinite[0], f64::INFINITY, major);
        let (is_zero, twice) = (self.m.equal(major, zero), self.m.of(Add, &[major, major]));
        let minor = self.m.of(Div, &[im, twice]);
        let minor = self.unless(is_zero, 0.0, minor);
        let [major, minor] =
            [major, minor].map(|part| self.unless(infinite[1], f64::INFINITY, part));
        let left = self.m.less(z[0], zero);
        let (re, im) = (self.m.select(left, minor, major), self.m.select(left, major, minor));
        [re, self.m.of(CopySign, &[im, z[1]])]
    }

    /// By Smith's method.
    pub fn quotient(&mut self, a: Complex, b: Complex) -> Complex {
        let (greatest, fraction) = self.limits();
        let limits = [greatest - 1, 1 - greatest + fraction];
        let [scale_a, scale_b] = [a, b].map(|z| self.by_size(z, limits, [-2, 2 * fraction]));
        let undo_a = self.by_size(a, limits, [2, -2 * fraction]);
        let (a, b) = (self.times(a, scale_a), self.times(b, scale_b));

        // Multiplying both by -i puts the divisor's larger part first.
        let sizes = b.map(|part| self.m.magnitude(part));
        let turn = self.m.less(sizes[0], sizes[1]);
        let [[re, im], [major, minor]] = [a, b].map(|[re, im]| {
            let opposite = self.m.of(Neg, &[re]);
            [self.m.select(turn, im, re), self.m.select(turn, opposite, im)]
        });
        let is_infinite = self.is_infinite(minor);
        let minor = self.unless(is_infinite, 0.0, minor);
        let slope = self.m.of(Div, &[minor, major]);

        let (size, zero) = (self.m.of(Add, &sizes), self.number(0.0));
        let is_zero = self.m.equal(size, zero);
        let sums = [(zero, Add, major, minor), (re, Add, re, im), (im, Sub, im, re)];
        let [divisor, re, im] = sums.map(|(if_zero, primitive, first, second)| {
            let second = self.m.of(Mul, &[second, slope]);
            let sum = self.m.of(primitive, &[first, second]);
            self.m.select(is_zero, if_zero, sum)
        });
        let (quotient, scale) = (
            [re, im].map(|part| self.m.of(Div, &[part, divisor])),
            self.m.of(Mul, &[undo_a, scale_b]),
        );
        self.times(quotient, scale)
    }
}
