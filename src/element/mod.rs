//! Element types and the named scalar operations on them.

mod cast;
#[cfg(feature = "fixed")]
mod fixed;
#[cfg(feature = "half")]
mod half;
mod kind;
mod math;
mod monoid;
mod number;
mod op;
pub mod ops;
mod sample;
mod semiring;
pub mod simd;

pub use cast::{CastTo, RoundTo};
pub use kind::{Element, ElementType, Format, Part, Scalar};
#[cfg(feature = "std")]
pub(crate) use math::Out;
pub(crate) use math::two_to;
pub use math::{Analytic, Float, Function, Modulus};
pub use monoid::{Monoid, Order, Starting};
pub use number::{Number, Real};
pub use op::{Binary, Op, Unary};
pub use sample::Sample;
pub use semiring::{FullProduct, MaxPlus, MaxTimes, MinPlus, OrAnd, PlusTimes, Semiring};
