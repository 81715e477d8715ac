//! The schedules that a search starts from, and those that are one change away from another.

use std::collections::BTreeMap;

use super::layouts::{Layout, ladder, layouts};
use crate::{
    Area, Result,
    estimate::Sketcher,
    model::{Model, Role},
    schedule::{self, Feed, NestShape, Overlap, Schedule, Split},
};

/// No nest is made more than so many times as fast as the slowest array's transfer.
const MOST_SPEED: u64 = 4;
/// Layouts are taken in turn from classes of speed, each so many times as slow as the last.
const CLASS: f64 = 1.3;

/// A point of a [`Space`].
#[derive(Clone)]
pub(super) struct Choice {
    /// For each nest, the split of each of its axes.
    splits: Vec<Vec<Split>>,
    overlap: Overlap,
}

/// The schedules of one model.
pub(super) struct Space {
    /// What every schedule has: the user's order of summation, and whether operators are shared.
    base: Schedule,
    shapes: Vec<NestShape>,
    /// For each nest, cheapest first.
    layouts: Vec<Vec<Layout>>,
    /// The cycles of the array that takes longest on its bus.
    transfer: u64,
}

/// The first items of all the lists, then the second ones, and so on.
pub(super) fn in_turn<T>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let mut all: Vec<_> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    all.sort_by_key(|&(rank, _)| rank);
    all.into_iter().map(|(_, item)| item).collect()
}

fn all_lanes(split: &Split) -> usize {
    split.lanes * split.outer_lanes
}

/// The splits that differ from this one in their tile, their outer lanes or their lanes.
fn changes(split: Split, extent: usize) -> Vec<Split> {
    let (lanes, all) = (split.lanes, all_lanes(&split));
    let tiles = [8, extent.div_ceil(all), 1, 2, 4, 16, 64].into_iter();
    let tiles = tiles.filter(|&steps| steps <= extent.div_ceil(all));
    let tiled = tiles.map(|steps| Split { tile: Some(steps * lanes), ..split });
    let blocks = [2, all].into_iter().filter(|&outer| outer > 1 && all.is_multiple_of(outer));
    let blocked = blocks.flat_map(|outer_lanes| {
        let (lanes, steps) = (all / outer_lanes, extent.div_ceil(all));
        [steps, steps.min(8)].map(|steps| Split { lanes, tile: Some(steps * lanes), outer_lanes })
    });
    let ladder = ladder(extent);
    let near = [ladder.iter().find(|&&it| it > all), ladder.iter().rfind(|&&it| it < all)];
    let counts = near.into_iter().flatten().copied().chain([(2 * all).min(extent), all]);
    let resized = counts.map(|lanes| Split { lanes, ..Split::default() });
    let mut changes = in_turn([tiled.collect(), resized.collect(), blocked.collect()]);
    changes.retain(|&changed| changed != split);
    changes
}

impl Space {
    pub fn new(
        model: &Model,
        base: Schedule,
        feed: &Feed,
        budget: Area,
        sketcher: &mut Sketcher,
    ) -> Result<Self> {
        let (model, shapes) = schedule::nests(model)?;
        let ports =
            model.arrays.iter().filter(|it| matches!(it.role, Role::Input(_) | Role::Output(_)));
        let beats = ports.map(|array| array.size().div_ceil(feed.per_beat(array)));
        let transfer = beats.max().unwrap_or(1) as u64;
        let of_nest = |(stage, shape)| {
            let mut all = layouts((&model, stage, shape), budget, transfer / MOST_SPEED, sketcher);
            all.sort_by(|a, b| a.price.total_cmp(&b.price));
            all
        };
        let layouts = model.stages.iter().zip(&shapes).map(of_nest).collect();
        Ok(Self { base, shapes, layouts, transfer })
    }

    /// Each nest with its cheapest lanes that take at most so many steps, or else its fastest.
    pub fn paced(&self, steps: u64) -> Choice {
        let splits = self.layouts.iter().map(|layouts| {
            let fastest = || layouts.iter().min_by_key(|layout| layout.steps);
            layouts.iter().find(|layout| layout.steps <= steps).or_else(fastest)
        });
        Choice {
            splits: splits.flatten().map(Layout::splits).collect(),
            overlap: Overlap::Streamed,
        }
    }

