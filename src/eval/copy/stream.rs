//! Stores that bypass the caches. An ordinary store first fetches the line that it overwrites, which
//! for a result too large to stay in any cache is a third or more of the traffic.

use core::mem::MaybeUninit;

use crate::eval::{pieces::pieces, pool::Line};

const LINE: usize = size_of::<Line>();

/// Such stores in flight. They are visible to everyone once it is dropped.
pub struct Stream(());

impl Stream {
    /// So few bytes that the CPU fetches the operands of one burst while it stores the last.
    const BURST: usize = 16 * LINE;

    /// Whether the target has such stores, and a line holds whole elements of type `T`.
    pub const fn takes<T>() -> bool {
        cfg!(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))
            && size_of::<T>().is_power_of_two()
            && size_of::<T>() <= LINE
    }

    /// Whether a result is so large that, with its operands, it would leave the caches anyway.
    #[inline(always)]
    pub fn suits(bytes: usize) -> bool {
        bytes >= 16 << 20
    }

    /// Has `fill(first, count, to)` compute `len` elements in bursts, and moves each to `out`.
    ///
    /// # Safety
    /// `out` has room (E2, E3), `T` is one that it [takes](Self::takes), and `fill` writes `count`.
    #[inline(never)]
    pub unsafe fn write<T>(out: *mut T, len: usize, fill: &dyn Fn(usize, usize, *mut T)) {
        let (_stream, mut burst) = (Self(()), MaybeUninit::<[Line; Self::BURST / LINE]>::uninit());
        let (burst, line) = (burst.as_mut_ptr().cast::<T>(), LINE / size_of::<T>());
        // The partial lines at the ends are written in place.
        let head = out.align_offset(LINE).min(len);
        let tail = len - (len - head) % line;
        for (first, count) in [(0, head), (tail, len - tail)].into_iter().filter(|end| end.1 > 0) {
            fill(first, count, out.wrapping_add(first));
        }
        for (done, count) in pieces(tail - head, Self::BURST / size_of::<T>()) {
            fill(head + done, count, burst);
            // SAFETY: these are whole lines of `out` (E2, E3).
            unsafe { copy_lines(burst.cast(), out.add(head + done).cast(), count / line) };
        }
    }
}

/// Uses the widest stores, of which the CPU can keep the most bytes waiting. Assembly may move
/// padding, which Rust's vectors may not.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
unsafe fn copy_lines(from: *const u8, to: *mut u8, lines: usize) {
    use crate::element::simd::Level;

    macro_rules! copy_by {
        ($bytes:literal, $($instruction:literal),*) => {
            core::arch::asm!(
                "jmp 3f",
                "2:",
                $($instruction,)*
                concat!("add rax, ", $bytes),
                "3:",
                "cmp rax, rdx",
                "jb 2b",
                inout("rax") 0usize => _,
                in("rsi") from,
                in("rdi") to,
                in("rdx") lines * LINE,
                clobber_abi("sysv64"),
                options(nostack),
            )
        };
    }
    // SAFETY: passed on from the caller, and the CPU has the level that is in force.
    unsafe {
        match Level::current() {
            Level::Avx512 => {
                copy_by!(64, "vmovups zmm16, [rsi + rax]", "vmovntps [rdi + rax], zmm16")
            }
            Level::Avx2 => {
                copy_by!(32, "vmovups ymm0, [rsi + rax]", "vmovntps [rdi + rax], ymm0");
                core::arch::asm!("vzeroupper", clobber_abi("sysv64"), options(nomem, nostack));
            }
            Level::Baseline => {
                copy_by!(16, "movups xmm0, [rsi + rax]", "movntps [rdi + rax], xmm0")
            }
        }
    }
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2", not(miri))))]
unsafe fn copy_lines(from: *const u8, to: *mut u8, lines: usize) {
    // SAFETY: passed on from the caller.
    unsafe { to.copy_from_nonoverlapping(from, lines * LINE) }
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
