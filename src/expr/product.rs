//! Products. All are one loop nest: each operand is read at an affine map of the loops, and the
//! products are summed over those that the result lacks.

use core::marker::PhantomData;

use super::{
    Elementwise, Expr, IntoExpr, Mapped, Node, Transpose,
    aim::RankOf,
    remap::{Remapped, Reused},
    reshape::{Reshaped, reshaped},
};
use crate::{
    ShapeError,
    element::{Binary, Number, PlusTimes, Semiring, ops},
    form::{Affine, Chain, Form, Kernels, KnownExtents, Map, Product, Reduce, Reindex, Zip},
    shape::{
        Axes, Rank, Shape, checked_size,
        rules::{Concat, Inner, KhatriRao, Kron, MatMul, SwapLast},
    },
};

/// The sum of products of `left` and `right` over their loops after the first `Kept`.
#[derive(Clone, Copy)]
pub struct Contracted<Pair, A, B, Kept, All: Rank, Uses> {
    pair: Pair,
    left: A,
    right: B,
    depths: All::Each<usize>,
    kinds: PhantomData<(Kept, Uses)>,
}

impl<Pair, A: Node, B: Node, Kept: Rank, All: Rank, Uses: Kernels> Node
    for Contracted<Pair, A, B, Kept, All, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
{
    type Elem = Pair::Output;
    type Form<L: Rank> = Reindex<L, Chain<Product<Pair, A::Form<All>, B::Form<All>, Kept, Uses>>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        let terms =
            Zip { operation: self.pair.mul(), left: self.left.form(), right: self.right.form() };
        let sum = Reduce::new(self.pair.add(), terms, self.depths);
        let product = Product { pair: self.pair, sum, store: None, uses: PhantomData };
        Reindex { map: Map::trailing(index), form: Chain { product, reordered: None } }
    }
}

/// `depths` are the extents of the loops that follow the axes of `shape`.
#[inline(always)]
#[allow(clippy::type_complexity, reason = "the node")]
pub(crate) fn contracted<Pair, A, B, All: Rank, Uses, Z: Shape>(
    operation: &str,
    pair: Pair,
    (left, right): (A, B),
    shape: Z,
    depths: &[usize],
) -> Result<Expr<Contracted<Pair, A, B, Z::Rank, All, Uses>, Z>, ShapeError> {
    checked_size(operation, shape.dims())?;
    let depths = All::each(|k| if k < Z::RANK { 1 } else { depths[k - Z::RANK] });
    Ok(Expr { node: Contracted { pair, left, right, depths, kinds: PhantomData }, shape })
}

/// The kernels for operands of the ranks `Left` and `Right`, where the left is the tree `A`.
#[derive(Clone, Copy)]
pub struct Usual<Left, Right, A, Extents>(PhantomData<(Left, Right, A, Extents)>);

impl<Left: Rank, Right: Rank, A: Node, Extents: KnownExtents> Kernels
    for Usual<Left, Right, A, Extents>
{
    const PRODUCT: bool = Left::N > 1 && Right::N > 1;
    const FILTER: bool = <A::Form<Left> as Form>::REUSES;
    type Extents = Extents;
}

type NodeOf<X> = <X as IntoExpr>::Node;
type ShapeOf<X> = <X as IntoExpr>::Shape;
type Read<X, Loops> = Reused<NodeOf<X>, Loops, RankOf<ShapeOf<X>>>;
type Next<Z> = <RankOf<Z> as Rank>::Next;
/// A product of the operands `X` and `Y` over one axis, of shape `Z`.
pub type Multiplied<Pair, X, Y, Z> = Expr<
    Contracted<
        Pair,
        Read<X, Next<Z>>,
        Read<Y, Next<Z>>,
        RankOf<Z>,
        Next<Z>,
        Usual<RankOf<ShapeOf<X>>, RankOf<ShapeOf<Y>>, NodeOf<X>, (ShapeOf<X>, ShapeOf<Y>)>,
    >,
    Z,
>;
type Table<Operation, X, Y, Loops> = Zip<Operation, Read<X, Loops>, Read<Y, Loops>>;
type Both<X, Y> = <ShapeOf<X> as Concat<ShapeOf<Y>>>::Output;
type Outer<Operation, X, Y> = Expr<Table<Operation, X, Y, RankOf<Both<X, Y>>>, Both<X, Y>>;
type Doubled<X> = <RankOf<ShapeOf<X>> as Rank>::Plus<RankOf<ShapeOf<X>>>;
type Merged<X, Y, Loops, Z> = Expr<Reshaped<Table<ops::Times, X, Y, Loops>, RankOf<Z>, Loops>, Z>;
type Adjoint<X> = Expr<
    Mapped<ops::Conj, Remapped<NodeOf<X>, RankOf<ShapeOf<X>>, RankOf<ShapeOf<X>>>>,
    <ShapeOf<X> as SwapLast>::Output,
