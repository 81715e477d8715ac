//! The interpreter, whose results every back end must give bit for bit.

use super::{Atom, Data, FoldId, Index, Model, Node, NodeId, Range, Role, Stage, Type};
use crate::{Error, Result};

impl Model {
    /// The outputs for these inputs, one operation at a time and in the order written.
    ///
    /// # Errors
    /// If the inputs do not match the signature, or a position computed from them is out of range.
    pub fn run(&self, inputs: &[Data]) -> Result<Vec<Data>> {
        let length = self.signature.check(inputs)?;
        let arrays = self.fill(&self.stages, inputs, length)?;
        let output = |(number, output): (usize, &super::Parameter)| {
            let words = &arrays[self.output(number)];
            Data::from_words(output.element, &output.dims_at(length), words.iter().copied())
        };
        Ok(self.signature.outputs.iter().enumerate().map(output).collect())
    }

    /// The words of every array once these stages have run.
    pub(crate) fn fill(
        &self,
        stages: &[Stage],
        inputs: &[Data],
        length: usize,
    ) -> Result<Vec<Vec<u128>>> {
        let arrays = self.arrays.iter().map(|array| match &array.role {
            Role::Input(number) => inputs.get(*number).into_iter().flat_map(Data::words).collect(),
            Role::Constant(words) => words.clone(),
            _ => Vec::new(),
        });
        let mut machine = Machine {
            model: self,
            arrays: arrays.collect(),
            variables: vec![(length as isize, 0)],
            values: vec![(0, 0); self.graph.size()],
            clock: 1,
        };
        for stage in stages {
            machine.clock += 1;
            machine.each(&stage.loops, &mut |machine| {
                for store in &stage.stores {
                    for &part in &store.parts {
                        let value = machine.value(part)?;
                        machine.arrays[store.array].push(value);
                    }
                }
                Ok(())
            })?;
        }
        Ok(machine.arrays)
    }
}

struct Machine<'a> {
    model: &'a Model,
    arrays: Vec<Vec<u128>>,
    /// By id: the value, and the clock when it was set.
    variables: Vec<(isize, u64)>,
    /// By node: the value, which holds until a variable that it depends on is set.
    values: Vec<(u128, u64)>,
    clock: u64,
}

impl Machine<'_> {
    fn set(&mut self, id: usize, value: isize) {
        self.clock += 1;
        self.variables[id] = (value, self.clock);
    }

    fn each(
        &mut self,
        loops: &[Range],
        visit: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some((Range { var, stop }, inner)) = loops.split_first() else { return visit(self) };
        if self.variables.len() <= var.id {
            self.variables.resize(var.id + 1, (0, 0));
        }
        let shadowed = self.variables[var.id].0;
        for step in 0..var.extent as isize {
            self.set(var.id, step);
            if stop.as_ref().map_or(Ok(-1), |stop| self.index(stop))? >= 0 {
                break;
            }
            self.each(inner, visit)?;
        }
        self.set(var.id, shadowed);
        Ok(())
    }

    fn index(&mut self, index: &Index) -> Result<isize> {
        let mut sum = index.constant;
        for (factor, atom) in &index.terms {
            let operand = atom.operand().map_or(Ok(0), |operand| self.index(operand))?;
            sum += factor
                * match *atom {
                    Atom::Loop(var) => self.variables[var.id].0,
                    Atom::Div(_, by) => operand.div_euclid(by as isize),
                    Atom::Mod(_, by) => operand.rem_euclid(by as isize),
                    Atom::Clamp(_, extent) => Index::from(operand).clamped(extent).constant,
                    Atom::Reflect(_, extent) => Index::from(operand).reflected(extent).constant,
                    Atom::Data(data, extent) => match self.value(data)? {
                        position if position < extent as u128 => position as isize,
                        _ if self.model.speculates => 0,
                        position => {
                            return Err(Error::Data(format!(
                                "the computed index {position} is outside an axis of extent {extent}"
                            )));
                        }
                    },
                };
        }
        Ok(sum)
    }

    fn fold(&mut self, id: FoldId) -> Result<Vec<u128>> {
        let graph = &self.model.graph;
        let (fold, (carried, next)) = (&graph[id], graph.step(id));
        let mut totals =
            fold.start.iter().map(|&part| self.value(part)).collect::<Result<Vec<_>>>()?;
        let innermost = fold.innermost().id;
        self.each(&fold.loops, &mut |machine| {
            // A term may hold a fold that uses the same carried nodes, so it goes first.
            fold.terms.iter().try_for_each(|&part| machine.value(part).map(drop))?;
            let stamp = machine.variables[innermost].1;
            carried
                .iter()
                .zip(&totals)
                .for_each(|(id, &total)| machine.values[id.0] = (total, stamp));
            for (total, &part) in totals.iter_mut().zip(next) {
                *total = machine.value(part)?;
            }
            Ok(())
        })?;
        Ok(totals)
    }

    fn value(&mut self, id: NodeId) -> Result<u128> {
        let (graph, (known, stamp)) = (&self.model.graph, self.values[id.0]);
        if stamp > 0 && graph.free_loops(id).iter().all(|var| self.variables[var.id].1 <= stamp) {
            return Ok(known);
        }
        let value = match &graph[id] {
            Node::Constant(bits) => *bits,
            Node::Carried(..) => known,
            Node::Position(index) => graph.type_of(id).wrap(self.index(index)? as i128),
            Node::Total(fold, part) => self.fold(*fold)?[*part],
            Node::Branch { index, below, above } => {
                let arm = if self.index(index)? < 0 { below } else { above };
                self.value(*arm)?
            }
            Node::Load { array, index, part } => {
                let (shape, mut position, mut is_inside) = (&self.model.arrays[*array], 0, true);
                for (at, &extent) in index.iter().zip(&shape.dims) {
                    let at = self.index(at)? as usize;
                    is_inside &= at < extent;
                    position = position * extent + at.min(extent - 1);
                }
                match self.arrays[*array].get(position * shape.parts.len() + part) {
                    Some(&word) if is_inside => word,
                    word if self.model.speculates => word.map_or(0, |&word| word),
                    _ => return Err(Error::Data(format!("a load is outside `{}`", shape.name))),
                }
            }
            Node::Apply(primitive, operands) => {
                let mut values = [(Type::BOOL, 0); 3];
                for (value, &operand) in values.iter_mut().zip(operands) {
                    *value = (graph.type_of(operand), self.value(operand)?);
                }
                primitive.evaluate(
                    &values[..operands.len()],
                    graph.type_of(id),
                    self.model.subnormals,
                )
            }
        };
        self.values[id.0] = (value, self.clock);
        Ok(value)
    }
}
