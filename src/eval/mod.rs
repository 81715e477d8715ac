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

mod block;
mod chain;
mod copy;
mod cover;
mod entry;
pub(crate) mod few;
#[cfg(feature = "fft")]
pub(crate) mod fft;
mod floats;
mod fold;
mod forms;
mod hint;
mod kernel;
pub(crate) mod lines;
mod machine;
mod patch;
mod pieces;
mod pool;
#[cfg(feature = "linalg")]
pub(crate) mod reflect;
mod run;
mod scratch;
mod sparse;
mod threads;
mod tile;
mod write;

pub(crate) use entry::*;
pub use fold::several::Monoids;
pub(crate) use fold::several::{Each, Repeat, for_tuples, sealed::Members};
pub(crate) use fold::{count::count, tally::tally};
#[cfg(feature = "std")]
pub(crate) use forms::omega::watch_reads;
pub(crate) use hint::map_inline;
#[cfg(feature = "std")]
pub(crate) use kernel::reserve_for_fir;
pub use machine::Machine;
pub(crate) use run::Run;
#[cfg(feature = "alloc")]
pub(crate) use write::scatter::scatter;
pub(crate) use {forms::ReduceEach, write::unzip::unzip};
