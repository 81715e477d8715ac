//! Products and factorisations by faer and nalgebra.

use faer::{
    Accum, Mat, MatMut, MatRef, Par, Side,
    linalg::{
        matmul::matmul,
        solvers::{Solve, SolveLstsq},
    },
    traits::{ComplexField, RealField},
};
use nalgebra::{DMatrix, SMatrixView, SMatrixViewMut};
use psiray_benches::sweep::{LAYOUTS, Layout, definite};

use crate::{inputs::Inputs, number::Number};

pub fn products<T: Number + ComplexField + nalgebra::Scalar>(x: &Inputs<T>) {
    let [rows, cols] = x.size;
    let matrix = MatRef::from_row_major_slice;
    for layout in LAYOUTS {
        let a = first(x, layout);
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

pub fn reals<T: Number + RealField + nalgebra::RealField>(x: &Inputs<T>) {
    products(x);
    factorisations(x);
}

fn factorisations<T: Number + RealField + nalgebra::RealField>(x: &Inputs<T>) {
    let [rows, cols] = x.size;
    if x.square.is_empty() {
        return;
    }
    faer::set_global_parallelism(Par::Seq);
    let definite: Vec<T> = definite(cols).collect();
    for layout in LAYOUTS {
        let (sides, matrix) =
            (first(x, layout).transpose(), MatRef::from_column_major_slice(&definite, cols, cols));
        let row = MatRef::from_column_major_slice(x.row, cols, 1);
        let faer = |name, run: &dyn Fn() -> Mat<T>| {
            let elements =
                |out: &Mat<T>| out.row_iter().flat_map(|row| row.iter().copied()).collect();
            x.time_state(("faer", layout, name), &Mat::new, &|out| *out = run(), &elements);
        };
        faer("solve", &|| matrix.partial_piv_lu().solve(sides));
        faer("cholesky", &|| matrix.llt(Side::Lower).unwrap().L().to_owned());
        faer("least_squares", &|| matrix.qr().solve_lstsq(row));
        let values =
            |out: &mut Vec<T>| *out = matrix.self_adjoint_eigenvalues(Side::Lower).unwrap();
        x.time_state(("faer", layout, "eigvalsh"), &Vec::new, &values, &Vec::clone);

        // nalgebra is the quicker only on small matrices.
        if cols > 64 {
            continue;
        }
        let (sides, matrix) = (
            DMatrix::from_fn(cols, rows, |i, j| sides[(i, j)]),
            DMatrix::from_column_slice(cols, cols, &definite),
        );
        let nalgebra = |name, run: &dyn Fn() -> DMatrix<T>| {
            let elements = |out: &DMatrix<T>| out.transpose().as_slice().to_vec();
            x.time_state(
                ("nalgebra", layout, name),
                &|| DMatrix::zeros(0, 0),
                &|out| *out = run(),
                &elements,
            );
        };
        nalgebra("solve", &|| matrix.clone().lu().solve(&sides).unwrap());
        nalgebra("cholesky", &|| matrix.clone().cholesky().unwrap().unpack());
    }
}

fn first<T>(x: &Inputs<T>, layout: Layout) -> MatRef<'static, T> {
    let ([rows, cols], matrix) = (x.size, MatRef::from_row_major_slice);
    match layout {
        Layout::Reversed => matrix(x.a, rows, cols).reverse_cols(),
        Layout::Transposed => matrix(x.a, cols, rows).transpose(),
        _ => matrix(x.a, rows, cols),
    }
}

/// nalgebra is column-major, so it sees each matrix transposed.
fn constant<T: Number + nalgebra::Scalar, const N: usize>(x: &Inputs<T>) {
    let (a, square) =
        (SMatrixView::<T, N, N>::from_slice(x.a), SMatrixView::<T, N, N>::from_slice(x.square));
    let run = |out: &mut [T]| square.mul_to(&a, &mut SMatrixViewMut::<T, N, N>::from_slice(out));
    x.time(("nalgebra", Layout::Constant, "inner"), N * N, &run, None);
}
