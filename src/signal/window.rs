//! Window functions.

use core::f64::consts::TAU;

use crate::{
    Array,
    element::{CastTo, Element},
    shape::Extent,
};

/// A taper, as `scipy.signal.windows` defines it.
///
/// ```
/// use psiray::{prelude::*, signal::Window};
///
/// let taper: Array<f32, shape![5]> = Window::Hann.symmetric(n!(5));
/// assert_eq!(taper, array![0.0, 0.5, 1.0, 0.5, 0.0]);
/// assert_eq!(Window::Hann.periodic::<f32, _>(4), array![0.0, 0.5, 1.0, 0.5]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Window {
    /// All ones: SciPy's `boxcar`.
    Rectangular,
    /// A triangle that ends in zeros.
    Bartlett,
    /// A raised cosine that ends in zeros. Its highest sidelobe is at -31 dB.
    Hann,
    /// A raised cosine that ends in 0.08, with sidelobes at -42 dB.
    Hamming,
    /// Three cosine terms, with sidelobes at -58 dB.
    Blackman,
    /// Four cosine terms, with sidelobes at -92 dB.
    BlackmanHarris,
    /// Four cosine terms, with sidelobes at -98 dB.
    Nuttall,
    /// Five cosine terms, which show a tone's amplitude wherever it falls between bins.
    FlatTop,
    /// A Bessel taper.
    Kaiser {
        /// 0 is rectangular; larger values trade a wider main lobe for lower sidelobes.
        beta: f64,
    },
    /// Ones between two half cosines.
    Tukey {
        /// The share that is tapered: 0 or less is rectangular, and 1 or more is Hann.
        alpha: f64,
    },
    /// A bell curve.
    Gaussian {
        /// The standard deviation, in samples.
        sigma: f64,
    },
}

impl Window {
    /// `len` points whose two ends are equal, for designing filters and tapering antennas.
    #[must_use]
    pub fn symmetric<T: Element, Len: Extent>(self, len: Len) -> Array<T, (Len,)>
    where
        f64: CastTo<T>,
    {
        Array::from_fn((len,), |[i]| self.at(i, len.get()).cast_to())
    }

    /// The first `len` points of a symmetric window of `len + 1`, for spectral analysis.
    #[must_use]
    pub fn periodic<T: Element, Len: Extent>(self, len: Len) -> Array<T, (Len,)>
    where
        f64: CastTo<T>,
    {
        // A single point is 1, and not the end of a window of two.
        let whole = len.get().saturating_add(usize::from(len.get() > 1));
        Array::from_fn((len,), |[i]| self.at(i, whole).cast_to())
    }

    /// Point `i` of a symmetric window of `len`.
    pub(super) fn at(self, i: usize, len: usize) -> f64 {
        if len == 1 {
            return 1.0;
        }
        // Both halves use the distance from the middle, and so mirror each other exactly.
        let samples = (2 * i).abs_diff(len - 1) as f64 / 2.0;
        let distance = 2.0 * samples / (len - 1) as f64;
        let cosines = |weights: &[f64]| {
            let term = |(k, weight)| weight * libm::cos(TAU / 2.0 * k as f64 * distance);
            weights.iter().enumerate().map(term).sum()
        };
        match self {
            Self::Rectangular => 1.0,
            Self::Bartlett => 1.0 - distance,
            Self::Hann => cosines(&[0.5, 0.5]),
            Self::Hamming => cosines(&[0.54, 0.46]),
            Self::Blackman => cosines(&[0.42, 0.5, 0.08]),
            Self::BlackmanHarris => cosines(&[0.35875, 0.48829, 0.14128, 0.01168]),
            Self::Nuttall => cosines(&[0.3635819, 0.4891775, 0.1365995, 0.0106411]),
            Self::FlatTop => {
                cosines(&[0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368])
            }
            Self::Kaiser { beta } => {
                let (x, top) = (beta.abs() * libm::sqrt(1.0 - distance * distance), beta.abs());
                scaled_bessel(x) / scaled_bessel(top) * libm::exp(x - top)
            }
            Self::Tukey { alpha } => {
                let alpha = alpha.clamp(0.0, 1.0);
                let beyond = distance - (1.0 - alpha);
                if beyond <= 0.0 { 1.0 } else { 0.5 + 0.5 * libm::cos(TAU / 2.0 * beyond / alpha) }
            }
            Self::Gaussian { .. } if samples == 0.0 => 1.0,
            Self::Gaussian { sigma } => libm::exp(-0.5 * (samples / sigma) * (samples / sigma)),
        }
    }
}

/// `exp(-x) I₀(x)` for `x ≥ 0`, which stays in range where `I₀` does not.
fn scaled_bessel(x: f64) -> f64 {
    /// From here on the asymptotic series reaches full precision before it diverges.
    const ASYMPTOTIC: f64 = 25.0;
    let series = |ratio: &dyn Fn(f64) -> f64| {
        let (mut sum, mut term, mut k) = (1.0, 1.0, 1.0);
        while term > sum * f64::EPSILON / 4.0 {
            term *= ratio(k);
            sum += term;
            k += 1.0;
        }
        sum
    };
    if x < ASYMPTOTIC {
        series(&|k| x * x / (4.0 * k * k)) * libm::exp(-x)
    } else {
        series(&|k| (2.0 * k - 1.0) * (2.0 * k - 1.0) / (8.0 * k * x)) / libm::sqrt(TAU * x)
    }
}
