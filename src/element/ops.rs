//! The built-in scalar operations, as types to pass to `apply`, `zip_with`, `reduce` and `scan`.

use core::{marker::PhantomData, ops};

use num_complex::Complex;
use num_traits::One;

use super::{Analytic, Binary, CastTo, Element, Float, Modulus, Number, Op, Real, RoundTo, Unary};

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident = $op:ident, [$($bound:tt)*] |$a:ident| -> $out:ty $body:block)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<T: $($bound)*> Unary<T> for $name {
            type Output = $out;
            const OP: Op = Op::$op;

            #[inline(always)]
            fn apply(&self, $a: T) -> $out $body
        }
    )*};
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident = $op:ident, [$($bound:tt)*] |$a:ident, $b:ident| -> $out:ty $body:block)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<T: $($bound)*> Binary<T, T> for $name {
            type Output = $out;
            const OP: Op = Op::$op;

            #[inline(always)]
            fn apply(&self, $a: T, $b: T) -> $out $body
        }
    )*};
}

/// A real operand is not first made complex: that would cost work and turn `0 × ∞` into NaN.
macro_rules! mixed {
    ($($name:ident = $op:ident, |$a:ident: $left:ty, $b:ident: $right:ty| $body:expr;)*) => {$(
        impl<R: Real> Binary<$left, $right> for $name {
            type Output = Complex<R>;
            const OP: Op = Op::$op;

            #[inline(always)]
            fn apply(&self, $a: $left, $b: $right) -> Complex<R> { $body }
        }
    )*};
}

unary! {
    /// `-a`.
    Negate = Neg, [Number + ops::Neg] |a| -> T { a.opposite() }
    /// `!a`.
    Not = Not, [Element + ops::Not<Output = T>] |a| -> T { !a }
    /// The complex conjugate.
    Conj = Conj, [Number] |a| -> T { a.conjugate() }
    /// `re² + im²`.
    NormSqr = NormSqr, [Number] |a| -> T::Part { a.squared_norm() }
    /// The absolute value; real for a complex operand.
    Abs = Abs, [Modulus] |a| -> T::Part { a.modulus() }
    /// The phase in radians.
    Arg = Arg, [Analytic] |a| -> T::Part { a.phase() }
    /// The principal square root.
    Sqrt = Sqrt, [Analytic] |a| -> T { a.square_root() }
    /// The real part.
    Re = Re, [Number] |a| -> T::Part { a.parts().re }
    /// The imaginary part.
    Im = Im, [Number] |a| -> T::Part { a.parts().im }
    /// The largest whole number that is not above `a`.
    Floor = Floor, [Float] |a| -> T { a.floor() }
    /// The smallest whole number that is not below `a`.
    Ceil = Ceil, [Float] |a| -> T { a.ceil() }
    /// The nearest whole number, ties to even.
    Round = Round, [Float] |a| -> T { nearest_whole(a) }
    /// The tangent.
    Tan = Tan, [Float] |a| -> T { a.tan() }
    /// The arcsine, from `-π/2` to `π/2`.
    Asin = Asin, [Float] |a| -> T { Atan2.apply(a, other_leg(a)) }
    /// The arccosine, from 0 to `π`.
    Acos = Acos, [Float] |a| -> T { Atan2.apply(other_leg(a), a) }
    /// The arctangent, from `-π/2` to `π/2`.
    Atan = Atan, [Float] |a| -> T { Atan2.apply(a, T::one()) }
    /// The hyperbolic sine.
    Sinh = Sinh, [Float] |a| -> T { a.sinh() }
    /// The hyperbolic cosine.
    Cosh = Cosh, [Float] |a| -> T { a.cosh() }
    /// `exp(a) - 1`, accurate near 0.
    Expm1 = Expm1, [Float] |a| -> T { a.exp_m1() }
    /// `ln(1 + a)`, accurate near 0.
    Log1p = Log1p, [Float] |a| -> T { a.ln_1p() }
    /// -1 below zero, 1 above it, and otherwise `a`.
    Signum = Sign, [Real + One] |a| -> T { let up = if a > T::ZERO { T::one() } else { a }; if a < T::ZERO { T::one().negated() } else { up } }
    /// Whether some part is NaN.
    IsNan = IsNan, [Number] |a| -> bool { is_nan(a) }
    /// Whether no part is infinite or NaN.
    IsFinite = IsFinite, [Number] |a| -> bool { !is_nan(a.minus(a)) }
    /// Conversion to the type that sums accumulate in.
    Widen = Cast, [Number] |a| -> T::Total { a.to_total() }
}

