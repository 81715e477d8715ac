//! Single operations, each as an ndarray user would write it.

use ndarray::{Zip, aview_mut1, prelude::*};
use psiray_benches::{C32, Case, Element};
use sprs::{CsMat, prod};

use crate::{matrix, matrix_mut};

const NAME: &str = "ndarray";

pub fn run(case: &Case) {
    let vector = |input| aview1(case.input::<f32>(input));
    let square = || matrix(case.input::<f32>(0), case.dims::<2>(0)[1]);
    match case.kernel.as_str() {
        "step" => copy(case, vector(0).slice_move(s![..;2])),
        "slice" => copy(case, square().slice_move(s![16..240, 16..240])),
        "ravel-transposed" => copy(case, square().reversed_axes()),
        "cyclic-reshape" => {
            let a = case.input::<f32>(0);
            case.time("loop", |out| {
                out.chunks_mut(a.len()).for_each(|out| out.copy_from_slice(&a[..out.len()]));
            });
        }
        "write-reversed" => {
            let a = square();
            case.time(NAME, |out| matrix_mut(out, a.ncols()).slice_mut(s![.., ..;-1]).assign(&a));
        }
        "centre-rows" => {
            let a = square();
            case.time(NAME, |out| {
                Zip::from(matrix_mut(out, a.ncols()).rows_mut()).and(a.rows()).for_each(
                    |out, row| {
                        let mean = row.mean().unwrap();
                        Zip::from(out).and(row).for_each(|out, a| *out = a - mean);
                    },
                );
            });
        }
        "rotate-each-row" => {
            let (a, counts) = (square(), case.input::<usize>(1));
            case.time(NAME, |out| {
                let mut out = matrix_mut(out, a.ncols());
                Zip::from(out.rows_mut()).and(a.rows()).and(counts).for_each(|out, row, &count| {
                    let (mut front, mut back) = out.split_at(Axis(0), row.len() - count);
                    front.assign(&row.slice(s![count..]));
                    back.assign(&row.slice(s![..count]));
                });
            });
        }
        "sum-and-difference" => {
            let (a, b) = (vector(0), vector(1));
            case.time(NAME, |out| {
                let (sums, differences) = out.split_at_mut(a.len());
                let zip = Zip::from(sums).and(differences).and(a).and(b);
                zip.for_each(|sum, difference, a, b| (*sum, *difference) = (a + b, a - b));
            });
        }
        "shift" => map(case, |a: i32| a >> 3),
        "bitwise-and" => zip(case, |a: i32, b| a & b),
        "real-part" => map(case, |a: C32| a.re),
        "complex-abs" => map(case, C32::norm),
        "diagonal" => copy(case, square().into_diag()),
        "broadcast" | "short-rows" => {
            let (a, row) = (square(), vector(1));
            case.time(NAME, |out| {
                let zip = Zip::from(matrix_mut(out, row.len())).and(a).and_broadcast(row);
                zip.for_each(|out, a, b| *out = a + b);
            });
        }
        "stack" => {
            let (a, b) = (vector(0), vector(1));
            case.time(NAME, |out| {
                let mut out = matrix_mut(out, a.len());
                out.row_mut(0).assign(&a);
                out.row_mut(1).assign(&b);
            });
        }
        "pad-constant" => pad(case, |_, _| 0.0),
        "pad-edge" => pad(case, |a, i| a[i.clamp(0, a.len() as isize - 1) as usize]),
        "pad-reflect" => {
            pad(case, |a, i| a[i.unsigned_abs().min(2 * a.len() - 2 - i.unsigned_abs())])
        }
        "pad-wrap" => pad(case, |a, i| a[i.rem_euclid(a.len() as isize) as usize]),
        "gather" => {
            let (a, indices) = (vector(0), case.input::<usize>(1));
            case.time(NAME, |out| Zip::from(out).and(indices).for_each(|out, &i| *out = a[i]));
        }
        "less" => zip(case, |a: f32, b| a < b),
        "select" => {
            let [a, b, c] = [0, 1, 2].map(vector);
            case.time(NAME, |out| {
                let zip = Zip::from(out).and(a).and(b).and(c);
                zip.for_each(|out, &a, &b, &c| *out = if a < b { c } else { a });
            });
        }
        "clamp" => map(case, |a: f32| a.clamp(-0.5, 0.5)),
        "abs" => map(case, f32::abs),
        "sqrt" => map(case, f32::sqrt),
        "exp" => map(case, f32::exp),
        "ln" => map(case, f32::ln),
        "sin" => map(case, f32::sin),
        "cos" => map(case, f32::cos),
        "tanh" => map(case, f32::tanh),
        "pow" => zip(case, f32::powf),
        "multiply-all" => reduce(case, |a| a.product()),
        "mean" => reduce(case, |a| a.mean().unwrap()),
        "variance" => reduce(case, |a| a.var(0.0)),
        "norm-1" => reduce(case, |a| a.abs().sum()),
        "norm-2" => reduce(case, |a| a.dot(&a).sqrt()),
        "norm-max" => reduce(case, |a| a.fold(0.0, |max, a| a.abs().max(max))),
        "any" => reduce(case, |a| a.fold(false, |any, &a| any | (a > 2.0))),
        "all" => reduce(case, |a| a.fold(true, |all, &a| all & (a < 2.0))),
        "argmin" => reduce(case, |a| position_of_best(a, |a, best| a < best)),
        "argmax" => reduce(case, |a| position_of_best(a, |a, best| a > best)),
        "cumsum" => {
            let a = vector(0);
            case.time(NAME, |out| {
                Zip::from(out).and(a).fold(0.0, |sum, out, a| {
                    *out = sum + a;
                    *out
                });
            });
        }
        "nonzero" => {
            let a = vector(0);
            let find = |out: &mut Array1<usize>| {
                *out = a.iter().enumerate().filter(|&(_, &a)| a > 0.5).map(|(i, _)| i).collect();
            };
            case.time_with(NAME, Array1::default(0), find, |out| out.to_vec());
        }
        "sort" => {
            let a = vector(0);
            case.time(NAME, |out| {
                aview_mut1(out).assign(&a);
                out.sort_unstable_by(f32::total_cmp);
            });
        }
        "kth-smallest" => {
            reduce(case, |a| *a.to_vec().select_nth_unstable_by(a.len() / 3, f32::total_cmp).1);
        }
        "argsort" => {
            let a = case.input::<f32>(0);
            case.time(NAME, |out: &mut [usize]| {
                out.iter_mut().zip(0..).for_each(|(out, i)| *out = i);
                out.sort_unstable_by(|&i, &j| a[i].total_cmp(&a[j]));
            });
        }
        "median" => reduce(case, |a| {
            let mut values = a.to_vec();
            let (below, upper, _) = values.select_nth_unstable_by(a.len() / 2, f32::total_cmp);
            (below.iter().copied().fold(f32::MIN, f32::max) + *upper) / 2.0
        }),
        "masked" => {
            let a = vector(0);
            let keep =
                |out: &mut Array1<f32>| *out = a.iter().copied().filter(|&a| a > 0.0).collect();
            case.time_with(NAME, Array1::default(0), keep, |out| out.to_vec());
        }
        "linspace" => {
            let a = vector(0);
            case.time(NAME, |out| {
                let points = ndarray::linspace(a[0], a[a.len() - 1], a.len());
                out.iter_mut().zip(points).for_each(|(out, point)| *out = point);
            });
        }
        "scatter" => {
            let (a, positions) = (vector(0), case.input::<usize>(1));
            case.time(NAME, |out| Zip::from(a).and(positions).for_each(|&a, &i| out[i] = a));
        }
        "concat" => {
            let a = square();
            let parts: Vec<_> = a.axis_chunks_iter(Axis(0), 16).collect();
            let join =
                |out: &mut Array2<f32>| *out = ndarray::concatenate(Axis(0), &parts).unwrap();
            case.time_with(NAME, Array2::default([0, 0]), join, |out| {
                out.iter().copied().collect()
            });
        }
        "eye" => {
            let [len, _] = case.dims(0);
            case.time(NAME, |out| {
                let mut out = matrix_mut(out, len);
                out.fill(0.0f32);
                out.diag_mut().fill(1.0);
            });
        }
        "cast-to-u8" => map(case, |a: f32| a as u8),
        "sparse-vector" => {
            let (a, x) = (sparse(case), case.input::<f32>(2));
            case.time("sprs", |out: &mut [f32]| {
                out.fill(0.0);
                prod::mul_acc_mat_vec_csr(a.view(), x, out);
            });
        }
        "sparse-matrix" => {
            let (a, x) = (sparse(case), matrix(case.input::<f32>(2), case.dims::<2>(2)[1]));
            case.time("sprs", |out: &mut [f32]| {
                out.fill(0.0);
                prod::csr_mulacc_dense_rowmaj(a.view(), x, matrix_mut(out, x.ncols()));
            });
        }
        "iterate-elements" => {
            let a = square();
            case.time(NAME, |out| out[0] = a.t().fold(0, |n, &a| n + usize::from(a > 0.0)));
        }
        "iterate-in-order" => {
            let a = square();
            case.time(NAME, |out| out[0] = a.t().iter().filter(|&&a| a > 0.0).count());
        }
        "iterate-rows" => {
            let a = square();
            case.time(NAME, |out| {
                out.iter_mut().zip(a.axis_iter(Axis(0))).for_each(|(out, row)| *out = row.sum());
            });
        }
        _ => {}
    }
}

