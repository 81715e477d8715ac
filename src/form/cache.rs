//! The form of an operand whose elements may each be read many times.

use super::{Affine, Form, Point, Probe, Region, Sparse};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};
use crate::shape::{Layout, Rank, RowMajor};

/// A region of a form, evaluated into memory in row-major order. The points in its gaps have
/// places too, which are never touched, so that offsets stay affine.
pub struct Store<T, L: Rank> {
    /// The region's first element. Null when an evaluation is only being explained.
    pub first: *mut T,
    pub region: Region<L>,
    pub offset: Affine<L>,
}

impl<T, L: Rank> Store<T, L> {
    #[inline]
    pub fn new(first: *mut T, region: Region<L>) -> Self {
        let mut offset = Affine::<L>::default();
        RowMajor.strides(region.dims().as_ref(), offset.slopes.as_mut());
        offset.offset = offset.along(region.first).wrapping_neg();
        Self { first, region, offset }
    }
}

/// Its operand, evaluated once beforehand if it is costly and is in fact read more than once.
/// Otherwise it is evaluated a block at a time, and only once for rows or columns that repeat.
pub struct Cache<F: Form> {
    pub form: F,
    pub store: Option<Store<F::Elem, F::Loops>>,
}

impl<F: Form> Cache<F> {
    /// Whether the operand is slow to read again: a Kronecker product is read in short pieces.
    pub const MAY_KEEP: bool = F::COSTLY || F::FACTORS;

    #[inline(always)]
    pub fn store(&self) -> Option<&Store<F::Elem, F::Loops>> {
        if Self::STAGES { self.store.as_ref() } else { None }
    }
}

impl<F: Form> Form for Cache<F> {
    type Elem = F::Elem;
    type Loops = F::Loops;
    const COSTLY: bool = F::COSTLY;
    const STORED: bool = F::STORED;
    const STAGES: bool = Self::MAY_KEEP || F::STAGES;
    const REUSES: bool = true;
    const FACTORS: bool = F::FACTORS;
    const SPARSE: bool = F::SPARSE;

    #[inline(always)]
    fn sparse(&self) -> Option<Sparse<'_, F::Elem, F::Loops>> {
        self.form.sparse()
    }

    #[inline(always)]
    fn probe(&self, step: Point<F::Loops>) -> Probe {
        match self.store() {
            Some(store) => Probe::load(store.offset.along(step)),
            None => self.form.probe(step),
        }
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        match self.store() {
            Some(store) => lowering.staged::<F::Elem, F>(&self.form, &store.region, None, index),
            None => self.form.lower(index, lowering),
        }
    }
}
