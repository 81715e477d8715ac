//! What a schedule needs to know about a stage.

use psiray::element::Order;

use super::Axis;
use crate::model::{
    Atom, FoldId, Graph, Index, Model, NodeId, Range, Stage, steps,
    walk::{elements_read, loads_from, outermost_folds},
};

/// The loops of a nest, before it is scheduled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NestShape {
    /// The array that it fills, as [`Schedule::nest`](super::Schedule::nest) knows it.
    pub name: String,
    /// Each loop that can have lanes and tiles, with its extent.
    pub axes: Vec<(Axis, usize)>,
    /// The points of all its loops.
    pub work: usize,
}

impl NestShape {
    pub(super) fn extent(&self, axis: Axis) -> Option<usize> {
        self.axes.iter().find(|(at, _)| *at == axis).map(|&(_, extent)| extent)
    }

    /// The points that it starts with so many lanes on each axis.
    pub(crate) fn steps(&self, lanes: impl IntoIterator<Item = usize>) -> u64 {
        let shorten = |steps: usize, (&(_, extent), lanes): (&(Axis, usize), usize)| {
            steps / extent.max(1) * extent.div_ceil(lanes)
        };
        self.axes.iter().zip(lanes).fold(self.work, shorten) as u64
    }

    pub(super) fn of(model: &Model, stage: &Stage) -> Self {
        let (scan, sums) = (scan_axis(&model.graph, stage), sum_loops(model, stage));
        let in_order =
            fold_of(model, stage).is_some_and(|fold| model.graph[fold].order == Order::Written);
        let result = (0..stage.loops.len()).filter(|&axis| Some(axis) != scan);
        let result = result.map(|axis| (Axis::Result(axis), stage.loops[axis].var.extent));
        let sum = (0..sums.len())
            .filter(|_| !in_order)
            .map(|axis| (Axis::Sum(axis), sums[axis].var.extent));
        Self {
            name: model.arrays[stage.stores[0].array].name.clone(),
            axes: result.chain(sum).collect(),
            work: steps(&stage.loops).saturating_mul(steps(sums)),
        }
    }
}

pub(super) fn fold_of(model: &Model, stage: &Stage) -> Option<FoldId> {
    outermost_folds(&model.graph, &stage.roots()).pop()
}

pub(super) fn sum_loops<'m>(model: &'m Model, stage: &Stage) -> &'m [Range] {
    fold_of(model, stage).map_or(&[], |fold| &model.graph[fold].loops)
}

/// The axis along which a stage scans, if it does.
pub(super) fn scan_axis(graph: &Graph, stage: &Stage) -> Option<usize> {
    let earlier = *loads_from(graph, &stage.roots(), stage.stores[0].array).first()?;
    graph[earlier].indices().iter().position(|at| at.constant < 0)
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
        && elements_read(graph, &graph[fold].terms)
            .iter()
            .any(|(_, index)| index.iter().any(slides))
}

/// Inputs are in step if one stage walks along the first axes of both together.
pub(super) fn inputs_in_step(model: &Model) -> Vec<bool> {
    let mut in_step = vec![false; model.signature.inputs.len()];
    for stage in &model.stages {
        let mut walks: Vec<_> = (elements_read(&model.graph, &stage.roots()).into_iter())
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
