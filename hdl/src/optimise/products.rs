//! Sums of constant multiples of integers, such as a filter's, without multipliers.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    adders::{Adders, Digit, signed_digits},
    integers::{converted, integer, small, wrapped},
    ranges::{Ranges, running_sums},
};
use crate::model::{
    Graph, Model, Node, NodeId, Primitive, Type, bounds::fits, rewrite, walk::uses,
};

/// The adder bits, at one LUT each, that are worth one 18 × 25 multiplier. A Zynq-7020 has 240 LUTs
/// for each of its DSP blocks.
const MULTIPLIER_BITS: u32 = 160;
/// Shared subterms are sought among so many factors at a time, since the search is cubic.
const FACTORS_AT_ONCE: usize = 12;

/// `constant + Σ factor × operand`, modulo two to the width of the node that it stands for.
#[derive(Default)]
struct Linear {
    factors: BTreeMap<NodeId, i128>,
    constant: i128,
    /// The multiplications that it was written with.
    products: usize,
}

/// A node's operands with their factors, if it is a linear function of integers.
fn linear_operands(graph: &Graph, id: NodeId) -> Option<Vec<(NodeId, i128)>> {
    use Primitive::{Add, Convert, Mul, Neg, ShiftLeft, Sub};
    let Node::Apply(primitive, operands) = &graph[id] else { return None };
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    match primitive {
        _ if graph.type_of(id).is_float() => None,
        Add => Some(vec![(a, 1), (b, 1)]),
        Sub => Some(vec![(a, 1), (b, -1)]),
        Neg => Some(vec![(a, -1)]),
        Mul => Some(vec![(a, integer(graph, b)?)]),
        ShiftLeft => Some(vec![(a, 1i128.unbounded_shl(integer(graph, b)? as u32))]),
        Convert => Some(vec![(converted(graph, id)?, 1)]),
        _ => None,
    }
}

/// The largest linear functions among the roots and their operands that hold a product. A node is
/// part of one if nothing else uses it, and it does not wrap in the bits that count.
fn linear_functions(model: &Model, roots: &[NodeId]) -> HashMap<NodeId, Linear> {
    let (graph, ranges) = (&model.graph, Ranges::of(model, roots));
    let (uses, mut inside, mut functions) = (uses(graph, roots), HashSet::new(), HashMap::new());
    // A running total must pass through one adder only, since it comes round in a cycle.
    let running = running_sums(model);
    for top in graph.reachable(roots).into_iter().rev() {
        let (mut linear, mut pending) = (Linear::default(), vec![(top, 1i128)]);
        while let Some((id, factor)) = pending.pop().filter(|_| !inside.contains(&top)) {
            let kind = graph.type_of(id);
            let is_exact = kind.bits() + factor.trailing_zeros() >= graph.type_of(top).bits()
                || ranges.exact(graph, id).is_some_and(|bounds| fits(bounds, kind));
            let operands = linear_operands(graph, id).filter(|_| !running.contains_key(&id));
            if let Some(operands) = operands.filter(|_| id == top || (uses[id.0] == 1 && is_exact))
            {
                linear.products += usize::from(matches!(graph[id], Node::Apply(Primitive::Mul, _)));
                pending.extend(operands.into_iter().map(|(id, by)| (id, factor.wrapping_mul(by))));
                inside.extend((id != top).then_some(id));
            } else if let Some(value) = integer(graph, id) {
                linear.constant = linear.constant.wrapping_add(factor.wrapping_mul(value));
            } else {
                let total = linear.factors.entry(id).or_default();
                *total = total.wrapping_add(factor);
            }
        }
        functions.extend((linear.products > 0).then_some((top, linear)));
    }
    functions
}

/// A node that is shifted left, and perhaps negated.
type Term = (u32, bool, NodeId);

/// Builds sums in one signed type, which later passes narrow.
struct Summer<'g> {
    graph: &'g mut Graph,
    kind: Type,
}

