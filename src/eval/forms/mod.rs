//! How each form runs.
//!
//! Loads and scalar operations fuse into their reader's vector loop. `rotate` and `reshape` cut
//! that loop into affine pieces. The rest run loops of their own, a block at a time.

mod cache;
mod chain;
mod diagonal;
mod each;
mod fused;
mod gather;
mod norm;
#[cfg(feature = "std")]
pub(super) mod omega;
mod piecewise;
mod product;
mod reduce;
mod small;
mod sparse;
mod sweep;
mod whole;

pub use each::ReduceEach;
