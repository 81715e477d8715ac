//! Cuts an array into bursts, and drives an AXI4 address channel with them.

use crate::{
    interface::{MasterPort, control::Job},
    model::Parameter,
    netlist::{Builder, Signal},
};

const INCREMENTING: u128 = 0b01;
const BUFFERABLE_AND_MODIFIABLE: u128 = 0b0011;

/// An array in memory, as its master sees it.
pub(super) struct Transfer<'a, 'm> {
    pub name: &'a str,
    pub master: &'a MasterPort,
    /// The beats at the greatest length.
    pub most_beats: usize,
    /// The first byte's address, counted in beats. It is taken at `accepted`.
    pub first_beat: Signal<'m>,
    /// One less than the number of beats. It is taken at `launch`.
    last_beat: Signal<'m>,
    accepted: Signal<'m>,
    launch: Signal<'m>,
}

/// The burst that is next to be asked for.
pub(super) struct Request<'m> {
    /// The address channel takes it.
    pub moves: Signal<'m>,
    /// One less than its beats.
    pub len: Signal<'m>,
}

impl<'a, 'm> Transfer<'a, 'm> {
    pub fn new(
        job: &Job<'m>,
        array: &'a Parameter,
        master: &'a MasterPort,
        address: Signal<'m>,
    ) -> Self {
        let size = job.size_of(array);
        Self {
            name: &array.name,
            master,
            most_beats: size.greatest.div_ceil(master.bytes),
            first_beat: address.bits(master.bytes.ilog2()..address.width()),
            last_beat: size.last_word(master.bytes),
            accepted: job.accepted,
            launch: job.launch,
        }
    }

    pub fn builder(&self) -> &'m Builder {
        self.launch.builder()
    }

    /// The name of a signal of the master.
    pub fn port(&self, signal: &str) -> String {
        format!("{}_{signal}", self.master.prefix)
    }

    /// The name of a net that belongs to the array.
    pub fn net(&self, role: &str) -> String {
        format!("{}_{role}", self.name)
    }

    /// A count of beats, modulo a whole burst.
    pub fn within_burst(&self, beats: Signal<'m>) -> Signal<'m> {
        (beats & (self.master.burst - 1)).resize(self.master.burst.ilog2().max(1))
    }

    /// Drives the channel `ar` or `aw`. `allowed` must not fall until a request has moved.
    ///
    /// Bursts end at multiples of a whole one, so none crosses a 4 KiB boundary.
    pub fn request(&self, channel: &str, allowed: Signal<'m>) -> Request<'m> {
        let (m, low) = (self.builder(), self.master.burst.ilog2());
        let port = |signal: &str| self.port(&format!("{channel}{signal}"));
        let asking = m.flag(&self.net("asking"));
        let next = m.register(&self.net("next_beat"), self.first_beat.width());
        let end_width = (self.most_beats + self.master.burst).ilog2() + 1;
        let bursts_after = m.register(&self.net("bursts_after"), end_width - low);

        let skipped = self.within_burst(next.get());
        let end = (self.last_beat.resize(end_width) + skipped).named(&self.net("end"));
        let tail = self.within_burst(end).sampled(self.launch).named(&self.net("tail"));
        let is_last = bursts_after.get().equals(0).named(&self.net("last_burst"));
        let len = (is_last.mux(tail, self.master.burst - 1) - skipped).named(&self.net("len"));
        let valid = asking.get() & allowed;

        let beat_bytes = self.master.bytes.ilog2();
        m.output(&port("id"), m.bit(false));
        m.output(&port("addr"), next.get().scaled(beat_bytes));
        m.output(&port("len"), len.resize(8));
        m.output(&port("size"), m.constant(beat_bytes.into(), 3));
        m.output(&port("burst"), m.constant(INCREMENTING, 2));
        m.output(&port("cache"), m.constant(BUFFERABLE_AND_MODIFIABLE, 4));
        m.output(&port("prot"), m.constant(0, 3));
        m.output(&port("valid"), valid);
        let moves = (valid & m.input(&port("ready"), 1)).named(&self.net("asked"));

        next.set_when(moves, (next.get().bits(low..next.get().width()) + 1).scaled(low));
        next.set_when(self.accepted, self.first_beat);
        bursts_after.set_when(moves, bursts_after.get() - 1);
        bursts_after.set_when(self.launch, end.bits(low..end_width));
        asking.set_between(self.launch, moves & is_last);
        Request { moves, len }
    }
}
