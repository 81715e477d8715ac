//! Tasks, their transitions and their channels, as the user declares them.

use psiray::{array::Viewable, expr::Evaluate, form::program::Program};

use crate::{Data, Design};

/// The state in which every task begins.
pub(super) const START: &str = "start";

/// A state machine that reacts to messages. It begins in the state `"start"`.
///
/// A [`Design`] converts into a task with one transition and no state.
///
/// ```
/// use psiray::prelude::*;
/// use psiray_hdl::Design;
/// use psiray_hdl::system::{Network, Task, Workload};
///
/// let (x, total) = (array![0i32, 0], array![0i32, 0]);
/// let add = Design::new("add").input("x", &x).input("total", &total);
/// let add = add.output("next_total", &total + &x).output("sums", &total + &x);
/// let system = Network::new("sums").task(Task::new("sum").keeps("total", &total).on(add)).check()?;
///
/// let outcome = system.run(&Workload::new().send("x", &array![1, 2]).send("x", &array![10, 20]))?;
/// assert_eq!(outcome.messages["sums"][1].to_vec::<i32>()?, [11, 22]);
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Task {
    pub(super) name: String,
    pub(super) arrays: Vec<(String, Data)>,
    pub(super) transitions: Vec<Transition>,
}

impl Task {
    /// A task with no transitions yet.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), arrays: Vec::new(), transitions: Vec::new() }
    }

    /// Adds a state array that starts with these elements. A transition reads it as the input
    /// `name`, and replaces it with the output `next_name`.
    pub fn keeps(mut self, name: &str, initial: &impl Viewable) -> Self {
        self.arrays.push((name.into(), Data::of(initial)));
        self
    }

    /// Adds a transition. Of those whose messages have come and whose guards hold, the task takes
    /// the one that was added first.
    pub fn on(mut self, transition: impl Into<Transition>) -> Self {
        self.transitions.push(transition.into());
        self
    }
}

impl From<Design> for Task {
    fn from(design: Design) -> Self {
        Self::new(design.name()).on(design)
    }
}

/// One reaction of a [`Task`].
///
/// Each input of its design that is no state array takes a message from the channel of that name,
/// and each output that is no state array sends one. With no outputs, it only takes its messages.
///
/// ```
/// use psiray::prelude::*;
/// use psiray_hdl::Design;
/// use psiray_hdl::system::{Network, Task, Transition, Workload};
///
/// let x = array![0i32];
/// let take = |name| Design::new(name).input("x", &x);
/// let gate = Task::new("gate")
///     .on(Transition::new(take("open")).when(x.greater(5)).to("open"))
///     .on(take("ignore"))
///     .on(Transition::new(take("pass").output("y", &x * 2)).from("open"));
///
/// let work = [1, 9, 3].iter().fold(Workload::new(), |work, &x| work.send("x", &array![x]));
/// let outcome = Network::new("gate").task(gate).check()?.run(&work)?;
/// assert_eq!(outcome.messages["y"][0].to_vec::<i32>()?, [6]);
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Transition {
    pub(super) design: Design,
    pub(super) from: String,
    pub(super) to: Option<String>,
    pub(super) guard: Option<Program>,
}

impl Transition {
    /// A transition of the state `"start"` that has no guard and stays in its state.
    pub fn new(design: Design) -> Self {
        Self { design, from: START.into(), to: None, guard: None }
    }

    /// The state in which it can be taken.
    pub fn from(self, state: &str) -> Self {
        Self { from: state.into(), ..self }
    }

    /// The state that it leads to.
    pub fn to(self, state: &str) -> Self {
        Self { to: Some(state.into()), ..self }
    }

    /// Its guard: a tree of one `bool` over the design's arrays.
    pub fn when(self, guard: impl Evaluate) -> Self {
        Self { guard: Some(guard.explain()), ..self }
    }
}

impl From<Design> for Transition {
    fn from(design: Design) -> Self {
        Self::new(design)
    }
}

/// How a channel holds messages. The default holds two, and blocks its sender when it is full.
#[derive(Clone, Debug)]
#[must_use]
pub struct Channel {
    pub(in crate::system) capacity: usize,
    pub(in crate::system) overwrites: bool,
    pub(in crate::system) initial: Vec<Data>,
}

impl Default for Channel {
    fn default() -> Self {
        Self::holding(2)
    }
}

impl Channel {
    /// A channel with room for so many messages.
    pub fn holding(capacity: usize) -> Self {
        Self { capacity, overwrites: false, initial: Vec::new() }
    }

    /// When it is full, a new message pushes out the oldest, which is counted.
    pub fn overwriting(self) -> Self {
        Self { overwrites: true, ..self }
    }

    /// Adds a message that it holds from the start, as a feedback loop needs.
    pub fn starting_with(mut self, message: &impl Viewable) -> Self {
        self.initial.push(Data::of(message));
        self
    }
}
