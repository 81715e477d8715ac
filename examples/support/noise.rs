//! Repeatable noise for synthetic scenes.

use std::f64::consts::TAU;

use psiray::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// A source of complex Gaussian noise.
pub struct Noise(Xoshiro256PlusPlus);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A sample of unit mean power: the power is exponential and the phase uniform.
    pub fn sample(&mut self) -> Complex<f64> {
        let power = -(1.0 - self.0.random::<f64>()).ln();
        Complex::from_polar(power.sqrt(), TAU * self.0.random::<f64>())
    }
}
