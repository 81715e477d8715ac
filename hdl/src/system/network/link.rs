//! Resolves a network's names: states, state arrays and channels.

use std::collections::HashSet;

use psiray::element::ElementType;

use super::{Kernel, Machine, Network, Place, Queue, Step, System, Task, Transition, task::START};
use crate::{
    Design, Error, Result,
    names::{Scope, plain},
};

fn invalid<T>(reason: String) -> Result<T> {
    Err(Error::Invalid(reason))
}

fn repeated<'a>(mut names: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = HashSet::new();
    names.find(|&name| !seen.insert(name))
}

struct Linker<'a> {
    tasks: &'a [Task],
    queues: Vec<Queue>,
    kernels: Scope,
}

pub(super) fn link(network: &Network) -> Result<System> {
    let Network { name, tasks, channels, .. } = network;
    if let Some(twin) = repeated(tasks.iter().map(|task| &task.name)) {
        return invalid(format!("two tasks are called `{twin}`"));
    } else if let Some(twin) = repeated(channels.iter().map(|(name, _)| name)) {
        return invalid(format!("the channel `{twin}` is given settings twice"));
    }
    let mut linker = Linker { tasks, queues: Vec::new(), kernels: Scope::default() };
    let machines = (0..tasks.len()).map(|task| linker.machine(task)).collect::<Result<_>>()?;
    let mut queues = linker.queues;
    if queues.iter().all(|queue| queue.sender.is_some()) {
        return invalid(format!("`{name}` needs a task that takes messages from the host"));
    } else if queues.len() > usize::from(u8::MAX) {
        return invalid(format!("`{name}` has {} channels, but may have 255", queues.len()));
    }
    for (name, settings) in channels {
        let Some(queue) = queues.iter_mut().find(|queue| &queue.name == name) else {
            return invalid(format!("no task uses the channel `{name}`"));
        };
        let least = settings.initial.len().max(1);
        if settings.capacity < least {
            return invalid(format!("`{name}` must have room for {least} messages at least"));
        } else if settings.capacity.saturating_mul(queue.bytes()) > super::MOST_BYTES {
            let (count, bytes) = (settings.capacity, queue.bytes());
            return invalid(format!(
                "{count} messages of {bytes} bytes in `{name}` would fit no RAM"
            ));
        }
        settings.initial.iter().try_for_each(|message| queue.accepts(message))?;
        queue.settings = settings.clone();
    }
    let Network { scheduler, ram_bytes, .. } = *network;
    Ok(System { name: plain(name), machines, queues, scheduler, ram_bytes, pruned: Vec::new() })
}

