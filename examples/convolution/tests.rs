//! The example as a user runs it, in a directory of its own.

use std::{f64::consts::TAU, fs, path::PathBuf};

use clap::Parser;
use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use psiray::{npy, prelude::*};
use tempfile::TempDir;

use crate::{Options, run};

struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The report or the error. A word with a dot and no digit names a file in the directory.
    fn run(&self, arguments: &str) -> Result<String, String> {
        let is_file = |word: &str| word.contains('.') && !word.contains(char::is_numeric);
        let line = format!("convolution --picture plot.svg {arguments}");
        let words =
            line.split_whitespace().map(|w| if is_file(w) { self.path(w) } else { w.into() });
        let mut report = Vec::new();
        run(&Options::parse_from(words), &mut report).map_err(|error| error.to_string())?;
        Ok(String::from_utf8(report).unwrap())
    }

    fn write_wav(&self, spec: WavSpec, values: impl Iterator<Item = f64>) {
        let mut writer = WavWriter::create(self.path("in.wav"), spec).unwrap();
        for value in values {
            match spec.sample_format {
                SampleFormat::Float => writer.write_sample(value as f32),
                SampleFormat::Int => writer.write_sample((value * scale(spec)).round() as i32),
            }
            .unwrap();
        }
        writer.finalize().unwrap();
    }
}

fn scale(spec: WavSpec) -> f64 {
    (1u64 << (spec.bits_per_sample - 1)) as f64
}

fn spec(channels: u16, bits_per_sample: u16, sample_format: SampleFormat) -> WavSpec {
    WavSpec { channels, sample_rate: 8000, bits_per_sample, sample_format }
}

#[test]
fn the_test_signal_keeps_only_its_low_tone() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("").unwrap();
    assert!(report.contains("y[i, j] = sum(") && report.contains("h[100 - k]"), "{report}");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1, "only the picture is written");
    assert!(fs::read_to_string(sandbox.path("plot.svg")).unwrap().contains("filtered"));
    for method in ["", "--fft"] {
        sandbox.run(&format!("-o out.npy {method}")).unwrap();
        let y: Array<f64, shape![_]> = npy::read(sandbox.path("out.npy")).unwrap();
        assert!((50..7950).all(|i| (y[[i]] - 0.5 * (TAU * i as f64 / 40.0).sin()).abs() < 2e-3));
    }
}

#[test]
fn sound_keeps_its_format_and_its_channels_apart() {
    use SampleFormat::{Float, Int};
    let sandbox = Sandbox::new();
    for spec in
        [spec(1, 8, Int), spec(2, 16, Int), spec(3, 24, Int), spec(6, 32, Int), spec(2, 32, Float)]
    {
        let channels = usize::from(spec.channels);
        let level = |i: usize| (i % channels + 1) as f64 / 16.0;
        let whistle = |i: usize| if (i / channels).is_multiple_of(2) { 0.25 } else { -0.25 };
        sandbox.write_wav(spec, (0..300 * channels).map(|i| level(i) + whistle(i)));
        sandbox.run("in.wav -o out.wav").unwrap();
        let reader = WavReader::open(sandbox.path("out.wav")).unwrap();
        assert_eq!((reader.spec(), reader.duration()), (spec, 300));
        let y: Vec<f64> = match spec.sample_format {
            Float => reader.into_samples::<f32>().map(|x| x.unwrap().into()).collect(),
            Int => {
                reader.into_samples::<i32>().map(|x| f64::from(x.unwrap()) / scale(spec)).collect()
            }
        };
        assert!(
            (50 * channels..250 * channels).all(|i| (y[i] - level(i)).abs() < 1e-3),
            "{spec:?}"
        );
    }
}

#[test]
fn doubles_are_read_past_a_chunk_of_odd_length() {
    let sandbox = Sandbox::new();
    let header = b"RIFF\x40\0\0\0WAVEfmt \x10\0\0\0\x03\0\x01\0\x40\x1f\0\0\0\xfa\0\0\x08\0\x40\0";
    let chunks = b"LIST\x03\0\0\0abc\0data\x10\0\0\0";
    let bytes = [&header[..], chunks, &0.1f64.to_le_bytes(), &(-0.7f64).to_le_bytes()].concat();
    fs::write(sandbox.path("in.wav"), bytes).unwrap();
    assert!(sandbox.run("in.wav --taps 1 -o out.npy").unwrap().contains("at 8000 Hz"));
    assert_eq!(npy::read::<f64, shape![2]>(sandbox.path("out.npy")).unwrap(), array![0.1, -0.7]);
}

