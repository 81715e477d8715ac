//! A design as loops over real scalars.

mod data;
mod scalar;
mod signature;

pub use data::{Data, bytes_of, parts_of};
pub use scalar::{Primitive, Rounding, Subnormals, Type};
pub use signature::{Length, Parameter, Signature};
