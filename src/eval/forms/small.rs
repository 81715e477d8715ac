//! Recognising a small product, or a batch of them.

use crate::{
    element::Semiring,
    eval::{
        block::Block,
        kernel::{Batch, Sizes, small_products},
        patch::Patch,
        run::Run,
        scratch::Stores,
        threads,
    },
    form::{Form, Kernels, KnownExtents, Nest, Point, Product, Region, Store, TINY, unit},
    shape::Rank,
};

impl<Pair, A, B, R: Rank, Uses: Kernels> Product<Pair, A, B, R, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Run,
    B: Run<Loops = A::Loops>,
{
    pub(super) const MAY_BE_SMALL: bool = Uses::PRODUCT
        && A::STORED
        && B::STORED
        && !Self::STAGES
        && R::N >= 2
        && A::Loops::N == R::N + 1
        && size_of::<Pair::Output>() <= 16
        && matches!(Uses::Extents::COLS, None | Some(..=16))
        && matches!(Uses::Extents::DEPTH, None | Some(..=16));

    /// [`Run::deliver`], if the last two axes of `region` are a small product.
    #[inline(always)]
    pub(super) unsafe fn deliver_small(
        &mut self,
        region: &Region<R>,
        out: *mut Pair::Output,
        stores: &mut Stores,
    ) -> bool {
        if const { !Self::MAY_BE_SMALL } {
            return false;
        }
        let (dims, size, terms) = (region.dims(), region.once().reads, &self.sum.form);
        let sizes =
            Sizes { count: 1, rows: dims[R::N - 2], depth: self.sum.depth(), cols: dims[R::N - 1] };
        let [down, across] = [unit::<A::Loops>(R::N - 2), unit::<A::Loops>(R::N - 1)];
        let left = terms.left.stored(&Patch::new(
            Self::extend(region.first),
            [across, unit::<A::Loops>(R::N)],
            [1, 1],
        ));
        let right =
            terms.right.stored(&Patch::new(Self::extend(region.first), [down, across], [1, 1]));
        // Below a few vectors of work, plain loops at the call site beat a choice of SIMD level.
        if size <= TINY && size * sizes.depth < 48
            || !sizes.are_small::<Uses::Extents>()
            || !left.is_some_and(|left| left.row_stride == 0 && left.col_stride == 1)
            || !right.is_some_and(|right| right.row_stride == 0 && right.col_stride == 1)
        {
            return false;
        }
        // SAFETY: passed on from the caller; the batches cover the region (E1, E3).
        unsafe {
            self.sum.prepare(region, stores);
            if const { R::N == 2 } && !(stores.parallel && size >= threads::LEAST_SHARE) {
                self.run_small(region.first, R::splat(0), sizes, out);
            } else {
                self.run_batches(region, sizes, out, stores.parallel);
            }
        }
        true
    }

    #[inline(never)]
    unsafe fn run_batches(
        &self,
        region: &Region<R>,
        sizes: Sizes,
        out: *mut Pair::Output,
        parallel: bool,
    ) {
        // A single tall product is shared out as a batch of its rows.
        let inner = if R::N == 2 { 1 } else { 2 };
        let sizes = Sizes { rows: if inner == 1 { 1 } else { sizes.rows }, ..sizes };
        let (dims, strides) = (
            R::each(|k| if k + inner < R::N { region.dims()[k] } else { 1 }),
            Store::new(out, *region).offset.slopes,
        );
        let nest = Nest::<R>::writing(region.first, dims.as_ref(), strides.as_ref(), &|step| {
            self.probe(step)
        });
        // SAFETY: passed on from the caller.
        unsafe {
            threads::share(
                &nest,
                threads::count(parallel),
                sizes.rows * sizes.cols * sizes.depth / 2,
                &|share| {
                    let batch = share.across();
                    share.for_each(1, &mut |origin, offset| {
                        self.run_small(
                            origin,
                            unit::<R>(batch.axis),
                            Sizes { count: batch.len, ..sizes },
                            out.offset(offset),
                        );
                    });
                },
            );
        }
    }

    #[inline(always)]
    unsafe fn run_small(
        &self,
        origin: Point<R>,
        batch: Point<R>,
        sizes: Sizes,
        out: *mut Pair::Output,
    ) {
        #[inline(always)]
        fn located<F: Run>(
            form: &F,
            origin: Point<F::Loops>,
            batch: Point<F::Loops>,
            down: usize,
        ) -> Batch<F::Elem> {
            let stored = |steps| {
                form.stored(&Patch::new(origin, steps, [1, 1])).expect("the operands are stored")
            };
            let rows = stored([unit::<F::Loops>(down); 2]);
            Batch {
                matrix: Block { first: rows.first, row_stride: rows.row_stride },
                batch_stride: stored([batch, batch]).row_stride,
            }
        }
        let (origin, batch, terms) = (Self::extend(origin), Self::extend(batch), &self.sum.form);
        let (a, b) = (
            located(&terms.left, origin, batch, R::N - 2),
            located(&terms.right, origin, batch, R::N),
        );
        // SAFETY: passed on from the caller.
        unsafe { small_products::<_, _, _, Uses::Extents>(self.pair, a, b, sizes, out) }
    }
}
