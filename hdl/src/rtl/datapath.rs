//! A nest's values as a pipeline.

use rustc_hash::FxHashMap;

use super::{
    address::Bounded,
    banks::Banks,
    counters::Counters,
    operators,
    pipeline::{CYCLE, Cuts, GATE, MEMORY, Timed},
};
use crate::{
    model::{
        ArrayId, Atom, Index, Model, Node, NodeId, Primitive, Range, Role, offsets::coordinates,
        step_number,
    },
    netlist::{Builder, Signal},
    schedule::{Nest, operation_of},
};

pub(super) struct Datapath<'m, 'p> {
    pub m: &'m Builder,
    pub model: &'p Model,
    pub nest: &'p Nest,
    /// Whether a point starts in this cycle.
    pub fire: Signal<'m>,
    pub counters: Counters<'m>,
    pub cuts: Cuts,
    /// Whether the points that make up a tile's totals always start in consecutive cycles.
    pub is_unbroken: bool,
    pub values: FxHashMap<NodeId, Timed<'m>>,
    pub indices: FxHashMap<(Index, bool), Bounded<'m>>,
    pub divisions: FxHashMap<(Index, usize), [Bounded<'m>; 2]>,
    /// The elements that are at hand, with their parts side by side.
    pub elements: FxHashMap<(ArrayId, Vec<Index>), Timed<'m>>,
    /// The memories that hold the others.
    pub banks: Vec<(ArrayId, Banks<'m, 'p>)>,
    /// The cycle in which the last memory is read.
    pub last_read: u32,
    units: usize,
}

impl<'m, 'p> Datapath<'m, 'p> {
    pub fn new(
        model: &'p Model,
        nest: &'p Nest,
        fire: Signal<'m>,
        length: Option<Signal<'m>>,
    ) -> Self {
        let m = fire.builder();
        let mut path = Self {
            m,
            model,
            nest,
            fire,
            counters: Counters::new(m, &nest.name, &nest.loops, fire, length),
            cuts: Cuts::Allowed,
            is_unbroken: false,
            values: FxHashMap::default(),
            indices: FxHashMap::default(),
            divisions: FxHashMap::default(),
            elements: FxHashMap::default(),
            banks: Vec::new(),
            last_read: 0,
            units: 0,
        };
        for Range { var, stop } in &nest.loops {
            let at_next_step = stop.as_ref().map(|stop| stop.clone() + stop.slope(*var));
            let goes_on =
                at_next_step.map_or(m.bit(true), |stop| path.now(Self::is_negative, &stop));
            path.counters.end(*var, !goes_on);
        }
        path
    }

    /// Whether a point at which all these loops are at their last step starts in this cycle.
    pub fn ends(&self, loops: &[Range]) -> Signal<'m> {
        self.fire & self.counters.are_last(loops)
    }

    /// Calls a net of this nest's after what it is.
    pub fn named(&self, signal: Signal<'m>, what: &str) -> Signal<'m> {
        signal.named(&format!("{}_{what}", self.nest.name))
    }

    pub fn value(&mut self, id: NodeId) -> Timed<'m> {
        if let Some(&known) = self.values.get(&id) {
            return known;
        }
        let (graph, kind) = (&self.model.graph, self.model.graph.type_of(id));
        let value = match &graph[id] {
            Node::Constant(bits) => Timed::new(self.m.constant(*bits, kind.bits()), 0),
            Node::Position(index) => self.index(index),
            Node::Load { array, index, part } => {
                let low =
                    self.model.arrays[*array].parts[..*part].iter().map(|part| part.bits()).sum();
                self.element(*array, index).map(|element| element.bits(low..low + kind.bits()))
            }
            Node::Branch { index, below, above } => {
                let all = [self.is_negative(index), self.value(*below), self.value(*above)];
                self.cuts.combine(&all, GATE, |all| self.named(all[0].mux(all[1], all[2]), "piece"))
            }
            Node::Apply(primitive, operands) => self.operation(id, *primitive, operands),
            Node::Total(fold, part) => self.total(*fold)[*part],
            Node::Carried(..) => unreachable!("a total provides what it carries"),
        };
        let value = value.map(|signal| signal.resize(kind.bits()).with_sign(kind.is_signed()));
        *self.values.entry(id).or_insert(value)
    }

