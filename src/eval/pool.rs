//! Working memory that is reused, so that a stream of evaluations allocates only at its start.

#[cfg(feature = "alloc")]
use core::mem::MaybeUninit;

/// Uninitialised memory in whole cache lines.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Line([u8; 64]);

/// Cache-aligned working memory, which returns to its thread's pool when dropped.
#[cfg(feature = "alloc")]
pub struct Lease(alloc::vec::Vec<MaybeUninit<Line>>);

#[cfg(feature = "alloc")]
impl Lease {
    /// Room for `len` elements of type `T`.
    pub fn new<T>(len: usize) -> Self {
        let bytes =
            len.checked_mul(size_of::<T>()).expect("a staged operand is too large for memory");
        let lines = bytes
            .saturating_add(align_of::<T>().saturating_sub(size_of::<Line>()))
            .div_ceil(size_of::<Line>());
        #[cfg(feature = "std")]
        if let Some(spare) = spare::take(lines) {
            return Self(spare);
        }
        Self(alloc::vec::Vec::with_capacity(lines))
    }

    /// The first element, for the `T` that the lease was made for.
    pub fn start<T>(&mut self) -> *mut T {
        self.0
            .as_mut_ptr()
            .cast::<T>()
            .map_addr(|address| address.next_multiple_of(align_of::<T>()))
    }
}

#[cfg(feature = "std")]
mod spare {
    use core::{cell::RefCell, mem::MaybeUninit};
    use std::vec::Vec;

    use super::{Lease, Line};

    type Memory = Vec<MaybeUninit<Line>>;

    /// What one thread keeps at most; beyond it the oldest buffers go back to the allocator.
    const KEPT_BYTES: usize = 128 << 20;
    const KEPT_BUFFERS: usize = 32;

    std::thread_local! {
        static SPARE: RefCell<Vec<Memory>> = const { RefCell::new(Vec::new()) };
    }

    pub fn take(lines: usize) -> Option<Memory> {
        let smallest_that_fits = |spare: &RefCell<Vec<Memory>>| {
            let mut spare = spare.borrow_mut();
            let fitting = (0..spare.len()).filter(|&i| spare[i].capacity() >= lines);
            fitting.min_by_key(|&i| spare[i].capacity()).map(|i| spare.remove(i))
        };
        SPARE.try_with(smallest_that_fits).ok().flatten()
    }

    impl Drop for Lease {
        fn drop(&mut self) {
            // While the thread is ending there is no pool, and the memory is simply freed.
            let _ = SPARE.try_with(|spare| {
                let mut spare = spare.borrow_mut();
                spare.push(core::mem::take(&mut self.0));
                let bytes = |spare: &[Memory]| {
                    spare.iter().map(Vec::capacity).sum::<usize>() * size_of::<Line>()
                };
                while spare.len() > KEPT_BUFFERS || bytes(&spare) > KEPT_BYTES {
                    spare.remove(0);
                }
            });
        }
    }
}
