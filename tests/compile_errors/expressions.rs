use psiray::prelude::*;

fn lazy(a: &mut Array<f32, shape![_, _]>) {
    a.take(1).assign(0.0);
    let _ = a.sqrt()[[0, 0]];
}

fn ranges(a: &Array<f32, shape![_, _]>) {
    let _ = a.slice(s![.., .., 1..]);
    let _ = a.slice(s![0, ..]);
}

fn main() {
    let _ = (lazy, ranges);
}