impl Linker<'_> {
    fn machine(&mut self, task: usize) -> Result<Machine> {
        let Task { name, arrays, transitions } = &self.tasks[task];
        if transitions.iter().all(|transition| transition.from != START) {
            return invalid(format!("`{name}` needs a transition from the state `{START}`"));
        } else if let Some(twin) = repeated(arrays.iter().map(|(name, _)| name)) {
            return invalid(format!("`{name}` keeps two arrays called `{twin}`"));
        }
        let mut states = vec![START.to_owned()];
        let mut number_of = |state: &String| {
            states.iter().position(|known| known == state).unwrap_or_else(|| {
                states.push(state.clone());
                states.len() - 1
            })
        };
        let mut steps = Vec::new();
        for transition in transitions {
            let from = number_of(&transition.from);
            let to = transition.to.as_ref().map_or(from, &mut number_of);
            steps.push(self.step(task, transition, [from, to])?);
        }
        Ok(Machine { name: name.clone(), states, arrays: arrays.clone(), steps })
    }

    fn step(&mut self, task: usize, transition: &Transition, states: [usize; 2]) -> Result<Step> {
        let design = &transition.design;
        let name = design.name();
        let (inputs, outputs) = (design.input_names(), design.output_names());
        if design.has_length() {
            let what = format!("`{name}` as a task, since it has a run-time length");
            return Err(Error::unsupported(what, "a channel's messages have one shape, so fix it"));
        }
        let mut receives = Vec::new();
        for ((input, _), sample) in inputs.iter().zip(design.samples()) {
            if let Place::Queue(queue) =
                self.place(task, input, false, sample.element, &sample.dims)?
            {
                if receives.contains(&queue) {
                    return invalid(format!("`{name}` has two inputs called `{input}`"));
                }
                receives.push(queue);
            }
        }
        let mut guard = None;
        if let Some(program) = &transition.guard {
            let (element, dims) = (program.result().element, program.result().dims());
            if element != ElementType::Bool || dims.iter().any(|&extent| extent != 1) {
                return invalid(format!(
                    "the guard of `{name}` must be one `bool`, but is {element} of shape {dims:?}"
                ));
            }
            let design = design.clone().computing_only("guard_holds", program.clone());
            guard = Some(self.kernel(task, design, &format!("may_{name}"))?);
        }
        let mut action = None;
        if !outputs.is_empty() {
            let mut kernel = self.kernel(task, design.clone(), name)?;
            for (output, array) in outputs.iter().zip(&kernel.model.signature.outputs) {
                kernel.outputs.push(self.place(task, output, true, array.element, &array.dims)?);
            }
            action = Some(kernel);
        }
        Ok(Step { name: name.into(), from: states[0], to: states[1], receives, guard, action })
    }

    /// A kernel whose outputs have no places yet.
    fn kernel(&mut self, task: usize, design: Design, name: &str) -> Result<Kernel> {
        // A number keeps the name apart from keywords, and it must survive being made plain.
        let short: String = plain(name).to_lowercase().chars().take(32).collect();
        let name = self.kernels.claim(&plain(&format!("t{task}_{short}")));
        let design = design.trimmed();
        design.model()?;
        let design = design.renamed(&name);
        let mut inputs = Vec::new();
        for ((input, _), sample) in design.input_names().iter().zip(design.samples()) {
            inputs.push(self.place(task, input, false, sample.element, &sample.dims)?);
        }
        Ok(Kernel { model: design.software_model()?, design, inputs, outputs: Vec::new() })
    }

    /// The state array or the channel that a task means by `name`.
    fn place(
        &mut self,
        task: usize,
        name: &str,
        is_output: bool,
        element: ElementType,
        dims: &[usize],
    ) -> Result<Place> {
        let Task { name: user, arrays, .. } = &self.tasks[task];
        let agree = |known: ElementType, known_dims: &[usize]| {
            if (known, known_dims) == (element, dims) {
                return Ok(());
            }
            invalid(format!(
                "`{name}` is {element} of shape {dims:?} in `{user}`, but was declared as {known} \
                 of shape {known_dims:?} before"
            ))
        };
        let kept = |name: &str| arrays.iter().position(|(array, _)| array == name);
        let array = if is_output { name.strip_prefix("next_").and_then(kept) } else { kept(name) };
        if let Some(array) = array {
            agree(arrays[array].1.element, &arrays[array].1.dims)?;
            return Ok(Place::Array(array));
        } else if kept(name).is_some() {
            return invalid(format!(
                "`{user}` keeps `{name}`, so call its new value `next_{name}`"
            ));
        } else if dims.contains(&0) || element == ElementType::Opaque {
            return invalid(format!("the messages of `{name}` must hold numbers or `bool`s"));
        }

        let number = self.queues.iter().position(|queue| queue.name == name).unwrap_or_else(|| {
            let (name, dims, settings) = (name.into(), dims.into(), Default::default());
            self.queues.push(Queue { name, element, dims, settings, sender: None, receiver: None });
            self.queues.len() - 1
        });
        let queue = &mut self.queues[number];
        agree(queue.element, &queue.dims)?;
        let (end, verb) =
            if is_output { (&mut queue.sender, "send") } else { (&mut queue.receiver, "receive") };
        if let Some(other) = end.replace(task).filter(|&other| other != task) {
            return invalid(format!(
                "`{}` and `{user}` both {verb} `{name}`, but a channel has one task at each end",
                self.tasks[other].name
            ));
        } else if queue.sender == queue.receiver {
            return invalid(format!("`{user}` sends `{name}` to itself: let it keep an array"));
        }
        Ok(Place::Queue(number))
    }
}
