//! What comes with a circuit.

mod testbench;

pub use testbench::testbench;
pub(crate) use testbench::{MOST_JOBS, recorder};
