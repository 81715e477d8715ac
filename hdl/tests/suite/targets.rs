//! The examples: that tools accept them, and that they reach their stated speed, area and clock.

use std::{process::Command, sync::LazyLock};

use psiray::prelude::*;
use psiray_hdl::{
    Area, Axis, Circuit, Data, Design, Device, Schedule, Simulation, Simulator, Stream, clock_rate,
    synthesise, tools,
};

use crate::{
    circuits::{lint, matrix, vector},
    designs,
};

/// What the `matmul` example writes.
static LARGE_PRODUCT: LazyLock<Circuit> = LazyLock::new(|| {
    let capacity = Area { dsps: 160, luts: 42_500, ..Device::ZYNQ_7020.capacity };
    designs::product(128).fit(Device { name: "the budget", capacity }).unwrap()
});

fn run(circuit: &Circuit, simulation: psiray_hdl::Result<Simulation>) -> u64 {
    let outcome = simulation.and_then(|simulation| simulation.run(&circuit.samples));
    let outcome = outcome.unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(outcome.outputs, circuit.expected(&circuit.samples).unwrap());
    outcome.cycles
}

#[test]
#[ignore = "needs Icarus, Verilator and Yosys"]
fn the_examples_lint_synthesise_and_agree_in_two_simulators() {
    for design in [
        designs::matmul(8, 2),
        designs::inner_product(2, 1, psiray_hdl::Overlap::DoubleBuffered),
        designs::fir(64, 16),
        designs::conv2d(5, 72),
        designs::beamformer(6, 8),
    ] {
        let circuit = design.build().unwrap();
        lint(&circuit);
        let [icarus, verilator] = [Simulator::Icarus, Simulator::Verilator]
            .map(|tool| run(&circuit, Simulation::new(&circuit.top, tool)));
        assert_eq!(icarus, verilator);
        assert!(synthesise(&circuit.top.module, "").unwrap().0.luts > 0);
    }
}

#[test]
#[ignore = "needs Icarus and Yosys"]
fn a_synthesised_netlist_gives_the_same_bits() {
    let circuit =
        designs::beamformer(3, 4).schedule(Schedule::new().lanes(Axis::Sum(0), 2)).build().unwrap();
    let (area, netlist) = synthesise(&circuit.top.module, "").unwrap();
    assert!(area.dsps >= 8);
    let directory = tools::scratch().unwrap();
    tools::write_files(directory.path(), &[("netlist.v".into(), netlist)]).unwrap();
    let library = "write_file cells.v +/xilinx/cells_sim.v";
    tools::run(Command::new("yosys").args(["-q", "-p", library]).current_dir(&directory)).unwrap();
    let sources = ["netlist.v", "cells.v"].map(|name| directory.path().join(name));
    run(&circuit, Simulation::of_sources(&circuit.top, Simulator::Icarus, &sources));
}

#[test]
#[ignore = "needs Verilator"]
fn the_large_product_equals_the_plain_loop_within_30_000_cycles() {
    let circuit = &*LARGE_PRODUCT;
    lint(circuit);
    let ports: Vec<_> = circuit.top.module.ports.iter().map(|port| &port.name[..8]).collect();
    assert_eq!(ports, [["s_axis_t"; 5], ["m_axis_t"; 5]].concat());

    let plain_loop = |pair: &[Data]| {
        let [a, b] = [0, 1].map(|input| pair[input].to_vec::<f32>().unwrap());
        Data::of(&Array::from_fn([128, 128], |[i, j]| {
            (0..128).fold(0.0f32, |sum, k| sum + a[128 * i + k] * b[128 * k + j])
        }))
    };
    let jobs = [circuit.samples.clone(), circuit.samples.iter().rev().cloned().collect()];
    let outcomes = Simulation::new(&circuit.top, Simulator::Verilator)
        .unwrap()
        .run_jobs(&[&jobs[0], &jobs[1]], None)
        .unwrap();
    for (job, outcome) in jobs.iter().zip(&outcomes) {
        assert_eq!(outcome.outputs[0].first_difference(&plain_loop(job)), None);
    }
    println!("matmul: {} cycles", outcomes[0].cycles);
    assert!(outcomes[0].cycles <= 30_000);
}

