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

mod cosim;
mod estimate;
mod firmware;
mod network;
mod partition;
mod platform;
mod soc;

pub use cosim::{Mapping, Outcome, Prediction, Workload};
pub use estimate::{Costs, Estimates, Observation};
pub use network::{Channel, Network, Scheduler, System, Task, Transition};
pub use partition::Goal;
pub use platform::{Board, Measurement, Platform};
pub use soc::hardware_channel;
