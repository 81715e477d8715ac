//! Forms that combine their operands element by element.

use core::mem::MaybeUninit;

use super::{Form, Point, Probe};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};
use crate::element::{Binary, Element, ElementType, Op, Unary};

/// A scalar operation, fused into its reader's loop.
#[derive(Clone, Copy)]
pub struct Zip<Operation, A, B> {
    pub operation: Operation,
    pub left: A,
    pub right: B,
}

/// A unary operation as a binary one whose second operand is `()`.
#[derive(Clone, Copy)]
pub struct OneOperand<Operation>(pub Operation);

impl<A, Operation: Unary<A>> Binary<A, ()> for OneOperand<Operation> {
    type Output = Operation::Output;
    const OP: Op = Operation::OP;

    #[inline(always)]
    fn apply(&self, a: A, (): ()) -> Self::Output {
        self.0.apply(a)
    }

    fn op(&self) -> Op {
        Unary::op(&self.0)
    }
}

impl<Operation, A, B> Form for Zip<Operation, A, B>
where
    Operation: Binary<A::Elem, B::Elem>,
    A: Form,
    B: Form<Loops = A::Loops>,
{
    type Elem = Operation::Output;
    type Loops = A::Loops;
    const STAGES: bool = A::STAGES || B::STAGES;
    const COSTLY: bool = A::COSTLY
        || B::COSTLY
        || matches!(
            Operation::OP,
            Op::Closure
                | Op::Named(_)
                | Op::Div
                | Op::Rem
                | Op::Sqrt
                | Op::Arg
                | Op::Atan2
                | Op::Tan
                | Op::Asin
                | Op::Acos
                | Op::Atan
                | Op::Sinh
                | Op::Cosh
                | Op::Expm1
                | Op::Log1p
                | Op::Powi(_)
        );
    const REUSES: bool = A::REUSES || B::REUSES;
    const IS_TABLE: bool = matches!(Operation::OP, Op::Mul) && A::REUSES && B::REUSES;
    const PIECEWISE: bool = A::PIECEWISE || B::PIECEWISE;

    #[cfg_attr(optimised, inline(always))]
    fn probe(&self, step: Point<A::Loops>) -> Probe {
        // These take dozens of instructions, which only vectors make cheap.
        let is_long = const {
            matches!(Operation::OP, Op::Div | Op::Abs | Op::Sqrt | Op::Arg)
                && matches!(A::Elem::TYPE, ElementType::Complex(_))
                && !matches!(B::Elem::TYPE, ElementType::Real(_))
        };
        let own = Probe { work: if is_long { 16 } else { 0 }, ..Probe::default() };
        self.left.probe(step).and(self.right.probe(step)).and(own)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        lowering.apply::<Self::Elem, A, B>(self.operation.op(), &self.left, &self.right, index)
    }
}

/// An operation with vector code of its own, which runs on whole blocks.
pub trait SweepOp<A, B> {
    type Output: Element;
    /// A rough count of the operations for one element on its own.
    const WORK: usize = 64;

    fn op(&self) -> Op;

    /// Writes every element of `out`. The slices are equally long.
    fn sweep(&self, a: &[A], b: &[B], out: &mut [MaybeUninit<Self::Output>]);

    /// One result, if plain code gives it sooner than a sweep.
    #[inline(always)]
    fn inline(&self, _: A, _: B) -> Option<Self::Output> {
        None
    }
}

/// A [`SweepOp`] on its operands.
#[derive(Clone, Copy)]
pub struct Sweep<Operation, A, B> {
    pub operation: Operation,
    pub left: A,
    pub right: B,
}

impl<Operation, A, B> Form for Sweep<Operation, A, B>
where
    Operation: SweepOp<A::Elem, B::Elem>,
    A: Form,
    B: Form<Loops = A::Loops>,
{
    type Elem = Operation::Output;
    type Loops = A::Loops;
    const STAGES: bool = A::STAGES || B::STAGES;
    const COSTLY: bool = true;

    #[inline(always)]
    fn probe(&self, step: Point<A::Loops>) -> Probe {
        let own = Probe { work: Operation::WORK, ..Probe::default() };
        self.left.probe(step).and(self.right.probe(step)).and(own)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        lowering.apply::<Self::Elem, A, B>(self.operation.op(), &self.left, &self.right, index)
    }
}
