//! Evaluating a form into memory.

mod nest;
pub mod plain;
pub mod rows;
#[cfg(feature = "alloc")]
pub mod scatter;
pub mod unzip;

use core::{borrow::Borrow, marker::PhantomData};

use self::{
    nest::{Job, Patches, Spaced, Ways, write_nest},
    plain::{suits_plain_loops, write_plain},
    rows::{Overwrite, Put, Update, put_rows},
};
use super::{
    block::Block,
    copy::Stream,
    patch::Patch,
    run::{Run, merged_direction, put},
    scratch::{Scratch, Stores},
    threads,
};
use crate::{
    element::{Binary, Element},
    form::{Nest, Point, Region, Store, are_short_rows, unit},
    shape::Rank,
};

/// Where a region is written: the place of its first point, and the stride of each loop.
pub struct Destination<T, L: Rank> {
    pub first: *mut T,
    pub strides: Point<L>,
    /// Whether the extents are constants.
    pub is_fixed: bool,
    /// Whether the memory has been in use. A new page comes from the system through the cache, so
    /// bypassing that pays only beside many operands.
    pub is_reused: bool,
}

impl<T, L: Rank> Destination<T, L> {
    /// All of `region` in row-major order.
    #[inline(always)]
    pub fn dense(first: *mut T, region: &Region<L>) -> Self {
        Self {
            first,
            strides: Store::new(first, *region).offset.slopes,
            is_fixed: false,
            is_reused: false,
        }
    }

    #[inline(always)]
    pub fn is_dense(&self, region: &Region<L>) -> bool {
        let (dense, dims) = (Self::dense(self.first, region), region.dims());
        (0..L::N).all(|k| self.strides[k] == dense.strides[k] || dims[k] == 1)
    }
}

/// A [`Put`] that can take a whole patch.
pub trait Assign<F: Run>: Put<F::Elem> {
    unsafe fn assign(self, form: &F, patch: &Patch<F::Loops>, out: Block<Self::Slot>);
}

impl<F: Run> Assign<F> for Overwrite {
    #[inline(always)]
    unsafe fn assign(self, form: &F, patch: &Patch<F::Loops>, out: Block<F::Elem>) {
        // SAFETY: passed on from the caller.
        unsafe { form.fill(patch, out) }
    }
}

impl<F: Run, Slot: Element, Operation: Binary<Slot, F::Elem, Output = Slot>> Assign<F>
    for Update<Operation, Slot>
{
    #[inline(always)]
    unsafe fn assign(self, form: &F, patch: &Patch<F::Loops>, out: Block<Slot>) {
        // SAFETY: passed on from the caller.
        unsafe { put(form, self, patch, out) }
    }
}

/// Prepares a form and writes `region` of it in row-major order.
///
/// # Safety
/// The region lies inside the form's extents (E1), and `out` has room for it (E2, E3).
#[inline]
pub unsafe fn stage<F: Run>(
    form: &mut F,
    region: &Region<F::Loops>,
    out: *mut F::Elem,
    stores: &mut Stores,
) {
    // SAFETY: passed on from the caller.
    unsafe {
        if F::DELIVERS && !stores.is_dry() && form.deliver(region, out, stores) {
            return;
        }
        form.prepare(region, stores);
        if !stores.is_dry() {
            write::<F, _>(
                &*form,
                Overwrite,
                region,
                Destination::dense(out, region),
                stores.parallel,
            );
        }
    }
}

/// [`stage`] for a region with gaps, which are left untouched in `out`.
#[inline(never)]
pub unsafe fn stage_with_gaps<F: Run>(
    form: &mut F,
    region: &Region<F::Loops>,
    out: *mut F::Elem,
    stores: &mut Stores,
) {
    // SAFETY: passed on from the caller; the loops reach just the region's points (E1, E2).
    unsafe {
        form.prepare(region, stores);
        if !stores.is_dry() {
            let job = Job::<F, &F, _> { owner: &*form, how: Overwrite, form: PhantomData };
            let points = region.points();
            let strides = Store::new(out, *region).offset.of(&points).slopes;
            let out = Destination { first: out, strides, is_fixed: false, is_reused: false };
            let all = Region::whole(region.counts().as_ref());
            let ways = Ways { parallel: stores.parallel, ..Ways::default() };
            write_nest(&Spaced(&job, points), ways, all, out);
        }
    }
}

