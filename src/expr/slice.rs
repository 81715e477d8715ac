//! Selecting along axes.

use super::{
    Aimed,
    aim::{ExtentOf, RankOf, Rearranged, Resized, Without, resized},
    remap::Target,
};
use crate::{
    ShapeError,
    form::{Affine, Map},
    shape::{
        After, Axis, Count, HasAxis, Ranges, Shape,
        rules::{Dropped, Shorter, Stepped, Taken},
    },
};

type Own<X> = ExtentOf<<X as Aimed>::Shape, <X as Aimed>::Axis>;
type WithExtent<X, E> = Rearranged<X, Resized<<X as Aimed>::Shape, <X as Aimed>::Axis, E>>;
type NextAxis<X> = After<<X as Aimed>::Shape, <X as Aimed>::Axis>;
type Next<X> = ExtentOf<<X as Aimed>::Shape, NextAxis<X>>;
type WithoutNext<X> = Without<<X as Aimed>::Shape, NextAxis<X>>;
type Place<X> = <<X as Aimed>::Shape as HasAxis<<X as Aimed>::Axis>>::Place;

/// The operand, its axis, and that axis's extent.
struct Line<X: Aimed>(X::Target, usize, usize);

impl<X: Aimed> Line<X> {
    #[inline(always)]
    fn of(operand: X) -> Self {
        const { assert!(X::Shape::RANK > 0, "an array of rank 0 has no first axis") };
        let (target, axis) = (operand.target(), X::Axis::among(X::Shape::RANK));
        let len = target.extents()[axis];
        Self(target, axis, len)
    }

    #[inline(always)]
    fn error(&self, operation: &str, problem: &str, count: i128) -> ShapeError {
        ShapeError::count(operation, self.0.extents(), self.1, problem, count)
    }

    /// How many elements a signed count covers, and whether they are at the near end.
    #[inline(always)]
    fn measure(&self, operation: &str, count: i128) -> Result<(usize, bool), ShapeError> {
        if count.unsigned_abs() > self.2 as u128 {
            return Err(self.error(operation, "is too short for the count", count));
        }
        Ok((count.unsigned_abs() as usize, count >= 0))
    }

    /// Index `i` of `len` reads `start + i × step`.
    #[inline(always)]
    fn stride<Z: Shape<Rank = RankOf<X::Shape>>>(
        self,
        start: usize,
        step: isize,
        len: usize,
    ) -> Rearranged<X, Z> {
        let shape = resized(self.0.extents().as_ref(), self.1, len);
        self.0.remap(shape, Map::identity().with(self.1, |i| i * step + start as isize))
    }
}

