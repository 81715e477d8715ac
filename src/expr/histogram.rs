//! Counting the elements that fall in each of some bins.

use core::ops::RangeInclusive;

use super::{Elementwise, Runnable};
use crate::{
    Array, ShapeError, View, ViewMut,
    element::{CastTo, Real},
};

type Counts = Array<usize, (usize,)>;

/// Bins of equal width, whose edges are those of NumPy's `linspace`.
#[derive(Clone, Copy)]
struct Bins {
    low: f64,
    high: f64,
    count: f64,
    width: f64,
    per_unit: f64,
}

impl Bins {
    fn new(count: usize, low: f64, high: f64) -> Result<Self, ShapeError> {
        let margin = if low == high { 0.5 } else { 0.0 };
        let (start, end) = (low - margin, high + margin);
        let width = (end - start) / count as f64;
        // Narrower bins would have edges that round to the same number.
        let least = (4.0 * f64::EPSILON * start.abs().max(end.abs())).max(f64::MIN_POSITIVE);
        if !(least..f64::INFINITY).contains(&width) || i32::try_from(count).is_err() {
            let problem = format_args!("the range {low:?}..={high:?} does not make {count} bins");
            return Err(ShapeError::new("histogram", problem));
        }
        Ok(Self { low: start, high: end, count: count as f64, width, per_unit: 1.0 / width })
    }

    /// The bin of `value`, or the one past the last if it has none.
    #[inline(always)]
    fn holding(self, value: f64) -> i32 {
        /// Adding this rounds to a whole number, and leaves that in the low bits.
        const ROUNDER: f64 = 1.5 / f64::EPSILON;
        // The edge itself decides, since the quotient may have been rounded across it.
        let nearest = (value - self.low) * self.per_unit + ROUNDER - ROUNDER;
        let is_below = (value < nearest * self.width + self.low) | (nearest >= self.count);
        let bin = if is_below { nearest - 1.0 } else { nearest };
        let is_inside = (self.low <= value) & (value <= self.high);
        (if is_inside { bin } else { self.count } + ROUNDER).to_bits() as i32
    }

    fn tally<T: CastTo<f64>>(self, values: &[T]) -> Result<Counts, ShapeError> {
        let count = self.count as usize;
        let mut counts = Counts::try_zeros(count + 1)?.into_vec();
        let mut found = [0; 1024];
        for values in values.chunks(found.len()) {
            let found = &mut found[..values.len()];
            let bins = View::from(values).map(move |value| self.holding(value.cast_to()));
            ViewMut::from(&mut *found).assign(bins);
            found.iter().for_each(|&bin| counts[bin as usize] += 1);
        }
        counts.truncate(count);
        Ok(counts.into())
    }
}

fn occurrences<T>(values: &[T], len: usize) -> Result<Counts, ShapeError>
where
    T: Copy + TryInto<usize> + core::fmt::Debug,
{
    let mut counts = Counts::try_zeros(len)?;
    let slots = counts.as_mut_slice();
    for &value in values {
        let Some(slot) = value.try_into().ok().and_then(|bin| slots.get_mut(bin)) else {
            let problem = format_args!("the value {value:?} is not in 0..{len}");
            return Err(ShapeError::new("bincount", problem));
        };
        *slot += 1;
    }
    Ok(counts)
}

/// Counts of all the elements, which are evaluated at once.
pub trait Histogram: Runnable {
    checked! {
        /// How many elements lie in each of `bins` equal parts of `range`. As in NumPy, a bin has
        /// its lower edge and the last has both, other values and NaN are not counted, and a range
        /// of one value is widened by 0.5 each way. Edges and comparisons are in `f64`.
        ///
        /// Panics if there are no bins, or the range is backwards, not finite or too narrow for them.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![0.0, 0.4, 0.5, 1.0, 7.0].histogram(2, 0.0..=1.0), array![2, 2]);
        /// ```
        fn histogram, try_histogram[Edge: CastTo<f64>](self, bins: usize, range: RangeInclusive<Edge>) -> Counts
        where [Self::Elem: Real + CastTo<f64>] {
            let (low, high) = range.into_inner();
            let bins = Bins::new(bins, low.cast_to(), high.cast_to())?;
            self.expression().with_elements(Self::PARALLEL, |values| bins.tally(values))?
        }

        /// How often each of the integers `0..len` occurs. Panics if an element is none of them.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![[1u8, 3], [1, 0]].bincount(5), array![1, 2, 0, 1, 0]);
        /// ```
        fn bincount, try_bincount[](self, len: usize) -> Counts
        where [Self::Elem: TryInto<usize> + core::fmt::Debug] {
            self.expression().with_elements(Self::PARALLEL, |values| occurrences(values, len))?
        }
    }
}

impl<X: Runnable> Histogram for X {}
