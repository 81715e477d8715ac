//! What the examples share.
#![allow(dead_code, reason = "no example uses all of it")]

use std::{
    error::Error,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;
use psiray_hdl::Circuit;

/// What an example returns.
pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Where a design goes, and whether it is run.
#[derive(Args)]
pub struct Destination {
    /// The directory for the Verilog, testbench, drivers and page on ports
    #[arg(long, value_name = "DIR", default_value = "out")]
    pub out: PathBuf,
    /// Also run the design in Verilator, check it and count its cycles
    #[arg(long)]
    pub simulate: bool,
}

/// Runs a circuit on its samples, checks every bit, and returns the cycles.
pub fn checked_cycles(circuit: &Circuit) -> Outcome<u64> {
    let outcome = circuit.simulate(&circuit.samples)?;
    for (found, expected) in outcome.outputs.iter().zip(circuit.expected(&circuit.samples)?) {
        if let Some(position) = found.first_difference(&expected) {
            return Err(format!("the circuit differs from the CPU at element {position}").into());
        }
    }
    Ok(outcome.cycles)
}

/// Writes a circuit's files, and says where.
pub fn write(circuit: &Circuit, directory: &Path) -> Outcome {
    for (language, reason) in circuit.write(directory)? {
        eprintln!("warning: there is no {language}: {reason}");
    }
    println!("wrote {}", directory.join(format!("{}.v", circuit.top.module.name)).display());
    Ok(())
}

impl Destination {
    /// Writes the circuit, and simulates it if that was asked for.
    pub fn deliver(&self, circuit: &Circuit) -> Outcome {
        write(circuit, &self.out)?;
        if self.simulate {
            println!("simulated: {} cycles, and every bit as on the CPU", checked_cycles(circuit)?);
        }
        Ok(())
    }
}

/// Prints an error as its message.
pub fn exit(outcome: Outcome) -> ExitCode {
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
