//! Single structural operations.

use psiray::prelude::*;
use psiray_benches::Case;

use crate::{matrices, matrix, time, time_assign, time_new, time_of, vector, vectors};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "step" => time_of!(case, vectors::<f32, _>, |a| a.step(2)),
        "pad-constant" => time_of!(case, vectors::<f32, _>, |a| a.pad(16, 16)),
        "pad-edge" => time_of!(case, vectors::<f32, _>, |a| a.pad_with(16, 16, padding::Edge)),
        "pad-reflect" => {
            time_of!(case, vectors::<f32, _>, |a| a.pad_with(16, 16, padding::Reflect))
        }
        "pad-wrap" => time_of!(case, vectors::<f32, _>, |a| a.pad_with(16, 16, padding::Wrap)),
        "cyclic-reshape" => time_of!(case, vectors::<f32, _>, |a| a.reshape_cyclic([256, 256])),
        "stack" => time_of!(case, vectors::<f32, _>, |a, b| a.stack(b)),
        "diagonal" => time_of!(case, matrices::<f32, _>, |a| a.diagonal()),
        "ravel-transposed" => time_of!(case, matrices::<f32, _>, |a| a.t().ravel()),
        "slice" => {
            time_of!(case, matrices::<f32, _>, |a| a.slice(16..240).along(n!(1)).slice(16..240))
        }
        "broadcast" | "short-rows" => {
            let (a, row) = (matrix::<f32>(case, 0), vector::<f32>(case, 1));
            time_assign!(case, &a + &row);
        }
        "gather" => {
            let (a, indices) = (vector::<f32>(case, 0), vector::<usize>(case, 1));
            time_assign!(case, a.gather(&indices));
        }
        "scatter" => {
            let (a, positions) = (vector::<f32>(case, 0), vector::<usize>(case, 1));
            time(case, a.shape(), |out| out.scatter(&positions, &a));
        }
        "masked" => {
            let a = vector::<f32>(case, 0);
            time_new(case, || a.masked(a.greater(0.0)));
        }
        "concat" => {
            let a = matrix::<f32>(case, 0);
            let parts: Vec<_> = (0..a.dims()[0]).step_by(16).map(|k| a.slice(k..k + 16)).collect();
            time_new(case, || Array::concat(parts.iter().copied()));
        }
        "eye" => time_of!(case, matrices::<f32, _>, |a| eye::<f32, _>(a.dims()[0])),
        "linspace" => {
            time_of!(case, vectors::<f32, _>, |a| linspace(a[[0]], a[[a.len() - 1]], a.len()))
        }
        "rotate-each-row" => {
            let (a, counts) = (matrix::<f32>(case, 0), vector::<usize>(case, 1));
            time_assign!(case, a.omega_with(&counts, (n!(1), n!(0)), |row, k| row.rotate(k)));
        }
        "write-reversed" => {
            let a = matrix::<f32>(case, 0);
            time(case, a.shape(), |out| out.view_mut().along(n!(1)).rev().assign(&a));
        }
        _ => {}
    }
}
