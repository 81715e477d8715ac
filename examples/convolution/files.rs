//! Reading recordings from `.npy` and WAV files, and writing results in their image.

use std::{
    fmt,
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::{self, Path},
};

use hound::{SampleFormat, WavSpec};
use psiray::{
    element::ElementType,
    npy::{self, Dtype},
    prelude::*,
};

use crate::{Channels, Outcome, wav};

/// A signal, and how its file arranged it. A real filter treats the real and imaginary parts of a
/// complex signal alike, so each is a channel.
pub struct Recording {
    pub channels: Channels,
    pub sample_rate: f64,
    dims: Vec<usize>,
    /// The number of real values from one sample of a channel to its next.
    interleaved: usize,
    complex: bool,
    /// The format in which it can be written as sound.
    sound: Option<WavSpec>,
}

impl Recording {
    /// Reads a file of either kind, whatever its name.
    pub fn read(path: &Path, sample_rate: Option<f64>, axis: Option<isize>) -> Outcome<Self> {
        let read = || {
            let mut file = BufReader::new(File::open(path)?);
            match file.fill_buf()? {
                [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => {
                    Self::from_npy(npy::Reader::new(file)?, sample_rate.unwrap_or(1.0), axis)
                }
                [b'R', b'I', b'F', b'F', ..] if sample_rate.is_some() || axis.is_some() => {
                    Err("a WAV file has its own sample rate and time axis".into())
                }
                [b'R', b'I', b'F', b'F', ..] => Self::from_wav(file),
                _ => Err("this is neither a .npy file nor a WAV file".into()),
            }
        };
        read().map_err(|error| format!("cannot read {}: {error}", path.display()).into())
    }

    /// One channel of sound.
    pub fn synthetic(channels: Channels, sample_rate: u32) -> Self {
        let sample_format = SampleFormat::Float;
        let sound = Some(WavSpec { channels: 1, sample_rate, bits_per_sample: 32, sample_format });
        let (dims, sample_rate) = (vec![channels.len()], sample_rate.into());
        Self { channels, sample_rate, dims, interleaved: 1, complex: false, sound }
    }

    fn from_npy(
        reader: npy::Reader<BufReader<File>>,
        sample_rate: f64,
        axis: Option<isize>,
    ) -> Outcome<Self> {
        let dims = reader.dims().to_vec();
        let axis = match (axis, dims.len()) {
            (_, 0) => return Err("it holds a single number, not a signal".into()),
            (_, 9..) => return Err("it has more than 8 axes".into()),
            (None, 1) => 0,
            (None, _) => {
                return Err(format!("its shape is {dims:?}: say which is time with --axis").into());
            }
            (Some(axis), rank) => (0..rank)
                .find(|&k| axis == k as isize || axis == k as isize - rank as isize)
                .ok_or(format!("its shape {dims:?} has no axis {axis}"))?,
        };
        let complex = matches!(reader.element_type(), ElementType::Complex(_));
        let values = if complex {
            let values = reader.flattened().read_as::<Complex<f64>, shape![_]>()?;
            values.iter().flat_map(|z| [z.re, z.im]).collect()
        } else {
            reader.flattened().read_as::<f64, shape![_]>()?.into_vec()
        };
        Self::arranged(&values, dims, axis, complex, sample_rate)
    }

    fn from_wav(file: BufReader<File>) -> Outcome<Self> {
        let (spec, values) = wav::read(file)?;
        let dims = match usize::from(spec.channels) {
            1 => vec![values.len()],
            channels => vec![values.len() / channels, channels],
        };
        let recording = Self::arranged(&values, dims, 0, false, spec.sample_rate.into())?;
        Ok(Self { sound: Some(spec), ..recording })
    }

    fn arranged(
        values: &[f64],
        dims: Vec<usize>,
        axis: usize,
        complex: bool,
        sample_rate: f64,
    ) -> Outcome<Self> {
        if values.is_empty() {
            return Err("it holds no samples".into());
        }
        let interleaved = dims[axis + 1..].iter().product::<usize>() * if complex { 2 } else { 1 };
        let (len, count) = (dims[axis], values.len() / dims[axis]);
        let stored = View::from_slice([count / interleaved, len, interleaved], values)?;
        let channels = stored.mt().try_eval()?.into_shape([count, len])?;
        Ok(Self { channels, sample_rate, dims, interleaved, complex, sound: None })
    }

    /// The values of `channels` in the order of this recording's file.
    fn in_file_order(&self, channels: &Channels) -> Outcome<Vec<f64>> {
        let [count, len] = channels.dims();
        let dims = [count / self.interleaved, self.interleaved, len];
        Ok(View::from_slice(dims, channels.as_slice())?.mt().try_eval()?.into_vec())
    }
}

impl fmt::Display for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [count, len] = self.channels.dims();
        let (count, kind) = if self.complex { (count / 2, "complex") } else { (count, "real") };
        write!(f, "{count} × {len} {kind} samples at {} Hz", self.sample_rate)
    }
}

