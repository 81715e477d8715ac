//! Estimates against simulation and Yosys, and the calibration of the area model.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

use fastrand::Rng;
use psiray::prelude::*;
use psiray_hdl::{
    Area, Axis, Circuit, Data, Design, Dram, Lite, Module, Overlap, RamPorts, Schedule, Simulation,
    Simulator, Stream,
    internals::{Builder, tally},
    synthesise,
};

use crate::{
    circuits::{matrix, vector},
    designs,
    schedules::{random_interface, random_schedule, seeds},
    trees,
};

/// Yosys's figures, which are kept under `target` for the next run.
fn synthesised(module: &Module) -> Area {
    let mut hasher = DefaultHasher::new();
    module.verilog().hash(&mut hasher);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("area-{:x}", hasher.finish()));
    let text = fs::read_to_string(&path).unwrap_or_else(|_| {
        let text = synthesise(module, "")
            .unwrap()
            .0
            .amounts()
            .map(|(_, amount)| amount.to_string())
            .join(" ");
        fs::write(&path, &text).unwrap();
        text
    });
    let amounts: Vec<f64> = text.split(' ').map(|word| word.parse().unwrap()).collect();
    Area {
        luts: amounts[0] as usize,
        flip_flops: amounts[1] as usize,
        dsps: amounts[2] as usize,
        block_rams: amounts[3],
    }
}

fn random_circuit(seed: u64) -> Circuit {
    let (design, mut random) = (trees::random(seed).design, Rng::with_seed(seed));
    let schedule = random_schedule(&design, &mut random);
    design.schedule(schedule).interface(random_interface(&mut random)).build().unwrap()
}

fn product<T: psiray::element::Real>(
    a: &Array<T, shape![_, _]>,
    b: &Array<T, shape![_, _]>,
) -> Design {
    Design::new("product").input("a", a).input("b", b).output("c", a.inner(b))
}

fn filter<T: psiray::element::Real>(x: &Array<T, shape![_]>, h: &Array<T, shape![_]>) -> Design {
    Design::new("filter").input("h", h).input("x", x).output("y", x.convolve(h, Mode::Valid))
}

fn lanes(rows: usize, columns: usize) -> Schedule {
    Schedule::new().lanes(Axis::Result(0), rows).lanes(Axis::Result(1), columns)
}

fn built(
    designs: impl IntoIterator<Item = Design>,
    seeds: impl Iterator<Item = u64>,
) -> Vec<Circuit> {
    designs
        .into_iter()
        .map(|design| design.build().unwrap())
        .chain(seeds.map(random_circuit))
        .collect()
}

fn calibration_set() -> Vec<Circuit> {
    let (x, image) = (vector::<f32>(600, 1), matrix::<i32>(48, 50, 1));
    let designs = [
        designs::matmul(16, 4),
        designs::inner_product(2, 2, Overlap::DoubleBuffered),
        designs::fir(256, 16),
        designs::conv2d(16, 64),
        designs::beamformer(32, 8),
        product(&matrix::<i32>(12, 20, 1), &matrix(20, 9, 2)).interface(Lite),
        product(&matrix::<i16>(40, 40, 1), &matrix(40, 40, 2)).interface(Stream::bits(128)),
        filter(&vector::<f32>(100, 1), &vector(3, 2)).interface(Dram::bits(32)),
        filter(&vector::<i16>(2000, 1), &vector(12, 2)).interface(Stream::bits(16)),
        product(&matrix::<i16>(30, 64, 1), &matrix(64, 33, 2))
            .schedule(lanes(3, 4))
            .interface(Stream::bits(64)),
        Design::new("turn").input("x", &image).output("y", image.t() + 1).interface(Dram::bits(64)),
        designs::matmul(24, 6),
        designs::inner_product(1, 4, Overlap::Sequential),
        designs::fir(500, 31).interface(RamPorts::default()),
        designs::conv2d(20, 640),
        designs::beamformer(50, 5).interface(Lite),
        product(&matrix::<i32>(16, 50, 1), &matrix(50, 16, 2))
            .schedule(lanes(2, 2).overlap(Overlap::DoubleBuffered)),
        product(&matrix::<f64>(10, 10, 1), &matrix(10, 10, 2))
            .schedule(lanes(1, 1))
            .interface(Stream::bits(64)),
        filter(&vector::<i32>(300, 1), &vector(40, 2))
            .schedule(Schedule::new().multipliers(4))
            .interface(Stream::bits(32)),
        Design::new("scale")
            .input("x", &x)
            .output("y", (&x / x.along(n!(0)).max()).abs().sqrt())
            .interface(Stream::bits(32)),
        Design::new("totals")
            .input("x", &image)
            .output("y", image.along(n!(0)).cumsum())
            .interface(Stream::bits(64)),
        Design::new("peaks")
            .input("x", &image)
            .output("y", image.along(n!(1)).argmax())
            .interface(Lite),
    ];
    built(designs, (1000..1012).chain(2000..2010))
}

