//! One piece of a filter's output, computed in register tiles.

use super::{filter_columns, filter_groups, lanes::Lanes};
use crate::eval::{
    block::{Block, Rect},
    hint::{UNCACHED_BYTES, prefetch_run},
    pieces::pieces,
};

/// The most vectors in a tile.
const WIDEST: usize = 8;
/// The rows of a tall tile, which share the samples that their windows have in common.
const TALL: usize = 4;
/// The most vectors in a tile at the edge, where each needs an address and a mask of its own.
const EDGE_VECTORS: usize = 4;

/// A tap, and how far its sample lies from the first of the window.
#[derive(Clone, Copy)]
pub struct Term<Tap> {
    pub tap: Tap,
    pub offset: isize,
    /// How many terms, from this one on, are in one row, or one group, and read adjacent samples.
    pub run: u16,
    /// How many, from this one on, read every other sample, as they do in two interleaved channels.
    pub leaps: u16,
}

/// The order of a block of terms. It decides how results are rounded, so every tile keeps to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// Rows of `row_len` terms, each one row of samples below the last.
    Rows,
    /// Down each of `row_len` columns in turn, for [`filter_columns`].
    Columns,
    /// Groups of adjacent terms, the largest first, for [`filter_groups`].
    Groups,
}

/// A filter over samples in memory, where the windows of adjacent results are adjacent.
#[derive(Clone, Copy)]
pub struct Piece<'a, Tap, Sample, Output> {
    pub terms: &'a [Term<Tap>],
    pub order: Order,
    pub row_len: usize,
    /// The first sample of each result's window.
    pub samples: Block<Sample>,
    pub rows: usize,
    pub cols: usize,
    pub out: Block<Output>,
    /// Whether `out` holds the totals of earlier terms.
    pub resumed: bool,
    /// The size of the whole filter's samples. Prefetching slows down a small one.
    pub bytes: usize,
}

pub type PieceOf<'a, L> =
    Piece<'a, <L as Lanes>::Factor, <L as Lanes>::Input, <L as Lanes>::Output>;

/// The columns of a tile of one row.
const fn flat_width<L: Lanes>() -> usize {
    L::LEN * if L::MOST < WIDEST { L::MOST } else { WIDEST }
}

/// The columns of a tall tile, or 0 if these lanes have none.
const fn tall_width<L: Lanes>() -> usize {
    let vectors = L::MOST / (TALL + 2);
    if L::FEWEST > 1 && vectors > 1 { vectors * L::LEN } else { 0 }
}

/// Whether tall tiles pay. Under few taps memory sets the pace, and prefers one row at a time.
const fn suits_tall(taps: usize, row_len: usize, rows: usize) -> bool {
    rows >= TALL && taps >= TALL * TALL && taps >= (TALL - 1) * row_len
}

/// The order that suits these taps and steps.
pub fn order<L: Lanes>(taps: Rect, steps: [usize; 2]) -> Order {
    if steps == [1, 1] && filter_columns::suits::<L>(taps) {
        Order::Columns
    } else if L::TAPS_PER_LOAD > 1 && taps.cols > steps[1] {
        Order::Groups
    } else {
        Order::Rows
    }
}

/// The columns of the tiles that suit these taps, these steps and this many rows of results.
pub fn tile_width<L: Lanes>(taps: Rect, steps: [usize; 2], rows: usize) -> usize {
    let rows = if steps[0] == 1 { rows } else { 1 };
    if order::<L>(taps, steps) == Order::Groups {
        filter_groups::VECTORS * L::LEN
    } else if tall_width::<L>() > 0 && suits_tall(taps.rows * taps.cols, taps.cols, rows) {
        tall_width::<L>()
    } else {
        flat_width::<L>()
    }
}

/// Whether one long row of taps is taken as several short ones, over rows of samples that overlap.
fn folds<L: Lanes>(terms: &[Term<L::Factor>]) -> bool {
    let (width, len) = (tall_width::<L>(), terms.len());
    len >= TALL * width && len.is_multiple_of(width) && terms[0].run as usize == len
}

impl<Tap: Copy, Sample: Copy, Output: Copy> Piece<'_, Tap, Sample, Output> {
    /// The part that starts at this row and column.
    #[inline(always)]
    fn from(&self, row: usize, col: usize) -> Self {
        let (samples, out) = (self.samples.from(row, col), self.out.from(row, col));
        Self { samples, out, rows: self.rows - row, cols: self.cols - col, ..*self }
    }
}

/// The columns to cover with tiles of `width`. The last may overlap the one before.
#[inline(always)]
fn tiled_cols<L: Lanes>(piece: &PieceOf<L>, width: usize) -> usize {
    let rest = piece.cols % width;
    let may_overlap = L::FEWEST > 1 && !piece.resumed && piece.cols > width;
    if may_overlap && rest > width / 4 { piece.cols } else { piece.cols - rest }
}

