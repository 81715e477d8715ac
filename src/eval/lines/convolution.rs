//! Convolution by FFT as an operation on lines.

use core::ops::Deref;

use num_complex::Complex;

use super::{RunLines, transposing::columns_through_rows};
use crate::{
    eval::{
        block::{Block, Matrix},
        fft::{FftFloat, Filtering, Spectra},
    },
    form::{LineOp, Lowering, program::Transform},
};

/// Convolves each line, with zeros before and after it, wherever the kernel fits. The kernel of a
/// real line is real. A line may be empty.
#[derive(Clone, Copy)]
pub struct OverlapSave<Held> {
    pub(crate) spectra: Held,
    pub(crate) before: usize,
    pub(crate) after: usize,
}

macro_rules! overlap_save {
    ($($sample:ty => $filter:ident),*) => {$(
        impl<R: FftFloat, Held: Deref<Target = Spectra<R>>> LineOp<$sample> for OverlapSave<Held> {
            type Output = $sample;

            fn result_len(&self, len: usize) -> usize {
                self.before + len + self.after + 1 - self.spectra.taps().len()
            }

            fn transform(&self, lowering: &mut Lowering) -> Transform {
                let kernel = lowering.input(self.spectra.taps().view());
                let taps = self.spectra.taps().len();
                Transform::FftConvolve { kernel, taps, before: self.before, after: self.after }
            }
        }

        impl<R: FftFloat, Held: Deref<Target = Spectra<R>>> RunLines<$sample> for OverlapSave<Held> {
            const WORK: usize = 32;

            unsafe fn rows(&self, input: &dyn Matrix<$sample>, rows: usize, len: usize, out: Block<$sample>) {
                let results = LineOp::<$sample>::result_len(self, len);
                let job = Filtering { spectra: &*self.spectra, before: self.before, len, results, rows };
                // SAFETY: passed on from the caller.
                unsafe { R::$filter(&job, input, out) }
            }

            columns_through_rows!($sample);
        }
    )*};
}
overlap_save!(R => FILTER_REAL, Complex<R> => FILTER_COMPLEX);
