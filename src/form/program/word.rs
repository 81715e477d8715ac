//! A real number whose format is known only at run time.
//!
//! It is a [`Real`], so the operations of `element` apply to it and to its `Complex` unchanged.

use core::{cmp::Ordering, ops};

use num_complex::Complex;
use num_traits::{Num, One, Zero};

use crate::element::{CastTo, Element, Format, Number, Part, Real};

/// The format of the constants in generic code, which adopt that of the other operand.
const UNTYPED: Format = Format::Int { signed: false, bits: u32::MAX };

/// Whether a [`Word`] can have this format.
pub(super) fn is_known(format: Format) -> bool {
    match layout(format) {
        Some(Layout { bits, fraction, .. }) => (1..=128).contains(&bits) && fraction <= bits,
        None => matches!(format, Format::F16 | Format::BF16 | Format::F32 | Format::F64),
    }
}

/// An integer or fixed-point format.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub signed: bool,
    pub bits: u32,
    pub fraction: u32,
}

pub(super) fn layout(format: Format) -> Option<Layout> {
    match format {
        Format::Int { signed, bits } => Some(Layout { signed, bits, fraction: 0 }),
        Format::Fixed { signed, bits, fraction } => Some(Layout { signed, bits, fraction }),
        Format::Float { .. } => None,
    }
}

impl Layout {
    fn spare_bits(self) -> u32 {
        128u32.saturating_sub(self.bits)
    }

    fn shifted_down(self, raw: i128, by: u32) -> i128 {
        if self.signed { raw.unbounded_shr(by) } else { (raw as u128).unbounded_shr(by) as i128 }
    }

    fn wrapped(self, raw: i128) -> i128 {
        self.shifted_down(raw << self.spare_bits(), self.spare_bits())
    }

    /// A whole float as raw bits, with NaN as 0.
    fn saturated(self, whole: f64) -> i128 {
        let spare = self.spare_bits();
        if self.signed {
            (whole as i128).clamp(i128::MIN >> spare, i128::MAX >> spare)
        } else {
            (whole as u128).min(u128::MAX >> spare) as i128
        }
    }

    /// Whether `raw` is negative, and its magnitude.
    fn split(self, raw: i128) -> (bool, u128) {
        if self.signed { (raw < 0, raw.unsigned_abs()) } else { (false, raw as u128) }
    }

    /// The product, rounded down.
    fn product(self, a: i128, b: i128) -> i128 {
        let (low, mut high) = (a as u128).carrying_mul(b as u128, 0);
        for (sign, other) in [(a, b), (b, a)] {
            if self.signed && sign < 0 {
                high = high.wrapping_sub(other as u128);
            }
        }
        (low.unbounded_shr(self.fraction) | high.unbounded_shl(128 - self.fraction)) as i128
    }

    /// The quotient, rounded towards zero.
    fn quotient(self, a: i128, b: i128) -> Option<i128> {
        let ((a_negative, a), (b_negative, b)) = (self.split(a), self.split(b));
        let (mut quotient, mut rest) = (a.checked_div(b)?, a % b);
        for _ in 0..self.fraction {
            let fits = rest >= b - rest;
            rest = if fits { rest - (b - rest) } else { rest + rest };
            quotient = quotient << 1 | u128::from(fits);
        }
        Some(with_sign(a_negative != b_negative, quotient))
    }

    fn remainder(self, a: i128, b: i128) -> Option<i128> {
        let (negative, a) = self.split(a);
        Some(with_sign(negative, a.checked_rem(self.split(b).1)?))
    }

    /// The nearest `f64`, or with `to_odd` one that a second rounding takes to the nearest `f32`.
    fn to_float(self, raw: i128, to_odd: bool) -> f64 {
        let (negative, mut size) = self.split(raw);
        if to_odd {
            let last_kept = 1 << (128 - f64::MANTISSA_DIGITS).saturating_sub(size.leading_zeros());
            let dropped = size & (last_kept - 1);
            size = (size - dropped) | if dropped == 0 { 0 } else { last_kept };
        }
        libm::scalbn(if negative { -(size as f64) } else { size as f64 }, -(self.fraction as i32))
    }
}

fn with_sign(negative: bool, size: u128) -> i128 {
    if negative { size.wrapping_neg() as i128 } else { size as i128 }
}