>;

/// `operand` with each of its axes moved by the loop that `loop_of` names.
#[inline(always)]
pub(crate) fn read<N, S: Shape, Loops: Rank>(
    operand: Expr<N, S>,
    loop_of: impl Fn(usize) -> usize,
) -> Reused<N, Loops, S::Rank> {
    Reused { node: operand.node, map: Map::new(|axis| Affine::of_loop(loop_of(axis))) }
}

/// Products of two operands. Each panics if the extents that meet are not equal, or the result is
/// too large for a shape.
pub trait Products: IntoExpr {
    /// The adjoint: conjugated, with the last two axes exchanged.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let z = array![[Complex::new(0, 1), Complex::new(2, 0)]];
    /// assert_eq!(z.h().eval(), array![[Complex::new(0, -1)], [Complex::new(2, 0)]]);
    /// ```
    #[inline(always)]
    fn h(self) -> Adjoint<Self>
    where
        Self::Elem: Number,
        Self::Shape: SwapLast,
    {
        self.lazy().mt().conj()
    }

    checked! {
        /// The product of every element with every one of `other`. The shapes are concatenated.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![1, 2].outer(&array![3, 4, 5]).eval(), array![[3, 4, 5], [6, 8, 10]]);
        /// ```
        fn outer, try_outer[Y: IntoExpr](self, other: Y) -> Outer<ops::Times, Self, Y>
        where [Self::Shape: Concat<Y::Shape>, ops::Times: Binary<Self::Elem, Y::Elem>] {
            self.try_outer_with(ops::Times, other)
        }

        /// [`outer`](Self::outer) with any operation in place of `*`.
        ///
        /// ```
        /// # use psiray::{element::ops::Equal, prelude::*};
        /// let identity = iota(2).outer_with(Equal, iota(2)).cast::<f32>();
        /// assert_eq!(identity.eval(), array![[1.0, 0.0], [0.0, 1.0]]);
        /// ```
        fn outer_with, try_outer_with[Operation, Y: IntoExpr](self, operation: Operation, other: Y) -> Outer<Operation, Self, Y>
        where [Self::Shape: Concat<Y::Shape>, Operation: Binary<Self::Elem, Y::Elem>] {
            let (left, right, rank) = (self.lazy(), other.lazy(), Self::Shape::RANK);
            let (a, b) = (left.dims(), right.dims());
            let shape: Both<Self, Y> = Shape::computed(|k| if k < rank { a[k] } else { b[k - rank] });
            checked_size("outer", shape.dims())?;
            Ok(Expr { node: Zip { operation, left: read(left, |k| k), right: read(right, |k| rank + k) }, shape })
        }

        /// Sums of products over the last axis here and the first of `other`: NumPy's
        /// `tensordot(a, b, 1)`. It never conjugates. 8- and 16-bit integers sum to 64 bits.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1, 2], [3, 4]];
        /// assert_eq!(m.inner(&m).eval(), array![[7, 10], [15, 22]]);
        /// assert_eq!(m.inner(&array![1, 10]).eval(), array![21, 43]);
        /// ```
        #[doc(alias = "dot", alias = "tensordot")]
        fn inner, try_inner[Y: IntoExpr](self, other: Y) -> Multiplied<PlusTimes, Self, Y, <Self::Shape as Inner<Y::Shape>>::Output>
        where [Self::Shape: Inner<Y::Shape>, PlusTimes: Semiring<Self::Elem, Y::Elem>] {
            self.try_inner_with(PlusTimes, other)
        }

        /// [`inner`](Self::inner) with another pair of operations: any [`Semiring`].
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let one_hop = array![[0.0, 1.0, 9.0], [9.0, 0.0, 1.0], [9.0, 9.0, 0.0]];
        /// assert_eq!(one_hop.inner_with(MinPlus, &one_hop).psi([0, 2]).value(), 2.0);
        /// ```
        fn inner_with, try_inner_with[Pair, Y: IntoExpr](self, pair: Pair, other: Y) -> Multiplied<Pair, Self, Y, <Self::Shape as Inner<Y::Shape>>::Output>
        where [Self::Shape: Inner<Y::Shape>, Pair: Semiring<Self::Elem, Y::Elem>] {
            let (left, right) = (self.lazy(), other.lazy());
            let (a, b, last) = (left.dims(), right.dims(), Self::Shape::RANK - 1);
            if a[last] != b[0] {
                return Err(ShapeError::mismatch("inner", a, b));
            }
            let term = last + Y::Shape::RANK - 1;
            let operands = (read(left, |k| if k == last { term } else { k }), read(right, |k| if k == 0 { term } else { last + k - 1 }));
            contracted("inner", pair, operands, Shape::computed(|k| if k < last { a[k] } else { b[k - last + 1] }), &[b[0]])
        }

        /// NumPy's `matmul`: products of the matrices in the last two axes. Leading axes are
        /// batches, and line up as the operands of `+` do.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let batch = array![[[1, 0], [0, 1]], [[0, 1], [1, 0]]];
        /// assert_eq!(batch.matmul(&array![[1], [2]]).eval(), array![[[1], [2]], [[2], [1]]]);
        /// ```
        fn matmul, try_matmul[Y: IntoExpr](self, other: Y) -> Multiplied<PlusTimes, Self, Y, <Self::Shape as MatMul<Y::Shape>>::Output>
        where [Self::Shape: MatMul<Y::Shape>, PlusTimes: Semiring<Self::Elem, Y::Elem>] {
            let (left, right) = (self.lazy(), other.lazy());
            let (a, b, ranks) = (left.dims(), right.dims(), [Self::Shape::RANK, Y::Shape::RANK]);
            let [own, others] = ranks.map(|rank| rank.saturating_sub(2));
            let [rows, cols] = ranks.map(|rank| usize::from(rank > 1));
            let batch = Ord::max(own, others);
            let (depth, term) = (a[ranks[0] - 1], batch + rows + cols);
            if depth != b[others] || (1..=Ord::min(own, others)).any(|back| a[own - back] != b[others - back]) {
                return Err(ShapeError::mismatch("matmul", a, b));
            }
            let shape = Shape::computed(|k| match k {
                _ if k >= batch + rows => b[ranks[1] - 1],
                _ if k + own >= batch => a[k + own - batch],
                _ => b[k],
            });
            let left = read(left, |k| if k + 1 == ranks[0] { term } else { batch - own + k });
            let right = read(right, |k| if k < others { batch - others + k } else if k == others { term } else { term - 1 });
            contracted("matmul", PlusTimes, (left, right), shape, &[depth])
        }

        /// The Kronecker product: `outer`, with each axis then merged with the same one of `other`.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![[1, 2]].kron(&array![[1], [10]]).eval(), array![[1, 2], [10, 20]]);
        /// ```
        fn kron, try_kron[Y: IntoExpr](self, other: Y) -> Merged<Self, Y, Doubled<Self>, <Self::Shape as Kron<Y::Shape>>::Output>
        where [Self::Shape: Kron<Y::Shape>, ops::Times: Binary<Self::Elem, Y::Elem>] {
            let (left, right) = (self.lazy(), other.lazy());
            let (a, b) = (left.dims(), right.dims());
            let dims = Doubled::<Self>::each(|k| if k % 2 == 0 { a[k / 2] } else { b[k / 2] });
            checked_size("kron", dims)?;
            let table = Zip { operation: ops::Times, left: read(left, |k| 2 * k), right: read(right, |k| 2 * k + 1) };
            Ok(reshaped(table, dims.as_ref(), Shape::computed(|k| a[k] * b[k])))
        }

        /// The Kronecker product of each column with the same column of `other`.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let (a, b) = (array![[1, 2]], array![[1, 1], [10, 100]]);
        /// assert_eq!(a.khatri_rao(&b).eval(), array![[1, 2], [10, 200]]);
        /// ```
        fn khatri_rao, try_khatri_rao[Y: IntoExpr](self, other: Y) -> Merged<Self, Y, Axes<3>, <Self::Shape as KhatriRao<Y::Shape>>::Output>
        where [Self::Shape: KhatriRao<Y::Shape>, ops::Times: Binary<Self::Elem, Y::Elem>] {
            let (left, right) = (self.lazy(), other.lazy());
            let (a, b) = (left.dims(), right.dims());
            if a[1] != b[1] {
                return Err(ShapeError::mismatch("khatri_rao", a, b));
            }
            checked_size("khatri_rao", [a[0], b[0], a[1]])?;
            let table = Zip { operation: ops::Times, left: read(left, |k| 2 * k), right: read(right, |k| k + 1) };
            Ok(reshaped(table, &[a[0], b[0], a[1]], Shape::computed(|k| [a[0] * b[0], a[1]][k])))
        }
    }
}

impl<X: IntoExpr> Products for X {}
