//! Affine index arithmetic, in which psi rules are written.
//!
//! Arithmetic wraps, because the strides of an axis that no index moves along may be anything.
//!
//! Nothing here is forced inline. The compiler then unrolls each loop once, before it copies the
//! result into every caller, which takes a third off the time of a release build.

use core::ops::{Add, Mul, Sub};

use super::Region;
#[cfg(feature = "std")]
use super::program::Index;
use crate::shape::Rank;

/// One value per loop: a position, or a step between positions.
pub type Point<L> = <L as Rank>::Each<isize>;

#[inline]
pub fn dot<L: Rank>(a: Point<L>, b: Point<L>) -> isize {
    let (mut total, mut k) = (0isize, 0);
    while k < L::N {
        total = total.wrapping_add(a[k].wrapping_mul(b[k]));
        k += 1;
    }
    total
}

/// The product of the extents, or `usize::MAX` if that is more.
#[inline]
pub fn volume<L: Rank>(dims: L::Each<usize>) -> usize {
    let (mut size, mut k) = (1usize, 0);
    while k < L::N {
        size = size.saturating_mul(dims[k]);
        k += 1;
    }
    size
}

/// The greatest common divisor.
pub fn gcd(a: usize, b: usize) -> usize {
    match (a, b) {
        (1, _) | (_, 1) => 1,
        (0, _) => b,
        _ => gcd(b % a, a),
    }
}

/// One step of loop `axis`; no step at all if there is no such loop.
#[inline]
pub fn unit<L: Rank>(axis: usize) -> Point<L> {
    L::each(|k| (k == axis).into())
}

/// `point[axis]`. Unlike an index that is known only at run time, it leaves `point` in registers.
#[inline]
pub fn coordinate<L: Rank>(point: Point<L>, axis: usize) -> isize {
    let (mut value, mut k) = (point[0], 1);
    while k < L::N {
        value = if k == axis { point[k] } else { value };
        k += 1;
    }
    value
}

/// `point` with another [`coordinate`] on `axis`.
#[inline]
pub fn with_coordinate<L: Rank>(point: Point<L>, axis: usize, value: isize) -> Point<L> {
    L::each(|k| if L::N == 1 || k == axis { value } else { point[k] })
}

/// `offset + slopes · loops`.
#[derive(Clone, Copy)]
pub struct Affine<L: Rank> {
    pub offset: isize,
    pub slopes: Point<L>,
}

impl<L: Rank> Default for Affine<L> {
    #[inline]
    fn default() -> Self {
        Self { offset: 0, slopes: L::splat(0) }
    }
}

impl<L: Rank> Affine<L> {
    /// The index of one loop.
    #[inline]
    pub fn of_loop(axis: usize) -> Self {
        Self { offset: 0, slopes: unit::<L>(axis) }
    }

    #[inline]
    pub fn constant(offset: usize) -> Self {
        Self::default() + offset as isize
    }

    #[inline]
    pub fn at(self, point: Point<L>) -> isize {
        self.offset.wrapping_add(self.along(point))
    }

    /// The change over one `step`.
    #[inline]
    pub fn along(self, step: Point<L>) -> isize {
        dot::<L>(self.slopes, step)
    }

    /// This function of loops that are themselves given by `loops`.
    #[inline]
    pub fn of<Outer: Rank>(self, loops: &Map<Outer, L>) -> Affine<Outer> {
        let (mut total, mut k) = (Affine::default() + self.offset, 0);
        while k < L::N {
            total = total + loops.0[k] * self.slopes[k];
            k += 1;
        }
        total
    }

    /// The least and greatest values over a region.
    #[inline]
    pub fn range(self, region: &Region<L>) -> (isize, isize) {
        let corner = |lowest| {
            L::each(
                |k| if (self.slopes[k] > 0) == lowest { region.first[k] } else { region.last[k] },
            )
        };
        (self.at(corner(true)), self.at(corner(false)))
    }

    #[cfg(feature = "std")]
    pub fn lower(self, loops: &[Index]) -> Index {
        Index::combination(self.offset, self.slopes.as_ref(), loops)
    }
}

impl<L: Rank> Add for Affine<L> {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            offset: self.offset.wrapping_add(other.offset),
            slopes: L::each(|k| self.slopes[k].wrapping_add(other.slopes[k])),
        }
    }
}

impl<L: Rank> Add<isize> for Affine<L> {
    type Output = Self;

    #[inline]
    fn add(self, shift: isize) -> Self {
        Self { offset: self.offset.wrapping_add(shift), ..self }
    }
}

