//! Splits each stage's loops into steps and lanes.

use psiray::element::Order;

use super::{
    Lane, Nest, Schedule, Split,
    defaults::Splits,
    outline::{fold_of, scan_axis},
    prepare::replace_totals,
    sums::{Fresh, Lifted, Sum, at_index, lane_indices, unrolled},
    timing::interval,
};
use crate::model::{ArrayId, Fold, Model, NodeId, Range, Stage, Store, steps, walk::loads_from};

/// Simplifies the values of a nest's lanes, in place.
pub(crate) type Refine<'a> = &'a dyn Fn(&mut Model, &mut [NodeId]);

/// How a stage carries totals.
#[derive(Default)]
struct Carry {
    loops: Vec<Range>,
    /// How many of those walk over the tiles that the user chose.
    tile_loops: usize,
    interval: u32,
}

struct Lifter<'a> {
    model: &'a mut Model,
    blocked: bool,
    fresh: Fresh,
    nests: Vec<Nest>,
}

/// Rewrites the model's sums in the circuit's order, and returns a nest for each of its stages.
pub(super) fn nests(
    model: &mut Model,
    splits: Vec<Splits>,
    schedule: &Schedule,
    refine: Refine<'_>,
) -> Vec<Nest> {
    let (fresh, stages) = (Fresh::after(model), std::mem::take(&mut model.stages));
    let mut lifter = Lifter { model, blocked: !schedule.unblocked, fresh, nests: Vec::new() };
    stages.into_iter().zip(splits).for_each(|(stage, splits)| lifter.stage(stage, splits));
    let mut nests = lifter.nests;
    for nest in nests.iter_mut().filter(|nest| !nest.scans) {
        let mut roots = nest.roots();
        refine(model, &mut roots);
        let values = nest.lanes.iter_mut().flat_map(|lane| &mut lane.values).flatten();
        values.zip(roots).for_each(|(value, root)| *value = root);
    }
    nests
}

/// A nest that reads `array` in order and writes it again, so many elements at a time.
pub(super) fn copy(model: &mut Model, array: ArrayId, lanes: usize) -> Nest {
    let loops = model.ranges_over(array);
    let mut splits = vec![Split::default(); loops.len()];
    splits.iter_mut().rev().take(1).for_each(|split| split.lanes = lanes);
    let parts = model.load(array, &loops.iter().map(Range::index).collect::<Vec<_>>());
    let stage = Stage { loops, stores: vec![Store { array, parts }] };
    let mut lifter =
        Lifter { fresh: Fresh::after(model), model, blocked: false, nests: Vec::new() };
    lifter.nest(&stage, &splits, Carry::default(), None)
}

/// Gives tiles to the last axes that have none, until each lane has `wanted` results to take in
/// turn or the axes run out. Returns how many it has.
fn add_slots(loops: &[Range], splits: &mut [Split], wanted: usize) -> usize {
    let slots_of = |split: &Split, range: &Range| {
        split.tile.map_or(1, |tile| tile.min(range.var.extent).div_ceil(split.lanes))
    };
    let mut slots: usize =
        splits.iter().zip(loops).map(|(split, range)| slots_of(split, range)).product();
    for (split, range) in
        splits.iter_mut().zip(loops).rev().filter(|(split, _)| split.tile.is_none())
    {
        let (steps, least) =
            (range.var.extent.div_ceil(split.lanes * split.outer_lanes), wanted.div_ceil(slots));
        if least > 1 {
            let counts = least.min(steps)..=steps.min(4 * least);
            let count = counts
                .min_by_key(|&count| {
                    range.stop.as_ref().map_or(steps.next_multiple_of(count), |_| 0)
                })
                .unwrap_or(1);
            (split.tile, slots) = (Some(count * split.lanes), slots * count);
        }
    }
    slots
}

