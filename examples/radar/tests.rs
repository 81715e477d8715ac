//! Runs the example as its command line would, and reads what it prints.

use std::{env, f64::consts::PI, fs, path::Path};

use clap::Parser;
use psiray::{npy, prelude::*};

use crate::{Options, run, scene};

/// What the example prints, or its error.
fn radar(frame: Option<&Path>, flags: &[&str]) -> Result<String, String> {
    let directory = tempfile::tempdir().unwrap();
    let picture = directory.path().join("new/map.svg");
    let mut words = vec!["radar", "--picture", picture.to_str().unwrap()];
    words.extend(flags.iter().copied().chain(frame.and_then(Path::to_str)));
    let options = Options::try_parse_from(words).map_err(|error| error.to_string())?;
    let mut printed = Vec::new();
    run(options, &mut printed).map_err(|error| error.to_string())?;
    assert!(fs::read_to_string(picture).unwrap().contains("Range-Doppler map"));
    Ok(String::from_utf8(printed).unwrap())
}

fn radar_on<S: Shape>(frame: &Array<Complex<f64>, S>, flags: &[&str]) -> Result<String, String> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("frame.npy");
    npy::write(&path, frame).unwrap();
    radar(Some(&path), flags)
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}

#[test]
fn finds_every_planted_target_and_nothing_else() {
    let printed = radar(None, &[]).unwrap();
    let numbers = |line: &str| line.split_whitespace().flat_map(str::parse).collect::<Vec<f64>>();
    let rows = printed.lines().filter(|line| line.contains('|')).map(numbers);
    let rows: Vec<_> = rows.filter(|row| !row.is_empty()).collect();
    // The beams at -30° and 8° happen to have a null near the jammer: Δ sin θ is close to k/8.
    assert_says(&printed, "detections: 4 with MVDR beams, 2 with conventional ones");
    assert_eq!(rows.len(), scene::TARGETS.len(), "{printed}");
    for (row, target) in rows.iter().zip(scene::TARGETS) {
        assert_eq!(row.len(), 8, "{printed}");
        assert!((row[4] - target.metres).abs() <= scene::RANGE_STEP / 2.0, "{printed}");
        assert!((row[5] - target.velocity).abs() <= scene::VELOCITY_STEP / 2.0, "{printed}");
        assert!((row[6] - target.degrees).abs() <= 1.0, "{printed}");
    }
}

#[test]
fn finds_a_tone_beside_a_stronger_static_return() {
    let frame = Array::from_fn([5, 4, 10], |[chirp, antenna, sample]| {
        let turns = 3.0 * chirp as f64 / 5.0 + 7.0 * sample as f64 / 10.0;
        Complex::cis(2.0 * PI * turns - PI * antenna as f64 / 2.0) + 100.0
    });
    // Four antennas of (5 × 10)² each, and sin θ = -1/2.
    let printed = radar_on(&frame, &[]).unwrap();
    assert_says(&printed, "strongest: doppler bin 3, range bin 7, 40.000 dB\nbearing: -30.0 deg\n");
}

#[test]
fn unsigned_words_need_a_decision() {
    let frame = array![[5.0, 5.0], [65531.0, 65531.0]].cast::<Complex<f64>>().eval();
    assert_says(&radar_on(&frame, &[]).unwrap_err(), "pass --adc-words to convert them");
    // 20 log10 of 4 × 5, and of 2 × 65526.
    let converted = radar_on(&frame, &["--adc-words"]).unwrap();
    assert_says(&converted, "doppler bin 1, range bin 0, 26.021 dB");
    assert!(!converted.contains("bearing"));
    assert_says(&radar_on(&frame, &["--as-is"]).unwrap(), "102.349 dB");
    assert_says(&radar_on(&frame, &["--as-is", "--adc-words"]).unwrap_err(), "cannot be used with");
}

#[test]
fn bad_frames_are_explained() {
    let filled = |dims: [usize; 2], value: f64| Array::from_elem(dims, Complex::new(value, 0.0));
    for (frame, flags, expected) in [
        (filled([1, 8], 1.0), &[][..], "shape [1, 8] is not a frame"),
        (filled([4, 0], 1.0), &[], "shape [4, 0] is not a frame"),
        (filled([4, 4], f64::NAN), &[], "NaN or infinite"),
        (filled([4, 4], 1e200), &[], "overflows"),
        (filled([4, 4], 0.0), &[], "nothing moves"),
        (filled([4, 4], -1.0), &["--adc-words"], "whole numbers from 0 to 65535"),
    ] {
        assert_says(&radar_on(&frame, flags).unwrap_err(), expected);
    }
    assert_says(&radar_on(&Array::zeros([8]), &[]).unwrap_err(), "shape [8] is not a frame");
    assert_says(&radar(Some(Path::new("absent.npy")), &[]).unwrap_err(), "absent.npy");
    assert_says(&radar(Some(Path::new("Cargo.toml")), &[]).unwrap_err(), "Cargo.toml");
    assert_says(&radar(None, &["--help"]).unwrap_err(), "--adc-words");
}

#[test]
#[ignore = "needs the recorded frames under PSIRAY_DATA"]
fn recorded_frames_give_their_reference_results() {
    let data = env::var_os("PSIRAY_DATA").expect("PSIRAY_DATA names the data directory");
    for (name, expected) in [
        ("simple_frame_1.npy", "strongest: doppler bin 120, range bin 41, 111.443 dB\nrange-"),
        (
            "doppler_example_1.npy",
            "strongest: doppler bin 7, range bin 60, 117.967 dB\nbearing: 7.5 deg\n",
        ),
    ] {
        let path = Path::new(&data).join("radar").join(name);
        assert_says(&radar(Some(&path), &["--adc-words"]).unwrap(), expected);
        assert_says(&radar(Some(&path), &[]).unwrap_err(), "--adc-words");
    }
}
