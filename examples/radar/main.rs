//! Finds targets in a synthetic pulse-Doppler scene, or the strongest mover in a recorded frame.

#[path = "../support/noise.rs"]
mod noise;
#[path = "../support/picture.rs"]
mod picture;
mod recorded;
mod scene;
mod search;
#[cfg(test)]
mod tests;
#[path = "../support/units.rs"]
mod units;

use std::{
    error::Error,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::Parser;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Radar processing with psiray.
///
/// With no FRAME, synthesises a pulse-Doppler scene and lists the targets that it planted beside
/// those that it found. With one, finds the strongest moving return in a recorded FMCW frame.
///
/// A frame's two FFTs are unscaled and have no window, power is summed over the antennas, and
/// Doppler bin 0 is left out of the search. The bearing is the peak of that cell's Bartlett
/// spectrum, for antennas half a wavelength apart, with no calibration. Some capture tools store
/// signed 16-bit samples as unsigned numbers; a frame that looks like that needs --adc-words or
/// --as-is.
#[derive(Parser)]
#[command(name = "radar")]
struct Options {
    /// A .npy file of chirps x samples, or chirps x antennas x samples
    frame: Option<PathBuf>,
    /// The frame holds 16-bit ADC words stored unsigned: read 32768 to 65535 as negative
    #[arg(long, requires = "frame", conflicts_with = "as_is")]
    adc_words: bool,
    /// Use the frame's values as they are, even if they look like unsigned ADC words
    #[arg(long, requires = "frame")]
    as_is: bool,
    /// The seed of the synthetic scene's noise
    #[arg(long, default_value_t = 1, conflicts_with = "frame")]
    seed: u64,
    /// Where to write the range-Doppler map, as SVG [default: target/radar.svg]
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
}

fn run(options: Options, out: &mut impl Write) -> Outcome {
    let picture = options.picture.unwrap_or_else(|| picture::in_target("radar.svg"));
    match options.frame {
        Some(path) => {
            let frame = recorded::read(&path, options.adc_words, options.as_is);
            recorded::report(&frame?, &picture, out)?
        }
        None => search::report(options.seed, &picture, out)?,
    }
    Ok(writeln!(out, "range-Doppler map: {}", picture.display())?)
}

fn main() -> ExitCode {
    if let Err(error) = run(Options::parse(), &mut io::stdout()) {
        eprintln!("radar: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
