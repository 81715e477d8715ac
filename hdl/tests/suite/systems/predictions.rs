//! Co-simulation and partitioning, and the estimates against full simulation.

#[path = "../../../examples/codesign_calibrate/systems.rs"]
#[expect(dead_code, reason = "only the designs that took no part in the calibration are used")]
mod calibration;

use std::sync::LazyLock;

use psiray::prelude::*;
use psiray_hdl::{
    Area, Design, Schedule,
    system::{Channel, Estimates, Goal, Mapping, Network, Prediction, Scheduler, Workload},
};

use super::{sending, stage};

const PLENTY: Area = Area { luts: 50_000, flip_flops: 100_000, dsps: 200, block_rams: 100.0 };

fn square(n: usize) -> Array<i32, shape![_, _]> {
    Array::from_fn([n, n], |[i, j]| (i * j) as i32)
}

/// Two products that have nothing to do with each other, the second one larger.
fn products() -> Network {
    [("small", 8), ("large", 16)].iter().fold(Network::new("products"), |network, &(name, n)| {
        let x = square(n);
        let design = Design::new(name).input(name, &x).output(&format!("{name}_out"), x.inner(&x));
        network.task(design.schedule(Schedule::new().multipliers(1)))
    })
}

static PRODUCTS: LazyLock<Estimates> =
    LazyLock::new(|| products().check().unwrap().estimate().unwrap());

fn both() -> Workload {
    Workload::new().send("small", &square(8)).send("large", &square(16))
}

fn predict(hardware: &[&str], workload: &Workload) -> Prediction {
    PRODUCTS.cosimulate(&Mapping::hardware(hardware.iter().copied()), workload).unwrap()
}

#[test]
#[ignore = "needs the RISC-V compiler"]
fn software_takes_turns_and_hardware_runs_beside_it() {
    let alone =
        [("small", 8), ("large", 16)].map(|(name, n)| Workload::new().send(name, &square(n)));
    let apart = |hardware| alone.iter().map(|work| predict(hardware, work).cycles).sum::<u64>();
    let software = predict(&[], &both());
    assert!(software.cycles.abs_diff(apart(&[])) < 500);
    assert_eq!(software.utilisation(), [("processor", 1.0)]);
    // The small product's 512 cycles in hardware hide behind the large one's time in software.
    assert!(predict(&["small"], &both()).cycles + 512 < apart(&["small"]));

    let waiting = predict(&["large"], &alone[1]);
    let [(_, processor), ("large", accelerator)] = waiting.utilisation()[..] else { panic!() };
    assert!((4096.0..5000.0).contains(&(accelerator * waiting.cycles as f64)));
    assert!((processor + accelerator - 1.0).abs() < 0.05);
}

#[test]
#[ignore = "needs the RISC-V compiler"]
fn a_source_that_is_too_fast_misses_deadlines_or_is_overwritten() {
    let frames = |count| (0..count).fold(Workload::new(), |work, _| work.send("small", &square(8)));
    let once = predict(&[], &frames(1)).cycles;
    let paced = |period| frames(6).every(period).deadline(2 * once + once / 4);
    let slow = predict(&[], &paced(2 * once));
    assert_eq!((slow.missed(), slow.latencies().len()), (0, 6));
    assert!((slow.utilisation()[0].1 - 6.0 / 11.0).abs() < 0.02);
    // The latencies are 1, 1.5, 2, 2.5, 3 and 3.5 times that of one frame.
    let fast = predict(&[], &paced(once / 2));
    assert_eq!(fast.missed(), 3);
    let chart = fast.chart();
    assert_eq!(chart.matches("#0072b2").count(), 6 + 1, "a bar for each frame, and the legend");
    assert_eq!(chart.matches("#d55e00").count(), 3 + 1);

    // Two more come during the first frame, and three during the next: one of each is kept.
    let newest = products().channel("small", Channel::holding(1).overwriting()).check().unwrap();
    let lossy =
        newest.estimate().unwrap().cosimulate(&Mapping::software(), &paced(once * 7 / 20)).unwrap();
    assert_eq!((lossy.missed(), lossy.outcome.overwritten["small"]), (0, 3));
}

