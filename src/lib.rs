//! Lazy n-dimensional arrays. The compiler reduces each expression to one loop nest over the
//! original data, by the index rules of the Mathematics of Arrays, and that runs with the SIMD
//! instructions of the CPU at hand.
//!
//! ```
//! use psiray::prelude::*;
//!
//! let m = array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
//! let mixed = m.rev() * 2.0 + m.along(n!(1)).rotate(1); // computes nothing
//! assert_eq!(mixed.eval(), array![[10.0, 13.0, 13.0], [7.0, 10.0, 10.0]]);
//! assert_eq!(mixed.along(n!(0)).sum().eval(), array![17.0, 23.0, 23.0]);
//! ```
//!
//! # Where things are
//!
//! Operations are methods of the traits in [`expr`] and [`signal`]. The [`prelude`] brings them
//! into scope for `&array`, views and expressions alike.
//!
//! | to | see |
//! |---|---|
//! | hold elements | [`mod@array`]: on the heap, [`Inline`], or borrowed by [`View`] and [`ViewMut`] |
//! | write shapes and constants | [`shape!`], [`n!`] |
//! | run an expression | [`Evaluate`](expr::Evaluate), [`assign`](ViewMut::assign) |
//! | choose or reorder axes | [`Transpose`](expr::Transpose), which has `along` |
//! | select | [`Slice`](expr::Slice), [`Gather`](expr::Gather) |
//! | rearrange | [`Reshape`](expr::Reshape), [`Join`](expr::Join), [`Rotate`](expr::Rotate), [`Windows`](expr::Windows), [`Broadcast`](expr::Broadcast) |
//! | compute on each element | operators, [`Elementwise`](expr::Elementwise), [`Functions`](expr::Functions) |
//! | reduce | [`Reduce`](expr::Reduce), [`Statistics`](expr::Statistics); on some axes, [`Along`](expr::Along) |
//! | scan and sort | [`Lines`](expr::Lines) |
//! | multiply | [`Products`](expr::Products), [`Contract`](expr::Contract) |
//! | filter and transform | [`signal`] |
//! | write generic functions | [`Operand`](expr::Operand) |
//! | add element types and operations | [`element`] |
//!
//! The package's `docs` directory has a guide, which also lists the features, and tables that
//! translate NumPy, ndarray and APL. With `default-features = false` the crate is `no_std` and
//! needs no allocator.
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
#[allow(clippy::type_complexity, reason = "an operation's result type is its shape rule")]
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
#[cfg(feature = "fixed")]
pub use fixed;
#[cfg(feature = "half")]
pub use half;
#[cfg(feature = "npy")]
pub use interop::npy;
#[cfg(feature = "npz")]
pub use interop::npz;
pub use shape::ShapeError;

/// The manual's Rust snippets, as doctests.
#[cfg(doctest)]
mod manual {
    #[cfg(feature = "std")]
    #[doc = include_str!("../README.md")]
    mod readme {}

    #[cfg(feature = "std")]
    #[doc = include_str!("../docs/guide.md")]
    mod guide {}

    #[cfg(feature = "npy")]
    #[doc = include_str!("../docs/interop.md")]
    mod interop {}

    #[cfg(feature = "fft")]
    #[doc = include_str!("../docs/signals.md")]
    mod signals {}

    #[cfg(feature = "linalg")]
    #[doc = include_str!("../docs/linalg.md")]
    mod linalg {}

    #[cfg(all(feature = "fft", feature = "linalg"))]
    #[doc = include_str!("../docs/radar.md")]
    mod radar {}
}
