//! The integration tests, as one binary. Those that need outside tools are ignored by default.

mod buses;
mod circuits;
mod formal;
mod gearboxes;
mod simulation;
mod streams;
mod units;
mod model;
mod trees;
