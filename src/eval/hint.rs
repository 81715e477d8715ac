//! Advice to the compiler and the CPU, which changes no result.

use core::{
    mem::{ManuallyDrop, MaybeUninit},
    sync::atomic::{Ordering, compiler_fence},
};

use super::pool::Line;

/// An operand of this size comes from main memory. Prefetching slows down a smaller one.
pub const UNCACHED_BYTES: usize = 6 << 20;

/// Keeps the compiler from moving loads past this point, which would spill totals, and from
/// vectorising the loops around it, which would take gathers. No instruction comes of it.
#[inline(always)]
pub fn keep_order() {
    compiler_fence(Ordering::SeqCst)
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    prefetch_into::<3>(address.cast())
}

/// Asks for the line that a run of stores at `address` will soon reach. The CPU fetches ahead of
/// loads by itself, but makes each store of a whole line wait for the second-level cache.
#[inline(always)]
pub fn prefetch_stores<T>(address: *const T) {
    prefetch(address.wrapping_byte_add(8 * size_of::<Line>()))
}

/// As [`prefetch`], but only as far as L2, where lines a power of two apart do not evict each other.
#[inline(always)]
pub fn prefetch_far<T>(address: *const T) {
    prefetch_into::<2>(address.cast())
}

/// [`prefetch_far`] for each line's worth of `len` adjacent elements.
#[inline(always)]
pub fn prefetch_run<T>(first: *const T, len: usize) {
    for line in 0..(len * size_of::<T>()).div_ceil(size_of::<Line>()) {
        prefetch_far(first.cast::<Line>().wrapping_add(line));
    }
}

#[inline(always)]
fn prefetch_into<const LOCALITY: i32>(_address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: x86-64 has the instruction, and it reads nothing (E1).
    unsafe {
        core::arch::x86_64::_mm_prefetch::<LOCALITY>(_address)
    }
}

/// `count`, with its origin hidden. Hiding a loop's counter keeps the compiler from setting up a
/// pointer for every operand and every variant of the inner loop, which costs more than a short row.
#[inline(always)]
pub fn opaque(count: usize) -> usize {
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    let count = {
        let mut hidden = count;
        // SAFETY: there is no instruction.
        unsafe {
            core::arch::asm!("/* {0} */", inout(reg) hidden, options(pure, nomem, nostack, preserves_flags))
        };
        hidden
    };
    count
}

/// Writes four adjacent elements, which need not be aligned. If they make one vector, they are
/// joined in a register, since stores and not loads are what limits a loop that gathers.
///
/// # Safety
/// There is room for them (E2, E3).
#[inline(always)]
pub unsafe fn store_four<T>(to: *mut T, values: [MaybeUninit<T>; 4]) {
    // SAFETY: passed on from the caller. Any bytes will do for the vector; there is no instruction.
    unsafe {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
        if size_of::<T>() == 4 {
            let mut vector: MaybeUninit<core::arch::x86_64::__m128> =
                core::mem::transmute_copy(&values);
            core::arch::asm!("/* {0} */", inout(xmm_reg) vector, options(pure, nomem, nostack, preserves_flags));
            return to.cast::<MaybeUninit<_>>().write_unaligned(vector);
        }
        to.cast::<[MaybeUninit<T>; 4]>().write_unaligned(values)
    }
}

/// Has `work` change `value` at another address. If only `work` needs it in memory, it stays in
/// registers on every other path, where stores cannot be suspected of changing it.
#[inline(always)]
pub fn elsewhere<T, R>(value: &mut T, work: impl FnOnce(&mut T) -> R) -> R {
    struct Return<'a, T>(&'a mut T, *mut T);
    impl<T> Drop for Return<'_, T> {
        #[inline(always)]
        fn drop(&mut self) {
            // SAFETY: the value moves back, even after a panic, and so has one owner (E2).
            unsafe { core::ptr::write(self.0, self.1.read()) }
        }
    }
    // SAFETY: as above.
    unsafe {
        let mut moved = ManuallyDrop::new(core::ptr::read(value));
        let guard = Return(value, &raw mut *moved);
        work(&mut *guard.1)
    }
}

/// `values.map(change)`, but always inlined.
#[inline(always)]
pub fn map_inline<T, U, const N: usize>(values: [T; N], change: impl Fn(T) -> U) -> [U; N] {
    let (values, mut changed) = (ManuallyDrop::new(values), MaybeUninit::<[U; N]>::uninit());
    // SAFETY: each value is moved once, and each result written (E2). A panic only leaks.
    unsafe {
        for k in 0..N {
            changed.as_mut_ptr().cast::<U>().add(k).write(change(core::ptr::read(&values[k])));
        }
        changed.assume_init()
    }
}
