//! Choosing the lanes for an operator pair. The tests are constants, so that a program compiles
//! only the kernels that it uses.

use fearless_simd::SimdFloatElement;

use super::{
    floats::{Floats, is_made_of},
    lanes::Task,
    portable::{NoVectors, Portable},
};
use crate::element::{
    Binary, Element, ElementType, Format, MaxPlus, MaxTimes, MinPlus, Monoid, Op, Order, PlusTimes,
    Real, simd::vectorized,
};

/// An operation with its operands exchanged.
#[derive(Clone, Copy)]
pub struct Flipped<Operation>(pub Operation);

impl<A, B, Operation: Binary<A, B>> Binary<B, A> for Flipped<Operation> {
    type Output = Operation::Output;
    const OP: Op = Operation::OP;

    #[inline(always)]
    fn apply(&self, b: B, a: A) -> Self::Output {
        self.0.apply(a, b)
    }
}

/// Runs `task` on the best lanes for these operations at the current level.
///
/// # Safety
/// As for [`Task::run`].
#[inline]
pub unsafe fn run<Factor: Element, Input: Element, Add, Mul>(
    add: Add,
    mul: Mul,
    task: &impl Task<Factor, Input, Mul::Output>,
) where
    Add: Monoid<Mul::Output> + Copy,
    Mul: Binary<Factor, Input> + Copy,
{
    macro_rules! portable {
        ($len:literal) => {
            vectorized!(simd => task.run(Portable::<_, _, _, _, _, $len>::new(simd, add, mul)))
        };
    }
    // SAFETY: passed on from the caller (E1, E2, E3).
    unsafe {
        let done = if const { has_float_lanes::<f32, Factor, Input, Add, Mul>() } {
            on_floats::<f32, _, _, Add, Mul>(task)
        } else if const { has_float_lanes::<f64, Factor, Input, Add, Mul>() } {
            on_floats::<f64, _, _, Add, Mul>(task)
        } else if const { fills_a_line::<Mul::Output>(64) } {
            return portable!(64);
        } else if const { fills_a_line::<Mul::Output>(32) } {
            return portable!(32);
        } else if const { fills_a_line::<Mul::Output>(16) } {
            return portable!(16);
        } else if const { fills_a_line::<Mul::Output>(8) } {
            return portable!(8);
        } else {
            false
        };
        if !done {
            task.run(Portable::<_, _, _, _, _, 1>::new(NoVectors, add, mul))
        }
    }
}

/// Whether `lanes` of `T` are 64 bytes of numbers or truth values.
const fn fills_a_line<T: Element>(lanes: usize) -> bool {
    !matches!(T::TYPE, ElementType::Opaque) && size_of::<T>() * lanes == 64
}

/// How many parts `T` says that it has, if they are floats laid out as `Part` is, and else 0.
const fn float_parts<Part, T: Element>() -> usize {
    let (parts, format) = match T::TYPE {
        ElementType::Real(format) => (1, format),
        ElementType::Complex(format) => (2, format),
        _ => return 0,
    };
    let same = matches!((format, size_of::<Part>()), (Format::F32, 4) | (Format::F64, 8));
    if same && size_of::<T>() == parts * size_of::<Part>() { parts } else { 0 }
}

/// Whether the types describe a built-in operator pair on `Part`.
const fn has_float_lanes<Part, Factor: Element, Input: Element, Add, Mul>() -> bool
where
    Add: Monoid<Mul::Output>,
    Mul: Binary<Factor, Input>,
{
    let operands = (float_parts::<Part, Factor>(), float_parts::<Part, Input>());
    matches!(Add::ORDER, Order::Blocked)
        && matches!(
            (Add::OP, Mul::OP, operands, float_parts::<Part, Mul::Output>()),
            (Op::Add | Op::Max, Op::Mul, (1, 1), 1)
                | (Op::Min | Op::Max, Op::Add, (1, 1), 1)
                | (Op::Add, Op::Mul, (1, 2) | (2, 1) | (2, 2), 2)
        )
}

/// Runs `task`, unless a type is the user's own and only describes itself as a float.
#[inline]
unsafe fn on_floats<Part, Factor: Element, Input: Element, Add, Mul>(
    task: &impl Task<Factor, Input, Mul::Output>,
) -> bool
where
    Part: SimdFloatElement + Real,
    Add: Monoid<Mul::Output>,
    Mul: Binary<Factor, Input>,
{
    macro_rules! floats {
        ($pair:ty) => {
            vectorized!(simd => task.run(Floats::<_, $pair, Part, _, _, _, false>::new(simd)))
        };
    }
    let genuine = is_made_of::<Part, Factor>()
        && is_made_of::<Part, Input>()
        && is_made_of::<Part, Mul::Output>();
    if genuine {
        // SAFETY: the types were just checked, and `has_float_lanes` has matched their sizes (E2).
        unsafe {
            if const { matches!(Add::OP, Op::Add) } {
                floats!(PlusTimes)
            } else if const { matches!(Add::OP, Op::Min) } {
                floats!(MinPlus)
            } else if const { matches!(Mul::OP, Op::Add) } {
                floats!(MaxPlus)
            } else {
                floats!(MaxTimes)
            }
        }
    }
    genuine
}
