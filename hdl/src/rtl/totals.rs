//! Running totals: the one place where a pipeline feeds back into itself.

use super::{
    datapath::Datapath,
    pipeline::{CYCLE, Cuts, Timed},
};
use crate::{
    model::{FoldId, NodeId, step_number, walk::loads},
    netlist::{Signal, Wire},
    schedule::feedback_latency,
};

/// A delay line stands in for the memory of totals if it needs no more registers than this.
const LONGEST_DELAY: usize = 2;

/// Totals that take a step at some of a nest's points.
struct Feedback<'a, 'm> {
    carried: &'a [NodeId],
    next: &'a [NodeId],
    /// Whether this point is one.
    steps: Signal<'m>,
    /// Whether it begins a total, and the values that it then begins from.
    start: Option<(Signal<'m>, &'a [NodeId])>,
    /// Whether they step at every point of a run of cycles.
    is_unbroken: bool,
}

impl<'m> Datapath<'m, '_> {
    /// The parts of a fold, which are complete at the last point of its loops.
    pub fn total(&mut self, id: FoldId) -> Vec<Timed<'m>> {
        let (graph, nest) = (&self.model.graph, self.nest);
        let (fold, (carried, next)) = (&graph[id], graph.step(id));
        let innermost = fold.innermost();
        let inside = nest
            .loops
            .iter()
            .position(|range| range.var == innermost)
            .expect("a fold's loops are the nest's")
            + 1;
        let feedback = Feedback {
            carried,
            next,
            steps: self.ends(&nest.loops[inside..nest.carry.end]),
            start: Some((self.counters.are_first(&fold.loops), &fold.start)),
            is_unbroken: self.is_unbroken && inside == nest.carry.end,
        };
        let totals = self.close(&feedback);
        self.values.extend(graph.totals(id).into_iter().zip(totals.iter().copied()));
        totals
    }

    /// Makes the values of a scan's lane, which reads its own array one step back, known.
    pub fn scan(&mut self, next: &[NodeId]) {
        let (graph, array) = (&self.model.graph, self.nest.arrays[0]);
        let loads = loads(graph, next);
        let earlier = |part| loads.iter().find(|load| (load.array, load.part) == (array, part));
        let (carried, next): (Vec<_>, Vec<_>) =
            (0..next.len()).filter_map(|part| Some((earlier(part)?.node, next[part]))).unzip();
        let totals = self.close(&Feedback {
            carried: &carried,
            next: &next,
            steps: self.fire,
            start: None,
            is_unbroken: false,
        });
        self.values.extend(next.into_iter().zip(totals));
    }

    /// The nodes that depend on the carried ones, and the first cycle in which all else that those
    /// need is in registers.
    fn inside_loop(&mut self, feedback: &Feedback<'_, 'm>) -> (Vec<NodeId>, u32) {
        let (graph, mut inside, mut needed) =
            (&self.model.graph, feedback.carried.to_vec(), Vec::new());
        for id in graph.reachable(feedback.next) {
            let operands = graph.operands(id);
            if operands.iter().any(|operand| inside.contains(operand)) {
                needed.extend(
                    operands
                        .iter()
                        .filter(|operand| !inside.contains(operand))
                        .map(|&operand| self.value(operand)),
                );
                inside.push(id);
            }
        }
        (inside, Cuts::Allowed.start(needed, CYCLE).0)
    }

    fn close(&mut self, feedback: &Feedback<'_, 'm>) -> Vec<Timed<'m>> {
        let (m, name, graph) = (self.m, &self.nest.name, &self.model.graph);
        let latency = feedback_latency(self.model, feedback.carried, feedback.next);
        // A pipelined operator gets its total through a register, fetched a cycle ahead.
        let ahead = u32::from(latency > 0);
        let starts: Vec<_> = feedback
            .start
            .iter()
            .flat_map(|(_, start)| *start)
            .map(|&start| self.value(start))
            .collect();
        let (inside, ready) = self.inside_loop(feedback);
        let fetched = starts
            .iter()
            .map(|start| start.registered().cycle)
            .fold(ready.saturating_sub(ahead), u32::max)
            .max(1);
        let (entered, done) = (fetched + ahead, fetched + ahead + latency);

        let mut earlier = Vec::new();
        for (part, &carried) in feedback.carried.iter().enumerate() {
            let kind = graph.type_of(carried);
            let so_far = m.wire(&format!("{name}_so_far"), kind.bits());
            let value = feedback.start.map_or(so_far.get(), |(is_first, _)| {
                is_first.delay(fetched).mux(starts[part].at(fetched), so_far.get())
            });
            self.values.insert(
                carried,
                Timed::new(value.delay(ahead).with_sign(kind.is_signed()), entered),
            );
            earlier.push(so_far);
        }
        self.cuts = Cuts::Forbidden;
        let next: Vec<_> = feedback.next.iter().map(|&next| self.value(next)).collect();
        self.cuts = Cuts::Allowed;
        // Other lanes use the same carried nodes.
        for id in &inside {
            self.values.remove(id);
        }

        let (slots, steps) = (self.nest.slots(), feedback.steps.delay_cleared(done));
        let spare = slots
            .checked_sub((done - fetched) as usize)
            .filter(|&spare| feedback.is_unbroken && latency > 0 && spare <= LONGEST_DELAY);
        // Which of a lane's results the point that starts now belongs to.
        let slot = self.now(Self::index, &step_number(&self.nest.loops[self.nest.carry.end..]));
        let keep = |(so_far, next): (Wire<'m>, Timed<'m>)| {
            let next = Timed { signal: next.at(done), cycle: done, ..next };
            if let Some(spare) = spare {
                so_far.set(next.signal.delay(spare as u32));
            } else if slots == 1 {
                let total = next.signal.sampled(steps).named(&format!("{name}_total"));
                so_far.set(total);
                return Timed::new(total, done + 1);
            } else {
                let totals = m.ram(&format!("{name}_totals"), next.signal.width(), slots);
                so_far.set(totals.read(slot.delay(fetched)));
                totals.write(steps, slot.delay(done), next.signal);
            }
            if latency == 0 { Timed::new(next.signal.delay(1), done + 1) } else { next }
        };
        earlier.into_iter().zip(next).map(keep).collect()
    }
}
