//! Joins nests and ports by links that are as small as they can be without a deadlock.

use std::collections::BTreeMap;

use super::{
    Banked, Buffer, Chunks, End, Feed, Link, Nest, Overlap, Plan, Route, Window,
    lift::copy,
    progress::Progress,
    rejoin::{Waits, in_flight, rejoins},
    window::{best_chunk, window},
};
use crate::model::{Array, ArrayId, Index, Model, Role, walk::elements_read};

/// A link whose route is not chosen yet.
struct Edge {
    array: ArrayId,
    from: End,
    to: End,
    reads: Vec<Vec<Index>>,
}

/// The distinct indices at which a nest reads each array that is not a constant.
fn reads_of(model: &Model, nest: &Nest) -> BTreeMap<ArrayId, Vec<Vec<Index>>> {
    let mut reads: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (array, index) in elements_read(&model.graph, &nest.roots()) {
        let is_carried = nest.scans && array == nest.arrays[0];
        if !is_carried && !matches!(model.arrays[array].role, Role::Constant(_)) {
            reads.entry(array).or_default().push(index.to_vec());
        }
    }
    // A nest that reads nothing learns of each job from its first input.
    if reads.is_empty() {
        reads.insert(0, vec![vec![Index::default(); model.arrays[0].dims.len()]]);
    }
    reads
}

fn chunks(array: &Array, lanes: usize) -> Chunks {
    let row = array.dims.last().filter(|row| array.dims.len() > 1 && !row.is_multiple_of(lanes));
    Chunks { lanes, ragged_row: row.copied() }
}

fn chunk_count(array: &Array, lanes: usize) -> usize {
    array.dims.last().map_or(1, |row| array.size() / row * row.div_ceil(lanes))
}

/// The chunks in so many indices of the first axis.
fn leading_chunks(array: &Array, lanes: usize, indices: usize) -> usize {
    match array.dims[..] {
        [extent, _, ..] => chunk_count(array, lanes) / extent * indices.min(extent),
        _ => indices.div_ceil(lanes),
    }
}

struct Network {
    model: Model,
    overlap: Overlap,
    nests: Vec<Nest>,
    edges: Vec<Edge>,
    /// The nests that must never wait for a reader.
    unblockable: Vec<usize>,
}

impl Network {
    /// The window through which `nest` can make these reads of an array that could arrive in
    /// `arrival` cycles, unless shifting would hold the nest back. Unless streamed, only
    /// one that stands still is used.
    fn window(
        &self,
        array: ArrayId,
        lanes: usize,
        reads: &[Vec<Index>],
        nest: &Nest,
        arrival: u64,
    ) -> Option<Window> {
        let window = window(&self.model.arrays[array], lanes, reads, &nest.loops)?;
        let pace = nest.cycles().max(arrival);
        let keeps_pace = nest.cycles().saturating_add(window.stalls(&nest.loops))
            <= pace.saturating_add(pace / 8);
        (window.needed.terms.is_empty() || (self.overlap == Overlap::Streamed && keeps_pace))
            .then_some(window)
    }

    /// Adds a nest that copies an array from `from`, and returns its number.
    fn add_copy(&mut self, array: ArrayId, lanes: usize, from: End, purpose: &str) -> usize {
        let mut nest = copy(&mut self.model, array, lanes);
        nest.name = format!("{}_{purpose}", nest.name);
        let reads = nest.lanes.iter().map(|lane| lane.index.clone()).collect();
        self.edges.push(Edge { array, from, to: End::Nest(self.nests.len()), reads });
        self.nests.push(nest);
        self.nests.len() - 1
    }

