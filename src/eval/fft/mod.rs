//! Discrete Fourier transforms of the rows or the columns of a matrix.
//!
//! Rows go to rustfft. Columns are transformed many at a time, one in each lane of a vector, so
//! that nothing has to be transposed.

mod butterfly;
mod cache;
mod columns;
mod correlation;
mod overlap_save;
mod pass;
#[cfg(feature = "linalg")]
pub mod radar;
mod real;
mod rows;
mod strip;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use fearless_simd::{Simd, SimdFloat, SimdFloatElement};
use num_complex::Complex;
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

pub use self::overlap_save::{Filtering, Spectra};
use super::block::{Block, Matrix};
use crate::element::Real;

/// Which way a transform goes. The scaling is NumPy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To frequencies, unscaled.
    Forward,
    /// Back from frequencies, divided by the length.
    Inverse,
}

impl Direction {
    fn scale<R: Precision>(self, len: usize) -> R {
        R::rounded(if self == Self::Inverse { 1.0 / len as f64 } else { 1.0 })
    }
}

/// A precision that Fourier transforms are computed in: `f32` or `f64`.
pub trait FftFloat: Real + sealed::Transforms {}

mod sealed {
    use super::{Block, Complex, Direction, Filtering, Matrix, Real};

    pub type Transform<R> =
        unsafe fn(Direction, &dyn Matrix<Complex<R>>, Extents, Block<Complex<R>>);
    pub type RealRows<From, To> = unsafe fn(&dyn Matrix<From>, usize, usize, Block<To>);
    pub type Filter<R, Sample> = unsafe fn(&Filtering<R>, &dyn Matrix<Sample>, Block<Sample>);

    /// `count` transforms of `len` points each, which are a share of `total`.
    #[derive(Clone, Copy)]
    pub struct Extents {
        pub len: usize,
        pub count: usize,
        pub total: usize,
    }

    /// Keeps the bounds that the transforms need, and the methods of those, out of users' code.
    pub trait Transforms: Real {
        const ROWS: Transform<Self>;
        const COLUMNS: Transform<Self>;
        const REAL_ROWS: RealRows<Self, Complex<Self>>;
        const INVERSE_REAL_ROWS: RealRows<Complex<Self>, Self>;
        const FILTER_REAL: Filter<Self, Self>;
        const FILTER_COMPLEX: Filter<Self, Complex<Self>>;
    }
}
use sealed::Extents;

pub trait Precision: FftNum + SimdFloatElement {
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;

    fn rounded(value: f64) -> Self;

    /// A new plan. A planner never forgets one, so no planner is kept.
    fn planned(len: usize, direction: FftDirection) -> Arc<dyn Fft<Self>>;
}

macro_rules! precisions {
    ($($t:ty => $vector:ident),*) => {$(
        impl FftFloat for $t {}

        impl sealed::Transforms for $t {
            const ROWS: sealed::Transform<Self> = rows::transform;
            const COLUMNS: sealed::Transform<Self> = columns::transform;
            const REAL_ROWS: sealed::RealRows<Self, Complex<Self>> = real::forward;
            const INVERSE_REAL_ROWS: sealed::RealRows<Complex<Self>, Self> = real::inverse;
            const FILTER_REAL: sealed::Filter<Self, Self> = overlap_save::filter;
            const FILTER_COMPLEX: sealed::Filter<Self, Complex<Self>> = overlap_save::filter;
        }

        impl Precision for $t {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn rounded(value: f64) -> Self { value as Self }

            // Inline, so that only crates that transform pay for compiling rustfft's algorithms.
            #[inline]
            fn planned(len: usize, direction: FftDirection) -> Arc<dyn Fft<Self>> {
                FftPlanner::new().plan_fft(len, direction)
            }
        }
    )*};
}
precisions!(f32 => f32s, f64 => f64s);

/// Transforms each row of the `rows × len` operand into the same row of `out`.
///
/// # Safety
/// The extents are the operand's and are not zero (E1). `out` has room for them, initialised or
/// not (E2, E3).
#[inline]
pub unsafe fn fft_rows<R: FftFloat>(
    direction: Direction,
    input: &dyn Matrix<Complex<R>>,
    rows: usize,
    len: usize,
    out: Block<Complex<R>>,
) {
    // SAFETY: passed on from the caller.
    unsafe { R::ROWS(direction, input, Extents { len, count: rows, total: rows }, out) }
}

/// Transforms each column of the `len × cols` operand into the same column of `out`.
///
/// The operand may be a share of `total_cols` columns. That and `len` choose the method, so the
/// result does not depend on how the columns are shared out.
///
/// # Safety
/// As for [`fft_rows`].
#[inline]
pub unsafe fn fft_columns<R: FftFloat>(
    direction: Direction,
    input: &dyn Matrix<Complex<R>>,
    len: usize,
    cols: usize,
    out: Block<Complex<R>>,
    total_cols: usize,
) {
    // SAFETY: passed on from the caller.
    unsafe { R::COLUMNS(direction, input, Extents { len, count: cols, total: total_cols }, out) }
}
