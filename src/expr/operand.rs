//! Expressions, and what may stand in them.

use core::{fmt, marker::PhantomData};

use num_complex::Complex;

#[cfg(feature = "alloc")]
use crate::Array;
use crate::{
    array::{Fixed, Inline, View, ViewMut},
    element::{Element, Real},
    eval::Run,
    form::{Affine, Load, Map, Splat},
    shape::{Axes, Rank, Shape, rules::Uniform},
};

/// The tree of an expression. Its type records every operation; write it as `impl` [`Lazy`].
pub trait Node: Sized {
    /// The element type.
    type Elem: Element;
    #[doc(hidden)]
    type Form<L: Rank>: Run<Elem = Self::Elem, Loops = L>;

    /// The psi rule: the normal form that is left when `index`, a function of some loops, is
    /// pushed down to the leaves.
    #[doc(hidden)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L>;

    /// The normal form whose loops are the node's own `R` axes.
    #[doc(hidden)]
    #[inline(always)]
    fn form<R: Rank>(self) -> Self::Form<R> {
        self.psi(Map::<R, R>::identity().index())
    }

    /// The elements, if they already lie in memory in row-major order with no gaps.
    #[doc(hidden)]
    fn stored(&self) -> Option<&[Self::Elem]> {
        None
    }
}

/// An array that has not been computed: a tree of operations, and its shape.
///
/// It borrows its operands, and is `Copy` if its closures are.
#[derive(Clone, Copy)]
#[must_use = "an expression computes nothing until it is evaluated, assigned or reduced"]
pub struct Expr<N, S> {
    pub(crate) node: N,
    pub(crate) shape: S,
}

impl<N: Node, S: Shape> Expr<N, S> {
    /// The shape, with its constants.
    #[inline(always)]
    pub fn shape(&self) -> S {
        self.shape
    }

    /// The extents, as `[usize; RANK]`.
    #[inline(always)]
    pub fn dims(&self) -> S::Dims {
        self.shape.dims()
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.dims().as_ref().iter().product()
    }

    /// Whether some extent is 0.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The same shape over another tree.
    #[inline(always)]
    pub(crate) fn wrap<Outer>(self, outer: impl FnOnce(N) -> Outer) -> Expr<Outer, S> {
        Expr { node: outer(self.node), shape: self.shape }
    }
}

impl<N: Node, S: Shape> fmt::Debug for Expr<N, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Expr").field("dims", &self.dims()).finish_non_exhaustive()
    }
}

/// Anything that operations work on: `&array`, a view or an expression.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array operand",
    note = "borrow an array with `&`; make a slice into one with `View::from`"
)]
pub trait IntoExpr: Sized {
    /// The element type.
    type Elem: Element;
    /// The shape.
    type Shape: Shape;
    /// The tree.
    type Node: Node<Elem = Self::Elem>;

    /// The operand as an [`Expr`]. Generic code calls this before an operator.
    fn lazy(self) -> Expr<Self::Node, Self::Shape>;
}

/// Any tree with elements of type `T`.
pub trait Lazy<T>: Node<Elem = T> + Copy + Sync {}
impl<N: Node + Copy + Sync> Lazy<N::Elem> for N {}

/// Any operand with elements of type `T` and the shape `S`: the bound for generic code.
///
/// ```
/// use psiray::prelude::*;
///
/// fn difference<S: Shape>(x: impl Operand<f32, S>) -> Expr<impl Lazy<f32>, S> {
///     x.rotate(1) - x
/// }
/// let v = array![1.0, 4.0, 9.0];
/// assert_eq!((difference(&v) * 2.0).eval().as_slice(), [6.0, 10.0, -16.0]);
/// assert_eq!(difference(difference(v.rev())).sum(), 0.0);
/// ```
pub trait Operand<T, S>:
    IntoExpr<Elem = T, Shape = S, Node: Lazy<T>> + Rhs<T, Item = T, Span = S, Tree: Lazy<T>> + Copy
{
    /// The shape, with its constants.
    #[inline(always)]
    fn shape(&self) -> S {
        self.lazy().shape
    }

    /// The extents, as `[usize; RANK]`.
    #[inline(always)]
    fn dims(&self) -> S::Dims
    where
        S: Shape,
    {
        self.lazy().shape.dims()
    }
}

impl<X, T, S> Operand<T, S> for X where
    X: IntoExpr<Elem = T, Shape = S, Node: Lazy<T>>
        + Rhs<T, Item = T, Span = S, Tree: Lazy<T>>
        + Copy
{
}

/// A shape, or the [`Uniform`] of a scalar.
pub trait Span: Copy {
    type Axes: Rank;
    /// The shape on its own, in which a scalar has rank 0.
    type Alone: Shape;

    fn extents(self) -> impl AsRef<[usize]> + Copy;
}

impl<S: Shape> Span for S {
    type Axes = S::Rank;
    type Alone = S;

    #[inline(always)]
    fn extents(self) -> impl AsRef<[usize]> + Copy {
        self.dims()
    }
}