    /// Feeds an input's readers: straight from the port if there is one and it takes the chunks as
    /// they come, else through a copying nest. With `others_wait`, it must all be taken at once.
    fn add_input(
        &mut self,
        array: ArrayId,
        readers: &[(&Nest, &Vec<Vec<Index>>)],
        others_wait: bool,
        feed: &Feed,
    ) -> (Chunks, End) {
        let input = self.model.arrays[array].clone();
        let beat = feed.per_beat(&input).min(input.dims.last().copied().unwrap_or(1));
        let beats = chunk_count(&input, beat);
        let suited = readers.iter().find_map(|(nest, reads)| {
            let window =
                self.window(array, best_chunk(&input, reads, beat), reads, nest, beats as u64)?;
            // Narrow chunks would keep the inputs behind this one waiting, or outlast a reader that
            // uses only part of the array.
            let pace = if others_wait { beats } else { beats.max(nest.cycles() as usize) };
            let is_slow = chunk_count(&input, window.lanes) > 2 * pace + 32;
            (!is_slow).then_some(window)
        });
        let lanes = suited.as_ref().map_or(beat, |window| window.lanes);
        let takes_all = |window: &Window| {
            window.needed.constant as usize >= chunk_count(&input, lanes)
                && window.needed.terms.is_empty()
        };
        let is_direct =
            readers.len() == 1 && suited.is_some_and(|window| !others_wait || takes_all(&window));
        if is_direct || readers.is_empty() {
            return (chunks(&input, lanes), End::Port(array));
        }
        let loader = self.add_copy(array, lanes, End::Port(array), "load");
        self.unblockable.extend(others_wait.then_some(loader));
        (chunks(&input, lanes), End::Nest(loader))
    }

    fn add_output(
        &mut self,
        array: ArrayId,
        number: usize,
        mut writer: usize,
        feed: &Feed,
    ) -> Chunks {
        let output = self.model.arrays[array].clone();
        if !self.nests[writer].in_order || self.overlap != Overlap::Streamed {
            let lanes = feed.per_beat(&output).min(output.dims.last().copied().unwrap_or(1));
            let is_tiled = self.nests[writer].tile_loops > 0;
            writer = self.add_copy(array, lanes, End::Nest(writer), "store");
            self.nests[writer].tile_loops =
                usize::from(is_tiled).min(self.nests[writer].loops.len());
        }
        self.edges.push(Edge {
            array,
            from: End::Nest(writer),
            to: End::Port(number),
            reads: Vec::new(),
        });
        chunks(&output, self.nests[writer].lanes.len())
    }

    /// The links. A writer that others wait for must be able to finish its job whatever its readers
    /// do. Where paths part and meet again, a reader may be waiting for the other path.
    fn links(&self, inputs: &[Chunks]) -> Vec<Link> {
        let ends: Vec<_> = self.edges.iter().map(|edge| [edge.from, edge.to]).collect();
        let is_unblockable =
            |number: usize| self.unblockable.iter().any(|&nest| ends[number][0] == End::Nest(nest));
        let link = |number: usize, lag| {
            let edge @ &Edge { array, from, to, .. } = &self.edges[number];
            Link { array, from, to, route: self.route(edge, lag, inputs) }
        };
        let rejoining: Vec<_> = (0..ends.len()).map(|number| rejoins(&ends, number)).collect();
        let lag = |number| (!is_unblockable(number) && !rejoining[number]).then_some(0);
        let mut links: Vec<_> = (0..ends.len()).map(|number| link(number, lag(number))).collect();
        if self.overlap == Overlap::Streamed && rejoining.contains(&true) {
            let is_whole =
                |number, in_step: bool| is_unblockable(number) || (rejoining[number] && !in_step);
            let waits = Waits::new(&self.model, &self.nests, &links, is_whole);
            for number in (0..ends.len()).filter(|&at| rejoining[at] && !is_unblockable(at)) {
                if let lag @ Some(_) = waits.lag(number) {
                    links[number] = link(number, lag);
                }
            }
        }
        links
    }

