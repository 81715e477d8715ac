//! The integration tests, as one binary. Those that need outside tools are ignored by default.

mod buses;
mod formal;
mod circuits;
mod gearboxes;
mod units;
