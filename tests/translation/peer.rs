//! The ndarray cells, in the page's order.

use ndarray::{Data, concatenate, linalg, prelude::*, stack};

use crate::{Entry, Shown, list};

impl<S: Data<Elem: Shown>, D: Dimension> Shown for ArrayBase<S, D> {
    fn shown(&self) -> String {
        list(self.shape(), &mut self.iter().map(Shown::shown))
    }
}

#[allow(clippy::reversed_empty_ranges, reason = "a negative end counts from the far end")]
pub fn entries() -> Vec<Entry> {
    let (u, v, x) = (array![10i32, 20, 30], array![3i32, 1, 4, 1, 5], array![1.0f64, 4.0, 9.0]);
    let (q, m) = (array![[1i32, 2], [3, 4]], array![[1i32, 2, 3], [4, 5, 6]]);
    let mut entries = values! {
        u;
        v;
        x;
        q;
        m;
        Array::<i32, _>::zeros((2, 2));
        Array::from_elem(3, 7);
        Array::from_shape_fn((2, 2), |(i, j)| i + j);
        Array::from_shape_vec((1, 2), vec![7, 8]).unwrap();
        Array::from_iter(0..4);
        Array::linspace(0.0, 1.0, 3);
        Array::<i32, _>::eye(2);
        m.shape();
        m[[1, 2]];
        m.row(1);
        m.slice(s![.., -1]);
        v.slice(s![1..4]);
        v.slice(s![-2..]);
        v.slice(s![..-1]);
        v.slice(s![1..;2]);
        v.slice(s![..;-1]);
        m.slice(s![..1, 1..-1]);
        m.diag();
        v.select(Axis(0), &[4, 0]);
        Array::from_iter(v.iter().copied().filter(|&a| a > 2));
        m.t();
        m.view().permuted_axes([1, 0]);
        m.to_shape((3, 2)).unwrap();
        m.flatten();
        u.view().insert_axis(Axis(1));
        u.broadcast((2, 3)).unwrap();
        concatenate![Axis(1), q, m];
        stack![Axis(0), u, u];
        Vec::from_iter(u.windows(2));
        &m * 2 + &u;
        &q * &q.slice(s![.., ..1]);
        x.sqrt();
        x.powi(2);
        (&x / 2.0).floor();
        u.mapv(f64::from) / 4.0;
        u.mapv(|a| a > 10 && a < 30);
        v.mapv(|a| if a > 2 { a } else { 0 });
        v.clamp(2, 4);
        v.diff(1, Axis(0));
        m.sum();
        m.sum_axis(Axis(0));
        m.fold_axis(Axis(1), i32::MIN, |&a, &b| a.max(b));
        m.mapv(f64::from).mean_axis(Axis(1)).unwrap();
        u.mapv(f64::from).std(1.0);
        v.iter().any(|&a| a > 4);
        v.iter().filter(|&&a| a == 1).count();
        v.partition(2, Axis(0))[2];
        m.map_axis(Axis(1), |row| row.sum());
        u.dot(&u);
        q.dot(&m);
        m.t().dot(&q.t());
        linalg::kron(&q, &m.slice(s![..1, ..]));
    };
    entries.extend(writes! {
        y = array![1, 2, 3];
        y.fill(7);
        y.slice_mut(s![..2]).assign(&u.slice(s![1..]));
        y.scaled_add(2, &u);
        y.accumulate_axis_inplace(Axis(0), |&a, b| *b += a);
        y.mapv_inplace(|a| a.min(2));
    });
    entries
}