    fn buffer(&self, edge: &Edge, writer: &Nest, reader: &Nest, lag: Option<usize>) -> Buffer {
        let mut dims = self.model.arrays[edge.array].dims.clone();
        let followed =
            if self.overlap == Overlap::Streamed { reader.loops.len() } else { reader.tile_loops };
        let origin = Index::default();
        let firsts: Vec<_> =
            edge.reads.iter().map(|read| read.first().unwrap_or(&origin)).collect();
        let Progress { position, behind, ahead } = Progress::of(&firsts, &reader.loops[..followed]);
        let (extent, slab) = (dims.first().copied().unwrap_or(1), writer.slab);

        let step = position.terms.iter().map(|&(factor, _)| factor as usize).min();
        let ring = step.zip(lag).map(|(step, lag)| {
            // This much lets the writer finish the slab that the reader needs last.
            let is_aligned =
                position.terms.iter().all(|&(factor, _)| (factor as usize).is_multiple_of(slab));
            let end = if is_aligned {
                (ahead as usize + 1).next_multiple_of(slab)
            } else {
                ahead as usize + slab
            };
            let least = (end as isize - behind) as usize;
            match self.overlap {
                Overlap::Sequential => least,
                Overlap::DoubleBuffered => least + step.max(slab),
                Overlap::Streamed => {
                    least + lag.max(step.max(slab) + in_flight(&self.model, writer))
                }
            }
        });
        let ring = ring.filter(|&ring| ring < extent);
        let sides = if self.overlap == Overlap::DoubleBuffered && ring.is_none() { 2 } else { 1 };
        dims.iter_mut().take(1).for_each(|held| *held = ring.unwrap_or(*held));
        let writes: Vec<_> = writer.lanes.iter().map(|lane| lane.index.clone()).collect();
        let copies = Banked::copies(&dims, ring.is_some(), &writes, &edge.reads);
        if step.is_none() && self.overlap != Overlap::Streamed || sides == 2 {
            return Buffer {
                copies,
                sides,
                position: origin,
                behind: 0,
                ahead: extent as isize,
                ring,
            };
        }
        Buffer { copies, sides, position, behind, ahead, ring }
    }

    /// The route lets the writer get `lag` indices of the first axis ahead, or else finish its job.
    fn route(&self, edge: &Edge, lag: Option<usize>, inputs: &[Chunks]) -> Route {
        let (array, End::Nest(reader)) = (&self.model.arrays[edge.array], edge.to) else {
            return Route::Stream { depth: 0, window: None };
        };
        let reader = &self.nests[reader];
        let writer = match edge.from {
            End::Nest(writer) => &self.nests[writer],
            End::Port(port) => {
                let window = window(array, inputs[port].lanes, &edge.reads, &reader.loops);
                return Route::Stream {
                    depth: 0,
                    window: Some(window.expect("a port feeds a window")),
                };
            }
        };
        let lanes = writer.lanes.len();
        match self
            .window(edge.array, lanes, &edge.reads, reader, writer.cycles())
            .filter(|_| writer.in_order)
        {
            // A lane's results come in a burst, which the FIFO evens out.
            Some(window) => Route::Stream {
                depth: lag
                    .map_or(usize::MAX, |lag| leading_chunks(array, lanes, lag).max(writer.slots()))
                    .min(chunk_count(array, lanes)),
                window: Some(window),
            },
            None => Route::Buffer(self.buffer(edge, writer, reader, lag)),
        }
    }
}

pub(super) fn connect(
    model: Model,
    nests: Vec<Nest>,
    overlap: Overlap,
    feed: &Feed,
    in_step: Vec<bool>,
) -> Plan {
    let reads: Vec<_> = nests.iter().map(|nest| reads_of(&model, nest)).collect();
    let mut writers = vec![None; model.arrays.len()];
    let mut network =
        Network { model, overlap, nests: Vec::new(), edges: Vec::new(), unblockable: Vec::new() };

    let shares = |input: usize| feed.in_turn[input] && !in_step[input];
    let mut inputs = Vec::new();
    for (input, writer) in writers.iter_mut().enumerate().take(in_step.len()) {
        let readers: Vec<_> = nests
            .iter()
            .zip(&reads)
            .filter_map(|(nest, reads)| Some((nest, reads.get(&input)?)))
            .collect();
        let others_wait = shares(input) && (input + 1..in_step.len()).any(shares);
        let (chunks, end) = network.add_input(input, &readers, others_wait, feed);
        inputs.push(chunks);
        *writer = Some(end);
    }
    for (nest, reads) in nests.into_iter().zip(reads) {
        let to = End::Nest(network.nests.len());
        for (array, reads) in reads {
            let from = writers[array].expect("an array is written before it is read");
            network.edges.push(Edge { array, from, to, reads });
        }
        nest.arrays.iter().for_each(|&array| writers[array] = Some(to));
        network.nests.push(nest);
    }
    let mut outputs = Vec::new();
    for number in 0..network.model.signature.outputs.len() {
        let array = network.model.output(number);
        let Some(End::Nest(writer)) = writers[array] else {
            unreachable!("a stage fills each output");
        };
        outputs.push(network.add_output(array, number, writer, feed));
    }

    let links = network.links(&inputs);
    let Network { model, nests, .. } = network;
    Plan { model, nests, links, overlap, feed: feed.clone(), inputs, outputs, in_step }
}
