//! Signal processing.
//!
//! | to | write | needs |
//! |---|---|---|
//! | filter | `x.convolve(&h, Mode::Same)`, `x.correlate(&h, Mode::Valid)` | |
//! | filter and decimate | `x.convolve(&h, Mode::Same).step(4)` | |
//! | filter with a long kernel | `x.fft_convolve(&h, Mode::Same)`, `FftFilter` | `fft` |
//! | filter one channel block by block | `StreamingFir` | `alloc` |
//! | design a filter, taper | `low_pass`, `Window` | `alloc` |
//! | transform | `fft()`, `ifft()`, `rfft()`, `irfft(len)` | `fft` |
//! | process radar frames | `radar` | `fft`, `linalg` |
//! | order and label bins | `fftshift()`, `ifftshift()`; `fftfreq`, `rfftfreq` | `alloc` for the last two |
//!
//! The methods come with the prelude and are lazy. Values follow NumPy and SciPy. No axis is
//! assumed: an operand with more axes than the operation needs `along`.
//!
//! # Filtering
//!
//! ```
//! # #[cfg(feature = "fft")] {
//! use psiray::{prelude::*, signal::{FftFilter, Window, low_pass}};
//!
//! let channels = Array::<f32, _>::ones([2, 4800]);
//! let taps: Array<f32, _> = low_pass(255, 4000.0, 48000.0, Window::Kaiser { beta: 8.0 })?;
//!
//! // Only the outputs that `step` keeps are computed.
//! let slow = channels.along(n!(1)).convolve(&taps, Mode::Same).along(n!(1)).step(4).eval();
//!
//! // An `FftFilter` keeps the kernel's spectrum from one call to the next.
//! let filter = FftFilter::new(&taps);
//! let smooth = channels.along(n!(1)).fft_convolve(&filter, Mode::Same).eval();
//! assert!((smooth[[1, 2400]] - slow[[1, 600]]).abs() < 1e-5);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `convolve` takes any numbers, and a kernel of rank 1 or 2. `fft_convolve` takes real or complex
//! `f32` or `f64` and a kernel of rank 1; `FftFilter::matched(&pulse)` makes it correlate. A NaN
//! reaches one result of `convolve` for each tap, but whole blocks of its line by FFT, so neither
//! method ever switches to the other. The zeros beyond the ends take part in the sums, so an
//! infinite tap gives NaN there.
//!
//! # Spectra
//!
//! Forward transforms are unscaled and inverse ones divide by the length, which may be any number.
//! `rfft` keeps `n / 2 + 1` bins. `irfft(len)` wants exactly `len / 2 + 1`, where NumPy would crop
//! or pad. Use a window's `periodic` form before a transform, and its `symmetric` form for a
//! filter.
//!
//! ```
//! # #[cfg(feature = "fft")] {
//! use psiray::{prelude::*, signal::{Window, rfftfreq}};
//!
//! let rate = 8000.0;
//! let x = Array::from_fn([2048], |[i]| (std::f32::consts::TAU * 1000.0 * i as f32 / rate).sin());
//!
//! // A spectrogram: frames of 256 samples, 128 apart.
//! let taper: Array<f32, _> = Window::Hann.periodic(256);
//! let power = (x.windows(256).step(128) * &taper).along(n!(1)).rfft().norm_sqr().eval();
//! let [peak] = power.psi([0]).argmax().unwrap();
//! assert!((rfftfreq(256, 1.0 / rate)[[peak]] - 1000.0).abs() < 0.01);
//!
//! // A tuple of axes transforms in several dimensions.
//! let both = (n!(0), n!(1));
//! let centred = Array::<f32, _>::ones([4, 6]).along(both).fft().along(both).fftshift().eval();
//! assert_eq!(centred[[2, 3]].re, 24.0);
//! # }
//! ```

mod axes;
mod bins;
mod convolve;
#[cfg(feature = "alloc")]
mod design;
#[cfg(feature = "fft")]
mod fft_convolve;
#[cfg(feature = "fft")]
mod fourier;
mod matched;
pub mod mode;
#[cfg(all(feature = "fft", feature = "linalg"))]
pub mod radar;
#[cfg(feature = "fft")]
mod real_fourier;
#[cfg(feature = "fft")]
mod relined;
#[cfg(feature = "alloc")]
mod stream;
#[cfg(feature = "alloc")]
mod window;

pub use axes::AimedAtAxes;
pub use bins::{FftShift, RealLength};
#[cfg(feature = "alloc")]
pub use bins::{fftfreq, rfftfreq};
pub use convolve::Convolve;
#[cfg(feature = "alloc")]
pub use design::{DesignError, low_pass};
#[cfg(feature = "fft")]
pub use fft_convolve::{FftConvolve, FftFilter, FftKernel, FftSample};
#[cfg(feature = "fft")]
pub use fourier::{Fft, FftInput};
pub use mode::Mode;
#[cfg(feature = "fft")]
pub use real_fourier::RealFft;
#[cfg(feature = "alloc")]
pub use stream::StreamingFir;
#[cfg(feature = "alloc")]
pub use window::Window;

use crate::{
    expr::{Assumed, Chosen},
    shape::Axes,
};

/// An axis that is beyond doubt for an operation on `Wanted` axes of an operand of `Rank`.
#[diagnostic::on_unimplemented(
    message = "this operation needs an axis: call `along` first",
    label = "the operand has more axes than it works on",
    note = "`x.along(n!(-1))` chooses the last axis, as NumPy would"
)]
pub trait Unambiguous<Rank, Wanted = Axes<1>> {}

#[diagnostic::do_not_recommend]
impl<Rank, Wanted> Unambiguous<Rank, Wanted> for Chosen {}
#[diagnostic::do_not_recommend]
impl<Rank> Unambiguous<Rank, Rank> for Assumed {}
// Never applies. With one candidate only, the compiler reports unequal ranks and not the message.
#[diagnostic::do_not_recommend]
impl<const N: usize> Unambiguous<Axes<N>, ()> for Assumed {}
