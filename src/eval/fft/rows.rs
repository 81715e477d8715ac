//! Transforms along adjacent elements, by rustfft.

use core::{mem::MaybeUninit, slice};
use std::{rc::Rc, sync::Arc};

use num_complex::Complex;
use rustfft::{Fft, FftDirection};

use super::{Direction, Extents, Precision, cache};
use crate::{
    element::simd::vectorized,
    eval::{
        block::{Block, Matrix, Rect},
        pool::{Lease, Line},
    },
};

/// Rows are computed, transformed and scaled in groups of this size, which stay in the L1 cache.
const GROUP_BYTES: usize = 16 << 10;
/// Scratch space up to this size is on the stack: a lease would cost as much as a short transform.
const STACK_LINES: usize = 48;

pub struct Plan<R> {
    pub fft: Arc<dyn Fft<R>>,
    pub scratch_len: usize,
}

impl<R: Precision> Plan<R> {
    #[inline]
    pub fn cached(len: usize, direction: Direction) -> Rc<Self> {
        cache::plan(len, direction, || Self::new(len, direction))
    }

    fn new(len: usize, direction: Direction) -> Self {
        let direction = match direction {
            Direction::Forward => FftDirection::Forward,
            Direction::Inverse => FftDirection::Inverse,
        };
        let fft = R::planned(len, direction);
        let scratch_len = fft.get_inplace_scratch_len().max(fft.get_immutable_scratch_len());
        Self { scratch_len: scratch_len.max(fft.get_outofplace_scratch_len()), fft }
    }
}

/// # Safety
/// As for [`super::fft_rows`].
pub unsafe fn transform<R: Precision>(
    direction: Direction,
    input: &dyn Matrix<Complex<R>>,
    Extents { len, count: rows, .. }: Extents,
    out: Block<Complex<R>>,
) {
    let plan = Plan::<R>::cached(len, direction);
    let (mut stack, mut lease) = (MaybeUninit::<[Line; STACK_LINES]>::uninit(), None);
    let scratch = if plan.scratch_len * size_of::<Complex<R>>() <= size_of_val(&stack) {
        stack.as_mut_ptr().cast()
    } else {
        lease.insert(Lease::new::<Complex<R>>(plan.scratch_len)).start()
    };
    // SAFETY: E2. Here and in `out`, rustfft writes each element before it reads it.
    let scratch = unsafe { slice::from_raw_parts_mut(scratch, plan.scratch_len) };

    let stored = input.stored(Rect { row: 0, col: 0, rows, cols: len });
    let stored = stored.and_then(|stored| stored.block(len));
    let is_dense = |block: Block<_>| block.row_stride == len as isize;
    let group = if rows == 1 { 1 } else { (GROUP_BYTES / size_of::<Complex<R>>() / len).max(1) };
    let rows_per_call = if is_dense(out) && stored.is_none_or(is_dense) { group } else { 1 };

    let (mut row, mut filled) = (0, 0);
    while row < rows {
        if stored.is_none() && row == filled {
            let rect = Rect { row, col: 0, rows: group.min(rows - row), cols: len };
            // SAFETY: these rows are inside the operand (E1) and `out` (E2).
            unsafe { input.fill(rect, out.from(row, 0)) };
            filled += rect.rows;
        }
        let points = rows_per_call.min(rows - row) * len;
        // SAFETY: the rows of one call are adjacent (E2), and nothing else refers to them (E3).
        let result = unsafe { slice::from_raw_parts_mut(out.row(row), points) };
        if let Some(stored) = stored {
            // SAFETY: as for `result`.
            let operand = unsafe { slice::from_raw_parts(stored.row(row), points) };
            plan.fft.process_immutable_with_scratch(operand, result, scratch);
        } else {
            plan.fft.process_with_scratch(result, scratch);
        }
        if direction == Direction::Inverse {
            scale(result, direction.scale(len));
        }
        row += rows_per_call;
    }
}

fn scale<R: Precision>(values: &mut [Complex<R>], factor: R) {
    // SAFETY: a `Complex` is its two parts side by side (E2).
    let parts = unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), 2 * values.len()) };
    vectorized!(_simd => parts.iter_mut().for_each(move |part: &mut R| *part *= factor));
}
