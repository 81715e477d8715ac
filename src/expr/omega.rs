//! MoA's Omega: an array function applied to each cell of its operands.

use core::{
    marker::PhantomData,
    sync::atomic::{AtomicUsize, Ordering},
};

use super::{Argument, Constant, Expr, IntoExpr, Node, aim::RankOf, align::common, operand::Span};
use crate::{
    ShapeError,
    eval::watch_reads,
    form::{self, Affine, Cache, Cells, Map, Reindex, Visit},
    shape::{
        Const, Rank, Shape, checked_size,
        rules::{Align, Concat, Split},
    },
};

/// One cell of `node`, which has `Full` axes: what the function of an `omega` is given.
#[derive(Clone, Copy)]
pub struct Cell<N, Inner: Rank, Full: Rank> {
    node: N,
    map: Map<Inner, Full>,
    dims: Full::Each<usize>,
    id: usize,
    operand: usize,
    visit: Visit,
}

impl<N: Node, Inner: Rank, Full: Rank> Node for Cell<N, Inner, Full> {
    type Elem = N::Elem;
    type Form<L: Rank> = form::Cell<L, N::Form<Full>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        let Self { node, map, dims, id, operand, visit } = self;
        let form = Reindex {
            map: map.of(&Map::trailing(index)),
            form: Cache { form: node.form(), store: None },
        };
        form::Cell { id, visit, operand, dims, frame_rank: Full::N - Inner::N, form }
    }
}

/// An operand of shape `S`, seen as cells of shape `C`.
#[derive(Clone, Copy)]
pub struct Framed<N, S, C>(Expr<N, S>, PhantomData<C>);

type CellOf<N, S, C> = Expr<Cell<N, RankOf<C>, RankOf<S>>, C>;

impl<N: Node + Clone, S: Shape, C: Shape> Framed<N, S, C> {
    const FRAME: usize = S::RANK - C::RANK;

    /// A frame of lower rank meets the trailing coordinates of `index`.
    #[inline(always)]
    fn cell(&self, index: &[isize], id: usize, operand: usize, visit: Visit) -> CellOf<N, S, C> {
        let (index, dims) =
            (&index[index.len() - Self::FRAME..], S::Rank::copied(self.0.dims().as_ref()));
        let map = Map::new(|k| {
            if k < Self::FRAME {
                Affine::default() + index[k]
            } else {
                Affine::of_loop(k - Self::FRAME)
            }
        });
        Expr {
            node: Cell { node: self.0.node.clone(), map, dims, id, operand, visit },
            shape: C::computed(|k| dims[Self::FRAME + k]),
        }
    }

    #[inline(always)]
    fn frame<Frame: Shape>(&self) -> Frame {
        Frame::computed(|k| self.0.dims()[k])
    }

    #[inline(always)]
    fn whole(&self) -> (N::Form<S::Rank>, <S::Rank as Rank>::Each<usize>) {
        (self.0.node.clone().form(), S::Rank::copied(self.0.dims().as_ref()))
    }
}

/// A function of two cells, or of one and nothing.
pub trait CellFunction<X, Y> {
    type Output: Argument;

    fn call(&self, left: X, right: Y) -> Self::Output;
}

#[derive(Clone, Copy)]
pub struct OfOne<F>(F);

impl<X, Y, Output: Argument, F: Fn(X) -> Output> CellFunction<X, Y> for OfOne<F> {
    type Output = Output;

    #[inline(always)]
    fn call(&self, left: X, _: Y) -> Output {
        self.0(left)
    }
}

#[derive(Clone, Copy)]
pub struct OfTwo<F>(F);

impl<X, Y, Output: Argument, F: Fn(X, Y) -> Output> CellFunction<X, Y> for OfTwo<F> {
    type Output = Output;

    #[inline(always)]
    fn call(&self, left: X, right: Y) -> Output {
        self.0(left, right)
    }
}

/// `function` on the cells of two operands. Every result must have the shape `result`.
#[derive(Clone, Copy)]
pub struct Mapping<F, A, B, Z> {
    function: F,
    left: A,
    right: B,
    id: usize,
    result: Z,
}

impl<F, A: Node + Clone, SA: Shape, CA: Shape, B: Node + Clone, SB: Shape, CB: Shape, Z: Shape>
    Mapping<F, Framed<A, SA, CA>, Framed<B, SB, CB>, Z>
where
    F: CellFunction<CellOf<A, SA, CA>, CellOf<B, SB, CB>>,
{
    #[inline(always)]
    fn call(&self, index: &[isize], visit: Visit) -> F::Output {
        self.function.call(
            self.left.cell(index, self.id, 0, visit),
            self.right.cell(index, self.id, 1, visit),
        )
    }
}

