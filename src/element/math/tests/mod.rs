//! Accuracy and special cases at every level. `PSIRAY_SAMPLES` lengthens the sweeps, and
//! `--nocapture` shows the largest errors.

mod complex;
mod real;
mod reference;

use std::{vec, vec::Vec};

use super::{Function, Out, precision::Precision};

const FUNCTIONS: [Function; 7] = [
    Function::Exp,
    Function::Ln,
    Function::Sin,
    Function::Cos,
    Function::Tanh,
    Function::Log2,
    Function::Log10,
];

/// A seeded linear congruential generator.
struct Random(u64);

impl Random {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * ((self.0 >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// A value of either sign whose magnitude is spread evenly over the octaves in a range.
    fn octaves(&mut self, low: f64, high: f64) -> f64 {
        let power = self.between(low, high).floor().exp2();
        (power * self.between(1.0, 2.0)).copysign(self.between(-1.0, 1.0))
    }

    /// Any finite value, subnormals included.
    fn any<R: Precision>(&mut self) -> f64 {
        let top = f64::from(R::MAX_EXPONENT);
        self.octaves(1.0 - top - f64::from(R::FRACTION), top + 1.0)
    }
}

fn samples() -> usize {
    std::env::var("PSIRAY_SAMPLES").map_or(1000, |count| count.parse().expect("a count"))
}

/// What `fill` writes over `len` copies of a value that no test expects.
fn written<T: Copy>(len: usize, stale: T, fill: impl FnOnce(Out<'_, T>)) -> Vec<T> {
    let mut out = vec![stale; len];
    fill(Out::Filled(&mut out));
    out
}

fn wide<R: Precision>(value: R) -> f64 {
    value.into()
}

/// Equality that tells the zeros apart, and takes all NaNs as one.
fn same<R: Precision>(a: R, b: R) -> bool {
    wide(a).to_bits() == wide(b).to_bits() || a.is_nan() && b.is_nan()
}

fn special_values<R: Precision>() -> Vec<R> {
    let least = R::min_positive_value();
    let ends = [least * R::epsilon(), least, R::max_value(), R::infinity(), R::nan()];
    let plain = [0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 95.0, 720.0, R::WHOLE + 1.0, 1e22].map(R::of);
    ends.into_iter().chain(plain).flat_map(|value| [value, -value]).collect()
}
