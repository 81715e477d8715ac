//! Fits the costs to cycles that were read from the timer.

use super::{
    Costs, Estimates, Mapping, Workload,
    cosim::{Values, play},
    estimate::Cost,
};
use crate::Result;

const PASSES: usize = 6;
/// The pull towards the costs that it starts from, which settles those that the runs cannot tell apart.
const DAMPING: f64 = 0.05;
/// The share of a kernel's cycles by which its count of instructions may mislead.
const KERNEL_DOUBT: f64 = 0.02;

/// One measured run.
#[derive(Clone, Debug)]
pub struct Observation<'a> {
    /// The system's estimates.
    pub estimates: &'a Estimates,
    /// How it was built.
    pub mapping: Mapping,
    /// What it ran.
    pub workload: Workload,
    /// What its timer counted.
    pub cycles: u64,
}

/// Solves a positive definite system, each row of which ends with its right side.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for pivot in 0..rows.len() {
        let unit: Vec<_> = rows[pivot].iter().map(|value| value / rows[pivot][pivot]).collect();
        for row in &mut rows {
            let factor = row[pivot];
            row.iter_mut().zip(&unit).for_each(|(value, unit)| *value -= factor * unit);
        }
        rows[pivot] = unit;
    }
    rows.iter().map(|row| row[rows.len()]).collect()
}

impl Observation<'_> {
    /// The slope of the weighted error along each cost's logarithm, and then the error, negated.
    fn equation(&self, costs: &Costs, values: &mut Values) -> Result<Vec<f64>> {
        let (mut trial, system) = (self.estimates.clone(), &self.estimates.system);
        let placement = self.mapping.placement(system)?;
        trial.size(&placement)?;
        let mut ratio = |costs: Costs| -> Result<f64> {
            trial.costs = costs;
            let (_, trace) = play(system, &placement, Some(&trial), &self.workload, values)?;
            Ok(trace.now / self.cycles.max(1) as f64)
        };
        let (here, step, mut equation) = (ratio(costs.clone())?, 1e-7, Vec::new());
        for cost in 0..costs.0.len() {
            let mut nudged = costs.clone();
            nudged.0[cost] *= 1.0 + step;
            equation.push((ratio(nudged)? - here) / step);
        }
        // The scheduler's cycles are the least regular, so a run counts for less the more it has.
        let doubt = equation[Cost::Run as usize..].iter().sum::<f64>() + KERNEL_DOUBT;
        equation.push(1.0 - here);
        Ok(equation.into_iter().map(|term| term / doubt).collect())
    }
}

impl Costs {
    /// The costs near these that predict the observations best, by weighted least squares.
    ///
    /// # Errors
    /// As for [`Estimates::cosimulate`].
    pub fn calibrate(mut self, observations: &[Observation<'_>]) -> Result<Self> {
        let mut values: Vec<_> = observations.iter().map(|_| Values::default()).collect();
        let (count, first) = (self.0.len(), self.0);
        for _ in 0..PASSES {
            let mut normal = vec![vec![0.0; count + 1]; count];
            for (cost, row) in normal.iter_mut().enumerate() {
                let drift = (self.0[cost] / first[cost]).ln();
                (row[cost], row[count]) =
                    (DAMPING, if drift.is_nan() { 0.0 } else { -DAMPING * drift });
            }
            for (observation, values) in observations.iter().zip(&mut values) {
                let equation = observation.equation(&self, values)?;
                for (row, slope) in normal.iter_mut().zip(&equation) {
                    row.iter_mut().zip(&equation).for_each(|(sum, term)| *sum += slope * term);
                }
            }
            let changes = solve(normal).into_iter().map(|change| change.clamp(-0.5, 0.5).exp());
            self.0.iter_mut().zip(changes).for_each(|(cost, change)| *cost *= change);
        }
        Ok(self)
    }
}
