//! What `scripts/compile-time` subtracts from the other programs' times.

use std::hint::black_box;

use psiray::prelude::*;

fn main() {
    black_box(Array::<f32, _>::ones([black_box(64)]));
}
