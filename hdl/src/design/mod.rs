//! What the user declares, and the circuit that is built from it.

mod circuit;
mod declarations;
mod evaluated;
mod parts;
mod search;

use std::ops::RangeInclusive;

pub use circuit::Circuit;
use declarations::{Declarations, Leaf};
use psiray::{array::Viewable, expr::Evaluate, form::program::Program};

use crate::{
    Error, Interface, Result,
    derivation::Derivation,
    model::{Data, Length, Model, NodeId, Subnormals},
    optimise::{Target, optimise_for, optimise_values},
    rtl,
    schedule::{self, NestShape, Schedule},
};

/// The length of the sample job, as far as the range allows. No usual tile divides it.
const SAMPLE_LENGTH: usize = 301;

/// A run-time length must fit a register.
const GREATEST_LENGTH: usize = u32::MAX as usize;

/// The declarations at the lengths that tell how a design depends on its length.
#[derive(Clone, Debug)]
struct Probes {
    length: Length,
    least: Declarations,
    middle: Declarations,
    next_to_greatest: Declarations,
    greatest: Declarations,
}

/// Expression trees to be built as a circuit.
///
/// The trees are the very ones that run on the CPU. Every array in them is declared as an input or
/// as a constant, and the inputs' elements become the testbench's data. An array is known by its
/// place in memory and its elements, so it must not change between its declaration and the trees'.
///
/// ```
/// use psiray::prelude::*;
/// use psiray_hdl::Design;
///
/// let (x, gain) = (array![1i32, 2, 3], array![10i32, 20, 30]);
/// let design = Design::new("scale").input("x", &x).constant("gain", &gain).output("y", x.rev() * &gain);
/// assert_eq!(design.model()?.run(&design.samples())?[0].to_vec::<i32>()?, [30, 40, 30]);
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Design {
    name: String,
    declarations: Declarations,
    probes: Vec<Probes>,
    /// Unset while a tree is lowered only for its structure.
    copies_inputs: bool,
    subnormals: Subnormals,
    optimises: bool,
    schedule: Schedule,
    interface: Interface,
}

