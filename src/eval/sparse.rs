//! The product of a part of a sparse matrix with a dense one.

use core::marker::PhantomData;

use super::{
    block::{Block, Matrix, Rect, Strided},
    copy::copy,
    pieces::{by_fours, pieces},
    run::splat,
    scratch::{Stack, Workspace},
    threads::{self, LEAST_SHARE},
};
use crate::{
    array::Compressed,
    element::{Binary, Element, Monoid, Order, Semiring, simd::vectorized},
};

/// The most terms that one running total takes before it joins a coarser one.
const RUN: usize = 256;

/// `len` positions on one axis, none outside it. The step is not 0.
#[derive(Clone, Copy)]
pub struct Span {
    first: isize,
    step: isize,
    len: usize,
}

impl Span {
    /// `None` if the positions would repeat.
    #[inline(always)]
    pub fn new(first: isize, step: isize, len: usize) -> Option<Self> {
        (len == 1 || step != 0).then_some(Self {
            first,
            step: if len == 1 { 1 } else { step },
            len,
        })
    }

    #[inline(always)]
    fn at(self, place: usize) -> usize {
        (self.first + self.step * place as isize) as usize
    }

    #[inline(always)]
    fn part(self, start: usize, len: usize) -> Self {
        Self { first: self.at(start) as isize, len, ..self }
    }

    /// The least position, and one past the greatest.
    #[inline(always)]
    fn bounds(self) -> [usize; 2] {
        let (a, b) = (self.at(0), self.at(self.len - 1));
        [a.min(b), a.max(b) + 1]
    }

    /// Which of the positions is `col`, which lies within the bounds.
    #[inline(always)]
    pub fn place(self, col: u32) -> Option<usize> {
        let offset = col as isize - self.first;
        match self.step {
            1 => Some(offset as usize),
            step => (offset % step == 0).then(|| (offset / step) as usize),
        }
    }
}

impl<T> Compressed<'_, T> {
    /// The columns and values of the entries of `row` that lie within the bounds of `cols`.
    #[inline(always)]
    pub(super) unsafe fn entries(&self, row: usize, cols: Span) -> (&[u32], &[T]) {
        // SAFETY: the row exists (A4, E1).
        let [mut start, mut end] =
            unsafe { self.starts.as_ptr().add(row).cast::<[usize; 2]>().read() };
        let [least, past] = cols.bounds();
        if cols.len != self.cols {
            let own = &self.columns[start..end];
            end = start + own.partition_point(|&col| (col as usize) < past);
            start += own.partition_point(|&col| (col as usize) < least);
        }
        // SAFETY: A4.
        unsafe { (self.columns.get_unchecked(start..end), self.values.get_unchecked(start..end)) }
    }
}

/// `out[line, j]` is the total over `term` of `mul(matrix[line, term], dense[term, j])`.
pub struct SparseProduct<'a, T, D, Pair> {
    pub matrix: Compressed<'a, T>,
    /// Whether lines are the matrix's columns and terms its rows, and not the other way round.
    pub transposed: bool,
    pub lines: Span,
    pub terms: Span,
    pub pair: Pair,
    pub dense: PhantomData<D>,
}

/// Operands whose rows are adjacent elements.
struct Strip<D, Out> {
    dense: Block<D>,
    out: Block<Out>,
    width: usize,
}

