//! Networks of tasks, split between a soft processor and accelerators.
//!
//! | step | call | gives |
//! |---|---|---|
//! | describe | [`Network::check`] | a [`System`] |
//! | run on this computer | [`System::run`] | the reference [`Outcome`] |
//! | estimate | [`System::estimate`] | [`Estimates`] of every task on both sides |
//! | co-simulate | [`Estimates::cosimulate`] | a [`Prediction`] for one [`Mapping`] |
//! | split | [`Estimates::partition`] | the best prediction for a [`Goal`] |
//! | build | [`System::build`] | a [`Platform`]: Verilog, firmware and a host program |
//! | simulate in full | [`Platform::simulate`] | a [`Board`] to run workloads on |

// Each imports only from those before it here: network, soc, firmware, estimate, cosim, and then
// calibrate, partition and platform.
mod calibrate;
mod cosim;
mod estimate;
mod firmware;
mod network;
mod partition;
mod platform;
mod soc;

pub use calibrate::Observation;
pub use cosim::Prediction;
pub use estimate::{Costs, Estimates};
pub use network::{
    Channel, Mapping, Network, Outcome, Scheduler, System, Task, Transition, Workload,
};
pub use partition::Goal;
pub use platform::{Board, Measurement, Platform};
#[doc(hidden)]
pub use soc::hardware_channel;
