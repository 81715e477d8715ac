//! Takes a design apart, for the guards and actions of a network's tasks.

use psiray::form::program::Program;

use super::{Design, declarations::Leaf};
use crate::{Result, model::Model, optimise::Target, schedule};

impl Design {
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn renamed(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The loops that the software forms run.
    pub(crate) fn software_model(&self) -> Result<Model> {
        let mut model = self.optimised(Target::Software)?;
        schedule::block_long_sums(&mut model);
        Ok(model)
    }

    pub(crate) fn has_length(&self) -> bool {
        !self.probes.is_empty()
    }

    fn reads(&self, leaf: &Leaf) -> bool {
        let mut inputs = self.declarations.outputs.iter().flat_map(|(_, tree)| &tree.inputs);
        inputs.any(|input| leaf.is(input))
    }

    /// Each input's name as it was declared, and whether a tree reads it.
    pub(crate) fn input_names(&self) -> Vec<(&str, bool)> {
        let inputs = self.declarations.leaves.iter().filter(|leaf| !leaf.is_constant);
        inputs.map(|leaf| (leaf.name.as_str(), self.reads(leaf))).collect()
    }

    pub(crate) fn output_names(&self) -> Vec<&str> {
        self.declarations.outputs.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// The same arrays with one other result.
    pub(crate) fn computing_only(mut self, name: &str, program: Program) -> Self {
        self.declarations.outputs.clear();
        self.declarations.evaluated.clear();
        self.program(name, program)
    }

    /// Without the arrays that no tree reads, but for one input, which every design needs.
    pub(crate) fn trimmed(mut self) -> Self {
        let leaves = &self.declarations.leaves;
        let mut kept: Vec<_> = leaves.iter().filter(|leaf| self.reads(leaf)).cloned().collect();
        if kept.iter().all(|leaf| leaf.is_constant) {
            let inputs = leaves.iter().filter(|leaf| !leaf.is_constant);
            kept.extend(inputs.min_by_key(|leaf| leaf.data.bytes.len()).cloned());
        }
        self.declarations.leaves = kept;
        self
    }
}
