//! What is verified before a factorisation and after it.

use alloc::vec::Vec;

use faer::{ColRef, MatMut, MatRef, Par, linalg::triangular_solve};
use num_traits::Float;

use super::{
    Error, ErrorKind, Field, Result,
    field::{divided, epsilon, length, scaled},
};
use crate::{
    ShapeError,
    element::{CastTo, simd::vectorized},
};

fn is_finite<T: Field>(values: &[T]) -> bool {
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
pub(super) fn hermitian<T: Field>(operation: &str, matrix: MatRef<'_, T>) -> Result {
    let tolerance = epsilon::<T>().sqrt() * matrix.norm_max().into();
    let differs = |&(i, j): &(usize, usize)| {
        let gap = matrix[(i, j)].minus(matrix[(j, i)].conjugate()).parts();
        gap.re.into().abs().max(gap.im.into().abs()) > tolerance
    };
    let mut lower = (0..matrix.ncols()).flat_map(|j| (j..matrix.nrows()).map(move |i| (i, j)));
    let Some((i, j)) = lower.find(differs) else { return Ok(()) };
    let problem =
        format_args!("the matrix is not Hermitian: [{i}, {j}] is not the conjugate of [{j}, {i}]");
    Err(Error::new(ErrorKind::NotHermitian, operation, problem))
}

/// Which of a matrix and its adjoint a solve divides by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Plain,
    Adjoint,
}

/// Divides `values` on the left by the upper triangle of `r`, or by its adjoint.
pub(super) fn divide_by_upper<T: Field>(r: MatRef<'_, T>, side: Side, values: MatMut<'_, T>) {
    match side {
        Side::Plain => triangular_solve::solve_upper_triangular_in_place(r, values, Par::Seq),
        Side::Adjoint => {
            triangular_solve::solve_lower_triangular_in_place(r.adjoint(), values, Par::Seq);
        }
    }
}

/// Measures how far columns are from being dependent, whatever their lengths.
///
/// A small pivot is not the only sign of lost rank, so this estimates the least singular value of
/// the matrix with its columns scaled to unit length, by a round of inverse iteration.
pub(super) struct Independence<T: Field> {
    lengths: Vec<T::Part>,
    probe: Vec<T>,
}

impl<T: Field> Independence<T> {
    pub fn new() -> Self {
        Self { lengths: Vec::new(), probe: Vec::new() }
    }

    pub fn set_lengths(&mut self, lengths: impl Iterator<Item = T::Part>) {
        self.lengths.clear();
        self.lengths.extend(lengths);
    }

    /// The estimate, which is never too small. `divide` solves with the unscaled matrix.
    pub fn estimate(&mut self, mut divide: impl FnMut(Side, MatMut<'_, T>)) -> f64 {
        let Self { lengths, probe } = self;
        let n = lengths.len();
        if n == 0 {
            return 1.0;
        }
        // An irregular start, to which no structured matrix's null vector is orthogonal.
        let start =
            |k: usize| T::from_f64_impl(((k + 1).pow(2) as f64 * 0.618_033_988_75).fract() - 0.5);
        probe.clear();
        probe.extend(lengths.iter().enumerate().map(|(k, &length)| scaled(start(k), length)));
        divide(Side::Adjoint, MatMut::from_column_major_slice_mut(probe, n, 1));
        let first = length(ColRef::from_slice(probe));
        probe.iter_mut().for_each(|value| *value = divided(*value, first));
        divide(Side::Plain, MatMut::from_column_major_slice_mut(probe, n, 1));
        probe.iter_mut().zip(lengths).for_each(|(value, length)| *value = scaled(*value, *length));
        if is_finite(probe) && Float::is_finite(first) {
            CastTo::<f64>::cast_to(length(ColRef::from_slice(probe))).recip()
        } else {
            0.0
        }
    }

    /// The estimate for the upper triangle of the square `r`.
    pub fn of_upper(&mut self, r: MatRef<'_, T>) -> f64 {
        self.set_lengths(r.col_iter().enumerate().map(|(j, column)| length(column.get(..j + 1))));
        self.estimate(|side, probe| divide_by_upper(r, side, probe))
    }
}

/// Refuses `n` columns whose [`Independence`] could be the work of rounding alone.
pub(super) fn full_rank<T: Field>(operation: &str, n: usize, independence: f64) -> Result {
    if independence > (4.0 + 2.0 * (n as f64).sqrt()) * epsilon::<T>() {
        return Ok(());
    }
    let problem = "the matrix has lost rank: its columns are dependent to working precision";
    Err(Error::new(ErrorKind::LostRank, operation, problem))
}
