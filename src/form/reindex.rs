//! Forms that change only how their operand is addressed.

use core::marker::PhantomData;

use super::{Form, Map, Point, Probe, Sparse};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};
use crate::shape::{Axis, Rank};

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
    const STAGES: bool = F::STAGES;
    const REUSES: bool = F::REUSES;
    const FACTORS: bool = F::FACTORS;
    const PIECEWISE: bool = F::PIECEWISE;
    const SPARSE: bool = F::SPARSE;

    #[inline(always)]
    fn sparse(&self) -> Option<Sparse<'_, F::Elem, L>> {
        self.form.sparse().map(|sparse| sparse.of(&self.map))
    }

    #[inline(always)]
    fn probe(&self, step: Point<L>) -> Probe {
        self.form.probe(self.map.along(step))
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        self.form.lower(&self.map.lower(index), lowering)
    }
}

/// The same elements as its operand. If `Axis` is the last of `R`, the operand is probably stored
/// backwards, so each row is fetched from its far end and reversed in registers. That makes the
/// stride of -1 a constant of the loop.
pub struct Mirror<F, Axis, R>(pub F, pub PhantomData<(Axis, R)>);

/// Whether a [`Mirror`] is of the last axis, so that its vector loop runs backwards.
pub trait Flips {
    const FLIPS: bool;
}

impl<A: Axis, R: Rank> Flips for (A, R) {
    const FLIPS: bool = A::NUMBER == -1 || A::NUMBER + 1 == R::N as isize;
}

impl<F: Form, A: Axis, R: Rank> Form for Mirror<F, A, R> {
    type Elem = F::Elem;
    type Loops = F::Loops;
    const COSTLY: bool = F::COSTLY;
    const STORED: bool = F::STORED;
    const STAGES: bool = F::STAGES;
    const REUSES: bool = F::REUSES;
    const FACTORS: bool = F::FACTORS;
    const PIECEWISE: bool = F::PIECEWISE;
    const SPARSE: bool = F::SPARSE;

    #[inline(always)]
    fn sparse(&self) -> Option<Sparse<'_, F::Elem, F::Loops>> {
        self.0.sparse()
    }

    #[inline(always)]
    fn probe(&self, step: Point<F::Loops>) -> Probe {
        let probe = self.0.probe(step);
        Probe { backward: if <(A, R)>::FLIPS { -probe.backward } else { probe.backward }, ..probe }
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        self.0.lower(index, lowering)
    }
}

/// Reads its operand further along `axis` by `count`, a form of rank 0, less whole periods.
pub struct Shifted<Count, F: Form> {
    pub count: Count,
    pub axis: usize,
    pub period: usize,
    /// Its map is the identity until the count has been evaluated.
    pub form: Reindex<F::Loops, F>,
}

impl<Count: Form<Elem = usize>, F: Form> Form for Shifted<Count, F> {
    type Elem = F::Elem;
    type Loops = F::Loops;
    const COSTLY: bool = F::COSTLY;
    const STAGES: bool = F::STAGES || Count::STAGES;
    const PIECEWISE: bool = F::PIECEWISE;

    #[inline(always)]
    fn probe(&self, step: Point<F::Loops>) -> Probe {
        self.form.probe(step)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let mut index = index.to_vec();
        index[self.axis] = index[self.axis].clone()
            + Index::remainder(self.count.lower(&[], lowering), self.period);
        self.form.form.lower(&index, lowering)
    }
}
