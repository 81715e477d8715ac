//! The loop counters, which tell each lane where to read and what to do with the term.
//!
//! The spread loops' points go to the lanes in turn, whatever the extents. So the first lane's
//! counters add the number of lanes in every cycle, in mixed radix, and each other lane takes the
//! point after its neighbour's, one cycle later.

use super::{
    Ipophp,
    settings::{Loops, OPERANDS, Setting},
};
use crate::{
    interface::Registers,
    netlist::{Builder, Signal, bits_for},
};

/// The cycles by which the spread loops' positions trail their counters.
const LAG: u32 = 2;
/// The cycles from the counters to the first lane's [`Point`].
pub(super) const LATENCY: u32 = LAG + 2;

/// The value of every setting.
pub(super) struct Settings<'m> {
    pub m: &'m Builder,
    pub plan: &'m Ipophp,
    values: Vec<(Setting, Signal<'m>)>,
}

/// A point of the loops, as a lane sees it.
#[derive(Clone)]
pub(super) struct Point<'m> {
    /// Whether it is inside the loops.
    pub valid: Signal<'m>,
    /// Its position in each operand.
    pub positions: Vec<Signal<'m>>,
    /// The steps that each spread loop has left, or 0 if there are enough for all lanes.
    near: Vec<Signal<'m>>,
}

/// What the lanes do with a point. All but the first lane are told later.
#[derive(Clone, Copy)]
pub(super) struct Orders<'m> {
    /// The slot's total starts anew.
    pub first: Signal<'m>,
    /// One bit for each round of folding.
    pub fold: Signal<'m>,
    /// The last lane keeps the total that it is about to fold into a later slot.
    pub holds: Signal<'m>,
    /// The totals are results.
    pub writes: Signal<'m>,
}

/// What the counters give.
pub(super) struct Sequence<'m> {
    pub point: Point<'m>,
    pub orders: Orders<'m>,
    /// A pulse at the job's last point, [`LATENCY`] cycles before the first lane has it.
    pub ends: Signal<'m>,
}

impl<'m> Settings<'m> {
    pub fn new(m: &'m Builder, plan: &'m Ipophp, registers: &Registers<'m>) -> Self {
        let mut arguments = 0..;
        let value = |setting| match plan.fixed(setting) {
            Some(fixed) => (setting, m.constant(fixed.into(), plan.bits_of(setting))),
            None => (setting, registers.argument(arguments.next().unwrap_or_default())),
        };
        Self { m, plan, values: plan.settings().into_iter().map(value).collect() }
    }