#[test]
#[ignore = "needs the RISC-V compiler"]
fn the_partitioner_meets_its_goal_or_names_what_binds() {
    let [none, large, all] =
        [&[][..], &["large"], &["small", "large"]].map(|it| predict(it, &both()));
    let choose = |deadline, goal: Goal| {
        let chosen = PRODUCTS.partition(&both().deadline(deadline), &goal);
        chosen.map_or_else(|error| error.to_string(), |best| best.mapping.to_string())
    };
    let (smallest, ever) = (|| Goal::smallest(PLENTY), u64::MAX);
    assert_eq!(choose(none.latency(), smallest()), "none");
    assert_eq!(choose(large.latency(), smallest()), "large");
    assert_eq!(choose(ever, smallest().in_hardware("small")), "small");
    assert_eq!(choose(ever, Goal::fastest(PLENTY)), "large, small");
    assert_eq!(choose(ever, Goal::fastest(PLENTY).in_software("large")), "small");
    assert_eq!(choose(ever, Goal::fastest(large.area)), "large");

    let few_luts = Goal::fastest(Area { luts: none.area.luts - 1, ..PLENTY });
    let cases = [
        (
            choose(all.latency() - 1, smallest()),
            "binds: even the fastest mapping (in hardware: large, small)",
        ),
        (
            choose(ever, few_luts),
            "the budget binds: even the nearest mapping (in hardware: none) needs",
        ),
        (
            choose(all.latency(), Goal::smallest(large.area)),
            "the fastest that fits (in hardware: large)",
        ),
        (
            choose(ever, smallest().in_hardware("lost")),
            "there is no task `lost`, only small, large",
        ),
        (
            choose(ever, smallest().in_hardware("small").in_software("small")),
            "pinned to both sides",
        ),
    ];
    cases.iter().for_each(|(error, expected)| assert!(error.contains(expected), "{error}"));
}

#[test]
#[ignore = "needs the RISC-V compiler"]
fn among_many_tasks_the_partitioner_finds_the_costly_ones() {
    let names: Vec<_> =
        (0..10).map(|n| [format!("t{n}"), format!("x{n}"), format!("x{}", n + 1)]).collect();
    let network = names
        .iter()
        .fold(products(), |network, [name, from, to]| network.task(stage(name, &[from], &[to])));
    let estimates =
        network.scheduler(Scheduler::FixedPriority).check().unwrap().estimate().unwrap();
    let workload = sending(both(), "x0", &[1]);
    let wanted = estimates.cosimulate(&Mapping::hardware(["small", "large"]), &workload).unwrap();
    let chosen = estimates.partition(&workload.deadline(wanted.latency()), &Goal::smallest(PLENTY));
    assert_eq!(chosen.unwrap().mapping, wanted.mapping);
}

#[test]
#[ignore = "needs the RISC-V compiler"]
fn a_task_that_the_processor_cannot_run_becomes_hardware() {
    let x = Array::from_fn([4], |[i]| (i as i128) << 100);
    let wide = Design::new("wide").input("x", &x).output("y", &x + x.rev());
    let estimates = Network::new("n").task(wide).check().unwrap().estimate().unwrap();
    let workload = Workload::new().send("x", &x);
    let chosen = estimates.partition(&workload, &Goal::smallest(PLENTY)).unwrap();
    assert_eq!(chosen.mapping, Mapping::hardware(["wide"]));
    let error = estimates.cosimulate(&Mapping::software(), &workload).unwrap_err().to_string();
    assert!(
        error.starts_with("`wide` cannot be software: this design has integers of over 64"),
        "{error}"
    );
}

#[test]
#[ignore = "needs Verilator, the RISC-V compiler and Python"]
fn estimates_hold_on_designs_that_did_not_calibrate_them() {
    let case = calibration::held_out();
    let measured = case.measure().unwrap();
    for ((name, workload), &cycles) in case.runs.iter().zip(&measured.cycles) {
        let predicted = measured.estimates.cosimulate(&case.mapping, workload).unwrap();
        assert!(
            predicted.cycles.abs_diff(cycles) * 10 <= cycles,
            "{name}: {} of {cycles}",
            predicted.cycles
        );
        assert!(predicted.ram_bytes.abs_diff(measured.ram_bytes) * 10 <= measured.ram_bytes);
    }
}
