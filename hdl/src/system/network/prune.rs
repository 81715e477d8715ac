//! Leaves out the states and transitions that no run can reach.

use super::{Machine, Place, Step, System};
use crate::{Error, Result};

pub(super) fn prune(system: &mut System) -> Result<()> {
    let count = |system: &System| system.machines.iter().map(|m| m.steps.len()).sum::<usize>();
    loop {
        let before = count(system);
        for task in 0..system.machines.len() {
            prune_steps(system, task)?;
        }
        if count(system) == before {
            break;
        }
    }
    for machine in &mut system.machines {
        let reached = reached(machine);
        let number = |state: usize| reached[..state].iter().filter(|&&is| is).count();
        for step in &mut machine.steps {
            (step.from, step.to) = (number(step.from), number(step.to));
        }
        for (state, &is_reached) in std::mem::take(&mut machine.states).into_iter().zip(&reached) {
            if is_reached {
                machine.states.push(state);
            } else {
                system.pruned.push(format!("the state `{state}` of `{}`", machine.name));
            }
        }
        refuse_spinning(machine)?;
    }
    Ok(())
}

fn prune_steps(system: &mut System, task: usize) -> Result<()> {
    let (machine, mut kept) = (&system.machines[task], Vec::<Step>::new());
    let reached = reached(machine);
    let is_fed = |&number: &usize| {
        let queue = &system.queues[number];
        let sends = |step: &Step| step.sends().any(|sent| sent == number);
        !queue.settings.initial.is_empty()
            || queue.sender.is_none_or(|sender| system.machines[sender].steps.iter().any(sends))
    };
    for step in &machine.steps {
        let hides = |earlier: &Step| {
            (earlier.from == step.from && earlier.guard.is_none())
                && earlier.receives.iter().all(|queue| step.receives.contains(queue))
        };
        let verdict = fixed_verdict(machine, step)?;
        if reached[step.from]
            && verdict != Some(false)
            && step.receives.iter().all(is_fed)
            && !kept.iter().any(hides)
        {
            let mut step = step.clone();
            step.guard.take_if(|_| verdict.is_some());
            kept.push(step);
        } else {
            system.pruned.push(format!("the transition `{}` of `{}`", step.name, machine.name));
        }
    }
    system.machines[task].steps = kept;
    Ok(())
}

/// The value of a guard that reads only constants and state arrays that nothing changes.
fn fixed_verdict(machine: &Machine, step: &Step) -> Result<Option<bool>> {
    let Some(guard) = &step.guard else { return Ok(None) };
    let changes = |place| machine.steps.iter().flat_map(Step::outputs).any(|made| made == place);
    let mut inputs = guard.design.samples();
    for (number, (_, is_read)) in guard.design.input_names().into_iter().enumerate() {
        match guard.inputs[number] {
            place @ Place::Array(array) if !changes(place) => {
                inputs[number] = machine.arrays[array].1.clone();
            }
            _ if is_read => return Ok(None),
            _ => {}
        }
    }
    Ok(Some(guard.model.run(&inputs)?[0].bytes[0] != 0))
}

/// For each state, whether these steps lead to it from `start`.
fn closure(machine: &Machine, start: usize, usable: impl Fn(&Step) -> bool) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; machine.states.len()], vec![start]);
    while let Some(state) = pending.pop() {
        if !std::mem::replace(&mut reached[state], true) {
            let steps = machine.steps.iter().filter(|step| step.from == state && usable(step));
            pending.extend(steps.map(|step| step.to));
        }
    }
    reached
}

fn reached(machine: &Machine) -> Vec<bool> {
    closure(machine, 0, |_| true)
}

/// A loop of transitions that wait for nothing would keep the processor for ever.
fn refuse_spinning(machine: &Machine) -> Result<()> {
    let is_free = |step: &Step| step.receives.is_empty() && step.guard.is_none();
    let spins = |step: &&Step| is_free(step) && closure(machine, step.to, is_free)[step.from];
    machine.steps.iter().find(spins).map_or(Ok(()), |step| {
        Err(Error::Invalid(format!(
            "`{}` would take `{}` for ever: give it a message to wait for, or a guard",
            machine.name, step.name
        )))
    })
}
