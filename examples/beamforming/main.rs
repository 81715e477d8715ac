//! Steers a line array, finds the sources that it hears, and separates their signals.

#[path = "../support/noise.rs"]
mod noise;
#[path = "../support/picture.rs"]
mod picture;
#[cfg(test)]
mod tests;
#[path = "../support/units.rs"]
mod units;

use std::{
    error::Error,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Parser, value_parser};
use noise::Noise;
use picture::{Labels, Line};
use psiray::{
    linalg, npy,
    prelude::*,
    signal::radar::{Beamformer, Mvdr, steering},
};
use units::{amplitude, bearings, decibels};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
type Matrix = Array<Complex<f64>, shape![_, _]>;

/// The power of each synthetic source over the noise at one antenna, in decibels.
const SOURCE_LEVEL: f64 = 15.0;
const SNAPSHOTS: usize = 4096;
/// A peak of the MVDR spectrum is a source if it is this many times the spectrum's median.
const PROMINENCE: f64 = 4.0;

/// Beamforming with psiray.
///
/// Scans a line of antennas over all bearings with conventional (Bartlett) and adaptive (MVDR)
/// beams, lists the sources, and separates their signals. With no FILE the sources are synthetic.
#[derive(Parser)]
#[command(name = "beamforming")]
struct Options {
    /// A .npy file of antennas x snapshots
    file: Option<PathBuf>,
    /// The distance between antennas, in wavelengths
    #[arg(long, default_value_t = 0.5, value_parser = spacing)]
    spacing: f64,
    /// The number of synthetic antennas
    #[arg(long, default_value_t = 16, conflicts_with = "file", value_parser = value_parser!(u16).range(2..=1024))]
    antennas: u16,
    /// The synthetic sources' bearings, in degrees from broadside
    #[arg(long, default_value = "-25,10,14", conflicts_with = "file")]
    #[arg(value_delimiter = ',', allow_hyphen_values = true, value_parser = bearing)]
    sources: Vec<f64>,
    /// Also print the loops that the separation reduces to
    #[arg(long)]
    explain: bool,
    /// Where to write the spectra, as SVG [default: target/beamforming.svg]
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
}

fn spacing(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&spacing: &f64| spacing > 0.0 && spacing.is_finite())
        .ok_or("expected a positive number")
}

fn bearing(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|degrees| (-90.0..=90.0).contains(degrees))
        .ok_or("expected degrees from -90 to 90")
}

fn synthesise(options: &Options) -> Matrix {
    let (mut noise, antennas) = (Noise::new(1), usize::from(options.antennas));
    let arrivals =
        steering::<f64, _, _>(antennas, options.spacing, View::from(&options.sources[..]));
    let signals = Array::from_fn([options.sources.len(), SNAPSHOTS], |_| {
        noise.sample() * amplitude(SOURCE_LEVEL)
    });
    let mut snapshots = Array::from_fn([antennas, SNAPSHOTS], |_| noise.sample());
    snapshots += arrivals.t().inner(&signals);
    snapshots
}

fn read(path: &Path) -> Outcome<Matrix> {
    let snapshots: Matrix = npy::read_as(path)?;
    let dims @ [antennas, count] = snapshots.dims();
    if antennas < 2 || count < antennas {
        let expected =
            "antennas x snapshots, with two antennas or more and at least as many snapshots";
        return Err(format!("{}: shape {dims:?} is not {expected}", path.display()).into());
    }
    Ok(snapshots)
}

/// The indices of the local maxima that stand well above the median.
fn peaks(spectrum: View<f64, shape![_]>) -> Array<usize, shape![_]> {
    let floor = PROMINENCE * spectrum.kth(spectrum.len() / 2).expect("the scan is not empty");
    let level = |look: usize| spectrum.get([look]).copied().unwrap_or(0.0);
    let is_peak = |&look: &usize| {
        level(look) > floor.max(level(look.wrapping_sub(1))) && level(look) >= level(look + 1)
    };
    (0..spectrum.len()).filter(is_peak).collect()
}

fn run(options: Options, out: &mut impl Write) -> Outcome {
    let snapshots = options.file.as_deref().map_or_else(|| Ok(synthesise(&options)), read)?;
    let [antennas, count] = snapshots.dims();
    writeln!(out, "{antennas} antennas, {count} snapshots")?;
    if options.file.is_none() {
        writeln!(out, "planted: {:?} deg, each at {SOURCE_LEVEL} dB", options.sources)?;
    }

    let degrees = bearings();
    let scan = steering(antennas, options.spacing, &degrees);
    let (mut conventional, mut mvdr) = (Beamformer::conventional(&scan)?, Mvdr::new(1e-4)?);
    let bartlett = conventional.spectrum(&snapshots)?;
    mvdr.train(&snapshots)?;
    let capon = mvdr.spectrum(&scan)?;
    let sources = peaks(capon);

    // Each column of B steers a beam at one source, so Bᴴ C is what those beams hear in the
    // snapshots C. Beams overlap; A, the inverse of Bᴴ B, takes the other sources out of each.
    let b = scan.gather(&sources).t().eval();

    let a = linalg::solve(b.h().inner(&b), eye(sources.len())).map_err(
        |_| "two peaks cannot be told apart: antennas over half a wavelength apart alias",
    )?;
    let signals = a.inner(b.h().inner(&snapshots));
    let energies = signals.eval().norm_sqr().along(n!(1)).sum().eval();

    writeln!(out, "sources found: {}", sources.len())?;
    for (&look, energy) in sources.iter().zip(&energies) {
        writeln!(
            out,
            "source: {:.1} deg, {:.1} dB",
            degrees[[look]],
            decibels(energy / count as f64)
        )?;
    }
    if options.explain {
        writeln!(out, "\nA (Bᴴ C) reduces to\n{}", signals.explain())?;
    }

    let path = options.picture.unwrap_or_else(|| picture::in_target("beamforming.svg"));
    let lines = [("conventional", bartlett), ("MVDR", capon)].map(|(name, power)| {
        Line::new(
            name,
            degrees.iter().zip(power).map(|(&degrees, &power)| (degrees, decibels(power))),
        )
    });
    picture::line_plot(
        &path,
        Labels { title: "Angle spectra", x: "bearing (deg)", y: "power (dB)" },
        &lines,
    )?;
    Ok(writeln!(out, "spectra: {}", path.display())?)
}

fn main() -> ExitCode {
    if let Err(error) = run(Options::parse(), &mut io::stdout()) {
        eprintln!("beamforming: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
