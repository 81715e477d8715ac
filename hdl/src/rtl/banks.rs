//! The memories of one copy of an array, and the switches between them and the lanes.

use super::{
    datapath::Datapath,
    pipeline::{CYCLE, GATE, MEMORY, Timed, carry_chain, choice},
};
use crate::{
    model::Index,
    netlist::{Builder, Ram, Signal, bits_for},
    schedule::{Banked, Digit, Reach},
};

#[derive(Clone)]
pub(super) struct Banks<'m, 'p> {
    pub plan: &'p Banked,
    width: u32,
    /// `None` for a bank that only lanes beyond the array's end reach.
    rams: Vec<Option<Ram<'m>>>,
    /// With two sides, the one that the writer is at, and the one that the reader is at.
    sides: Option<[Signal<'m>; 2]>,
}

/// The lane that is at a bank, if any, and what it adds to the shared address.
type Visitor = Option<(usize, isize)>;

/// How the lanes of the writer or of the reader meet the banks.
struct Switch<'m> {
    /// For each digit: its banks, the words between its rows, and the lanes' reach.
    digits: Vec<(usize, usize, Reach)>,
    /// For each digit, how far the lanes are rotated.
    turns: Vec<Timed<'m>>,
    lanes: usize,
}

impl<'m> Switch<'m> {
    fn new(plan: &Banked, lanes: &[Vec<Index>], path: &mut Datapath<'m, '_>) -> Self {
        let mut stride = plan.depth();
        let digit = |digit: &Digit| {
            stride /= digit.rows;
            (digit.banks, stride, digit.reach(lanes))
        };
        let digits: Vec<_> = plan.digits.iter().map(digit).collect();
        let turns = digits.iter().map(|(.., reach)| path.index(&reach.turn)).collect();
        Self { digits, turns, lanes: lanes.len() }
    }

    /// The number of positions of each digit's lanes.
    fn counts(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.digits.iter().map(|(.., reach)| reach.turn.range().1 as usize + 1)
    }

    fn positions(&self) -> usize {
        self.counts().product()
    }

    /// A lane's bank when the lanes are in this position, and what it adds to the shared address.
    fn meets(&self, lane: usize, mut position: usize) -> (usize, isize) {
        let (mut bank, mut offset, mut weight) = (0, 0, 1);
        for ((banks, stride, reach), count) in self.digits.iter().rev().zip(self.counts().rev()) {
            let digit = (position % count * reach.step) as isize + reach.offsets[lane];
            bank += digit.rem_euclid(*banks as isize) as usize * weight;
            offset += digit.div_euclid(*banks as isize) * *stride as isize;
            (position, weight) = (position / count, weight * banks);
        }
        (bank, offset)
    }

    /// For each bank and each position, the lane that is there.
    fn visitors(&self, banks: usize) -> Vec<Vec<Visitor>> {
        let mut visitors = vec![vec![None; self.positions()]; banks];
        for (position, lane) in (0..self.positions())
            .flat_map(|position| (0..self.lanes).map(move |lane| (position, lane)))
        {
            let (bank, offset) = self.meets(lane, position);
            visitors[bank][position] = Some((lane, offset));
        }
        visitors
    }

    /// The option for the position that the lanes were in `cycle` cycles ago.
    fn pick(
        &self,
        cycle: u32,
        options: impl Iterator<Item = Option<Signal<'m>>>,
    ) -> Option<Signal<'m>> {
        let mut options: Vec<_> = options.collect();
        for (turn, count) in self.turns.iter().rev().zip(self.counts().rev()) {
            options =
                options.chunks(count).map(|options| turn.at(cycle).pick_some(options)).collect();
        }
        options[0]
    }

    /// The address at each bank that has visitors.
    fn addresses(
        &self,
        visitors: &[Vec<Visitor>],
        plan: &Banked,
        path: &mut Datapath<'m, '_>,
    ) -> Vec<Option<Timed<'m>>> {
        visitors
            .iter()
            .map(|visitors| self.address(visitors, bits_for(plan.depth()), path))
            .collect()
    }

    /// The address at a bank that has visitors, cut to `width` bits.
    fn address(
        &self,
        visitors: &[Visitor],
        width: u32,
        path: &mut Datapath<'m, '_>,
    ) -> Option<Timed<'m>> {
        let least = visitors.iter().flatten().map(|&(_, offset)| offset).min()?;
        let rows =
            self.digits.iter().map(|(_, stride, reach)| reach.row.clone() * *stride as isize);
        let shared = path
            .index(&rows.fold(Index::from(least), |sum, row| sum + row))
            .map(|address| path.named(address.resize(width), "address"));
        if visitors.iter().flatten().all(|&(_, offset)| offset == least) {
            return Some(shared);
        }
        let (cycle, delay) =
            path.cuts.start(self.turns.iter().copied().chain([shared]), GATE + carry_chain(width));
        let offsets = visitors.iter().map(|visitor| {
            visitor.map(|(_, offset)| path.m.constant((offset - least) as u128, width))
        });
        Some(Timed { signal: shared.at(cycle) + self.pick(cycle, offsets)?, cycle, delay })
    }
}

