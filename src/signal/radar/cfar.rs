//! Detection at a constant false-alarm rate.

use alloc::vec::Vec;

use num_traits::Float;

use super::{Cube, Error, ErrorKind, RadarFloat, Result, Vector, elements, resize, wrong_shape};
use crate::{
    Array,
    element::simd::vectorized,
    expr::{IntoExpr, Reshape},
    shape::Extent,
    signal::{Convolve, Mode},
};

const NAME: &str = "CFAR";
/// A frame with more detections than this, and than any before it, allocates.
const RESERVED: usize = 4096;

/// A cell that stands out from the ranges around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection<R> {
    /// Its index on the first axis.
    pub beam: usize,
    /// Its index on the second axis.
    pub doppler: usize,
    /// Its index on the third axis.
    pub range: usize,
    /// Its power.
    pub power: R,
    /// The mean power of its training cells.
    pub noise: R,
}

/// A cell-averaging detector along range.
///
/// Its false-alarm rate is exact for the power of complex Gaussian noise that is independent from
/// cell to cell, at any level. Near the ends of the axis, cells train on those that exist, with a
/// threshold raised to keep that rate.
///
/// ```
/// use psiray::{prelude::*, signal::radar::Cfar};
///
/// let mut power = Array::<f32, _>::ones([1, 1, 100]);
/// (power[[0, 0, 40]], power[[0, 0, 41]]) = (90.0, 50.0);
/// let mut cfar = Cfar::new(2, 16, 1e-6)?;
/// assert_eq!(cfar.detect(&power)?.len(), 2);
/// assert_eq!(cfar.peaks().iter().map(|peak| peak.range).collect::<Vec<_>>(), [40]);
/// # Ok::<(), psiray::signal::radar::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cfar<R: RadarFloat> {
    guard: usize,
    training: usize,
    false_alarms: f64,
    /// For each range, the threshold as a multiple of its training cells' sum.
    factors: Vector<R>,
    /// One row of the map between zeros, and the sums of its windows.
    padded: Vector<R>,
    sums: Vector<R>,
    /// A one for each training cell on a side.
    window: Vector<R>,
    staged: Cube<R>,
    doppler_bins: usize,
    detections: Vec<Detection<R>>,
    peaks: Vec<Detection<R>>,
}

impl<R: RadarFloat> Cfar<R> {
    /// A detector that skips `guard` cells on each side of a cell and averages the next `training`.
    /// `false_alarms` is the probability that a cell of noise is detected.
    ///
    /// # Errors
    /// If `training` is 0, or `false_alarms` is not between 0 and 1.
    pub fn new(guard: usize, training: usize, false_alarms: f64) -> Result<Self> {
        if !(training > 0 && false_alarms > 0.0 && false_alarms < 1.0) {
            let problem = format_args!(
                "needs training cells and a false-alarm rate between 0 and 1, not {training} and {false_alarms}"
            );
            return Err(Error::new(ErrorKind::Parameter, NAME, problem));
        }
        Ok(Self {
            guard,
            training,
            false_alarms,
            factors: Array::zeros([0]),
            padded: Array::zeros([0]),
            sums: Array::zeros([0]),
            window: Array::zeros([0]),
            staged: Array::zeros([0; 3]),
            doppler_bins: 0,
            detections: Vec::with_capacity(RESERVED),
            peaks: Vec::with_capacity(RESERVED),
        })
    }

    /// Every cell above its threshold, in order of range, in power by beam, Doppler bin and range.
    ///
    /// # Errors
    /// If the guard cells leave some range with nothing to train on, or a power is negative or not
    /// finite. There are then no detections.
    pub fn detect<Beams: Extent, Bins: Extent, Ranges: Extent>(
        &mut self,
        power: impl IntoExpr<Elem = R, Shape = (Beams, Bins, Ranges), Node: Copy>,
    ) -> Result<&[Detection<R>]> {
        let power = power.runtime_shape();
        let [_, bins, ranges] = power.dims();
        self.detections.clear();
        self.plan(ranges)?;
        self.doppler_bins = bins;

        let mut staged = core::mem::take(&mut self.staged);
        let outcome = elements(&power, &mut staged).and_then(|power| {
            let mut rows = power.chunks_exact(ranges).enumerate();
            rows.try_for_each(|(index, row)| self.search(index / bins, index % bins, row))
        });
        self.staged = staged;
        outcome.inspect_err(|_| self.detections.clear())?;
        self.detections.sort_unstable_by_key(|cell| (cell.range, cell.doppler, cell.beam));
        Ok(&self.detections)
    }

