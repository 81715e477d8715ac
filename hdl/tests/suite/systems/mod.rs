//! Networks of tasks: their meaning, their estimates, and the systems that are built from them.

mod networks;
mod platforms;
mod predictions;

use psiray::prelude::*;
use psiray_hdl::{
    Design,
    system::{Outcome, Task, Transition, Workload},
};

type Row = Array<i32, shape![_]>;

fn row(value: i32) -> Row {
    Array::from_fn([1], |_| value)
}

/// Takes a number from each input, and sends twice the first to each output.
fn stage(name: &str, inputs: &[&str], outputs: &[&str]) -> Design {
    let rows: Vec<_> = inputs.iter().map(|_| row(1)).collect();
    let declared = inputs.iter().zip(&rows);
    let design = declared.fold(Design::new(name), |design, (name, row)| design.input(name, row));
    outputs.iter().fold(design, |design, name| design.output(name, &rows[0] + &rows[0]))
}

/// Sends the sum of a number from each input to each output.
fn adder(name: &str, [left, right]: [&str; 2], outputs: &[&str]) -> Design {
    let (a, b) = (row(1), row(2));
    let design = Design::new(name).input(left, &a).input(right, &b);
    outputs.iter().fold(design, |design, name| design.output(name, &a + &b))
}

/// Ignores numbers until one is above 10. From then on it sends their running total, from 100,
/// until a negative one makes it start again.
fn trigger(input: &str, output: &str) -> Task {
    let (x, total) = (row(1), row(100));
    let take = |name| Design::new(name).input(input, &x).input("total", &total);
    let add = take("add").output("next_total", &total + &x).output(output, &total + &x);
    Task::new("trigger")
        .keeps("total", &total)
        .on(Transition::new(take("arm")).when(x.greater(10)).to("armed"))
        .on(take("ignore"))
        .on(Transition::new(add).from("armed").when(x.greater(-1)))
        .on(Transition::new(take("disarm")).from("armed").to("start"))
}

fn sending(workload: Workload, channel: &str, numbers: &[i32]) -> Workload {
    numbers.iter().fold(workload, |workload, &number| workload.send(channel, &row(number)))
}

fn numbers(outcome: &Outcome, channel: &str) -> Vec<i32> {
    outcome.messages[channel].iter().flat_map(|data| data.to_vec::<i32>().unwrap()).collect()
}
