//! Measures the area of designs with and without the optimiser, in Yosys, with no DSP blocks.

mod common;
mod designs;

use clap::Parser;
use psiray::prelude::*;
use psiray_hdl::{Design, Stream, Target, optimise_for, synthesise};

/// Prints a table of LUTs and flip-flops with and without the optimiser.
#[derive(Parser)]
struct Options {
    /// Only the designs whose names contain this.
    #[arg(default_value = "")]
    only: String,
    /// Print the loops after each pass instead.
    #[arg(long)]
    passes: bool,
}

/// Two outputs that both need a product and a square root.
fn shared_terms() -> Design {
    let [x, y] = [1.0, 2.0].map(|start| Array::from_fn([64], |[i]| start + i as f32));
    Design::new("shared_terms")
        .input("x", &x)
        .input("y", &y)
        .output("above", (&x * &y).sqrt() + &x)
        .output("below", (&y * &x).sqrt() - &y)
        .interface(Stream::bits(32))
}

fn run(options: &Options) -> common::Outcome {
    let all = [
        ("matmul(8, 2)", designs::matmul(8, 2)),
        ("inner_product(1, 2)", designs::inner_product(1, 2, psiray_hdl::Overlap::Streamed)),
        ("fir(256, 16)", designs::fir(256, 16)),
        ("conv2d(16, 16)", designs::conv2d(16, 16)),
        ("beamformer(16, 2)", designs::beamformer(16, 2)),
        ("shared_terms()", shared_terms()),
    ];
    let chosen = all.into_iter().filter(|(name, _)| name.contains(&options.only));
    if !options.passes {
        println!("| design | LUTs without | with | change | flip-flops without | with |");
        println!("|---|--:|--:|--:|--:|--:|");
    }
    for (name, design) in chosen {
        if options.passes {
            let mut model = design.model()?;
            println!("# {name}\n{model}");
            optimise_for(&mut model, Target::Circuit, |pass, model| println!("# {pass}\n{model}"));
            continue;
        }
        let area = |design: Design| synthesise(&design.build()?.top.module, "-nodsp");
        let (without, with) = (area(design.clone().unoptimised())?.0, area(design)?.0);
        let change = 100.0 * (with.luts as f64 / without.luts as f64 - 1.0);
        println!(
            "| `{name}` | {} | {} | {change:+.0}% | {} | {} |",
            without.luts, with.luts, without.flip_flops, with.flip_flops
        );
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::exit(run(&Options::parse()))
}
