//! Statistics, several outputs from one pass, and sparse products.

use psiray::prelude::*;
use psiray_benches::Case;

use crate::{
    matrices, matrix, reductions::reduce, time, time_assign, time_new, time_of, vector, vectors,
};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "mean" => reduce(case, |a| a.mean().unwrap()),
        "median" => reduce(case, |a| a.median().unwrap()),
        "variance" => reduce(case, |a| a.variance().unwrap()),
        "norm-1" => reduce(case, |a| a.norm_l1()),
        "norm-2" => reduce(case, |a| a.norm_l2()),
        "norm-max" => reduce(case, |a| a.norm_max()),
        "centre-rows" => time_of!(case, matrices::<f32, _>, |a| a.along(n!(1)).centered()),
        "nonzero" => {
            let a = vector::<f32>(case, 0);
            time_new(case, || a.greater(0.5).nonzero());
        }
        "sum-and-difference" => {
            let [a, b] = &vectors::<f32, _>(case);
            time(case, (2, a.len()), |out| {
                let (sums, differences) = out.view_mut().split_at(1);
                (sums.pick(0), differences.pick(0)).assign_each((a + b, a - b));
            });
        }
        "sparse-vector" => {
            let (a, x) = (sparse(case), vector::<f32>(case, 2));
            time_assign!(case, a.inner(&x));
        }
        "sparse-matrix" => {
            let (a, x) = (sparse(case), matrix::<f32>(case, 2));
            time_assign!(case, a.inner(&x));
        }
        _ => {}
    }
}

fn sparse(case: &Case) -> Csr<f32> {
    let [n, per_row] = case.dims(0);
    let entries = case.input::<usize>(0).iter().zip(case.input(1)).enumerate();
    Csr::from_triplets([n, n], entries.map(|(at, (&col, &value))| (at / per_row, col, value)))
        .unwrap()
}
