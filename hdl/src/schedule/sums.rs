//! Reductions rewritten in the order in which a circuit takes their terms.

use std::collections::HashMap;

use psiray::element::Order;

use super::Split;
use crate::model::{
    Fold, FoldId, Graph, Index, Loop, Model, Node, NodeId, Operator, Primitive, Range, Rewrite,
    Type, rewrite, steps,
};

/// A float total takes up to so many terms one after another. A longer sum is taken in blocks.
const LONGEST_PLAIN_SUM: usize = 1024;
/// The terms in a block, and the blocks in a block of blocks.
const BLOCK: usize = 64;

/// Gives out loop ids that no model has yet.
pub(super) struct Fresh(usize);

impl Fresh {
    pub fn after(model: &Model) -> Self {
        let in_graph = (0..model.graph.size()).flat_map(|id| model.graph.free_loops(NodeId(id)));
        let in_stages = model.stages.iter().flat_map(|stage| &stage.loops).map(|range| &range.var);
        Self(in_graph.chain(in_stages).map(|var| var.id).max().unwrap_or(0))
    }

    pub fn var(&mut self, extent: usize) -> Loop {
        self.0 += 1;
        Loop { id: self.0, extent }
    }
}

/// A loop that runs in sequence, and the indices of its axis that one step covers.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub var: Loop,
    pub stride: usize,
}

/// An axis as loops in sequence, outermost first, and the offset of each lane.
pub(super) struct Lifted {
    pub range: Range,
    pub steps: Vec<Step>,
    pub offsets: Vec<usize>,
}

impl Lifted {
    /// The steps are over the tiles, and within one.
    pub fn new(range: &Range, split: Split, fresh: &mut Fresh) -> Self {
        let (extent, tile) = (range.var.extent, split.tile.unwrap_or(split.lanes));
        let stride = tile * split.outer_lanes;
        let steps = vec![
            Step { var: fresh.var(extent.div_ceil(stride)), stride },
            Step { var: fresh.var(tile.min(extent).div_ceil(split.lanes)), stride: split.lanes },
        ];
        let lanes = (0..split.outer_lanes)
            .flat_map(|outer| (0..split.lanes).map(move |lane| outer * tile + lane));
        Self {
            range: range.clone(),
            steps,
            offsets: lanes.filter(|&offset| offset < extent).collect(),
        }
    }

    /// The index that the first so many steps reach.
    fn partial_index(&self, count: usize) -> Index {
        let moving = self.steps[..count].iter().filter(|step| step.var.extent > 1);
        moving
            .fold(Index::default(), |sum, step| sum + Index::from(step.var) * step.stride as isize)
    }

    /// The loop of a step, which ends once it has passed the end of the axis.
    pub fn range_of(&self, position: usize) -> Range {
        let stop = self.range.beyond(self.partial_index(position + 1));
        Range { var: self.steps[position].var, stop: (stop.range().1 >= 0).then_some(stop) }
    }

    /// Splits a step in two, the inner of which has `count` steps.
    fn divide(&mut self, position: usize, count: usize, fresh: &mut Fresh) {
        let Step { var, stride } = self.steps[position];
        self.steps[position] =
            Step { var: fresh.var(var.extent.div_ceil(count)), stride: stride * count };
        self.steps.insert(position + 1, Step { var: fresh.var(count), stride });
    }
}

/// For each lane, in row-major order, its index along every axis.
pub(super) fn lane_indices(axes: &[Lifted]) -> Vec<Vec<Index>> {
    axes.iter().fold(vec![Vec::new()], |lanes, axis| {
        let base = axis.partial_index(axis.steps.len());
        let extended =
            |lane: &[Index], offset: usize| [lane, &[base.clone() + offset as isize]].concat();
        lanes
            .iter()
            .flat_map(|lane| axis.offsets.iter().map(|&offset| extended(lane, offset)))
            .collect()
    })
}

/// A rewrite that puts `index` in place of the axes' variables.
pub(super) fn at_index(axes: &[Lifted], index: &[Index]) -> Rewrite {
    Rewrite::substituting(
        axes.iter().map(|axis| axis.range.var).zip(index.iter().cloned()).collect(),
    )
}

