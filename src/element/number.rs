//! Arithmetic on elements, and the wider types that their sums and products use.

use core::{
    num::Wrapping,
    ops::{Add, Div, Mul, Sub},
};

use num_complex::Complex;

use super::Element;

/// A number with no imaginary part. Implementing it gives a type, and `Complex` of that type, the
/// operators, sums, products and convolutions.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a real number",
    note = "for `bool`, use `count()`, `any()` or `all()`, or `cast` to a number",
    note = "for a complex number, use `re()`, `abs()` or `norm_sqr()`"
)]
pub trait Real:
    Element
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// Zero, which also pads arrays.
    const ZERO: Self;
    /// A value that no other is below.
    const LOWEST: Self;
    /// A value that no other is above.
    const HIGHEST: Self;
    /// What sums accumulate in.
    type Sum: Real;
    /// What sums of products accumulate in.
    type Dot: Real;

    /// This value as a term of a sum.
    fn to_sum(self) -> Self::Sum;

    /// The product as a term of an inner product.
    fn wide_product(self, other: Self) -> Self::Dot;

    /// `-self`.
    #[inline(always)]
    fn negated(self) -> Self {
        Self::ZERO - self
    }

    /// The absolute value.
    #[inline(always)]
    fn magnitude(self) -> Self {
        if self < Self::ZERO { self.negated() } else { self }
    }

    /// `a / b`. Floats replace the textbook formula with one that keeps its range.
    #[inline(always)]
    fn complex_quotient(a: Complex<Self>, b: Complex<Self>) -> Complex<Self> {
        let (scaled, scale) = (a.times(b.conjugate()), b.squared_norm());
        Complex { re: scaled.re / scale, im: scaled.im / scale }
    }
}

/// A [`Real`] or a `Complex` of one. Bound generic code by it to use operators, sums and products.
pub trait Number: Element + PartialEq {
    /// The type of the real and imaginary parts.
    type Part: Real;
    /// What `sum` and `cumsum` return: 64 bits wide for 8- and 16-bit integers.
    type Total: Number;
    /// What inner products and convolutions return.
    type Product: Number;
    /// Zero.
    const NOUGHT: Self;

    /// `self + other`.
    fn plus(self, other: Self) -> Self;
    /// `self - other`.
    fn minus(self, other: Self) -> Self;
    /// `self * other`.
    fn times(self, other: Self) -> Self;
    /// `self / other`.
    fn over(self, other: Self) -> Self;
    /// `-self`.
    fn opposite(self) -> Self;
    /// The complex conjugate.
    fn conjugate(self) -> Self;
    /// The real and imaginary parts.
    fn parts(self) -> Complex<Self::Part>;
    /// `re² + im²`.
    fn squared_norm(self) -> Self::Part;
    /// Applies `f` to each part that exists.
    fn map_parts(self, f: impl Fn(Self::Part) -> Self::Part) -> Self;
    /// This value as a term of a sum.
    fn to_total(self) -> Self::Total;
    /// The product as a term of an inner product.
    fn full_product(self, other: Self) -> Self::Product;
    /// The same with `other` conjugated, which never overflows in the operands' own type.
    #[inline(always)]
    fn conjugate_product(self, other: Self) -> Self::Product {
        self.full_product(other)
    }
}

impl<R: Real> Number for R {
    type Part = R;
    type Total = R::Sum;
    type Product = R::Dot;
    const NOUGHT: Self = R::ZERO;

    #[inline(always)]
    fn plus(self, other: R) -> R {
        self + other
    }
    #[inline(always)]
    fn minus(self, other: R) -> R {
        self - other
    }
    #[inline(always)]
    fn times(self, other: R) -> R {
        self * other
    }
    #[inline(always)]
    fn over(self, other: R) -> R {
        self / other
    }
    #[inline(always)]
    fn opposite(self) -> R {
        self.negated()
    }
    #[inline(always)]
    fn conjugate(self) -> R {
        self
    }
    #[inline(always)]
    fn parts(self) -> Complex<R> {
        Complex::new(self, R::ZERO)
    }
    #[inline(always)]
    fn squared_norm(self) -> R {
        self * self
    }
    #[inline(always)]
    fn map_parts(self, f: impl Fn(R) -> R) -> R {
        f(self)
    }
    #[inline(always)]
    fn to_total(self) -> R::Sum {
        self.to_sum()
    }
    #[inline(always)]
    fn full_product(self, other: R) -> R::Dot {
        self.wide_product(other)
    }
}