impl Span for Uniform {
    type Axes = Axes<0>;
    type Alone = ();

    #[inline(always)]
    fn extents(self) -> impl AsRef<[usize]> + Copy {
        [0; 0]
    }
}

pub trait Sealed {}

/// An operand or a scalar.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither an array operand nor a scalar",
    note = "borrow an array with `&`"
)]
pub trait Argument: Sealed {
    /// The element type.
    type Item: Element;
    /// The shape, or [`Uniform`] for a scalar.
    type Span: Span;
    /// The tree.
    type Tree: Node<Elem = Self::Item>;
    #[doc(hidden)]
    const PARALLEL: bool = false;

    #[doc(hidden)]
    fn parts(self) -> (Self::Tree, Self::Span);
}

/// An [`Argument`] beside elements of type `T`, from which a literal such as `2.0` takes its type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with an array of `{T}`",
    note = "borrow an array with `&`; a scalar must have the elements' type"
)]
pub trait Rhs<T>: Argument {}

/// One value at every index.
#[derive(Clone, Copy)]
pub struct Constant<T>(pub T);

impl<T: Element> Node for Constant<T> {
    type Elem = T;
    type Form<L: Rank> = Splat<T, L>;

    #[inline(always)]
    fn psi<L: Rank>(self, _: &[Affine<L>]) -> Splat<T, L> {
        Splat(self.0, PhantomData)
    }
}

impl<T: Element> Sealed for T {}

#[diagnostic::do_not_recommend]
impl<T: Element> Argument for T {
    type Item = T;
    type Span = Uniform;
    type Tree = Constant<T>;

    #[inline(always)]
    fn parts(self) -> (Constant<T>, Uniform) {
        (Constant(self), Uniform)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element> Rhs<T> for T {}
#[diagnostic::do_not_recommend]
impl<R: Real> Rhs<Complex<R>> for R {}
#[diagnostic::do_not_recommend]
impl<R: Real> Rhs<R> for Complex<R> {}

impl<'a, T: Element, S: Shape> Node for View<'a, T, S> {
    type Elem = T;
    type Form<L: Rank> = Load<'a, T, S, L>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        Load::new(self, Map::trailing(index))
    }

    fn stored(&self) -> Option<&[T]> {
        self.to_slice()
    }
}

/// Calls `$each!([generics] type, …)` for each kind of operand.
macro_rules! for_operands {
    ($each:ident $($rest:tt)*) => {
        #[cfg(feature = "alloc")]
        $each!(['a, T: Element, S: Shape] &'a Array<T, S> $($rest)*);
        $each!(['a, T: Element, S: Fixed] &'a Inline<T, S> $($rest)*);
        $each!(['a, T: Element, S: Shape] View<'a, T, S> $($rest)*);
        $each!(['a, 'b, T: Element, S: Shape] &'a View<'b, T, S> $($rest)*);
        $each!(['a, 'b, T: Element, S: Shape] &'a ViewMut<'b, T, S> $($rest)*);
    };
}
pub(super) use for_operands;

macro_rules! argument {
    ([$($generics:tt)*] $kind:ty) => {
        impl<$($generics)*> Sealed for $kind {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*, Other> Rhs<Other> for $kind {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Argument for $kind {
            type Item = <Self as IntoExpr>::Elem;
            type Span = <Self as IntoExpr>::Shape;
            type Tree = <Self as IntoExpr>::Node;

            #[inline(always)]
            fn parts(self) -> (Self::Tree, Self::Span) {
                let Expr { node, shape } = self.lazy();
                (node, shape)
            }
        }
    };
}

macro_rules! stored {
    ([$($generics:tt)*] $kind:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoExpr for $kind {
            type Elem = T;
            type Shape = S;
            type Node = View<'a, T, S>;

            #[inline(always)]
            fn lazy(self) -> Expr<View<'a, T, S>, S> {
                Expr { node: self.view(), shape: self.shape() }
            }
        }
        argument!([$($generics)*] $kind);
    };
}
for_operands!(stored);

#[diagnostic::do_not_recommend]
impl<N: Node, S: Shape> IntoExpr for Expr<N, S> {
    type Elem = N::Elem;
    type Shape = S;
    type Node = N;

    #[inline(always)]
    fn lazy(self) -> Self {
        self
    }
}
argument!([N: Node, S: Shape] Expr<N, S>);

#[diagnostic::do_not_recommend]
impl<N: Node + Clone, S: Shape> IntoExpr for &Expr<N, S> {
    type Elem = N::Elem;
    type Shape = S;
    type Node = N;

    #[inline(always)]
    fn lazy(self) -> Expr<N, S> {
        self.clone()
    }
}
argument!(['a, N: Node + Clone, S: Shape] &'a Expr<N, S>);
#[cfg(feature = "alloc")]
argument!(['a, T: crate::element::Number, S: Shape<Dims = [usize; 2]>] &'a crate::Csr<T, S>);
