//! The counters of a loop nest, and further ones that spare addresses their arithmetic.

use std::collections::HashMap;

use crate::{
    model::{Loop, Model, Range},
    netlist::{Builder, Signal, Wire, bits_for},
};

struct Counter<'m> {
    var: Loop,
    name: String,
    /// Whether it moves on at the end of this cycle.
    steps: Signal<'m>,
    is_last: Wire<'m>,
}

pub(super) struct Counters<'m> {
    m: &'m Builder,
    length: Option<Signal<'m>>,
    counters: Vec<Counter<'m>>,
    multiples: HashMap<(Loop, usize), Signal<'m>>,
    quotients: HashMap<(Loop, usize, usize), [Signal<'m>; 2]>,
}

impl<'m> Counters<'m> {
    /// They move to the next point whenever `fire` is 1. [`end`](Self::end) must follow for each.
    pub fn new(
        m: &'m Builder,
        name: &str,
        loops: &[Range],
        fire: Signal<'m>,
        length: Option<Signal<'m>>,
    ) -> Self {
        let mut counters: Vec<Counter<'m>> = Vec::new();
        for (depth, range) in loops.iter().enumerate().rev() {
            let letter = ('i'..='z').cycle().nth(depth).expect("a cycle has no end");
            let name = format!("{name}_{letter}");
            let steps = counters.first().map_or(fire, |inner| inner.steps & inner.is_last.get());
            let (steps, is_last) =
                (steps.named(&format!("{name}_steps")), m.wire(&format!("{name}_last"), 1));
            counters.insert(0, Counter { var: range.var, name, steps, is_last });
        }
        Self { m, length, counters, multiples: HashMap::new(), quotients: HashMap::new() }
    }

    fn counter(&self, var: Loop) -> &Counter<'m> {
        self.counters
            .iter()
            .find(|counter| counter.var == var)
            .expect("the variable is one of the nest's")
    }

    /// Makes a loop end after its extent, or where `early` is 1.
    pub fn end(&mut self, var: Loop, early: Signal<'m>) {
        let is_last = self.multiple(var, 1).equals(var.extent - 1) | early;
        self.counter(var).is_last.set(is_last);
    }

    /// Whether all these loops are at their first step.
    pub fn are_first(&mut self, loops: &[Range]) -> Signal<'m> {
        self.m.all(loops.iter().map(|range| self.multiple(range.var, 1).equals(0)))
    }

    /// Whether all these loops are at their last step.
    pub fn are_last(&self, loops: &[Range]) -> Signal<'m> {
        self.m.all(loops.iter().map(|range| self.counter(range.var).is_last.get()))
    }

    /// A register that starts from 0 with the loop, and takes `next` of itself at each step.
    fn follower(
        &self,
        var: Loop,
        suffix: &str,
        count: usize,
        next: impl FnOnce(Signal<'m>) -> Signal<'m>,
    ) -> Signal<'m> {
        let Counter { name, steps, is_last, .. } = self.counter(var);
        let register = self.m.register(&format!("{name}{suffix}"), bits_for(count)).reset_to(0);
        let next = next(register.get()).resize(bits_for(count));
        register.set_when(*steps, (!is_last.get()).mux(next, 0));
        register.get()
    }

    /// The variable times `factor`; `None` if it is the run-time length, which has no counter.
    pub fn times(&mut self, var: Loop, factor: usize) -> Option<Signal<'m>> {
        if var.id == Model::LENGTH {
            return self.length.filter(|_| factor == 1);
        }
        let zeros = factor.trailing_zeros();
        Some(self.multiple(var, factor >> zeros).scaled(zeros))
    }

    fn multiple(&mut self, var: Loop, factor: usize) -> Signal<'m> {
        if !self.multiples.contains_key(&(var, factor)) {
            let suffix = if factor == 1 { String::new() } else { format!("_times{factor}") };
            let value =
                self.follower(var, &suffix, (var.extent - 1) * factor + 1, |value| value + factor);
            self.multiples.insert((var, factor), value);
        }
        self.multiples[&(var, factor)]
    }

    /// The quotient and the remainder of the variable times `factor`, which is less than `by`.
    pub fn divided(&mut self, var: Loop, factor: usize, by: usize) -> [Signal<'m>; 2] {
        if !self.quotients.contains_key(&(var, factor, by)) {
            let wraps = |remainder: Signal<'m>| remainder.at_least(by - factor);
            let remainder = self.follower(var, &format!("_mod{by}"), by, |remainder| {
                wraps(remainder).mux(remainder - (by - factor), remainder + factor)
            });
            let count = (var.extent - 1) * factor / by + 1;
            let quotient = self.follower(var, &format!("_over{by}"), count, |quotient| {
                quotient + wraps(remainder)
            });
            self.quotients.insert((var, factor, by), [quotient, remainder]);
        }
        self.quotients[&(var, factor, by)]
    }
}