/// Writes `region` of a prepared form.
///
/// # Safety
/// As for [`Run`]; if `parallel`, the form is `Sync`.
#[cfg_attr(optimised, inline(always))]
pub unsafe fn write<F: Run, How: Assign<F>>(
    owner: impl Borrow<F>,
    how: How,
    region: &Region<F::Loops>,
    out: Destination<How::Slot, F::Loops>,
    parallel: bool,
) {
    let (form, dims, origin): (&F, _, _) = (owner.borrow(), region.dims(), region.first);
    let (rank, size) = (F::Loops::N, region.once().reads);
    if const { F::Loops::N == 0 } {
        // SAFETY: the point is the region (E1, E3).
        return unsafe { out.first.write(how.merged(out.first, form.at::<false>(origin))) };
    }
    let work = form.probe(F::Loops::splat(0)).work;
    let parallel = parallel && threads::is_worth_sharing(size, weighted::<How::Slot>(work));
    // A region that is one patch needs no nest, and one whose operands lie ready no pieces.
    let patch = match merged_direction(form, 0, dims.as_ref()) {
        _ if parallel || out.strides[rank - 1] != 1 || rank > 1 && dims[rank - 1] == 1 => None,
        Some(across) if out.is_dense(region) => Some(Patch::row(origin, across, size)),
        _ if rank == 2 && dims[0] > 1 => {
            Some(Patch::new(origin, [0, 1].map(unit::<F::Loops>), [dims[0], dims[rank - 1]]))
        }
        _ => None,
    };
    let is_direct = const { !F::PIECEWISE }
        && matches!(&patch, Some(patch) if form.fit(patch).is_direct(patch));
    if suits_plain_loops::<How::Slot>(size, work, out.is_fixed, is_direct) {
        // SAFETY: passed on from the caller.
        return unsafe { write_plain(form, how, region, out) };
    }
    let turns = turns::<F, How::Slot>(form, dims);
    let bytes = size.saturating_mul(size_of::<How::Slot>());
    let patch = patch.filter(|patch| !(turns && are_short_rows(patch.rows, patch.cols)));
    // These have stores that do not first fetch the line: `memcpy`, and `Stream`.
    let is_long = !How::READS
        && patch.is_some_and(|patch| patch.rows == 1)
        && (F::STORED && bytes >= 2048 || (out.is_reused || work >= 4) && Stream::suits(bytes));
    let block = Block { first: out.first, row_stride: out.strides[0] };
    // SAFETY: the patch is the region (E1, E3), and a direct one needs no scratch space (E2).
    unsafe {
        if const { !F::PIECEWISE }
            && let Some(patch) = patch
            && is_direct
            && !is_long
        {
            let tile = form.tile(&patch, &mut { Scratch::EMPTY });
            return put_rows::<F::Loops, _, _>(tile, how, block, patch.rows, patch.cols);
        }
        // Moving the form here leaves it in registers on the paths above.
        let job = Job { owner, how, form: PhantomData };
        match patch {
            Some(patch) => job.assign(&{ patch }, block),
            None => write_nest(&job, Ways { reads: How::READS, turns, parallel }, *region, out),
        }
    }
}

/// Whether short rows of `T` may be run as long columns. Copies and kernels have their own ways with
/// them, a row can be a vector by itself, and rows that only a seam keeps apart join in each piece.
#[cfg_attr(optimised, inline(always))]
fn turns<F: Run, T>(form: &F, dims: <F::Loops as Rank>::Each<usize>) -> bool {
    let last = F::Loops::N.saturating_sub(1);
    if F::STORED || F::COSTLY || last == 0 || dims[last] >= 4 || dims[last] * size_of::<T>() >= 16 {
        return false;
    }
    let next_row = form.probe(Nest::<F::Loops>::carry(last - 1, last, dims[last]));
    !F::PIECEWISE || next_row.distance > 0 || form.probe(unit::<F::Loops>(last)).seams
}

/// The operations in an element that takes `work` and is stored, counted on four-byte elements.
#[inline(always)]
fn weighted<T>(work: usize) -> usize {
    work.saturating_add(1).saturating_mul(size_of::<T>().clamp(2, 8)) / 4
}
