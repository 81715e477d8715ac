//! Fits the soft processor's costs to its simulation, and checks them on other designs.

#[path = "../common/mod.rs"]
mod common;
mod systems;

use std::{fs, path::PathBuf, process::ExitCode};

use clap::Parser;
use common::Outcome;
use psiray_hdl::system::{Costs, Observation};
use systems::{Case, Measured};

/// Fits the cycles of PicoRV32's instructions and of the scheduler to full simulations, and checks
/// them on designs that took no part in that
#[derive(Parser)]
struct Options {
    /// Write the costs to this file; the built-in ones are hdl/src/system/estimate/costs.txt
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
}

fn report(case: &Case, measured: &Measured, costs: &Costs) -> Outcome {
    let estimates = measured.estimates.clone().with_costs(costs.clone());
    let line = |name: &str, predicted: u64, found: u64| {
        let error = 100.0 * (predicted as f64 / found as f64 - 1.0);
        println!("{name:24}{predicted:10}{found:10}{error:+7.1}%");
    };
    let mut ram_bytes = 0;
    for ((name, workload), &cycles) in case.runs.iter().zip(&measured.cycles) {
        let prediction = estimates.cosimulate(&case.mapping, workload)?;
        line(name, prediction.cycles, cycles);
        ram_bytes = prediction.ram_bytes;
    }
    line("(bytes of firmware)", ram_bytes as u64, measured.ram_bytes as u64);
    Ok(())
}

fn run(options: &Options) -> Outcome {
    let cases = systems::training();
    let measured = cases.iter().map(Case::measure).collect::<Result<Vec<_>, _>>()?;
    let mut observations = Vec::new();
    for (case, Measured { estimates, cycles, .. }) in cases.iter().zip(&measured) {
        for ((_, workload), &cycles) in case.runs.iter().zip(cycles) {
            let (mapping, workload) = (case.mapping.clone(), workload.clone());
            observations.push(Observation { estimates, mapping, workload, cycles });
        }
    }
    let costs = Costs::default().calibrate(&observations)?;
    println!("{costs}\n{:24}{:>10}{:>10}", "fitted", "predicted", "simulated");
    cases.iter().zip(&measured).try_for_each(|(case, measured)| report(case, measured, &costs))?;

    println!("\n{:24}{:>10}{:>10}", "held out", "predicted", "simulated");
    let case = systems::held_out();
    report(&case, &case.measure()?, &costs)?;
    Ok(options.write.iter().try_for_each(|path| fs::write(path, costs.to_string()))?)
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
