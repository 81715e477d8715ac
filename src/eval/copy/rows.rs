//! Copies into rows of adjacent elements, as loops whose constant strides let them be vectorised.

use core::mem::MaybeUninit;

use super::{Job, load, store};
use crate::{
    element::simd::vectorized,
    eval::{
        hint::{keep_order, opaque, prefetch_stores, store_four},
        pool::Line,
    },
};

/// From this length on, a row is worth a call of `memcpy`.
const LONG_BYTES: usize = 2048;
/// The columns that are dealt out to every row before the next, when the rows share cache lines.
const DEALT_COLS: usize = 512;

/// Copies rows that are adjacent in the source too.
#[inline(always)]
pub unsafe fn adjacent<T: Copy>(job: &Job<T>) {
    let mut bytes = job.cast::<u8>();
    bytes.cols *= size_of::<T>();
    bytes.from.row_stride = job.from.row_stride.wrapping_mul(size_of::<T>() as isize);
    bytes.to.row_stride = job.to.row_stride.wrapping_mul(size_of::<T>() as isize);
    // SAFETY: these are the bytes of the same elements (E2, E3).
    unsafe { adjacent_bytes(&bytes) }
}

#[inline(never)]
unsafe fn adjacent_bytes(job: &Job<u8>) {
    // SAFETY: no chunk is longer than a row (E2, E3).
    unsafe {
        match job.cols {
            ..2 => in_chunks::<1>(job),
            2..4 => in_chunks::<2>(job),
            4..8 => in_chunks::<4>(job),
            8..16 => in_chunks::<8>(job),
            16..32 => in_chunks::<16>(job),
            32..64 => in_chunks::<32>(job),
            64..LONG_BYTES => vectorized!(_simd => in_chunks::<64>(job)),
            _ => (0..job.rows).for_each(|row| {
                job.to.at(row, 0).copy_from_nonoverlapping(job.from.at(row, 0), job.cols)
            }),
        }
    }
}

/// Copies each row in chunks of `BYTES`, the last of which may overlap the one before.
#[inline(always)]
unsafe fn in_chunks<const BYTES: usize>(job: &Job<u8>) {
    let Job { from, to, rows, cols } = *job;
    for row in 0..rows {
        let (from, to, last) = (from.at(row, 0), to.at(row, 0), cols - BYTES);
        let mut col = 0;
        // SAFETY: every chunk ends inside the row (E2, E3).
        unsafe {
            while col < last {
                prefetch_stores(to.add(col));
                to.add(col).copy_from_nonoverlapping(from.add(col), BYTES);
                col += BYTES;
                // Or the compiler would turn the loop back into a call.
                keep_order();
            }
            to.add(last).copy_from_nonoverlapping(from.add(last), BYTES);
        }
    }
}

/// Copies rows of at least 2 from a source whose column stride is -1 or 0, in the widest groups
/// that they hold.
#[inline(never)]
pub unsafe fn in_groups<Word: Copy>(job: &Job<Word>) {
    #[inline(always)]
    unsafe fn widest<Word: Copy, const STEP: isize>(job: Job<Word>) {
        // SAFETY: no group is longer than a row (E2, E3).
        unsafe {
            match job.cols.min(size_of::<Line>() / size_of::<Word>()) {
                32.. => with_groups::<_, STEP, 32>(job),
                16.. => with_groups::<_, STEP, 16>(job),
                8.. => with_groups::<_, STEP, 8>(job),
                4.. => with_groups::<_, STEP, 4>(job),
                3 => with_groups::<_, STEP, 3>(job),
                _ => with_groups::<_, STEP, 2>(job),
            }
        }
    }
    // SAFETY: each constant is the source's stride (E2, E3).
    vectorized!(_simd => unsafe {
        if job.from.col_stride == 0 { widest::<_, 0>(*job) } else { widest::<_, -1>(*job) }
    })
}

