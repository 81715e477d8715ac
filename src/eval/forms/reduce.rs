//! Reductions that keep some axes.

use crate::{
    element::{Element, Monoid, Order},
    eval::{
        block::Block,
        copy::copy,
        cover::{Cutting, chunks},
        fold::{
            Folding, LEAF, Terms, fold, fold_nest, fold_tiny, halves,
            rows::{Planes, fold_columns},
            terms_nest,
        },
        patch::Patch,
        pieces::pieces,
        run::{Run, cutting, for_tiles, splat, tile_is_block},
        scratch::{Need, Scratch, Stack, Stores, Workspace},
        write::rows::{Update, put_rows},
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
                    [self.parallel, false],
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
            let across = self.form.probe(results.across);
            let across = AcrossResults {
                order: M::ORDER,
                narrowest: if across.far == 0 && across.backward <= 0 && !F::PIECEWISE {
                    4
                } else {
                    8
                },
                add_terms: &|terms, results, out, are_first| {
                    add_terms(&self.operation, &self.form, terms, results, out, are_first)
                },
                add_block: &|block, out, [rows, cols]| {
                    put_rows::<R, _, _>(block, update, out, rows, cols)
                },
            };
            across.fill(&nest, &results, out);
        }
    }
}

/// Adds the columns of `terms` to the first row of `results`, whose origin it shares, and likewise
/// for each further row. If `are_first`, the totals start here.
#[inline(always)]
unsafe fn add_terms<F: Run>(
    monoid: &impl Monoid<F::Elem>,
    form: &F,
    terms: &Patch<F::Loops>,
    results: &Patch<F::Loops>,
    out: Block<F::Elem>,
    are_first: bool,
) {
    let lie_ready = !F::PIECEWISE
        && results.rows > 1
        && [terms, results].into_iter().all(|patch| form.fit(patch).is_direct(patch));
    for (row, count) in pieces(results.rows, if lie_ready { results.rows } else { 1 }) {
        let terms = &Patch { origin: results.at(row, 0), ..*terms };
        // SAFETY: passed on from the caller; a direct patch is one tile, with no scratch space.
        unsafe {
            for_tiles(
                form,
                terms,
                || cutting(form, terms),
                |tile, rect| {
                    let tops =
                        if lie_ready { form.tile(results, &mut { Scratch::EMPTY }) } else { tile };
                    let (tiles, out) = ((tile, Planes { tops, count }), out.from(row, rect.col));
                    fold_columns(
                        monoid,
                        tiles,
                        [rect.rows, rect.cols],
                        out,
                        are_first && rect.row == 0,
                    );
                },
            );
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

/// [`add_terms`] for one monoid and form.
type AddTerms<'a, T, L> = &'a dyn Fn(&Patch<L>, &Patch<L>, Block<T>, bool);

/// Adds whole rows of terms to rows of results. Floats are summed pairwise above [`Self::RUN`].
struct AcrossResults<'a, T, L: Rank> {
    order: Order,
    /// The shortest rows that are worth a loop each.
    narrowest: usize,
    add_terms: AddTerms<'a, T, L>,
    add_block: &'a dyn Fn(Block<T>, Block<T>, [usize; 2]),
}

impl<T: Element, L: Rank> AcrossResults<'_, T, L> {
    const RUN: usize = 64;
    /// This many results stay in any cache.
    const FEW: usize = 512;

    #[inline(never)]
    unsafe fn fill(&self, nest: &Nest<L>, results: &Patch<L>, out: Block<T>) {
        // Short rows are worked on transposed. Each result takes its terms in the same order.
        let is_narrow = results.cols < self.narrowest && results.rows >= 4 * results.cols;
        if !is_narrow && results.rows * results.cols <= Self::FEW {
            // SAFETY: passed on from the caller.
            return unsafe { self.total(nest, results, out) };
        }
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
        // SAFETY: passed on from the caller.
        unsafe {
            if self.order == Order::Blocked && nest.size() > Self::RUN {
                let (front, back) = halves(nest);
                self.total(&front, results, out);
                return self.add_total(&back, results, out);
            }
            let (line, mut are_first) = (nest.across(), true);
            nest.for_each(1, &mut |term, _| {
                let results = Patch { origin: sum::<L>(results.origin, term), ..*results };
                let terms = Patch { down: unit::<L>(line.axis), rows: line.len, ..results };
                (self.add_terms)(&terms, &results, out, core::mem::take(&mut are_first));
            });
        }
    }

    #[inline(never)]
    unsafe fn add_total(&self, nest: &Nest<L>, results: &Patch<L>, out: Block<T>) {
        let Patch { rows, cols, .. } = *results;
        let mut stack: Stack = Stack::uninit();
        let mut workspace = Workspace::new(&mut stack);
        let block = workspace.block(rows, cols);
        // SAFETY: the block has room, and is filled before it is read (E2).
        unsafe { self.total(nest, results, block) };
        (self.add_block)(block, out, [rows, cols]);
    }
}
