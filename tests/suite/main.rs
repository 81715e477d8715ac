//! The integration tests, in one binary because linking is slow.

#[cfg(feature = "fft")]
mod compile_errors;
mod conveniences;
#[cfg(feature = "rayon")]
mod determinism;
mod display;
mod ecosystem;
mod elements;
mod errors;
mod faults;
mod generic;
mod grids;
#[cfg(feature = "linalg")]
mod linalg;
mod lines;
mod loops;
#[cfg(feature = "npy")]
mod npy;
mod omega;
mod paths;
mod products;
#[cfg(feature = "npy")]
mod python;
#[cfg(all(feature = "fft", feature = "linalg"))]
mod radar;
mod several;
#[cfg(feature = "fft")]
mod signal;
#[cfg(all(feature = "fft", feature = "npy"))]
mod signal_scipy;
mod sparse;
mod stages;
mod statistics;
mod work;
