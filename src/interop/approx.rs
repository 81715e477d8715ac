//! Approximate equality: equal extents, and each pair of elements close.

use approx::{AbsDiffEq, RelativeEq, UlpsEq};

#[cfg(feature = "alloc")]
use crate::Array;
use crate::{
    Inline, View, ViewMut,
    array::{Fixed, Viewable, for_kinds},
    element::Element,
    shape::Shape,
};

fn all_close<T: Element, S: Shape>(
    left: View<'_, T, S>,
    right: View<'_, T, impl Shape<Dims = S::Dims>>,
    close: impl Fn(&T, &T) -> bool,
) -> bool {
    left.dims() == right.dims() && left.iter().zip(right).all(|(left, right)| close(left, right))
}

macro_rules! comparable {
    ([$($life:tt)*] $kind:ident, $bound:ident) => {
        impl<$($life)* T, S: $bound, Other> AbsDiffEq<Other> for $kind<$($life)* T, S>
        where
            T: Element + AbsDiffEq<Epsilon: Clone>,
            Other: Viewable<Elem = T, Shape: Shape<Dims = S::Dims>>,
        {
            type Epsilon = T::Epsilon;

            fn default_epsilon() -> T::Epsilon {
                T::default_epsilon()
            }

            fn abs_diff_eq(&self, other: &Other, epsilon: T::Epsilon) -> bool {
                all_close(self.view(), other.as_view(), |a, b| a.abs_diff_eq(b, epsilon.clone()))
            }
        }

        impl<$($life)* T, S: $bound, Other> RelativeEq<Other> for $kind<$($life)* T, S>
        where
            T: Element + RelativeEq<Epsilon: Clone>,
            Other: Viewable<Elem = T, Shape: Shape<Dims = S::Dims>>,
        {
            fn default_max_relative() -> T::Epsilon {
                T::default_max_relative()
            }

            fn relative_eq(&self, other: &Other, epsilon: T::Epsilon, max_relative: T::Epsilon) -> bool {
                all_close(self.view(), other.as_view(), |a, b| {
                    a.relative_eq(b, epsilon.clone(), max_relative.clone())
                })
            }
        }

        impl<$($life)* T, S: $bound, Other> UlpsEq<Other> for $kind<$($life)* T, S>
        where
            T: Element + UlpsEq<Epsilon: Clone>,
            Other: Viewable<Elem = T, Shape: Shape<Dims = S::Dims>>,
        {
            fn default_max_ulps() -> u32 {
                T::default_max_ulps()
            }

            fn ulps_eq(&self, other: &Other, epsilon: T::Epsilon, max_ulps: u32) -> bool {
                all_close(self.view(), other.as_view(), |a, b| a.ulps_eq(b, epsilon.clone(), max_ulps))
            }
        }
    };
}
for_kinds!(comparable: all);
