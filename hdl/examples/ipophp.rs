//! Generates one circuit for every product, and measures its rate and its area.

mod common;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use psiray::prelude::*;
use psiray_hdl::{
    Area, Design, Simulator,
    ipophp::{Engine, Ipophp, Job, Kind},
    synthesise,
};

#[derive(Clone, Copy, ValueEnum)]
enum Numbers {
    F32,
    /// `f32` with subnormals flushed to zero
    F32Flushed,
    I32,
}

/// Generates one circuit for inner, outer, Hadamard and Kronecker products and reductions.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    destination: common::Destination,
    /// The element type
    #[arg(long, value_enum, default_value_t = Numbers::F32)]
    numbers: Numbers,
    /// The number of multipliers
    #[arg(long, default_value_t = 4)]
    lanes: usize,
    /// Also compare its area in Yosys with that of five specialised circuits
    #[arg(long)]
    area: bool,
}

/// A job of each kind, on awkward shapes, with the elements that `$value` makes of small integers.
macro_rules! designs {
    ($value:expr) => {{
        let value = |i: usize| $value((i * 37 % 101) as i16 - 50);
        let matrix =
            |rows, columns| Array::from_fn([rows, columns], |[i, j]| value(i * columns + j));
        let vector = |length| Array::from_fn([length], |[i]| value(i));
        let (a, b, x, y) = (matrix(61, 67), matrix(67, 59), vector(61), vector(67));
        let (p, q, u, v) = (matrix(21, 19), matrix(3, 3), vector(4093), vector(4093));
        let twin = matrix(61, 67);
        let of = |name, a, b| Design::new(name).input("a", a).input("b", b);
        let of_vectors = |name, a, b| Design::new(name).input("a", a).input("b", b);
        [
            of("inner", &a, &b).output("c", a.inner(&b)),
            of_vectors("outer", &x, &y).output("c", x.outer(&y)),
            of("hadamard", &a, &twin).output("c", &a * &twin),
            of("kronecker", &p, &q).output("c", p.kron(&q)),
            Design::new("reduction").input("a", &u).output("c", u.along(n!(0)).sum()),
            of_vectors("dot", &u, &v).output("c", u.inner(&v)),
            of("min_plus", &a, &b).output("c", a.inner_with(MinPlus, &b)),
        ]
    }};
}

fn print_rates(engine: &Engine, jobs: &[Job], lanes: usize) -> common::Outcome {
    println!("\nOne instance, reprogrammed between jobs (simulated):\n");
    println!("| job | terms | cycles | terms per lane per cycle |\n|---|---|---|---|");
    for (job, outcome) in jobs.iter().zip(engine.simulate(jobs, Simulator::Verilator)?) {
        let name = job.name();
        if let Some(position) = outcome.outputs[0].first_difference(&job.expected()) {
            return Err(format!("`{name}` differs from the CPU at element {position}").into());
        }
        let rate = job.terms() as f64 / (lanes as u64 * outcome.cycles) as f64;
        println!("| {name} | {} | {} | {rate:.3} |", job.terms(), outcome.cycles);
    }
    Ok(())
}

fn print_areas(ipophp: &Ipophp) -> common::Outcome {
    println!("\nArea on a Xilinx 7-series part (estimated by Yosys):\n");
    println!("| circuit | LUTs | flip-flops | DSPs | block RAMs |\n|---|---|---|---|---|");
    let row = |name: &str, cells: [String; 4]| println!("| {name} | {} |", cells.join(" | "));
    let show = |name: &str, area: Area| row(name, area.amounts().map(|(_, n)| n.to_string()));
    let area_of = |ipophp: &Ipophp| synthesise(&ipophp.build()?.top.module, "").map(|made| made.0);
    let mut five = Area::default();
    for kind in Kind::ALL {
        let area = area_of(&ipophp.clone().only(kind))?;
        show(&format!("{kind:?} only"), area);
        five = five + area;
    }
    show("all five", five);
    let one = area_of(ipophp)?;
    show("ipophp", one);
    row("ratio", [0, 1, 2, 3].map(|n| format!("{:.2}", one.amounts()[n].1 / five.amounts()[n].1)));
    Ok(())
}

fn run(options: &Options) -> common::Outcome {
    let floats = || designs!(|n| f32::from(n) / 7.0);
    let (ipophp, designs) = match options.numbers {
        Numbers::F32 => (Ipophp::new::<f32>("ipophp"), floats()),
        Numbers::F32Flushed => (Ipophp::new::<f32>("ipophp").flush_to_zero(), floats()),
        Numbers::I32 => (Ipophp::new::<i32>("ipophp"), designs!(i32::from)),
    };
    let ipophp = ipophp.lanes(options.lanes);
    let (engine, out) = (ipophp.build()?, &options.destination.out);
    let jobs = designs.iter().map(|design| engine.job(design)).collect::<Result<Vec<_>, _>>()?;
    engine.write(out, &jobs)?;
    println!("wrote {}", out.join("ipophp.v").display());
    if options.destination.simulate {
        print_rates(&engine, &jobs, options.lanes)?;
    }
    if options.area { print_areas(&ipophp) } else { Ok(()) }
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
