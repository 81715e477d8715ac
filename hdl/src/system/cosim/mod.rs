//! Runs a system on this computer: for its results, or with estimates for its timing.

mod chart;
mod engine;
mod prediction;
mod values;

pub(super) use engine::play;
pub use prediction::Prediction;
pub(super) use values::Values;

use super::{Estimates, Mapping, Outcome, System, Workload, network::Placement};
use crate::Result;

impl System {
    /// The reference: runs the workload in the interpreter, with every task in software.
    ///
    /// # Errors
    /// If a message does not suit its channel, or the tasks stop while some are unsent.
    pub fn run(&self, workload: &Workload) -> Result<Outcome> {
        let placement = Placement::software(self);
        Ok(play(self, &placement, None, workload, &mut Values::default())?.0)
    }
}

impl Estimates {
    /// Co-simulates one mapping: hardware tasks side by side, software tasks one at a time. Guards
    /// see the workload's real data.
    ///
    /// # Errors
    /// As for [`System::run`], or if a task is unknown or cannot be hardware.
    pub fn cosimulate(&self, mapping: &Mapping, workload: &Workload) -> Result<Prediction> {
        self.predict(mapping, workload, &mut Values::default())
    }

    pub(super) fn predict(
        &self,
        mapping: &Mapping,
        workload: &Workload,
        values: &mut Values,
    ) -> Result<Prediction> {
        let placement = mapping.placement(&self.system)?;
        let (area, ram_bytes) = self.size(&placement)?;
        let (outcome, trace) = play(&self.system, &placement, Some(self), workload, values)?;
        Ok(Prediction {
            mapping: mapping.clone(),
            outcome,
            cycles: trace.now.round() as u64,
            area,
            ram_bytes,
            tasks: self.system.tasks().into_iter().map(String::from).collect(),
            deadline: workload.deadline,
            trace,
        })
    }
}
