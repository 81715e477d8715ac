//! Generates a fixed-point filter that keeps one sample in several, and computes only those.

mod common;
mod designs;

use std::{num::NonZeroUsize, process::ExitCode};

use clap::Parser;

/// Generates a fixed-point filter that keeps one sample in several, and computes only those.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    destination: common::Destination,
    /// The samples in a block
    #[arg(long, default_value = "1024")]
    samples: NonZeroUsize,
    /// The length of the filter
    #[arg(long, default_value = "32")]
    taps: NonZeroUsize,
    /// The samples that come in for each that goes out
    #[arg(long, default_value = "4")]
    factor: NonZeroUsize,
}

fn run(options: &Options) -> common::Outcome {
    let design =
        designs::decimator(options.samples.get(), options.taps.get(), options.factor.get());
    options.destination.deliver(&design.build()?)
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
