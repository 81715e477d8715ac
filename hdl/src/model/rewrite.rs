//! Copies of values with some nodes or variables replaced.

use rustc_hash::FxHashMap;

use super::{ArrayId, Atom, Fold, Graph, Index, Loop, Node, NodeId, Range};

/// Rebuilds values from their operands up, each node once.
#[derive(Default)]
pub struct Rewrite {
    /// What each node has become. Entries made beforehand replace those nodes outright.
    pub done: FxHashMap<NodeId, NodeId>,
    variables: Vec<(Loop, Index)>,
}

impl Rewrite {
    /// One that puts these indices in place of these variables. The indices must not mention a
    /// variable that a fold inside the values binds.
    pub fn substituting(variables: Vec<(Loop, Index)>) -> Self {
        Self { done: FxHashMap::default(), variables }
    }

    /// The copies of several nodes.
    pub fn nodes(&mut self, graph: &mut Graph, ids: &[NodeId]) -> Vec<NodeId> {
        ids.iter().map(|&id| self.node(graph, id)).collect()
    }

    /// The copy of a node.
    pub fn node(&mut self, graph: &mut Graph, id: NodeId) -> NodeId {
        if let Some(&known) = self.done.get(&id) {
            return known;
        }
        let (kind, mut node) = (graph.type_of(id), graph[id].clone());
        let copy = if let Node::Total(fold, part) = node {
            let copy = self.fold(graph, graph[fold].clone());
            let totals = graph.fold(copy);
            for (old, &new) in graph.totals(fold).into_iter().zip(&totals) {
                self.done.entry(old).or_insert(new);
            }
            totals[part]
        } else {
            match &mut node {
                Node::Load { index, .. } => {
                    index.iter_mut().for_each(|at| *at = self.index(graph, at));
                }
                Node::Position(index) => *index = self.index(graph, index),
                Node::Apply(_, operands) => {
                    operands.iter_mut().for_each(|id| *id = self.node(graph, *id));
                }
                Node::Branch { index, below, above } => {
                    *index = self.index(graph, index);
                    // An arm that is never taken may have indices that make no sense.
                    let (least, greatest) = index.range();
                    for (arm, taken) in [(below, least < 0), (above, greatest >= 0)] {
                        *arm = if taken { self.node(graph, *arm) } else { *arm };
                    }
                }
                _ => {}
            }
            graph.add(kind, node)
        };
        self.done.insert(id, copy);
        copy
    }

    fn fold(&mut self, graph: &mut Graph, mut fold: Fold) -> Fold {
        fold.start.iter_mut().for_each(|id| *id = self.node(graph, *id));
        let mut unbound = self.variables.clone();
        unbound.retain(|(var, _)| fold.loops.iter().all(|range| range.var != *var));
        let mut shadowed =
            (unbound.len() < self.variables.len()).then(|| Self::substituting(unbound));
        let inside = shadowed.as_mut().unwrap_or(self);
        fold.terms.iter_mut().for_each(|id| *id = inside.node(graph, *id));
        for Range { stop, .. } in &mut fold.loops {
            *stop = stop.as_ref().map(|stop| inside.index(graph, stop));
        }
        fold
    }

    fn index(&mut self, graph: &mut Graph, index: &Index) -> Index {
        index.substitute(&mut |atom| match *atom {
            Atom::Data(data, extent) => Atom::Data(self.node(graph, data), extent).into(),
            Atom::Loop(var) => {
                let replacement = self.variables.iter().find(|(old, _)| *old == var);
                replacement.map_or_else(|| var.into(), |(_, new)| new.clone())
            }
            _ => atom.clone().into(),
        })
    }
}

/// Rebuilds the roots from their operands up. `rule` gets each node and its copy with new operands,
/// and may give a node of the same type to stand for it.
pub fn rewrite(
    graph: &mut Graph,
    roots: &mut [NodeId],
    mut rule: impl FnMut(&mut Graph, NodeId, NodeId) -> Option<NodeId>,
) {
    let mut copies = Rewrite::default();
    for id in graph.reachable(roots) {
        let is_intact = graph.operands(id).iter().all(|operand| copies.done[operand] == *operand);
        let copy = if is_intact { id } else { copies.node(graph, id) };
        let result = rule(graph, id, copy).unwrap_or(copy);
        debug_assert_eq!(graph.type_of(result), graph.type_of(id));
        copies.done.insert(id, result);
    }
    roots.iter_mut().for_each(|root| *root = copies.done[root]);
}

/// Puts each of `new` in place of the one of `old` that is beside it.
pub fn replace(graph: &mut Graph, roots: &mut [NodeId], old: &[NodeId], new: &[NodeId]) {
    let pairs: FxHashMap<_, _> = old.iter().zip(new).collect();
    rewrite(graph, roots, |_, id, _| pairs.get(&id).map(|&&new| new));
}

/// Puts `load(graph, index, part)` in place of each load from `array`.
pub fn replace_loads(
    graph: &mut Graph,
    roots: &mut [NodeId],
    array: ArrayId,
    mut load: impl FnMut(&mut Graph, Vec<Index>, usize) -> NodeId,
) {
    rewrite(graph, roots, |graph, _, copy| match graph[copy].clone() {
        Node::Load { array: read, index, part } if read == array => Some(load(graph, index, part)),
        _ => None,
    });
}
