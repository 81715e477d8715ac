//! Signal processing.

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
