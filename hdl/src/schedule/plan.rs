//! A scheduled design as plain data: loop nests, and the links between them.

use std::ops::Range as Span;

use super::{Banked, Overlap};
use crate::model::{Array, ArrayId, Atom, Index, Loop, Model, NodeId, Range, Signature, steps};

/// What an interface can deliver. Default schedules keep up with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feed {
    /// The bits of one array that can move in a cycle.
    pub bits: u32,
    /// In place of that, the elements that can, if their size does not matter.
    pub elements: Option<usize>,
    /// For each input, whether it may have to wait its turn: those that may, and are not consumed
    /// in step, arrive one after another in the order declared. No other input waits for another.
    pub in_turn: Vec<bool>,
}

/// How one array passes through a core's port: row-major, in chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chunks {
    /// The elements in a chunk. The first is in the lowest bits, laid out as in
    /// [`Data::bytes`](crate::Data::bytes).
    pub lanes: usize,
    /// If this is `Some`, each row of so many elements starts a new chunk, and `lanes` does not
    /// divide it. The spare lanes of a row's or the array's last chunk hold anything.
    pub ragged_row: Option<usize>,
}

/// Nests that run side by side, each as far as its links let it.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The design in the circuit's order of summation. Its graph holds the lanes' values too.
    pub model: Model,
    /// Writers come before their readers.
    pub nests: Vec<Nest>,
    /// One for each array and each reader of it. Constants need none.
    pub links: Vec<Link>,
    /// How loading, computing and storing take turns.
    pub overlap: Overlap,
    /// What it was scheduled for.
    pub feed: Feed,
    /// How each input arrives.
    pub inputs: Vec<Chunks>,
    /// How each output leaves.
    pub outputs: Vec<Chunks>,
    /// For each input, whether it is consumed in step with another.
    pub in_step: Vec<bool>,
}

/// A pipeline that starts one point of its loops in each cycle.
#[derive(Clone, Debug, Default)]
pub struct Nest {
    /// An identifier.
    pub name: String,
    /// The loops that run in sequence, outermost first. Each has two steps or more.
    pub loops: Vec<Range>,
    /// The loops along which totals are carried. Those after them walk over *slots*: results that
    /// each lane takes in turn.
    pub carry: Span<usize>,
    /// Whether it is a scan, which stores every running total. A reduction stores the last.
    pub scans: bool,
    /// The idle cycles after each round of the slots, while the first total is still on its way.
    pub pause: u32,
    /// How many of the loops walk over the tiles that the user chose.
    pub tile_loops: usize,
    /// The arrays that it fills.
    pub arrays: Vec<ArrayId>,
    /// What is computed side by side.
    pub lanes: Vec<Lane>,
    /// Whether the lanes are neighbours in a row, and come in row-major order.
    pub in_order: bool,
    /// The indices of the first axis that one step of the outermost loop completes.
    pub slab: usize,
}

/// One of the results that a nest computes side by side.
#[derive(Clone, Debug)]
pub struct Lane {
    /// Where it is stored. Nothing is, where this is beyond the array.
    pub index: Vec<Index>,
    /// For each of the nest's arrays, the parts of the element.
    pub values: Vec<Vec<NodeId>>,
}

/// An end of a [`Link`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The core's input or output of this number.
    Port(usize),
    /// The nest of this number.
    Nest(usize),
}

/// How an array gets from its writer to one reader.
#[derive(Clone, Debug)]
pub struct Link {
    /// The array.
    pub array: ArrayId,
    /// The writer.
    pub from: End,
    /// The reader.
    pub to: End,
    /// What lies between them.
    pub route: Route,
}

/// What lies between the ends of a link.
#[derive(Clone, Debug)]
pub enum Route {
    /// Chunks in row-major order. A nest writes them into a FIFO.
    Stream {
        /// The chunks that the FIFO must hold, beyond those that cover the writer's latency.
        depth: usize,
        /// How a nest reads them. A port takes them as they come.
        window: Option<Window>,
    },
    /// Memories.
    Buffer(Buffer),
}

