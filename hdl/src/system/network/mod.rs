//! A network as the user declares it, with its workloads and its mappings.

mod checked;
mod deadlock;
mod link;
mod mapping;
mod prune;
mod task;
mod workload;

pub use checked::System;
pub(super) use checked::{Kernel, Machine, Place, Queue, Step};
pub(super) use deadlock::{Control, Rings};
pub use mapping::Mapping;
pub(super) use mapping::Placement;
pub use task::{Channel, Task, Transition};
pub use workload::{Outcome, Workload};

use crate::{Error, Result};

/// The largest RAM, and so the most that a channel can hold.
const MOST_BYTES: usize = 16 << 20;

/// Tasks joined by channels. An output of one task is a channel to the task that has an input of
/// the same name; the host holds the other end of every name that is left.
///
/// ```
/// use psiray::prelude::*;
/// use psiray_hdl::Design;
/// use psiray_hdl::system::{Network, Workload};
///
/// let x = array![1i32, 2, 3];
/// let system = Network::new("chain")
///     .task(Design::new("mirror").input("x", &x).output("mirrored", x.rev()))
///     .task(Design::new("square").input("mirrored", &x).output("y", &x * &x))
///     .check()?;
/// let outcome = system.run(&Workload::new().send("x", &x))?;
/// assert_eq!(outcome.messages["y"][0].to_vec::<i32>()?, [9, 4, 1]);
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Network {
    name: String,
    tasks: Vec<Task>,
    channels: Vec<(String, Channel)>,
    scheduler: Scheduler,
    ram_bytes: usize,
    may_deadlock: bool,
}

/// Which task the processor turns to next. It never interrupts one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scheduler {
    /// Each in turn.
    #[default]
    RoundRobin,
    /// The first that can move, in the order in which they were added.
    FixedPriority,
}

impl Network {
    /// A network with no tasks yet.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            tasks: Vec::new(),
            channels: Vec::new(),
            scheduler: Scheduler::default(),
            ram_bytes: 64 << 10,
            may_deadlock: false,
        }
    }

    /// Adds a task, or a [`Design`](crate::Design) as a stage with no state.
    pub fn task(mut self, task: impl Into<Task>) -> Self {
        self.tasks.push(task.into());
        self
    }

    /// Gives a channel other than the default settings.
    pub fn channel(mut self, name: &str, channel: Channel) -> Self {
        self.channels.push((name.into(), channel));
        self
    }

    /// Chooses the firmware's scheduler.
    pub fn scheduler(self, scheduler: Scheduler) -> Self {
        Self { scheduler, ..self }
    }

    /// Sets the size of the processor's RAM, which holds the firmware, the channels and the state
    /// arrays: a power of two from 16 KiB to 16 MiB. The default is 64 KiB.
    pub fn ram_bytes(self, ram_bytes: usize) -> Self {
        Self { ram_bytes, ..self }
    }

    /// Skips the search for deadlocks. That search lets every guard go either way, so it may find
    /// one that the data rules out.
    pub fn trusting_guards(self) -> Self {
        Self { may_deadlock: true, ..self }
    }

    /// Joins the tasks, and prunes what can never run.
    ///
    /// # Errors
    /// If a design cannot be built, the ends of a channel disagree, or the network can deadlock.
    pub fn check(&self) -> Result<System> {
        if !(self.ram_bytes.is_power_of_two() && (16 << 10..=MOST_BYTES).contains(&self.ram_bytes))
        {
            return Err(Error::Invalid(format!(
                "the RAM must be a power of two from 16 KiB to 16 MiB, not {} bytes",
                self.ram_bytes
            )));
        }
        let mut system = link::link(self)?;
        prune::prune(&mut system)?;
        if !self.may_deadlock {
            deadlock::search(&system)?;
        }
        Ok(system)
    }
}
