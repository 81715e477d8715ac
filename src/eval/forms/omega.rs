//! Running a function on each cell of its operands.

use core::cell::Cell as Shared;
use std::vec;

use crate::{
    eval::{
        block::{Block, Rect, Strided},
        cover::Fit,
        few::is_cheap,
        hint::elsewhere,
        patch::Patch,
        run::{Run, block_fit, reads_its_form, tile_is_block},
        scratch::{Scratch, Stores},
        threads,
        write::stage,
    },
    form::{Cache, Cell, Cells, Form, Nest, Omega, Point, Region, Store, Visit, for_points},
    shape::Rank,
};

/// An `omega` whose function is running on this thread. A cell cannot borrow from it, because the
/// function's result type could not then be inferred; so cells look it up.
struct Running {
    id: usize,
    operands: [*mut (); 2],
    outer: *const Running,
}

impl Drop for Running {
    #[inline]
    fn drop(&mut self) {
        RUNNING.set(self.outer);
    }
}

std::thread_local! {
    static RUNNING: Shared<*const Running> = const { Shared::new(core::ptr::null()) };
    /// The lowest `id` among the sample cells that have been read. An enclosing `omega` has a lower
    /// one than those that its function makes.
    static SAMPLE_READ: Shared<usize> = const { Shared::new(usize::MAX) };
}

/// What `work` returns, and whether it read a sample cell of the `omega` called `id`.
#[inline(always)]
pub fn watch_reads<R>(id: usize, work: impl FnOnce() -> R) -> (R, bool) {
    let before = SAMPLE_READ.replace(usize::MAX);
    let (result, read) = (work(), SAMPLE_READ.get());
    SAMPLE_READ.set(before.min(read));
    (result, read <= id)
}

fn staged_operand(id: usize, operand: usize) -> Option<*mut ()> {
    // SAFETY: an entry is listed only while it lives (E2).
    let entry = |running: *const Running| unsafe { running.as_ref() };
    let mut all = core::iter::successors(entry(RUNNING.get()), |running| entry(running.outer));
    all.find(|running| running.id == id)
        .map(|running| running.operands[operand])
        .filter(|first| !first.is_null())
}

impl<L: Rank, F: Run> Run for Cell<L, F> {
    type Tile = <Cache<F> as Run>::Tile;
    reads_its_form!();

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, region: &Region<L>, stores: &mut Stores) {
        let all = Region::whole(self.dims.as_ref());
        // SAFETY: a cell that is read lies in its operand (E1), which a store holds whole (E2).
        unsafe {
            if stores.is_dry() {
                return self.form.form.prepare(&all, stores);
            } else if self.visit != Visit::Real {
                assert!(
                    self.visit == Visit::Sample,
                    "omega: the function reads its cell to find its result's shape, and there are no cells"
                );
                SAMPLE_READ.set(SAMPLE_READ.get().min(self.id));
            }
            if const { F::COSTLY || F::STAGES }
                && let Some(first) = staged_operand(self.id, self.operand)
            {
                self.form.form.store = Some(Store::new(first.cast(), all));
            } else {
                self.form.prepare(region, stores);
            }
        }
    }
}

type CellLoops<C> = <<C as Cells>::Result as Form>::Loops;

/// Evaluates a whole operand, if each cell would otherwise repeat work.
#[cfg_attr(optimised, inline(always))]
unsafe fn staged<F: Run>(
    (mut form, dims): (F, <F::Loops as Rank>::Each<usize>),
    recurs: bool,
    stores: &mut Stores,
) -> *mut () {
    let all = Region::whole(dims.as_ref());
    if const { F::STAGES || F::COSTLY }
        && (F::STAGES || recurs)
        && all.reads > 0
        && let Some(first) = stores.reserve(all.reads)
    {
        // SAFETY: the store has room for the operand (E1, E2).
        unsafe { stage(&mut form, &all, first, stores) };
        return first.cast();
    }
    core::ptr::null_mut()
}

