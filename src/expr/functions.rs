//! The transcendental functions, which have vector code of their own.

use core::mem::MaybeUninit;

use num_traits::One;

use super::{Aligns, Argument, Constant, Expr, IntoExpr, Node};
use crate::{
    element::{Analytic, Function, Number, Op, ops::Powi, simd::vectorized},
    form::{Affine, Sweep, SweepOp},
    shape::Rank,
};

impl<Operation: SweepOp<A::Elem, B::Elem>, A: Node, B: Node> Node for Sweep<Operation, A, B> {
    type Elem = Operation::Output;
    type Form<L: Rank> = Sweep<Operation, A::Form<L>, B::Form<L>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        Sweep {
            operation: self.operation,
            left: self.left.psi(index),
            right: self.right.psi(index),
        }
    }
}

impl<T: Analytic> SweepOp<T, ()> for Function {
    type Output = T;

    fn op(&self) -> Op {
        Function::op(*self)
    }

    #[inline]
    fn sweep(&self, input: &[T], _: &[()], out: &mut [MaybeUninit<T>]) {
        T::apply(*self, input, out);
    }
}

#[derive(Clone, Copy)]
pub struct Power;

impl<T: Analytic> SweepOp<T, T> for Power {
    type Output = T;

    fn op(&self) -> Op {
        Op::Pow
    }

    #[inline]
    fn sweep(&self, base: &[T], exponent: &[T], out: &mut [MaybeUninit<T>]) {
        T::power(base, exponent, out);
    }
}

impl<T: Number + One> SweepOp<T, ()> for Powi {
    type Output = T;
    const WORK: usize = 4;

    fn op(&self) -> Op {
        Op::Powi(self.0)
    }

    #[inline(always)]
    fn inline(&self, value: T, (): ()) -> Option<T> {
        Some(self.of_each([value])[0])
    }

    fn sweep(&self, input: &[T], _: &[()], out: &mut [MaybeUninit<T>]) {
        const LANES: usize = 32;
        #[inline(always)]
        fn each<T: Number + One>(power: Powi, input: &[T], out: &mut [MaybeUninit<T>]) {
            input
                .iter()
                .zip(out)
                .for_each(|(&value, out)| _ = out.write(power.of_each([value])[0]));
        }
        #[inline(always)]
        fn in_groups<T: Number + One>(power: Powi, input: &[T], out: &mut [MaybeUninit<T>]) {
            let Some(last) = input.len().checked_sub(LANES) else { return each(power, input, out) };
            for group in 0..input.len().div_ceil(LANES) {
                let start = last.min(group * LANES);
                let values = *input[start..].first_chunk::<LANES>().expect("groups lie inside");
                out[start..][..LANES].write_copy_of_slice(&power.of_each(values));
            }
        }
        // The commonest exponents are constants, so that no loop runs over their bits.
        vectorized!(_simd => match self.0 {
            2 => in_groups(Powi(2), input, out),
            3 => in_groups(Powi(3), input, out),
            _ => in_groups(*self, input, out),
        });
    }
}

type Swept<X, Operation = Function> =
    Expr<Sweep<Operation, <X as IntoExpr>::Node, Constant<()>>, <X as IntoExpr>::Shape>;
type Raised<X, Y> =
    Expr<Sweep<Power, <X as Aligns<Y>>::Left, <X as Aligns<Y>>::Right>, <X as Aligns<Y>>::Joint>;

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident = $function:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name(self) -> Swept<Self> where Self::Elem: Analytic {
            self.lazy().wrap(|left| Sweep { operation: Function::$function, left, right: Constant(()) })
        }
    )*};
}

/// Functions of real and complex floats. `docs/numerics.md` gives their error bounds.
///
/// ```
/// # use psiray::prelude::*;
/// let x = array![0.5f64, 2.0];
/// let error = (x.sin().powi(2) + x.cos().powi(2) - x.exp().ln() / &x).abs().max();
/// assert!(error < Some(1e-15));
/// ```
pub trait Functions: IntoExpr {
    functions! {
        /// `e` to the power of each element.
        exp = Exp;
        /// The natural logarithm.
        ln = Ln;
        /// The logarithm to base 2, which is exact for a real power of 2.
        log2 = Log2;
        /// The logarithm to base 10, which is exact for a real 1, 10, 100 and so on.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let decibels = array![1.0f32, 1000.0].log10().eval();
        /// assert_eq!((&decibels * 10.0).eval(), array![0.0, 30.0]);
        /// ```
        log10 = Log10;
        /// The sine.
        sin = Sin;
        /// The cosine.
        cos = Cos;
        /// The hyperbolic tangent.
        tanh = Tanh;
    }

    /// Each element, of any number type, to a whole power, by repeated squaring.
    #[inline(always)]
    fn powi(self, exponent: i32) -> Swept<Self, Powi>
    where
        Self::Elem: Number + One,
    {
        self.lazy().wrap(|left| Sweep { operation: Powi(exponent), left, right: Constant(()) })
    }

    checked! {
        /// Each element to the power of a scalar, or of another operand's. Panics if the shapes do
        /// not line up.
        fn powf, try_powf[Y: Argument<Item = Self::Elem>](self, exponent: Y) -> Raised<Self, Y>
        where [Self: Aligns<Y>, Self::Elem: Analytic] {
            let (left, right, shape) = self.aligned("powf", exponent)?;
            Ok(Expr { node: Sweep { operation: Power, left, right }, shape })
        }
    }
}

impl<X: IntoExpr> Functions for X {}