binary! {
    /// `a + b`.
    Plus = Add, [Number] |a, b| -> T { a.plus(b) }
    /// `a - b`.
    Minus = Sub, [Number] |a, b| -> T { a.minus(b) }
    /// `a * b`.
    Times = Mul, [Number] |a, b| -> T { a.times(b) }
    /// `a / b`.
    Over = Div, [Number] |a, b| -> T { a.over(b) }
    /// `a % b`.
    Rem = Rem, [Element + ops::Rem<Output = T>] |a, b| -> T { a % b }
    /// The smaller operand, or NaN if either is.
    Min = Min, [Real] |a, b| -> T { let least = if b < a { b } else { a }; if is_nan(b) { b } else { least } }
    /// The larger operand, or NaN if either is.
    Max = Max, [Real] |a, b| -> T { let most = if b > a { b } else { a }; if is_nan(b) { b } else { most } }
    /// `a == b`.
    Equal = Eq, [Element + PartialEq] |a, b| -> bool { a == b }
    /// `a != b`.
    NotEqual = Ne, [Element + PartialEq] |a, b| -> bool { a != b }
    /// `a < b`.
    Less = Lt, [Element + PartialOrd] |a, b| -> bool { a < b }
    /// `a <= b`.
    LessEqual = Le, [Element + PartialOrd] |a, b| -> bool { a <= b }
    /// `a > b`.
    Greater = Gt, [Element + PartialOrd] |a, b| -> bool { a > b }
    /// `a >= b`.
    GreaterEqual = Ge, [Element + PartialOrd] |a, b| -> bool { a >= b }
    /// `a & b`.
    And = And, [Element + ops::BitAnd<Output = T>] |a, b| -> T { a & b }
    /// `a | b`.
    Or = Or, [Element + ops::BitOr<Output = T>] |a, b| -> T { a | b }
    /// `a ^ b`.
    Xor = Xor, [Element + ops::BitXor<Output = T>] |a, b| -> T { a ^ b }
    /// `a << b`.
    Shl = Shl, [Element + ops::Shl<Output = T>] |a, b| -> T { a << b }
    /// `a >> b`.
    Shr = Shr, [Element + ops::Shr<Output = T>] |a, b| -> T { a >> b }
    /// The angle of the point `(b, a)`, in radians.
    Atan2 = Atan2, [Float] |a, b| -> T { T::complex_phase(Complex::new(b, a)) }
    /// `a + bi`.
    FromParts = Complex, [Real] |a, b| -> Complex<T> { Complex::new(a, b) }
}

mixed! {
    Plus = Add, |a: Complex<R>, b: R| Complex::new(a.re + b, a.im);
    Plus = Add, |a: R, b: Complex<R>| Complex::new(a + b.re, b.im);
    Minus = Sub, |a: Complex<R>, b: R| Complex::new(a.re - b, a.im);
    Minus = Sub, |a: R, b: Complex<R>| Complex::new(a - b.re, R::ZERO - b.im);
    Times = Mul, |a: Complex<R>, b: R| a.map_parts(|part| part * b);
    Times = Mul, |a: R, b: Complex<R>| b.map_parts(|part| a * part);
    Over = Div, |a: Complex<R>, b: R| a.map_parts(|part| part / b);
    Over = Div, |a: R, b: Complex<R>| a.parts().over(b);
}

#[inline(always)]
#[allow(clippy::eq_op, reason = "the only test for NaN that every ordered type has")]
pub(crate) fn is_nan<T: PartialEq>(value: T) -> bool {
    value != value
}

