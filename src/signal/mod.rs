//! Signal processing.

mod convolve;
#[cfg(feature = "fft")]
mod fourier;
pub mod mode;

pub use convolve::Convolve;
#[cfg(feature = "fft")]
pub use fourier::{Fft, FftInput};
pub use mode::Mode;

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
