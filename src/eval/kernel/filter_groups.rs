//! Tiles of a filter in which adjacent taps share one load.
//!
//! A wide load at every tap's own offset would nearly always span two cache lines, and sliding the
//! samples instead takes as long as the multiply-add that it serves. So a group of adjacent taps
//! all meet the samples of the first, each in totals of its own. Those of the tap that is `k` places
//! on belong to the results `k` places back, and slide there once, when all terms are in.

use super::{
    filter_tiles::{PieceOf, Term},
    lanes::Lanes,
};
use crate::eval::hint::{prefetch, prefetch_stores};

/// The most taps in a group.
const MOST_TAPS: usize = 4;
/// The vectors of a tile.
pub const VECTORS: usize = 6;
/// The vectors of a tile at the end of a row, where each needs a mask.
const EDGE_VECTORS: usize = 2;
/// Results of this size do not stay in the L2 cache beside their samples.
const FAR_BYTES: usize = 1 << 20;
/// How many vectors ahead such samples are asked for.
const AHEAD: usize = 16;

/// One vector's totals for each place in a group.
type Places<L> = [<L as Lanes>::Totals; MOST_TAPS];

/// One row of a piece.
struct Row<'a, L: Lanes> {
    lanes: L,
    /// The terms in groups of one, of two and so on.
    groups: [&'a [Term<L::Factor>]; MOST_TAPS],
    samples: *const L::Input,
    out: *mut L::Output,
    cols: usize,
    resumed: bool,
}

/// # Safety
/// As for [`super::filter_tiles::filter`], and the terms are in groups.
#[inline(never)]
pub unsafe fn cover<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    // SAFETY: whole tiles stop at the last column, and the others are masked (E2, E3).
    lanes.vectorize(
        #[inline(always)]
        move || unsafe {
            let (piece, len) = (*piece, L::LEN);
            let (terms, cols, resumed) = (piece.terms, piece.cols, piece.resumed);
            let lowest = terms.last().map_or(0, |term| term.offset);
            let (mut groups, mut rest) = ([terms; MOST_TAPS], terms);
            for size in (1..=MOST_TAPS).rev() {
                let count = rest.partition_point(|term| usize::from(term.run) == size);
                (groups[size - 1], rest) = rest.split_at(count);
            }
            for row in 0..piece.rows {
                let (samples, out) = (piece.samples.row(row), piece.out.row(row));
                let row = Row { lanes, groups, samples, out, cols, resumed };
                let (mut pending, mut col) = ([lanes.empty(); MOST_TAPS], 0);
                while col + VECTORS * len <= cols {
                    for v in 0..if piece.bytes >= FAR_BYTES { VECTORS } else { 0 } {
                        prefetch(
                            samples.wrapping_offset(lowest).wrapping_add(col + (AHEAD + v) * len),
                        );
                        prefetch_stores(out.wrapping_add(col + v * len));
                    }
                    pending = row.tile::<VECTORS, false>(col, pending);
                    col += VECTORS * len;
                }
                while col < cols + L::TAPS_PER_LOAD - 1 {
                    pending = row.tile::<EDGE_VECTORS, true>(col, pending);
                    col += EDGE_VECTORS * len;
                }
                row.store::<true>(col - len, &pending, &pending);
            }
        },
    )
}

#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
impl<L: Lanes> Row<'_, L> {
    /// Totals the terms of `COUNT` vectors from `col` on. A vector's results need the totals of the
    /// next, so this stores the `pending` one before them and returns the last.
    #[inline(always)]
    unsafe fn tile<const COUNT: usize, const MASKED: bool>(
        &self,
        col: usize,
        pending: Places<L>,
    ) -> Places<L> {
        let mut totals = [[self.lanes.empty(); MOST_TAPS]; COUNT];
        // SAFETY: passed on from the caller (E2, E3).
        unsafe {
            if const { L::TAPS_PER_LOAD == 4 } {
                self.add::<COUNT, MASKED, 4>(&mut totals, col);
                self.add::<COUNT, MASKED, 3>(&mut totals, col);
            }
            self.add::<COUNT, MASKED, 2>(&mut totals, col);
            self.add::<COUNT, MASKED, 1>(&mut totals, col);
            if col > 0 {
                self.store::<MASKED>(col - L::LEN, &pending, &totals[0]);
            }
            for v in 1..COUNT {
                self.store::<MASKED>(col + (v - 1) * L::LEN, &totals[v - 1], &totals[v]);
            }
        }
        totals[COUNT - 1]
    }

    /// Adds the groups of `TAPS` terms.
    #[inline(always)]
    unsafe fn add<const COUNT: usize, const MASKED: bool, const TAPS: usize>(
        &self,
        totals: &mut [Places<L>; COUNT],
        col: usize,
    ) {
        let (lanes, len, end) = (self.lanes, L::LEN, self.cols + TAPS - 1);
        for &group in self.groups[TAPS - 1].as_chunks::<TAPS>().0 {
            let from = self.samples.wrapping_add(col).wrapping_offset(group[0].offset);
            for v in 0..COUNT {
                let count = if MASKED { end.saturating_sub(col + v * len).min(len) } else { len };
                // SAFETY: the load stops at the last tap's sample in the last window (E2).
                let vector = [unsafe { lanes.load(from.wrapping_add(v * len), count) }];
                for k in 0..TAPS {
                    lanes.accumulate(&mut totals[v][k..][..1], &group[k].tap, &vector, count);
                }
            }
        }
    }

    /// Stores the vector of results at `col`, from its own totals and those of the next.
    #[inline(always)]
    unsafe fn store<const MASKED: bool>(&self, col: usize, own: &Places<L>, next: &Places<L>) {
        let count = if MASKED { self.cols.saturating_sub(col).min(L::LEN) } else { L::LEN };
        if count > 0 {
            let mut totals = own[0];
            for k in 1..L::TAPS_PER_LOAD {
                totals = self.lanes.merge(totals, own[k], next[k], k);
            }
            // SAFETY: these results are in the row (E2, E3).
            unsafe { self.lanes.finish(totals, self.out.add(col), count, self.resumed) }
        }
    }
}
