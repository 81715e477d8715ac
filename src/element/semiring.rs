//! The operator pairs of inner products.

use super::{
    Binary, Monoid, Number, Op, Real,
    ops::{And, Max, Min, Or, Plus, Times},
};
use num_complex::Complex;

/// How an inner product multiplies an `A` by a `B`, and how it adds up the products.
///
/// A tuple `(add, multiply)` of a [`Monoid`] and a [`Binary`] operation is one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot form inner products of `{A}` and `{B}`",
    note = "only a complex and a real of the same precision mix; otherwise `cast` one side"
)]
pub trait Semiring<A, B = A>: Copy {
    /// The type of the products and of their total.
    type Output: super::Element;
    /// The operation that adds.
    type Add: Monoid<Self::Output> + Copy;
    /// The operation that multiplies.
    type Mul: Binary<A, B, Output = Self::Output> + Copy;

    /// The operation that adds.
    fn add(self) -> Self::Add;
    /// The operation that multiplies.
    fn mul(self) -> Self::Mul;
}

impl<A, B, Add, Mul> Semiring<A, B> for (Add, Mul)
where
    Add: Monoid<Mul::Output> + Copy,
    Mul: Binary<A, B> + Copy,
{
    type Output = Mul::Output;
    type Add = Add;
    type Mul = Mul;

    #[inline(always)]
    fn add(self) -> Add {
        self.0
    }
    #[inline(always)]
    fn mul(self) -> Mul {
        self.1
    }
}

/// `a * b` in the type that inner products accumulate in.
#[derive(Clone, Copy, Debug, Default)]
pub struct FullProduct;

macro_rules! full_products {
    ($([$($generics:tt)*] |$a:ident: $left:ty, $b:ident: $right:ty| -> $out:ty $body:block)*) => {$(
        impl<$($generics)*> Binary<$left, $right> for FullProduct {
            type Output = $out;
            const OP: Op = Op::Mul;

            #[inline(always)]
            fn apply(&self, $a: $left, $b: $right) -> $out $body
        }
    )*};
}

full_products! {
    [T: Number] |a: T, b: T| -> T::Product { a.full_product(b) }
    [R: Real] |a: Complex<R>, b: R| -> Complex<R::Dot> { Complex::new(a.re.wide_product(b), a.im.wide_product(b)) }
    [R: Real] |a: R, b: Complex<R>| -> Complex<R::Dot> { Self.apply(b, a) }
}

macro_rules! semirings {
    ($($(#[$doc:meta])* $name:ident = $add:ident, $mul:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        #[diagnostic::do_not_recommend]
        impl<A, B> Semiring<A, B> for $name
        where
            $mul: Binary<A, B>,
            $add: Monoid<<$mul as Binary<A, B>>::Output>,
        {
            type Output = <$mul as Binary<A, B>>::Output;
            type Add = $add;
            type Mul = $mul;

            #[inline(always)]
            fn add(self) -> $add { $add }
            #[inline(always)]
            fn mul(self) -> $mul { $mul }
        }
    )*};
}

semirings! {
    /// The ordinary sum of products.
    PlusTimes = Plus, FullProduct;
    /// The least sum: shortest paths.
    MinPlus = Min, Plus;
    /// The greatest sum: critical paths.
    MaxPlus = Max, Plus;
    /// The greatest product: likeliest paths.
    MaxTimes = Max, Times;
    /// Whether any pair both hold: reachability.
    OrAnd = Or, And;
}
