//! Runs one job of a core for each start from the registers.

use super::{Fault, Progress, RegisterMap, Registers};
use crate::{
    interface::{
        gearbox::{Regrouped, to_chunks, to_words},
        walk::{RunLength, Size, Walk},
    },
    model::{Parameter, Signature},
    netlist::{Register, Signal},
    rtl::{Core, Flow},
};

/// The job in hand, and the gearboxes between a core and whatever holds its arrays.
pub(crate) struct Job<'m> {
    /// A pulse: a job that will run takes its arguments now.
    pub accepted: Signal<'m>,
    /// A later pulse, at which the arrays' sizes are known and after which they may move.
    pub launch: Signal<'m>,
    core: &'m Core,
    length: Option<RunLength<'m>>,
    asked: Signal<'m>,
    busy: Register<'m>,
    chunks: Vec<Flow<'m>>,
    at_work: Vec<Signal<'m>>,
    faults: Vec<(Fault, Signal<'m>)>,
}

impl RegisterMap {
    /// A map whose first argument is the design's run-time length, if it has one.
    pub(crate) fn with_length_of(signature: &Signature) -> Self {
        signature.length.iter().fold(Self::default(), |map, length| map.argument(&length.name, 32))
    }
}

impl<'m> Job<'m> {
    /// `registers` come from [`RegisterMap::with_length_of`]. A job that starts with a length out
    /// of range, or while one of `refusals` is 1, reports that and ends at once.
    pub fn new(
        core: &'m Core,
        registers: &Registers<'m>,
        refusals: &[(Fault, Signal<'m>)],
    ) -> Self {
        let m = registers.start().builder();
        m.comment("One job runs at a time. One with a bad argument is done at once.");
        let busy = m.flag("busy");
        let asked = (registers.start() & !busy.get()).named("asked");
        let mut faults = refusals.to_vec();
        let length = core.signature.length.as_ref().map(|length| {
            let (low, in_range) = registers.length(length);
            faults.push((Fault::Length, !in_range.named("in_range")));
            (low, m.register("job_length", low.width()).reset_to(length.greatest as u128))
        });
        let accepted = (asked & !m.any(faults.iter().map(|fault| fault.1))).named("accepted");
        faults.iter_mut().for_each(|(_, condition)| *condition = asked & *condition);
        let launch = accepted.delay_cleared(1 + RunLength::DELAY).named("launch");
        let length = length.map(|(given, held)| {
            held.set_when(accepted, given);
            RunLength { value: held.get(), reload: launch }
        });
        let (chunks, at_work) = Default::default();
        Self { accepted, launch, core, length, asked, busy, chunks, at_work, faults }
    }

    pub fn size_of(&self, array: &Parameter) -> Size<'m> {
        Size::of(self.launch.builder(), array, self.length)
    }

    /// A bit that is 1 from the cycle after the launch until `end`. The job waits for it to fall.
    pub fn pending_until(&mut self, name: &str, end: Signal<'m>) -> Signal<'m> {
        let pending = end.builder().flag(&format!("{name}_pending"));
        pending.set_between(self.launch, end);
        self.wait_while(pending.get());
        pending.get()
    }

    pub fn wait_while(&mut self, condition: Signal<'m>) {
        self.at_work.push(condition);
    }

    pub fn report(&mut self, fault: Fault, pulse: Signal<'m>) {
        self.faults.push((fault, pulse));
    }

    /// Gives the core its next input, from `words`, and returns where those are in the array.
    pub fn feed(&mut self, words: Flow<'m>) -> Walk<'m> {
        let (chunks, walk) = to_chunks(self.core, self.chunks.len(), words, self.length, "words");
        self.wait_while(!chunks.empty);
        self.chunks.push(chunks.flow);
        walk
    }

    /// Places the core, once it has every input, and returns its outputs in words of `bytes`.
    /// They must move only while pending, since a core may offer a word before its job begins.
    pub fn results(&self, bytes: usize) -> Vec<Regrouped<'m>> {
        let (m, core) = (self.launch.builder(), self.core);
        let flows = core.place(m, &self.chunks, self.length.map(|length| length.value));
        let words = |(number, chunks): (usize, _)| {
            m.comment(&format!("Packs `{}` into words.", core.signature.outputs[number].name));
            to_words(core, number, chunks, self.length, "result", bytes)
        };
        flows.into_iter().enumerate().map(words).collect()
    }

    /// Ends each job when nothing is at work, and completes `registers`.
    pub fn finish(self, registers: Registers<'m>) {
        let m = self.launch.builder();
        m.comment("A job ends when every array has moved.");
        let launched = m.flag("launched");
        let at_work = m.any(self.at_work).named("at_work");
        launched.set(self.launch | (launched.get() & at_work));
        let settling = if self.length.is_some() { Core::SETTLING } else { 0 };
        let ended = (launched.get() & !at_work).delay_cleared(settling).named("ended");
        self.busy.set_between(self.accepted, ended);
        let done = (ended | (self.asked & !self.accepted)).named("done");
        let idle = !self.busy.get() & !registers.start();
        registers.finish(Progress { idle, ready: self.asked, done }, &self.faults);
    }
}
