//! What a co-simulation found.

use std::fmt;

use crate::{
    Area,
    system::{Mapping, Outcome},
    text::list,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    Software,
    Transfer,
    Hardware,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub task: usize,
    pub activity: Activity,
    pub start: f64,
    pub end: f64,
}

/// When things happened, in cycles.
#[derive(Clone, Debug, Default)]
pub(in crate::system) struct Trace {
    pub now: f64,
    /// How long the processor waited.
    pub(super) asleep: f64,
    pub(super) spans: Vec<Span>,
    /// For each result, when its input arrived and when it was made.
    pub(super) results: Vec<[f64; 2]>,
}

/// The estimated behaviour and size of one mapping. It prints as a short report.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// The mapping.
    pub mapping: Mapping,
    /// The results. Those of overwriting channels depend on the timing.
    pub outcome: Outcome,
    /// The cycles of the whole workload, as the system's timer would count them.
    pub cycles: u64,
    /// The whole system, with its processor and its RAM.
    pub area: Area,
    /// The RAM that the firmware needs: code, constants, channels and stack.
    pub ram_bytes: usize,
    pub(super) tasks: Vec<String>,
    pub(super) deadline: Option<u64>,
    pub(super) trace: Trace,
}

impl Prediction {
    /// For each result in turn, the cycles since the newest input that it stems from arrived.
    pub fn latencies(&self) -> Vec<u64> {
        self.trace.results.iter().map(|[origin, made]| (made - origin).round() as u64).collect()
    }

    /// The greatest of the [`latencies`](Self::latencies), or with no results all the cycles.
    pub fn latency(&self) -> u64 {
        self.latencies().into_iter().max().unwrap_or(self.cycles)
    }

    /// How many results came after the workload's deadline.
    pub fn missed(&self) -> usize {
        let deadline = self.deadline.unwrap_or(u64::MAX);
        self.latencies().into_iter().filter(|&latency| latency > deadline).count()
    }

    /// The share of the time that the processor is awake, and then each task's accelerators busy.
    pub fn utilisation(&self) -> Vec<(&str, f64)> {
        let total = self.trace.now.max(1.0);
        let accelerators = self.tasks.iter().enumerate().filter_map(|(task, name)| {
            let spans = self.trace.spans.iter();
            let own = spans.filter(|span| (span.task, span.activity) == (task, Activity::Hardware));
            let busy = own.map(|span| span.end - span.start).reduce(|a, b| a + b)?;
            Some((name.as_str(), busy / total))
        });
        [("processor", 1.0 - self.trace.asleep / total)].into_iter().chain(accelerators).collect()
    }
}

impl fmt::Display for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = |(name, share): (&str, f64)| format!("{name} {:.0}%", 100.0 * share);

        writeln!(f, "in hardware  {}", self.mapping)?;
        writeln!(f, "cycles       {} (estimated)", self.cycles)?;
        write!(f, "latency      {} at worst", self.latency())?;
        if let Some(deadline) = self.deadline {
            let (missed, results) = (self.missed(), self.trace.results.len());
            write!(f, "; {missed} of {results} results miss the deadline of {deadline}")?;
        }
        writeln!(f, "\nutilisation  {}", list(self.utilisation().into_iter().map(share)))?;
        for (channel, count) in &self.outcome.overwritten {
            writeln!(f, "overwritten  {count} in `{channel}`")?;
        }
        write!(f, "size         {}; {} bytes of firmware", self.area, self.ram_bytes)
    }
}
