//! Circuits of chosen trees against the CPU, and their cycles.

use std::process::Command;

use psiray::{element::Element, prelude::*};
use psiray_hdl::{
    Axis::{Result as Out, Sum},
    Circuit, Data, Design, Dram, Overlap, Schedule, Simulation, Simulator, Stream,
    internals::Route,
    tools,
};

fn ints<const RANK: usize, T>(dims: [usize; RANK], seed: u64) -> Vec<T>
where
    i64: psiray::element::CastTo<T>,
{
    let mut random = fastrand::Rng::with_seed(seed);
    (0..dims.iter().product())
        .map(|_| psiray::element::CastTo::cast_to(random.i64(-100..100)))
        .collect()
}

pub fn matrix<T: Element>(rows: usize, columns: usize, seed: u64) -> Array<T, shape![_, _]>
where
    i64: psiray::element::CastTo<T>,
{
    Array::from_vec([rows, columns], ints([rows, columns], seed)).unwrap()
}

pub fn vector<T: Element>(length: usize, seed: u64) -> Array<T, shape![_]>
where
    i64: psiray::element::CastTo<T>,
{
    Array::from_vec([length], ints([length], seed)).unwrap()
}

/// Fails unless Verilator finds nothing to warn of.
pub fn lint(circuit: &Circuit) {
    let directory = tools::scratch().unwrap();
    tools::write_files(directory.path(), &[("top.v".into(), circuit.verilog())]).unwrap();
    let mut verilator = Command::new("verilator");
    verilator.args(["--lint-only", "-Wall", "top.v"]).current_dir(directory.path());
    tools::run(&mut verilator).unwrap_or_else(|error| panic!("{error}"));
}

/// Checks one job that nothing stalls and two that are stalled. Returns the first one's cycles.
#[track_caller]
pub fn cycles(design: &Design, expected: &[Data]) -> u64 {
    let circuit = design.build().unwrap_or_else(|error| panic!("{error}"));
    let simulation =
        Simulation::new(&circuit.top, Simulator::Icarus).unwrap_or_else(|error| panic!("{error}"));
    let alone = simulation.run(&circuit.samples).unwrap_or_else(|error| panic!("{error}"));
    let stalled = simulation
        .run_jobs(&[&circuit.samples[..]; 2], Some(1))
        .unwrap_or_else(|error| panic!("{error}"));
    for outputs in stalled
        .iter()
        .chain([&alone])
        .map(|job| &job.outputs)
        .chain([&circuit.expected(&circuit.samples).unwrap()])
    {
        let scalars = |arrays: &[Data]| arrays.iter().map(Data::scalars).collect::<Vec<_>>();
        assert_eq!(scalars(outputs), scalars(expected));
    }
    alone.cycles
}

