//! Plays a system as its firmware and its host would, with estimates in place of work.
//!
//! `visit` mirrors the C that `firmware::network` writes, and `play` mirrors `host.py`.

use std::collections::VecDeque;

use super::{
    prediction::{Activity, Span, Trace},
    values::{Value, Values},
};
use crate::{
    Error, Result,
    system::{
        estimate::{Cost, Estimates, Work},
        network::{
            Control, Kernel, Outcome, Place, Placement, Rings, Scheduler, Step, System, Workload,
        },
    },
};

/// So many transitions with no message from the host are taken for an endless loop.
const MOST_TRANSITIONS: usize = 100_000;

#[derive(Clone, Copy)]
struct Message {
    value: Value,
    /// When the newest input that it stems from arrived.
    origin: f64,
}

/// An action that an accelerator is working on.
struct Job {
    step: usize,
    results: Vec<Value>,
    ends: f64,
}

struct Progress {
    state: usize,
    chosen: Option<usize>,
    job: Option<Job>,
    arrays: Vec<Value>,
    origin: f64,
}

struct Engine<'a> {
    system: &'a System,
    placement: &'a Placement,
    /// With none, nothing takes time.
    estimates: Option<&'a Estimates>,
    values: &'a mut Values,
    period: Option<u64>,
    /// For each channel, what the host has yet to send. With a period, `origin` is when.
    unsent: Vec<VecDeque<Message>>,
    queues: Vec<VecDeque<Message>>,
    tasks: Vec<Progress>,
    transitions: usize,
    outcome: Outcome,
    trace: Trace,
}

pub(in crate::system) fn play(
    system: &System,
    placement: &Placement,
    estimates: Option<&Estimates>,
    workload: &Workload,
    values: &mut Values,
) -> Result<(Outcome, Trace)> {
    let period = workload.period.filter(|_| estimates.is_some());
    let mut message =
        |data, origin: u64| Message { value: values.add(data), origin: origin as f64 };
    let (mut unsent, mut queues) = (Vec::new(), Vec::new());
    for (queue, sent) in system.queues.iter().zip(workload.sorted(system)?) {
        let times = (0u64..).map(|turn| turn.saturating_mul(period.unwrap_or(0)));
        unsent.push(sent.into_iter().zip(times).map(|(data, at)| message(data, at)).collect());
        queues.push(queue.settings.initial.iter().map(|data| message(data, 0)).collect());
    }
    let tasks = system.machines.iter().map(|machine| {
        let arrays = machine.arrays.iter().map(|(_, data)| values.add(data)).collect();
        Progress { state: 0, chosen: None, job: None, arrays, origin: 0.0 }
    });
    let mut engine = Engine {
        tasks: tasks.collect(),
        system,
        placement,
        estimates,
        values,
        period,
        unsent,
        queues,
        transitions: 0,
        outcome: Outcome::default(),
        trace: Trace::default(),
    };
    loop {
        let sent = engine.send_inputs();
        engine.run()?;
        let taken = engine.take_outputs();
        let is_blocked = engine.tasks.iter().any(|task| task.chosen.is_some());
        if !(sent || taken) || !(is_blocked || engine.next_unsent().is_some()) {
            return engine.finish();
        }
    }
}

impl<'a> Engine<'a> {
    fn next_unsent(&self) -> Option<usize> {
        self.unsent.iter().position(|messages| !messages.is_empty())
    }

    fn has_room(&self, queue: usize) -> bool {
        !self.system.queues[queue].blocks_at(self.queues[queue].len())
    }

    fn send(&mut self, number: usize, message: Message) {
        let queue = &self.system.queues[number];
        if self.queues[number].len() == queue.settings.capacity {
            self.queues[number].pop_front();
            *self.outcome.overwritten.entry(queue.name.clone()).or_default() += 1;
            if let Some(receiver) = queue.receiver {
                self.tasks[receiver].chosen = None;
            }
        }
        self.queues[number].push_back(message);
    }

