//! The cycles that arithmetic takes.

use rustc_hash::FxHashMap;

use crate::{
    model::{Graph, Model, Node, NodeId, Subnormals, walk::loads},
    units::Operation,
};

/// What a node computes, if it needs one of the [`units`](crate::units).
pub fn operation_of(graph: &Graph, id: NodeId, subnormals: Subnormals) -> Option<Operation> {
    let Node::Apply(primitive, operands) = &graph[id] else { return None };
    let operands = operands.iter().map(|&operand| graph.type_of(operand)).collect();
    let operation =
        Operation { primitive: *primitive, operands, result: graph.type_of(id), subnormals };
    operation.has_unit().then_some(operation)
}

/// For each node on a path from `sources` to `roots`, the cycles in units up to its result.
fn arrivals(model: &Model, sources: &[NodeId], roots: &[NodeId]) -> FxHashMap<NodeId, u32> {
    let mut arrivals: FxHashMap<_, _> = sources.iter().map(|&source| (source, 0)).collect();
    for id in model.graph.reachable(roots) {
        let operands = model.graph.operands(id).iter();
        if let Some(&latest) = operands.filter_map(|operand| arrivals.get(operand)).max() {
            let own =
                operation_of(&model.graph, id, model.subnormals).map_or(0, |unit| unit.latency());
            arrivals.insert(id, latest + own);
        }
    }
    arrivals
}

/// The cycles that units take on the longest path from `carried` to `next`.
pub fn feedback_latency(model: &Model, carried: &[NodeId], next: &[NodeId]) -> u32 {
    arrivals(model, carried, next).into_values().max().unwrap_or(0)
}

/// The least distance in cycles between two terms of one total: a pipelined operator's result is
/// stored, and then fetched into a register.
pub(super) fn interval(model: &Model, carried: &[NodeId], next: &[NodeId]) -> u32 {
    match feedback_latency(model, carried, next) {
        0 => 1,
        latency => latency + 2,
    }
}

/// More cycles than a pipeline for these values is likely to take.
pub(super) fn rough_latency(model: &Model, roots: &[NodeId]) -> usize {
    let leaves: Vec<_> = loads(&model.graph, roots).iter().map(|load| load.node).collect();
    feedback_latency(model, &leaves, roots) as usize + 24
}
