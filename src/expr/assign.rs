//! Writing an expression into an array that exists.
//!
//! The destination is borrowed mutably, so it cannot also be an operand.

use core::ops;

use super::{Argument, Node, Rhs, Within, operators::for_operators};
#[cfg(feature = "alloc")]
use crate::Array;
use crate::{
    ShapeError,
    array::{Fixed, Inline, ViewMut, for_kinds},
    element::{
        Binary, Element,
        ops::{self as scalar, Closure},
    },
    eval,
    form::Zip,
    shape::{OrPanic, Shape},
};

#[inline(always)]
fn update<T: Element, S: Shape, Y: Within<S>>(
    name: &str,
    out: ViewMut<'_, T, S>,
    operation: impl Binary<T, Y::Item, Output = T>,
    source: Y,
) -> Result<(), ShapeError> {
    eval::update(&operation, source.within(name, out.shape())?.form(), out, Y::PARALLEL);
    Ok(())
}

macro_rules! compound {
    ([$($life:tt)*] $kind:ident, $bound:ident, $_trait:ident $_method:ident $trait:ident $method:ident $operation:ident $symbol:literal) => {
        impl<$($life)* T: Element, S: $bound, Y: Rhs<T> + Within<S>> ops::$trait<Y> for $kind<$($life)* T, S>
        where
            scalar::$operation: Binary<T, Y::Item, Output = T>,
        {
            #[inline(always)]
            #[track_caller]
            fn $method(&mut self, source: Y) {
                update(concat!("`", $symbol, "=`"), self.view_mut(), scalar::$operation, source).or_panic();
            }
        }
    };
}

macro_rules! assignments {
    ([$($life:tt)*] $kind:ident, $bound:ident) => {
        impl<$($life)* T: Element, S: $bound> $kind<$($life)* T, S> {
            /// Overwrites every element with an operand's, in one loop nest. A scalar or a lower
            /// rank is repeated. `+=` and its kin work in the same way.
            ///
            /// # Panics
            /// If the shapes do not line up, before anything is written.
            #[inline(always)]
            #[track_caller]
            pub fn assign<Y: Within<S> + Argument<Item = T>>(&mut self, source: Y) {
                self.try_assign(source).or_panic();
            }

            /// [`assign`](Self::assign), with an error in place of the panic.
            #[inline(always)]
            pub fn try_assign<Y: Within<S> + Argument<Item = T>>(&mut self, source: Y) -> Result<(), ShapeError> {
                eval::assign(source.within("assign", self.shape())?.form(), self.view_mut(), Y::PARALLEL);
                Ok(())
            }

            /// Sets every element to `value`.
            #[inline(always)]
            pub fn fill(&mut self, value: T) {
                eval::assign(super::Constant(value).form(), self.view_mut(), false);
            }

            /// [`assign`](Self::assign) only where `mask` is true: NumPy's `copyto` with `where`,
            /// or `y[mask] = value` for a scalar. All of `source` is evaluated.
            ///
            /// ```
            /// # use psiray::prelude::*;
            /// let (mut y, x) = (array![1, 2, 3], array![-5, 5, -5]);
            /// y.assign_where(x.less(0), 0);
            /// assert_eq!(y, array![0, 2, 0]);
            /// ```
            ///
            /// # Panics
            /// If the shapes do not line up, before anything is written.
            #[inline(always)]
            #[track_caller]
            #[doc(alias = "putmask", alias = "copyto")]
            pub fn assign_where<M, Y>(&mut self, mask: M, source: Y)
            where
                M: Within<S, Item = bool, Tree: Sync>,
                Y: Within<S, Item = T, Tree: Sync>,
            {
                self.try_assign_where(mask, source).or_panic();
            }

            /// [`assign_where`](Self::assign_where), with an error in place of the panic.
            #[inline(always)]
            pub fn try_assign_where<M, Y>(&mut self, mask: M, source: Y) -> Result<(), ShapeError>
            where
                M: Within<S, Item = bool, Tree: Sync>,
                Y: Within<S, Item = T, Tree: Sync>,
            {
                let (left, right) = (mask.within("assign_where", self.shape())?, source.within("assign_where", self.shape())?);
                let choose = Closure(|old, (is_chosen, new)| if is_chosen { new } else { old });
                let pairs = Zip { operation: scalar::Pair, left, right };
                eval::update(&choose, pairs.form(), self.view_mut(), M::PARALLEL || Y::PARALLEL);
                Ok(())
            }

            /// Replaces each element `x` with `function(x)`.
            #[inline(always)]
            pub fn update(&mut self, function: impl Fn(T) -> T) {
                eval::update(&Closure(|x, ()| function(x)), super::Constant(()).form(), self.view_mut(), false);
            }

            /// [`update`](Self::update) on the threads of [`par`](super::Evaluate::par).
            #[inline(always)]
            pub fn par_update(&mut self, function: impl Fn(T) -> T + Sync) {
                eval::update(&Closure(|x, ()| function(x)), super::Constant(()).form(), self.view_mut(), true);
            }

            /// Replaces each element `x` with `function(x, y)`, where `y` is the operand's.
            ///
            /// # Panics
            /// If the shapes do not line up, before anything is written.
            #[inline(always)]
            #[track_caller]
            pub fn update_with<Y: Within<S>>(&mut self, source: Y, function: impl Fn(T, Y::Item) -> T + Sync) {
                self.try_update_with(source, function).or_panic();
            }

            /// [`update_with`](Self::update_with), with an error in place of the panic.
            #[inline(always)]
            pub fn try_update_with<Y: Within<S>>(&mut self, source: Y, function: impl Fn(T, Y::Item) -> T + Sync) -> Result<(), ShapeError> {
                update("update_with", self.view_mut(), Closure(function), source)
            }
        }

        for_operators!(compound [$($life)*] $kind, $bound,);
    };
}
for_kinds!(assignments: writable);
