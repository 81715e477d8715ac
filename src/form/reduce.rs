//! The forms of reductions and inner products, and the choice of a kernel for them.

use core::marker::PhantomData;

use super::{Form, Point, Probe, Store, Zip, unit};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Kernel, Term},
};
use crate::{
    element::{Binary, Monoid, Op, Order, Semiring},
    shape::{Rank, Shape},
};

/// Combines its operand over the loops that follow the first `R`.
pub struct Reduce<Operation, F: Form, R> {
    pub operation: Operation,
    pub form: F,
    /// The extents of the operand's loops, with 1 for the first `R`.
    pub depths: <F::Loops as Rank>::Each<usize>,
    /// The number of results that are read.
    pub results: usize,
    /// Whether threads may share the terms of one result.
    pub parallel: bool,
    pub kept: PhantomData<R>,
}

/// How a block of results is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Vectors run along the terms of one result.
    AlongTerms,
    /// Vectors run across neighbouring results.
    AcrossResults,
    /// Rows come from one operand and columns from the other; if `swapped`, rows from the right.
    Product { swapped: bool },
    /// The left operand slides under the right. `loops` are the reduced loops that slide down and
    /// across, and each row and column advances by `steps`.
    Filter { loops: [Option<usize>; 2], steps: [usize; 2] },
}

impl<Operation: Monoid<F::Elem>, F: Form, R: Rank> Reduce<Operation, F, R> {
    #[inline(always)]
    pub fn new(operation: Operation, form: F, depths: <F::Loops as Rank>::Each<usize>) -> Self {
        Self { operation, form, depths, results: 0, parallel: false, kept: PhantomData }
    }

    /// A point or step of the results as one of the operand.
    #[inline(always)]
    pub fn extend(point: Point<R>) -> Point<F::Loops> {
        F::Loops::each(|k| if k < R::N { point[k] } else { 0 })
    }

    /// The number of terms in one result.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        super::volume::<F::Loops>(self.depths)
    }

    /// Depends on no extent of the block, so that a result is the same however the work is cut.
    #[inline]
    pub fn method(&self, across: Point<R>) -> Method {
        const FEW: usize = 8;
        let far_across = self.form.probe(Self::extend(across)).far;
        let long = (R::N..F::Loops::N).filter(|&k| self.depths[k] > 1);
        let far_along = long.map(|k| self.form.probe(unit::<F::Loops>(k)).far).min();
        let better_along = match Operation::ORDER {
            Order::Written => false,
            _ => self.depth() >= 16 && far_along.is_some_and(|far| far < far_across),
        };
        let single = across.as_ref().iter().all(|&k| k == 0);
        if single || better_along || self.results < FEW && self.depth() >= 32 {
            Method::AlongTerms
        } else {
            Method::AcrossResults
        }
    }

    #[cfg(feature = "std")]
    fn lower_by(&self, method: Method, index: &[Index], lowering: &mut Lowering) -> Term {
        let kernel = match method {
            Method::AlongTerms => Kernel::ReduceAlong,
            Method::AcrossResults => Kernel::ReduceAcross,
            Method::Product { .. } => Kernel::Product,
            Method::Filter { .. } => Kernel::Filter,
        };
        lowering.reduce(&self.operation, &self.form, &self.depths.as_ref()[R::N..], kernel, index)
    }
}

impl<Operation: Monoid<F::Elem>, F: Form, R: Rank> Form for Reduce<Operation, F, R> {
    type Elem = F::Elem;
    type Loops = R;
    const COSTLY: bool = true;
    const STAGES: bool = F::STAGES;

    #[inline(always)]
    fn probe(&self, step: Point<R>) -> Probe {
        let probe = self.form.probe(Self::extend(step));
        Probe { work: probe.work.max(1).saturating_mul(self.depth()), ..probe }
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let (_, across) = lowering.directions::<R>(index);
        self.lower_by(self.method(across), index, lowering)
    }
}

type Terms<Pair, A, B> = Zip<<Pair as Semiring<<A as Form>::Elem, <B as Form>::Elem>>::Mul, A, B>;

/// Which kernels a product might use, so that the others need not be compiled for it.
pub trait Kernels {
    const PRODUCT: bool;
    const FILTER: bool;
    type Extents: KnownExtents;
}

/// The extents of a product that are constants: none for `()`, else from its operands' shapes.
pub trait KnownExtents {
    const ROWS: Option<usize> = None;
    const DEPTH: Option<usize> = None;
    const COLS: Option<usize> = None;
    const MAY_BE_BATCH: bool = true;
}

impl KnownExtents for () {}

impl<Left: Shape, Right: Shape> KnownExtents for (Left, Right) {
    const ROWS: Option<usize> = if let [.., rows, _] = Left::KNOWN { *rows } else { None };
    const DEPTH: Option<usize> = last(Left::KNOWN);
    const COLS: Option<usize> = last(Right::KNOWN);
    const MAY_BE_BATCH: bool = Left::KNOWN.len() > 2 || Right::KNOWN.len() > 2;
}

