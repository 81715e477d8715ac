//! Signals that know their place in a pipeline. Registers go where a cycle would grow too long.

use crate::netlist::Signal;

/// Delays are in tenths of a nanosecond on a slow part, routing included. This much fits in a cycle
/// at 100 MHz.
pub(super) const CYCLE: u32 = 72;
/// One level of look-up tables.
pub(super) const GATE: u32 = 12;
/// From the clock to the data of a block RAM.
pub(super) const MEMORY: u32 = 48;

/// The delay of an adder or a comparator.
pub(super) fn carry_chain(width: u32) -> u32 {
    18 + width / 2
}

/// The delay of a choice among so many options.
pub(super) fn choice(options: usize) -> u32 {
    GATE * options.next_power_of_two().ilog2().div_ceil(2)
}

/// A value that belongs to the point that was started `cycle` cycles ago.
#[derive(Clone, Copy)]
pub(super) struct Timed<'m> {
    pub signal: Signal<'m>,
    pub cycle: u32,
    /// The logic that it has passed since a register.
    pub delay: u32,
}

impl<'m> Timed<'m> {
    pub fn new(signal: Signal<'m>, cycle: u32) -> Self {
        Self { signal, cycle, delay: 0 }
    }

    /// The value in this cycle, which is not an earlier one.
    pub fn at(self, cycle: u32) -> Signal<'m> {
        self.signal.delay(cycle - self.cycle)
    }

    /// After wiring that costs nothing.
    pub fn map(self, wiring: impl FnOnce(Signal<'m>) -> Signal<'m>) -> Self {
        Self { signal: wiring(self.signal), ..self }
    }

    /// Straight from a register.
    pub fn registered(self) -> Self {
        if self.delay == 0 { self } else { Self::new(self.signal.delay(1), self.cycle + 1) }
    }
}

/// Whether logic may be cut by registers. It may not inside a loop that closes in one cycle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cuts {
    Allowed,
    Forbidden,
}

impl Cuts {
    /// The first cycle in which logic of this delay can use the values, and its delay by the end.
    pub fn start<'m>(self, values: impl IntoIterator<Item = Timed<'m>>, cost: u32) -> (u32, u32) {
        let (cycle, delay) =
            values.into_iter().map(|value| (value.cycle, value.delay)).max().unwrap_or_default();
        if self == Self::Allowed && delay > 0 && cost > 0 && delay + cost > CYCLE {
            (cycle + 1, cost)
        } else {
            (cycle, delay + cost)
        }
    }

    /// `logic` of the values, brought to one cycle.
    pub fn combine<'m>(
        self,
        values: &[Timed<'m>],
        cost: u32,
        logic: impl FnOnce(&[Signal<'m>]) -> Signal<'m>,
    ) -> Timed<'m> {
        let (cycle, delay) = self.start(values.iter().copied(), cost);
        let signal = logic(&values.iter().map(|value| value.at(cycle)).collect::<Vec<_>>());
        if signal.value().is_some() && self == Self::Allowed {
            Timed::new(signal, 0)
        } else {
            Timed { signal, cycle, delay }
        }
    }
}
