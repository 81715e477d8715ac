//! Running totals.
//!
//! A float total is kept in three parts of growing span, so that its error grows as a blocked
//! sum's does. Each result adds the parts in the order in which they later merge, so sums of
//! non-negative terms never decrease.

use core::{hint::black_box, ops::Range, slice};

use super::{Bundle, RunLines, down_columns, for_blocks};
#[cfg(feature = "std")]
use crate::form::{Lowering, program::Transform};
use crate::{
    element::{Element, Monoid, Op, Order, simd::vectorized},
    eval::{
        block::{Block, Matrix, Rect, Strided},
        few::FEW,
        hint::{keep_order, opaque, prefetch_stores},
    },
    form::LineOp,
};

/// How many terms the finest and the middle part of a total span.
const SPANS: [usize; 2] = [16, 2048];
/// Below this length, spans that grow side by side gain nothing.
const SHORT: usize = 4 * SPANS[0];

/// Each element becomes the reduction of its line up to and including it.
#[derive(Clone, Copy)]
pub struct Scan<M>(pub M);

impl<T: Element, M: Monoid<T>> LineOp<T> for Scan<M> {
    type Output = T;

    fn needed(&self, _: usize, last: usize) -> usize {
        last + 1
    }

    #[cfg(feature = "std")]
    fn transform(&self, _: &mut Lowering) -> Transform {
        Transform::Scan { op: self.0.op(), identity: self.0.identity().to_scalar() }
    }
}

impl<M> Scan<M> {
    const fn has_parts<T>() -> bool
    where
        M: Monoid<T>,
    {
        matches!((M::ORDER, M::OP), (Order::Blocked, Op::Add))
    }

    /// Takes the term at `position` into the parts of a total, finest first, and returns the total.
    #[cfg_attr(optimised, inline(always))]
    fn step<T>(&self, [fine, middle, coarse]: [&mut T; 3], term: T, position: usize) -> T
    where
        T: Copy,
        M: Monoid<T>,
    {
        *fine = self.0.apply(*fine, term);
        if const { !Self::has_parts::<T>() } {
            return *fine;
        }
        let recent = self.0.apply(*middle, *fine);
        let total = self.0.apply(*coarse, recent);
        if (position + 1).is_multiple_of(SPANS[0]) {
            (*fine, *middle) = (self.0.identity(), recent);
            if (position + 1).is_multiple_of(SPANS[1]) {
                (*middle, *coarse) = (self.0.identity(), total);
            }
        }
        total
    }

    /// Scans a whole line that is too short to have a coarsest part. The identity changes no
    /// total, so the parts that still hold it are left out.
    #[cfg_attr(optimised, inline(always))]
    fn short_line<T: Copy>(&self, len: usize, term: impl Fn(usize) -> T, put: impl Fn(usize, T))
    where
        M: Monoid<T>,
    {
        let (mut total, mut start) = (self.0.identity(), 0);
        if const { !Self::has_parts::<T>() } || len <= SPANS[0] {
            for col in 0..len {
                total = self.0.apply(total, term(col));
                put(col, total);
            }
            return;
        }
        let mut span = |start: usize, count: usize| {
            let (mut fine, middle) = (self.0.identity(), total);
            for within in 0..count {
                fine = self.0.apply(fine, term(start + within));
                total = self.0.apply(middle, fine);
                put(start + within, total);
            }
        };
        while len - start >= SPANS[0] {
            span(start, SPANS[0]);
            start += SPANS[0];
        }
        span(start, len - start);
    }

    /// Scans whole rows that are shorter than [`SHORT`]. The shortest have no loop of their own.
    #[inline(never)]
    unsafe fn short_rows<T: Copy>(&self, terms: Strided<T>, rows: usize, len: usize, out: Block<T>)
    where
        M: Monoid<T>,
    {
        macro_rules! scan {
            ($len:expr) => {
                for row in 0..rows {
                    let (terms, out) = (terms.from(opaque(row), 0), out.row(row));
                    // SAFETY: passed on from the caller.
                    unsafe {
                        let put = |col: usize, total| out.add(col).write(total);
                        self.short_line($len, |col| *terms.at(0, col), put);
                    }
                }
            };
        }
        match len {
            2 => scan!(2),
            3 => scan!(3),
            4 => scan!(4),
            8 => scan!(8),
            _ => scan!(len),
        }
    }

