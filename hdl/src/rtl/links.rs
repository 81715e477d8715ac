//! The writer's end of a link: a queue of chunks, or banked memories.

use super::{
    Flow,
    banks::Banks,
    buffer::Turns,
    datapath::Datapath,
    fifo::fifo,
    pipeline::{GATE, Timed},
};
use crate::{
    model::{Array, Index, Range},
    netlist::Signal,
    schedule::{Buffer, End, Link, Plan, Route},
};

/// A link, once its writer is built.
pub(super) enum Channel<'m, 'p> {
    /// Chunks, and whether the one on offer is the job's last.
    Stream(Flow<'m>, Signal<'m>),
    Buffer(Turns<'m, 'p>, Vec<Banks<'m, 'p>>),
}

/// What a link's writer and its reader need of it.
pub(super) struct Written<'m, 'p> {
    pub channel: Channel<'m, 'p>,
    pub has_room: Signal<'m>,
    /// The cycle in which the elements enter it.
    pub cycle: u32,
}

/// A nest's results on their way into a link.
struct Writer<'a, 'm, 'p> {
    path: &'a mut Datapath<'m, 'p>,
    name: String,
    /// Each lane's.
    elements: &'a [Timed<'m>],
    /// Whether the point that starts now completes them.
    stores: Signal<'m>,
}

pub(super) fn write<'m, 'p>(
    path: &mut Datapath<'m, 'p>,
    plan: &Plan,
    link: &'p Link,
    elements: &[Timed<'m>],
) -> Written<'m, 'p> {
    let (array, nest) = (&plan.model.arrays[link.array], path.nest);
    let (owner, reader) = match link.to {
        End::Nest(reader) => ("", &*plan.nests[reader].name),
        End::Port(_) => ("its ", "port"),
    };
    path.m.comment(&format!("{} on its way to {owner}{reader}.", array.name));
    let stores = if nest.scans { path.fire } else { path.ends(&nest.loops[nest.carry.clone()]) };
    let writer = Writer { path, name: format!("{}_to_{reader}", array.name), elements, stores };
    match &link.route {
        Route::Buffer(buffer) => writer.buffer(array, buffer),
        Route::Stream { depth, .. } => writer.stream(&plan.model.ranges_over(link.array), *depth),
    }
}

impl<'m, 'p> Writer<'_, 'm, 'p> {
    fn buffer(self, array: &Array, buffer: &'p Buffer) -> Written<'m, 'p> {
        let Self { path, name, elements, stores } = self;
        let (m, nest, width) = (path.m, path.nest, elements[0].signal.width());
        let mut is_inside = |index: &[Index]| {
            let test =
                |(at, &extent): (&Index, _)| path.is_negative(&(at.clone() + -(extent as isize)));
            let tests: Vec<_> = index.iter().zip(&array.dims).map(test).collect();
            path.cuts.combine(&tests, GATE, |tests| m.all(tests.iter().copied()))
        };
        let enables: Vec<_> = nest.lanes.iter().map(|lane| is_inside(&lane.index)).collect();
        let extent = array.dims.first().unwrap_or(&1).next_multiple_of(nest.slab);
        let turns = Turns::new(m, &name, buffer, extent);
        let banks = |plan| Banks::new(m, &name, width, plan, turns.sides());
        let mut copies: Vec<_> = buffer.copies.iter().map(banks).collect();
        let cycles = copies.iter_mut().map(|banks| banks.write(path, &enables, elements, stores));
        let cycle = cycles.max().unwrap_or(0);
        Written {
            has_room: turns.write(path, cycle),
            channel: Channel::Buffer(turns, copies),
            cycle,
        }
    }

    fn stream(self, axes: &[Range], depth: usize) -> Written<'m, 'p> {
        let Self { path, name, elements, stores } = self;
        let (m, lanes) = (path.m, &path.nest.lanes);
        // Negative while the first lane, moved on by `more` along an axis, is inside that axis.
        let beyond = |axis: usize, more: usize| {
            axes[axis].beyond(lanes[0].index[axis].clone() + more as isize)
        };
        let is_inside =
            m.all((0..axes.len()).map(|axis| path.now(Datapath::is_negative, &beyond(axis, 0))));
        let step = |axis: usize| if axis + 1 == axes.len() { lanes.len() } else { 1 };
        let goes_on: Vec<_> =
            (0..axes.len()).map(|axis| path.is_negative(&beyond(axis, step(axis)))).collect();
        let last = path.cuts.combine(&goes_on, GATE, |goes_on| !m.any(goes_on.iter().copied()));
        let Timed { signal: word, cycle, .. } =
            path.cuts
                .combine(&[elements, &[last]].concat(), GATE, |all| m.join(all.iter().copied()));
        let (book, ready) = (stores & is_inside, m.wire(&format!("{name}_ready"), 1));
        let depth = depth + cycle as usize + 3;
        let queue = fifo(&name, depth, [book, book.delay_cleared(cycle)], word, ready.get());
        let chunks = Flow { data: queue.data.bits(0..word.width() - 1), valid: queue.valid, ready };
        Written {
            channel: Channel::Stream(chunks, queue.data.top()),
            has_room: queue.has_room,
            cycle,
        }
    }
}
