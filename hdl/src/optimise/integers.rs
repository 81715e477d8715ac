//! Integer constants and conversions, as passes read and make them.

use crate::model::{Graph, Node, NodeId, Primitive, Type};

/// The value of an integer constant, if an `i128` holds it.
pub(super) fn integer(graph: &Graph, id: NodeId) -> Option<i128> {
    let (kind, &Node::Constant(bits)) = (graph.type_of(id), &graph[id]) else { return None };
    Some(kind.integer(bits)).filter(|&value| !kind.is_float() && (kind.is_signed() || value >= 0))
}

/// A constant in the narrowest type that holds it.
pub(super) fn small(graph: &mut Graph, value: i128) -> NodeId {
    graph.whole(Type::holding(value, value), value)
}

/// Whether `wide` is an integer type with every value of `narrow`.
pub(super) fn contains(wide: Type, narrow: Type) -> bool {
    let sign = u32::from(wide.is_signed() && !narrow.is_signed());
    !wide.is_float()
        && !narrow.is_float()
        && (wide.is_signed() || !narrow.is_signed())
        && wide.bits() >= narrow.bits() + sign
}

/// The operand of a conversion between integers.
pub(super) fn converted(graph: &Graph, id: NodeId) -> Option<NodeId> {
    let Node::Apply(Primitive::Convert, operands) = &graph[id] else { return None };
    [id, operands[0]].iter().all(|&id| !graph.type_of(id).is_float()).then_some(operands[0])
}

/// An integer wrapped into `kind`, with no conversion that could be left out.
pub(super) fn wrapped(graph: &mut Graph, id: NodeId, kind: Type) -> NodeId {
    let own = graph.type_of(id);
    let is_needless =
        |inner: &NodeId| own.bits() >= kind.bits() || contains(own, graph.type_of(*inner));
    match (converted(graph, id).filter(is_needless), &graph[id]) {
        (Some(inner), _) => wrapped(graph, inner, kind),
        (_, &Node::Constant(bits)) if own != kind => graph.whole(kind, own.integer(bits)),
        _ => graph.apply(Primitive::Convert, kind, &[id]),
    }
}
