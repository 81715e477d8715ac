//! Generates a matrix product on a 512-bit stream, sized for a Zynq-7020.

mod common;
mod designs;

use std::process::ExitCode;

use clap::Parser;
use psiray_hdl::{Area, Device};

/// Generates a matrix product on a 512-bit stream, sized for a Zynq-7020.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    destination: common::Destination,
    /// The rows and columns of each matrix
    #[arg(long, default_value_t = 128)]
    size: usize,
    /// The most DSP blocks to use
    #[arg(long, default_value_t = 160)]
    dsps: usize,
    /// The most LUTs to use
    #[arg(long, default_value_t = 42_500)]
    luts: usize,
}

fn run(options: &Options) -> common::Outcome {
    let capacity = Area { dsps: options.dsps, luts: options.luts, ..Device::ZYNQ_7020.capacity };
    let circuit = designs::product(options.size).fit(Device { name: "the budget", capacity })?;
    println!("chose {}: {}", circuit.schedule, circuit.estimate());
    options.destination.deliver(&circuit)
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
