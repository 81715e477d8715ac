//! The cycles that the processor takes for each kind of instruction and of scheduling.

use std::{fmt, ops, str::FromStr};

use crate::{Error, Result};

/// What has a price. The instructions come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::system) enum Cost {
    /// Arithmetic, or a branch that is not taken.
    Simple,
    Branch,
    Jump,
    /// A jump through a register.
    Return,
    Load,
    Store,
    Multiply,
    Divide,
    BusRead,
    BusWrite,
    /// Entering and leaving the scheduler.
    Run,
    /// Offering a task its turn.
    Visit,
    /// What that costs beyond, if the task is hardware.
    Watch,
    /// Seeing whether one transition's state and messages are there.
    Test,
    /// Calling a guard or an action.
    Call,
    Take,
    Send,
    /// Starting an accelerator.
    Launch,
    /// Asking whether it is done.
    Poll,
    /// Lowering its interrupt.
    Collect,
}

const NAMES: [&str; Cost::Collect as usize + 1] = [
    "simple",
    "branch",
    "jump",
    "return",
    "load",
    "store",
    "multiply",
    "divide",
    "bus_read",
    "bus_write",
    "run",
    "visit",
    "watch",
    "test",
    "call",
    "take",
    "send",
    "launch",
    "poll",
    "collect",
];

/// How many instructions of each kind some code runs.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::system) struct Work([u64; Cost::Run as usize]);

impl Work {
    pub(super) fn count(&mut self, instruction: Cost) {
        self.0[instruction as usize] += 1;
    }
}

/// The processor's cycles for each kind of instruction and each step of the scheduler. It prints
/// and parses as lines of a name and a number.
#[derive(Clone, Debug, PartialEq)]
pub struct Costs(pub(in crate::system) [f64; NAMES.len()]);

impl Costs {
    pub(in crate::system) fn price(&self, work: &Work) -> f64 {
        work.0.iter().zip(self.0).map(|(&count, cycles)| count as f64 * cycles).sum()
    }
}

impl Default for Costs {
    /// Those of the generated system, as calibrated.
    fn default() -> Self {
        include_str!("costs.txt").parse().expect("the calibration writes this file")
    }
}

impl ops::Index<Cost> for Costs {
    type Output = f64;

    fn index(&self, cost: Cost) -> &f64 {
        &self.0[cost as usize]
    }
}

impl fmt::Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        NAMES.iter().zip(self.0).try_for_each(|(name, cycles)| writeln!(f, "{name} {cycles:.2}"))
    }
}

impl FromStr for Costs {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut costs = [0.0; NAMES.len()];
        for (cost, name) in costs.iter_mut().zip(NAMES) {
            let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
            let value = value.and_then(|value| value.trim().parse::<f64>().ok());
            *cost =
                value.filter(|cycles| cycles.is_finite() && *cycles >= 0.0).ok_or_else(|| {
                    Error::Invalid(format!(
                        "the costs need a line `{name}` with a number of cycles"
                    ))
                })?;
        }
        Ok(Self(costs))
    }
}
