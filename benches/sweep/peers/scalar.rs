//! The operations that are one scalar function, which serves plain loops and ndarray alike.

use psiray_benches::{C32, sweep::Value};

use crate::number::{Float, Number, Ordered};

pub trait Contender<T> {
    /// Times `f` of each element of `a`.
    fn map<U: Value>(&self, name: &str, f: impl Fn(T) -> U + Sync);
    /// Times `f` of each pair of elements of `a` and `b`.
    fn zip<U: Value>(&self, name: &str, f: impl Fn(T, T) -> U + Sync);
    /// Times a fold over those pairs, in any order.
    fn fold<U: Value>(&self, name: &str, first: U, f: impl Fn(U, T, T) -> U);
}

pub fn numbers<T: Number>(x: &impl Contender<T>) {
    let scale = T::sample(0.25);
    x.map("copy", |a| a);
    x.zip("add", |a, b| a + b);
    x.map("scale", move |a| a * scale);
    x.zip("fused", |a, b| a * b + a - b);
    x.zip("divide", |a, b| a / b);
    x.map("map", |a| a * a + a);
    x.zip("reshape", |a, b| a + b);
    x.fold("sum", T::Total::default(), |total, a, _| total + a.wide());
    x.fold("dot", T::Total::default(), |total, a, b| total + (a * b).wide());
}

pub fn ordered<T: Ordered>(x: &impl Contender<T>) {
    let [low, high] = [0.25, 0.75].map(T::sample);
    x.zip("abs", |a, b| (a - b).abs());
    x.zip("maximum", T::larger);
    x.map("clamp", move |a| num_traits::clamp_max(a.larger(low), high));
    x.zip("less", |a, b| a < b);
    x.zip("select", move |a, b| if a < b { a } else { low });
    x.map("cast", |a| -> f64 { a.into() });
    x.fold("max", T::zero(), |most, a, _| most.larger(a));
    x.fold("count", 0, |count, a, b| count + usize::from(a < b));
    x.fold("all", true, |all, a, _| all & (a > T::zero()));
}

pub fn floats<T: Float>(x: &impl Contender<T>) {
    x.map("sqrt", T::sqrt);
    x.map("floor", T::floor);
    x.map("exp", T::exp);
    x.map("ln", T::ln);
    x.map("sin", T::sin);
    x.map("tanh", T::tanh);
    x.map("powi", |a| a.powi(3));
    x.zip("powf", T::powf);
}

pub fn complex(x: &impl Contender<C32>) {
    x.zip("abs", |a, b| (a - b).norm());
    x.zip("conj", |a, b| a * b.conj());
    x.map("re", |a| a.re);
    x.map("norm_sqr", |a| a.norm_sqr());
    x.map("exp", C32::exp);
}