impl<R: Real> Number for Complex<R> {
    type Part = R;
    type Total = Complex<R::Sum>;
    type Product = Complex<R::Dot>;
    const NOUGHT: Self = Complex::new(R::ZERO, R::ZERO);

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Complex::new(self.re + other.re, self.im + other.im)
    }
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Complex::new(self.re - other.re, self.im - other.im)
    }
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        complex_product(self, other, R::mul)
    }
    #[inline(always)]
    fn over(self, other: Self) -> Self {
        R::complex_quotient(self, other)
    }
    #[inline(always)]
    fn opposite(self) -> Self {
        self.map_parts(R::negated)
    }
    #[inline(always)]
    fn conjugate(self) -> Self {
        Complex::new(self.re, self.im.negated())
    }
    #[inline(always)]
    fn parts(self) -> Self {
        self
    }
    #[inline(always)]
    fn squared_norm(self) -> R {
        self.re * self.re + self.im * self.im
    }
    #[inline(always)]
    fn map_parts(self, f: impl Fn(R) -> R) -> Self {
        Complex::new(f(self.re), f(self.im))
    }
    #[inline(always)]
    fn to_total(self) -> Self::Total {
        Complex::new(self.re.to_sum(), self.im.to_sum())
    }
    #[inline(always)]
    fn full_product(self, other: Self) -> Self::Product {
        complex_product(self, other, R::wide_product)
    }
    #[inline(always)]
    fn conjugate_product(self, other: Self) -> Self::Product {
        let (Complex { re, im }, times) = (self, R::wide_product);
        Complex::new(
            times(re, other.re) + times(im, other.im),
            times(im, other.re) - times(re, other.im),
        )
    }
}

#[inline(always)]
fn complex_product<R: Real, P: Real>(
    a: Complex<R>,
    b: Complex<R>,
    times: impl Fn(R, R) -> P,
) -> Complex<P> {
    Complex::new(times(a.re, b.re) - times(a.im, b.im), times(a.re, b.im) + times(a.im, b.re))
}

macro_rules! integers {
    ($($t:ty => $wide:ty),*) => {$(
        impl Real for $t {
            const ZERO: Self = 0;
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;
            type Sum = $wide;
            type Dot = $wide;

            #[inline(always)]
            fn to_sum(self) -> $wide { self.into() }
            #[inline(always)]
            fn wide_product(self, other: Self) -> $wide { self.to_sum() * other.to_sum() }
        }

        /// Sums keep the width: wrapping is what the type asks for.
        impl Real for Wrapping<$t> {
            const ZERO: Self = Wrapping(0);
            const LOWEST: Self = Wrapping(<$t>::MIN);
            const HIGHEST: Self = Wrapping(<$t>::MAX);
            type Sum = Self;
            type Dot = Self;

            #[inline(always)]
            fn to_sum(self) -> Self { self }
            #[inline(always)]
            fn wide_product(self, other: Self) -> Self { self * other }
        }
    )*};
}
integers!(
    i8 => i64, i16 => i64, i32 => i32, i64 => i64, i128 => i128, isize => isize,
    u8 => u64, u16 => u64, u32 => u32, u64 => u64, u128 => u128, usize => usize
);

macro_rules! floats {
    ($($t:ty)*) => {$(
        impl Real for $t {
            const ZERO: Self = 0.0;
            const LOWEST: Self = Self::NEG_INFINITY;
            const HIGHEST: Self = Self::INFINITY;
            type Sum = Self;
            type Dot = Self;

            #[inline(always)]
            fn to_sum(self) -> Self { self }
            #[inline(always)]
            fn wide_product(self, other: Self) -> Self { self * other }
            #[inline(always)]
            fn negated(self) -> Self { -self }
            #[inline(always)]
            fn magnitude(self) -> Self { self.abs() }
            #[inline(always)]
            fn complex_quotient(a: Complex<Self>, b: Complex<Self>) -> Complex<Self> {
                super::math::quotient(a, b)
            }
        }
    )*};
}
floats!(f32 f64);
