//! Common subexpressions. Equal nodes are one already, so these passes make more of them equal, and
//! bring equal ones into one loop.

use psiray::element::Order;
use rustc_hash::FxHashMap;

use crate::model::{
    Fold, FoldId, Graph, Loop, Model, Node, NodeId, Operator, Primitive, Range, Role, Stage, Store,
    replace, replace_loads, rewrite,
    walk::{at_this_level, folds_among, outermost_folds, reads_from},
};

/// Puts constants on the right, and gives `b + a` the form of an earlier `a + b`.
pub(super) fn normalise(model: &mut Model, roots: &mut [NodeId]) {
    use Primitive::{Add, And, Equal, Mul, Or, Xor};
    let mut first_forms = FxHashMap::default();
    rewrite(&mut model.graph, roots, |graph, _, id| {
        let &Node::Apply(primitive @ (Add | Mul | And | Or | Xor | Equal), ref operands) =
            &graph[id]
        else {
            return None;
        };
        let (kind, mut operands) = (graph.type_of(id), [operands[0], operands[1]]);
        operands.sort_by_key(|&operand| matches!(graph[operand], Node::Constant(_)));
        let key = (primitive, kind, operands[0].min(operands[1]), operands[0].max(operands[1]));
        Some(*first_forms.entry(key).or_insert_with(|| graph.apply(primitive, kind, &operands)))
    });
}

/// Whether `later` gets the elements that `earlier` has, in stages with the same loops.
fn repeats(model: &mut Model, earlier: &Store, later: &Store) -> bool {
    let mut parts = later.parts.clone();
    if model.arrays[earlier.array].parts != model.arrays[later.array].parts {
        return false;
    }
    // Equal scans differ in the array that they look back at.
    replace_loads(&mut model.graph, &mut parts, later.array, |graph, index, part| {
        let kind = model.arrays[earlier.array].parts[part];
        graph.add(kind, Node::Load { array: earlier.array, index, part })
    });
    parts == earlier.parts
}

/// Turns an array that repeats an earlier one into a copy of it, unless both are outputs.
pub(super) fn merge_stages(model: &mut Model) {
    let stages = model.stages.clone();
    for (position, stage) in stages.iter().enumerate() {
        for (number, store) in stage.stores.iter().enumerate() {
            let alike = stages[..position].iter().filter(|earlier| earlier.loops == stage.loops);
            let original = alike.flat_map(|earlier| &earlier.stores).find(|earlier| {
                let is_temporary = |it: &Store| model.arrays[it.array].role == Role::Temporary;
                (is_temporary(earlier) || is_temporary(store)) && repeats(model, earlier, store)
            });
            if let Some(original) = original {
                model.stages[position].stores[number].parts =
                    model.load(original.array, &stage.index());
            }
        }
    }
}

fn is_work(graph: &Graph, id: NodeId) -> bool {
    !matches!(graph[id], Node::Constant(_) | Node::Position(_))
}

/// Whether two stages share a value, and one pipeline can hold the folds of both.
fn gain_by_fusing(graph: &Graph, stages: [&Stage; 2]) -> bool {
    let [first, second] = stages.map(|stage| graph.reachable(&stage.roots()));
    let is_shared = |id: &NodeId| is_work(graph, *id) && first.binary_search(id).is_ok();
    let shared: Vec<_> = second.into_iter().filter(is_shared).collect();
    let [a, b] = stages.map(|stage| outermost_folds(graph, &stage.roots()));
    let mut all = a.iter().chain(&b);
    let one_pipeline = all.next().is_none_or(|&first| {
        let sum = Sum::of(graph, first);
        let is_sibling = |fold| Some(sum.as_ref()?.is_sibling(&Sum::of(graph, fold)?));
        all.all(|&fold| fold == first || is_sibling(fold) == Some(true))
    });
    // A stage without a fold would be held to the pace of one that has, for the sake of a load.
    let only_loads = shared.iter().all(|id| matches!(graph[*id], Node::Load { .. }));
    !shared.is_empty()
        && (a == b || (one_pipeline && !(only_loads && a.is_empty() != b.is_empty())))
}

