//! The AXI4-Lite port through which a processor controls a circuit.

mod job;
mod map;
mod registers;

pub(crate) use job::Job;
pub use map::{Argument, Fault, RegisterMap, Window};
pub use registers::{Progress, Registers};
