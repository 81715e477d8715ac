//! Whole systems in Verilator, through their host program.

use std::{path::Path, process::Command};

use psiray::prelude::*;
use psiray_hdl::{
    Design,
    internals::{Driver, Net},
    system::{Channel, Mapping, Network, Scheduler, Workload, hardware_channel},
    tools,
};

use super::{adder, numbers, sending, stage, trigger};
use crate::formal;

/// Twice `x` plus `z` goes to a trigger. Beside that, `bytes` come back mirrored and rotated.
fn network(scheduler: Scheduler) -> Network {
    let bytes = Array::from_fn([257], |[i]| i as u8);
    Network::new("module */ 1")
        .task(stage("double", &["x"], &["d"]))
        .task(adder("int", ["d", "z"], &["s \"*/"]))
        .task(trigger("s \"*/", "y"))
        .task(Design::new("mirror").input("bytes", &bytes).output("mirrored", bytes.rev()))
        .task(Design::new("turn").input("mirrored", &bytes).output("echo", bytes.rotate(1)))
        .task(stage("latest", &["lossy"], &["kept"]))
        .task(stage("numbered", &["#0"], &["#1"]))
        .channel("lossy", Channel::holding(2).overwriting())
        .channel("mirrored", Channel::holding(1))
        .scheduler(scheduler)
}

const HARDWARE: [&str; 5] = ["double", "int", "trigger", "mirror", "turn"];

#[test]
#[ignore = "needs Verilator, the RISC-V compiler and Python"]
fn firmware_and_accelerators_do_what_the_network_means() {
    let mut workload = sending(Workload::new(), "x", &[1, 5, 1, 1, -9, 2, 6, 3, 50]);
    workload =
        sending(sending(workload, "z", &[1, 1, 0, 5, 0, 0, 0, 1]), "lossy", &[1, 2, 3, 4, 5]);
    workload = sending(workload, "#0", &[7]);
    for first in 0..5 {
        workload = workload.send("bytes", &Array::from_fn([257], |[i]| (first + i) as u8));
    }
    for (scheduler, hardware) in
        [(Scheduler::FixedPriority, &[][..]), (Scheduler::RoundRobin, &HARDWARE)]
    {
        let (system, mapping) =
            (network(scheduler).check().unwrap(), Mapping::hardware(hardware.iter().copied()));
        let platform = system.build(&mapping).unwrap();
        let mut board = platform.simulate().unwrap();
        let measured = board.run(&workload).unwrap();
        assert_eq!(numbers(&measured.outcome, "y"), [102, 109, 116]);
        assert_eq!(measured.outcome, system.run(&workload).unwrap());
        assert_eq!((measured.outcome.overwritten["lossy"], measured.outcome.left["d"]), (3, 1));
        // A reset must clear the states, the state arrays and the message that was left over.
        let mut other_host = platform.connect(board.port()).unwrap();
        assert_eq!(other_host.run(&workload).unwrap(), measured);

        let predicted = system.estimate().unwrap().cosimulate(&mapping, &workload).unwrap().cycles;
        assert!(
            predicted.abs_diff(measured.cycles) * 10 <= measured.cycles,
            "{predicted} of {}",
            measured.cycles
        );
        let stuck = board.run(&sending(Workload::new(), "z", &[1, 2, 3])).unwrap_err().to_string();
        assert!(stuck.contains("`z` stays full with 1 messages unsent"), "{stuck}");

        if hardware.is_empty() {
            let directory = tools::scratch().unwrap();
            platform.write(&directory).unwrap();
            let script =
                Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/systems/noisy_line.py");
            let mut python = tools::python();
            let log = tools::run(
                python.arg(script).arg(board.port()).env("PYTHONPATH", directory.path()),
            );
            assert!(log.unwrap().ends_with("every fault was reported and survived\n"));
        }
    }
}

#[test]
#[ignore = "needs Verilator, Yosys, the RISC-V compiler and Python"]
fn the_board_is_synthesised_and_its_fabric_passes_lint() {
    let network =
        Network::new("pair").task(stage("a", &["x"], &["m"])).task(stage("b", &["m"], &["y"]));
    let mapping = Mapping::hardware(["a", "b"]);
    let system = network.ram_bytes(16 << 10).check().unwrap();
    let (platform, directory) = (system.build(&mapping).unwrap(), tools::scratch().unwrap());
    platform.write(&directory).unwrap();
    let lint = ["--lint-only", "-Wall", "pair_fabric.v"];
    tools::run(Command::new("verilator").args(lint).current_dir(&directory)).unwrap();

    let read = |name| tools::read(&directory.path().join(name)).unwrap();
    let (top, pins) = (read("pair_arty_a7.v"), read("pair_arty_a7.xdc"));
    let ports: Vec<_> = top.lines().filter_map(|line| line.split_once(" wire ")).collect();
    assert_eq!(ports.len(), pins.matches("PACKAGE_PIN").count());
    for (_, port) in ports {
        assert!(pins.contains(&format!("[get_ports {}]", port.trim_end_matches(','))), "{port}");
    }

    let found = platform.synthesise().unwrap();
    let estimated = system.estimate().unwrap().cosimulate(&mapping, &Workload::new()).unwrap().area;
    assert_eq!((estimated.dsps, estimated.block_rams), (found.dsps, found.block_rams));
    assert!(estimated.luts.abs_diff(found.luts) * 5 <= found.luts, "{estimated} for {found}");

    let missing = platform.with_processor(directory.path().join("picorv32.v")).simulate();
    assert!(missing.unwrap_err().to_string().contains("picorv32.v: No such file"));
}

#[test]
#[ignore = "needs the RISC-V compiler"]
fn firmware_that_outgrows_the_ram_is_refused() {
    let network = Network::new("n").task(stage("a", &["x"], &["y"]));
    let system = network.channel("x", Channel::holding(10_000)).check().unwrap();
    let error = system.build(&Mapping::software()).unwrap_err().to_string();
    assert!(error.contains("but the RAM has 65536"), "{error}");
}

#[test]
#[ignore = "needs Yosys"]
fn a_hardware_channel_is_proved_and_a_broken_one_is_not() {
    let mut module = (*hardware_channel(2, 2)).clone();
    assert_eq!(formal::plain(&module, 2, 2).prove(12), Ok(()));
    let port = module.ports.iter().position(|port| port.name == "in_ready").unwrap();
    module.nets.push(Net { width: 1, name: None, driver: Driver::Constant(1) });
    module.ports[port].net = module.nets.len() - 1;
    assert!(formal::plain(&module, 2, 2).prove(12).is_err(), "it takes words when it is full");
}
