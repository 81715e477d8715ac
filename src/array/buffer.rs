//! The heap memory of an array: on a cache line, so that no vector load straddles two, and on huge
//! pages when large, so that first touching it is cheap.

use alloc::{alloc::alloc, collections::TryReserveError, vec::Vec};
use core::{alloc::Layout, mem::MaybeUninit, ptr::NonNull, slice};

const LINE: usize = 64;
/// A load waits for a recent store to the same place in any other page. Buffers that the allocator
/// lays end to end are apt to be a line or two out of step, so those of two pages or more start on one.
const PAGE: usize = 4096;
const PAGED: usize = 2 * PAGE;

/// The elements lie `start..start + len` in the capacity of `owner`, whose own length stays 0.
pub struct Buffer<T> {
    owner: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: Copy> Buffer<T> {
    /// # Safety
    /// `fill` initialises every element, or panics.
    #[inline(always)]
    pub unsafe fn filled_by(
        len: usize,
        fill: impl FnOnce(&mut [MaybeUninit<T>]),
    ) -> Result<Self, TryReserveError> {
        let (mut owner, start) = match Self::small(len) {
            Some(small) => small,
            None => Self::reserve(len)?,
        };
        // SAFETY: there is room for `len` elements after `start`.
        fill(unsafe { owner.spare_capacity_mut().get_unchecked_mut(start..start + len) });
        Ok(Self { owner, start, len })
    }

    /// [`Self::reserve`] for a few pages at most, in so few instructions that it can be inlined.
    #[inline(always)]
    fn small(len: usize) -> Option<(Vec<T>, usize)> {
        if !(1..PAGED / size_of::<T>().max(1)).contains(&len) || size_of::<T>() == 0 {
            return None;
        }
        let slack = if len * size_of::<T>() >= LINE { LINE / size_of::<T>() } else { 0 };
        // SAFETY: the layout is not empty, and is that of a vector of this capacity.
        unsafe {
            let first = NonNull::new(alloc(Layout::array::<T>(len + slack).ok()?))?.cast::<T>();
            let start = Some(first.align_offset(LINE)).filter(|&start| start <= slack);
            Some((Vec::from_raw_parts(first.as_ptr(), 0, len + slack), start.unwrap_or(0)))
        }
    }

    fn reserve(len: usize) -> Result<(Vec<T>, usize), TryReserveError> {
        let bytes = len.saturating_mul(size_of::<T>());
        let room = if bytes >= PAGED { PAGE } else { LINE };
        let slack = if bytes >= LINE { room / size_of::<T>() } else { 0 };
        let mut owner = Vec::<T>::new();
        owner.try_reserve_exact(len.saturating_add(slack))?;
        let starts = [owner.as_ptr().align_offset(room), owner.as_ptr().align_offset(LINE)];
        let start = starts.into_iter().find(|&start| start <= slack);
        advise_huge_pages(owner.as_mut_ptr().cast(), bytes);
        Ok((owner, start.unwrap_or(0)))
    }

    #[inline]
    pub fn from_fn(len: usize, mut next: impl FnMut() -> T) -> Result<Self, TryReserveError> {
        // SAFETY: every slot is written (A3).
        unsafe {
            Self::filled_by(len, |slots| slots.iter_mut().for_each(|slot| _ = slot.write(next())))
        }
    }

    pub fn from_slice(values: &[T]) -> Self {
        // SAFETY: every slot is written (A3).
        unsafe { Self::filled_by(values.len(), |slots| _ = slots.write_copy_of_slice(values)) }
            .expect("out of memory")
    }

    /// The elements that `append` pushes onto a vector, which has room for `expected` of them and
    /// starts with the `padding` that aligns them.
    #[cfg(feature = "npy")]
    pub fn appended<E>(
        expected: usize,
        padding: T,
        append: impl FnOnce(&mut Vec<T>) -> Result<(), E>,
    ) -> Result<Result<Self, E>, TryReserveError> {
        let (mut owner, start) = Self::reserve(expected)?;
        owner.resize(start, padding);
        Ok(append(&mut owner).map(|()| {
            let len = owner.len().checked_sub(start).expect("the padding stays");
            Self { start, len, ..Self::from_vec(owner) }
        }))
    }

    pub fn from_vec(mut owner: Vec<T>) -> Self {
        let len = owner.len();
        // SAFETY: shortening is always sound, and leaves the elements where they are.
        unsafe { owner.set_len(0) };
        Self { owner, start: 0, len }
    }

    pub fn into_vec(mut self) -> Vec<T> {
        self.owner.spare_capacity_mut().copy_within(self.start..self.start + self.len, 0);
        // SAFETY: the first `len` elements were just initialised (A3).
        unsafe { self.owner.set_len(self.len) };
        self.owner
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: A3.
        unsafe { slice::from_raw_parts(self.owner.as_ptr().add(self.start), self.len) }
    }

    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: A3.
        unsafe { slice::from_raw_parts_mut(self.owner.as_mut_ptr().add(self.start), self.len) }
    }
}

#[cfg(all(feature = "std", target_os = "linux"))]
fn advise_huge_pages(first: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if bytes >= 2 * HUGE_PAGE {
        let skipped = first.align_offset(HUGE_PAGE);
        // SAFETY: the range lies in memory that we own, and advice changes none of its contents.
        // A kernel that declines leaves ordinary pages, so the result does not matter.
        unsafe {
            libc::madvise(
                first.add(skipped).cast(),
                (bytes - skipped) / HUGE_PAGE * HUGE_PAGE,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}

#[cfg(not(all(feature = "std", target_os = "linux")))]
fn advise_huge_pages(_: *mut u8, _: usize) {}
