//! Files, and the types and traits of other crates.

#[cfg(feature = "npy")]
pub mod npy;
#[cfg(feature = "npz")]
pub mod npz;
#[cfg(feature = "npy")]
mod replace;
