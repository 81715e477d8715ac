//! Pulse compression and Doppler filtering.

use core::fmt;

use num_complex::Complex;

use super::{
    Cube, CubeView, RadarFloat, Result, Vector, check_finite, elements, resize, wrong_shape,
};
use crate::{
    Array,
    eval::fft::radar::MatchedFilter,
    expr::{Evaluate, IntoExpr, Reshape},
    shape::Extent,
};

const NAME: &str = "range-Doppler filter";

/// Pulse compression and Doppler filtering, in one pass over a frame.
///
/// The result is that of the expression below, to rounding. Use its halves to run either step alone.
///
/// ```
/// use psiray::{prelude::*, signal::{Window, radar::RangeDoppler}};
///
/// let frame = Array::from_fn([2, 8, 50], |[c, p, s]| Complex::cis((c + p * s) as f64));
/// let pulse = Array::from_fn([5], |[s]| Complex::cis((s * s) as f64));
/// let window: Array<f64, _> = Window::Hann.periodic(8);
///
/// let compressed = frame.along(n!(2)).correlate(&pulse, Mode::Valid).eval();
/// let tapered = (compressed.mt() * &window).mt().eval();
/// let expected = tapered.along(n!(1)).fft();
///
/// let mut filter = RangeDoppler::new(&pulse, &window)?;
/// assert!((filter.process(&frame)? - expected).abs().max() < Some(1e-12));
/// # Ok::<(), psiray::signal::radar::Error>(())
/// ```
#[derive(Clone)]
pub struct RangeDoppler<R: RadarFloat> {
    filter: MatchedFilter<R>,
    window: Vector<R>,
    staged: Cube<Complex<R>>,
    cells: Cube<Complex<R>>,
}

impl<R: RadarFloat> RangeDoppler<R> {
    /// The filter for a transmitted `pulse`, with a weight in `window` for each pulse of a frame.
    /// To lower range sidelobes, taper the pulse too.
    ///
    /// # Errors
    /// If either is empty or not finite.
    pub fn new<Taps: Extent, Pulses: Extent>(
        pulse: impl IntoExpr<Elem = Complex<R>, Shape = (Taps,)>,
        window: impl IntoExpr<Elem = R, Shape = (Pulses,)>,
    ) -> Result<Self> {
        let (pulse, window) = (pulse.try_eval()?, window.runtime_shape().try_eval()?);
        if pulse.is_empty() || window.is_empty() {
            return Err(wrong_shape(
                NAME,
                format_args!("the pulse and the window cannot be empty"),
            ));
        }
        check_finite(NAME, "the pulse", pulse.as_slice())?;
        check_finite(NAME, "the window", window.as_slice())?;
        let filter = MatchedFilter::new(pulse.into_vec());
        Ok(Self { filter, window, staged: Array::zeros([0; 3]), cells: Array::zeros([0; 3]) })
    }

    /// Turns samples by channel, pulse and time into cells by channel, Doppler bin and range.
    ///
    /// Range `r` is the echo that starts at sample `r`; only those that lie wholly inside the frame
    /// are kept. Doppler bins are in the FFT's order. A sample that is not finite spoils the ranges
    /// of its whole block, and [`Cfar`](super::Cfar) then refuses the map.
    ///
    /// # Errors
    /// If the number of pulses is not the window's, or there are fewer samples than the pulse has.
    pub fn process<Channels: Extent, Pulses: Extent, Samples: Extent>(
        &mut self,
        frame: impl IntoExpr<Elem = Complex<R>, Shape = (Channels, Pulses, Samples), Node: Copy>,
    ) -> Result<CubeView<'_, Complex<R>>> {
        let frame = frame.runtime_shape();
        let dims @ [channels, pulses, samples] = frame.dims();
        let (wanted, taps) = (self.window.len(), self.filter.taps());
        if pulses != wanted || samples < taps {
            let problem = format_args!(
                "shape {dims:?} is not channels of {wanted} pulses of at least {taps} samples"
            );
            return Err(wrong_shape(NAME, problem));
        }
        resize(&mut self.cells, [channels, pulses, samples - taps + 1])?;
        let frame = elements(&frame, &mut self.staged)?;
        R::range_doppler(
            &mut self.filter,
            self.window.as_slice(),
            frame,
            samples,
            self.cells.as_mut_slice(),
        );
        Ok(self.cells.view())
    }
}

impl<R: RadarFloat> fmt::Debug for RangeDoppler<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RangeDoppler")
            .field("taps", &self.filter.taps())
            .field("pulses", &self.window.len())
            .finish_non_exhaustive()
    }
}
