//! The files of the circuit: lint, the testbench, and both drivers on a simulated instance.

use std::{path::Path, process::Command};

use psiray::prelude::*;
use psiray_hdl::{
    Design,
    ipophp::{Ipophp, Kind},
    tools,
};

use super::{design, jobs};
use crate::buses::{STRICT_C, drivers::description, python};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/ipophp");

fn run(directory: &Path, line: &str, more: &[&str]) -> String {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    let output = tools::run(command.args(words).args(more).current_dir(directory));
    output.unwrap_or_else(|error| panic!("{error}"))
}

#[test]
#[ignore = "needs Verilator"]
fn every_variant_passes_lint() {
    let general = [
        Ipophp::new::<f32>("x"),
        Ipophp::new::<f64>("x").lanes(1).flush_to_zero(),
        Ipophp::new::<u8>("x").lanes(32).memory(16).results(64),
        Ipophp::new::<i64>("x").lanes(2).memory(1 << 16).results(16),
    ];
    let special = Kind::ALL.map(|kind| Ipophp::new::<i16>("x").only(kind));
    let directory = tools::scratch().unwrap();
    for ipophp in general.into_iter().chain(special) {
        let verilog = ipophp.build().unwrap().top.module.verilog();
        tools::write_files(directory.path(), &[("x.v".into(), verilog)]).unwrap();
        run(directory.path(), "verilator --lint-only -Wall x.v", &[]);
    }
}

#[test]
#[ignore = "needs GCC"]
fn the_jobs_compile_under_the_name_that_the_shared_driver_has() {
    let (a, b) = (array![1, 2], array![3, 4]);
    let (engine, scratch) =
        (Ipophp::new::<i32>("psiray").build().unwrap(), tools::scratch().unwrap());
    engine.write(&scratch, &jobs(&engine, &[design!("dot", a, b => a.inner(&b))])).unwrap();
    assert_eq!(run(scratch.path(), "gcc -fsyntax-only -Werror -Wall psiray_driver.h", &[]), "");
}

#[test]
#[ignore = "needs cocotb, Icarus Verilog and GCC"]
fn the_testbench_and_the_drivers_run_jobs() {
    let [a, b] = [[3, 5], [5, 3]].map(|dims| Array::from_fn(dims, |[i, j]| (3 * i + j) as i16));
    let edges = Array::from_fn([4, 4], |[i, j]| i < j);
    let designs = [
        design!("inner", a, b => a.inner(&b)),
        design!("kron", a, b => a.t().kron(b.rev())),
        design!("sums", a, b => a.along(n!(1)).sum()),
        design!("reach", edges, b => edges.inner_with(OrAnd, &edges)),
    ];
    let engine = Ipophp::new::<i16>("products").lanes(2).memory(16).results(256).build().unwrap();
    let (jobs, scratch) = (jobs(&engine, &designs), tools::scratch().unwrap());
    let twice = engine.write(&scratch, &[jobs[0].clone(), jobs[0].clone()]);
    assert_eq!(twice.unwrap_err().to_string(), "two jobs are called `inner`");
    engine.write(&scratch, &jobs).unwrap();

    let directory = scratch.path();
    let page = tools::read(&directory.join("products.md")).unwrap();
    assert!(page.contains("| 0x1c | `stop0` | the extent of spread loop 0, in 9 bits |"), "{page}");
    run(directory, "iverilog -g2005 -o tb products_tb.v products.v", &[]);
    assert!(run(directory, "vvp tb +stalls=1", &[]).starts_with("PASS"));
    let shim = format!("{HERE}/shim.c");
    run(directory, "gcc -O2 -shared -fPIC -I. -o driver.so", &[&STRICT_C[..], &[&shim]].concat());
    tools::write_files(directory, &[("circuit.json".into(), description(&engine.top))]).unwrap();
    println!("{}", python("ipophp.py", directory));
}
