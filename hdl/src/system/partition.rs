//! Chooses which tasks become hardware.

use std::collections::HashMap;

use super::{Estimates, Mapping, Prediction, Workload, cosim::Values};
use crate::{Area, Error, Result, area::Need, text::list};

/// Up to so many free tasks, every mapping is tried.
const MOST_EXHAUSTIVE: usize = 10;

/// What [`Estimates::partition`] looks for. Either kind keeps to the budget, to the RAM, and to the
/// workload's deadline if it has one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Goal {
    budget: Area,
    wants_speed: bool,
    /// Each with whether it is hardware.
    pins: Vec<(String, bool)>,
}

impl Goal {
    /// The least area: the sum of the shares that it takes of each resource of the budget.
    pub fn smallest(budget: impl Into<Area>) -> Self {
        Self { budget: budget.into(), wants_speed: false, pins: Vec::new() }
    }

    /// The least latency.
    pub fn fastest(budget: impl Into<Area>) -> Self {
        Self { wants_speed: true, ..Self::smallest(budget) }
    }

    /// Pins a task to hardware.
    pub fn in_hardware(mut self, task: &str) -> Self {
        self.pins.push((task.into(), true));
        self
    }

    /// Pins a task to the processor.
    pub fn in_software(mut self, task: &str) -> Self {
        self.pins.push((task.into(), false));
        self
    }
}

/// The share of a need that is not met, and else 0.
fn excess(need: &Need) -> f64 {
    if need.is_unmet() { need.share() } else { 0.0 }
}

struct Search<'a> {
    estimates: &'a Estimates,
    workload: &'a Workload,
    goal: &'a Goal,
    values: Values,
    tried: HashMap<Vec<bool>, Prediction>,
}

impl Estimates {
    /// The best mapping by co-simulation. With up to ten tasks that are not pinned it tries every
    /// one; beyond that it moves one task at a time from either extreme, which may miss the best.
    ///
    /// # Errors
    /// If no mapping will do; the message names the constraint that binds. Also as for
    /// [`cosimulate`](Self::cosimulate).
    pub fn partition(&self, workload: &Workload, goal: &Goal) -> Result<Prediction> {
        let count = self.system.machines.len();
        let only_side =
            |task| [false, true].into_iter().find(|side| self.obstacle(task, !side).is_some());
        let mut pinned: Vec<_> = (0..count).map(only_side).collect();
        for (name, is_hardware) in &goal.pins {
            if goal.pins.contains(&(name.clone(), !is_hardware)) {
                return Err(Error::Invalid(format!("`{name}` is pinned to both sides")));
            }
            pinned[self.system.task_called(name)?] = Some(*is_hardware);
        }
        let free: Vec<_> = (0..count).filter(|&task| pinned[task].is_none()).collect();
        let extreme = |side| pinned.iter().map(|pin| pin.unwrap_or(side)).collect::<Vec<_>>();
        let (values, tried) = Default::default();
        let mut search = Search { estimates: self, workload, goal, values, tried };
        if free.len() <= MOST_EXHAUSTIVE {
            for choice in 0..1usize << free.len() {
                let mut sides = extreme(false);
                free.iter()
                    .enumerate()
                    .for_each(|(bit, &task)| sides[task] = choice >> bit & 1 == 1);
                search.try_out(&sides)?;
            }
        } else {
            [false, true].into_iter().try_for_each(|side| search.descend(extreme(side), &free))?;
        }
        search.verdict()
    }
}

