//! What generic loops may do only to `f32` and `f64`. Each test folds away at compile time.

use core::{any::TypeId, mem::transmute_copy};

use fearless_simd::{Simd, SimdBase};

use crate::element::{Element, Monoid, Op, Order, Unary, ops::Round};

/// Whether `A` and `B` are one type.
#[inline(always)]
pub fn is_same<A: 'static, B: 'static>() -> bool {
    TypeId::of::<A>() == TypeId::of::<B>()
}

/// `value`, if its type is `Same`.
#[inline(always)]
pub fn as_type<Same: Element, T: Element>(value: T) -> Option<Same> {
    // SAFETY: the types are one.
    if is_same::<T, Same>() { Some(unsafe { transmute_copy(&value) }) } else { None }
}

/// Whether `M` is a sum of floats, and the level `S` can add a product to one in an instruction.
#[inline(always)]
pub fn fuses<S: Simd, M: Monoid<T>, T: Element>() -> bool {
    let has_instruction =
        cfg!(feature = "std") && (S::u8s::LEN >= 32 || cfg!(target_arch = "aarch64"));
    has_instruction
        && matches!((M::OP, M::ORDER), (Op::Add, Order::Blocked))
        && (is_same::<T, f32>() || is_same::<T, f64>())
}

/// `a × b + total` with one rounding, for a type that [`fuses`].
#[inline(always)]
pub fn mul_add<T: Element>(a: T, b: T, total: T) -> T {
    #[inline(always)]
    fn of<Float: Element + num_traits::MulAdd<Output = Float>, T: Element>(
        a: T,
        b: T,
        total: T,
    ) -> Option<T> {
        as_type(as_type::<Float, T>(a)?.mul_add(as_type(b)?, as_type(total)?))
    }
    if is_same::<T, f32>() { of::<f32, T>(a, b, total) } else { of::<f64, T>(a, b, total) }
        .unwrap_or(total)
}

/// `total` combined with two more terms. For `max` and `min`, one comparison finds a NaN in
/// either, which takes half the instructions.
#[inline(always)]
pub fn with_two<T: Element, M: Monoid<T>>(monoid: &M, total: T, a: T, b: T) -> T {
    #[inline(always)]
    fn extreme<Float: Element + num_traits::float::FloatCore, T: Element>(
        op: Op,
        total: T,
        a: T,
        b: T,
    ) -> Option<T> {
        let (total, a, b): (Float, Float, Float) = (as_type(total)?, as_type(a)?, as_type(b)?);
        let better = |new: Float, old: Float| {
            if if op == Op::Max { new > old } else { new < old } { new } else { old }
        };
        as_type(if a.is_nan() | b.is_nan() { Float::nan() } else { better(better(b, a), total) })
    }
    match extreme::<f32, T>(M::OP, total, a, b).or(extreme::<f64, T>(M::OP, total, a, b)) {
        Some(total) if matches!(M::OP, Op::Max | Op::Min) => total,
        _ => monoid.apply(monoid.apply(total, a), b),
    }
}

/// The floor or the ceiling of a float, if the baseline has no instruction for it and would call a
/// library.
#[inline(always)]
pub fn rounded_inline<A: Element, T: Element>(op: Op, value: A) -> Option<T> {
    #[inline(always)]
    fn of<R: crate::element::Float, A: Element, T: Element>(op: Op, value: A) -> Option<T> {
        let signed = |value: R| if op == Op::Floor { value } else { -value };
        let value = signed(as_type(value)?);
        let nearest = Round.apply(value);
        as_type(signed(nearest - if nearest > value { R::one() } else { R::zero() }))
    }
    let calls = cfg!(all(target_arch = "x86_64", not(target_feature = "sse4.1")));
    of::<f32, A, T>(op, value).or(of::<f64, A, T>(op, value)).filter(|_| calls)
}