const fn last(extents: &[Option<usize>]) -> Option<usize> {
    if let [.., last] = extents { *last } else { None }
}

/// A reduction of products, whose two operands are in plain sight of the kernels.
pub struct Product<Pair, A, B, R: Rank, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Form,
    B: Form<Loops = A::Loops>,
{
    pub pair: Pair,
    pub sum: Reduce<Pair::Add, Terms<Pair, A, B>, R>,
    /// The results of a sparse product, computed beforehand.
    pub store: Option<Store<Pair::Output, R>>,
    pub uses: PhantomData<Uses>,
}

impl<Pair, A, B, R: Rank, Uses: Kernels> Product<Pair, A, B, R, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Form,
    B: Form<Loops = A::Loops>,
{
    #[inline(always)]
    pub fn extend(point: Point<R>) -> Point<A::Loops> {
        Reduce::<Pair::Add, Terms<Pair, A, B>, R>::extend(point)
    }

    #[inline(always)]
    fn sides(&self, step: Point<R>) -> u8 {
        let (step, terms) = (Self::extend(step), &self.sum.form);
        u8::from(terms.left.probe(step).moves) * Probe::LEFT
            + u8::from(terms.right.probe(step).moves) * Probe::RIGHT
    }

    /// The kernel for blocks whose rows and columns run in these directions.
    pub fn method(&self, down: Point<R>, across: Point<R>) -> Method {
        let one_loop = Uses::PRODUCT && A::Loops::N == R::N + 1;
        let method = match (self.sides(down), self.sides(across)) {
            _ if self.sum.depth() == 0 => None,
            (Probe::LEFT, Probe::RIGHT) if one_loop => Some(Method::Product { swapped: false }),
            (Probe::RIGHT, Probe::LEFT) if one_loop => Some(Method::Product { swapped: true }),
            (0 | Probe::LEFT, Probe::LEFT) if Uses::FILTER => {
                self.filter(Self::extend(down), Self::extend(across))
            }
            _ => None,
        };
        method.unwrap_or_else(|| self.sum.method(across))
    }

    /// The left operand slides if it cannot tell a step of the results from a step of the terms.
    fn filter(&self, down: Point<A::Loops>, across: Point<A::Loops>) -> Option<Method> {
        let slides = |step: Point<A::Loops>, term: usize, by: isize| {
            !self
                .sum
                .form
                .left
                .probe(A::Loops::each(|k| step[k] - if k == term { by } else { 0 }))
                .moves
        };
        let pace = |step: Point<A::Loops>, term: usize| {
            let by = step.as_ref().iter().copied().max()?;
            (by > 0 && slides(step, term, by)).then_some(by as usize)
        };
        let (first, last) = (R::N, A::Loops::N - 1);
        let one_row = down.as_ref().iter().all(|&k| k == 0);
        match (A::Loops::N - R::N, pace(across, last)) {
            (1, Some(step)) => Some(Method::Filter { loops: [None, Some(last)], steps: [1, step] }),
            (1, None) => {
                let across = R::copied(across.as_ref());
                let is_long_row =
                    one_row && matches!(self.sum.method(across), Method::AcrossResults);
                let down = if is_long_row { 1 } else { pace(down, last)? };
                Some(Method::Filter { loops: [Some(last), None], steps: [down, 1] })
            }
            (2, Some(step)) => {
                let steps = [if one_row { 1 } else { pace(down, first)? }, step];
                Some(Method::Filter { loops: [Some(first), Some(last)], steps })
            }
            _ => None,
        }
    }
}

impl<Pair, A, B, R: Rank, Uses: Kernels> Form for Product<Pair, A, B, R, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Form,
    B: Form<Loops = A::Loops>,
{
    type Elem = Pair::Output;
    type Loops = R;
    const STAGES: bool = A::STAGES || B::STAGES || Self::SKIPS;
    const FACTORS: bool = cfg!(feature = "alloc")
        && !Self::SKIPS
        && A::Loops::N == R::N + 1
        && matches!(
            (Pair::Add::OP, Pair::Add::ORDER, Pair::Mul::OP),
            (Op::Add, Order::Blocked, Op::Mul)
        );
    const REORDERS: bool = Self::FACTORS && (A::FACTORS || B::FACTORS);
    const COSTLY: bool = true;

    #[inline(always)]
    fn probe(&self, step: Point<R>) -> Probe {
        if let Some(store) = self.store() {
            return Probe::load(store.offset.along(step));
        }
        Probe { sides: self.sides(step), near: 0, far: 0, ..self.sum.probe(step) }
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let (down, across) = lowering.directions::<R>(index);
        self.lower_sparse(index, lowering)
            .unwrap_or_else(|| self.sum.lower_by(self.method(down, across), index, lowering))
    }
}