fn copy<D: Dimension>(case: &Case, view: ArrayView<f32, D>) {
    case.time(NAME, |out| ArrayViewMut::from_shape(view.raw_dim(), out).unwrap().assign(&view));
}

fn map<T: Element, U: Element>(case: &Case, function: impl Fn(T) -> U) {
    let a = case.input(0);
    case.time(NAME, |out| Zip::from(out).and(a).for_each(|out, &a| *out = function(a)));
}

fn zip<T: Element, U: Element>(case: &Case, function: impl Fn(T, T) -> U) {
    let [a, b] = case.inputs();
    case.time(NAME, |out| {
        Zip::from(out).and(a).and(b).for_each(|out, &a, &b| *out = function(a, b));
    });
}

fn reduce<T: Element>(case: &Case, function: impl Fn(ArrayView1<f32>) -> T) {
    let a = aview1(case.input(0));
    case.time(NAME, |out| out[0] = function(a));
}

fn position_of_best(a: ArrayView1<f32>, beats: impl Fn(f32, f32) -> bool) -> usize {
    let better = |best: (usize, f32), (i, &a)| if beats(a, best.1) { (i, a) } else { best };
    a.iter().enumerate().fold((0, a[0]), better).0
}

/// ndarray has no padding: copy the middle, and fill the margins from an index outside `a`.
fn pad(case: &Case, outside: impl Fn(&[f32], isize) -> f32) {
    let a = case.input(0);
    case.time(NAME, |out| {
        let margin = (out.len() - a.len()) / 2;
        aview_mut1(out).slice_mut(s![margin..margin + a.len()]).assign(&aview1(a));
        for i in (0..margin).chain(margin + a.len()..out.len()) {
            out[i] = outside(a, i as isize - margin as isize);
        }
    });
}

fn sparse(case: &Case) -> CsMat<f32> {
    let [n, per_row] = case.dims(0);
    let starts = (0..=n).map(|row| row * per_row).collect();
    CsMat::new((n, n), starts, case.input(0).to_vec(), case.input(1).to_vec())
}
