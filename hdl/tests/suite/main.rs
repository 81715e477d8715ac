//! The integration tests, as one binary. Those that need outside tools are ignored by default.

mod buses;
mod circuits;
mod declaring;
mod derivations;
#[path = "../../examples/designs/mod.rs"]
mod designs;
mod estimates;
mod exploration;
mod formal;
mod gearboxes;
mod ipophp;
mod model;
mod optimise;
mod schedules;
mod simulation;
mod software;
mod streams;
mod systems;
mod targets;
mod trees;
mod units;
mod usage;
mod verify;