impl<F, A: Node + Clone, SA: Shape, CA: Shape, B: Node + Clone, SB: Shape, CB: Shape, Z: Shape>
    Cells for Mapping<F, Framed<A, SA, CA>, Framed<B, SB, CB>, Z>
where
    F: CellFunction<CellOf<A, SA, CA>, CellOf<B, SB, CB>>,
{
    type Result = <<F::Output as Argument>::Tree as Node>::Form<Z::Rank>;
    type Left = A::Form<SA::Rank>;
    type Right = B::Form<SB::Rank>;

    #[inline(always)]
    fn result(&self, index: &[isize], visit: Visit) -> Self::Result {
        let (tree, span) = self.call(index, visit).parts();
        if span.extents().as_ref() != self.result.dims().as_ref() {
            ShapeError::pair(
                "omega",
                self.result.dims(),
                span.extents(),
                "are both results of the function",
            )
            .raise();
        }
        tree.form()
    }

    #[inline(always)]
    fn left(&self) -> (Self::Left, <SA::Rank as Rank>::Each<usize>) {
        self.left.whole()
    }

    #[inline(always)]
    fn right(&self) -> (Self::Right, <SB::Rank as Rank>::Each<usize>) {
        self.right.whole()
    }
}

/// The results of `cells`, side by side, with `R` axes in all.
#[derive(Clone, Copy)]
pub struct PerCell<C, R: Rank> {
    cells: C,
    id: usize,
    dims: R::Each<usize>,
    eager: bool,
    recurs: [bool; 2],
}

impl<C: Cells<Result: crate::eval::Run, Left: crate::eval::Run, Right: crate::eval::Run>, R: Rank>
    Node for PerCell<C, R>
{
    type Elem = <C::Result as form::Form>::Elem;
    type Form<L: Rank> = Reindex<L, form::Omega<C, R>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        let Self { cells, id, dims, eager, recurs } = self;
        let form = form::Omega {
            cells,
            id,
            dims,
            eager,
            recurs,
            operands: [core::ptr::null_mut(); 2],
            store: None,
            sample: None,
        };
        Reindex { map: Map::trailing(index), form }
    }
}

type Celled<X, K> = Framed<
    <X as IntoExpr>::Node,
    <X as IntoExpr>::Shape,
    <<X as IntoExpr>::Shape as Split<K>>::Cell,
>;
/// A cell of the operand `X` with `K` axes.
pub type CellExpr<X, K> = CellOf<
    <X as IntoExpr>::Node,
    <X as IntoExpr>::Shape,
    <<X as IntoExpr>::Shape as Split<K>>::Cell,
>;
type FrameOf<X, K> = <<X as IntoExpr>::Shape as Split<K>>::Frame;
type Frames<X, K, Y, J> = <FrameOf<X, K> as Align<FrameOf<Y, J>>>::Output;
type Alone<Output> = <<Output as Argument>::Span as Span>::Alone;
type Both<Frame, Output> = <Frame as Concat<Alone<Output>>>::Output;
type Results<F, A, B, Frame, Output> = Expr<
    PerCell<Mapping<F, A, B, Alone<Output>>, RankOf<Both<Frame, Output>>>,
    Both<Frame, Output>,
>;
type Nothing = Framed<Constant<()>, (), ()>;

#[inline(always)]
#[allow(clippy::type_complexity, reason = "the node")]
fn per_cell<
    F,
    A: Node + Clone,
    SA: Shape,
    CA: Shape,
    B: Node + Clone,
    SB: Shape,
    CB: Shape,
    Frame,
>(
    function: F,
    left: Framed<A, SA, CA>,
    right: Framed<B, SB, CB>,
    frame: Frame,
) -> Result<Results<F, Framed<A, SA, CA>, Framed<B, SB, CB>, Frame, F::Output>, ShapeError>
where
    F: CellFunction<CellOf<A, SA, CA>, CellOf<B, SB, CB>>,
    Frame: Shape + Concat<Alone<F::Output>>,
{
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let id = MADE.fetch_add(1, Ordering::Relaxed);
    let mut cells = Mapping { function, left, right, id, result: Alone::<F::Output>::default() };
    let (frame, mut eager) = (frame.dims(), false);
    let absent = frame.as_ref().contains(&0);
    if !absent || Alone::<F::Output>::KNOWN_SIZE.is_none() {
        let visit = if absent { Visit::Absent } else { Visit::Sample };
        let (span, read) =
            watch_reads(id, || cells.call(Frame::Rank::splat(0).as_ref(), visit).parts().1);
        (cells.result, eager) = (Shape::computed(|k| span.extents().as_ref()[k]), read);
    }
    let result = cells.result.dims();
    let shape: Both<Frame, F::Output> =
        Shape::computed(|k| if k < Frame::RANK { frame[k] } else { result[k - Frame::RANK] });
    checked_size("omega", shape.dims())?;
    let recurs = [SA::RANK - CA::RANK < Frame::RANK, SB::RANK - CB::RANK < Frame::RANK];
    Ok(Expr {
        node: PerCell {
            cells,
            id,
            dims: RankOf::<Both<Frame, F::Output>>::copied(shape.dims().as_ref()),
            eager,
            recurs,
        },
        shape,
    })
}

