//! Householder's QR, and least squares.
//!
//! faer applies the reflections in blocks. Its own driver is not used, since it
//! discards what is left of a column below `16 × rows` roundoffs: 0.8% of it at 4,096 rows of `f32`.

use core::ops::Range;

use faer::{
    Accum, ColRef, Conj, MatMut, MatRef, Par,
    linalg::{
        householder,
        matmul::triangular::{self, BlockStructure},
    },
    reborrow::{Reborrow, ReborrowMut},
};
use num_traits::{Float, One};

use super::{
    Factors, Field, Matrix, Result, Sides, checks,
    columns::Columns,
    field::{divided, length, scaled},
    rank::{Independence, full_rank},
    sides::{Side, divide_by_upper, overwrite},
    workspace::{Scratch, workspace},
};
use crate::{
    Array, ViewMut,
    element::simd::vectorized,
    expr::{Evaluate, IntoExpr},
    shape::{Extent, IntoShape},
};

/// A panel of columns is factorised one reflection at a time, so it should stay in the L2 cache.
const PANEL_BYTES: usize = 512 << 10;

/// The thin `Q` and `R` of `matrix`, by Householder reflections. `Q` has orthonormal columns
/// whatever the rank, as many as the smaller extent.
///
/// ```
/// use psiray::{linalg, prelude::*};
///
/// let a = array![[3.0f64, 1.0], [4.0, 2.0], [0.0, 2.0]];
/// let (q, r) = linalg::qr(&a)?;
/// assert_eq!(r[[0, 0]].abs(), 5.0);
/// assert!((q.inner(&r) - &a).abs().max() < Some(1e-14));
/// # Ok::<(), linalg::Error>(())
/// ```
///
/// # Errors
/// As for [`Qr::factor`].
pub fn qr<T: Field, Rows: Extent, Cols: Extent>(
    matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
) -> Result<Factors<T, Rows, usize, Cols>> {
    let mut qr = Qr::new(matrix)?;
    let [rows, cols] = qr.dims();
    let q = qr.q().into_shape((Rows::of(rows), rows.min(cols)))?;
    Ok((q, qr.r().into_shape((rows.min(cols), Cols::of(cols)))?))
}

/// The `x` that minimises the length of `matrix x - sides`, for a vector or for each column.
///
/// # Errors
/// As for [`Qr::factor`] and [`Qr::solve_in_place`].
pub fn least_squares<T: Field, Rows: Extent, Cols: Extent, S: Sides>(
    matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
    sides: impl IntoExpr<Elem = T, Shape = S>,
) -> Result<Array<T, S::With<Cols>>>
where
    S::With<Cols>: IntoShape<Shape = S::With<Cols>>,
{
    let (mut qr, mut sides) = (Qr::new(matrix)?, sides.try_eval()?);
    qr.solve_in_place(sides.view_mut())?;
    let mut solution = Array::try_zeros(sides.shape().with(Cols::of(qr.dims()[1])))?;
    let len = solution.len();
    solution.as_mut_slice().copy_from_slice(&sides.as_slice()[..len]);
    Ok(solution)
}

/// A Householder QR factorisation, whose memory the next one reuses.
///
/// ```
/// use psiray::{linalg::{self, Qr}, prelude::*};
///
/// let (a, mut qr) = (array![[1.0f32], [1.0]], Qr::default());
/// for gain in [1.0, 2.0] {
///     let mut b = array![2.0, 6.0];
///     qr.factor(&a * gain)?;
///     qr.solve_in_place(b.view_mut())?;
///     assert!((b[[0]] - 4.0 / gain).abs() < 1e-5);
/// }
/// # Ok::<(), linalg::Error>(())
/// ```
#[derive(Default)]
pub struct Qr<T: Field> {
    /// `R`, and below it each reflection's vector without its leading 1.
    matrix: Columns<T>,
    /// For each panel, the triangle `T` that makes its reflections `I - V T⁻¹ Vᴴ`.
    triangles: Columns<T>,
    /// Whether the last panel's triangle, which only `Q` needs, still has just its diagonal.
    unfinished: bool,
    /// The current reflection's whole vector, and room for the kernel.
    direction: Columns<T>,
    independence: Independence<T>,
    estimate: Option<f64>,
    scratch: Scratch,
}
workspace! {
    /// If the matrix is not finite, or `R` overflows. It may have any shape and rank.
    Qr, "qr"
}

