//! Reading a sparse matrix, and handing its products to the sparse kernel.

use core::{marker::PhantomData, mem::MaybeUninit};

use crate::{
    element::{Element, Semiring},
    eval::{
        block::{Block, Strided},
        copy::copy,
        kernel::Flipped,
        patch::Patch,
        run::{Plane, Run, splat, tile_is_block},
        scratch::Stores,
        sparse::{Span, SparseProduct},
    },
    form::{Entries, Kernels, Point, Product, Region, Sparse, Store, for_points, unit},
    shape::{Axes, Rank},
};

impl<T: Element, L: Rank> Run for Sparse<'_, T, L> {
    tile_is_block!(computed);

    #[inline(always)]
    unsafe fn prepare(&mut self, _: &Region<L>, _: &mut Stores) {}

    #[inline]
    unsafe fn at<const TINY: bool>(&self, point: Point<L>) -> T {
        let entry = self.matrix.gamma(self.index.at(point).map(|at| at as usize));
        entry.map_or(self.matrix.zero, |offset| self.matrix.values[offset])
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<L>, out: Block<T>) {
        // SAFETY: passed on from the caller; a span's places are the patch's columns (E2).
        unsafe {
            splat(self.matrix.zero, out, patch.rows, patch.cols);
            let along_rows =
                |patch: &Patch<L>| matches!(self.index.along(patch.across), [0, step] if step != 0);
            let (patch, out) = match along_rows(patch) {
                true => (*patch, out.strided()),
                false if along_rows(&patch.transposed()) => {
                    (patch.transposed(), out.strided().transposed())
                }
                false => {
                    return for_points::<Axes<2>>([0; 2], 0, &[patch.rows, patch.cols], |at| {
                        let [row, col] = at.map(|at| at as usize);
                        out.row(row).add(col).write(self.at::<false>(patch.at(row, col)));
                    });
                }
            };
            let inside = patch.mapped(&self.index);
            for row in 0..patch.rows {
                let [own, first] = inside.at(row, 0);
                let cols =
                    Span::new(first, inside.across[1], patch.cols).expect("the step is not 0");
                let (columns, values) = self.matrix.entries(own as usize, cols);
                for (&col, &value) in columns.iter().zip(values) {
                    if let Some(col) = cols.place(col) {
                        out.at(row, col).write(value);
                    }
                }
            }
        }
    }
}

/// A product over the last of the loops, along which the axis `summed` of `sparse` runs.
struct Operands<'a, T, F: Run, Pair> {
    pair: Pair,
    sparse: Sparse<'a, T, F::Loops>,
    summed: usize,
    dense: &'a F,
    depth: usize,
    parallel: bool,
}

impl<T: Element, F: Run, Pair: Semiring<T, F::Elem>> Operands<'_, T, F, Pair> {
    /// The kernel needs the sparse operand to move only down the patch, and the other only across.
    fn lines(&self, patch: &Patch<F::Loops>) -> Option<Span> {
        let line = self.sparse.index.0[1 - self.summed];
        let apart = (patch.cols == 1 || line.along(patch.across) == 0)
            && (patch.rows == 1 || !self.dense.probe(patch.down).moves);
        Span::new(line.at(patch.origin), line.along(patch.down), patch.rows).filter(|_| apart)
    }

    unsafe fn fill(&self, patch: &Patch<F::Loops>, out: Strided<Pair::Output>) {
        let (term, along) = (unit::<F::Loops>(F::Loops::N - 1), self.sparse.index.0[self.summed]);
        // SAFETY: the spans and the plane hold exactly the terms of the patch (E1); the rest is
        // passed on from the caller.
        unsafe {
            if let Some(lines) = self.lines(patch) {
                let terms = Span::new(along.at(patch.origin), along.along(term), self.depth)
                    .expect("the terms move");
                let (matrix, transposed) = (self.sparse.matrix, self.summed == 0);
                let product = SparseProduct {
                    matrix,
                    transposed,
                    lines,
                    terms,
                    pair: self.pair,
                    dense: PhantomData,
                };
                product.compute(
                    &Plane(self.dense, Patch { down: term, ..*patch }),
                    patch.cols,
                    out,
                    self.parallel,
                );
            } else if patch.rows == 1 || self.lines(&patch.transposed()).is_some() {
                self.fill(&patch.transposed(), out.transposed());
            } else {
                for row in 0..patch.rows {
                    self.fill(
                        &Patch::row(patch.at(row, 0), patch.across, patch.cols),
                        out.from(row, 0),
                    );
                }
            }
        }
    }
}

