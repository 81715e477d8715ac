//! Reductions: their totals, their interiors, and sums that are taken a row at a time.

use std::{collections::HashMap, ops};

use super::{Block, Formula, Planner, Statement};
use crate::{
    model::{Atom, Fold, FoldId, Graph, Index, Node, NodeId, Operator, Primitive, Range, Stage},
    software::{facts::is_computed, span::Number},
};

/// A shorter row does not repay storing its totals at every step.
const SHORTEST_ROW: usize = 64;

/// The nodes of a fold's terms, unless another fold is among them.
fn plain_terms(graph: &Graph, fold: &Fold) -> Option<Vec<NodeId>> {
    let nodes = graph.reachable(&fold.terms);
    nodes.iter().all(|&id| !matches!(graph[id], Node::Total(..))).then_some(nodes)
}

/// For a branch between padding and data: an index that is negative if no step of `loops` meets
/// the padding, and the arm with the data.
fn avoids_padding(graph: &Graph, loops: &[Range], id: NodeId) -> Option<(Index, NodeId)> {
    let Node::Branch { index, below, above } = &graph[id] else { return None };
    let (index, data) = match (&graph[*below], &graph[*above]) {
        (Node::Constant(_), _) => (index.clone() * -1 + -1, *above),
        (_, Node::Constant(_)) => (index.clone(), *below),
        _ => return None,
    };
    let is_own = |atom: &Atom<NodeId>| loops.iter().any(|range| *atom == Atom::Loop(range.var));
    let (own, outer) = index.terms.iter().cloned().partition(|(_, atom)| is_own(atom));
    let own = Index { terms: own, ..index };
    let worst = Index { constant: own.range().1, terms: outer };
    let is_known = !is_computed(&worst) && !worst.leaves().into_iter().any(is_own);
    (is_known && !own.terms.is_empty() && worst.range().0 < 0).then_some((worst, data))
}

/// The steps of the loop at `depth` at which `condition` is negative, if no other loop matters.
pub(in crate::software) fn steps_where(
    condition: &super::Index,
    depth: usize,
) -> Option<ops::Range<isize>> {
    match condition.terms[..] {
        [(1, Atom::Loop(var))] if var.id == depth => Some(0..-condition.constant),
        [(-1, Atom::Loop(var))] if var.id == depth => Some(condition.constant + 1..isize::MAX),
        _ => None,
    }
}

/// The steps of a loop at which it takes no fold of its body to the padding. Compilers vectorise
/// them only as a loop of their own.
pub(in crate::software) fn interior(
    depth: usize,
    extent: usize,
    body: &[Statement],
) -> Option<ops::Range<usize>> {
    let conditions = body.iter().flat_map(|statement| match statement {
        Statement::Either { conditions, .. } => &conditions[..],
        _ => &[],
    });
    let all = conditions.filter_map(|condition| steps_where(condition, depth));
    let common = all.reduce(|a, b| a.start.max(b.start)..a.end.min(b.end))?;
    let [start, end] = [common.start, common.end].map(|at| at.clamp(0, extent as isize) as usize);
    (start < end).then_some(start..end)
}

