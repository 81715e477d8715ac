//! The systems that calibrate the costs, and others that only check them.

use fixed::types::{I1F15, I16F16};
use psiray::{array::Viewable, element::Element, prelude::*};
use psiray_hdl::{
    Design, Result,
    system::{Channel, Estimates, Mapping, Network, Scheduler, Task, Transition, Workload},
};

/// One build of a network, and the workloads that run on it.
pub struct Case {
    pub network: Network,
    pub mapping: Mapping,
    pub runs: Vec<(String, Workload)>,
}

/// A case that has run in full simulation.
pub struct Measured {
    pub estimates: Estimates,
    pub ram_bytes: usize,
    /// The timer's count for each run.
    pub cycles: Vec<u64>,
}

impl Case {
    fn new(name: &str, hardware: &[&str]) -> Self {
        let mapping = Mapping::hardware(hardware.iter().copied());
        Self { network: Network::new(name).ram_bytes(128 << 10), mapping, runs: Vec::new() }
    }

    /// Adds a task with channels of its own, and a run that sends it `x` so many times.
    fn with(
        mut self,
        name: &str,
        x: &impl Viewable,
        times: usize,
        tree: impl FnOnce(Design, &str) -> Design,
    ) -> Self {
        self.network =
            self.network.task(tree(Design::new(name).input(name, x), &format!("{name}_out")));
        self.runs
            .push((name.into(), (0..times).fold(Workload::new(), |work, _| work.send(name, x))));
        self
    }

    /// Runs it, and checks its results against the reference.
    pub fn measure(&self) -> Result<Measured> {
        let system = self.network.check()?;
        let platform = system.build(&self.mapping)?;
        let (mut board, mut cycles) = (platform.simulate()?, Vec::new());
        for (name, workload) in &self.runs {
            let measured = board.run(workload)?;
            assert_eq!(measured.outcome, system.run(workload)?, "the results of {name}");
            cycles.push(measured.cycles);
        }
        Ok(Measured { estimates: system.estimate()?, ram_bytes: platform.ram_bytes(), cycles })
    }
}

fn matrix<T: Element>(
    rows: usize,
    columns: usize,
    make: impl Fn(f32) -> T,
) -> Array<T, shape![_, _]> {
    let mut random = fastrand::Rng::with_seed((rows * 100 + columns) as u64);
    Array::from_fn([rows, columns], |_| make(random.f32() * 0.8 + 0.1))
}

fn integers(rows: usize, columns: usize) -> Array<i32, shape![_, _]> {
    matrix(rows, columns, |x| (x * 1000.0) as i32)
}

/// Stages that do next to nothing, so that the scheduler takes the time.
fn relay(length: usize, scheduler: Scheduler, hardware: &[&str]) -> Case {
    let (mut case, x) = (Case::new("relay", hardware), integers(1, 2));
    for stage in 0..length {
        let design = Design::new(&format!("stage{stage}")).input(&format!("x{stage}"), &x);
        case.network = case.network.task(design.output(&format!("x{}", stage + 1), &x + &x));
    }
    case.network = case.network.scheduler(scheduler).channel("x0", Channel::holding(4));
    for count in [0, 1, 2, 7] {
        let workload = (0..count).fold(Workload::new(), |work, _| work.send("x0", &x));
        case.runs.push((format!("{count} through {length} stages"), workload));
    }
    case
}

/// One task with guards and a state array.
fn sorter() -> Case {
    let (mut case, x, last) = (Case::new("sorter", &[]), integers(1, 1), integers(1, 1));
    let take = |name| Design::new(name).input("x", &x).input("last", &last);
    let task = Task::new("sort")
        .keeps("last", &last)
        .on(Transition::new(take("keep").output("next_last", &x + &x)).when(x.greater(20)))
        .on(Transition::new(take("pass").output("y", &x + &last)).when(x.greater(10)))
        .on(take("drop"));
    case.network = case.network.task(task);
    for (value, count) in [(0, 0), (30, 2), (15, 2), (5, 2)] {
        let message = Array::from_fn([1, 1], |_| value);
        let workload = (0..count).fold(Workload::new(), |work, _| work.send("x", &message));
        case.runs.push((format!("{count} of {value} through guards"), workload));
    }
    case
}

