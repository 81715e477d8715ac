//! Matrix products and their relatives.

use psiray::prelude::*;
use psiray_benches::{C32, Case};

use crate::{Vector, input, matrices, time_assign, time_of, vector};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "product/f32/nn" => time_of!(case, matrices::<f32, _>, |a, b| a.inner(b), par),
        "product/f32/nt" => time_of!(case, matrices::<f32, _>, |a, b| a.inner(b.t())),
        "product/f32/tn" => time_of!(case, matrices::<f32, _>, |a, b| a.t().inner(b)),
        "product/f32/tt" => time_of!(case, matrices::<f32, _>, |a, b| a.t().inner(b.t())),
        "product/f64/nn" => time_of!(case, matrices::<f64, _>, |a, b| a.inner(b)),
        "product/f64/nt" => time_of!(case, matrices::<f64, _>, |a, b| a.inner(b.t())),
        "product/c32/nn" => time_of!(case, matrices::<C32, _>, |a, b| a.inner(b)),
        "product/c32/hn" => time_of!(case, matrices::<C32, _>, |a, b| a.h().inner(b)),
        "product/i32/nn" => time_of!(case, matrices::<i32, _>, |a, b| a.inner(b)),
        "min-plus" => time_of!(case, matrices::<f32, _>, |a, b| a.inner_with(MinPlus, b), par),
        "kron" => time_of!(case, matrices::<f32, _>, |a, b| a.kron(b)),
        "khatri-rao" => time_of!(case, matrices::<f32, _>, |a, b| a.khatri_rao(b)),
        "constant-product" if case.dims(0) == [4, 4] => {
            let [a, b] = &[0, 1].map(|index| input::<f32, _>(case, index, (n!(4), n!(4))));
            time_assign!(case, a.inner(b));
        }
        "constant-product" => {
            let [a, b] = &[0, 1].map(|index| input::<f32, _>(case, index, (n!(8), n!(8))));
            time_assign!(case, a.inner(b));
        }
        "batched-product" => {
            let [count, _, _] = case.dims(0);
            let [a, b] = &[0, 1].map(|index| input::<f32, _>(case, index, (count, n!(8), n!(8))));
            time_assign!(case, a.matmul(b));
        }
        // Only the peers' order differs.
        "chain/written" | "chain/best" => {
            time_of!(case, matrices::<C32, _>, |a, b, c| a.inner(b.h().inner(c)))
        }
        "kron-apply" => {
            let [a, b, c] = &matrices::<f32, _>(case);
            let x: &Vector = &vector(case, 3);
            time_assign!(case, a.kron(b).kron(c).inner(x));
        }
        _ => {}
    }
}
