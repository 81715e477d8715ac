//! One cache-sized piece of a matrix product, computed in register tiles.

use core::{mem::MaybeUninit, ops::Range};

use super::lanes::{ADJACENT, Lanes};
use crate::eval::{
    block::{Block, Rect, Strided},
    pieces::pieces,
};

/// More rows than this would run out of registers for their addresses.
const TALLEST: usize = 8;
/// How many inputs are quick to read a second time.
const NEAR_INPUTS: usize = 1 << 16;

/// A kind of tile. From `PACKING` on, none has spare rows.
type Kind = u8;
const SHORT: Kind = 0;
const TALL: Kind = 1;
/// A tall tile that copies its inputs into their panel, while the multiply-adds set the pace.
const PACKING: Kind = 2;
/// A tile of [`Lanes::adjacent_rows`].
const PAIRED: Kind = 3;

/// Takes a rectangle of finished results, which last only as long as the call.
pub type Take<'a, Output> = &'a dyn Fn(Rect, Block<Output>);

/// A product whose operands are in memory.
pub struct Piece<'a, Factor, Input, Output> {
    /// `rows × depth`.
    pub factors: Strided<Factor>,
    /// `depth × cols`, cut into panels of [`panel_width`] columns. This is the first.
    pub inputs: Block<Input>,
    /// From one panel to the next.
    pub panel_stride: usize,
    /// Where the inputs of the whole panels lie, if the first row of tiles is to pack them as it
    /// reads them. There are then at least [`packing_rows`].
    pub unpacked: Option<Block<Input>>,
    pub rows: usize,
    pub cols: usize,
    pub depth: usize,
    pub out: Block<Output>,
    /// Whether `out` holds the totals of earlier terms.
    pub resumed: bool,
    /// Whether the inputs are known to be tame.
    pub has_tame_inputs: bool,
    /// What takes each tile, and the row and column of the first. `out` is then used only if
    /// `resumed`.
    pub taker: Option<(Take<'a, Output>, [usize; 2])>,
}

type PieceOf<'a, L> = Piece<'a, <L as Lanes>::Factor, <L as Lanes>::Input, <L as Lanes>::Output>;

/// The columns of the widest tile.
pub const fn panel_width<L: Lanes>() -> usize {
    L::WIDEST * L::LEN
}

/// The rows of the tiles that pack, if these lanes have any. Those that guard against NaN look at
/// the panels first.
pub const fn packing_rows<L: Lanes>() -> Option<usize> {
    if L::FEWEST > 1 && !L::GUARDS_NAN && L::WIDEST > 1 {
        Some(height::<L>(L::WIDEST, true))
    } else {
        None
    }
}

/// The rows of the tall or the short tile that is `vectors` wide.
const fn height<L: Lanes>(vectors: usize, tall: bool) -> usize {
    // One vector wide, the factors' loads set the pace, and half as many totals keep up with them.
    let fewest = L::FEWEST.div_ceil(if vectors > 1 { vectors } else { 2 });
    let rows = if tall { L::MOST / vectors } else { fewest };
    if rows < TALLEST { rows } else { TALLEST }
}

/// Returns whether the inputs are now known to be tame.
///
/// # Safety
/// The piece's operands and destination are valid for its extents (E2, E3).
#[inline(always)]
pub unsafe fn multiply<L: Lanes>(lanes: L, piece: &PieceOf<L>) -> bool {
    // SAFETY: passed on from the caller (E2, E3).
    unsafe {
        if const { L::GUARDS_NAN } && piece.rows >= TALLEST && is_tame(lanes, piece) {
            all_columns(lanes.unguarded(), piece);
            return true;
        }
        all_columns(lanes, piece);
    }
    piece.has_tame_inputs
}

