//! What a network means, and what is refused.

use psiray::prelude::*;
use psiray_hdl::{
    Design,
    system::{Channel, Network, Task, Transition, Workload},
};

use super::{adder, numbers, row, sending, stage, trigger};

fn xs(values: &[i32]) -> Workload {
    sending(Workload::new(), "x", values)
}

fn refusal(network: Network) -> String {
    network.check().unwrap_err().to_string()
}

#[test]
fn guards_choose_transitions_and_state_arrays_last() {
    let system = Network::new("n").task(trigger("x", "y")).check().unwrap();
    let outcome = system.run(&xs(&[3, 11, 1, 2, -5, 4, 12, 7])).unwrap();
    assert_eq!(numbers(&outcome, "y"), [101, 103, 110]);
}

/// `join` gets its second operands only after all of the first have been offered.
fn late_join(channel: Channel) -> Network {
    let network = Network::new("n").task(stage("double", &["x"], &["d"]));
    network.task(adder("join", ["d", "z"], &["y"])).channel("d", channel)
}

#[test]
fn a_full_channel_blocks_its_sender_and_loses_nothing() {
    let system = late_join(Channel::holding(1)).check().unwrap();
    let outcome = system.run(&sending(xs(&[1, 2, 3, 4, 5]), "z", &[100, 200, 300])).unwrap();
    assert_eq!(numbers(&outcome, "y"), [102, 204, 306]);
    assert!(outcome.overwritten.is_empty());
    assert_eq!(outcome.left, [("d".into(), 1), ("x".into(), 1)].into());
    let stuck = system.run(&xs(&[1, 2, 3, 4, 5])).unwrap_err().to_string();
    assert_eq!(stuck, "`x` stays full with 2 messages unsent, since no task can move");
}

#[test]
fn an_overwriting_channel_keeps_the_newest_and_counts_the_rest() {
    let system = late_join(Channel::holding(2).overwriting()).check().unwrap();
    let outcome = system.run(&xs(&[1, 2, 3, 4, 5])).unwrap();
    assert_eq!((outcome.overwritten["d"], outcome.left["d"]), (3, 2));

    let network = Network::new("n").task(stage("double", &["x"], &["y"]));
    let system = network.channel("x", Channel::holding(2).overwriting()).check().unwrap();
    let outcome = system.run(&xs(&[1, 2, 3, 4, 5])).unwrap();
    assert_eq!((numbers(&outcome, "y"), outcome.overwritten["x"]), (vec![8, 10], 3));
}

#[test]
fn what_cannot_be_reached_is_pruned() {
    let (x, limit) = (row(0), row(5));
    let take = |name| Design::new(name).input("x", &x).input("limit", &limit);
    let task = Task::new("first")
        .keeps("limit", &limit)
        .on(Transition::new(take("never")).when(limit.greater(5)).to("alarm"))
        .on(Transition::new(stage("warn", &["x"], &["warnings"])).from("alarm"))
        .on(stage("pass", &["x"], &["y"]))
        .on(take("hidden"));
    let network = Network::new("n").task(task).task(stage("log", &["warnings"], &["lines"]));
    let system = network.check().unwrap();
    let mut pruned = system.pruned().to_vec();
    pruned.sort();
    let expected = [
        "the state `alarm` of `first`",
        "the transition `hidden` of `first`",
        "the transition `log` of `log`",
        "the transition `never` of `first`",
        "the transition `warn` of `first`",
    ];
    assert_eq!(pruned, expected);
    assert_eq!(numbers(&system.run(&xs(&[4])).unwrap(), "y"), [8]);
}

fn feedback() -> Network {
    let add = adder("add", ["x", "back"], &["forth", "y"]);
    Network::new("loop").task(add).task(stage("double", &["forth"], &["back"]))
}

#[test]
fn a_loop_deadlocks_unless_it_starts_with_a_message() {
    let cycle =
        "`add` waits for `double` to send `back`, and `double` waits for `add` to send `forth`";
    assert_eq!(refusal(feedback()), format!("`loop` can deadlock: {cycle}"));
    let trusted = feedback().trusting_guards().check().unwrap();
    assert_eq!(
        trusted.run(&xs(&[1])).unwrap_err().to_string(),
        format!("`loop` has deadlocked: {cycle}")
    );

    let primed = feedback().channel("back", Channel::holding(1).starting_with(&row(10)));
    assert_eq!(numbers(&primed.check().unwrap().run(&xs(&[1, 2, 3])).unwrap(), "y"), [11, 24, 51]);
}