/// Selections along the first axis, or the one given to `along`. On a mutable view they choose
/// what an assignment writes.
pub trait Slice: Aimed {
    checked! {
        /// The first `count` elements; the last ones if it is negative. Panics if there are fewer.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let v = array![1, 2, 3, 4, 5];
        /// assert_eq!(v.take(2).eval(), array![1, 2]);
        /// assert_eq!(v.take(n!(-2)).eval(), array![4, 5]);
        /// ```
        fn take, try_take[K: Count](self, count: K) -> WithExtent<Self, <Own<Self> as Taken<K::Size>>::Output>
        where [Self::Shape: HasAxis<Self::Axis>, Own<Self>: Taken<K::Size>] {
            let line = Line::of(self);
            let (len, near) = line.measure("take", count.count())?;
            let start = if near { 0 } else { line.2 - len };
            Ok(line.stride(start, 1, len))
        }

        /// All but the first `count` elements; all but the last ones if it is negative. Panics if
        /// there are fewer.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let v = array![1, 2, 3, 4, 5];
        /// assert_eq!((v.drop(1) - v.drop(-1)).eval(), array![1, 1, 1, 1]);
        /// ```
        fn drop, try_drop[K: Count](self, count: K) -> WithExtent<Self, <Own<Self> as Dropped<K::Size>>::Output>
        where [Self::Shape: HasAxis<Self::Axis>, Own<Self>: Dropped<K::Size>] {
            let line = Line::of(self);
            let (dropped, near) = line.measure("drop", count.count())?;
            let len = line.2 - dropped;
            Ok(line.stride(if near { dropped } else { 0 }, 1, len))
        }

        /// Every `count`-th element, from the first. Panics if `count` is less than 1.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![1, 2, 3, 4, 5].step(2).eval(), array![1, 3, 5]);
        /// ```
        fn step, try_step[K: Count](self, count: K) -> WithExtent<Self, <Own<Self> as Stepped<K::Size>>::Output>
        where [Self::Shape: HasAxis<Self::Axis>, Own<Self>: Stepped<K::Size>] {
            let (line, count) = (Line::of(self), count.count());
            if count < 1 {
                return Err(line.error("step", "cannot be stepped by", count));
            }
            let step = usize::try_from(count).unwrap_or(usize::MAX);
            let len = line.2.div_ceil(step);
            Ok(line.stride(0, if len > 1 { step as isize } else { 1 }, len))
        }

        /// The elements in a range. Negative positions count from the far end. Several ranges, in
        /// [`s!`](crate::s!), are for this axis and the next ones. Panics if a range runs backwards
        /// or past an end. For a constant extent, `drop` and `take` constants.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1, 2, 3], [4, 5, 6]];
        /// assert_eq!(m.along(n!(1)).slice(1..).eval(), array![[2, 3], [5, 6]]);
        /// assert_eq!(m.slice(s![-1.., 1..-1]).eval(), array![[5]]);
        /// ```
        fn slice, try_slice[R: Ranges<Self::Shape, Self::Axis>](self, ranges: R) -> Rearranged<Self, R::Output>
        where [] {
            let Line::<Self>(target, first, _) = Line::of(self);
            let (dims, mut map, mut axis) = (target.extents(), Map::identity(), first);
            let mut kept = dims;
            while let Some(range) = ranges.on(axis - first) {
                let Some((start, len)) = range.within(dims[axis]) else {
                    return Err(ShapeError::new("slice", format_args!("axis {axis} of shape {dims:?} has no range {range}")));
                };
                (kept[axis], map) = (len, map.with(axis, |i| i + start as isize));
                axis += 1;
            }
            Ok(target.remap(R::Output::computed(|k| kept[k]), map))
        }

        /// The elements at one position, without the axis. A negative position counts from the
        /// far end. Panics if it lies outside.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1, 2, 3], [4, 5, 6]];
        /// assert_eq!(m.along(n!(1)).pick(-1).eval(), array![3, 6]);
        /// ```
        fn pick, try_pick[](self, position: impl Count) -> Rearranged<Self, Without<Self::Shape, Self::Axis>>
        where [Self::Shape: HasAxis<Self::Axis>] {
            let (line, position) = (Line::of(self), position.count());
            let at = if position < 0 { position + line.2 as i128 } else { position };
            if !(0..line.2 as i128).contains(&at) {
                return Err(line.error("pick", "has no position", position));
            }
            Ok(picked(line.0, line.1, at as usize))
        }
    }

    /// The elements in reverse order.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let m = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(m.along(n!(1)).rev().eval(), array![[3, 2, 1], [6, 5, 4]]);
    /// ```
    #[inline(always)]
    #[doc(alias = "flip", alias = "reverse")]
    fn rev(self) -> <Self::Target as Target>::Reversed<Self::Axis> {
        let line = Line::of(self);
        let len = line.2;
        Self::Target::mark_reversed(line.stride::<Self::Shape>(len.wrapping_sub(1), -1, len))
    }

    /// The elements whose positions on this axis and the next are equal, as one axis.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[1, 2, 3], [4, 5, 6]].diagonal().eval(), array![1, 5]);
    /// ```
    #[inline(always)]
    #[allow(clippy::type_complexity, reason = "the shape rule")]
    fn diagonal(
        self,
    ) -> Rearranged<
        Self,
        Resized<WithoutNext<Self>, Place<Self>, <Own<Self> as Shorter<Next<Self>>>::Output>,
    >
    where
        Self::Shape: HasAxis<Self::Axis> + HasAxis<NextAxis<Self>>,
        WithoutNext<Self>: HasAxis<Place<Self>>,
        Own<Self>: Shorter<Next<Self>>,
    {
        let Line::<Self>(target, axis, len) = Line::of(self);
        let dims = target.extents();
        let shape = Shape::computed(|k| {
            if k == axis { len.min(dims[k + 1]) } else { dims[k + usize::from(k > axis)] }
        });
        target.remap(shape, Map::new(|k| Affine::of_loop(k - usize::from(k > axis))))
    }
}

impl<X: Aimed> Slice for X {}

/// `target` at the position `at`, which lies inside `axis`.
#[inline(always)]
pub(super) fn picked<X: Target, Z: Shape>(target: X, axis: usize, at: usize) -> X::Remapped<Z> {
    let dims = target.extents();
    let map = Map::new(|k| {
        if k == axis { Affine::constant(at) } else { Affine::of_loop(k - usize::from(k > axis)) }
    });
    target.remap(Z::computed(|k| dims[k + usize::from(k >= axis)]), map)
}
