//! Working memory for the kernels: the stack when that is enough, and else the pool.

use core::mem::{ManuallyDrop, MaybeUninit};

use crate::eval::{
    block::{Block, Matrix, Rect, Strided},
    pool::Line,
};

/// The size of one buffer on the stack. Targets with no allocator tend to have little stack too.
pub const STACK_BYTES: usize = if cfg!(feature = "alloc") { 16 << 10 } else { 4 << 10 };

/// What a block of terms is cut from, however large the elements are.
const FEWEST_ELEMENTS: usize = 4;

#[repr(C)]
union Stack<T> {
    lines: [Line; STACK_BYTES / size_of::<Line>()],
    elements: ManuallyDrop<[T; FEWEST_ELEMENTS]>,
}

/// How many elements to ask [`with_scratch`] for at most, to use about `bytes`.
pub const fn capacity<T>(bytes: usize) -> usize {
    let bytes = if cfg!(feature = "alloc") { bytes } else { STACK_BYTES };
    match bytes.checked_div(size_of::<T>()) {
        Some(len) if len < FEWEST_ELEMENTS => FEWEST_ELEMENTS,
        Some(len) => len,
        None => bytes,
    }
}

/// Lends `work` room for `len` elements, aligned to a cache line.
#[inline]
pub fn with_scratch<T>(len: usize, work: impl FnOnce(*mut T)) {
    let mut stack = MaybeUninit::<Stack<T>>::uninit();
    let fits = len <= capacity::<T>(STACK_BYTES);
    #[cfg(feature = "alloc")]
    let mut lease = (!fits).then(|| crate::eval::pool::Lease::new::<T>(len));
    #[cfg(feature = "alloc")]
    let start = lease.as_mut().map_or(stack.as_mut_ptr().cast(), |lease| lease.start());
    #[cfg(not(feature = "alloc"))]
    let start = fits.then_some(stack.as_mut_ptr().cast()).expect("`capacity` bounds the length");
    work(start)
}

/// Computes `rect` into `room`, with `pitch` elements from one row to the next.
///
/// # Safety
/// As for [`Matrix::fill`].
#[inline]
pub unsafe fn staged<T>(
    matrix: &dyn Matrix<T>,
    rect: Rect,
    room: *mut T,
    pitch: usize,
) -> Strided<T> {
    let block = Block::dense(room, pitch);
    // SAFETY: passed on from the caller (E1, E2, E3).
    unsafe { matrix.fill(rect, block) };
    block.strided()
}