impl<L: Rank> Sub<usize> for Affine<L> {
    type Output = Self;

    #[inline]
    fn sub(self, shift: usize) -> Self {
        Self { offset: self.offset.wrapping_sub_unsigned(shift), ..self }
    }
}

impl<L: Rank> Mul<isize> for Affine<L> {
    type Output = Self;

    #[inline]
    fn mul(self, factor: isize) -> Self {
        Self {
            offset: self.offset.wrapping_mul(factor),
            slopes: L::each(|k| self.slopes[k].wrapping_mul(factor)),
        }
    }
}

/// An index into `R` axes for each point of `L` loops.
#[derive(Clone, Copy)]
pub struct Map<L: Rank, R: Rank>(pub R::Each<Affine<L>>);

impl<R: Rank> Map<R, R> {
    #[inline]
    pub fn identity() -> Self {
        Self::new(Affine::of_loop)
    }
}

impl<L: Rank, R: Rank> Map<L, R> {
    #[inline]
    pub fn new(axis: impl FnMut(usize) -> Affine<L>) -> Self {
        Self(R::each(axis))
    }

    /// The last `R` coordinates of `index`: lower ranks line up with the trailing axes.
    #[inline]
    pub fn trailing(index: &[Affine<L>]) -> Self {
        Self::new(|axis| index[index.len() - R::N + axis])
    }

    /// This map with one coordinate changed.
    #[inline]
    pub fn with(self, axis: usize, change: impl Fn(Affine<L>) -> Affine<L>) -> Self {
        Self::new(|k| if k == axis { change(self.0[k]) } else { self.0[k] })
    }

    #[inline]
    pub fn index(&self) -> &[Affine<L>] {
        self.0.as_ref()
    }

    #[inline]
    pub fn at(&self, point: Point<L>) -> Point<R> {
        R::each(|axis| self.0[axis].at(point))
    }

    #[inline]
    pub fn along(&self, step: Point<L>) -> Point<R> {
        R::each(|axis| self.0[axis].along(step))
    }

    /// This map of loops that are themselves given by `loops`.
    #[inline]
    pub fn of<Outer: Rank>(&self, loops: &Map<Outer, L>) -> Map<Outer, R> {
        Map::new(|axis| self.0[axis].of(loops))
    }

    /// The offset in memory with these strides: gamma.
    #[inline]
    pub fn offset(&self, strides: &[isize]) -> Affine<L> {
        Affine::<R> { offset: 0, slopes: R::copied(strides) }.of(self)
    }

    /// The smallest box around the image of `region`, read as often as `region` is.
    #[inline]
    pub fn image(&self, region: &Region<L>) -> Region<R> {
        let ranges = R::each(|axis| self.0[axis].range(region));
        Region {
            first: R::each(|k| ranges[k].0),
            last: R::each(|k| ranges[k].1),
            spacing: R::splat(1),
            reads: region.reads,
        }
    }

    /// [`Self::image`], less the coordinates that no combination of the region's steps can reach.
    pub fn spaced_image(&self, region: &Region<L>) -> Region<R> {
        let spacing = R::each(|axis| {
            let step = |k: usize| self.0[axis].slopes[k].wrapping_mul(region.spacing[k]);
            let divisor = (0..L::N).fold(0, |divisor, k| gcd(divisor, step(k).unsigned_abs()));
            let (first, last) = self.0[axis].range(region);
            if first == last { 1 } else { divisor as isize }
        });
        Region { spacing, ..self.image(region) }
    }

    /// Whether the axes are the loops in their order, and maybe others that stay at 0.
    #[inline]
    pub fn only_adds_axes(&self) -> bool {
        // Loops that cannot end early unroll before the form has to be put in memory.
        let mut next = 0;
        let faults = R::each(|axis| {
            let Affine { offset, slopes } = self.0[axis];
            let count = |each| dot::<L>(each, L::splat(1));
            let moves = count(L::each(|k| isize::from(slopes[k] != 0))) > 0;
            let wrong = L::each(|k| isize::from(slopes[k] != isize::from(moves & (k == next))));
            next += usize::from(moves);
            isize::from(offset != 0) + count(wrong)
        });
        next == L::N && dot::<R>(faults, R::splat(1)) == 0
    }

    #[cfg(feature = "std")]
    pub fn lower(&self, loops: &[Index]) -> std::vec::Vec<Index> {
        self.index().iter().map(|axis| axis.lower(loops)).collect()
    }
}
