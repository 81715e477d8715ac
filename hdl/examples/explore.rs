//! Searches the schedules of a design, prints its Pareto front and plots it.

mod common;
mod designs;

use std::{path::PathBuf, process::ExitCode, time::Instant};

use clap::{Parser, ValueEnum};
use psiray_hdl::{Area, Design, Device, Overlap, Schedule, tools};

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    Matmul,
    InnerProduct,
    Fir,
    Conv2d,
    Beamformer,
}

#[derive(Clone, Copy, ValueEnum)]
enum Chip {
    Zynq7020,
    Artix35t,
    Artix100t,
    Ecp5,
}

/// Searches the schedules of a design, prints its Pareto front and plots it.
#[derive(Parser)]
struct Options {
    /// One of the other examples' designs
    #[arg(value_enum, default_value = "matmul")]
    design: Subject,
    /// The device that it must fit
    #[arg(long, value_enum, default_value = "zynq7020")]
    device: Chip,
    /// The most DSP blocks to use, if not all the device's
    #[arg(long)]
    dsps: Option<usize>,
    /// The most LUTs to use, if not all the device's
    #[arg(long)]
    luts: Option<usize>,
    /// The directory for the plot, front.svg
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
}

impl Options {
    fn design(&self) -> Design {
        let design = match self.design {
            Subject::Matmul => designs::product(128),
            Subject::InnerProduct => designs::inner_product(1, 1, Overlap::Streamed),
            Subject::Fir => designs::fir(1024, 16),
            Subject::Conv2d => designs::conv2d(48, 64),
            Subject::Beamformer => designs::beamformer(256, 8),
        };
        design.schedule(Schedule::new())
    }

    fn budget(&self) -> Device {
        let device = match self.device {
            Chip::Zynq7020 => Device::ZYNQ_7020,
            Chip::Artix35t => Device::ARTIX_7_35T,
            Chip::Artix100t => Device::ARTIX_7_100T,
            Chip::Ecp5 => Device::ECP5_85,
        };
        let Area { dsps, luts, .. } = device.capacity;
        let [dsps, luts] = [(self.dsps, dsps), (self.luts, luts)]
            .map(|(wanted, held)| wanted.map_or(held, |wanted| wanted.min(held)));
        Device { capacity: Area { dsps, luts, ..device.capacity }, ..device }
    }
}

fn timed<T>(what: &str, work: impl FnOnce() -> psiray_hdl::Result<T>) -> psiray_hdl::Result<T> {
    let start = Instant::now();
    work().inspect(|_| println!("{what} took {:.3} s", start.elapsed().as_secs_f64()))
}

fn run(options: &Options) -> common::Outcome {
    let (design, budget) = (options.design(), options.budget());
    let exploration = timed("explore", || design.explore(budget))?;
    println!("{exploration}");
    tools::write_files(&options.out, &[("front.svg".into(), exploration.plot())])?;
    println!("wrote {}", options.out.join("front.svg").display());

    let fastest = timed("fit", || design.fit(budget))?;
    println!("{}: {}", fastest.schedule, fastest.estimate());
    let design = design.schedule(fastest.schedule);
    timed("generating its Verilog", || Ok(design.build()?.verilog()))?;
    Ok(())
}

fn main() -> ExitCode {
    common::exit(run(&Options::parse()))
}
