//! Running totals.
//!
//! A float total is kept in three parts of growing span, so that its error grows as a blocked
//! sum's does. Each result adds the parts in the order in which they later merge, so sums of
//! non-negative terms never decrease.

use core::ops::Range;

use super::{RunLines, for_blocks, read};
#[cfg(feature = "std")]
use crate::form::{Lowering, program::Transform};
use crate::{
    element::{Element, Monoid, Op, Order, simd::vectorized},
    eval::{
        block::{Block, Matrix, Rect},
        cover::{Cutting, chunks},
        hint::keep_order,
        run::splat,
        scratch::Need,
    },
    form::LineOp,
};

/// How many terms the finest and the middle part of a total span.
const SPANS: [usize; 2] = [16, 2048];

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
    #[inline(always)]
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

    /// Scans these `positions` of one line, and returns the parts that the next ones start from.
    #[inline(always)]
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
    #[inline(always)]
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

    /// Scans `rows` more rows of a few columns, whose three rows of parts stay in registers.
    #[inline(always)]
    unsafe fn advance<T: Copy, const LANES: usize>(
        &self,
        [parts, terms, out]: [Block<T>; 3],
        first: usize,
        rows: usize,
    ) where
        M: Monoid<T>,
    {
        let lanes = |block: Block<T>, row| block.row(row).cast::<[T; LANES]>();
        // SAFETY: passed on from the caller.
        unsafe {
            let (mut fine, mut middle, mut coarse) =
                (*lanes(parts, 0), *lanes(parts, 1), *lanes(parts, 2));
            let mut row = 0;
            // A constant position leaves all the lanes the same straight code.
            macro_rules! take_row {
                ($position:expr) => {{
                    let mut totals = *lanes(terms, row);
                    for lane in 0..LANES {
                        totals[lane] = self.step(
                            [&mut fine[lane], &mut middle[lane], &mut coarse[lane]],
                            totals[lane],
                            $position,
                        );
                    }
                    lanes(out, row).write(totals);
                    row += 1;
                }};
            }
            while row < rows {
                let last = (first + row) | (SPANS[0] - 1);
                while row < rows.min(last - first) {
                    take_row!(0);
                }
                if row < rows && (last + 1).is_multiple_of(SPANS[1]) {
                    take_row!(SPANS[1] - 1);
                } else if row < rows {
                    take_row!(SPANS[0] - 1);
                }
            }
            (*lanes(parts, 0), *lanes(parts, 1), *lanes(parts, 2)) = (fine, middle, coarse);
        }
    }
}

impl<T: Element, M: Monoid<T>> RunLines<T> for Scan<M> {
    const WORK: usize = 8;

    unsafe fn rows(&self, input: &dyn Matrix<T>, rows: usize, len: usize, out: Block<T>) {
        let mut carried = [self.0.identity(); 3];
        // SAFETY: passed on from the caller.
        unsafe {
            for_blocks(input, [rows, len], &mut |rect, block| {
                let (out, cols) = (out.from(rect.row, rect.col), rect.col..rect.col + rect.cols);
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
        let one = Need::block::<T>();
        // SAFETY: passed on from the caller; the parts are filled before they are read (E2).
        chunks([1, cols], Cutting::WIDE, one.and(one).and(one), &mut |strip, mut scratch| unsafe {
            let parts = scratch.block(3, strip.cols);
            splat(self.0.identity(), parts, 3, strip.cols);
            chunks([len, strip.cols], Cutting::WIDE, one, &mut |rect, mut scratch| {
                let within = Rect { col: strip.col + rect.col, ..rect };
                let (block, out) =
                    (read(input, within, &mut scratch), out.from(within.row, within.col));
                vectorized!(_simd => {
                    let (parts, block, out, rect, mut col) = (parts.from(0, rect.col), block, out, rect, 0);
                    macro_rules! tiles {
                        ($($lanes:literal)*) => {$(
                            while rect.cols - col >= $lanes {
                                self.advance::<T, $lanes>([parts, block, out].map(|all| all.from(0, col)), rect.row, rect.rows);
                                col += $lanes;
                            }
                        )*};
                    }
                    tiles!(16 4 1);
                });
            });
        });
    }
}
