//! Rewrites that make each stage fit one pipeline.

use std::collections::BTreeSet;

use super::{
    outline::{is_window, scan_axis},
    padding, sums,
};
use crate::{
    Error, Result,
    model::{
        FoldId, Graph, Model, Node, NodeId, Operator, Primitive, Range, Role, Stage, replace,
        rewrite, steps,
        walk::{arrays_read, outermost_folds},
    },
};

/// A window of up to so many terms that is not a stage's main reduction is unrolled.
const SMALL_WINDOW: usize = 64;

/// Gives a design that works element by element one axis, so that rows need not fill whole beats.
pub(super) fn flatten(model: &mut Model) {
    let dims = model.arrays[model.stages[0].stores[0].array].dims.clone();
    let is_elementwise = |stage: &Stage| {
        let fits = |id| match &model.graph[id] {
            Node::Load { array, index, .. } if model.arrays[*array].dims == dims => {
                *index == stage.index()
            }
            Node::Total(..) => false,
            node => node.indices().iter().all(|at| at.terms.is_empty()),
        };
        model.arrays[stage.stores[0].array].dims == dims
            && model.graph.reachable(&stage.roots()).into_iter().all(fits)
    };
    if dims.len() < 2 || model.length().is_some() || !model.stages.iter().all(is_elementwise) {
        return;
    }
    let flat = Range::fixed(1, dims.iter().product());
    model.edit_roots(|Model { arrays, graph, .. }, roots| {
        rewrite(graph, roots, |graph, _, id| match graph[id] {
            Node::Load { array, part, .. } if arrays[array].dims == dims => Some(
                graph.add(graph.type_of(id), Node::Load { array, index: vec![flat.index()], part }),
            ),
            _ => None,
        });
    });
    model.stages.iter_mut().for_each(|stage| stage.loops = vec![flat.clone()]);
    model
        .arrays
        .iter_mut()
        .filter(|array| array.dims == dims)
        .for_each(|array| array.dims = vec![flat.var.extent]);
}

/// Puts `values` in place of the parts of `fold` wherever `stage` uses them.
pub(super) fn replace_totals(
    graph: &mut Graph,
    stage: &mut Stage,
    fold: FoldId,
    values: &[NodeId],
) {
    let totals = graph.totals(fold);
    stage.edit_roots(|roots| replace(graph, roots, &totals, values));
}

/// The stage that computes `fold` for every point of the loops in `scope` that it depends on, and
/// the loads that stand for it.
fn hoist(
    model: &mut Model,
    name: &str,
    scope: &[Range],
    fold: FoldId,
) -> Result<(Stage, Vec<NodeId>)> {
    let totals = model.graph.totals(fold);
    let mut loops = scope.to_vec();
    loops.retain(|range| model.graph.free_loops(totals[0]).contains(&range.var));
    loops.sort_by_key(|range| range.stop.is_none());
    if loops.iter().skip(1).any(|range| range.stop.is_some()) {
        let what = format!("`{name}`, which needs an array with the run-time length on two axes");
        return Err(Error::unsupported(what, "give one of them a fixed extent"));
    }
    // The fold may have stood in a branch.
    model.speculates = true;
    let stage = model.temporary(&format!("{name}_sum{}", model.arrays.len()), loops, totals);
    let loads = model.load(stage.stores[0].array, &stage.index());
    Ok((stage, loads))
}

/// Adds `stage` to the model, after stages for all its folds but one.
fn separate(model: &mut Model, mut stage: Stage) -> Result<()> {
    padding::separate(model, &mut stage);
    let name = model.arrays[stage.stores[0].array].name.clone();
    loop {
        let graph = &mut model.graph;
        let folds = outermost_folds(graph, &stage.roots());
        let scans = scan_axis(graph, &stage).is_some();
        // A fold that leaves out one of the stage's loops would be computed again and again.
        let main = (folds.iter().copied())
            .filter(|&fold| {
                let total = graph.totals(fold)[0];
                let is_used = |range: &Range| {
                    range.var.extent == 1 || graph.free_loops(total).contains(&range.var)
                };
                !scans && stage.loops.iter().all(is_used)
            })
            .max_by_key(|&fold| steps(&graph[fold].loops));
        let mut scope = stage.loops.clone();
        let extra = folds.iter().copied().find(|&fold| Some(fold) != main).or_else(|| {
            let main = &graph[main?];
            scope.extend(main.loops.iter().cloned());
            outermost_folds(graph, &[&main.start[..], &main.terms].concat()).pop()
        });
        let Some(extra) = extra else { break };
        let is_small_window = is_window(graph, extra) && steps(&graph[extra].loops) <= SMALL_WINDOW;
        let values = if is_small_window && outermost_folds(graph, &graph[extra].terms).is_empty() {
            sums::unrolled(graph, extra)
        } else {
            let (earlier, loads) = hoist(model, &name, &scope, extra)?;
            separate(model, earlier)?;
            loads
        };
        replace_totals(&mut model.graph, &mut stage, extra, &values);
    }
    model.stages.push(stage);
    Ok(())
}

/// Afterwards a stage has one fold at most, and a scan none.
pub(super) fn one_fold_a_stage(model: &mut Model) -> Result<()> {
    std::mem::take(&mut model.stages).into_iter().try_for_each(|stage| separate(model, stage))?;
    // Nothing would drain an array that nothing reads.
    let mut read = BTreeSet::new();
    for stage in model.stages.iter_mut().rev() {
        stage.stores.retain(|store| {
            model.arrays[store.array].role != Role::Temporary || read.contains(&store.array)
        });
        read.extend(arrays_read(&model.graph, &stage.roots()));
    }
    model.stages.retain(|stage| !stage.stores.is_empty());
    Ok(())
}

/// The fold whose totals, each plus a value that holds no fold, are `parts`; and those values.
fn added_to_sum(graph: &Graph, parts: &[NodeId]) -> Option<(FoldId, Vec<NodeId>)> {
    let [fold] = outermost_folds(graph, parts)[..] else { return None };
    let addend = |(part, &root): (usize, &NodeId)| {
        let Node::Apply(Primitive::Add, operands) = &graph[root] else { return None };
        let other =
            operands[1 - operands.iter().position(|&id| graph[id] == Node::Total(fold, part))?];
        outermost_folds(graph, &[other]).is_empty().then_some(other)
    };
    let sum = &graph[fold];
    let is_fresh = sum.operator == Operator::Sum
        && sum.start == sum.identity
        && sum.start.len() == parts.len();
    Some((fold, parts.iter().enumerate().map(addend).collect::<Option<_>>().filter(|_| is_fresh)?))
}

/// Turns `x + sum` into a sum that starts from `x`.
pub(super) fn fold_onto(model: &mut Model) -> Result<()> {
    let (graph, mut found) = (&mut model.graph, false);
    for stage in model.stages.iter_mut().filter(|stage| stage.stores.len() == 1) {
        let parts = &mut stage.stores[0].parts;
        let Some((fold, addends)) = added_to_sum(graph, parts) else { continue };
        let mut sum = graph[fold].clone();
        for (part, addend) in addends.into_iter().enumerate() {
            let kind = graph.type_of(parts[part]);
            sum.start[part] = graph.apply(Primitive::Convert, kind, &[addend]);
            sum.identity[part] = graph.whole(kind, 0);
        }
        (*parts, found) = (graph.fold(sum), true);
    }
    let reason =
        "`fold_onto` needs an output that is a sum plus another value, like `&c + a.inner(&b)`";
    if found { Ok(()) } else { Err(Error::Invalid(reason.into())) }
}
