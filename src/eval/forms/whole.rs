//! Operations on whole lines, which are evaluated beforehand.

use crate::{
    eval::{
        block::{Block, Strided},
        cover::Fit,
        few::{FEW, is_cheap, operations},
        hint::elsewhere,
        lines::{Bundle, RunLines},
        patch::Patch,
        run::{Plane, Run, block_fit, tile_is_block},
        scratch::Stores,
        threads,
    },
    form::{Nest, Point, Region, Store, Whole, for_points, unit, volume},
    shape::Rank,
};

impl<Operation: RunLines<F::Elem>, F: Run> Whole<Operation, F> {
    /// The lines that hold `region`, as far as they have to be computed.
    #[inline(always)]
    fn lines(&self, region: &Region<F::Loops>) -> Region<F::Loops> {
        let len = self.source(region).dims()[self.axis];
        region.with(self.axis, (0, self.operation.result_len(len) as isize - 1))
    }

    #[inline(always)]
    fn prepared(&self) -> &Store<Operation::Output, F::Loops> {
        self.store.as_ref().expect("a form is prepared before it is read")
    }

    /// Writes whole `lines` to `out` in row-major order.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn transform(
        &mut self,
        lines: &Region<F::Loops>,
        out: *mut Operation::Output,
        stores: &mut Stores,
    ) {
        let source = self.source(lines);
        // SAFETY: the source is whole lines of the operand (E1); the rest is passed on.
        unsafe {
            if self.dims[self.axis] > 0 {
                self.form.prepare(&source, stores);
            }
            let parallel = stores.parallel;
            if stores.is_dry() {
            } else if const { !Operation::HAS_PLAIN_LOOPS || !is_cheap::<F>() } {
                self.transform_planes(lines, out, parallel);
            } else if !self.transform_plainly(lines, out, parallel) {
                elsewhere(self, |this| this.transform_planes(&{ *lines }, out, parallel));
            }
        }
    }

    /// [`Self::transform`] in plain loops, if those are best.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn transform_plainly(
        &self,
        lines: &Region<F::Loops>,
        out: *mut Operation::Output,
        parallel: bool,
    ) -> bool {
        /// A cache holds a line of memory for each element of a row this long.
        const CACHED: usize = 64;
        let (source, axis, rank) = (self.source(lines), self.axis, F::Loops::N);
        let (dims, are_columns) = (source.dims(), axis + 1 < rank);
        let beside = rank.wrapping_sub(if are_columns { 1 } else { 2 });
        let count = if rank > 1 { dims[beside] } else { 1 };
        let (bundle, size) =
            (Bundle { count, len: dims[axis], are_columns }, volume::<F::Loops>(dims));
        let (along, step) = (unit::<F::Loops>(axis), unit::<F::Loops>(beside));
        let (probe, work) = (self.form.probe(along), operations(&self.form, size));
        // Longer work must be no more than a read, of memory that is at hand, on one thread.
        let streams =
            !parallel && probe.work == 1 && (probe.far == 0 || are_columns || bundle.len <= CACHED);
        let is_best = (streams || work <= FEW) && work <= self.operation.most_plain(bundle);
        if !is_best || size == 0 {
            return false;
        }
        let offset = Store::new(out, *lines).offset;
        let planes = F::Loops::each(|k| if k == axis || k == beside { 1 } else { dims[k] });
        // SAFETY: the source is whole lines of the operand (E1), and `out` holds their results (E2).
        unsafe {
            for_points::<F::Loops>(
                source.first,
                0,
                planes.as_ref(),
                #[inline(always)]
                |origin| {
                    let plane = Patch::new(origin, [step, along], [count, bundle.len]);
                    self.operation.plainly(
                        bundle,
                        #[inline(always)]
                        |line, position| self.form.at::<true>(plane.at(line, position)),
                        plane.in_memory(out, offset),
                    )
                },
            );
        }
        true
    }

    #[inline(never)]
    unsafe fn transform_planes(
        &self,
        lines: &Region<F::Loops>,
        out: *mut Operation::Output,
        parallel: bool,
    ) {
        let (source, axis) = (self.source(lines), self.axis);
        let (form, len, along) = (&self.form, source.dims()[axis], unit::<F::Loops>(axis));
        if const { F::Loops::N == 1 } {
            let line = Plane(form, Patch::row(F::Loops::splat(0), along, len));
            // SAFETY: the one line is the region (E1, E2, E3).
            return unsafe { self.operation.rows(&line, 1, len, Block::dense(out, 1)) };
        }
        let strides = Store::new(out, *lines).offset.slopes;
        let starts = lines.with(axis, (0, 0));
        // Transforms `count` lines that lie `stride` apart in the result, a share of `total`.
        let run_plane = |origin, first, (beside, stride), [count, total]: [usize; 2]| {
            let beside = unit::<F::Loops>(beside);
            let rows = Patch::new(origin, [beside, along], [count, len]);
            let by_rows = match lines.dims()[axis] {
                1 => total == 1 || !form.probe(beside).is_transposed_from(form.probe(along)),
                _ => strides[axis] == 1,
            };
            // SAFETY: in a dense result either the lines or their neighbours are adjacent (E2, E3).
            unsafe {
                if by_rows {
                    let out = Block { first, row_stride: stride };
                    self.operation.rows(&Plane(form, rows), count, len, out);
                } else {
                    let out = Block { first, row_stride: strides[axis] };
                    self.operation.columns(&Plane(form, rows.transposed()), len, count, out, total);
                }
            }
        };
        if const { F::Loops::N == 2 } && !parallel {
            let beside = 1 - axis;
            return run_plane(starts.first, out, (beside, strides[beside]), [starts.reads; 2]);
        }
        let nest = Nest::<F::Loops>::writing(
            starts.first,
            starts.dims().as_ref(),
            strides.as_ref(),
            &|step| form.probe(step),
        );
        let neighbours = nest.across();
        let run_share = |share: &Nest<F::Loops>| {
            share.for_each(1, &mut |origin, offset| {
                let counts = [share.across().len, neighbours.len];
                run_plane(
                    origin,
                    out.wrapping_offset(offset),
                    (neighbours.axis, neighbours.stride),
                    counts,
                )
            });
        };
        let work = len.saturating_mul(form.probe(along).work + Operation::WORK);
        // SAFETY: `par()` has asked for `Sync`, and the shares are different lines (E3).
        unsafe { threads::share(&nest, threads::count(parallel), work, &run_share) }
    }
}

