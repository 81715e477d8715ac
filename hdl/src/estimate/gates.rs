//! Single bits of logic, simplified as they are made.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A cell's output, or in the lowest bit its inverse.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Bit(u32);

pub(super) const ZERO: Bit = Bit(0);
pub(super) const ONE: Bit = Bit(1);

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Bit {
    pub fn cell(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.cell() == 0
    }

    fn inverted_if(self, inverted: bool) -> Self {
        Self(self.0 ^ u32::from(inverted))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    And,
    Xor,
    Mux,
    /// A bit of a carry chain.
    Carry,
    Sum,
    /// The data, the enable and the reset.
    Flop,
    /// A net that was read before it was driven.
    Alias,
    /// A port, or a bit from a block that needs the cell of its first input.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub kind: Kind,
    /// Those that it does not use are constants.
    pub inputs: [Bit; 3],
}

impl Cell {
    pub fn is_gate(self) -> bool {
        matches!(self.kind, Kind::And | Kind::Xor | Kind::Mux | Kind::Alias)
    }
}

pub(super) struct Gates {
    pub cells: Vec<Cell>,
    known: FxHashMap<Cell, Bit>,
}

impl Gates {
    pub fn new() -> Self {
        Self {
            cells: vec![Cell { kind: Kind::Other, inputs: [ZERO; 3] }],
            known: FxHashMap::default(),
        }
    }

    pub fn fresh(&mut self, kind: Kind, inputs: [Bit; 3]) -> Bit {
        self.cells.push(Cell { kind, inputs });
        Bit(2 * (self.cells.len() as u32 - 1))
    }

    pub fn shared(&mut self, kind: Kind, inputs: [Bit; 3]) -> Bit {
        let (cell, next) = (Cell { kind, inputs }, Bit(2 * self.cells.len() as u32));
        let bit = *self.known.entry(cell).or_insert(next);
        self.cells.extend((bit == next).then_some(cell));
        bit
    }

    /// A cell that stands for a block: it needs all these bits to exist.
    pub fn needing(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        let block = self.fresh(Kind::Other, [ZERO; 3]);
        bits.into_iter().fold(block, |block, bit| self.fresh(Kind::Other, [block, bit, ZERO]))
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        match (a.min(b), a.max(b)) {
            (ONE, b) => b,
            (a, b) if a == b => a,
            (a, b) if a == ZERO || a == !b => ZERO,
            (a, b) => self.shared(Kind::And, [a, b, ZERO]),
        }
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let [x, y] = [a.min(b), a.max(b)].map(|bit| Bit(bit.0 & !1));
        let plain = match x {
            ZERO => y,
            _ if x == y => ZERO,
            _ => self.shared(Kind::Xor, [x, y, ZERO]),
        };
        plain.inverted_if(a.is_inverted() != b.is_inverted())
    }

    pub fn mux(&mut self, condition: Bit, yes: Bit, no: Bit) -> Bit {
        match (condition, yes, no) {
            _ if condition == ONE || yes == no => yes,
            (ZERO, ..) => no,
            (_, _, ZERO | ONE) => {
                self.and(condition, yes.inverted_if(no == ONE)).inverted_if(no == ONE)
            }
            (_, ZERO | ONE, _) => self.mux(!condition, no, yes),
            _ => self.shared(Kind::Mux, [condition, yes, no]),
        }
    }

    /// Whether all the bits are set, as a balanced tree.
    pub fn all(&mut self, bits: &[Bit]) -> Bit {
        let [left, right] = match bits {
            [only] => return *only,
            _ => [&bits[..bits.len() / 2], &bits[bits.len() / 2..]].map(|half| self.all(half)),
        };
        self.and(left, right)
    }

    pub fn add(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Vec<Bit> {
        let mut before = None;
        let sum = |(&a, &b): (&Bit, &Bit)| {
            let differ = self.xor(a, b);
            let sum = if carry.is_constant() || differ.is_constant() {
                self.xor(differ, carry)
            } else {
                self.shared(Kind::Sum, [differ, carry, ZERO])
            };
            // The cheaper operand feeds the chain; extended signs leave the carry as it is.
            let generated =
                if b.is_constant() || (self.cells[a.cell()].is_gate() && !a.is_constant()) {
                    b
                } else {
                    a
                };
            carry = match differ {
                ZERO => a,
                _ if differ == ONE || generated == carry || before == Some((a, b)) => carry,
                _ => self.shared(Kind::Carry, [differ, carry, Bit(generated.0 & !1)]),
            };
            before = Some((a, b));
            sum
        };
        a.iter().zip(b).map(sum).collect()
    }

    pub fn less(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        a.iter().zip(b).fold(ZERO, |less, (&a, &b)| {
            let differ = self.xor(a, b);
            self.mux(differ, b, less)
        })
    }

    /// The bits moved towards the first by `count` places, with `fill` behind them.
    pub fn shift(&mut self, mut bits: Vec<Bit>, count: &[Bit], fill: Bit) -> Vec<Bit> {
        for (level, &moves) in count.iter().enumerate() {
            let moved = |at: usize| {
                bits.get(at.saturating_add(1 << level.min(32))).copied().unwrap_or(fill)
            };
            bits = (0..bits.len()).map(|at| self.mux(moves, moved(at), bits[at])).collect();
        }
        bits
    }
}
