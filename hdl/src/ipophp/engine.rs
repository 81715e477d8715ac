//! The generated circuit, and running jobs on it.

use std::path::Path;

use super::{Ipophp, Job, files};
use crate::{Design, Error, Outcome, Result, Simulation, Simulator, interface::Top, tools};

/// The circuit that an [`Ipophp`] describes.
#[derive(Clone, Debug)]
pub struct Engine {
    /// The circuit. Its inputs are the settings and the whole of each operand's memory.
    pub top: Top,
    pub(super) plan: Ipophp,
}

impl Engine {
    /// Derives the settings for a design's one output, and takes its inputs' elements. The left
    /// operand goes into the memory `a`. The circuit, not the design, decides about subnormals.
    ///
    /// # Errors
    /// If the output is not one nest with fixed strides, or does not fit the circuit.
    pub fn job(&self, design: &Design) -> Result<Job> {
        Job::new(&self.plan, design)
    }

    fn check(&self, jobs: &[Job]) -> Result<()> {
        let name = &self.plan.name;
        match jobs.iter().find(|job| job.plan != self.plan) {
            None if jobs.is_empty() => Err(Error::Data(format!("`{name}` was given no job"))),
            None => Ok(()),
            Some(job) => Err(Error::Data(format!(
                "`{}` is a job of another circuit than `{name}`",
                job.name
            ))),
        }
    }

    /// Runs the jobs one after another on one simulated instance, which is reset only before the
    /// first. Each outcome has that job's result and its own cycles.
    ///
    /// # Errors
    /// If there is no job, one belongs to another circuit, or the simulator is missing or fails.
    pub fn simulate(&self, jobs: &[Job], simulator: Simulator) -> Result<Vec<Outcome>> {
        self.check(jobs)?;
        // The host copies no more than the largest job needs.
        let most = |size: &dyn Fn(&Job) -> usize| vec![jobs.iter().map(size).fold(1, usize::max)];
        let operand = |number: usize| {
            most(&|job| job.operands.get(number).map_or(0, |(operand, _)| operand.size()))
        };
        let shapes: Vec<_> = (0..self.plan.operands()).map(operand).collect();
        let signature = self.plan.signature(&shapes, most(&|job| job.result.size()));
        let cycle_limit = jobs.iter().map(|job| 2 * job.cycles()).fold(1000, u64::max);
        let top = Top { signature, cycle_limit, ..self.top.clone() };
        let inputs: Vec<_> = jobs.iter().map(|job| job.inputs(&shapes)).collect();
        let mut outcomes = Simulation::new(&top, simulator)?.run_jobs(&inputs, None)?;
        // The bench's count runs on from job to job.
        let mut before = 0;
        for (job, outcome) in jobs.iter().zip(&mut outcomes) {
            outcome.outputs = vec![job.result_from(outcome.outputs[0].words())];
            (outcome.cycles, before) = (outcome.cycles - before, outcome.cycles);
        }
        Ok(outcomes)
    }

    /// Writes the Verilog, a page on the registers, C and Python drivers that know these jobs by
    /// name, and a self-checking testbench for the first. No file is replaced until all are complete.
    ///
    /// # Errors
    /// If there is no job, one belongs to another circuit, two share a name, or a file cannot be
    /// written.
    pub fn write(&self, directory: impl AsRef<Path>, jobs: &[Job]) -> Result<()> {
        self.check(jobs)?;
        tools::write_files(directory.as_ref(), &files::files(self, jobs)?)
    }
}
