//! Derives a convolution lifted over processors and the cache, prints its loop nest, and times it.

use std::time::{Duration, Instant};

use clap::{Parser, value_parser};
use psiray::{Machine, ShapeError, prelude::*};

/// Lifts a convolution onto this machine: its outputs over processors, its taps over the cache.
#[derive(Parser)]
struct Options {
    /// The length of the signal
    #[arg(long, default_value_t = 1 << 18, value_parser = value_parser!(u32).range(1..=1 << 26))]
    samples: u32,
    /// The length of the kernel
    #[arg(long, default_value_t = 2048, value_parser = value_parser!(u32).range(1..=1 << 20))]
    taps: u32,
    /// How many processors to lift over [default: this machine's]
    #[arg(long, value_parser = value_parser!(u16).range(1..))]
    processors: Option<u16>,
    /// The bytes of the first-level cache [default: this machine's]
    #[arg(long)]
    cache: Option<usize>,
}

fn quickest(mut work: impl FnMut()) -> Duration {
    let timed = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    (0..3).map(timed).min().unwrap_or_default()
}

fn derive(samples: usize, taps: usize, machine: Machine) -> Result<(), ShapeError> {
    let x = Array::from_fn([samples], |[i]| (0.01 * i as f32).sin());
    let h = Array::from_fn([taps], |[k]| 1.0 / (k + 1) as f32);
    // A block of taps takes a sixteenth of the cache, and leaves the rest to the signal.
    let block = (machine.inner_cache / 16 / size_of::<f32>()).clamp(1, taps);
    println!("{machine:?}: {} processors, blocks of {block} taps\n", machine.threads());

    // y[i] = Σ x[i + k] h[m - 1 - k]. Lift i into (processor, output), and k into (block, tap).
    let windows = x.try_windows(taps)?.lift(machine.threads()).along(n!(2)).lift_by(block);
    let lifted = (windows * h.rev().lift_by(block)).along((n!(2), n!(3))).sum();
    println!("i: processor, j: output within it, k: block of taps, l: tap");
    println!("{}", lifted.explain().name("x", &x).name("h", &h).name_result("y"));

    let whole = x.convolve(&h, Mode::Valid);
    let (mut by_hand, mut by_evaluator) = (lifted.eval(), whole.eval());
    let difference = (by_hand.ravel().take(whole.len()) - &by_evaluator).abs().max();
    println!("largest difference from `convolve`: {:.1e}\n", difference.unwrap_or_default());

    println!("                      one thread    par()");
    let times = [quickest(|| by_hand.assign(lifted)), quickest(|| by_hand.assign(lifted.par()))];
    println!("lifted by hand        {:<13.2?} {:.2?}", times[0], times[1]);
    let times =
        [quickest(|| by_evaluator.assign(whole)), quickest(|| by_evaluator.assign(whole.par()))];
    println!("`convolve`, lifted    {:<13.2?} {:.2?}", times[0], times[1]);
    Ok(())
}

fn main() -> std::process::ExitCode {
    let (options, detected) = (Options::parse(), Machine::detect());
    let machine = Machine {
        processors: options.processors.map(usize::from),
        inner_cache: options.cache.unwrap_or(detected.inner_cache),
        ..detected
    };
    match machine.run(|| derive(options.samples as usize, options.taps as usize, machine)) {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: the kernel is longer than the signal ({error})");
            std::process::ExitCode::FAILURE
        }
    }
}