impl<Pair, A, B, R: Rank, Uses: Kernels> Product<Pair, A, B, R, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Run,
    B: Run<Loops = A::Loops>,
{
    /// Computes a patch, if this is a sparse product.
    #[inline(always)]
    pub(super) unsafe fn fill_sparse(&self, patch: &Patch<R>, out: Strided<Pair::Output>) -> bool {
        let Some(entries) = self.entries() else { return false };
        let (terms, depth, parallel) = (&self.sum.form, self.sum.depth(), self.sum.parallel);
        let results = patch.converted::<A::Loops>(Self::extend);
        // SAFETY: passed on from the caller.
        unsafe {
            match (self.store(), entries) {
                (Some(store), _) => copy(store.matrix(patch), out, patch.rows, patch.cols),
                (_, Entries::Left(sparse, summed)) if const { A::SPARSE } => {
                    Operands {
                        pair: self.pair,
                        sparse,
                        summed,
                        dense: &terms.right,
                        depth,
                        parallel,
                    }
                    .fill(&results, out);
                }
                (_, Entries::Right(sparse, summed)) if const { B::SPARSE } => {
                    let pair = (self.pair.add(), Flipped(self.pair.mul()));
                    Operands { pair, sparse, summed, dense: &terms.left, depth, parallel }
                        .fill(&results, out);
                }
                _ => return false,
            }
        }
        true
    }

    /// One result, if this is a sparse product.
    #[inline(always)]
    pub(super) unsafe fn sparse_at(&self, point: Point<R>) -> Option<Pair::Output> {
        let mut result = MaybeUninit::uninit();
        let out = Block::dense(result.as_mut_ptr(), 1).strided();
        // SAFETY: passed on from the caller; the result is read only once it is filled (E2).
        unsafe {
            self.fill_sparse(&Patch::row(point, R::splat(0), 1), out).then(|| result.assume_init())
        }
    }

    /// Writes `region` of a sparse product, whose operands are prepared, in row-major order.
    unsafe fn write_sparse(&self, region: &Region<R>, out: *mut Pair::Output) {
        let (mut dims, offset) = (region.dims(), Store::new(out, *region).offset);
        let moves_sparse = |axis: &usize| {
            let step = Self::extend(unit::<R>(*axis));
            match self.entries() {
                Some(Entries::Left(..)) => self.sum.form.left.probe(step).moves,
                _ => self.sum.form.right.probe(step).moves,
            }
        };
        let long = || (0..R::N).filter(|&axis| dims[axis] > 1);
        let axes = [long().rfind(moves_sparse), long().rfind(|axis| !moves_sparse(axis))];
        let size = axes.map(|axis| axis.map_or(1, |axis| core::mem::replace(&mut dims[axis], 1)));
        let steps = axes.map(|axis| axis.map_or(R::splat(0), unit::<R>));
        for_points::<R>(region.first, 0, dims.as_ref(), |origin| {
            let patch = Patch::new(origin, steps, size);
            // SAFETY: the patches cover the region (E1, E2).
            unsafe { self.fill_sparse(&patch, patch.in_memory(out, offset)) };
        });
    }

    /// Computes a sparse product beforehand, unless little of `region` is read: each piece that a
    /// reader asked for might otherwise look through every row.
    pub(super) unsafe fn stage_sparse(&mut self, region: &Region<R>, stores: &mut Stores) {
        let once = region.once();
        self.store = None;
        if self.entries().is_some()
            && !stores.is_dry()
            && region.reads >= once.reads / 8
            && let Some(first) = stores.reserve(once.reads)
        {
            // SAFETY: passed on from the caller; the store has room for the region (E2).
            unsafe { self.write_sparse(&once, first) };
            self.store = Some(Store::new(first, once));
        }
    }

    /// [`Run::deliver`].
    pub(super) unsafe fn deliver_sparse(
        &mut self,
        region: &Region<R>,
        out: *mut Pair::Output,
        stores: &mut Stores,
    ) -> bool {
        let is_sparse = self.entries().is_some();
        if is_sparse {
            self.store = None;
            // SAFETY: passed on from the caller.
            unsafe {
                self.sum.prepare(region, stores);
                self.write_sparse(region, out);
            }
        }
        is_sparse
    }
}
