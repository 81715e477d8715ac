//! The integration tests, in one binary because linking is slow.

mod display;
mod ecosystem;
#[cfg(feature = "npy")]
mod npy;
mod omega;
mod products;
#[cfg(feature = "npy")]
mod python;
mod several;
#[cfg(feature = "fft")]
mod signal;
#[cfg(all(feature = "fft", feature = "npy"))]
mod signal_scipy;
mod sparse;
mod statistics;
