//! A small radar chain in 16-bit fixed point, its echoes, and its results on the CPU.

use std::f32::consts::{PI, TAU};

use fixed::types::I1F15;
use psiray::prelude::*;
use psiray_hdl::{
    Data, Design, Schedule,
    system::{Channel, Network, Task, Transition, Workload},
};

const PULSES: usize = 8;
const SENSORS: usize = 4;
const RANGES: usize = 12;
const CHIRP: usize = 5;
const BEAMS: usize = 2;
/// The first frame teaches the detector the clutter.
const FRAMES: usize = 3;

type Sample = Complex<I1F15>;
type Cube<T> = Array<T, shape![_, _, _]>;

pub struct Radar {
    pub network: Network,
    pub workload: Workload,
    /// The detector's messages, by the CPU library.
    pub hits: Vec<Data>,
    pub margins: Vec<Data>,
}

fn sample(value: Complex<f32>) -> Sample {
    Complex::new(I1F15::from_num(value.re), I1F15::from_num(value.im))
}

fn chirp_phase(time: usize) -> f32 {
    PI * (time * time) as f32 / CHIRP as f32
}

/// The phase at a sensor of a wave from the middle of a beam.
fn steering(beam: usize, sensor: usize) -> f32 {
    PI * (beam as f32 - 0.5) * sensor as f32
}

/// Noise, a fixed reflector, and from the second frame on a target that comes closer.
fn echoes(frame: usize) -> Cube<Sample> {
    let mut random = fastrand::Rng::with_seed(frame as u64);
    let scene = [(0.4, 3, 0, 0), (if frame == 0 { 0.0 } else { 0.3 }, 9 - frame, 2, 1)];
    Array::from_fn([PULSES, SENSORS, RANGES + CHIRP - 1], |[pulse, sensor, time]| {
        let mut sum = Complex::new(random.f32() - 0.5, random.f32() - 0.5) * 0.1;
        for (amplitude, range, bin, beam) in scene {
            if (range..range + CHIRP).contains(&time) {
                let doppler = TAU * (bin * pulse) as f32 / PULSES as f32;
                let phase = chirp_phase(time - range) + doppler + steering(beam, sensor);
                sum += Complex::from_polar(amplitude, phase);
            }
        }
        sample(sum)
    })
}

pub fn radar() -> Radar {
    let weight = |count: usize, phase: f32| sample(Complex::from_polar(1.0 / count as f32, phase));
    let chirp = Array::from_fn([CHIRP], |[time]| weight(CHIRP, chirp_phase(time)));
    let fourier = Array::from_fn([PULSES, PULSES], |[bin, pulse]| {
        weight(PULSES, -TAU * (bin * pulse) as f32 / PULSES as f32)
    });
    let weights =
        Array::from_fn([BEAMS, SENSORS], |[beam, sensor]| weight(SENSORS, -steering(beam, sensor)));
    let stage = |name| Design::new(name).schedule(Schedule::new().multipliers(4));

    let (mut workload, mut hits, mut margins) = (Workload::new(), Vec::new(), Vec::new());
    let (mut network, mut clutter) = (Network::new("radar"), None::<Cube<I1F15>>);
    for frame in 0..FRAMES {
        // Each tree is written once, and both runs on the CPU and describes a task.
        let echoes = echoes(frame);
        let compress = echoes.along(n!(2)).correlate(&chirp, Mode::Valid).cast::<Sample>();
        let pulses = compress.eval();
        let doppler = fourier.inner(&pulses).cast::<Sample>();
        let spectra = doppler.eval();
        let beamform = weights.matmul(&spectra).cast::<Sample>().norm_sqr();
        let power = beamform.eval();
        workload = workload.send("echoes", &echoes);
        let Some(floor) = clutter.replace(power.clone()) else { continue };

        let margin = &power - &floor - &floor;
        let detect = margin.greater(I1F15::from_num(0.04));
        let adapt = &floor + (&power - &floor) * I1F15::from_num(0.125);
        hits.push(Data::of(&detect.eval()));
        margins.push(Data::of(&margin.eval()));
        clutter = Some(adapt.eval());
        if frame > 1 {
            continue;
        }

        let learn = stage("learn").input("power", &power).output("next_floor", power.view());
        let watch = stage("watch").input("power", &power).input("floor", &floor);
        let watch =
            watch.output("next_floor", adapt).output("hits", detect).output("margins", margin);
        let detector = Task::new("detect")
            .keeps("floor", &Cube::<I1F15>::zeros(floor.dims()))
            .on(Transition::new(learn).to("watching"))
            .on(Transition::new(watch).from("watching"));
        network = network
            .task(
                stage("compress")
                    .input("echoes", &echoes)
                    .constant("chirp", &chirp)
                    .output("pulses", compress),
            )
            .task(
                stage("doppler")
                    .input("pulses", &pulses)
                    .constant("fourier", &fourier)
                    .output("spectra", doppler),
            )
            .task(
                stage("beamform")
                    .input("spectra", &spectra)
                    .constant("weights", &weights)
                    .output("power", beamform),
            )
            .task(detector)
            .channel("echoes", Channel::holding(FRAMES));
    }
    Radar { network, workload, hits, margins }
}
