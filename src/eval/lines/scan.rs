//! Running totals.
//!
//! A float total is kept in three parts of growing span, so that its error grows as a blocked
//! sum's does. Each result adds the parts in the order in which they later merge, so sums of
//! non-negative terms never decrease.

use super::{RunLines, read};
#[cfg(feature = "std")]
use crate::form::{Lowering, program::Transform};
use crate::{
    element::{Element, Monoid, Op, Order, simd::vectorized},
    eval::{
        block::{Block, Matrix, Rect},
        cover::{Cutting, chunks},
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
    /// Takes the term at `position` into the parts of a total, finest first, and returns the total.
    #[inline(always)]
    fn step<T>(&self, [fine, middle, coarse]: [&mut T; 3], term: T, position: usize) -> T
    where
        T: Copy,
        M: Monoid<T>,
    {
        *fine = self.0.apply(*fine, term);
        if !matches!((M::ORDER, M::OP), (Order::Blocked, Op::Add)) {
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
        chunks(
            [rows, len],
            Cutting::ROW_MAJOR,
            Need::block::<T>(),
            &mut |rect, mut scratch| unsafe {
                let (block, out) = (read(input, rect, &mut scratch), out.from(rect.row, rect.col));
                for row in 0..rect.rows {
                    let mut parts = if rect.col == 0 { [self.0.identity(); 3] } else { carried };
                    let (terms, out) = (block.row(row), out.row(row));
                    let mut step = |col: usize, position| {
                        out.add(col).write(self.step(parts.each_mut(), *terms.add(col), position));
                    };
                    // Within a whole span no position needs a test, and spans overlap in time.
                    let spans =
                        if rect.col.is_multiple_of(SPANS[0]) { rect.cols / SPANS[0] } else { 0 };
                    for first in (0..spans).map(|span| span * SPANS[0]) {
                        (0..SPANS[0] - 1).for_each(|within| step(first + within, within));
                        step(first + SPANS[0] - 1, (rect.col + first) | (SPANS[0] - 1));
                    }
                    (spans * SPANS[0]..rect.cols).for_each(|col| step(col, rect.col + col));
                    carried = parts;
                }
            },
        );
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
