//! Operations that need a whole line of their operand at once.

mod all;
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

#[cfg(feature = "alloc")]
pub use all::kth_of;
pub use all::place_of;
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
    block::{Block, Matrix, Rect, Strided},
    cover::{Cutting, chunks},
    pieces::pieces,
    scratch::{Need, STACK_BYTES, Scratch, Stack, Workspace},
};
use crate::form::LineOp;

/// Lines that lie side by side.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Bundle {
    pub count: usize,
    pub len: usize,
    /// Whether they run along an axis other than the last.
    pub are_columns: bool,
}

/// A [`LineOp`] that the CPU can run. The extents are the operand's (E1), and `out` has room for
/// the results (E2, E3), which are not empty. Nor is the operand, unless empty lines have results.
#[doc(hidden)]
#[allow(clippy::missing_safety_doc, reason = "stated once, above")]
pub trait RunLines<A>: LineOp<A> {
    /// A rough count of the operations for each element.
    const WORK: usize;
    /// Whether [`Self::most_plain`] can be above 0.
    const HAS_PLAIN_LOOPS: bool = false;

    /// Up to how many operations of reading such lines [`Self::plainly`] is best. It is never
    /// called if that is 0.
    #[inline(always)]
    fn most_plain(&self, _: Bundle) -> usize {
        0
    }

    /// Transforms the lines `at(line, position)`, which are not empty, into the rows of `out`. These
    /// plain loops become part of their caller, and give the same bits as the methods below.
    #[inline(always)]
    unsafe fn plainly(&self, _: Bundle, _at: impl Fn(usize, usize) -> A, _: Strided<Self::Output>) {
    }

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

/// Calls `visit` on blocks that hold `all` in row-major order: just one, if it lies so.
#[inline]
unsafe fn for_blocks<T>(input: &dyn Matrix<T>, all: Rect, visit: &mut dyn FnMut(Rect, Block<T>)) {
    if let Some(block) = input.stored(all).and_then(|stored| stored.block(all.cols)) {
        return visit(all, block);
    }
    let size = [all.rows, all.cols];
    chunks(size, Cutting::ROW_MAJOR, Need::block::<T>(), &mut |rect, mut scratch| {
        let rect = Rect { row: all.row + rect.row, col: all.col + rect.col, ..rect };
        // SAFETY: passed on from the caller.
        visit(rect, unsafe { read(input, rect, &mut scratch) })
    });
}

/// [`for_blocks`] down strips of the columns. `visit` also gets `KEPT` rows of working memory for
/// the block's columns, which keep what it left there for the block above.
#[inline(always)]
unsafe fn down_columns<T, const KEPT: usize>(
    input: &dyn Matrix<T>,
    [len, cols]: [usize; 2],
    mut visit: impl FnMut(Rect, Block<T>, Block<T>),
) {
    let need = Need::block::<T>();
    let fitting = STACK_BYTES.saturating_sub(need.padding) / (KEPT * need.per_element).max(1);
    let width = if fitting < 64 { fitting.max(1) } else { fitting - fitting % 64 };
    let mut stack: Stack = Stack::uninit();
    let mut workspace = Workspace::new(&mut stack);
    let kept = workspace.block::<T>(KEPT, width);
    for (col, cols) in pieces(cols, width) {
        // SAFETY: passed on from the caller.
        unsafe {
            for_blocks(input, Rect { row: 0, col, rows: len, cols }, &mut |rect, block| {
                visit(rect, block, kept.from(0, rect.col - col))
            })
        }
    }
}
