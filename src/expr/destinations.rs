//! Assigning to several arrays in one pass.

use super::{Node, Within, aim::RankOf, align::common};
#[cfg(feature = "alloc")]
use crate::Array;
use crate::{
    ShapeError,
    array::{Fixed, Inline, ViewMut},
    element::{Binary, Element, Op},
    eval::{self, for_tuples},
    form::Zip,
    shape::{OrPanic, Shape, rules::Agree},
};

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
