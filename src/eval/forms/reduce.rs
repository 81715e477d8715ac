//! Reductions that keep some axes.

use crate::{
    element::{Element, Monoid, Order},
    eval::{
        block::Block,
        copy::copy,
        cover::{Cutting, chunks},
        fold::{Folding, LEAF, Terms, fold, fold_nest, fold_tiny, halves, terms_nest},
        fold_rows::fold_columns,
        patch::Patch,
        put_rows::{Update, put_rows},
        run::{Run, cutting, for_tiles, splat, tile_is_block},
        scratch::{Need, Stack, Stores, Workspace},
    },
    form::{Method, Nest, Point, Reduce, Region, unit},
    shape::Rank,
};

impl<M: Monoid<F::Elem>, F: Run, R: Rank> Run for Reduce<M, F, R> {
    tile_is_block!(computed);

    #[inline(always)]
    unsafe fn prepare(&mut self, region: &Region<R>, stores: &mut Stores) {
        self.results = region.once().reads;
        self.parallel = stores.parallel;
        if self.depth() > 0 {
            let last =
                F::Loops::each(
                    |k| if k < R::N { region.last[k] } else { self.depths[k] as isize - 1 },
                );
            let reads = region.reads.saturating_mul(self.depth());
            let spacing = F::Loops::each(|k| if k < R::N { region.spacing[k] } else { 1 });
            // SAFETY: the reduced loops run over their own extents (E1).
            unsafe {
                self.form.prepare(
                    &Region { first: Self::extend(region.first), last, spacing, reads },
                    stores,
                )
            }
        }
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<R>) -> F::Elem {
        // SAFETY: passed on from the caller.
        unsafe {
            if const { TINY } {
                fold_tiny(
                    &self.operation,
                    &self.form,
                    Self::extend(point),
                    R::N,
                    self.depths.as_ref(),
                )
            } else {
                fold(
                    &self.operation,
                    &self.form,
                    Self::extend(point),
                    R::N,
                    self.depths,
                    self.parallel,
                )
            }
        }
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<R>, out: Block<F::Elem>) {
        let (results, terms) =
            (patch.converted::<F::Loops>(Self::extend), Folding(&self.operation, &self.form));
        // SAFETY: passed on from the caller.
        unsafe {
            if self.depth() == 0 {
                return splat(self.operation.identity(), out, patch.rows, patch.cols);
            }
            let nest = terms_nest(&terms, F::Loops::splat(0), self.depths.as_ref());
            if const { R::N == 0 } || self.method(patch.across) == Method::AlongTerms {
                return along_terms(&terms, &nest, &results, out, self.parallel);
            }
            let update = Update::new(&self.operation);
            let across = AcrossResults {
                order: M::ORDER,
                identity: self.operation.identity(),
                add_terms: &|patch, out| {
                    for_tiles(&self.form, patch, cutting(&self.form, patch), |tile, rect| {
                        fold_columns(
                            &self.operation,
                            tile,
                            [rect.rows, rect.cols],
                            out.add(rect.col),
                        );
                    });
                },
                add_block: &|block, out, [rows, cols]| put_rows(block, update, out, rows, cols),
            };
            across.fill(&nest, &results, out);
        }
    }
}

fn sum<L: Rank>(a: Point<L>, b: Point<L>) -> Point<L> {
    L::each(|k| a[k] + b[k])
}

/// `nest` runs over the terms of the result at 0.
#[inline(never)]
pub(super) unsafe fn along_terms<T: Element, L: Rank>(
    terms: &dyn Terms<T, L>,
    nest: &Nest<L>,
    results: &Patch<L>,
    out: Block<T>,
    parallel: bool,
) {
    let line = nest.across();
    for row in 0..results.rows {
        // SAFETY: passed on from the caller.
        unsafe {
            if line.len == nest.size() && line.len <= LEAF {
                let lines = Patch::new(
                    results.at(row, 0),
                    [results.across, unit::<L>(line.axis)],
                    [results.cols, line.len],
                );
                splat(terms.identity(), out.from(row, 0), 1, results.cols);
                terms.fold(&lines, out.row(row), 1);
                continue;
            }
            for col in 0..results.cols {
                let mut nest = *nest;
                nest.origin = results.at(row, col);
                out.row(row).add(col).write(fold_nest(terms, &nest, parallel));
            }
        }
    }
}

/// Adds whole rows of terms to rows of results. Floats are summed pairwise above [`Self::RUN`].
struct AcrossResults<'a, T, L: Rank> {
    order: Order,
    identity: T,
    /// Adds each row of a patch of terms to one row of results.
    add_terms: &'a dyn Fn(&Patch<L>, *mut T),
    add_block: &'a dyn Fn(Block<T>, Block<T>, [usize; 2]),
}

impl<T: Element, L: Rank> AcrossResults<'_, T, L> {
    const RUN: usize = 64;

    #[inline(never)]
    unsafe fn fill(&self, nest: &Nest<L>, results: &Patch<L>, out: Block<T>) {
        // Short rows are worked on transposed. Each result takes its terms in the same order.
        let is_narrow = results.cols < 8 && results.rows >= 4 * results.cols;
        // The results in hand stay in the L1 cache while their terms stream past.
        chunks(
            [results.rows, results.cols],
            Cutting::WIDE,
            Need::block::<T>(),
            &mut |rect, mut scratch| {
                let (part, out) = (results.part(rect), out.from(rect.row, rect.col));
                // SAFETY: passed on from the caller; the block is filled before it is read (E2).
                unsafe {
                    if !is_narrow {
                        return self.total(nest, &part, out);
                    }
                    let block = scratch.block(rect.cols, rect.rows);
                    self.total(nest, &part.transposed(), block);
                    copy(block.strided().transposed(), out.strided(), rect.rows, rect.cols);
                }
            },
        );
    }

    unsafe fn total(&self, nest: &Nest<L>, results: &Patch<L>, out: Block<T>) {
        let Patch { rows, cols, .. } = *results;
        // SAFETY: passed on from the caller.
        unsafe {
            if self.order == Order::Blocked && nest.size() > Self::RUN {
                let (front, back) = halves(nest);
                self.total(&front, results, out);
                return self.add_total(&back, results, out);
            }
            splat(self.identity, out, rows, cols);
            let line = nest.across();
            for row in 0..rows {
                nest.for_each(1, &mut |term, _| {
                    let terms = Patch::new(
                        sum::<L>(results.at(row, 0), term),
                        [unit::<L>(line.axis), results.across],
                        [line.len, cols],
                    );
                    (self.add_terms)(&terms, out.row(row));
                });
            }
        }
    }

    #[inline(never)]
    unsafe fn add_total(&self, nest: &Nest<L>, results: &Patch<L>, out: Block<T>) {
        let Patch { rows, cols, .. } = *results;
        let mut stack = Stack::uninit();
        let mut workspace = Workspace::new(&mut stack);
        let block = workspace.block(rows, cols);
        // SAFETY: the block has room, and is filled before it is read (E2).
        unsafe { self.total(nest, results, block) };
        (self.add_block)(block, out, [rows, cols]);
    }
}
