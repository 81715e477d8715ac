//! The two passes over memory that a radar frame takes: range and Doppler, then beams.

mod beams;
mod matched;

use num_complex::Complex;

pub use self::{beams::BEAM_TILE, matched::MatchedFilter};

/// Keeps the bounds that the kernels need out of users' code.
pub trait Kernels: Sized {
    /// See [`matched::range_doppler`].
    #[doc(hidden)]
    fn range_doppler(
        filter: &mut MatchedFilter<Self>,
        window: &[Self],
        frame: &[Complex<Self>],
        samples: usize,
        out: &mut [Complex<Self>],
    );

    /// See [`beams::power`].
    #[doc(hidden)]
    fn beam_power(
        tiles: &[Complex<Self>],
        channels: usize,
        cells: &[Complex<Self>],
        out: &mut [Self],
    );
}

// Inline, so that only crates that use the kernels pay for compiling them.
macro_rules! precisions {
    ($($t:ty)*) => {$(
        impl Kernels for $t {
            #[inline]
            fn range_doppler(
                filter: &mut MatchedFilter<Self>,
                window: &[Self],
                frame: &[Complex<Self>],
                samples: usize,
                out: &mut [Complex<Self>],
            ) {
                matched::range_doppler(filter, window, frame, samples, out);
            }

            #[inline]
            fn beam_power(tiles: &[Complex<Self>], channels: usize, cells: &[Complex<Self>], out: &mut [Self]) {
                beams::power(tiles, channels, cells, out);
            }
        }
    )*};
}
precisions!(f32 f64);
