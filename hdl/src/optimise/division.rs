//! Division by a constant, without a divider.

use super::{
    integers::{integer, small, wrapped},
    ranges::Ranges,
};
use crate::model::{Graph, Model, Node, NodeId, Primitive, Type, bounds::Bounds, rewrite};

/// A float's reciprocal, if both are normal powers of two: multiplying by it then rounds the same
/// number as dividing does.
fn exact_reciprocal(kind: Type, bits: u128) -> Option<u128> {
    let Type::Float { fraction, .. } = kind else { return None };
    let reciprocal = kind.round(1.0 / kind.float(bits));
    let is_power = |bits: u128| bits.trailing_zeros() >= fraction && kind.float(bits).is_normal();
    (is_power(bits) && is_power(reciprocal)).then_some(reciprocal)
}

/// The least `shift`, and a factor just above `2^shift / divisor`, such that the product with any
/// dividend up to `largest` errs by less than `1 / divisor` once it is shifted.
fn scaled_reciprocal(divisor: i128, largest: i128) -> Option<(i128, i128)> {
    (0..127).find_map(|shift| {
        let factor = (1i128 << shift) / divisor + 1;
        let excess = factor.checked_mul(divisor)? - (1 << shift);
        (excess.checked_mul(largest)? < 1 << shift).then_some((shift, factor))
    })
}

/// The quotient by a positive `divisor`, rounded towards zero.
fn quotient(
    graph: &mut Graph,
    x: NodeId,
    (least, greatest): Bounds,
    divisor: i128,
) -> Option<NodeId> {
    use Primitive::{Add, Less, Mul, Select, ShiftRight};
    let (kind, zero) = (graph.type_of(x), small(graph, 0));
    let is_negative = if least < 0 { graph.apply(Less, Type::BOOL, &[x, zero]) } else { zero };
    if divisor.count_ones() == 1 {
        let [bias, shift] = [divisor - 1, divisor.ilog2().into()].map(|it| small(graph, it));
        let bias = graph.apply(Select, graph.type_of(bias), &[is_negative, bias, zero]);
        let biased = graph.apply(Add, Type::holding(least, greatest.max(divisor)), &[x, bias]);
        return Some(graph.apply(ShiftRight, kind, &[biased, shift]));
    }
    let (shift, factor) = scaled_reciprocal(divisor, greatest.max(least.checked_neg()?))?;
    let wide = Type::holding(least.checked_mul(factor)?, greatest.checked_mul(factor)?);
    let [shift, factor] = [shift, factor].map(|value| small(graph, value));
    let product = graph.apply(Mul, wide, &[x, factor]);
    let floor = graph.apply(ShiftRight, kind, &[product, shift]);
    Some(graph.apply(Add, kind, &[floor, is_negative]))
}

/// Turns quotients and remainders by constants into products, shifts and masks.
pub(super) fn reduce(model: &mut Model, roots: &mut [NodeId]) {
    use Primitive::{And, Div, Mul, Neg, Rem, Sub};
    let ranges = Ranges::of(model, roots);
    rewrite(&mut model.graph, roots, |graph, old, id| {
        let Node::Apply(primitive @ (Div | Rem), operands) = graph[id].clone() else { return None };
        let (kind, x) = (graph.type_of(id), operands[0]);
        if let (true, &Node::Constant(bits)) = (kind.is_float(), &graph[operands[1]]) {
            let reciprocal = graph.constant(kind, exact_reciprocal(kind, bits)?);
            return Some(graph.apply(Mul, kind, &[x, reciprocal]));
        }
        let (divisor, bounds) = (integer(graph, operands[1])?, ranges.get(graph.operands(old)[0])?);
        let size = divisor.checked_abs().filter(|&size| size > 1)?;
        if primitive == Rem && bounds.0 >= 0 && size.count_ones() == 1 {
            let mask = small(graph, size - 1);
            return Some(graph.apply(And, kind, &[x, mask]));
        }
        let whole = quotient(graph, x, bounds, size)?;
        Some(match primitive {
            Div if divisor > 0 => wrapped(graph, whole, kind),
            Div => graph.apply(Neg, kind, &[whole]),
            _ => {
                let size = small(graph, size);
                let multiple = graph.apply(Mul, kind, &[whole, size]);
                graph.apply(Sub, kind, &[x, multiple])
            }
        })
    });
}
