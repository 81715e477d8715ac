//! Products with too few columns to fill a vector, computed as their transposes.
//!
//! Each result takes the same terms in the same order either way, so its rounding is the same.

use super::scratch::{STACK_BYTES, capacity, with_scratch};
use crate::eval::{
    block::{Block, Matrix, Rect, Strided},
    copy::copy,
    pieces::pieces,
};

/// With fewer rows or terms than this, transposing costs more than it gains.
const FEWEST: usize = 32;
/// The longest row of results for which it pays to transpose the tall operand.
const NARROW_BYTES: usize = 16;

/// A product of stored operands, as [`super::gemm`] takes it.
pub struct Narrow<A, B> {
    a: Strided<A>,
    b: Strided<B>,
    swapped: bool,
    dims: [usize; 2],
}

/// Computes a product of `[rows, cols]` from two operands, `swapped` or not, into a block.
pub type Multiply<'a, A, B, Output> =
    &'a dyn Fn(&dyn Matrix<A>, &dyn Matrix<B>, bool, [usize; 2], Block<Output>);

impl<A: Copy, B: Copy> Narrow<A, B> {
    /// The product, if its transpose is quicker.
    #[inline]
    pub fn new<Output>(
        a: &dyn Matrix<A>,
        b: &dyn Matrix<B>,
        swapped: bool,
        [rows, cols, depth]: [usize; 3],
    ) -> Option<Self> {
        let bytes = cols.saturating_mul(size_of::<Output>());
        if size_of::<Output>() > NARROW_BYTES || bytes > 2 * NARROW_BYTES {
            return None;
        }
        if rows < FEWEST || depth < FEWEST || cols > NARROW_BYTES {
            return None;
        }
        let tall = Rect { row: 0, col: 0, rows, cols: depth };
        let thin = Rect { row: 0, col: 0, rows: depth, cols };
        let (a, b) = (
            a.stored(if swapped { thin } else { tall })?,
            b.stored(if swapped { tall } else { thin })?,
        );
        let lies_transposed = if swapped { b.row_stride } else { a.row_stride } == 1;
        (lies_transposed || bytes <= NARROW_BYTES).then_some(Self {
            a,
            b,
            swapped,
            dims: [rows, cols],
        })
    }

    /// # Safety
    /// As for [`super::gemm`], and `multiply` initialises what it is given.
    #[inline(never)]
    pub unsafe fn compute<Output: Copy>(
        &self,
        out: Block<Output>,
        multiply: Multiply<A, B, Output>,
    ) {
        let Self { a, b, swapped, dims: [rows, cols] } = *self;
        let fitting = capacity::<Output>(STACK_BYTES) / cols;
        let tallest = rows.min(1 << fitting.ilog2());
        with_scratch(tallest * cols, |room| {
            for (row, rows) in pieces(rows, tallest) {
                let (a, b) = if swapped { (a, b.from(row, 0)) } else { (a.from(row, 0), b) };
                let room = Block::dense(room, rows);
                multiply(&a.transposed(), &b.transposed(), !swapped, [cols, rows], room);
                // SAFETY: `room` now holds these rows of the result (E2, E3).
                unsafe { copy(room.strided().transposed(), out.from(row, 0).strided(), rows, cols) }
            }
        })
    }
}
