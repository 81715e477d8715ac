//! Operations on real numbers: integers, fixed-point numbers and floats.

use psiray::element::{ElementType, Format, Op};

use crate::{
    Error, Result,
    model::{Graph, NodeId, Primitive, Rounding, Type},
};

/// A real number. A truth value is a one-bit integer.
#[derive(Clone, Copy)]
pub struct Real {
    pub format: Format,
    pub node: NodeId,
}

const TRUTH: Format = Format::Int { signed: false, bits: 1 };

pub fn format_of(element: ElementType) -> Format {
    match element {
        ElementType::Real(format) | ElementType::Complex(format) => format,
        _ => TRUTH,
    }
}

fn fraction_of(format: Format) -> u32 {
    if let Format::Fixed { fraction, .. } = format { fraction } else { 0 }
}

/// Builds operations on reals.
pub struct Arithmetic<'g>(pub &'g mut Graph);

impl Arithmetic<'_> {
    pub fn make(&mut self, primitive: Primitive, format: Format, operands: &[Real]) -> Real {
        let operands: Vec<_> = operands.iter().map(|operand| operand.node).collect();
        Real { format, node: self.0.apply(primitive, Type::of(format), &operands) }
    }

    /// An operation whose result has its first operand's format.
    pub fn of(&mut self, primitive: Primitive, operands: &[Real]) -> Real {
        self.make(primitive, operands[0].format, operands)
    }

    pub fn whole(&mut self, format: Format, value: i128) -> Real {
        self.raw(format, value.unbounded_shl(fraction_of(format)))
    }

    pub fn float(&mut self, format: Format, value: f64) -> Real {
        let kind = Type::of(format);
        Real { format, node: self.0.constant(kind, kind.round(value)) }
    }

    pub fn select(&mut self, condition: Real, yes: Real, no: Real) -> Real {
        self.make(Primitive::Select, yes.format, &[condition, yes, no])
    }

    pub fn not(&mut self, a: Real) -> Real {
        let ones = Real { node: self.0.whole(Type::of(a.format), -1), ..a };
        self.of(Primitive::Xor, &[a, ones])
    }

    pub fn less(&mut self, a: Real, b: Real) -> Real {
        self.make(Primitive::Less, TRUTH, &[a, b])
    }

    pub fn equal(&mut self, a: Real, b: Real) -> Real {
        self.make(Primitive::Equal, TRUTH, &[a, b])
    }

    fn at_most(&mut self, a: Real, b: Real) -> Real {
        if Type::of(a.format).is_float() {
            return self.make(Primitive::LessOrEqual, TRUTH, &[a, b]);
        }
        let greater = self.less(b, a);
        self.not(greater)
    }

    pub fn is_nan(&mut self, a: Real) -> Real {
        if !Type::of(a.format).is_float() {
            return self.whole(TRUTH, 0);
        }
        let ordered = self.equal(a, a);
        self.not(ordered)
    }

    /// `a`, or `b` if that is NaN or `beyond` holds.
    fn extreme(&mut self, beyond: Real, a: Real, b: Real) -> Real {
        let nan = Type::of(b.format).is_float().then(|| self.is_nan(b));
        let take = nan.map_or(beyond, |nan| self.of(Primitive::Or, &[beyond, nan]));
        self.select(take, b, a)
    }

    pub fn magnitude(&mut self, a: Real) -> Real {
        let zero = self.whole(a.format, 0);
        if Type::of(a.format).is_float() {
            return self.of(Primitive::CopySign, &[a, zero]);
        }
        let (negative, opposite) = (self.less(a, zero), self.of(Primitive::Neg, &[a]));
        self.select(negative, opposite, a)
    }

    /// An integer or fixed-point number with the binary point of `to`, rounded down.
    fn rescaled(&mut self, a: Real, to: Format) -> Real {
        let (from, fraction) = (fraction_of(a.format), fraction_of(to));
        if from == fraction {
            return self.make(Primitive::Convert, to, &[a]);
        }
        let count =
            self.whole(Format::Int { signed: false, bits: 8 }, from.abs_diff(fraction).into());
        let shift = if from < fraction { Primitive::ShiftLeft } else { Primitive::ShiftRight };
        self.make(shift, to, &[a, count])
    }

    fn raw(&mut self, format: Format, raw: i128) -> Real {
        Real { format, node: self.0.whole(Type::of(format), raw) }
    }

    /// `a` with at most so many bits after the point, to nearest, ties to even.
    fn rounded(&mut self, a: Real, fraction: u32) -> Real {
        let (kind, dropped) = (Type::of(a.format), fraction_of(a.format).saturating_sub(fraction));
        if dropped == 0 {
            return a;
        }
        let coarse = Format::Fixed { signed: kind.is_signed(), bits: kind.bits(), fraction };
        let floor = self.rescaled(a, coarse);
        let rest =
            self.make(Primitive::Convert, Format::Int { signed: false, bits: dropped }, &[a]);
        let half = self.raw(rest.format, 1 << (dropped - 1));
        let (is_above, is_tie) = (self.less(half, rest), self.equal(half, rest));
        let is_odd = self.make(Primitive::Convert, TRUTH, &[floor]);
        let is_odd_tie = self.of(Primitive::And, &[is_tie, is_odd]);
        let is_up = self.of(Primitive::Or, &[is_above, is_odd_tie]);
        let carry = self.make(Primitive::Convert, coarse, &[is_up]);
        self.of(Primitive::Add, &[floor, carry])
    }

    /// `a` in a format with no fewer bits after the point, or that format's nearest limit.
    fn saturated(&mut self, a: Real, to: Format) -> Real {
        let sizes = |kind: Type| {
            let most = u128::MAX >> (128 - kind.bits()) >> u32::from(kind.is_signed());
            [most, if kind.is_signed() { most + 1 } else { 0 }]
        };
        let (own, [above, below]) = (sizes(Type::of(a.format)), sizes(Type::of(to)));
        let gained = fraction_of(to) - fraction_of(a.format);
        let [high, low] = [above, below].map(|size| size.unbounded_shr(gained));
        let mut value = self.rescaled(a, to);
        if high < own[0] {
            let (bound, limit) = (self.raw(a.format, high as i128), self.raw(to, above as i128));
            let is_beyond = self.less(bound, a);
            value = self.select(is_beyond, limit, value);
        }
        if low < own[1] {
            let bound = self.raw(a.format, low.wrapping_neg() as i128);
            let (is_beyond, limit) =
                (self.less(a, bound), self.raw(to, below.wrapping_neg() as i128));
            value = self.select(is_beyond, limit, value);
        }
        value
    }

    /// `a` in a float format, times `2^power`.
    fn scaled_float(&mut self, a: Real, format: Format, power: i32) -> Real {
        let (a, scale) = (self.make(Primitive::Convert, format, &[a]), 2f64.powi(power));
        let scale = self.float(format, scale);
        if power == 0 { a } else { self.of(Primitive::Mul, &[a, scale]) }
    }

    pub fn cast(&mut self, a: Real, to: Format) -> Real {
        let (from, into) = (Type::of(a.format), Type::of(to));
        let fraction = fraction_of(a.format).max(fraction_of(to));
        let holds =
            |float: Format| float == Format::F64 || (float == Format::F32 && fraction < 127);
        let converted = match (from.is_float(), into.is_float()) {
            (false, false) => return self.rescaled(a, to),
            // A 16-bit float is rounded from an `f64`, as on the CPU.
            (false, true) if fraction > 0 || (from.bits() > 53 && !holds(to)) => {
                self.scaled_float(a, if holds(to) { to } else { Format::F64 }, -(fraction as i32))
            }
            (true, false) if matches!(to, Format::Fixed { .. }) => {
                let wide =
                    [a.format, Format::F32, Format::F64].into_iter().find(|&float| holds(float));
                let scaled = self.scaled_float(a, wide.unwrap_or(Format::F64), fraction as i32);
                self.of(Primitive::Whole(Rounding::Nearest), &[scaled])
            }
            _ => a,
        };
        self.make(Primitive::Convert, to, &[converted])
    }

    /// The format that holds `extra` more bits after the point than `a` has.
    fn finer(a: Real, extra: u32) -> Result<Format> {
        let (kind, fraction) = (Type::of(a.format), fraction_of(a.format) + extra);
        let format =
            Format::Fixed { signed: kind.is_signed(), bits: kind.bits() + extra, fraction };
        (kind.bits() + extra <= 128).then_some(format).ok_or_else(|| {
            let what = format!("a product or quotient of {}, which needs over 128 bits", a.format);
            Error::unsupported(what, "`cast` the operands to a narrower type first")
        })
    }

    pub fn product(&mut self, a: Real, b: Real, to: Format) -> Result<Real> {
        let dropped = (2 * fraction_of(a.format)).saturating_sub(fraction_of(to));
        if Type::of(to).is_float() {
            let [a, b] = [a, b].map(|factor| self.cast(factor, to));
            Ok(self.of(Primitive::Mul, &[a, b]))
        } else if dropped == 0 {
            Ok(self.make(Primitive::Mul, to, &[a, b]))
        } else {
            let exact = Self::finer(Real { format: to, ..a }, dropped)?;
            let exact = self.make(Primitive::Mul, exact, &[a, b]);
            Ok(self.rescaled(exact, to))
        }
    }

    pub fn quotient(&mut self, a: Real, b: Real) -> Result<Real> {
        let dividend = match fraction_of(a.format) {
            0 => a,
            fraction => self.rescaled(a, Self::finer(a, fraction)?),
        };
        Ok(self.make(Primitive::Div, a.format, &[dividend, b]))
    }

    fn sign(&mut self, a: Real) -> Real {
        let [zero, one, minus_one] = [0, 1, -1].map(|value| self.whole(a.format, value));
        let (positive, negative) = (self.less(zero, a), self.less(a, zero));
        let unless_negative = self.select(positive, one, a);
        self.select(negative, minus_one, unless_negative)
    }

    /// The count wraps at the width, as in a release build.
    fn shift(&mut self, primitive: Primitive, a: Real, count: Real) -> Real {
        let bits = Type::of(a.format).bits().ilog2();
        let count = self.make(Primitive::Convert, Format::Int { signed: false, bits }, &[count]);
        self.of(primitive, &[a, count])
    }

    /// `None` if there is no circuit for it.
    pub fn real(&mut self, op: Op, operands: &[Real], to: Format) -> Result<Option<Real>> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let is_float = Type::of(a.format).is_float();
        Ok(Some(match op {
            Op::Add => self.of(Primitive::Add, operands),
            Op::Sub => self.of(Primitive::Sub, operands),
            Op::Mul | Op::MulConj | Op::NormSqr => self.product(a, b, to)?,
            Op::Div => self.quotient(a, b)?,
            Op::Rem if !is_float => self.of(Primitive::Rem, operands),
            Op::Neg => self.of(Primitive::Neg, operands),
            Op::And => self.of(Primitive::And, operands),
            Op::Or => self.of(Primitive::Or, operands),
            Op::Xor => self.of(Primitive::Xor, operands),
            Op::Not => self.not(a),
            Op::Shl => self.shift(Primitive::ShiftLeft, a, b),
            Op::Shr => self.shift(Primitive::ShiftRight, a, b),
            Op::Eq => self.equal(a, b),
            Op::Ne => {
                let equal = self.equal(a, b);
                self.not(equal)
            }
            Op::Lt => self.less(a, b),
            Op::Gt => self.less(b, a),
            Op::Le => self.at_most(a, b),
            Op::Ge => self.at_most(b, a),
            Op::Min | Op::Max => {
                let beyond = if op == Op::Min { self.less(b, a) } else { self.less(a, b) };
                self.extreme(beyond, a, b)
            }
            Op::Abs => self.magnitude(a),
            Op::Conj | Op::Re => a,
            Op::Im => self.whole(to, 0),
            Op::Sign => self.sign(a),
            Op::IsNan => self.is_nan(a),
            Op::IsFinite if is_float => {
                let (size, infinity) = (self.magnitude(a), self.float(a.format, f64::INFINITY));
                self.less(size, infinity)
            }
            Op::IsFinite => self.whole(TRUTH, 1),
            Op::Sqrt if is_float => self.of(Primitive::Sqrt, operands),
            Op::Floor if is_float => self.of(Primitive::Whole(Rounding::Down), operands),
            Op::Ceil if is_float => self.of(Primitive::Whole(Rounding::Up), operands),
            Op::Round if is_float => self.of(Primitive::Whole(Rounding::Nearest), operands),
            Op::Cast => self.cast(a, to),
            Op::RoundTo if !is_float && !Type::of(to).is_float() => {
                let rounded = self.rounded(a, fraction_of(to));
                self.saturated(rounded, to)
            }
            _ => return Ok(None),
        }))
    }

    /// Whether the value `a` at the position `i` comes before `b` at `j`. NaN beats any number if
    /// `nan_first`, and loses otherwise; ties go by position.
    pub fn precedes(
        &mut self,
        [a, i]: [Real; 2],
        [b, j]: [Real; 2],
        rising: bool,
        nan_first: bool,
    ) -> Real {
        let mut beats = |a, b| {
            let beyond = if rising { self.less(a, b) } else { self.less(b, a) };
            let (nan, number) = if nan_first { (a, b) } else { (b, a) };
            let (nan, other) = (self.is_nan(nan), self.is_nan(number));
            let number = self.not(other);
            let only_nan = self.of(Primitive::And, &[nan, number]);
            self.of(Primitive::Or, &[beyond, only_nan])
        };
        let (wins, loses) = (beats(a, b), beats(b, a));
        let (holds, earlier) = (self.not(loses), self.less(i, j));
        let by_position = self.of(Primitive::And, &[holds, earlier]);
        self.of(Primitive::Or, &[wins, by_position])
    }
}
