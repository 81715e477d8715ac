//! Builds the circuit of a [`Plan`](crate::schedule::Plan).
//!
//! A nest starts a point of its loops only when every link that it reads has the data and every
//! link that it writes has room. Nothing can then hold the point up, so pipelines never stall, and
//! their registers need no enable.

mod address;
mod assemble;
mod banks;
mod buffer;
mod counters;
mod datapath;
mod fifo;
mod flow;
mod links;
mod operators;
mod pipeline;
mod ports;
mod totals;
mod window;

pub use assemble::build;
pub use fifo::fifo;
pub(crate) use flow::Flow;
pub use ports::Core;