impl<T: Field> Qr<T> {
    fn decompose(&mut self) -> Result {
        let [rows, cols] = self.dims();
        let steps = rows.min(cols);
        let fitting = PANEL_BYTES / size_of::<T>() / rows.max(1);
        let width = fitting.clamp(8, 32).min(steps).max(1);
        self.triangles.resize([width, steps])?;
        self.direction.resize([rows, 2])?;
        (self.estimate, self.unfinished) = (None, false);

        for start in (0..steps).step_by(width) {
            let panel = start..steps.min(start + width);
            self.factor_panel(panel.clone());
            self.unfinished = panel.end == cols;
            if !self.unfinished {
                self.finish_triangle(panel.clone());
                let (done, rest) =
                    self.matrix.get_mut().get_mut(start.., ..).split_at_col_mut(panel.end);
                let triangle = self.triangles.get().get(..panel.len(), panel);
                apply(done.rb().get(.., start..), triangle, Side::Adjoint, rest, &mut self.scratch);
            }
        }
        // An overflow in a reflection's vector shows in `R` too.
        checks::finite_result("qr", self.matrix.get().get(..steps, ..))
    }

    fn factor_panel(&mut self, panel: Range<usize>) {
        let (rows, stride, grain) = (self.dims()[0], self.matrix.stride(), Columns::<T>::GRAIN);
        for j in panel.clone() {
            let columns = &mut self.matrix.padded_mut()[j * stride..panel.end * stride];
            let (column, later) = columns.split_at_mut(stride);
            let (head, tail) =
                column[j..rows].split_first_mut().expect("the panel is above the last row");
            let tau = reflection(head, tail);
            self.triangles.get_mut()[(j - panel.start, j)] = T::from_real_impl(&tau);
            // An infinite `tau` stands for the identity.
            if later.is_empty() || Float::is_infinite(tau) {
                continue;
            }
            let span = j / grain * grain..rows.next_multiple_of(grain);
            let (v, spare) = self.direction.padded_mut().split_at_mut(stride);
            v[span.start..j].fill(T::NOUGHT);
            v[j] = T::one_impl();
            v[j + 1..rows].copy_from_slice(tail);
            let later = &mut later[span.start..];
            T::reflect(&v[span.clone()], &mut spare[span], Float::recip(tau), later, stride);
        }
    }

    /// Above its diagonal, a panel's triangle is `Vᴴ V`.
    fn finish_triangle(&mut self, panel: Range<usize>) {
        use BlockStructure::{
            Rectangular, StrictTriangularUpper, UnitTriangularLower, UnitTriangularUpper,
        };
        let vectors = self.matrix.get().get(panel.start.., panel.clone());
        let (top, bottom) = vectors.split_at_row(panel.len());
        let mut triangle = self.triangles.get_mut().get_mut(..panel.len(), panel);
        for (part, [left, right], accumulate) in [
            (top, [UnitTriangularUpper, UnitTriangularLower], Accum::Replace),
            (bottom, [Rectangular; 2], Accum::Add),
        ] {
            let (out, one) = (triangle.rb_mut(), T::one_impl());
            triangular::matmul(
                out,
                StrictTriangularUpper,
                accumulate,
                part.adjoint(),
                left,
                part,
                right,
                one,
                Par::Seq,
            );
        }
    }

    /// Multiplies `values` by the full `Q`, or by its adjoint.
    fn multiply(&mut self, side: Side, values: MatMut<'_, T>) {
        let [width, steps] = self.triangles.dims();
        if core::mem::take(&mut self.unfinished) {
            self.finish_triangle((steps - 1) / width * width..steps);
        }
        if steps > 0 {
            let vectors = self.matrix.get().get(.., ..steps);
            apply(vectors, self.triangles.get(), side, values, &mut self.scratch);
        }
    }

    /// The thin `Q`, whose columns are orthonormal.
    pub fn q(&mut self) -> Matrix<T> {
        let [rows, cols] = self.dims();
        let identity = |[i, j]: [usize; 2]| if i == j { T::one_impl() } else { T::NOUGHT };
        let mut q = Array::from_fn([rows, rows.min(cols)], identity);
        self.multiply(Side::Plain, q.view_mut().into());
        q
    }

    /// The upper triangular `R`. The signs or phases of its rows are arbitrary.
    pub fn r(&self) -> Matrix<T> {
        let ([rows, cols], factors) = (self.dims(), self.matrix.get());
        Array::from_fn(
            [rows.min(cols), cols],
            |[i, j]| if i <= j { factors[(i, j)] } else { T::NOUGHT },
        )
    }

