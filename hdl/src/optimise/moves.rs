//! Moves values to other loops.

use crate::model::{Fold, Graph, Index, Loop, NodeId, Range, Rewrite, walk::outermost_folds};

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
    for id in outermost_folds(graph, values) {
        let old = graph[id].clone();
        let (loops, own) = renumbered(&old.loops, depth);
        let terms = moved(graph, &old.terms, &[&own, variables].concat(), depth + loops.len());
        let start = moved(graph, &old.start, variables, depth);
        let totals = graph.fold(Fold { loops, start, terms, ..old });
        copies.done.extend(graph.totals(id).into_iter().zip(totals));
    }
    copies.nodes(graph, values)
}
