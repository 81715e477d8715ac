//! Generates a matrix product on a 512-bit stream, sized for a Zynq-7020.

mod common;
mod designs;

use std::process::ExitCode;

use clap::Parser;

/// Generates a matrix product on a 512-bit stream, sized for a Zynq-7020.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    destination: common::Destination,
    /// The rows and columns of each matrix
    #[arg(long, default_value_t = 128)]
    size: usize,
    /// The most multipliers to use
    #[arg(long, default_value_t = 80)]
    multipliers: usize,
}

fn run(options: &Options) -> common::Outcome {
    options.destination.deliver(&designs::matmul(options.size, options.multipliers).build()?)
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
