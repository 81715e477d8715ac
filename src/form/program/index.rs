//! Symbolic index arithmetic, simplified as it is built.

use core::ops::{Add, Mul};
use std::{boxed::Box, vec, vec::Vec};

use super::{Loop, Term, TermKind};

/// `constant + Σ factor × atom`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Index {
    /// The constant part.
    pub constant: isize,
    /// Distinct atoms, each with a factor other than 0.
    pub terms: Vec<(isize, Atom)>,
}

/// A part of an [`Index`] that is not a sum.
#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    /// The index of a loop.
    Loop(Loop),
    /// The quotient, rounded down.
    Div(Index, usize),
    /// The remainder, which is never negative.
    Mod(Index, usize),
    /// The nearest value in `0..extent`.
    Clamp(Index, usize),
    /// The value folded into `0..extent` at both ends, with period `2 × extent - 2`.
    Reflect(Index, usize),
    /// A `usize` computed from data, which must be less than the extent.
    Data(Box<Term>, usize),
}

impl Atom {
    /// Bounds on the value, both included.
    pub fn range(&self) -> (isize, isize) {
        match self {
            Self::Div(index, by) => {
                let (least, greatest) = index.range();
                (least.div_euclid(*by as isize), greatest.div_euclid(*by as isize))
            }
            Self::Loop(Loop { extent, .. })
            | Self::Mod(_, extent)
            | Self::Clamp(_, extent)
            | Self::Reflect(_, extent)
            | Self::Data(_, extent) => (0, extent.saturating_sub(1) as isize),
        }
    }
}

impl From<Atom> for Index {
    fn from(atom: Atom) -> Self {
        match atom.range() {
            (least, greatest) if least == greatest => Self::default() + least,
            _ => Self { constant: 0, terms: vec![(1, atom)] },
        }
    }
}

impl From<Loop> for Index {
    fn from(this: Loop) -> Self {
        Self { constant: 0, terms: vec![(1, Atom::Loop(this))] }
    }
}

impl Add<isize> for Index {
    type Output = Self;

    fn add(self, shift: isize) -> Self {
        Self { constant: self.constant.wrapping_add(shift), ..self }
    }
}

impl Add for Index {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        for (factor, atom) in other.terms {
            match self.terms.iter_mut().find(|(_, known)| *known == atom) {
                Some((total, _)) => *total = total.wrapping_add(factor),
                None => self.terms.push((factor, atom)),
            }
        }
        self.terms.retain(|&(factor, _)| factor != 0);
        self + other.constant
    }
}

impl Mul<isize> for Index {
    type Output = Self;

    fn mul(self, by: isize) -> Self {
        let terms = self.terms.into_iter().map(|(factor, atom)| (factor.wrapping_mul(by), atom));
        Self {
            constant: self.constant.wrapping_mul(by),
            terms: terms.filter(|&(factor, _)| factor != 0).collect(),
        }
    }
}

impl Index {
    /// Bounds on the value over all steps of the loops, both included.
    pub fn range(&self) -> (isize, isize) {
        self.terms.iter().fold(
            (self.constant, self.constant),
            |(least, greatest), (factor, atom)| {
                let (a, b) = atom.range();
                let (a, b) = (a.saturating_mul(*factor), b.saturating_mul(*factor));
                (least.saturating_add(a.min(b)), greatest.saturating_add(a.max(b)))
            },
        )
    }

    /// The change for one step of a loop, away from any wrap or edge.
    pub fn slope(&self, along: Loop) -> isize {
        let slope = |atom: &Atom| match atom {
            Atom::Loop(this) => (*this == along).into(),
            Atom::Div(index, by) => index.slope(along) / *by as isize,
            Atom::Mod(index, by) => index.slope(along) % *by as isize,
            Atom::Clamp(index, _) | Atom::Reflect(index, _) => index.slope(along),
            Atom::Data(..) => 0,
        };
        self.terms.iter().map(|(factor, atom)| factor * slope(atom)).sum()
    }

    pub(crate) fn combination(constant: isize, factors: &[isize], indices: &[Self]) -> Self {
        let used = factors.iter().zip(indices).filter(|&(&factor, _)| factor != 0);
        used.fold(Self::default() + constant, |sum, (&factor, index)| sum + index.clone() * factor)
    }

    /// The quotient, rounded down, and the remainder.
    fn divide(self, by: usize) -> (Self, Self) {
        let divisor = by.max(1) as isize;
        let (whole, rest): (Vec<_>, Vec<_>) =
            self.terms.into_iter().partition(|(factor, _)| factor % divisor == 0);
        let terms = whole.into_iter().map(|(factor, atom)| (factor / divisor, atom)).collect();
        let rest = Self { constant: self.constant, terms: rest };
        let (least, greatest) = rest.range();
        let periods = least.div_euclid(divisor);
        let (quotient, rest) = (Self { constant: periods, terms }, rest + -periods * divisor);
        if periods == greatest.div_euclid(divisor) {
            (quotient, rest)
        } else {
            (quotient + Self::from(Atom::Div(rest.clone(), by)), Atom::Mod(rest, by).into())
        }
    }

    pub(crate) fn modulo(self, extent: usize) -> Self {
        self.divide(extent).1
    }

    /// The coordinates of this row-major position.
    pub(crate) fn unravel(mut self, dims: &[usize]) -> Vec<Self> {
        let mut index = vec![Self::default(); dims.len()];
        for axis in (1..dims.len()).rev() {
            (self, index[axis]) = self.divide(dims[axis]);
        }
        if let Some(first) = index.first_mut() {
            *first = self;
        }
        index
    }

    fn unless_inside(self, extent: usize, atom: fn(Self, usize) -> Atom) -> Self {
        let (least, greatest) = self.range();
        if least >= 0 && greatest < extent as isize { self } else { atom(self, extent).into() }
    }

    pub(crate) fn clamped(self, extent: usize) -> Self {
        self.unless_inside(extent, Atom::Clamp)
    }

    pub(crate) fn reflected(self, extent: usize) -> Self {
        self.unless_inside(extent, Atom::Reflect)
    }

    /// Something that equals `count` modulo `period`.
    pub(crate) fn remainder(count: Term, period: usize) -> Self {
        use crate::element::{Element, Op};
        if let TermKind::Index(index) = count.kind {
            return index;
        }
        let by = Term::new::<usize>(TermKind::Constant(period.max(1).to_scalar()));
        Self::computed(
            Term::new::<usize>(TermKind::Apply { op: Op::Rem, operands: vec![count, by] }),
            period,
        )
    }

    pub(crate) fn computed(position: Term, extent: usize) -> Self {
        match position.kind {
            TermKind::Index(index) => index,
            _ => Atom::Data(Box::new(position), extent).into(),
        }
    }
}
