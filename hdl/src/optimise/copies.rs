//! Copy propagation: temporary arrays that save no work are not stored.

use super::{integers::converted, moves::moved};
use crate::model::{
    ArrayId, Graph, Model, Node, NodeId, Role, Stage, Store, replace_loads, steps,
    walk::{arrays_read, at_this_level, folds_among, loads_from, outermost_folds, reads_from},
};

fn only_rearranges(graph: &Graph, store: &Store) -> bool {
    let is_wiring = |id| match graph[id] {
        Node::Apply(..) => converted(graph, id).is_some(),
        Node::Total(..) => false,
        _ => true,
    };
    graph.reachable(&store.parts).into_iter().all(is_wiring)
}

/// The depth of the only stage that reads `store`, if that reads each element once at most, and
/// would have no second fold if it computed the element instead.
fn sole_reader(model: &Model, writer: &Stage, store: &Store) -> Option<usize> {
    let graph = &model.graph;
    let reads = |stage: &Stage| loads_from(graph, &stage.roots(), store.array);
    let mut readers = model.stages.iter().filter(|stage| !reads(stage).is_empty());
    let reader = readers.next().filter(|_| readers.next().is_none())?;
    let (reads, always) = (reads(reader), at_this_level(graph, &reader.roots(), true));
    let is_once = |read: &NodeId| {
        let mut loops = reader.loops.iter().filter(|range| range.var.extent > 1);
        graph[*read].indices() == graph[reads[0]].indices()
            && always.contains(read)
            && loops.all(|range| graph.free_loops(*read).contains(&range.var))
    };
    let has_fold = |roots: &[NodeId]| !outermost_folds(graph, roots).is_empty();
    let in_a_fold = folds_among(graph, &graph.reachable(&reader.roots()))
        .into_iter()
        .any(|fold| arrays_read(graph, &graph.totals(fold)).contains(&store.array));
    let suits = writer.stores.len() == 1
        && reads.iter().all(is_once)
        && steps(&reader.loops) <= steps(&writer.loops)
        && !in_a_fold
        && !(has_fold(&store.parts)
            && (has_fold(&reader.roots()) || reads_from(graph, reader, reader)));
    suits.then_some(reader.loops.len())
}

/// The output that is nothing but a copy of `array`, with the position of its stage.
fn copying_output(model: &mut Model, writer: &Stage, array: ArrayId) -> Option<(usize, ArrayId)> {
    let copy = model.load(array, &writer.index());
    let stages = model.stages.iter().enumerate().filter(|(_, stage)| stage.loops == writer.loops);
    let mut stores = stages.flat_map(|(at, stage)| stage.stores.iter().map(move |it| (at, it)));
    let is_output = |store: &Store| matches!(model.arrays[store.array].role, Role::Output(_));
    stores.find(|(_, it)| it.parts == copy && is_output(it)).map(|(at, it)| (at, it.array))
}

/// Computes a temporary array's elements where they are read, if that adds no work, and fills an
/// output directly instead of copying into it.
pub(super) fn propagate(model: &mut Model) {
    for position in 0..model.stages.len() {
        for number in 0..model.stages[position].stores.len() {
            let stage = model.stages[position].clone();
            let (store, array) = (&stage.stores[number], stage.stores[number].array);
            if model.arrays[array].role != Role::Temporary
                || !arrays_read(&model.graph, &model.roots()).contains(&array)
            {
                continue;
            }
            let depth = match only_rearranges(&model.graph, store) {
                _ if reads_from(&model.graph, &stage, &stage) => None,
                true => Some(0),
                false => sole_reader(model, &stage, store),
            };
            if let Some(depth) = depth {
                model.edit_roots(|model, roots| {
                    replace_loads(&mut model.graph, roots, array, |graph, index, part| {
                        let variables = stage.loops.iter().map(|range| range.var).zip(index);
                        moved(graph, &[store.parts[part]], &variables.collect::<Vec<_>>(), depth)[0]
                    });
                });
            } else if let Some((copier, output)) = copying_output(model, &stage, array) {
                model.stages[copier].stores.retain(|store| store.array != output);
                model.stages[position].stores[number].array = output;
                model.edit_roots(|model, roots| {
                    replace_loads(&mut model.graph, roots, array, |graph, index, part| {
                        graph.add(
                            model.arrays[array].parts[part],
                            Node::Load { array: output, index, part },
                        )
                    });
                });
            }
        }
    }
    model.stages.retain(|stage| !stage.stores.is_empty());
}
