//! The form of the Euclidean norm.
//!
//! The plain sum of squares is tried first. Only where that overflows, or is so small that squares
//! may have underflowed, is it taken again of the elements times a power of two.

use core::marker::PhantomData;

use num_traits::{Float as _, One};

use super::{Form, OneOperand, Point, Probe, Reduce, Splat, Zip};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};
use crate::{
    element::{Binary, Float, Number, Op, ops, two_to},
    shape::Rank,
};

/// A form that its owner has prepared, read again.
pub struct Shared<'a, F>(pub &'a F);

impl<F: Form> Form for Shared<'_, F> {
    type Elem = F::Elem;
    type Loops = F::Loops;
    const COSTLY: bool = F::COSTLY;
    const STORED: bool = F::STORED;
    const STAGES: bool = false;
    const REUSES: bool = F::REUSES;
    const PIECEWISE: bool = F::PIECEWISE;

    #[inline(always)]
    fn probe(&self, step: Point<F::Loops>) -> Probe {
        self.0.probe(step)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        self.0.lower(index, lowering)
    }
}

/// An operation between each part of a number and a real.
#[derive(Clone, Copy)]
pub struct ByPart<Operation>(pub Operation);

impl<T: Number, Operation> Binary<T, T::Part> for ByPart<Operation>
where
    Operation: Binary<T::Part, Output = T::Part>,
{
    type Output = T;
    const OP: Op = Operation::OP;

    #[inline(always)]
    fn apply(&self, a: T, b: T::Part) -> T {
        a.map_parts(|part| self.0.apply(part, b))
    }
}

/// The root of the sum of squares of the terms of a reduction.
pub struct Norm<F: Form, R>(pub Reduce<ops::Plus, F, R>);

/// The type of the norms of the form `F`.
pub type Length<F> = <<F as Form>::Elem as Number>::Part;
type Everywhere<T, F> = Splat<T, <F as Form>::Loops>;
type Scaled<'a, F> = Zip<ByPart<ops::Times>, Shared<'a, F>, Everywhere<Length<F>, F>>;
type Squares<'a, F> = Zip<OneOperand<ops::NormSqr>, Scaled<'a, F>, Everywhere<(), F>>;

impl<F: Form<Elem: Number<Part: Float>>, R: Rank> Norm<F, R> {
    /// Below this sum, squares that underflowed may matter; and the scale that rescues them. Its
    /// reciprocal rescues a sum that overflowed.
    #[inline(always)]
    fn limits() -> [Length<F>; 2] {
        let exponents = if size_of::<Length<F>>() == 4 { [-80, 90] } else { [-960, 600] };
        exponents.map(|exponent| Float::of(two_to(exponent)))
    }

    /// Whether a plain sum has kept its accuracy. NaN has.
    #[inline(always)]
    pub fn is_trusted(plain: Length<F>) -> bool {
        !((plain < Self::limits()[0]) | (plain == Length::<F>::infinity()))
    }

    /// The scale to sum again with, if `plain` cannot be trusted.
    #[inline(always)]
    pub fn rescue(plain: Length<F>) -> Option<Length<F>> {
        let [least, scale] = Self::limits();
        (!Self::is_trusted(plain)).then(|| if plain < least { scale } else { scale.recip() })
    }

    /// The sums of the squares of the terms times `scale`.
    #[inline(always)]
    pub fn squares(&self, scale: Length<F>) -> Reduce<ops::Plus, Squares<'_, F>, R> {
        let Reduce { ref form, depths, results, parallel, .. } = self.0;
        let right = Splat(scale, PhantomData);
        let left = Zip { operation: ByPart(ops::Times), left: Shared(form), right };
        let form = Zip { operation: OneOperand(ops::NormSqr), left, right: Splat((), PhantomData) };
        let mut squares = Reduce::new(ops::Plus, form, depths);
        (squares.results, squares.parallel) = (results, parallel);
        squares
    }

    /// [`squares`](Self::squares) with no scaling.
    #[inline(always)]
    pub fn plain(&self) -> Reduce<ops::Plus, Squares<'_, F>, R> {
        self.squares(One::one())
    }
}

impl<F: Form<Elem: Number<Part: Float>>, R: Rank> Form for Norm<F, R> {
    type Elem = Length<F>;
    type Loops = R;
    const COSTLY: bool = true;
    const STAGES: bool = F::STAGES;

    #[inline(always)]
    fn probe(&self, step: Point<R>) -> Probe {
        self.0.probe(step)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let number = |op, operands: &[Term]| Term::apply::<Self::Elem>(op, operands);
        let ([least, scale], plain) = (Self::limits(), self.plain().lower(index, lowering));
        let mut norm = number(Op::Sqrt, core::slice::from_ref(&plain));
        for (test, limit, scale) in
            [(Op::Lt, least, scale), (Op::Eq, Self::Elem::infinity(), scale.recip())]
        {
            let fails = Term::apply::<bool>(test, [plain.clone(), Term::constant(limit)]);
            let root = number(Op::Sqrt, &[self.squares(scale).lower(index, lowering)]);
            let rescued = number(Op::Div, &[root, Term::constant(scale)]);
            norm = number(Op::Select, &[fails, rescued, norm]);
        }
        norm
    }
}