impl<C: Cells<Result: Run, Left: Run, Right: Run>, L: Rank> Omega<C, L> {
    #[inline(always)]
    fn in_cell(point: Point<L>) -> Point<CellLoops<C>> {
        CellLoops::<C>::each(|k| point[Self::FRAME + k])
    }

    #[inline(always)]
    fn cell_region(region: &Region<L>) -> Region<CellLoops<C>> {
        Region::between(Self::in_cell(region.first), Self::in_cell(region.last))
    }

    /// Lets the cells that `work` reads find this `omega`.
    #[inline(always)]
    fn while_running<R>(&self, work: impl FnOnce() -> R) -> R {
        // Such operands are never staged, so nothing looks for them.
        if const { is_cheap::<C::Left>() && is_cheap::<C::Right>() } {
            return work();
        }
        let running = Running { id: self.id, operands: self.operands, outer: RUNNING.get() };
        RUNNING.set(&raw const running);
        work()
    }

    /// Gives `work` the function's result for the cell that holds `point`.
    #[cfg_attr(optimised, inline(always))]
    fn visit<R>(&self, point: Point<L>, work: impl FnOnce(C::Result, &mut Stores) -> R) -> R {
        self.while_running(
            #[inline(always)]
            || {
                let result = self.cells.result(&point.as_ref()[..Self::FRAME], Visit::Real);
                Stores::with::<C::Result, _>(
                    false,
                    #[inline(always)]
                    |stores| work(result, stores),
                )
            },
        )
    }

    #[inline(always)]
    unsafe fn stage_operands(&mut self, stores: &mut Stores) {
        // SAFETY: passed on from the caller.
        self.operands = unsafe {
            [
                staged(self.cells.left(), self.recurs[0], stores),
                staged(self.cells.right(), self.recurs[1], stores),
            ]
        };
    }

    /// Writes `region` in row-major order, calling the function once for each cell.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn write_cells(
        &mut self,
        region: &Region<L>,
        out: *mut <Self as Form>::Elem,
        parallel: bool,
    ) {
        /// The largest cell that is done sooner than a vector loop could be set up for it.
        const SMALL: usize = 48;
        let cell = Self::cell_region(region);
        let frame = L::each(|k| if k < Self::FRAME { region.dims()[k] } else { 1 });
        let is_small = const { is_cheap::<C::Result>() } && cell.reads <= SMALL;
        // SAFETY: each cell is its own part of the region (E1, E3).
        unsafe {
            if !is_small || parallel && threads::is_worth_sharing(region.once().reads, Self::WORK) {
                return elsewhere(self, |this| {
                    this.share_cells(&{ *region }, frame, out, parallel)
                });
            }
            // The frame's loops go innermost, where they are plain ones.
            let (mut next, planes) = (out, L::each(|k| frame[(k + Self::FRAME) % L::N]));
            for_points::<L>(
                L::splat(0),
                0,
                planes.as_ref(),
                #[inline(always)]
                |steps| {
                    let skipped = L::N - Self::FRAME;
                    let point = L::each(|k| region.first[k] + steps[(k + skipped) % L::N]);
                    self.write_small_cell(point, &cell, next);
                    next = next.add(cell.reads);
                },
            );
        }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn write_small_cell(
        &self,
        point: Point<L>,
        cell: &Region<CellLoops<C>>,
        out: *mut <Self as Form>::Elem,
    ) {
        let offset = Store::new(out, *cell).offset;
        // SAFETY: passed on from the caller.
        self.visit(
            point,
            #[inline(always)]
            |mut form, stores| unsafe {
                form.prepare(cell, stores);
                for_points::<CellLoops<C>>(
                    cell.first,
                    0,
                    cell.dims().as_ref(),
                    #[inline(always)]
                    |point| out.offset(offset.at(point)).write(form.at::<true>(point)),
                )
            },
        )
    }

    #[inline(never)]
    unsafe fn share_cells(
        &self,
        region: &Region<L>,
        frame: L::Each<usize>,
        out: *mut <Self as Form>::Elem,
        parallel: bool,
    ) {
        let (cell, strides) = (Self::cell_region(region), Store::new(out, *region).offset.slopes);
        let nest = Nest::<L>::writing(region.first, frame.as_ref(), strides.as_ref(), &|step| {
            self.probe(step)
        });
        let work = cell.reads.saturating_mul(Self::WORK);
        // SAFETY: passed on from the caller.
        unsafe {
            threads::share(&nest, threads::count(parallel), work.saturating_add(64), &|share| {
                share.for_each(0, &mut |point, offset| {
                    self.visit(point, |mut form, stores| {
                        stage(&mut form, &cell, out.offset(offset), stores)
                    })
                });
            });
        }
    }
}

