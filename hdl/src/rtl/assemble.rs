//! Puts a plan's nests, links and ports together.

use super::{
    Core, Flow,
    datapath::Datapath,
    links::{self, Channel, Written},
    window,
};
use crate::{
    model::Array,
    netlist::{Builder, Signal, bits_for},
    schedule::{End, Link, Nest, Plan, Route},
};

struct Assembly<'m, 'p> {
    m: &'m Builder,
    plan: &'p Plan,
    length: Option<Signal<'m>>,
    channels: Vec<Option<Channel<'m, 'p>>>,
    /// With a run-time length: whether the job ends in this cycle, and whether each nest is done.
    job: Option<(Signal<'m>, Vec<Signal<'m>>)>,
    latencies: Vec<u32>,
}

/// A chunk with each part of its elements padded to whole bytes, or with that padding removed.
fn repacked<'m>(chunk: Signal<'m>, array: &Array, to_bytes: bool) -> Signal<'m> {
    let (bits, stored) = (array.parts[0].bits(), array.parts[0].bits().next_multiple_of(8));
    let (from, to) = if to_bytes { (bits, stored) } else { (stored, bits) };
    chunk.builder().join(chunk.split(from).into_iter().map(|part| part.resize(to)))
}

/// The circuit of a plan.
pub fn build(plan: &Plan) -> Core {
    let signature = plan.model.signature.clone();
    let m = Builder::new("core", "The loop nests, and the memories and queues between them.");
    let length =
        signature.length.as_ref().map(|length| m.input("length", bits_for(length.greatest + 1)));
    let job_ends = m.wire("job_ends", 1);
    let mut assembly = Assembly {
        m: &m,
        plan,
        length,
        channels: plan.links.iter().map(|_| None).collect(),
        job: length.map(|_| (job_ends.get(), Vec::new())),
        latencies: Vec::new(),
    };
    (0..signature.inputs.len()).for_each(|input| assembly.input(input));
    (0..plan.nests.len()).for_each(|nest| assembly.nest(nest));
    job_ends.set(assembly.outputs());

    let latencies = assembly.latencies;
    // Even with every nest run alone, and a round trip for each point.
    let alone =
        |(nest, &latency): (&Nest, &u32)| nest.cycles().saturating_mul(u64::from(latency) + 8);
    let elements = plan.model.arrays.iter().map(|array| 4 * array.size() as u64);
    let cycle_limit = plan
        .nests
        .iter()
        .zip(&latencies)
        .map(alone)
        .chain(elements)
        .fold(1000, u64::saturating_add);
    let (inputs, outputs, in_step) =
        (plan.inputs.clone(), plan.outputs.clone(), plan.in_step.clone());
    drop(assembly.channels);
    Core { module: m.finish(), signature, inputs, outputs, in_step, cycle_limit, latencies }
}

impl<'m, 'p> Assembly<'m, 'p> {
    fn links(&self, is_it: impl Fn(&Link) -> bool) -> Vec<(usize, &'p Link)> {
        self.plan.links.iter().enumerate().filter(|(_, link)| is_it(link)).collect()
    }

    fn input(&mut self, number: usize) {
        let (m, model) = (self.m, &self.plan.model);
        let (array, lanes) = (&model.arrays[number], self.plan.inputs[number].lanes);
        let bits = 8 * array.element_bytes() as u32;
        let data =
            repacked(m.input(&format!("in{number}_data"), bits * lanes as u32), array, false);
        let valid = m.input(&format!("in{number}_valid"), 1);
        let Some(&(link, _)) = self.links(|link| link.from == End::Port(number)).first() else {
            return m.output(&format!("in{number}_ready"), m.bit(true));
        };
        m.comment(&format!("Counts the chunks of {}, to know its last.", array.name));
        let ready = m.wire(&format!("{}_taken", array.name), 1);
        m.output(&format!("in{number}_ready"), ready.get());
        let walk = Nest::walking(model, number, lanes);
        let last = Datapath::new(model, &walk, valid & ready.get(), self.length)
            .counters
            .are_last(&walk.loops);
        self.channels[link] = Some(Channel::Stream(Flow { valid, data, ready }, last));
    }

