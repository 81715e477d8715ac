//! Tiles of a 2-D filter that hold a whole column of taps in registers.
//!
//! Each vector of samples is loaded once for a column and meets every tap in it, so nothing has to
//! slide. The terms are taken column by column, and so the other tiles must take them too.

use core::ops::RangeInclusive;

use super::{filter_tiles::PieceOf, lanes::Lanes};
use crate::eval::{
    block::Rect,
    hint::{prefetch, prefetch_run},
    pieces::pieces,
};

/// The rows of a tile.
pub const ROWS: usize = 6;
const VECTORS: usize = 4;
/// Under fewer rows of taps the loads set the pace, and more would not fit in registers.
const TAP_ROWS: RangeInclusive<usize> = 5..=7;

/// The columns of a tile, or 0 if these lanes have too few registers or keep their terms in order.
pub const fn width<L: Lanes>() -> usize {
    if L::MOST >= ROWS * VECTORS && L::TAPS_PER_LOAD > 1 { VECTORS * L::LEN } else { 0 }
}

/// Whether these taps go by columns, if the window moves by single steps.
pub fn suits<L: Lanes>(taps: Rect) -> bool {
    width::<L>() > 0 && TAP_ROWS.contains(&taps.rows) && taps.cols > 1
}

/// Covers a piece of at least one tile. If it is resumed, it is of whole tiles.
///
/// # Safety
/// As for [`super::filter_tiles::filter`], and the terms go by columns.
#[inline(always)]
pub unsafe fn cover<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    // SAFETY: passed on from the caller (E2, E3).
    unsafe {
        match piece.terms.len() / piece.row_len {
            5 => tiles::<L, 5>(lanes, piece),
            6 => tiles::<L, 6>(lanes, piece),
            7 => tiles::<L, 7>(lanes, piece),
            rows => unreachable!("{rows} rows of taps do not go by columns"),
        }
    }
}

#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn tiles<L: Lanes, const TAPS: usize>(lanes: L, piece: &PieceOf<L>) {
    // SAFETY: every address lies in the window or at the result of one of the columns (E2, E3).
    lanes.vectorize(
        #[inline(always)]
        move || unsafe {
            let (width, len, piece) = (const { width::<L>() }, L::LEN, *piece);
            for (row, _) in pieces(piece.rows, ROWS) {
                for (col, _) in pieces(piece.cols, width) {
                    let (row, col) = (row.min(piece.rows - ROWS), col.min(piece.cols - width));
                    let (at, out) = (piece.samples.from(row, col), piece.out.from(row, col));
                    let mut totals = [[lanes.empty(); VECTORS]; ROWS];
                    for (k, column) in piece.terms.as_chunks::<TAPS>().0.iter().enumerate() {
                        // A row at a time, ask for what this tile writes and the one below adds.
                        if k < ROWS {
                            prefetch_run(at.row(ROWS + TAPS - 1 + k), width);
                            (1..=VECTORS).for_each(|v| prefetch(out.row(k).wrapping_add(v * len)));
                        }
                        let (column, mut from) = (*column, at.from(0, k));
                        macro_rules! rows_of_samples {
                            ($($below:literal)*) => {$(
                                if const { $below < ROWS + TAPS - 1 } {
                                    for v in 0..VECTORS {
                                        let vector = [lanes.load(from.first.add(v * len), len)];
                                        for r in 0..ROWS {
                                            if let Some(term) = column.get(usize::wrapping_sub($below, r)) {
                                                lanes.accumulate(&mut totals[r][v..][..1], &term.tap, &vector, len);
                                            }
                                        }
                                    }
                                }
                                from = from.from(1, 0);
                            )*};
                        }
                        // The compiler would not unroll a loop this long.
                        rows_of_samples!(0 1 2 3 4 5 6 7 8 9 10 11);
                        let _ = from;
                    }
                    for r in 0..ROWS {
                        for v in 0..VECTORS {
                            lanes.finish(totals[r][v], out.row(r).add(v * len), len, piece.resumed);
                        }
                    }
                }
            }
        },
    )
}