#[test]
#[ignore = "needs Yosys"]
fn the_large_product_fits_its_budget() {
    let area = synthesise(&LARGE_PRODUCT.top.module, "").unwrap().0;
    println!("matmul: {area}");
    assert!(
        area.dsps <= 160
            && area.luts <= 42_500
            && area.block_rams <= 140.0
            && area.flip_flops <= 106_400
    );
}

/// The share of the multipliers' cycles that do work, from the last beat in to the last beat out.
/// No product starts before all of `b` has come.
fn busy<T: psiray::element::Real>(design: Design, [rows, depth, columns]: [usize; 3]) -> f64 {
    let circuit = design
        .interface(Stream::bits(512))
        .schedule(Schedule::new().multipliers(64))
        .build()
        .unwrap();
    let simulation = Simulation::new(&circuit.top, Simulator::Verilator).unwrap();
    let cycles = simulation.run(&circuit.samples).unwrap().cycles as usize;
    let loading = ((rows + columns) * depth * size_of::<T>()) / 64;
    let lanes = circuit.plan.nests.iter().max_by_key(|nest| nest.cycles()).unwrap().lanes.len();
    let busy = (rows * depth * columns) as f64 / (lanes * (cycles - loading)) as f64;
    println!("{rows} x {depth} x {columns} on {lanes} lanes: {:.1}% busy", 100.0 * busy);
    busy
}

#[test]
#[ignore = "takes minutes"]
fn multipliers_stay_busy() {
    for (dims, least) in [([64; 3], 0.95), ([65; 3], 0.8), ([100, 71, 83], 0.8)] {
        let (a, b) = (matrix::<i16>(dims[0], dims[1], 1), matrix::<i16>(dims[1], dims[2], 2));
        assert!(
            busy::<i16>(
                Design::new("product").input("a", &a).input("b", &b).output("c", a.inner(&b)),
                dims
            ) >= least
        );
        let (a, b) = (a.cast::<f32>().eval(), b.cast::<f32>().eval());
        assert!(
            busy::<f32>(
                Design::new("product").input("a", &a).input("b", &b).output("c", a.inner(&b)),
                dims
            ) >= least
        );
    }
}

#[test]
#[ignore = "takes minutes"]
fn a_float_lane_and_a_filter_run_at_100_mhz() {
    let (a, b) = (matrix::<f32>(32, 32, 1), matrix::<f32>(32, 32, 2));
    let lane = Design::new("lane").input("a", &a).input("b", &b).output("c", a.inner(&b));
    let (x, h) = (vector::<i16>(4096, 1), vector::<i16>(16, 2));
    let filter =
        Design::new("filter").input("h", &h).input("x", &x).output("y", x.convolve(&h, Mode::Same));
    let rates = [
        ("one f32 lane", lane.schedule(Schedule::new().multipliers(1)).interface(Stream::bits(32))),
        ("16 i16 taps", filter.interface(Stream::bits(16))),
        ("16 constant taps", designs::fir(1024, 16)),
    ]
    .map(|(name, design)| (name, clock_rate(&design.build().unwrap().top.module).unwrap()));
    println!("{rates:?}");
    assert!(rates.iter().all(|&(_, rate)| rate >= 100.0));
}

#[test]
#[ignore = "takes minutes"]
fn a_long_float_sum_does_not_stall() {
    let design = Design::new("total").length("n", 1..=1 << 25, |design, n| {
        let x = Array::<f32, _>::zeros([n]);
        design.input("x", &x).output("y", x.along(n!(0)).sum())
    });
    let circuit = design.interface(Stream::bits(128)).build().unwrap();
    let simulation = Simulation::new(&circuit.top, Simulator::Verilator).unwrap();
    let total = |n: usize, value: f32| {
        let x = Data {
            element: circuit.samples[0].element,
            dims: vec![n],
            bytes: value.to_le_bytes().repeat(n),
        };
        simulation.run(&[x]).unwrap().outputs[0].to_vec::<f32>().unwrap()[0]
    };
    assert_eq!(total(1 << 25, 1.0), 33_554_432.0);
    assert!((f64::from(total(10_000_000, 0.1)) / 1_000_000.015 - 1.0).abs() < 1e-6);
}