    fn nest(&mut self, number: usize) {
        let (m, nest) = (self.m, &self.plan.nests[number]);
        let extents: Vec<_> = nest.loops.iter().map(|range| range.var.extent).collect();
        m.comment(&format!(
            "Nest {}: loops of {extents:?} steps, on {} lanes.",
            nest.name,
            nest.lanes.len()
        ));
        let fire = m.wire(&format!("{}_fire", nest.name), 1);
        let mut path = Datapath::new(&self.plan.model, nest, fire.get(), self.length);
        path.is_unbroken = self.plan.is_unbroken(number);
        let (mut conditions, mut buffers) = (self.pacing(&path), Vec::new());
        for (position, link) in self.links(|link| link.to == End::Nest(number)) {
            match (self.channels[position].take(), &link.route) {
                (Some(Channel::Stream(source, last)), Route::Stream { window: Some(plan), .. }) => {
                    m.comment(&format!(
                        "Its window on {}.",
                        self.plan.model.arrays[link.array].name
                    ));
                    conditions.push(window::read(&mut path, link.array, plan, source, last));
                }
                (Some(Channel::Buffer(turns, copies)), _) => {
                    path.banks.extend(copies.into_iter().map(|banks| (link.array, banks)));
                    buffers.push(turns);
                }
                _ => unreachable!("a writer is built before its readers"),
            }
        }

        let mut elements = vec![Vec::new(); nest.arrays.len()];
        for (position, lane) in nest.lanes.iter().enumerate() {
            m.comment(&format!("Lane {position} of {}.", nest.name));
            if nest.scans {
                path.scan(&lane.values[0]);
            }
            for (elements, parts) in elements.iter_mut().zip(&lane.values) {
                let parts: Vec<_> = parts.iter().map(|&part| path.value(part)).collect();
                elements.push(path.cuts.combine(&parts, 0, |parts| m.join(parts.iter().copied())));
            }
        }
        self.latencies.push(0);
        for (position, link) in self.links(|link| link.from == End::Nest(number)) {
            let store = nest.arrays.iter().position(|&array| array == link.array);
            let elements = &elements[store.expect("the nest fills it")];
            let Written { channel, has_room, cycle } =
                links::write(&mut path, self.plan, link, elements);
            self.channels[position] = Some(channel);
            self.latencies[number] = self.latencies[number].max(cycle);
            conditions.push(has_room);
        }
        m.comment(&format!(
            "A point of {} starts when its data has come and its results have room.",
            nest.name
        ));
        conditions.extend(buffers.iter().map(|turns| turns.read(&mut path)));
        fire.set(m.all(conditions));
    }

    /// The conditions for starting a point that have nothing to do with links.
    fn pacing(&mut self, path: &Datapath<'m, 'p>) -> Vec<Signal<'m>> {
        let (m, nest, mut conditions) = (self.m, path.nest, Vec::new());
        if nest.pause > 0 {
            let pause = m
                .register(&format!("{}_pause", nest.name), bits_for(nest.pause as usize + 1))
                .reset_to(0);
            pause.set_when(pause.get().any(), pause.get() - 1);
            pause.set_when(path.ends(&nest.loops[nest.carry.end..]), nest.pause);
            conditions.push(!pause.get().any());
        }
        // The length may change between jobs, so no nest runs ahead into the next.
        if let Some((job_ends, nests)) = &mut self.job {
            let done = m.flag(&format!("{}_done", nest.name));
            done.set((done.get() | path.ends(&nest.loops)) & !*job_ends);
            nests.push(done.get());
            conditions.push(!done.get());
        }
        conditions
    }

    /// Adds the output ports, and returns whether the last chunk of the last to end moves now.
    fn outputs(&mut self) -> Signal<'m> {
        let m = self.m;
        m.comment("The outputs.");
        let mut ended = Vec::new();
        for (position, link) in self.links(|link| matches!(link.to, End::Port(_))) {
            let (End::Port(number), Some(Channel::Stream(source, last))) =
                (link.to, self.channels[position].take())
            else {
                unreachable!("a stream feeds each port");
            };
            let (array, ready) =
                (&self.plan.model.arrays[link.array], m.input(&format!("out{number}_ready"), 1));
            let mut may_leave = m.bit(true);
            // The job's end tells the interface that the length may change.
            if let Some((job_ends, nests)) = &self.job {
                may_leave = !last | m.all(nests.iter().copied());
                let sent = m.flag(&format!("{}_sent", array.name));
                ended.push(sent.get());
                sent.set((sent.get() & !*job_ends) | (source.valid & may_leave & ready & last));
            }
            source.ready.set(ready & (may_leave | !source.valid));
            m.output(&format!("out{number}_data"), repacked(source.data, array, true));
            m.output(&format!("out{number}_valid"), source.valid & may_leave);
            m.output(&format!("out{number}_last"), last);
        }
        m.all(ended)
    }
}
