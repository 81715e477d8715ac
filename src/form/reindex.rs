//! Forms that change only how their operand is addressed.

use core::marker::PhantomData;

use super::{Form, Map, Point, Probe};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};
use crate::shape::Rank;

/// Reads a form that has loops of its own.
pub struct Reindex<L: Rank, F: Form> {
    pub map: Map<L, F::Loops>,
    pub form: F,
}

impl<L: Rank, F: Form> Form for Reindex<L, F> {
    type Elem = F::Elem;
    type Loops = L;
    const COSTLY: bool = F::COSTLY;
    const STORED: bool = F::STORED;
    const PIECEWISE: bool = F::PIECEWISE;

    #[inline(always)]
    fn probe(&self, step: Point<L>) -> Probe {
        self.form.probe(self.map.along(step))
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        self.form.lower(&self.map.lower(index), lowering)
    }
}

/// The same elements as its operand. If `AXIS` is the last of `R`, the operand is probably stored
/// backwards, so each row is fetched from its far end and reversed in registers. That makes the
/// stride of -1 a constant of the loop.
pub struct Mirror<F, Axis, R>(pub F, pub PhantomData<(Axis, R)>);

impl<F: Form, Axis: crate::shape::Axis, R: Rank> Mirror<F, Axis, R> {
    pub const FLIPS: bool = Axis::NUMBER == -1 || Axis::NUMBER + 1 == R::N as isize;

    /// The operand's direction for rows that run along `step`.
    #[inline(always)]
    pub fn direction(step: Point<F::Loops>) -> Point<F::Loops> {
        if Self::FLIPS { F::Loops::each(|k| step[k].wrapping_neg()) } else { step }
    }
}

impl<F: Form, Axis: crate::shape::Axis, R: Rank> Form for Mirror<F, Axis, R> {
    type Elem = F::Elem;
    type Loops = F::Loops;
    const COSTLY: bool = F::COSTLY;
    const STORED: bool = F::STORED && !Self::FLIPS;
    const PIECEWISE: bool = F::PIECEWISE;

    #[inline(always)]
    fn probe(&self, step: Point<F::Loops>) -> Probe {
        self.0.probe(Self::direction(step))
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        self.0.lower(index, lowering)
    }
}
