//! Forms with no operands.

use super::{Affine, Form, Map, Point, Probe};
use crate::{
    array::View,
    element::Element,
    shape::{Rank, Shape},
};
use core::marker::PhantomData;
#[cfg(feature = "std")]
use {
    super::{
        Lowering,
        program::{Index, Source, Term, TermKind},
    },
    crate::element::Op,
};

/// Reads a view.
pub struct Load<'a, T, S: Shape, L: Rank> {
    pub view: View<'a, T, S>,
    /// Kept beside `offset` for programs, which index by axis.
    pub index: Map<L, S::Rank>,
    pub offset: Affine<L>,
}

impl<'a, T: Element, S: Shape, L: Rank> Load<'a, T, S, L> {
    #[inline]
    pub fn new(view: View<'a, T, S>, index: Map<L, S::Rank>) -> Self {
        Self { view, index, offset: index.offset(view.strides().as_ref()) }
    }
}

impl<T: Element, S: Shape, L: Rank> Form for Load<'_, T, S, L> {
    type Elem = T;
    type Loops = L;
    const STAGES: bool = false;
    const STORED: bool = true;

    #[inline]
    fn probe(&self, step: Point<L>) -> Probe {
        Probe::load(self.offset.along(step))
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let source = Source::Input(lowering.input(self.view));
        Term::new::<T>(TermKind::Load { source, index: self.index.lower(index) })
    }
}

/// One value everywhere.
pub struct Splat<T, L>(pub T, pub PhantomData<L>);

impl<T: Element, L: Rank> Form for Splat<T, L> {
    type Elem = T;
    type Loops = L;
    const STAGES: bool = false;

    #[inline]
    fn probe(&self, _: Point<L>) -> Probe {
        Probe::default()
    }

    #[cfg(feature = "std")]
    fn lower(&self, _: &[Index], _: &mut Lowering) -> Term {
        Term::constant(self.0)
    }
}

/// The index itself.
pub struct Iota<L: Rank>(pub Affine<L>);

impl<L: Rank> Form for Iota<L> {
    type Elem = usize;
    type Loops = L;
    const STAGES: bool = false;

    #[inline]
    fn probe(&self, step: Point<L>) -> Probe {
        Probe::default().moving_if(self.0.along(step) != 0)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], _: &mut Lowering) -> Term {
        Term::index(self.0.lower(index))
    }
}

/// `on` where two indices are equal, else `off`.
pub struct Diagonal<T, L: Rank> {
    pub row: Affine<L>,
    pub col: Affine<L>,
    pub on: T,
    pub off: T,
}

impl<T: Element, L: Rank> Form for Diagonal<T, L> {
    type Elem = T;
    type Loops = L;
    const STAGES: bool = false;

    #[inline]
    fn probe(&self, step: Point<L>) -> Probe {
        Iota(self.row).probe(step).and(Iota(self.col).probe(step))
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], _: &mut Lowering) -> Term {
        let places = [self.row, self.col].map(|place| Term::index(place.lower(index)));
        let equal = Term::apply::<bool>(Op::Eq, places);
        Term::apply::<T>(Op::Select, [equal, Term::constant(self.on), Term::constant(self.off)])
    }
}
