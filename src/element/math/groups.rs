//! Shortcuts for the real functions, which give up unless every lane is ordinary.
//!
//! Each takes one step on all the vectors of a group before the next step, because a single long
//! chain of dependent instructions would leave the CPU waiting. The steps are those of the general
//! functions, so the results have the same bits.

use fearless_simd::{Simd, SimdMask};

use super::{lanes::Lanes, precision::Precision};

pub(super) const GROUP: usize = 4;
pub(super) type Group<T> = [T; GROUP];
type Vectors<S, R> = Group<Lanes<S, R>>;

/// Maps over groups. Unlike `array::map` it is always inlined, and so keeps the level's instructions.
macro_rules! each {
    (|$($name:ident = $group:tt),*| $body:expr) => {
        [
            { $(let $name = $group[0];)* $body },
            { $(let $name = $group[1];)* $body },
            { $(let $name = $group[2];)* $body },
            { $(let $name = $group[3];)* $body },
        ]
    };
}
pub(super) use each;

#[cfg_attr(not(debug_assertions), inline(always))]
fn require<S: Simd, M: SimdMask<S>>([a, b, c, d]: Group<M>) -> Option<()> {
    (a & b & c & d).all_true().then_some(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn exp<S: Simd, R: Precision>(x: Vectors<S, R>) -> Option<Vectors<S, R>> {
    require(each!(|x = x| x.has_normal_exp()))?;
    let reduced = each!(|x = x| x.exponential(None));
    Some(each!(|reduced = reduced| reduced.normal_value()))
}

macro_rules! logarithms {
    ($($name:ident: $value:ident),*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub(super) fn $name<S: Simd, R: Precision>(x: Vectors<S, R>) -> Option<Vectors<S, R>> {
            let log = each!(|x = x| x.ordinary_logarithm());
            require(each!(|log = log| log.is_ordinary()))?;
            Some(each!(|log = log| log.$value()))
        }
    )*};
}
logarithms!(ln: value, log2: binary_value, log10: decimal_value);

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn sin<S: Simd, R: Precision>(x: Vectors<S, R>) -> Option<Vectors<S, R>> {
    require(each!(|x = x| x.is_near_angle()))?;
    let angle = each!(|x = x| x.angle());
    Some(each!(|angle = angle| angle.sin_cos().0))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn cos<S: Simd, R: Precision>(x: Vectors<S, R>) -> Option<Vectors<S, R>> {
    require(each!(|x = x| x.is_near_angle()))?;
    let angle = each!(|x = x| x.angle());
    Some(each!(|angle = angle| angle.sin_cos().1))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn tanh<S: Simd, R: Precision>(x: Vectors<S, R>) -> Option<Vectors<S, R>> {
    let reduced = each!(|x = x| x.tanh_exponential());
    let grown = each!(|reduced = reduced| reduced.less_one());
    Some(each!(|x = x, grown = grown| x.tanh_from(grown)))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pow<S: Simd, R: Precision>(
    x: Vectors<S, R>,
    y: Vectors<S, R>,
) -> Option<Vectors<S, R>> {
    let log = each!(|x = x| x.ordinary_logarithm());
    require(each!(|log = log| log.is_ordinary()))?;
    let log = each!(|log = log| log.long_value());
    let log = each!(|y = y, log = log| y.times_long(log));
    require(each!(|log = log| log.0.has_normal_exp()))?;
    let reduced = each!(|log = log| log.0.exponential(Some(log.1)));
    Some(each!(|reduced = reduced| reduced.normal_value()))
}
