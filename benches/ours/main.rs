//! psiray's side of the cases, written as a user would write it. A kernel that no module knows
//! shows as missing in the tables.

mod algebra;
mod linalg;
mod loops;
mod operations;
mod products;
mod reductions;
mod signals;
mod structure;

use psiray::{element::Element, prelude::*, shape::IntoShape};
use psiray_benches::Case;

const NAME: &str = "psiray";

type Vector<T = f32> = Array<T, shape![_]>;
type Matrix<T = f32> = Array<T, shape![_, _]>;

/// An element type of both psiray and the harness.
trait Value: Element + psiray_benches::Element {}
impl<T: Element + psiray_benches::Element> Value for T {}

fn main() {
    let case = Case::from_args();
    loops::run(&case);
    reductions::run(&case);
    products::run(&case);
    signals::run(&case);
    linalg::run(&case);
    structure::run(&case);
    operations::run(&case);
    algebra::run(&case);
}

/// An input, copied to an array of psiray's own: on a cache line and, if large, on huge pages.
fn input<T: Value, Z: IntoShape>(case: &Case, input: usize, shape: Z) -> Array<T, Z::Shape> {
    let mut array = Array::from_elem(shape, T::UNWRITTEN);
    array.as_mut_slice().copy_from_slice(case.input(input));
    array
}

fn vector<T: Value>(case: &Case, index: usize) -> Vector<T> {
    input(case, index, case.dims::<1>(index))
}

fn matrix<T: Value>(case: &Case, index: usize) -> Matrix<T> {
    input(case, index, case.dims::<2>(index))
}

/// The first `COUNT` inputs.
fn vectors<T: Value, const COUNT: usize>(case: &Case) -> [Vector<T>; COUNT] {
    std::array::from_fn(|index| vector(case, index))
}

/// The first `COUNT` inputs.
fn matrices<T: Value, const COUNT: usize>(case: &Case) -> [Matrix<T>; COUNT] {
    std::array::from_fn(|index| matrix(case, index))
}

/// Checks, then times, a computation that writes into a reused array.
fn time<T: Value, S>(case: &Case, shape: S, run: impl FnMut(&mut Array<T, S>))
where
    S: Shape + IntoShape<Shape = S>,
{
    let out = Array::from_elem(shape, T::UNWRITTEN);
    case.time_with(NAME, out, run, |out| out.as_slice().to_vec());
}

/// Checks, then times, a computation that returns a new array.
fn time_new<T: Value, S: Shape>(case: &Case, run: impl Fn() -> Array<T, S>) {
    case.time_with(NAME, run(), |out| *out = run(), |out| out.as_slice().to_vec());
}

/// Checks, then times, a computation of one value.
fn time_value<T: Value>(case: &Case, run: impl Fn() -> T) {
    case.time_with(NAME, T::UNWRITTEN, |out| *out = run(), |out| vec![*out]);
}

/// Times `out.assign(expression)`, with the building of the expression. With `par`, a threaded
/// case runs on every core.
macro_rules! time_assign {
    ($case:expr, $expression:expr) => {
        crate::time($case, $expression.shape(), |out| out.assign($expression))
    };
    ($case:expr, $expression:expr, par) => {
        if $case.threaded {
            crate::time($case, $expression.shape(), |out| out.assign($expression.par()))
        } else {
            crate::time_assign!($case, $expression)
        }
    };
}
use time_assign;

/// [`time_assign`] for an expression in the leading inputs, which `$read` reads.
macro_rules! time_of {
    ($case:expr, $read:path, |$($input:ident),+| $($expression:tt)+) => {{
        let [$($input),+] = &$read($case);
        crate::time_assign!($case, $($expression)+)
    }};
}
use time_of;
