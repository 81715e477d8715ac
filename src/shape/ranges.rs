//! The ranges that `slice` takes.

use core::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use super::{After, Count, Extent, HasAxis, Shape, extent::Integer, tuple::for_ranks};

/// Where a range starts and ends, as written. A negative position counts from the far end.
#[derive(Clone, Copy)]
pub struct Ends {
    start: i128,
    /// The first position left out; `None` for the far end.
    end: Option<i128>,
}

impl Ends {
    /// The start and the length on an axis of extent `len`, unless the range runs backwards or
    /// leaves the axis.
    #[inline(always)]
    pub fn within(self, len: usize) -> Option<(usize, usize)> {
        let len = len as i128;
        let place = |at: i128| if at < 0 { at + len } else { at };
        let (start, end) = (place(self.start), self.end.map_or(len, place));
        (0 <= start && start <= end && end <= len).then(|| (start as usize, (end - start) as usize))
    }
}

impl core::fmt::Display for Ends {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{}..", self.start)?;
        self.end.map_or(Ok(()), |end| write!(f, "{end}"))
    }
}

/// The end of a range that includes `last`. Nothing follows -1 but the far end.
#[inline(always)]
fn beyond(last: i128) -> Option<i128> {
    (last != -1).then_some(last + 1)
}

/// A range of integers on one axis.
pub trait Interval {
    /// What is left of the extent `E`.
    type Kept<E: Extent>: Extent;

    fn ends(&self) -> Ends;
}

impl Interval for RangeFull {
    type Kept<E: Extent> = E;

    #[inline(always)]
    fn ends(&self) -> Ends {
        Ends { start: 0, end: None }
    }
}

macro_rules! intervals {
    ($($kind:ident: |$range:ident| $start:expr, $end:expr;)*) => {$(
        impl<I: Integer> Interval for $kind<I> {
            type Kept<E: Extent> = usize;

            #[inline(always)]
            fn ends(&self) -> Ends {
                let $range = self;
                Ends { start: $start, end: $end }
            }
        }
    )*};
}

intervals! {
    Range: |range| range.start.count(), Some(range.end.count());
    RangeFrom: |range| range.start.count(), None;
    RangeTo: |range| 0, Some(range.end.count());
    RangeInclusive: |range| range.start().count(), beyond(range.end().count());
    RangeToInclusive: |range| 0, beyond(range.end.count());
}

/// A range for the axis `A` of the shape `S`, or a tuple of ranges for that axis and the next ones.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not slice the shape `{S}`",
    note = "write a range, or `s![1..-1, ..]` with at most one range for each axis",
    note = "for one position use `pick`, and for a spacing `step`"
)]
pub trait Ranges<S: Shape, A> {
    /// The shape of the slice. `..` keeps a constant.
    type Output: Shape<Rank = S::Rank>;

    /// The range for the axis that lies `later` axes after `A`.
    #[doc(hidden)]
    fn on(&self, later: usize) -> Option<Ends>;
}

#[diagnostic::do_not_recommend]
impl<S: HasAxis<A>, A, R: Interval> Ranges<S, A> for R {
    type Output = S::With<R::Kept<S::Extent>>;

    #[inline(always)]
    fn on(&self, later: usize) -> Option<Ends> {
        (later == 0).then_some(self.ends())
    }
}

type Sliced<R, S, A> = <R as Ranges<S, A>>::Output;

macro_rules! tuples {
    (0) => {};
    (1 $only:ident $place:tt) => {
        tuples!(@all [] Sliced<$only, S, Aim>, $only $place);
    };
    ($rank:literal $first:ident $place:tt $($rest:ident $places:tt)+) => {
        tuples!(
            @all [($($rest,)+): Ranges<Sliced<$first, S, Aim>, After<S, Aim>>]
            Sliced<($($rest,)+), Sliced<$first, S, Aim>, After<S, Aim>>,
            $first $place $($rest $places)+
        );
    };
    (@all [$($bounds:tt)*] $output:ty, $($range:ident $place:tt)+) => {
        #[diagnostic::do_not_recommend]
        impl<S: HasAxis<Aim>, Aim, $($range: Interval),+> Ranges<S, Aim> for ($($range,)+)
        where
            $($bounds)*
        {
            type Output = $output;

            #[inline(always)]
            fn on(&self, later: usize) -> Option<Ends> {
                [$(self.$place.ends()),+].get(later).copied()
            }
        }
    };
}
for_ranks!(tuples);

/// A range for each of several axes, for [`slice`](crate::expr::Slice::slice). It is only a tuple,
/// in which Clippy does not take `1..-1` for a mistake.
///
/// ```
/// use psiray::prelude::*;
///
/// let m = array![[1, 2, 3], [4, 5, 6], [7, 8, 9]];
/// assert_eq!(m.slice(s![1..-1, ..2]).eval(), array![[4, 5]]);
/// ```
#[macro_export]
macro_rules! s {
    ($($range:expr),+ $(,)?) => {{
        #[allow(clippy::reversed_empty_ranges, reason = "a negative end counts from the far end")]
        let ranges = ($($range,)+);
        ranges
    }};
}