/// The term of each lane, masked beyond the end of an axis.
fn lane_terms(graph: &mut Graph, fold: &Fold, axes: &[Lifted]) -> Vec<Vec<NodeId>> {
    let masked = |graph: &mut Graph, index: &[Index], part: usize, mut term: NodeId| {
        let mut nothing = fold.identity[part];
        if fold.operator == Operator::Sum {
            nothing = graph.whole(graph.type_of(term), 0);
        } else {
            term = graph.apply(Primitive::Convert, graph.type_of(nothing), &[term]);
        }
        axes.iter().zip(index).fold(term, |term, (axis, at)| {
            graph.branch(axis.range.beyond(at.clone()), term, nothing)
        })
    };
    let lane = |index: Vec<Index>| {
        let terms = at_index(axes, &index).nodes(graph, &fold.terms).into_iter().enumerate();
        terms.map(|(part, term)| masked(graph, &index, part, term)).collect()
    };
    lane_indices(axes).into_iter().map(lane).collect()
}

fn tree(graph: &mut Graph, fold: &Fold, terms: &[Vec<NodeId>]) -> Vec<NodeId> {
    if let [only] = terms {
        return only.clone();
    }
    let (left, right) = terms.split_at(terms.len().next_power_of_two() / 2);
    let (left, right) = (tree(graph, fold, left), tree(graph, fold, right));
    graph.combine(fold, &left, &right)
}

/// A fold with a lane for each term.
pub(super) fn unrolled(graph: &mut Graph, id: FoldId) -> Vec<NodeId> {
    let fold = graph[id].clone();
    let side_by_side = |range: &Range| Lifted {
        range: range.clone(),
        steps: Vec::new(),
        offsets: (0..range.var.extent).collect(),
    };
    let axes: Vec<_> = fold.loops.iter().map(side_by_side).collect();
    let terms = lane_terms(graph, &fold, &axes);
    if fold.order == Order::Written {
        return terms
            .iter()
            .fold(fold.start.clone(), |total, term| graph.combine(&fold, &total, term));
    }
    let total = tree(graph, &fold, &terms);
    if fold.start != fold.identity {
        return graph.combine(&fold, &fold.start, &total);
    }
    let part = |(total, start): (NodeId, NodeId)| {
        let kind = graph.type_of(start);
        if !kind.is_float() || fold.operator != Operator::Sum {
            return graph.apply(Primitive::Convert, kind, &[total]);
        }
        // All that adding the starting 0 would do is to turn -0 into 0.
        let is_zero = graph.apply(Primitive::Equal, Type::BOOL, &[total, start]);
        graph.apply(Primitive::Select, kind, &[is_zero, start, total])
    };
    total.into_iter().zip(fold.start).map(part).collect()
}

/// A reduction whose loops are being split.
pub(super) struct Sum {
    fold: Fold,
    axes: Vec<Lifted>,
    /// The innermost step, if its totals are kept apart.
    slot: Option<Loop>,
}

impl Sum {
    pub fn new(graph: &Graph, fold: FoldId, splits: &[Split], fresh: &mut Fresh) -> Self {
        let fold = graph[fold].clone();
        let axes =
            fold.loops.iter().zip(splits).map(|(range, &split)| Lifted::new(range, split, fresh));
        Self { axes: axes.collect(), fold, slot: None }
    }

    /// The axis and the position of each step of the totals, outermost first.
    fn steps(&self) -> Vec<(usize, usize)> {
        let all = self
            .axes
            .iter()
            .enumerate()
            .flat_map(|(axis, lifted)| (0..lifted.steps.len()).map(move |step| (axis, step)));
        let var = |(axis, step): (usize, usize)| self.axes[axis].steps[step].var;
        all.filter(|&at| var(at).extent > 1 && Some(var(at)) != self.slot).collect()
    }

    /// The loops along which totals are carried, outermost first.
    pub fn loops(&self) -> Vec<Range> {
        self.steps().into_iter().map(|(axis, step)| self.axes[axis].range_of(step)).collect()
    }

