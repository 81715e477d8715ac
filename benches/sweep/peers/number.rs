//! What the peers ask of their elements.

use num_traits::{AsPrimitive, NumAssign};
use psiray_benches::{C32, sweep::Value};

pub trait Number: Value + NumAssign {
    /// The type of sums, which is psiray's: 64 bits for `i16`.
    type Total: Value + NumAssign + From<Self>;

    #[inline(always)]
    fn conjugate(self) -> Self {
        self
    }

    #[inline(always)]
    fn wide(self) -> Self::Total {
        self.into()
    }
}

impl Number for f32 {
    type Total = f32;
}
impl Number for f64 {
    type Total = f64;
}
impl Number for C32 {
    type Total = C32;

    #[inline(always)]
    fn conjugate(self) -> Self {
        self.conj()
    }
}
impl Number for i16 {
    type Total = i64;
}

pub trait Ordered: Number + PartialOrd + num_traits::Signed + Into<f64> {
    /// `count as Self`.
    fn counted(count: usize) -> Self;

    /// The cheapest maximum, which, unlike psiray's, loses NaNs.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    #[inline(always)]
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.partial_cmp(other).expect("the inputs have no NaN")
    }
}
impl<T: Number + PartialOrd + num_traits::Signed + Into<f64>> Ordered for T
where
    usize: AsPrimitive<T>,
{
    #[inline(always)]
    fn counted(count: usize) -> Self {
        count.as_()
    }
}

pub trait Float: Number<Total = Self> + ndarray::NdFloat + rustfft::FftNum {}
impl Float for f32 {}
impl Float for f64 {}
