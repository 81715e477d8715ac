//! Copies between any two strided matrices.

use super::block::Strided;

/// # Safety
/// Both matrices are valid for `rows × cols` (E2) and do not overlap (E3).
pub unsafe fn copy<T: Copy>(from: Strided<T>, to: Strided<T>, rows: usize, cols: usize) {
    for row in 0..rows {
        for col in 0..cols {
            // SAFETY: passed on from the caller.
            unsafe { to.at(row, col).write(from.at(row, col).read()) }
        }
    }
}
