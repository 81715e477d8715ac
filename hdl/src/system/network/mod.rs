//! A network as the user declares it, and as it is once checked.

mod deadlock;
mod link;
mod prune;
mod task;

pub(super) use deadlock::{Control, Rings};
pub use task::{Channel, Task, Transition};

use psiray::element::ElementType;

use crate::{
    Circuit, Data, Design, Error, Lite, Result,
    model::{Model, bytes_of},
};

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

    /// Adds a task, or a [`Design`] as a stage with no state.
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
        if !(self.ram_bytes.is_power_of_two() && (16 << 10..=16 << 20).contains(&self.ram_bytes)) {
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

/// A checked [`Network`], to be run, estimated, split and built.
#[derive(Clone, Debug)]
pub struct System {
    pub(super) name: String,
    pub(super) machines: Vec<Machine>,
    pub(super) queues: Vec<Queue>,
    pub(super) scheduler: Scheduler,
    pub(super) ram_bytes: usize,
    pruned: Vec<String>,
}

/// A checked task.
#[derive(Clone, Debug)]
pub(super) struct Machine {
    pub name: String,
    /// It begins in the first.
    pub states: Vec<String>,
    pub arrays: Vec<(String, Data)>,
    pub steps: Vec<Step>,
}

/// A checked transition.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub name: String,
    pub from: usize,
    pub to: usize,
    pub receives: Vec<usize>,
    pub guard: Option<Kernel>,
    pub action: Option<Kernel>,
}

/// A guard or an action.
#[derive(Clone, Debug)]
pub(super) struct Kernel {
    /// Its name is an identifier that no other kernel of the system has, in any case.
    pub design: Design,
    pub model: Model,
    pub inputs: Vec<Place>,
    /// Empty for a guard.
    pub outputs: Vec<Place>,
}

/// Where a kernel's array lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Queue(usize),
    /// A state array of the kernel's task.
    Array(usize),
}

/// A checked channel.
#[derive(Clone, Debug)]
pub(super) struct Queue {
    pub name: String,
    pub element: ElementType,
    pub dims: Vec<usize>,
    pub settings: Channel,
    /// A task, or else the host.
    pub sender: Option<usize>,
    pub receiver: Option<usize>,
}

impl System {
    /// The tasks' names, in the order in which they were added.
    pub fn tasks(&self) -> Vec<&str> {
        self.machines.iter().map(|machine| machine.name.as_str()).collect()
    }

    /// The states and transitions that were left out because they can never be reached.
    pub fn pruned(&self) -> &[String] {
        &self.pruned
    }

    /// Whether a channel can be a plain FIFO: it blocks, starts empty, and joins one action to one
    /// other, with no guard that looks at its messages.
    pub(super) fn can_wire(&self, queue: usize) -> bool {
        let (settings, place) = (&self.queues[queue].settings, Place::Queue(queue));
        let steps = || self.machines.iter().flat_map(|machine| &machine.steps);
        let reads = |kernel: &Option<Kernel>| kernel.iter().any(|k| k.inputs.contains(&place));
        let takers: Vec<_> = steps().filter(|step| step.receives.contains(&queue)).collect();
        (!settings.overwrites && settings.initial.is_empty())
            && steps().flat_map(Step::outputs).filter(|&made| made == place).count() == 1
            && matches!(takers[..], [step] if reads(&step.action) && !reads(&step.guard))
    }

    /// Each action of a hardware task, in the order of their addresses.
    pub(super) fn accelerated(&self, hardware: &[bool]) -> Vec<&Kernel> {
        let machines = self.machines.iter().zip(hardware).filter(|(_, is)| **is);
        machines.flat_map(|(machine, _)| &machine.steps).flat_map(|step| &step.action).collect()
    }

    /// The guards, and the actions of tasks that are not hardware.
    pub(super) fn compiled(&self, hardware: &[bool]) -> Vec<&Kernel> {
        let steps = self.machines.iter().zip(hardware).flat_map(|(machine, &is_hardware)| {
            machine.steps.iter().map(move |step| (step, is_hardware))
        });
        let kernels = steps
            .flat_map(|(step, is)| [step.guard.as_ref(), step.action.as_ref().filter(|_| !is)]);
        kernels.flatten().collect()
    }

    pub(super) fn task_called(&self, name: &str) -> Result<usize> {
        let tasks = self.tasks();
        tasks.iter().position(|&task| task == name).ok_or_else(|| {
            Error::Invalid(format!("there is no task `{name}`, only {}", tasks.join(", ")))
        })
    }
}

impl Step {
    pub fn outputs(&self) -> impl Iterator<Item = Place> {
        self.action.iter().flat_map(|action| action.outputs.iter().copied())
    }

    pub fn sends(&self) -> impl Iterator<Item = usize> {
        self.outputs().filter_map(|place| match place {
            Place::Queue(queue) => Some(queue),
            Place::Array(_) => None,
        })
    }
}

impl Kernel {
    pub fn name(&self) -> &str {
        &self.model.signature.name
    }

    pub fn circuit(&self) -> Result<Circuit> {
        self.design.clone().interface(Lite).build()
    }

    /// The inputs' places, then the outputs'.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.inputs.iter().chain(&self.outputs).copied()
    }
}

impl Queue {
    /// The size of one message.
    pub fn bytes(&self) -> usize {
        self.dims.iter().product::<usize>() * bytes_of(self.element)
    }

    /// Whether its sender must wait while it holds so many messages.
    pub fn blocks_at(&self, count: usize) -> bool {
        !self.settings.overwrites && count >= self.settings.capacity
    }

    pub fn accepts(&self, message: &Data) -> Result<()> {
        let Self { name, element, dims, .. } = self;
        if (message.element, &message.dims, message.bytes.len()) == (*element, dims, self.bytes()) {
            return Ok(());
        }
        Err(Error::Data(format!(
            "`{name}` carries {element} of shape {dims:?}, not {} of shape {:?}",
            message.element, message.dims
        )))
    }
}
