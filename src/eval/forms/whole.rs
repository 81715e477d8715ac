//! Operations on whole lines, which are evaluated beforehand.

use crate::{
    eval::{
        block::{Block, Strided},
        cover::Fit,
        lines::RunLines,
        patch::Patch,
        run::{Plane, Run, block_fit, tile_is_block},
        scratch::Stores,
        threads,
    },
    form::{Nest, Point, Region, Store, Whole, unit},
    shape::Rank,
};

impl<Operation: RunLines<F::Elem>, F: Run> Whole<Operation, F> {
    /// The lines that hold `region`, as far as they have to be computed.
    #[inline]
    fn lines(&self, region: &Region<F::Loops>) -> Region<F::Loops> {
        let len = self.source(region).dims()[self.axis];
        region.with(self.axis, (0, self.operation.result_len(len) as isize - 1))
    }

    #[inline(always)]
    fn prepared(&self) -> &Store<Operation::Output, F::Loops> {
        self.store.as_ref().expect("a form is prepared before it is read")
    }

    /// Writes whole `lines` to `out` in row-major order.
    #[inline(never)]
    unsafe fn transform(
        &mut self,
        lines: &Region<F::Loops>,
        out: *mut Operation::Output,
        stores: &mut Stores,
    ) {
        let (source, axis) = (self.source(lines), self.axis);
        if self.dims[axis] > 0 {
            // SAFETY: the source is whole lines of the operand (E1).
            unsafe { self.form.prepare(&source, stores) };
        }
        if stores.is_dry() {
            return;
        }
        let (form, len, along) = (&self.form, source.dims()[axis], unit::<F::Loops>(axis));
        if const { F::Loops::N == 1 } {
            let line = Plane(form, Patch::row(F::Loops::splat(0), along, len));
            // SAFETY: the one line is the region (E1, E2, E3).
            return unsafe { self.operation.rows(&line, 1, len, Block::dense(out, 1)) };
        }
        let strides = Store::new(out, *lines).offset.slopes;
        let starts = lines.with(axis, (0, 0));
        let nest = Nest::<F::Loops>::writing(
            starts.first,
            starts.dims().as_ref(),
            strides.as_ref(),
            &|step| form.probe(step),
        );
        let (neighbours, beside) = (nest.across(), unit::<F::Loops>(nest.across().axis));
        let by_rows = match lines.dims()[axis] {
            1 => neighbours.len == 1 || !form.probe(beside).is_transposed_from(form.probe(along)),
            _ => strides[axis] == 1,
        };
        let run_share = |share: &Nest<F::Loops>| {
            let count = share.across().len;
            // SAFETY: in a dense result either the lines or their neighbours are adjacent (E2, E3).
            share.for_each(1, &mut |origin, offset| unsafe {
                let first = out.offset(offset);
                let rows = Patch::new(origin, [beside, along], [count, len]);
                if by_rows {
                    self.operation.rows(
                        &Plane(form, rows),
                        count,
                        len,
                        Block { first, row_stride: neighbours.stride },
                    );
                } else {
                    let out = Block { first, row_stride: strides[axis] };
                    self.operation.columns(
                        &Plane(form, rows.transposed()),
                        len,
                        count,
                        out,
                        neighbours.len,
                    );
                }
            });
        };
        let work = len.saturating_mul(form.probe(along).work + Operation::WORK);
        // SAFETY: `par()` has asked for `Sync`, and the shares are different lines (E3).
        unsafe { threads::share(&nest, threads::count(stores.parallel), work, &run_share) }
    }
}

impl<Operation: RunLines<F::Elem>, F: Run> Run for Whole<Operation, F> {
    tile_is_block!();
    const DELIVERS: bool = true;

    #[inline]
    unsafe fn prepare(&mut self, region: &Region<F::Loops>, stores: &mut Stores) {
        let lines = self.lines(region);
        let first = stores
            .reserve(lines.reads)
            .expect("a scan or search this large needs psiray's `alloc` feature");
        // SAFETY: the store has room for the lines (E2).
        unsafe { self.transform(&lines, first, stores) };
        self.store = Some(Store::new(first, lines));
    }

    #[inline]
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
