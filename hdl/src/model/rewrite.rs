//! Copies of values with some nodes or variables replaced.

use rustc_hash::FxHashMap;

use super::{Atom, Fold, Graph, Index, Loop, Node, NodeId, Range};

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

    /// The copy of a node.
    pub fn node(&mut self, graph: &mut Graph, id: NodeId) -> NodeId {
        self.node_with(graph, id, &mut |_, id| id)
    }

    /// The copies of several nodes.
    pub fn nodes(&mut self, graph: &mut Graph, ids: &[NodeId]) -> Vec<NodeId> {
        ids.iter().map(|&id| self.node(graph, id)).collect()
    }

    /// The copy of a node, where `rule` has its say on each node once its operands are copied.
    /// It must return a node of the same type.
    pub fn node_with(
        &mut self,
        graph: &mut Graph,
        id: NodeId,
        rule: &mut dyn FnMut(&mut Graph, NodeId) -> NodeId,
    ) -> NodeId {
        if let Some(&known) = self.done.get(&id) {
            return known;
        }
        let (kind, mut node) = (graph.type_of(id), graph[id].clone());
        let copy = if let Node::Total(fold, part) = node {
            let fold = self.fold(graph, graph[fold].clone(), rule);
            graph.fold(fold)[part]
        } else {
            match &mut node {
                Node::Load { index, .. } => {
                    index.iter_mut().for_each(|at| *at = self.index_with(graph, at, rule));
                }
                Node::Position(index) => *index = self.index_with(graph, index, rule),
                Node::Apply(_, operands) => {
                    operands.iter_mut().for_each(|id| *id = self.node_with(graph, *id, rule));
                }
                Node::Branch { index, below, above } => {
                    *index = self.index_with(graph, index, rule);
                    // An arm that is never taken may have indices that make no sense.
                    let (least, greatest) = index.range();
                    for (arm, taken) in [(below, least < 0), (above, greatest >= 0)] {
                        *arm = if taken { self.node_with(graph, *arm, rule) } else { *arm };
                    }
                }
                _ => {}
            }
            graph.add(kind, node)
        };
        let result = rule(graph, copy);
        self.done.insert(id, result);
        result
    }

    fn fold(
        &mut self,
        graph: &mut Graph,
        mut fold: Fold,
        rule: &mut dyn FnMut(&mut Graph, NodeId) -> NodeId,
    ) -> Fold {
        fold.start.iter_mut().for_each(|id| *id = self.node_with(graph, *id, rule));
        let mut unbound = self.variables.clone();
        unbound.retain(|(var, _)| fold.loops.iter().all(|range| range.var != *var));
        let mut shadowed =
            (unbound.len() < self.variables.len()).then(|| Self::substituting(unbound));
        let inside = shadowed.as_mut().unwrap_or(self);
        fold.terms.iter_mut().for_each(|id| *id = inside.node_with(graph, *id, rule));
        for Range { stop, .. } in &mut fold.loops {
            *stop = stop.as_ref().map(|stop| inside.index(graph, stop));
        }
        fold
    }

    /// The copy of an index.
    pub fn index(&mut self, graph: &mut Graph, index: &Index) -> Index {
        self.index_with(graph, index, &mut |_, id| id)
    }

    fn index_with(
        &mut self,
        graph: &mut Graph,
        index: &Index,
        rule: &mut dyn FnMut(&mut Graph, NodeId) -> NodeId,
    ) -> Index {
        index.substitute(&mut |atom| match *atom {
            Atom::Data(data, extent) => {
                Atom::Data(self.node_with(graph, data, rule), extent).into()
            }
            Atom::Loop(var) => {
                let replacement = self.variables.iter().find(|(old, _)| *old == var);
                replacement.map_or_else(|| var.into(), |(_, new)| new.clone())
            }
            _ => atom.clone().into(),
        })
    }
}
