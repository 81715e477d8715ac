//! Lanes for any element type and operator pair: plain arrays, which the compiler vectorises.

use core::marker::PhantomData;

use fearless_simd::Simd;

use super::lanes::{Lanes, register_bytes};
use crate::element::{Binary, Monoid, Op, Order};
use crate::eval::hint::keep_order;

/// The instructions that lanes are compiled for.
pub trait Target: Copy {
    /// How many totals stay in registers, if a total is a scalar or 64 bytes of them.
    const TOTALS: usize;

    fn enable(self, work: impl FnOnce());
}

impl<S: Simd> Target for S {
    const TOTALS: usize = register_bytes::<S>() / 8;

    #[inline(always)]
    fn enable(self, work: impl FnOnce()) {
        self.vectorize(work)
    }
}

/// For elements that gain nothing from being compiled once per level.
#[derive(Clone, Copy)]
pub struct NoVectors;

impl Target for NoVectors {
    const TOTALS: usize = 4;

    #[inline(always)]
    fn enable(self, work: impl FnOnce()) {
        work()
    }
}

/// `LEN` lanes that apply `Add` and `Mul` to one element at a time.
#[derive(Clone, Copy)]
pub struct Portable<S, Add, Mul, Factor, Input, const LEN: usize> {
    simd: S,
    add: Add,
    mul: Mul,
    types: PhantomData<(Factor, Input)>,
}

impl<S, Add, Mul, Factor, Input, const LEN: usize> Portable<S, Add, Mul, Factor, Input, LEN> {
    #[inline(always)]
    pub fn new(simd: S, add: Add, mul: Mul) -> Self {
        Self { simd, add, mul, types: PhantomData }
    }
}

/// Loads `count` elements and repeats the last. A spare lane then does just what a real one does,
/// so it cannot overflow or divide by zero on its own.
#[inline(always)]
unsafe fn repeating_last<T: Copy, const LEN: usize>(from: *const T, count: usize) -> [T; LEN] {
    // SAFETY: only the `count` elements that the caller vouches for are read (E2).
    unsafe {
        if count == LEN {
            return from.cast::<[T; LEN]>().read();
        }
        let mut lanes = [*from; LEN];
        for (lane, value) in lanes.iter_mut().enumerate() {
            *value = *from.add(lane.min(count - 1));
        }
        lanes
    }
}

impl<S, Add, Mul, Factor, Input, const LEN: usize> Lanes
    for Portable<S, Add, Mul, Factor, Input, LEN>
where
    S: Target,
    Add: Monoid<Mul::Output> + Copy,
    Mul: Binary<Factor, Input> + Copy,
    Factor: Copy,
    Input: Copy,
{
    type Factor = Factor;
    type Input = Input;
    type Output = Mul::Output;
    type Vector = [Input; LEN];
    type Totals = [Mul::Output; LEN];
    type Unguarded = Self;

    const LEN: usize = LEN;
    const MOST: usize = S::TOTALS;
    const FEWEST: usize = 1;
    // A sum of 16-bit numbers' products is far from the end of 64 bits.
    const NEVER_FAILS: bool = matches!((Add::OP, Mul::OP), (Op::Add, Op::Mul))
        && LEN > 1
        && size_of::<Mul::Output>() == 8
        && size_of::<Factor>() <= 2
        && size_of::<Input>() <= 2;
    const WIDEST: usize = 1;

    fn unguarded(self) -> Self {
        self
    }

    #[inline(always)]
    fn vectorize(self, work: impl FnOnce()) {
        self.simd.enable(work)
    }

    #[inline(always)]
    fn empty(self) -> Self::Totals {
        [self.add.identity(); LEN]
    }

    #[inline(always)]
    unsafe fn load(self, from: *const Input, count: usize) -> Self::Vector {
        // SAFETY: passed on from the caller (E2).
        unsafe { repeating_last(from, count) }
    }

    #[inline(always)]
    fn accumulate(
        self,
        totals: &mut [Self::Totals],
        factor: &Factor,
        vectors: &[Self::Vector],
        count: usize,
    ) {
        // No tile is wider than one vector.
        let (totals, vector) = (&mut totals[0], &vectors[0]);
        // The user's own operations run once per term, and never in a spare lane.
        let lanes =
            if const { Add::OP.is_built_in() && Mul::OP.is_built_in() } { LEN } else { count };
        for lane in 0..lanes {
            totals[lane] = self.add.apply(totals[lane], self.mul.apply(*factor, vector[lane]));
        }
        keep_order();
    }

    #[inline(always)]
    unsafe fn resume(self, out: *const Mul::Output, count: usize) -> Self::Totals {
        match Add::ORDER {
            Order::Blocked => self.empty(),
            // SAFETY: passed on from the caller (E2).
            Order::Written | Order::Free => unsafe { repeating_last(out, count) },
        }
    }

    #[inline(always)]
    unsafe fn finish(
        self,
        mut totals: Self::Totals,
        out: *mut Mul::Output,
        count: usize,
        resumed: bool,
    ) {
        // SAFETY: only the `count` elements that the caller vouches for are touched (E2, E3).
        unsafe {
            if const { matches!(Add::ORDER, Order::Blocked) } && resumed {
                for (lane, total) in totals.iter_mut().enumerate().take(count) {
                    *total = self.add.apply(*out.add(lane), *total);
                }
            }
            out.copy_from_nonoverlapping(totals.as_ptr(), count);
        }
    }
}
