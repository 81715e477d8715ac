//! A synthetic scene: an X-band pulse-Doppler radar with a line array, targets, a jammer and noise.

use std::f64::consts::{PI, TAU};

use psiray::prelude::*;

use crate::{noise::Noise, units::amplitude};

/// Antennas, half a wavelength apart.
pub const CHANNELS: usize = 16;
pub const PULSES: usize = 64;
/// Samples received after each pulse.
pub const SAMPLES: usize = 1024;
const PULSE_SAMPLES: usize = 64;

const LIGHT_SPEED: f64 = 299_792_458.0;
const CARRIER_HZ: f64 = 10e9;
const SAMPLE_HZ: f64 = 10e6;
const PULSE_HZ: f64 = 8e3;
/// The metres in one range bin.
pub const RANGE_STEP: f64 = LIGHT_SPEED / (2.0 * SAMPLE_HZ);
/// The metres per second in one Doppler bin.
pub const VELOCITY_STEP: f64 = LIGHT_SPEED / CARRIER_HZ / 2.0 * PULSE_HZ / PULSES as f64;

#[derive(Clone, Copy)]
pub struct Target {
    pub metres: f64,
    /// Metres per second, towards the radar.
    pub velocity: f64,
    /// From broadside.
    pub degrees: f64,
    /// Power over the noise, in decibels.
    pub level: f64,
}

/// Their levels are those of one sample at one antenna, so all lie far below the noise.
pub const TARGETS: [Target; 4] = [
    Target { metres: 2400.0, velocity: 15.0, degrees: -30.0, level: -18.0 },
    Target { metres: 5250.0, velocity: -34.0, degrees: 8.0, level: -20.0 },
    Target { metres: 8700.0, velocity: 41.0, degrees: 20.0, level: -21.0 },
    Target { metres: 12600.0, velocity: -7.5, degrees: -12.0, level: -22.0 },
];

/// Where a noise jammer stands, and its power over the noise in decibels.
pub const JAMMER_DEGREES: f64 = 31.0;
pub const JAMMER_LEVEL: f64 = 30.0;

/// The transmitted pulse, which sweeps the whole band.
pub fn pulse() -> Array<Complex<f32>, shape![_]> {
    Array::from_fn([PULSE_SAMPLES], |[sample]| single(sweep(sample as f64)))
}

fn sweep(sample: f64) -> Complex<f64> {
    let len = PULSE_SAMPLES as f64;
    Complex::cis(PI * (sample - len / 2.0).powi(2) / len)
}

fn single(value: Complex<f64>) -> Complex<f32> {
    Complex::new(value.re as f32, value.im as f32)
}

/// A plane wave's phase at each antenna.
fn arrival(degrees: f64) -> Array<Complex<f32>, shape![_]> {
    let step = PI * degrees.to_radians().sin();
    Array::from_fn([CHANNELS], |[channel]| single(Complex::cis(step * channel as f64)))
}

/// What the antennas receive, by channel, pulse and sample.
pub fn frame(seed: u64) -> Array<Complex<f32>, shape![_, _, _]> {
    let mut noise = Noise::new(seed);
    let mut frame = Array::from_fn([CHANNELS, PULSES, SAMPLES], |_| single(noise.sample()));
    let jamming =
        Array::from_fn([PULSES, SAMPLES], |_| single(noise.sample() * amplitude(JAMMER_LEVEL)));
    frame += arrival(JAMMER_DEGREES).outer(&jamming);
    for target in TARGETS {
        let turn = TAU * target.velocity / VELOCITY_STEP / PULSES as f64;
        let doppler = Array::from_fn([PULSES], |[pulse]| single(Complex::cis(turn * pulse as f64)));
        let delay = target.metres / RANGE_STEP;
        let first = delay.round();
        let echo = Array::from_fn([PULSE_SAMPLES], |[sample]| {
            single(sweep(first + sample as f64 - delay) * amplitude(target.level))
        });
        let mut reached =
            frame.view_mut().along(n!(2)).slice(first as usize..first as usize + PULSE_SAMPLES);
        reached += arrival(target.degrees).outer(&doppler).outer(&echo);
    }
    frame
}