/// Whether the operands show that no term is NaN.
#[inline(never)]
unsafe fn is_tame<L: Lanes>(lanes: L, piece: &PieceOf<L>) -> bool {
    let mut tame = false;
    // SAFETY: every address is that of a row, column and term of the piece (E2).
    lanes.vectorize(
        #[inline(always)]
        || unsafe {
            let Piece { factors, inputs, panel_stride, rows, cols, depth, .. } = *piece;
            let mut all = true;
            for row in 0..rows {
                let (first, is_tame) = (factors.at(row, 0), |at: *mut _| lanes.is_tame_factor(*at));
                // The constant stride lets the first loop be vectorised.
                if factors.col_stride == 1 {
                    (0..depth).for_each(|k| all &= is_tame(first.add(k)));
                } else {
                    (0..depth).for_each(|k| all &= is_tame(factors.at(row, k)));
                }
            }
            let unchecked = if piece.has_tame_inputs { 0 } else { cols };
            for (col, cols) in pieces(unchecked, panel_width::<L>()) {
                let panel = inputs.from(0, col / panel_width::<L>() * panel_stride);
                for (col, count) in pieces(cols, L::LEN) {
                    all = all
                        && (0..depth).all(
                            #[inline(always)]
                            |k| lanes.is_tame_vector(lanes.load(panel.row(k).add(col), count)),
                        );
                }
            }
            tame = all;
        },
    );
    tame
}

/// Covers whole panels with the widest tiles, and what is left with the tiles that fit it best.
#[inline(always)]
unsafe fn all_columns<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    let whole = piece.cols - piece.cols % panel_width::<L>();
    let (rest, vectors) = (whole..piece.cols, (piece.cols - whole).div_ceil(L::LEN));
    // SAFETY: the ranges divide up the piece's columns (E2, E3).
    unsafe {
        if const { L::WIDEST == 4 } {
            panels::<L, 4>(lanes, piece, whole);
            match vectors {
                3 => return columns::<L, 3, true>(lanes, piece, 0, rest),
                2 | 4 => return columns::<L, 2, true>(lanes, piece, 0, rest),
                _ => {}
            }
        } else if const { L::WIDEST == 2 } {
            panels::<L, 2>(lanes, piece, whole);
        } else {
            panels::<L, 1>(lanes, piece, whole);
        }
        if const { panel_width::<L>() > 1 } {
            let mut top = 0;
            if const { L::PAIRS_ROWS } && piece.factors.row_stride == 1 && vectors == 1 {
                top = piece.rows - piece.rows % ADJACENT;
                tiles::<L, 1, true, PAIRED, ADJACENT>(lanes, piece, 0..top, rest.clone());
            }
            columns::<L, 1, true>(lanes, piece, top, rest);
        }
    }
}

/// Covers the whole panels, which are `cols` wide.
#[inline(always)]
unsafe fn panels<L: Lanes, const VECTORS: usize>(lanes: L, piece: &PieceOf<L>, cols: usize) {
    let mut top = 0;
    // SAFETY: the ranges divide up the piece's rows (E2, E3).
    unsafe {
        if const { packing_rows::<L>().is_some() } && piece.unpacked.is_some() {
            top = height::<L>(VECTORS, true);
            tiles::<L, VECTORS, false, PACKING, TALLEST>(lanes, piece, 0..top, 0..cols);
        }
        columns::<L, VECTORS, false>(lanes, piece, top, 0..cols)
    }
}

/// Covers `cols` from the row `top` down with tall tiles, and the rows that those leave with short ones.
#[inline(always)]
unsafe fn columns<L: Lanes, const VECTORS: usize, const RAGGED: bool>(
    lanes: L,
    piece: &PieceOf<L>,
    top: usize,
    cols: Range<usize>,
) {
    if cols.is_empty() {
        return;
    }
    let (tall, short) = const { (height::<L>(VECTORS, true), height::<L>(VECTORS, false)) };
    let left = (piece.rows - top) % tall;
    // Several short tiles would each fetch a large operand from afar.
    let at_once = short < piece.rows && piece.rows < tall && piece.depth * cols.len() > NEAR_INPUTS;
    let pads = L::FEWEST > 1 && (at_once || left > tall - short);
    let split = if pads { piece.rows } else { piece.rows - left };
    // SAFETY: the ranges divide up the piece's rows (E2, E3).
    unsafe {
        if split > top {
            tiles::<L, VECTORS, RAGGED, TALL, TALLEST>(lanes, piece, top..split, cols.clone());
        }
        if const { height::<L>(VECTORS, false) < height::<L>(VECTORS, true) } && split < piece.rows
        {
            tiles::<L, VECTORS, RAGGED, SHORT, TALLEST>(lanes, piece, split..piece.rows, cols);
        }
    }
}