fn has_buffer(design: &Design) -> bool {
    design.build().unwrap().plan.links.iter().any(|link| matches!(link.route, Route::Buffer(_)))
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn an_elementwise_stream_moves_a_beat_every_cycle() {
    let (a, b) = (matrix::<i32>(30, 7, 1), matrix::<i32>(30, 7, 2));
    let tree = &a * &b + 3;
    let design = Design::new("chain")
        .input("a", &a)
        .input("b", &b)
        .output("y", tree)
        .interface(Stream::bits(64));
    assert!(cycles(&design, &[Data::of(&tree.eval())]) <= 105 + 12);
    assert!(!has_buffer(&design));
    lint(&design.build().unwrap());
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn a_filter_moves_a_beat_every_cycle() {
    let (x, h) = (vector::<i32>(400, 1), vector::<i32>(5, 2));
    let design = Design::new("fir").input("h", &h).input("x", &x).interface(Stream::bits(128));
    for (design, expected) in [
        (design.clone().output("y", x.convolve(&h, Mode::Full)), x.convolve(&h, Mode::Full).eval()),
        (design.clone().output("y", x.convolve(&h, Mode::Same)), x.convolve(&h, Mode::Same).eval()),
        (
            design.clone().output("y", x.convolve(&h, Mode::Valid)),
            x.convolve(&h, Mode::Valid).eval(),
        ),
    ] {
        assert!(cycles(&design, &[Data::of(&expected)]) <= 102 + 20);
        assert!(!has_buffer(&design));
        lint(&design.build().unwrap());
    }
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn an_image_filter_has_line_buffers_and_no_frame_buffer() {
    let (image, kernel) = (matrix::<i32>(12, 40, 1), matrix::<i32>(3, 3, 2));
    let design = Design::new("blur")
        .input("image", &image)
        .constant("kernel", &kernel)
        .interface(Stream::bits(64));
    for (design, expected, beats) in [
        (
            design.clone().output("y", image.convolve(&kernel, Mode::Same)),
            image.convolve(&kernel, Mode::Same).eval(),
            240 + 21,
        ),
        (
            design.clone().output("y", image.convolve(&kernel, Mode::Full)),
            image.convolve(&kernel, Mode::Full).eval(),
            294,
        ),
    ] {
        assert!(cycles(&design, &[Data::of(&expected)]) <= beats + 20);
        let circuit = design.build().unwrap();
        let lines =
            circuit.core.module.memories.iter().filter(|memory| memory.name.ends_with("line"));
        assert_eq!((lines.count(), has_buffer(&design)), (2, false));
        lint(&circuit);
    }
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn products_are_right_on_any_lanes_and_tiles() {
    let (a, b) = (matrix::<i16>(7, 9, 1), matrix::<i16>(9, 10, 2));
    let design = Design::new("product")
        .input("a", &a)
        .input("b", &b)
        .output("c", a.inner(&b))
        .interface(Stream::bits(64));
    for schedule in [
        Schedule::new(),
        Schedule::new().lanes(Out(0), 3).lanes(Out(1), 4),
        Schedule::new().lanes(Sum(0), 4).tile(Out(1), 3).overlap(Overlap::DoubleBuffered),
        Schedule::new()
            .tile(Out(0), 2)
            .outer_lanes(Out(0), 2)
            .tile(Sum(0), 4)
            .outer_lanes(Sum(0), 2)
            .overlap(Overlap::Sequential),
    ] {
        let design = design.clone().schedule(schedule);
        cycles(&design, &[Data::of(&a.inner(&b).eval())]);
        lint(&design.build().unwrap());
    }
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn a_float_product_hides_its_adder_and_may_fold_onto_an_input() {
    let (a, b, c) = (matrix::<f32>(6, 8, 1), matrix::<f32>(8, 16, 2), matrix::<f32>(6, 16, 3));
    let tree = &c + a.inner(&b);
    let design = Design::new("product")
        .input("c", &c)
        .input("a", &a)
        .input("b", &b)
        .output("y", tree)
        .interface(Stream::bits(128));
    let lanes = Schedule::new().lanes(Out(0), 2).lanes(Out(1), 2);
    let adders = [lanes.clone(), lanes.fold_onto()].map(|schedule| {
        let design = design.clone().schedule(schedule);
        assert!(cycles(&design, &[Data::of(&tree.eval())]) <= 6 * 8 * 16 / 4 + 68 + 50);
        let circuit = design.build().unwrap();
        lint(&circuit);
        circuit.core.module.instances.iter().filter(|unit| unit.module.name.contains("add")).count()
    });
    assert_eq!(adders, [8, 4]);
}

#[test]
fn a_sum_of_negative_zeros_is_zero_on_any_lanes() {
    let x = array![-0.0f32, -0.0, -0.0, -0.0];
    for lanes in [1, 2, 4] {
        let design = Design::new("total").input("x", &x).output("y", x.along(n!(0)).sum());
        let circuit = design.schedule(Schedule::new().lanes(Sum(0), lanes)).build().unwrap();
        assert_eq!(circuit.expected(&circuit.samples).unwrap()[0].bytes, [0; 4]);
    }
}

fn dot() -> Design {
    Design::new("dot").length("n", 1..=100_000, |design, n| {
        let (a, b) = (vector::<f32>(n, 1), vector::<f32>(n, 2));
        design.input("a", &a).input("b", &b).output("y", a.inner(&b))
    })
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn an_inner_product_takes_its_length_over_its_lanes_plus_a_constant() {
    let circuit = dot().interface(Dram::bits(128)).build().unwrap();
    lint(&circuit);
    let simulation = Simulation::new(&circuit.top, Simulator::Icarus).unwrap();
    let cycles = [1, 33, 256, 2304].map(|n| {
        let (a, b) = (vector::<f32>(n, 3), vector::<f32>(n, 4));
        let outcome = simulation.run(&[Data::of(&a), Data::of(&b)]).unwrap();
        assert_eq!(outcome.outputs[0].scalars(), Data::of(&a.inner(&b).eval()).scalars(), "{n}");
        outcome.cycles
    });
    assert_eq!(cycles[3] - cycles[2], 2048 / 4);
}

#[test]
#[ignore = "needs Icarus"]
fn overlap_makes_tiles_faster() {
    let (a, b) = (vector::<f32>(301, 1), vector::<f32>(301, 2));
    let tiles = Schedule::new().tile(Sum(0), 64).lanes(Sum(0), 2);
    let [sequential, double, streamed] =
        [Overlap::Sequential, Overlap::DoubleBuffered, Overlap::Streamed].map(|overlap| {
            let design = dot().interface(Stream::bits(64)).schedule(tiles.clone().overlap(overlap));
            cycles(&design, &[Data::of(&a.inner(&b).eval())])
        });
    assert!(sequential > double && double > streamed, "{sequential} {double} {streamed}");
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn paths_that_part_and_meet_again_do_not_deadlock() {
    let x = vector::<i32>(200, 1);
    let tree = &x - x.along(n!(0)).sum() + x.cumsum().rotate(7);
    let design = Design::new("centre")
        .input("x", &x)
        .output("y", tree)
        .output("twice", &x * 2)
        .interface(Stream::bits(64));
    cycles(&design, &[Data::of(&tree.eval()), Data::of(&(&x * 2).eval())]);
    lint(&design.build().unwrap());
}

#[test]
#[ignore = "needs Icarus"]
fn signs_survive_mixed_expressions() {
    let (a, b) = (array![-3i8, -128, -20], array![200u8, 0, 0]);
    let (v, keep) = (array![-7i32, -6, -1, 6], array![false, false, true]);
    let design = Design::new("module")
        .input("wire", &a)
        .input("b */ x", &b)
        .input("v", &v)
        .input("keep", &keep)
        .output("mixed", a.cast::<i16>() * b.cast::<i16>())
        .output("square", a.cast::<i16>() * a.cast::<i16>())
        .output("shifted", &a >> 2)
        .output("chosen", keep.select((&a >> 2).cast::<i16>(), b.cast::<i16>()))
        .output("floor", &v >> 2)
        .output("truncated", &v / 4)
        .output("rounded", (&v + 2) >> 2);
    let expected = [
        Data::of(&array![-600i16, 0, 0]),
        Data::of(&array![9i16, 16384, 400]),
        Data::of(&array![-1i8, -32, -5]),
        Data::of(&array![200i16, 0, -5]),
        Data::of(&array![-2, -2, -1, 1]),
        Data::of(&array![-1, -1, 0, 1]),
        Data::of(&array![-2, -1, 0, 2]),
    ];
    cycles(&design, &expected);
}
