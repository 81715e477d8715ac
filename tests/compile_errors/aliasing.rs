use psiray::prelude::*;

fn main() {
    let mut a = array![[1, 2], [3, 4]];
    a += a.t();
    a.assign(a.inner(&a));

    let mut v = array![1, 2, 3, 4, 5];
    v.assign(v.rev());
    v.assign(v.rotate(2));
    v.view_mut().drop(1).assign(v.drop(-1));

    let mut whole = v.view_mut();
    whole.assign(whole.view().rev());
}
