//! The interpreter's scalar operations against those of the element types themselves.

use core::num::Wrapping;

use num_complex::Complex;

use super::*;
use crate::element::{
    Analytic, Binary, CastTo, Format, FullProduct, Function, Out, Part, Real, Unary, ops::*,
};

fn run(term: Term) -> Result<Scalar, RunError> {
    Program::new(vec![], vec![stage(&[], term)]).run(&[]).map(|result| result[0])
}

/// Text tells zeros apart, and makes NaNs equal.
fn check<T: Element>(op: Op, operands: &[Term], expected: T) {
    let (got, expected) = (run(apply::<T>(op, operands)), Ok::<_, RunError>(expected.to_scalar()));
    assert_eq!(format!("{got:?}"), format!("{expected:?}"), "{op:?} of {operands:?}");
}

fn unary<A: Element>(op: impl Unary<A>, values: &[A]) {
    values.iter().for_each(|&a| check(op.op(), &[constant(a)], op.apply(a)));
}

fn binary<A: Element, B: Element>(op: impl Binary<A, B>, left: &[A], right: &[B]) {
    pairs(op.op(), |a, b| op.apply(a, b), left, right);
}

fn pairs<A: Element, B: Element, T: Element>(
    op: Op,
    f: impl Fn(A, B) -> T,
    left: &[A],
    right: &[B],
) {
    for &a in left {
        right.iter().for_each(|&b| check(op, &[constant(a), constant(b)], f(a, b)));
    }
}

macro_rules! each {
    ($check:ident $arguments:tt: $($op:expr),*) => {$( each!(@one $check $op, $arguments); )*};
    (@one $check:ident $op:expr, ($($argument:expr),*)) => { $check($op, $($argument),*) };
}

fn bit_patterns<T>(from: impl Fn(i128) -> T) -> Vec<T> {
    let mixed = 0x5bd1_e995_9e37_79b9_7f4a_7c15_f39c_c0a5;
    let ties = [(1 << 60) + (1 << 36) + 1, (1 << 60) + (1 << 52) + 1];
    let ends = [-128, -32768, i64::MIN.into(), i128::MIN, i128::MAX];
    [0, 1, -1, 3, -7, mixed, -mixed / 3].into_iter().chain(ties).chain(ends).map(from).collect()
}

fn floats<T>() -> Vec<T>
where
    f64: CastTo<T>,
{
    let finite = [0.0, -0.0, 1.0, 0.1, -2.5, 0.375, 65520.0, 3e-8, -1e-40, 3e38, 1e300, 5e-324];
    finite.into_iter().chain([f64::NEG_INFINITY, f64::NAN]).map(f64::cast_to).collect()
}

fn complexes<R: Copy>(parts: &[R]) -> Vec<Complex<R>> {
    parts.iter().zip(parts.iter().cycle().skip(3)).map(|(&re, &im)| Complex::new(re, im)).collect()
}

fn arithmetic<R: Real + core::ops::Rem<Output = R>>(x: &[R], divisors: &[R]) {
    let z = &complexes(x)[..];
    each!(binary(x, x): Plus, Minus, Times, FullProduct, Min, Max, FromParts);
    each!(binary(x, x): Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual);
    each!(binary(x, divisors): Over, Rem);
    each!(binary(z, z): Plus, Minus, Times, FullProduct, Equal, NotEqual);
    each!(binary(z, x): Plus, Minus, Times, FullProduct);
    each!(binary(x, z): Plus, Minus, Times, FullProduct);
    binary(Over, z, divisors);
    each!(unary(x): Abs, Conj, NormSqr, Re, Im, Widen);
    each!(unary(z): Conj, NormSqr, Re, Im, Widen);
    x.iter().for_each(|&a| check(Op::Neg, &[constant(a)], a.negated()));
}

#[test]
fn integers_wrap() {
    macro_rules! integers {
        ($($t:ty)*) => {$(
            let x = &bit_patterns(|raw| Wrapping(raw as $t))[..];
            arithmetic(x, &x.iter().copied().filter(|x| x.0 != 0).collect::<Vec<_>>());
            each!(binary(x, x): And, Or, Xor);
            each!(unary(x): Not, Powi(0), Powi(5));
            pairs(Op::Shl, |a, b| a << b.0 as usize, x, x);
            pairs(Op::Shr, |a, b| a >> b.0 as usize, x, x);
        )*};
    }
    integers!(i8 u16 i128 u128);
    let x = &bit_patterns(|raw| raw as i16)[..];
    binary(FullProduct, &complexes(x), &complexes(x));
    each!(binary(&[Complex::new(17, -40)], &[Complex::new(3, 2)]): Over, Rem);

    let i5 = |raw| Term {
        element: ElementType::Real(Format::Int { signed: true, bits: 5 }),
        ..constant(raw)
    };
    let sum = Term { element: i5(0).element, ..apply::<i8>(Op::Add, [i5(15), i5(2)]) };
    assert_eq!(run(sum), Ok(Scalar::Real(Part::Int(-15))));
    for op in [Op::Div, Op::Rem] {
        assert_eq!(run(apply::<i32>(op, [1, 0].map(constant))), Err(RunError::DivisionByZero));
    }
    assert_eq!(run(apply::<i32>(Op::Powi(-1), [constant(0)])), Err(RunError::DivisionByZero));
}

