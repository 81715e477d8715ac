//! Decibels, and the bearings that spectra are scanned over.

use psiray::prelude::*;

/// A power in decibels.
pub fn decibels(power: impl Into<f64>) -> f64 {
    10.0 * power.into().log10()
}

/// The amplitude of a signal whose power is `decibels`.
pub fn amplitude(decibels: f64) -> f64 {
    10f64.powf(decibels / 20.0)
}

/// Degrees from -90 to 90, in halves.
pub fn bearings() -> Array<f64, shape![_]> {
    (-180..=180).map(|halves| f64::from(halves) / 2.0).collect()
}
