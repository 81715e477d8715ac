//! Choosing how columns are transformed, and the way round through rows.

use num_complex::Complex;

use super::{Direction, Extents, Precision, rows, strip};
use crate::eval::{
    block::{Block, Matrix, Rect},
    copy::copy,
    pool::Lease,
};

/// With fewer columns than this, too many lanes of a vector would be idle.
const FEWEST_ACROSS: usize = 12;
/// Beyond this length, the narrowest strip is too large for the cache.
const LONGEST_ACROSS: usize = 1 << 16;
/// The size of a transposed strip, unless it is a single cache line wide.
const STRIP_BYTES: usize = 128 << 10;

/// # Safety
/// As for [`super::fft_columns`], but a stored operand may be `out` itself.
pub unsafe fn transform<R: Precision>(
    direction: Direction,
    input: &dyn Matrix<Complex<R>>,
    Extents { len, count: cols, total }: Extents,
    out: Block<Complex<R>>,
) {
    let across = total >= FEWEST_ACROSS && len <= LONGEST_ACROSS && strip::supports(len);
    let method = if across { strip::transform } else { transposing };
    // SAFETY: passed on from the caller.
    unsafe { method(direction, input, len, cols, out) }
}

/// Turns strips of columns into rows, transforms those and turns them back.
unsafe fn transposing<R: Precision>(
    direction: Direction,
    input: &dyn Matrix<Complex<R>>,
    len: usize,
    cols: usize,
    out: Block<Complex<R>>,
) {
    let width = (STRIP_BYTES / size_of::<Complex<R>>() / len).max(1).next_multiple_of(8).min(cols);
    let room = || Lease::new::<Complex<R>>(width * len);
    let (mut spectra, mut computed) = (room(), None);
    let spectra = Block::dense(spectra.start(), len);
    for col in (0..cols).step_by(width) {
        let count = width.min(cols - col);
        let rect = Rect { row: 0, col, rows: len, cols: count };
        // SAFETY: `rect` is inside the operand (E1) and `out`, and each lease has room for it (E2).
        unsafe {
            let strip = input.stored(rect).unwrap_or_else(|| {
                let strip = Block::dense(computed.get_or_insert_with(room).start(), count);
                input.fill(rect, strip);
                strip.strided()
            });
            let extents = Extents { len, count, total: count };
            rows::transform(direction, &strip.transposed(), extents, spectra);
            copy(spectra.strided().transposed(), out.from(0, col).strided(), len, count);
        }
    }
}
