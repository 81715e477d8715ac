//! Keeps a buffer's reader behind its writer, and its writer off what is still to be read.

use super::datapath::Datapath;
use crate::{
    netlist::{Builder, Register, Signal, Wire, bits_for},
    schedule::Buffer,
};

/// What one end of a buffer has done with a job.
struct Progress<'m> {
    /// For each side: whether it has started its last point, and so must wait.
    started_all: Vec<Register<'m>>,
    /// For each side: whether that point has passed the memories.
    finished: Vec<Register<'m>>,
    side: Register<'m>,
}

pub(super) struct Turns<'m, 'p> {
    plan: &'p Buffer,
    name: String,
    writer: Progress<'m>,
    reader: Progress<'m>,
    /// The indices of the first axis that are written.
    written: Register<'m>,
    /// The reader's position when it started the point that is reading the memories now.
    released: Wire<'m>,
}

impl<'m> Progress<'m> {
    fn new(m: &'m Builder, name: &str, sides: usize) -> Self {
        let flags = |what: &str| (0..sides).map(|_| m.flag(&format!("{name}_{what}"))).collect();
        Self {
            started_all: flags("issued"),
            finished: flags("done"),
            side: m.flag(&format!("{name}_side")),
        }
    }

    /// The flag of the side that this end is at.
    fn here(&self, flags: &[Register<'m>]) -> Signal<'m> {
        self.side.get().pick(&flags.iter().map(|flag| flag.get()).collect::<Vec<_>>())
    }

    /// Follows a nest that reaches the memories in this cycle of its pipeline.
    fn follow(&self, path: &Datapath<'m, '_>, cycle: u32, clears: &[Signal<'m>]) {
        let (ends, side) = (path.ends(&path.nest.loops), self.side.get());
        self.side.set_when(ends, !side);
        for (number, &clear) in clears.iter().enumerate() {
            let ends = if clears.len() == 1 { ends } else { ends & side.equals(number) };
            for (flag, set) in [
                (self.started_all[number], ends),
                (self.finished[number], ends.delay_cleared(cycle)),
            ] {
                flag.set((flag.get() & !clear) | set);
            }
        }
    }
}

impl<'m, 'p> Turns<'m, 'p> {
    /// `extent` bounds the array's first axis, rounded up to the writer's slabs.
    pub fn new(m: &'m Builder, name: &str, plan: &'p Buffer, extent: usize) -> Self {
        Self {
            plan,
            name: name.into(),
            writer: Progress::new(m, &format!("{name}_write"), plan.sides),
            reader: Progress::new(m, &format!("{name}_read"), plan.sides),
            written: m.register(&format!("{name}_written"), bits_for(extent + 1)).reset_to(0),
            released: m
                .wire(&format!("{name}_released"), bits_for(plan.position.range().1 as usize + 1)),
        }
    }

    /// The sides that the writer and the reader are at, if there are two.
    pub fn sides(&self) -> Option<[Signal<'m>; 2]> {
        (self.plan.sides == 2).then(|| [self.writer.side.get(), self.reader.side.get()])
    }

    /// For each side, whether both ends have finished with it.
    fn clears(&self) -> Vec<Signal<'m>> {
        let both = self.writer.finished.iter().zip(&self.reader.finished);
        both.map(|(written, read)| {
            (written.get() & read.get()).named(&format!("{}_clear", self.name))
        })
        .collect()
    }

    /// Connects the writer, which stores in this cycle. Returns whether it may start a point.
    pub fn write(&self, path: &mut Datapath<'m, '_>, cycle: u32) -> Signal<'m> {
        let (nest, clears) = (path.nest, self.clears());
        self.writer.follow(path, cycle, &clears);
        let has_slabs = path.model.arrays[nest.arrays[0]]
            .dims
            .first()
            .is_some_and(|&extent| extent > nest.slab);
        let (outermost, inner) = nest.loops.split_at(usize::from(has_slabs));
        self.written
            .set_when(path.ends(inner).delay_cleared(cycle), self.written.get() + nest.slab);
        self.written.set_when(clears[0], 0);

        let has_room = self.plan.ring.map_or(path.m.bit(true), |ring| {
            let start = outermost
                .first()
                .map(|range| range.index() * nest.slab as isize)
                .unwrap_or_default();
            let excess = start + (nest.slab as isize - ring as isize - self.plan.behind);
            self.released.get().at_least(path.now(Datapath::index, &excess))
                | self.reader.finished[0].get()
        });
        has_room & !self.writer.here(&self.writer.started_all)
    }

    /// Connects the reader, once its pipeline is built. Returns whether it may start a point.
    pub fn read(&self, path: &mut Datapath<'m, '_>) -> Signal<'m> {
        self.reader.follow(path, path.last_read, &self.clears());
        let position = path.now(Datapath::index, &self.plan.position);
        self.released.set(position.delay_cleared(path.last_read + 1));
        let mut has_data = self.reader.here(&self.writer.finished);
        if !self.plan.position.terms.is_empty() {
            let newest = path.now(Datapath::index, &(self.plan.position.clone() + self.plan.ahead));
            has_data = has_data | newest.below(self.written.get());
        }
        has_data & !self.reader.here(&self.reader.started_all)
    }
}
