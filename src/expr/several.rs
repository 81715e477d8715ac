//! Several outputs from one pass over an operand.

use core::marker::PhantomData;

use super::{
    Along, Mapped, Node, Runnable, Within,
    aim::RankOf,
    align::common,
    evaluate::Internal,
    mapped,
    reduce_along::{Over, Reduced, reduced},
};
#[cfg(feature = "alloc")]
use crate::Array;
use crate::{
    ShapeError,
    array::{Fixed, Inline, ViewMut},
    element::{Binary, Element, Op},
    eval::{self, Each, Members, Monoids, ReduceEach, Repeat, for_tuples},
    form::{Affine, Reindex, Zip},
    shape::{AxisSet, OrPanic, Rank, Shape, rules::Agree},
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
    /// tuples. The operand is read, or computed, once. [`Destinations`] takes the tuples apart.
    /// A lowered program shows tuples, but cannot run them.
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

/// Something to assign to: `&mut array`, or a mutable view.
pub trait Destination {
    /// The element type.
    type Elem: Element;
    /// The shape.
    type Shape: Shape;

    /// A view of all of it.
    fn target(&mut self) -> ViewMut<'_, Self::Elem, Self::Shape>;
}

macro_rules! destinations {
    ($($(#[$attribute:meta])* $kind:ty: $bound:ident;)*) => {$(
        $(#[$attribute])*
        impl<T: Element, S: $bound> Destination for $kind {
            type Elem = T;
            type Shape = S;

            #[inline(always)]
            fn target(&mut self) -> ViewMut<'_, T, S> {
                self.view_mut()
            }
        }
    )*};
}
destinations! {
    #[cfg(feature = "alloc")]
    &mut Array<T, S>: Shape;
    &mut Inline<T, S>: Fixed;
    &mut ViewMut<'_, T, S>: Shape;
    ViewMut<'_, T, S>: Shape;
}

/// A tuple of 2 to 4 [`Destination`]s of one shape, which one loop nest writes together.
///
/// ```
/// # use psiray::prelude::*;
/// let (x, y) = (array![5.0, 7.0], array![1.0, 2.0]);
/// let (mut sum, mut difference) = (Array::zeros([2]), Array::zeros([2]));
///
/// // One pass over `x` and `y`.
/// (&mut sum, &mut difference).assign_each((&x + &y, &x - &y));
/// assert_eq!((sum[[1]], difference[[1]]), (9.0, 5.0));
///
/// // One logarithm of each element.
/// (&mut sum, &mut difference).assign((&y / &y).ln().map(|log| (1.0 + log, 2.0 - log)));
/// assert_eq!((sum[[1]], difference[[1]]), (1.0, 2.0));
/// ```
pub trait Destinations: Tuple + Sized {
    /// A tuple of the element types.
    type Elem: Element;
    /// The shape of the first.
    type Shape: Shape;

    #[doc(hidden)]
    fn write<N: Node<Elem = Self::Elem>>(
        self,
        source: impl FnOnce(Self::Shape) -> Result<N, ShapeError>,
        parallel: Parallel,
    ) -> Result<(), ShapeError>;

    /// [`assign`](Self::assign), with an error in place of the panic.
    #[inline(always)]
    fn try_assign<Y: Within<Self::Shape, Item = Self::Elem>>(
        self,
        source: Y,
    ) -> Result<(), ShapeError> {
        self.write(|shape| source.within("assign", shape), Parallel(Y::PARALLEL))
    }

    /// Writes the members of an operand's tuples to a destination each, so that what they share is
    /// computed once.
    ///
    /// # Panics
    /// If the shapes do not line up, before anything is written.
    #[inline(always)]
    #[track_caller]
    fn assign<Y: Within<Self::Shape, Item = Self::Elem>>(self, source: Y) {
        self.try_assign(source).or_panic();
    }

    /// [`assign_each`](Self::assign_each), with an error in place of the panic.
    #[inline(always)]
    fn try_assign_each<Y: Sources<Self::Shape, Elem = Self::Elem>>(
        self,
        sources: Y,
    ) -> Result<(), ShapeError> {
        self.write(|shape| sources.zipped(shape), Parallel(Y::PARALLEL))
    }

    /// Writes each of a tuple of operands to its destination, so that an array that they share
    /// comes from memory once. Threads are used if `par()` follows every one.
    ///
    /// # Panics
    /// If the shapes do not line up, before anything is written.
    #[inline(always)]
    #[track_caller]
    fn assign_each(self, sources: impl Sources<Self::Shape, Elem = Self::Elem>) {
        self.try_assign_each(sources).or_panic();
    }
}

/// Whether threads may be used, which only this crate can say.
pub struct Parallel(bool);

pub trait Tuple {}

/// A tuple of 2 to 4 operands or scalars that line up with the shape `S`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of 2 to 4 operands that fit the shape `{S}`"
)]
pub trait Sources<S>: Tuple {
    /// A tuple of the element types.
    type Elem: Element;
    #[doc(hidden)]
    const PARALLEL: bool;

