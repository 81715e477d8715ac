//! Index arithmetic as logic. It needs no multiplier and no divider.

use super::{
    datapath::Datapath,
    pipeline::{Cuts, GATE, Timed, carry_chain},
};
use crate::{
    model::{Atom, Index, Model, NodeId, Type},
    netlist::{Signal, bits_for},
};

/// A signal, with bounds on its value and the number of its low bits that are always 0.
#[derive(Clone, Copy)]
pub(super) struct Bounded<'m> {
    value: Timed<'m>,
    least: i128,
    greatest: i128,
    zeros: u32,
}

/// In the narrowest type that holds the bounds.
fn fitted(signal: Signal<'_>, least: i128, greatest: i128) -> Signal<'_> {
    let kind = Type::holding(least, greatest);
    signal.resize(kind.bits()).with_sign(kind.is_signed())
}

impl<'m> Bounded<'m> {
    fn new(value: Timed<'m>, least: i128, greatest: i128) -> Self {
        Self {
            value: value.map(|signal| fitted(signal, least, greatest)),
            least,
            greatest,
            zeros: 0,
        }
    }

    fn below(value: Timed<'m>, count: usize) -> Self {
        Self::new(value, 0, count as i128 - 1)
    }

    fn scaled(self, zeros: u32) -> Self {
        let (value, least, greatest) = (
            self.value.map(|signal| signal.scaled(zeros)),
            self.least << zeros,
            self.greatest << zeros,
        );
        Self { value, least, greatest, zeros: self.zeros + zeros }
    }
}

impl<'m> Datapath<'m, '_> {
    fn whole(&self, value: i128) -> Bounded<'m> {
        Bounded {
            zeros: value.trailing_zeros().min(64),
            ..Bounded::new(Timed::new(self.m.number(value), 0), value, value)
        }
    }

    fn sum(&self, a: Bounded<'m>, b: Bounded<'m>, subtracts: bool) -> Bounded<'m> {
        let (least, greatest) = if subtracts {
            (a.least - b.greatest, a.greatest - b.least)
        } else {
            (a.least + b.least, a.greatest + b.greatest)
        };
        let fits_under =
            |low: Bounded<'_>, high: Bounded<'_>| low.least >= 0 && low.greatest >> high.zeros == 0;
        let is_wiring = if subtracts {
            (b.least, b.greatest) == (0, 0)
        } else {
            fits_under(a, b) || fits_under(b, a)
        };
        let width = Type::holding(least, greatest).bits();
        let value = self.cuts.combine(
            &[a.value, b.value],
            if is_wiring { 0 } else { carry_chain(width) },
            |sides| {
                let [a, b] = [sides[0], sides[1]].map(|side| side.resize(width));
                if is_wiring {
                    a | b
                } else if subtracts {
                    a - b
                } else {
                    a + b
                }
            },
        );
        Bounded { zeros: a.zeros.min(b.zeros), ..Bounded::new(value, least, greatest) }
    }

    /// The quotient and the remainder of a value that is not negative, a bit at a time.
    fn long_division(&self, mut rest: Bounded<'m>, by: usize) -> [Bounded<'m>; 2] {
        let mut quotient = self.whole(0);
        for bit in (0..128 - (rest.greatest / by as i128).leading_zeros()).rev() {
            let part = (by as i128) << bit;
            let less = self.sum(rest, self.whole(part), true).value;
            let fits =
                less.map(|less| if rest.least < part { !less.top() } else { self.m.bit(true) });
            let kept = self.cuts.combine(&[fits, less, rest.value], GATE, |all| {
                all[0].mux(fitted(all[1], 0, part - 1), fitted(all[2], 0, part - 1))
            });
            rest = Bounded::new(kept, 0, part - 1);
            quotient = self.sum(quotient, Bounded::below(fits, 2).scaled(bit), false);
        }
        [quotient, rest]
    }

    fn division(&mut self, index: &Index, by: usize) -> [Bounded<'m>; 2] {
        if let Some(&known) = self.divisions.get(&(index.clone(), by)) {
            return known;
        }
        let (divisor, (least, greatest)) = (by as isize, index.range());
        let (mut quotient, mut counted) = (self.whole(0), self.whole(0));
        let mut rest = Index::from(index.constant);
        for (factor, atom) in index.terms.iter().cloned() {
            // Modulo the divisor any factor is positive, and a loop's multiples have counters.
            let (periods, step) = (factor.div_euclid(divisor), factor.rem_euclid(divisor) as usize);
            match atom {
                Atom::Loop(var)
                    if !by.is_power_of_two()
                        && var.id != Model::LENGTH
                        && step * (var.extent - 1) >= 2 * by =>
                {
                    let [more, remainder] =
                        self.counters.divided(var, step, by).map(|part| Timed::new(part, 0));
                    let whole = self.bounded(&(Index::from(var) * periods));
                    quotient = self.sum(
                        quotient,
                        Bounded::below(more, (var.extent - 1) * step / by + 1),
                        false,
                    );
                    quotient = self.sum(quotient, whole, false);
                    counted = self.sum(counted, Bounded::below(remainder, by), false);
                }
                _ => rest.terms.push((factor, atom)),
            }
        }
        let periods = rest.range().0.div_euclid(divisor);
        let rest = self.bounded(&(rest + -periods * divisor));
        let rest = self.sum(rest, counted, false);
        let [more, remainder] = if by.is_power_of_two() {
            let high = rest.value.map(|rest| rest.shift_right(by.ilog2()));
            [Bounded::new(high, 0, rest.greatest >> by.ilog2()), Bounded::below(rest.value, by)]
        } else {
            self.long_division(rest, by)
        };
        let quotient =
            self.sum(self.sum(quotient, more, false), self.whole(periods as i128), false);
        let [least, greatest] = [least, greatest].map(|end| end.div_euclid(divisor) as i128);
        *self
            .divisions
            .entry((index.clone(), by))
            .or_insert([Bounded::new(quotient.value, least, greatest), remainder])
    }

    fn atom(&mut self, atom: &Atom<NodeId>) -> Bounded<'m> {
        let value = match atom {
            Atom::Div(index, by) => return self.division(index, *by)[0],
            Atom::Mod(index, by) => return self.division(index, *by)[1],
            Atom::Loop(var) => {
                Timed::new(self.counters.times(*var, 1).expect("the length has a port"), 0)
            }
            Atom::Data(position, _) => self.value(*position),
            Atom::Clamp(index, extent) => {
                let (early, inside) = (
                    self.is_negative(index),
                    self.is_negative(&(index.clone() + -(*extent as isize))),
                );
                let (index, width) = (self.index(index), bits_for(*extent));
                self.cuts.combine(&[early, inside, index], GATE, |all| {
                    (!all[0]).mux(all[1].mux(all[2].resize(width).with_sign(false), extent - 1), 0)
                })
            }
            Atom::Reflect(index, extent) => {
                let phase = self.division(index, 2 * extent - 2)[1];
                let back = self.sum(self.whole(2 * *extent as i128 - 2), phase, true);
                let cost = carry_chain(bits_for(*extent)) + GATE;
                self.cuts.combine(&[phase.value, back.value], cost, |all| {
                    all[0].below(*extent).mux(all[0], all[1])
                })
            }
        };
        Bounded::below(value, atom.range().1 as usize + 1)
    }

    fn multiple(&mut self, atom: &Atom<NodeId>, factor: usize) -> Bounded<'m> {
        if let Atom::Loop(var) = *atom
            && let Some(counter) = self.counters.times(var, factor)
        {
            let value = Bounded::below(Timed::new(counter, 0), (var.extent - 1) * factor + 1);
            return Bounded { zeros: factor.trailing_zeros(), ..value };
        }
        let (value, bits) =
            (self.atom(atom), (0..usize::BITS).filter(|bit| factor >> bit & 1 == 1));
        bits.fold(self.whole(0), |sum, bit| self.sum(sum, value.scaled(bit), false))
    }

    fn bounded(&mut self, index: &Index) -> Bounded<'m> {
        let key = (index.clone(), self.cuts == Cuts::Allowed);
        if let Some(&known) = self.indices.get(&key) {
            return known;
        }
        let value = if index.constant != 0 {
            let moving = self.bounded(&Index { constant: 0, terms: index.terms.clone() });
            self.sum(moving, self.whole(index.constant as i128), false)
        } else {
            // Rising factors often lie side by side, and then need no adder.
            let mut terms = index.terms.clone();
            terms.sort_by_key(|&(factor, _)| (factor < 0, factor.abs()));
            terms.iter().fold(self.whole(0), |sum, (factor, atom)| {
                let term = self.multiple(atom, factor.unsigned_abs());
                self.sum(sum, term, *factor < 0)
            })
        };
        *self.indices.entry(key).or_insert(value)
    }

    /// The value of an index, signed if it can be negative.
    pub fn index(&mut self, index: &Index) -> Timed<'m> {
        self.bounded(index).value
    }

    /// Whether an index is negative.
    pub fn is_negative(&mut self, index: &Index) -> Timed<'m> {
        let (least, greatest) = index.range();
        if least >= 0 || greatest < 0 {
            return Timed::new(self.m.bit(greatest < 0), 0);
        }
        let moving = self.index(&Index { constant: 0, terms: index.terms.clone() });
        self.cuts.combine(&[moving], carry_chain(moving.signal.width()), |moving| {
            self.named(moving[0].below(-index.constant), "before")
        })
    }

    /// `evaluate` of an index that is linear in the counters, for the point about to start.
    pub fn now(
        &mut self,
        evaluate: fn(&mut Self, &Index) -> Timed<'m>,
        index: &Index,
    ) -> Signal<'m> {
        let cuts = std::mem::replace(&mut self.cuts, Cuts::Forbidden);
        let value = evaluate(self, index);
        self.cuts = cuts;
        value.signal
    }
}
