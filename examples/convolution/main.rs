//! Designs a low-pass filter, runs it over a recording, and shows the loop that it reduces to.

mod files;
#[path = "../support/picture.rs"]
mod picture;
#[cfg(test)]
mod tests;
mod wav;

use std::{
    error::Error,
    f64::consts::TAU,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Parser, ValueEnum};
use files::{Destination, Recording};
use picture::{Labels, Line};
use psiray::{
    prelude::*,
    signal::{FftFilter, Window, low_pass},
};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
/// One channel in each row.
type Channels = Array<f64, shape![_, _]>;
type Taps = Array<f64, shape![_]>;

/// Designs a low-pass filter, runs it over a recording, and shows the loop that it reduces to.
///
/// The result has the recording's length, with the filter's delay removed.
///
/// It reads WAV files of 8- to 32-bit integers or of floats, and real or complex .npy files (float16
/// with the feature `half`). A .npy result is in double precision. A WAV result keeps the
/// recording's format, except that 64-bit floats become 32-bit.
#[derive(Parser)]
#[command(name = "convolution")]
struct Options {
    /// A WAV file, or a .npy file of real or complex numbers [default: a test signal]
    file: Option<PathBuf>,
    /// Where the gain falls to a half, in Hz [default: a tenth of the sample rate]
    #[arg(long, allow_negative_numbers = true)]
    cutoff: Option<f64>,
    /// The samples per second of a .npy file [default: 1]
    #[arg(long, requires = "file", allow_negative_numbers = true)]
    sample_rate: Option<f64>,
    /// The time axis of a .npy file that has several; -1 is the last
    #[arg(long, requires = "file", allow_negative_numbers = true)]
    axis: Option<isize>,
    /// The filter's length; an even one leaves a delay of half a sample
    #[arg(long, default_value_t = 101, value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    taps: u32,
    /// The window that tapers the filter
    #[arg(long, value_enum, default_value_t = Taper::Hamming)]
    window: Taper,
    /// Convolve by FFT, which is faster for hundreds of taps but spreads a NaN further
    #[arg(long)]
    fft: bool,
    /// Write the result to this .npy or .wav file [default: write none]
    #[arg(long, short)]
    output: Option<PathBuf>,
    /// Draw the signal and the result in this SVG file [default: target/convolution.svg]
    #[arg(long)]
    picture: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Taper {
    Rectangular,
    Hann,
    Hamming,
    Blackman,
}

impl From<Taper> for Window {
    fn from(taper: Taper) -> Self {
        match taper {
            Taper::Rectangular => Self::Rectangular,
            Taper::Hann => Self::Hann,
            Taper::Hamming => Self::Hamming,
            Taper::Blackman => Self::Blackman,
        }
    }
}

fn main() -> ExitCode {
    let mut report = Vec::new();
    let outcome = run(&Options::parse(), &mut report);
    // A reader that has gone away does not undo the work.
    let _ = io::stdout().write_all(&report);
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(options: &Options, out: &mut impl Write) -> Outcome {
    let picture = options.picture.clone().unwrap_or(picture::in_target("convolution.svg"));
    files::check_distinct(options.file.as_deref(), options.output.as_deref(), &picture)?;
    let recording = match &options.file {
        Some(path) => Recording::read(path, options.sample_rate, options.axis)?,
        None => test_signal(),
    };
    let destination = options.output.as_deref().map(|path| Destination::new(path, &recording));
    let destination = destination.transpose()?;

    let (signal, rate) = (&recording.channels, recording.sample_rate);
    let cutoff = options.cutoff.unwrap_or(rate / 10.0);
    let taps: Taps = low_pass(options.taps as usize, cutoff, rate, options.window.into())?;
    writeln!(out, "signal: {recording}")?;
    writeln!(out, "filter: {} taps, cutoff {cutoff} Hz\n", taps.len())?;

    let filtered = filter(signal, &taps, options.fft, out)?;
    let rms = |x: &Channels| (x.norm_sqr().sum() / x.len() as f64).sqrt();
    writeln!(out, "\nroot mean square: {:.6} before, {:.6} after", rms(signal), rms(&filtered))?;
    let spoilt = |x: &Channels| x.iter().filter(|sample| !sample.is_finite()).count();
    if spoilt(&filtered) > 0 {
        let (before, after) = (spoilt(signal), spoilt(&filtered));
        writeln!(out, "warning: values that are not finite: {before} before, {after} after")?;
    }

    if let Some(destination) = destination {
        destination.write(&filtered, out)?;
    }
    draw(&picture, [signal, &filtered], rate, cutoff)?;
    Ok(writeln!(out, "picture: {}", picture.display())?)
}

/// Filters each channel, and prints the program that does so.
fn filter(signal: &Channels, taps: &Taps, by_fft: bool, out: &mut impl Write) -> Outcome<Channels> {
    let x = signal.along(n!(1));
    let (program, filtered) = if by_fft {
        let filter = FftFilter::new(taps);
        let y = x.fft_convolve(&filter, Mode::Same);
        (y.explain(), y.par().try_eval()?)
    } else {
        let y = x.convolve(taps, Mode::Same);
        (y.explain().name("h", taps), y.par().try_eval()?)
    };
    writeln!(out, "{}", program.name("x", signal).name_result("y"))?;
    Ok(filtered)
}

/// One second of a tone that the default filter keeps, under two that it removes.
fn test_signal() -> Recording {
    const RATE: u32 = 8000;
    let tone = |hertz: f64, i: usize| (TAU * hertz * i as f64 / f64::from(RATE)).sin();
    let sample =
        |[_, i]: [usize; 2]| 0.5 * tone(200.0, i) + 0.2 * (tone(1900.0, i) + tone(3100.0, i));
    Recording::synthetic(Array::from_fn([1, RATE as usize], sample), RATE)
}

/// Draws the start of the first channel: enough for a few dozen periods of the cutoff.
fn draw(path: &Path, [before, after]: [&Channels; 2], rate: f64, cutoff: f64) -> Outcome {
    let shown = ((40.0 * rate / cutoff) as usize).clamp(200, 4000).min(before.dims()[1]);
    // Single precision keeps the axes' ranges within what the plot can divide into ticks.
    let point = |i: usize, y: f64| (f64::from((i as f64 / rate) as f32), f64::from(y as f32));
    let curve = |name, x: &Channels| Line::new(name, (0..shown).map(|i| point(i, x[[0, i]])));
    let labels = Labels { title: "Low-pass filter", x: "time (s)", y: "amplitude" };
    picture::line_plot(path, labels, &[curve("signal", before), curve("filtered", after)])
}
