//! Checks the lanes and tiles that the user chose, and chooses the rest.

use super::{
    Axis, Feed, Schedule, Split,
    outline::{NestShape, fold_of, is_window, sum_loops},
};
use crate::{
    Error, Result,
    model::{Index, Model, Node, Primitive, Range, Role, Stage, steps, walk::loads},
    names::plain,
};

/// What a product gets unless the schedule says otherwise.
const MULTIPLIERS: usize = 16;
/// A window of up to so many terms gets a lane for each.
const LONGEST_UNROLLED_WINDOW: usize = 256;
/// The most lanes in one nest.
pub(crate) const MOST_LANES: usize = 8192;
/// The most points in one nest, which take a month on one lane at 100 MHz.
const MOST_WORK: usize = 1 << 48;

/// A split for each loop of a stage.
#[derive(Clone)]
pub(super) struct Splits {
    pub result: Vec<Split>,
    pub sum: Vec<Split>,
}

impl Splits {
    fn at(&mut self, axis: Axis) -> &mut Split {
        match axis {
            Axis::Result(axis) => &mut self.result[axis],
            Axis::Sum(axis) => &mut self.sum[axis],
        }
    }

    fn lanes(&self) -> usize {
        let splits = self.result.iter().chain(&self.sum);
        splits.fold(1, |lanes, split| {
            split.lanes.saturating_mul(split.outer_lanes).saturating_mul(lanes)
        })
    }
}

/// The lanes on the last two axes that take fewest steps. A width that is a power of two keeps
/// banking simple, so another is chosen only if that one would leave many lanes idle.
fn grid(rows: usize, columns: usize, budget: usize) -> (usize, usize) {
    let steps = |&(height, width): &(usize, usize)| rows.div_ceil(height) * columns.div_ceil(width);
    let best = |is_allowed: &dyn Fn(&usize) -> bool| {
        let grids = (1..=columns.min(budget))
            .filter(is_allowed)
            .map(|width| (rows.div_ceil(rows.div_ceil(rows.min(budget / width))), width));
        grids
            .min_by_key(|grid @ &(height, width)| (steps(grid), height * width, width > 16, height))
            .unwrap_or((1, 1))
    };
    let simple = best(&|&width| width.is_power_of_two() || width == columns);
    let busy = (rows * columns) as f64 / (steps(&simple) * simple.0 * simple.1) as f64;
    if busy >= 0.85 { simple } else { best(&|_| true) }
}

struct Chooser<'a> {
    model: &'a Model,
    multipliers: Option<usize>,
    /// The cycles that the interface needs for the array that takes longest.
    transfer: usize,
}

impl Chooser<'_> {
    /// The lanes that do so much work in the time of the transfer.
    fn keeping_up(&self, work: usize) -> usize {
        // A little slack stops the margins of a full convolution from doubling the lanes.
        (work - work / 3).div_ceil(self.transfer).next_power_of_two()
    }

    /// The lanes that the multipliers allow, if they are limited.
    fn allowed(&self, stage: &Stage, multipliers: Option<usize>) -> usize {
        let graph = &self.model.graph;
        let is_product = |id: &_| matches!(graph[*id], Node::Apply(Primitive::Mul, _));
        let each = graph.reachable(&stage.roots()).into_iter().filter(is_product).count();
        multipliers.map_or(MOST_LANES, |count| (count / each.max(1)).clamp(1, MOST_LANES))
    }

    fn choose(&self, stage: &Stage, shape: &NestShape, splits: &mut Splits) {
        let (model, rank) = (self.model, stage.loops.len());
        let extent = |axis| shape.extent(axis);
        let mut spread = |axis, lanes: usize| {
            extent(axis).map_or(1, |extent| {
                splits.at(axis).lanes = lanes.clamp(1, extent);
                splits.at(axis).lanes
            })
        };
        let [last, before_last] = [1, 2].map(|back| Axis::Result(rank.wrapping_sub(back)));
        let (mut allowed, results) = (self.allowed(stage, self.multipliers), steps(&stage.loops));
        let Some(fold) = fold_of(model, stage) else {
            spread(last, self.keeping_up(results).min(allowed));
            return;
        };
        let sums = &model.graph[fold].loops;
        let reads = loads(&model.graph, &model.graph[fold].terms);
        let largest = reads.iter().max_by_key(|load| model.arrays[load.array].size());
        if is_window(&model.graph, fold) && steps(sums) <= LONGEST_UNROLLED_WINDOW {
            for axis in (0..sums.len()).rev() {
                allowed /= spread(Axis::Sum(axis), allowed);
            }
            spread(last, self.keeping_up(results).min(allowed));
        } else if let Some(load) =
            largest.filter(|load| 2 * model.arrays[load.array].size() > shape.work)
        {
            let index = model.graph[load.node].indices();
            // Each element is read once, so lanes and loops follow the array's own order.
            let walks =
                |at: Option<&Index>, range: &Range| at.is_some_and(|at| at.slope(range.var) != 0);
            let along = sums.iter().position(|range| walks(index.last(), range));
            spread(along.map_or(last, Axis::Sum), self.keeping_up(shape.work).min(allowed));
            if walks(index.first(), &sums[0])
                && stage.loops.iter().all(|range| range.stop.is_none())
            {
                for (split, range) in splits.result.iter_mut().zip(&stage.loops) {
                    split.tile = Some(range.var.extent.next_multiple_of(split.lanes));
                }
            }
        } else {
            let allowed = self.allowed(stage, self.multipliers.or(Some(MULTIPLIERS)));
            let budget = if self.multipliers.is_some() {
                allowed
            } else {
                allowed.min(self.keeping_up(shape.work))
            };
            let (height, width) =
                grid(extent(before_last).unwrap_or(1), extent(last).unwrap_or(1), budget);
            let used = spread(before_last, height) * spread(last, width);
            spread(Axis::Sum(sums.len() - 1), budget / used);
        }
    }
}

