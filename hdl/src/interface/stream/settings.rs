//! What a processor sets between jobs: the run-time length, and inputs held in registers.
//!
//! The host may write at any time. New jobs then wait until the old ones have ended, and the core
//! has been given a copy of the new values.

use super::Jobs;
use crate::{
    interface::{
        Fault, Progress, RegisterMap, Registers,
        walk::{Pieces, RunLength},
    },
    model::Signature,
    netlist::{Builder, Register, Signal, bits_for},
    rtl::{Core, Flow},
};

/// The idle cycles after a write at which the values are copied, and at which counters restart.
const COPY: u32 = Core::SETTLING;
const RELOAD: u32 = COPY + 1 + RunLength::DELAY;

/// The values that jobs use.
pub(super) struct Settings<'m> {
    pub length: Option<RunLength<'m>>,
    /// Whether the length that the host gave is out of range.
    pub refused: Signal<'m>,
    /// Whether these values are the host's latest.
    pub settled: Signal<'m>,
    /// The bits of each held input, with its position.
    held: Vec<(usize, Signal<'m>)>,
    /// The port, and the count of idle cycles since it was written.
    port: Option<(Registers<'m>, Register<'m>)>,
}

/// The length and the inputs that are not `streamed`, as arguments, if there are any.
pub(super) fn map(signature: &Signature, streamed: &[bool]) -> Option<RegisterMap> {
    let held = signature.inputs.iter().zip(streamed).filter(|(_, streamed)| !**streamed);
    let map = held.fold(RegisterMap::with_length_of(signature), |map, (input, _)| {
        map.argument(&input.name, 8 * input.greatest_bytes() as u32)
    });
    (!map.arguments.is_empty()).then_some(map)
}

impl<'m> Settings<'m> {
    pub fn new(m: &'m Builder, signature: &Signature, streamed: &[bool]) -> Self {
        let (refused, settled) = (m.bit(false), m.bit(true));
        let mut settings = Self { length: None, refused, settled, held: Vec::new(), port: None };
        let Some(map) = map(signature, streamed) else { return settings };
        let registers = Registers::new(m, &map);

        m.comment("After a write, jobs wait while the old ones end and the values are copied.");
        let calm = m.register("calm_cycles", bits_for(RELOAD as usize + 2)).reset_to(0);
        let copy = calm.get().equals(COPY).named("copy");
        settings.settled = calm.get().equals(RELOAD + 1).named("settled");
        if let Some(length) = &signature.length {
            let (given, in_range) = registers.length(length);
            let value = m.register("job_length", given.width()).reset_to(length.greatest as u128);
            value.set_when(copy, in_range.mux(given, length.least));
            settings.refused = (!in_range).sampled(copy).named("refused");
            let reload = calm.get().equals(RELOAD).named("reload");
            settings.length = Some(RunLength { value: value.get(), reload });
        }
        let held = (0..streamed.len()).filter(|&position| !streamed[position]);
        for (argument, position) in (signature.length.iter().count()..).zip(held) {
            let name = format!("{}_held", signature.inputs[position].name);
            settings.held.push((position, registers.argument(argument).sampled(copy).named(&name)));
        }
        Self { port: Some((registers, calm)), ..settings }
    }

    /// The chunks of each held input, once for every job that has begun, with its position.
    pub fn replay(&self, core: &Core, jobs: &mut Jobs<'m>) -> Vec<(usize, Flow<'m>)> {
        let replay = |&(position, bits): &(usize, Signal<'m>)| {
            let (m, array) = (jobs.m, &core.signature.inputs[position]);
            m.comment(&format!("`{}` is replayed for each job.", array.name));
            let pieces = Pieces::chunks(core.inputs[position], array);
            let (size, row) = (bits.width(), pieces.row.map_or(bits.width(), |row| 8 * row as u32));
            let mut chunks = Vec::new();
            let mut start = 0;
            while start < size {
                let end = size.min(start + 8 * pieces.bytes as u32).min((start / row + 1) * row);
                chunks.push(bits.bits(start..end).resize(8 * pieces.port as u32));
                start = end;
            }
            let name = |end: &str| format!("{}_{end}", array.name);
            let index = m.register(&name("index"), bits_for(chunks.len())).reset_to(0);
            let valid = m.wire(&name("wanted"), 1);
            let flow = Flow::new(&name("replay"), index.get().pick(&chunks), valid.get());
            let last = index.get().equals(chunks.len() - 1);
            index.count(flow.moves(), last);
            valid.set(jobs.follow(&array.name, flow.moves() & last)[1]);
            let flow = flow.staged(&name("chunk"));
            jobs.at_work.push(flow.valid);
            (position, flow)
        };
        self.held.iter().map(replay).collect()
    }

    /// Completes the port. `idle` is 1 while no job is under way.
    pub fn finish(self, idle: Signal<'m>) {
        let Some((registers, calm)) = self.port else { return };
        let idle = idle.named("idle");
        calm.set_when(idle & !self.settled, calm.get() + 1);
        calm.set_when(registers.arguments_change(), 0);
        let done = idle & (!idle).delay_cleared(1);
        let progress = Progress { idle, ready: registers.start(), done };
        registers.finish(progress, &[(Fault::Length, self.refused & !idle)]);
    }
}
