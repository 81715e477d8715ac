//! WAV files as interleaved samples whose full scale is 1.

use std::{
    fs::{self, File},
    io::{BufWriter, Read},
    path::{self, Path},
};

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

use crate::Outcome;

/// The samples, and the format to write them back in: their own, but 32 bits for 64-bit floats.
pub fn read(mut file: impl Read) -> Outcome<(WavSpec, Vec<f64>)> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    if bytes.get(8..12) != Some(b"WAVE") {
        return Err("this RIFF file is not a WAV file".into());
    }
    // hound loses its place after a chunk of odd length, so it is given only the two that it needs.
    let (format, data) = (chunk(&bytes, "fmt ")?, chunk(&bytes, "data")?);
    if let Some(spec) = doubles(&format[8..]) {
        if !data[8..].len().is_multiple_of(8 * usize::from(spec.channels)) {
            return Err("the WAV file ends in the middle of a frame".into());
        }
        return Ok((
            spec,
            data[8..].as_chunks().0.iter().map(|&x| f64::from_le_bytes(x)).collect(),
        ));
    }
    let reader = WavReader::new(bytes[..12].chain(format).chain(data)).map_err(problem)?;
    let spec = reader.spec();
    let values: Result<_, _> = match spec.sample_format {
        SampleFormat::Float => reader.into_samples::<f32>().map(|x| x.map(f64::from)).collect(),
        SampleFormat::Int => {
            let scaled = |sample: i32| f64::from(sample) / full_scale(spec);
            reader.into_samples().map(|sample| sample.map(scaled)).collect()
        }
    };
    Ok((spec, values.map_err(problem)?))
}

/// The first chunk called `name`, with its header of 8 bytes.
fn chunk<'a>(file: &'a [u8], name: &str) -> Result<&'a [u8], String> {
    let mut rest = &file[12..];
    while let Some(&[_, _, _, _, ref len @ ..]) = rest.first_chunk::<8>() {
        let len = (u32::from_le_bytes(*len) as usize).saturating_add(8);
        let chunk = rest.get(..len).ok_or("the WAV file is shorter than its header says")?;
        if chunk.starts_with(name.as_bytes()) {
            return Ok(chunk);
        }
        rest = rest.get(len.next_multiple_of(2)..).unwrap_or_default();
    }
    Err(format!("the WAV file has no {name:?} chunk"))
}

/// The format, if its samples are 64-bit floats, which SciPy writes and hound does not read.
fn doubles(format: &[u8]) -> Option<WavSpec> {
    const FLOAT: u16 = 3;
    const EXTENSIBLE: u16 = 0xFFFE;
    let word = |at: usize| Some(u16::from_le_bytes(*format.get(at..)?.first_chunk()?));
    let encoding = if word(0)? == EXTENSIBLE { word(24)? } else { word(0)? };
    let (channels, sample_rate) = (word(2)?, u32::from(word(4)?) | u32::from(word(6)?) << 16);
    let sample_format = SampleFormat::Float;
    (encoding == FLOAT && word(14)? == 64 && channels > 0).then_some(WavSpec {
        channels,
        sample_rate,
        bits_per_sample: 32,
        sample_format,
    })
}

fn full_scale(spec: WavSpec) -> f64 {
    2f64.powi(i32::from(spec.bits_per_sample) - 1)
}

fn problem(error: hound::Error) -> String {
    match error {
        hound::Error::IoError(_) => "the WAV file's format chunk is damaged".into(),
        hound::Error::Unsupported | hound::Error::TooWide | hound::Error::InvalidSampleFormat => {
            "WAV samples must be integers of 8, 16, 24 or 32 bits, or floats".into()
        }
        other => other.to_string(),
    }
}

/// Replaces the file once the new one is complete.
/// Returns how many samples were beyond the format's range.
pub fn write(path: &Path, spec: WavSpec, values: &[f64]) -> Outcome<usize> {
    let target = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
    let directory = target.parent().ok_or("it is not in a directory")?;
    let mut temporary =
        tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(&target) {
        if old.permissions().readonly() {
            return Err("it is read-only".into());
        }
        temporary.as_file().set_permissions(old.permissions())?;
    }
    let (mut writer, mut clipped) = (WavWriter::new(BufWriter::new(&mut temporary), spec)?, 0);
    let scale = full_scale(spec);
    for &value in values {
        if spec.sample_format == SampleFormat::Float {
            writer.write_sample(value as f32)?;
        } else {
            let level = (value * scale).round();
            clipped += usize::from(!(-scale..scale).contains(&level));
            writer.write_sample(level.clamp(-scale, scale - 1.0) as i32)?;
        }
    }
    writer.finalize()?;
    temporary.persist(target)?;
    Ok(clipped)
}