    fn operation(&mut self, id: NodeId, primitive: Primitive, operands: &[NodeId]) -> Timed<'m> {
        let operands: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
        let Some(unit) = operation_of(&self.model.graph, id, self.model.subnormals) else {
            let (kind, signals) =
                (self.model.graph.type_of(id), operands.iter().map(|operand| operand.signal));
            let cost = operators::cost(primitive, &signals.collect::<Vec<_>>(), kind);
            let value = self.cuts.combine(&operands, cost, |all| {
                let value = operators::logic(primitive, all, kind);
                if cost > 0 { self.named(value, operators::noun(primitive)) } else { value }
            });
            return if cost == CYCLE && self.cuts == Cuts::Allowed {
                value.registered()
            } else {
                value
            };
        };
        // A unit's first stage may fill a cycle.
        let (latency, module) = (unit.latency(), unit.module());
        self.units += 1;
        let name = format!(
            "{}_{}{}",
            self.nest.name,
            format!("{primitive:?}").to_lowercase().replace(['(', ')'], "_"),
            self.units
        );
        let value =
            self.cuts.combine(&operands, if latency == 0 { CYCLE - GATE } else { CYCLE }, |all| {
                let inputs: Vec<_> = ["a", "b"].into_iter().zip(all.iter().copied()).collect();
                self.m.instance(&name, &module, &inputs).port("y")
            });
        if latency == 0 { value } else { Timed::new(value.signal, value.cycle + latency) }
    }

    fn element(&mut self, array: ArrayId, index: &[Index]) -> Timed<'m> {
        let key = (array, index.to_vec());
        if let Some(&known) = self.elements.get(&key) {
            return known;
        } else if let Role::Constant(words) = &self.model.arrays[array].role {
            let element = self.look_up(array, words, index);
            self.elements.insert(key.clone(), element);
        } else {
            let holds = |(held, banks): &&(_, Banks<'_, '_>)| {
                *held == array && banks.plan.reads.contains(&key.1)
            };
            let banks = self.banks.iter().find(holds).expect("a link serves each read").1.clone();
            let elements = banks.read(self);
            self.elements
                .extend(banks.plan.reads.iter().map(|read| (array, read.clone())).zip(elements));
        }
        self.elements[&key]
    }

    /// A constant's element from a ROM. That holds only what this index reaches, if that is less.
    fn look_up(&mut self, array: ArrayId, words: &[u128], index: &[Index]) -> Timed<'m> {
        let array = &self.model.arrays[array];
        let position = array.position(index);
        let leaves = position.leaves();
        let used: Vec<_> = self
            .nest
            .loops
            .iter()
            .filter(|range| leaves.contains(&&Atom::Loop(range.var)))
            .collect();
        let extents: Vec<_> = used.iter().map(|range| range.var.extent).collect();
        let points = extents.iter().fold(1usize, |points, &extent| points.saturating_mul(extent));
        let only_loops =
            leaves.iter().all(|leaf| used.iter().any(|range| **leaf == Atom::Loop(range.var)));
        let (address, positions): (_, Vec<_>) = if only_loops && points <= array.size() {
            let at = |point: usize| {
                let steps = coordinates(point, &extents);
                let step_of =
                    |leaf: &Atom<_>| used.iter().position(|range| *leaf == Atom::Loop(range.var));
                position
                    .substitute(&mut |leaf| {
                        Index::from(step_of(leaf).map_or(0, |at| steps[at] as isize))
                    })
                    .constant
            };
            (step_number(used.iter().copied()), (0..points).map(at).collect())
        } else {
            (position.clone(), (0..array.size() as isize).collect())
        };
        let (address, count) = (self.index(&address), array.parts.len());
        let part = |part: usize| {
            let word = |&at: &isize| {
                usize::try_from(at)
                    .ok()
                    .and_then(|at| words.get(at * count + part))
                    .map_or(0, |&word| word)
            };
            let (words, width): (Vec<_>, _) =
                (positions.iter().map(word).collect(), array.parts[part].bits());
            match words[..] {
                [only] => self.m.constant(only, width),
                _ => self
                    .m
                    .rom(&array.name, width, &words)
                    .read(address.registered().signal)
                    .delay(1),
            }
        };
        let element = self.m.join((0..count).map(part));
        if element.value().is_some() {
            return Timed::new(element, 0);
        }
        Timed { signal: element, cycle: address.registered().cycle + 1, delay: MEMORY }
    }
}
