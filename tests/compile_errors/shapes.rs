use psiray::prelude::*;

fn operands(v: &Array<f32, shape![4]>, w: &Array<f32, shape![5]>, m: &Array<f32, shape![2, 3]>) {
    let _ = v + w;
    let _ = m * v;
    let _ = m.inner(v);
    let _ = m.matmul(m);
    let _ = m.cat(m.t());
    let _ = v.reshape((n!(2), n!(3)));
    let _ = v.broadcast((n!(2), n!(3)));
}

fn destinations(v: &mut Array<f32, shape![4]>, w: &Array<f32, shape![5]>, m: &Array<f32, shape![4, 4]>) {
    v.assign(w);
    *v += m;
}

fn main() {
    let _ = (operands, destinations);
}