/// The user's split, without the lanes and the part of a tile that lie wholly beyond the axis.
fn checked(shape: &NestShape, axis: Axis, split: Split) -> Result<Split> {
    let (name, Split { lanes, tile, outer_lanes }) = (&shape.name, split);
    let Some(extent) = shape.extent(axis).map(|extent| extent.max(1)) else {
        let axes: Vec<_> = shape.axes.iter().map(|(axis, _)| axis).collect();
        let reason = format!("`{name}` has no {axis:?} that can be split; it has {axes:?}");
        return Err(Error::Invalid(reason));
    };
    let reason = if lanes == 0 || outer_lanes == 0 || tile == Some(0) {
        format!("{axis:?} of `{name}` is given no lanes, or an empty tile")
    } else if let Some(tile) = tile.filter(|tile| !tile.is_multiple_of(lanes)) {
        format!("the tile of {tile} on {axis:?} of `{name}` is no multiple of its {lanes} lanes")
    } else {
        let lanes = lanes.min(extent);
        let tile = tile.map(|tile| tile.min(extent.next_multiple_of(lanes)));
        let outer_lanes = outer_lanes.min(extent.div_ceil(tile.unwrap_or(lanes)));
        return Ok(Split { lanes, tile, outer_lanes });
    };
    Err(Error::Invalid(reason))
}

/// The splits of each stage.
pub(super) fn splits(model: &Model, schedule: &Schedule, feed: &Feed) -> Result<Vec<Splits>> {
    let shapes: Vec<_> = model.stages.iter().map(|stage| NestShape::of(model, stage)).collect();
    if let Some(NestShape { name, .. }) = shapes.iter().find(|shape| shape.work > MOST_WORK) {
        let what = format!("`{name}`, which takes over {MOST_WORK} steps");
        return Err(Error::unsupported(what, "make it smaller"));
    }
    let unsplit = |stage: &Stage| Splits {
        result: vec![Split::default(); stage.loops.len()],
        sum: vec![Split::default(); sum_loops(model, stage).len()],
    };
    let mut all: Vec<_> = model.stages.iter().map(|stage| (unsplit(stage), false)).collect();
    for (name, axis, split) in &schedule.splits {
        let fills = |stage: &Stage, name: &str| {
            stage.stores.iter().any(|store| model.arrays[store.array].name == plain(name))
        };
        let stage = match name {
            None => (0..shapes.len()).max_by_key(|&stage| shapes[stage].work),
            Some(name) => model.stages.iter().position(|stage| fills(stage, name)),
        };
        let stage = stage.ok_or_else(|| {
            let names: Vec<_> = shapes.iter().map(|shape| &shape.name).collect();
            Error::Invalid(format!(
                "no nest fills {:?}; there are {names:?}",
                name.as_deref().unwrap_or_default()
            ))
        })?;
        (*all[stage].0.at(*axis), all[stage].1) = (checked(&shapes[stage], *axis, *split)?, true);
    }

    let ports =
        model.arrays.iter().filter(|array| matches!(array.role, Role::Input(_) | Role::Output(_)));
    let transfer =
        ports.map(|array| array.size().div_ceil(feed.per_beat(array))).max().unwrap_or(1);
    let chooser = Chooser { model, multipliers: schedule.multipliers, transfer };
    for ((stage, shape), (splits, by_hand)) in model.stages.iter().zip(&shapes).zip(&mut all) {
        if !*by_hand {
            chooser.choose(stage, shape, splits);
        }
        if splits.lanes() > MOST_LANES {
            let (name, lanes) = (&shape.name, splits.lanes());
            return Err(Error::Invalid(format!(
                "`{name}` has {lanes} lanes, and the limit is {MOST_LANES}"
            )));
        }
    }
    Ok(all.into_iter().map(|(splits, _)| splits).collect())
}
