//! Owned arrays, inline arrays, and views of memory that someone else owns.
//!
//! # Safety invariants
//!
//! Each `unsafe` block here cites these.
//!
//! - **A1.** Every index inside a view's shape leads, through its strides, to an initialised
//!   element of one allocation that lives as long as the view's lifetime.
//! - **A2.** A mutable view is the only way to its elements, and no two indices share one.
//! - **A3.** An owned array holds exactly as many elements as its shape, in row-major order.
//! - **A4.** A sparse matrix's row starts rise from 0 to its number of entries, and the columns of
//!   each row increase and lie inside its shape.

mod access;
#[cfg(feature = "alloc")]
mod buffer;
mod compressed;
#[cfg(feature = "alloc")]
mod csr;
mod display;
#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
mod foreign;
mod inline;
mod iter;
#[cfg(feature = "alloc")]
mod owned;
mod view;
mod view_mut;

pub use access::Viewable;
pub(crate) use access::for_kinds;
#[cfg(feature = "alloc")]
pub(crate) use buffer::Buffer;
pub(crate) use compressed::Compressed;
#[cfg(feature = "alloc")]
pub use csr::Csr;
#[cfg(feature = "alloc")]
pub(crate) use csr::reserve_rows;
pub use inline::{Fixed, Inline};
pub(crate) use iter::indices;
pub use iter::{Iter, IterMut};
#[cfg(feature = "alloc")]
pub use owned::Array;
pub use view::View;
pub use view_mut::ViewMut;
