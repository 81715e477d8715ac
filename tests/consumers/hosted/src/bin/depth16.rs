//! `x = rotate(1, x) + 1` nested 16 deep, for `scripts/compile-time`.

use std::hint::black_box;

use psiray::prelude::*;

fn main() {
    let x = &Array::<i32, _>::ones([black_box(5)]);
    let x = (x.rotate(1) + 1).rotate(1) + 1;
    let x = (x.rotate(1) + 1).rotate(1) + 1;
    let x = (x.rotate(1) + 1).rotate(1) + 1;
    let x = (x.rotate(1) + 1).rotate(1) + 1;
    let x = (x.rotate(1) + 1).rotate(1) + 1;
    let x = (x.rotate(1) + 1).rotate(1) + 1;
    let x = (x.rotate(1) + 1).rotate(1) + 1;
    let x = (x.rotate(1) + 1).rotate(1) + 1;
    black_box(x.eval());
}
