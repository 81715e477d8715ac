//! Telling whether a matrix has lost rank, from solves with its factors.

use alloc::vec::Vec;

use faer::{ColRef, MatMut, MatRef};
use num_traits::Float;

use super::{
    Error, ErrorKind, Field, Result,
    checks::is_finite,
    field::{divided, epsilon, length, scaled},
    sides::{Side, divide_by_upper},
};

/// Measures how far columns are from being dependent, whatever their lengths.
///
/// A small pivot is not the only sign of lost rank, so this estimates the least singular value of
/// the matrix with its columns scaled to unit length, by a round of inverse iteration.
#[derive(Default)]
pub(super) struct Independence<T: Field> {
    lengths: Vec<T::Part>,
    probe: Vec<T>,
}

impl<T: Field> Independence<T> {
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
            1.0 / length(ColRef::from_slice(probe)).into()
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
