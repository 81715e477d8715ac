//! Symbolic index arithmetic, simplified as it is built.

use core::ops::{Add, Mul, Sub};
use std::{boxed::Box, vec, vec::Vec};

use super::{Loop, Term, TermKind};
use crate::{element::Op, form::affine::gcd};

/// `constant + Σ factor × atom`. `Data` is how a back end holds a position that is computed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Index<Data = Box<Term>> {
    /// The constant part.
    pub constant: isize,
    /// Distinct atoms, each with a factor other than 0.
    pub terms: Vec<(isize, Atom<Data>)>,
}

/// A part of an [`Index`] that is not a sum.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom<Data = Box<Term>> {
    /// The index of a loop.
    Loop(Loop),
    /// The quotient, rounded down.
    Div(Index<Data>, usize),
    /// The remainder, which is never negative.
    Mod(Index<Data>, usize),
    /// The nearest value in `0..extent`.
    Clamp(Index<Data>, usize),
    /// The value folded into `0..extent` at both ends, with period `2 × extent - 2`.
    Reflect(Index<Data>, usize),
    /// A `usize` computed from data, which must be less than the extent.
    Data(Data, usize),
}

impl<Data: Clone + PartialEq> Atom<Data> {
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

    /// The index inside it, unless it is a loop or data.
    pub fn operand(&self) -> Option<&Index<Data>> {
        match self {
            Self::Loop(_) | Self::Data(..) => None,
            Self::Div(index, _)
            | Self::Mod(index, _)
            | Self::Clamp(index, _)
            | Self::Reflect(index, _) => Some(index),
        }
    }
}

impl<Data> Default for Index<Data> {
    fn default() -> Self {
        Self::from(0)
    }
}

impl<Data> From<isize> for Index<Data> {
    fn from(constant: isize) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl<Data: Clone + PartialEq> From<Atom<Data>> for Index<Data> {
    fn from(atom: Atom<Data>) -> Self {
        match atom.range() {
            (least, greatest) if least == greatest => least.into(),
            _ => Self { constant: 0, terms: vec![(1, atom)] },
        }
    }
}

impl<Data> From<Loop> for Index<Data> {
    fn from(this: Loop) -> Self {
        Self { constant: 0, terms: vec![(1, Atom::Loop(this))] }
    }
}

impl<Data> Add<isize> for Index<Data> {
    type Output = Self;

    fn add(self, shift: isize) -> Self {
        Self { constant: self.constant.wrapping_add(shift), ..self }
    }
}

impl<Data: PartialEq> Add for Index<Data> {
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

impl<Data: PartialEq> Sub for Index<Data> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(other * -1)
    }
}

impl<Data> Mul<isize> for Index<Data> {
    type Output = Self;

    fn mul(self, by: isize) -> Self {
        let terms = self.terms.into_iter().map(|(factor, atom)| (factor.wrapping_mul(by), atom));
        Self {
            constant: self.constant.wrapping_mul(by),
            terms: terms.filter(|&(factor, _)| factor != 0).collect(),
        }
    }
}

