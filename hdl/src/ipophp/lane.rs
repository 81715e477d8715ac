//! A lane's arithmetic: a multiplier, an adder and a comparator, routed by the two operators.
//!
//! The adder makes either the terms or their sum. The operators stay the same during a job, so the
//! orders wait for the route in use, and no operand waits for a longer one.

use super::{
    Ipophp,
    sequence::{Orders, Settings},
    settings::{Pair, Setting, Total},
};
use crate::{
    model::{Primitive, Type},
    netlist::Signal,
};

/// A term or a total, and whether there is one.
#[derive(Clone, Copy)]
pub(super) struct Held<'m> {
    pub value: Signal<'m>,
    pub exists: Signal<'m>,
}

impl Ipophp {
    /// The most cycles from operands to a term.
    pub(super) fn longest_route(&self) -> u32 {
        match self.fixed(Setting::Pair) {
            Some(pair) if pair == Pair::Left as u32 => 0,
            Some(_) => self.multiplier_latency(),
            None => self.multiplier_latency().max(self.adder_latency() + 1),
        }
    }

    /// The cycles from a term to the total that has taken it in.
    pub(super) fn total_latency(&self) -> u32 {
        if self.has_totals() { 1 + self.slots() } else { 0 }
    }
}

impl<'m> Settings<'m> {
    fn pair_is(&self, pairs: &[Pair]) -> Signal<'m> {
        let pair = self.get(Setting::Pair);
        self.m.any(pairs.iter().map(|&this| pair.equals(this as u32))).delay(1)
    }

    fn total_is(&self, total: Total) -> Signal<'m> {
        self.get(Setting::Total).equals(total as u32).delay(1)
    }

    fn multiplies(&self) -> Signal<'m> {
        self.pair_is(&[Pair::Times, Pair::FullProduct]).named("pair_multiplies")
    }

    fn adds(&self) -> Signal<'m> {
        self.pair_is(&[Pair::Plus, Pair::Minus]).named("pair_adds")
    }

    /// Something `delayed` from the cycle of the positions to that of their term.
    pub fn at_term(&self, reading: u32, delayed: &dyn Fn(u32) -> Signal<'m>) -> Signal<'m> {
        let others =
            self.adds().mux(delayed(reading + 1 + self.plan.adder_latency()), delayed(reading));
        self.multiplies().mux(delayed(reading + self.plan.multiplier_latency()), others)
    }

    fn by_unit(
        &self,
        name: &str,
        primitive: Primitive,
        [a, b]: [Signal<'m>; 2],
    ) -> Option<Signal<'m>> {
        let module = self.plan.unit(primitive)?.module();
        Some(self.m.instance(name, &module, &[("a", a), ("b", b)]).port("y"))
    }

    /// The low bits as an operand.
    fn narrowed(&self, value: Signal<'m>) -> Signal<'m> {
        let kind = self.plan.operand_type();
        value.resize(kind.bits()).with_sign(kind.is_signed())
    }

    /// An operand's worth of low bits, in a total's width.
    fn widened(&self, value: Signal<'m>) -> Signal<'m> {
        self.narrowed(value).resize(self.plan.result_type().bits())
    }

    /// With the order reversed if `flips`: a float's negative, and an integer's complement.
    fn flipped(&self, value: Signal<'m>, flips: Signal<'m>) -> Signal<'m> {
        let is_float = self.plan.operand_type().is_float();
        let mask =
            if is_float { flips.scaled(value.width() - 1) } else { flips.repeat(value.width()) };
        value ^ mask
    }

    /// `sum` is the adder's output.
    fn term(&self, name: &str, [a, b]: [Signal<'m>; 2], sum: Signal<'m>) -> Signal<'m> {
        let masked = a & (b | (!self.pair_is(&[Pair::And])).repeat(b.width()));
        let other = self.widened(self.adds().mux(self.narrowed(sum), masked));
        if self.multiplies().value() == Some(0) {
            return other;
        }
        let product =
            self.by_unit(&format!("{name}_mul"), Primitive::Mul, [a, b]).unwrap_or_else(|| {
                let product = self.narrowed(a) * self.narrowed(b);
                let product = product.resize(product.width().min(other.width()));
                product.delay(self.plan.multiplier_latency()).resize(other.width())
            });
        let is_full = self.pair_is(&[Pair::FullProduct]);
        self.multiplies().mux(is_full.mux(product, self.widened(product)), other)
    }

    /// The least, the greatest or the bitwise or. The first of equals stays, and a NaN wins.
    fn chosen(&self, name: &str, total: Held<'m>, term: Held<'m>) -> Signal<'m> {
        let operands = [term, total].map(|held| {
            self.narrowed(self.flipped(self.narrowed(held.value), self.total_is(Total::Max)))
        });
        let less = self.by_unit(&format!("{name}_less"), Primitive::Less, operands);
        let mut wins = less.unwrap_or_else(|| operands[0].below(operands[1]));
        if let Type::Float { exponent, fraction } = self.plan.operand_type() {
            let parts =
                [0..fraction, fraction..fraction + exponent].map(|bits| term.value.bits(bits));
            wins = wins | (parts[0].any() & parts[1].all());
        }
        let ors = self.total_is(Total::Or);
        let takes = (term.exists & (ors | !total.exists | wins)).named(&format!("{name}_takes"));
        let keeps = (total.exists & (ors | !takes)).named(&format!("{name}_keeps"));
        takes.mux(term.value, 0) | keeps.mux(total.value, 0)
    }

    /// The term, or while folding a total of another lane or slot, a cycle later.
    fn next_term(&self, own: Held<'m>, orders: Orders<'m>, totals: &[Held<'m>]) -> Held<'m> {
        let (lane, lane_folds) = (totals.len() - 1, self.plan.lanes.ilog2());
        let both = |held: Held<'m>| self.m.join([held.value, held.exists]);
        let mut next = both(own);
        for level in 0..lane.trailing_ones() {
            // The other lane is as many cycles ahead as it is lanes away.
            let other = both(totals[lane - (1 << level)]).delay((1 << level) - 1);
            next = orders.fold.bit(level).mux(other, next);
        }
        let next = if lane + 1 == self.plan.lanes {
            let folds_slots = orders.fold.shift_right(lane_folds).any();
            folds_slots.mux(both(totals[lane]), next).sampled(!orders.holds)
        } else {
            next.delay(1)
        };
        let value = next.bits(0..own.value.width()).named(&format!("lane{lane}_term"));
        Held { value, exists: next.top() }
    }

    /// The total of the lane after the `earlier` ones. `valid` and `orders` come with the term.
    pub fn lane(
        &self,
        operands: [Signal<'m>; 2],
        valid: Signal<'m>,
        orders: Orders<'m>,
        earlier: &[Held<'m>],
    ) -> Held<'m> {
        let (m, plan, name) = (self.m, self.plan, format!("lane{}", earlier.len()));
        let (width, is_float) = (plan.result_type().bits(), plan.result_type().is_float());
        if !plan.has_totals() {
            return Held { value: self.term(&name, operands, m.bit(false)), exists: valid };
        }
        let (sum, sums) = (m.wire(&format!("{name}_sum"), width), self.total_is(Total::Sum));
        let value = m.wire(&format!("{name}_total"), width);
        let filled = m.wire(&format!("{name}_filled"), 1);
        let total = Held { value: value.get(), exists: sums | filled.get() };
        let own = Held { value: self.term(&name, operands, sum.get()), exists: valid };
        let term = self.next_term(own, orders, &[earlier, &[total]].concat());
        let so_far = Held { exists: total.exists & !orders.first.delay(1), ..total };

        // Adding -0 changes no float, not even a zero.
        let nothing = m.constant(u128::from(is_float) << (width - 1), width);
        let subtracts = self.pair_is(&[Pair::Minus]);
        let [a, b] = operands.map(|operand| operand.resize(width));
        let left = sums.mux(so_far.exists.mux(total.value, 0), a).delay(1);
        let right = sums.mux(term.exists.mux(term.value, nothing), self.flipped(b, subtracts));
        let right = right.delay(1);
        let added = self.by_unit(&format!("{name}_add"), Primitive::Add, [left, right]);
        sum.set(added.unwrap_or_else(|| left + right + subtracts));

        let mut next = sum.get();
        if sums.value().is_none() {
            next = sums.mux(next, self.chosen(&name, so_far, term).delay(1 + plan.adder_latency()));
        }
        value.set(next.delay(plan.slots() - 1 - plan.adder_latency()));
        filled.set((so_far.exists | term.exists).delay(plan.slots()));
        total
    }
}
