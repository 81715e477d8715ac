//! Working memory: for one piece of a loop, and for operands that are staged beforehand.

use core::{
    mem::{ManuallyDrop, MaybeUninit},
    ptr::NonNull,
};

#[cfg(feature = "alloc")]
use super::pool::Lease;
use super::{block::Block, pool::Line};
use crate::form::Form;
#[cfg(feature = "std")]
use {crate::form::Lowering, std::boxed::Box};

/// The scratch space of one loop. With the operands that stream past it, it fits the L1 cache; a
/// target without `std` is taken to have a small stack.
pub const STACK_BYTES: usize = if cfg!(feature = "std") { 17 << 10 } else { 1 << 10 };

/// Blocks start on a cache line where there are caches.
const fn alignment<T>() -> usize {
    if cfg!(feature = "std") && align_of::<T>() < size_of::<Line>() {
        size_of::<Line>()
    } else {
        align_of::<T>()
    }
}

/// How much scratch space a piece of a loop takes.
#[derive(Clone, Copy, Default)]
pub struct Need {
    pub per_element: usize,
    pub padding: usize,
}

impl Need {
    pub const NONE: Self = Self { per_element: 0, padding: 0 };

    /// One block of `T`.
    #[inline(always)]
    pub const fn block<T>() -> Self {
        if size_of::<T>() == 0 {
            Self::NONE
        } else {
            Self { per_element: size_of::<T>(), padding: alignment::<T>() }
        }
    }

    #[inline(always)]
    pub const fn and(self, other: Self) -> Self {
        Self {
            per_element: self.per_element + other.per_element,
            padding: self.padding + other.padding,
        }
    }
}

/// Hands out blocks of some memory, one after another.
pub struct Scratch {
    next: *mut u8,
    left: usize,
}

impl Scratch {
    pub const EMPTY: Self = Self { next: core::ptr::null_mut(), left: 0 };

    #[inline(always)]
    fn on(stack: &mut [MaybeUninit<Line>]) -> Self {
        Self { next: stack.as_mut_ptr().cast(), left: size_of_val(stack) }
    }

    #[inline(always)]
    fn take<T>(&mut self, len: usize) -> Option<*mut T> {
        if size_of::<T>() == 0 {
            return Some(NonNull::dangling().as_ptr());
        }
        let skipped = self.next.addr().wrapping_neg() % alignment::<T>();
        let bytes = len.checked_mul(size_of::<T>())?.checked_add(skipped)?;
        self.left = self.left.checked_sub(bytes)?;
        let first = self.next.wrapping_add(skipped);
        self.next = self.next.wrapping_add(bytes);
        Some(first.cast())
    }

    #[inline]
    pub fn block<T>(&mut self, rows: usize, cols: usize) -> Block<T> {
        Block::dense(self.take(rows * cols).expect("a piece is cut to fit its scratch space"), cols)
    }
}

/// Memory on the stack, for [`Workspace`] and [`Stores`]. It is a variable of its own, because the
/// compiler would zero it along with the other fields of a struct.
pub type Stack<const LINES: usize = { STACK_BYTES / size_of::<Line>() }> =
    MaybeUninit<[Line; LINES]>;

/// Memory on the stack, and behind it the thread's pool.
pub struct Workspace<'a> {
    stack: &'a mut [MaybeUninit<Line>],
    #[cfg(feature = "alloc")]
    leased: Option<(Lease, usize)>,
}

impl<'a> Workspace<'a> {
    #[inline(always)]
    pub fn new<const LINES: usize>(stack: &'a mut Stack<LINES>) -> Self {
        Self {
            stack: stack.as_mut(),
            #[cfg(feature = "alloc")]
            leased: None,
        }
    }

    /// One block, in place of any room that was given before.
    #[inline]
    pub fn block<T>(&mut self, rows: usize, cols: usize) -> Block<T> {
        let Need { per_element, padding } = Need::block::<T>();
        self.scratch((per_element * cols).saturating_mul(rows).saturating_add(padding))
            .block(rows, cols)
    }