impl<T: Element, D: Element, Out: Element, Pair: Semiring<T, D, Output = Out>>
    SparseProduct<'_, T, D, Pair>
{
    /// No fewer entries than are visited.
    fn entry_count(&self) -> usize {
        let rows = if self.transposed { self.terms } else { self.lines };
        let [least, past] = rows.bounds();
        self.matrix.starts[past] - self.matrix.starts[least]
    }

    /// # Safety
    /// `dense` has `width` columns and a row for each term (E1); `out` has room for as many and a
    /// row for each line (E2, E3).
    pub unsafe fn compute(
        &self,
        dense: &dyn Matrix<D>,
        width: usize,
        out: Strided<Out>,
        parallel: bool,
    ) {
        let (depth, count) = (self.terms.len, self.lines.len);
        let stored = dense.stored(Rect { row: 0, col: 0, rows: depth, cols: width });
        let most = match stored {
            Some(stored) if stored.col_stride == 1 && out.col_stride == 1 => width,
            // Packing would cost more than the product.
            Some(stored) if stored.col_stride != 1 && self.entry_count() < depth => 1,
            _ => width.min(16),
        };
        let (mut for_dense, mut for_results): (Stack, Stack) = (Stack::uninit(), Stack::uninit());
        let mut workspaces = [&mut for_dense, &mut for_results].map(Workspace::new);
        for (col, width) in pieces(width, most) {
            let out = out.from(0, col);
            // SAFETY: passed on from the caller; each block is filled before it is read (E2).
            unsafe {
                let ready = stored.and_then(|stored| stored.from(0, col).block(width));
                let dense = ready.unwrap_or_else(|| {
                    let packed = workspaces[0].block(depth, width);
                    dense.fill(Rect { row: 0, col, rows: depth, cols: width }, packed);
                    packed
                });
                let direct = out.block(width);
                let results = direct.unwrap_or_else(|| workspaces[1].block(count, width));
                // Each share of the columns looks through every row, which wide results repay.
                let shares = threads::count(parallel && (!self.transposed || width >= 16));
                self.share(&Strip { dense, out: results, width }, shares);
                if direct.is_none() {
                    copy(results.strided(), out, count, width);
                }
            }
        }
    }

    unsafe fn share(&self, strip: &Strip<D, Out>, shares: usize) {
        let count = self.lines.len;
        // SAFETY: passed on from the caller; the halves are different lines (E3).
        unsafe {
            if shares > 1
                && count > 1
                && self.entry_count().saturating_mul(strip.width + 2) >= 2 * LEAST_SHARE
            {
                let half = |start, len| {
                    let strip = Strip { out: strip.out.from(start, 0), ..*strip };
                    Self { lines: self.lines.part(start, len), ..*self }
                        .share(&strip, shares.div_ceil(2));
                };
                threads::join(true, &mut || half(0, count / 2), &mut || {
                    half(count / 2, count - count / 2)
                });
            } else if self.transposed
                && Pair::Add::ORDER == Order::Blocked
                && self.matrix.tallest.min(self.terms.len) > 4 * RUN
            {
                self.scatter_in_runs(strip);
            } else {
                if self.transposed {
                    self.clear(strip);
                }
                self.visit(strip);
            }
        }
    }

    unsafe fn clear(&self, strip: &Strip<D, Out>) {
        let [rows, cols] = [self.lines.len, strip.width];
        let [rows, cols] =
            if strip.out.row_stride == cols as isize { [1, rows * cols] } else { [rows, cols] };
        // SAFETY: passed on from the caller.
        unsafe { splat(self.pair.add().identity(), strip.out, rows, cols) }
    }

    /// Long columns are summed a run of rows at a time, so that their errors stay small.
    #[inline(never)]
    unsafe fn scatter_in_runs(&self, strip: &Strip<D, Out>) {
        let mut stack: Stack = Stack::uninit();
        let (mut workspace, width) = (Workspace::new(&mut stack), strip.width);
        let recent = Strip { out: workspace.block(self.lines.len, width), ..*strip };
        // SAFETY: passed on from the caller; both blocks are cleared before they are read (E2).
        unsafe {
            let settle = |line: usize| {
                for col in 0..width {
                    let (total, part) =
                        (strip.out.row(line).add(col), recent.out.row(line).add(col));
                    *total =
                        self.pair.add().apply(*total, part.replace(self.pair.add().identity()));
                }
            };
            self.clear(strip);
            self.clear(&recent);
            for (start, len) in pieces(self.terms.len, RUN) {
                let run = Self { terms: self.terms.part(start, len), ..*self };
                run.visit(&Strip { dense: strip.dense.from(start, 0), ..recent });
                if run.entry_count() >= self.lines.len {
                    (0..self.lines.len).for_each(settle);
                } else {
                    let columns = (0..len)
                        .flat_map(|term| self.matrix.entries(run.terms.at(term), self.lines).0);
                    columns.filter_map(|&col| self.lines.place(col)).for_each(settle);
                }
            }
        }
    }

    #[inline(never)]
    unsafe fn visit(&self, strip: &Strip<D, Out>) {
        let (rows, cols) =
            if self.transposed { (self.terms, self.lines) } else { (self.lines, self.terms) };
        let adjacent =
            if self.transposed { strip.out.row_stride } else { strip.dense.row_stride } == 1;
        let unit = Span { first: 0, step: 1, len: self.matrix.cols };
        // SAFETY: passed on from the caller.
        unsafe {
            if cols.step == 1 && cols.len == self.matrix.cols && strip.width == 1 && adjacent {
                // With the span and the stride as constants, a column is an address.
                match self.transposed {
                    true => self.rows::<true>(
                        rows,
                        unit,
                        Strip { out: Block::dense(strip.out.first, 1), width: 1, ..*strip },
                    ),
                    false => self.rows::<false>(
                        rows,
                        unit,
                        Strip { dense: Block::dense(strip.dense.first, 1), width: 1, ..*strip },
                    ),
                }
            } else {
                vectorized!(_simd => match self.transposed {
                    true => self.rows::<true>(rows, cols, Strip { ..*strip }),
                    false => self.rows::<false>(rows, cols, Strip { ..*strip }),
                })
            }
        }
    }

    #[inline(always)]
    unsafe fn rows<const TRANSPOSED: bool>(&self, rows: Span, cols: Span, strip: Strip<D, Out>) {
        let (this, Strip { dense, out, width }) = (Self { ..*self }, strip);
        for place in 0..rows.len {
            // SAFETY: a span lies inside the matrix (E1).
            let (entries, mut col) = (unsafe { this.matrix.entries(rows.at(place), cols) }, 0);
            macro_rules! tiles {
                ($($lanes:literal)*) => {$(
                    while width - col >= $lanes {
                        let (dense, out) = (dense.from(0, col), out.from(0, col));
                        // SAFETY: passed on from the caller.
                        unsafe {
                            if TRANSPOSED {
                                this.scatter::<$lanes>(entries, cols, dense.row(place).cast::<[D; $lanes]>().read(), out);
                            } else {
                                out.row(place).cast::<[Out; $lanes]>().write(this.gather(entries, cols, dense));
                            }
                        }
                        col += $lanes;
                    }
                )*};
            }
            tiles!(64 16 4 3 2 1);
        }
    }

    /// Adds the products of one row's entries with `factors` to the results for their columns.
    #[inline(always)]
    unsafe fn scatter<const LANES: usize>(
        &self,
        (columns, values): (&[u32], &[T]),
        cols: Span,
        factors: [D; LANES],
        out: Block<Out>,
    ) {
        // SAFETY: each column has a value (A4), and each line is a result that was cleared (E2).
        by_fours(
            columns.len(),
            #[inline(always)]
            |at| unsafe {
                if let Some(line) = cols.place(*columns.get_unchecked(at)) {
                    let totals = out.row(line).cast::<[Out; LANES]>();
                    totals.write(self.step(totals.read(), *values.get_unchecked(at), factors));
                }
            },
        );
    }

    /// The total of the products of one row's entries with the dense rows for their columns.
    #[inline(always)]
    unsafe fn gather<const LANES: usize>(
        &self,
        (mut columns, mut values): (&[u32], &[T]),
        cols: Span,
        dense: Block<D>,
    ) -> [Out; LANES] {
        let zeros = [self.pair.add().identity(); LANES];
        let step = core::convert::identity(
            #[inline(always)]
            |totals, col, value| match cols.place(col) {
                Some(term) => {
                    // SAFETY: the term is one of the dense operand's rows (E1).
                    self.step(totals, value, unsafe { dense.row(term).cast::<[D; LANES]>().read() })
                }
                None => totals,
            },
        );
        let mut totals = zeros;
        while columns.len() >= 32 {
            // Two totals hide the latency of an addition.
            let (len, mut parts) = (columns.len().min(RUN) / 2, [zeros; 2]);
            for (cols, values) in
                columns.as_chunks::<2>().0[..len].iter().zip(values.as_chunks::<2>().0)
            {
                parts = [step(parts[0], cols[0], values[0]), step(parts[1], cols[1], values[1])];
            }
            for lane in 0..LANES {
                totals[lane] = self
                    .pair
                    .add()
                    .apply(totals[lane], self.pair.add().apply(parts[0][lane], parts[1][lane]));
            }
            (columns, values) = (&columns[2 * len..], &values[2 * len..]);
        }
        by_fours(
            columns.len(),
            #[inline(always)]
            |at| {
                // SAFETY: each column has a value (A4).
                totals =
                    unsafe { step(totals, *columns.get_unchecked(at), *values.get_unchecked(at)) };
            },
        );
        totals
    }

    #[inline(always)]
    fn step<const LANES: usize>(
        &self,
        mut totals: [Out; LANES],
        value: T,
        factors: [D; LANES],
    ) -> [Out; LANES] {
        for lane in 0..LANES {
            totals[lane] =
                self.pair.add().apply(totals[lane], self.pair.mul().apply(value, factors[lane]));
        }
        totals
    }
}
