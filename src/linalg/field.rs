//! The element types that matrices are factorised in.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use faer::{ColRef, traits::ComplexField};
use num_complex::Complex;

use crate::{
    View,
    element::{Analytic, Float, Number},
    eval::reflect::reflect,
    expr::{Evaluate, Products},
};

/// `f32`, `f64`, or a `Complex` of either. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "cannot factorise a matrix of `{Self}`",
    note = "`cast` to `f32`, `f64` or a `Complex` of either first"
)]
pub trait Field:
    Analytic<Part: Float + Pod + Into<f64>, Total = Self, Product = Self>
    + ComplexField<Real = <Self as Number>::Part>
    + Pod
    + Default
{
    /// Multiplies each column by `I - scale v vᴴ`. `spare` is as long as `v`.
    #[doc(hidden)]
    fn reflect(
        v: &[Self],
        spare: &mut [Self],
        scale: Self::Part,
        columns: &mut [Self],
        stride: usize,
    );
}

// Inline, so that only crates that factorise pay for compiling the kernel.
macro_rules! fields {
    ($($real:ty)*) => {$(
        impl Field for $real {
            #[inline]
            fn reflect(v: &[Self], _: &mut [Self], scale: $real, columns: &mut [Self], stride: usize) {
                reflect([v], scale, columns, stride);
            }
        }

        impl Field for Complex<$real> {
            #[inline]
            fn reflect(v: &[Self], turned: &mut [Self], scale: $real, columns: &mut [Self], stride: usize) {
                turned.iter_mut().zip(v).for_each(|(to, v)| *to = Complex::new(-v.im, v.re));
                reflect([cast_slice(v), cast_slice(turned)], scale, cast_slice_mut(columns), 2 * stride);
            }
        }
    )*};
}
fields!(f32 f64);

/// `value` times a real factor.
#[inline(always)]
pub(super) fn scaled<T: Field>(value: T, factor: T::Part) -> T {
    value.map_parts(|part| part * factor)
}

/// `value` over a real divisor, whose reciprocal might overflow.
#[inline(always)]
pub(super) fn divided<T: Field>(value: T, divisor: T::Part) -> T {
    value.map_parts(|part| part / divisor)
}

/// The gap between 1 and the next value.
pub(super) fn epsilon<T: Field>() -> f64 {
    <T::Part as num_traits::Float>::epsilon().into()
}

/// The Euclidean length, with no needless overflow or underflow.
pub(super) fn length<T: Field>(column: ColRef<'_, T>) -> T::Part {
    // faer's guarded sum passes through subnormal numbers on ordinary data, which is slow.
    if let Some(column) = column.try_as_col_major() {
        let parts = View::from(cast_slice::<T, T::Part>(column.as_slice()));
        let squares: T::Part = parts.inner(parts).value();
        let least: f64 = <T::Part as num_traits::Float>::min_positive_value().into();
        if (least / epsilon::<T>() * parts.len() as f64..f64::INFINITY).contains(&squares.into()) {
            return squares.square_root();
        }
    }
    column.norm_l2()
}
