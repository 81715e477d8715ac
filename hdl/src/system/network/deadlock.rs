//! Searches every state of a network's control for tasks that wait on each other.
//!
//! Only a task's state, the transition that it has chosen and the number of messages in each
//! channel count: a guard may go either way. Tasks that lie on no ring of channels, whichever way
//! these point, can be in no cycle of waits, and are treated like the host, which may send or
//! take a message at any time.

use std::collections::HashSet;

use super::{Step, System};
use crate::{Error, Result};

const MOST_STATES: usize = 200_000;

/// What decides who can move.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::system) struct Control {
    pub states: Vec<usize>,
    /// For each task, the transition that waits for room.
    pub chosen: Vec<Option<usize>>,
    pub counts: Vec<usize>,
}

/// The tasks and the channels that lie on rings.
pub(in crate::system) struct Rings<'a> {
    system: &'a System,
    queues: Vec<bool>,
}

pub(super) fn search(system: &System) -> Result<()> {
    let rings = Rings::of(system);
    let tasks: Vec<_> = (0..system.machines.len()).filter(|&task| rings.degree(task) > 0).collect();
    let first = Control::first(system);
    let (mut seen, mut pending) = (HashSet::from([first.clone()]), vec![first]);
    while let Some(control) = pending.pop() {
        if let Some(cycle) = rings.cycle(&control) {
            return Err(Error::Invalid(format!("`{}` can deadlock: {cycle}", system.name)));
        } else if seen.len() > MOST_STATES {
            return Err(Error::Invalid(format!(
                "`{}` has too many states to search for deadlocks: make its channels shorter, or \
                 skip the search with `trusting_guards`",
                system.name
            )));
        }
        let next = tasks.iter().flat_map(|&task| rings.moves(&control, task));
        pending.extend(next.filter(|next| seen.insert(next.clone())));
    }
    Ok(())
}

impl Control {
    pub fn first(system: &System) -> Self {
        let tasks = system.machines.len();
        let counts = system.queues.iter().map(|queue| queue.settings.initial.len()).collect();
        Self { states: vec![0; tasks], chosen: vec![None; tasks], counts }
    }
}

impl<'a> Rings<'a> {
    pub fn of(system: &'a System) -> Self {
        let inner = system.queues.iter().map(|queue| queue.sender.and(queue.receiver).is_some());
        let mut rings = Self { system, queues: inner.collect() };
        while let Some(leaf) = (0..system.machines.len()).find(|&task| rings.degree(task) == 1) {
            let queue = rings.touching(leaf).next().expect("its degree is 1");
            rings.queues[queue] = false;
        }
        rings
    }

    fn touching(&self, task: usize) -> impl Iterator<Item = usize> {
        (0..self.queues.len()).filter(move |&number| {
            let queue = &self.system.queues[number];
            self.queues[number] && [queue.sender, queue.receiver].contains(&Some(task))
        })
    }

    fn degree(&self, task: usize) -> usize {
        self.touching(task).count()
    }

    fn empty(&self, control: &Control, step: &Step) -> Vec<usize> {
        let receives = step.receives.iter().copied();
        receives.filter(|&queue| self.queues[queue] && control.counts[queue] == 0).collect()
    }

    fn full(&self, control: &Control, step: &Step) -> Vec<usize> {
        let blocks = |queue: usize| self.system.queues[queue].blocks_at(control.counts[queue]);
        step.sends().filter(|&queue| self.queues[queue] && blocks(queue)).collect()
    }

    fn moves(&self, control: &Control, task: usize) -> Vec<Control> {
        let steps = &self.system.machines[task].steps;
        let candidates = match control.chosen[task] {
            Some(chosen) => chosen..chosen + 1,
            None => 0..steps.len(),
        };
        let mut moves = Vec::new();
        for number in candidates {
            let (step, mut next) = (&steps[number], control.clone());
            if step.from != control.states[task] || !self.empty(control, step).is_empty() {
                continue;
            } else if self.full(control, step).is_empty() {
                self.take(&mut next, task, step);
            } else {
                next.chosen[task] = Some(number);
            }
            moves.push(next);
            if step.guard.is_none() && step.receives.iter().all(|&queue| self.queues[queue]) {
                break;
            }
        }
        moves
    }

    fn take(&self, control: &mut Control, task: usize, step: &Step) {
        (control.states[task], control.chosen[task]) = (step.to, None);
        for &queue in step.receives.iter().filter(|&&queue| self.queues[queue]) {
            control.counts[queue] -= 1;
        }
        for number in step.sends().filter(|&queue| self.queues[queue]) {
            let queue = &self.system.queues[number];
            if control.counts[number] < queue.settings.capacity {
                control.counts[number] += 1;
            } else if let Some(receiver) = queue.receiver {
                control.chosen[receiver] = None;
            }
        }
    }

    /// For each way in which a task could go on, the channels that hold it up.
    fn waits(&self, control: &Control, task: usize) -> Vec<Vec<usize>> {
        let steps = &self.system.machines[task].steps;
        if let Some(chosen) = control.chosen[task] {
            return vec![self.full(control, &steps[chosen])];
        }
        let open = steps.iter().filter(|step| step.from == control.states[task]);
        open.map(|step| self.empty(control, step)).collect()
    }

    fn other_end(&self, queue: usize, task: usize) -> usize {
        let queue = &self.system.queues[queue];
        let other = if queue.sender == Some(task) { queue.receiver } else { queue.sender };
        other.expect("a channel on a ring joins two tasks")
    }

    /// A cycle of tasks that wait for each other and for nothing else that can come, in words.
    pub fn cycle(&self, control: &Control) -> Option<String> {
        let waits: Vec<_> = (0..control.states.len()).map(|t| self.waits(control, t)).collect();
        // A task in a final state waits for nothing, so it is in no cycle.
        let mut stuck: Vec<_> = waits.iter().map(|ways| !ways.is_empty()).collect();
        let blocker = |stuck: &[bool], task: usize, way: &[usize]| {
            way.iter().copied().find(|&queue| stuck[self.other_end(queue, task)])
        };
        while let Some(freed) = (0..stuck.len()).find(|&task| {
            stuck[task] && waits[task].iter().any(|way| blocker(&stuck, task, way).is_none())
        }) {
            stuck[freed] = false;
        }

        let (mut task, mut path) = (stuck.iter().position(|&is| is)?, Vec::new());
        while path.iter().all(|&(earlier, _)| earlier != task) {
            let queue = blocker(&stuck, task, &waits[task][0])?;
            path.push((task, queue));
            task = self.other_end(queue, task);
        }
        let name = |task: usize| &self.system.machines[task].name;
        let describe = |&(task, queue): &(usize, usize)| {
            let verb = if control.chosen[task].is_some() { "take" } else { "send" };
            let (other, queue) = (self.other_end(queue, task), &self.system.queues[queue].name);
            format!("`{}` waits for `{}` to {verb} `{queue}`", name(task), name(other))
        };
        let cycle = path.iter().skip_while(|&&(earlier, _)| earlier != task);
        Some(cycle.map(describe).collect::<Vec<_>>().join(", and "))
    }
}
