//! The position of each line's largest or smallest element.

use core::slice;

use super::{RunLines, read};
#[cfg(feature = "std")]
use crate::form::{Lowering, program::Transform};
use crate::{
    element::{Monoid, Op, Real, ops::is_nan, simd::vectorized},
    eval::{
        block::{Block, Matrix, Rect},
        copy::copy,
        cover::{Cutting, chunks},
        fold_rows::fold_rows,
        scratch::Need,
    },
    form::LineOp,
};

/// Finds the first NaN, else the first element that `Max` or `Min` chooses.
#[derive(Clone, Copy)]
pub struct Extreme<Choice>(pub Choice);

impl<Choice> Extreme<Choice> {
    #[inline(always)]
    fn beats<T: Real>(value: T, best: T) -> bool
    where
        Choice: Monoid<T>,
    {
        let better = if Choice::OP == Op::Max { value > best } else { value < best };
        better | (is_nan(value) & !is_nan(best))
    }
}

impl<T: Real, Choice: Monoid<T>> LineOp<T> for Extreme<Choice> {
    type Output = usize;

    fn result_len(&self, _: usize) -> usize {
        1
    }

    #[cfg(feature = "std")]
    fn transform(&self, _: &mut Lowering) -> Transform {
        if Choice::OP == Op::Max { Transform::ArgMax } else { Transform::ArgMin }
    }
}

/// The first position that holds `wanted`, or any NaN.
fn position<T: Real>(values: &[T], wanted: T) -> usize {
    const LANES: usize = 64;
    let found = |&value: &T| (value == wanted) | is_nan(value);
    let skipped = vectorized!(_simd => {
        let mut skipped = 0;
        for lanes in values.as_chunks::<LANES>().0 {
            if lanes.iter().fold(false, #[inline(always)] |any, value| any | found(value)) {
                break;
            }
            skipped += LANES;
        }
        skipped
    });
    skipped + values[skipped..].iter().position(found).unwrap_or(0)
}

/// Up to this length, vectors do better across rows than along them.
const SHORT: usize = 32;

impl<Choice> Extreme<Choice> {
    /// Searches the rows as the columns of their transpose, a block at a time.
    unsafe fn short_rows<T: Real>(
        &self,
        input: &dyn Matrix<T>,
        rows: usize,
        len: usize,
        out: Block<usize>,
    ) where
        Choice: Monoid<T>,
    {
        let one = Need::block::<T>();
        let column = Need { per_element: one.per_element * len, ..one };
        let need = column.and(column).and(Need::block::<usize>());
        // SAFETY: passed on from the caller; each block is filled before it is read (E2).
        chunks([1, rows], Cutting::WIDE, need, &mut |strip, mut scratch| unsafe {
            let rect = Rect { row: strip.col, col: 0, rows: strip.cols, cols: len };
            let (turned, places) = (scratch.block(len, rect.rows), scratch.block(1, rect.rows));
            copy(
                read(input, rect, &mut scratch).strided().transposed(),
                turned.strided(),
                len,
                rect.rows,
            );
            self.columns(&turned.strided(), len, rect.rows, places, rect.rows);
            copy(places.strided(), out.from(rect.row, 0).strided().transposed(), 1, rect.rows);
        });
    }
}

impl<T: Real, Choice: Monoid<T>> RunLines<T> for Extreme<Choice> {
    const WORK: usize = 1;

    /// A chunk's extreme comes from the vector reduction, and is looked for only if it is a record.
    unsafe fn rows(&self, input: &dyn Matrix<T>, rows: usize, len: usize, out: Block<usize>) {
        if len <= SHORT && rows >= SHORT {
            // SAFETY: passed on from the caller.
            return unsafe { self.short_rows(input, rows, len, out) };
        }
        let mut best = self.0.identity();
        // SAFETY: passed on from the caller.
        chunks(
            [rows, len],
            Cutting::ROW_MAJOR,
            Need::block::<T>(),
            &mut |rect, mut scratch| unsafe {
                let block = read(input, rect, &mut scratch);
                for row in 0..rect.rows {
                    let mut extreme = self.0.identity();
                    fold_rows(&self.0, block.from(row, 0), [1, rect.cols], &raw mut extreme, 0);
                    if rect.col == 0 || Self::beats(extreme, best) {
                        best = extreme;
                        *out.row(rect.row + row) = rect.col
                            + position(slice::from_raw_parts(block.row(row), rect.cols), best);
                    }
                }
            },
        );
    }

    unsafe fn columns(
        &self,
        input: &dyn Matrix<T>,
        len: usize,
        cols: usize,
        out: Block<usize>,
        _: usize,
    ) {
        // SAFETY: passed on from the caller; the records are filled before they are read (E2).
        chunks(
            [1, cols],
            Cutting::WIDE,
            Need::block::<T>().and(Need::block::<usize>()),
            &mut |strip, mut scratch| unsafe {
                let (records, places) = (scratch.block(1, strip.cols), out.first.add(strip.col));
                input.fill(strip, records);
                places.write_bytes(0, strip.cols);
                chunks(
                    [len, strip.cols],
                    Cutting::WIDE,
                    Need::block::<T>(),
                    &mut |rect, mut scratch| {
                        let block =
                            read(input, Rect { col: strip.col + rect.col, ..rect }, &mut scratch);
                        let records =
                            slice::from_raw_parts_mut(records.first.add(rect.col), rect.cols);
                        let places = slice::from_raw_parts_mut(places.add(rect.col), rect.cols);
                        vectorized!(_simd => for row in 0..rect.rows {
                            let values = slice::from_raw_parts(block.row(row), rect.cols);
                            for ((record, place), &value) in records.iter_mut().zip(&mut *places).zip(values) {
                                let beats = Self::beats(value, *record);
                                *record = if beats { value } else { *record };
                                *place = if beats { rect.row + row } else { *place };
                            }
                        });
                    },
                );
            },
        );
    }
}