    /// Least squares where the right-hand sides lie. Their first `cols` rows become the solution.
    /// The remaining rows of each have the length of its residual.
    ///
    /// # Errors
    /// If the matrix has more columns than rows or has lost rank, or `sides` has another number of
    /// rows or is not finite; `sides` is then as it was. Also if the solution overflows.
    pub fn solve_in_place<S: Sides>(&mut self, sides: ViewMut<'_, T, S>) -> Result {
        const NAME: &str = "least_squares";
        self.check_invertible(NAME)?;
        let dims @ [_, cols] = self.dims();
        overwrite(NAME, dims, sides, |mut sides| {
            self.multiply(Side::Adjoint, sides.rb_mut());
            divide_by_upper(self.upper(), Side::Plain, sides.get_mut(..cols, ..));
        })
    }

    /// Overwrites `sides` with `R⁻¹ sides`.
    ///
    /// # Errors
    /// As for [`solve_in_place`](Self::solve_in_place); `sides` has a row for each column.
    pub fn divide_by_r<S: Sides>(&mut self, sides: ViewMut<'_, T, S>) -> Result {
        self.divide("divide_by_r", Side::Plain, sides)
    }

    /// Overwrites `sides` with `R⁻ᴴ sides`. This whitens: `Rᴴ R` is `matrixᴴ matrix`.
    ///
    /// # Errors
    /// As for [`divide_by_r`](Self::divide_by_r).
    pub fn divide_by_r_adjoint<S: Sides>(&mut self, sides: ViewMut<'_, T, S>) -> Result {
        self.divide("divide_by_r_adjoint", Side::Adjoint, sides)
    }

    fn divide<S: Sides>(&mut self, name: &str, side: Side, sides: ViewMut<'_, T, S>) -> Result {
        self.check_invertible(name)?;
        let r = self.upper();
        overwrite(name, [r.ncols(); 2], sides, |sides| divide_by_upper(r, side, sides))
    }

    fn upper(&self) -> MatRef<'_, T> {
        self.matrix.get().get(..self.dims()[1], ..)
    }

    pub(crate) fn check_invertible(&mut self, operation: &str) -> Result {
        let dims @ [_, cols] = self.dims();
        checks::not_wide(operation, dims)?;
        let r = self.matrix.get().get(..cols, ..);
        let estimate = *self.estimate.get_or_insert_with(|| self.independence.of_upper(r));
        full_rank::<T>(operation, cols, estimate)
    }
}

/// Finds the reflection `I - v vᴴ / tau` that clears `tail`, and returns `tau`. `head` becomes
/// what is left of the column, and `tail` becomes `v` after its leading 1.
fn reflection<T: Field>(head: &mut T, tail: &mut [T]) -> T::Part {
    let (above, below) = (head.modulus(), length(ColRef::from_slice(tail)));
    if below < Float::min_positive_value() {
        return Float::infinity();
    }
    let whole = Float::hypot(above, below);
    let sign =
        if above < Float::min_positive_value() { T::one_impl() } else { divided(*head, above) };
    // The sign is the one that adds magnitudes, so nothing cancels.
    let tau = Float::recip(above / whole + <T::Part as One>::one());
    let factor = scaled(sign.conjugate(), tau / whole);
    vectorized!(_simd => tail.iter_mut().for_each(move |value| *value = value.times(factor)));
    *head = scaled(sign, whole).opposite();
    tau
}

/// Multiplies `values` by a sequence of panels' reflections, or by its adjoint.
fn apply<T: Field>(
    vectors: MatRef<'_, T>,
    triangles: MatRef<'_, T>,
    side: Side,
    values: MatMut<'_, T>,
    scratch: &mut Scratch,
) {
    use householder::{
        apply_block_householder_sequence_on_the_left_in_place_scratch as need,
        apply_block_householder_sequence_on_the_left_in_place_with_conj as plain,
        apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as transposed,
    };
    let stack = scratch.stack(need::<T>(vectors.nrows(), triangles.nrows(), values.ncols()));
    match side {
        Side::Plain => plain(vectors, triangles, Conj::No, values, Par::Seq, stack),
        Side::Adjoint => transposed(vectors, triangles, Conj::Yes, values, Par::Seq, stack),
    }
}
