//! Sparse matrices, stored by compressed rows.

use alloc::{vec, vec::Vec};
use core::fmt;

use super::Compressed;
use crate::{
    element::Number,
    shape::{IntoShape, Shape, ShapeError, checked_size},
};

/// A sparse matrix: for each row, the columns and values of the entries that are stored.
///
/// `&matrix` is an operand like any other, whose other elements are 0. Its `inner` and `matmul`
/// with a dense operand, on either side, visit only the entries. That still holds after
/// operations that only select or reorder, such as `t`, `take`, `rev` and `step`.
///
/// ```
/// use psiray::prelude::*;
///
/// let a = Csr::from_triplets([2, 3], [(0, 2, 5.0), (1, 0, 7.0)])?;
/// assert_eq!(a.inner(&array![1.0, f64::NAN, 10.0]).eval(), array![50.0, 7.0]);
/// assert_eq!(a.t().inner(&array![1.0, 2.0]).eval(), array![14.0, 0.0, 5.0]);
/// assert_eq!((&a + 1.0).eval(), array![[1.0, 1.0, 6.0], [8.0, 1.0, 1.0]]);
/// # Ok::<(), ShapeError>(())
/// ```
///
/// # Zeros that are not stored
///
/// In those products they are structural: they add nothing, even where they meet an infinity or a
/// NaN, whatever the sizes. A stored 0 is multiplied like any other value. Everywhere else an
/// element that is not stored is an ordinary 0, and costs what a dense one does: in `&a * 2.0` and
/// products of that, in other semirings such as `MinPlus`, and in the right operand when both are
/// sparse.
#[derive(Clone, Debug, PartialEq)]
pub struct Csr<T, S = (usize, usize)> {
    shape: S,
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<T>,
    tallest: usize,
}

fn refusal<T>(operation: &str, problem: fmt::Arguments<'_>) -> Result<T, ShapeError> {
    Err(ShapeError::new(operation, problem))
}

/// Room for the row starts of a shape, if it is one that can be stored.
pub(crate) fn reserve_rows(operation: &str, dims: [usize; 2]) -> Result<Vec<usize>, ShapeError> {
    checked_size(operation, dims)?;
    if u32::try_from(dims[1]).is_err() {
        return refusal(operation, format_args!("shape {dims:?} has 2^32 columns or more"));
    }
    let mut starts = Vec::new();
    starts.try_reserve_exact(dims[0] + 1).map_err(|_| ShapeError::too_large(operation, dims))?;
    starts.push(0);
    Ok(starts)
}

