//! The generated drivers and cocotbext-axi's bus models against circuits in Icarus Verilog.

use std::process::Command;

use fixed::types::I8F8;
use psiray::prelude::*;
use psiray_hdl::{Design, Dram, Interface, Lite, Stream, Top, tools};

use super::{HERE, STRICT_C, python};

fn product() -> Design {
    let [a, b] =
        [[3, 5], [5, 3]].map(|dims| Array::from_fn(dims, |[i, j]| (3 * i) as f32 - j as f32));
    Design::new("product").input("a", &a).input("b", &b).output("c", a.inner(&b))
}

fn fir() -> Design {
    Design::new("fir").length("n", 3..=21, |design, n| {
        let [x, taps] = [n, 3].map(|n| Array::from_fn([n], |[i]| I8F8::from_num(i) - I8F8::PI));
        design.input("x", &x).input("taps", &taps).output("y", x.convolve(&taps, Mode::Valid))
    })
}

/// Its names mean something else in C, in Python or in a driver.
fn mix() -> Design {
    Design::new("mix").length("int", 1..=75, |design, n| {
        let [a, b] = [7, -2].map(|im| Array::from_fn([n], |[i]| Complex::new(im * i as i16, im)));
        let design = design.input("lambda", &a).input("timeout", &b);
        design.output("base", &a - &b).output("mix_run", a.inner(&b))
    })
}

/// What board.py needs to know.
pub fn description(top: &Top) -> String {
    let streams = |out| top.streams.iter().filter(move |port| port.is_output == out);
    let masters = |out| top.masters.iter().filter(move |port| port.is_output == out);
    let [s_axis, m_axis] = [false, true].map(|out| Vec::from_iter(streams(out).map(|p| &p.prefix)));
    let [reading, writing] =
        [false, true].map(|out| Vec::from_iter(masters(out).map(|p| &p.prefix)));
    let map = top.registers.clone().unwrap_or_default();
    let lengths = top.signature.length.iter().flat_map(|length| [length.least, length.greatest]);
    format!(
        r#"{{"name": {:?}, "s_axis": {s_axis:?}, "m_axis": {m_axis:?}, "reading": {reading:?},
            "writing": {writing:?}, "status": {}, "arguments": {:?}, "windows": {:?}, "lengths": {:?}}}"#,
        top.module.name,
        top.registers.as_ref().map_or(0, |map| map.status()),
        Vec::from_iter(map.arguments.iter().map(|argument| argument.offset)),
        Vec::from_iter(map.windows.iter().map(|window| window.offset)),
        Vec::from_iter(lengths),
    )
}

fn run_scenarios(design: Design, interface: impl Into<Interface>) {
    let circuit = design.interface(interface).build().unwrap();
    let (top, name, directory) =
        (&circuit.top, &circuit.top.module.name, tools::scratch().unwrap());
    circuit.write(&directory).unwrap();
    tools::write_files(directory.path(), &[("circuit.json".into(), description(top))]).unwrap();
    let tool = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        let output = tools::run(command.args(arguments).current_dir(&directory));
        output.unwrap_or_else(|error| panic!("{error}"))
    };
    tool("verilator", &["--lint-only", "-Wall", &format!("{name}.v")]);
    tool("iverilog", &["-g2005", "-o", "tb", &format!("{name}_tb.v"), &format!("{name}.v")]);
    assert!(tool("vvp", &["tb", "+stalls=1"]).starts_with("PASS"));

    let length = if top.signature.length.is_some() { "(length)" } else { "" };
    let defines = [
        format!("-DHEADER=\"{name}_driver.h\""),
        format!("-DRUN={name}_run"),
        format!("-DBUFFER_BYTES={}_BUFFER_BYTES{length}", name.to_uppercase()),
    ];
    let defines = defines.iter().take(if top.streams.is_empty() { 2 } else { 3 });
    let shim = format!("{HERE}/shim.c");
    let mut arguments = vec!["-O2", "-shared", "-fPIC", "-I.", "-o", "driver.so", &shim];
    arguments.extend(STRICT_C.into_iter().chain(defines.map(String::as_str)));
    tool("gcc", &arguments);
    println!("{}", python("scenarios.py", directory.path()));
}

#[test]
#[ignore = "needs cocotb, Icarus Verilog, Verilator and GCC"]
fn two_arrays_on_one_stream() {
    run_scenarios(product(), Stream::bits(64));
}

#[test]
#[ignore = "needs cocotb, Icarus Verilog, Verilator and GCC"]
fn a_stream_with_an_array_in_registers() {
    run_scenarios(fir(), Stream::bits(32).in_registers("taps"));
}

#[test]
#[ignore = "needs cocotb, Icarus Verilog, Verilator and GCC"]
fn two_streams_each_way() {
    run_scenarios(mix(), Stream::bits(128));
}

#[test]
#[ignore = "needs cocotb, Icarus Verilog, Verilator and GCC"]
fn arrays_behind_axi4_lite() {
    run_scenarios(fir(), Lite);
}

#[test]
#[ignore = "needs cocotb, Icarus Verilog, Verilator and GCC"]
fn arrays_in_memory() {
    run_scenarios(mix(), Dram::bits(64).tile(16).latency(4).address_bits(40));
}