    pub fn get(&self, setting: Setting) -> Signal<'m> {
        self.values.iter().find(|known| known.0 == setting).expect("the circuit has it").1
    }

    /// Whether no loop is empty and the spread loops move.
    pub fn are_runnable(&self) -> Signal<'m> {
        let nonzero = |is_wanted: fn(Setting) -> bool| {
            self.values.iter().filter(move |known| is_wanted(known.0)).map(|known| known.1.any())
        };
        self.m.all(nonzero(|setting| matches!(setting, Setting::Stop(..))))
            & self.m.any(nonzero(|setting| matches!(setting, Setting::Step(_))))
    }

    /// The move of the innermost loop that is not at its `last` step.
    fn stride(&self, operand: usize, loops: Loops, last: &[Signal<'m>]) -> Signal<'m> {
        let stride = |level| self.get(Setting::Stride { operand, loops, level });
        let outermost = last.len() - 1;
        (0..outermost)
            .rfold(stride(outermost), |outer, level| last[level].mux(outer, stride(level)))
    }

    /// A count of steps as [`Point::near`] holds it.
    fn near(&self, left: Signal<'m>) -> Signal<'m> {
        let bits = bits_for(self.plan.lanes);
        left.shift_right(bits).any().mux(self.m.constant(0, bits), left.resize(bits))
    }

    /// The spread loops' point, [`LAG`] cycles late, and whether `advances` now ends them.
    fn spread(&self, restarts: Signal<'m>, advances: Signal<'m>) -> (Point<'m>, Signal<'m>) {
        let m = self.m;
        m.comment("The spread loops count down by the number of lanes.");
        let (mut carry, mut carries, mut near) = (m.bit(false), Vec::new(), Vec::new());
        for level in 0..self.plan.spread_loops() {
            let stop = self.get(Setting::Stop(Loops::Spread, level));
            let left = m.register(&format!("left{level}"), stop.width());
            let step = self.get(Setting::Step(level));
            let bits = (step.width() + 1).min(stop.width());
            let taken = step.resize(bits) + carry;
            carry = !left.get().shift_right(bits).any() & taken.at_least(left.get().resize(bits));
            carries.push(carry.named(&format!("carry{level}")));
            let is_outermost = level + 1 == self.plan.spread_loops();
            let refill = if is_outermost { m.bit(false) } else { carry.mux(stop, 0) };
            left.set_when(restarts | advances, restarts.mux(stop, left.get() - taken + refill));
            near.push(self.near(left.get()).delay(LAG));
        }
        let (restarts_late, advances_late) = (restarts.delay(LAG), advances.delay(LAG));
        let position = |operand: usize| {
            let name = OPERANDS[operand];
            let mut distance = self.get(Setting::Leap { operand });
            for (level, carry) in carries[..carries.len() - 1].iter().enumerate() {
                let further = self.get(Setting::Carry { operand, level });
                distance = distance + carry.delay(1).mux(further, 0);
            }
            let distance = distance.delay(LAG - 1).named(&format!("{name}_distance"));
            let offset = m.register(&format!("{name}_spread"), distance.width());
            offset.set_when(advances_late, offset.get() + distance);
            offset.set_when(restarts_late, 0);
            offset.get()
        };
        let positions = (0..self.plan.operands()).map(position).collect();
        (Point { valid: advances_late, positions, near }, advances & carry)
    }

    /// The serial loops' position in each operand, and whether they are at their last point.
    fn serial(&self, idle: Signal<'m>, advances: Signal<'m>) -> (Vec<Signal<'m>>, Signal<'m>) {
        let m = self.m;
        let starts = (0..self.plan.operands()).map(|operand| self.get(Setting::Start { operand }));
        if self.plan.serial_loops() == 0 {
            return (starts.collect(), m.bit(true));
        }
        m.comment("The serial loops count down by one.");
        let (mut steps, mut last) = (advances, Vec::new());
        for level in 0..self.plan.serial_loops() {
            let stop = self.get(Setting::Stop(Loops::Serial, level));
            let left = m.register(&format!("serial_left{level}"), stop.width());
            last.push(left.get().equals(1).named(&format!("serial_last{level}")));
            left.set_when(idle | steps, (idle | last[level]).mux(stop, left.get() - 1));
            steps = steps & last[level];
        }
        let at_end = m.all(last.clone()).named("serial_last");
        let position = |(operand, start): (usize, Signal<'m>)| {
            let position = m.register(&format!("{}_serial", OPERANDS[operand]), start.width());
            let next = position.get() + self.stride(operand, Loops::Serial, &last);
            position.set_when(idle | advances, (idle | at_end).mux(start, next));
            position.get()
        };
        (starts.enumerate().map(position).collect(), at_end)
    }

    /// Runs the loops once after each `launch`.
    pub fn sequence(&self, launch: Signal<'m>) -> Sequence<'m> {
        let (m, plan, along) = (self.m, self.plan, self.get(Setting::Along));
        m.comment("A round gives each slot of each lane a term. Along a total, folding follows.");
        let running = m.register("running", 1).reset_to(0);
        let (exhausted, first) = (m.register("exhausted", 1), m.register("first_round", 1));
        let (slot, fold) = (m.register("slot", bits_for(plan.slots() as usize)), plan.folds());
        let fold = m.register("fold", fold.max(1));
        let idle = !running.get();
        let or_else = |signal, otherwise| if plan.has_totals() { signal } else { otherwise };
        let round_ends = running.get() & or_else(slot.get().all(), m.bit(true));
        let is_fresh = or_else(along | first.get(), m.bit(true));
        let advances = (running.get() & is_fresh & !exhausted.get()).named("advances");
        let point_ends = (round_ends & (!along | fold.get().top())).named("serial_advances");

        let (point, exhausts) = self.spread(idle | exhausted.get(), advances);
        let (starts, serial_last) = self.serial(idle, point_ends);
        let spent = (exhausted.get() | exhausts).named("spent");
        let ends = (point_ends & serial_last & (along | spent)).named("loops_end");
        running.set(launch | (running.get() & !ends));
        exhausted.set(running.get() & spent & !(along & point_ends));
        slot.set(running.get().mux(slot.get() + 1, 0));
        fold.set_when(round_ends, m.join([along & spent & !fold.get().any(), fold.get()]));
        fold.set_when(idle, 0);
        first.set_when(round_ends, along.mux(fold.get().top(), serial_last));
        first.set_when(idle, 1);

        m.comment("Across results, later rounds go over the first round's points again.");
        let replayed = |name: &str, signal: Signal<'m>| {
            if !plan.has_totals() {
                return signal.delay(1);
            }
            let again = m.register(&format!("{name}_again"), signal.width());
            again.set(is_fresh.delay(LAG).mux(signal, again.get().delay(plan.slots() - 1)));
            again.get()
        };
        let valid = replayed("valid", point.valid).delay(1);
        let near = point.near.iter().map(|&near| replayed("near", near).delay(1)).collect();
        let position = |((name, &offset), start): ((&str, _), Signal<'m>)| {
            (replayed(name, offset) + start.delay(LAG + 1)).delay(1)
        };
        let positions = OPERANDS.into_iter().zip(&point.positions).zip(starts).map(position);

        let slot_folds = 1..plan.slots().ilog2();
        let holds = m.any(slot_folds.map(|level| {
            fold.get().bit(plan.lanes.ilog2() + level) & slot.get().bits(0..level).any()
        }));
        let may_write = along.mux(point_ends, running.get() & serial_last).delay_cleared(LATENCY);
        let orders = Orders {
            first: first.get().delay(LATENCY),
            fold: fold.get().delay(LATENCY),
            holds: holds.delay(LATENCY),
            writes: may_write & (along | valid),
        };
        Sequence { point: Point { valid, positions: positions.collect(), near }, orders, ends }
    }

    /// The next lane's point, a cycle later.
    pub fn after(&self, point: &Point<'m>) -> Point<'m> {
        let last: Vec<_> = point.near.iter().map(|near| near.equals(1)).collect();
        let (mut steps, mut near) = (self.m.bit(true), Vec::new());
        for (level, &left) in point.near.iter().enumerate() {
            let stop = self.near(self.get(Setting::Stop(Loops::Spread, level))).delay(1);
            near.push(steps.mux(last[level].mux(stop, left - 1), left).delay(1));
            steps = steps & last[level];
        }
        let moved = |(operand, &position): (usize, &Signal<'m>)| {
            (position + self.stride(operand, Loops::Spread, &last)).delay(1)
        };
        let positions = point.positions.iter().enumerate().map(moved).collect();
        Point { valid: (point.valid & !steps).delay(1), positions, near }
    }
}

impl<'m> Orders<'m> {
    /// Each signal through `delay`, which gets the way to delay it by a number of cycles.
    pub fn through(self, delay: impl Fn(&dyn Fn(u32) -> Signal<'m>) -> Signal<'m>) -> Self {
        let [first, fold, holds] =
            [self.first, self.fold, self.holds].map(|signal| delay(&|by| signal.delay(by)));
        Self { first, fold, holds, writes: delay(&|by| self.writes.delay_cleared(by)) }
    }
}
