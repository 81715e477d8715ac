//! Runs the example as its command line would, and reads what it prints.

use std::{f64::consts::PI, fs};

use clap::Parser;
use psiray::{npy, prelude::*};

use crate::{Matrix, Options, noise::Noise, run};

/// The bearing and level of each source that the example prints, or its error.
fn sources(data: Option<&Matrix>, flags: &[&str]) -> Result<Vec<[f64; 2]>, String> {
    let directory = tempfile::tempdir().unwrap();
    let [picture, file] = ["spectra.svg", "data.npy"].map(|name| directory.path().join(name));
    let mut words = [&["beamforming", "--picture", picture.to_str().unwrap()], flags].concat();
    if let Some(data) = data {
        npy::write(&file, data).unwrap();
        words.push(file.to_str().unwrap());
    }
    let mut printed = Vec::new();
    let options = Options::try_parse_from(words).map_err(|error| error.to_string())?;
    run(options, &mut printed).map_err(|error| error.to_string())?;
    assert!(fs::read_to_string(&picture).unwrap().contains("MVDR"));

    let numbers =
        |line: &str| Vec::from_iter(line.split(' ').flat_map(str::parse)).try_into().unwrap();
    let printed = String::from_utf8(printed).unwrap();
    Ok(printed.lines().filter(|line| line.starts_with("source:")).map(numbers).collect())
}

#[test]
fn separates_two_sources_inside_one_beam() {
    let found = sources(None, &["--explain"]).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|source| source[0])), [-25.0, 10.0, 14.0]);
    assert!(found.iter().all(|source| (source[1] - 15.0).abs() < 0.3), "{found:?}");
}

#[test]
fn finds_a_plane_wave_in_a_file_and_nothing_in_noise() {
    let mut noise = Noise::new(2);
    let mut data = Array::from_fn([6, 500], |_| noise.sample() * 0.1);
    assert!(sources(Some(&data), &[]).unwrap().is_empty());
    // A quarter turn back from each antenna to the next: sin θ = -1/2.
    data += &Array::from_fn([6, 500], |[m, k]| {
        Complex::from_polar(10.0, k as f64 - PI / 2.0 * m as f64)
    });
    assert_eq!(sources(Some(&data), &[]).unwrap(), [[-30.0, 20.0]]);
}

#[test]
fn bad_input_is_explained() {
    let filled = |dims: [usize; 2], value: f64| Some(Array::from_elem(dims, Complex::from(value)));
    for (data, flags, expected) in [
        (filled([100, 4], 1.0), &[][..], "shape [100, 4] is not antennas x snapshots"),
        (filled([4, 9], f64::NAN), &[], "NaN or infinity in the snapshots"),
        (filled([4, 9], 0.0), &[], "covariance is singular"),
        (None, &["absent.npy"], "absent.npy"),
        (None, &["--sources", "10,100"], "degrees from -90 to 90"),
        (None, &["--spacing", "0"], "a positive number"),
        (None, &["--spacing", "1", "--sources", "30"], "alias"),
        (None, &["--help"], "--antennas"),
    ] {
        let error = sources(data.as_ref(), flags).unwrap_err();
        assert!(error.contains(expected), "{expected:?} is not in {error:?}");
    }
}
