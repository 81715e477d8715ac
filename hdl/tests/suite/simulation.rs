//! The testbench and the simulation, on sound circuits and on broken ones.

use std::process::Command;

use psiray::prelude::*;
use psiray_hdl::{Circuit, Data, Design, Dram, Simulation, Simulator, Stream, internals, tools};

use crate::streams::{filter, filter_job, ramp};

fn negation() -> Circuit {
    let x = array![1.5f32, f32::NAN, f32::INFINITY];
    let design = Design::new("negate").input("x", &x).output("y", -&x);
    design.interface(Stream::bits(64)).build().unwrap()
}

/// Builds the testbench by `build`, and returns what the command `run` makes of each expectation.
fn verdicts(build: &str, run: &str, expectations: &[[f32; 3]]) -> Vec<Result<String, String>> {
    let (circuit, directory) = (negation(), tools::scratch().unwrap());
    let shell = |line| tools::run(Command::new("sh").args(["-c", line]).current_dir(&directory));
    circuit.write(&directory).unwrap();
    shell(build).unwrap_or_else(|error| panic!("{error}"));
    let verdict = |expected: &[f32; 3]| {
        let expected = [Data::of(&Array::from_vec([3], expected.to_vec()).unwrap())];
        let files = internals::testbench(&circuit.top, &circuit.samples, &expected).unwrap();
        tools::write_files(directory.path(), &files).unwrap();
        let first =
            |text: &str, word| text.lines().find(|line| line.starts_with(word)).unwrap().into();
        shell(run).map(|log| first(&log, "PASS")).map_err(|error| first(&error.to_string(), "FAIL"))
    };
    expectations.iter().map(verdict).collect()
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn the_testbench_passes_and_fails_alike_in_both_simulators() {
    let (other_nan, low) = (f32::from_bits(0x7f80_0001), f32::NEG_INFINITY);
    let expectations = [[-1.5, other_nan, low], [1.5, f32::NAN, low], [-1.5, f32::NAN, f32::NAN]];
    let icarus = "iverilog -g2005 -o tb negate_tb.v negate.v";
    let found = verdicts(icarus, "vvp tb +stalls=3", &expectations);
    assert!(found[0].is_ok(), "{found:?}");
    assert_eq!(found[1], Err("FAIL: element 0 of y holds bfc00000, not 3fc00000".into()));
    assert_eq!(found[2], Err("FAIL: element 2 of y holds ff800000, not 7fc00000".into()));
    let verilator =
        "verilator --binary -MAKEFLAGS OPT_FAST=-O0 --top-module negate_tb negate_tb.v negate.v";
    assert_eq!(verdicts(verilator, "obj_dir/Vnegate_tb +stalls=3", &expectations), found);
}

#[test]
fn a_testbench_needs_outputs_of_the_right_shape() {
    let Circuit { top, samples, .. } = negation();
    let error = internals::testbench(&top, &samples, &[Data::of(&array![1.0f32])]).unwrap_err();
    assert!(error.to_string().starts_with("the expected outputs differ from those of `negate`"));
}

#[test]
#[ignore = "needs Icarus"]
fn a_circuit_that_misbehaves_is_an_error() {
    let (circuit, directory) = (negation(), tools::scratch().unwrap());
    for (port, value, cause) in [
        ("m_axis_tvalid", "1'b0", "the design hangs"),
        ("s_axis_tready", "1'bx", "s_axis_tready has unknown bits"),
        ("m_axis_tdata", "{1'bx, 63'd0}", "a beat of m_axis has unknown bits"),
        ("m_axis_tdata", "{64{m_axis_tready}}", "m_axis changed a beat that was waiting"),
        ("m_axis_tlast", "1'b0", "m_axis has tlast 0 and tkeep 0f with 4 bytes of job 0 to come"),
        ("m_axis_tkeep", "8'hff", "m_axis has tlast 1 and tkeep ff with 4 bytes of job 0 to come"),
    ] {
        let line = format!("assign {port} =");
        let verilog = circuit.verilog().replace(&line, &format!("{line} {value}; //"));
        tools::write_files(directory.path(), &[("broken.v".into(), verilog)]).unwrap();
        let sources = [directory.path().join("broken.v")];
        let simulation = Simulation::of_sources(&circuit.top, Simulator::Icarus, &sources).unwrap();
        let error = simulation.run_jobs(&[&circuit.samples; 20], Some(1)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs Icarus"]
fn one_array_may_begin_with_the_name_of_another() {
    let x = array![1, 2];
    let design = Design::new("names").input("y_beat", &x).output("y", x.rev());
    let circuit = design.interface(Dram::bits(32)).build().unwrap();
    let outcome = Simulation::new(&circuit.top, Simulator::Icarus).unwrap().run(&circuit.samples);
    assert_eq!(outcome.unwrap().outputs, [Data::of(&array![2, 1])]);
}

#[test]
#[ignore = "needs Icarus"]
fn wrong_inputs_are_refused_before_a_run() {
    let simulation = Simulation::new(&negation().top, Simulator::Icarus).unwrap();
    let error = simulation.run(&[Data::of(&ramp(3, 0))]).unwrap_err().to_string();
    assert!(error.starts_with("`x` must be f32 of shape [3], but is i16"), "{error}");
    let error = simulation.run_jobs(&[] as &[&[Data]], None).unwrap_err();
    assert_eq!(error.to_string(), "a run has 1 to 65536 jobs, not 0");
}

#[test]
#[ignore = "needs Icarus, Verilator and Yosys"]
fn both_simulators_and_a_synthesised_netlist_agree_to_the_cycle() {
    let circuit = filter().interface(Stream::bits(32).in_registers("h")).build().unwrap();
    let directory = tools::scratch().unwrap();
    circuit.write(&directory).unwrap();
    let script = "read_verilog filter.v; synth_xilinx -family xc7 -noiopad -top filter; \
                  write_verilog -noattr netlist.v; write_file cells.v +/xilinx/cells_sim.v";
    tools::run(Command::new("yosys").args(["-q", "-p", script]).current_dir(&directory)).unwrap();
    let netlist = ["netlist.v", "cells.v"].map(|name| directory.path().join(name));

    let (inputs, expected): (Vec<_>, Vec<_>) =
        [filter_job(9, 2), filter_job(4, -3)].into_iter().unzip();
    let [icarus, verilator, synthesised] = [
        Simulation::new(&circuit.top, Simulator::Icarus),
        Simulation::new(&circuit.top, Simulator::Verilator),
        Simulation::of_sources(&circuit.top, Simulator::Icarus, &netlist),
    ]
    .map(|built| built.and_then(|built| built.run_jobs(&inputs, Some(7))).unwrap());
    assert!(icarus.iter().map(|outcome| &outcome.outputs).eq(&expected));
    assert_eq!(verilator, icarus);
    assert_eq!(synthesised, icarus);
}
