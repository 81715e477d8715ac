//! Cutting a matrix product into pieces that fit the caches.
//!
//! A block of the right operand is packed into panels and stays in L2. The rows of the left one
//! pass over it, read where they lie if they can be.

use core::ops::Range;

use super::{
    lanes::{Lanes, Task},
    product_tiles::{Piece, Take, multiply, packing_rows, panel_width},
    scratch::{capacity, staged, with_scratch},
};
use crate::eval::{
    block::{Block, Matrix, Rect, Strided},
    hint::UNCACHED_BYTES,
    pieces::pieces,
};

/// The most terms that are summed in registers.
const DEEPEST: usize = 320;
/// The rows of a piece: a multiple of every tile's height.
const PIECE_ROWS: usize = 48;
/// The size of the packed block.
const PACKED_BYTES: usize = 512 << 10;
/// The size of the staged rows that are kept, in L3.
pub const KEPT_BYTES: usize = 4 << 20;
/// An operand up to this size is quick to read in any layout.
const SMALL_BYTES: usize = 32 << 10;
/// Inputs up to this size are staged whole, since cutting them up would take longer.
const TINY_BYTES: usize = 4 << 10;
/// The rows of a stored operand that are packed together.
const STRIPE_ROWS: usize = 16;
/// Columns of factors are read in place up to this size, unless they evict each other.
const CACHED_BYTES: usize = 256 << 10;
/// Columns that are a multiple of this apart crowd into a few sets of the cache.
const CROWDING_BYTES: usize = 512;
/// Packing does not pay for this many rows or fewer.
const FEW_ROWS: usize = 6;

/// The `results` of `factors × inputs`, over the terms in `depth`.
pub struct Product<'a, Factor, Input, Output> {
    pub factors: &'a dyn Matrix<Factor>,
    pub inputs: &'a dyn Matrix<Input>,
    pub depth: Range<usize>,
    pub results: Rect,
    /// Where the first of `results` goes.
    pub out: Block<Output>,
    /// What takes the results instead. `out` then only holds totals between blocks of terms.
    pub take: Option<Take<'a, Output>>,
}

/// The tiles of some lanes, behind a pointer so that the rest is compiled once for all of them.
struct Tiles<'a, Factor, Input, Output> {
    multiply: &'a dyn Fn(&Piece<Factor, Input, Output>) -> bool,
    panel_width: usize,
    packing_rows: Option<usize>,
}

impl<Factor: Copy, Input: Copy, Output> Task<Factor, Input, Output>
    for Product<'_, Factor, Input, Output>
{
    #[inline(always)]
    unsafe fn run<L: Lanes<Factor = Factor, Input = Input, Output = Output>>(&self, lanes: L) {
        // SAFETY: the pieces lie inside the product that the caller vouches for (E1, E2, E3).
        unsafe {
            let multiply = &|piece: &Piece<_, _, _>| multiply(lanes, piece);
            self.compute(&Tiles {
                multiply,
                panel_width: panel_width::<L>(),
                packing_rows: packing_rows::<L>(),
            })
        }
    }
}

