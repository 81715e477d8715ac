//! Going along an axis one position at a time, and cutting a mutable view in two.

use core::{iter::FusedIterator, ops::Range};

use super::{
    Along, Expr, Node,
    aim::{ExtentOf, Resized, Without},
    remap::Target,
    slice::picked,
};
use crate::{
    ShapeError,
    array::ViewMut,
    element::Element,
    shape::{
        Axis, Count, First, HasAxis, Shape,
        rules::{Dropped, Taken},
    },
};

/// The parts of an operand at each position of an axis.
#[derive(Clone, Debug)]
pub struct AxisIter<X, A>(Along<X, A>, Range<usize>);

impl<N: Node + Clone, S: HasAxis<A>, A: Axis> IntoIterator for Along<Expr<N, S>, A> {
    type Item = <Self::IntoIter as Iterator>::Item;
    type IntoIter = AxisIter<Expr<N, S>, A>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        let len = self.target.dims()[S::AXIS];
        AxisIter(self, 0..len)
    }
}

impl<N: Node + Clone, S: HasAxis<A>, A: Axis> Along<Expr<N, S>, A> {
    /// The part at each position of the axis.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let m = array![[1, 2, 3], [4, 5, 6]];
    /// let totals: Vec<i32> = m.along(n!(1)).iter().map(|column| column.sum()).collect();
    /// assert_eq!(totals, [5, 7, 9]);
    /// ```
    #[inline]
    pub fn iter(self) -> AxisIter<Expr<N, S>, A> {
        self.into_iter()
    }
}

impl<N: Node + Clone, S: HasAxis<A>, A: Axis> Iterator for AxisIter<Expr<N, S>, A> {
    type Item = <Expr<N, S> as Target>::Remapped<S::Without>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.nth(0)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.1.nth(skipped).map(|at| picked(self.0.target.clone(), S::AXIS, at))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.1.size_hint()
    }
}

impl<N: Node + Clone, S: HasAxis<A>, A: Axis> DoubleEndedIterator for AxisIter<Expr<N, S>, A> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.1.next_back().map(|at| picked(self.0.target.clone(), S::AXIS, at))
    }
}

impl<N: Node + Clone, S: HasAxis<A>, A: Axis> ExactSizeIterator for AxisIter<Expr<N, S>, A> {}
impl<N: Node + Clone, S: HasAxis<A>, A: Axis> FusedIterator for AxisIter<Expr<N, S>, A> {}

/// The parts of a mutable view at each position of an axis. They are disjoint, so they may be
/// kept, or sent to different threads.
pub struct AxisIterMut<'a, T, S: HasAxis<A>, A>(Option<ViewMut<'a, T, S::With<usize>>>);

impl<'a, T: Element, S: HasAxis<A>, A: Axis> IntoIterator for Along<ViewMut<'a, T, S>, A> {
    type Item = ViewMut<'a, T, Without<S, A>>;
    type IntoIter = AxisIterMut<'a, T, S, A>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        AxisIterMut(Some(self.target.cut::<S::With<usize>, _>(S::AXIS, 0).1))
    }
}

impl<'a, T: Element, S: HasAxis<A>, A: Axis> Iterator for AxisIterMut<'a, T, S, A> {
    type Item = ViewMut<'a, T, Without<S, A>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.0.take().filter(|rest| rest.dims()[S::AXIS] > 0)?;
        let (first, rest) = rest.cut::<S::With<usize>, _>(S::AXIS, 1);
        self.0 = Some(rest);
        Some(picked(first, S::AXIS, 0))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.0.as_ref().map_or(0, |rest| rest.dims()[S::AXIS]);
        (len, Some(len))
    }
}

impl<T: Element, S: HasAxis<A>, A: Axis> ExactSizeIterator for AxisIterMut<'_, T, S, A> {}
impl<T: Element, S: HasAxis<A>, A: Axis> FusedIterator for AxisIterMut<'_, T, S, A> {}

type Halves<'a, T, S, A, K> = (
    ViewMut<'a, T, Resized<S, A, <ExtentOf<S, A> as Taken<<K as Count>::Size>>::Output>>,
    ViewMut<'a, T, Resized<S, A, <ExtentOf<S, A> as Dropped<<K as Count>::Size>>::Output>>,
);

impl<'a, T: Element, S: HasAxis<A>, A: Axis> Along<ViewMut<'a, T, S>, A> {
    /// The part at each position of the axis, mutably.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let mut m = array![[1, 2], [3, 4]];
    /// for (k, mut column) in m.view_mut().along(n!(1)).iter_mut().enumerate() {
    ///     column += 10 * k as i32;
    /// }
    /// assert_eq!(m, array![[1, 12], [3, 14]]);
    /// ```
    #[inline]
    pub fn iter_mut(self) -> AxisIterMut<'a, T, S, A> {
        self.into_iter()
    }

    checked! {
        /// [`ViewMut::split_at`] on this axis.
        pub fn split_at, try_split_at[K: Count](self, count: K) -> Halves<'a, T, S, A, K>
        where [S::Extent: Taken<K::Size> + Dropped<K::Size>] {
            let (dims, count) = (self.target.dims(), count.count());
            if !(0..=dims[S::AXIS] as i128).contains(&count) {
                return Err(ShapeError::count("split_at", dims, S::AXIS, "cannot be split at", count));
            }
            Ok(self.target.cut(S::AXIS, count as usize))
        }
    }
}

impl<'a, T: Element, S: Shape> ViewMut<'a, T, S> {
    checked! {
        /// The first `count` positions and the rest, which can be used at the same time. Panics if
        /// `count` is negative or too large.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let mut v = array![1, 2, 3, 4];
        /// let (mut front, back) = v.view_mut().split_at(n!(2));
        /// front += back.view().rev();
        /// assert_eq!(v, array![5, 5, 3, 4]);
        /// ```
        pub fn split_at, try_split_at[K: Count](self, count: K) -> Halves<'a, T, S, First, K>
        where [S: HasAxis<First, Extent: Taken<K::Size> + Dropped<K::Size>>] {
            Along::<_, First>::new(self).try_split_at::<K>(count)
        }
    }
}