impl<'m, 'p> Banks<'m, 'p> {
    pub fn new(
        m: &'m Builder,
        name: &str,
        width: u32,
        plan: &'p Banked,
        sides: Option<[Signal<'m>; 2]>,
    ) -> Self {
        let depth = if sides.is_some() { 2 << bits_for(plan.depth()) } else { plan.depth() };
        let ram = |bank| {
            let ram = m.ram(&format!("{name}_bank{bank}"), width, depth).ignoring_collisions();
            if plan.wants_block_ram(width) { Some(ram.in_block_ram()) } else { Some(ram) }
        };
        Self { plan, width, rams: (0..plan.banks()).map(ram).collect(), sides }
    }

    /// The address on the side that this end, 0 or 1, is at.
    fn on_side(&self, end: usize, address: Timed<'m>, cycle: u32) -> Signal<'m> {
        let side = self.sides.map(|sides| sides[end].delay(cycle));
        address.signal.builder().join([address.at(cycle)].into_iter().chain(side))
    }

    /// Stores each lane's element where its `enable` is 1. Returns the cycle in which it does.
    pub fn write(
        &mut self,
        path: &mut Datapath<'m, '_>,
        enables: &[Timed<'m>],
        elements: &[Timed<'m>],
        stores: Signal<'m>,
    ) -> u32 {
        let lanes: Vec<_> = path.nest.lanes.iter().map(|lane| lane.index.clone()).collect();
        let switch = Switch::new(self.plan, &lanes, path);
        let visitors = switch.visitors(self.rams.len());
        let addresses = switch.addresses(&visitors, self.plan, path);
        let all = [enables, elements, &switch.turns]
            .concat()
            .into_iter()
            .chain(addresses.iter().flatten().copied());
        let cycle = path.cuts.start(all, GATE + choice(switch.positions())).0;
        for (bank, (visitors, address)) in visitors.iter().zip(addresses).enumerate() {
            let element = switch.pick(
                cycle,
                visitors.iter().map(|visitor| visitor.map(|(lane, _)| elements[lane].at(cycle))),
            );
            let enable = |visitor: &Visitor| {
                Some(visitor.map_or(path.m.bit(false), |(lane, _)| enables[lane].at(cycle)))
            };
            let enable = switch.pick(cycle, visitors.iter().map(enable));
            let (Some(ram), Some(address), Some(element), Some(enable)) =
                (self.rams[bank], address, element, enable)
            else {
                self.rams[bank] = None;
                continue;
            };
            ram.write(
                stores.delay_cleared(cycle) & enable,
                self.on_side(0, address, cycle),
                element,
            );
        }
        cycle
    }

    /// The element for each of the plan's reads.
    pub fn read(&self, path: &mut Datapath<'m, '_>) -> Vec<Timed<'m>> {
        let switch = Switch::new(self.plan, &self.plan.reads, path);
        let visitors = switch.visitors(self.rams.len());
        let addresses = switch.addresses(&visitors, self.plan, path);
        let cycle =
            path.cuts.start(addresses.iter().flatten().chain(&switch.turns).copied(), CYCLE / 2).0;
        path.last_read = path.last_read.max(cycle);
        let word = |(ram, address): (&Option<Ram<'m>>, Option<_>)| {
            let address = self.on_side(1, address?, cycle);
            Some(ram.map_or(path.m.constant(0, self.width), |ram| {
                path.named(ram.read(address).delay(1), "word")
            }))
        };
        let words: Vec<_> = self.rams.iter().zip(addresses).map(word).collect();
        let read =
            |word: &Option<_>| word.map(|signal| Timed { signal, cycle: cycle + 1, delay: MEMORY });
        let words: Vec<_> = words.iter().map(read).collect();
        let (cycle, delay) =
            path.cuts.start(words.iter().flatten().copied(), choice(switch.positions()));
        let element = |lane| {
            let options = (0..switch.positions())
                .map(|position| words[switch.meets(lane, position).0].map(|word| word.at(cycle)));
            Timed {
                signal: switch.pick(cycle, options).expect("a lane meets a bank"),
                cycle,
                delay,
            }
        };
        (0..switch.lanes).map(element).collect()
    }
}