/// The nearest value of a float format, ties to even.
fn rounded(value: f64, exponent: u32, fraction: u32) -> f64 {
    let greatest = (1 << (exponent - 1)) - 1;
    let last_place = libm::ilogb(value).clamp(1 - greatest, greatest) - fraction as i32;
    let value = libm::scalbn(libm::scalbn(value, -last_place).round_ties_even(), last_place);
    if value.abs() >= libm::scalbn(1.0, greatest + 1) { f64::INFINITY * value } else { value }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Word {
    pub format: Format,
    /// `None` after a division by zero.
    pub part: Option<Part>,
}

impl Word {
    /// `part`, wrapped or rounded into a format of its own kind.
    pub fn new(format: Format, part: Part) -> Self {
        let part = match (part, format, layout(format)) {
            (Part::Int(raw), _, Some(layout)) => Some(Part::Int(layout.wrapped(raw))),
            (Part::Float(value), Format::Float { exponent, fraction }, _) => {
                Some(Part::Float(rounded(value, exponent, fraction)))
            }
            _ => None,
        };
        Self { format, part }
    }

    /// `part`, if the format holds it exactly.
    pub fn exactly(format: Format, part: Part) -> Option<Self> {
        let word = is_known(format).then(|| Self::new(format, part))?;
        let is_nan = matches!(word.part, Some(Part::Float(value)) if value.is_nan());
        (word.part == Some(part) || is_nan).then_some(word)
    }

    pub const fn bit(set: bool) -> Self {
        Self { format: UNTYPED, part: Some(Part::Int(set as i128)) }
    }

    pub fn to_f64(self) -> f64 {
        match self.cast(Format::F64).part {
            Some(Part::Float(value)) => value,
            _ => f64::NAN,
        }
    }

    /// The conversion that [`RoundTo`](crate::element::RoundTo) describes, if neither is a float.
    pub fn round_to(self, format: Format) -> Option<Self> {
        let (Part::Int(raw), from, to) = (self.part?, layout(self.format)?, layout(format)?) else {
            return None;
        };
        let (negative, size) = from.split(raw);
        let dropped = from.fraction.saturating_sub(to.fraction);
        let (floor, rest) = (size.unbounded_shr(dropped), size.unbounded_shl(128 - dropped));
        let size = floor + u128::from((rest, floor & 1) > (1 << 127, 0));
        let most = u128::MAX >> to.spare_bits() >> u32::from(to.signed);
        let most = if negative { u128::from(to.signed) * most.wrapping_add(1) } else { most };
        let gained = to.fraction.saturating_sub(from.fraction);
        let size =
            if size > most.unbounded_shr(gained) { most } else { size.unbounded_shl(gained) };
        Some(Self::new(format, Part::Int(with_sign(negative, size))))
    }

    /// The conversion that [`CastTo`](CastTo) describes.
    pub fn cast(self, format: Format) -> Self {
        let part = match (self.part, layout(self.format), layout(format)) {
            _ if format == self.format => return self,
            (Some(Part::Int(raw)), Some(from), Some(to)) => {
                let raw = from.shifted_down(raw, from.fraction.saturating_sub(to.fraction));
                Part::Int(raw.unbounded_shl(to.fraction.saturating_sub(from.fraction)))
            }
            (Some(Part::Int(raw)), Some(from), None) => {
                Part::Float(from.to_float(raw, format == Format::F32))
            }
            (Some(Part::Float(value)), _, Some(to)) => Part::Int(to.saturated(match format {
                Format::Int { .. } => value,
                _ => libm::scalbn(value, to.fraction as i32).round_ties_even(),
            })),
            (Some(part), ..) => part,
            (None, ..) => return Self { format, part: None },
        };
        Self::new(format, part)
    }

    fn in_one_format(self, other: Self) -> (Self, Self) {
        let format = if self.format == UNTYPED { other.format } else { self.format };
        (self.cast(format), other.cast(format))
    }

    /// An `f64` has over twice the digits of the narrower floats, so rounding its result again
    /// gives the same as rounding the exact one.
    fn combine(
        self,
        other: Self,
        exact: impl Fn(Layout, i128, i128) -> Option<i128>,
        float: impl Fn(f64, f64) -> Option<f64>,
    ) -> Self {
        let (a, b) = self.in_one_format(other);
        let part = match (a.part, b.part, layout(a.format)) {
            (Some(Part::Int(a)), Some(Part::Int(b)), Some(layout)) => {
                exact(layout, a, b).map(Part::Int)
            }
            (Some(Part::Float(a)), Some(Part::Float(b)), _) => float(a, b).map(Part::Float),
            _ => None,
        };
        part.map_or(Self { part: None, ..a }, |part| Self::new(a.format, part))
    }

    /// `f` of the raw bits of two numbers that are not floats.
    pub fn bitwise(self, other: Self, f: impl Fn(i128, i128) -> i128) -> Self {
        self.combine(other, |_, a, b| Some(f(a, b)), |_, _| None)
    }

    /// The count wraps at the width, as in a release build.
    pub fn shifted(self, count: Self, up: bool) -> Self {
        let shift = |layout: Layout, raw: i128, count: i128| {
            let count = count.rem_euclid(layout.bits.into()) as u32;
            Some(if up { raw << count } else { layout.shifted_down(raw, count) })
        };
        self.combine(count, shift, |_, _| None)
    }

    /// `float` of a float, else `exact` of the word.
    fn map(self, float: fn(f64) -> f64, exact: fn(Self) -> Self) -> Self {
        match self.part {
            Some(Part::Float(value)) => Self::new(self.format, Part::Float(float(value))),
            _ => exact(self),
        }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident: $exact:expr;)*) => {$(
        impl ops::$name for Word {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.combine(other, $exact, |a, b| Some(ops::$name::$method(a, b)))
            }
        }
    )*};
}
operators! {
    Add add: |_, a, b| Some(a.wrapping_add(b));
    Sub sub: |_, a, b| Some(a.wrapping_sub(b));
    Mul mul: |layout, a, b| Some(layout.product(a, b));
    Div div: Layout::quotient;
    Rem rem: Layout::remainder;
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Word {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let (a, b) = self.in_one_format(*other);
        match (a.part?, b.part?) {
            (Part::Int(x), Part::Int(y)) if layout(a.format)?.signed => Some(x.cmp(&y)),
            (Part::Int(x), Part::Int(y)) => Some((x as u128).cmp(&(y as u128))),
            (Part::Float(x), Part::Float(y)) => x.partial_cmp(&y),
            _ => None,
        }
    }
}

