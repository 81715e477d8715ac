//! The order of a spectrum's bins, and their frequencies.

use super::{
    Unambiguous,
    axes::{AimedAtAxes, AlongEach, AxisList, PerAxis},
};
#[cfg(feature = "alloc")]
use crate::{Array, element::Float};
use crate::{
    element::Element,
    expr::{Expr, Node, aim::RankOf, rotate::Extended},
    form::Cyclic,
    shape::{
        Const, Extent, Rank, Shape,
        rules::{ExtentSum, Stepped},
    },
};

/// A rotation by half an axis. The two differ only if its extent is odd.
#[derive(Clone, Copy)]
pub enum HalfTurn {
    ToMiddle,
    ToStart,
}

impl<T: Element> PerAxis<T> for HalfTurn {
    type Applied<N: Node<Elem = T>, R: Rank> = Extended<Cyclic, N, R>;

    #[inline(always)]
    fn apply<N: Node<Elem = T>, S: Shape>(
        self,
        operand: Expr<N, S>,
        axis: usize,
    ) -> Expr<Extended<Cyclic, N, S::Rank>, S> {
        let len = operand.dims()[axis];
        let shift = match self {
            Self::ToMiddle if len > 1 => len.div_ceil(2),
            _ => len / 2,
        };
        operand.wrap(|node| Extended::new(node, axis, len, shift as isize))
    }
}

/// Reordering spectra. An operand of more than one axis needs `along`, with one axis or several.
pub trait FftShift: AimedAtAxes {
    /// Moves zero frequency from index 0 to index `n / 2`, so that the frequencies increase.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![0, 1, 2, -2, -1].fftshift().eval(), array![-2, -1, 0, 1, 2]);
    /// let corners = array![[1, 2], [3, 4]].along((n!(0), n!(1))).fftshift().eval();
    /// assert_eq!(corners, array![[4, 3], [2, 1]]);
    /// ```
    #[inline(always)]
    fn fftshift(self) -> AlongEach<Self, HalfTurn, Self::Node>
    where
        Self::Choice: Unambiguous<RankOf<Self::Shape>>,
    {
        Self::Axes::repeat(HalfTurn::ToMiddle, self.operand())
    }

    /// The inverse of [`fftshift`](Self::fftshift).
    #[inline(always)]
    fn ifftshift(self) -> AlongEach<Self, HalfTurn, Self::Node>
    where
        Self::Choice: Unambiguous<RankOf<Self::Shape>>,
    {
        Self::Axes::repeat(HalfTurn::ToStart, self.operand())
    }
}

impl<X: AimedAtAxes> FftShift for X {}

/// A number of real samples.
#[diagnostic::on_unimplemented(
    message = "cannot halve the extent `{Self}` at compile time",
    note = "a const parameter takes no arithmetic: with one, call `runtime_shape()` first"
)]
pub trait RealLength: Extent {
    /// `n / 2 + 1`: the number of bins from zero frequency to half the sample rate.
    type Bins: Extent;
}

#[diagnostic::do_not_recommend]
impl<Len: Extent + ExtentSum<Const<1>, Output: Stepped<Const<2>>>> RealLength for Len {
    type Bins = <<Len as ExtentSum<Const<1>>>::Output as Stepped<Const<2>>>::Output;
}

#[cfg(feature = "alloc")]
fn frequency<T: Float>(bin: f64, len: usize, spacing: T) -> T {
    let spacing: f64 = spacing.cast_to();
    T::of(if bin == 0.0 { 0.0 } else { bin / (len as f64 * spacing) })
}

/// The frequency of each bin of an `fft` of `len` samples that are `spacing` apart, as in NumPy.
///
/// ```
/// # use psiray::{prelude::*, signal::fftfreq};
/// assert_eq!(fftfreq(4, 0.125), array![0.0, 2.0, -4.0, -2.0]);
/// ```
#[cfg(feature = "alloc")]
#[must_use]
pub fn fftfreq<T: Float, Len: Extent>(len: Len, spacing: T) -> Array<T, (Len,)> {
    let n = len.get();
    let signed = |k: usize| if k < n.div_ceil(2) { k as f64 } else { -((n - k) as f64) };
    Array::from_fn((len,), |[k]| frequency(signed(k), n, spacing))
}

/// The frequency of each bin of an `rfft` of `len` samples that are `spacing` apart.
///
/// ```
/// # use psiray::{prelude::*, signal::rfftfreq};
/// assert_eq!(rfftfreq(4, 0.125), array![0.0, 2.0, 4.0]);
/// ```
#[cfg(feature = "alloc")]
#[must_use]
pub fn rfftfreq<T: Float, Len: RealLength>(len: Len, spacing: T) -> Array<T, (Len::Bins,)> {
    let bins = Len::Bins::of(len.get() / 2 + 1);
    Array::from_fn((bins,), |[k]| frequency(k as f64, len.get(), spacing))
}
