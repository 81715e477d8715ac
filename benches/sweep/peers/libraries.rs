//! Products by faer and nalgebra.

use faer::{Accum, MatMut, MatRef, Par, linalg::matmul::matmul, traits::ComplexField};
use nalgebra::{SMatrixView, SMatrixViewMut};
use psiray_benches::sweep::Layout;

use crate::{inputs::Inputs, number::Number};

pub fn products<T: Number + ComplexField + nalgebra::Scalar>(x: &Inputs<T>) {
    let [rows, cols] = x.size;
    let matrix = MatRef::from_row_major_slice;
    for layout in [Layout::Constant, Layout::Contiguous, Layout::Reversed, Layout::Transposed] {
        let a = match layout {
            Layout::Reversed => matrix(x.a, rows, cols).reverse_cols(),
            Layout::Transposed => matrix(x.a, cols, rows).transpose(),
            _ => matrix(x.a, rows, cols),
        };
        let time = |name, left: MatRef<T>, right: MatRef<T>| {
            let (rows, cols) = (left.nrows(), right.ncols());
            let band = |first, out: &mut [T], rows| {
                let out = MatMut::from_row_major_slice_mut(out, rows, cols);
                matmul(out, Accum::Replace, left.subrows(first, rows), right, T::one(), Par::Seq)
            };
            let part = |first, out: &mut [T]| band(first, out, out.len() / cols);
            let whole = |out: &mut [T]| band(0, out, rows);
            x.time(("faer", layout, name), rows * cols, &whole, Some((cols, &part)));
        };
        time("matrix by vector", a, matrix(x.row, 1, cols).transpose());
        time("vector by matrix", a.transpose(), matrix(x.column, 1, rows).transpose());
        if !x.square.is_empty() {
            time("inner", a, matrix(x.square, cols, cols));
            time("gram", a.transpose(), matrix(x.b, rows, cols));
        }
    }
    match x.size {
        [3, 3] => constant::<T, 3>(x),
        [4, 4] => constant::<T, 4>(x),
        [16, 16] => constant::<T, 16>(x),
        _ => {}
    }
}

/// nalgebra is column-major, so it sees each matrix transposed.
fn constant<T: Number + nalgebra::Scalar, const N: usize>(x: &Inputs<T>) {
    let (a, square) =
        (SMatrixView::<T, N, N>::from_slice(x.a), SMatrixView::<T, N, N>::from_slice(x.square));
    let run = |out: &mut [T]| square.mul_to(&a, &mut SMatrixViewMut::<T, N, N>::from_slice(out));
    x.time(("nalgebra", Layout::Constant, "inner"), N * N, &run, None);
}
