//! The matrices that factorisations work in, which are kept from one to the next.

use faer::{MatMut, MatRef};

use super::{Field, Matrix, Result, checks};
use crate::{
    Array, View,
    eval::reflect::GRAIN_BYTES,
    expr::{IntoExpr, Reshape, Slice, Transpose},
    n,
    shape::Extent,
};

/// A column-major matrix. Zeros pad each column to whole vectors.
#[derive(Default)]
pub(super) struct Columns<T: Field> {
    padded: Matrix<T>,
    rows: usize,
}

impl<T: Field> Columns<T> {
    /// The elements in a whole vector of any level.
    pub const GRAIN: usize = GRAIN_BYTES / size_of::<T>();

    /// Takes this shape, keeping the memory and its contents if the shape is not new.
    pub fn resize(&mut self, [rows, cols]: [usize; 2]) -> Result {
        if self.dims() != [rows, cols] {
            // An odd stride spreads a row over all the sets of the cache.
            let stride = (rows.div_ceil(Self::GRAIN) | 1) * Self::GRAIN;
            *self = Self { padded: Array::try_zeros([cols, stride])?, rows };
        }
        Ok(())
    }

    /// Evaluates `matrix` straight into the columns, and refuses it unless it is finite.
    pub fn load<Rows: Extent, Cols: Extent>(
        &mut self,
        operation: &str,
        matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
    ) -> Result {
        let matrix = matrix.runtime_shape();
        self.resize(matrix.dims())?;
        self.padded.view_mut().along(n!(1)).take(self.rows).assign(matrix.t());
        checks::finite_input(operation, "the matrix", self.get())
    }

    pub fn view(&self) -> View<'_, T, (usize, usize)> {
        self.padded.along(n!(1)).take(self.rows).t().view()
    }

    pub fn dims(&self) -> [usize; 2] {
        [self.rows, self.padded.dims()[0]]
    }

    pub fn stride(&self) -> usize {
        self.padded.dims()[1]
    }

    pub fn padded_mut(&mut self) -> &mut [T] {
        self.padded.as_mut_slice()
    }

    pub fn get(&self) -> MatRef<'_, T> {
        MatRef::from(self.padded.view()).transpose().subrows(0, self.rows)
    }

    pub fn get_mut(&mut self) -> MatMut<'_, T> {
        MatMut::from(self.padded.view_mut()).transpose_mut().subrows_mut(0, self.rows)
    }
}
