//! One chain of 30 operations, five rotations among them, for `scripts/compile-time`.

use std::hint::black_box;

use psiray::prelude::*;

fn main() {
    let m = Array::<f32, _>::ones([black_box(64), 64]);
    let x = (m.rotate(1).rev().t() * 2.0 + &m).drop(1);
    let x = (x.along(n!(1)).rotate(2).pad(1, 0) - &m).abs().t().rev();
    let x = (x.rotate(3).take(32).cat(m.take(32)) * &m).sqrt();
    let x = (x.along(n!(1)).rotate(4).step(2).reshape([64, 32]) + 1.0).t().rev();
    black_box(((x.rotate(5).drop(-2) / 3.0).along(n!(1)).rev() - 1.0).maximum(0.0).eval());
}