/// Designs of which none is in the calibration set.
fn held_out() -> Vec<Circuit> {
    let (x, image) = (vector::<i32>(700, 1), matrix::<i16>(60, 36, 1));
    let (pair, small) = (matrix::<f32>(40, 2, 1), matrix::<i32>(4, 5, 1));
    let of_x = |name| Design::new(name).input("x", &x);
    let of_image = |name| Design::new(name).input("x", &image);
    let designs = [
        filter(&vector::<i16>(900, 1), &vector(7, 2)).interface(Stream::bits(64)),
        of_image("mirror").output("y", image.rev() - image.along(n!(1)).rotate(5)).interface(Lite),
        designs::matmul(32, 8),
        designs::inner_product(1, 2, Overlap::Streamed),
        designs::fir(300, 9).interface(Dram::bits(32)),
        designs::conv2d(9, 200).interface(Stream::bits(8)),
        designs::beamformer(40, 16),
        product(&matrix::<i16>(64, 20, 1), &matrix(20, 24, 2))
            .schedule(lanes(2, 8))
            .interface(Dram::bits(128)),
        product(&matrix::<i8>(17, 33, 1), &matrix(33, 21, 2))
            .schedule(lanes(3, 3).overlap(Overlap::Sequential)),
        filter(&vector::<f32>(200, 1), &vector(24, 2))
            .schedule(Schedule::new().multipliers(2))
            .interface(Stream::bits(32)),
        of_x("ratio").output("y", x.drop(1) / (x.drop(-1).abs() + 1)).interface(Stream::bits(32)),
        of_x("centre").output("y", &x * 700 - x.along(n!(0)).sum()).interface(Stream::bits(64)),
        of_image("columns")
            .output("least", image.along(n!(0)).min())
            .output("total", image.along(n!(0)).sum()),
        Design::new("lengths")
            .input("x", &pair)
            .output("y", (&pair * &pair).along(n!(1)).sum().sqrt())
            .interface(Stream::bits(64)),
        Design::new("kron").input("x", &small).output("y", small.kron(&small)).interface(Lite),
    ];
    built(designs, 3000..3009)
}

fn simulated_cycles(circuit: &Circuit, inputs: &[Data]) -> u64 {
    Simulation::new(&circuit.top, Simulator::Icarus).unwrap().run(inputs).unwrap().cycles
}

/// Prints a line for each circuit, and counts those whose estimates are all within their bounds.
fn within_bounds(circuits: &[Circuit]) -> usize {
    println!(
        "estimated / measured:\n| design | cycles | LUTs | flip-flops | DSPs | block RAMs |\n|---|--:|--:|--:|--:|--:|"
    );
    let mut count = 0;
    for circuit in circuits {
        let (estimate, name) = (circuit.estimate(), &circuit.top.module.name);
        let cycles = [estimate.cycles, simulated_cycles(circuit, &circuit.samples)]
            .map(|cycles| cycles as f64);
        let amounts =
            estimate.area.amounts().into_iter().zip(synthesised(&circuit.top.module).amounts());
        let pairs: Vec<_> =
            [cycles].into_iter().chain(amounts.map(|(guess, found)| [guess.1, found.1])).collect();
        println!(
            "| {name} | {} |",
            pairs
                .iter()
                .map(|[guess, found]| format!("{guess} / {found}"))
                .collect::<Vec<_>>()
                .join(" | ")
        );
        let mut bounds = pairs.iter().zip([0.01, 0.2, f64::MAX, 0.0, 0.1]);
        count += usize::from(
            bounds.all(|([guess, found], bound)| (guess - found).abs() <= bound * found),
        );
    }
    println!("{count} of {} designs are within every bound", circuits.len());
    count
}

#[test]
#[ignore = "needs Icarus"]
fn estimated_cycles_equal_the_simulated_ones() {
    for seed in seeds(0..40) {
        let circuit = random_circuit(seed);
        assert_eq!(
            circuit.estimate().cycles,
            simulated_cycles(&circuit, &circuit.samples),
            "seed {seed}"
        );
    }
}

