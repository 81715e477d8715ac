//! Runs every form of a design on its samples, and compares each with the CPU.

mod bound;
mod call;
mod report;
mod runner;

use std::path::{Path, PathBuf};

pub use report::{Difference, Report, Verdict};
pub use runner::Runner;

use crate::{
    Circuit, Data, Design, Error, Language, Result, Simulation, Simulator,
    model::{Model, Parameter, Subnormals, offsets::coordinates, parts_of},
    tools,
};

/// A check of every form of a design, with more choices than [`Design::verify`] has.
///
/// ```no_run
/// # use {psiray::prelude::*, psiray_hdl::{Design, Simulator, verify::Verification}};
/// let a = array![[1, 2], [3, 4]];
/// let design = Design::new("square").input("a", &a).output("c", a.inner(&a));
/// design.build()?.write("out")?;
/// let report = Verification::of(&design).files_in("out").simulator(Simulator::Icarus).run()?;
/// assert!(report.passed(), "{report}");
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Verification<'a> {
    design: &'a Design,
    directory: Option<PathBuf>,
    simulator: Simulator,
    others: Vec<(String, Result<Vec<Data>>)>,
}

impl Design {
    /// Runs the samples in C, Python, MATLAB, behavioural Verilog and RTL, and compares each with
    /// the CPU. A [`Runner`] says what tools that takes.
    ///
    /// # Errors
    /// If the design cannot be built, or the CPU has no result for its samples. What goes wrong
    /// with one form is in the report.
    pub fn verify(&self) -> Result<Report> {
        Verification::of(self).run()
    }
}

/// What the forms are held to.
struct Reference<'a> {
    outputs: &'a [Parameter],
    samples: &'a [Data],
    cpu: Vec<Data>,
    radii: Vec<Option<Vec<f64>>>,
}

impl Reference<'_> {
    /// The first element of `found` that is further from `expected` than its radius.
    fn difference(&self, found: &[Data], expected: &[Data], is_bounded: bool) -> Option<Verdict> {
        let shapes = |all: &[Data]| -> Vec<_> {
            all.iter()
                .map(|data| {
                    format!("{}{:?} in {} bytes", data.element, data.dims, data.bytes.len())
                })
                .collect()
        };
        if shapes(found) != shapes(expected) {
            let [found, expected] = [found, expected].map(|all| shapes(all).join(", "));
            return Some(Verdict::Failed(format!("the results are {found}, not {expected}")));
        }
        found.iter().zip(expected).enumerate().find_map(|(number, (found, expected))| {
            let (parts, radii) =
                (parts_of(found.element), self.radii[number].as_ref().filter(|_| is_bounded));
            let differs = |(word, (a, b)): (usize, (u128, u128))| {
                let is_near = |radius: f64| {
                    radius.is_finite() && (parts[0].float(a) - parts[0].float(b)).abs() <= radius
                };
                !parts[0].same(a, b) && !radii.is_some_and(|radii| is_near(radii[word]))
            };
            let at =
                found.words().zip(expected.words()).enumerate().position(differs)? / parts.len();
            Some(Verdict::Differs(Difference {
                array: self.outputs[number].name.clone(),
                index: coordinates(at, &found.dims),
                found: found.scalars()[at],
                expected: expected.scalars()[at],
            }))
        })
    }

    fn against_cpu(&self, found: &[Data]) -> Verdict {
        match self.difference(found, &self.cpu, false) {
            None => Verdict::Exact,
            Some(_) => self.difference(found, &self.cpu, true).unwrap_or(Verdict::WithinBound),
        }
    }

    /// The bits that the forms of `model` must give, and how those compare with the CPU's.
    fn standard(&self, model: &Model) -> Result<(Vec<Data>, Verdict)> {
        let outputs = model.run(self.samples)?;
        let mut verdict = self.against_cpu(&outputs);
        if model.subnormals == Subnormals::Flush && matches!(verdict, Verdict::Differs(_)) {
            let kept = Model { subnormals: Subnormals::Keep, ..model.clone() }.run(self.samples)?;
            if self.difference(&kept, &self.cpu, true).is_none() {
                verdict = Verdict::Flushed;
            }
        }
        Ok((outputs, verdict))
    }

    fn judge(
        &self,
        outputs: Result<Vec<Data>>,
        standard: Option<&(Vec<Data>, Verdict)>,
    ) -> Verdict {
        match (outputs, standard) {
            (Ok(found), Some((bits, verdict))) => {
                self.difference(&found, bits, false).unwrap_or(verdict.clone())
            }
            (Ok(found), None) => self.against_cpu(&found),
            (Err(Error::MissingTool(tool)), _) => Verdict::Missing(tool),
            (Err(error), _) => Verdict::Failed(error.to_string()),
        }
    }
}

impl<'a> Verification<'a> {
    /// A check of freshly written files, in Verilator.
    pub fn of(design: &'a Design) -> Self {
        Self { design, directory: None, simulator: Simulator::default(), others: Vec::new() }
    }

    /// Checks the files that [`Circuit::write`] put in `directory`, as they are now.
    pub fn files_in(self, directory: impl AsRef<Path>) -> Self {
        Self { directory: Some(directory.as_ref().into()), ..self }
    }

    /// Runs both kinds of Verilog in this simulator.
    pub fn simulator(self, simulator: Simulator) -> Self {
        Self { simulator, ..self }
    }

    /// Adds a row for outputs that were computed elsewhere from the design's samples.
    pub fn also(mut self, name: &str, outputs: Result<Vec<Data>>) -> Self {
        self.others.push((name.into(), outputs));
        self
    }

    /// Runs every form.
    ///
    /// # Errors
    /// As for [`Design::verify`].
    pub fn run(self) -> Result<Report> {
        let (circuit, scratch) = (self.design.build()?, tools::scratch()?);
        let Circuit { model, samples, top, .. } = &circuit;
        if self.directory.is_none() {
            circuit.write(scratch.path())?;
        }
        let (directory, simulator) =
            (self.directory.as_deref().unwrap_or(scratch.path()), self.simulator);
        let (cpu, by_eval) = self.design.on_cpu()?;
        let written = Model { subnormals: Subnormals::Keep, ..self.design.model()? };
        let radii = bound::radii(&written, samples)?;
        let reference = Reference { outputs: &model.signature.outputs, samples, cpu, radii };

        let (software, hardware) =
            (reference.standard(model)?, reference.standard(&circuit.plan.model)?);
        let mut forms = Vec::new();
        for language in Language::ALL {
            let run =
                |_| Runner { directory, simulator }.run(language, &[(&model.signature, samples)]);
            let outputs = language.emit(model).and_then(run).map(|jobs| jobs.concat());
            forms.push((language.to_string(), reference.judge(outputs, Some(&software))));
        }
        let rtl = Simulation::of_sources(
            top,
            simulator,
            &[directory.join(format!("{}.v", top.module.name))],
        );
        let outputs = rtl.and_then(|rtl| rtl.run(samples)).map(|outcome| outcome.outputs);
        forms.push(("RTL".into(), reference.judge(outputs, Some(&hardware))));
        forms.extend(
            self.others.into_iter().map(|(name, outputs)| (name, reference.judge(outputs, None))),
        );
        Ok(Report { reference: if by_eval { "eval()" } else { "Program::run" }.into(), forms })
    }
}