impl Element for Word {}

impl Real for Word {
    const ZERO: Self = Self::bit(false);
    const LOWEST: Self = Self { format: Format::F64, part: Some(Part::Float(f64::NEG_INFINITY)) };
    const HIGHEST: Self = Self { format: Format::F64, part: Some(Part::Float(f64::INFINITY)) };
    type Sum = Self;
    type Dot = Self;

    fn to_sum(self) -> Self {
        self
    }

    fn wide_product(self, other: Self) -> Self {
        self * other
    }

    fn negated(self) -> Self {
        self.map(f64::negated, |word| Self::ZERO - word)
    }

    fn magnitude(self) -> Self {
        self.map(f64::magnitude, |word| if word < Self::ZERO { word.negated() } else { word })
    }

    fn complex_quotient(a: Complex<Self>, b: Complex<Self>) -> Complex<Self> {
        let format = b.re.format;
        match format {
            Format::F64 => from_floats(format, f64::complex_quotient(floats(a), floats(b))),
            Format::Float { .. } => {
                from_floats(format, f32::complex_quotient(floats(a), floats(b)))
            }
            _ => a.times(b.conjugate()).unscale(b.squared_norm()),
        }
    }
}

pub(super) fn floats<R: Real>(z: Complex<Word>) -> Complex<R>
where
    f64: CastTo<R>,
{
    CastTo::<Complex<R>>::cast_to(Complex::new(z.re.to_f64(), z.im.to_f64()))
}

pub(super) fn from_floats<R: Into<f64>>(format: Format, z: Complex<R>) -> Complex<Word> {
    let [re, im] = [z.re, z.im].map(|part| Word::new(format, Part::Float(part.into())));
    Complex::new(re, im)
}

impl Zero for Word {
    fn zero() -> Self {
        Self::ZERO
    }

    fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }
}

impl One for Word {
    fn one() -> Self {
        Self::bit(true)
    }
}

/// `Complex` needs this for its `One` and its remainder.
impl Num for Word {
    type FromStrRadixErr = core::num::ParseIntError;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        let format = Format::Int { signed: true, bits: i128::BITS };
        i128::from_str_radix(text, radix).map(|raw| Self::new(format, Part::Int(raw)))
    }
}
