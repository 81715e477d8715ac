//! Running a normal form on the CPU.
//!
//! # Safety invariants
//!
//! Each `unsafe` block here cites these, or the invariants of `array`.
//!
//! - **E1.** A form is read only at indices inside its extents, where the shape rules keep every
//!   load inside its view.
//! - **E2.** A `Block` is valid, for the rows and columns that it was asked for, while the
//!   scratch space and the operands behind it live. Its elements are initialised once filled.
//! - **E3.** A destination overlaps no operand, and no two of its indices share an element.

pub mod block;
pub mod copy;
#[cfg(feature = "fft")]
pub mod fft;
mod hint;
pub mod kernel;
mod pieces;
pub mod pool;
