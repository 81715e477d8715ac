//! The examples' designs, which the tests and measurements build too.
#![allow(dead_code, reason = "each example builds one")]

use fixed::types::I1F15;
use psiray::prelude::*;
use psiray_hdl::{Axis, Design, Dram, Schedule, Stream};

/// Seeded numbers from -1 up to 1.
fn noise(seed: u64) -> impl FnMut() -> f32 {
    let mut random = fastrand::Rng::with_seed(seed);
    move || 2.0 * random.f32() - 1.0
}

/// An `n × n` product in `f32` on a 512-bit stream.
pub fn product(n: usize) -> Design {
    let mut next = noise(1);
    let a = Array::from_fn([n, n], |_| next());
    let b = Array::from_fn([n, n], |_| next());
    Design::new("matmult_accel")
        .input("a", &a)
        .input("b", &b)
        .output("c", a.inner(&b))
        .flush_to_zero()
        .interface(Stream::bits(512))
}

/// That product with a schedule. 80 multipliers take 160 DSP blocks.
pub fn matmul(n: usize, multipliers: usize) -> Design {
    product(n).schedule(Schedule::new().multipliers(multipliers))
}

/// The inner product of two vectors in DRAM, of any length up to 2²⁰, in tiles of 64.
pub fn inner_product(outer_lanes: usize, lanes: usize, overlap: psiray_hdl::Overlap) -> Design {
    let k = Axis::Sum(0);
    Design::new("inner_product")
        .length("n", 1..=1 << 20, |design, n| {
            let mut next = noise(2);
            let a = Array::from_fn([n], |_| next());
            let b = Array::from_fn([n], |_| next());
            design.input("a", &a).input("b", &b).output("c", a.inner(&b))
        })
        .interface(Dram::bits(256).tile(64))
        .schedule(
            Schedule::new()
                .tile(k, 64)
                .outer_lanes(k, outer_lanes)
                .lanes(k, lanes)
                .overlap(overlap),
        )
}

/// A windowed sinc that passes the lowest quarter of the band.
fn low_pass(taps: usize) -> Array<I1F15, shape![_]> {
    Array::from_fn([taps], |[k]| {
        let (t, pi) = (k as f64 - (taps - 1) as f64 / 2.0, std::f64::consts::PI);
        let cutoff = 0.25;
        let ideal = if t == 0.0 { cutoff } else { (pi * t * cutoff).sin() / (pi * t) };
        I1F15::saturating_from_num(ideal * (0.54 + 0.46 * (2.0 * pi * t / taps as f64).cos()))
    })
}

/// A low-pass filter on blocks of Q15 samples, which keeps full products until one rounding.
pub fn fir(samples: usize, taps: usize) -> Design {
    let mut next = noise(3);
    let x = Array::from_fn([samples], |_| I1F15::from_num(next() / 2.0));
    let h = low_pass(taps);
    Design::new("fir")
        .input("x", &x)
        .constant("h", &h)
        .output("y", x.convolve(&h, Mode::Same).cast::<I1F15>())
        .interface(Stream::bits(16))
}

/// A 3 × 3 filter on 8-bit images, four pixels a beat. Each job brings its own kernel, in 16ths.
pub fn conv2d(rows: usize, columns: usize) -> Design {
    let mut next = noise(4);
    let image = Array::from_fn([rows, columns], |_| (128.0 + 127.0 * next()) as u8);
    let kernel = array![[0i16, -16, 0], [-16, 80, -16], [0, -16, 0]];
    let filtered = image.cast::<i16>().convolve(&kernel, Mode::Same);
    Design::new("conv2d")
        .input("kernel", &kernel)
        .input("image", &image)
        .output("filtered", (filtered >> 4).clamp(0, 255).cast::<u8>())
        .interface(Stream::bits(32))
}

/// The power in each of four beams, for snapshots of complex 16-bit samples from a line of sensors.
pub fn beamformer(snapshots: usize, sensors: usize) -> Design {
    let (mut next, q15) = (noise(5), |x: f32| I1F15::from_num(x));
    let x = Array::from_fn([snapshots, sensors], |_| {
        Complex::new(q15(next() / 2.0), q15(next() / 2.0))
    });
    let weights = Array::from_fn([sensors, 4], |[sensor, beam]| {
        let sine = (beam as f32 - 1.5) / 2.0;
        let weight =
            Complex::from_polar(0.9 / sensors as f32, -std::f32::consts::PI * sensor as f32 * sine);
        Complex::new(q15(weight.re), q15(weight.im))
    });
    Design::new("beamformer")
        .input("weights", &weights)
        .input("x", &x)
        .output("power", x.inner(&weights).cast::<Complex<I1F15>>().norm_sqr())
        .interface(Stream::bits(64))
}
