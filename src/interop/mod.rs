//! Files, and other crates' traits. Conversions of views need `unsafe`, and are in `array::foreign`.

#[cfg(feature = "approx")]
mod approx;
#[cfg(feature = "npy")]
pub mod npy;
#[cfg(feature = "npz")]
pub mod npz;
#[cfg(feature = "quickcheck")]
mod quickcheck;
#[cfg(feature = "rand")]
mod rand;
#[cfg(feature = "npy")]
mod replace;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "sprs")]
mod sprs;