impl Search<'_> {
    /// The resources of the device, and then the RAM.
    fn needs(&self, prediction: &Prediction) -> Vec<Need> {
        let ram = Need {
            what: "bytes of RAM",
            needed: prediction.ram_bytes as f64,
            available: self.estimates.system.ram_bytes as f64,
        };
        prediction.area.needs(self.goal.budget).chain([ram]).collect()
    }

    fn excess(&self, prediction: &Prediction) -> f64 {
        self.needs(prediction).iter().map(excess).sum()
    }

    /// Lower is better: by how much it breaks the constraints, and then the goal.
    fn score(&self, prediction: &Prediction) -> [f64; 3] {
        let (latency, needs) = (prediction.latency() as f64, self.needs(prediction));
        let available = self.workload.deadline.map_or(f64::INFINITY, |cycles| cycles as f64);
        let breach =
            self.excess(prediction) + excess(&Need { what: "cycles", needed: latency, available });
        let size = needs[..needs.len() - 1].iter().map(Need::share).sum();
        if self.goal.wants_speed { [breach, latency, size] } else { [breach, size, latency] }
    }

    fn try_out(&mut self, sides: &[bool]) -> Result<[f64; 3]> {
        if !self.tried.contains_key(sides) {
            let tasks = self.estimates.system.tasks().into_iter().zip(sides);
            let mapping = Mapping::hardware(tasks.filter(|(_, is)| **is).map(|(name, _)| name));
            let prediction = self.estimates.predict(&mapping, self.workload, &mut self.values)?;
            self.tried.insert(sides.into(), prediction);
        }
        Ok(self.score(&self.tried[sides]))
    }

    /// Makes the best single move until none helps.
    fn descend(&mut self, mut sides: Vec<bool>, free: &[usize]) -> Result<()> {
        loop {
            let mut best = (self.try_out(&sides)?, None);
            for &task in free {
                sides[task] ^= true;
                let score = self.try_out(&sides)?;
                sides[task] ^= true;
                if score < best.0 {
                    best = (score, Some(task));
                }
            }
            let Some(task) = best.1 else { return Ok(()) };
            sides[task] ^= true;
        }
    }

    /// Of the mappings that `admit` lets in, the one with the least `key`.
    fn least<Key: PartialOrd>(
        &self,
        admit: impl Fn(&Prediction) -> bool,
        key: impl Fn(&Prediction) -> Key,
    ) -> Option<&Prediction> {
        let admitted = self.tried.iter().filter(|(_, prediction)| admit(prediction));
        let best = admitted.reduce(|a, b| if (key(b.1), b.0) < (key(a.1), a.0) { b } else { a });
        best.map(|(_, prediction)| prediction)
    }

    fn shortfall(&self, prediction: &Prediction) -> String {
        let unmet = self.needs(prediction).into_iter().filter(Need::is_unmet);
        format!("(in hardware: {}) needs {}", prediction.mapping, list(unmet))
    }

    fn verdict(&self) -> Result<Prediction> {
        let deadline = self.workload.deadline.unwrap_or(u64::MAX);
        let fits = |prediction: &Prediction| self.excess(prediction) == 0.0;
        let in_time = |prediction: &Prediction| prediction.latency() <= deadline;
        if let Some(best) = self.least(|p| fits(p) && in_time(p), |p| self.score(p)) {
            return Ok(best.clone());
        }
        let takes =
            |p: &Prediction| format!("(in hardware: {}) takes {} cycles", p.mapping, p.latency());
        let any = "a mapping was tried";
        let reason = match (
            self.least(fits, Prediction::latency),
            self.least(in_time, |p| self.excess(p)),
        ) {
            (None, _) => {
                let nearest = self.least(|_| true, |p| self.excess(p)).expect(any);
                format!("the budget binds: even the nearest mapping {}", self.shortfall(nearest))
            }
            (Some(_), None) => {
                let fastest = self.least(|_| true, Prediction::latency).expect(any);
                format!(
                    "the deadline of {deadline} binds: even the fastest mapping {}",
                    takes(fastest)
                )
            }
            (Some(fitting), Some(timely)) => format!(
                "the budget and the deadline of {deadline} bind together: the nearest mapping that \
                 is in time {}, and the fastest that fits {}",
                self.shortfall(timely),
                takes(fitting)
            ),
        };
        Err(Error::Invalid(format!(
            "no mapping of `{}` will do, since {reason}",
            self.estimates.system.name
        )))
    }
}
