//! A job's cycles from when each nest can start and end. Single cycles are beneath it.

use crate::{
    model::{Atom, Index, Model, bytes_of},
    schedule::{End, Link, Nest, Overlap, Plan, Route},
};

/// When something begins, and when it has ended.
#[derive(Clone, Copy, Default)]
struct Span {
    start: f64,
    end: f64,
}

/// The points that a nest starts, with its pauses, when loops end as early as they can.
fn busy_cycles(nest: &Nest, length: usize) -> f64 {
    let (mut rounds, mut counted) = (1.0, Vec::new());
    for range in nest.loops[..nest.carry.end].iter().rev() {
        match &range.stop {
            _ if counted.contains(&&Atom::Loop(range.var)) => {}
            None => rounds *= range.var.extent as f64,
            // The innermost loop that stops at an axis's end counts the steps of all that axis's.
            Some(stop) => {
                let at_start = |atom: &Atom<_>| -> Index {
                    if matches!(atom, Atom::Loop(var) if var.id == Model::LENGTH) {
                        length as isize
                    } else {
                        0
                    }
                    .into()
                };
                rounds *= (-stop.substitute(&mut &at_start).constant as f64
                    / stop.slope(range.var) as f64)
                    .ceil();
                counted.extend(stop.leaves());
            }
        }
    }
    rounds * (nest.slots() as f64 + f64::from(nest.pause))
}

struct Outline<'p> {
    plan: &'p Plan,
    length: usize,
}

impl Outline<'_> {
    /// The first extent of a link's array, and its elements.
    fn size(&self, link: &Link) -> (f64, f64) {
        let array = &self.plan.model.arrays[link.array];
        let greatest = array.dims.first().map_or(1.0, |&extent| extent as f64);
        let extent =
            array.beyond_length.map_or(greatest, |beyond| (self.length as isize + beyond) as f64);
        (extent, array.size() as f64 / greatest * extent)
    }

    /// The cycles that an input or an output takes on its bus and through its port.
    fn transfer(&self, link: &Link, is_output: bool, number: usize) -> f64 {
        let (plan, signature) = (self.plan, &self.plan.model.signature);
        let (chunks, element) = match is_output {
            true => (plan.outputs[number], signature.outputs[number].element),
            false => (plan.inputs[number], signature.inputs[number].element),
        };
        let (elements, lanes) = (self.size(link).1, chunks.lanes as f64);
        let on_bus = f64::from(plan.feed.bits) / (8 * bytes_of(element)) as f64;
        let padding = chunks
            .ragged_row
            .map_or(1.0, |row| row.next_multiple_of(chunks.lanes) as f64 / row as f64);
        (elements * padding / lanes)
            .max(elements / plan.feed.elements.map_or(on_bus, |count| count as f64))
            .ceil()
    }

    /// The share of its array that a reader needs before it starts, and the share of its own work
    /// that is left when the last of the array has come.
    fn overlap(&self, link: &Link) -> (f64, f64) {
        let (extent, elements) = self.size(link);
        let (first, all, moves) = match &link.route {
            Route::Stream { window: None, .. } => return (0.0, 0.0),
            Route::Stream { window: Some(window), .. } => (
                (window.needed.constant - 1) as f64,
                elements / window.lanes as f64,
                !window.needed.terms.is_empty(),
            ),
            Route::Buffer(buffer) => {
                ((buffer.ahead + 1) as f64, extent, !buffer.position.terms.is_empty())
            }
        };
        let share = (first / all).min(1.0);
        if moves { (share, share) } else { (share, 1.0) }
    }
}

/// The cycles of a job of this length, given each nest's latency.
pub(crate) fn outline_cycles(plan: &Plan, latencies: &[u32], length: usize) -> u64 {
    let outline = Outline { plan, length };
    let (mut inputs, mut turn) = (vec![Span::default(); plan.inputs.len()], 0.0);
    for link in &plan.links {
        if let End::Port(number) = link.from {
            let start = if plan.feed.in_turn[number] && !plan.in_step[number] {
                &mut turn
            } else {
                &mut 0.0
            };
            inputs[number] =
                Span { start: *start, end: *start + outline.transfer(link, false, number) };
            *start = inputs[number].end;
        }
    }
    let mut nests: Vec<Span> = Vec::new();
    for (number, nest) in plan.nests.iter().enumerate() {
        let links = || plan.links.iter().filter(move |link| link.to == End::Nest(number));
        let stalls = links().map(|link| match &link.route {
            Route::Stream { window: Some(window), .. } => window.stalls(&nest.loops),
            _ => 0,
        });
        let mut busy = busy_cycles(nest, length);
        busy *= 1.0 + stalls.max().unwrap_or(0) as f64 / nest.cycles() as f64;
        let (mut span, mut waits) = (Span::default(), 0.0f64);
        for link in links() {
            let (writer, latency) = match link.from {
                End::Port(input) => (inputs[input], 0),
                End::Nest(writer) => (nests[writer], latencies[writer] + 2),
            };
            let ((before, after), writing) = (outline.overlap(link), writer.end - writer.start);
            span.start = span.start.max(writer.start + before * writing + f64::from(latency));
            span.end = span.end.max(writer.end + after * busy + f64::from(latency));
            if plan.overlap == Overlap::Sequential
                && matches!(&link.route, Route::Buffer(buffer) if buffer.ring.is_some())
            {
                waits = waits.max((1.0 - before) * (writing + f64::from(latency + 2) / before));
            }
        }
        nests.push(Span { end: span.end.max(span.start + busy + waits), ..span });
    }
    let ends = plan.links.iter().filter_map(|link| {
        let (End::Nest(writer), End::Port(number)) = (link.from, link.to) else { return None };
        let Span { start, end } = nests[writer];
        Some(
            end.max(start + outline.transfer(link, true, number))
                + f64::from(latencies[writer] + 5),
        )
    });
    ends.fold(0.0, f64::max) as u64
}
