//! Putting arrays end to end, and padding them.

use core::marker::PhantomData;

use super::{
    AimedExpr, Constant, Expr, IntoExpr, Node,
    aim::{ExtentOf, RankOf, Resized, resized},
    axes::with_unit_axis,
    remap::{Remapped, Reused},
    rotate::Extended,
};
use crate::{
    ShapeError,
    element::{Element, Number},
    form::{self, Affine, Map, Reindex, Select},
    shape::{
        Axis, Const, Count, HasAxis, InsertAxis, Rank, Shape, checked_size,
        rules::{Agree, Cat, ExtentSum},
    },
};

/// `front` for the first `len` positions of `axis`, then `back`.
#[derive(Clone, Copy)]
pub struct Joined<A, B, R> {
    front: A,
    back: B,
    axis: usize,
    len: usize,
    rank: PhantomData<R>,
}

impl<A, B, R> Joined<A, B, R> {
    #[inline(always)]
    pub(super) fn new(front: A, back: B, axis: usize, len: usize) -> Self {
        Self { front, back, axis, len, rank: PhantomData }
    }
}

impl<A: Node, B: Node<Elem = A::Elem>, R: Rank> Node for Joined<A, B, R> {
    type Elem = A::Elem;
    type Form<L: Rank> = Reindex<L, Select<A::Form<R>, B::Form<R>>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        let above =
            self.back.psi(Map::<R, R>::identity().with(self.axis, |i| i - self.len).index());
        let form =
            Select { axis: self.axis, bound: self.len as isize, below: self.front.form(), above };
        Reindex { map: Map::trailing(index), form }
    }
}

/// What [`pad_with`](Join::pad_with) puts beyond the ends. The pictures pad `a b c` by 2.
pub mod padding {
    /// `v v | a b c | v v`
    #[derive(Clone, Copy, Debug)]
    pub struct Value<T>(pub T);
    /// `a a | a b c | c c`
    #[derive(Clone, Copy, Debug)]
    pub struct Edge;
    /// `c b | a b c | b a`
    #[derive(Clone, Copy, Debug)]
    pub struct Reflect;
    /// `b c | a b c | a b`
    #[derive(Clone, Copy, Debug)]
    pub struct Wrap;
}

/// One of the types in [`padding`].
pub trait Padding<T>: Sealed<T> {
    #[doc(hidden)]
    type Padded<N: Node<Elem = T>, R: Rank>: Node<Elem = T>;
    #[doc(hidden)]
    const READS_OPERAND: bool;

    #[doc(hidden)]
    fn padded<N: Node<Elem = T>, R: Rank>(
        self,
        node: N,
        axis: usize,
        len: usize,
        before: usize,
    ) -> Self::Padded<N, R>;
}

pub trait Sealed<T> {}
impl<T> Sealed<T> for padding::Value<T> {}

/// `N` between constants.
pub type Framed<N, R> =
    Joined<Constant<<N as Node>::Elem>, Joined<N, Constant<<N as Node>::Elem>, R>, R>;

impl<T: Element> Padding<T> for padding::Value<T> {
    type Padded<N: Node<Elem = T>, R: Rank> = Framed<N, R>;
    const READS_OPERAND: bool = false;

    #[inline(always)]
    fn padded<N: Node<Elem = T>, R: Rank>(
        self,
        node: N,
        axis: usize,
        len: usize,
        before: usize,
    ) -> Framed<N, R> {
        Joined::new(Constant(self.0), Joined::new(node, Constant(self.0), axis, len), axis, before)
    }
}

macro_rules! repeating {
    ($($padding:ident => $rule:ident),*) => {$(
        impl<T> Sealed<T> for padding::$padding {}

        impl<T: Element> Padding<T> for padding::$padding {
            type Padded<N: Node<Elem = T>, R: Rank> = Extended<form::$rule, Reused<N, R, R>, R>;
            const READS_OPERAND: bool = true;

            #[inline(always)]
            fn padded<N: Node<Elem = T>, R: Rank>(self, node: N, axis: usize, len: usize, before: usize) -> Self::Padded<N, R> {
                Extended::new(Reused { node, map: Map::identity() }, axis, len, -(before as isize))
            }
        }
    )*};
}
repeating!(Edge => Edge, Reflect => Reflect, Wrap => Cyclic);

type Sum<A, B> = <A as ExtentSum<B>>::Output;
pub(super) type Padded<X, P, Before, After> = Expr<
    <P as Padding<<X as AimedExpr>::Elem>>::Padded<
        <X as AimedExpr>::Node,
        RankOf<<X as AimedExpr>::Shape>,
    >,
    Resized<
        <X as AimedExpr>::Shape,
        <X as AimedExpr>::Axis,
        Sum<
            Sum<ExtentOf<<X as AimedExpr>::Shape, <X as AimedExpr>::Axis>, <Before as Count>::Size>,
            <After as Count>::Size,
        >,
    >,
>;
type Pairs<S, Other, A> = <<S as Agree<Other>>::Output as InsertAxis<A>>::With<Const<2>>;
type Stacked<A, B, S, Z> = Expr<
    Joined<Remapped<A, RankOf<Z>, RankOf<S>>, Remapped<B, RankOf<Z>, RankOf<S>>, RankOf<Z>>,
    Z,
>;

