//! The psiray cells, in the page's order.

use psiray::{
    element::{Element, ops},
    expr::Node,
    prelude::*,
};

use crate::{Entry, Shown, list};

impl<T: Element + Shown, S: Shape> Shown for Array<T, S> {
    fn shown(&self) -> String {
        list(self.dims().as_ref(), &mut self.iter().map(Shown::shown))
    }
}

impl<N: Node<Elem: Shown> + Copy, S: Shape> Shown for Expr<N, S> {
    fn shown(&self) -> String {
        self.eval().shown()
    }
}

pub fn entries() -> Vec<Entry> {
    let (u, v, x) = (array![10i32, 20, 30], array![3i32, 1, 4, 1, 5], array![1.0f64, 4.0, 9.0]);
    let (q, m) = (array![[1i32, 2], [3, 4]], array![[1i32, 2, 3], [4, 5, 6]]);
    let mut entries = values! {
        u;
        v;
        x;
        q;
        m;
        Array::<i32, _>::zeros([2, 2]);
        Array::from_elem([3], 7);
        Array::from_fn([2, 2], |[i, j]| i + j);
        Array::from_vec([1, 2], vec![7, 8]).unwrap();
        iota(4);
        linspace(0.0, 1.0, 3);
        eye::<i32, _>(2);
        m.dims();
        m[[1, 2]];
        m.pick(1);
        m.along(n!(1)).pick(-1);
        v.slice(1..4);
        v.take(-2);
        v.drop(-1);
        v.drop(1).step(2);
        v.rev();
        m.slice(s![..1, 1..-1]);
        m.diagonal();
        v.gather(&array![4, 0]);
        m.psi_each(&array![[0, 2], [1, 0]]);
        v.masked(v.greater(2));
        m.t();
        m.permute((n!(1), n!(0)));
        m.reshape([3, 2]);
        m.ravel();
        u.insert_axis(n!(1));
        u.broadcast([2, 3]);
        q.along(n!(1)).cat(&m);
        u.stack(&u);
        v.rotate(-1);
        u.pad(1, 2);
        q.along((n!(0), n!(1))).pad_with(0, 1, padding::Edge);
        u.pad_with(1, 1, padding::Reflect);
        u.reshape_cyclic([6]);
        u.insert_axis(n!(1)).broadcast([3, 2]).ravel();
        u.windows(2);
        &m * 2 + &u;
        &q * q.along(n!(1)).take(1).broadcast([2, 2]);
        x.sqrt();
        x.powi(2);
        (&x / 2.0).floor();
        u.cast::<f64>() / 4.0;
        u.greater(10) & u.less(30);
        v.greater(2).select(&v, 0);
        v.clamp(2, 4);
        v.drop(1) - v.drop(-1);
        m.sum();
        m.along(n!(0)).sum();
        m.along(n!(1)).max();
        m.argmax().unwrap();
        m.along(n!(1)).mean();
        q.along(n!(1)).centered();
        u.corrected_std_dev(1).unwrap();
        v.take(3).step(2).norm_l2();
        v.greater(4).any();
        v.equal(1).count();
        x.histogram(2, 0..=10);
        v.bincount(6);
        m.greater(4).nonzero();
        v.cumsum();
        v.scan(ops::Max);
        v.sort();
        v.kth(2).unwrap();
        m.omega(n!(1), |row| row.sum());
        u.inner(&u).value();
        q.matmul(&m);
        m.contract(n!(0), &q, n!(1));
        u.take(2).outer(&u);
        q.kron(m.take(1));
        v.convolve(&u, Mode::Valid);
    };
    entries.extend(writes! {
        y = array![1, 2, 3];
        y.assign(7);
        y.view_mut().take(2).assign(u.drop(1));
        y += &u * 2;
        y.assign_where(u.greater(10), 0);
        y = y.cumsum().eval();
        y.update(|a| a.min(2));
    });
    entries.extend(values! {
        iota(4);
        m.dims();
        u.reshape_cyclic([2, 2]);
        m.ravel();
        m.psi([1]);
        v.take(-2);
        u.pad(0, 2);
        v.drop(2);
        m.rev();
        m.along(n!(-1)).rev();
        v.rotate(2);
        m.t();
        q.diagonal();
        q.cat(&q);
        q.along(n!(-1)).cat(&m);
        v.maximum(3);
        v.greater(2).nonzero().ravel();
        m.along(n!(0)).sum();
        m.along(n!(-1)).product();
        v.cumsum();
        v.windows(2).along(n!(1)).sum();
        u.take(2).outer_with(ops::Plus, &u);
        q.inner(&m);
        q.inner_with(MinPlus, &m);
        m.omega(n!(1), |row| row.drop(1));
        iota(2).omega_with(&m, (n!(0), n!(1)), |k, row| row.rotate(k));
    });
    entries
}