    fn send_inputs(&mut self) -> bool {
        let (now, mut sent) = (self.trace.now, false);
        for queue in 0..self.queues.len() {
            while self.has_room(queue)
                && let Some(message) = self.unsent[queue].pop_front_if(|next| next.origin <= now)
            {
                let origin = if self.period.is_some() { message.origin } else { now };
                self.send(queue, Message { origin, ..message });
                (sent, self.transitions) = (true, 0);
            }
        }
        sent
    }

    fn take_outputs(&mut self) -> bool {
        let mut taken = false;
        for (queue, held) in self.system.queues.iter().zip(&mut self.queues) {
            if queue.receiver.is_none() {
                taken |= !held.is_empty();
                let messages = held.drain(..).map(|message| self.values[message.value].clone());
                self.outcome.messages.entry(queue.name.clone()).or_default().extend(messages);
            }
        }
        taken
    }

    fn finish(mut self) -> Result<(Outcome, Trace)> {
        let control = Control {
            states: self.tasks.iter().map(|task| task.state).collect(),
            chosen: self.tasks.iter().map(|task| task.chosen).collect(),
            counts: self.queues.iter().map(VecDeque::len).collect(),
        };
        if let Some(cycle) = Rings::of(self.system).cycle(&control) {
            return Err(Error::Data(format!("`{}` has deadlocked: {cycle}", self.system.name)));
        } else if let Some(queue) = self.next_unsent() {
            let (name, count) = (&self.system.queues[queue].name, self.unsent[queue].len());
            return Err(Error::Data(format!(
                "`{name}` stays full with {count} messages unsent, since no task can move"
            )));
        }
        let left = self.system.queues.iter().zip(control.counts).filter(|&(_, count)| count > 0);
        self.outcome.left = left.map(|(queue, count)| (queue.name.clone(), count as u64)).collect();
        Ok((self.outcome, self.trace))
    }

    fn pay(&mut self, cost: Cost, times: usize) {
        self.trace.now += self.estimates.map_or(0.0, |all| all.costs[cost]) * times as f64;
    }

    /// Keeps the processor busy for a task.
    fn work(&mut self, task: usize, activity: Activity, work: impl Fn(&Estimates) -> Work) {
        let start = self.trace.now;
        self.trace.now += self.estimates.map_or(0.0, |all| all.costs.price(&work(all)));
        self.trace.spans.push(Span { task, activity, start, end: self.trace.now });
    }

    /// The scheduler, until no task can move.
    fn run(&mut self) -> Result<()> {
        self.pay(Cost::Run, 1);
        loop {
            let mut moved = false;
            for task in 0..self.tasks.len() {
                if self.period.is_some() {
                    moved |= self.send_inputs() | self.take_outputs();
                }
                moved |= self.visit(task)?;
                if moved && self.system.scheduler == Scheduler::FixedPriority {
                    break;
                }
            }
            if moved {
                continue;
            }
            let jobs = self.tasks.iter().flat_map(|task| &task.job).map(|job| job.ends);
            let open =
                (0..self.queues.len()).filter(|&q| self.period.is_some() && self.has_room(q));
            let arrivals = open.flat_map(|queue| self.unsent[queue].front());
            let Some(next) = jobs.chain(arrivals.map(|next| next.origin)).reduce(f64::min) else {
                return Ok(());
            };
            self.trace.asleep += (next - self.trace.now).max(0.0);
            self.trace.now = self.trace.now.max(next);
        }
    }

    /// Gives a task its turn, and tells whether it moved.
    fn visit(&mut self, task: usize) -> Result<bool> {
        let steps = &self.system.machines[task].steps;
        self.pay(Cost::Visit, 1);
        self.pay(Cost::Watch, self.placement.hardware[task].into());
        let had_job = self.tasks[task].job.is_some();
        if had_job {
            self.pay(Cost::Poll, 1);
            let now = self.trace.now;
            let Some(job) = self.tasks[task].job.take_if(|job| job.ends <= now) else {
                return Ok(false);
            };
            self.pay(Cost::Collect, 1);
            self.transfer(task, &steps[job.step], true);
            self.complete(task, &steps[job.step], job.results);
        }
        if self.tasks[task].chosen.is_none() {
            self.tasks[task].chosen = self.choose(task)?;
        }
        let fits = |number: &mut usize| steps[*number].sends().all(|queue| self.has_room(queue));
        let Some(number) = self.tasks[task].chosen.clone().take_if(fits) else {
            return Ok(had_job);
        };
        self.tasks[task].chosen = None;
        self.begin(task, number)?;
        Ok(true)
    }

