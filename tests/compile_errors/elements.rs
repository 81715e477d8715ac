use std::cell::Cell;

use psiray::prelude::*;

fn mixed(x: &Array<f32, shape![_]>, y: &Array<f64, shape![_]>) {
    let _ = x + y;
    let _ = x.inner(y);
}

fn shared(x: &Array<f32, shape![_]>, gain: &Cell<f32>) {
    let _ = x.map(|x| x * gain.get()).par();
}

fn main() {
    let _ = (mixed, shared);
}
