//! A model as statements: each value in its outermost loop, and each branch lazy.

mod folds;

use std::collections::HashMap;

pub(super) use folds::{interior, steps_where};

use super::{
    dialect::Arrays,
    facts::{Facts, is_computed},
    span::{Number, Span},
};
use crate::model::{self, ArrayId, Atom, Loop, Model, Node, NodeId, Primitive, Range, Stage};

/// A position in [`Plan::values`].
pub(super) type ValueId = usize;

/// An index whose loops have their depths as ids. The run-time length has depth 0.
pub(super) type Index = psiray::form::program::Index<ValueId>;

/// A part of an array's element.
pub(super) struct Place {
    pub array: ArrayId,
    pub part: usize,
    pub index: Vec<Index>,
}

pub(super) enum Formula {
    Constant(u128),
    Load(Place),
    Position(Index),
    /// With the span of an integer result before it is wrapped.
    Apply(Primitive, Vec<ValueId>, Span),
}

pub(super) struct Usage {
    pub number: Number,
    /// The number of loops around its definition.
    depth: usize,
    /// A use in a deeper loop counts as two.
    pub uses: usize,
}

pub(super) enum Statement {
    Compute(ValueId, Formula),
    /// Starts a fold's running total.
    Start {
        total: ValueId,
        name: &'static str,
        value: ValueId,
    },
    Update {
        total: ValueId,
        value: ValueId,
    },
    Store(Place, ValueId),
    /// Takes `extent` steps, or `end` if that is fewer.
    Loop {
        depth: usize,
        extent: usize,
        end: Option<Index>,
        body: Vec<Statement>,
    },
    /// Runs the first body if every condition is negative, else the second.
    Either {
        conditions: Vec<Index>,
        bodies: [Vec<Statement>; 2],
    },
    /// The first arm is taken where `index` is negative.
    Branch {
        result: ValueId,
        index: Index,
        arms: [(Vec<Statement>, ValueId); 2],
    },
}

pub(super) struct Plan {
    pub values: Vec<Usage>,
    pub stages: Vec<Vec<Statement>>,
}

/// The body of a stage, a loop or an arm.
#[derive(Default)]
struct Block {
    /// The id of its loop.
    var: Option<usize>,
    /// What a stage or an arm computes.
    roots: Vec<NodeId>,
    statements: Vec<Statement>,
    known: HashMap<NodeId, ValueId>,
    /// Branches that can go only one way here, with that arm.
    taken: HashMap<NodeId, NodeId>,
}

struct Planner<'m> {
    model: &'m Model,
    facts: Facts<'m>,
    values: Vec<Usage>,
    /// Those that are open, outermost first.
    blocks: Vec<Block>,
}

impl Plan {
    /// With column-major arrays, a stage's first axis varies fastest unless that would repeat a fold.
    pub fn new(model: &Model, arrays: Arrays) -> Self {
        let (facts, values, blocks) = (Facts::new(model), Vec::new(), Vec::new());
        let mut planner = Planner { model, facts, values, blocks };
        let stages = model.stages.iter().map(|stage| planner.stage(stage, arrays)).collect();
        Self { values: planner.values, stages }
    }
}

fn may_reverse(model: &Model, stage: &Stage) -> bool {
    let graph = &model.graph;
    let spans_the_stage = |&id: &NodeId| {
        let has =
            |range: &Range| range.var.extent == 1 || graph.free_loops(id).contains(&range.var);
        !matches!(graph[id], Node::Total(..)) || stage.loops.iter().all(has)
    };
    stage.loops.iter().all(|range| range.stop.is_none() || range.beyond_length().is_some())
        && graph.reachable(&stage.roots()).iter().all(spans_the_stage)
}