    /// Scans these `positions` of one line, and returns the parts that the next ones start from.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn run<T: Copy>(
        &self,
        mut parts: [T; 3],
        terms: *const T,
        out: *mut T,
        positions: Range<usize>,
    ) -> [T; 3]
    where
        M: Monoid<T>,
    {
        let (start, cols, mut col) = (positions.start, positions.len(), 0);
        // SAFETY: passed on from the caller; every column is less than `cols`.
        unsafe {
            if const { Self::has_parts::<T>() } && start.is_multiple_of(SPANS[0]) {
                while col + 4 * SPANS[0] <= cols {
                    self.spans::<T, 4>(&mut parts, terms.add(col), out.add(col), start + col);
                    col += 4 * SPANS[0];
                }
                while col + SPANS[0] <= cols {
                    self.spans::<T, 1>(&mut parts, terms.add(col), out.add(col), start + col);
                    col += SPANS[0];
                }
            }
            for col in col..cols {
                out.add(col).write(self.step(parts.each_mut(), *terms.add(col), start + col));
            }
        }
        parts
    }

    /// What [`Self::step`] does for `COUNT` whole spans. Their finest parts grow side by side, so
    /// that none waits for another, and vectors then add the coarser parts.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn spans<T: Copy, const COUNT: usize>(
        &self,
        [_, middle, coarse]: &mut [T; 3],
        terms: *const T,
        out: *mut T,
        position: usize,
    ) where
        M: Monoid<T>,
    {
        let mut fines = [self.0.identity(); COUNT];
        // SAFETY: passed on from the caller; the results are written before they are read (E2).
        unsafe {
            // Neighbouring stores go to one cache line, which takes two at a time.
            for quarter in 0..SPANS[0] / 4 {
                for (span, fine) in fines.iter_mut().enumerate() {
                    for within in 0..4 {
                        let col = span * SPANS[0] + 4 * quarter + within;
                        *fine = self.0.apply(*fine, *terms.add(col));
                        out.add(col).write(*fine);
                    }
                }
            }
            keep_order();
            for (span, fine) in fines.into_iter().enumerate() {
                for total in &mut *out.cast::<[T; SPANS[0]]>().add(span) {
                    *total = self.0.apply(*coarse, self.0.apply(*middle, *total));
                }
                *middle = self.0.apply(*middle, fine);
                if (position + (span + 1) * SPANS[0]).is_multiple_of(SPANS[1]) {
                    (*middle, *coarse) = (self.0.identity(), self.0.apply(*coarse, *middle));
                }
            }
        }
    }

    /// Scans `rows` of a few columns within one span, and leaves their finest parts in `kept`.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn advance<T: Copy, const LANES: usize>(
        &self,
        [fine, middle, coarse]: [*const T; 3],
        kept: *mut T,
        [terms, out]: [Block<T>; 2],
        rows: usize,
    ) where
        M: Monoid<T>,
    {
        // SAFETY: passed on from the caller.
        unsafe {
            let load = |first: *const T| first.cast::<[T; LANES]>().read();
            let (mut fine, middle, coarse, mut row) = (load(fine), load(middle), load(coarse), 0);
            loop {
                let mut totals = load(terms.row(row));
                for lane in 0..LANES {
                    fine[lane] = self.0.apply(fine[lane], totals[lane]);
                    totals[lane] = match const { Self::has_parts::<T>() } {
                        true => self.0.apply(coarse[lane], self.0.apply(middle[lane], fine[lane])),
                        false => fine[lane],
                    };
                }
                if LANES * size_of::<T>() >= 64 {
                    prefetch_stores(out.row(row));
                }
                out.row(row).cast::<[T; LANES]>().write(totals);
                row = opaque(row + 1);
                if row == rows {
                    break;
                }
            }
            kept.cast::<[T; LANES]>().write(fine);
        }
    }

    /// Scans `cols` columns at some `positions` within one span. The rows of `parts` hold those
    /// parts that have terms; for the others, vectors load `fresh`.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn band<T: Copy>(
        &self,
        [parts, terms, out]: [Block<T>; 3],
        fresh: &[T; 16],
        Range { start, end }: Range<usize>,
        cols: usize,
    ) where
        M: Monoid<T>,
    {
        let has_parts = const { Self::has_parts::<T>() };
        let has_middle = has_parts && start % SPANS[1] >= SPANS[0];
        let has_fine = if has_parts { start % SPANS[0] } else { start } > 0;
        // A mask for the column, unlike a branch, leaves the lanes whole.
        let source = |row, has_terms: bool| {
            let first = if has_terms { parts.row(row).cast_const() } else { fresh.as_ptr() };
            let mask = opaque(usize::from(has_terms).wrapping_neg());
            move |col: usize| first.wrapping_add(col & mask)
        };
        let (fine, middle) = (source(0, has_fine), source(1, has_middle));
        let (coarse, mut col) = (source(2, has_parts && start >= SPANS[1]), 0);
        // SAFETY: passed on from the caller; a part is read only after it was written (E2).
        unsafe {
            macro_rules! tiles {
                ($($lanes:literal)*) => {$(
                    while cols - col >= $lanes {
                        let (before, blocks) = ([fine(col), middle(col), coarse(col)], [terms.from(0, col), out.from(0, col)]);
                        self.advance::<T, $lanes>(before, parts.first.add(col), blocks, end - start);
                        col = opaque(col + $lanes);
                    }
                )*};
            }
            tiles!(16 4 1);
            if !has_parts || !end.is_multiple_of(SPANS[0]) {
            } else if end.is_multiple_of(SPANS[1]) {
                parts.row(2).copy_from_nonoverlapping(out.row(end - start - 1), cols);
            } else if !has_middle {
                parts.row(1).copy_from_nonoverlapping(parts.first, cols);
            } else {
                let fines = slice::from_raw_parts(parts.first, cols);
                for (middle, &fine) in
                    slice::from_raw_parts_mut(parts.row(1), cols).iter_mut().zip(fines)
                {
                    *middle = self.0.apply(*middle, fine);
                }
            }
        }
    }
}

