//! One operator for the two arms of a choice, of which only one counts.

use super::integers::{integer, wrapped};
use crate::model::{
    Fold, Graph, Index, Model, Node, NodeId, Primitive, Type,
    bounds::{hull, of_type},
    rewrite,
    walk::uses,
};

enum Condition {
    Holds(NodeId),
    IsNegative(Index),
}

/// A type with every value of both nodes.
fn common_type(graph: &Graph, arms: [NodeId; 2]) -> Option<Type> {
    let [a, b] = arms.map(|arm| graph.type_of(arm));
    if a == b {
        return Some(a);
    }
    let (least, greatest) = hull(of_type(a)?, of_type(b)?);
    Some(Type::holding(least, greatest))
}

impl Condition {
    fn choose(&self, graph: &mut Graph, arms: [NodeId; 2]) -> Option<NodeId> {
        let kind = common_type(graph, arms)?;
        let [yes, no] = arms.map(|arm| wrapped(graph, arm, kind));
        Some(match self {
            _ if yes == no => yes,
            Self::Holds(condition) => graph.apply(Primitive::Select, kind, &[*condition, yes, no]),
            Self::IsNegative(index) => graph.branch(index.clone(), yes, no),
        })
    }

    /// Chooses the operands instead of the results, if an operator costs more than a choice.
    fn operation(&self, graph: &mut Graph, arms: [NodeId; 2]) -> Option<NodeId> {
        use Primitive::*;
        let kind = graph.type_of(arms[0]);
        let [Node::Apply(mut first, mut a), Node::Apply(mut second, mut b)] =
            arms.map(|arm| graph[arm].clone())
        else {
            return None;
        };
        if kind.is_float() && matches!((first, second), (Add, Sub) | (Sub, Add)) {
            let subtrahend = if first == Sub { &mut a[1] } else { &mut b[1] };
            *subtrahend = graph.apply(Neg, kind, &[*subtrahend]);
            (first, second) = (Add, Add);
        }
        (first == second).then_some(())?;
        if matches!(first, Add | Mul) && (a[0] == b[1] || a[1] == b[0]) {
            b.reverse();
        }
        let has_floats = kind.is_float() || graph.type_of(a[0]).is_float();
        let by_constant = [&a, &b].iter().any(|it| integer(graph, it[it.len() - 1]).is_some());
        let is_worth_it = match first {
            Select | Neg | CopySign => false,
            // Widening an integer could change how it is rounded.
            Convert => has_floats && graph.type_of(a[0]) == graph.type_of(b[0]),
            _ if has_floats => true,
            Mul | Div | Rem | ShiftLeft | ShiftRight => !by_constant,
            Add | Sub => a[0] == b[0] || a[1] == b[1],
            _ => false,
        };
        is_worth_it.then_some(())?;
        let operands = a.into_iter().zip(b).map(|pair| self.choose(graph, pair.into()));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        Some(graph.apply(first, kind, &operands))
    }

    /// Chooses the terms instead of the totals, for two folds that differ in nothing else.
    fn fold(&self, graph: &mut Graph, arms: [NodeId; 2]) -> Option<NodeId> {
        let (&Node::Total(a, _), &Node::Total(b, _)) = (&graph[arms[0]], &graph[arms[1]]) else {
            return None;
        };
        let (&[yes], &[no]) = (&graph[a].terms[..], &graph[b].terms[..]) else { return None };
        let fold = Fold { terms: vec![no], ..graph[a].clone() };
        let free = match self {
            Self::Holds(condition) => graph.free_loops(*condition).to_vec(),
            Self::IsNegative(index) => {
                let position = graph.add(Type::USIZE, Node::Position(index.clone()));
                graph.free_loops(position).to_vec()
            }
        };
        // Otherwise the one fold would run more often than the two did.
        let runs_as_often =
            arms.iter().any(|&arm| free.iter().all(|var| graph.free_loops(arm).contains(var)))
                && graph.free_loops(arms[0]) == graph.free_loops(arms[1]);
        (fold == graph[b] && runs_as_often).then_some(())?;
        let terms = vec![self.choose(graph, [yes, no])?];
        Some(graph.fold(Fold { terms, ..fold })[0])
    }
}

/// Turns `if c { a × b } else { d × e }` into one product of two choices, and likewise any other
/// costly operation or fold that nothing else uses.
pub(super) fn operators(model: &mut Model, roots: &mut [NodeId]) {
    if model.unshared {
        return;
    }
    let uses = uses(&model.graph, roots);
    rewrite(&mut model.graph, roots, |graph, old, id| {
        let (condition, arms) = match graph[id].clone() {
            Node::Branch { index, below, above } => (Condition::IsNegative(index), [below, above]),
            Node::Apply(Primitive::Select, all) => (Condition::Holds(all[0]), [all[1], all[2]]),
            _ => return None,
        };
        // A choice whose operands have just changed waits for the next round's count.
        let are_own = old == id && arms.iter().all(|arm| uses[arm.0] == 1);
        (are_own && graph.type_of(arms[0]) == graph.type_of(arms[1])).then_some(())?;
        let shared = condition.operation(graph, arms).or_else(|| condition.fold(graph, arms))?;
        Some(wrapped(graph, shared, graph.type_of(id)))
    });
}
