//! Runs every form of a design, and compares them.

mod runner;

pub use runner::Runner;
