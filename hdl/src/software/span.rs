//! The values that an integer can take, so that code wraps only where it may have to.

use crate::model::{Primitive, Type, bounds};

/// Bounds on an integer, both included. One at an end of `i128` stands for no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub least: i128,
    pub greatest: i128,
}

/// What is known of a value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub kind: Type,
    pub span: Span,
    /// Whether it is a float that flushing would not change.
    pub is_flushed: bool,
}

impl Span {
    pub const ANY: Self = Self { least: i128::MIN, greatest: i128::MAX };

    pub fn new(least: impl TryInto<i128>, greatest: impl TryInto<i128>) -> Self {
        let least = least.try_into().unwrap_or(i128::MAX);
        Self { least, greatest: greatest.try_into().unwrap_or(i128::MAX) }
    }

    pub fn of(kind: Type) -> Self {
        match (kind, kind.extremes()) {
            (Type::Float { .. }, _) => Self::ANY,
            (Type::Int { signed: false, .. }, [_, greatest]) => Self::new(0, greatest),
            (_, [least, greatest]) => Self::new(kind.integer(least), kind.integer(greatest)),
        }
    }

    fn is_bounded(self) -> bool {
        self.least > i128::MIN && self.greatest < i128::MAX
    }

    pub fn single(self) -> Option<i128> {
        (self.is_bounded() && self.least == self.greatest).then_some(self.least)
    }

    pub fn contains(self, value: i128) -> bool {
        (self.least..=self.greatest).contains(&value)
    }

    pub fn fits(self, kind: Type) -> bool {
        self.is_bounded()
            && [self.least, self.greatest].iter().all(|&end| Self::of(kind).contains(end))
    }

    pub fn hull(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    /// The span of an operation's result on integers, before it is wrapped.
    pub fn exact(primitive: Primitive, operands: &[Self]) -> Self {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let truth = |always: bool, never: bool| Self::new(always, !never);
        let is_bounded = operands.iter().all(|operand| operand.is_bounded());
        match primitive {
            Primitive::Less => {
                truth(a.greatest < b.least, b.greatest < i128::MAX && a.least >= b.greatest)
            }
            Primitive::Equal => {
                truth(a.single().is_some() && a == b, a.greatest < b.least || b.greatest < a.least)
            }
            _ if !is_bounded => Self::ANY,
            Primitive::Select => operands[1].hull(b),
            _ => bounds::operation(primitive, (a.least, a.greatest), (b.least, b.greatest))
                .map_or(Self::ANY, |(least, greatest)| Self { least, greatest }),
        }
    }
}

impl Number {
    /// Any value of a type.
    pub fn any(kind: Type) -> Self {
        Self { kind, span: Span::of(kind), is_flushed: false }
    }

    /// A value in `exact`, wrapped into `kind`.
    pub fn wrapped(kind: Type, exact: Span) -> Self {
        let any = Self::any(kind);
        if !kind.is_float() && exact.fits(kind) { Self { span: exact, ..any } } else { any }
    }

    pub fn constant(kind: Type, bits: u128) -> Self {
        let span = match kind {
            Type::Float { fraction, exponent } => {
                let is_normal = bits >> fraction & ((1 << exponent) - 1) != 0;
                return Self {
                    is_flushed: is_normal || kind.float(bits) == 0.0,
                    ..Self::any(kind)
                };
            }
            Type::Int { signed: true, .. } => Span::new(kind.integer(bits), kind.integer(bits)),
            Type::Int { .. } => Span::new(bits, bits),
        };
        Self { span, ..Self::any(kind) }
    }

    /// Whether `kind` holds this integer whatever its value.
    pub fn fits(self, kind: Type) -> bool {
        let sign = u32::from(kind.is_signed() && !self.kind.is_signed());
        let is_wider = self.kind.bits() + sign <= kind.bits();
        self.span.fits(kind) || (is_wider && (kind.is_signed() || self.span.least >= 0))
    }
}
