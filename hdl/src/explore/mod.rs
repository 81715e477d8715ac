//! The search for good schedules.
//!
//! 1. `layouts` lists the lanes that each nest could have, with bounds on cycles and area.
//! 2. `space` makes schedules of them, and varies their tiles, outer lanes and overlap.
//! 3. `search` ranks those by sketches of their plans, and builds and estimates the best.

mod layouts;
mod plot;
mod search;
mod space;

use std::fmt;

pub(crate) use search::{Search, Subject};

use crate::{Device, Estimate, Schedule};

/// A schedule, and what its circuit is estimated to take.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// Give it to [`Design::schedule`](crate::Design::schedule) to build the circuit.
    pub schedule: Schedule,
    /// That circuit's estimate, for a job of the greatest length. Beyond 5,000 cycles they come
    /// from the nests' starts and ends, and can differ a little from the circuit's own estimate.
    pub estimate: Estimate,
}

/// What [`Design::explore`](crate::Design::explore) found. It prints as a table.
#[derive(Clone, Debug)]
pub struct Exploration {
    name: String,
    device: Device,
    /// Fastest first. Each point takes fewer LUTs, DSPs or block RAMs than every faster one.
    pub front: Vec<Point>,
    /// The schedules that were planned and ranked.
    pub searched: usize,
    /// Those of them that were built and estimated in full.
    pub built: usize,
}

impl Exploration {
    fn title(&self) -> String {
        let Self { name, device, searched, built, .. } = self;
        format!(
            "{name} within {}: {searched} schedules searched, {built} built (estimated)",
            device.name
        )
    }
}

impl fmt::Display for Exploration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n    cycles    LUTs  flip-flops  DSPs  block RAMs  schedule", self.title())?;
        self.front.iter().try_for_each(|Point { schedule, estimate: Estimate { cycles, area } }| {
            write!(
                f,
                "\n{cycles:>10}{:>8}{:>12}{:>6}{:>12}  {schedule}",
                area.luts, area.flip_flops, area.dsps, area.block_rams
            )
        })
    }
}