impl<Factor: Copy, Input: Copy, Output> Product<'_, Factor, Input, Output> {
    #[inline(never)]
    unsafe fn compute(&self, tiles: &Tiles<Factor, Input, Output>) {
        let (Rect { row, col, rows, cols }, depth) = (self.results, self.depth.len());
        let fits = |len: usize, size: usize, bytes| len.saturating_mul(depth * size) <= bytes;
        let factors = (self.factors.stored(Rect { row, col: self.depth.start, rows, cols: depth }))
            .and_then(|Strided { first, row_stride, col_stride }| {
                let (apart, size) = (col_stride.unsigned_abs(), size_of::<Factor>());
                let crowds = apart.wrapping_mul(size).is_multiple_of(CROWDING_BYTES);
                (apart <= 1 || fits(rows, size, if crowds { SMALL_BYTES } else { CACHED_BYTES }))
                    .then_some(Strided { first, row_stride, col_stride })
            });
        let all_inputs = Rect { row: self.depth.start, col, rows: depth, cols };
        let inputs = (self.inputs.stored(all_inputs)).and_then(|at| at.block(cols)).filter(|_| {
            let bytes = if rows <= PIECE_ROWS / 2 { PACKED_BYTES } else { SMALL_BYTES };
            rows <= FEW_ROWS || fits(cols, size_of::<Input>(), bytes)
        });

        if let Some(factors) = factors
            && depth <= deepest::<Factor, Input>()
        {
            let at_once = |inputs| {
                (tiles.multiply)(&Piece {
                    factors,
                    inputs,
                    panel_stride: tiles.panel_width,
                    unpacked: None,
                    rows,
                    cols,
                    depth,
                    out: self.out,
                    resumed: false,
                    has_tame_inputs: false,
                    taker: self.take.map(|take| (take, [row, col])),
                });
            };
            match inputs {
                Some(inputs) => return at_once(inputs),
                None if cols.saturating_mul(depth) <= capacity::<Input>(TINY_BYTES) => {
                    // SAFETY: passed on from the caller (E1).
                    return unsafe { with_staged(self.inputs, all_inputs, at_once) };
                }
                None => {}
            }
        }
        // SAFETY: passed on from the caller (E1, E2, E3).
        unsafe { self.in_pieces(tiles, factors, inputs) }
    }

    /// Computes the product, staging each operand that is not given in memory.
    #[inline(never)]
    unsafe fn in_pieces(
        &self,
        tiles: &Tiles<Factor, Input, Output>,
        factors: Option<Strided<Factor>>,
        inputs: Option<Block<Input>>,
    ) {
        let (results, panel) = (self.results, tiles.panel_width);
        let deepest = even_share(self.depth.len(), deepest::<Factor, Input>(), 1);
        let room = capacity::<Input>(PACKED_BYTES) / deepest;
        let pitch = panel.min(room).min(results.cols);
        let first =
            Rect { row: self.depth.start, col: results.col, rows: deepest, cols: results.cols };
        // A panel that only one piece reads is best read while it is still near. But the CPU
        // prefetches only along a few rows at a time, which matters for those in main memory.
        let has_rows = self.inputs.stored(first).is_some_and(|at| at.col_stride == 1);
        let bytes = results.cols.saturating_mul(self.depth.len() * size_of::<Input>());
        let is_far = has_rows && bytes >= UNCACHED_BYTES;
        let singly = inputs.is_none() && results.rows <= PIECE_ROWS && !is_far;
        let by_rows = has_rows && !singly;
        let widest =
            if singly { pitch } else { even_share(results.cols, room - room % pitch, pitch) };
        let most_rows = capacity::<Factor>(KEPT_BYTES) / deepest;
        let tallest = PIECE_ROWS.min(results.rows).min(most_rows);
        // Staged rows are kept for the later blocks of columns, if there are any.
        let keeps = factors.is_none() && widest < results.cols;
        let band = if keeps { even_share(results.rows, most_rows, 1) } else { results.rows };

        // SAFETY: each rectangle lies inside its operand (E1), and the sizes above keep it inside
        // its scratch space (E2).
        let compute = |factor_room: *mut Factor,
                       input_room: *mut Input,
                       (top, rows),
                       (k, depth)| unsafe {
            let term = self.depth.start + k;
            let take = self.take.filter(|_| term + depth == self.depth.end);
            for (col, cols) in pieces(results.cols, widest) {
                let block = Rect { row: term, col: results.col + col, rows: depth, cols };
                let packs = tiles.packing_rows.is_some_and(|fewest| fewest <= tallest.min(rows));
                let mut unpacked = (packs && inputs.is_none() && !is_far)
                    .then(|| self.inputs.stored(block)?.block(cols))
                    .flatten();
                let skipped = if unpacked.is_some() { cols - cols % panel } else { 0 };
                let (inputs, panel_stride) = match inputs {
                    Some(inputs) => (inputs.from(k, col), panel),
                    None => {
                        let rest = Rect { col: block.col + skipped, cols: cols - skipped, ..block };
                        self.pack(rest, by_rows, input_room.add(skipped * depth), pitch);
                        (Block::dense(input_room, pitch), pitch * depth)
                    }
                };
                let mut has_tame_inputs = false;
                for (below, rows) in pieces(rows, tallest) {
                    let row = top + below;
                    let rect = Rect { row: results.row + row, col: term, rows, cols: depth };
                    let room = factor_room.add(if keeps { below * depth } else { 0 });
                    let factors = match factors {
                        Some(factors) => factors.from(row, k),
                        None if col > 0 => Block::dense(room, depth).strided(),
                        None => staged(self.factors, rect, room, depth),
                    };
                    let (out, resumed) = (self.out.from(row, col), k > 0);
                    has_tame_inputs = (tiles.multiply)(&Piece {
                        factors,
                        inputs,
                        panel_stride,
                        unpacked: unpacked.take(),
                        rows,
                        cols,
                        depth,
                        out,
                        resumed,
                        has_tame_inputs,
                        taker: take.map(|take| (take, [rect.row, block.col])),
                    });
                }
            }
        };
        let staged_rows = if keeps { band } else { tallest };
        with_scratch(if factors.is_some() { 0 } else { staged_rows * deepest }, |factor_room| {
            with_scratch(if inputs.is_some() { 0 } else { widest * deepest }, |input_room| {
                for rows in pieces(results.rows, band) {
                    for terms in pieces(self.depth.len(), deepest) {
                        compute(factor_room, input_room, rows, terms)
                    }
                }
            })
        })
    }

    /// Computes a `block` of the inputs into `room`, as one panel of `pitch` columns after another.
    unsafe fn pack(&self, block: Rect, by_rows: bool, room: *mut Input, pitch: usize) {
        for (below, rows) in pieces(block.rows, if by_rows { STRIPE_ROWS } else { block.rows }) {
            for (start, cols) in pieces(block.cols, pitch) {
                let part = Rect { row: block.row + below, col: block.col + start, rows, cols };
                // SAFETY: passed on from the caller (E1, E2).
                unsafe {
                    staged(self.inputs, part, room.add(start * block.rows + below * pitch), pitch)
                };
            }
        }
    }
}

/// Lends `work` a copy of `rect`. The room is not in the caller's frame, which it would slow down.
#[inline(never)]
unsafe fn with_staged<T>(matrix: &dyn Matrix<T>, rect: Rect, work: impl FnOnce(Block<T>)) {
    with_scratch(rect.rows * rect.cols, |room| {
        // SAFETY: the caller vouches for `rect` (E1), and there is room for it (E2).
        unsafe { staged(matrix, rect, room, rect.cols) };
        work(Block::dense(room, rect.cols))
    })
}

/// The most terms in one block.
pub fn deepest<Factor, Input>() -> usize {
    DEEPEST.min(capacity::<Factor>(PACKED_BYTES)).min(capacity::<Input>(PACKED_BYTES) / 4)
}

/// The multiple of `unit` that cuts `len` most evenly into the fewest pieces of at most `most`.
pub fn even_share(len: usize, most: usize, unit: usize) -> usize {
    let share = if len <= most { len } else { len.div_ceil(len.div_ceil(most)) };
    if share <= unit { unit } else { share.next_multiple_of(unit) }
}