/// Refuses to write one of these files over another.
pub fn check_distinct(input: Option<&Path>, output: Option<&Path>, picture: &Path) -> Outcome {
    let real = |path: &Path| fs::canonicalize(path).or_else(|_| path::absolute(path)).ok();
    let picture = Some(picture);
    for (kept, written, problem) in [
        (input, output, "the result would overwrite the recording"),
        (input, picture, "the picture would overwrite the recording"),
        (output, picture, "the picture would overwrite the result"),
    ] {
        if let Some(kept) =
            kept.and_then(real).filter(|kept| written.and_then(real).as_ref() == Some(kept))
        {
            return Err(format!("{problem}, {}", kept.display()).into());
        }
    }
    Ok(())
}

/// A file that can hold the result of filtering a recording.
pub struct Destination<'a> {
    path: &'a Path,
    recording: &'a Recording,
    sound: Option<WavSpec>,
}

impl<'a> Destination<'a> {
    /// The name's extension chooses the format.
    pub fn new(path: &'a Path, recording: &'a Recording) -> Outcome<Self> {
        let refusal = |problem| format!("cannot write {}: {problem}", path.display());
        let sound = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => None,
            Some("wav") => {
                Some(recording.sound.ok_or(refusal("a .npy file is filtered to a .npy file"))?)
            }
            _ => return Err(refusal("the name must end in .npy or .wav").into()),
        };
        Ok(Self { path, recording, sound })
    }

    /// Writes the whole result, or else leaves any old file as it was.
    pub fn write(&self, channels: &Channels, out: &mut impl Write) -> Outcome {
        let (path, dims) = (self.path, &self.recording.dims);
        let values = self.recording.in_file_order(channels)?;
        if let Some(spec) = self.sound {
            let clipped = wav::write(path, spec, &values)
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            if clipped > 0 {
                writeln!(
                    out,
                    "warning: {clipped} samples were clipped; a .npy file would keep them"
                )?;
            }
        } else if self.recording.complex {
            let values: Vec<_> = values.chunks(2).map(|z| Complex::new(z[0], z[1])).collect();
            write_npy(path, dims, &values)?;
        } else {
            write_npy(path, dims, &values)?;
        }
        Ok(writeln!(out, "result: {}", path.display())?)
    }
}

fn write_npy<T: Dtype>(path: &Path, dims: &[usize], values: &[T]) -> Outcome {
    macro_rules! ranks {
        ($($rank:literal)*) => {$(
            if let Ok(dims) = <[usize; $rank]>::try_from(dims) {
                return Ok(npy::write(path, View::from_slice(dims, values)?)?);
            }
        )*};
    }
    ranks!(1 2 3 4 5 6 7 8);
    Err(format!("cannot write an array of {} axes", dims.len()).into())
}
