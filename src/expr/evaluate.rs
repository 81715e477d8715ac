//! Running an expression.

use super::{Along, Argument, Expr, IntoExpr, Node, Rhs, operand::Sealed};
#[cfg(feature = "alloc")]
use crate::{Array, ShapeError, shape::OrPanic};
use crate::{
    array::{Fixed, Inline},
    element::Element,
    eval,
    shape::{AxisSet, Shape},
};
#[cfg(feature = "std")]
use crate::{element::Scalar, form::program::Program};

/// An expression that may be evaluated, assigned or reduced on several threads.
#[derive(Clone, Copy)]
#[must_use = "`par` computes nothing until it is evaluated, assigned or reduced"]
pub struct Par<N, S>(Expr<N, S>);

/// Proof that a call comes from this crate, which adds only `Sync` nodes to a [`Par`].
pub struct Internal(pub(super) ());

/// An operand, or one after [`par`](Evaluate::par).
pub trait Runnable: Sized + Private {
    /// The element type.
    type Elem: Element;
    /// The shape.
    type Shape: Shape;
    /// The tree.
    type Node: Node<Elem = Self::Elem>;
    /// What a lazy operation on it returns: an [`Expr`] or a [`Par`].
    type Then<N: Node, Z: Shape>;
    #[doc(hidden)]
    const PARALLEL: bool;

    #[doc(hidden)]
    fn expression(self) -> Expr<Self::Node, Self::Shape>;

    #[doc(hidden)]
    fn followed_by<N: Node, Z: Shape>(result: Expr<N, Z>, _: Internal) -> Self::Then<N, Z>;
}

pub trait Private {}
impl<X: IntoExpr> Private for X {}
impl<N, S> Private for Par<N, S> {}

impl<X: IntoExpr> Runnable for X {
    type Elem = X::Elem;
    type Shape = X::Shape;
    type Node = X::Node;
    type Then<N: Node, Z: Shape> = Expr<N, Z>;
    const PARALLEL: bool = false;

    #[inline(always)]
    fn expression(self) -> Expr<X::Node, X::Shape> {
        self.lazy()
    }

    #[inline(always)]
    fn followed_by<N: Node, Z: Shape>(result: Expr<N, Z>, _: Internal) -> Expr<N, Z> {
        result
    }
}

impl<Tree: Node, S: Shape> Runnable for Par<Tree, S> {
    type Elem = Tree::Elem;
    type Shape = S;
    type Node = Tree;
    type Then<N: Node, Z: Shape> = Par<N, Z>;
    const PARALLEL: bool = true;

    #[inline(always)]
    fn expression(self) -> Expr<Tree, S> {
        self.0
    }

    #[inline(always)]
    fn followed_by<N: Node, Z: Shape>(result: Expr<N, Z>, _: Internal) -> Par<N, Z> {
        Par(result)
    }
}

impl<N: Node, S: Shape> Par<N, S> {
    /// Aims a reduction at an axis or axes, as [`along`](super::Transpose::along) does.
    #[inline(always)]
    pub fn along<A: AxisSet<S>>(self, _axes: A) -> Along<Self, A> {
        Along::new(self)
    }
}

impl<N, S> Sealed for Par<N, S> {}
#[diagnostic::do_not_recommend]
impl<N: Node, S: Shape, T> Rhs<T> for Par<N, S> {}

#[diagnostic::do_not_recommend]
impl<N: Node, S: Shape> Argument for Par<N, S> {
    type Item = N::Elem;
    type Span = S;
    type Tree = N;
    const PARALLEL: bool = true;

    #[inline(always)]
    fn parts(self) -> (N, S) {
        (self.0.node, self.0.shape)
    }
}

/// The ways to run an expression, other than to assign or reduce it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an expression, a view or a borrowed array",
    note = "`eval()` and reductions such as `sum()` give values; with `along`, a reduction stays lazy"
)]
pub trait Evaluate: Runnable {
    /// Computes every element into a new array.
    ///
    /// # Panics
    /// If the result is too large for memory.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    #[track_caller]
    #[must_use]
    fn eval(self) -> Array<Self::Elem, Self::Shape> {
        self.try_eval().or_panic()
    }

