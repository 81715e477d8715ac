//! What is verified before a factorisation and after it.

use faer::MatRef;
use num_traits::Float;

use super::{Error, ErrorKind, Field, Result, field::epsilon};
use crate::{
    ShapeError, View,
    element::simd::vectorized,
    expr::{Elementwise, Reduce, Transpose},
};

pub(super) fn is_finite<T: Field>(values: &[T]) -> bool {
    let parts: &[T::Part] = bytemuck::cast_slice(values);
    vectorized!(_simd => parts.iter().fold(true, |all, &part| all & Float::is_finite(part)))
}

/// The index of some element that is NaN or infinite.
fn non_finite<T: Field>(matrix: MatRef<'_, T>) -> Option<[usize; 2]> {
    if matrix.row_stride() != 1 && matrix.col_stride() == 1 {
        return non_finite(matrix.transpose()).map(|[j, i]| [i, j]);
    }
    matrix.col_iter().enumerate().find_map(|(j, column)| {
        if column.try_as_col_major().is_some_and(|column| is_finite(column.as_slice())) {
            return None;
        }
        column.iter().position(|value| !T::is_finite_impl(value)).map(|i| [i, j])
    })
}

pub(super) fn finite_input<T: Field>(operation: &str, name: &str, matrix: MatRef<'_, T>) -> Result {
    let Some([i, j]) = non_finite(matrix) else { return Ok(()) };
    let problem = format_args!("{name} holds NaN or infinity, in row {i} and column {j}");
    Err(Error::new(ErrorKind::NotFinite, operation, problem))
}

pub(super) fn finite_result<T: Field>(operation: &str, matrix: MatRef<'_, T>) -> Result {
    non_finite(matrix).map_or(Ok(()), |_| Err(overflow(operation)))
}

pub(super) fn overflow(operation: &str) -> Error {
    Error::new(ErrorKind::Overflow, operation, "the result is too large for the element type")
}

pub(super) fn square(operation: &str, dims @ [rows, cols]: [usize; 2]) -> Result<usize> {
    if rows != cols {
        return Err(ShapeError::new(operation, format_args!("shape {dims:?} is not square")).into());
    }
    Ok(rows)
}

pub(super) fn not_wide(operation: &str, dims @ [rows, cols]: [usize; 2]) -> Result {
    if rows < cols {
        let problem = format_args!("shape {dims:?} has more columns than rows");
        return Err(ShapeError::new(operation, problem).into());
    }
    Ok(())
}

/// Accepts a finite square matrix that equals its adjoint in the first half of its digits.
pub(super) fn hermitian<T: Field>(operation: &str, view: View<'_, T, (usize, usize)>) -> Result {
    let matrix = MatRef::from(view);
    let tolerance = epsilon::<T>().sqrt() * matrix.norm_max().into();
    let differ = move |a: T, b: T| {
        let gap = a.minus(b.conjugate()).parts();
        (gap.re.into().abs() > tolerance) | (gap.im.into().abs() > tolerance)
    };
    if !view.zip_map(view.t(), differ).any() {
        return Ok(());
    }
    let mut lower = (0..matrix.ncols()).flat_map(|j| (j..matrix.nrows()).map(move |i| (i, j)));
    let Some((i, j)) = lower.find(|&(i, j)| differ(matrix[(i, j)], matrix[(j, i)])) else {
        return Ok(());
    };
    let problem =
        format_args!("the matrix is not Hermitian: [{i}, {j}] is not the conjugate of [{j}, {i}]");
    Err(Error::new(ErrorKind::NotHermitian, operation, problem))
}