    /// One detection for each target, strongest first: those of the last [`detect`](Self::detect)
    /// with no stronger one, in any beam, within a range and a Doppler bin. Doppler bins wrap.
    pub fn peaks(&mut self) -> &[Detection<R>] {
        let (all, bins) = (&self.detections, self.doppler_bins);
        let rank = |cell: &Detection<R>| (cell.power, cell.range, cell.doppler, cell.beam);
        let is_peak = |cell: &&Detection<R>| {
            let ranges = cell.range.saturating_sub(1)..=cell.range + 1;
            let places = ranges
                .flat_map(|range| [bins - 1, 0, 1].map(|by| (range, (cell.doppler + by) % bins)));
            let mut neighbours = places.flat_map(|place| {
                let first = all.partition_point(|other| (other.range, other.doppler) < place);
                all[first..].iter().take_while(move |other| (other.range, other.doppler) == place)
            });
            neighbours.all(|other| rank(other) <= rank(cell))
        };
        self.peaks.clear();
        self.peaks.extend(all.iter().filter(is_peak));
        self.peaks
            .sort_unstable_by(|a, b| rank(b).partial_cmp(&rank(a)).expect("powers are finite"));
        &self.peaks
    }

    /// How many training cells `range` has among `ranges`.
    fn trained_on(&self, range: usize, ranges: usize) -> usize {
        let side = |room: usize| room.saturating_sub(self.guard).min(self.training);
        side(range) + side(ranges - 1 - range)
    }

    fn plan(&mut self, ranges: usize) -> Result {
        if ranges / 2 <= self.guard {
            let problem = format_args!(
                "{ranges} ranges are too few for {} guard cells on each side",
                self.guard
            );
            return Err(wrong_shape(NAME, problem));
        }
        if self.factors.len() != ranges {
            let training = self.training.min(ranges);
            let len = ranges + 2 * (self.guard + training);
            self.padded = Array::try_zeros([len])?;
            self.window = Array::from_elem([training], R::of(1.0));
            resize(&mut self.sums, [len - training + 1])?;
            // An exponential variable exceeds `f` times the sum of `n` others with odds `(1 + f)⁻ⁿ`.
            let factor = |cells: usize| R::of((-self.false_alarms.ln() / cells as f64).exp_m1());
            self.factors =
                Array::from_fn([ranges], |[range]| factor(self.trained_on(range, ranges)));
        }
        Ok(())
    }

    fn search(&mut self, beam: usize, doppler: usize, row: &[R]) -> Result {
        let is_power = |power: R| (power >= R::ZERO) & Float::is_finite(power);
        if !vectorized!(_simd => row.iter().fold(true, |all, &power| all & is_power(power))) {
            let problem = format_args!(
                "beam {beam}, Doppler bin {doppler} holds a power that is negative, NaN or infinite"
            );
            return Err(Error::new(ErrorKind::NotFinite, NAME, problem));
        }
        let (ranges, training) = (row.len(), self.window.len());
        self.padded.as_mut_slice()[self.guard + training..][..ranges].copy_from_slice(row);
        // Each window is summed afresh: a running sum would keep a strong target's rounding error.
        self.sums.assign(self.padded.convolve(&self.window, Mode::Valid));

        let before = &self.sums.as_slice()[..ranges];
        let after = &self.sums.as_slice()[training + 2 * self.guard + 1..][..ranges];
        let factors = &self.factors.as_slice()[..ranges];
        let sums = before.iter().zip(after).map(|(&before, &after)| before + after);
        let cells = row.iter().zip(factors).zip(sums);
        let stands_out = |((&power, &factor), sum): ((&R, &R), R)| power > factor * sum;
        // Most rows hold nothing, which vectors find out quickly.
        if vectorized!(_simd => cells.clone().fold(false, |any, cell| any | stands_out(cell))) {
            for (range, ((&power, _), sum)) in
                cells.enumerate().filter(|&(_, cell)| stands_out(cell))
            {
                let noise = sum / R::of(self.trained_on(range, ranges) as f64);
                self.detections.push(Detection { beam, doppler, range, power, noise });
            }
        }
        Ok(())
    }
}