/// MoA's Omega, which is APL's rank operator: an operand is seen as a *frame* of *cells*, each
/// holding its last few axes, and a function is applied to every cell.
///
/// The function returns an expression or a scalar, of one shape for all cells; the result has the
/// frame's axes and then those. An expression is fused with whatever reads the result, and is
/// lowered with it. A function that reads its cell at once, as `sum()` without `along` does, is
/// called once for each cell beforehand, and is opaque to `explain()`.
///
/// The function is called once more, on the first cell, to find the shape. If the frame is empty
/// and that shape is not constant, it must not read that cell.
pub trait Omega: IntoExpr<Node: Clone> {
    checked! {
        /// Applies `function` to each cell of `rank` axes. Panics if the result is too large.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1, 2, 3], [4, 5, 6]];
        /// let tables = m.omega(n!(1), |row| row.take(n!(2)).outer(row));
        /// assert_eq!(tables.psi([1]).eval(), array![[16, 20, 24], [20, 25, 30]]);
        /// assert_eq!(m.omega(n!(1), |row| row - row.sum()).eval(), array![[-5, -4, -3], [-11, -10, -9]]);
        /// ```
        fn omega, try_omega[const K: usize, Output: Argument, F: Fn(CellExpr<Self, Const<K>>) -> Output](self, _rank: Const<K>, function: F)
            -> Results<OfOne<F>, Celled<Self, Const<K>>, Nothing, FrameOf<Self, Const<K>>, Output>
        where [Self::Shape: Split<Const<K>, Frame: Concat<Alone<Output>>>] {
            let cells: Celled<Self, Const<K>> = Framed(self.lazy(), PhantomData);
            let (nothing, frame): (Nothing, FrameOf<Self, Const<K>>) = (Framed(Expr { node: Constant(()), shape: () }, PhantomData), cells.frame());
            per_cell(OfOne(function), cells, nothing, frame)
        }

        /// Applies `function` to each two cells, of the `ranks` given, of this operand and `other`.
        /// The frames line up as the operands of `+` do, or this panics.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let v = array![1, 2, 3];
        /// let circulant = iota(3).omega_with(&v, (n!(0), n!(1)), |count, row| row.rotate(count));
        /// assert_eq!(circulant.eval(), array![[1, 2, 3], [2, 3, 1], [3, 1, 2]]);
        /// ```
        fn omega_with, try_omega_with[
            const K: usize, const J: usize, Y: IntoExpr<Node: Clone, Shape: Split<Const<J>>>, Output: Argument,
            F: Fn(CellExpr<Self, Const<K>>, CellExpr<Y, Const<J>>) -> Output
        ](self, other: Y, _ranks: (Const<K>, Const<J>), function: F)
            -> Results<OfTwo<F>, Celled<Self, Const<K>>, Celled<Y, Const<J>>, Frames<Self, Const<K>, Y, Const<J>>, Output>
        where [Self::Shape: Split<Const<K>, Frame: Align<FrameOf<Y, Const<J>>, Output: Concat<Alone<Output>>>>] {
            let left: Celled<Self, Const<K>> = Framed(self.lazy(), PhantomData);
            let right: Celled<Y, Const<J>> = Framed(other.lazy(), PhantomData);
            let frames = (left.frame::<FrameOf<Self, Const<K>>>().dims(), right.frame::<FrameOf<Y, Const<J>>>().dims());
            let frame = common::<Frames<Self, Const<K>, Y, Const<J>>>("omega", frames.0, frames.1)
                .map_err(|_| ShapeError::pair("omega", left.0.dims(), right.0.dims(), "have frames that do not match"))?;
            per_cell(OfTwo(function), left, right, frame)
        }
    }
}

impl<X: IntoExpr<Node: Clone>> Omega for X {}
