//! Builds the circuit of a scheduled design.

mod ports;

pub use ports::{Chunks, Core, Feed};
