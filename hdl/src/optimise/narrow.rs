//! Gives each integer the fewest bits that hold its values, or that anything looks at.

use std::collections::BTreeMap;

use super::{
    integers::{contains, converted, integer, small, wrapped},
    ranges::Ranges,
};
use crate::model::{
    Graph, Model, Node, NodeId, Operator, Primitive, Role, Type,
    bounds::{Bounds, fits},
    replace_loads, rewrite,
    walk::{Load, arrays_read, loads},
};

fn holding((least, greatest): Bounds) -> Type {
    Type::holding(least, greatest)
}

fn with_bits(kind: Type, bits: u32) -> Type {
    Type::Int { signed: kind.is_signed(), bits: bits.max(1) }
}

/// The same integer, in a type that is no wider.
fn unextended(graph: &mut Graph, id: NodeId) -> NodeId {
    match (integer(graph, id), converted(graph, id)) {
        (Some(value), _) => small(graph, value),
        (_, Some(inner)) if contains(graph.type_of(id), graph.type_of(inner)) => inner,
        _ => id,
    }
}

/// Computes each integer in the type `wanted` for it, where that is narrower, and extends it again
/// only for a use that needs its first type.
fn retype(
    model: &mut Model,
    roots: &mut [NodeId],
    wanted: impl Fn(&Graph, NodeId) -> Option<Type>,
) {
    let narrowest = |graph: &Graph, id: NodeId| {
        let kind = graph.type_of(id);
        wanted(graph, id).filter(|new| !kind.is_float() && new.bits() < kind.bits()).unwrap_or(kind)
    };
    let stored: Vec<_> = model.stages.iter().flat_map(|it| it.stores.first()).cloned().collect();
    let looks_back = |graph: &Graph, arm: NodeId| {
        let Node::Load { array, .. } = graph[arm] else { return false };
        stored.iter().any(|it| it.array == array && arrays_read(graph, &it.parts).contains(&array))
    };
    rewrite(&mut model.graph, roots, |graph, old, id| {
        let (kind, narrow) = (graph.type_of(id), narrowest(graph, old));
        let value = match (graph[id].clone(), graph[old].clone()) {
            // A float saturates at the bounds of the type that it is converted to.
            (Node::Apply(_, operands), _) if graph.type_of(operands[0]).is_float() => return None,
            (Node::Apply(Primitive::Convert, _), _) if !kind.is_float() => id,
            (Node::Apply(primitive, mut operands), _) => {
                operands.iter_mut().for_each(|operand| *operand = unextended(graph, *operand));
                graph.apply(primitive, narrow, &operands)
            }
            (Node::Position(index), _) => graph.add(narrow, Node::Position(index)),
            (Node::Branch { index, below, above }, _)
                if narrow != kind && !looks_back(graph, above) =>
            {
                let [below, above] = [below, above].map(|arm| wrapped(graph, arm, narrow));
                graph.branch(index, below, above)
            }
            (Node::Total(fold, part), Node::Total(old, _)) => {
                let mut fold = graph[fold].clone();
                for (part, total) in graph.totals(old).into_iter().enumerate() {
                    let narrow = narrowest(graph, total);
                    fold.terms[part] = match (fold.operator, part) {
                        (Operator::Sum, _) => unextended(graph, fold.terms[part]),
                        (Operator::ArgMax | Operator::ArgMin, 1) => {
                            wrapped(graph, fold.terms[1], narrow)
                        }
                        _ => continue,
                    };
                    fold.start[part] = wrapped(graph, fold.start[part], narrow);
                    fold.identity[part] = wrapped(graph, fold.identity[part], narrow);
                }
                graph.fold(fold)[part]
            }
            _ => return None,
        };
        Some(if kind.is_float() { value } else { wrapped(graph, value, kind) })
    });
}

/// Narrows operations and the totals of sums to the values that they can have.
pub(super) fn to_ranges(model: &mut Model, roots: &mut [NodeId]) {
    let ranges = Ranges::of(model, roots);
    retype(model, roots, |graph, id| {
        let bounds = ranges.get(id).or_else(|| ranges.exact(graph, id));
        bounds.filter(|&bounds| fits(bounds, graph.type_of(id))).map(holding)
    });
}

