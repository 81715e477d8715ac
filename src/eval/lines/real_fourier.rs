//! Fourier transforms of real lines, and their inverses.

use num_complex::Complex;

use super::{RunLines, transposing::columns_through_rows};
use crate::{
    eval::{
        block::{Block, Matrix},
        fft::FftFloat,
    },
    form::{LineOp, Lowering, program::Transform},
};

/// The bins from zero frequency to half the sample rate, of a line that is not empty.
#[derive(Clone, Copy)]
pub struct RealFourier;

impl<R: FftFloat> LineOp<R> for RealFourier {
    type Output = Complex<R>;

    fn result_len(&self, len: usize) -> usize {
        len / 2 + 1
    }

    fn transform(&self, _: &mut Lowering) -> Transform {
        Transform::RealFft
    }
}

impl<R: FftFloat> RunLines<R> for RealFourier {
    const WORK: usize = 8;

    unsafe fn rows(&self, input: &dyn Matrix<R>, rows: usize, len: usize, out: Block<Complex<R>>) {
        // SAFETY: passed on from the caller.
        unsafe { R::REAL_ROWS(input, rows, len, out) }
    }

    columns_through_rows!(R);
}

/// `len` real samples, at least one, from a line of `len / 2 + 1` bins.
#[derive(Clone, Copy)]
pub struct InverseRealFourier {
    pub(crate) len: usize,
}

impl<R: FftFloat> LineOp<Complex<R>> for InverseRealFourier {
    type Output = R;

    fn result_len(&self, _bins: usize) -> usize {
        self.len
    }

    fn transform(&self, _: &mut Lowering) -> Transform {
        Transform::InverseRealFft { len: self.len }
    }
}

impl<R: FftFloat> RunLines<Complex<R>> for InverseRealFourier {
    const WORK: usize = 16;

    unsafe fn rows(&self, input: &dyn Matrix<Complex<R>>, rows: usize, bins: usize, out: Block<R>) {
        assert!(self.len > 0 && bins == self.len / 2 + 1);
        // SAFETY: passed on from the caller.
        unsafe { R::INVERSE_REAL_ROWS(input, rows, self.len, out) }
    }

    columns_through_rows!(Complex<R>);
}
