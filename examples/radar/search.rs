//! The chain that finds the synthetic scene's targets.

use std::{f32::consts::PI, io::Write, path::Path};

use psiray::prelude::*;

use crate::{
    Outcome,
    picture::{HeatMap, Labels},
    scene::{self, CHANNELS, PULSES, RANGE_STEP, TARGETS, Target, VELOCITY_STEP},
    units::{bearings, decibels},
};

/// How far a cell must stand above the mean of the map.
const THRESHOLD: f32 = 4.0;

pub fn report(seed: u64, picture: &Path, out: &mut impl Write) -> Outcome {
    let (frame, pulse) = (scene::frame(seed), scene::pulse());
    let compressed = frame.along(n!(2)).correlate(&pulse, Mode::Valid).eval();
    let cells = compressed.along(n!(1)).fft().along(n!(1)).rotate(PULSES / 2).eval();
    let power = cells.norm_sqr().along(n!(0)).sum().eval();
    let floor = power.sum() / power.len() as f32;

    let degrees = bearings();
    let steering = Array::from_fn([degrees.len(), CHANNELS], |[look, channel]| {
        Complex::cis(PI * channel as f32 * degrees[[look]].to_radians().sin() as f32)
    });
    let (mut unclaimed, mut found) = (power.clone(), Vec::new());
    while let Some([doppler, range]) =
        unclaimed.argmax().filter(|&at| unclaimed[at] > THRESHOLD * floor)
    {
        let snapshot = Array::from_fn([CHANNELS], |[channel]| cells[[channel, doppler, range]]);
        let look = steering.conj().inner(&snapshot).norm_sqr().argmax();
        found.push(Target {
            metres: range as f64 * RANGE_STEP,
            velocity: (doppler as f64 - (PULSES / 2) as f64) * VELOCITY_STEP,
            degrees: degrees[look.expect("the scan is not empty")],
            level: decibels(power[[doppler, range]] / floor),
        });
        let nearby = range.saturating_sub(2)..power.dims()[1].min(range + 3);
        unclaimed.view_mut().along(n!(1)).slice(nearby).assign(0.0);
    }
    print(&found, out)?;

    let edge = |bin: usize, centre: usize, step: f64| (bin as f64 - centre as f64 - 0.5) * step;
    HeatMap {
        labels: Labels { title: "Range-Doppler map", x: "range (m)", y: "velocity (m/s)" },
        decibels: (&power / floor).map(decibels).eval().view(),
        x: edge(0, 0, RANGE_STEP)..edge(power.dims()[1], 0, RANGE_STEP),
        y: edge(0, PULSES / 2, VELOCITY_STEP)..edge(PULSES, PULSES / 2, VELOCITY_STEP),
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
    writeln!(out, "{:32} | found\n{heading} | {heading}", "planted")?;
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
