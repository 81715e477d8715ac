//! The same elements, in row-major order, under another shape.

use super::{
    Expr, IntoExpr, Node,
    aim::RankOf,
    remap::{Remapped, Reused, Target},
    rotate::Extended,
};
use crate::{
    ShapeError,
    array::ViewMut,
    element::Element,
    form::{Affine, Cyclic, Map, Point, Unravel},
    shape::{
        Axes, IntoShape, Layout, Rank, RowMajor, Shape, checked_size,
        rules::{SameSize, Size},
    },
};

/// Reads `node` at the row-major position that the index has.
#[derive(Clone, Copy)]
pub struct Reshaped<N, From: Rank, To: Rank> {
    node: N,
    strides: Point<From>,
    dims: To::Each<usize>,
}

impl<N, From: Rank, To: Rank> Reshaped<N, From, To> {
    #[inline(always)]
    pub(super) fn new(node: N, dims: &[usize], new_dims: &[usize]) -> Self {
        let mut strides = From::splat(0);
        RowMajor.strides(new_dims, strides.as_mut());
        Self { node, strides, dims: To::copied(dims) }
    }
}

impl<N: Node, From: Rank, To: Rank> Node for Reshaped<N, From, To> {
    type Elem = N::Elem;
    type Form<L: Rank> = Unravel<L, N::Form<To>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        Unravel::new(
            Map::<L, From>::trailing(index).offset(self.strides.as_ref()),
            self.node.form(),
            self.dims,
        )
    }
}

/// `node`, whose extents `dims` hold as many elements as `shape`, under that shape.
#[inline(always)]
pub(crate) fn reshaped<N, To: Rank, Z: Shape>(
    node: N,
    dims: &[usize],
    shape: Z,
) -> Expr<Reshaped<N, Z::Rank, To>, Z> {
    Expr { node: Reshaped::new(node, dims, shape.dims().as_ref()), shape }
}

/// All the elements on one axis.
#[inline(always)]
pub(crate) fn flattened<N: Node, S: Shape>(
    operand: Expr<N, S>,
) -> Expr<Reshaped<N, Axes<1>, S::Rank>, (usize,)> {
    let (dims, len) = (operand.dims(), operand.len());
    reshaped(operand.node, dims.as_ref(), (len,))
}

#[inline(always)]
fn check_sizes(
    from: impl AsRef<[usize]> + Copy,
    to: impl AsRef<[usize]> + Copy,
) -> Result<(), ShapeError> {
    if checked_size("reshape", from)? != checked_size("reshape", to)? {
        return Err(ShapeError::pair("reshape", from, to, "hold different numbers of elements"));
    }
    Ok(())
}

type Under<X, Z> =
    Expr<Reshaped<<X as IntoExpr>::Node, RankOf<Z>, RankOf<<X as IntoExpr>::Shape>>, Z>;
type Flat<X> = Reshaped<<X as IntoExpr>::Node, Axes<1>, RankOf<<X as IntoExpr>::Shape>>;
type Cycled<X, Z> = Expr<
    Reshaped<Extended<Cyclic, Reused<Flat<X>, Axes<1>, Axes<1>>, Axes<1>>, RankOf<Z>, Axes<1>>,
    Z,
>;
type Retyped<X, Z> = Expr<Remapped<<X as IntoExpr>::Node, RankOf<Z>, RankOf<Z>>, Z>;

/// Changes of shape that keep row-major order.
pub trait Reshape: IntoExpr {
    checked! {
        /// The same elements under another shape. Panics unless it holds as many.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(iota(6).reshape([2, 3]).eval(), array![[0, 1, 2], [3, 4, 5]]);
        /// ```
        fn reshape, try_reshape[Z: IntoShape](self, shape: Z) -> Under<Self, Z::Shape>
        where [Self::Shape: SameSize<Z::Shape>] {
            let (operand, shape) = (self.lazy(), shape.into_shape());
            let dims = operand.dims();
            check_sizes(dims, shape.dims())?;
            Ok(reshaped(operand.node, dims.as_ref(), shape))
        }

        /// APL's reshape: fills any shape, starting again when the elements run out. Panics if
        /// there are none to fill it with.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![1, 0, 0].reshape_cyclic([2, 2]).eval(), array![[1, 0], [0, 1]]);
        /// ```
        fn reshape_cyclic, try_reshape_cyclic[Z: IntoShape](self, shape: Z) -> Cycled<Self, Z::Shape>
        where [] {
            let (operand, shape) = (self.lazy(), shape.into_shape());
            let (len, wanted) = (operand.len(), checked_size("reshape_cyclic", shape.dims())?);
            if len == 0 && wanted > 0 {
                return Err(ShapeError::pair("reshape_cyclic", operand.dims(), shape.dims(), "differ, and the first is empty"));
            }
            let once = Reused { node: flattened(operand).node, map: Map::identity() };
            Ok(reshaped(Extended::new(once, 0, len, 0), &[wanted], shape))
        }

        /// The same array with its extents stated again, to gain constants for extents that came
        /// from data. Panics unless they are equal.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let frames = Array::<f32, _>::zeros([100, 3]);
        /// let _: Array<f32, shape![_, 3]> = frames.with_shape((100, n!(3))).eval();
        /// ```
        fn with_shape, try_with_shape[Z: IntoShape<Shape: Shape<Rank = RankOf<Self::Shape>>>](self, shape: Z) -> Retyped<Self, Z::Shape>
        where [] {
            let (operand, shape) = (self.lazy(), shape.into_shape());
            if operand.dims().as_ref() != shape.dims().as_ref() {
                return Err(ShapeError::mismatch("with_shape", operand.dims(), shape.dims()));
            }
            Ok(operand.remap(shape, Map::identity()))
        }
    }

    /// The same array with no constant extents, so that shape rules are checked at run time.
    #[inline(always)]
    fn runtime_shape(self) -> Expr<Self::Node, <Self::Shape as Shape>::Runtime> {
        let operand = self.lazy();
        let dims = operand.dims();
        Expr { node: operand.node, shape: Shape::from_fn(|k| dims[k]) }
    }

    /// All the elements on one axis.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[1, 2], [3, 4]].t().ravel().eval(), array![1, 3, 2, 4]);
    /// ```
    #[inline(always)]
    #[doc(alias = "flatten")]
    fn ravel(self) -> Under<Self, (<Self::Shape as Size>::Output,)>
    where
        Self::Shape: Size,
    {
        let flat = flattened(self.lazy());
        Expr { shape: Shape::computed(|_| flat.shape.0), node: flat.node }
    }
}

impl<X: IntoExpr> Reshape for X {}

impl<'a, T: Element, S: Shape> ViewMut<'a, T, S> {
    checked! {
        /// The same elements under another shape. Panics unless it holds as many, and they lie in
        /// row-major order with no gaps.
        pub fn reshape, try_reshape[Z: IntoShape](self, shape: Z) -> ViewMut<'a, T, Z::Shape>
        where [S: SameSize<Z::Shape>] {
            let (shape, dims, strides) = (shape.into_shape(), self.dims(), self.view().strides());
            check_sizes(dims, shape.dims())?;
            let Some(elements) = self.into_slice() else {
                return Err(ShapeError::new("reshape", format_args!("a mutable view of shape {dims:?} with strides {strides:?} is not contiguous")));
            };
            ViewMut::from_slice(shape, elements)
        }
    }
}
