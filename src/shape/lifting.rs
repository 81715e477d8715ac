//! Dimension lifting: one axis seen as two.

use core::ops::Range;

/// An extent split into `parts × len`. This is the one rule for the remainder: parts are filled in
/// order, so only those at the end can be short or empty.
///
/// ```
/// use psiray::shape::Lifting;
///
/// let lifting = Lifting::into_parts(10, 3);
/// assert_eq!((lifting.parts(), lifting.part_len()), (3, 4));
/// assert_eq!(lifting.part(2), 8..10);
/// assert_eq!(Lifting::by_length(10, 4), lifting);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifting {
    extent: usize,
    parts: usize,
    len: usize,
}

impl Lifting {
    /// `parts` of `⌈extent / parts⌉`: for processors.
    ///
    /// # Panics
    /// If `parts` is 0.
    #[inline]
    pub fn into_parts(extent: usize, parts: usize) -> Self {
        Self { extent, parts, len: extent.div_ceil(parts) }
    }

    /// `⌈extent / len⌉` parts of `len`: for caches and vector lanes.
    ///
    /// # Panics
    /// If `len` is 0.
    #[inline]
    pub fn by_length(extent: usize, len: usize) -> Self {
        Self { extent, parts: extent.div_ceil(len), len }
    }

    /// The outer extent.
    #[inline]
    pub fn parts(self) -> usize {
        self.parts
    }

    /// The inner extent.
    #[inline]
    pub fn part_len(self) -> usize {
        self.len
    }

    /// The positions of the original axis that lie in a part.
    #[inline]
    pub fn part(self, part: usize) -> Range<usize> {
        let start = |part: usize| part.saturating_mul(self.len).min(self.extent);
        start(part)..start(part.saturating_add(1))
    }
}