    /// How many of those walk over the tiles of this axis, or lie outside them.
    pub fn loops_over_tiles(&self, axis: usize, tile: usize) -> usize {
        let is_outer = |&&(at, step): &&(usize, usize)| {
            at < axis || (at == axis && self.axes[at].steps[step].stride >= tile)
        };
        self.steps().iter().filter(is_outer).count()
    }

    /// The step of this position, split so that the inner part has about `count` steps. Only a step
    /// over tiles may overhang. `None` if no part is left outside.
    fn inner_part(
        &mut self,
        (axis, step): (usize, usize),
        count: usize,
        fresh: &mut Fresh,
    ) -> Option<Loop> {
        let extent = self.axes[axis].steps[step].var.extent;
        let count = (count..extent).find(|&count| step == 0 || extent.is_multiple_of(count))?;
        self.axes[axis].divide(step, count, fresh);
        Some(self.axes[axis].steps[step + 1].var)
    }

    /// Deals the terms in turn to `count` totals or so, and returns the loop over those.
    pub fn interleave(&mut self, count: usize, fresh: &mut Fresh) -> Option<Range> {
        let (axis, step) = *self.steps().last()?;
        let whole = self.axes[axis].steps[step].var;
        let slot = self.inner_part((axis, step), count, fresh).unwrap_or(whole);
        self.slot = (slot.extent <= 2 * BLOCK).then_some(slot);
        self.slot.map(|var| Range { var, stop: None })
    }

    /// The number of loops in each level of blocks, innermost first.
    fn levels(&mut self, fresh: &mut Fresh) -> Vec<usize> {
        let mut levels = Vec::new();
        loop {
            let outside = self.steps().len() - levels.iter().sum::<usize>();
            let longest = if levels.is_empty() { LONGEST_PLAIN_SUM } else { 2 * BLOCK };
            if steps(&self.loops()[..outside]) <= longest {
                levels.extend((outside > 0).then_some(outside));
                return levels;
            }
            let (mut loops, mut terms) = (0, 1);
            for &(axis, step) in self.steps()[..outside].iter().rev() {
                let whole = self.axes[axis].steps[step].var;
                let too_long = terms * whole.extent > 2 * BLOCK;
                let part =
                    too_long.then(|| self.inner_part((axis, step), BLOCK.div_ceil(terms), fresh));
                (loops, terms) = (loops + 1, terms * part.flatten().unwrap_or(whole).extent);
                if terms >= BLOCK {
                    break;
                }
            }
            levels.push(loops);
        }
    }

    /// The totals, one set for each slot if the terms are interleaved.
    pub fn totals(&mut self, graph: &mut Graph, blocked: bool, fresh: &mut Fresh) -> Vec<NodeId> {
        let blocked =
            blocked && self.fold.order == Order::Blocked && self.fold.operator == Operator::Sum;
        let levels = if blocked { self.levels(fresh) } else { vec![self.steps().len()] };
        let (fold, mut loops) = (&self.fold, self.loops());
        let terms = lane_terms(graph, fold, &self.axes);
        let mut terms = tree(graph, fold, &terms);
        for count in levels {
            let own = loops.split_off(loops.len() - count);
            let is_final = loops.is_empty() && self.slot.is_none();
            let start = if is_final { fold.start.clone() } else { fold.identity.clone() };
            terms = graph.fold(Fold { loops: own, start, terms, ..fold.clone() });
        }
        terms
    }
}

/// Rewrites each long float sum as a sum of blocks, so that its error grows slowly.
pub fn block_long_sums(model: &mut Model) {
    let mut fresh = Fresh::after(model);
    let mut blocked = HashMap::new();
    model.edit_roots(|model, roots| {
        rewrite(&mut model.graph, roots, |graph, _, id| {
            let Node::Total(fold, part) = graph[id] else { return None };
            let Fold { order, loops, .. } = &graph[fold];
            (*order == Order::Blocked && steps(loops) > LONGEST_PLAIN_SUM).then_some(())?;
            let splits = vec![Split::default(); loops.len()];
            let totals =
                || Sum::new(graph, fold, &splits, &mut fresh).totals(graph, true, &mut fresh);
            Some(blocked.entry(fold).or_insert_with(totals)[part])
        });
    });
}
