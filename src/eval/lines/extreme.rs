//! The position of each line's largest or smallest element.

use core::{hint::select_unpredictable, marker::PhantomData, slice};

use super::{RunLines, for_blocks, read};
#[cfg(feature = "std")]
use crate::form::{Lowering, program::Transform};
use crate::{
    element::{Monoid, Op, Real, ops::is_nan, simd::vectorized},
    eval::{
        block::{Block, Matrix, Rect},
        copy::copy,
        cover::{Cutting, chunks},
        hint::prefetch,
        scratch::Need,
    },
    form::LineOp,
};

/// Finds the first NaN, else the first element that `Max` or `Min` chooses.
#[derive(Clone, Copy)]
pub struct Extreme<Choice>(pub Choice);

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

/// The steps of a search for what `Choice` chooses among elements of type `T`.
struct Search<Choice, T>(PhantomData<(Choice, T)>);

impl<T: Real, Choice: Monoid<T>> Search<Choice, T> {
    #[inline(always)]
    fn beats(value: T, best: T) -> bool {
        Self::exceeds(value, best) | (is_nan(value) & !is_nan(best))
    }

    #[inline(always)]
    fn exceeds(value: T, best: T) -> bool {
        if Choice::OP == Op::Max { value > best } else { value < best }
    }

    /// The position of the extreme of `values`, of which there are at least `BLOCK`, if it beats
    /// `best`. Most blocks hold no record, and cost one comparison an element.
    #[inline(always)]
    fn record<const BLOCK: usize>(values: &[T], mut best: T) -> Option<usize> {
        let (mut found, last) = (None, values.len() - BLOCK);
        let block_at =
            |start: usize| values[start..].first_chunk::<BLOCK>().expect("blocks lie inside");
        for block in 0..values.len().div_ceil(BLOCK) {
            let start = last.min(block * BLOCK);
            let (block, mut holds, mut numbers) = (block_at(start), true, true);
            for line in (0..size_of_val(block)).step_by(64) {
                prefetch(block.as_ptr().wrapping_byte_add(line + 2048));
            }
            for &value in block {
                holds &= if Choice::OP == Op::Max { value <= best } else { value >= best };
            }
            if holds {
                continue;
            }
            for &value in block {
                numbers &= !is_nan(value);
            }
            if !numbers {
                return block.iter().position(|&value| is_nan(value)).map(|place| start + place);
            }
            (best, found) = (Self::of_numbers(block), Some(start));
        }
        let (start, mut first) = (found?, BLOCK as u32 - 1);
        for (place, &value) in (0..).zip(block_at(start)) {
            first = first.min(if value == best { place } else { u32::MAX });
        }
        Some(start + first as usize)
    }

    /// The extreme of whole vectors that hold no NaN.
    #[inline(always)]
    fn of_numbers(values: &[T]) -> T {
        let choose = |a: T, b: T| if Self::exceeds(a, b) { a } else { b };
        let vectors = values.as_chunks::<LANES>().0;
        let mut lanes = vectors[0];
        for vector in &vectors[1..] {
            for lane in 0..LANES {
                lanes[lane] = choose(vector[lane], lanes[lane]);
            }
        }
        // Without the barrier the compiler sizes the vectors above to suit the last steps here.
        let lanes = core::hint::black_box(lanes);
        let quarter: [T; 4] = core::array::from_fn(|k| {
            choose(choose(lanes[k], lanes[k + 4]), choose(lanes[k + 8], lanes[k + 12]))
        });
        choose(choose(quarter[0], quarter[2]), choose(quarter[1], quarter[3]))
    }

    /// [`Self::record`] for a column of any length.
    #[inline(always)]
    unsafe fn scalar_record(column: Block<T>, len: usize, mut best: T) -> Option<usize> {
        let mut found = None;
        for place in 0..len {
            // SAFETY: passed on from the caller.
            let value = unsafe { *column.row(place) };
            if Self::exceeds(value, best) || is_nan(value) {
                core::hint::cold_path();
                (best, found) = (value, Some(place));
                if is_nan(value) {
                    break;
                }
            }
        }
        found
    }

    /// Takes `rows` more rows, the first of which is at `position`, into the records of a vector
    /// of columns.
    #[inline(always)]
    unsafe fn advance(
        block: Block<T>,
        rows: usize,
        position: usize,
        records: &mut [T; LANES],
        places: &mut [usize; LANES],
    ) {
        let (mut best, mut found) = (*records, [u32::MAX; LANES]);
        for row in 0..rows {
            // SAFETY: passed on from the caller.
            let values = unsafe { block.row(row).cast::<[T; LANES]>().read() };
            for lane in 0..LANES {
                let beats = Self::beats(values[lane], best[lane]);
                best[lane] = select_unpredictable(beats, values[lane], best[lane]);
                found[lane] = select_unpredictable(beats, row as u32, found[lane]);
            }
        }
        let mut known = *places;
        for lane in 0..LANES {
            known[lane] = select_unpredictable(
                found[lane] == u32::MAX,
                known[lane],
                position + found[lane] as usize,
            );
        }
        (*records, *places) = (best, known);
    }
}

const LANES: usize = 16;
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

    unsafe fn rows(&self, input: &dyn Matrix<T>, rows: usize, len: usize, out: Block<usize>)
    where
        Choice: Monoid<T>,
    {
        if len <= SHORT && rows >= SHORT {
            // SAFETY: passed on from the caller.
            return unsafe { self.short_rows(input, rows, len, out) };
        }
        let mut best = self.0.identity();
        // SAFETY: passed on from the caller.
        unsafe {
            for_blocks(input, [rows, len], &mut |rect, block| {
                best = vectorized!(_simd => {
                    let (mut best, rect, block, out) = (best, rect, block, out);
                    for row in 0..rect.rows {
                        let (values, out) = (slice::from_raw_parts(block.row(row), rect.cols), out.row(rect.row + row));
                        if rect.col == 0 {
                            best = values[0];
                            out.write(0);
                        }
                        let record = match rect.cols {
                            _ if is_nan(best) => None,
                            ..LANES => Search::<Choice, T>::scalar_record(Block::dense(block.row(row), 1), rect.cols, best),
                            LANES..128 => Search::<Choice, T>::record::<LANES>(values, best),
                            _ => Search::<Choice, T>::record::<64>(values, best),
                        };
                        if let Some(place) = record {
                            (best, *out) = (values[place], rect.col + place);
                        }
                    }
                    best
                });
            })
        }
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
                        let (vectors, records) = records.as_chunks_mut::<LANES>();
                        let (vector_places, places) = places.as_chunks_mut::<LANES>();
                        vectorized!(_simd => for (vector, (records, places)) in vectors.iter_mut().zip(vector_places).enumerate() {
                            Search::<Choice, T>::advance(block.from(0, vector * LANES), rect.rows, rect.row, records, places);
                        });
                        for (col, (record, place)) in
                            (rect.cols - places.len()..).zip(records.iter_mut().zip(places))
                        {
                            let column = block.from(0, col);
                            if !is_nan(*record)
                                && let Some(row) =
                                    Search::<Choice, T>::scalar_record(column, rect.rows, *record)
                            {
                                (*record, *place) = (*column.row(row), rect.row + row);
                            }
                        }
                    },
                );
            },
        );
    }
}