impl<C: Cells<Result: Run, Left: Run, Right: Run>, L: Rank> Run for Omega<C, L> {
    tile_is_block!();
    const DELIVERS: bool = true;

    unsafe fn prepare(&mut self, region: &Region<L>, stores: &mut Stores) {
        // SAFETY: passed on from the caller; the store has room for the region (E2).
        unsafe {
            if let Some(lowering) = &mut stores.lowering {
                if !self.eager {
                    lowering.frames.push(self.frame(vec![Default::default(); Self::FRAME]));
                    let sample =
                        self.cells.result(&L::splat(0).as_ref()[..Self::FRAME], Visit::Sample);
                    self.sample.insert(sample).prepare(&Self::cell_region(region), stores);
                    stores.lowering.as_mut().and_then(|lowering| lowering.frames.pop());
                }
                return;
            }
            self.stage_operands(stores);
            // What the function does once for a cell must not be done again for each piece of it.
            if (self.eager || C::Result::STAGES)
                && let Some(first) = stores.reserve(region.once().reads)
            {
                self.write_cells(region, first, stores.parallel);
                self.store = Some(Store::new(first, *region));
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn deliver(
        &mut self,
        region: &Region<L>,
        out: *mut Self::Elem,
        stores: &mut Stores,
    ) -> bool {
        // SAFETY: passed on from the caller.
        unsafe {
            self.stage_operands(stores);
            self.write_cells(region, out, stores.parallel);
        }
        true
    }

    unsafe fn at<const TINY: bool>(&self, point: Point<L>) -> Self::Elem {
        let inner = Self::in_cell(point);
        // SAFETY: passed on from the caller.
        unsafe {
            match &self.store {
                Some(store) => store.at(point),
                None => self.visit(point, |mut form, stores| {
                    form.prepare(&Region::between(inner, inner), stores);
                    form.at::<false>(inner)
                }),
            }
        }
    }

    fn fit(&self, patch: &Patch<L>) -> Fit {
        block_fit(patch, self.stored(patch))
    }

    fn stored(&self, patch: &Patch<L>) -> Option<Strided<Self::Elem>> {
        self.store.as_ref().map(|store| store.matrix(patch))
    }

    unsafe fn fill(&self, patch: &Patch<L>, out: Block<Self::Elem>) {
        let rows = if Self::leaves_cell(patch.down) { 1 } else { patch.rows };
        let cols = if Self::leaves_cell(patch.across) { 1 } else { patch.cols };
        // SAFETY: each part lies in one cell, and in the caller's patch (E1, E2).
        unsafe {
            if let Some(store) = &self.store {
                return store.fill(patch, out);
            }
            for row in (0..patch.rows).step_by(rows) {
                for col in (0..patch.cols).step_by(cols) {
                    let (part, out) =
                        (patch.part(Rect { row, col, rows, cols }), out.from(row, col));
                    let inner = part.converted::<CellLoops<C>>(Self::in_cell);
                    self.visit(part.origin, |mut form, stores| {
                        form.prepare(&inner.region(), stores);
                        if rows * cols == 1 {
                            out.first.write(form.at::<false>(inner.origin))
                        } else {
                            form.fill(&inner, out)
                        }
                    });
                }
            }
        }
    }
}
