//! Reductions over all the elements, which return their value at once.

use core::marker::PhantomData;

use super::{Expr, Node, Runnable, aim::RankOf, mapped};
use crate::{
    element::{
        CastTo, Monoid, Number, Real, Starting,
        ops::{self, Closure},
    },
    eval,
    shape::{Rank, Shape},
};

#[inline(always)]
pub(super) fn total<N: Node, S: Shape>(
    operation: impl Monoid<N::Elem>,
    operand: Expr<N, S>,
    parallel: bool,
) -> N::Elem {
    eval::reduce(&operation, operand.node.form::<S::Rank>(), operand.shape, parallel)
}

#[inline(always)]
fn extreme<X: Runnable>(choice: impl Monoid<X::Elem>, operand: X) -> Option<X::Elem> {
    let operand = operand.expression();
    if operand.is_empty() { None } else { Some(total(choice, operand, X::PARALLEL)) }
}

#[inline(always)]
fn place<X: Runnable<Elem: Real>>(
    choice: impl Monoid<X::Elem>,
    operand: X,
) -> Option<<X::Shape as Shape>::Dims> {
    let operand = operand.expression();
    let mut place = operand.dims();
    if operand.is_empty() {
        return None;
    }
    let dims = RankOf::<X::Shape>::copied(place.as_ref());
    let form = operand.node.form::<RankOf<X::Shape>>();
    place.as_mut().copy_from_slice(eval::lines::place_of(choice, form, dims, X::PARALLEL).as_ref());
    Some(place)
}

/// Reductions of all the elements. After [`along`](super::Transpose::along) the same names stay
/// lazy and remove those axes.
pub trait Reduce: Runnable {
    /// The sum, which is 0 for no elements. 8- and 16-bit integers sum to 64 bits.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![200u8, 100].sum(), 300);
    /// ```
    #[inline(always)]
    fn sum(self) -> <Self::Elem as Number>::Total
    where
        Self::Elem: Number,
    {
        total(ops::Plus, self.expression().wrap(|node| mapped(ops::Widen, node)), Self::PARALLEL)
    }

    /// The sum, with each element first cast to `U`.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![i32::MAX, 1].sum_as::<i64>(), 1 << 31);
    /// assert_eq!(array![3, 8, 9].greater(5).sum_as::<usize>(), 2);
    /// ```
    #[inline(always)]
    fn sum_as<U: Number>(self) -> U
    where
        Self::Elem: CastTo<U>,
    {
        total(
            ops::Plus,
            self.expression().wrap(|node| mapped(ops::Cast(PhantomData), node)),
            Self::PARALLEL,
        )
    }

    /// The product, which is 1 for no elements, in the type that `sum` returns.
    #[inline(always)]
    fn product(self) -> <Self::Elem as Number>::Total
    where
        Self::Elem: Number<Total: num_traits::One>,
    {
        total(ops::Times, self.expression().wrap(|node| mapped(ops::Widen, node)), Self::PARALLEL)
    }

    /// The largest element; NaN if there is one; `None` if there are none.
    #[inline(always)]
    fn max(self) -> Option<Self::Elem>
    where
        Self::Elem: Real,
    {
        extreme(ops::Max, self)
    }

    /// The smallest element; NaN if there is one; `None` if there are none.
    #[inline(always)]
    fn min(self) -> Option<Self::Elem>
    where
        Self::Elem: Real,
    {
        extreme(ops::Min, self)
    }

    /// The index of the first NaN, else of the first largest element.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[1, 9], [9, 2]].argmax(), Some([0, 1]));
    /// ```
    #[inline(always)]
    fn argmax(self) -> Option<<Self::Shape as Shape>::Dims>
    where
        Self::Elem: Real,
    {
        place(ops::Max, self)
    }

    /// The index of the first NaN, else of the first smallest element.
    #[inline(always)]
    fn argmin(self) -> Option<<Self::Shape as Shape>::Dims>
    where
        Self::Elem: Real,
    {
        place(ops::Min, self)
    }

    /// The element that sorting would put at position `k`, in linear time; `None` if there are
    /// not that many.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![7, 1, 5, 3].kth(1), Some(3));
    /// ```
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn kth(self, k: usize) -> Option<Self::Elem>
    where
        Self::Elem: PartialOrd,
    {
        let operand = self.expression();
        if k >= operand.len() {
            return None;
        }
        let dims = RankOf::<Self::Shape>::copied(operand.dims().as_ref());
        Some(eval::lines::kth_of(
            k,
            operand.node.form::<RankOf<Self::Shape>>(),
            dims,
            Self::PARALLEL,
        ))
    }

    /// Whether some element is true. It stops soon after finding one.
    #[inline(always)]
    fn any(self) -> bool
    where
        Self: Runnable<Elem = bool>,
    {
        self.reduce(ops::Or)
    }

    /// Whether every element is true. It stops soon after finding one that is not.
    #[inline(always)]
    fn all(self) -> bool
    where
        Self: Runnable<Elem = bool>,
    {
        self.reduce(ops::And)
    }

    /// Combines the elements with a named operation: one of [`ops`], or a [`Monoid`] of your own.
    ///
    /// ```
    /// # use psiray::{element::ops::Xor, prelude::*};
    /// assert_eq!(array![0b011, 0b110].reduce(Xor), 0b101);
    /// ```
    #[inline(always)]
    fn reduce(self, operation: impl Monoid<Self::Elem> + Sync) -> Self::Elem {
        total(operation, self.expression(), Self::PARALLEL)
    }

    /// Combines the elements with a closure, one after another in row-major order.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![1, 2, 3].fold(0, |total, digit| 10 * total + digit), 123);
    /// ```
    #[inline(always)]
    fn fold(
        self,
        start: Self::Elem,
        function: impl Fn(Self::Elem, Self::Elem) -> Self::Elem,
    ) -> Self::Elem {
        total(Starting(start, Closure(function)), self.expression(), false)
    }
}

impl<X: Runnable> Reduce for X {}