    /// Room for at least `bytes`, in place of any that was given before.
    #[inline]
    pub fn scratch(&mut self, bytes: usize) -> Scratch {
        if bytes <= size_of_val(self.stack) {
            return Scratch::on(self.stack);
        }
        #[cfg(feature = "alloc")]
        {
            self.leased.take_if(|(_, size)| *size < bytes);
            let (lease, _) = self.leased.get_or_insert_with(|| (Lease::new::<u8>(bytes), bytes));
            Scratch { next: lease.start(), left: bytes }
        }
        #[cfg(not(feature = "alloc"))]
        panic!("elements this large need psiray's `alloc` feature")
    }
}

/// The memory of one evaluation's staged operands.
pub struct Stores {
    small: Scratch,
    /// The latest lease. Each begins with the one before, so that listing them allocates nothing.
    #[cfg(feature = "alloc")]
    latest: Option<Lease>,
    /// Whether work may be shared among threads.
    pub parallel: bool,
    /// The program that is being built, if the evaluation is only being explained.
    #[cfg(feature = "std")]
    pub lowering: Option<Box<Lowering>>,
}

impl Stores {
    /// Runs `work` with stores for the form `F`, which end when it does.
    #[inline(always)]
    pub fn with<F: Form, R>(parallel: bool, work: impl FnOnce(&mut Self) -> R) -> R {
        let mut stack = Stack::<16>::uninit();
        let mut stores = ManuallyDrop::new(Self {
            small: if F::STAGES { Scratch::on(stack.as_mut()) } else { Scratch::EMPTY },
            #[cfg(feature = "alloc")]
            latest: None,
            parallel,
            #[cfg(feature = "std")]
            lowering: None,
        });
        if const { F::STAGES } {
            let mut stores = ManuallyDrop::into_inner(stores);
            let result = work(&mut stores);
            if !stores.owns_memory() {
                // The call of `drop` would keep the stores from being optimised away.
                #[allow(clippy::forget_non_drop, reason = "only without an allocator")]
                core::mem::forget(stores);
            }
            result
        } else {
            work(&mut stores)
        }
    }

    #[inline(always)]
    fn owns_memory(&self) -> bool {
        #[cfg(feature = "alloc")]
        return self.latest.is_some() || self.is_dry();
        #[cfg(not(feature = "alloc"))]
        false
    }

    /// Whether the evaluation is only being explained, so that nothing is computed.
    #[inline(always)]
    pub fn is_dry(&self) -> bool {
        #[cfg(feature = "std")]
        return self.lowering.is_some();
        #[cfg(not(feature = "std"))]
        false
    }

    /// Room for `len` elements. Only a build without an allocator can run out.
    #[inline]
    pub fn reserve<T>(&mut self, len: usize) -> Option<*mut T> {
        if self.is_dry() {
            return Some(core::ptr::null_mut());
        }
        let first = self.small.take(len);
        #[cfg(feature = "alloc")]
        let first = first.or_else(|| {
            self.lease(len.saturating_mul(size_of::<T>()).saturating_add(alignment::<T>()))
                .take(len)
        });
        first
    }

    #[cfg(feature = "alloc")]
    fn lease(&mut self, bytes: usize) -> Scratch {
        let link = size_of::<Option<Lease>>();
        let mut lease = Lease::new::<u8>(bytes.saturating_add(link));
        let first = lease.start::<Option<Lease>>();
        // SAFETY: the lease has room for the link, on a cache line (E2).
        unsafe { first.write(self.latest.replace(lease)) };
        Scratch { next: first.wrapping_add(1).cast(), left: bytes }
    }
}

#[cfg(feature = "alloc")]
impl Drop for Stores {
    #[inline]
    fn drop(&mut self) {
        while let Some(mut lease) = self.latest.take() {
            // SAFETY: `lease` wrote the link, and it is read only here (E2).
            self.latest = unsafe { lease.start::<Option<Lease>>().read() };
        }
    }
}
