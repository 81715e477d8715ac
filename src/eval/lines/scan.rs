//! Running totals.
//!
//! A float total is kept in three parts of growing span, so that its error grows as a blocked
//! sum's does. Each result adds the parts in the order in which they later merge, so sums of
//! non-negative terms never decrease.

use core::slice;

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
                let [fine, middle, coarse] = [0, 1, 2].map(|part| {
                    slice::from_raw_parts_mut(parts.from(part, rect.col).first, rect.cols)
                });
                vectorized!(_simd => for row in 0..rect.rows {
                    let (terms, out, position) = (block.row(row), out.row(row), rect.row + row);
                    for (col, ((fine, middle), coarse)) in fine.iter_mut().zip(&mut *middle).zip(&mut *coarse).enumerate() {
                        out.add(col).write(self.step([fine, middle, coarse], *terms.add(col), position));
                    }
                });
            });
        });
    }
}