    fn apply(&mut self, task: usize, kernel: &Kernel) -> Result<Vec<Value>> {
        let value = |place: &Place| match *place {
            Place::Queue(queue) => self.queues[queue][0].value,
            Place::Array(array) => self.tasks[task].arrays[array],
        };
        let inputs = kernel.inputs.iter().map(value).collect();
        self.values.apply(kernel, inputs)
    }

    fn compute(&mut self, task: usize, kernel: &Kernel) {
        self.pay(Cost::Call, 1);
        self.work(task, Activity::Software, |all| all.code(kernel).work);
    }

    fn choose(&mut self, task: usize) -> Result<Option<usize>> {
        for (number, step) in self.system.machines[task].steps.iter().enumerate() {
            self.pay(Cost::Test, 1);
            let is_empty = |&queue: &usize| self.queues[queue].is_empty();
            if step.from != self.tasks[task].state || step.receives.iter().any(is_empty) {
                continue;
            }
            let Some(guard) = &step.guard else { return Ok(Some(number)) };
            self.compute(task, guard);
            let verdict = self.apply(task, guard)?[0];
            if self.values[verdict].bytes[0] != 0 {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    fn begin(&mut self, task: usize, number: usize) -> Result<()> {
        let machine = &self.system.machines[task];
        let step = &machine.steps[number];
        self.transitions += 1;
        if self.transitions > MOST_TRANSITIONS {
            return Err(Error::Data(format!(
                "`{}` still takes `{}` after {MOST_TRANSITIONS} transitions with no new input",
                machine.name, step.name
            )));
        }
        let results = step.action.as_ref().map_or(Ok(Vec::new()), |k| self.apply(task, k))?;
        let taken = step.receives.iter().flat_map(|&queue| self.queues[queue].pop_front());
        if let Some(origin) = taken.map(|message| message.origin).reduce(f64::max) {
            self.tasks[task].origin = origin;
        }
        self.pay(Cost::Take, step.receives.len());
        match &step.action {
            Some(action) if self.placement.hardware[task] => {
                self.transfer(task, step, false);
                self.pay(Cost::Launch, 1);
                let start = self.trace.now;
                let cycles = self.estimates.map_or(0, |all| all.accelerator(action).cycles);
                let ends = start + cycles as f64;
                self.trace.spans.push(Span {
                    task,
                    activity: Activity::Hardware,
                    start,
                    end: ends,
                });
                self.tasks[task].job = Some(Job { step: number, results, ends });
            }
            action => {
                action.iter().for_each(|action| self.compute(task, action));
                self.complete(task, step, results);
            }
        }
        Ok(())
    }

    /// The processor copies an accelerator's inputs, or its outputs.
    fn transfer(&mut self, task: usize, step: &'a Step, outputs: bool) {
        let (placement, Some(action)) = (self.placement, &step.action) else { return };
        for (array, place) in action.places().enumerate() {
            if (array >= action.inputs.len()) == outputs && !placement.is_wired(place) {
                self.work(task, Activity::Transfer, |all| all.accelerator(action).transfers[array]);
            }
        }
    }

    fn complete(&mut self, task: usize, step: &Step, results: Vec<Value>) {
        self.pay(Cost::Send, results.len());
        // A state array's old value is taken like a message.
        self.pay(Cost::Take, results.len() - step.sends().count());
        self.tasks[task].state = step.to;
        let origin = self.tasks[task].origin;
        for (place, value) in step.outputs().zip(results) {
            match place {
                Place::Array(array) => self.tasks[task].arrays[array] = value,
                Place::Queue(queue) => {
                    if self.system.queues[queue].receiver.is_none() {
                        self.trace.results.push([origin, self.trace.now]);
                    }
                    self.send(queue, Message { value, origin });
                }
            }
        }
    }
}