impl<Operation: RunLines<F::Elem>, F: Run> Run for Whole<Operation, F> {
    tile_is_block!();
    const DELIVERS: bool = true;

    #[inline(always)]
    unsafe fn prepare(&mut self, region: &Region<F::Loops>, stores: &mut Stores) {
        let lines = self.lines(region);
        let first = stores
            .reserve(lines.reads)
            .expect("a scan or search this large needs psiray's `alloc` feature");
        // SAFETY: the store has room for the lines (E2).
        unsafe { self.transform(&lines, first, stores) };
        self.store = Some(Store::new(first, lines));
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn deliver(
        &mut self,
        region: &Region<F::Loops>,
        out: *mut Self::Elem,
        stores: &mut Stores,
    ) -> bool {
        let lines = self.lines(region);
        let whole = lines.reads == region.once().reads;
        if whole {
            // SAFETY: the lines are the region (E2).
            unsafe { self.transform(&lines, out, stores) };
        }
        whole
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<F::Loops>) -> Self::Elem {
        // SAFETY: passed on from the caller.
        unsafe { self.prepared().at(point) }
    }

    #[inline(always)]
    fn fit(&self, patch: &Patch<F::Loops>) -> Fit {
        block_fit(patch, self.stored(patch))
    }

    #[inline(always)]
    fn stored(&self, patch: &Patch<F::Loops>) -> Option<Strided<Self::Elem>> {
        Some(self.prepared().matrix(patch))
    }

    #[inline(always)]
    unsafe fn fill(&self, patch: &Patch<F::Loops>, out: Block<Self::Elem>) {
        // SAFETY: passed on from the caller.
        unsafe { self.prepared().fill(patch, out) }
    }
}
