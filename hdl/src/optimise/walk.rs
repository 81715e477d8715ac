//! Ways through the graph that several passes take.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::model::{
    ArrayId, Fold, FoldId, Graph, Index, Loop, Model, Node, NodeId, Primitive, Range, Rewrite,
    Stage, Type,
};

pub(super) fn all_roots(model: &Model) -> Vec<NodeId> {
    model.stages.iter().flat_map(Stage::roots).collect()
}

/// Applies `pass` to the values of all stages together.
pub(super) fn in_every_stage(model: &mut Model, pass: impl FnOnce(&mut Model, &mut [NodeId])) {
    let mut roots = all_roots(model);
    pass(model, &mut roots);
    let mut rest = &roots[..];
    for stage in &mut model.stages {
        stage.set_roots(rest);
        rest = &rest[stage.roots().len()..];
    }
}

/// Rebuilds the roots from their operands up. `rule` gets each node and its copy with new operands,
/// and may give a node of the same type to stand for it.
pub(super) fn rewrite(
    graph: &mut Graph,
    roots: &mut [NodeId],
    mut rule: impl FnMut(&mut Graph, NodeId, NodeId) -> Option<NodeId>,
) {
    let mut copies = Rewrite::default();
    for id in graph.reachable(roots) {
        let is_intact = graph.operands(id).iter().all(|operand| copies.done[operand] == *operand);
        let copy = if is_intact { id } else { copies.node(graph, id) };
        let result = rule(graph, id, copy).unwrap_or(copy);
        debug_assert_eq!(graph.type_of(result), graph.type_of(id));
        copies.done.insert(id, result);
    }
    roots.iter_mut().for_each(|root| *root = copies.done[root]);
}

/// Puts the second of each pair in place of the first.
pub(super) fn replace(graph: &mut Graph, roots: &mut [NodeId], pairs: &[(NodeId, NodeId)]) {
    rewrite(graph, roots, |_, id, _| pairs.iter().find(|pair| pair.0 == id).map(|pair| pair.1));
}

/// Puts `load(graph, index, part)` in place of each load from `array`.
pub(super) fn replace_loads(
    graph: &mut Graph,
    roots: &mut [NodeId],
    array: ArrayId,
    mut load: impl FnMut(&mut Graph, Vec<Index>, usize) -> NodeId,
) {
    rewrite(graph, roots, |graph, _, copy| match graph[copy].clone() {
        Node::Load { array: read, index, part } if read == array => Some(load(graph, index, part)),
        _ => None,
    });
}

/// How often each node is an operand or a root, by its id.
pub(super) fn uses(graph: &Graph, roots: &[NodeId]) -> Vec<u32> {
    let mut uses = vec![0; graph.size()];
    let operands = graph.reachable(roots).into_iter().flat_map(|id| graph.operands(id));
    operands.chain(roots.iter().copied()).for_each(|id| uses[id.0] += 1);
    uses
}

/// The loads among the roots and their operands, each with its array and part.
pub(super) fn loads(graph: &Graph, roots: &[NodeId]) -> Vec<(NodeId, ArrayId, usize)> {
    let load = |id| match graph[id] {
        Node::Load { array, part, .. } => Some((id, array, part)),
        _ => None,
    };
    graph.reachable(roots).into_iter().filter_map(load).collect()
}

pub(super) fn arrays_read(graph: &Graph, roots: &[NodeId]) -> BTreeSet<ArrayId> {
    loads(graph, roots).into_iter().map(|(_, array, _)| array).collect()
}

/// Whether `reader` loads from an array that `writer` fills. A scan does so from itself.
pub(super) fn reads_from(graph: &Graph, reader: &Stage, writer: &Stage) -> bool {
    let read = arrays_read(graph, &reader.roots());
    writer.stores.iter().any(|store| read.contains(&store.array))
}

/// The nodes that the roots reach outside any fold's terms, operands first. If `always`, only those
/// that no branch guards, which can therefore be computed earlier.
pub(super) fn at_this_level(graph: &Graph, roots: &[NodeId], always: bool) -> Vec<NodeId> {
    let (mut seen, mut pending) = (FxHashSet::default(), roots.to_vec());
    while let Some(id) = pending.pop() {
        match &graph[id] {
            _ if !seen.insert(id) => {}
            Node::Total(..) => {}
            Node::Branch { .. } if always => {}
            _ => pending.extend(graph.operands(id)),
        }
    }
    let mut nodes: Vec<_> = seen.into_iter().collect();
    nodes.sort_unstable();
    nodes
}

/// The folds that these nodes are totals of.
pub(super) fn folds_among(graph: &Graph, nodes: &[NodeId]) -> Vec<FoldId> {
    let fold = |id: &NodeId| if let Node::Total(fold, _) = graph[*id] { Some(fold) } else { None };
    nodes.iter().filter_map(fold).collect::<BTreeSet<_>>().into_iter().collect()
}

pub(super) fn steps(loops: &[Range]) -> usize {
    loops.iter().fold(1, |steps, range| range.var.extent.saturating_mul(steps))
}

/// The loops with ids that go on from `depth`, and what their variables have become.
pub(super) fn renumbered(loops: &[Range], depth: usize) -> (Vec<Range>, Vec<(Loop, Index)>) {
    let range = |(id, old): (usize, &Range)| {
        let var = Loop { id, ..old.var };
        Range { var, stop: old.stop.as_ref().map(|_| old.beyond(var.into())) }
    };
    let new: Vec<_> = (depth + 1..).zip(loops).map(range).collect();
    let variables = loops.iter().zip(&new).map(|(old, new)| (old.var, new.index())).collect();
    (new, variables)
}

/// Values for a place that is `depth` loops deep, with these indices for their variables.
pub(super) fn moved(
    graph: &mut Graph,
    values: &[NodeId],
    variables: &[(Loop, Index)],
    depth: usize,
) -> Vec<NodeId> {
    let mut copies = Rewrite::substituting(variables.into());
    for id in folds_among(graph, &at_this_level(graph, values, false)) {
        let old = graph[id].clone();
        let (loops, own) = renumbered(&old.loops, depth);
        let terms = moved(graph, &old.terms, &[&own, variables].concat(), depth + loops.len());
        let start = moved(graph, &old.start, variables, depth);
        let totals = graph.fold(Fold { loops, start, terms, ..old });
        copies.done.extend(graph.totals(id).into_iter().zip(totals));
    }
    copies.nodes(graph, values)
}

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
