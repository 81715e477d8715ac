//! Turns psiray's programs into stages of a model.

mod lines;
pub(crate) mod stretch;

use std::collections::HashMap;

use psiray::{
    element::{ElementType, Op, Order, Scalar},
    form::program::{self, Program, Source, Term, TermKind},
};

use super::{
    ArrayId, Atom, Fold, Index, Loop, Model, Node, NodeId, Operator, Range, Role, Type,
    arithmetic::{self, Value, refusal},
    data::{bits_of, part_of},
};
use crate::{Error, Result};

/// A program, with the loops that follow the run-time length.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    pub program: Program,
    /// By loop id, what the loop's extent exceeds the length by.
    pub beyond_length: HashMap<usize, isize>,
}

/// Adds the stages that compute `tree`, whose inputs are the arrays `leaves`. Returns the array of
/// the result, which is the output at position `number`.
pub(crate) fn add_output(
    model: &mut Model,
    tree: &Tree,
    leaves: &[ArrayId],
    name: &str,
    number: usize,
) -> Result<ArrayId> {
    let mut translator = Translator {
        model,
        tree,
        leaves,
        stages: Vec::new(),
        scope: Vec::new(),
        name: String::new(),
    };
    let stages = &tree.program.stages;
    for (position, stage) in stages.iter().enumerate() {
        let is_result = position + 1 == stages.len();
        translator.name = if is_result { name.into() } else { format!("{name}_t{position}") };
        let array = translator.stage(stage)?;
        translator.stages.push(array);
    }
    let result = translator.stages[stages.len() - 1];
    model.arrays[result].role = Role::Output(number);
    Ok(result)
}

struct Translator<'a> {
    model: &'a mut Model,
    tree: &'a Tree,
    leaves: &'a [ArrayId],
    stages: Vec<ArrayId>,
    /// The program's loops around this point, each with its own in the model.
    scope: Vec<(usize, Range)>,
    /// Of the array being filled.
    name: String,
}

fn operator(op: Op, element: ElementType) -> Operator {
    if op == Op::Add { Operator::Sum } else { Operator::Other(op, element) }
}

impl Translator<'_> {
    /// Opens loops inside those that are open.
    fn enter(&mut self, loops: &[Loop]) -> Vec<Range> {
        let ranges = loops.iter().map(|this| {
            let var = Loop { id: self.scope.len() + 1, extent: this.extent };
            let range = self.model.range(var, self.tree.beyond_length.get(&this.id).copied());
            self.scope.push((this.id, range.clone()));
            range
        });
        ranges.collect()
    }

    /// Adds a stage, and returns its array.
    fn store(&mut self, name: &str, loops: &[Range], parts: Vec<NodeId>) -> Result<ArrayId> {
        if loops.iter().skip(1).any(|range| range.stop.is_some()) {
            return Err(Error::unsupported(
                format!("`{name}`, in which the run-time length is not the first axis"),
                "transpose it, so that the length comes first",
            ));
        }
        let stage = self.model.temporary(name, loops.into(), parts);
        self.model.stages.push(stage);
        Ok(self.model.arrays.len() - 1)
    }

    fn stage(&mut self, stage: &program::Stage) -> Result<ArrayId> {
        self.scope.clear();
        let loops = self.enter(&stage.loops);
        match stage.transform {
            None => {
                let value = self.term(&stage.value)?;
                self.store(&self.name.clone(), &loops, value.parts)
            }
            Some((axis, transform)) => self.lines(stage, &loops, axis, transform),
        }
    }

    fn index(&mut self, index: &program::Index) -> Result<Index> {
        let mut failure = Ok(());
        let index = index.substitute(&mut |atom| match atom {
            Atom::Data(term, extent) => match self.term(term) {
                Ok(position) => Atom::Data(position.parts[0], *extent).into(),
                Err(error) => {
                    failure = Err(error);
                    Index::default()
                }
            },
            Atom::Loop(Loop { id: stretch::LENGTH, .. }) => {
                self.model.length().map(Index::from).unwrap_or_default()
            }
            _ => {
                let is_it =
                    |(id, _): &&(usize, _)| matches!(atom, Atom::Loop(this) if this.id == *id);
                self.scope.iter().rfind(is_it).expect("a variable is inside its loop").1.index()
            }
        });
        failure.map(|()| index)
    }

    fn constant(&mut self, scalar: Scalar, element: ElementType) -> Value {
        let kind = part_of(element);
        let parts = bits_of(scalar, kind).map(|bits| self.model.graph.constant(kind, bits));
        Value { element, parts: parts.collect() }
    }

    fn load(&mut self, source: Source, index: &[program::Index]) -> Result<Vec<NodeId>> {
        let array = match source {
            Source::Input(number) => self.leaves[number],
            Source::Stage(number) => self.stages[number],
        };
        let index = index.iter().map(|at| self.index(at)).collect::<Result<Vec<_>>>()?;
        Ok(self.model.load(array, &index))
    }

    /// The parts of a reduction of `term`.
    fn fold(
        &mut self,
        op: Op,
        order: Order,
        start: Value,
        loops: Vec<Range>,
        term: Value,
    ) -> Result<Vec<NodeId>> {
        // An operator that cannot be built is refused here, so that later uses cannot fail.
        arithmetic::apply(
            &mut self.model.graph,
            op,
            &[start.clone(), term.clone()],
            start.element,
        )?;
        let (operator, identity) = (operator(op, start.element), start.parts.clone());
        let fold = Fold { loops, order, operator, start: start.parts, identity, terms: term.parts };
        Ok(self.model.graph.fold(fold))
    }

    fn term(&mut self, term: &Term) -> Result<Value> {
        let element = term.element;
        if let TermKind::Apply { op: op @ (Op::Closure | Op::Named(_)), .. } = term.kind {
            return Err(refusal(op, element));
        }
        if element == ElementType::Opaque {
            return Err(Error::unsupported(
                format!("`{}`, which uses elements that are neither numbers nor `bool`", self.name),
                "use a built-in element type, and declare each result as an output of its own",
            ));
        }
        let parts = match &term.kind {
            TermKind::Constant(scalar) => return Ok(self.constant(*scalar, element)),
            TermKind::Load { source, index } => self.load(*source, index)?,
            TermKind::Index(index) => {
                let index = self.index(index)?;
                vec![self.model.graph.add(Type::USIZE, Node::Position(index))]
            }
            TermKind::Apply { op, operands } => {
                let operands =
                    operands.iter().map(|term| self.term(term)).collect::<Result<Vec<_>>>()?;
                return arithmetic::apply(&mut self.model.graph, *op, &operands, element);
            }
            TermKind::Select { index, bound, below, above } => {
                let index = self.index(index)? + -bound;
                let arms = self.term(below)?.parts.into_iter().zip(self.term(above)?.parts);
                arms.map(|(below, above)| self.model.graph.branch(index.clone(), below, above))
                    .collect()
            }
            TermKind::Reduce { op, order, identity, loops, term } => {
                let (depth, ranges) = (self.scope.len(), self.enter(loops));
                let (start, term) = (self.constant(*identity, element), self.term(term)?);
                self.scope.truncate(depth);
                self.fold(*op, *order, start, ranges, term)?
            }
        };
        Ok(Value { element, parts })
    }
}
