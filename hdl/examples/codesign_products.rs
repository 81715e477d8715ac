//! Runs an inner, an element-wise, an outer and a Kronecker product as firmware and as a peripheral.

mod common;

use std::process::ExitCode;

use clap::Parser;
use common::Outcome;
use psiray::prelude::*;
use psiray_hdl::{
    Data, Design,
    system::{Mapping, Network, Workload},
};

/// Runs z = outer(a @ b, a * b).reshape(4, 4) + kron(a, b) on 2 x 2 matrices of f32 on PicoRV32 in
/// Verilator, as firmware and as a peripheral
#[derive(Parser)]
struct Options {}

fn run() -> Outcome {
    let (a, b) = (array![[1.5f32, -2.0], [3.25, 4.0]], array![[0.5f32, 6.0], [-7.0, 8.75]]);
    let z = a.matmul(&b).outer(&a * &b).reshape([4, 4]) + a.kron(&b);
    let products = Design::new("products").input("a", &a).input("b", &b).output("z", z);
    let system = Network::new("products").task(products).check()?;
    let (workload, estimates) = (Workload::new().send("a", &a).send("b", &b), system.estimate()?);

    println!("{}\n{:12}{:>10}{:>10}", z.eval(), "cycles", "predicted", "timer");
    for (name, mapping) in
        [("firmware", Mapping::software()), ("peripheral", Mapping::hardware(["products"]))]
    {
        let predicted = estimates.cosimulate(&mapping, &workload)?.cycles;
        let measured = system.build(&mapping)?.simulate()?.run(&workload)?;
        println!("{name:12}{predicted:10}{:10}", measured.cycles);
        if measured.outcome.messages["z"] != [Data::of(&z.eval())] {
            return Err(format!("the {name} differs from the CPU library").into());
        }
    }
    println!("Both gave the CPU library's results bit for bit.");
    Ok(())
}

fn main() -> ExitCode {
    Options::parse();
    common::exit(run())
}
