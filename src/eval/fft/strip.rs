//! Transforms of columns with vectors across them, one cache-sized strip at a time.

use core::ops::{Range, RangeInclusive};
use std::vec::Vec;

use fearless_simd::Simd;
use num_complex::Complex;

use super::{
    Direction, Precision,
    butterfly::Lanes,
    cache,
    pass::{Pass, Strip},
};
use crate::{
    element::simd::vectorized,
    eval::{
        block::{Block, Matrix, Rect},
        copy::copy,
        hint::UNCACHED_BYTES,
        pool::{Lease, Line},
    },
};

/// The size of a strip, which stays in the L2 cache, unless that makes its rows too short.
const STRIP_BYTES: usize = 256 << 10;
/// What a strip takes from one row. Short pieces defeat the CPU's own prefetching, which costs more
/// than a strip that spills to the L3 cache.
const ROW_BYTES: RangeInclusive<usize> = 1024..=4096;
/// Rows are shortened after all to keep a strip within this size.
const LARGEST_STRIP_BYTES: usize = 8 << 20;
/// A group of rows up to this size stays in the L1 cache for all its remaining passes.
const GROUP_BYTES: usize = 24 << 10;

/// Whether `len` is a product of the radices.
pub fn supports(mut len: usize) -> bool {
    for prime in [2, 3, 5] {
        while len.is_multiple_of(prime) {
            len /= prime;
        }
    }
    len == 1
}

/// The radix of each pass. There are at least two, since the first and the last have other work.
fn radices(mut len: usize) -> Vec<usize> {
    let mut radices = Vec::new();
    while len > 1 || radices.len() < 2 {
        // 4 × 4 is cheaper than 8 × 2.
        let fits =
            |&radix: &usize| len.is_multiple_of(radix) && (radix, len.trailing_zeros()) != (8, 4);
        let radix = [8, 5, 4, 3, 2].into_iter().find(fits).unwrap_or(1);
        radices.push(radix);
        len /= radix;
    }
    radices
}

pub struct Plan<R> {
    pub passes: Vec<Pass<R>>,
    pub destinations: Vec<u32>,
}

impl<R: Precision> Plan<R> {
    pub fn new(len: usize, direction: Direction) -> Self {
        let radices = radices(len);
        let passes: Vec<_> = (0..radices.len()).map(|index| Pass::new(&radices, index)).collect();
        let destination = |row: usize| {
            let digits =
                passes.iter().rev().map(|pass| (row / pass.spacing % pass.radix, pass.radix));
            let frequency = digits.fold(0, |high, (digit, radix)| high * radix + digit);
            // The inverse is the forward transform with the frequencies negated.
            (if direction == Direction::Inverse { (len - frequency) % len } else { frequency })
                as u32
        };
        Self { destinations: (0..len).map(destination).collect(), passes }
    }
}

/// # Safety
/// As for [`super::columns::transform`]; [`supports`] accepts `len`.
pub unsafe fn transform<R: Precision>(
    direction: Direction,
    input: &dyn Matrix<Complex<R>>,
    len: usize,
    cols: usize,
    out: Block<Complex<R>>,
) {
    let lanes = vectorized!(simd => lanes::<R, _>(simd));
    if cols < lanes {
        // SAFETY: passed on from the caller.
        return unsafe { padded(direction, input, len, cols, lanes, out) };
    }
    let plan = cache::plan(len, direction, || Plan::<R>::new(len, direction));
    let usual = usual_width::<R>(len);
    let widest = (usual + lanes).min(cols.next_multiple_of(lanes));
    // With an odd number of lines to a row, rows spread over all the sets of the cache.
    let stride = (widest.div_ceil(per_line::<R>()) | 1) * per_line::<R>();
    let mut lease = Lease::new::<Complex<R>>(len * stride);
    let work = Block::dense(lease.start(), stride);

    let mut col = 0;
    while col < cols {
        // The last strip takes in a remainder that is narrower than a vector.
        let count = if cols - col < usual + lanes { cols - col } else { usual };
        let (width, last) = (count.next_multiple_of(lanes), count - lanes);
        let rect = Rect { row: 0, col, rows: len, cols: count };
        let stored = input.stored(rect).and_then(|stored| stored.block(count));
        let strip = Strip {
            input: stored.unwrap_or(work),
            input_last: if stored.is_some() { last } else { width - lanes },
            work,
            width,
            out: out.from(0, col),
            out_last: last,
            destinations: &plan.destinations,
            scale: direction.scale(len),
            prefetches: len * cols * size_of::<Complex<R>>() >= UNCACHED_BYTES,
        };
        // SAFETY: `rect` is inside the operand (E1) and `out`; `work` has `width` columns (E2).
        unsafe {
            if stored.is_none() {
                input.fill(Rect { cols: count - count % lanes, ..rect }, work);
                if count < width {
                    let overlapping = Rect { col: col + last, cols: lanes, ..rect };
                    input.fill(overlapping, work.from(0, width - lanes));
                }
            }
            run(&plan.passes, &strip, 0..len);
        }
        col += count;
    }
}

pub const fn per_line<R>() -> usize {
    size_of::<Line>() / size_of::<Complex<R>>()
}

/// The number of columns in a strip: a multiple of the widest [`Lanes`], which is two lines.
fn usual_width<R>(len: usize) -> usize {
    let bytes = (STRIP_BYTES / len).clamp(*ROW_BYTES.start(), *ROW_BYTES.end());
    let bytes = bytes.min(LARGEST_STRIP_BYTES / len);
    (bytes / size_of::<Complex<R>>()).max(1).next_multiple_of(2 * per_line::<R>())
}

pub fn lanes<R: Precision, S: Simd>(_: S) -> usize {
    Lanes::<R, S>::LEN
}

/// Runs `passes` on one group of rows, depth first while the group is too large for the L1 cache.
unsafe fn run<R: Precision>(passes: &[Pass<R>], strip: &Strip<R>, rows: Range<usize>) {
    let fits = rows.len() * strip.width * size_of::<Complex<R>>() <= GROUP_BYTES;
    // SAFETY: the passes run in order on whole groups of the caller's strip (E2).
    unsafe {
        match passes {
            [pass, rest @ ..] if !fits && rest.len() > 1 => {
                pass.run(strip, rows.clone());
                for start in rows.step_by(pass.spacing) {
                    run(rest, strip, start..start + pass.spacing);
                }
            }
            _ => passes.iter().for_each(|pass| pass.run(strip, rows.clone())),
        }
    }
}

/// Transforms fewer columns than a vector has lanes, beside columns of zeros.
unsafe fn padded<R: Precision>(
    direction: Direction,
    input: &dyn Matrix<Complex<R>>,
    len: usize,
    cols: usize,
    lanes: usize,
    out: Block<Complex<R>>,
) {
    let mut lease = Lease::new::<Complex<R>>(len * lanes);
    let wide = Block::dense(lease.start::<Complex<R>>(), lanes);
    // SAFETY: `wide` has room for `len × lanes` and is initialised first (E2); the rest is passed
    // on from the caller.
    unsafe {
        wide.first.write_bytes(0, len * lanes);
        input.fill(Rect { row: 0, col: 0, rows: len, cols }, wide);
        transform(direction, &wide.strided(), len, lanes, wide);
        copy(wide.strided(), out.strided(), len, cols);
    }
}