impl Design {
    /// A design with nothing in it. Any text will do as a name, here and below: what an identifier
    /// cannot hold is left out, and a keyword gets a number.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            declarations: Declarations::default(),
            probes: Vec::new(),
            copies_inputs: true,
            subnormals: Subnormals::Keep,
            optimises: true,
            schedule: Schedule::new(),
            interface: Interface::default(),
        }
    }

    /// Declares an array of the trees as one that each job supplies.
    pub fn input(mut self, name: &str, array: &impl Viewable) -> Self {
        self.declarations.leaves.push(Leaf::new(name, array, false, self.copies_inputs));
        self
    }

    /// Declares an array of the trees as built in, with the elements that it has now.
    pub fn constant(mut self, name: &str, array: &impl Viewable) -> Self {
        self.declarations.leaves.push(Leaf::new(name, array, true, true));
        self
    }

    /// Declares a tree as a result of each job. Unless it is large, it is also evaluated now, for
    /// [`verify`](Self::verify). If the CPU panics on the samples, as on an overflow in a debug build,
    /// the panic's message is printed and the design is good all the same;
    /// [`program`](Self::program) evaluates nothing.
    ///
    /// **A number in the tree is built in as a constant**, even if it came from an input, as
    /// `x.sum()`, `x[[0]]` and `value()` do. `x.along(n!(0)).sum()` is computed for each job.
    pub fn output(mut self, name: &str, tree: impl Evaluate + Clone) -> Self {
        let (program, eval) = (tree.clone().explain(), || Data::of(&tree.eval()));
        if self.copies_inputs
            && let Some(data) = evaluated::evaluated(&program, eval)
        {
            self.declarations.evaluated.insert(self.declarations.outputs.len(), data);
        }
        self.program(name, program)
    }

    /// Declares a result by its program, for trees that are put together at run time.
    pub fn program(mut self, name: &str, program: Program) -> Self {
        self.declarations.outputs.push((name.into(), program));
        self
    }

    /// Gives the design a length that each job chooses from `range`.
    ///
    /// `declare` makes all the design's declarations for the length that it is given, and is called
    /// for the greatest, the least and three more. The length must be the first axis of the arrays
    /// that have it, give or take a constant.
    ///
    /// ```
    /// # use {psiray::prelude::*, psiray_hdl::{Data, Design}};
    /// let design = Design::new("differences").length("n", 2..=4096, |design, n| {
    ///     let x = Array::from_fn([n], |[i]| i as i32);
    ///     design.input("x", &x).output("y", x.drop(1) - x.drop(-1))
    /// });
    /// let y = design.model()?.run(&[Data::of(&array![1, 4, 9])])?;
    /// assert_eq!(y[0].to_vec::<i32>()?, [3, 5]);
    /// # Ok::<(), psiray_hdl::Error>(())
    /// ```
    pub fn length(
        self,
        name: &str,
        range: RangeInclusive<usize>,
        declare: impl Fn(Self, usize) -> Self,
    ) -> Self {
        let (least, greatest) = range.into_inner();
        let at = |length: usize, copies_inputs| {
            let mut design = Self { copies_inputs, ..self.clone() };
            if (least..=greatest).contains(&length) && greatest <= GREATEST_LENGTH {
                design = declare(design, length);
            }
            design
        };
        let probes = Probes {
            length: Length { name: name.into(), least, greatest },
            least: at(least, true).declarations,
            middle: at(least.midpoint(greatest), false).declarations,
            next_to_greatest: at(greatest.saturating_sub(1), false).declarations,
            greatest: at(greatest, false).declarations,
        };
        let mut design = at(SAMPLE_LENGTH.min(greatest).max(least), true);
        design.probes.push(probes);
        design
    }

    /// Makes float arithmetic treat subnormal numbers as zero, which takes less logic.
    pub fn flush_to_zero(self) -> Self {
        Self { subnormals: Subnormals::Flush, ..self }
    }

    /// Builds the trees as they were written, with the optimiser turned off.
    pub fn unoptimised(self) -> Self {
        Self { optimises: false, ..self }
    }

    /// Chooses lanes, tiles and buffers, in place of the default schedule.
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// Chooses how arrays reach the circuit, in place of plain RAM ports.
    pub fn interface(self, interface: impl Into<Interface>) -> Self {
        Self { interface: interface.into(), ..self }
    }

    /// The loop nests that a schedule can aim at, and their axes.
    ///
    /// # Errors
    /// As for [`model`](Self::model).
    pub fn nests(&self) -> Result<Vec<NestShape>> {
        schedule::shapes(&self.optimised(Target::Circuit)?)
    }

    fn optimised(&self, target: Target) -> Result<Model> {
        let mut model = Model { unshared: self.schedule.unshared, ..self.model()? };
        // `fold_onto` looks for a sum as it was written. Its lanes are optimised all the same.
        if self.optimises && !(self.schedule.folds_onto && target == Target::Circuit) {
            optimise_for(&mut model, target, |_, _| {});
        }
        Ok(model)
    }

    /// What simplifies the values of a nest's lanes.
    fn refine(&self) -> fn(&mut Model, &mut [NodeId]) {
        if self.optimises { optimise_values } else { |_, _| {} }
    }

    /// Builds the circuit.
    ///
    /// # Errors
    /// As for [`model`](Self::model), and if the schedule or the interface does not suit the trees.
    pub fn build(&self) -> Result<Circuit> {
        let model = self.optimised(Target::Circuit)?;
        let feed = self.interface.feed(&model.signature)?;
        let plan = schedule::plan(&model, &self.schedule, &feed, &self.refine())?;
        let core = rtl::build(&plan);
        let top = self.interface.wrap(&core)?;
        let (model, schedule) = (self.software_model()?, self.schedule.clone());
        Ok(Circuit { model, schedule, plan, core, top, samples: self.samples() })
    }

    /// The elements of the arrays that were declared as inputs.
    pub fn samples(&self) -> Vec<Data> {
        self.declarations.samples()
    }

    /// The derivation of each output at the samples' shapes, with the names that were declared.
    pub fn derivations(&self) -> Vec<Derivation> {
        self.declarations.named_programs().map(Derivation::of).collect()
    }

    /// The CPU's outputs for the samples, and whether all are from `eval` and not the interpreter.
    pub(crate) fn on_cpu(&self) -> Result<(Vec<Data>, bool)> {
        let Declarations { outputs, evaluated, .. } = &self.declarations;
        let output = |number| {
            evaluated
                .get(&number)
                .cloned()
                .map_or_else(|| self.declarations.interpreted(number), Ok)
        };
        Ok((
            (0..outputs.len()).map(output).collect::<Result<_>>()?,
            evaluated.len() == outputs.len(),
        ))
    }

    /// The first output's program, with the position of each array that it reads among the inputs.
    /// A constant has none.
    pub(crate) fn first_program(&self) -> Option<(&Program, Vec<Option<usize>>)> {
        let (_, program) = self.declarations.outputs.first()?;
        let inputs = || self.declarations.leaves.iter().filter(|leaf| !leaf.is_constant);
        let position = |input| inputs().position(|leaf| leaf.is(input));
        Some((program, program.inputs.iter().map(position).collect()))
    }

    /// The trees as loops over scalars, as they were written.
    ///
    /// # Errors
    /// If a tree holds something that cannot be built, or an array that was not declared.
    pub fn model(&self) -> Result<Model> {
        let Probes { length, least, middle, next_to_greatest, greatest } = match &self.probes[..] {
            [] => return self.declarations.model(&self.name, self.subnormals, None),
            [probes] => probes,
            _ => return Err(Error::unsupported("two run-time lengths", "fix all but one")),
        };
        let count = |declared: &Declarations| (declared.leaves.len(), declared.outputs.len());
        if length.least == 0 || length.least >= length.greatest || length.greatest > GREATEST_LENGTH
        {
            let Length { name, least, greatest } = length;
            let rule = "must start at 1 or more, end below 2³² and hold two values at least";
            return Err(Error::Invalid(format!(
                "the range of `{name}`, {least}..={greatest}, {rule}"
            )));
        } else if count(greatest) != count(&self.declarations) {
            let rule = "declare its arrays inside the closure given to `length`";
            return Err(Error::Invalid(format!("`{}` has a run-time length: {rule}", self.name)));
        }
        let model =
            greatest.model(&self.name, self.subnormals, Some((length, next_to_greatest)))?;
        for (probe, at) in [(least, length.least), (middle, length.least.midpoint(length.greatest))]
        {
            greatest.line_up(next_to_greatest, probe, at, length)?;
        }
        [least, &self.declarations]
            .iter()
            .try_for_each(|probe| probe.agree_with(&model, length))?;
        Ok(model)
    }
}