impl<Data: Clone + PartialEq> Index<Data> {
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
        let slope = |atom: &Atom<Data>| match atom {
            Atom::Loop(this) => (*this == along).into(),
            Atom::Div(index, by) => index.slope(along) / *by as isize,
            Atom::Mod(index, by) => index.slope(along) % *by as isize,
            Atom::Clamp(index, _) | Atom::Reflect(index, _) => index.slope(along),
            Atom::Data(..) => 0,
        };
        self.terms.iter().map(|(factor, atom)| factor * slope(atom)).sum()
    }

    /// `constant + Σ factor × index`.
    pub fn combination(constant: isize, factors: &[isize], indices: &[Self]) -> Self {
        let used = factors.iter().zip(indices).filter(|&(&factor, _)| factor != 0);
        used.fold(constant.into(), |sum, (&factor, index)| sum + index.clone() * factor)
    }

    /// The quotient, rounded down, and the remainder.
    pub fn divide(self, by: usize) -> (Self, Self) {
        let divisor = by.max(1) as isize;
        let (whole, rest): (Vec<_>, Vec<_>) =
            self.terms.into_iter().partition(|(factor, _)| factor % divisor == 0);
        let terms = whole.into_iter().map(|(factor, atom)| (factor / divisor, atom)).collect();
        let rest = Self { constant: self.constant, terms: rest };
        let (least, greatest) = rest.range();
        let periods = least.div_euclid(divisor);
        let (quotient, rest) = (Self { constant: periods, terms }, rest + -periods * divisor);
        if periods == greatest.div_euclid(divisor) {
            return (quotient, rest);
        }
        // With `g` dividing everything else, the remainder by `g` passes through unchanged.
        let factors = rest.terms.iter().map(|(factor, _)| factor.unsigned_abs());
        let common = factors.fold(by, gcd);
        if common > 1 {
            let (coarse, fine) = rest.divide(common);
            let (more, remainder) = coarse.divide(by / common);
            return (quotient + more, remainder * common as isize + fine);
        }
        (quotient + Self::from(Atom::Div(rest.clone(), by)), Atom::Mod(rest, by).into())
    }

    /// The remainder, which is never negative.
    pub fn modulo(self, extent: usize) -> Self {
        self.divide(extent).1
    }

    /// The coordinates of this row-major position.
    pub fn unravel(mut self, dims: &[usize]) -> Vec<Self> {
        let mut index = vec![Self::default(); dims.len()];
        for axis in (1..dims.len()).rev() {
            (self, index[axis]) = self.divide(dims[axis]);
        }
        if let Some(first) = index.first_mut() {
            *first = self;
        }
        index
    }

    fn is_inside(&self, extent: usize) -> bool {
        let (least, greatest) = self.range();
        least >= 0 && greatest < extent as isize
    }

    /// The nearest value in `0..extent`.
    pub fn clamped(self, extent: usize) -> Self {
        match self.range() {
            _ if self.is_inside(extent) => self,
            (_, ..=0) => 0.into(),
            (least, _) if least >= extent as isize => (extent as isize - 1).into(),
            _ => Atom::Clamp(self, extent).into(),
        }
    }

    /// The value folded into `0..extent` at both ends.
    pub fn reflected(self, extent: usize) -> Self {
        if self.is_inside(extent) {
            self
        } else if self.terms.is_empty() {
            let period = (2 * extent as isize - 2).max(1);
            self.constant.rem_euclid(period).min((-self.constant).rem_euclid(period)).into()
        } else {
            Atom::Reflect(self, extent).into()
        }
    }

    /// The index with `leaf(atom)` in place of each atom that is a loop or data, simplified.
    pub fn substitute<New: Clone + PartialEq>(
        &self,
        leaf: &mut impl FnMut(&Atom<Data>) -> Index<New>,
    ) -> Index<New> {
        self.terms.iter().fold(self.constant.into(), |sum, (factor, atom)| {
            let value = match atom {
                Atom::Loop(_) | Atom::Data(..) => leaf(atom),
                Atom::Div(index, by) => index.substitute(leaf).divide(*by).0,
                Atom::Mod(index, by) => index.substitute(leaf).modulo(*by),
                Atom::Clamp(index, extent) => index.substitute(leaf).clamped(*extent),
                Atom::Reflect(index, extent) => index.substitute(leaf).reflected(*extent),
            };
            sum + value * *factor
        })
    }

    /// The atoms within it that are loops or data.
    pub fn leaves(&self) -> Vec<&Atom<Data>> {
        let atoms = self.terms.iter().map(|(_, atom)| atom);
        atoms.flat_map(|atom| atom.operand().map_or_else(|| vec![atom], Self::leaves)).collect()
    }
}

impl Index {
    /// Something that equals `count` modulo `period`.
    pub(crate) fn remainder(count: Term, period: usize) -> Self {
        if let TermKind::Index(index) = count.kind {
            return index;
        }
        let by = Term::constant(period.max(1));
        Self::computed(Term::apply::<usize>(Op::Rem, [count, by]), period)
    }

    pub(crate) fn computed(position: Term, extent: usize) -> Self {
        match position.kind {
            TermKind::Index(index) => index,
            _ => Atom::Data(Box::new(position), extent).into(),
        }
    }
}
