//! Padding several axes in one call.

use super::{Along, Expr, Join, Node, Padding, join::Padded, padding};
use crate::{
    ShapeError,
    element::Number,
    shape::{Axis, Count, HasAxis, Shape, rules::ExtentSum},
};

/// A tuple of axes on which `X` can be padded, one after another.
pub trait PadsEach<X, Before, After, P> {
    type Output;

    fn padded(
        operand: X,
        before: Before,
        after: After,
        padding: P,
    ) -> Result<Self::Output, ShapeError>;
}

impl<X, Before, After, P> PadsEach<X, Before, After, P> for () {
    type Output = X;

    #[inline(always)]
    fn padded(operand: X, _: Before, _: After, _: P) -> Result<X, ShapeError> {
        Ok(operand)
    }
}

type Each<Set, X, Before, After, P> = <Set as PadsEach<X, Before, After, P>>::Output;

macro_rules! pads_each {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<N: Node, S, Before: Count, After: Count, P, $first: Axis, $($rest),*>
            PadsEach<Expr<N, S>, Before, After, P> for ($first, $($rest,)*)
        where
            S: HasAxis<$first, Extent: ExtentSum<Before::Size, Output: ExtentSum<After::Size>>>,
            P: Padding<N::Elem> + Copy,
            ($($rest,)*): PadsEach<Padded<Along<Expr<N, S>, $first>, P, Before, After>, Before, After, P>,
        {
            type Output = Each<($($rest,)*), Padded<Along<Expr<N, S>, $first>, P, Before, After>, Before, After, P>;

            #[inline(always)]
            fn padded(operand: Expr<N, S>, before: Before, after: After, padding: P) -> Result<Self::Output, ShapeError> {
                let aimed = Along::<_, $first>::new(operand);
                let padded = Join::try_pad_with::<Before, After, P>(aimed, before, after, padding)?;
                <($($rest,)*)>::padded(padded, before, after, padding)
            }
        }

        impl<$first, $($rest),*> Several for ($first, $($rest,)*) {}
        pads_each!($($rest)*);
    };
}
pads_each!(A B C D E F G H);

/// A tuple of axes. One axis goes to [`Join`].
pub trait Several {}

impl<N: Node, S: Shape, Set: Several> Along<Expr<N, S>, Set> {
    checked! {
        /// [`Join::pad`] on each of the axes.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let framed = array![[7]].along((n!(0), n!(1))).pad(1, 0).eval();
        /// assert_eq!(framed, array![[0, 0], [0, 7]]);
        /// ```
        pub fn pad, try_pad[Before: Count, After: Count](self, before: Before, after: After)
            -> Each<Set, Expr<N, S>, Before, After, padding::Value<N::Elem>>
        where [N::Elem: Number, Set: PadsEach<Expr<N, S>, Before, After, padding::Value<N::Elem>>] {
            Set::padded(self.target, before, after, padding::Value(Number::NOUGHT))
        }

        /// [`Join::pad_with`] on each of the axes, as NumPy's `pad` does on all.
        pub fn pad_with, try_pad_with[Before: Count, After: Count, P](self, before: Before, after: After, padding: P)
            -> Each<Set, Expr<N, S>, Before, After, P>
        where [Set: PadsEach<Expr<N, S>, Before, After, P>] {
            Set::padded(self.target, before, after, padding)
        }
    }
}
