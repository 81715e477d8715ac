//! Lining operands up: scalars and lower ranks meet the trailing axes.

use super::{Argument, IntoExpr, Node, operand::Span, remap::Reused};
use crate::{
    ShapeError,
    form::Map,
    shape::{
        Rank, Shape,
        rules::{Align, Spread, Whole},
    },
};

/// How an operand of rank `R` is read at the result's rank.
pub trait Side {
    type Node<N: Node, R: Rank>: Node<Elem = N::Elem>;

    fn node<N: Node, R: Rank>(node: N) -> Self::Node<N, R>;
}

impl Side for Whole {
    type Node<N: Node, R: Rank> = N;

    #[inline(always)]
    fn node<N: Node, R: Rank>(node: N) -> N {
        node
    }
}

impl Side for Spread {
    type Node<N: Node, R: Rank> = Reused<N, R, R>;

    #[inline(always)]
    fn node<N: Node, R: Rank>(node: N) -> Reused<N, R, R> {
        Reused { node, map: Map::identity() }
    }
}

/// The shape of the higher rank, if the trailing extents are equal.
#[inline(always)]
pub(crate) fn common<Z: Shape>(
    operation: &str,
    left: impl AsRef<[usize]> + Copy,
    right: impl AsRef<[usize]> + Copy,
) -> Result<Z, ShapeError> {
    let (a, b) = (left.as_ref(), right.as_ref());
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut axis = 0;
    while axis < short.len() {
        if short[axis] != long[long.len() - short.len() + axis] {
            return Err(ShapeError::mismatch(operation, left, right));
        }
        axis += 1;
    }
    Ok(Z::from_fn(|axis| long[axis]))
}

/// An operand whose shape lines up with that of `Other`, an operand or a scalar.
pub trait Aligns<Other: Argument>: IntoExpr {
    /// The shape of the higher rank.
    type Joint: Shape;
    #[doc(hidden)]
    type Left: Node<Elem = Self::Elem>;
    #[doc(hidden)]
    type Right: Node<Elem = Other::Item>;

    #[doc(hidden)]
    fn aligned(
        self,
        operation: &str,
        other: Other,
    ) -> Result<(Self::Left, Self::Right, Self::Joint), ShapeError>;
}

type Left<S, Other> = <S as Align<<Other as Argument>::Span>>::Left;
type Right<S, Other> = <S as Align<<Other as Argument>::Span>>::Right;
type RightNode<S, Other> = <Right<S, Other> as Side>::Node<
    <Other as Argument>::Tree,
    <<Other as Argument>::Span as Span>::Axes,
>;

impl<X: IntoExpr, Other: Argument> Aligns<Other> for X
where
    X::Shape: Align<Other::Span, Left: Side, Right: Side>,
{
    type Joint = <X::Shape as Align<Other::Span>>::Output;
    type Left = <Left<X::Shape, Other> as Side>::Node<X::Node, <X::Shape as Shape>::Rank>;
    type Right = RightNode<X::Shape, Other>;

    #[inline(always)]
    fn aligned(
        self,
        operation: &str,
        other: Other,
    ) -> Result<(Self::Left, Self::Right, Self::Joint), ShapeError> {
        let (left, (right, span)) = (self.lazy(), other.parts());
        let shape = common(operation, left.dims(), span.extents())?;
        Ok((Left::<X::Shape, Other>::node(left.node), Right::<X::Shape, Other>::node(right), shape))
    }
}

/// An operand or a scalar that lines up with the shape `S`, and has no more axes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operand or a scalar that fits the shape `{S}`",
    note = "borrow an array with `&`"
)]
pub trait Within<S: Shape>: Argument + Sized {
    #[doc(hidden)]
    type Spread: Node<Elem = Self::Item>;

    #[doc(hidden)]
    fn spread(tree: Self::Tree) -> Self::Spread;

    #[doc(hidden)]
    #[inline(always)]
    fn within(self, operation: &str, shape: S) -> Result<Self::Spread, ShapeError> {
        let (tree, span) = self.parts();
        common::<S>(operation, shape.dims(), span.extents())?;
        Ok(Self::spread(tree))
    }
}

#[diagnostic::on_unimplemented(
    message = "the shape `{Other}` has more axes than `{S}`, which it must fit",
    label = "too many axes"
)]
pub trait NoMoreAxes<S, Other> {}
#[diagnostic::do_not_recommend]
impl<S, Other> NoMoreAxes<S, Other> for Whole {}

impl<S: Shape, X: Argument> Within<S> for X
where
    S: Align<X::Span, Left: NoMoreAxes<S, X::Span>, Right: Side>,
{
    type Spread = RightNode<S, X>;

    #[inline(always)]
    fn spread(tree: X::Tree) -> Self::Spread {
        Right::<S, X>::node(tree)
    }
}
