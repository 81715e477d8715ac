//! Square systems, by Gaussian elimination with partial pivoting.

use alloc::vec::Vec;

use faer::{
    Conj, MatMut, Par,
    linalg::lu::partial_pivoting::{factor, solve},
    perm::PermRef,
    reborrow::ReborrowMut,
};
use num_traits::Float;

use super::{
    Field, Result, Sides, checks,
    columns::Columns,
    field::{length, scaled},
    rank::{Independence, full_rank},
    sides::{Side, overwrite},
    workspace::{Scratch, workspace},
};
use crate::{
    Array, ViewMut,
    element::{self, Real},
    expr::{Evaluate, IntoExpr},
    shape::Extent,
};

const NAME: &str = "solve";

/// The `x` for which `matrix x` is `sides`: a vector, or a matrix with one in each column.
///
/// ```
/// use psiray::{linalg, prelude::*};
///
/// let x = linalg::solve(&array![[0.0, 2.0], [4.0, 2.0]], &array![6.0, 10.0])?;
/// assert_eq!(x, array![1.0, 3.0]);
/// # Ok::<(), linalg::Error>(())
/// ```
///
/// # Errors
/// As for [`Lu::factor`] and [`Lu::solve_in_place`].
pub fn solve<T: Field, Rows: Extent, Cols: Extent, S: Sides>(
    matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
    sides: impl IntoExpr<Elem = T, Shape = S>,
) -> Result<Array<T, S>> {
    let (mut lu, mut sides) = (Lu::new(matrix)?, sides.try_eval()?);
    lu.solve_in_place(sides.view_mut()).map(|()| sides)
}

/// The LU factorisation of a square matrix, whose memory the next one reuses.
#[derive(Default)]
pub struct Lu<T: Field> {
    /// `U`, and below it `L` without its diagonal of ones.
    matrix: Columns<T>,
    /// The powers of two that bring the rows to one size, so that their units do not matter.
    row_scales: Vec<T::Part>,
    /// The order of the rows, and its inverse.
    order: [Vec<usize>; 2],
    independence: Independence<T>,
    scratch: Scratch,
}
workspace! {
    /// If the matrix is not square, is not finite or has lost rank.
    Lu, NAME
}

impl<T: Field> Lu<T> {
    fn decompose(&mut self) -> Result {
        let n = checks::square(NAME, self.dims())?;
        self.balance_rows();
        let Self { matrix: factors, order, independence, scratch, .. } = self;
        independence.set_lengths(factors.get().col_iter().map(length));

        order.iter_mut().for_each(|order| order.resize(n, 0));
        let [forward, inverse] = order;
        let need = factor::lu_in_place_scratch::<usize, T>(n, n, Par::Seq, Default::default());
        factor::lu_in_place(
            factors.get_mut(),
            forward,
            inverse,
            Par::Seq,
            scratch.stack(need),
            Default::default(),
        );
        let estimate =
            independence.estimate(|side, probe| divide(factors, order, side, probe, scratch));
        full_rank::<T>(NAME, n, estimate)
    }

    fn balance_rows(&mut self) {
        self.row_scales.clear();
        self.row_scales.resize(self.matrix.dims()[0], <T::Part as Float>::min_positive_value());
        for column in self.matrix.get().col_iter() {
            for (largest, value) in self.row_scales.iter_mut().zip(column.iter()) {
                let value = value.parts();
                *largest =
                    Float::max(*largest, Float::max(value.re.magnitude(), value.im.magnitude()));
            }
        }
        for scale in &mut self.row_scales {
            let exponent = libm::ilogb((*scale).into());
            *scale = element::Float::of(libm::scalbn(1.0, -exponent));
        }
        scale_rows(&self.row_scales, self.matrix.get_mut());
    }

    /// Overwrites the right-hand sides, where they lie, with the solutions.
    ///
    /// # Errors
    /// If `sides` has another number of rows or is not finite; it is then as it was. Also if the
    /// solution overflows.
    pub fn solve_in_place<S: Sides>(&mut self, sides: ViewMut<'_, T, S>) -> Result {
        overwrite(NAME, self.dims(), sides, |mut sides| {
            scale_rows(&self.row_scales, sides.rb_mut());
            divide(&self.matrix, &self.order, Side::Plain, sides, &mut self.scratch);
        })
    }
}

fn scale_rows<T: Field>(scales: &[T::Part], matrix: MatMut<'_, T>) {
    for column in matrix.col_iter_mut() {
        column.iter_mut().zip(scales).for_each(|(value, &scale)| *value = scaled(*value, scale));
    }
}

fn divide<T: Field>(
    factors: &Columns<T>,
    [forward, inverse]: &[Vec<usize>; 2],
    side: Side,
    values: MatMut<'_, T>,
    scratch: &mut Scratch,
) {
    let (lu, n) = (factors.get(), forward.len());
    let order = PermRef::new_checked(forward, inverse, n);
    let stack =
        scratch.stack(solve::solve_in_place_scratch::<usize, T>(n, values.ncols(), Par::Seq));
    match side {
        Side::Plain => {
            solve::solve_in_place_with_conj(lu, lu, order, Conj::No, values, Par::Seq, stack)
        }
        Side::Adjoint => {
            solve::solve_transpose_in_place_with_conj(
                lu,
                lu,
                order,
                Conj::Yes,
                values,
                Par::Seq,
                stack,
            );
        }
    }
}
