use psiray::prelude::*;

fn counts(v: &Array<f32, shape![4]>, h: &Array<f32, shape![8]>) {
    let _ = v.take(n!(5));
    let _ = v.drop(n!(-6));
    let _ = v.step(n!(0));
    let _ = v.convolve(h, Mode::Valid);
}

fn windows(v: &Array<f32, shape![4]>) {
    let _ = v.windows(n!(5));
}

fn main() {
    let _ = (counts, windows);
}
