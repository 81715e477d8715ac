//! What a new user tries: run-time lengths that must be refused, absurd schedules and odd trees.

use psiray::prelude::*;
use psiray_hdl::{
    Axis::{Result as Out, Sum},
    Circuit, Data, Design, Overlap, Schedule, Simulation, Simulator, Stream,
};

use crate::{
    circuits::{cycles, matrix, vector},
    schedules::{random_schedule, seeds},
};

type Vector = Array<i32, shape![_]>;

#[track_caller]
fn refusal(design: &Design) -> String {
    design.build().map(drop).expect_err("it cannot be built").to_string()
}

fn memory_bits(circuit: &Circuit) -> usize {
    circuit.core.module.memories.iter().map(|memory| memory.depth * memory.width as usize).sum()
}

/// A design whose samples are all zero, and so show no difference between two trees.
fn of_zeros(least: usize, output: impl Fn(Design, &Vector, usize) -> Design) -> Design {
    Design::new("zeros").length("n", least..=41, |design, n| {
        let x = Vector::zeros([n]);
        output(design.input("x", &x), &x, n)
    })
}

#[test]
fn trees_that_do_not_follow_the_length_are_refused_whatever_the_samples() {
    for design in [
        of_zeros(1, |design, x, n| design.output("y", x * (n / 2) as i32)),
        of_zeros(1, |design, x, n| design.output("y", x.equal(1000 + (n / 2) as i32))),
        of_zeros(1, |design, x, n| design.output("y", x.pick(n / 2))),
        of_zeros(1, |design, x, _| design.output("y", x.convolve(x, Mode::Same))),
        of_zeros(1, |design, x, _| design.output("y", x.pad(0, 8).take(8))),
        of_zeros(1, |design, x, _| design.output("y", x.pad(8, 0).take(-8))),
        of_zeros(1, |design, x, _| design.output("y", x.rotate(1))),
    ] {
        assert!(refusal(&design).starts_with("cannot build `y` for a run-time `n`"));
    }
    let long_enough = of_zeros(8, |design, x, _| design.output("y", x.pad(8, 0).take(-8)));
    let x = vector::<i32>(9, 1);
    let y = long_enough.build().unwrap().expected(&[Data::of(&x)]).unwrap();
    assert_eq!(y, [Data::of(&x.drop(1).eval())]);
}

#[test]
fn sizes_beyond_any_chip_are_refused() {
    let endless = Design::new("endless").length("n", 1..=usize::MAX, |_, _| unreachable!());
    assert!(refusal(&endless).contains("end below 2³²"));

    let x = matrix::<i32>(9, 8192, 1);
    let design = Design::new("huge").input("x", &x);
    let counting = design.clone().output("y", iota(1usize << 59).cast::<i32>());
    assert!(refusal(&counting).contains("steps: make it smaller"));

    let tiles = Schedule::new().tile(Out(0), 8192).tile(Out(1), 8192);
    let product = design.output("y", x.t().inner(&x)).schedule(tiles);
    assert!(refusal(&product).contains("use smaller tiles"));
}

#[test]
fn a_sparse_operand_is_refused_with_a_way_out_that_works() {
    let (a, x) = (Csr::from_triplets([2, 3], [(0, 2, 5), (1, 0, 7)]).unwrap(), array![1, 2, 3]);
    let design = Design::new("sparse").input("x", &x);
    let error = refusal(&design.clone().output("y", a.inner(&x)));
    assert!(error.ends_with("sparse matrix: `eval()` it to a dense array, and declare that"));
    let dense = a.eval();
    let circuit = design.constant("a", &dense).output("y", dense.inner(&x)).build().unwrap();
    assert_eq!(circuit.expected(&circuit.samples).unwrap(), [Data::of(&array![15, 7])]);
}

#[test]
#[ignore = "needs Icarus"]
fn lanes_and_tiles_beyond_an_axis_cover_it() {
    let (a, b) = (matrix::<i32>(3, 4, 1), matrix::<i32>(4, 5, 2));
    let design = Design::new("product").input("a", &a).input("b", &b).output("c", a.inner(&b));
    for schedule in [
        Schedule::new().lanes(Out(1), usize::MAX).tile(Out(0), usize::MAX),
        Schedule::new().tile(Sum(0), usize::MAX).outer_lanes(Sum(0), usize::MAX),
        Schedule::new().outer_lanes(Out(0), usize::MAX).overlap(Overlap::DoubleBuffered),
        Schedule::new().multipliers(usize::MAX),
    ] {
        cycles(&design.clone().schedule(schedule), &[Data::of(&a.inner(&b).eval())]);
    }
}

