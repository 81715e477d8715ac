//! Streams and RAM ports around real designs.

use psiray::prelude::*;
use psiray_hdl::{Circuit, Data, Design, Interface, RamPorts, Simulation, Simulator, Stream};

use crate::circuits::lint;

pub fn ramp(length: usize, first: i16) -> Array<i16, shape![_]> {
    Array::from_fn([length], |[i]| first + 7 * i as i16)
}

fn port_names(circuit: &Circuit, ending: &str) -> Vec<String> {
    let ports = circuit.top.module.ports.iter();
    ports.filter_map(|port| port.name.strip_suffix(ending).map(String::from)).collect()
}

/// A filter of any length up to 40, whose taps are an input.
pub fn filter() -> Design {
    Design::new("filter").length("n", 3..=40, |design, n| {
        let (h, x) = (ramp(3, 1), ramp(n, -9));
        design.input("h", &h).input("x", &x).output("y", x.convolve(&h, Mode::Full))
    })
}

/// Inputs for [`filter`], and what the CPU makes of them.
pub fn filter_job(length: usize, tap: i16) -> ([Data; 2], [Data; 1]) {
    let (h, x) = (ramp(3, tap), ramp(length, -100));
    ([Data::of(&h), Data::of(&x)], [Data::of(&x.convolve(&h, Mode::Full).eval())])
}

#[test]
fn fixed_shapes_need_no_ports_but_the_streams() {
    let (a, b) = (Array::<f32, _>::zeros([8, 8]), Array::<f32, _>::zeros([8, 8]));
    let design = Design::new("pair").input("a", &a).input("b", &b).interface(Stream::bits(512));
    let product = design.clone().output("c", a.inner(&b)).build().unwrap();
    let ends = ["tdata", "tkeep", "tlast", "tvalid", "tready"];
    let expected = ["s", "m"].map(|side| ends.map(|end| format!("{side}_axis_{end}")));
    assert_eq!(port_names(&product, ""), expected.concat());
    assert_eq!(product.top.module.combinational_paths(), []);
    assert!(!product.verilog().contains("skid"));

    let in_step = design.output("sum", &a + &b).output("gap", &a - &b).build().unwrap();
    assert_eq!(
        port_names(&in_step, "_tdata"),
        ["s_axis_a", "s_axis_b", "m_axis_sum", "m_axis_gap"]
    );
}

#[test]
fn each_array_of_a_packet_starts_on_a_new_beat() {
    let (a, b) = (ramp(3, 0), ramp(5, 0));
    let design = Design::new("table").input("a", &a).input("b", &b).output("c", a.outer(&b));
    let top = design.interface(Stream::bits(32)).build().unwrap().top;
    assert_eq!(top.packet_layout(&top.streams[0], 0), [0, 8, 18]);
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    let refusal = |design: Design, interface: Interface| {
        design.interface(interface).build().map(|_| ()).unwrap_err().to_string()
    };
    let held = |name| Stream::bits(32).in_registers(name).into();
    for (interface, cause) in [
        (Stream::bits(12).into(), "a stream has 8 to 4096 bits, in whole bytes, not 12"),
        (Stream::bits(0).into(), "a stream has 8 to 4096 bits, in whole bytes, not 0"),
        (RamPorts::elements_per_word(0).into(), "a word holds 1 to 1024 elements, not 0"),
        (held("taps"), "there is no input `taps` to keep in registers"),
        (held("x"), "`x` must have a fixed shape and at most 1024 bytes to be kept in registers"),
    ] {
        assert_eq!(refusal(filter(), interface), cause);
    }
    let x = ramp(4, 0);
    assert_eq!(
        refusal(Design::new("twice").input("x", &x).output("y", &x * 2), held("x")),
        "a job starts with a packet, so one input must be streamed"
    );
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn each_job_has_its_own_length_and_taps() {
    let jobs = [(40, 1), (3, 1), (3, 1), (17, 1), (17, -5), (4, 9)];
    let (inputs, expected): (Vec<_>, Vec<_>) =
        jobs.map(|(n, tap)| filter_job(n, tap)).into_iter().unzip();
    for interface in [
        Interface::from(Stream::bits(64).in_registers("h")),
        Stream::bits(24).into(),
        Stream::bits(256).into(),
        RamPorts::default().into(),
        RamPorts::elements_per_word(3).into(),
    ] {
        let circuit = filter().interface(interface.clone()).build().unwrap();
        lint(&circuit);
        let simulation = Simulation::new(&circuit.top, Simulator::Icarus).unwrap();
        for stall_seed in [None, Some(5)] {
            let outcomes = simulation.run_jobs(&inputs, stall_seed).unwrap();
            let outputs: Vec<_> = outcomes.into_iter().map(|outcome| outcome.outputs).collect();
            assert_eq!(outputs, expected, "{interface:?}");
        }
    }
}

#[test]
#[ignore = "needs Icarus"]
fn results_may_be_ready_before_their_inputs() {
    let design = Design::new("ends").length("n", 8..=60, |design, n| {
        let x = ramp(n, 1);
        design.input("x", &x).output("head", x.take(2)).output("padded", x.pad(9, 1))
    });
    let arrays = [60, 8, 33].map(|n| ramp(n, n as i16));
    let streams = [32, 24, 40].map(|bits| Stream::bits(bits).into());
    for interface in streams.into_iter().chain([Interface::default()]) {
        let top = design.clone().interface(interface).build().unwrap().top;
        let simulation = Simulation::new(&top, Simulator::Icarus).unwrap();
        let outcomes = simulation.run_jobs(&arrays.each_ref().map(|x| [Data::of(x)]), Some(2));
        for (x, outcome) in arrays.iter().zip(outcomes.unwrap()) {
            assert_eq!(
                outcome.outputs,
                [Data::of(&x.take(2).eval()), Data::of(&x.pad(9, 1).eval())]
            );
        }
    }
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn jobs_of_one_beat_fill_a_deep_pipeline() {
    let x = array![2.0f32, 3.0];
    let design = Design::new("s_axis_tdata").input("x", &x).output("y", x.sqrt() * 3.0 + 1.0);
    let circuit = design.interface(Stream::bits(64)).build().unwrap();
    lint(&circuit);
    let simulation = Simulation::new(&circuit.top, Simulator::Icarus).unwrap();
    let outcomes = simulation.run_jobs(&[&circuit.samples; 150], None).unwrap();
    assert_eq!(outcomes[149].outputs, [Data::of(&(x.sqrt() * 3.0 + 1.0).eval())]);
    assert_eq!(outcomes[149].cycles - outcomes[0].cycles, 149);
}

#[test]
#[ignore = "needs Icarus"]
fn a_length_out_of_range_gives_no_plausible_result() {
    for (interface, cause) in [
        (Interface::default(), "the job is done, but 32 bytes of y were not written"),
        (Stream::bits(64).into(), "m_axis has tlast 0 and tkeep ff with 8 bytes of job 0 to come"),
    ] {
        let mut top = filter().interface(interface).build().unwrap().top;
        top.signature.length.as_mut().unwrap().least = 1;
        let outcome = Simulation::new(&top, Simulator::Icarus).unwrap().run(&filter_job(2, 1).0);
        assert_eq!(
            outcome.unwrap_err().to_string(),
            format!("the simulation of `filter` failed: {cause}")
        );
    }
}