    /// A choice for each layout of the nest that does most work, with which the others keep pace.
    /// The most efficient layouts of each speed come first.
    pub fn seeds(&self) -> impl Iterator<Item = Choice> {
        let main = (0..self.shapes.len()).max_by_key(|&nest| self.shapes[nest].work);
        let mut classes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (nest, layout) in
            main.iter().flat_map(|&it| self.layouts[it].iter().map(move |l| (it, l)))
        {
            let class = (layout.steps as f64).log(CLASS) as u32;
            classes.entry(class).or_default().push((nest, layout));
        }
        let effort = |(_, layout): &(usize, &Layout)| layout.steps as f64 * layout.price;
        classes
            .values_mut()
            .for_each(|class| class.sort_by(|a, b| effort(a).total_cmp(&effort(b))));
        in_turn(classes.into_values()).into_iter().flat_map(|(nest, layout)| {
            // Nests that cannot overlap add their times, and the light ones should then be quick.
            [layout.steps, layout.steps / 4].map(|steps| {
                let mut choice = self.paced(steps);
                choice.splits[nest] = layout.splits();
                choice
            })
        })
    }

    /// The compiler's own choices. Only they run an element-wise design as one long row.
    pub fn defaults(&self) -> impl Iterator<Item = Schedule> {
        let lanes = self.layouts.iter().flatten().map(|layout| layout.lanes.iter().product());
        let counts = (0..=lanes.max().unwrap_or(1usize).ilog2()).map(|power| 1 << power);
        counts.map(|count| self.base.clone().multipliers(count)).chain([self.base.clone()])
    }

    /// The choices that differ from this one in their overlap or in one split, likeliest first.
    pub fn neighbours(&self, choice: &Choice) -> Vec<Choice> {
        let with = |overlap, nest: usize, axis: usize, split| {
            let mut splits = choice.splits.clone();
            splits[nest][axis] = split;
            Choice { splits, overlap }
        };
        let overlaps = [Overlap::Sequential, Overlap::DoubleBuffered, Overlap::Streamed];
        let mut lists = vec![overlaps.map(|overlap| Choice { overlap, ..choice.clone() }).to_vec()];
        for (nest, shape) in self.shapes.iter().enumerate() {
            for (axis, &(_, extent)) in shape.axes.iter().enumerate() {
                let split = choice.splits[nest][axis];
                let changes = changes(split, extent).into_iter().filter(|split| {
                    let mut lanes: Vec<_> = choice.splits[nest].iter().map(all_lanes).collect();
                    lanes[axis] = all_lanes(split);
                    self.layouts[nest].iter().any(|layout| layout.lanes == lanes)
                });
                lists.push(changes.map(|split| with(choice.overlap, nest, axis, split)).collect());
                if axis == 0 {
                    // Without a tile on this axis, those two hold whole arrays.
                    let tiled = Split { tile: split.tile.or(Some(split.lanes)), ..split };
                    lists.push(
                        overlaps[..2]
                            .iter()
                            .map(|&overlap| with(overlap, nest, 0, tiled))
                            .collect(),
                    );
                }
            }
        }
        in_turn(lists)
    }

    /// No circuit for this choice takes fewer cycles.
    pub fn bound(&self, choice: &Choice) -> u64 {
        let steps = self
            .shapes
            .iter()
            .zip(&choice.splits)
            .map(|(shape, splits)| shape.steps(splits.iter().map(all_lanes)));
        steps.fold(self.transfer, u64::max)
    }

    pub fn schedule(&self, choice: &Choice) -> Schedule {
        let mut schedule = self.base.clone().overlap(choice.overlap);
        for (shape, splits) in self.shapes.iter().zip(&choice.splits) {
            if self.shapes.len() > 1 {
                schedule = schedule.nest(&shape.name);
            }
            // A nest that is given nothing would get the compiler's choice, not one lane.
            let is_plain = splits.iter().all(|&split| split == Split::default());
            for (position, (&(axis, _), &split)) in shape.axes.iter().zip(splits).enumerate() {
                if split != Split::default() || (is_plain && position == 0) {
                    schedule = schedule.split(axis, |own| *own = split);
                }
            }
        }
        schedule
    }
}

impl Layout {
    fn splits(&self) -> Vec<Split> {
        self.lanes.iter().map(|&lanes| Split { lanes, ..Split::default() }).collect()
    }
}
