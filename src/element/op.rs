//! What a scalar operation is: a function on elements, with a name that survives lowering.

use super::Element;

/// The name of a scalar operation in a lowered program.
///
/// Operands have the same type, except that arithmetic may mix a complex with a real, and where
/// a variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`. The result may be wider than the operands, and then holds the full product.
    Mul,
    /// `a * conj(b)`, where the conjugate is taken in the type of the full product.
    MulConj,
    /// `a / b`.
    Div,
    /// `a % b`.
    Rem,
    /// `-a`.
    Neg,
    /// The smaller operand, or NaN if either is.
    Min,
    /// The larger operand, or NaN if either is.
    Max,
    /// `a == b`.
    Eq,
    /// `a != b`.
    Ne,
    /// `a < b`.
    Lt,
    /// `a <= b`.
    Le,
    /// `a > b`.
    Gt,
    /// `a >= b`.
    Ge,
    /// `a & b`.
    And,
    /// `a | b`.
    Or,
    /// `a ^ b`.
    Xor,
    /// `!a`.
    Not,
    /// `a << b`.
    Shl,
    /// `a >> b`, arithmetic when `a` is signed.
    Shr,
    /// The absolute value; real for a complex operand.
    Abs,
    /// The complex conjugate.
    Conj,
    /// `re² + im²`.
    NormSqr,
    /// The real part.
    Re,
    /// The imaginary part.
    Im,
    /// The phase in radians.
    Arg,
    /// `a + bi`, from two reals.
    Complex,
    /// The angle of the point `(b, a)`, in radians.
    Atan2,
    /// The largest whole number that is not above `a`.
    Floor,
    /// The smallest whole number that is not below `a`.
    Ceil,
    /// The nearest whole number, ties to even.
    Round,
    /// -1 below zero, 1 above it, and otherwise `a`.
    Sign,
    /// Whether some part is NaN.
    IsNan,
    /// Whether no part is infinite or NaN.
    IsFinite,
    /// The square root.
    Sqrt,
    /// `e` to the power `a`.
    Exp,
    /// The natural logarithm.
    Ln,
    /// The logarithm to base 2.
    Log2,
    /// The logarithm to base 10.
    Log10,
    /// The sine.
    Sin,
    /// The cosine.
    Cos,
    /// The hyperbolic tangent.
    Tanh,
    /// The tangent.
    Tan,
    /// The arcsine, from `-π/2` to `π/2`.
    Asin,
    /// The arccosine, from 0 to `π`.
    Acos,
    /// The arctangent, from `-π/2` to `π/2`.
    Atan,
    /// The hyperbolic sine.
    Sinh,
    /// The hyperbolic cosine.
    Cosh,
    /// `exp(a) - 1`, accurate near 0.
    Expm1,
    /// `ln(1 + a)`, accurate near 0.
    Log1p,
    /// `a` to the power `b`.
    Pow,
    /// `a` to a constant whole power, by repeated squaring from the exponent's lowest bit up, and
    /// then a reciprocal if it is negative.
    Powi(i32),
    /// Conversion to the result's type, as [`CastTo`](super::CastTo) does it.
    Cast,
    /// Conversion to the result's type, as [`RoundTo`](super::RoundTo) does it.
    RoundTo,
    /// `if a { b } else { c }`.
    Select,
    /// `(a, b)`.
    Pair,
    /// An operation of the user's, known by this name.
    Named(&'static str),
    /// A closure, which has no name and cannot be looked into.
    Closure,
}

impl Op {
    /// Whether it runs no code of the user's, so that nothing could tell if it ran twice.
    pub(crate) const fn is_built_in(self) -> bool {
        !matches!(self, Self::Named(_) | Self::Closure)
    }
}

/// A function of one element. Implement it to give an operation a name that `explain()` shows.
#[diagnostic::on_unimplemented(
    message = "the operation `{Self}` is not defined for elements of type `{A}`"
)]
pub trait Unary<A> {
    /// The result's type.
    type Output: Element;
    /// The name in a lowered program.
    const OP: Op;

    /// Computes one result.
    fn apply(&self, a: A) -> Self::Output;

    /// The name, for an operation whose parameters are part of it.
    fn op(&self) -> Op {
        Self::OP
    }
}

/// A function of two elements. Implement it to give an operation a name that `explain()` shows.
#[diagnostic::on_unimplemented(
    message = "the operation `{Self}` is not defined between `{A}` and `{B}`",
    note = "only a complex and a real of the same precision mix; otherwise `cast` one side"
)]
pub trait Binary<A, B = A> {
    /// The result's type.
    type Output: Element;
    /// The name in a lowered program.
    const OP: Op;

    /// Computes one result.
    fn apply(&self, a: A, b: B) -> Self::Output;

    /// The name, for an operation whose parameters are part of it.
    fn op(&self) -> Op {
        Self::OP
    }
}
