//! The outer loops of an assignment, which are compiled once for all forms.

use core::{borrow::Borrow, marker::PhantomData};

use super::{Assign, Destination, weighted};
use crate::{
    element::Element,
    eval::{
        block::{Block, Strided},
        copy::copy,
        cover::{Cutting, chunks},
        patch::Patch,
        run::Run,
        scratch::Need,
        threads,
    },
    form::{Map, Nest, Point, Probe, Region, unit},
    shape::Rank,
};

pub struct Job<F, Owner, How> {
    pub owner: Owner,
    pub how: How,
    pub form: PhantomData<F>,
}

/// An assignment with its form's type hidden, so that the outer loops are compiled once.
pub trait Patches<Slot, L: Rank> {
    fn probe(&self, step: Point<L>) -> Probe;

    unsafe fn assign(&self, patch: &Patch<L>, out: Block<Slot>);
}

impl<F: Run, Owner: Borrow<F>, How: Assign<F>> Patches<How::Slot, F::Loops> for Job<F, Owner, How> {
    fn probe(&self, step: Point<F::Loops>) -> Probe {
        self.owner.borrow().probe(step)
    }

    unsafe fn assign(&self, patch: &Patch<F::Loops>, out: Block<How::Slot>) {
        // SAFETY: passed on from the caller.
        unsafe { self.how.assign(self.owner.borrow(), patch, out) }
    }
}

/// An assignment of the points that a map gives.
pub struct Spaced<'a, Slot, L: Rank>(pub &'a dyn Patches<Slot, L>, pub Map<L, L>);

impl<Slot, L: Rank> Patches<Slot, L> for Spaced<'_, Slot, L> {
    fn probe(&self, step: Point<L>) -> Probe {
        self.0.probe(self.1.along(step))
    }

    unsafe fn assign(&self, patch: &Patch<L>, out: Block<Slot>) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.assign(&patch.mapped(&self.1), out) }
    }
}

/// How a nest is written.
#[derive(Clone, Copy, Default)]
pub struct Ways {
    /// Whether the destination's old values are used.
    pub reads: bool,
    /// Whether short rows may be run as long columns.
    pub turns: bool,
    pub parallel: bool,
}

#[inline(never)]
pub unsafe fn write_nest<T: Element, L: Rank>(
    job: &dyn Patches<T, L>,
    ways: Ways,
    region: Region<L>,
    out: Destination<T, L>,
) {
    let probe = &|step| job.probe(step);
    let nest =
        Nest::<L>::writing(region.first, region.dims().as_ref(), out.strides.as_ref(), probe)
            .across_batch();
    let nest = if ways.turns { nest.down_short_rows(probe) } else { nest };
    let write_share = |nest: &Nest<L>| {
        let (row_stride, col_stride) = (nest.down().stride, nest.across().stride);
        nest.for_each(2, &mut |origin, offset| {
            let out = Strided { first: out.first.wrapping_offset(offset), row_stride, col_stride };
            // SAFETY: the nest covers the region (E1, E3).
            unsafe { write_patch(job, ways.reads, &Patch::innermost(nest, origin), out) }
        });
    };
    if !ways.parallel {
        return write_share(&nest);
    }
    let across = job.probe(unit::<L>(nest.across().axis));
    // A product's kernel does many operations a cycle, and packs an operand again for each share.
    let (shares, work) = match across.sides {
        0 => (4 * threads::count(true), weighted::<T>(across.work)),
        _ => (threads::count(true), across.work.div_ceil(4)),
    };
    // SAFETY: passed on from the caller.
    unsafe {
        threads::share(&nest, if threads::count(true) > 1 { shares } else { 1 }, work, &write_share)
    }
}

/// A destination whose rows have gaps is written through scratch space.
unsafe fn write_patch<T: Element, L: Rank>(
    job: &dyn Patches<T, L>,
    reads: bool,
    patch: &Patch<L>,
    out: Strided<T>,
) {
    // SAFETY: passed on from the caller; each chunk has its own scratch block.
    unsafe {
        if let Some(out) = out.block(patch.cols) {
            return job.assign(patch, out);
        }
        let cutting = Cutting::suiting::<T>(job.probe(patch.down), job.probe(patch.across));
        chunks([patch.rows, patch.cols], cutting, Need::block::<T>(), &mut |rect, mut scratch| {
            let (block, out) = (scratch.block(rect.rows, rect.cols), out.from(rect.row, rect.col));
            if reads {
                copy(out, block.strided(), rect.rows, rect.cols);
            }
            job.assign(&patch.part(rect), block);
            copy(block.strided(), out, rect.rows, rect.cols);
        });
    }
}
