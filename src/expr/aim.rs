//! Which axis an operation acts on.

use core::marker::PhantomData;

use super::{Expr, IntoExpr, Node, remap::Target};
use crate::{
    array::ViewMut,
    element::Element,
    shape::{Axis, First, HasAxis, Shape},
};

/// An operand or a mutable view whose next operation acts on the axis, or axes, `A`.
#[derive(Clone, Copy, Debug)]
#[must_use = "`along` only aims the next operation"]
pub struct Along<X, A> {
    pub(crate) target: X,
    axes: PhantomData<A>,
}

impl<X, A> Along<X, A> {
    #[inline(always)]
    pub(super) fn new(target: X) -> Self {
        Self { target, axes: PhantomData }
    }
}

/// An operand or a mutable view, with an axis: the first, or the one given to `along`.
pub trait Aimed: Sized {
    /// The shape.
    type Shape: Shape;
    /// The axis.
    type Axis: Axis;
    #[doc(hidden)]
    type Target: Target<Shape = Self::Shape>;

    #[doc(hidden)]
    fn target(self) -> Self::Target;
}

/// An operand or a mutable view on which `along` has not been called.
pub trait Unaimed: Aimed {}

impl<X: IntoExpr> Unaimed for X {}
impl<X: IntoExpr> Aimed for X {
    type Shape = X::Shape;
    type Axis = First;
    type Target = Expr<X::Node, X::Shape>;

    #[inline(always)]
    fn target(self) -> Self::Target {
        self.lazy()
    }
}

impl<T: Element, S: Shape> Unaimed for ViewMut<'_, T, S> {}
impl<T: Element, S: Shape> Aimed for ViewMut<'_, T, S> {
    type Shape = S;
    type Axis = First;
    type Target = Self;

    #[inline(always)]
    fn target(self) -> Self {
        self
    }
}

impl<X: Target, A: Axis> Aimed for Along<X, A> {
    type Shape = X::Shape;
    type Axis = A;
    type Target = X;

    #[inline(always)]
    fn target(self) -> X {
        self.target
    }
}

/// The axis was given to `along`.
pub struct Chosen;
/// The axis is the first because none was given.
pub struct Assumed;

/// An operand with an axis: the first, or the one given to `along`.
pub trait AimedExpr: Sized {
    /// The element type.
    type Elem: Element;
    /// The shape.
    type Shape: Shape;
    /// The axis.
    type Axis: Axis;
    /// The tree.
    type Node: Node<Elem = Self::Elem>;
    #[doc(hidden)]
    type Choice;

    /// The operand, and its axis counted from the first.
    #[doc(hidden)]
    fn aimed(self) -> (Expr<Self::Node, Self::Shape>, usize);
}

impl<X: IntoExpr> AimedExpr for X {
    type Elem = X::Elem;
    type Shape = X::Shape;
    type Axis = First;
    type Node = X::Node;
    type Choice = Assumed;

    #[inline(always)]
    fn aimed(self) -> (Expr<X::Node, X::Shape>, usize) {
        const { assert!(X::Shape::RANK > 0, "an array of rank 0 has no first axis") };
        (self.lazy(), 0)
    }
}

impl<N: Node, S: Shape, A: Axis> AimedExpr for Along<Expr<N, S>, A> {
    type Elem = N::Elem;
    type Shape = S;
    type Axis = A;
    type Node = N;
    type Choice = Chosen;

    #[inline(always)]
    fn aimed(self) -> (Expr<N, S>, usize) {
        (self.target, A::among(S::RANK))
    }
}

/// The extent of axis `A` of `S`.
pub type ExtentOf<S, A> = <S as HasAxis<A>>::Extent;
/// `S` with the extent `E` on axis `A`.
pub type Resized<S, A, E> = <S as HasAxis<A>>::With<E>;
/// `S` without axis `A`.
pub type Without<S, A> = <S as HasAxis<A>>::Without;
/// The rank of `S`.
pub type RankOf<S> = <S as Shape>::Rank;
/// `X` rearranged to the shape `Z`: an expression, or a mutable view if `X` is one.
pub type Rearranged<X, Z> = <<X as Aimed>::Target as Target>::Remapped<Z>;

/// These extents with `len` on `axis`.
#[inline(always)]
pub(crate) fn resized<Z: Shape>(dims: &[usize], axis: usize, len: usize) -> Z {
    Z::computed(|k| if k == axis { len } else { dims[k] })
}

/// These extents with `axis` made into two.
#[inline(always)]
pub(super) fn divided<Z: Shape>(dims: &[usize], axis: usize, parts: [usize; 2]) -> Z {
    Z::computed(|k| {
        if k < axis {
            dims[k]
        } else if k <= axis + 1 {
            parts[k - axis]
        } else {
            dims[k - 1]
        }
    })
}