impl Planner<'_> {
    /// The totals of `fold` that the innermost stage or arm reads, by part.
    fn totals_in_use(&self, fold: FoldId, wanted: NodeId) -> HashMap<usize, NodeId> {
        let graph = &self.model.graph;
        let region = self.blocks.iter().rfind(|block| block.var.is_none());
        let mut nodes = vec![wanted];
        if let Some(region) = region.filter(|_| graph[fold].start.len() > 1) {
            nodes.extend(graph.reachable(&region.roots));
        }
        let part = |id| match graph[id] {
            Node::Total(of, part) if of == fold => Some((part, id)),
            _ => None,
        };
        nodes.into_iter().filter_map(part).collect()
    }

    pub(super) fn fold(&mut self, id: FoldId, wanted: NodeId) {
        let graph = &self.model.graph;
        let (fold, (carried, next), in_use) =
            (&graph[id], graph.step(id), self.totals_in_use(id, wanted));
        let is_sum = fold.operator == Operator::Sum;
        let mut totals = Vec::new();
        for part in (0..carried.len()).filter(|part| !is_sum || in_use.contains_key(part)) {
            let (exact, is_flushed) = self.facts.total(id, part);
            let number = Number::wrapped(graph.type_of(carried[part]), exact);
            let name = match (fold.operator, carried.len()) {
                (Operator::ArgMax | Operator::ArgMin, _) => ["best", "best_at"][part],
                (_, 2) => ["total_re", "total_im"][part],
                _ => "total",
            };
            let (value, total) =
                (self.value(fold.start[part]), self.new_value(Number { is_flushed, ..number }));
            self.block().statements.push(Statement::Start { total, name, value });
            totals.push((part, total, exact));
        }
        let mut step = |planner: &mut Self| {
            let mut updates = Vec::new();
            planner
                .block()
                .known
                .extend(totals.iter().map(|&(part, total, _)| (carried[part], total)));
            for &(part, total, exact) in &totals {
                let value = if is_sum {
                    let operands = vec![total, planner.value(fold.terms[part])];
                    let number = planner.values[total].number;
                    planner.compute(number, Formula::Apply(Primitive::Add, operands, exact))
                } else {
                    planner.value(next[part])
                };
                // Parts that depend on each other are all computed before any is replaced.
                planner.values[value].uses += usize::from(is_sum || totals.len() > 1);
                updates.push(Statement::Update { total, value });
            }
            planner.block().statements.extend(updates);
        };
        self.nest_by_region(fold, &mut step);
        let known = totals.iter().filter_map(|(part, total, _)| Some((*in_use.get(part)?, *total)));
        self.block().known.extend(known);
    }

    /// A fold's loops. If it reads padding, those that do not reach any get a copy without tests.
    fn nest_by_region(&mut self, fold: &Fold, step: &mut dyn FnMut(&mut Self)) {
        let (graph, mut conditions, mut taken) = (&self.model.graph, Vec::new(), HashMap::new());
        for id in plain_terms(graph, fold).unwrap_or_default().into_iter().rev() {
            if let Some((condition, data)) = avoids_padding(graph, &fold.loops, id) {
                let condition = self.index(&condition);
                conditions.extend((!conditions.contains(&condition)).then_some(condition));
                taken.insert(id, data);
            }
        }
        if conditions.is_empty() {
            return self.nest(&fold.loops, step);
        }
        let bodies = [taken, HashMap::new()].map(|taken| {
            self.blocks.push(Block { taken, ..Block::default() });
            self.nest(&fold.loops, step);
            self.close()
        });
        self.block().statements.push(Statement::Either { conditions, bodies });
    }

    /// The sum that a stage stores, if its loads are contiguous along the stage's last loop and not
    /// along its own.
    pub(super) fn sum_of_rows(&self, stage: &Stage) -> Option<FoldId> {
        let (graph, row) = (&self.model.graph, stage.loops.last()?.var);
        let [root] = stage.roots()[..] else { return None };
        let Node::Total(id, _) = graph[root] else { return None };
        let (fold, mut longest) = (&graph[id], [0; 2]);
        for node in plain_terms(graph, fold)? {
            if let Node::Load { array, index, .. } = &graph[node] {
                let position = self.model.arrays[*array].position(index);
                let strides = [row, fold.loops.last()?.var].map(|var| position.slope(var).abs());
                longest = [0, 1].map(|at| longest[at].max(strides[at]));
            }
        }
        let is_apart = |range: &Range| range.stop.is_none() && range.var.id > row.id;
        let is_sum = fold.operator == Operator::Sum && fold.start.len() == 1;
        let is_better = row.extent >= SHORTEST_ROW && longest[0] == 1 && longest[1] > 1;
        (is_sum && is_better && fold.loops.iter().all(is_apart)).then_some(id)
    }

    /// Takes that sum in the stage's array, with the last loop innermost. Each element still adds
    /// its terms in order.
    pub(super) fn add_rows(&mut self, stage: &Stage, id: FoldId) {
        let (fold, array) = (&self.model.graph[id], stage.stores[0].array);
        let (outer, row) = stage.loops.split_at(stage.loops.len() - 1);
        let ((exact, is_flushed), kind) =
            (self.facts.total(id, 0), self.model.arrays[array].parts[0]);
        let number = Number { is_flushed, ..Number::wrapped(kind, exact) };
        self.nest(outer, &mut |planner| {
            planner.nest(row, &mut |planner| {
                let value = planner.value(fold.start[0]);
                planner.store(stage, array, 0, value);
            });
            planner.nest(&[&fold.loops, row].concat(), &mut |planner| {
                let (term, place) = (planner.value(fold.terms[0]), planner.place(stage, array, 0));
                let total = planner.compute(number, Formula::Load(place));
                let sum = planner
                    .compute(number, Formula::Apply(Primitive::Add, vec![total, term], exact));
                planner.values[sum].uses = 1;
                planner.store(stage, array, 0, sum);
            });
        });
    }
}
