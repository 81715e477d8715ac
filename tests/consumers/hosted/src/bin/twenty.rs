//! Twenty expressions of the kinds that programs use, for `scripts/compile-time`.

use std::hint::black_box;

use psiray::prelude::*;

fn main() {
    let n = black_box(64);
    let (v, m) = (Array::<f32, _>::ones([n]), Array::<f32, _>::ones([n, n]));
    let (mut y, z) = (m.clone(), Array::from_elem([n, n], Complex::new(1.0f32, 2.0)));
    black_box((&v * &v + &v * 2.0 - &v).eval());
    black_box(v.rev().drop(3).take(4).eval());
    black_box((v.rev() + v.rotate(5)).eval());
    black_box((v.drop(1) - v.drop(-1)).eval());
    black_box(v.cat(v.rev()).eval());
    black_box(v.pad(2, 2).step(2).eval());
    black_box(v.map(|x| x * x + 1.0).eval());
    black_box((v.exp() * v.sin()).eval());
    black_box((&v - v.rev()).norm_sqr().sum());
    black_box(m.abs().max());
    y.assign(m.rotate(1) * 2.0 + m.along(n!(1)).rev());
    y += m.t();
    y.assign(&m - m.along(n!(0)).sum());
    black_box(m.along(n!(1)).sum().eval());
    black_box(m.t().reshape([n / 2, 2 * n]).eval());
    black_box(v.outer(&v).eval());
    black_box(m.inner(&v).eval());
    black_box(m.inner(&y).eval());
    black_box((z.conj() * &m).eval());
    black_box(v.convolve(v.take(9), Mode::Same).eval());
}
