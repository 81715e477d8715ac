//! Working memory: for one piece of a loop, and for operands that are staged beforehand.

use core::{mem::MaybeUninit, ptr::NonNull};

#[cfg(feature = "alloc")]
use super::pool::Lease;
use super::{block::Block, pool::Line};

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

/// Memory on the stack, and behind it the thread's pool. It must stay in place while it is used.
pub struct Workspace<const LINES: usize = { STACK_BYTES / size_of::<Line>() }> {
    stack: MaybeUninit<[Line; LINES]>,
    #[cfg(feature = "alloc")]
    leased: Option<(Lease, usize)>,
}

impl<const LINES: usize> Workspace<LINES> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            stack: MaybeUninit::uninit(),
            #[cfg(feature = "alloc")]
            leased: None,
        }
    }

    /// Room for at least `bytes`, in place of any that was given before.
    #[inline]
    pub fn scratch(&mut self, bytes: usize) -> Scratch {
        if bytes <= size_of_val(&self.stack) {
            return Scratch {
                next: self.stack.as_mut_ptr().cast(),
                left: size_of_val(&self.stack),
            };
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

/// The memory of one evaluation's staged operands, which must stay in place while they are read.
pub struct Stores {
    small: MaybeUninit<[Line; 16]>,
    used: usize,
    /// The first few are kept in place, so that staging allocates nothing once the pool is warm.
    #[cfg(feature = "alloc")]
    leases: ([Option<Lease>; 6], alloc::vec::Vec<Lease>),
    /// Whether work may be shared among threads.
    pub parallel: bool,
    /// Whether the evaluation is only being explained, so that nothing is computed.
    pub dry: bool,
}

impl Stores {
    #[inline(always)]
    pub fn new(parallel: bool) -> Self {
        Self {
            small: MaybeUninit::uninit(),
            used: 0,
            #[cfg(feature = "alloc")]
            leases: Default::default(),
            parallel,
            dry: false,
        }
    }

    /// Room for `len` elements. Only a build without an allocator can run out.
    #[inline]
    pub fn reserve<T>(&mut self, len: usize) -> Option<*mut T> {
        if self.dry {
            return Some(core::ptr::null_mut());
        }
        let size = size_of_val(&self.small);
        let next = (&raw mut self.small).cast::<u8>().wrapping_add(self.used);
        let mut rest = Scratch { next, left: size - self.used };
        let first = rest.take(len);
        self.used = size - rest.left;
        #[cfg(feature = "alloc")]
        let first = first.or_else(|| Some(self.lease(len)));
        first
    }

    #[cfg(feature = "alloc")]
    fn lease<T>(&mut self, len: usize) -> *mut T {
        let mut lease = Lease::new::<T>(len);
        let first = lease.start();
        match self.leases.0.iter_mut().find(|slot| slot.is_none()) {
            Some(slot) => *slot = Some(lease),
            None => self.leases.1.push(lease),
        }
        first
    }
}
