//! One piece of a filter's output, computed in register tiles.

use super::lanes::Lanes;
use crate::eval::{block::Block, pieces::pieces};

/// The most vectors in a tile.
const WIDEST: usize = 8;
/// The most vectors in a tile at the edge, where each needs an address and a mask of its own.
const EDGE_VECTORS: usize = 4;

/// A tap, and how far its sample lies from the first of the window.
#[derive(Clone, Copy)]
pub struct Term<Tap> {
    pub tap: Tap,
    pub offset: isize,
}

/// A filter over samples in memory, where the windows of adjacent results are adjacent.
pub struct Piece<'a, Tap, Sample, Output> {
    pub terms: &'a [Term<Tap>],
    /// The first sample of each result's window.
    pub samples: Block<Sample>,
    pub rows: usize,
    pub cols: usize,
    pub out: Block<Output>,
    /// Whether `out` holds the totals of earlier terms.
    pub resumed: bool,
}

type PieceOf<'a, L> = Piece<'a, <L as Lanes>::Factor, <L as Lanes>::Input, <L as Lanes>::Output>;

/// The columns of a whole tile.
pub const fn tile_width<L: Lanes>() -> usize {
    L::LEN * if L::MOST < WIDEST { L::MOST } else { WIDEST }
}

/// # Safety
/// Every window of the piece is valid (E2), and so is its destination (E2, E3).
#[inline(always)]
pub unsafe fn filter<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    let whole = piece.cols - piece.cols % tile_width::<L>();
    // SAFETY: the two calls divide up the piece's columns (E2, E3).
    unsafe {
        if whole > 0 {
            whole_tiles(lanes, piece, whole);
        }
        if whole < piece.cols {
            edge_tiles(lanes, piece, whole);
        }
    }
}

/// Computes the columns before `end`.
#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn whole_tiles<L: Lanes>(lanes: L, piece: &PieceOf<L>, end: usize) {
    // SAFETY: every address lies in the window or at the result of a column before `end` (E2, E3).
    lanes.vectorize(
        #[inline(always)]
        move || unsafe {
            let (vectors, len) = const { (tile_width::<L>() / L::LEN, L::LEN) };
            let Piece { terms, samples, rows, out, resumed, .. } = *piece;
            for row in 0..rows {
                for (col, _) in pieces(end, vectors * len) {
                    let (samples, out) = (samples.row(row).add(col), out.row(row).add(col));
                    let mut totals = [lanes.empty(); WIDEST];
                    if resumed {
                        for v in 0..vectors {
                            totals[v] = lanes.resume(out.add(v * len), len);
                        }
                    }
                    let mut rest = terms;
                    while let &[term, ref later @ ..] = rest {
                        let from = samples.offset(term.offset);
                        rest = later;
                        if const { L::SLIDES }
                            && let &[second, ref later @ ..] = rest
                            && second.offset == term.offset + 1
                        {
                            rest = later;
                            let mut vector = lanes.load(from, len);
                            for v in 0..vectors {
                                let count = if v + 1 < vectors { len } else { 1 };
                                let next = lanes.load(from.add((v + 1) * len), count);
                                lanes.accumulate(&mut totals[v..][..1], &term.tap, &[vector], len);
                                lanes.accumulate(
                                    &mut totals[v..][..1],
                                    &second.tap,
                                    &[lanes.slide(vector, next)],
                                    len,
                                );
                                vector = next;
                            }
                        } else {
                            for v in 0..vectors {
                                let vector = lanes.load(from.add(v * len), len);
                                lanes.accumulate(&mut totals[v..][..1], &term.tap, &[vector], len);
                            }
                        }
                    }
                    for v in 0..vectors {
                        lanes.finish(totals[v], out.add(v * len), len, resumed);
                    }
                }
            }
        },
    )
}

/// Computes the columns from `start` on. A tile takes its vectors from as many rows as it needs.
#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn edge_tiles<L: Lanes>(lanes: L, piece: &PieceOf<L>, start: usize) {
    // SAFETY: each vector's `count` stops at the piece's last column (E2, E3).
    lanes.vectorize(
        #[inline(always)]
        move || unsafe {
            let vectors = const { if L::FEWEST < EDGE_VECTORS { L::FEWEST } else { EDGE_VECTORS } };
            let Piece { terms, samples, rows, cols, out, resumed } = *piece;
            let (mut row, mut col) = (0, start);
            while row < rows {
                // Spare vectors repeat the one before, and are not stored.
                let mut place = (samples.first, out.first, 0);
                let (mut places, mut live) = ([place; EDGE_VECTORS], 0);
                let mut totals = [lanes.empty(); EDGE_VECTORS];
                for v in 0..vectors {
                    if row < rows {
                        place = (
                            samples.row(row).add(col),
                            out.row(row).add(col),
                            L::LEN.min(cols - col),
                        );
                        (row, col) = if col + L::LEN < cols {
                            (row, col + L::LEN)
                        } else {
                            (row + 1, start)
                        };
                        live += 1;
                    }
                    places[v] = place;
                    if resumed {
                        totals[v] = lanes.resume(place.1, place.2);
                    }
                }
                for &term in terms {
                    for v in 0..vectors {
                        let (samples, _, count) = places[v];
                        let vector = lanes.load(samples.offset(term.offset), count);
                        lanes.accumulate(&mut totals[v..][..1], &term.tap, &[vector], count);
                    }
                }
                for v in 0..vectors {
                    if v < live {
                        lanes.finish(totals[v], places[v].1, places[v].2, resumed);
                    }
                }
            }
        },
    )
}
