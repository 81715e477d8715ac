//! Runs an expression in every way, and compares each result with the naive one.

use std::panic::{self, AssertUnwindSafe};

use psiray::{
    element::{Part, Scalar, simd::Level},
    form::program::Program,
    prelude::*,
    shape::IntoShape,
};

use super::{
    naive::{Naive, Value},
    random::{Random, Sample},
};

/// The budgets of the cases that every run has: around the path for tiny sizes, the vector widths
/// and the pieces of scratch space.
pub const QUICK: &[(usize, u64)] = &[(1, 4), (6, 12), (24, 12), (90, 10), (600, 6), (9_000, 2)];
/// More cases, the last of them large enough to be shared among threads.
pub const THOROUGH: &[(usize, u64)] =
    &[(8, 30), (40, 50), (300, 20), (2_000, 12), (20_000, 3), (300_000, 1)];
/// The interpreter is too slow for budgets above this.
const INTERPRETED: usize = 600;

/// A memory checker is slow, so it runs fewer and smaller cases, and not the interpreter, which has
/// no unsafe code.
fn is_brief() -> bool {
    std::env::var_os("PSIRAY_BRIEF").is_some()
}

/// Runs `case` on each budget as often as the plan says, and adds what was drawn to any panic.
pub fn cases(name: &str, plan: &[(usize, u64)], case: fn(&mut Random)) {
    let base = name.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(131) ^ u64::from(byte));
    let threads = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for &(budget, count) in plan {
        let (budget, count) =
            if is_brief() { (budget.min(4_500), count.div_ceil(4)) } else { (budget, count) };
        for round in 0..count {
            let mut random = Random::new(base ^ (budget as u64) << 20 ^ round, budget);
            let run = AssertUnwindSafe(|| threads.install(|| case(&mut random)));
            assert!(panic::catch_unwind(run).is_ok(), "{name} failed on {}", random.log);
        }
    }
}

/// Each distinct expression compiles only this function; the rest sees it through `dyn`.
pub fn compare<T: Sample<Total: Sample>, S: Shape + IntoShape<Shape = S>>(
    random: &mut Random,
    expression: Expr<impl Lazy<T>, S>,
    expected: &Naive,
) {
    let ways = Ways {
        eval: &|| expression.eval(),
        assign: &|mut out| out.assign(expression.par()),
        add: &|mut out| out += expression,
        sum: &|| expression.par().sum(),
        lower: &|| expression.lower(),
    };
    ways.compare(random, expression.shape(), expected);
}

struct Ways<'a, T: Sample, S: Shape> {
    eval: &'a dyn Fn() -> Array<T, S>,
    assign: &'a dyn Fn(ViewMut<'_, T, S>),
    add: &'a dyn Fn(ViewMut<'_, T, S>),
    sum: &'a dyn Fn() -> T::Total,
    lower: &'a dyn Fn() -> (Program, Vec<Vec<Scalar>>),
}

impl<T: Sample<Total: Sample>, S: Shape + IntoShape<Shape = S>> Ways<'_, T, S> {
    /// Each case meets every level, and over the cases so does each way.
    fn compare(&self, random: &mut Random, shape: S, expected: &Naive) {
        assert_eq!(shape.dims().as_ref(), expected.dims, "the shape");
        let largest = expected.largest();
        let slack = tolerance(T::EPSILON, largest, expected.rounded);
        let magnitudes: f64 = expected.values.iter().map(|value| value.l1_norm()).sum();
        let total: Value = expected.values.iter().sum();
        let total_slack =
            tolerance(T::EPSILON, magnitudes, 0.0) + slack * expected.values.len() as f64;

        let levels = std::iter::repeat_with(Level::available).flatten().skip(random.below(3));
        for (way, level) in ["eval", "assign", "+=", "sum"].into_iter().zip(levels) {
            random.log += &format!("; {way} at {level:?}");
            level.run(|| match way {
                "eval" => agree(way, (self.eval)().as_slice(), &expected.values, slack),
                "sum" => agree(way, &[(self.sum)()], &[total], total_slack),
                _ => {
                    let (write, kept) =
                        if way == "+=" { (self.add, 1.0) } else { (self.assign, 0.0) };
                    let placement = random.placement(&expected.dims, false);
                    let mut wanted = stale(placement.len);
                    let mut memory: Vec<T> = wanted.iter().map(|&x| T::from_value(x)).collect();
                    write(placement.view_mut(shape, &mut memory));
                    overlay(&mut wanted, kept, placement.offsets(), expected);
                    agree(way, &memory, &wanted, slack);
                }
            });
        }

        if random.budget <= INTERPRETED && !is_brief() {
            interpret((self.lower)(), expected, slack);
        }
    }
}

/// What a destination holds beforehand.
fn stale(len: usize) -> Vec<Value> {
    (0..len).map(|k| Value::from((k % 5 + 1) as f64)).collect()
}

fn overlay(memory: &mut [Value], kept: f64, offsets: Vec<usize>, result: &Naive) {
    for (offset, value) in offsets.into_iter().zip(&result.values) {
        memory[offset] = memory[offset] * kept + value;
    }
}

/// Whole numbers must be exact for as long as the type holds them.
fn tolerance(epsilon: f64, largest: f64, rounded: f64) -> f64 {
    let exact = rounded == 0.0 && largest * epsilon < 0.25;
    if exact { 0.0 } else { 64.0 * epsilon * largest.max(rounded).max(1.0) }
}

fn agree<T: Sample>(way: &str, found: &[T], expected: &[Value], slack: f64) {
    assert_eq!(found.len(), expected.len(), "{way}");
    for (k, (found, &expected)) in found.iter().zip(expected).enumerate() {
        let found = found.to_value();
        let close = found == expected || (found - expected).l1_norm() <= slack;
        assert!(close, "{way} gives {found} for {expected} at position {k}");
    }
}

fn interpret((program, inputs): (Program, Vec<Vec<Scalar>>), expected: &Naive, slack: f64) {
    let part = |part| match part {
        Part::Int(value) => value as f64,
        Part::Float(value) => value,
    };
    let value = |scalar| match scalar {
        Scalar::Real(re) => Value::from(part(re)),
        Scalar::Complex(re, im) => Value::new(part(re), part(im)),
        other => panic!("{other:?} is no number"),
    };
    let results = program.run(&inputs).unwrap_or_else(|error| panic!("{error}\n{program}"));
    let found: Vec<_> = results.into_iter().map(value).collect();
    assert_eq!(program.result().dims(), expected.dims, "{program}");
    agree(&format!("{program}\nthe interpreter"), &found, &expected.values, slack);
}
