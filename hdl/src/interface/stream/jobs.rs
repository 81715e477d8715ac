//! Counts the jobs under way, and remembers which had a packet of the wrong length.

use crate::{
    interface::StreamPort,
    netlist::{Builder, Ram, Register, Signal, Wire, bits_for},
    rtl::Core,
};

/// The most jobs under way at once.
const DEEPEST: u64 = 256;

/// Each stream counts its own packets, and is compared with the jobs that any stream has begun.
pub(super) struct Jobs<'m> {
    pub m: &'m Builder,
    depth: usize,
    begun: Register<'m>,
    may_begin: Wire<'m>,
    /// For each input stream, when it begins a job.
    beginnings: Vec<Signal<'m>>,
    /// For each input stream, the packets that it has judged, and whether each was faulty.
    verdicts: Vec<(Signal<'m>, Ram<'m>)>,
    /// What must be 1 for another job to begin.
    room: Vec<Signal<'m>>,
    /// What is 1 while some job is under way.
    pub at_work: Vec<Signal<'m>>,
}

impl<'m> Jobs<'m> {
    pub fn new(m: &'m Builder, core: &Core, streams: &[StreamPort]) -> Self {
        let signature = &core.signature;
        let least = signature.length.as_ref().map_or(0, |length| length.least);
        let arrays = signature.inputs.iter().chain(&signature.outputs);
        let beats = arrays.map(|array| array.bytes_at(least).div_ceil(streams[0].bytes)).max();
        // Enough that the shortest jobs follow each other through the whole pipeline with no gap.
        let depth = (core.cycle_limit + 8) / beats.unwrap_or(1) as u64 + 2;
        let depth = depth.next_power_of_two().min(DEEPEST) as usize;
        m.comment("Jobs are counted as they begin, and by each stream as its packets end.");
        Self {
            m,
            depth,
            begun: m.register("jobs_begun", bits_for(depth) + 1).reset_to(0),
            may_begin: m.wire("may_begin", 1),
            beginnings: Vec::new(),
            verdicts: Vec::new(),
            room: Vec::new(),
            at_work: Vec::new(),
        }
    }

    /// Counts the cycles in which `ends` is 1. Also returns whether more jobs than that have begun.
    pub fn follow(&mut self, name: &str, ends: Signal<'m>) -> [Signal<'m>; 2] {
        let count = self.m.register(&format!("{name}_jobs"), self.begun.get().width()).reset_to(0);
        count.set_when(ends, count.get() + 1);
        let behind = (!count.get().equals(self.begun.get())).named(&format!("{name}_behind"));
        self.at_work.push(behind);
        [count.get(), behind]
    }

    /// Adds an input stream, and returns whether it may take a beat. `faulty` counts when it `ends`
    /// a packet.
    pub fn add_input(&mut self, name: &str, [step, ends, faulty]: [Signal<'m>; 3]) -> Signal<'m> {
        let [count, behind] = self.follow(name, ends);
        let faults = self.m.ram(&format!("{name}_faults"), 1, self.depth);
        faults.write(ends, count, faulty);
        self.verdicts.push((count, faults));
        self.beginnings.push(step & !behind);
        behind | self.may_begin.get()
    }

    /// Adds an output stream, after all inputs. Returns whether its job has begun, whether all that
    /// job's packets have been judged, and if so whether one was faulty.
    pub fn add_output(&mut self, name: &str, ends: Signal<'m>) -> [Signal<'m>; 3] {
        let [count, behind] = self.follow(name, ends);
        self.room.push(!(count ^ self.depth).equals(self.begun.get()));
        let judged = self.m.all(self.verdicts.iter().map(|(judged, _)| !judged.equals(count)));
        let faulty = self.m.any(self.verdicts.iter().map(|(_, faults)| faults.read(count)));
        [behind, judged.named(&format!("{name}_judged")), faulty.named(&format!("{name}_faulty"))]
    }

    /// Lets jobs begin while `open` is 1, and returns whether none is under way.
    pub fn finish(self, open: Signal<'m>) -> Signal<'m> {
        self.m.comment("A job may begin while there is room for its verdict.");
        self.begun.set_when(self.m.any(self.beginnings), self.begun.get() + 1);
        self.may_begin.set(open & self.m.all(self.room));
        !self.m.any(self.at_work)
    }
}