/// # Safety
/// Every window of the piece is valid (E2), and so is its destination (E2, E3).
#[inline(always)]
pub unsafe fn filter<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    // SAFETY: the calls divide up the piece (E2, E3).
    unsafe {
        if const { L::TAPS_PER_LOAD > 1 } && piece.order == Order::Groups {
            return filter_groups::cover(lanes, piece);
        }
        if const { filter_columns::width::<L>() > 0 } && piece.order == Order::Columns {
            let (width, height) = (filter_columns::width::<L>(), filter_columns::ROWS);
            if piece.cols < width || piece.rows < height {
                return row_by_row(lanes, piece);
            }
            // The last tile may overlap the one above, as it may the one before.
            let rows = piece.rows - if piece.resumed { piece.rows % height } else { 0 };
            let cols = tiled_cols::<L>(piece, width);
            filter_columns::cover(lanes, &Piece { rows, cols, ..*piece });
            edge_tiles(lanes, &Piece { rows, ..piece.from(0, cols) });
            return row_by_row(lanes, &piece.from(rows, 0));
        }
        if const { tall_width::<L>() > 0 } {
            let (width, len) = (tall_width::<L>(), piece.terms.len());
            if piece.cols >= width && suits_tall(len, piece.row_len, piece.rows) {
                let (rows, cols) = (piece.rows - piece.rows % TALL, tiled_cols::<L>(piece, width));
                tall_tiles(lanes, &Piece { rows, cols, ..*piece });
                edge_tiles(lanes, &Piece { rows, ..piece.from(0, cols) });
                return row_by_row(lanes, &piece.from(rows, 0));
            }
            if folds::<L>(piece.terms) {
                let rows = piece.cols / (TALL * width) * TALL;
                for row in 0..piece.rows {
                    let samples = Block::dense(piece.samples.row(row), width);
                    let out = Block::dense(piece.out.row(row), width);
                    let folded =
                        Piece { samples, out, rows, cols: width, row_len: width, ..*piece };
                    tall_tiles(lanes, &folded);
                }
                return row_by_row(lanes, &piece.from(0, rows * width));
            }
        }
        row_by_row(lanes, piece)
    }
}

#[inline(never)]
unsafe fn row_by_row<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    let cols = tiled_cols::<L>(piece, flat_width::<L>());
    // SAFETY: the two calls divide up the piece's columns (E2, E3).
    unsafe {
        if cols > 0 {
            flat_tiles(lanes, &Piece { cols, ..*piece });
        }
        edge_tiles(lanes, &piece.from(0, cols));
    }
}

/// Covers a piece that is at least one tile wide with tiles of one row.
#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn flat_tiles<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    // SAFETY: every address lies in the window or at the result of one of the columns (E2, E3).
    lanes.vectorize(
        #[inline(always)]
        move || unsafe {
            let (width, len) = const { (flat_width::<L>(), L::LEN) };
            let Piece { terms, samples, rows, cols, out, resumed, .. } = *piece;
            for row in 0..rows {
                for (col, _) in pieces(cols, width) {
                    let col = col.min(cols - width);
                    let (samples, out) = (samples.row(row).add(col), out.row(row).add(col));
                    let mut totals = [lanes.empty(); WIDEST];
                    if resumed {
                        for v in 0..width / len {
                            totals[v] = lanes.resume(out.add(v * len), len);
                        }
                    }
                    let mut rest = terms;
                    while let [Term { leaps, .. }, ..] = *rest {
                        rest = if const { L::SLIDES_BY_TWO } && leaps >= 4 {
                            add_flat::<L, 4>(lanes, &mut totals, samples, rest)
                        } else {
                            add_flat::<L, 1>(lanes, &mut totals, samples, rest)
                        };
                    }
                    for v in 0..width / len {
                        lanes.finish(totals[v], out.add(v * len), len, resumed);
                    }
                }
            }
        },
    )
}

/// Adds the first `TAPS` of `terms`, which read every other sample, to a flat tile. Returns the others.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn add_flat<'a, L: Lanes, const TAPS: usize>(
    lanes: L,
    totals: &mut [L::Totals; WIDEST],
    samples: *const L::Input,
    terms: &'a [Term<L::Factor>],
) -> &'a [Term<L::Factor>] {
    let (vectors, len) = const { (flat_width::<L>() / L::LEN, L::LEN) };
    let Some((&terms, rest)) = terms.split_first_chunk::<TAPS>() else { return &[] };
    // SAFETY: the last load stops at the last sample of the last window (E2).
    unsafe {
        let from = samples.offset(terms[0].offset);
        let mut vector = lanes.load(from, len);
        for v in 0..vectors {
            let count = if v + 1 < vectors { len } else { 2 * (TAPS - 1) };
            let next = if count > 0 { lanes.load(from.add((v + 1) * len), count) } else { vector };
            for k in 0..TAPS {
                let slid = [lanes.slide(vector, next, 2 * k)];
                lanes.accumulate(&mut totals[v..][..1], &terms[k].tap, &slid, len);
            }
            vector = next;
        }
    }
    rest
}

