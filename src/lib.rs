//! Zero-cost lazy arrays.
#![no_std]
#![deny(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[allow(unsafe_code)]
pub mod array;
pub mod element;
#[allow(unsafe_code)]
mod eval;
pub mod expr;
pub mod form;
mod interop;
#[cfg(feature = "linalg")]
pub mod linalg;
pub mod prelude;
pub mod shape;
pub mod signal;

#[cfg(feature = "alloc")]
pub use array::{Array, Csr};
pub use array::{Inline, View, ViewMut};
pub use eval::Machine;
#[cfg(feature = "npy")]
pub use interop::npy;
#[cfg(feature = "npz")]
pub use interop::npz;
pub use shape::ShapeError;
