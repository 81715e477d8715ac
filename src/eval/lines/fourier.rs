//! Fourier transforms as an operation on lines.

use num_complex::Complex;

use super::RunLines;
use crate::{
    eval::{
        block::{Block, Matrix},
        fft::{Direction, FftFloat, fft_columns, fft_rows},
    },
    form::{LineOp, Lowering, program::Transform},
};

/// The discrete Fourier transform, or its inverse.
#[derive(Clone, Copy)]
pub struct Fourier(pub Direction);

impl<R: FftFloat> LineOp<Complex<R>> for Fourier {
    type Output = Complex<R>;

    fn transform(&self, _: &mut Lowering) -> Transform {
        if self.0 == Direction::Forward { Transform::Fft } else { Transform::InverseFft }
    }
}

impl<R: FftFloat> RunLines<Complex<R>> for Fourier {
    const WORK: usize = 16;

    unsafe fn rows(
        &self,
        input: &dyn Matrix<Complex<R>>,
        rows: usize,
        len: usize,
        out: Block<Complex<R>>,
    ) {
        // SAFETY: passed on from the caller.
        unsafe { fft_rows(self.0, input, rows, len, out) }
    }

    unsafe fn columns(
        &self,
        input: &dyn Matrix<Complex<R>>,
        len: usize,
        cols: usize,
        out: Block<Complex<R>>,
        total_cols: usize,
    ) {
        // SAFETY: passed on from the caller.
        unsafe { fft_columns(self.0, input, len, cols, out, total_cols) }
    }
}
