//! What holds of a node wherever it is computed.

use std::collections::HashMap;

use psiray::form::program;

use super::span::{Number, Span};
use crate::model::{Atom, Fold, FoldId, Index, Model, Node, NodeId, Operator, Primitive, Type};

#[derive(Clone, Copy)]
pub(super) struct Fact {
    pub number: Number,
    /// The span of an integer before it is wrapped.
    pub exact: Span,
    /// Whether it may read outside an array if it is moved out of a branch.
    pub needs_guard: bool,
}

pub(super) struct Facts<'m> {
    model: &'m Model,
    known: HashMap<NodeId, Fact>,
}

pub(super) fn is_computed<Data: Clone + PartialEq>(index: &program::Index<Data>) -> bool {
    index.leaves().iter().any(|atom| matches!(atom, Atom::Data(..)))
}

impl<'m> Facts<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, known: HashMap::new() }
    }

    pub fn of(&mut self, id: NodeId) -> Fact {
        if let Some(&fact) = self.known.get(&id) {
            return fact;
        }
        let graph = &self.model.graph;
        let (kind, node) = (graph.type_of(id), &graph[id]);
        let operands: Vec<_> = graph.operands(id).iter().map(|&id| self.of(id)).collect();
        let mut needs_guard =
            operands.iter().any(|fact| fact.needs_guard) || node.indices().iter().any(is_computed);
        let (exact, is_flushed) = match node {
            Node::Constant(bits) => {
                let number = Number::constant(kind, *bits);
                (number.span, number.is_flushed)
            }
            Node::Load { array, index, .. } => {
                let array = &self.model.arrays[*array];
                let may_leave = |(at, &extent): (&Index, &usize)| {
                    at.range().0 < 0 || at.range().1 >= extent as isize
                };
                needs_guard |=
                    array.beyond_length.is_some() || index.iter().zip(&array.dims).any(may_leave);
                (Span::of(kind), false)
            }
            Node::Position(index) => (Span::new(index.range().0, index.range().1), false),
            Node::Apply(Primitive::Equal, ids)
                if self.never_is(ids[0], ids[1]) || self.never_is(ids[1], ids[0]) =>
            {
                (Span::new(0, 0), false)
            }
            Node::Apply(primitive, ids) => applied(*primitive, kind, ids, &operands),
            Node::Branch { below, above, .. } => {
                let [below, above] = [below, above].map(|&arm| self.of(arm).number);
                (below.span.hull(above.span), below.is_flushed && above.is_flushed)
            }
            Node::Total(fold, part) => self.total(*fold, *part),
            Node::Carried(..) => (Span::of(kind), false),
        };
        let fact = Fact {
            number: Number { is_flushed, ..Number::wrapped(kind, exact) },
            exact,
            needs_guard,
        };
        self.known.insert(id, fact);
        fact
    }

    /// Whether a mask keeps `id` from being this constant. C compilers warn of such a comparison.
    fn never_is(&mut self, id: NodeId, constant: NodeId) -> bool {
        let (graph, value) = (&self.model.graph, self.of(constant).number.span.single());
        let (Node::Apply(primitive, operands), Some(value)) = (&graph[id], value) else {
            return false;
        };
        let keeps_its_value = self.of(id).exact.fits(graph.type_of(id));
        operands.iter().any(|&operand| match (primitive, self.of(operand).number.span.single()) {
            (Primitive::And, Some(mask)) => graph.type_of(id).wrap(value & !mask) != 0,
            (Primitive::Or, Some(mask)) => graph.type_of(id).wrap(mask & !value) != 0,
            (Primitive::Convert, _) => keeps_its_value && self.never_is(operand, constant),
            _ => false,
        })
    }

    /// The span that a part of a fold's total keeps to from its start on, before it is wrapped,
    /// and whether it is always flushed.
    pub fn total(&mut self, fold: FoldId, part: usize) -> (Span, bool) {
        let Fold { loops, operator, start, terms, .. } = &self.model.graph[fold];
        let [start, term] = [start[part], terms[part]].map(|id| self.of(id).number);
        if *operator != Operator::Sum {
            return (Span::of(start.kind), false);
        }
        let extents = loops.iter().map(|range| range.var.extent as u128);
        let steps = Span::new(0, extents.fold(1, u128::saturating_mul));
        let added = Span::exact(Primitive::Mul, &[term.span, steps]);
        (Span::exact(Primitive::Add, &[start.span, added]), start.is_flushed)
    }
}

fn applied(primitive: Primitive, kind: Type, ids: &[NodeId], operands: &[Fact]) -> (Span, bool) {
    let numbers: Vec<_> = operands.iter().map(|fact| fact.number).collect();
    let is_flushed = match primitive {
        Primitive::Select => numbers[1].is_flushed && numbers[2].is_flushed,
        Primitive::Neg | Primitive::CopySign => numbers[0].is_flushed,
        _ => true,
    };
    let exact = match (primitive, ids) {
        _ if numbers.iter().any(|number| number.kind.is_float()) => Span::of(kind),
        (Primitive::Equal, [a, b]) if a == b => Span::new(1, 1),
        (Primitive::Less, [a, b]) if a == b => Span::new(0, 0),
        _ => Span::exact(primitive, &numbers.iter().map(|number| number.span).collect::<Vec<_>>()),
    };
    (exact, is_flushed)
}
