//! A network once its names are resolved.

use psiray::element::ElementType;

use super::{Channel, Scheduler};
use crate::{
    Circuit, Data, Design, Error, Lite, Result,
    model::{Model, bytes_of},
};

/// A checked [`Network`](super::Network), to be run, estimated, split and built.
#[derive(Clone, Debug)]
pub struct System {
    pub(in crate::system) name: String,
    pub(in crate::system) machines: Vec<Machine>,
    pub(in crate::system) queues: Vec<Queue>,
    pub(in crate::system) scheduler: Scheduler,
    pub(in crate::system) ram_bytes: usize,
    pub(super) pruned: Vec<String>,
}

/// A checked task.
#[derive(Clone, Debug)]
pub(in crate::system) struct Machine {
    pub name: String,
    /// It begins in the first.
    pub states: Vec<String>,
    pub arrays: Vec<(String, Data)>,
    pub steps: Vec<Step>,
}

/// A checked transition.
#[derive(Clone, Debug)]
pub(in crate::system) struct Step {
    pub name: String,
    pub from: usize,
    pub to: usize,
    pub receives: Vec<usize>,
    pub guard: Option<Kernel>,
    pub action: Option<Kernel>,
}

/// A guard or an action.
#[derive(Clone, Debug)]
pub(in crate::system) struct Kernel {
    /// Its name is an identifier that no other kernel of the system has, in any case.
    pub design: Design,
    pub model: Model,
    pub inputs: Vec<Place>,
    /// Empty for a guard.
    pub outputs: Vec<Place>,
}

/// Where a kernel's array lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::system) enum Place {
    Queue(usize),
    /// A state array of the kernel's task.
    Array(usize),
}

/// A checked channel.
#[derive(Clone, Debug)]
pub(in crate::system) struct Queue {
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
    pub(in crate::system) fn can_wire(&self, queue: usize) -> bool {
        let (settings, place) = (&self.queues[queue].settings, Place::Queue(queue));
        let steps = || self.machines.iter().flat_map(|machine| &machine.steps);
        let reads = |kernel: &Option<Kernel>| kernel.iter().any(|k| k.inputs.contains(&place));
        let takers: Vec<_> = steps().filter(|step| step.receives.contains(&queue)).collect();
        (!settings.overwrites && settings.initial.is_empty())
            && steps().flat_map(Step::outputs).filter(|&made| made == place).count() == 1
            && matches!(takers[..], [step] if reads(&step.action) && !reads(&step.guard))
    }

    /// Each action of a hardware task, in the order of their addresses.
    pub(in crate::system) fn accelerated(&self, hardware: &[bool]) -> Vec<&Kernel> {
        let machines = self.machines.iter().zip(hardware).filter(|(_, is)| **is);
        machines.flat_map(|(machine, _)| &machine.steps).flat_map(|step| &step.action).collect()
    }

    /// The guards, and the actions of tasks that are not hardware.
    pub(in crate::system) fn compiled(&self, hardware: &[bool]) -> Vec<&Kernel> {
        let steps = self.machines.iter().zip(hardware).flat_map(|(machine, &is_hardware)| {
            machine.steps.iter().map(move |step| (step, is_hardware))
        });
        let kernels = steps
            .flat_map(|(step, is)| [step.guard.as_ref(), step.action.as_ref().filter(|_| !is)]);
        kernels.flatten().collect()
    }

    pub(in crate::system) fn task_called(&self, name: &str) -> Result<usize> {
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
        if message.is_of(*element, dims) {
            return Ok(());
        }
        Err(Error::Data(format!(
            "`{name}` carries {element} of shape {dims:?}, not {} of shape {:?}",
            message.element, message.dims
        )))
    }
}
