//! Takes a decimating filter from its design to a simulated circuit.

mod common;

use std::{num::NonZeroUsize, path::PathBuf, process::ExitCode};

use clap::Parser;
use psiray::{
    fixed::types::I1F15,
    prelude::*,
    signal::{Window, low_pass},
};
use psiray_hdl::{Data, Design, Stream};

/// Designs a Q1.15 filter that keeps one sample in several, checks it on the CPU, writes it as
/// Verilog, and compares the two in Verilator.
#[derive(Parser)]
struct Options {
    /// The directory for the Verilog, testbench, drivers and page on ports
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// The samples in a block
    #[arg(long, default_value = "1024")]
    samples: NonZeroUsize,
    /// The length of the filter
    #[arg(long, default_value_t = 31)]
    taps: usize,
    /// The samples that come in for each that goes out
    #[arg(long, default_value = "4")]
    factor: NonZeroUsize,
}

fn run(options: &Options) -> common::Outcome {
    let factor = options.factor.get();
    // The element type quantises the taps.
    let h: Array<I1F15, _> = low_pass(options.taps, 0.4 / factor as f64, 1.0, Window::Hamming)?;
    // A square wave at full scale, which the filter overshoots.
    let level = |[i]: [usize; 1]| if i / 64 % 2 == 0 { I1F15::MAX } else { I1F15::MIN };
    let x = Array::from_fn([options.samples.get()], level);

    // The sums are exact until `round_to`, and only those that `step` keeps are computed.
    let y = x.convolve(&h, Mode::Same).step(factor).round_to::<I1F15>();

    let exact = x.cast::<f64>().convolve(h.cast::<f64>(), Mode::Same).step(factor).eval();
    let saturated = exact.clamp(-1.0, I1F15::MAX.to_num::<f64>());
    let error = (y.cast::<f64>() - saturated).norm_max() / I1F15::DELTA.to_num::<f64>();
    let count = saturated.not_equal(&exact).count();
    println!(
        "CPU: {count} of {} results saturate; rounding moves none by over {error:.2} LSB",
        y.len()
    );

    let circuit = Design::new("decimator")
        .input("x", &x)
        .constant("h", &h)
        .output("y", y)
        .interface(Stream::bits(16))
        .build()?;
    common::write(&circuit, &options.out)?;
    println!("estimated: {}", circuit.estimate());

    let outcome = circuit.simulate(&[Data::of(&x)])?;
    if let Some(position) = outcome.outputs[0].first_difference(&Data::of(&y.eval())) {
        return Err(format!("the circuit differs from the CPU at element {position}").into());
    }
    println!("simulated: {} cycles, and every bit as on the CPU", outcome.cycles);
    Ok(())
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
