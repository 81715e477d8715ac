//! The least and the greatest value of each integer.

use std::collections::HashMap;

use psiray::element::Op;

use super::integers::{converted, integer};
use crate::model::{
    Fold, Graph, Model, Node, NodeId, Operator, Primitive, Role,
    bounds::{Bounds, fits, hull, of_type, operation, sum},
    steps,
};

/// By node. Floats have no bounds, nor has a `u128` that may use its top bit.
pub(super) struct Ranges(Vec<Option<Bounds>>);

/// For each addition that makes a running sum: its start, its term, the most terms, and the nodes
/// through which the total comes round.
pub(super) fn running_sums(model: &Model) -> HashMap<NodeId, (i128, NodeId, usize, [NodeId; 2])> {
    let (graph, mut sums) = (&model.graph, HashMap::new());
    for (stage, store) in model.stages.iter().filter_map(|it| Some((it, it.stores.first()?))) {
        let running = |(own, &root): (usize, &NodeId)| {
            let addition = converted(graph, root).unwrap_or(root);
            let Node::Apply(Primitive::Add, operands) = &graph[addition] else { return None };
            let Node::Branch { below, above, .. } = graph[operands[0]] else { return None };
            let Node::Load { array, ref index, part } = graph[above] else { return None };
            let axis = index.iter().position(|at| at.constant < 0)?;
            ((array, part) == (store.array, own)).then_some(())?;
            let count = stage.loops[axis].var.extent;
            Some((addition, (integer(graph, below)?, operands[1], count, [root, above])))
        };
        sums.extend(store.parts.iter().enumerate().filter_map(running));
    }
    sums
}

impl Ranges {
    pub fn of(model: &Model, roots: &[NodeId]) -> Self {
        let graph = &model.graph;
        let (mut ranges, running) = (Self(vec![None; graph.size()]), running_sums(model));
        let mut tables = HashMap::new();
        for id in graph.reachable(roots).into_iter().filter(|&id| !graph.type_of(id).is_float()) {
            let kind = graph.type_of(id);
            let exact = match (running.get(&id), &graph[id]) {
                (Some(&(start, term, count, ring)), _) => (ranges.get(term))
                    .and_then(|term| sum((start, start), term, count))
                    .filter(|&bounds| ring.iter().all(|&id| fits(bounds, graph.type_of(id)))),
                (_, &Node::Load { array, part, .. }) => {
                    *tables.entry((array, part)).or_insert_with(|| of_table(model, array, part))
                }
                _ => ranges.exact(graph, id),
            };
            ranges.0[id.0] = exact.filter(|&bounds| fits(bounds, kind)).or(of_type(kind));
        }
        ranges
    }

    pub fn get(&self, id: NodeId) -> Option<Bounds> {
        *self.0.get(id.0)?
    }

    /// The bounds of what a node would be if it did not wrap.
    pub fn exact(&self, graph: &Graph, id: NodeId) -> Option<Bounds> {
        let either = |a, b| Some(hull(self.get(a)?, self.get(b)?));
        match &graph[id] {
            Node::Constant(_) => integer(graph, id).map(|value| (value, value)),
            Node::Position(index) => Some((index.range().0 as i128, index.range().1 as i128)),
            Node::Branch { below, above, .. } => either(*below, *above),
            Node::Apply(Primitive::Select, operands) => either(operands[1], operands[2]),
            Node::Apply(primitive, operands) => {
                operation(*primitive, self.get(operands[0])?, self.get(*operands.last()?)?)
            }
            &Node::Total(fold, part) => {
                let Fold { loops, operator, start, terms, .. } = &graph[fold];
                match operator {
                    Operator::Sum => {
                        sum(self.get(start[part])?, self.get(terms[part])?, steps(loops))
                    }
                    Operator::ArgMax | Operator::ArgMin | Operator::Other(Op::Max | Op::Min, _) => {
                        either(start[part], terms[part])
                    }
                    Operator::Other(..) => None,
                }
            }
            Node::Load { .. } | Node::Carried(..) => None,
        }
    }
}

/// Of a part of the elements of a constant.
fn of_table(model: &Model, array: usize, part: usize) -> Option<Bounds> {
    let (array, kind) = (&model.arrays[array], model.arrays[array].parts[part]);
    let (Role::Constant(words), Some(_)) = (&array.role, of_type(kind)) else { return None };
    let values = words.iter().skip(part).step_by(array.parts.len()).map(|&it| kind.integer(it));
    values.map(|value| (value, value)).reduce(hull)
}