#[test]
#[ignore = "needs Icarus"]
fn a_decimator_takes_a_sample_every_cycle() {
    let (x, h) = (vector::<i16>(120, 1), vector::<i16>(12, 2));
    let y = x.convolve(&h, Mode::Same).step(3).cast::<i16>();
    let design = Design::new("decimator").input("x", &x).constant("h", &h).output("y", y);
    let design = design.interface(Stream::bits(16));
    let expected = design.model().unwrap().run(&design.samples()).unwrap();
    for multipliers in [12, 4] {
        let design = design.clone().schedule(Schedule::new().multipliers(multipliers));
        assert!(cycles(&design, &expected) <= 120 + 32);
    }
}

#[test]
#[ignore = "needs Icarus"]
fn paths_that_meet_again_in_step_hold_only_their_lag() {
    let design = |rows| {
        let (x, w) = (matrix::<i32>(rows, 8, 1), (&matrix::<i32>(3, 3, 2) % 8).eval());
        let tree = x.convolve(&w, Mode::Same).convolve(&w, Mode::Same) + &x;
        let design = Design::new("residual").input("w", &w).input("x", &x).output("y", tree);
        (design.interface(Stream::bits(32)), Data::of(&tree.eval()))
    };
    let ((short, expected), (long, _)) = (design(48), design(480));
    assert_eq!(memory_bits(&short.build().unwrap()), memory_bits(&long.build().unwrap()));
    assert!(cycles(&short, &[expected]) <= 50 * 10 + 60);
}

#[test]
#[ignore = "needs Icarus"]
fn paths_that_lag_by_any_amount_do_not_deadlock() {
    for seed in seeds(0..4) {
        let mut random = fastrand::Rng::with_seed(seed);
        let [ahead, behind, skipped] = [(); 3].map(|()| random.usize(..7));
        // Rows this long leave no spare room for pipelines, which could hide too small a bound.
        let x = matrix::<i32>(40, 26, seed);
        let delayed = x.along(n!(1)).cumsum().pad(behind, 0).take(40);
        let tree = delayed.cumsum().drop(ahead).pad(0, ahead)
            + x.drop(skipped).pad(0, skipped).along(n!(1)).rev();
        let design = Design::new("lags").input("x", &x).output("y", tree);
        let schedule = random_schedule(&design, &mut random).overlap(Overlap::Streamed);
        let circuit = design.schedule(schedule).build().unwrap();
        let outcome = Simulation::new(&circuit.top, Simulator::Icarus)
            .and_then(|simulation| simulation.run(&circuit.samples));
        assert_eq!(outcome.unwrap().outputs, [Data::of(&tree.eval())], "seed {seed}");
    }
}

#[test]
#[ignore = "needs Icarus"]
fn a_crop_keeps_up_with_its_stream() {
    let x = matrix::<u8>(24, 32, 1);
    let tree = x.slice(4..8).along(n!(1)).slice(3..8);
    let design = Design::new("crop").input("x", &x).output("y", tree).interface(Stream::bits(64));
    assert!(cycles(&design, &[Data::of(&tree.eval())]) <= 24 * 32 / 8 + 20);
}

#[test]
#[ignore = "needs Icarus"]
fn a_window_on_a_padded_image_shares_its_rows() {
    let (x, w) = (matrix::<i32>(12, 64, 1), matrix::<i32>(3, 3, 2));
    let rows = x.pad_with(1, 1, padding::Edge);
    let tree = rows.along(n!(1)).pad_with(1, 1, padding::Reflect).convolve(&w, Mode::Valid);
    let design = Design::new("edges").input("x", &x).constant("w", &w).output("y", tree);
    assert!(memory_bits(&design.build().unwrap()) < 12 * 64 * 32);
    assert!(cycles(&design, &[Data::of(&tree.eval())]) <= 15 * 66 + 40);
}

#[test]
#[ignore = "needs Icarus"]
fn odd_inputs_and_outputs_work_under_odd_names() {
    let (m, unused, one) = (matrix::<i32>(3, 4, 1), vector::<i32>(5, 2), matrix::<i32>(1, 1, 3));
    let (view, scalar) = (m.t().rev().view(), unused.pick(0).eval());
    let design = Design::new("core")
        .input("aclk", &view)
        .input("in0", &unused)
        .input("length", &scalar)
        .input("Length", &one)
        .output("port", view)
        .output("port!", view.kron(&one) * &scalar)
        .output(&"long".repeat(100), iota(7));
    let expected =
        [Data::of(&view), Data::of(&(view.kron(&one) * &scalar).eval()), Data::of(&iota(7).eval())];
    cycles(&design.interface(Stream::bits(32)), &expected);
}