impl Planner<'_> {
    fn block(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("a stage is open")
    }

    fn close(&mut self) -> Vec<Statement> {
        self.blocks.pop().map(|block| block.statements).unwrap_or_default()
    }

    fn depth_within(&self, blocks: usize) -> usize {
        self.blocks[..blocks].iter().filter(|block| block.var.is_some()).count()
    }

    fn depth(&self) -> usize {
        self.depth_within(self.blocks.len())
    }

    /// The position of the block that binds a variable.
    fn binder(&self, var: Loop) -> usize {
        self.blocks.iter().rposition(|block| block.var == Some(var.id)).unwrap_or(0)
    }

    fn new_value(&mut self, number: Number) -> ValueId {
        self.values.push(Usage { number, depth: self.depth(), uses: 0 });
        self.values.len() - 1
    }

    fn compute(&mut self, number: Number, formula: Formula) -> ValueId {
        let value = self.new_value(number);
        self.block().statements.push(Statement::Compute(value, formula));
        value
    }

    fn stage(&mut self, stage: &Stage, arrays: Arrays) -> Vec<Statement> {
        self.blocks.push(Block { roots: stage.roots(), ..Block::default() });
        if let Some(sum) = self.sum_of_rows(stage).filter(|_| arrays == Arrays::Flat) {
            self.add_rows(stage, sum);
            return self.close();
        }
        let mut loops = stage.loops.clone();
        loops.retain(|range| range.var.extent != 1 || self.mentions(&stage.roots(), range.var));
        if arrays == Arrays::ColumnMajor && may_reverse(self.model, stage) {
            loops.reverse();
        }
        self.nest(&loops, &mut |planner| {
            for store in &stage.stores {
                for (part, &node) in store.parts.iter().enumerate() {
                    let value = planner.value(node);
                    planner.store(stage, store.array, part, value);
                }
            }
        });
        self.close()
    }

    /// The element that a stage is at.
    fn place(&mut self, stage: &Stage, array: ArrayId, part: usize) -> Place {
        Place { array, part, index: stage.index().iter().map(|at| self.index(at)).collect() }
    }

    fn store(&mut self, stage: &Stage, array: ArrayId, part: usize, value: ValueId) {
        let statement = Statement::Store(self.place(stage, array, part), value);
        self.block().statements.push(statement);
    }

    fn mentions(&self, roots: &[NodeId], var: Loop) -> bool {
        roots.iter().any(|&root| self.model.graph.free_loops(root).contains(&var))
    }

    fn nest(&mut self, loops: &[Range], body: &mut dyn FnMut(&mut Self)) {
        let Some((Range { var, stop }, inner)) = loops.split_first() else { return body(self) };
        let end = stop.as_ref().map(|stop| {
            let slope = stop.slope(*var).max(1);
            let remaining = model::Index::from(*var) * stop.slope(*var) - stop.clone();
            self.index(&(remaining + (slope - 1)).divide(slope as usize).0)
        });
        self.blocks.push(Block { var: Some(var.id), ..Block::default() });
        self.nest(inner, body);
        let (depth, extent, body) = (self.depth(), var.extent, self.close());
        self.block().statements.push(Statement::Loop { depth, extent, end, body });
    }

    fn index(&mut self, index: &model::Index) -> Index {
        index.substitute(&mut |atom| match *atom {
            Atom::Loop(var) => {
                Atom::Loop(Loop { id: self.depth_within(self.binder(var) + 1), ..var }).into()
            }
            Atom::Data(node, extent) => Atom::Data(self.value(node), extent).into(),
            _ => unreachable!("only loops and data are leaves"),
        })
    }

    /// A use of a node, which is computed first if no open block has it.
    fn value(&mut self, id: NodeId) -> ValueId {
        if let Some(&arm) = self.blocks.iter().find_map(|block| block.taken.get(&id)) {
            return self.value(arm);
        }
        let free = self.model.graph.free_loops(id).iter();
        let outermost = free.map(|&var| self.binder(var)).max().unwrap_or(0);
        let known = self.blocks[outermost..].iter().find_map(|block| block.known.get(&id).copied());
        let value = known.unwrap_or_else(|| {
            let home = self.home(id, outermost);
            let inner = self.blocks.split_off(home + 1);
            let value = self.define(id);
            self.block().known.insert(id, value);
            self.blocks.extend(inner);
            value
        });
        self.values[value].uses += 1 + usize::from(self.depth() > self.values[value].depth);
        value
    }

    /// A value leaves an arm only to leave a loop too, and only if it can do without the guard.
    fn home(&mut self, id: NodeId, outermost: usize) -> usize {
        let is_arm = |block: &Block| block.var.is_none();
        let guard = self.blocks.iter().rposition(is_arm).filter(|_| self.facts.of(id).needs_guard);
        let home = outermost.max(guard.unwrap_or(0));
        home + self.blocks[home + 1..].iter().take_while(|block| is_arm(block)).count()
    }

    fn define(&mut self, id: NodeId) -> ValueId {
        let (fact, node) = (self.facts.of(id), &self.model.graph[id]);
        let formula = match (node, fact.number.span.single()) {
            (Node::Constant(bits), _) => Formula::Constant(*bits),
            (_, Some(only)) => Formula::Constant(fact.number.kind.wrap(only)),
            (Node::Load { array, index, part }, _) => {
                let index = index.iter().map(|at| self.index(at)).collect();
                Formula::Load(Place { array: *array, part: *part, index })
            }
            (Node::Position(index), _) => Formula::Position(self.index(index)),
            (Node::Apply(primitive, operands), _) => {
                let operands = operands.iter().map(|&operand| self.value(operand)).collect();
                Formula::Apply(*primitive, operands, fact.exact)
            }
            (Node::Branch { index, below, above }, _) => {
                let index = self.index(index);
                let arms = [*below, *above].map(|arm| {
                    self.blocks.push(Block { roots: vec![arm], ..Block::default() });
                    let value = self.value(arm);
                    (self.close(), value)
                });
                let result = self.new_value(fact.number);
                self.block().statements.push(Statement::Branch { result, index, arms });
                return result;
            }
            (Node::Total(fold, _), _) => {
                self.fold(*fold, id);
                return self.block().known[&id];
            }
            (Node::Carried(..), _) => unreachable!("a fold's loop knows its totals"),
        };
        self.compute(fact.number, formula)
    }
}

impl Formula {
    /// Whether writing it out again reads as well as a name.
    pub fn is_trivial(&self) -> bool {
        let is_linear = |index: &Index| {
            !is_computed(index) && index.terms.iter().all(|(_, atom)| atom.operand().is_none())
        };
        match self {
            Self::Constant(_) => true,
            Self::Load(place) => place.index.iter().all(is_linear),
            Self::Position(index) => is_linear(index),
            Self::Apply(..) => false,
        }
    }
}
