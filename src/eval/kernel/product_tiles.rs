//! One cache-sized piece of a matrix product, computed in register tiles.

use core::ops::Range;

use super::{lanes::Lanes, scratch::pieces};
use crate::eval::block::{Block, Strided};

/// More rows than this would run out of registers for their addresses.
const TALLEST: usize = 8;

/// A product whose operands are in memory.
pub struct Piece<Factor, Input, Output> {
    /// `rows × depth`.
    pub factors: Strided<Factor>,
    /// `depth × cols`, cut into panels of [`panel_width`] columns. This is the first.
    pub inputs: Block<Input>,
    /// From one panel to the next.
    pub panel_stride: usize,
    pub rows: usize,
    pub cols: usize,
    pub depth: usize,
    pub out: Block<Output>,
    /// Whether `out` holds the totals of earlier terms.
    pub resumed: bool,
}

type PieceOf<L> = Piece<<L as Lanes>::Factor, <L as Lanes>::Input, <L as Lanes>::Output>;

/// The columns of the widest tile.
pub const fn panel_width<L: Lanes>() -> usize {
    L::WIDEST * L::LEN
}

/// The rows of the tall or the short tile that is `vectors` wide.
const fn height<L: Lanes>(vectors: usize, tall: bool) -> usize {
    let rows = if tall { L::MOST / vectors } else { L::FEWEST.div_ceil(vectors) };
    if rows < TALLEST { rows } else { TALLEST }
}

/// # Safety
/// The piece's operands and destination are valid for its extents (E2, E3).
#[inline(always)]
pub unsafe fn multiply<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    let mut done = 0;
    let mut take = |width: usize| {
        let start = done;
        done += (piece.cols - done) / width * width;
        start..done
    };
    // SAFETY: the ranges divide up the piece's columns (E2, E3).
    unsafe {
        if const { L::WIDEST == 4 } {
            columns::<L, 4, false>(lanes, piece, take(4 * L::LEN));
        }
        if const { L::WIDEST >= 2 } {
            columns::<L, 2, false>(lanes, piece, take(2 * L::LEN));
        } else {
            columns::<L, 1, false>(lanes, piece, take(L::LEN));
        }
        if const { panel_width::<L>() > 1 } {
            columns::<L, 1, true>(lanes, piece, take(1));
        }
    }
}

/// Covers `cols` with tall tiles, and the rows that those leave with short ones.
#[inline(always)]
unsafe fn columns<L: Lanes, const VECTORS: usize, const RAGGED: bool>(
    lanes: L,
    piece: &PieceOf<L>,
    cols: Range<usize>,
) {
    if cols.is_empty() {
        return;
    }
    let (tall, short) = const { (height::<L>(VECTORS, true), height::<L>(VECTORS, false)) };
    let left = piece.rows % tall;
    let split = if left > tall - short { piece.rows } else { piece.rows - left };
    // SAFETY: the ranges divide up the piece's rows (E2, E3).
    unsafe {
        if split > 0 {
            tiles::<L, VECTORS, RAGGED, true>(lanes, piece, 0..split, cols.clone());
        }
        if const { height::<L>(VECTORS, false) < height::<L>(VECTORS, true) } && split < piece.rows
        {
            tiles::<L, VECTORS, RAGGED, false>(lanes, piece, split..piece.rows, cols);
        }
    }
}

/// Covers `rows × cols` with tiles of one shape. Only `RAGGED` ones may have spare lanes.
#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn tiles<L: Lanes, const VECTORS: usize, const RAGGED: bool, const TALL: bool>(
    lanes: L,
    piece: &PieceOf<L>,
    rows: Range<usize>,
    cols: Range<usize>,
) {
    // SAFETY: every address is that of a row, column and term of the piece (E2, E3).
    lanes.vectorize(
        #[inline(always)]
        move || unsafe {
            let height = const { height::<L>(VECTORS, TALL) };
            let Piece { factors, inputs, panel_stride, depth, out, resumed, .. } = *piece;
            for (row, live) in pieces(rows.len(), height) {
                let row = rows.start + row;
                // Spare rows repeat the last, and are not stored.
                let live = if const { L::FEWEST == 1 } { height } else { live };
                let mut starts = [factors.first; TALLEST];
                for r in 0..height {
                    starts[r] = factors.at(row + r.min(live - 1), 0);
                }
                for (col, width) in pieces(cols.len(), VECTORS * L::LEN) {
                    let col = cols.start + col;
                    let count = if RAGGED { width } else { L::LEN };
                    let out = out.from(row, col);
                    let panel = col / panel_width::<L>() * panel_stride;
                    let inputs = inputs.from(0, panel + col % panel_width::<L>());

                    let mut totals = [[lanes.empty(); VECTORS]; TALLEST];
                    if resumed {
                        for r in 0..height {
                            for v in 0..VECTORS {
                                let from = out.row(r.min(live - 1)).add(v * L::LEN);
                                totals[r][v] = lanes.resume(from, count);
                            }
                        }
                    }
                    for k in 0..depth {
                        let mut vectors = [lanes.load(inputs.row(k), count); VECTORS];
                        for v in 1..VECTORS {
                            vectors[v] = lanes.load(inputs.row(k).add(v * L::LEN), count);
                        }
                        for r in 0..height {
                            let factor = *starts[r].offset(k as isize * factors.col_stride);
                            for v in 0..VECTORS {
                                lanes.accumulate(&mut totals[r][v], factor, &vectors[v], count);
                            }
                        }
                    }
                    for r in 0..height {
                        if r < live {
                            for v in 0..VECTORS {
                                lanes.finish(
                                    totals[r][v],
                                    out.row(r).add(v * L::LEN),
                                    count,
                                    resumed,
                                );
                            }
                        }
                    }
                }
            }
        },
    )
}
