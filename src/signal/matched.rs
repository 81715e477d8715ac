//! The products of a correlation, `a × conj(b)`.
//!
//! A float kernel is conjugated beforehand, so that the filter sees an ordinary product. An exact
//! one is conjugated in the wide product, since `-i16::MIN` does not fit an `i16`.

use num_complex::Complex;

use crate::element::{Binary, ElementType, FullProduct, Number, Op, Real, Unary};

const fn is_late<T: Number>() -> bool {
    matches!(T::TYPE, ElementType::Complex(_)) && T::TYPE.is_exact()
}

/// What is done to the kernel beforehand.
#[derive(Clone, Copy)]
pub struct Prepared;

impl<T: Number> Unary<T> for Prepared {
    type Output = T;
    const OP: Op = if is_late::<T>() { Op::Cast } else { Op::Conj };

    #[inline(always)]
    fn apply(&self, tap: T) -> T {
        if is_late::<T>() { tap } else { tap.conjugate() }
    }
}

/// The product with a [`Prepared`] tap.
#[derive(Clone, Copy)]
pub struct Matched;

macro_rules! products {
    ($([$($generics:tt)*] |$a:ident: $left:ty, $b:ident: $right:ty| $late:expr;)*) => {$(
        impl<$($generics)*> Binary<$left, $right> for Matched {
            type Output = <FullProduct as Binary<$left, $right>>::Output;
            const OP: Op = if is_late::<$right>() { Op::MulConj } else { Op::Mul };

            #[inline(always)]
            fn apply(&self, $a: $left, $b: $right) -> Self::Output {
                if is_late::<$right>() { $late } else { FullProduct.apply($a, $b) }
            }
        }
    )*};
}

products! {
    [T: Number] |a: T, b: T| a.conjugate_product(b);
    [R: Real] |a: Complex<R>, b: R| FullProduct.apply(a, b);
    [R: Real] |a: R, b: Complex<R>| FullProduct.apply(a, b).conjugate();
}
