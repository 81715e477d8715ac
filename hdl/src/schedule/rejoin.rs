//! How far a writer may get ahead of one reader, where paths part and meet again.
//!
//! A deadlock is a ring of nests, each waiting for data from the next or for room in a link to it.
//! Where a link is *in step*, either kind of wait bounds how far the second nest is ahead of the
//! first along the first axis. Every ring holds a wait for room at a fork, so if that link holds
//! more than the ring's bounds add up to, some nest would have to be ahead of itself.

use std::collections::HashMap;

use super::{End, Link, Nest, Route, timing::rough_latency};
use crate::model::{Index, Model};

/// A link whose ends move along the first axis together.
struct Pace {
    /// Each end, and the indices that one step of its outermost loop covers.
    rates: [(usize, usize); 2],
    /// The most that one end can be ahead of the other while that waits for it, and the indices
    /// that are in the writer's pipeline.
    slack: usize,
}

/// One nest may wait for another, over the link of this number.
#[derive(Clone, Copy)]
struct Wait {
    waiting: usize,
    awaited: usize,
    link: usize,
}

pub(super) struct Waits {
    paces: Vec<Option<Pace>>,
    waits: Vec<Wait>,
}

/// The writer and the reader, if both are nests.
fn between_nests(ends: [End; 2]) -> Option<[usize; 2]> {
    let [End::Nest(writer), End::Nest(reader)] = ends else { return None };
    Some([writer, reader])
}

/// The indices of the first axis that a nest completes while one point passes through it.
pub(super) fn in_flight(model: &Model, nest: &Nest) -> usize {
    let extent = model.arrays[nest.arrays[0]].dims.first().copied().unwrap_or(1);
    let slab_cycles = (nest.cycles() as usize / extent.div_ceil(nest.slab)).max(1);
    rough_latency(model, &nest.roots()) / slab_cycles * nest.slab
}

fn pace(model: &Model, nests: &[Nest], link: &Link) -> Option<Pace> {
    let [from, to] = between_nests([link.from, link.to])?;
    let (writer, outermost) = (&nests[from], nests[to].loops.first()?.var);
    let walks = writer.lanes[0].index.first()?.slope(writer.loops.first()?.var);
    (walks == writer.slab as isize).then_some(())?;
    // What one step of the outermost loop adds to a position, and the most that the rest does.
    let split = |position: &Index| {
        let slope = position.slope(outermost);
        let rest = position.clone() - Index::from(outermost) * slope;
        (slope as usize, rest.range().1 as usize)
    };
    let (rate, reach) = match &link.route {
        Route::Buffer(buffer) => {
            let (rate, rest) = split(&buffer.position);
            (rate, rest + (buffer.ahead - buffer.behind.min(0)) as usize)
        }
        Route::Stream { window, .. } => {
            let window = window.as_ref()?;
            let (slope, rest) = split(&window.needed);
            let row: usize = window.pitches.iter().map(|&(_, pitch)| pitch).product();
            let indices = if window.pitches.is_empty() { window.lanes } else { 1 };
            slope.is_multiple_of(row).then(|| (slope / row * indices, rest / row * indices))?
        }
    };
    let slack = reach + writer.slab + in_flight(model, writer);
    (rate > 0).then_some(Pace { rates: [(from, writer.slab), (to, rate)], slack })
}

/// The nests that `step` leads to from `start`, without going on from `end`.
fn reached(start: usize, end: usize, steps: &[[usize; 2]]) -> Vec<usize> {
    let (mut found, mut seen) = (vec![start], 0);
    while let Some(&nest) = found.get(seen) {
        for &[from, to] in steps {
            if from == nest && to != end && !found.contains(&to) {
                found.push(to);
            }
        }
        seen += 1;
    }
    found
}

/// Whether the link of this number, of those with these ends, leaves a fork whose paths meet again.
pub(super) fn rejoins(links: &[[End; 2]], number: usize) -> bool {
    let Some([fork, reader]) = between_nests(links[number]) else { return false };
    let others = links.iter().enumerate().filter(|(other, _)| *other != number);
    let others: Vec<_> = others.filter_map(|(_, &link)| between_nests(link)).collect();
    let both_ways: Vec<_> = others.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
    let joined = reached(reader, fork, &both_ways);
    others.iter().any(|[from, to]| *from == fork && joined.contains(to))
}

impl Waits {
    /// `is_whole` tells if a link holds its whole array, given whether it is in step.
    pub fn new(
        model: &Model,
        nests: &[Nest],
        links: &[Link],
        is_whole: impl Fn(usize, bool) -> bool,
    ) -> Self {
        let paces: Vec<_> = links.iter().map(|link| pace(model, nests, link)).collect();
        let mut waits = Vec::new();
        for (link, &Link { from, to, .. }) in links.iter().enumerate() {
            let Some([writer, reader]) = between_nests([from, to]) else { continue };
            waits.push(Wait { waiting: reader, awaited: writer, link });
            if !is_whole(link, paces[link].is_some()) {
                waits.push(Wait { waiting: writer, awaited: reader, link });
            }
        }
        Self { paces, waits }
    }

    /// The indices of the first axis that this link must hold, if every link of every ring through
    /// it is in step.
    pub fn lag(&self, number: usize) -> Option<usize> {
        let [(fork, _), (reader, _)] = self.paces[number].as_ref()?.rates;
        let others: Vec<_> = self.waits.iter().filter(|wait| wait.link != number).collect();
        let forwards: Vec<_> = others.iter().map(|wait| [wait.waiting, wait.awaited]).collect();
        let backwards: Vec<_> = forwards.iter().map(|&[a, b]| [b, a]).collect();
        let (after, before) = (reached(reader, fork, &forwards), reached(fork, reader, &backwards));
        let in_a_ring = others
            .iter()
            .filter(|wait| after.contains(&wait.waiting) && before.contains(&wait.awaited));
        let mut links: Vec<_> = in_a_ring.map(|wait| wait.link).chain([number]).collect();
        links.dedup();

        let (mut rates, mut lag) = (HashMap::new(), 0);
        for link in links {
            let pace = self.paces[link].as_ref()?;
            let agrees =
                |&(nest, rate): &(usize, usize)| *rates.entry(nest).or_insert(rate) == rate;
            pace.rates.iter().all(agrees).then_some(())?;
            lag += pace.slack;
        }
        Some(lag + 1)
    }
}
