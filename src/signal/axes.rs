//! Operations that are repeated along each of several axes.

use crate::{
    element::Element,
    expr::{Along, Assumed, Chosen, Expr, IntoExpr, Node, aim::RankOf},
    shape::{Axis, Const, First, Negative, Rank, Shape},
};

/// An operation along one axis that keeps the shape and the element type.
pub trait PerAxis<T: Element>: Copy {
    type Applied<N: Node<Elem = T>, R: Rank>: Node<Elem = T>;

    fn apply<N: Node<Elem = T>, S: Shape>(
        self,
        operand: Expr<N, S>,
        axis: usize,
    ) -> Expr<Self::Applied<N, S::Rank>, S>;
}

/// An axis or a tuple of them.
pub trait AxisList {
    type Repeated<Operation: PerAxis<N::Elem>, N: Node, R: Rank>: Node<Elem = N::Elem>;

    /// `operation` along each axis, the last one first.
    fn repeat<Operation: PerAxis<N::Elem>, N: Node, S: Shape>(
        operation: Operation,
        operand: Expr<N, S>,
    ) -> Expr<Self::Repeated<Operation, N, S::Rank>, S>;
}

impl AxisList for () {
    type Repeated<Operation: PerAxis<N::Elem>, N: Node, R: Rank> = N;

    #[inline(always)]
    fn repeat<Operation, N, S>(_: Operation, operand: Expr<N, S>) -> Expr<N, S> {
        operand
    }
}

macro_rules! axis_lists {
    ([$($generics:tt)*] $list:ty => $first:ty, $rest:ty) => {
        impl<$($generics)*> AxisList for $list {
            type Repeated<Operation: PerAxis<N::Elem>, N: Node, R: Rank> =
                Operation::Applied<<$rest as AxisList>::Repeated<Operation, N, R>, R>;

            #[inline(always)]
            fn repeat<Operation: PerAxis<N::Elem>, N: Node, S: Shape>(
                operation: Operation,
                operand: Expr<N, S>,
            ) -> Expr<Self::Repeated<Operation, N, S::Rank>, S> {
                operation.apply(<$rest>::repeat(operation, operand), <$first>::among(S::RANK))
            }
        }
    };
    () => {};
    ($first:ident $($rest:ident)*) => {
        axis_lists!([$first: Axis, $($rest: Axis),*] ($first, $($rest,)*) => $first, ($($rest,)*));
        axis_lists!($($rest)*);
    };
}
axis_lists!([const K: usize] Const<K> => Self, ());
axis_lists!([const K: usize] Negative<Const<K>> => Self, ());
axis_lists!(A B C D E F G H);

/// An operand with axes: the first, or the one or several given to `along`.
pub trait AimedAtAxes: Sized {
    /// The element type.
    type Elem: Element;
    /// The shape.
    type Shape: Shape;
    /// The axes.
    type Axes: AxisList;
    /// The tree.
    type Node: Node<Elem = Self::Elem>;
    #[doc(hidden)]
    type Choice;

    #[doc(hidden)]
    fn operand(self) -> Expr<Self::Node, Self::Shape>;
}

impl<X: IntoExpr> AimedAtAxes for X {
    type Elem = X::Elem;
    type Shape = X::Shape;
    type Axes = First;
    type Node = X::Node;
    type Choice = Assumed;

    #[inline(always)]
    fn operand(self) -> Expr<X::Node, X::Shape> {
        self.lazy()
    }
}

impl<N: Node, S: Shape, A: AxisList> AimedAtAxes for Along<Expr<N, S>, A> {
    type Elem = N::Elem;
    type Shape = S;
    type Axes = A;
    type Node = N;
    type Choice = Chosen;

    #[inline(always)]
    fn operand(self) -> Expr<N, S> {
        self.target
    }
}

/// `Operation` on the tree `N`, along each of the axes of `X`.
pub type AlongEach<X, Operation, N> = Expr<
    <<X as AimedAtAxes>::Axes as AxisList>::Repeated<
        Operation,
        N,
        RankOf<<X as AimedAtAxes>::Shape>,
    >,
    <X as AimedAtAxes>::Shape,
>;
