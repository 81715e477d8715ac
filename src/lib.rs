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
//!
//! # Files and other crates
//!
//! | feature | gives | needs |
//! |---|---|---|
//! | `npy` (default) | `psiray::npy`: NumPy's `.npy` files | `std` |
//! | `npz` | `psiray::npz`: `.npz` archives, stored or compressed | `std` |
//! | `ndarray` | views and owned arrays to and from ndarray 0.17 | `alloc` |
//! | `nalgebra` | views to and from nalgebra 0.35, with constant extents | |
//! | `faer` | views to and from faer 0.24 | `alloc` |
//! | `sprs` | `Csr::try_from` for sprs 0.11's matrices, compressed by rows or by columns | `std` |
//! | `approx` | `AbsDiffEq`, `RelativeEq` and `UlpsEq` of approx 0.5 | `std` for complex elements |
//! | `serde` | `Serialize` for every array, `Deserialize` for `Array` and `Inline` | |
//! | `rand` | `Array::random` and `Inline::random`, with rand 0.10 | |
//! | `quickcheck` | `Arbitrary`, with shrinking, for `Array` and `Inline` | `std` |
//!
//! psiray turns on none of these crates' default features. Choose those in your own `Cargo.toml`.
//!
//! ## Views of other crates' arrays
//!
//! Conversions are `From`, or `TryFrom` where a shape or a stride may not fit. Each has a mutable
//! twin.
//!
//! | crate | from a `View` | to a `View` | owned, in the same allocation |
//! |---|---|---|---|
//! | ndarray | `ArrayView`: any rank, any strides | `ArrayView` | `Array`, both ways, if row-major |
//! | faer | `MatRef`, `ColRef`: any strides | `MatRef`, `ColRef` | |
//! | nalgebra | `MatrixView`, `VectorView`: column-major only | `&Matrix`, `MatrixView`: any strides | `DVector`, both ways |
//!
//! nalgebra has no negative strides, and its products are not safe on columns whose elements lie
//! apart. So give it the transpose of a row-major array (`a.t().view()`), or copy any view with
//! `DMatrix::from` or `SMatrix::from`.
//!
//! ```
//! use psiray::prelude::*;
//!
//! let mut a = array![[1.0, 2.0], [3.0, 4.0]];
//! #[cfg(feature = "ndarray")]
//! ndarray::ArrayViewMut2::from(a.view_mut()).row_mut(0).fill(0.0);
//! #[cfg(feature = "faer")]
//! assert_eq!(faer::MatRef::from(a.view())[(1, 0)], 3.0);
//! #[cfg(feature = "nalgebra")]
//! {
//!     let m = nalgebra::MatrixView2::try_from(a.t().view()).unwrap();
//!     let view: View<f64, shape![2, 2]> = m.into();
//!     assert_eq!(view.t().view(), a);
//! }
//! ```
//!
//! ## serde
//!
//! Every kind of array is `{"shape": [2, 2], "data": [1, 2, 3, 4]}`, in row-major order. Reading
//! checks the shape against the type's rank and constants and against the data, and reserves no
//! memory for it.
//!
//! # Printing
//!
//! `Display` needs no feature and no allocator, and lays numbers out as NumPy does.
//!
//! | format | prints |
//! |---|---|
//! | `{}` | up to 8 decimals, or exponents if the sizes call for them; past 1000 elements, the ends of each axis |
//! | `{:.3}`, `{:.3e}` | exactly 3 decimals, without or with exponents (10¹⁶ and above always has them) |
//! | `{:#}` | every element |
//! | `{:?}` | every digit, and the shape; elided like `{}` |
//!
//! ```
//! use psiray::prelude::*;
//!
//! assert_eq!(array![[1.0, -2.5], [30.0, 0.125]].to_string(), "[[ 1.    -2.5  ]\n [30.     0.125]]");
//! ```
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

    #[doc = include_str!("../docs/translation.md")]
    mod translation {}

    #[doc = include_str!("../docs/numerics.md")]
    mod numerics {}

    #[doc = include_str!("../docs/performance.md")]
    mod performance {}

    #[doc = include_str!("../docs/design.md")]
    mod design {}
}
