use psiray::prelude::*;

fn axes(m: &Array<f32, shape![_, _]>, h: &Array<f32, shape![_]>) {
    let _ = m.along(n!(2));
    let _ = m.permute((n!(0), n!(0)));
    let _ = m.fft();
    let _ = m.convolve(h, Mode::Same);
}

fn main() {
    let _ = axes;
}
