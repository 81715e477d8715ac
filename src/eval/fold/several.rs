//! Several totals from one pass.

use core::marker::PhantomData;

use crate::{
    element::{Binary, Element, Monoid, Op, Order, Unary},
    eval::{
        block::Block,
        fold::{rows::fold_rows, tally::Tally},
    },
};

/// A tuple of 2 to 4 [`Monoid`]s over `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of 2 to 4 operations that can reduce `{T}`",
    note = "write, for example, `(Min, Max, Plus)`"
)]
pub trait Monoids<T>: sealed::Members<T> {}

pub(crate) mod sealed {
    use super::{Block, Element, Order};

    pub trait Members<T> {
        /// One `T` for each.
        type Totals: Element;
        const STRICTEST: Order;

        fn identities(&self) -> Self::Totals;
        fn combine(&self, a: Self::Totals, b: Self::Totals) -> Self::Totals;
        fn repeated(term: T) -> Self::Totals;

        /// As [`Tally::add_rows`](super::Tally::add_rows).
        #[allow(clippy::missing_safety_doc, reason = "stated there")]
        unsafe fn fold_each(
            &self,
            terms: Block<T>,
            size: [usize; 2],
            out: *mut Self::Totals,
            stride: usize,
        );
    }
}
use sealed::Members;

const fn strictest(orders: &[Order]) -> Order {
    match orders {
        [] => Order::Free,
        [Order::Written, ..] => Order::Written,
        [first, rest @ ..] => match strictest(rest) {
            Order::Free => *first,
            stricter => stricter,
        },
    }
}

macro_rules! monoids {
    ($($monoid:ident $_other:ident $place:tt)*) => {
        impl<T: Element, $($monoid: Monoid<T>),*> Monoids<T> for ($($monoid,)*) {}

        impl<T: Element, $($monoid: Monoid<T>),*> Members<T> for ($($monoid,)*) {
            type Totals = ($(monoids!(@term $monoid),)*);
            const STRICTEST: Order = strictest(&[$($monoid::ORDER),*]);

            #[inline(always)]
            fn identities(&self) -> Self::Totals {
                ($(self.$place.identity(),)*)
            }

            #[inline(always)]
            fn combine(&self, a: Self::Totals, b: Self::Totals) -> Self::Totals {
                ($(self.$place.apply(a.$place, b.$place),)*)
            }

            #[inline(always)]
            fn repeated(term: T) -> Self::Totals {
                ($({ let term: monoids!(@term $monoid) = term; term },)*)
            }

            unsafe fn fold_each(&self, terms: Block<T>, size: [usize; 2], out: *mut Self::Totals, stride: usize) {
                // A tuple of equal types has no padding, so its stride is a whole number of them.
                let stride = stride * [$($place),*].len();
                // SAFETY: passed on from the caller.
                unsafe { $(fold_rows(&self.$place, terms, size, &raw mut (*out).$place, stride);)* }
            }
        }
    };
    (@term $_monoid:ident) => { T };
}

/// Calls `$each!(A Other 0 B Other 1 …)` for each size of tuple that has several outputs.
macro_rules! for_tuples {
    ($each:ident) => {
        $each!(A W 0 B X 1);
        $each!(A W 0 B X 1 C Y 2);
        $each!(A W 0 B X 1 C Y 2 D Z 3);
    };
}
pub(crate) use for_tuples;
for_tuples!(monoids);

/// Several monoids over `T`, as one over tuples.
#[derive(Clone, Copy)]
pub struct Each<Operations, T>(pub Operations, pub PhantomData<T>);

impl<T, Operations: Monoids<T>> Binary<Operations::Totals> for Each<Operations, T> {
    type Output = Operations::Totals;
    const OP: Op = Op::Named("each");

    #[inline(always)]
    fn apply(&self, a: Self::Output, b: Self::Output) -> Self::Output {
        self.0.combine(a, b)
    }
}

impl<T, Operations: Monoids<T>> Monoid<Operations::Totals> for Each<Operations, T> {
    const ORDER: Order = Operations::STRICTEST;

    #[inline(always)]
    fn identity(&self) -> Operations::Totals {
        self.0.identities()
    }
}

impl<T, Operations: Monoids<T>> Tally<T> for Each<Operations, T> {
    type Total = Operations::Totals;
    const ORDER: Order = Operations::STRICTEST;

    fn start(&self) -> Self::Total {
        self.0.identities()
    }

    fn merge(&self, a: Self::Total, b: Self::Total) -> Self::Total {
        self.0.combine(a, b)
    }

    unsafe fn add_rows(
        &self,
        terms: Block<T>,
        size: [usize; 2],
        out: *mut Self::Total,
        stride: usize,
    ) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.fold_each(terms, size, out, stride) }
    }
}

/// Makes a term into one for each of `Operations`.
pub struct Repeat<Operations>(pub PhantomData<fn() -> Operations>);

impl<Operations> Clone for Repeat<Operations> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<Operations> Copy for Repeat<Operations> {}

impl<T, Operations: Monoids<T>> Unary<T> for Repeat<Operations> {
    type Output = Operations::Totals;
    const OP: Op = Op::Pair;

    #[inline(always)]
    fn apply(&self, term: T) -> Self::Output {
        Operations::repeated(term)
    }
}