/// `√(1 - leg²)`, without cancellation near ±1.
#[inline(always)]
fn other_leg<R: Float>(leg: R) -> R {
    ((R::one() - leg) * (R::one() + leg)).sqrt()
}

/// `round_ties_even` needs `std`. From `1 / ε` up every float is whole, so adding that rounds.
#[inline(always)]
fn nearest_whole<R: Float>(value: R) -> R {
    let (size, whole) = (value.abs(), R::epsilon().recip());
    if size < whole { (size + whole - whole).copysign(value) } else { value }
}

/// Conversion to `Target`.
#[derive(Clone, Copy, Debug)]
pub struct Cast<Target>(pub(crate) PhantomData<Target>);

impl<T: CastTo<Target>, Target: Element> Unary<T> for Cast<Target> {
    type Output = Target;
    const OP: Op = Op::Cast;

    #[inline(always)]
    fn apply(&self, a: T) -> Target {
        a.cast_to()
    }
}

/// Conversion to the nearest value of a fixed-point type.
#[derive(Clone, Copy, Debug)]
pub struct Nearest<Target>(pub(crate) PhantomData<Target>);

impl<T: RoundTo<Target>, Target: Element> Unary<T> for Nearest<Target> {
    type Output = Target;
    const OP: Op = Op::RoundTo;

    #[inline(always)]
    fn apply(&self, a: T) -> Target {
        a.rounded()
    }
}

/// `a` to a whole power.
#[derive(Clone, Copy, Debug)]
pub struct Powi(pub i32);

impl Powi {
    /// The exponent's bits are the outer loop, so that the lanes vectorise.
    #[inline(always)]
    pub(crate) fn of_each<T: Number + One, const LANES: usize>(
        self,
        mut squares: [T; LANES],
    ) -> [T; LANES] {
        let mut bits = self.0.unsigned_abs();
        let mut powers = if bits & 1 == 1 { squares } else { [T::one(); LANES] };
        while bits > 1 {
            bits >>= 1;
            for square in &mut squares {
                *square = square.times(*square);
            }
            if bits & 1 == 1 {
                for (power, &square) in powers.iter_mut().zip(&squares) {
                    *power = power.times(square);
                }
            }
        }
        if self.0 < 0 {
            for power in &mut powers {
                *power = T::one().over(*power);
            }
        }
        powers
    }
}

impl<T: Number + One> Unary<T> for Powi {
    type Output = T;
    const OP: Op = Op::Powi(0);

    #[inline(always)]
    fn apply(&self, a: T) -> T {
        self.of_each([a])[0]
    }

    fn op(&self) -> Op {
        Op::Powi(self.0)
    }
}

/// `(a, b)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pair;

impl<A: Element, B: Element> Binary<A, B> for Pair {
    type Output = (A, B);
    const OP: Op = Op::Pair;

    #[inline(always)]
    fn apply(&self, a: A, b: B) -> (A, B) {
        (a, b)
    }
}

/// The first of a pair where a condition holds, else the second.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choose;

impl<T: Element> Binary<bool, (T, T)> for Choose {
    type Output = T;
    const OP: Op = Op::Select;

    #[inline(always)]
    fn apply(&self, condition: bool, (yes, no): (T, T)) -> T {
        if condition { yes } else { no }
    }
}

/// A closure in the place of a named operation.
#[derive(Clone, Copy, Debug)]
pub struct Closure<F>(pub F);

impl<A, U: Element, F: Fn(A) -> U> Unary<A> for Closure<F> {
    type Output = U;
    const OP: Op = Op::Closure;

    #[inline(always)]
    fn apply(&self, a: A) -> U {
        (self.0)(a)
    }
}

impl<A, B, U: Element, F: Fn(A, B) -> U> Binary<A, B> for Closure<F> {
    type Output = U;
    const OP: Op = Op::Closure;

    #[inline(always)]
    fn apply(&self, a: A, b: B) -> U {
        (self.0)(a, b)
    }
}
