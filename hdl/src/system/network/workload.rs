//! What goes into a run of a system, and what comes out.

use std::collections::{BTreeMap, VecDeque};

use psiray::array::Viewable;

use super::System;
use crate::{Data, Error, Result};

/// The messages that the host sends, and when their results are due.
///
/// The host works in rounds. It fills the input channels, lets the system run until no task can
/// move, and empties the output channels. Time stands still while it has the turn.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Workload {
    messages: Vec<(String, Data)>,
    pub(in crate::system) period: Option<u64>,
    pub(in crate::system) deadline: Option<u64>,
}

impl Workload {
    /// No messages yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a message for an input channel.
    pub fn send(mut self, channel: &str, message: &impl Viewable) -> Self {
        self.messages.push((channel.into(), Data::of(message)));
        self
    }

    /// The most cycles from a message's arrival to a result that it causes.
    pub fn deadline(self, cycles: u64) -> Self {
        Self { deadline: Some(cycles), ..self }
    }

    /// For co-simulation: in place of the host, a source such as a sensor offers each input
    /// channel a message every so many cycles, and results are taken at once.
    pub fn every(self, cycles: u64) -> Self {
        Self { period: Some(cycles), ..self }
    }

    /// The messages for each of the system's channels.
    pub(in crate::system) fn sorted(&self, system: &System) -> Result<Vec<VecDeque<&Data>>> {
        let mut sorted = vec![VecDeque::new(); system.queues.len()];
        let inputs = || system.queues.iter().enumerate().filter(|(_, q)| q.sender.is_none());
        for (name, message) in &self.messages {
            let Some((number, queue)) = inputs().find(|(_, queue)| &queue.name == name) else {
                let names: Vec<_> = inputs().map(|(_, queue)| queue.name.as_str()).collect();
                let names = names.join(", ");
                return Err(Error::Data(format!("there is no input `{name}`, only {names}")));
            };
            queue.accepts(message)?;
            sorted[number].push_back(message);
        }
        Ok(sorted)
    }
}

/// What a run gave, by the channels' names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The messages of each output channel.
    pub messages: BTreeMap<String, Vec<Data>>,
    /// For each channel that overwrote messages, how many.
    pub overwritten: BTreeMap<String, u64>,
    /// For each channel that still holds messages, how many.
    pub left: BTreeMap<String, u64>,
}
