//! The position of each line's largest or smallest element.

use core::{hint::select_unpredictable, marker::PhantomData, mem::MaybeUninit, slice};

use super::{Bundle, RunLines, down_columns, for_blocks, read};
#[cfg(feature = "std")]
use crate::form::{Lowering, program::Transform};
use crate::{
    element::{Monoid, Op, Real, ops::is_nan, simd::vectorized},
    eval::{
        block::{Block, Matrix, Rect, Strided},
        copy::copy,
        cover::{Cutting, chunks},
        hint::prefetch,
        pieces::pieces,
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
        !Self::holds(best, value) & !is_nan(best)
    }

    #[inline(always)]
    fn exceeds(value: T, best: T) -> bool {
        if Choice::OP == Op::Max { value > best } else { value < best }
    }

    /// Whether both are numbers, and `value` does not exceed `best`.
    #[inline(always)]
    fn holds(best: T, value: T) -> bool {
        if Choice::OP == Op::Max { value <= best } else { value >= best }
    }

    /// The position of the extreme of a line so short that records are common.
    #[cfg_attr(optimised, inline(always))]
    fn in_short_line(len: usize, at: impl Fn(usize) -> T) -> usize {
        let (mut best, mut found) = (at(0), 0);
        for place in 1..len {
            let value = at(place);
            if is_nan(value) | is_nan(best) {
                core::hint::cold_path();
                return if is_nan(best) { found } else { place };
            }
            found = select_unpredictable(Self::exceeds(value, best), place, found);
            best = if Self::exceeds(value, best) { value } else { best };
        }
        found
    }

    /// Searches adjacent rows of `LEN`, which the compiler can run side by side in vectors.
    #[cfg_attr(optimised, inline(always))]
    fn in_each<const LEN: usize>(rows: &[T], out: &mut [MaybeUninit<usize>]) {
        for (row, out) in rows.as_chunks::<LEN>().0.iter().zip(out) {
            let (mut best, mut found) = (row[0], 0);
            #[allow(
                clippy::needless_range_loop,
                reason = "an iterator's tests for null hinder vectors"
            )]
            for place in 1..LEN {
                let value = row[place];
                let beats = Self::beats(value, best);
                (best, found) = (
                    select_unpredictable(beats, value, best),
                    select_unpredictable(beats, place as u32, found),
                );
            }
            out.write(found as usize);
        }
    }

    /// The position of the extreme of `values`, of which there are at least `BLOCK`, if it beats
    /// `best`. Most blocks hold no record, and cost one comparison an element.
    #[cfg_attr(optimised, inline(always))]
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
                holds &= Self::holds(best, value);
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
    #[cfg_attr(optimised, inline(always))]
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
    #[cfg_attr(optimised, inline(always))]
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
    #[cfg_attr(optimised, inline(always))]
    unsafe fn advance(
        block: Block<T>,
        rows: usize,
        position: usize,
        records: *mut [T; LANES],
        places: *mut [usize; LANES],
    ) {
        // SAFETY: passed on from the caller; the first rows wrote the records (E2).
        let (mut best, mut known) = unsafe {
            if position == 0 { (*block.first.cast(), [0; LANES]) } else { (*records, *places) }
        };
        let mut found = [u32::MAX; LANES];
        for row in 0..rows {
            // SAFETY: passed on from the caller.
            let values = unsafe { block.row(row).cast::<[T; LANES]>().read() };
            for lane in 0..LANES {
                let beats = Self::beats(values[lane], best[lane]);
                best[lane] = select_unpredictable(beats, values[lane], best[lane]);
                found[lane] = select_unpredictable(beats, row as u32, found[lane]);
            }
        }
        for lane in 0..LANES {
            known[lane] = select_unpredictable(
                found[lane] == u32::MAX,
                known[lane],
                position + found[lane] as usize,
            );
        }
        // SAFETY: passed on from the caller.
        unsafe { (*records, *places) = (best, known) };
    }
}

const LANES: usize = 16;
/// Up to this length, vectors do better across rows than along them.
const SHORT: usize = 32;

