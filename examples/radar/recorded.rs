//! A recorded FMCW frame: one FFT gives range, a second Doppler, and the antennas a bearing.

use std::{io::Write, path::Path};

use psiray::{
    npy,
    prelude::*,
    signal::radar::{Beamformer, steering},
};

use crate::{
    Outcome,
    picture::{HeatMap, Labels},
    units::{bearings, decibels},
};

/// Samples by chirp, antenna and time.
pub type Frame = Array<Complex<f64>, shape![_, _, _]>;

pub fn read(path: &Path, adc_words: bool, as_is: bool) -> Outcome<Frame> {
    let refuse = |problem: &str| Err(format!("{}: {problem}", path.display()).into());
    let reader = npy::Reader::open(path)?;
    let dims = match *reader.dims() {
        [chirps @ (2..), samples @ (1..)] => [chirps, 1, samples],
        [chirps @ (2..), antennas @ (1..), samples @ (1..)] => [chirps, antennas, samples],
        ref dims => {
            return refuse(&format!(
                "shape {dims:?} is not a frame: expected chirps x samples or chirps x antennas x \
                 samples, with at least two chirps and no empty axis"
            ));
        }
    };
    let mut frame: Frame = reader.flattened().read_as::<_, shape![_]>()?.into_shape(dims)?;

    let parts = || frame.iter().flat_map(|sample| [sample.re, sample.im]);
    if !parts().all(f64::is_finite) {
        return refuse("the frame holds NaN or infinite samples");
    }
    let all_words = parts().all(|part| f64::from(part as u16) == part);
    if adc_words {
        if !all_words {
            return refuse("--adc-words needs whole numbers from 0 to 65535, and found others");
        }
        let signed = |word: f64| f64::from(word as u16 as i16);
        frame.update(|sample| Complex::new(signed(sample.re), signed(sample.im)));
    } else if !as_is && all_words && parts().any(|part| part > 32767.0) {
        return refuse(
            "the samples are whole numbers from 0 to 65535, some above 32767, like signed ADC \
             words stored unsigned: pass --adc-words to convert them, or --as-is to keep them",
        );
    }
    Ok(frame)
}

pub fn report(frame: &Frame, picture: &Path, out: &mut impl Write) -> Outcome {
    let [chirps, antennas, samples] = frame.dims();
    let cells = frame.along((n!(0), n!(2))).fft().eval();
    let power = cells.norm_sqr().along(n!(1)).sum().eval();
    if !power.iter().all(|power| power.is_finite()) {
        return Err("the samples are so large that their power overflows".into());
    }

    // Doppler bin 0 holds everything that stands still.
    let [row, range] = power.drop(1).argmax().expect("a frame has two chirps and a sample");
    let (doppler, level) = (row + 1, power[[row + 1, range]]);
    if level == 0.0 {
        return Err("nothing moves in this frame: it has no power outside Doppler bin 0".into());
    }
    let level = decibels(level);
    writeln!(out, "frame: {chirps} chirps x {antennas} antennas x {samples} samples")?;
    writeln!(out, "strongest: doppler bin {doppler}, range bin {range}, {level:.3} dB")?;
    if antennas > 1 {
        let snapshot = cells.psi([doppler]).along(n!(1)).pick(range).insert_axis(n!(1)).eval();
        writeln!(out, "bearing: {:.1} deg", bearing(&snapshot)?)?;
    }

    // The upper half of the Doppler bins stands for negative frequencies.
    let negative = chirps / 2;
    let lowest = -(negative as f64) - 0.5;
    HeatMap {
        labels: Labels { title: "Range-Doppler map", x: "range bin", y: "Doppler bin" },
        decibels: power.along(n!(0)).fftshift().map(decibels).eval().view(),
        x: -0.5..samples as f64 - 0.5,
        y: lowest..lowest + chirps as f64,
        marks: &[(range as f64, ((doppler + negative) % chirps) as f64 - negative as f64)],
    }
    .save(picture)
}

/// The peak of one cell's Bartlett spectrum, for antennas half a wavelength apart.
fn bearing(snapshot: &Array<Complex<f64>, shape![_, 1]>) -> Outcome<f64> {
    let degrees = bearings();
    let mut beams = Beamformer::conventional(&steering(snapshot.len(), 0.5, &degrees))?;
    Ok(degrees[beams.spectrum(snapshot)?.argmax().expect("the scan is not empty")])
}