impl<T: Number, S: Shape<Dims = [usize; 2]>> Csr<T, S> {
    /// The matrix with a `(row, column, value)` for each entry, in any order. Values for the same
    /// place are added, in the order given.
    ///
    /// # Errors
    /// If an index lies outside the shape, or that is too large or has 2³² columns or more.
    pub fn from_triplets(
        shape: impl IntoShape<Shape = S>,
        triplets: impl IntoIterator<Item = (usize, usize, T)>,
    ) -> Result<Self, ShapeError> {
        let shape = shape.into_shape();
        let dims = shape.dims();
        let mut starts = reserve_rows("from_triplets", dims)?;
        let mut triplets = Vec::from_iter(triplets);
        if let Some(&(row, col, _)) = triplets.iter().find(|at| at.0 >= dims[0] || at.1 >= dims[1])
        {
            return Err(ShapeError::outside("from_triplets", [row, col], dims));
        }
        triplets.sort_by_key(|&(row, col, _)| (row, col));
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for same in triplets.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (row, col, first) = same[0];
            starts.resize(row + 1, values.len());
            columns.push(col as u32);
            values.push(same[1..].iter().fold(first, |total, &(.., value)| total.plus(value)));
        }
        starts.resize(dims[0] + 1, values.len());
        Ok(Self::assembled(shape, starts, columns, values))
    }

    /// The matrix whose row `i` has the entries `row_starts[i]..row_starts[i + 1]` of `columns` and
    /// `values`: SciPy's `indptr`, `indices` and `data`.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let a = Csr::from_parts([2, 3], vec![0, 2, 3], vec![0, 2, 1], vec![4, 5, 6])?;
    /// assert_eq!(a.eval(), array![[4, 0, 5], [0, 6, 0]]);
    /// # Ok::<(), ShapeError>(())
    /// ```
    ///
    /// # Errors
    /// Unless the starts rise from 0 to the number of entries, and the columns of each row
    /// increase and lie inside the shape; or if that is too large or has 2³² columns or more.
    pub fn from_parts(
        shape: impl IntoShape<Shape = S>,
        row_starts: Vec<usize>,
        columns: Vec<u32>,
        values: Vec<T>,
    ) -> Result<Self, ShapeError> {
        const NAME: &str = "from_parts";
        let shape = shape.into_shape();
        let (dims, entries, starts) = (shape.dims(), values.len(), row_starts.len());
        if starts.checked_sub(1) != Some(dims[0]) {
            return refusal(
                NAME,
                format_args!(
                    "{starts} row starts are not one more than the rows of shape {dims:?}"
                ),
            );
        }
        reserve_rows(NAME, dims)?;
        if columns.len() != entries {
            return refusal(
                NAME,
                format_args!("there are {} columns for {entries} values", columns.len()),
            );
        }
        if row_starts[0] != 0 || row_starts[dims[0]] != entries || !row_starts.is_sorted() {
            return refusal(
                NAME,
                format_args!("the row starts do not rise from 0 to the {entries} entries"),
            );
        }
        for row in 0..dims[0] {
            let own = &columns[row_starts[row]..row_starts[row + 1]];
            if !own.is_sorted_by(|a, b| a < b) {
                return refusal(NAME, format_args!("the columns of row {row} do not increase"));
            }
            if let Some(&col) = own.last().filter(|&&col| col as usize >= dims[1]) {
                return Err(ShapeError::outside(NAME, [row, col as usize], dims));
            }
        }
        Ok(Self::assembled(shape, row_starts, columns, values))
    }

    /// The parts satisfy A4.
    fn assembled(shape: S, starts: Vec<usize>, columns: Vec<u32>, values: Vec<T>) -> Self {
        // Columns share counters when there are more of them than entries.
        let mut heights = vec![0usize; shape.dims()[1].min(values.len()).next_power_of_two()];
        let last = heights.len() - 1;
        columns.iter().for_each(|&col| heights[col as usize & last] += 1);
        let tallest = heights.into_iter().max().unwrap_or(0);
        Self { shape, starts, columns, values, tallest }
    }

    /// The shape, with its constants.
    pub fn shape(&self) -> S {
        self.shape
    }

    /// The numbers of rows and columns.
    pub fn dims(&self) -> [usize; 2] {
        self.shape.dims()
    }

    /// Where each row's entries start, and then how many entries there are.
    pub fn row_starts(&self) -> &[usize] {
        &self.starts
    }

    /// The column of each entry.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The value of each entry.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The value of each entry, to change in place.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// The row starts, columns and values that [`from_parts`](Self::from_parts) takes.
    pub fn into_parts(self) -> (Vec<usize>, Vec<u32>, Vec<T>) {
        (self.starts, self.columns, self.values)
    }

    /// The offset in [`values`](Self::values) of the entry at `index`, if there is one: this
    /// layout's [gamma](crate::shape::Layout::gamma).
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let a = Csr::from_dense(&array![[4, 0, 5], [0, 6, 0]])?;
    /// assert_eq!((a.gamma([1, 1]), a.gamma([1, 2])), (Some(2), None));
    /// assert_eq!((a.gamma_inverse(1), a.gamma_inverse(3)), (Some([0, 2]), None));
    /// # Ok::<(), ShapeError>(())
    /// ```
    pub fn gamma(&self, index: [usize; 2]) -> Option<usize> {
        self.compressed().gamma(index)
    }

    /// The index of the entry at `offset`, or `None` if that lies past the end.
    pub fn gamma_inverse(&self, offset: usize) -> Option<[usize; 2]> {
        let col = *self.columns.get(offset)?;
        Some([self.starts.partition_point(|&start| start <= offset) - 1, col as usize])
    }
}

impl<T: Number, S: Shape> Csr<T, S> {
    #[inline(always)]
    pub(crate) fn compressed(&self) -> Compressed<'_, T> {
        let Self { shape, starts, columns, values, tallest } = self;
        Compressed {
            cols: shape.dims()[1],
            starts,
            columns,
            values,
            tallest: *tallest,
            zero: T::NOUGHT,
        }
    }
}