/// The last group of a row overlaps its neighbour.
#[inline(always)]
unsafe fn with_groups<Word: Copy, const STEP: isize, const LANES: usize>(job: Job<Word>) {
    let (Job { from, to, rows, cols }, last) = (job, job.cols - LANES);
    let copy_group = |from: *const Word, to: *mut Word, col: usize| {
        // SAFETY: the group ends inside the row (E2, E3).
        unsafe {
            let first = from.offset(col as isize * STEP);
            let mut group = [MaybeUninit::uninit(); LANES];
            for (lane, word) in group.iter_mut().enumerate() {
                *word = load(first.offset(lane as isize * STEP));
            }
            for (lane, word) in group.into_iter().enumerate() {
                store(to.add(col + lane), word);
            }
        }
        keep_order();
    };
    if cols == LANES {
        return (0..rows).for_each(|row| copy_group(from.at(row, 0), to.at(row, 0), 0));
    }
    for row in 0..rows {
        let (from, to, mut col) = (from.at(row, 0), to.at(row, 0), 0);
        while col < last {
            copy_group(from, to, opaque(col));
            col += LANES;
        }
        copy_group(from, to, last);
    }
}

/// Copies from a source whose column stride is 2, 3 or 4.
#[inline(never)]
pub unsafe fn stepped<Word: Copy>(job: &Job<Word>) {
    let shares_lines = job.rows > 1 && job.from.row_stride.unsigned_abs() < 4;
    let widest = if shares_lines { DEALT_COLS } else { job.cols };
    // SAFETY: the parts divide up the copy, and each constant is the source's stride (E2, E3).
    job.in_parts([job.rows, widest], |part| unsafe {
        vectorized!(_simd => match part.from.col_stride {
            2 => with_step::<_, 2>(part),
            3 => with_step::<_, 3>(part),
            _ => with_step::<_, 4>(part),
        })
    })
}

#[inline(always)]
unsafe fn with_step<Word: Copy, const STEP: isize>(job: &Job<Word>) {
    let Job { from, to, rows, cols } = *job;
    for row in 0..rows {
        let (from, to) = (from.at(row, 0), to.at(row, 0));
        for col in 0..cols {
            // SAFETY: these are the elements of one row (E2, E3).
            unsafe { store(to.add(col), load(from.offset(col as isize * STEP))) };
        }
    }
}

/// Copies one row from a source with any column stride. Four loads share a store.
#[inline(never)]
pub unsafe fn scattered<Word: Copy>(job: &Job<Word>) {
    let (mut from, step, to) = (job.from.first, job.from.col_stride, job.to.first);
    // Hidden, the steps are not found one from another, each waiting for the last.
    let steps = [0, 1, 2, 3].map(|k| opaque(step.wrapping_mul(k) as usize) as isize);
    let fours = job.cols / 4;
    // SAFETY: these are the elements of the row (E2, E3).
    unsafe {
        for four in 0..fours {
            store_four(to.add(4 * four), steps.map(|step| load(from.wrapping_offset(step))));
            from = from.wrapping_offset(step.wrapping_mul(4));
        }
        for col in 4 * fours..job.cols {
            store(to.add(col), load(job.from.at(0, col)));
        }
    }
}

/// Weaves 2, 3 or 4 columns of adjacent elements into a destination with no gaps.
#[inline(never)]
pub unsafe fn interleave<Word: Copy>(job: &Job<Word>) {
    // SAFETY: each constant is the number of columns (E2, E3).
    unsafe {
        vectorized!(_simd => match job.cols {
            2 => with_columns::<_, 2>(job),
            3 => with_columns::<_, 3>(job),
            _ => with_columns::<_, 4>(job),
        })
    }
}

#[inline(always)]
unsafe fn with_columns<Word: Copy, const COLS: usize>(job: &Job<Word>) {
    let Job { from, to, rows, .. } = *job;
    for row in 0..rows {
        for col in 0..COLS {
            // SAFETY: this row and column lie inside both matrices (E2, E3).
            unsafe { store(to.first.add(row * COLS + col), load(from.at(0, col).add(row))) }
        }
    }
}
