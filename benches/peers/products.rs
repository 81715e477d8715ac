//! Matrix products and their relatives.

use std::ops::{Add, Mul};

use faer::{MatMut, MatRef};
use nalgebra::{DMatrixView, DMatrixViewMut, SMatrixView};
use ndarray::{Zip, linalg::general_mat_mul};
use psiray_benches::{C32, Case, Element, buffer};

use crate::multiply::Layout::{Adjoint, Plain, Transposed};
use crate::multiply::{Library, Operand, Scalar};
use crate::{for_chunks, matrix, matrix_mut};

pub fn run(case: &Case) {
    match case.kernel.split('/').collect::<Vec<_>>()[..] {
        ["product", "f32", layouts] => {
            nalgebra_product::<f32>(case, layouts);
            product::<f32>(case, layouts);
        }
        ["product", "f64", layouts] => {
            nalgebra_product::<f64>(case, layouts);
            product::<f64>(case, layouts);
        }
        ["product", "c32", layouts] => product::<C32>(case, layouts),
        ["product", "i32", "nn"] => {
            let ([a, b], [n, _]) = (case.inputs::<i32, _>(), case.dims(0));
            row_by_row(case, 0, |sum: i32, a, b| sum + a * b);
            nalgebra_product::<i32>(case, "nn");
            case.time("ndarray", |out| {
                general_mat_mul(1, &matrix(a, n), &matrix(b, n), 0, &mut matrix_mut(out, n));
            });
        }
        ["constant-product"] if case.dims(0) == [4, 4] => constant_products::<4, 1>(case),
        ["constant-product"] => constant_products::<8, 1>(case),
        ["batched-product"] => constant_products::<8, 1000>(case),
        ["min-plus"] => {
            row_by_row(case, f32::INFINITY, |min, a, b| if min < a + b { min } else { a + b });
        }
        ["chain", order] => chain(case, order == "written"),
        ["kron"] => kron(case),
        ["khatri-rao"] => khatri_rao(case),
        ["kron-apply"] => kron_apply(case),
        _ => {}
    }
}

/// The triple loop in the order that vectorises.
fn row_by_row<T: Element + Send + Sync>(case: &Case, start: T, step: impl Fn(T, T, T) -> T + Sync) {
    let ([a, b], [n, _]) = (case.inputs::<T, _>(), case.dims(0));
    case.time("loop", |out| {
        for_chunks(case, out, n, |row, out| {
            out.fill(start);
            for (&a, b) in a[row * n..][..n].iter().zip(b.chunks_exact(n)) {
                out.iter_mut().zip(b).for_each(|(out, &b)| *out = step(*out, a, b));
            }
        });
    });
}

fn product<T: Scalar>(case: &Case, layouts: &str) {
    let [a, b] = [0, 1].map(|input| {
        let layout = match layouts.as_bytes()[input] {
            b'n' => Plain,
            b't' => Transposed,
            _ => Adjoint,
        };
        Operand::<T>::input(case, input, layout)
    });
    // Beyond this size the loop takes seconds and is far behind the libraries.
    if layouts == "nn" && a.stored[0] <= 512 {
        row_by_row(case, num_traits::zero(), |sum: T, a, b| Add::add(sum, Mul::mul(a, b)));
    }
    for (name, library) in Library::all(case) {
        case.time(name, |out| library.multiply(out, a, b));
    }
}

/// nalgebra is column-major, so it computes the transpose, `Bᵀ Aᵀ`. It has no tuned kernel for
/// transposed or complex operands.
fn nalgebra_product<T: Element + nalgebra::Scalar + num_traits::NumAssign>(
    case: &Case,
    layouts: &str,
) {
    let [n, _] = case.dims(0);
    let [a, b] = case.inputs::<T, _>().map(|values| DMatrixView::from_slice(values, n, n));
    if layouts == "nn" {
        case.time("nalgebra", |out| b.mul_to(&a, &mut DMatrixViewMut::from_slice(out, n, n)));
    }
}