    /// [`eval`](Self::eval), with an error in place of the panic.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn try_eval(self) -> Result<Array<Self::Elem, Self::Shape>, ShapeError> {
        let Expr { node, shape } = self.expression();
        eval::to_array(node.form(), shape, Self::PARALLEL)
    }

    /// Computes every element into a vector, in row-major order.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[1, 2], [3, 4]].t().to_vec(), vec![1, 3, 2, 4]);
    /// ```
    ///
    /// # Panics
    /// If the result is too large for memory.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    #[track_caller]
    #[must_use]
    fn to_vec(self) -> alloc::vec::Vec<Self::Elem> {
        self.eval().into_vec()
    }

    /// Computes every element into an [`Inline`] array, with no allocation.
    #[inline(always)]
    #[must_use]
    fn eval_inline(self) -> Inline<Self::Elem, Self::Shape>
    where
        Self::Shape: Fixed,
    {
        let Expr { node, shape } = self.expression();
        eval::to_inline(node.form(), shape, Self::PARALLEL)
    }

    /// The one element of an operand of rank 0.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let v = array![1, 2, 3];
    /// assert_eq!(v.inner(&v).value(), 14);
    /// ```
    #[inline(always)]
    #[must_use]
    fn value(self) -> Self::Elem
    where
        Self: Runnable<Shape = ()>,
    {
        eval::value(self.expression().node.form(), Self::PARALLEL)
    }

    /// Lets the evaluation, assignment or reduction that follows use rayon's threads. Small work
    /// stays on this thread, and no result depends on the number of threads.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let x = Array::from_fn([1 << 20], |[i]| i as f32);
    /// assert_eq!(x.sqrt().par().sum(), x.sqrt().sum());
    /// ```
    #[inline(always)]
    fn par(self) -> Par<Self::Node, Self::Shape>
    where
        Self::Node: Sync,
    {
        Par(self.expression())
    }

    /// The loops that the expression reduces to, with the kernels chosen and anything staged. The
    /// program prints itself, and is plain data for other back ends.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let b = array![1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
    /// let program = b.rev().drop(n!(3)).take(n!(4)).explain();
    /// assert!(program.to_string().contains("a[i] = b[6 - i]"));
    /// ```
    #[cfg(feature = "std")]
    #[must_use]
    fn explain(self) -> Program {
        lower(self.expression(), false).0
    }

    /// The program of [`explain`](Self::explain), and copies of its inputs to
    /// [run](Program::run) it on.
    #[cfg(feature = "std")]
    #[must_use]
    fn lower(self) -> (Program, std::vec::Vec<std::vec::Vec<Scalar>>) {
        lower(self.expression(), true)
    }
}

impl<X: Runnable> Evaluate for X {}

#[cfg(feature = "alloc")]
impl<N: Node, S: Shape> Expr<N, S> {
    /// Calls `read` on the elements in row-major order, which are computed unless they lie so already.
    #[inline]
    pub(crate) fn with_elements<R>(
        self,
        parallel: bool,
        read: impl FnOnce(&[N::Elem]) -> R,
    ) -> Result<R, ShapeError> {
        if let Some(elements) = self.node.stored() {
            return Ok(read(elements));
        }
        Ok(read(eval::to_array(self.node.form(), self.shape, parallel)?.as_slice()))
    }
}

/// Evaluates the expression, and prints the result as an [`Array`].
///
/// ```
/// # use psiray::prelude::*;
/// assert_eq!(format!("{}", &array![1, 2, 3] * 2), "[2 4 6]");
/// ```
#[cfg(feature = "alloc")]
impl<N: Node<Elem: core::fmt::Display> + Clone, S: Shape> core::fmt::Display for Expr<N, S> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.eval().fmt(f)
    }
}

#[cfg(feature = "std")]
fn lower<N: Node, S: Shape>(
    operand: Expr<N, S>,
    with_values: bool,
) -> (Program, std::vec::Vec<std::vec::Vec<Scalar>>) {
    let dims = operand.dims();
    eval::lower(operand.node.form::<S::Rank>(), dims.as_ref(), with_values)
}