/// Joining and padding on the first axis, or on the one given to `along`. Padding takes a tuple
/// of axes too.
pub trait Join: AimedExpr {
    checked! {
        /// This operand, then `other`. Panics unless their other extents are equal.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![1, 2].cat(&array![3]).eval(), array![1, 2, 3]);
        /// ```
        #[doc(alias = "concatenate")]
        fn cat, try_cat[Y: IntoExpr<Elem = Self::Elem>](self, other: Y)
            -> Expr<Joined<Self::Node, Y::Node, RankOf<Self::Shape>>, <Self::Shape as Cat<Y::Shape, Self::Axis>>::Output>
        where [Self::Shape: Cat<Y::Shape, Self::Axis>] {
            let ((front, axis), back) = (self.aimed(), other.lazy());
            let (dims, others) = (front.dims(), back.dims());
            if (0..Self::Shape::RANK).any(|k| k != axis && dims[k] != others[k]) {
                return Err(ShapeError::mismatch("cat", dims, others));
            }
            let joined = Expr { node: Joined::new(front.node, back.node, axis, dims[axis]), shape: resized(dims.as_ref(), axis, dims[axis] + others[axis]) };
            checked_size("cat", joined.dims())?;
            Ok(joined)
        }

        /// This operand and `other`, side by side on a new axis of extent 2, which takes the aimed
        /// axis's number. Panics unless their shapes are equal. `cat` adds more.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let (x, y) = (array![1, 2, 3], array![4, 5, 6]);
        /// assert_eq!(x.stack(&y).eval(), array![[1, 2, 3], [4, 5, 6]]);
        /// assert_eq!(x.along(n!(-1)).stack(&y).eval(), array![[1, 4], [2, 5], [3, 6]]);
        /// ```
        fn stack, try_stack[Y: IntoExpr<Elem = Self::Elem, Shape: Shape<Rank = RankOf<Self::Shape>>>](self, other: Y)
            -> Stacked<Self::Node, Y::Node, Self::Shape, Pairs<Self::Shape, Y::Shape, Self::Axis>>
        where [Self::Shape: Agree<Y::Shape, Output: InsertAxis<Self::Axis>>] {
            let (front, back, axis) = (self.aimed().0, other.lazy(), Self::Axis::among(Self::Shape::RANK + 1));
            if front.dims().as_ref() != back.dims().as_ref() {
                return Err(ShapeError::mismatch("stack", front.dims(), back.dims()));
            }
            type Loose<Z> = <Z as Shape>::Runtime;
            let front = with_unit_axis::<_, Loose<Pairs<Self::Shape, Y::Shape, Self::Axis>>>(front, axis);
            let back = with_unit_axis::<_, Loose<Pairs<Self::Shape, Y::Shape, Self::Axis>>>(back, axis);
            let stacked = Expr { shape: resized(front.dims().as_ref(), axis, 2), node: Joined::new(front.node, back.node, axis, 1) };
            checked_size("stack", stacked.dims())?;
            Ok(stacked)
        }

        /// Adds zeros at both ends. Panics if a count is negative.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![1, 2].pad(2, 1).eval(), array![0, 0, 1, 2, 0]);
        /// ```
        fn pad, try_pad[Before: Count, After: Count](self, before: Before, after: After) -> Padded<Self, padding::Value<Self::Elem>, Before, After>
        where [Self::Elem: Number, Self::Shape: HasAxis<Self::Axis, Extent: ExtentSum<Before::Size, Output: ExtentSum<After::Size>>>] {
            self.try_pad_with::<Before, After, _>(before, after, padding::Value(Number::NOUGHT))
        }

        /// Adds elements at both ends, in one of the ways in [`padding`] and however far. Panics
        /// if a count is negative, or the padding repeats an axis that is empty.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let v = array![1, 2, 3];
        /// assert_eq!(v.pad_with(1, 2, padding::Value(9)).eval(), array![9, 1, 2, 3, 9, 9]);
        /// assert_eq!(v.pad_with(1, 2, padding::Edge).eval(), array![1, 1, 2, 3, 3, 3]);
        /// assert_eq!(v.pad_with(1, 2, padding::Reflect).eval(), array![2, 1, 2, 3, 2, 1]);
        /// assert_eq!(v.pad_with(1, 2, padding::Wrap).eval(), array![3, 1, 2, 3, 1, 2]);
        /// ```
        fn pad_with, try_pad_with[Before: Count, After: Count, P: Padding<Self::Elem>](self, before: Before, after: After, padding: P)
            -> Padded<Self, P, Before, After>
        where [Self::Shape: HasAxis<Self::Axis, Extent: ExtentSum<Before::Size, Output: ExtentSum<After::Size>>>] {
            let ((operand, axis), before, after) = (self.aimed(), before.count(), after.count());
            let (dims, added) = (operand.dims(), before.saturating_add(after));
            if before < 0 || after < 0 || added > isize::MAX as i128 || P::READS_OPERAND && dims[axis] == 0 && added > 0 {
                let count = if before < 0 || after < 0 { before.min(after) } else { before.max(after) };
                return Err(ShapeError::count("pad", dims, axis, "cannot be padded by", count));
            }
            let node = padding.padded(operand.node, axis, dims[axis], before as usize);
            let padded = Expr { node, shape: resized(dims.as_ref(), axis, dims[axis] + added as usize) };
            checked_size("pad", padded.dims())?;
            Ok(padded)
        }
    }
}

impl<X: AimedExpr> Join for X {}
