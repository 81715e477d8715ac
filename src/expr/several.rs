//! Several reductions from one pass over an operand.

use core::marker::PhantomData;

use super::{
    Along, Mapped, Node, Runnable,
    evaluate::Internal,
    mapped,
    reduce_along::{Over, Reduced, reduced},
};
use crate::{
    eval::{self, Each, Members, Monoids, ReduceEach, Repeat},
    form::{Affine, Reindex},
    shape::{AxisSet, Rank, Shape},
};

type Totals<Operations, T> = <Operations as Members<T>>::Totals;

/// Several reductions of all the elements at once.
pub trait ReduceSeveral: Runnable {
    /// [`reduce`](super::Reduce::reduce) with each of a tuple of 2 to 4 operations. The operand is
    /// read, or computed, once. As with `reduce`, no elements give each operation's identity and
    /// nothing is widened, so `cast` small integers before they are summed.
    ///
    /// ```
    /// # use psiray::{element::ops::{Max, Min, Plus}, prelude::*};
    /// assert_eq!(array![3, 1, 4].reduce_each((Min, Max, Plus)), (1, 4, 8));
    /// ```
    #[inline(always)]
    fn reduce_each<Operations: Monoids<Self::Elem> + Sync>(
        self,
        operations: Operations,
    ) -> Totals<Operations, Self::Elem> {
        let operand = self.expression();
        let (dims, form) = (operand.dims(), operand.node.form::<<Self::Shape as Shape>::Rank>());
        eval::tally(&Each(operations, PhantomData), form, dims.as_ref(), Self::PARALLEL)
    }
}

impl<X: Runnable> ReduceSeveral for X {}

/// A reduction of tuples, whose members are reduced one by one.
#[derive(Clone, Copy)]
pub struct Apart<Reduction>(Reduction);

impl<Operations: Monoids<N::Elem>, N: Node, Kept: Rank, All: Rank> Node
    for Apart<Reduced<Each<Operations, N::Elem>, Mapped<Repeat<Operations>, N>, Kept, All>>
{
    type Elem = Operations::Totals;
    type Form<L: Rank> = Reindex<L, ReduceEach<Operations, N::Form<All>, Kept>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        let Reindex { map, form } = self.0.psi(index);
        Reindex { map, form: ReduceEach(form) }
    }
}

type Tallied<Operations, N, S, A> =
    Apart<Over<Each<Operations, <N as Node>::Elem>, Mapped<Repeat<Operations>, N>, S, A>>;

impl<X: Runnable, A: AxisSet<X::Shape>> Along<X, A> {
    /// [`reduce`](Self::reduce) with each of a tuple of 2 to 4 operations, which gives an array of
    /// tuples. The operand is read, or computed, once. [`Destinations`](super::Destinations) takes
    /// the tuples apart. A lowered program shows tuples, but cannot run them.
    ///
    /// ```
    /// # use psiray::{element::ops::{Max, Min}, prelude::*};
    /// let (mut low, mut high) = (Array::zeros([2]), Array::zeros([2]));
    /// let m = array![[3, 1, 4], [1, 5, 9]];
    /// (&mut low, &mut high).assign(m.along(n!(1)).reduce_each((Min, Max)));
    /// assert_eq!((low.as_slice(), high.as_slice()), (&[1, 1][..], &[4, 9][..]));
    /// ```
    #[inline(always)]
    #[allow(clippy::type_complexity, reason = "the node")]
    pub fn reduce_each<Operations: Monoids<X::Elem> + Sync>(
        self,
        operations: Operations,
    ) -> X::Then<Tallied<Operations, X::Node, X::Shape, A>, A::Without> {
        let terms = self.target.expression().wrap(|node| mapped(Repeat(PhantomData), node));
        let totals = reduced::<_, _, _, A>(Each(operations, PhantomData), terms);
        X::followed_by(totals.wrap(Apart), Internal(()))
    }
}
