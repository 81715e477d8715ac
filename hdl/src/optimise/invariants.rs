//! Moves what a loop does not change out of it.
//!
//! A node lists the loops that it depends on, so one that ignores the innermost loops is outside
//! them already. These passes handle what needs more than that.

use super::{
    constants::table_limit,
    integers::{converted, integer},
    moves::{moved, renumbered},
};
use crate::model::{
    Fold, Graph, Model, Node, NodeId, Operator, Primitive, Range, Stage, replace, rewrite, steps,
    walk::{at_this_level, folds_among, uses},
};

/// A costly value gets a stage of its own if it would be computed so many times over.
const LEAST_REPEATS: usize = 4;

/// Takes a factor that is the same in every term out of an integer sum, and multiplies a term that
/// is itself always the same.
pub(super) fn factor(model: &mut Model) {
    model.edit_roots(|model, roots| {
        let uses = uses(&model.graph, roots);
        rewrite(&mut model.graph, roots, |graph, _, id| {
            let (kind, &Node::Total(fold, _)) = (graph.type_of(id), &graph[id]) else {
                return None;
            };
            let fold = graph[fold].clone();
            let (&[start], &[term]) = (&fold.start[..], &fold.terms[..]) else { return None };
            (fold.operator == Operator::Sum && integer(graph, start) == Some(0)).then_some(())?;
            let is_invariant = |id: NodeId| {
                fold.loops.iter().all(|range| !graph.free_loops(id).contains(&range.var))
            };
            if is_invariant(term) && fold.loops.iter().all(|range| range.stop.is_none()) {
                let count = graph.whole(kind, steps(&fold.loops) as i128);
                return Some(graph.apply(Primitive::Mul, kind, &[term, count]));
            }
            let Node::Apply(Primitive::Mul, factors) = &graph[term] else { return None };
            let outside = factors.iter().position(|&factor| is_invariant(factor))?;
            let (outside, inside) = (factors[outside], factors[1 - outside]);
            // With narrower terms, the multiplier would have to grow to the width of their total.
            let is_as_wide = |id: NodeId| graph.type_of(id).bits() >= kind.bits();
            let source = converted(graph, inside).unwrap_or(inside);
            ([term, inside, source].into_iter().all(is_as_wide) && uses.get(term.0) == Some(&1))
                .then(|| {
                    let total = graph.fold(Fold { terms: vec![inside], ..fold })[0];
                    graph.apply(Primitive::Mul, kind, &[total, outside])
                })
        });
    });
}

/// The loops of a stage of its own for `id`, if that saves work where it is inside `scope`.
fn own_loops(model: &Model, scope: &[Range], id: NodeId) -> Option<Vec<Range>> {
    let graph = &model.graph;
    let is_used = |range: &Range| graph.free_loops(id).contains(&range.var);
    let (used, mut ignored): (Vec<_>, Vec<_>) = scope.iter().cloned().partition(is_used);
    let innermost = used.last().map_or(0, |range| range.var.id);
    ignored.retain(|range| range.var.id < innermost);
    let any = |test: &dyn Fn(NodeId) -> bool| graph.reachable(&[id]).into_iter().any(test);
    let is_costly = |id| {
        use Primitive::{Div, Rem, Sqrt};
        matches!(graph[id], Node::Total(..) | Node::Apply(Div | Rem | Sqrt, _))
    };
    let is_arithmetic = |id| {
        matches!(graph[id], Node::Total(..) | Node::Apply(..)) && converted(graph, id).is_none()
    };
    let is_table = used.iter().all(|range| range.stop.is_none())
        && table_limit(model, &[id]).is_some_and(|limit| steps(&used) <= limit)
        && any(&is_arithmetic);
    let can_be_stored = used.iter().all(|range| range.stop.is_none() || *range == scope[0]);
    let is_repeated = steps(&ignored) >= LEAST_REPEATS && any(&is_costly);
    // A gather's own position is checked where it is used.
    let is_value = matches!(graph[id], Node::Total(..) | Node::Apply(..));
    (is_value && can_be_stored && (is_table || is_repeated)).then_some(used)
}

/// The largest value that is worth a stage, with that stage's loops.
fn invariant(model: &Model, scope: &[Range], roots: &[NodeId]) -> Option<(NodeId, Vec<Range>)> {
    let nodes = at_this_level(&model.graph, roots, true);
    let here = nodes.iter().rev().find_map(|&id| Some((id, own_loops(model, scope, id)?)));
    here.or_else(|| {
        folds_among(&model.graph, &nodes).into_iter().find_map(|fold| {
            let Fold { loops, terms, .. } = &model.graph[fold];
            invariant(model, &[scope, loops].concat(), terms)
        })
    })
}

/// A node, and the other totals of its fold if it has one other.
fn with_partner(graph: &Graph, id: NodeId) -> Vec<NodeId> {
    match graph[id] {
        Node::Total(fold, _)
            if graph[fold].terms.len() == 2 && graph[fold].operator == Operator::Sum =>
        {
            graph.totals(fold)
        }
        _ => vec![id],
    }
}

/// Gives a smaller stage to a fold, a quotient or a root that an outer loop repeats, and to
/// arithmetic on constant arrays.
pub(super) fn hoist(model: &mut Model) {
    for mut stage in std::mem::take(&mut model.stages) {
        let is_whole = |id: NodeId, loops: &[Range], stage: &Stage| {
            steps(loops) == steps(&stage.loops) && stage.roots().contains(&id)
        };
        while let Some((id, loops)) = invariant(model, &stage.loops, &stage.roots())
            .filter(|(id, loops)| !is_whole(*id, loops, &stage))
        {
            let (values, (own, variables)) =
                (with_partner(&model.graph, id), renumbered(&loops, 0));
            let parts = moved(&mut model.graph, &values, &variables, own.len());
            let name =
                format!("{}_part{}", model.arrays[stage.stores[0].array].name, model.arrays.len());
            let earlier = model.temporary(&name, own, parts);
            let index: Vec<_> = loops.iter().map(Range::index).collect();
            let loads = model.load(earlier.stores[0].array, &index);
            stage.edit_roots(|roots| replace(&mut model.graph, roots, &values, &loads));
            model.stages.push(earlier);
        }
        model.stages.push(stage);
    }
}
