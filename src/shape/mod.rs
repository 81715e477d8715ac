//! Extents, shapes, and the rules that compute a result's shape at compile time.
//!
//! A shape is a tuple of extents, and an extent is a constant or a `usize`. Write the type with
//! [`shape!`](crate::shape!) and a constant value with [`n!`](crate::n!). The traits in
//! [`rules`] compute types only; the same sums are done again on run-time values.

mod axis;
mod error;
mod extent;
mod layout;
mod lifting;
mod lists;
mod numeral;
mod products;
mod ranges;
mod rank;
pub mod rules;
mod tuple;

pub use axis::{After, Axis, AxisSet, First, Followed, HasAxis, InsertAxis, Last, Permutation};
pub use error::ShapeError;
pub(crate) use error::{OrPanic, checked_size};
pub use extent::{Const, Constant, Count, Extent, Large, Negative};
pub use layout::{ColumnMajor, Layout, RowMajor};
pub use lifting::Lifting;
pub use numeral::Numeral;
#[doc(hidden)]
pub use numeral::{Literal, Spelled, has_numeral};
pub use ranges::Ranges;
pub use rank::{Axes, Rank};
pub use tuple::{IntoShape, Shape};

pub(crate) mod sealed {
    pub trait Sealed {}
}