impl Summer<'_> {
    fn shifted(&mut self, id: NodeId, shift: u32) -> NodeId {
        let count = small(self.graph, shift.min(127).into());
        match shift {
            0 => id,
            _ if shift >= self.kind.bits() => small(self.graph, 0),
            _ => self.graph.apply(Primitive::ShiftLeft, self.kind, &[id, count]),
        }
    }

    /// A balanced tree, in which terms of like weight meet first so that adders stay narrow.
    fn sum(&mut self, terms: &mut [Term]) -> Term {
        terms.sort_unstable_by_key(|&(shift, _, id)| (shift, id));
        let (low, high) = match terms {
            [] => return (0, false, small(self.graph, 0)),
            [only] => return *only,
            _ => terms.split_at_mut(terms.len().div_ceil(2)),
        };
        let ((shift, a_negative, a), (more, b_negative, b)) = (self.sum(low), self.sum(high));
        let b = self.shifted(b, more - shift);
        let primitive = if a_negative == b_negative { Primitive::Add } else { Primitive::Sub };
        let operands = if a_negative && !b_negative { [b, a] } else { [a, b] };
        (shift, a_negative && b_negative, self.graph.apply(primitive, self.kind, &operands))
    }

    /// The terms that `adders` makes of `values`.
    fn terms(&mut self, adders: &Adders, mut values: Vec<Term>) -> Vec<Term> {
        let term = |values: &[Term], Digit { value, shift, negative }| {
            (values[value].0 + shift, values[value].1 != negative, values[value].2)
        };
        for pair in &adders.shared {
            let sum = self.sum(&mut pair.map(|digit| term(&values, digit)));
            values.push(sum);
        }
        adders.digits.iter().map(|&digit| term(&values, digit)).collect()
    }

    /// The function with fewer multipliers, if there is such a form.
    fn function(
        &mut self,
        linear: &Linear,
        plans: &mut HashMap<Vec<i128>, Adders>,
    ) -> Option<NodeId> {
        // Operands whose factors differ only by a sign or a power of two are added first.
        let mut groups: BTreeMap<i128, Vec<Term>> = BTreeMap::new();
        for (&id, &factor) in &linear.factors {
            let factor = self.kind.integer(self.kind.wrap(factor));
            if factor != 0 {
                let shift = factor.trailing_zeros();
                groups.entry((factor >> shift).abs()).or_default().push((shift, factor < 0, id));
            }
        }
        let (mut terms, mut cheap, mut products) = (Vec::new(), Vec::new(), 0);
        for (factor, mut operands) in groups {
            let width = operands.iter().map(|it| self.graph.type_of(it.2).bits()).max()?;
            let (width, additions) =
                (width.min(self.kind.bits()), signed_digits(0, factor).len() - 1);
            let multipliers = width.div_ceil(25) * (factor.ilog2() + 1).div_ceil(17);
            let (shift, negative, sum) = self.sum(&mut operands);
            if additions as u32 * width <= multipliers * MULTIPLIER_BITS {
                cheap.push((factor, (shift, negative, sum)));
            } else {
                let factor = small(self.graph, factor);
                terms.push((
                    shift,
                    negative,
                    self.graph.apply(Primitive::Mul, self.kind, &[sum, factor]),
                ));
                products += 1;
            }
        }
        (products < linear.products).then_some(())?;
        for chunk in cheap.chunks(FACTORS_AT_ONCE) {
            let values = chunk.iter().map(|(_, (_, negative, id))| (0, *negative, *id)).collect();
            let factors = chunk.iter().map(|(factor, term)| factor << term.0).collect();
            let adders = plans.entry(factors).or_insert_with_key(|factors| Adders::of(factors));
            terms.extend(self.terms(adders, values));
        }
        let (shift, negative, sum) = self.sum(&mut terms);
        let (sum, constant) =
            (self.shifted(sum, shift), self.graph.whole(self.kind, linear.constant));
        let primitive = if negative { Primitive::Sub } else { Primitive::Add };
        Some(self.graph.apply(primitive, self.kind, &[constant, sum]))
    }
}

/// Turns products by constants into shifts and additions where those take less area.
pub(super) fn reduce(model: &mut Model, roots: &mut [NodeId]) {
    let (mut functions, mut plans) = (linear_functions(model, roots), HashMap::new());
    let mut copies = HashMap::new();
    rewrite(&mut model.graph, roots, |graph, old, copy| {
        let kind = graph.type_of(old);
        let reduced = functions.remove(&old).and_then(|linear| {
            let mut factors = BTreeMap::new();
            for (id, factor) in linear.factors {
                let total: &mut i128 = factors.entry(copies[&id]).or_default();
                *total = total.wrapping_add(factor);
            }
            let mut summer = Summer { graph, kind: Type::Int { signed: true, bits: kind.bits() } };
            let sum = summer.function(&Linear { factors, ..linear }, &mut plans)?;
            Some(wrapped(graph, sum, kind))
        });
        copies.insert(old, reduced.unwrap_or(copy));
        reduced
    });
}
