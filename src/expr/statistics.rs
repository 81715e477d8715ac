//! Means, variances, norms and counts of all the elements, which return their value at once.

use core::marker::PhantomData;

use num_traits::Float as _;

use super::{Constant, Expr, Mapped, Node, Runnable, mapped, reduce::total};
use crate::{
    element::{Float, Number, Real, Sample, ops},
    eval,
    form::{Norm, Reduce, Zip},
    shape::{Axes, Rank, Shape},
};

/// The type of the mean of the operand `X`.
pub type Mean<X> = <<X as Runnable>::Elem as Sample>::Mean;
/// The type of the variance and the norms of the operand `X`.
pub type Size<X> = <<X as Runnable>::Elem as Sample>::Size;
/// The tree `N`, in the type of its mean.
pub type Floated<N> = Mapped<ops::Cast<<<N as Node>::Elem as Sample>::Mean>, N>;

#[inline(always)]
pub(super) fn floated<N: Node<Elem: Sample>, S: Shape>(operand: Expr<N, S>) -> Expr<Floated<N>, S> {
    operand.wrap(|node| mapped(ops::Cast(PhantomData), node))
}

#[inline(always)]
pub(super) fn as_float<R: Float>(count: usize) -> R {
    R::of(count as f64)
}

#[inline(always)]
fn mean_of<N: Node<Elem: Number<Part: Float>>, S: Shape>(
    operand: Expr<N, S>,
    parallel: bool,
) -> N::Elem {
    let count = as_float(operand.len());
    total(ops::Plus, operand, parallel).map_parts(|part| part / count)
}

#[cfg(feature = "alloc")]
fn median_of<R: Float>(values: crate::View<'_, R, (usize,)>) -> Option<R> {
    use super::{Elementwise as _, Reduce as _};

    if values.is_nan().any() {
        return Some(R::nan());
    }
    let (len, two) = (values.len(), as_float(2));
    let upper = values.kth(len / 2)?;
    let lower = if len % 2 == 0 { values.kth(len / 2 - 1)? } else { upper };
    let sum = lower + upper;
    Some(if sum.is_finite() { sum / two } else { lower / two + upper / two })
}

/// Statistics and norms of all the elements. After [`along`](super::Transpose::along) the same
/// names stay lazy and remove those axes.
///
/// Integers and `bool` give `f64`; see [`Sample`]. Any NaN gives NaN. As with `max`, a statistic of
/// too few elements is `None`; as with `sum`, a norm of none is 0.
pub trait Statistics: Runnable {
    /// The mean; `None` if there are no elements.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![i32::MAX, i32::MAX - 1].mean(), Some(2147483646.5));
    /// ```
    #[inline(always)]
    fn mean(self) -> Option<Mean<Self>>
    where
        Self::Elem: Sample,
    {
        let operand = floated(self.expression());
        (!operand.is_empty()).then(|| mean_of(operand, Self::PARALLEL))
    }

    /// The middle element in sorted order, or the mean of the middle two; `None` if there are no
    /// elements. It takes linear time.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![7, 1, 4, 100].median(), Some(5.5));
    /// ```
    #[cfg(feature = "alloc")]
    #[inline]
    #[track_caller]
    fn median(self) -> Option<Mean<Self>>
    where
        Self::Elem: Sample<Mean: Float>,
    {
        let Expr { node, shape } = floated(self.expression());
        let values = eval::to_array(node.form(), shape, Self::PARALLEL);
        median_of(crate::shape::OrPanic::or_panic(values).as_slice().into())
    }

    /// The mean squared distance from the mean; `None` if there are no elements. The operand is
    /// read twice, so that a large mean costs no accuracy.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![1e9, 1e9 + 4.0].variance(), Some(4.0));
    /// ```
    #[inline(always)]
    #[doc(alias = "var")]
    fn variance(self) -> Option<Size<Self>>
    where
        Self: Runnable<Elem: Sample, Node: Clone>,
    {
        self.corrected_variance(0)
    }

