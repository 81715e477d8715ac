//! Operations that can reduce and scan an axis.

use core::ops;

use num_traits::One;

use super::{
    Binary, Element, Number, Op, Real,
    ops::{And, Max, Min, Or, Plus, Times, Xor},
};

/// How freely a reduction may rearrange its terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// One term after another, in row-major order.
    Written,
    /// In any order, which cannot change the result.
    Free,
    /// Across vector lanes, and in blocks that keep rounding errors small.
    Blocked,
}

impl Order {
    /// The order for an operation on `T` that is associative and commutative but for rounding.
    pub const fn unordered<T: Element>() -> Self {
        if T::TYPE.is_exact() { Self::Free } else { Self::Blocked }
    }
}

/// A [`Binary`] operation with a starting value, which `reduce` and `scan` accept.
pub trait Monoid<T>: Binary<T, T, Output = T> {
    /// How the terms may be rearranged.
    const ORDER: Order = Order::Written;

    /// The result for no terms. Unless the order is as written, it must leave any term unchanged.
    fn identity(&self) -> T;
}

macro_rules! monoids {
    ($($name:ident: [$($bound:tt)*] $identity:expr;)*) => {$(
        impl<T: $($bound)*> Monoid<T> for $name {
            const ORDER: Order = Order::unordered::<T>();

            #[inline(always)]
            fn identity(&self) -> T { $identity }
        }
    )*};
}

monoids! {
    Plus: [Number] T::NOUGHT;
    Times: [Number + One] T::one();
    Max: [Real] T::LOWEST;
    Min: [Real] T::HIGHEST;
    And: [Element + Default + ops::Not<Output = T> + ops::BitAnd<Output = T>] !T::default();
    Or: [Element + Default + ops::BitOr<Output = T>] T::default();
    Xor: [Element + Default + ops::BitXor<Output = T>] T::default();
}

/// Any operation made into a [`Monoid`] that runs as written from a starting value.
#[derive(Clone, Copy, Debug)]
pub struct Starting<T, Operation>(pub T, pub Operation);

impl<T: Element, Operation: Binary<T, T, Output = T>> Binary<T, T> for Starting<T, Operation> {
    type Output = T;
    const OP: Op = Operation::OP;

    #[inline(always)]
    fn apply(&self, a: T, b: T) -> T {
        self.1.apply(a, b)
    }
}

impl<T: Element, Operation: Binary<T, T, Output = T>> Monoid<T> for Starting<T, Operation> {
    #[inline(always)]
    fn identity(&self) -> T {
        self.0
    }
}