/// What the costs are fitted to.
pub fn training() -> Vec<Case> {
    let (small, square, wide) = (integers(3, 3), integers(12, 12), integers(8, 60));
    let (floats, longs) = (matrix(10, 10, |x| x), matrix(10, 12, |x| (x * 1e12) as i64));
    let kernels = |hardware| {
        Case::new("training", hardware)
            .with("mirror", &wide, 1, |d, y| d.output(y, wide.rev()))
            .with("double", &wide, 2, |d, y| d.output(y, &wide + &wide))
            .with("sum", &wide, 1, |d, y| d.output(y, wide.along(n!(0)).sum()))
            .with("small", &small, 3, |d, y| d.output(y, small.inner(&small)))
    };
    let software = kernels(&[])
        .with("product", &square, 1, |d, y| d.output(y, square.inner(&square)))
        .with("quotient", &wide, 1, |d, y| d.output(y, &wide / wide.rev()))
        .with("largest", &wide, 1, |d, y| d.output(y, wide.along(n!(1)).max()))
        .with("cubes", &wide, 1, |d, y| d.output(y, &wide * &wide * &wide))
        .with("float_sum", &floats, 1, |d, y| d.output(y, &floats + floats.rev()))
        .with("float_product", &floats, 1, |d, y| d.output(y, floats.inner(&floats)))
        .with("long_quotient", &longs, 1, |d, y| d.output(y, &longs / longs.rev()));
    vec![
        software,
        kernels(&["mirror", "double", "sum", "small"]),
        sorter(),
        relay(5, Scheduler::FixedPriority, &[]),
        relay(4, Scheduler::RoundRobin, &["stage0", "stage1", "stage3"]),
    ]
}

/// Adds up the messages whose first element is large.
fn gate(x: &Array<i32, shape![_, _]>) -> Task {
    let total = integers(x.dims()[0], x.dims()[1]);
    let take = |name| Design::new(name).input("gate", x).input("total", &total);
    let pass = take("pass").output("next_total", &total + x).output("totals", &total + x);
    let is_large = x.take(1).along(n!(1)).take(1).greater(500);
    Task::new("gate")
        .keeps("total", &total)
        .on(Transition::new(pass).when(is_large))
        .on(take("drop"))
}

/// What they are only checked on: one build, with tasks on both sides.
pub fn held_out() -> Case {
    let q15 = matrix(6, 40, |x| I1F15::from_num(x / 4.0));
    let (image, kernel) =
        (matrix(12, 14, |x| (x * 255.0) as i16), matrix(3, 3, |x| (x * 9.0) as i16));
    let (doubles, floats) = (matrix(6, 6, f64::from), matrix(5, 9, |x| x));
    let waves = matrix(5, 5, |x| Complex::new(x, 1.0 - x));
    let (bytes, rows) = (matrix(9, 31, |x| (x * 255.0) as u8), integers(4, 8));
    let line = Array::from_fn([40], |[i]| I16F16::from_num(i as f32 * 7.3 - 100.0));
    let mut case = Case::new("held_out", &["hardware_gram", "hardware_bytes", "hardware_wide"])
        .with("gram", &q15, 1, |d, y| d.output(y, q15.inner(q15.t())))
        .with("hardware_gram", &q15, 2, |d, y| d.output(y, q15.inner(q15.t())))
        .with("bytes", &bytes, 1, |d, y| d.output(y, bytes.rotate(2).t()))
        .with("hardware_bytes", &bytes, 3, |d, y| d.output(y, bytes.rotate(2).t()))
        .with("filter", &image, 1, |d, y| {
            d.constant("k", &kernel).output(y, image.convolve(&kernel, Mode::Same))
        })
        .with("doubles", &doubles, 1, |d, y| d.output(y, &doubles * &doubles / doubles.t()))
        .with("roots", &floats, 2, |d, y| d.output(y, floats.sqrt()))
        .with("waves", &waves, 1, |d, y| d.output(y, waves.inner(&waves)))
        .with("hardware_wide", &line, 2, |d, y| d.output(y, line.inner(&line)))
        .with("kronecker", &rows, 1, |d, y| d.output(y, rows.take(2).kron(rows.take(1))));
    case.network = case.network.task(gate(&rows));
    let message = |first: i32| Array::from_fn([4, 8], |_| first);
    let sent = [900, 100, 700, 800, 0]
        .iter()
        .fold(Workload::new(), |work, &x| work.send("gate", &message(x)));
    case.runs.push(("gate".into(), sent));
    case
}