/// How many low bits of each operand make so many of a node, in the order of `Graph::operands`.
fn needed(graph: &Graph, id: NodeId, bits: u32) -> Vec<u32> {
    use Primitive::*;
    const ALL: u32 = u32::MAX;
    let operands = graph.operands(id);
    let constant = operands.last().and_then(|&last| u32::try_from(integer(graph, last)?).ok());
    let last = match (&graph[id], constant) {
        _ if graph.type_of(id).is_float() => vec![],
        (Node::Apply(And, _), Some(mask)) => vec![bits.min(u32::BITS - mask.leading_zeros()), bits],
        (Node::Apply(ShiftLeft, _), count) => vec![bits.saturating_sub(count.unwrap_or(0)), ALL],
        (Node::Apply(ShiftRight, _), Some(count)) => vec![bits.saturating_add(count), ALL],
        (Node::Apply(Neg | Convert, _), _) => vec![bits],
        (Node::Apply(Add | Sub | Mul | And | Or | Xor | Select, _) | Node::Branch { .. }, _) => {
            vec![bits; 2]
        }
        (&Node::Total(fold, own), _) if graph[fold].operator == Operator::Sum => {
            let parts = 0..graph[fold].terms.len();
            parts.map(|part| if part == own { bits } else { 0 }).collect::<Vec<_>>().repeat(2)
        }
        _ => vec![],
    };
    [vec![ALL; operands.len() - last.len()], last].concat()
}

/// By node, how many of its low bits can affect the roots.
fn used_bits(graph: &Graph, roots: &[NodeId]) -> Vec<u32> {
    let mut used = vec![0; graph.size()];
    roots.iter().for_each(|&root| used[root.0] = graph.type_of(root).bits());
    for id in graph.reachable(roots).into_iter().rev() {
        for (&operand, bits) in graph.operands(id).iter().zip(needed(graph, id, used[id.0])) {
            used[operand.0] = used[operand.0].max(bits.min(graph.type_of(operand).bits()));
        }
    }
    used
}

/// Narrows operations and the totals of sums to the low bits that are used.
pub(super) fn to_used_bits(model: &mut Model, roots: &mut [NodeId]) {
    let used = used_bits(&model.graph, roots);
    retype(model, roots, |graph, id| {
        // A position that breaks ties is needed whole, whatever is used of the result.
        let is_sum =
            !matches!(graph[id], Node::Total(it, _) if graph[it].operator != Operator::Sum);
        is_sum.then(|| with_bits(graph.type_of(id), used[id.0]))
    });
}

/// Narrows temporary and constant arrays in both ways.
pub(super) fn arrays(model: &mut Model) {
    let roots = model.roots();
    let (ranges, loads) = (Ranges::of(model, &roots), loads(&model.graph, &roots));
    let used = used_bits(&model.graph, &roots);
    let stores = model.stages.iter().flat_map(|stage| &stage.stores);
    let mut narrowed: Vec<_> = model.arrays.iter().map(|array| array.parts.clone()).collect();
    let mut by_use = narrowed.clone();
    // For each part of an array, a load of it and the most bits that any load needs.
    let mut wanted = BTreeMap::new();
    for Load { node, array, part } in loads {
        let (_, bits) = wanted.entry((array, part)).or_insert((node, 0));
        *bits = used[node.0].max(*bits);
    }
    for ((array, part), (load, bits)) in wanted {
        let kind = model.arrays[array].parts[part];
        let value = match model.arrays[array].role {
            _ if kind.is_float() => continue,
            Role::Constant(_) => load,
            Role::Temporary => {
                stores.clone().find(|it| it.array == array).map_or(load, |it| it.parts[part])
            }
            _ => continue,
        };
        by_use[array][part] = with_bits(kind, bits);
        let by_range = ranges.get(value).map(holding).filter(|new| new.bits() < kind.bits());
        narrowed[array][part] = by_range.unwrap_or(kind);
    }
    // Each analysis holds only while the other has changed nothing.
    if model.arrays.iter().zip(&narrowed).all(|(array, parts)| array.parts == *parts) {
        narrowed = by_use;
    }
    for (array, parts) in narrowed.into_iter().enumerate() {
        let old = std::mem::replace(&mut model.arrays[array].parts, parts.clone());
        if old == parts {
            continue;
        }
        if let Role::Constant(words) = &mut model.arrays[array].role {
            for (word, part) in words.iter_mut().zip((0..parts.len()).cycle()) {
                *word = parts[part].wrap(old[part].integer(*word));
            }
        }
        model.edit_roots(|model, roots| {
            replace_loads(&mut model.graph, roots, array, |graph, index, part| {
                let load = graph.add(parts[part], Node::Load { array, index, part });
                wrapped(graph, load, old[part])
            });
        });
        let stores = model.stages.iter_mut().flat_map(|stage| &mut stage.stores);
        for store in stores.filter(|store| store.array == array) {
            let values = store.parts.iter_mut().zip(&parts);
            values.for_each(|(value, &kind)| *value = wrapped(&mut model.graph, *value, kind));
        }
    }
}
