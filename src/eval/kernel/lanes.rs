//! The arithmetic that the kernels are written in.

use fearless_simd::{Simd, SimdBase};

use crate::eval::block::{Block, Strided};

/// The rows of [`Lanes::adjacent_rows`].
pub const ADJACENT: usize = 16;

/// Multiplying and adding `LEN` results at once, for one element type, operator pair and level.
///
/// Where a method takes a `count`, from 1 to `LEN`, only that many lanes hold results, and no
/// memory beyond them is touched.
pub trait Lanes: Copy {
    /// The operand that all lanes share.
    type Factor: Copy;
    /// The operand that has an element per lane.
    type Input: Copy;
    type Output: Copy;
    /// `LEN` inputs, as they lie in memory.
    type Vector: Copy;
    /// `LEN` running totals, at least as large and as aligned as `LEN` outputs.
    type Totals: Copy;
    /// The same lanes, for operands that are all *tame*: they cannot make a term NaN.
    type Unguarded: Lanes<Factor = Self::Factor, Input = Self::Input, Output = Self::Output>;

    const LEN: usize;
    /// How many `Totals` stay in registers.
    const MOST: usize;
    /// How many independent `Totals` keep the CPU busy. A tile at an edge repeats work to reach
    /// this many, so it is 1 where repeats could be costly or seen.
    const FEWEST: usize;
    /// Whether no operands can make a term or a total panic, so that unwanted results are harmless.
    const NEVER_FAILS: bool;
    /// The vectors across a product's tile: 1, 2 or 4.
    const WIDEST: usize;
    /// How many adjacent taps share a load, by way of `merge`: 1, 2 or 4. Above 1, a filter may
    /// also take its terms in any order, and `load` takes a `count` of 0.
    const TAPS_PER_LOAD: usize = 1;
    /// Whether there is a `slide` by 2, 4 and 6.
    const SLIDES_BY_TWO: bool = false;
    /// Whether `Unguarded` is quicker.
    const GUARDS_NAN: bool = false;
    /// Whether there is an `adjacent_rows`.
    const PAIRS_ROWS: bool = false;

    fn unguarded(self) -> Self::Unguarded;

    fn is_tame_factor(self, _: Self::Factor) -> bool {
        false
    }

    fn is_tame_vector(self, _: Self::Vector) -> bool {
        false
    }

    /// Runs `work`, compiled for this level as far as it is inlined.
    fn vectorize(self, work: impl FnOnce());

    /// Totals of no terms.
    fn empty(self) -> Self::Totals;

    /// # Safety
    /// `from` holds `count` elements (E2).
    unsafe fn load(self, from: *const Self::Input, count: usize) -> Self::Vector;

    /// The vector that starts `by` elements later, given the one that follows it.
    fn slide(self, vector: Self::Vector, _next: Self::Vector, _by: usize) -> Self::Vector {
        vector
    }

    /// Adds to each lane of `totals` the lane of `other` that is `by` later, or else of the `next`.
    /// `by` is below `TAPS_PER_LOAD`.
    fn merge(
        self,
        _totals: Self::Totals,
        _other: Self::Totals,
        _next: Self::Totals,
        _by: usize,
    ) -> Self::Totals {
        unreachable!("these lanes do not share loads")
    }

    /// Adds one term to each of a row of totals. `count` is that of the last vector.
    fn accumulate(
        self,
        totals: &mut [Self::Totals],
        factor: &Self::Factor,
        vectors: &[Self::Vector],
        count: usize,
    );

    /// The totals of `depth` terms, from `empty`, for rows of one vector whose factors are adjacent.
    ///
    /// # Safety
    /// The operands have these extents (E2).
    unsafe fn adjacent_rows(
        self,
        _: Strided<Self::Factor>,
        _: Block<Self::Input>,
        _depth: usize,
        _count: usize,
    ) -> [Self::Totals; ADJACENT] {
        unreachable!("these lanes do not pair rows")
    }

    /// The totals to start from when `out` holds those of earlier terms.
    ///
    /// # Safety
    /// `out` holds `count` elements (E2).
    unsafe fn resume(self, out: *const Self::Output, count: usize) -> Self::Totals;

    /// Stores totals that started from `resume` if `resumed`, and else from `empty`.
    ///
    /// # Safety
    /// `out` has room for `count` elements, and holds them if `resumed` (E2, E3).
    unsafe fn finish(
        self,
        totals: Self::Totals,
        out: *mut Self::Output,
        count: usize,
        resumed: bool,
    );
}

/// Work that can run on any lanes of its element types.
pub trait Task<Factor, Input, Output> {
    /// # Safety
    /// The task lies inside its operands (E1) and its destination (E2, E3).
    unsafe fn run<L: Lanes<Factor = Factor, Input = Input, Output = Output>>(&self, lanes: L);
}

/// The size of a level's vector registers.
pub const fn register_bytes<S: Simd>() -> usize {
    S::u8s::LEN
}
