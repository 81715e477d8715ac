//! Seeded random trees under random schedules and interfaces, in simulation.

use std::ops::Range;

use fastrand::Rng;
use psiray::{expr::Evaluate, form::program::Program, prelude::*};
use psiray_hdl::{
    Data, Design, Dram, Interface, Lite, Overlap, RamPorts, Schedule, Simulation, Simulator, Stream,
};

use crate::{
    circuits::{lint, matrix},
    trees,
};

/// The seeds, which `PSIRAY_SEEDS=FIRST..END` replaces.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("PSIRAY_SEEDS").map_or(usual, |range| {
        let (first, end) = range.split_once("..").expect("PSIRAY_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

pub fn random_schedule(design: &Design, random: &mut Rng) -> Schedule {
    let overlap =
        [Overlap::Streamed, Overlap::Streamed, Overlap::DoubleBuffered, Overlap::Sequential]
            [random.usize(..4)];
    let mut schedule = Schedule::new().overlap(overlap).multipliers(random.usize(1..=8));
    for nest in design.nests().unwrap() {
        schedule = schedule.nest(&nest.name);
        let (mut all_lanes, by_hand) = (1, random.u8(..4) > 0);
        for (axis, _) in nest.axes.into_iter().filter(|_| by_hand) {
            let [lanes, outer_lanes] = [random.usize(1..=4), 1 + random.usize(..5) / 4];
            if all_lanes * lanes * outer_lanes <= 8 && random.bool() {
                all_lanes *= lanes * outer_lanes;
                schedule = schedule.lanes(axis, lanes).outer_lanes(axis, outer_lanes);
                if random.bool() {
                    schedule = schedule.tile(axis, lanes * random.usize(1..=3));
                }
            }
        }
    }
    schedule
}

pub fn random_interface(random: &mut Rng) -> Interface {
    match random.u8(..8) {
        0 => RamPorts::default().into(),
        1 => Lite.into(),
        2 => Dram::bits(64).tile(8).into(),
        _ => Stream::bits([8, 24, 32, 64, 128][random.usize(..5)]).into(),
    }
}

/// Names the case if a test panics while this lives.
struct Context(String);

impl Drop for Context {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

/// Builds the design under a random schedule and interface, and runs the jobs back to back. Returns
/// each job's outputs, which are those of the model in the circuit's order of summation.
fn simulated(design: &Design, jobs: &[Vec<Data>], seed: u64) -> Vec<Vec<Data>> {
    let mut random = Rng::with_seed(seed);
    let (schedule, interface) =
        (random_schedule(design, &mut random), random_interface(&mut random));
    let _context = Context(format!("seed {seed}\n{schedule:?}\n{interface:?}"));
    let circuit = design.clone().schedule(schedule).interface(interface).build().unwrap();
    let (jobs, stalls): (Vec<_>, _) =
        (jobs.iter().map(|job| &job[..]).collect(), random.bool().then_some(seed as u32));
    let outcomes = Simulation::new(&circuit.top, Simulator::Icarus)
        .and_then(|simulation| simulation.run_jobs(&jobs, stalls));
    let outputs: Vec<_> = outcomes.unwrap().into_iter().map(|outcome| outcome.outputs).collect();
    for (job, outputs) in jobs.iter().zip(&outputs) {
        let expected = circuit.expected(job).unwrap();
        let differences: Vec<_> =
            outputs.iter().zip(&expected).map(|(a, b)| a.first_difference(b)).collect();
        assert_eq!(differences, vec![None; expected.len()]);
    }
    if seed.is_multiple_of(4) {
        lint(&circuit);
    }
    outputs
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn random_trees_equal_the_cpu_under_random_schedules() {
    for seed in seeds(0..100) {
        let case = trees::random(seed);
        let _context = Context(case.description.clone());
        let outputs = simulated(&case.design, &vec![case.design.samples(); 2], seed);
        case.agrees(&outputs[1]).unwrap();
    }
}

type Rows = Array<i32, shape![_, _]>;

/// Chains of nests over many rows, in which buffers wrap round.
fn chain(kind: u64, x: &Rows, w: &Rows, h: &Array<i32, shape![3]>) -> Tree {
    let filtered = x.along(n!(0)).convolve(h, Mode::Full);
    match kind {
        0 => Tree::of(x.inner(w).along(n!(0)).convolve(h, Mode::Same)),
        1 => Tree::of(filtered.inner(w).drop(2)),
        2 => Tree::of(x.along(n!(0)).cumsum().along(n!(1)).cumsum() - x),
        3 => Tree::of(x.convolve(w, Mode::Same).convolve(w, Mode::Same) + x),
        4 => Tree::of(x.t().inner(filtered.drop(2))),
        5 => Tree::of(x.rev().along(n!(1)).rotate(1) - x.along(n!(0)).max()),
        6 => Tree::of(x.inner(w).pad(2, 1).take(4)),
        _ => Tree::of(x.along(n!(1)).rev().cat(w).inner(w)),
    }
}

/// A tree's program, and its value on the CPU.
struct Tree(Program, Data);

impl Tree {
    fn of(tree: impl Evaluate + Copy) -> Self {
        Self(tree.explain(), Data::of(&tree.eval()))
    }
}

#[test]
#[ignore = "needs Icarus and Verilator"]
fn chains_of_nests_equal_the_cpu_at_fixed_and_run_time_lengths() {
    let small = |rows, seed| (&matrix::<i32>(rows, 3, seed) % 8).eval();
    for seed in seeds(0..32) {
        let (kind, w, h) = (seed % 8, small(3, 0), array![1, -2, 3]);
        let declare = |design: Design, rows| {
            let x = small(rows, 1);
            let design =
                if seed & 16 == 0 { design.input("w", &w) } else { design.constant("w", &w) };
            design.input("x", &x).constant("h", &h).program("y", chain(kind, &x, &w, &h).0)
        };
        let (design, lengths) = match seed & 8 {
            0 => (declare(Design::new("chain"), 70), [70; 3]),
            _ => {
                (Design::new("chain").length("n", 3..=90, declare), [90, 3, 4 + seed as usize % 80])
            }
        };
        let rows: Vec<_> = (0..).zip(lengths).map(|(job, rows)| small(rows, job)).collect();
        let job = |x| [Data::of(&w), Data::of(x)][usize::from(seed & 16 != 0)..].to_vec();
        let outputs = simulated(&design, &rows.iter().map(job).collect::<Vec<_>>(), seed);
        for (x, outputs) in rows.into_iter().zip(outputs) {
            assert_eq!(outputs[0], chain(kind, &x, &w, &h).1, "seed {seed}");
        }
    }
}
