//! Compiles psiray's expression trees to Verilog.
#![forbid(unsafe_code)]

mod error;
pub mod model;
mod names;
pub mod netlist;
pub mod rtl;
pub mod tools;
pub mod units;

pub use error::{Error, Result};
pub use model::Data;