/// Covers `rows × cols` with tiles of one shape. If they are `RAGGED`, then `cols` lie in one panel
/// and the last vector of a tile may have spare lanes; if not, `cols` are whole panels. `ROOM`
/// is at least the height.
#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn tiles<
    L: Lanes,
    const VECTORS: usize,
    const RAGGED: bool,
    const KIND: Kind,
    const ROOM: usize,
>(
    lanes: L,
    piece: &PieceOf<L>,
    rows: Range<usize>,
    cols: Range<usize>,
) {
    // SAFETY: every address is that of a row, column and term of the piece (E2, E3).
    lanes.vectorize(
        #[inline(always)]
        move || unsafe {
            let (height, width) = const {
                (
                    if KIND == PAIRED { ADJACENT } else { height::<L>(VECTORS, KIND != SHORT) },
                    VECTORS * L::LEN,
                )
            };
            let Piece { factors, panel_stride, depth, resumed, .. } = *piece;
            let mut row = rows.start;
            while row < rows.end {
                // Spare rows repeat the last, and are not stored.
                let live = if const { L::FEWEST == 1 || KIND >= PACKING } {
                    height
                } else {
                    height.min(rows.end - row)
                };
                debug_assert!(row + live <= rows.end);
                let mut offsets = [0; ROOM];
                for r in 1..height {
                    offsets[r] = offsets[r - 1] + if r < live { factors.row_stride } else { 0 };
                }
                let mut inputs =
                    piece.inputs.from(0, cols.start / panel_width::<L>() * panel_stride);
                let mut col = cols.start;
                while col < cols.end {
                    let last =
                        if RAGGED { L::LEN.min(cols.end - col - (width - L::LEN)) } else { L::LEN };
                    let count = |v| if v + 1 < VECTORS { L::LEN } else { last };
                    let mut spare = MaybeUninit::<[[L::Totals; VECTORS]; ROOM]>::uninit();
                    let out = match piece.taker {
                        Some(_) if !resumed => Block::dense(spare.as_mut_ptr().cast(), width),
                        _ => piece.out.from(row, col),
                    };

                    let mut totals = [[lanes.empty(); VECTORS]; ROOM];
                    if resumed {
                        for r in 0..height {
                            for v in 0..VECTORS {
                                let from = out.row(r.min(live - 1)).add(v * L::LEN);
                                totals[r][v] = lanes.resume(from, count(v));
                            }
                        }
                    }
                    if const { KIND == PAIRED } {
                        // A masked load would take the place of a multiply-add.
                        let rows = if last == L::LEN {
                            lanes.adjacent_rows(factors.from(row, 0), inputs, depth, L::LEN)
                        } else {
                            lanes.adjacent_rows(factors.from(row, 0), inputs, depth, last)
                        };
                        for r in 0..height {
                            totals[r][0] = rows[r];
                        }
                    }
                    let source = match piece.unpacked {
                        Some(unpacked) if KIND == PACKING => unpacked.from(0, col),
                        _ => inputs,
                    };
                    for k in 0..if KIND == PAIRED { 0 } else { depth } {
                        let mut vectors = [lanes.load(source.row(k), count(0)); VECTORS];
                        for v in 1..VECTORS {
                            vectors[v] = lanes.load(source.row(k).add(v * L::LEN), count(v));
                        }
                        if const { KIND == PACKING } {
                            inputs.row(k).cast::<[L::Vector; VECTORS]>().write_unaligned(vectors);
                        }
                        for r in 0..height {
                            let factor = &*factors.at(row, k).offset(offsets[r]);
                            lanes.accumulate(&mut totals[r], factor, &vectors, last);
                        }
                    }
                    for r in 0..height {
                        if r < live {
                            for v in 0..VECTORS {
                                lanes.finish(
                                    totals[r][v],
                                    out.row(r).add(v * L::LEN),
                                    count(v),
                                    resumed,
                                );
                            }
                        }
                    }
                    if let Some((take, [top, left])) = piece.taker {
                        let cols = width - L::LEN + last;
                        take(Rect { row: top + row, col: left + col, rows: live, cols }, out);
                    }
                    inputs = inputs.from(0, if RAGGED { width } else { panel_stride });
                    col += width;
                }
                row += height;
            }
        },
    )
}
