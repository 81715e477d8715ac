//! Designing FIR filters.

use core::{f64::consts::PI, fmt};

use super::Window;
use crate::{
    Array,
    element::{CastTo, Element},
    shape::Extent,
};

/// Why a filter cannot be designed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DesignError {
    /// No taps were asked for.
    NoTaps,
    /// This sample rate is not a positive, finite number.
    SampleRate(f64),
    /// The cutoff does not lie strictly between 0 and half the sample rate.
    Cutoff {
        /// The cutoff that was asked for.
        cutoff: f64,
        /// Half the sample rate.
        nyquist: f64,
    },
    /// The window leaves nothing of the taps, as a Hann window of two points does.
    NoGain,
}

impl fmt::Display for DesignError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTaps => f.write_str("a filter needs at least one tap"),
            Self::SampleRate(rate) => {
                write!(f, "the sample rate {rate} is not a positive, finite number")
            }
            Self::Cutoff { cutoff, nyquist } => {
                write!(
                    f,
                    "the cutoff {cutoff} is not between 0 and half the sample rate, {nyquist}"
                )
            }
            Self::NoGain => f.write_str("the window leaves nothing of so few taps"),
        }
    }
}

impl core::error::Error for DesignError {}

/// The taps of a windowed-sinc low-pass filter, as `scipy.signal.firwin` designs it.
///
/// The gain is 1 at zero frequency and about a half at `cutoff`, which is in the units of
/// `sample_rate`. The delay is `(taps - 1) / 2` samples, which `Mode::Same` removes if `taps` is
/// odd. The taps are designed in `f64` and [cast](CastTo) to `T`, so a fixed-point `T` quantises them.
///
/// ```
/// use psiray::{prelude::*, signal::{Window, low_pass}};
///
/// let taps: Array<f64, _> = low_pass(101, 40.0, 360.0, Window::Hamming)?;
/// assert!((taps.sum() - 1.0).abs() < 1e-14);
/// # Ok::<(), psiray::signal::DesignError>(())
/// ```
///
/// # Errors
/// See [`DesignError`].
pub fn low_pass<T: Element, Len: Extent>(
    taps: Len,
    cutoff: f64,
    sample_rate: f64,
    window: Window,
) -> Result<Array<T, (Len,)>, DesignError>
where
    f64: CastTo<T>,
{
    let (len, nyquist) = (taps.get(), sample_rate / 2.0);
    if len == 0 {
        return Err(DesignError::NoTaps);
    }
    if !(sample_rate > 0.0 && sample_rate.is_finite()) {
        return Err(DesignError::SampleRate(sample_rate));
    }
    if !(cutoff > 0.0 && cutoff < nyquist) {
        return Err(DesignError::Cutoff { cutoff, nyquist });
    }
    let unscaled = Array::from_fn((taps,), |[i]| {
        let angle = PI * cutoff / nyquist * (2 * i).abs_diff(len - 1) as f64 / 2.0;
        window.at(i, len) * if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle }
    });
    let gain: f64 = unscaled.iter().sum();
    if gain.is_nan() || gain.abs() < f64::EPSILON {
        return Err(DesignError::NoGain);
    }
    Ok(Array::from_fn((taps,), |index| (unscaled[index] / gain).cast_to()))
}