impl Lifter<'_> {
    fn stage(&mut self, mut stage: Stage, splits: Splits) {
        let (mut result, mut carry) = (splits.result.clone(), Carry::default());
        let scan = scan_axis(&self.model.graph, &stage);
        if scan.is_some() {
            let (array, roots) = (stage.stores[0].array, stage.roots());
            carry.interval =
                interval(self.model, &loads_from(&self.model.graph, &roots, array), &roots);
        } else if let Some(fold) = fold_of(self.model, &stage) {
            let mut sum = Sum::new(&self.model.graph, fold, &splits.sum, &mut self.fresh);
            if sum.loops().is_empty() {
                let totals = unrolled(&mut self.model.graph, fold);
                replace_totals(&mut self.model.graph, &mut stage, fold, &totals);
                return self.add(stage, &result, &splits, carry, None);
            }
            let (original, (carried, next)) =
                (self.model.graph[fold].clone(), self.model.graph.step(fold));
            carry.interval = interval(self.model, carried, next);
            let wanted = carry.interval as usize;
            let starves = add_slots(&stage.loops, &mut result, wanted) < wanted;
            let may_interleave =
                original.order != Order::Written && steps(&sum.loops()) >= 8 * wanted;
            let slot = (starves && may_interleave)
                .then(|| sum.interleave(wanted, &mut self.fresh))
                .flatten();

            let mut totals = sum.totals(&mut self.model.graph, self.blocked, &mut self.fresh);
            let tiled = splits
                .sum
                .iter()
                .enumerate()
                .rev()
                .find_map(|(axis, split)| Some((axis, split.tile?)));
            carry.tile_loops = tiled.map_or(0, |(axis, tile)| sum.loops_over_tiles(axis, tile));
            carry.loops = sum.loops();
            if let Some(slot) = slot {
                // One nest leaves a total in each slot, and a second adds those up.
                let name = format!("{}_partial", self.model.arrays[stage.stores[0].array].name);
                let partial = self.model.temporary(
                    &name,
                    [&stage.loops[..], std::slice::from_ref(&slot)].concat(),
                    totals,
                );
                let terms = self.model.load(partial.stores[0].array, &partial.index());
                let in_turn = Split { tile: Some(slot.var.extent), ..Split::default() };
                let interval = carry.interval;
                self.add(partial, &[&splits.result[..], &[in_turn]].concat(), &splits, carry, None);
                totals =
                    self.model.graph.fold(Fold { loops: vec![slot.clone()], terms, ..original });
                carry = Carry { loops: vec![slot], tile_loops: 0, interval };
            }
            replace_totals(&mut self.model.graph, &mut stage, fold, &totals);
        }
        self.add(stage, &result, &splits, carry, scan);
    }

    fn add(
        &mut self,
        stage: Stage,
        splits: &[Split],
        chosen: &Splits,
        carry: Carry,
        scan: Option<usize>,
    ) {
        let sum_tile_loops = carry.tile_loops;
        let mut nest = self.nest(&stage, splits, carry, scan);
        let is_tiled = chosen.result.iter().any(|split| split.tile.is_some());
        nest.tile_loops =
            if is_tiled || sum_tile_loops > 0 { nest.carry.start + sum_tile_loops } else { 0 };
        self.nests.push(nest);
        self.model.stages.push(stage);
    }

    /// The loops are over the tiles of the result, then over the terms, then within a tile.
    fn nest(&mut self, stage: &Stage, splits: &[Split], carry: Carry, scan: Option<usize>) -> Nest {
        let axes = stage.loops.iter().zip(splits);
        let axes: Vec<_> =
            axes.map(|(range, &split)| Lifted::new(range, split, &mut self.fresh)).collect();
        let moves = |range: &Range| range.var.extent > 1;
        let mut loops: Vec<_> = axes.iter().map(|axis| axis.range_of(0)).filter(moves).collect();
        let span = match scan {
            Some(axis) => {
                let start = axes[..axis].iter().filter(|axis| axis.steps[0].var.extent > 1).count();
                start..start + 1
            }
            None => loops.len()..loops.len() + carry.loops.len(),
        };
        loops.extend(carry.loops);
        // Slots never end early, so that a total always comes round after the same time.
        loops.extend(
            axes.iter().map(|axis| Range { var: axis.steps[1].var, stop: None }).filter(moves),
        );

        let graph = &mut self.model.graph;
        let lane = |index: Vec<_>| {
            let mut rewrite = at_index(&axes, &index);
            Lane {
                values: stage
                    .stores
                    .iter()
                    .map(|store| rewrite.nodes(graph, &store.parts))
                    .collect(),
                index,
            }
        };
        let lanes: Vec<_> = lane_indices(&axes).into_iter().map(lane).collect();
        let in_a_row = axes.last().is_none_or(|axis| {
            axis.offsets.iter().copied().eq(0..lanes.len())
                && axis
                    .steps
                    .iter()
                    .rfind(|step| step.var.extent > 1)
                    .is_none_or(|step| step.stride == lanes.len())
        });
        let mut inside_a_tile =
            axes.iter().skip_while(|axis| axis.steps[1].var.extent == 1).skip(1);
        let arrays: Vec<_> = stage.stores.iter().map(|store| store.array).collect();
        let mut nest = Nest {
            name: self.model.arrays[arrays[0]].name.clone(),
            loops,
            carry: span,
            scans: scan.is_some(),
            pause: 0,
            tile_loops: 0,
            arrays,
            in_order: in_a_row && inside_a_tile.all(|axis| axis.steps[0].var.extent == 1),
            slab: axes.first().map_or(1, |axis| axis.steps[0].stride),
            lanes,
        };
        nest.pause = (carry.interval as usize).saturating_sub(nest.slots()) as u32;
        nest
    }
}
