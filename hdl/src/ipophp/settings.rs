//! The registers that describe a job.

use std::fmt;

use super::{Ipophp, Kind};
use crate::{interface::RegisterMap, model::bytes_of, netlist::bits_for};

pub(super) const OPERANDS: [&str; 2] = ["a", "b"];

/// What makes a term of an element of each operand. Its number is the register's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pair {
    Times,
    Plus,
    Minus,
    And,
    /// The element of `a`.
    Left,
    /// The product of narrow integers, in 64 bits.
    FullProduct,
}

/// What combines terms. Its number is the register's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Total {
    /// This also passes a single term on unchanged.
    Or,
    Sum,
    Min,
    Max,
}

/// One of the circuit's two nests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Loops {
    Spread,
    Serial,
}

/// A register. Operands count from `a`, and loops from the innermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    Pair,
    Total,
    Along,
    Stop(Loops, usize),
    Step(usize),
    Start { operand: usize },
    Stride { operand: usize, loops: Loops, level: usize },
    Leap { operand: usize },
    Carry { operand: usize, level: usize },
}

impl Loops {
    fn prefix(self) -> &'static str {
        if self == Self::Serial { "serial_" } else { "" }
    }

    fn name(self, level: usize) -> String {
        format!("{self:?} loop {level}").to_lowercase()
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Pair => f.write_str("pair"),
            Self::Total => f.write_str("total"),
            Self::Along => f.write_str("along"),
            Self::Stop(loops, level) => write!(f, "{}stop{level}", loops.prefix()),
            Self::Step(level) => write!(f, "step{level}"),
            Self::Start { operand } => write!(f, "{}_start", OPERANDS[operand]),
            Self::Stride { operand, loops, level } => {
                write!(f, "{}_{}stride{level}", OPERANDS[operand], loops.prefix())
            }
            Self::Leap { operand } => write!(f, "{}_leap", OPERANDS[operand]),
            Self::Carry { operand, level } => write!(f, "{}_carry{level}", OPERANDS[operand]),
        }
    }
}

impl Setting {
    /// Whether it is a distance in an operand's memory, around whose end it wraps.
    pub fn is_distance(self) -> bool {
        matches!(self, Self::Stride { .. } | Self::Leap { .. } | Self::Carry { .. })
    }

    fn meaning(self) -> String {
        match self {
            Self::Pair => {
                "a term: 0 `a * b`, 1 `a + b`, 2 `a - b`, 3 `a & b`, 4 `a`, 5 `a * b` widened"
                    .into()
            }
            Self::Total => {
                "what combines terms: 0 or (also for one term), 1 sum, 2 min, 3 max".into()
            }
            Self::Along => "the spread loops run over 0 results, 1 terms".into(),
            Self::Stop(loops, level) => format!("the extent of {}", loops.name(level)),
            Self::Step(level) => {
                format!("digit {level} of the number of lanes, with the stops as radices")
            }
            Self::Start { operand } => format!("the first position in `{}`", OPERANDS[operand]),
            Self::Stride { operand, loops, level } => format!(
                "the move in `{}` when {} steps and those inside it restart",
                OPERANDS[operand],
                loops.name(level)
            ),
            Self::Leap { operand } => {
                format!("the move in `{}` when each spread loop adds its step", OPERANDS[operand])
            }
            Self::Carry { operand, level } => format!(
                "the further move in `{}` when spread loop {level} then carries",
                OPERANDS[operand]
            ),
        }
    }
}

impl Ipophp {
    /// Every setting that the circuit follows, whether it is a register or fixed.
    pub(super) fn settings(&self) -> Vec<Setting> {
        let spread = 0..self.spread_loops();
        let serial = (0..self.serial_loops()).map(|level| (Loops::Serial, level));
        let loops = spread.clone().map(|level| (Loops::Spread, level)).chain(serial);
        let mut all = vec![Setting::Pair, Setting::Total, Setting::Along];
        all.extend(loops.clone().map(|(loops, level)| Setting::Stop(loops, level)));
        all.extend(spread.clone().map(Setting::Step));
        for operand in 0..self.operands() {
            all.push(Setting::Start { operand });
            all.extend(loops.clone().map(|(loops, level)| Setting::Stride {
                operand,
                loops,
                level,
            }));
            all.push(Setting::Leap { operand });
            all.extend((0..spread.end - 1).map(|level| Setting::Carry { operand, level }));
        }
        all
    }

    /// The value of a setting that is the same for every job of a specialised circuit.
    pub(super) fn fixed(&self, setting: Setting) -> Option<u32> {
        use Kind::{Hadamard, Inner, Kronecker, Outer, Reduction};
        use Setting::{Carry, Stride};
        Some(match (self.only?, setting) {
            (Reduction, Setting::Pair) => Pair::Left as u32,
            (Inner, Setting::Pair) if self.result_element() != self.element => {
                Pair::FullProduct as u32
            }
            (_, Setting::Pair) => Pair::Times as u32,
            (Inner | Reduction, Setting::Total) => Total::Sum as u32,
            (_, Setting::Start { .. }) => 0,
            (Inner | Reduction, _) => return None,
            (_, Setting::Total) => Total::Or as u32,
            (_, Setting::Along) => 0,
            (Hadamard, Setting::Step(_)) => self.lanes as u32,
            (Hadamard, Setting::Leap { .. }) => (self.lanes % self.memory) as u32,
            (Hadamard, Stride { .. }) => 1,
            (Outer | Kronecker, Stride { operand: 0, level: 0, .. }) => 0,
            (_, Stride { operand: 0, level: 1 | 3, .. } | Carry { operand: 0, level: 0 }) => 1,
            (_, Stride { operand: 1, level: 0 | 2, .. }) => 1,
            _ => return None,
        })
    }

    /// The settings that are registers, in order of address.
    pub(super) fn registers(&self) -> Vec<Setting> {
        self.settings().into_iter().filter(|&setting| self.fixed(setting).is_none()).collect()
    }

    pub(super) fn bits_of(&self, setting: Setting) -> u32 {
        match setting {
            Setting::Pair => 3,
            Setting::Total => 2,
            Setting::Along => 1,
            Setting::Stop(..) => {
                bits_for(self.memory.max(self.result_memory()).max(self.lanes) + 1)
            }
            Setting::Step(_) => bits_for(self.lanes + 1),
            _ => bits_for(self.memory),
        }
    }

    pub(super) fn map(&self) -> RegisterMap {
        let map = self.registers().into_iter().fold(RegisterMap::default(), |map, setting| {
            map.setting(&setting.to_string(), self.bits_of(setting), setting.meaning())
        });
        let bytes = (self.memory * bytes_of(self.element)) as u32;
        let map = OPERANDS[..self.operands()].iter().fold(map, |map, name| map.input(name, bytes));
        map.output("c", (self.result_memory() * bytes_of(self.result_element())) as u32)
    }
}
