//! The nodes that structural operations are made of. Their psi rules are affine maps of indices.

use core::marker::PhantomData;

use super::{Expr, Node};
use crate::{
    array::{View, ViewMut},
    element::Element,
    form::{Affine, Cache, Map, Mirror, Reindex},
    shape::{Axis, Rank, Shape},
};

/// Reads `node` at a function of the index that is one to one. It leaves no trace in the form.
#[derive(Clone, Copy)]
pub struct Remapped<N, From: Rank, To: Rank> {
    pub node: N,
    pub map: Map<From, To>,
}

impl<N: Node, From: Rank, To: Rank> Node for Remapped<N, From, To> {
    type Elem = N::Elem;
    type Form<L: Rank> = N::Form<L>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> N::Form<L> {
        self.node.psi(self.map.of(&Map::trailing(index)).index())
    }
}

/// Reads `node` at a function of the index that may reach an element many times, so a costly
/// operand is evaluated once beforehand.
#[derive(Clone, Copy)]
pub struct Reused<N, From: Rank, To: Rank> {
    pub node: N,
    pub map: Map<From, To>,
}

impl<N: Node, From: Rank, To: Rank> Node for Reused<N, From, To> {
    type Elem = N::Elem;
    type Form<L: Rank> = Reindex<L, Cache<N::Form<To>>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        Reindex {
            map: self.map.of(&Map::trailing(index)),
            form: Cache { form: self.node.form(), store: None },
        }
    }
}

/// Marks a node that runs backwards along the axis `A` of its `R`.
#[derive(Clone, Copy)]
pub struct Reversed<N, A, R>(N, PhantomData<(A, R)>);

impl<N: Node, A: Axis, R: Rank> Node for Reversed<N, A, R> {
    type Elem = N::Elem;
    type Form<L: Rank> = Mirror<N::Form<L>, A, R>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        Mirror(self.0.psi(index), PhantomData)
    }
}

/// What one-to-one psi rules apply to: an expression, or a mutable view.
pub trait Target: Sized {
    type Shape: Shape;
    type Remapped<Z: Shape>;
    type Reversed<A: Axis>;

    fn extents(&self) -> <Self::Shape as Shape>::Dims;

    /// `map` takes different indices of `shape` to different indices of `self`.
    fn remap<Z: Shape>(
        self,
        shape: Z,
        map: Map<Z::Rank, <Self::Shape as Shape>::Rank>,
    ) -> Self::Remapped<Z>;

    fn mark_reversed<A: Axis>(reversed: Self::Remapped<Self::Shape>) -> Self::Reversed<A>;
}

impl<N: Node, S: Shape> Target for Expr<N, S> {
    type Shape = S;
    type Remapped<Z: Shape> = Expr<Remapped<N, Z::Rank, S::Rank>, Z>;
    type Reversed<A: Axis> = Expr<Reversed<Remapped<N, S::Rank, S::Rank>, A, S::Rank>, S>;

    #[inline(always)]
    fn extents(&self) -> S::Dims {
        self.dims()
    }

    #[inline(always)]
    fn remap<Z: Shape>(self, shape: Z, map: Map<Z::Rank, S::Rank>) -> Self::Remapped<Z> {
        Expr { node: Remapped { node: self.node, map }, shape }
    }

    #[inline(always)]
    fn mark_reversed<A: Axis>(reversed: Self::Remapped<S>) -> Self::Reversed<A> {
        reversed.wrap(|node| Reversed(node, PhantomData))
    }
}

#[inline(always)]
fn strides<Z: Shape>(offset: Affine<Z::Rank>) -> Z::Strides {
    let mut strides = Z::Strides::default();
    strides.as_mut().copy_from_slice(offset.slopes.as_ref());
    strides
}

impl<'a, T: Element, S: Shape> Target for ViewMut<'a, T, S> {
    type Shape = S;
    type Remapped<Z: Shape> = ViewMut<'a, T, Z>;
    type Reversed<A: Axis> = Self;

    #[inline(always)]
    fn extents(&self) -> S::Dims {
        self.dims()
    }

    #[inline(always)]
    fn remap<Z: Shape>(self, shape: Z, map: Map<Z::Rank, S::Rank>) -> ViewMut<'a, T, Z> {
        let offset = map.offset(self.view().strides().as_ref());
        self.rearranged(shape, offset.offset, strides::<Z>(offset))
    }

    #[inline(always)]
    fn mark_reversed<A: Axis>(reversed: Self) -> Self {
        reversed
    }
}

/// A tree that only selects and rearranges the elements of one view.
#[diagnostic::on_unimplemented(
    message = "this expression does not lie in memory, so it has no view",
    note = "`eval()` it first"
)]
pub trait InMemory<'a>: Node {
    type Source: Shape;

    /// The view, and the offset in it that `index` reads.
    fn locate<L: Rank>(
        self,
        index: &[Affine<L>],
    ) -> (View<'a, Self::Elem, Self::Source>, Affine<L>);
}

impl<'a, T: Element, S: Shape> InMemory<'a> for View<'a, T, S> {
    type Source = S;

    #[inline(always)]
    fn locate<L: Rank>(self, index: &[Affine<L>]) -> (Self, Affine<L>) {
        (self, self.psi(index).offset)
    }
}

impl<'a, N: InMemory<'a>, A: Axis, R: Rank> InMemory<'a> for Reversed<N, A, R> {
    type Source = N::Source;

    #[inline(always)]
    fn locate<L: Rank>(self, index: &[Affine<L>]) -> (View<'a, N::Elem, N::Source>, Affine<L>) {
        self.0.locate(index)
    }
}

macro_rules! in_memory {
    ($($node:ident)*) => {$(
        impl<'a, N: InMemory<'a>, From: Rank, To: Rank> InMemory<'a> for $node<N, From, To> {
            type Source = N::Source;

            #[inline(always)]
            fn locate<L: Rank>(self, index: &[Affine<L>]) -> (View<'a, N::Elem, N::Source>, Affine<L>) {
                self.node.locate(self.map.of(&Map::trailing(index)).index())
            }
        }
    )*};
}
in_memory!(Remapped Reused);

impl<N: Node, S: Shape> Expr<N, S> {
    /// An expression that only selects and rearranges an array, as a strided view of that array.
    ///
    /// ```
    /// use psiray::prelude::*;
    ///
    /// let m = array![[1, 2, 3], [4, 5, 6]];
    /// let view = m.t().rev().step(2).view();
    /// assert_eq!(view.strides(), [-2, 3]);
    /// assert_eq!(view[[0, 1]], 6);
    /// ```
    #[inline(always)]
    pub fn view<'a>(self) -> View<'a, N::Elem, S>
    where
        N: InMemory<'a>,
    {
        let (view, offset) = self.node.locate(Map::<S::Rank, S::Rank>::identity().index());
        view.rearranged(self.shape, offset.offset, strides::<S>(offset))
    }
}