    #[doc(hidden)]
    fn zipped(self, shape: S) -> Result<impl Node<Elem = Self::Elem>, ShapeError>
    where
        S: Shape;
}

/// Puts a value before `REST` others, which are a tuple if there are several.
#[derive(Clone, Copy)]
pub struct Prepend<const REST: usize>;

macro_rules! zipped {
    ($last:expr) => { $last };
    ($first:expr, $($rest:expr),+) => {
        Zip { operation: Prepend::<{ [$(stringify!($rest)),+].len() }>, left: $first, right: zipped!($($rest),+) }
    };
}

macro_rules! tuples {
    ($first:ident $source:ident 0 $($to:ident $from:ident $place:tt)*) => {
        #[allow(non_snake_case, unused_parens, reason = "one member stands alone, and is named after its type")]
        impl<$first: Element, $($to: Element),*> Binary<$first, ($($to),*)> for Prepend<{ [$($place),*].len() }> {
            type Output = ($first, $($to),*);
            const OP: Op = Op::Pair;

            #[inline(always)]
            fn apply(&self, first: $first, ($($to),*): ($($to),*)) -> Self::Output {
                (first, $($to),*)
            }
        }

        impl<$first: Destination, $($to: Destination<Shape: Shape<Rank = RankOf<$first::Shape>>>),*> Destinations for ($first, $($to),*)
        where
            $($first::Shape: Agree<$to::Shape>,)*
        {
            type Elem = ($first::Elem, $($to::Elem),*);
            type Shape = $first::Shape;

            #[inline(always)]
            fn write<N: Node<Elem = Self::Elem>>(
                mut self,
                source: impl FnOnce(Self::Shape) -> Result<N, ShapeError>,
                Parallel(parallel): Parallel,
            ) -> Result<(), ShapeError> {
                let views = (self.0.target(), $(self.$place.target()),*);
                let shape = views.0.shape();
                $(common::<Self::Shape>("assign", shape.dims(), views.$place.dims())?;)*
                eval::unzip(source(shape)?.form(), views, shape.dims().as_ref(), parallel);
                Ok(())
            }
        }

        impl<$source: Within<S>, $($from: Within<S>,)* S: Shape> Sources<S> for ($source, $($from),*) {
            type Elem = ($source::Item, $($from::Item),*);
            const PARALLEL: bool = $source::PARALLEL $(&& $from::PARALLEL)*;

            #[inline(always)]
            fn zipped(self, shape: S) -> Result<impl Node<Elem = Self::Elem>, ShapeError> where S: Shape {
                Ok(zipped!(self.0.within("assign", shape)?, $(self.$place.within("assign", shape)?),*))
            }
        }

        impl<$source, $($from),*> Tuple for ($source, $($from),*) {}
    };
}
for_tuples!(tuples);