#[test]
fn truth_values() {
    let x = &[false, true];
    each!(binary(x, x): And, Or, Xor, Equal, Less, GreaterEqual);
    unary(Not, x);
    check(Op::Select, &[constant(false), constant(1), constant(2)], 2);
}

fn float_operations<R>()
where
    R: Real + Analytic<Part = R> + num_traits::Num,
    Complex<R>: Analytic<Part = R> + num_traits::One,
    f64: CastTo<R>,
{
    let x = &floats::<R>()[..];
    let z = &complexes(x)[..];
    arithmetic::<R>(x, x);
    binary(Over, z, z);
    binary(Over, x, z);
    each!(unary(x): Sqrt, Arg, Powi(-3));
    each!(unary(z): Sqrt, Arg, Abs, Powi(0), Powi(-3));
}

#[test]
fn floats_round_to_their_format() {
    float_operations::<f32>();
    float_operations::<f64>();
}

#[test]
fn functions_are_those_of_the_elements() {
    fn functions<R: crate::element::Float>(x: R, z: Complex<R>) {
        use Function::*;
        let ops = [Op::Exp, Op::Ln, Op::Sin, Op::Cos, Op::Tanh];
        let (mut real, mut complex) = ([x], [z]);
        for (op, function) in ops.into_iter().zip([Exp, Ln, Sin, Cos, Tanh]) {
            R::real_apply(function, &[x], Out::Filled(&mut real));
            R::complex_apply(function, &[z], Out::Filled(&mut complex));
            check(op, &[constant(x)], real[0]);
            check(op, &[constant(z)], complex[0]);
        }
        R::complex_power(&[z], &[z.conj()], Out::Filled(&mut complex));
        check(Op::Pow, &[z, z.conj()].map(constant), complex[0]);
    }
    functions(0.7f32, Complex::new(0.3, -2.0));
    functions(0.7f64, Complex::new(0.3, -2.0));
    check(Op::Pow, &[2f32, 3.0].map(constant), 8f32);
}

macro_rules! casts {
    ($($values:expr),* => $targets:tt) => {$( casts!(@from $values, $targets); )*};
    (@from $values:expr, [$($target:ty),*]) => {$(
        unary(Cast::<$target>(core::marker::PhantomData), &$values);
    )*};
}

#[test]
fn casts_are_those_of_the_elements() {
    casts!(floats::<f64>(), floats::<f32>(), bit_patterns(|raw| raw), bit_patterns(|raw| raw as u128)
        => [i8, u16, i64, i128, u128, f32, f64, Complex<f32>]);
    casts!([false, true] => [u8, f32]);
    casts!(complexes(&floats::<f64>()) => [Complex<f32>, Complex<i16>]);
}

#[cfg(feature = "half")]
#[test]
fn halves_round_to_their_format() {
    use half::{bf16, f16};
    float_operations::<f16>();
    float_operations::<bf16>();
    casts!(floats::<f64>(), floats::<f16>(), bit_patterns(|raw| raw as i64) => [f16, bf16, i8]);
}

#[cfg(feature = "fixed")]
#[test]
fn fixed_point_matches_the_fixed_crate() {
    use fixed::types::{I0F128, I1F15, I4F4, I32F32, I64F64, U0F8, U0F128, U100F28};
    macro_rules! formats {
        ($($t:ident)*) => {$(
            let x = &bit_patterns(|raw| $t::from_bits(raw as _))[..];
            let divisors = &x.iter().copied().filter(|x| x.to_bits() != 0).collect::<Vec<_>>();
            pairs(Op::Add, $t::wrapping_add, x, x);
            pairs(Op::Mul, $t::wrapping_mul, x, x);
            pairs(Op::Div, $t::wrapping_div, x, divisors);
            pairs(Op::Rem, |a, b| a.checked_rem(b).unwrap(), x, divisors);
            each!(binary(x, x): Less, Max, Xor);
            casts!(x => [i8, u128, f32, f64, I4F4, U0F128, I64F64]);
            casts!(floats::<f64>(), bit_patterns(|raw| raw as i64), [true] => [$t]);
        )*};
    }
    formats!(I4F4 U0F8 I1F15 I32F32 I64F64 I0F128 U0F128 U100F28);
    let z = &complexes(&bit_patterns(|raw| I1F15::from_bits(raw as i16)));
    binary(FullProduct, z, z);
    let z = &complexes(&[0.3, -1.7, 2.9, 0.6].map(I32F32::from_num));
    binary(Over, z, z);
    let x = &bit_patterns(|raw| I32F32::from_bits(raw as i64));
    binary(FullProduct, x, x);
}