#[test]
fn a_register_that_never_leaves_its_reset_value_costs_nothing() {
    let counts = |is_gated: bool| {
        let m = Builder::new("gate", "");
        let (x, never) = (m.input("x", 64), m.register("never", 1).reset_to(0));
        never.set_when(m.input("step", 1) & !never.get(), 0);
        m.output("z", if is_gated { never.get().mux(m.constant(0, 64), x) } else { x });
        tally(&m.finish()).features().to_vec()
    };
    assert_eq!(counts(true), counts(false));
}

#[test]
fn a_length_out_of_range_has_no_estimate() {
    let design = Design::new("double").length("n", 2..=100, |design, n| {
        let x = vector::<i32>(n, 1);
        design.input("x", &x).output("y", &x + &x)
    });
    let circuit = design.interface(Stream::bits(32)).build().unwrap();
    assert_eq!(circuit.cycles_at(100).unwrap(), circuit.cycles_at(2).unwrap() + 98);
    for length in [0, 101] {
        let error = circuit.cycles_at(length).unwrap_err().to_string();
        assert_eq!(error, format!("`n` would be {length}, but it must be from 2 to 100"));
    }
}

#[test]
#[ignore = "needs Icarus and Yosys"]
fn estimates_hold_on_a_few_designs() {
    assert_eq!(within_bounds(&held_out()[..2]), 2);
}

#[test]
#[ignore = "takes minutes"]
fn estimates_hold_on_designs_that_calibration_never_saw() {
    let circuits = held_out();
    assert_eq!(within_bounds(&circuits), circuits.len());
}

#[test]
#[ignore = "takes minutes"]
fn long_jobs_are_estimated_within_a_percent() {
    let long = [Data::of(&vector::<f32>(400_000, 1)), Data::of(&vector::<f32>(400_000, 2))];
    let large = product(&matrix::<i16>(90, 96, 1), &matrix(96, 101, 2)).interface(Stream::bits(64));
    for design in [
        designs::fir(200_000, 4),
        designs::conv2d(400, 500).interface(Stream::bits(8)),
        large.clone().schedule(lanes(2, 2)),
        large.schedule(lanes(1, 3).overlap(Overlap::Sequential)),
        designs::inner_product(1, 2, Overlap::Streamed),
        designs::inner_product(1, 2, Overlap::DoubleBuffered),
        designs::inner_product(1, 2, Overlap::Sequential),
    ] {
        let circuit = design.build().unwrap();
        let inputs =
            if circuit.top.signature.length.is_some() { &long } else { &circuit.samples[..] };
        let (estimated, simulated) =
            (circuit.cycles_at(400_000).unwrap(), circuit.simulate(inputs).unwrap().cycles);
        println!("{}: {estimated} / {simulated}", circuit.top.module.name);
        assert!(estimated.abs_diff(simulated) * 100 <= simulated);
    }
}

/// Fits the weights by least squares on the relative error, each kept near 1 unless the designs
/// speak against it. With `PSIRAY_WEIGHTS`, writes them to that file.
#[test]
#[ignore = "takes minutes"]
fn calibration_fits_its_designs() {
    let shares = |circuit: Circuit| -> Vec<f64> {
        let luts = synthesised(&circuit.top.module).luts as f64;
        tally(&circuit.top.module).features().iter().map(|count| count / luts).collect()
    };
    let rows: Vec<_> = calibration_set().into_iter().map(shares).collect();
    let mut weights = vec![1.0; rows[0].len()];
    let error = |row: &[f64], weights: &[f64]| {
        row.iter().zip(weights).map(|(share, weight)| share * weight).sum::<f64>() - 1.0
    };
    for feature in (0..weights.len()).cycle().take(20_000) {
        let slope: f64 = rows.iter().map(|row| row[feature] * error(row, &weights)).sum();
        let curvature: f64 = rows.iter().map(|row| row[feature].powi(2)).sum();
        let step = (slope + 0.002 * (weights[feature] - 1.0)) / (curvature + 0.002);
        weights[feature] = (weights[feature] - step).max(0.0);
    }
    let errors: Vec<_> = rows.iter().map(|row| (100.0 * error(row, &weights)).round()).collect();
    println!("errors in percent: {errors:?}");
    if let Some(path) = std::env::var_os("PSIRAY_WEIGHTS") {
        fs::write(path, weights.iter().map(|weight| format!("{weight:.3}\n")).collect::<String>())
            .unwrap();
    }
    assert!(errors.iter().all(|error| error.abs() <= 25.0));
}
