//! Reductions, scans and sorting.

use psiray::prelude::*;
use psiray_benches::Case;

use crate::{Matrix, Value, Vector, matrices, matrix, time, time_of, time_value, vector, vectors};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "sum" => reduce(case, |a| a.sum()),
        "max" => reduce(case, |a| a.max().unwrap()),
        "multiply-all" => reduce(case, |a| a.product()),
        "any" => reduce(case, |a| a.greater(2.0).any()),
        "all" => reduce(case, |a| a.less(2.0).all()),
        "argmin" => reduce(case, |a| a.argmin().unwrap()[0]),
        "argmax" => reduce(case, |a| a.argmax().unwrap()[0]),
        "kth-smallest" => reduce(case, |a| a.kth(a.len() / 3).unwrap()),
        "dot" => {
            let [a, b] = &vectors::<f32, _>(case);
            time_value(case, || a.inner(b).value());
        }
        "squared-differences" => {
            let [a, b] = &vectors::<f32, _>(case);
            time_value(case, || (a - b).norm_sqr().sum());
        }
        "sum-axis-0" => time_of!(case, matrices::<f32, _>, |a| a.along(n!(0)).sum()),
        "sum-axis-1" => time_of!(case, matrices::<f32, _>, |a| a.along(n!(1)).sum()),
        "cumsum" => time_of!(case, vectors::<f32, _>, |a| a.cumsum()),
        "sort" => time_of!(case, vectors::<f32, _>, |a| a.sort()),
        "argsort" => time_of!(case, vectors::<f32, _>, |a| a.argsort()),
        "iterate-elements" => {
            let a: Matrix = matrix(case, 0);
            time_value(case, || a.t().view().fold_unordered(0, |n, a| n + usize::from(a > 0.0)));
        }
        "iterate-in-order" => {
            let a: Matrix = matrix(case, 0);
            time_value(case, || a.t().view().iter().filter(|&&a| a > 0.0).count());
        }
        "iterate-rows" => {
            let a: Matrix = matrix(case, 0);
            time(case, (a.dims()[0],), |out| {
                out.iter_mut().zip(a.along(n!(0))).for_each(|(out, row)| *out = row.sum());
            });
        }
        _ => {}
    }
}

pub fn reduce<T: Value>(case: &Case, function: impl Fn(&Vector) -> T) {
    let a = vector(case, 0);
    time_value(case, || function(&a));
}