#[test]
fn extreme_values_are_filtered_and_drawn() {
    let sandbox = Sandbox::new();
    for x in [[1e308, -1e308], [1e-320, 0.0], [1.0, 1.0 + f64::EPSILON], [1e30, 1e30]] {
        npy::write(sandbox.path("in.npy"), View::from(&x[..])).unwrap();
        sandbox.run("in.npy --taps 1 -o out.npy").unwrap();
        assert_eq!(npy::read::<f64, shape![2]>(sandbox.path("out.npy")).unwrap().as_slice(), x);
    }
}

#[test]
fn an_overshoot_is_clipped_and_reported() {
    let sandbox = Sandbox::new();
    sandbox.write_wav(spec(1, 16, SampleFormat::Int), (0..300).map(|_| -1.0));
    assert!(sandbox.run("in.wav -o out.wav").unwrap().contains("samples were clipped"));
    let mut reader = WavReader::open(sandbox.path("out.wav")).unwrap();
    assert!(reader.samples::<i16>().all(|sample| sample.unwrap() < -16000));
}

#[test]
fn arrays_keep_their_shape() {
    let sandbox = Sandbox::new();
    let x = Array::from_fn([2, 9, 3], |[i, _, k]| Complex::new(i as f32, k as f32));
    npy::write(sandbox.path("in.npy"), &x).unwrap();
    sandbox.run("in.npy --axis -2 --taps 3 -o out.npy").unwrap();
    let y: Array<Complex<f64>, shape![_, _, _]> = npy::read(sandbox.path("out.npy")).unwrap();
    let error = (&y - x.cast::<Complex<f64>>()).along(n!(1)).slice(1..8).abs().max();
    assert!(error.unwrap() < 1e-14);

    npy::write(sandbox.path("in.npy"), &array![200u8, 3]).unwrap();
    sandbox.run("in.npy --taps 1 -o out.npy").unwrap();
    assert_eq!(npy::read::<f64, shape![2]>(sandbox.path("out.npy")).unwrap(), array![200.0, 3.0]);
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write_wav(spec(2, 16, SampleFormat::Int), (0..100).map(|_| 0.0));
    npy::write(sandbox.path("matrix.npy"), &array![[1, 2], [3, 4]]).unwrap();
    npy::write(sandbox.path("empty.npy"), &Array::<f32, _>::zeros([0])).unwrap();
    fs::write(sandbox.path("cut.wav"), &fs::read(sandbox.path("in.wav")).unwrap()[..99]).unwrap();
    fs::write(sandbox.path("out.npy"), "old").unwrap();
    for (arguments, cause) in [
        ("missing.wav -o out.npy", "missing.wav: "),
        ("out.npy", "neither a .npy file nor a WAV file"),
        ("cut.wav -o out.npy", "shorter than its header says"),
        ("empty.npy -o out.npy", "no samples"),
        ("matrix.npy -o out.npy", "its shape is [2, 2]: say which is time with --axis"),
        ("matrix.npy --axis 2 -o out.npy", "has no axis 2"),
        ("matrix.npy --axis 0 -o out.wav", "is filtered to a .npy file"),
        ("in.wav --sample-rate 5 -o out.npy", "its own sample rate"),
        ("in.wav --cutoff 4000 -o out.npy", "half the sample rate, 4000"),
        ("in.wav -o in.wav", "would overwrite the recording"),
        ("in.wav -o out.txt", "must end in .npy or .wav"),
        ("in.wav -o nowhere/out.wav", "cannot write"),
    ] {
        let error = sandbox.run(arguments).unwrap_err();
        assert!(error.contains(cause), "{arguments}: {error}");
    }
    assert_eq!(fs::read(sandbox.path("out.npy")).unwrap(), b"old");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 5);
}
