//! Rust's operators, for every kind of operand and with scalars on either side.

use core::{num::Wrapping, ops};

use num_complex::Complex;

use super::{
    Aligns, Constant, Elementwise, Expr, IntoExpr, Node, Rhs,
    elementwise::{Applied, Zipped, zipped},
    operand::for_operands,
};
#[cfg(feature = "alloc")]
use crate::Array;
use crate::{
    array::{Fixed, Inline, View, ViewMut},
    element::{Binary, Element, Real, Unary, ops as scalar},
    form::Zip,
    shape::{OrPanic, Shape},
};

/// Calls `$each!(… Trait method AssignTrait assign_method Operation "symbol")` for each operator.
macro_rules! for_operators {
    ($each:ident $($before:tt)*) => {
        for_operators!(@arithmetic $each $($before)*);
        for_operators!(@bits $each $($before)*);
    };
    (@arithmetic $each:ident $($before:tt)*) => {
        $each!($($before)* Add add AddAssign add_assign Plus "+");
        $each!($($before)* Sub sub SubAssign sub_assign Minus "-");
        $each!($($before)* Mul mul MulAssign mul_assign Times "*");
        $each!($($before)* Div div DivAssign div_assign Over "/");
        $each!($($before)* Rem rem RemAssign rem_assign Rem "%");
    };
    (@bits $each:ident $($before:tt)*) => {
        $each!($($before)* BitAnd bitand BitAndAssign bitand_assign And "&");
        $each!($($before)* BitOr bitor BitOrAssign bitor_assign Or "|");
        $each!($($before)* BitXor bitxor BitXorAssign bitxor_assign Xor "^");
        $each!($($before)* Shl shl ShlAssign shl_assign Shl "<<");
        $each!($($before)* Shr shr ShrAssign shr_assign Shr ">>");
    };
}
pub(super) use for_operators;

macro_rules! array_on_left {
    ([$($generics:tt)*] $kind:ty, $elem:ty, $trait:ident $method:ident $_trait:ident $_method:ident $operation:ident $symbol:literal) => {
        impl<$($generics)*, Y: Rhs<$elem>> ops::$trait<Y> for $kind
        where
            Self: Aligns<Y>,
            scalar::$operation: Binary<$elem, Y::Item>,
        {
            type Output = Zipped<Self, scalar::$operation, Y>;

            #[inline(always)]
            #[track_caller]
            fn $method(self, other: Y) -> Self::Output {
                zipped(concat!("`", $symbol, "`"), self, scalar::$operation, other).or_panic()
            }
        }
    };
}

macro_rules! scalar_on_left {
    ([$($generics:tt)*] $kind:ty, $elem:ty, $scalar:ty, $trait:ident $method:ident $_trait:ident $_method:ident $operation:ident $_symbol:literal) => {
        impl<$($generics)*> ops::$trait<$kind> for $scalar
        where
            scalar::$operation: Binary<$scalar, $elem>,
        {
            type Output = Expr<Zip<scalar::$operation, Constant<$scalar>, <$kind as IntoExpr>::Node>, S>;

            #[inline(always)]
            fn $method(self, other: $kind) -> Self::Output {
                other.lazy().wrap(|right| Zip { operation: scalar::$operation, left: Constant(self), right })
            }
        }
    };
}

macro_rules! unary {
    ([$($generics:tt)*] $kind:ty, $elem:ty, $trait:ident $method:ident $operation:ident) => {
        impl<$($generics)*> ops::$trait for $kind
        where
            scalar::$operation: Unary<$elem>,
        {
            type Output = Applied<Self, scalar::$operation>;

            #[inline(always)]
            fn $method(self) -> Self::Output {
                self.apply(scalar::$operation)
            }
        }
    };
}

macro_rules! operators {
    ([$($generics:tt)*] $kind:ty, $elem:ty) => {
        for_operators!(array_on_left [$($generics)*] $kind, $elem,);
        unary!([$($generics)*] $kind, $elem, Neg neg Negate);
        unary!([$($generics)*] $kind, $elem, Not not Not);
        operators!(@scalars arithmetic [$($generics)*] $kind, $elem, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64);
        operators!(@scalars bits [$($generics)*] $kind, $elem, bool, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
        operators!(@scalars arithmetic [$($generics)*, R: Real] $kind, $elem, Complex<R>);
        operators!(@scalars arithmetic [$($generics)*, R: Element] $kind, $elem, Wrapping<R>);
        #[cfg(feature = "half")]
        operators!(@scalars arithmetic [$($generics)*] $kind, $elem, half::f16, half::bf16);
        #[cfg(feature = "fixed")]
        operators!(
            @scalars arithmetic [$($generics)*, Fraction] $kind, $elem,
            fixed::FixedI8<Fraction>, fixed::FixedI16<Fraction>, fixed::FixedI32<Fraction>, fixed::FixedI64<Fraction>,
            fixed::FixedU8<Fraction>, fixed::FixedU16<Fraction>, fixed::FixedU32<Fraction>, fixed::FixedU64<Fraction>
        );
    };
    (@scalars $group:ident $generics:tt $kind:ty, $elem:ty, $($scalar:ty),*) => {$(
        for_operators!(@$group scalar_on_left $generics $kind, $elem, $scalar,);
    )*};
}

for_operands!(operators, T);
operators!([N: Node, S: Shape] Expr<N, S>, N::Elem);
operators!(['a, N: Node + Clone, S: Shape] &'a Expr<N, S>, N::Elem);
#[cfg(feature = "alloc")]
operators!(['a, T: crate::element::Number, S: Shape<Dims = [usize; 2]>] &'a crate::Csr<T, S>, T);