/// The totals of a tall tile, of which the first [`tall_width`] columns are used.
type TallTotals<L> = [[<L as Lanes>::Totals; 4]; TALL];

/// Covers a piece of whole tiles' rows, at least one tile wide, under `TALL - 1` rows of taps or more.
#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn tall_tiles<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    // SAFETY: every address lies in the window or at the result of one of the columns (E2, E3).
    lanes.vectorize(
        #[inline(always)]
        move || unsafe {
            let (width, len) = const { (tall_width::<L>(), L::LEN) };
            let Piece { terms, row_len, samples, rows, cols, out, resumed, bytes, .. } = *piece;
            let tap_rows = terms.len() / row_len;
            for (row, _) in pieces(rows, TALL) {
                for (col, _) in pieces(cols, width) {
                    let col = col.min(cols - width);
                    let (at, out) = (samples.from(row, col), out.from(row, col));
                    let totals = &mut [[lanes.empty(); _]; TALL];
                    let (taps, last) = ((terms, row_len), tap_rows - 1);
                    // Memory is slower than a few taps, so ask for what the tile below adds.
                    for r in 0..if bytes >= UNCACHED_BYTES { TALL } else { 0 } {
                        prefetch_run(at.row(TALL + last + r), width);
                        prefetch_run(out.row(TALL + r), width);
                    }
                    // The first and last rows of samples lie in only some rows' windows.
                    add_tall::<L, 0, 1>(lanes, totals, at, taps, 0);
                    add_tall::<L, 0, 2>(lanes, totals, at, taps, 1);
                    add_tall::<L, 0, 3>(lanes, totals, at, taps, 2);
                    for below in 3..tap_rows {
                        add_tall::<L, 0, 4>(lanes, totals, at, taps, below);
                    }
                    add_tall::<L, 1, 4>(lanes, totals, at, taps, last + 1);
                    add_tall::<L, 2, 4>(lanes, totals, at, taps, last + 2);
                    add_tall::<L, 3, 4>(lanes, totals, at, taps, last + 3);
                    for r in 0..TALL {
                        for v in 0..width / len {
                            lanes.finish(totals[r][v], out.row(r).add(v * len), len, resumed);
                        }
                    }
                }
            }
        },
    )
}

/// Adds what the samples of one `row` give to rows `FIRST..END` of a tall tile.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn add_tall<L: Lanes, const FIRST: usize, const END: usize>(
    lanes: L,
    totals: &mut TallTotals<L>,
    samples: Block<L::Input>,
    (terms, row_len): (&[Term<L::Factor>], usize),
    row: usize,
) {
    let (vectors, len) = const { (tall_width::<L>() / L::LEN, L::LEN) };
    let (samples, mut k) = (samples.row(row), 0);
    // SAFETY: these rows of taps exist, and the loads stop at the last window's end (E2).
    unsafe {
        let mut taps = [terms.as_ptr(); TALL];
        for r in FIRST..END {
            taps[r] = terms.as_ptr().add((row - r) * row_len);
        }
        // Within a run, no load waits for an offset from the table.
        while k < row_len {
            let Term { offset, run, .. } = *terms.get_unchecked(k);
            let (mut from, end) = (samples.offset(offset), row_len.min(k + run as usize));
            loop {
                let mut window = [lanes.load(from, len); 4];
                for v in 1..vectors {
                    window[v] = lanes.load(from.add(v * len), len);
                }
                for r in FIRST..END {
                    lanes.accumulate(
                        &mut totals[r],
                        &(*taps[r].add(k)).tap,
                        &window[..vectors],
                        len,
                    );
                }
                (k, from) = (k + 1, from.add(1));
                if k == end {
                    break;
                }
            }
        }
    }
}

/// Covers any piece, more slowly. A tile takes its vectors from as many rows as it needs.
#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn edge_tiles<L: Lanes>(lanes: L, piece: &PieceOf<L>) {
    if piece.cols == 0 {
        return;
    }
    // SAFETY: each vector's `count` stops at the piece's last column (E2, E3).
    lanes.vectorize(
        #[inline(always)]
        move || unsafe {
            let vectors = const { if L::FEWEST < EDGE_VECTORS { L::FEWEST } else { EDGE_VECTORS } };
            let Piece { terms, samples, rows, cols, out, resumed, .. } = *piece;
            let (mut row, mut col) = (0, 0);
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
                        (row, col) =
                            if col + L::LEN < cols { (row, col + L::LEN) } else { (row + 1, 0) };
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
