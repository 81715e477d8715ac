//! Generates a complex fixed-point beamformer.

mod common;
mod designs;

use std::process::ExitCode;

use clap::Parser;

/// Generates a complex fixed-point beamformer.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    destination: common::Destination,
    /// The snapshots in a job
    #[arg(long, default_value_t = 256)]
    snapshots: usize,
    /// The sensors in the line
    #[arg(long, default_value_t = 8)]
    sensors: usize,
}

fn run(options: &Options) -> common::Outcome {
    options.destination.deliver(&designs::beamformer(options.snapshots, options.sensors).build()?)
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
