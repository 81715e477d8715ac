//! The one circuit for every product.

mod delivery;
mod designs;

use designs::{Jobs, Sizes, design};
use fastrand::Rng;
use psiray::prelude::*;
use psiray_hdl::{
    Area, Data, Design, Simulator,
    ipophp::{Engine, Ipophp, Job, Kind},
    synthesise,
};

fn jobs(engine: &Engine, designs: &[Design]) -> Vec<Job> {
    designs
        .iter()
        .map(|design| engine.job(design).unwrap_or_else(|error| panic!("{error}")))
        .collect()
}

fn assorted<T: Jobs>(seeds: std::ops::Range<u64>, draw: impl Fn(&mut Rng) -> T) -> Vec<Design> {
    let of_seed = |seed: u64| {
        let mut elements = Rng::with_seed(!seed);
        T::assorted(&mut Rng::with_seed(seed), &mut || draw(&mut elements))
    };
    seeds.flat_map(of_seed).collect()
}

/// Mostly of like size, so that every order of summation rounds differently.
fn any_float(rng: &mut Rng) -> f32 {
    match rng.u8(..) {
        0 => [f32::NAN, f32::INFINITY, f32::NEG_INFINITY][rng.usize(..3)],
        1..10 => [0.0, -0.0, 1e-40, -1e-40][rng.usize(..4)],
        _ => rng.f32() - 0.5,
    }
}

/// Runs the jobs on one instance, and checks every bit and every count of cycles.
fn check_on(engine: &Engine, jobs: &[Job], simulator: Simulator) {
    let outcomes = engine.simulate(jobs, simulator).unwrap_or_else(|error| panic!("{error}"));
    for (job, outcome) in jobs.iter().zip(outcomes) {
        let (found, expected) = (&outcome.outputs[0], job.expected());
        let context = format!("{}: {:?}", job.name(), job.settings());
        assert_eq!(
            (&found.dims, found.first_difference(&expected)),
            (&expected.dims, None),
            "{context}"
        );
        assert_eq!(outcome.cycles, job.cycles(), "{context}");
    }
}

#[test]
fn jobs_compute_their_expressions() {
    // Sums of these floats are exact in any order.
    let floats = assorted(0..12, |rng| f32::from(rng.i8(..)) + 0.5);
    let cases = [
        (Ipophp::new::<f32>("floats"), floats),
        (Ipophp::new::<i32>("words").lanes(8), assorted(12..24, |rng| rng.i32(..))),
        (Ipophp::new::<i16>("halves").lanes(1), assorted(24..36, |rng| rng.i16(..))),
    ];
    for (ipophp, designs) in cases {
        for (job, design) in
            jobs(&ipophp.memory(256).build().unwrap(), &designs).iter().zip(&designs)
        {
            let plain = design.model().unwrap().run(&design.samples()).unwrap();
            assert_eq!(job.expected(), plain[0], "{}: {:?}", job.name(), job.settings());
        }
    }
}

#[test]
fn the_five_kinds_equal_eval() {
    let mut rng = Rng::with_seed(2);
    let [a, b] = [(); 2].map(|()| Array::from_fn([7, 7], |_| rng.i32(-999..999)));
    let engine = Ipophp::new::<i32>("words").build().unwrap();
    macro_rules! check {
        ($($tree:expr),*) => {$(
            let job = engine.job(&design!("job", a, b => $tree)).unwrap();
            assert_eq!(job.expected(), Data::of(&$tree.eval()));
        )*};
    }
    check!(a.inner(&b), a.outer(&b), &a * &b, a.kron(&b), a.along(n!(0)).sum());
}

#[test]
fn a_wide_product_sums_in_the_plain_loops_order() {
    let mut rng = Rng::with_seed(1);
    let [a, b] = [[8, 30], [30, 8]].map(|dims| Array::from_fn(dims, |_| rng.f32()));
    let plain =
        Array::from_fn([8, 8], |[i, j]| (0..30).fold(0.0, |sum, k| sum + a[[i, k]] * b[[k, j]]));
    let engine = Ipophp::new::<f32>("floats").build().unwrap();
    let job = engine.job(&design!("inner", a, b => a.inner(&b))).unwrap();
    assert_eq!(job.expected(), Data::of(&plain));
}

