//! The integration tests, in one binary because linking is slow.

mod display;
#[cfg(feature = "npy")]
mod npy;
#[cfg(feature = "npy")]
mod python;
