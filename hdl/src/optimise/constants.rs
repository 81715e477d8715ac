//! Constant folding: whatever is known before a job starts is computed now.

use super::integers::{integer, wrapped};
use crate::model::{
    Array, Graph, Index, Model, Node, NodeId, Primitive, Role, Stage, Subnormals, Type, rewrite,
    walk::arrays_read,
};

/// The element that a load from a constant gives, if the index makes no difference.
fn known_element(array: &Array, index: &[Index], part: usize) -> Option<u128> {
    let Role::Constant(words) = &array.role else { return None };
    let mut words = words.iter().skip(part).step_by(array.parts.len()).copied();
    let position = array.position(index);
    if position.terms.is_empty() {
        return words.nth(position.constant.try_into().ok()?);
    }
    let first = words.next()?;
    words.all(|word| word == first).then_some(first)
}

/// The operand of `id`, if that applies `wanted` to it, perhaps with `constant`, and keeps its type.
fn undone(
    graph: &Graph,
    id: NodeId,
    wanted: Primitive,
    constant: Option<NodeId>,
) -> Option<NodeId> {
    let Node::Apply(primitive, operands) = &graph[id] else { return None };
    let is_it = *primitive == wanted && operands.get(1).copied() == constant;
    Some(operands[0]).filter(|&operand| is_it && graph.type_of(operand) == graph.type_of(id))
}

fn integer_identity(
    graph: &mut Graph,
    primitive: Primitive,
    kind: Type,
    [a, b]: [NodeId; 2],
) -> Option<NodeId> {
    use Primitive::*;
    let is_all_ones = integer(graph, b).is_some_and(|value| kind.wrap(value) == kind.wrap(-1));
    let keeps_bits = graph.type_of(a).bits() >= kind.bits();
    let same = match (primitive, integer(graph, a), integer(graph, b)) {
        (Convert, ..) | (Mul | Div, _, Some(1)) => a,
        (Add | Sub | Or | Xor | ShiftLeft | ShiftRight, _, Some(0)) => a,
        (And, ..) if is_all_ones => a,
        (And | Or, ..) if a == b => a,
        (Or, ..) if is_all_ones => b,
        (Mul | And, _, Some(0)) => b,
        (Rem, _, Some(1 | -1)) => graph.whole(kind, 0),
        (Sub | Xor | Less | Equal, ..) if a == b => graph.whole(kind, (primitive == Equal).into()),
        (Mul | Div, _, Some(-1)) => graph.apply(Neg, kind, &[a]),
        (Sub, Some(0), _) => graph.apply(Neg, kind, &[b]),
        (Neg, ..) if keeps_bits => undone(graph, a, Neg, None)?,
        (Xor, ..) if keeps_bits && undone(graph, a, Xor, Some(b)).is_some() => {
            undone(graph, a, Xor, Some(b))?
        }
        (Add | Mul, _, Some(outer)) if keeps_bits => {
            let Node::Apply(first, operands) = graph[a].clone() else { return None };
            let inner = integer(graph, *operands.get(1).filter(|_| first == primitive)?)?;
            let both = if primitive == Add {
                inner.wrapping_add(outer)
            } else {
                inner.wrapping_mul(outer)
            };
            let both = graph.whole(kind, both);
            graph.apply(primitive, kind, &[operands[0], both])
        }
        _ => return None,
    };
    Some(wrapped(graph, same, kind))
}

/// Only identities that hold for every float: `x + 0` changes `-0`, and `x × 0` is not always 0.
fn float_identity(
    graph: &mut Graph,
    primitive: Primitive,
    [a, b]: [NodeId; 2],
    subnormals: Subnormals,
) -> Option<NodeId> {
    use Primitive::{Add, Div, Mul, Neg, Sub};
    let kind = graph.type_of(a);
    if primitive == Neg {
        return undone(graph, a, Neg, None);
    }
    let Node::Constant(bits) = graph[b] else { return None };
    // Arithmetic that flushes subnormals is never the identity.
    let (value, keeps) = (kind.float(bits), subnormals == Subnormals::Keep);
    match (primitive, value) {
        (Mul | Div, 1.0) if keeps => Some(a),
        (Mul | Div, -1.0) if keeps => Some(graph.apply(Neg, kind, &[a])),
        (Add | Sub, 0.0) if keeps && value.is_sign_negative() == (primitive == Add) => Some(a),
        _ => None,
    }
}

fn simplified(
    graph: &mut Graph,
    primitive: Primitive,
    kind: Type,
    operands: &[NodeId],
    subnormals: Subnormals,
) -> Option<NodeId> {
    let constant = |&id: &NodeId| match graph[id] {
        Node::Constant(bits) => Some((graph.type_of(id), bits)),
        _ => None,
    };
    if let Some(values) = operands.iter().map(constant).collect::<Option<Vec<_>>>() {
        return Some(graph.constant(kind, primitive.evaluate(&values, kind, subnormals)));
    }
    let ends = [operands[0], operands[operands.len() - 1]];
    match (primitive, graph.type_of(operands[0]).is_float(), kind.is_float()) {
        (Primitive::Select, ..) => None,
        (_, false, false) => integer_identity(graph, primitive, kind, ends),
        (_, true, true) => float_identity(graph, primitive, ends, subnormals),
        _ => None,
    }
}

/// Computes operations on constants and loads of known elements, and drops operations that do
/// nothing.
pub(super) fn fold(model: &mut Model, roots: &mut [NodeId]) {
    rewrite(&mut model.graph, roots, |graph, _, id| match (graph.type_of(id), graph[id].clone()) {
        (kind, Node::Load { array, index, part }) => {
            Some(graph.constant(kind, known_element(&model.arrays[array], &index, part)?))
        }
        (kind, Node::Apply(primitive, operands)) => {
            simplified(graph, primitive, kind, &operands, model.subnormals)
        }
        _ => None,
    });
}

/// The size of the largest array that `values` read, if they read only constants and do not depend
/// on the run-time length. A table of that size takes no more room than its sources did.
pub(super) fn table_limit(model: &Model, values: &[NodeId]) -> Option<usize> {
    let mut free = values.iter().flat_map(|&id| model.graph.free_loops(id));
    free.all(|var| var.id != Model::LENGTH).then_some(())?;
    arrays_read(&model.graph, values).into_iter().try_fold(1, |limit: usize, array| {
        let array = &model.arrays[array];
        matches!(array.role, Role::Constant(_)).then(|| limit.max(array.size()))
    })
}

/// Turns a temporary array that follows from constants alone into a constant.
pub(super) fn tabulate(model: &mut Model) {
    for stage in std::mem::take(&mut model.stages) {
        let Stage { loops, stores } = &stage;
        let fits = |limit: usize| {
            let arrays = stores.iter().map(|store| &model.arrays[store.array]);
            { arrays }.all(|array| array.role == Role::Temporary && array.size() <= limit)
        };
        let is_known = loops.iter().all(|range| range.stop.is_none())
            && table_limit(model, &stage.roots()).is_some_and(fits);
        // A position that is out of range stays an error of the job's.
        match is_known.then(|| model.fill(std::slice::from_ref(&stage), &[], 0)) {
            Some(Ok(mut words)) => stores.iter().for_each(|store| {
                model.arrays[store.array].role =
                    Role::Constant(std::mem::take(&mut words[store.array]));
            }),
            _ => model.stages.push(stage),
        }
    }
}
