//! psiray's operations, lowered and evaluated one at a time.
//!
//! To keep the types few, every operand has three axes: those before the one that an operation
//! acts along, that one, and those after it.

use psiray::{form::program::Program, prelude::*, signal::mode::AnyMode};
use psiray_hdl::Data;

pub type Cube<T> = Array<T, shape![_, _, _]>;

/// An operation that only moves elements.
#[derive(Clone, Debug)]
pub enum Structure {
    Take(isize),
    Drop(isize),
    Rev,
    Rotate(isize),
    Step(usize),
    Cat,
    Pad(usize, usize),
    PadEdge(usize, usize),
    PadReflect(usize, usize),
    PadWrap(usize, usize),
    Windows(usize),
    Reshape([usize; 2]),
    Broadcast([usize; 3]),
    Transpose,
    Gather(Vec<usize>),
}

/// An operation that combines elements along an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Combination {
    Sum,
    Product,
    Max,
    Min,
    ArgMax,
    ArgMin,
    Cumsum,
    RunningMax,
    Sort,
    ArgSort,
    Kth(usize),
    Inner,
    MinPlus,
    Convolve(AnyMode),
    Correlate(AnyMode),
    Convolve2d(AnyMode),
}

/// The program, and the CPU's value unless that is left to its interpreter: each `eval` takes
/// about a second to compile, and some could overflow.
pub type Lowered = (Program, Option<Data>);

macro_rules! lowered {
    ($tree:expr) => {
        ($tree.explain(), Some(Data::of(&$tree.eval())))
    };
}

pub fn rearrange(structure: &Structure, x: &Cube<i16>, y: &Cube<i16>) -> Program {
    let along = || x.along(n!(1));
    match *structure {
        Structure::Take(count) => along().take(count).explain(),
        Structure::Drop(count) => along().drop(count).explain(),
        Structure::Rev => along().rev().explain(),
        Structure::Rotate(count) => along().rotate(count).explain(),
        Structure::Step(count) => along().step(count).explain(),
        Structure::Cat => along().cat(y).explain(),
        Structure::Pad(a, b) => along().pad(a, b).explain(),
        Structure::PadEdge(a, b) => along().pad_with(a, b, padding::Edge).explain(),
        Structure::PadReflect(a, b) => along().pad_with(a, b, padding::Reflect).explain(),
        Structure::PadWrap(a, b) => along().pad_with(a, b, padding::Wrap).explain(),
        Structure::Windows(len) => along().windows(len).explain(),
        Structure::Reshape(dims) => x.reshape(dims).explain(),
        Structure::Broadcast(dims) => x.broadcast(dims).explain(),
        Structure::Transpose => x.permute((n!(1), n!(0), n!(2))).explain(),
        Structure::Gather(ref positions) => {
            let positions = Array::from(positions.clone());
            along().gather(&positions).explain()
        }
    }
}

/// A product's operands, and those of a 2-D convolution, have two axes. A kernel has one.
pub fn combine_i16(combination: Combination, x: &Data, y: &Data) -> Lowered {
    use Combination as C;
    let matrices = || [x, y].map(|data| data.to_array::<i16, 2>().unwrap());
    if let C::Inner | C::MinPlus | C::Convolve2d(_) = combination {
        let [x, y] = &matrices();
        return match combination {
            C::Convolve2d(mode) => (x.convolve(y, mode).explain(), None),
            C::MinPlus => (x.inner_with(MinPlus, y).explain(), None),
            _ => lowered!(x.inner(y)),
        };
    }
    let x = x.to_array::<i16, 3>().unwrap();
    let kernel = Array::from(y.to_vec::<i16>().unwrap());
    let along = || x.along(n!(1));
    match combination {
        C::Sum => lowered!(along().sum()),
        C::Product => (along().product().explain(), None),
        C::Max => lowered!(along().max()),
        C::Min => (along().min().explain(), None),
        C::ArgMax => lowered!(along().argmax()),
        C::ArgMin => (along().argmin().explain(), None),
        C::Cumsum => lowered!(along().cumsum()),
        C::RunningMax => (along().scan(psiray::element::ops::Max).explain(), None),
        C::Sort => lowered!(along().sort()),
        C::ArgSort => (along().argsort().explain(), None),
        C::Kth(k) => (along().kth(k).explain(), None),
        C::Convolve(mode) => lowered!(along().convolve(&kernel, mode)),
        C::Correlate(mode) => (along().correlate(&kernel, mode).explain(), None),
        C::Inner | C::MinPlus | C::Convolve2d(_) => unreachable!(),
    }
}

/// What the CPU's kernels give, for the float sums that they reorder most.
pub fn reordered_f32(combination: Combination, x: &Data, y: &Data) -> Option<Data> {
    match combination {
        Combination::Sum => Some(Data::of(&x.to_array::<f32, 3>().ok()?.along(n!(1)).sum().eval())),
        Combination::Inner => Some(Data::of(
            &x.to_array::<f32, 2>().ok()?.inner(&y.to_array::<f32, 2>().ok()?).eval(),
        )),
        _ => None,
    }
}