impl<Choice> Extreme<Choice> {
    /// Makes `value` and its place the record, if it beats that, which is taken to be rare.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn challenge<T: Real, Place>(&self, record: &mut (T, Place), value: T, place: Place)
    where
        Choice: Monoid<T>,
    {
        if !Search::<Choice, T>::holds(record.0, value) {
            core::hint::cold_path();
            if !is_nan(record.0) {
                *record = (value, place);
            }
        }
    }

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
            let block = read(input, rect, &mut scratch);
            if (2..=4).contains(&len) && block.row_stride == len as isize && out.row_stride == 1 {
                let rows = slice::from_raw_parts(block.first, rect.rows * len);
                let out = slice::from_raw_parts_mut(out.row(rect.row).cast(), rect.rows);
                return vectorized!(_simd => match len {
                    2 => Search::<Choice, T>::in_each::<2>(rows, out),
                    3 => Search::<Choice, T>::in_each::<3>(rows, out),
                    _ => Search::<Choice, T>::in_each::<4>(rows, out),
                });
            }
            let (turned, places) = (scratch.block(len, rect.rows), scratch.block(1, rect.rows));
            copy(block.strided().transposed(), turned.strided(), len, rect.rows);
            self.columns(&turned.strided(), len, rect.rows, places, rect.rows);
            copy(places.strided(), out.from(rect.row, 0).strided().transposed(), 1, rect.rows);
        });
    }
}

impl<T: Real, Choice: Monoid<T>> RunLines<T> for Extreme<Choice> {
    const WORK: usize = 1;
    const HAS_PLAIN_LOOPS: bool = true;

    #[inline(always)]
    fn most_plain(&self, lines: Bundle) -> usize {
        if lines.len <= SHORT { 128 } else { 0 }
    }

    #[inline(always)]
    unsafe fn plainly(&self, lines: Bundle, at: impl Fn(usize, usize) -> T, out: Strided<usize>) {
        for line in 0..lines.count {
            let place = Search::<Choice, T>::in_short_line(lines.len, |place| at(line, place));
            // SAFETY: passed on from the caller.
            unsafe { out.at(line, 0).write(place) };
        }
    }

    unsafe fn rows(&self, input: &dyn Matrix<T>, rows: usize, len: usize, out: Block<usize>)
    where
        Choice: Monoid<T>,
    {
        if len <= SHORT && rows >= LANES {
            // SAFETY: passed on from the caller.
            return unsafe { self.short_rows(input, rows, len, out) };
        }
        let mut best = self.0.identity();
        // SAFETY: passed on from the caller.
        unsafe {
            for_blocks(input, Rect { row: 0, col: 0, rows, cols: len }, &mut |rect, block| {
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
        // A band of rows stays in the cache from its first vector of columns to its last.
        let band = if cols <= 4 * LANES { 256 } else { 16 };
        // SAFETY: passed on from the caller; the first rows write the records (E2).
        unsafe {
            down_columns::<T, 1>(input, [len, cols], |rect, block, records| {
                let (records, places) = (records.first, out.first.add(rect.col));
                for (row, rows) in pieces(rect.rows, band) {
                    let (block, position) = (block.from(row, 0), rect.row + row);
                    if let Some(last) = rect.cols.checked_sub(LANES) {
                        // The last vector may take some columns again, which changes nothing.
                        vectorized!([move] _simd => for vector in 0..rect.cols.div_ceil(LANES) {
                            let col = last.min(vector * LANES);
                            let (records, places) = (records.add(col).cast(), places.add(col).cast());
                            Search::<Choice, T>::advance(block.from(0, col), rows, position, records, places);
                        });
                        continue;
                    }
                    for col in 0..rect.cols {
                        let (column, record, place) =
                            (block.from(0, col), records.add(col), places.add(col));
                        if position == 0 {
                            (*record, *place) = (*column.first, 0);
                        }
                        if !is_nan(*record)
                            && let Some(row) =
                                Search::<Choice, T>::scalar_record(column, rows, *record)
                        {
                            (*record, *place) = (*column.row(row), position + row);
                        }
                    }
                }
            })
        }
    }
}