/// A shift register of chunks, with taps.
#[derive(Clone, Debug)]
pub struct Window {
    /// The elements in a chunk.
    pub lanes: usize,
    /// For each axis but the first, the chunks or rows that the array has, and how many are
    /// shifted in: a result that is wider than the array needs filler.
    pub pitches: Vec<(usize, usize)>,
    /// How many chunks have been shifted in when the reader starts a point. It never falls.
    pub needed: Index,
    /// For each index that is read, the age of its chunk and its lane in that.
    pub taps: Vec<(Vec<Index>, usize, usize)>,
}

/// An array, or the part of it that is still needed, in banked memories.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// Reads that do not move together each have a copy.
    pub copies: Vec<Banked>,
    /// 2 if the next job's array is written while this one's is read.
    pub sides: usize,
    /// The reader's position along the first axis. It never falls.
    pub position: Index,
    /// The first index that a point reads is no further back than this from that position.
    pub behind: isize,
    /// The reader waits until the indices up to its position plus this are written, or all are.
    pub ahead: isize,
    /// If it is a ring, how many indices of the first axis it holds.
    pub ring: Option<usize>,
}

impl Feed {
    /// For inputs of which none waits for another.
    pub fn side_by_side(signature: &Signature, bits: u32) -> Self {
        Self { bits, elements: None, in_turn: vec![false; signature.inputs.len()] }
    }

    /// The elements of `array` that can move in a cycle.
    pub fn per_beat(&self, array: &Array) -> usize {
        self.elements.unwrap_or((self.bits as usize / (8 * array.element_bytes())).max(1))
    }
}

impl Plan {
    /// Whether nothing can hold a nest up once it has begun a tile's totals.
    pub fn is_unbroken(&self, number: usize) -> bool {
        let nest = &self.nests[number];
        let stands = |index: &Index| {
            nest.loops[nest.carry.start..]
                .iter()
                .all(|range| !index.leaves().contains(&&Atom::Loop(range.var)))
        };
        nest.pause == 0
            && self.links.iter().all(|link| match &link.route {
                Route::Stream { .. } if link.from == End::Nest(number) => false,
                _ if link.to != End::Nest(number) => true,
                Route::Stream { window, .. } => {
                    window.as_ref().is_none_or(|window| stands(&window.needed))
                }
                Route::Buffer(buffer) => stands(&buffer.position),
            })
    }
}

impl Window {
    /// Taps this far apart have a memory between them, and nearer ones registers.
    pub const SHORTEST_LINE: usize = 16;
}

impl Nest {
    /// A nest that only counts the chunks of an array.
    pub(crate) fn walking(model: &Model, array: ArrayId, lanes: usize) -> Self {
        let mut loops = model.ranges_over(array);
        if let Some(row) = loops.last_mut() {
            let var = Loop { extent: row.var.extent.div_ceil(lanes), ..row.var };
            *row = Range {
                var,
                stop: row.stop.as_ref().map(|_| row.beyond(Index::from(var) * lanes as isize)),
            };
        }
        loops.retain(|range| range.var.extent > 1);
        Self { name: format!("{}_in", model.arrays[array].name), loops, ..Self::default() }
    }

    /// The results that each lane takes in turn.
    pub fn slots(&self) -> usize {
        steps(&self.loops[self.carry.end..])
    }

    /// The values that the lanes store.
    pub fn roots(&self) -> Vec<NodeId> {
        self.lanes.iter().flat_map(|lane| lane.values.concat()).collect()
    }

    /// Its cycles at the greatest length, if no loop ends early and nothing stalls it.
    pub fn cycles(&self) -> u64 {
        let rounds = self.loops[..self.carry.end].iter().map(|range| range.var.extent as u64);
        rounds.fold(self.slots() as u64 + u64::from(self.pause), u64::saturating_mul)
    }
}
