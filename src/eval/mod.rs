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
mod fold_rows;
mod forms;
mod hint;
mod kernel;
pub(crate) mod lines;
mod machine;
mod patch;
mod pieces;
mod plain;
mod pool;
mod put_rows;
#[cfg(feature = "linalg")]
pub(crate) mod reflect;
mod run;
mod scratch;
mod several;
mod sparse;
#[cfg(feature = "rayon")]
mod team;
mod threads;
mod tile;
mod unzip;
mod write;

pub(crate) use entry::*;
#[cfg(feature = "std")]
pub(crate) use forms::omega::watch_reads;
pub(crate) use hint::map_inline;
#[cfg(feature = "std")]
pub(crate) use kernel::reserve_for_fir;
pub use machine::Machine;
pub(crate) use run::Run;
pub use several::Monoids;
pub(crate) use several::{Each, Repeat, count, for_tuples, sealed::Members, tally};
pub(crate) use {forms::ReduceEach, unzip::unzip};
