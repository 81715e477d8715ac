//! What values are computed from.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{ArrayId, FoldId, Graph, Index, Node, NodeId, Stage};

/// A [`Node::Load`].
#[derive(Clone, Copy)]
pub struct Load {
    pub node: NodeId,
    pub array: ArrayId,
    pub part: usize,
}

/// The loads among the roots and their operands.
pub fn loads(graph: &Graph, roots: &[NodeId]) -> Vec<Load> {
    let load = |node| match graph[node] {
        Node::Load { array, part, .. } => Some(Load { node, array, part }),
        _ => None,
    };
    graph.reachable(roots).into_iter().filter_map(load).collect()
}

/// Those that are from `array`.
pub fn loads_from(graph: &Graph, roots: &[NodeId], array: ArrayId) -> Vec<NodeId> {
    loads(graph, roots).iter().filter(|load| load.array == array).map(|load| load.node).collect()
}

/// The elements that they read, in order and each once.
pub fn elements_read<'g>(graph: &'g Graph, roots: &[NodeId]) -> BTreeSet<(ArrayId, &'g [Index])> {
    loads(graph, roots).iter().map(|load| (load.array, graph[load.node].indices())).collect()
}

/// How often each node is an operand or a root, by its id.
pub fn uses(graph: &Graph, roots: &[NodeId]) -> Vec<u32> {
    let mut uses = vec![0; graph.size()];
    let operands = graph.reachable(roots).into_iter().flat_map(|id| graph.operands(id));
    operands.chain(roots).for_each(|id| uses[id.0] += 1);
    uses
}

pub fn arrays_read(graph: &Graph, roots: &[NodeId]) -> BTreeSet<ArrayId> {
    loads(graph, roots).into_iter().map(|load| load.array).collect()
}

/// Whether `reader` loads from an array that `writer` fills. A scan does so from itself.
pub fn reads_from(graph: &Graph, reader: &Stage, writer: &Stage) -> bool {
    let read = arrays_read(graph, &reader.roots());
    writer.stores.iter().any(|store| read.contains(&store.array))
}

/// The nodes that the roots reach outside any fold's terms, operands first. If `always`, only those
/// that no branch guards, which can therefore be computed earlier.
pub fn at_this_level(graph: &Graph, roots: &[NodeId], always: bool) -> Vec<NodeId> {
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
pub fn folds_among(graph: &Graph, nodes: &[NodeId]) -> Vec<FoldId> {
    let fold = |id: &NodeId| if let Node::Total(fold, _) = graph[*id] { Some(fold) } else { None };
    nodes.iter().filter_map(fold).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The folds that the roots reach without passing through another.
pub fn outermost_folds(graph: &Graph, roots: &[NodeId]) -> Vec<FoldId> {
    folds_among(graph, &at_this_level(graph, roots, false))
}
