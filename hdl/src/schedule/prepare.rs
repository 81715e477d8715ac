//! Rewrites that make each stage fit one pipeline.

use super::{padding, sums};
use crate::{
    Error, Result,
    model::{
        Atom, FoldId, Graph, Index, Model, Node, NodeId, Operator, Primitive, Range, Rewrite, Role,
        Stage,
    },
};

/// A window of up to so many terms that is not a stage's main reduction is unrolled.
const SMALL_WINDOW: usize = 64;

/// The loads among `roots` and their operands, as arrays and indices.
pub(super) fn loads<'g>(graph: &'g Graph, roots: &[NodeId]) -> Vec<(usize, &'g [Index])> {
    let load = |id| match &graph[id] {
        Node::Load { array, index, .. } => Some((*array, &index[..])),
        _ => None,
    };
    graph.reachable(roots).into_iter().filter_map(load).collect()
}

/// The loads of a scan from the array that it fills.
pub(super) fn own_loads(graph: &Graph, array: usize, roots: &[NodeId]) -> Vec<NodeId> {
    let is_own =
        |id: &NodeId| matches!(graph[*id], Node::Load { array: read, .. } if read == array);
    graph.reachable(roots).into_iter().filter(is_own).collect()
}

/// The axis along which a stage scans, if it does.
pub(super) fn scan_axis(graph: &Graph, stage: &Stage) -> Option<usize> {
    let earlier = *own_loads(graph, stage.stores[0].array, &stage.roots()).first()?;
    graph[earlier].indices().iter().position(|at| at.constant < 0)
}

/// Inputs are in step if one stage walks along the first axes of both together.
pub(super) fn inputs_in_step(model: &Model) -> Vec<bool> {
    let mut in_step = vec![false; model.signature.inputs.len()];
    for stage in &model.stages {
        let mut walks: Vec<_> = (loads(&model.graph, &stage.roots()).into_iter())
            .filter(|(array, _)| *array < in_step.len())
            .filter_map(|(array, index)| {
                Some((&index.iter().find(|at| !at.terms.is_empty())?.terms, array))
            })
            .collect();
        walks.sort();
        walks.dedup();
        for pair in walks.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            pair.iter().for_each(|&(_, array)| in_step[array] = true);
        }
    }
    in_step
}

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
    let Model { arrays, stages, graph, .. } = model;
    let mut rule = |graph: &mut Graph, id| match graph[id] {
        Node::Load { array, part, .. } if arrays[array].dims == dims => {
            graph.add(graph.type_of(id), Node::Load { array, index: vec![flat.index()], part })
        }
        _ => id,
    };
    for stage in stages {
        let mut rewrite = Rewrite::default();
        stage.map_roots(|root| rewrite.node_with(graph, root, &mut rule));
        stage.loops = vec![flat.clone()];
    }
    arrays
        .iter_mut()
        .filter(|array| array.dims == dims)
        .for_each(|array| array.dims = vec![flat.var.extent]);
}

/// The folds that `roots` reach without passing through another.
pub(super) fn outermost_folds(graph: &Graph, roots: &[NodeId]) -> Vec<FoldId> {
    let (mut seen, mut pending, mut folds) =
        (rustc_hash::FxHashSet::default(), roots.to_vec(), Vec::new());
    while let Some(id) = pending.pop() {
        match graph[id] {
            _ if !seen.insert(id) => {}
            Node::Total(fold, _) => folds.push(fold),
            _ => pending.extend(graph.operands(id)),
        }
    }
    folds.sort_unstable();
    folds.dedup();
    folds
}

pub(super) fn steps(loops: &[Range]) -> usize {
    loops.iter().fold(1, |steps, range| range.var.extent.saturating_mul(steps))
}

/// Whether a fold slides over an array: one index has a variable of its own and one from outside.
pub(super) fn is_window(graph: &Graph, fold: FoldId) -> bool {
    let is_own =
        |atom: &Atom<NodeId>| graph[fold].loops.iter().any(|range| *atom == Atom::Loop(range.var));
    let slides = |at: &Index| {
        let leaves = at.leaves();
        leaves.iter().any(|atom| is_own(atom)) && !leaves.iter().all(|atom| is_own(atom))
    };
    graph[fold].loops.iter().all(|range| range.stop.is_none())
        && loads(graph, &graph[fold].terms).iter().any(|(_, index)| index.iter().any(slides))
}

/// Puts `values` in place of the parts of `fold` wherever `stage` uses them.
pub(super) fn replace(graph: &mut Graph, stage: &mut Stage, fold: FoldId, values: &[NodeId]) {
    let mut rewrite = Rewrite::default();
    rewrite.done.extend(graph.totals(fold).into_iter().zip(values.iter().copied()));
    stage.map_roots(|root| rewrite.node(graph, root));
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
        replace(&mut model.graph, &mut stage, extra, &values);
    }
    model.stages.push(stage);
    Ok(())
}

/// Afterwards a stage has one fold at most, and a scan none.
pub(super) fn one_fold_a_stage(model: &mut Model) -> Result<()> {
    std::mem::take(&mut model.stages).into_iter().try_for_each(|stage| separate(model, stage))?;
    // Nothing would drain an array that nothing reads.
    for position in (0..model.stages.len()).rev() {
        let roots: Vec<_> = model.stages[position + 1..].iter().flat_map(Stage::roots).collect();
        let read: Vec<_> = loads(&model.graph, &roots).iter().map(|(array, _)| *array).collect();
        let stores = &mut model.stages[position].stores;
        stores.retain(|store| {
            model.arrays[store.array].role != Role::Temporary || read.contains(&store.array)
        });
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
