//! Splits a radar chain between a soft processor and accelerators, and runs the whole system.

#[path = "../common/mod.rs"]
mod common;
mod radar;

use std::{fs, path::PathBuf, process::ExitCode};

use clap::Parser;
use common::Outcome;
use psiray_hdl::{
    Area, Device,
    system::{Goal, Mapping, Prediction, System},
};
use radar::Radar;

/// What is left of an Artix-7 35T beside other work.
const BUDGET: Area = Area { luts: 4000, dsps: 12, ..Device::ARTIX_7_35T.capacity };
const DEADLINE: u64 = 900_000;

/// Splits a radar chain between PicoRV32 and accelerators, and checks all-software, all-hardware
/// and the chosen split in Verilator, through the Python host program
#[derive(Parser)]
struct Options {
    /// The directory for the chosen system and the chart of its schedule
    #[arg(long, value_name = "DIR", default_value = "out/codesign")]
    out: PathBuf,
    /// The most cycles from the echoes' arrival to the last detection
    #[arg(long, value_name = "CYCLES", default_value_t = DEADLINE)]
    deadline: u64,
    /// Simulate all 16 mappings, and check that the choice is the best of them
    #[arg(long)]
    every_mapping: bool,
    /// Also synthesise the chosen system's top level for the Arty A7 in Yosys
    #[arg(long)]
    synthesise: bool,
}

/// Runs a mapping in full, checks its results and its prediction, and returns the timer's cycles.
fn simulate(system: &System, radar: &Radar, prediction: &Prediction) -> Outcome<u64> {
    let measured = system.build(&prediction.mapping)?.simulate()?.run(&radar.workload)?;
    let error = 100.0 * (prediction.cycles as f64 / measured.cycles as f64 - 1.0);
    let verdict = match (fits(prediction.area), prediction.missed()) {
        (true, 0) => "will do",
        (true, _) => "too slow",
        (false, 0) => "too big",
        (false, _) => "too big and too slow",
    };
    let Prediction { mapping, cycles, area, .. } = prediction;
    println!("{mapping:36}{cycles:10}{:10}{error:+7.1}%  {area}: {verdict}", measured.cycles);
    let messages = &measured.outcome.messages;
    if (&messages["hits"], &messages["margins"]) != (&radar.hits, &radar.margins) {
        return Err("the system's results differ from the CPU library's".into());
    } else if error.abs() > 10.0 {
        return Err("the prediction is off by more than 10%".into());
    }
    Ok(measured.cycles)
}

/// The share that an area takes of each resource of the budget.
fn shares(area: Area) -> impl Iterator<Item = f64> {
    area.amounts().into_iter().zip(BUDGET.amounts()).map(|(used, limit)| used.1 / limit.1)
}

fn fits(area: Area) -> bool {
    shares(area).all(|share| share <= 1.0)
}

fn run(options: &Options) -> Outcome {
    let radar = radar::radar();
    let (system, workload) =
        (radar.network.check()?, radar.workload.clone().deadline(options.deadline));
    let estimates = system.estimate()?;
    println!("{estimates}\nbudget       {BUDGET}");
    let chosen = estimates.partition(&workload, &Goal::smallest(BUDGET))?;
    println!("{chosen}");
    let platform = system.build(&chosen.mapping)?;
    if options.synthesise {
        println!("synthesised  {}; not tried on a board", platform.synthesise()?);
    }
    platform.write(&options.out)?;
    fs::write(options.out.join("schedule.svg"), chosen.chart())?;
    println!("wrote the system and schedule.svg to {}\n", options.out.display());

    let tasks = system.tasks();
    let subset = |bits: usize| {
        Mapping::hardware(
            (0..tasks.len()).filter(|task| bits >> task & 1 == 1).map(|task| tasks[task]),
        )
    };
    let mut mappings: Vec<_> = (0..1 << tasks.len()).map(subset).collect();
    if !options.every_mapping {
        mappings = vec![Mapping::software(), subset(usize::MAX), chosen.mapping.clone()];
    }
    println!(
        "{:36}{:>10}{:>10}{:>8}  estimated area",
        "in hardware", "predicted", "simulated", "error"
    );
    let mut feasible = Vec::new();
    for mapping in mappings {
        let prediction = estimates.cosimulate(&mapping, &workload)?;
        if simulate(&system, &radar, &prediction)? <= options.deadline && fits(prediction.area) {
            feasible.push((shares(prediction.area).sum::<f64>(), mapping));
        }
    }
    let hits = radar.hits.iter().flat_map(|hits| &hits.bytes).filter(|&&hit| hit == 1).count();
    println!("Each gave the CPU library's results bit for bit, with {hits} detections.");
    match feasible.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, best)) if best == chosen.mapping => {
            println!("Of those that fit and were in time, the smallest is the chosen one.");
            Ok(())
        }
        Some((_, best)) => Err(format!("it is better to have in hardware: {best}").into()),
        None => Err("in simulation, no mapping fits and is in time".into()),
    }
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
