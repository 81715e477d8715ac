//! The part of a form that an evaluation reads.

#[cfg(feature = "std")]
use super::program::Index;
use super::{Affine, Map, Point, volume, with_coordinate};
use crate::shape::Rank;

/// The box of points that an evaluation may read, which is never empty, and how many reads it makes.
#[derive(Clone, Copy)]
pub struct Region<L: Rank> {
    pub first: Point<L>,
    pub last: Point<L>,
    /// Along each axis only every so many points are read, the first and the last among them.
    pub spacing: Point<L>,
    pub reads: usize,
}

impl<L: Rank> Region<L> {
    /// Every point of these extents, once.
    #[inline]
    pub fn whole(dims: &[usize]) -> Self {
        Self::between(L::splat(0), L::each(|k| dims[k] as isize - 1))
    }

    /// Every point of the box with these corners, once.
    #[inline]
    pub fn between(first: Point<L>, last: Point<L>) -> Self {
        let region = Self { first, last, spacing: L::splat(1), reads: 0 };
        Self { reads: volume::<L>(region.dims()), ..region }
    }

    /// Every point of the same box, once.
    #[inline]
    pub fn once(self) -> Self {
        Self::between(self.first, self.last)
    }

    /// Whether some points of the box are not read.
    #[inline]
    pub fn has_gaps(&self) -> bool {
        self.spacing.as_ref().iter().any(|&spacing| spacing != 1)
    }

    /// How many points are read along each axis.
    #[inline]
    pub fn counts(&self) -> L::Each<usize> {
        let dims = self.dims();
        L::each(|k| {
            if self.spacing[k] == 1 { dims[k] } else { dims[k].div_ceil(self.spacing[k] as usize) }
        })
    }

    /// From loops over [`Self::counts`] to the points that are read.
    #[inline]
    pub fn points(&self) -> Map<L, L> {
        Map::new(|k| Affine::of_loop(k) * self.spacing[k] + self.first[k])
    }

    /// The inverse of [`Self::points`].
    #[cfg(feature = "std")]
    pub fn lower(&self, index: &[Index]) -> std::vec::Vec<Index> {
        let count =
            |k: usize| (index[k].clone() + -self.first[k]).divide(self.spacing[k] as usize).0;
        (0..L::N).map(count).collect()
    }

    /// The points whose coordinate `axis` is `first..=last` in place of what it was, each read once.
    #[inline]
    pub fn with(self, axis: usize, (first, last): (isize, isize)) -> Self {
        Self::between(
            with_coordinate::<L>(self.first, axis, first),
            with_coordinate::<L>(self.last, axis, last),
        )
    }

    #[inline]
    pub fn dims(&self) -> L::Each<usize> {
        L::each(|k| (self.last[k] - self.first[k] + 1) as usize)
    }
}