    /// The variance with the divisor `n - correction`: NumPy's `ddof`, which is 1 for an unbiased
    /// estimate from a sample. `None` unless there are more than `correction` elements.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![1, 5].corrected_variance(1), Some(8.0));
    /// assert_eq!(array![1].corrected_variance(1), None);
    /// ```
    #[inline(always)]
    fn corrected_variance(self, correction: usize) -> Option<Size<Self>>
    where
        Self: Runnable<Elem: Sample, Node: Clone>,
    {
        let operand = floated(self.expression());
        let divisor = operand.len().checked_sub(correction).filter(|&divisor| divisor > 0)?;
        let right = Constant(mean_of(operand.clone(), Self::PARALLEL));
        let squares =
            operand.wrap(|left| mapped(ops::NormSqr, Zip { operation: ops::Minus, left, right }));
        Some(total(ops::Plus, squares, Self::PARALLEL) / as_float(divisor))
    }

    /// The standard deviation: the root of [`variance`](Self::variance).
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![1, 5].std_dev(), Some(2.0));
    /// ```
    #[inline(always)]
    #[doc(alias = "std")]
    fn std_dev(self) -> Option<Size<Self>>
    where
        Self: Runnable<Elem: Sample, Node: Clone>,
    {
        self.corrected_std_dev(0)
    }

    /// The root of [`corrected_variance`](Self::corrected_variance).
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![1, 3, 5].corrected_std_dev(1), Some(2.0));
    /// ```
    #[inline(always)]
    fn corrected_std_dev(self, correction: usize) -> Option<Size<Self>>
    where
        Self: Runnable<Elem: Sample, Node: Clone>,
    {
        self.corrected_variance(correction).map(|variance| variance.sqrt())
    }

    /// The sum of absolute values.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![3, -4].norm_l1(), 7.0);
    /// ```
    #[inline(always)]
    fn norm_l1(self) -> Size<Self>
    where
        Self::Elem: Sample,
    {
        let sizes = floated(self.expression()).wrap(|node| mapped(ops::Abs, node));
        total(ops::Plus, sizes, Self::PARALLEL)
    }

    /// The root of the sum of squares: a vector's length, or a matrix's Frobenius norm. It
    /// overflows or underflows only if the result does.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![3.0, -4.0].norm_l2(), 5.0);
    /// assert_eq!(array![1e300, 1e300, 1e300, 1e300].norm_l2(), 2e300);
    /// ```
    #[inline(always)]
    fn norm_l2(self) -> Size<Self>
    where
        Self::Elem: Sample,
    {
        let operand = floated(self.expression());
        let depths = <Self::Shape as Shape>::Rank::copied(operand.dims().as_ref());
        let terms = operand.node.form::<<Self::Shape as Shape>::Rank>();
        eval::value(Norm::<_, Axes<0>>(Reduce::new(ops::Plus, terms, depths)), Self::PARALLEL)
    }

    /// The largest absolute value.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![3, -4].norm_max(), 4.0);
    /// ```
    #[inline(always)]
    fn norm_max(self) -> Size<Self>
    where
        Self::Elem: Sample,
    {
        let sizes = floated(self.expression()).wrap(|node| mapped(ops::Abs, node));
        if sizes.is_empty() { Real::ZERO } else { total(ops::Max, sizes, Self::PARALLEL) }
    }

    /// How many elements are true.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![3, 8, 9].greater(5).count(), 2);
    /// ```
    #[inline(always)]
    #[doc(alias = "count_nonzero")]
    fn count(self) -> usize
    where
        Self: Runnable<Elem = bool>,
    {
        let operand = self.expression();
        let dims = operand.dims();
        let form = operand.node.form::<<Self::Shape as Shape>::Rank>();
        eval::count(form, dims.as_ref(), Self::PARALLEL)
    }

    /// The index of each element that is not 0 or `false`, one to a row, in row-major order:
    /// NumPy's `argwhere`. NaN is not 0. [`psi_each`](super::Gather::psi_each) reads such indices.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let m = array![[0, 7], [9, 3]];
    /// assert_eq!(m.nonzero(), array![[0, 1], [1, 0], [1, 1]]);
    /// assert_eq!(m.psi_each(&m.greater(5).nonzero()).eval(), array![7, 9]);
    /// ```
    ///
    /// # Panics
    /// If the result is too large for memory.
    #[cfg(feature = "alloc")]
    #[track_caller]
    fn nonzero<const RANK: usize>(self) -> crate::Array<usize, (usize, crate::shape::Const<RANK>)>
    where
        Self: Runnable<Elem: Default + PartialEq, Shape: Shape<Dims = [usize; RANK]>>,
    {
        super::nonzero::nonzero(self.expression(), Self::PARALLEL)
    }
}

impl<X: Runnable> Statistics for X {}
