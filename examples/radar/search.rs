//! The chain that finds the synthetic scene's targets, assembled from the library's parts.

use std::{io::Write, path::Path};

use psiray::{
    prelude::*,
    signal::{
        Window, fftfreq,
        radar::{Beamformer, Cfar, Mvdr, RangeDoppler, steering},
    },
};

use crate::{
    Outcome,
    picture::{HeatMap, Labels},
    scene::{
        self, CHANNELS, JAMMER_DEGREES, JAMMER_LEVEL, PULSES, RANGE_STEP, SAMPLES, TARGETS, Target,
        VELOCITY_STEP,
    },
    units::{bearings, decibels},
};

const BEAMS: usize = 24;
/// The odds that one cell of noise is detected. A frame has about 1.5 million.
const FALSE_ALARMS: f64 = 1e-8;

pub fn report(seed: u64, picture: &Path, out: &mut impl Write) -> Outcome {
    let frame = scene::frame(seed);
    writeln!(out, "frame: {CHANNELS} antennas x {PULSES} pulses x {SAMPLES} samples")?;
    writeln!(out, "jammer: at {JAMMER_DEGREES} deg, {JAMMER_LEVEL} dB over the noise\n")?;

    // Pulse compression and Doppler filtering.
    let mut filter = RangeDoppler::new(&scene::pulse(), &Window::Hamming.periodic(PULSES))?;
    let cells = filter.process(&frame)?;

    // A fan of beams that null the jammer. One pulse's raw samples hold little else.
    let fan = steering(CHANNELS, 0.5, iota(BEAMS).map(|beam| 4.0 * beam as f64 - 46.0));
    let mut mvdr = Mvdr::new(1e-3)?;
    mvdr.train(frame.along(n!(1)).pick(0))?;
    let mut beams = Beamformer::new(mvdr.weights(&fan)?)?;
    let power = beams.power(cells)?;

    let mut cfar = Cfar::new(2, 16, FALSE_ALARMS)?;
    cfar.detect(power)?;

    // A detection's bearing is that of the fine beam where it stands highest above the noise.
    let degrees = bearings();
    let scan = steering(CHANNELS, 0.5, &degrees);
    let mut fine_beams = Beamformer::new(mvdr.weights(&scan)?)?;
    let fine_noise = mvdr.spectrum(&scan)?;
    let velocities = fftfreq(PULSES, 1.0 / (PULSES as f64 * VELOCITY_STEP));
    let mut found = Vec::new();
    for peak in cfar.peaks() {
        let snapshot = cells.along(n!(1)).pick(peak.doppler).along(n!(1)).drop(peak.range);
        let contrast = fine_beams.spectrum(snapshot.along(n!(1)).take(1))? / fine_noise;
        found.push(Target {
            metres: peak.range as f64 * RANGE_STEP,
            velocity: velocities[[peak.doppler]],
            degrees: degrees[contrast.argmax().expect("the scan is not empty")],
            level: decibels(peak.power / peak.noise),
        });
    }
    print(&found, out)?;

    cfar.detect(Beamformer::conventional(&fan)?.power(cells)?)?;
    let (adaptive, conventional) = (found.len(), cfar.peaks().len());
    writeln!(
        out,
        "\ndetections: {adaptive} with MVDR beams, {conventional} with conventional ones"
    )?;
    draw(power, &found, picture)
}

/// Draws each cell's best beam, relative to that beam's mean power.
fn draw(power: View<f32, shape![_, _, _]>, found: &[Target], picture: &Path) -> Outcome {
    let [_, _, ranges] = power.dims();
    let means = (power.along((n!(1), n!(2))).sum() / (PULSES * ranges) as f32).eval();
    let best = (power.t() / &means).along(n!(2)).max().t().eval();
    let slowest = -(PULSES as f64 + 1.0) / 2.0 * VELOCITY_STEP;
    HeatMap {
        labels: Labels { title: "Range-Doppler map", x: "range (m)", y: "velocity (m/s)" },
        decibels: best.along(n!(0)).fftshift().map(decibels).eval().view(),
        x: -0.5 * RANGE_STEP..(ranges as f64 - 0.5) * RANGE_STEP,
        y: slowest..slowest + PULSES as f64 * VELOCITY_STEP,
        marks: &Vec::from_iter(found.iter().map(|target| (target.metres, target.velocity))),
    }
    .save(picture)
}

/// Lists each planted target beside what was found within a cell of it, then any false alarms.
fn print(found: &[Target], out: &mut impl Write) -> Outcome {
    let matches = |a: &Target, b: &Target| {
        (a.metres - b.metres).abs() <= RANGE_STEP
            && (a.velocity - b.velocity).abs() <= VELOCITY_STEP
    };
    let columns = |Target { metres, velocity, degrees, level }: &Target| {
        format!("{metres:7.0} {velocity:8.1} {degrees:7.1} {level:7.1}")
    };
    let heading = "range m  vel m/s  at deg  SNR dB";
    writeln!(
        out,
        "{:32} | found (SNR after processing)\n{heading} | {heading}",
        "planted (SNR of one sample)"
    )?;
    for planted in &TARGETS {
        let partner = found.iter().find(|found| matches(found, planted));
        writeln!(out, "{} | {}", columns(planted), partner.map_or("missed".into(), columns))?;
    }
    for stray in found.iter().filter(|found| !TARGETS.iter().any(|planted| matches(found, planted)))
    {
        writeln!(out, "{:32} | {}", "false alarm", columns(stray))?;
    }
    Ok(())
}
