//! Very long float sums, added up by halves so that their error grows with the logarithm.

use super::scratch::{capacity, with_scratch};
use crate::{
    element::{Monoid, Order},
    eval::{
        block::{Block, Rect},
        pieces::pieces,
    },
};

/// The most terms that a kernel sums in one go, itself in blocks.
pub const LONGEST_RUN: usize = 1 << 14;
/// The size of the totals of one half.
pub const HALF_BYTES: usize = 256 << 10;

/// Has `sum(terms, results, out)` overwrite `out` with totals over a rectangle of terms, as often
/// as `Add` needs to total all `terms` for all `results`.
///
/// # Safety
/// `out` has room for the results (E2, E3), and `sum` initialises what it is given.
#[inline(always)]
pub unsafe fn pairwise<T: Copy, Add: Monoid<T>>(
    add: Add,
    terms: [usize; 2],
    results: [usize; 2],
    out: Block<T>,
    sum: impl Fn(Rect, Rect, Block<T>),
) {
    let whole = |[rows, cols]: [usize; 2]| Rect { row: 0, col: 0, rows, cols };
    if const { matches!(Add::ORDER, Order::Blocked) } && terms[0] * terms[1] > LONGEST_RUN {
        let room = capacity::<T>(HALF_BYTES);
        let width = results[1].min((room / results[0]).max(room.isqrt()));
        for (row, rows) in pieces(results[0], room / width) {
            for (col, cols) in pieces(results[1], width) {
                let (results, add) = (Rect { row, col, rows, cols }, |a, b| add.apply(a, b));
                // SAFETY: this piece lies inside the caller's results (E2, E3).
                unsafe { by_halves(&add, whole(terms), results, out.from(row, col), &sum) }
            }
        }
    } else {
        sum(whole(terms), whole(results), out)
    }
}

unsafe fn by_halves<T: Copy>(
    add: &dyn Fn(T, T) -> T,
    terms: Rect,
    results: Rect,
    out: Block<T>,
    sum: &dyn Fn(Rect, Rect, Block<T>),
) {
    if terms.rows * terms.cols <= LONGEST_RUN {
        return sum(terms, results, out);
    }
    let (rows, cols) = (terms.rows / 2, terms.cols / 2);
    let (first, second) = if rows > 0 {
        (Rect { rows, ..terms }, Rect { row: terms.row + rows, rows: terms.rows - rows, ..terms })
    } else {
        (Rect { cols, ..terms }, Rect { col: terms.col + cols, cols: terms.cols - cols, ..terms })
    };
    // SAFETY: both blocks have room for the results, and are filled before they are read (E2).
    with_scratch(results.rows * results.cols, |room| unsafe {
        let later = Block::dense(room, results.cols);
        by_halves(add, first, results, out, sum);
        by_halves(add, second, results, later, sum);
        for row in 0..results.rows {
            for col in 0..results.cols {
                let total = out.row(row).add(col);
                *total = add(*total, *later.row(row).add(col));
            }
        }
    })
}