#[test]
fn a_channel_too_short_for_a_burst_deadlocks() {
    // One task sends two of `a` and then a `b`; the other wants the `b` first.
    let sequence = |name, designs: [Design; 3]| {
        let states = ["start", "second", "third", "start"];
        let steps = designs.into_iter().zip(states.windows(2));
        steps.fold(Task::new(name), |task, (design, at)| {
            task.on(Transition::new(design).from(at[0]).to(at[1]))
        })
    };
    let network = |room| {
        Network::new("n")
            .task(sequence("writer", ["a", "a", "b"].map(|to| stage("write", &["x"], &[to]))))
            .task(sequence("reader", ["b", "a", "a"].map(|from| stage("read", &[from], &["y"]))))
            .channel("a", Channel::holding(room))
    };
    assert_eq!(
        refusal(network(1)),
        "`n` can deadlock: `writer` waits for `reader` to take `a`, and `reader` waits for `writer` to send `b`"
    );
    assert_eq!(
        numbers(&network(2).check().unwrap().run(&xs(&[1, 2, 3])).unwrap(), "y"),
        [12, 4, 8]
    );
}

#[test]
fn a_fork_and_a_join_deadlock_only_if_a_branch_may_drop_messages() {
    let network = |branch: Task| {
        let fork = Network::new("n").task(stage("fork", &["x"], &["a", "b"]));
        fork.task(branch).task(adder("join", ["c", "b"], &["y"]))
    };
    let balanced = network(stage("double", &["a"], &["c"]).into()).check().unwrap();
    assert_eq!(numbers(&balanced.run(&xs(&[1, 2, 3, 4])).unwrap(), "y"), [6, 12, 18, 24]);
    let error = refusal(network(trigger("a", "c")));
    assert!(error.contains("`fork` waits for `join` to take `b`"), "{error}");
}

#[test]
fn a_loop_that_never_rests_is_reported() {
    let network = Network::new("n")
        .task(stage("ping", &["b"], &["a"]))
        .task(stage("pong", &["a"], &["b"]))
        .task(stage("other", &["x"], &["y"]))
        .channel("a", Channel::holding(1).starting_with(&row(0)));
    let error = network.check().unwrap().run(&xs(&[])).unwrap_err().to_string();
    assert!(error.contains("after 100000 transitions with no new input"), "{error}");
}

#[test]
fn mistakes_are_named() {
    let (one, pair) = (row(0), Array::from_fn([2], |_| 0i32));
    let base = || Network::new("n").task(stage("s", &["x"], &["y"]));
    let keeper = |design: Design| base().task(Task::new("t").keeps("k", &one).on(design));
    let wide = || Design::new("t").input("y", &pair).output("z", &pair + &pair);
    let cases = [
        (Network::new("n"), "needs a task that takes messages from the host"),
        (base().task(stage("s", &["y"], &["z"])), "two tasks are called `s`"),
        (base().task(stage("t", &["x"], &["z"])), "`s` and `t` both receive `x`"),
        (base().task(stage("t", &["w"], &["y"])), "`s` and `t` both send `y`"),
        (
            base().task(wide()),
            "`y` is i32 of shape [2] in `t`, but was declared as i32 of shape [1]",
        ),
        (base().channel("q", Channel::default()), "no task uses the channel `q`"),
        (base().channel("x", Channel::holding(usize::MAX)), "bytes in `x` would fit no RAM"),
        (base().channel("x", Channel::holding(0)), "`x` must have room"),
        (
            base().channel("x", Channel::default().starting_with(&pair)),
            "`x` carries i32 of shape [1]",
        ),
        (base().task(Task::new("t")), "needs a transition from the state `start`"),
        (base().ram_bytes(5000), "a power of two"),
        (keeper(stage("t", &["y"], &["k"])), "call its new value `next_k`"),
        (keeper(stage("t", &["k"], &["next_k"])), "would take `t` for ever"),
        (
            Network::new("n")
                .task(Task::new("t").on(Transition::new(wide()).when(pair.greater(0)))),
            "must be one `bool`, but is bool of shape [2]",
        ),
    ];
    for (network, expected) in cases {
        let error = refusal(network);
        assert!(error.contains(expected), "{error}");
    }
    let error = |workload| base().check().unwrap().run(&workload).unwrap_err().to_string();
    assert_eq!(error(Workload::new().send("y", &one)), "there is no input `y`, only x");
    assert!(error(Workload::new().send("x", &pair)).ends_with("not i32 of shape [2]"));
}
