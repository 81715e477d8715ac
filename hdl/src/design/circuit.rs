//! A design that has been built.

use std::path::Path;

use crate::{
    Error, Language, Outcome, Result, Simulation, Simulator, deliver,
    estimate::{self, Estimate},
    interface::Top,
    model::{Data, Model},
    rtl::Core,
    schedule::{Plan, Schedule},
    tools,
};

/// A design as a circuit, with its interface.
#[derive(Clone, Debug)]
pub struct Circuit {
    /// The loops that the software forms run: optimised, with long float sums in blocks.
    pub model: Model,
    /// The choices that it was built with.
    pub schedule: Schedule,
    /// The nests and links, and the model in the circuit's order of summation.
    #[doc(hidden)]
    pub plan: Plan,
    /// The circuit without its interface.
    #[doc(hidden)]
    pub core: Core,
    /// The circuit with it.
    pub top: Top,
    /// The elements of the arrays that were declared as inputs.
    pub samples: Vec<Data>,
}

impl Circuit {
    /// The synthesizable Verilog-2005, as one self-contained file.
    pub fn verilog(&self) -> String {
        self.top.module.verilog()
    }

    /// The cycles of the sample job, and the area, without a simulator or synthesis.
    pub fn estimate(&self) -> Estimate {
        Estimate { cycles: self.sample_cycles(), area: estimate::area_of(&self.top.module) }
    }

    fn sample_cycles(&self) -> u64 {
        let length = self.top.signature.check(&self.samples);
        let length = length.expect("the samples suit their design");
        estimate::cycles(&self.plan, &self.core.latencies, &self.top, length)
    }

    /// The estimated cycles of a job at this run-time length, which a design without one ignores.
    ///
    /// # Errors
    /// If the length is out of range.
    pub fn cycles_at(&self, length: usize) -> Result<u64> {
        self.top.signature.check_length(length)?;
        Ok(estimate::cycles(&self.plan, &self.core.latencies, &self.top, length))
    }

    /// The outputs that the circuit gives for these inputs, bit for bit, computed on the CPU.
    ///
    /// # Errors
    /// If the inputs do not match the design.
    pub fn expected(&self, inputs: &[Data]) -> Result<Vec<Data>> {
        self.plan.model.run(inputs)
    }

    /// Runs one job in Verilator. A [`Simulation`] runs many after one build.
    ///
    /// # Errors
    /// If the inputs do not match the design, Verilator is missing, or the circuit misbehaves.
    pub fn simulate(&self, inputs: &[Data]) -> Result<Outcome> {
        self.top.signature.check(inputs)?;
        Simulation::new(&self.top, Simulator::Verilator)?.run(inputs)
    }

    /// Writes the Verilog, a self-checking testbench, the drivers, a page on ports and timing, and
    /// the loops in each [`Language`] into `directory`. No file is replaced until all are complete.
    ///
    /// Returns each language that cannot hold the design, with the reason. Its files are written
    /// too, so that no older design's remain, and they only stop with that reason.
    ///
    /// # Errors
    /// If a file cannot be written.
    pub fn write(&self, directory: impl AsRef<Path>) -> Result<Vec<(Language, Error)>> {
        let mut files = deliver::files(
            &self.top,
            &self.samples,
            &self.expected(&self.samples)?,
            Some(self.sample_cycles()),
        )?;
        let mut refusals = Vec::new();
        for language in Language::ALL {
            files.extend(language.emit(&self.model).unwrap_or_else(|reason| {
                let files = language.refusal(&self.model.signature, &reason.to_string());
                refusals.push((language, reason));
                files
            }));
        }
        tools::write_files(directory.as_ref(), &files)?;
        Ok(refusals)
    }
}
