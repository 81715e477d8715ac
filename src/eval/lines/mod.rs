//! Operations that need a whole line of their operand at once.

#[cfg(feature = "fft")]
mod convolution;
mod extreme;
#[cfg(feature = "fft")]
mod fourier;
#[cfg(feature = "alloc")]
mod keys;
#[cfg(feature = "fft")]
mod real_fourier;
mod scan;
#[cfg(feature = "alloc")]
mod sort;
#[cfg(feature = "fft")]
mod transposing;

#[cfg(feature = "fft")]
pub use convolution::OverlapSave;
pub use extreme::Extreme;
#[cfg(feature = "fft")]
pub use fourier::Fourier;
#[cfg(feature = "fft")]
pub use real_fourier::{InverseRealFourier, RealFourier};
pub use scan::Scan;
#[cfg(feature = "alloc")]
pub use sort::{ArgSort, Kth, Sort};

use super::{
    block::{Block, Matrix, Rect},
    cover::{Cutting, chunks},
    scratch::{Need, Scratch},
};
use crate::form::LineOp;

/// A [`LineOp`] that the CPU can run. The extents are the operand's (E1), and `out` has room for
/// the results (E2, E3), which are not empty. Nor is the operand, unless empty lines have results.
#[doc(hidden)]
#[allow(clippy::missing_safety_doc, reason = "stated once, above")]
pub trait RunLines<A>: LineOp<A> {
    /// A rough count of the operations for each element.
    const WORK: usize;

    /// Transforms each row of `rows × len`.
    unsafe fn rows(&self, input: &dyn Matrix<A>, rows: usize, len: usize, out: Block<Self::Output>);

    /// Transforms each column of `len × cols`, which are a share of `total_cols`.
    unsafe fn columns(
        &self,
        input: &dyn Matrix<A>,
        len: usize,
        cols: usize,
        out: Block<Self::Output>,
        total_cols: usize,
    );
}

/// `rect` as rows in memory: where it lies if that will do, else computed into `scratch`.
#[inline]
unsafe fn read<T>(input: &dyn Matrix<T>, rect: Rect, scratch: &mut Scratch) -> Block<T> {
    input.stored(rect).and_then(|stored| stored.block(rect.cols)).unwrap_or_else(|| {
        let block = scratch.block(rect.rows, rect.cols);
        // SAFETY: passed on from the caller.
        unsafe { input.fill(rect, block) };
        block
    })
}

/// Calls `visit` on blocks that hold `rows × len` in row-major order: just one, if it lies so.
#[inline]
unsafe fn for_blocks<T>(
    input: &dyn Matrix<T>,
    [rows, len]: [usize; 2],
    visit: &mut dyn FnMut(Rect, Block<T>),
) {
    let all = Rect { row: 0, col: 0, rows, cols: len };
    if let Some(block) = input.stored(all).and_then(|stored| stored.block(len)) {
        return visit(all, block);
    }
    chunks([rows, len], Cutting::ROW_MAJOR, Need::block::<T>(), &mut |rect, mut scratch| {
        // SAFETY: passed on from the caller.
        visit(rect, unsafe { read(input, rect, &mut scratch) })
    });
}
