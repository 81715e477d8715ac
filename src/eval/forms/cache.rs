//! Operands whose elements are each read many times.

use crate::{
    eval::{
        block::{Block, Strided},
        chain::Factors,
        copy::copy,
        cover::Fit,
        patch::Patch,
        run::{Run, block, block_fit},
        scratch::{Need, Scratch, Stores},
        tile::Held,
        write::{stage, stage_with_gaps},
    },
    form::{Cache, Form, Point, Region, Store, volume},
    shape::Rank,
};

impl<T: Copy, L: Rank> Store<T, L> {
    #[inline(always)]
    pub(in crate::eval) unsafe fn at(&self, point: Point<L>) -> T {
        // SAFETY: the point lies in the region that was stored (E1, E2).
        unsafe { *self.first.offset(self.offset.at(point)) }
    }

    #[inline(always)]
    pub(in crate::eval) fn matrix(&self, patch: &Patch<L>) -> Strided<T> {
        patch.in_memory(self.first, self.offset)
    }

    #[inline(always)]
    pub(in crate::eval) unsafe fn fill(&self, patch: &Patch<L>, out: Block<T>) {
        // SAFETY: passed on from the caller.
        unsafe { copy(self.matrix(patch), out.strided(), patch.rows, patch.cols) }
    }
}

/// The most elements that are kept of an operand that is only slow to read.
const LARGEST_CHEAP: usize = 1 << 18;

impl<F: Run> Run for Cache<F> {
    type Tile = Held<F::Elem>;

    fn factors(&mut self, plane: &Patch<F::Loops>, factors: &mut Factors<F::Elem>) -> Option<f64> {
        let inner = if const { F::FACTORS } { factors.list(&mut self.form, plane) } else { None };
        inner.or_else(|| factors.push(self, plane))
    }

    #[inline(always)]
    unsafe fn prepare(&mut self, region: &Region<F::Loops>, stores: &mut Stores) {
        // SAFETY: passed on from the caller; the store has room for the region (E2).
        unsafe {
            if const { Self::MAY_KEEP }
                && let once = (Region { reads: volume::<F::Loops>(region.counts()), ..*region })
                && region.reads > once.reads
                && (F::COSTLY || region.once().reads <= LARGEST_CHEAP)
                && let Some(first) = stores.reserve(region.once().reads)
            {
                if region.has_gaps() {
                    stage_with_gaps(&mut self.form, &once, first, stores);
                } else {
                    stage(&mut self.form, &once, first, stores);
                }
                self.store = Some(Store::new(first, once));
            } else {
                self.form.prepare(region, stores);
            }
        }
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<F::Loops>) -> F::Elem {
        // SAFETY: passed on from the caller.
        unsafe {
            match self.store() {
                Some(store) => store.at(point),
                None => self.form.at::<TINY>(point),
            }
        }
    }

    #[inline(always)]
    fn fit(&self, patch: &Patch<F::Loops>) -> Fit {
        // Whether pieces of a piecewise operand are stored must not decide where sums are cut.
        match if F::STORED || self.store().is_some() { self.stored(patch) } else { None } {
            Some(Strided { col_stride: 0, .. }) => Fit::all(patch, Need::NONE),
            stored => block_fit(patch, stored),
        }
    }

    #[inline(always)]
    unsafe fn tile(&self, patch: &Patch<F::Loops>, scratch: &mut Scratch) -> Held<F::Elem> {
        let holds = !self.probe(patch.across).moves;
        let patch = patch.sized(patch.rows, if holds { 1 } else { patch.cols });
        // SAFETY: passed on from the caller.
        unsafe {
            if const { !F::STORED } && holds && self.stored(&patch).is_none() {
                // One row of the held values is quicker to compute than a column of them.
                let values = block(self, &patch.transposed(), scratch);
                return Held::new(Block { row_stride: 1, ..values }, true);
            }
            Held::new(block(self, &patch, scratch), holds)
        }
    }

    #[inline(always)]
    fn stored(&self, patch: &Patch<F::Loops>) -> Option<Strided<F::Elem>> {
        match self.store() {
            Some(store) => Some(store.matrix(patch)),
            None => self.form.stored(patch),
        }
    }

    #[inline]
    unsafe fn fill(&self, patch: &Patch<F::Loops>, out: Block<F::Elem>) {
        // SAFETY: passed on from the caller.
        unsafe {
            match self.store() {
                Some(store) => store.fill(patch, out),
                None => self.form.fill(patch, out),
            }
        }
    }
}
