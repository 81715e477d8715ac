//! Generates an inner product of run-time length that reads DRAM, and compares its schedules.

mod common;
mod designs;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use psiray::prelude::*;
use psiray_hdl::{Data, Overlap, Simulation, Simulator};

/// Generates an inner product of run-time length that reads DRAM, and compares its schedules in
/// simulation.
#[derive(Parser)]
struct Options {
    /// The directory that gets one directory for each schedule
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// The length of the vectors in the comparison
    #[arg(long, default_value_t = 2000)]
    length: usize,
}

fn run(options: &Options) -> common::Outcome {
    // Small whole numbers have one sum in any order.
    let a = Array::from_fn([options.length], |[i]| (i % 7) as f32 - 3.0);
    let b = Array::from_fn([options.length], |[i]| (i % 5) as f32);
    let (inputs, expected) = ([Data::of(&a), Data::of(&b)], (&a * &b).sum());

    println!("simulated cycles for {} elements\n", options.length);
    println!("| tiles × lanes | sequential | double-buffered | streamed |\n|---|--:|--:|--:|");
    for (tiles, lanes) in [(1, 1), (1, 8), (2, 4)] {
        let mut row = format!("| {tiles} × {lanes} |");
        for overlap in [Overlap::Sequential, Overlap::DoubleBuffered, Overlap::Streamed] {
            let circuit = designs::inner_product(tiles, lanes, overlap).build()?;
            circuit
                .write(options.out.join(format!("{overlap:?}_{tiles}x{lanes}").to_lowercase()))?;
            let outcome = Simulation::new(&circuit.top, Simulator::Icarus)?.run(&inputs)?;
            if outcome.outputs[0].to_vec::<f32>()? != [expected] {
                return Err(
                    format!("{overlap:?} on {tiles} × {lanes} lanes differs from the CPU").into()
                );
            }
            row += &format!(" {} |", outcome.cycles);
        }
        println!("{row}");
    }
    Ok(())
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