#[test]
fn what_is_no_nest_or_does_not_fit_is_refused() {
    let engine = Ipophp::new::<i32>("small").memory(64).build().unwrap();
    let [a, b, long] = [9, 9, 65].map(|n| Array::from_fn([n], |[i]| i as i32));
    let (deep, floats) = (Array::from_fn([2; 5], |_| 1i32), Array::from_fn([9], |_| 1f32));
    let cases = [
        (design!("job", a, long => long.rev()), "has 65 elements in `b`, whose memory holds 64"),
        (design!("job", a, b => a.outer(&b)), "has 81 elements in `c`, whose memory holds 64"),
        (design!("job", a, floats => floats.rev()), "reads f32, but the circuit takes i32"),
        (
            design!("job", a, b => a.cast::<f32>()),
            "applies `cast`, which is not `*`, `+`, `-` or `&`",
        ),
        (design!("job", a, b => &a / &b), "applies `div`, which is not `*`, `+`, `-` or `&`"),
        (design!("job", a, b => &a * 2), "has a scalar operand, where an array must be"),
        (design!("job", a, b => a.cat(&b)), "joins or pads arrays"),
        (
            design!("job", a, b => a.rotate(2)),
            "has an index that wraps or is clamped, so it has no fixed strides",
        ),
        (
            design!("job", a, b => &a * &b + &a),
            "has more operations than one for a term and one for a total",
        ),
        (
            design!("job", a, b => (&a + &b).along(n!(0)).sum()),
            "sums sums or differences, but a lane has one adder",
        ),
        (
            design!("job", a, b => a.rev()).program("d", b.rev().explain()),
            "must have one output, and no run-time length",
        ),
        (
            design!("job", a, deep => deep.t()),
            "needs 5 loops over its results and 0 over their terms, but the circuit has 4 and 2",
        ),
        (
            Design::new("job").input("a", &a).constant("b", &b).program("c", (&a * &b).explain()),
            "reads a constant, which must be an input",
        ),
    ];
    for (design, reason) in cases {
        let message = engine.job(&design).unwrap_err().to_string();
        assert_eq!(message, format!("`job` cannot run on `small`: it {reason}"));
    }
    let message = |ipophp: Ipophp| ipophp.build().unwrap_err().to_string();
    assert!(message(Ipophp::new::<f32>("x").lanes(3)).ends_with("from 1 to 64, not 3"));
    assert!(message(Ipophp::new::<f32>("x").memory(100)).ends_with("from 16 to 65536, not 100"));
    assert!(message(Ipophp::new::<Complex<f32>>("x")).contains("use `f32`, `f64` or an integer"));

    let other = Ipophp::new::<i32>("other").only(Kind::Hadamard).build().unwrap();
    let message = other.job(&design!("job", a, b => a.rev() * &b)).unwrap_err().to_string();
    assert!(message.ends_with("needs 8 in `a_start`, which is fixed at 0"), "{message}");
    let foreign = jobs(&other, &[design!("job", a, b => &a * &b)]);
    let message = engine.simulate(&foreign, Simulator::Icarus).unwrap_err().to_string();
    assert_eq!(message, "`job` is a job of another circuit than `small`");
}

#[test]
#[ignore = "needs Verilator"]
fn one_instance_computes_all_five_kinds_at_full_rate() {
    let engine = Ipophp::new::<f32>("ipophp").build().unwrap();
    let sizes = Sizes {
        inner: [61, 67, 59],
        outer: [61, 67],
        hadamard: [61, 67],
        kronecker: [21, 19, 3, 3],
        sum: 4093,
    };
    let mut rng = Rng::with_seed(5);
    let large = jobs(&engine, &f32::kinds(&sizes, &mut || rng.f32() - 0.5));
    check_on(
        &engine,
        &[large.clone(), jobs(&engine, &assorted(0..4, any_float))].concat(),
        Simulator::Verilator,
    );
    for job in &large {
        println!("{}: {} terms in {} cycles", job.name(), job.terms(), job.cycles());
        // The pipeline and the folds take 80 cycles at most, and the inner product's last 32
        // results are only 15.
        let ragged = if job.name() == "inner" { 17 * 67 } else { 0 };
        assert!(job.cycles() <= (job.terms() + ragged) / 4 + 80, "{}", job.name());
    }
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn integer_circuits_follow_random_jobs() {
    let words = Ipophp::new::<i32>("words").lanes(2).memory(256).build().unwrap();
    check_on(&words, &jobs(&words, &assorted(40..41, |rng| rng.i32(..))), Simulator::Icarus);
    let halves = Ipophp::new::<i16>("halves").lanes(8).memory(256).build().unwrap();
    check_on(&halves, &jobs(&halves, &assorted(41..42, |rng| rng.i16(..))), Simulator::Icarus);
}

#[test]
#[ignore = "takes minutes"]
fn other_circuits_follow_many_random_jobs() {
    let cases = [
        (Ipophp::new::<f32>("flushing").flush_to_zero().lanes(16), assorted(100..130, any_float)),
        (
            Ipophp::new::<f64>("doubles").lanes(1),
            assorted(130..150, |rng| f64::from(any_float(rng)) / 3.0),
        ),
        (Ipophp::new::<i32>("words").lanes(8), assorted(150..200, |rng| rng.i32(..))),
        (Ipophp::new::<i16>("halves").lanes(2), assorted(200..250, |rng| rng.i16(..))),
    ];
    for (ipophp, designs) in cases {
        let engine = ipophp.memory(256).results(512).build().unwrap();
        check_on(&engine, &jobs(&engine, &designs), Simulator::Verilator);
    }
}

const SMALL: [Sizes; 2] = [
    Sizes { inner: [5, 3, 7], outer: [7, 3], hadamard: [5, 7], kronecker: [2, 3, 2, 5], sum: 61 },
    Sizes { inner: [1, 63, 1], outer: [2, 9], hadamard: [1, 3], kronecker: [3, 2, 3, 2], sum: 2 },
];

#[test]
#[ignore = "needs Icarus Verilog"]
fn each_specialised_circuit_computes_its_kind() {
    let mut rng = Rng::with_seed(6);
    let designs = SMALL.map(|sizes| f32::kinds(&sizes, &mut || rng.f32()));
    for (number, kind) in Kind::ALL.into_iter().enumerate() {
        let engine = Ipophp::new::<f32>("one").memory(64).only(kind).build().unwrap();
        let designs = designs.each_ref().map(|kinds| kinds[number].clone());
        check_on(&engine, &jobs(&engine, &designs), Simulator::Icarus);
    }
}

#[test]
#[ignore = "takes minutes"]
fn it_takes_half_the_area_of_five_circuits_at_most() {
    let ipophp = Ipophp::new::<f32>("ipophp");
    let area = |ipophp: Ipophp| synthesise(&ipophp.build().unwrap().top.module, "").unwrap().0;
    let five = Kind::ALL.map(|kind| area(ipophp.clone().only(kind)));
    let (one, five) = (area(ipophp), five.into_iter().sum::<Area>());
    println!("one: {one}\nfive: {five}");
    assert!(one.dsps > 0 && 2 * one.dsps <= five.dsps && 2 * one.luts <= five.luts);
}
