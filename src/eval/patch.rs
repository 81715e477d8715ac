//! The part of a form that is evaluated at a time: a plane of points in its loops.

use super::block::{Rect, Strided};
use crate::{
    form::{Affine, Map, Nest, Point, Region, coordinate, unit},
    shape::{Axes, Rank},
};

/// `rows × cols` points, never none, whose rows and columns advance by `down` and `across`.
#[derive(Clone, Copy)]
pub struct Patch<L: Rank> {
    pub origin: Point<L>,
    pub down: Point<L>,
    pub across: Point<L>,
    pub rows: usize,
    pub cols: usize,
    /// Tells `fit`, which cuts from the origin, that the tile will be made of the mirrored patch.
    pub backwards: bool,
}

impl<L: Rank> Patch<L> {
    #[inline]
    pub fn new(origin: Point<L>, [down, across]: [Point<L>; 2], [rows, cols]: [usize; 2]) -> Self {
        Self { origin, down, across, rows, cols, backwards: false }
    }

    /// A single row.
    #[inline]
    pub fn row(origin: Point<L>, across: Point<L>, cols: usize) -> Self {
        Self::new(origin, [L::splat(0), across], [1, cols])
    }

    /// The two innermost loops of a nest, from `origin`.
    #[inline]
    pub fn innermost(nest: &Nest<L>, origin: Point<L>) -> Self {
        let (down, across) = (nest.down(), nest.across());
        Self::new(origin, [unit::<L>(down.axis), unit::<L>(across.axis)], [down.len, across.len])
    }

    #[inline]
    pub fn at(&self, row: usize, col: usize) -> Point<L> {
        let moved = |step: isize, count: usize| step.wrapping_mul(count as isize);
        L::each(|k| self.origin[k] + moved(self.down[k], row) + moved(self.across[k], col))
    }

    #[inline]
    pub fn sized(self, rows: usize, cols: usize) -> Self {
        Self { rows, cols, ..self }
    }

    #[inline]
    pub fn part(&self, rect: Rect) -> Self {
        Self { origin: self.at(rect.row, rect.col), ..self.sized(rect.rows, rect.cols) }
    }

    #[inline]
    pub fn transposed(self) -> Self {
        Self { down: self.across, across: self.down, ..self.sized(self.cols, self.rows) }
    }

    /// The same points with each row run backwards.
    #[inline]
    pub fn mirrored(self) -> Self {
        let across = L::each(|k| self.across[k].wrapping_neg());
        Self { origin: self.at(0, self.cols - 1), across, ..self }
    }

    /// The patch in other loops, which a linear function gives.
    #[inline]
    pub fn converted<R: Rank>(&self, convert: impl Fn(Point<L>) -> Point<R>) -> Patch<R> {
        let (origin, down, across) =
            (convert(self.origin), convert(self.down), convert(self.across));
        Patch { origin, down, across, rows: self.rows, cols: self.cols, backwards: self.backwards }
    }

    #[inline]
    pub fn mapped<R: Rank>(&self, map: &Map<L, R>) -> Patch<R> {
        Patch { origin: map.at(self.origin), ..self.converted(|step| map.along(step)) }
    }

    /// The smallest box around the patch, read once for each point of the patch.
    #[inline]
    pub fn region(&self) -> Region<L> {
        let map = Map::<Axes<2>, L>::new(|k| Affine {
            offset: self.origin[k],
            slopes: [self.down[k], self.across[k]],
        });
        map.spaced_image(&Region::whole(&[self.rows, self.cols]))
    }

    /// Where the patch lies if each point is `offset` from `first`.
    #[inline]
    pub fn in_memory<T>(&self, first: *const T, offset: Affine<L>) -> Strided<T> {
        Strided {
            first: first.cast_mut().wrapping_offset(offset.at(self.origin)),
            row_stride: offset.along(self.down),
            col_stride: offset.along(self.across),
        }
    }

    /// The leading part whose coordinate `axis` stays in `first..=last`, as the origin's does.
    #[inline]
    pub fn confined(self, axis: usize, first: isize, last: isize) -> Self {
        let fitting = |count: usize, slope: isize, below: isize, above: isize| {
            let room = if slope < 0 { below } else { above } as usize;
            match slope.unsigned_abs() {
                0 => count,
                1 => count.min(room + 1),
                stride => count.min(room / stride + 1),
            }
        };
        let along = |point| coordinate::<L>(point, axis);
        let (below, above) = (along(self.origin) - first, last - along(self.origin));
        let cols = fitting(self.cols, along(self.across), below, above);
        let reach = along(self.across).wrapping_mul(cols as isize - 1);
        self.sized(
            fitting(self.rows, along(self.down), below + reach.min(0), above - reach.max(0)),
            cols,
        )
    }

    /// The stride that lets a tile read this patch where it lies.
    #[inline]
    pub fn adjacent(&self) -> isize {
        if self.backwards { -1 } else { 1 }
    }

    #[inline]
    pub fn is_as_large_as<R: Rank>(&self, other: &Patch<R>) -> bool {
        self.rows == other.rows && self.cols == other.cols
    }
}
