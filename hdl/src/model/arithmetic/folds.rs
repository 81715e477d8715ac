//! How a reduction takes in a term.

use super::{Arithmetic, Real, Value, apply};
use crate::model::{Fold, Graph, Node, NodeId, Operator, Primitive};

impl Graph {
    /// The parts of `totals` combined with `terms`, as `fold` would combine them.
    pub fn combine(&mut self, fold: &Fold, totals: &[NodeId], terms: &[NodeId]) -> Vec<NodeId> {
        let kinds: Vec<_> = fold.start.iter().map(|&part| self.type_of(part)).collect();
        match fold.operator {
            Operator::Sum => (0..kinds.len())
                .map(|part| self.apply(Primitive::Add, kinds[part], &[totals[part], terms[part]]))
                .collect(),
            Operator::Other(op, element) => {
                let operands = [totals, terms].map(|parts| Value { element, parts: parts.into() });
                apply(self, op, &operands, element).expect("translation has tried it").parts
            }
            Operator::ArgMax | Operator::ArgMin => {
                let [total, term] = [totals, terms].map(|parts| {
                    [0, 1].map(|part| Real { format: kinds[part].format(), node: parts[part] })
                });
                let mut m = Arithmetic(self);
                let wins = m.precedes(term, total, fold.operator == Operator::ArgMin, true);
                (0..2).map(|part| m.select(wins, term[part], total[part]).node).collect()
            }
        }
    }

    /// The parts of a fold's result. With no loops it takes one term, and with an empty one none.
    pub fn fold(&mut self, fold: Fold) -> Vec<NodeId> {
        if fold.loops.iter().any(|range| range.var.extent == 0) {
            return fold.start;
        } else if fold.loops.is_empty() {
            return self.combine(&fold, &fold.start, &fold.terms);
        }
        let start = fold.start.clone();
        let id = self.add_fold(fold, |graph, fold, total| graph.combine(fold, total, &fold.terms));
        let total = |(part, start)| self.add(self.type_of(start), Node::Total(id, part));
        start.into_iter().enumerate().map(total).collect()
    }
}
