//! Copies that bypass the caches. An ordinary store first fetches the line that it overwrites, which
//! for a result too large to stay in any cache is a third or more of the traffic.

use core::marker::PhantomData;

use crate::eval::pool::Line;

const IS_POSSIBLE: bool = cfg!(all(target_arch = "x86_64", target_feature = "sse2", not(miri)));

/// One thread's run of such copies. They are visible to everyone once it is dropped.
pub struct Stream(PhantomData<*const ()>);

impl Stream {
    /// The fewest bytes in a row. The partial lines at its ends are fetched after all.
    pub const SHORTEST: usize = 16 * size_of::<Line>();

    /// Whether a result is so large that, with its operands, it would leave the caches anyway.
    #[inline(always)]
    pub fn suits(bytes: usize) -> bool {
        IS_POSSIBLE && bytes >= 16 << 20
    }

    pub fn new() -> Self {
        Self(PhantomData)
    }

    /// # Safety
    /// Both rows are valid for `len` (E2), and nothing else touches `to` while the stream lives (E3).
    pub unsafe fn copy<T>(&self, from: *const T, to: *mut T, len: usize) {
        const LINE: usize = size_of::<Line>();
        let (from, to, bytes) = (from.cast::<u8>(), to.cast::<u8>(), len * size_of::<T>());
        let head = bytes.min(to.addr().wrapping_neg() % LINE);
        let tail = bytes - (bytes - head) % LINE;
        // SAFETY: passed on from the caller; the lines between the ends are aligned.
        unsafe {
            for (start, end) in
                [(0, head), (tail, bytes)].into_iter().filter(|part| part.0 < part.1)
            {
                to.add(start).copy_from_nonoverlapping(from.add(start), end - start);
            }
            for at in (head..tail).step_by(LINE) {
                copy_line(from.add(at), to.add(at));
            }
        }
    }
}

#[inline(always)]
unsafe fn copy_line(from: *const u8, to: *mut u8) {
    // SAFETY: passed on from the caller. Assembly may move padding, which Rust's vectors may not.
    unsafe {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
        core::arch::asm!(
            ".irp offset, 0, 16, 32, 48",
            "movups {part}, [{from} + \\offset]",
            "movntps [{to} + \\offset], {part}",
            ".endr",
            part = out(xmm_reg) _,
            from = in(reg) from,
            to = in(reg) to,
            options(nostack, preserves_flags),
        );
        if !IS_POSSIBLE {
            to.copy_from_nonoverlapping(from, size_of::<Line>());
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
        // SAFETY: the target has the instruction, and it touches no memory (E2).
        unsafe {
            core::arch::x86_64::_mm_sfence()
        }
    }
}
