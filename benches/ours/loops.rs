//! Elementwise expressions and transposes.

use psiray::prelude::*;
use psiray_benches::Case;

use crate::{Matrix, NAME, Vector, input, matrices, matrix, time_assign, time_of, vectors};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "rev-drop-take" => {
            let a: Array<i32, shape![10]> = input(case, 0, (n!(10),));
            time_assign!(case, a.rev().drop(n!(3)).take(n!(4)));
        }
        "fused" => time_of!(case, vectors::<f32, _>, |a, b, c, d, e| a * b + c * d - e, par),
        "fused-new" => {
            let [a, b, c, d, e] = &vectors::<f32, _>(case);
            let eval = |out: &mut Vector| *out = (a * b + c * d - e).eval();
            case.time_with(NAME, Vector::default(), eval, |out| out.as_slice().to_vec());
        }
        "rev-rotate" => {
            let [a, b] = &vectors::<f32, _>(case);
            let count = a.len() / 3;
            time_assign!(case, a.rev() + b.rotate(count));
        }
        "stencil" => {
            let a: Matrix = matrix(case, 0);
            let n = a.dims()[0] - 2;
            let at =
                |i: usize, j: usize| a.drop(i).take(n).along(n!(1)).drop(j).along(n!(1)).take(n);
            time_assign!(case, at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - at(1, 1) * 4.0);
        }
        "add-transposed" => time_of!(case, matrices::<f32, _>, |a, b| a + b.t()),
        "permute" => {
            let a = input::<f32, _>(case, 0, case.dims::<4>(0));
            time_assign!(case, a.permute((n!(3), n!(1), n!(0), n!(2))));
        }
        "exp-sin" => time_of!(case, vectors::<f32, _>, |a, b| a.exp() * b.sin(), par),
        _ => {}
    }
}