/// Joins stages that have the same loops and share a value, unless one needs the other or scans.
pub(super) fn fuse_stages(model: &mut Model) {
    let graph = &model.graph;
    let mut fused: Vec<Stage> = Vec::new();
    for stage in std::mem::take(&mut model.stages) {
        let needed = fused.iter().rposition(|earlier| reads_from(graph, &stage, earlier));
        let suits = |earlier: &&mut Stage| {
            earlier.loops == stage.loops
                && [&**earlier, &stage].iter().all(|it| !reads_from(graph, it, it))
                && gain_by_fusing(graph, [earlier, &stage])
        };
        match fused[needed.map_or(0, |position| position + 1)..].iter_mut().find(suits) {
            Some(earlier) => earlier.stores.extend(stage.stores),
            None => fused.push(stage),
        }
    }
    model.stages = fused;
}

/// What decides whether a sum can share its loops with another.
struct Sum<'g> {
    id: FoldId,
    /// Its loops, its order, whether it starts afresh, and the loops that repeat it.
    outline: (&'g [Range], Order, bool, &'g [Loop]),
    needs: Vec<FoldId>,
}

impl<'g> Sum<'g> {
    fn of(graph: &'g Graph, id: FoldId) -> Option<Self> {
        let (Fold { loops, order, operator, start, identity, .. }, total) =
            (&graph[id], graph.totals(id)[0]);
        (*operator == Operator::Sum).then(|| Self {
            id,
            outline: (loops, *order, start == identity, graph.free_loops(total)),
            needs: folds_among(graph, &graph.reachable(&[total])),
        })
    }

    fn is_sibling(&self, other: &Self) -> bool {
        self.outline == other.outline
            && !self.needs.contains(&other.id)
            && !other.needs.contains(&self.id)
    }
}

/// Two or more sums that the roots always need, each a sibling of all the others.
fn siblings_among(graph: &Graph, roots: &[NodeId]) -> Option<Vec<FoldId>> {
    let folds = folds_among(graph, &at_this_level(graph, roots, true));
    let sums: Vec<_> = folds.into_iter().filter_map(|id| Sum::of(graph, id)).collect();
    (0..sums.len()).find_map(|first| {
        let mut group: Vec<&Sum<'_>> = Vec::new();
        for sum in &sums[first..] {
            if group.iter().all(|member| member.is_sibling(sum)) {
                group.push(sum);
            }
        }
        (group.len() > 1).then(|| group.iter().map(|sum| sum.id).collect())
    })
}

/// Merges sibling sums among `roots`, and then among the terms of each fold.
fn merge_siblings(graph: &mut Graph, roots: &mut [NodeId]) {
    while let Some(siblings) = siblings_among(graph, roots) {
        let mut merged = graph[siblings[0]].clone();
        for &other in &siblings[1..] {
            merged.start.extend(&graph[other].start);
            merged.identity.extend(&graph[other].identity);
            merged.terms.extend(&graph[other].terms);
        }
        let old: Vec<_> = siblings.iter().flat_map(|&id| graph.totals(id)).collect();
        let new = graph.fold(merged);
        replace(graph, roots, &old, &new);
    }
    for id in outermost_folds(graph, roots) {
        let mut fold = graph[id].clone();
        merge_siblings(graph, &mut fold.terms);
        let (old, new) = (graph.totals(id), graph.fold(fold));
        replace(graph, roots, &old, &new);
    }
}

/// Makes one sum with several parts of the sums that a stage takes over the same loops.
pub(super) fn merge_sums(model: &mut Model) {
    for stage in &mut model.stages {
        stage.edit_roots(|roots| merge_siblings(&mut model.graph, roots));
    }
}