impl<T: Element, M: Monoid<T>> RunLines<T> for Scan<M> {
    const WORK: usize = 8;
    const HAS_PLAIN_LOOPS: bool = true;

    #[inline(always)]
    fn most_plain(&self, Bundle { count, len, are_columns }: Bundle) -> usize {
        let has_parts = const { Self::has_parts::<T>() };
        match are_columns {
            // Vectors cannot help along these, so a widened copy of the operand would be a waste.
            false if !has_parts => usize::MAX,
            true if !has_parts && count <= 4 => usize::MAX,
            true if has_parts && len > SPANS[0] => 0,
            _ => FEW,
        }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn plainly(&self, lines: Bundle, at: impl Fn(usize, usize) -> T, out: Strided<T>) {
        // SAFETY: passed on from the caller; a total is read only after it was written (E2).
        unsafe {
            if !lines.are_columns {
                for line in 0..lines.count {
                    self.short_line(
                        lines.len,
                        #[inline(always)]
                        |position| at(line, position),
                        #[inline(always)]
                        |position, total| out.at(line, position).write(total),
                    );
                }
                return;
            }
            for line in 0..lines.count {
                out.at(line, 0).write(self.0.apply(self.0.identity(), at(line, 0)));
            }
            for position in 1..lines.len {
                for line in 0..lines.count {
                    let total = self.0.apply(*out.at(line, position - 1), at(line, position));
                    out.at(line, position).write(total);
                }
            }
        }
    }

    unsafe fn rows(&self, input: &dyn Matrix<T>, rows: usize, len: usize, out: Block<T>) {
        let (all, mut carried) = (Rect { row: 0, col: 0, rows, cols: len }, [self.0.identity(); 3]);
        // SAFETY: passed on from the caller.
        unsafe {
            if len < SHORT
                && let Some(terms) = input.stored(all)
            {
                return self.short_rows(terms, rows, len, out);
            }
            for_blocks(input, all, &mut |rect, block| {
                let (out, cols) = (out.from(rect.row, rect.col), rect.col..rect.col + rect.cols);
                if rect.cols == len && len < SHORT {
                    return self.short_rows(block.strided(), rect.rows, len, out);
                }
                for row in 0..rect.rows {
                    let parts = if rect.col == 0 { [self.0.identity(); 3] } else { carried };
                    let (terms, out, cols) = (block.row(row), out.row(row), cols.clone());
                    carried = self.run(parts, terms, out, cols);
                }
            })
        }
    }

    unsafe fn columns(
        &self,
        input: &dyn Matrix<T>,
        len: usize,
        cols: usize,
        out: Block<T>,
        _: usize,
    ) {
        // Long rows are streams, of which the prefetcher follows only a few.
        let band = if cols * size_of::<T>() > 512 { 4 } else { SPANS[0] };
        let identities = [self.0.identity(); 16];
        let fresh = black_box(&identities);
        // SAFETY: passed on from the caller.
        unsafe {
            down_columns::<T, 3>(input, [len, cols], |rect, terms, parts| {
                let out = out.from(rect.row, rect.col);
                vectorized!([move] _simd => {
                    let (rect, terms, parts, out, mut row) = (rect, terms, parts, out, 0);
                    while row < rect.rows {
                        let start = rect.row + row;
                        let end = ((start | (band - 1)) + 1).min(rect.row + rect.rows);
                        let blocks = [parts, terms.from(row, 0), out.from(row, 0)];
                        self.band(blocks, fresh, start..end, rect.cols);
                        row += end - start;
                    }
                });
            })
        }
    }
}
