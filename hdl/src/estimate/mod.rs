//! Cycles and area without a simulator or synthesis.

mod area;
mod blocks;
mod control;
mod counts;
mod device;
mod gates;
mod hosts;
mod mapping;
mod outline;
mod sketch;

use std::fmt;

pub use area::tally;
pub use device::Device;
pub(crate) use outline::outline_cycles;
pub(crate) use sketch::{Sketcher, unconverted};

use crate::{Area, interface::Top, netlist::Module, schedule::Plan};

/// A job of up to so many cycles is timed by running the circuit's control logic.
const LONGEST_RUN: u64 = 150_000;

/// What a circuit is expected to take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The cycles of one job, as [`Outcome::cycles`](crate::Outcome::cycles) counts them.
    pub cycles: u64,
    /// Its resources on a Xilinx 7-series part.
    pub area: Area,
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} cycles, {} (estimated)", self.cycles, self.area)
    }
}

/// The area that [`synthesise`](crate::synthesis::synthesise) is expected to report.
pub fn area_of(module: &Module) -> Area {
    tally(module).area()
}

/// The cycles of a job of this length. No control signal depends on data, so the few nets that
/// decide when things move can be run alone. A long job has the plan's outline, corrected by two
/// shorter jobs if the design can run those.
pub(crate) fn cycles(plan: &Plan, latencies: &[u32], top: &Top, length: usize) -> u64 {
    let outline = |length| outline_cycles(plan, latencies, length);
    let whole = outline(length);
    if whole <= LONGEST_RUN {
        return hosts::run_job(top, length).unwrap_or(whole);
    }
    let shortened = |least: usize| {
        let mut lengths = (1..usize::BITS)
            .map(|halvings| length >> halvings)
            .take_while(|&length| length / 2 >= least);
        let longer = lengths.find(|&length| outline(length) <= LONGEST_RUN / 2)?;
        let [(x0, y0), (x1, y1)] =
            [longer / 2, longer].map(|length| (outline(length), hosts::run_job(top, length)));
        Some(
            y1? + (u128::from(y1?.checked_sub(y0?)?) * u128::from(whole - x1))
                .checked_div((x1 - x0).into())? as u64,
        )
    };
    top.signature.length.as_ref().and_then(|length| shortened(length.least)).unwrap_or(whole)
}
