//! Generates a fixed-point low-pass filter that takes a sample in every cycle.

mod common;
mod designs;

use std::process::ExitCode;

use clap::Parser;

/// Generates a fixed-point low-pass filter that takes a sample in every cycle.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    destination: common::Destination,
    /// The samples in a block
    #[arg(long, default_value_t = 1024)]
    samples: usize,
    /// The length of the filter
    #[arg(long, default_value_t = 16)]
    taps: usize,
}

fn run(options: &Options) -> common::Outcome {
    options.destination.deliver(&designs::fir(options.samples, options.taps).build()?)
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
