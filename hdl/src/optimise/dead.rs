//! Removes what can never be chosen, and what nothing reads.

use std::collections::{BTreeSet, HashMap};

use super::{
    integers::{integer, wrapped},
    ranges::Ranges,
};
use crate::model::{
    Fold, Graph, Index, Model, Node, NodeId, Operator, Primitive, Role, replace_loads, rewrite,
    walk::{arrays_read, loads, reads_from},
};

/// An arm without the branches that are decided wherever `negative` is below 0.
fn given(graph: &mut Graph, negative: &Index, arm: NodeId) -> NodeId {
    let Node::Branch { index, below, above } = graph[arm].clone() else { return arm };
    if (index.clone() - negative.clone()).range().1 <= 0 {
        given(graph, negative, below)
    } else if (index.clone() + negative.clone()).range().0 >= -1 {
        given(graph, negative, above)
    } else {
        let [below, above] = [below, above].map(|arm| given(graph, negative, arm));
        graph.branch(index, below, above)
    }
}

/// Settles the comparisons that the operands' ranges decide, and drops the arms that are never taken.
pub(super) fn prune_branches(model: &mut Model, roots: &mut [NodeId]) {
    let ranges = Ranges::of(model, roots);
    rewrite(&mut model.graph, roots, |graph, old, id| {
        let kind = graph.type_of(id);
        if let Some((only, _)) = ranges.get(old).filter(|(least, greatest)| least == greatest) {
            return Some(graph.whole(kind, only));
        }
        match graph[id].clone() {
            Node::Branch { index, below, above } => {
                let above = given(graph, &(index.clone() * -1 + -1), above);
                let below = given(graph, &index, below);
                Some(graph.branch(index, below, above))
            }
            Node::Apply(Primitive::Select, operands) => {
                let is_moot = operands[1] == operands[2];
                let holds = integer(graph, operands[0]).or(is_moot.then_some(1))?;
                Some(wrapped(graph, operands[2 - holds as usize], kind))
            }
            _ => None,
        }
    });
}

/// Leaves each sum the parts that are used, each once.
fn remove_totals(graph: &mut Graph, roots: &mut [NodeId]) {
    let (live, mut trimmed) = (graph.reachable(roots), HashMap::new());
    rewrite(graph, roots, |graph, old, id| {
        let (&Node::Total(old, _), &Node::Total(copy, part)) = (&graph[old], &graph[id]) else {
            return None;
        };
        (graph[copy].operator == Operator::Sum).then_some(())?;
        let outline =
            |fold: &Fold, part: usize| [fold.start[part], fold.identity[part], fold.terms[part]];
        let (kept, totals) = trimmed.entry(old).or_insert_with(|| {
            let (fold, mut kept) = (graph[copy].clone(), Vec::new());
            for (part, total) in graph.totals(old).iter().enumerate() {
                if live.binary_search(total).is_ok() && !kept.contains(&outline(&fold, part)) {
                    kept.push(outline(&fold, part));
                }
            }
            let [start, identity, terms] =
                [0, 1, 2].map(|at| kept.iter().map(|it| it[at]).collect());
            (kept, graph.fold(Fold { start, identity, terms, ..fold }))
        });
        Some(totals[kept.iter().position(|&kept| kept == outline(&graph[copy], part))?])
    });
}

/// Drops the temporary arrays, parts of their elements, totals and constants that nothing reads.
pub(super) fn remove(model: &mut Model) {
    let mut read = BTreeSet::new();
    for position in (0..model.stages.len()).rev() {
        let stage = &model.stages[position];
        let scans = reads_from(&model.graph, stage, stage);
        let mut stores = std::mem::take(&mut model.stages[position].stores);
        stores.retain_mut(|store| {
            let array = store.array;
            let is_read = |part: &usize| read.contains(&(array, *part));
            let used: Vec<_> = (0..store.parts.len()).filter(is_read).collect();
            if model.arrays[array].role != Role::Temporary {
                return true;
            } else if let ([only], [_, _], false) = (&used[..], &store.parts[..], scans) {
                let kind = model.arrays[array].parts[*only];
                (store.parts, model.arrays[array].parts) = (vec![store.parts[*only]], vec![kind]);
                model.edit_roots(|model, roots| {
                    replace_loads(&mut model.graph, roots, array, |graph, index, _| {
                        graph.add(kind, Node::Load { array, index, part: 0 })
                    });
                });
            }
            !used.is_empty()
        });
        model.stages[position].stores = stores;
        let loads = loads(&model.graph, &model.stages[position].roots());
        read.extend(loads.iter().map(|load| (load.array, load.part)));
    }
    model.stages.retain(|stage| !stage.stores.is_empty());
    model.edit_roots(|model, roots| remove_totals(&mut model.graph, roots));

    let read = arrays_read(&model.graph, &model.roots());
    for (id, array) in model.arrays.iter_mut().enumerate() {
        if matches!(array.role, Role::Constant(_)) && !read.contains(&id) {
            array.role = Role::Temporary;
        }
    }
}
