//! Which tasks are hardware, and which channels then become wires.

use std::collections::BTreeSet;

use super::{Kernel, Place, Queue, System};
use crate::Result;

/// Which tasks are hardware. The rest run on the processor.
///
/// A hardware task has an accelerator for each transition's action. Its guards and the choice of
/// a transition stay in the firmware.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mapping(BTreeSet<String>);

impl Mapping {
    /// Every task in software.
    pub fn software() -> Self {
        Self::default()
    }

    /// These tasks in hardware.
    pub fn hardware<'a>(tasks: impl IntoIterator<Item = &'a str>) -> Self {
        Self(tasks.into_iter().map(String::from).collect())
    }

    pub(in crate::system) fn placement(&self, system: &System) -> Result<Placement> {
        let mut hardware = vec![false; system.machines.len()];
        for name in &self.0 {
            hardware[system.task_called(name)?] = true;
        }
        Ok(Placement::new(system, hardware))
    }
}

impl std::fmt::Display for Mapping {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<_> = self.0.iter().map(String::as_str).collect();
        f.pad(&if names.is_empty() { "none".into() } else { names.join(", ") })
    }
}

/// A mapping by position.
#[derive(Clone, Debug)]
pub(in crate::system) struct Placement {
    pub hardware: Vec<bool>,
    /// For each channel, whether it is a FIFO between two accelerators.
    pub wired: Vec<bool>,
}

impl Placement {
    /// Every task in software.
    pub fn software(system: &System) -> Self {
        Self::new(system, vec![false; system.machines.len()])
    }

    fn new(system: &System, hardware: Vec<bool>) -> Self {
        let wired = |(number, queue): (usize, &Queue)| {
            let mut ends = [queue.sender, queue.receiver].into_iter();
            ends.all(|end| end.is_some_and(|task| hardware[task])) && system.can_wire(number)
        };
        Self { wired: system.queues.iter().enumerate().map(wired).collect(), hardware }
    }

    /// For each of a kernel's inputs and outputs, whether it is wired.
    pub fn wiring(&self, kernel: &Kernel) -> Vec<bool> {
        kernel.places().map(|place| self.is_wired(place)).collect()
    }

    pub fn is_wired(&self, place: Place) -> bool {
        matches!(place, Place::Queue(queue) if self.wired[queue])
    }
}
