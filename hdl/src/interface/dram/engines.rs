//! The master ports that fetch an input and store an output.
//!
//! A burst begins only when it can run to its end without waiting for the core. So no port ever
//! holds up another behind a shared interconnect.

use super::bursts::Transfer;
use crate::{
    interface::{Fault, MasterPort, control::Job, gearbox::Regrouped},
    netlist::{Signal, bits_for},
    rtl::{Flow, fifo},
};

/// The cycles that a beat's place in the buffer is taken beyond the memory's latency.
const TURNAROUND: usize = 4;

impl<'m> Transfer<'_, 'm> {
    /// A count that starts at 0.
    fn balance(&self, role: &str, most: usize, up: Signal<'m>, down: Signal<'m>) -> Signal<'m> {
        let width = bits_for(most + 1);
        let count = self.builder().register(&self.net(role), width).reset_to(0);
        count.set(count.get() + up.resize(width) - down);
        count.get()
    }

    /// Adds the channels `ar` and `r`, with enough bursts in flight to hide the memory's latency,
    /// and gives the job its next input.
    pub(super) fn fetch(&self, job: &mut Job<'m>) {
        let (m, &MasterPort { bytes, burst, latency, .. }) = (self.builder(), self.master);
        m.comment(&format!(
            "`{}`: a burst is asked for once its buffer has room for it.",
            self.name
        ));
        let wanted = (latency + TURNAROUND).max(burst) + burst;
        let depth = wanted.min(self.most_beats).next_power_of_two().max(2);
        let has_room = m.wire(&self.net("has_room"), 1);
        let request = self.request("ar", has_room.get());

        let _ = m.input(&self.port("rid"), 1);
        let word = m.input(&self.port("rdata"), 8 * bytes as u32);
        let is_error = m.input(&self.port("rresp"), 2).top();
        let _ = m.input(&self.port("rlast"), 1);
        let arrives = m.input(&self.port("rvalid"), 1);
        m.output(&self.port("rready"), m.bit(true));
        job.report(Fault::Read, arrives & is_error);
        let ready = m.wire(&self.net("beat_ready"), 1);
        let asked = request.moves.mux(request.len.resize(bits_for(depth) + 1) + 1, 0);
        let buffer = fifo(&self.net("buffer"), depth, [asked, arrives], word, ready.get());
        let beats = Flow { data: buffer.data, valid: buffer.valid, ready };
        let holds_all = m.bit(self.most_beats <= depth);
        has_room.set(holds_all | buffer.booked.below((depth + 1).saturating_sub(burst)));

        let last = job.feed(beats).last;
        let _ = job.pending_until(self.name, beats.moves() & last);
    }

    /// Adds the channels `aw`, `w` and `b`. Addresses and data do not wait for each other.
    pub(super) fn store(&self, job: &mut Job<'m>, Regrouped { flow, walk, .. }: Regrouped<'m>) {
        let (m, &MasterPort { burst, .. }) = (self.builder(), self.master);
        m.comment(&format!("`{}`: a burst is written once all of it is buffered.", self.name));
        let depth = (2 * burst).max(8).min(self.most_beats.next_power_of_two()).max(2);
        let most_bursts = self.most_beats.div_ceil(burst) + 1;
        let pop = m.wire(&self.net("pop"), 1);
        let push = flow.moves().named(&self.net("push"));
        let place = m.register(&self.net("place"), burst.ilog2().max(1));
        place.set_when(push, place.get() + 1);
        place.set_when(job.accepted, self.first_beat);
        let closes = walk.last | self.within_burst(place.get()).equals(burst - 1);
        let closed = (push & closes).named(&self.net("burst_buffered"));
        let word = m.join([walk.masked(flow.data), m.join(walk.kept()), closes]);
        let buffer = fifo(&self.net("buffer"), depth, [push, push], word, pop.get());
        flow.ready.set(job.pending_until(self.name, push & walk.last) & buffer.has_room);

        let addressed = m.wire(&self.net("addressed"), 1);
        let unaddressed = self.balance("unaddressed", most_bursts, closed, addressed.get());
        addressed.set(self.request("aw", unaddressed.any()).moves);

        let (head, bits) = (buffer.data, flow.data.width());
        let unsent = self.balance("unsent", depth + 1, closed, pop.get() & head.top());
        let valid = buffer.valid & unsent.any();
        m.output(&self.port("wdata"), head.bits(0..bits));
        m.output(&self.port("wstrb"), head.bits(bits..bits + bits / 8));
        m.output(&self.port("wlast"), head.top());
        m.output(&self.port("wvalid"), valid);
        pop.set(valid & m.input(&self.port("wready"), 1));

        let _ = m.input(&self.port("bid"), 1);
        let is_error = m.input(&self.port("bresp"), 2).top();
        let answered = m.input(&self.port("bvalid"), 1);
        m.output(&self.port("bready"), m.bit(true));
        job.report(Fault::Write, answered & is_error);
        job.wait_while(self.balance("unanswered", most_bursts, closed, answered).any());
    }
}
