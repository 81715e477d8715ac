//! Elementary functions of floats, real and complex. `docs/numerics.md` lists their error bounds.

mod coefficients;
mod complex;
mod groups;
mod lanes;
mod precision;
mod real;
mod scalar;
mod slices;
#[cfg(all(test, feature = "std"))]
mod tests;

use core::{fmt, iter, mem::MaybeUninit};

use num_complex::Complex;
use num_traits::{FloatConst, NumAssign};

use super::{CastTo, Number, Op, Real, Sample};
pub(crate) use precision::two_to;
pub(super) use scalar::quotient;
pub(crate) use slices::Out;

/// A function that [`Analytic::apply`] computes a slice at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// `e` to the power of the argument.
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
}

impl Function {
    #[cfg(feature = "std")]
    pub(crate) const ALL: [Self; 7] =
        [Self::Exp, Self::Ln, Self::Log2, Self::Log10, Self::Sin, Self::Cos, Self::Tanh];

    /// Its name in a lowered program.
    pub(crate) fn op(self) -> Op {
        match self {
            Self::Exp => Op::Exp,
            Self::Ln => Op::Ln,
            Self::Log2 => Op::Log2,
            Self::Log10 => Op::Log10,
            Self::Sin => Op::Sin,
            Self::Cos => Op::Cos,
            Self::Tanh => Op::Tanh,
        }
    }
}

/// A number whose absolute value its [`Part`](Number::Part) can hold: a real, or a complex float.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no absolute value",
    note = "for complex integers use `norm_sqr()`, or `cast` to complex floats first"
)]
pub trait Modulus: Number {
    /// The distance from zero. It overflows only if the result does, and an infinite part makes
    /// it infinite even beside a NaN.
    fn modulus(self) -> Self::Part;
}

/// A float, real or complex: a number with roots, powers and the functions in [`Function`].
///
/// This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a real or complex float",
    note = "`cast` to `f32` or `f64` first"
)]
pub trait Analytic: Modulus + sealed::Sealed {
    /// The principal square root, correctly rounded for reals.
    fn square_root(self) -> Self;

    /// The angle from the positive real axis, from `-π` to `π`.
    fn phase(self) -> Self::Part;

    /// Writes `function` of each element of `input` to every element of `out`. A result depends on
    /// neither its position nor its neighbours.
    ///
    /// # Panics
    /// If the lengths differ.
    fn apply(function: Function, input: &[Self], out: &mut [MaybeUninit<Self>]);

    /// Writes each `base` to the power of its `exponent` to every element of `out`.
    ///
    /// # Panics
    /// If the lengths differ.
    fn power(base: &[Self], exponent: &[Self], out: &mut [MaybeUninit<Self>]);
}

/// `f32` or `f64`: the one bound that code generic over precision needs.
///
/// ```
/// use num_complex::Complex;
/// use psiray::element::{Analytic, Float, Modulus};
///
/// fn half_root_of_length<R: Float>(z: Complex<R>) -> R {
///     z.modulus().square_root() * R::of(0.5)
/// }
/// assert_eq!(half_root_of_length(Complex::new(0.0f32, -9.0)), 1.5);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither `f32` nor `f64`",
    note = "`cast` it first; `round_to` rounds and saturates fixed-point numbers"
)]
pub trait Float:
    Real<Sum = Self, Dot = Self>
    + Analytic<Part = Self, Total = Self, Product = Self>
    + Sample<Mean = Self, Size = Self>
    + Kernels
    + CastTo<Self>
    + CastTo<f32>
    + CastTo<f64>
    + num_traits::Float
    + FloatConst
    + NumAssign
    + iter::Sum
    + Default
    + fmt::Debug
    + fmt::Display
    + fmt::LowerExp
{
    /// The nearest value, which is how generic code writes a constant.
    #[doc(alias = "from_f64")]
    fn of(value: f64) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value as Self
    }
}

impl Float for f64 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

mod sealed {
    use super::{Complex, Function, Out, Real};

    pub trait Sealed {}

    /// What a float type supplies to make itself and its `Complex` analytic. The slices are of
    /// equal length, and every element of `out` must be written.
    pub trait Kernels: Real {
        fn real_root(x: Self) -> Self;
        fn real_apply(function: Function, input: &[Self], out: Out<'_, Self>);
        fn real_power(base: &[Self], exponent: &[Self], out: Out<'_, Self>);

        fn complex_root(z: Complex<Self>) -> Complex<Self>;
        fn complex_modulus(z: Complex<Self>) -> Self;
        fn complex_phase(z: Complex<Self>) -> Self;
        fn complex_apply(function: Function, input: &[Complex<Self>], out: Out<'_, Complex<Self>>);
        fn complex_power(
            base: &[Complex<Self>],
            exponent: &[Complex<Self>],
            out: Out<'_, Complex<Self>>,
        );
    }
}
pub(super) use sealed::Kernels;

#[diagnostic::do_not_recommend]
impl<R: Real> Modulus for R {
    #[inline(always)]
    fn modulus(self) -> R {
        self.magnitude()
    }
}

#[diagnostic::do_not_recommend]
impl<R: Kernels> Modulus for Complex<R> {
    #[inline(always)]
    fn modulus(self) -> R {
        R::complex_modulus(self)
    }
}

macro_rules! analytic {
    ($($t:ty: $root:ident, $apply:ident, $power:ident;)*) => {$(
        impl<R: Kernels> sealed::Sealed for $t {}

        #[diagnostic::do_not_recommend]
        impl<R: Kernels> Analytic for $t {
            #[inline(always)]
            fn square_root(self) -> Self {
                R::$root(self)
            }

            #[inline(always)]
            fn phase(self) -> R {
                R::complex_phase(self.parts())
            }

            #[inline]
            fn apply(function: Function, input: &[Self], out: &mut [MaybeUninit<Self>]) {
                assert!(input.len() == out.len(), "the input and the output differ in length");
                R::$apply(function, input, Out::Fresh(out));
            }

            #[inline]
            fn power(base: &[Self], exponent: &[Self], out: &mut [MaybeUninit<Self>]) {
                assert!(
                    base.len() == out.len() && exponent.len() == out.len(),
                    "the bases, the exponents and the output differ in length"
                );
                R::$power(base, exponent, Out::Fresh(out));
            }
        }
    )*};
}
analytic! {
    R: real_root, real_apply, real_power;
    Complex<R>: complex_root, complex_apply, complex_power;
}
