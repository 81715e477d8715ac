//! The integration tests, in one binary because linking is slow.

mod display;
mod ecosystem;
#[cfg(feature = "npy")]
mod npy;
#[cfg(feature = "npy")]
mod python;
#[cfg(feature = "fft")]
mod signal;
#[cfg(all(feature = "fft", feature = "npy"))]
mod signal_scipy;
mod omega;
mod products;
