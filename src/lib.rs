//! Zero-cost lazy arrays.
#![no_std]
#![deny(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

pub mod shape;
pub mod element;
#[allow(unsafe_code)]
pub mod array;
pub mod form;
#[allow(unsafe_code)]
pub mod eval;