fn constant_products<const N: usize, const COUNT: usize>(case: &Case) {
    let [a, b] = case.inputs::<f32, _>().map(|values| {
        <&[[[f32; N]; N]; COUNT]>::try_from(values.as_chunks().0.as_chunks().0).unwrap()
    });
    case.time("loop", |out| {
        let out = &mut out.as_chunks_mut::<N>().0.as_chunks_mut::<N>().0[..COUNT];
        for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
            for (out, a) in out.iter_mut().zip(a) {
                let mut row = b[0].map(|b| a[0] * b);
                for k in 1..N {
                    row = std::array::from_fn(|j| row[j] + a[k] * b[k][j]);
                }
                *out = row;
            }
        }
    });
    case.time("nalgebra", |out| {
        for ((out, a), b) in out[..COUNT * N * N].chunks_exact_mut(N * N).zip(a).zip(b) {
            let [a, b] = [a, b].map(|m| SMatrixView::<f32, N, N>::from_slice(m.as_flattened()));
            out.copy_from_slice((b * a).as_slice());
        }
    });
    for (name, library) in Library::all(case) {
        case.time(name, |out| {
            for ((out, a), b) in out.chunks_exact_mut(N * N).zip(a).zip(b) {
                let [a, b] = [a, b].map(|m| Operand::new(m.as_flattened(), N, Plain));
                library.multiply(out, a, b);
            }
        });
    }
}

fn chain(case: &Case, written_order: bool) {
    let [a, b, c] = [(0, Plain), (1, Adjoint), (2, Plain)]
        .map(|(input, layout)| Operand::<C32>::input(case, input, layout));
    let (left, right) = if written_order { (b, c) } else { (a, b) };
    let rows = left.dims()[0];
    let first = buffer(rows * right.dims()[1]);
    for (name, library) in Library::all(case) {
        case.time(name, |out| {
            library.multiply(first, left, right);
            let first = Operand::new(first, rows, Plain);
            let (left, right) = if written_order { (a, first) } else { (first, c) };
            library.multiply(out, left, right);
        });
    }
}

fn kron(case: &Case) {
    let ([a, b], [n, _]) = (case.inputs::<f32, _>(), case.dims(0));
    case.time("loop", |out| {
        for (out, a) in out.chunks_exact_mut(n * n * n).zip(a.chunks_exact(n)) {
            for (out, b) in out.chunks_exact_mut(n * n).zip(b.chunks_exact(n)) {
                for (out, a) in out.chunks_exact_mut(n).zip(a) {
                    out.iter_mut().zip(b).for_each(|(out, b)| *out = a * b);
                }
            }
        }
    });
    // Read column-major, all three matrices are transposed, which leaves the equation true.
    let [a, b] = [a, b].map(|values| MatRef::from_column_major_slice(values, n, n));
    case.time("faer", |out| {
        faer::linalg::kron::kron(MatMut::from_column_major_slice_mut(out, n * n, n * n), a, b);
    });
}

fn khatri_rao(case: &Case) {
    let ([a, b], [_, n]) = (case.inputs::<f32, _>(), case.dims(0));
    case.time("loop", |out| {
        for (out, a) in out.chunks_exact_mut(b.len()).zip(a.chunks_exact(n)) {
            for (out, b) in out.chunks_exact_mut(n).zip(b.chunks_exact(n)) {
                out.iter_mut().zip(a).zip(b).for_each(|((out, a), b)| *out = a * b);
            }
        }
    });
    case.time("ndarray", |out| {
        for (out, a) in out.chunks_exact_mut(b.len()).zip(matrix(a, n).rows()) {
            let zip = Zip::from(matrix_mut(out, n)).and_broadcast(a).and(matrix(b, n));
            zip.for_each(|out, a, b| *out = a * b);
        }
    });
}

/// Each product applies one factor to the leading axis and moves that axis to the end.
fn kron_apply(case: &Case) {
    let [a, b, c] = [0, 1, 2].map(|input| Operand::<f32>::input(case, input, Transposed));
    let x = case.input(3);
    let scratch = buffer(x.len());
    for (name, library) in Library::all(case) {
        let apply = |to: &mut [f32], from: &[f32], factor: Operand<f32>| {
            library.multiply(to, Operand::new(from, factor.dims()[0], Transposed), factor);
        };
        case.time(name, |out| {
            apply(out, x, a);
            apply(scratch, out, b);
            apply(out, scratch, c);
        });
    }
}
