//! Columns for operations that only know rows.

use super::RunLines;
use crate::eval::{
    block::{Block, Matrix, Rect},
    copy::copy,
    pieces::pieces,
    pool::Lease,
};

/// The size of a strip, unless that makes it narrower than [`NARROWEST`].
const STRIP_BYTES: usize = 128 << 10;
/// A cache line of `f32`.
const NARROWEST: usize = 16;

/// Turns strips of columns into rows, runs `operation` on those and turns its results back.
///
/// # Safety
/// As for [`RunLines::columns`].
pub unsafe fn columns_as_rows<A: Copy, Operation: RunLines<A>>(
    operation: &Operation,
    input: &dyn Matrix<A>,
    len: usize,
    cols: usize,
    out: Block<Operation::Output>,
) {
    let results = operation.result_len(len);
    let width = (STRIP_BYTES / size_of::<A>() / len.max(1)).max(1);
    let width = width.next_multiple_of(NARROWEST).min(cols);
    // With an odd multiple of a line between them, rows spread over all the sets of the cache.
    let [stride, result_stride] =
        [len, results].map(|len| (len.div_ceil(NARROWEST) | 1) * NARROWEST);
    let room = || Lease::new::<A>(width * stride);
    let (mut turned, mut computed) = (room(), None);
    let mut finished = Lease::new::<Operation::Output>(width * result_stride);
    let turned = Block::dense(turned.start(), stride).strided();
    let finished = Block::dense(finished.start(), result_stride);
    for (col, count) in pieces(cols, width) {
        let rect = Rect { row: 0, col, rows: len, cols: count };
        // SAFETY: `rect` is inside the operand (E1) and `out`, and each lease has room for it (E2).
        unsafe {
            if len > 0 {
                let strip = input.stored(rect).unwrap_or_else(|| {
                    let strip = Block::dense(computed.get_or_insert_with(room).start(), count);
                    input.fill(rect, strip);
                    strip.strided()
                });
                copy(strip.transposed(), turned, count, len);
            }
            operation.rows(&turned, count, len, finished);
            copy(finished.strided().transposed(), out.from(0, col).strided(), results, count);
        }
    }
}

/// The [`RunLines::columns`] that goes through [`columns_as_rows`].
macro_rules! columns_through_rows {
    ($element:ty) => {
        unsafe fn columns(
            &self,
            input: &dyn Matrix<$element>,
            len: usize,
            cols: usize,
            out: Block<Self::Output>,
            _total_cols: usize,
        ) {
            // SAFETY: passed on from the caller.
            unsafe { super::transposing::columns_as_rows(self, input, len, cols, out) }
        }
    };
}
pub(super) use columns_through_rows;
