//! Generates a 3 × 3 image filter with line buffers.

mod common;
mod designs;

use std::process::ExitCode;

use clap::Parser;

/// Generates a 3 × 3 image filter with line buffers.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    destination: common::Destination,
    /// The height of an image
    #[arg(long, default_value_t = 120)]
    rows: usize,
    /// Its width
    #[arg(long, default_value_t = 160)]
    columns: usize,
}

fn run(options: &Options) -> common::Outcome {
    options.destination.deliver(&designs::conv2d(options.rows, options.columns).build()?)
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
