//! Lanes for the built-in operator pairs on `f32` or `f64`, real or complex.

use core::{hint::black_box, marker::PhantomData, mem::transmute_copy};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdFloatElement, SimdMask};
use num_complex::Complex;

use super::lanes::{ADJACENT, Lanes, register_bytes};
use crate::element::{Binary, Op, Real, Semiring};
use crate::eval::{
    block::{Block, Strided},
    floats::is_same,
    hint::{keep_order, prefetch},
};

/// Explicit vectors of `Part`. Each element type is `Part` or, for sums, `Complex<Part>`.
///
/// Complex inputs stay interleaved. A complex factor keeps one total for its real part and one for
/// its imaginary part, so the inner loop is the real one and only `finish` shuffles.
#[derive(Clone, Copy)]
pub struct Floats<S, Pair, Part, Factor, Input, Output, const TAME: bool> {
    simd: S,
    /// 1, unknown to the compiler where `ADDS_BY_FMA`.
    one: Part,
    types: PhantomData<(Pair, Part, Factor, Input, Output)>,
}

/// Whether `T` is `Part` or `Complex<Part>`.
#[inline(always)]
pub fn is_made_of<Part: 'static, T: 'static>() -> bool {
    is_same::<T, Part>() || is_same::<T, Complex<Part>>()
}

impl<
    S: Simd,
    Pair: Semiring<f32>,
    Part: SimdFloatElement + Real,
    Factor,
    Input,
    Output,
    const TAME: bool,
> Floats<S, Pair, Part, Factor, Input, Output, TAME>
{
    const SUMS: bool = matches!(Pair::Add::OP, Op::Add);
    /// Sums of infinities are NaN only if both signs occur, so the one that means "no path" is tame.
    const SHUNS_LOWEST: bool = !matches!((Pair::Add::OP, Pair::Mul::OP), (Op::Max, Op::Add));
    const SHUNS_HIGHEST: bool = !matches!(Pair::Add::OP, Op::Min);
    /// On AMD, `min` and `+` queue for the same units while those that multiply stand idle.
    const ADDS_BY_FMA: bool = matches!(Pair::Mul::OP, Op::Add) && register_bytes::<S>() == 64;
    const COMPLEX_FACTOR: bool = size_of::<Factor>() > size_of::<Part>();
    const COMPLEX_INPUT: bool = size_of::<Input>() > size_of::<Part>();
    const PARTS: usize = register_bytes::<S>() / size_of::<Part>();
    const HAS_32_REGISTERS: bool = register_bytes::<S>() == 64 || cfg!(target_arch = "aarch64");
    /// A guarded total needs a second register for the term on its way in.
    const REGISTERS_PER_TOTAL: usize =
        if Self::COMPLEX_FACTOR || !(Self::SUMS || TAME) { 2 } else { 1 };

    /// # Safety
    /// [`is_made_of`] holds for all three types, and `Output` is complex just if another is (E2).
    #[inline(always)]
    pub unsafe fn new(simd: S) -> Self {
        let one = Part::from(1i8);
        Self { simd, one: if Self::ADDS_BY_FMA { black_box(one) } else { one }, types: PhantomData }
    }

    #[inline(always)]
    fn splat(&self, part: Part) -> Part::Native<S> {
        SimdBase::splat(self.simd, part)
    }

    /// The vector with the lanes of each pair exchanged.
    #[inline(always)]
    fn exchanged(&self, vector: Part::Native<S>) -> Part::Native<S> {
        SimdBase::from_fn(
            self.simd,
            #[inline(always)]
            |lane| vector[lane ^ 1],
        )
    }

    #[inline(always)]
    fn add(&self, total: Part::Native<S>, term: Part::Native<S>) -> Part::Native<S> {
        // A NaN total stays: x86's `min` and `max` return their second operand if either is NaN.
        let best = match (Pair::Add::OP, cfg!(target_arch = "x86_64")) {
            (Op::Min, true) => term.min(total),
            (Op::Max, true) => term.max(total),
            (Op::Min, false) => term.simd_lt(total).select(term, total),
            (Op::Max, false) => term.simd_gt(total).select(term, total),
            _ => return total + term,
        };
        if TAME { best } else { term.simd_eq(term).select(best, term) }
    }

    #[inline(always)]
    fn mul_add(
        &self,
        total: Part::Native<S>,
        factor: Part,
        vector: Part::Native<S>,
    ) -> Part::Native<S> {
        if Self::SUMS {
            vector.mul_add(self.splat(factor), total)
        } else if Self::ADDS_BY_FMA {
            self.add(total, vector.mul_add(self.splat(self.one), self.splat(factor)))
        } else if const { matches!(Pair::Mul::OP, Op::Add) } {
            self.add(total, vector + self.splat(factor))
        } else {
            self.add(total, vector * self.splat(factor))
        }
    }

    /// Loads the first `parts` lanes. The compiler drops a mask that it knows to be full.
    #[inline(always)]
    unsafe fn read(&self, from: *const Part, parts: usize) -> Part::Native<S> {
        // SAFETY: only the `parts` that the caller vouches for are read (E2). A vector is its
        // lanes and nothing else, and the level's token proves that its instructions exist.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            {
                use core::arch::x86_64::*;
                let words = parts * size_of::<Part>() / 4;
                if const { register_bytes::<S>() == 64 } {
                    let mask = ((1u32 << words) - 1) as u16;
                    return transmute_copy(&_mm512_maskz_loadu_ps(mask, from.cast()));
                } else if const { register_bytes::<S>() == 32 } {
                    let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
                    let mask = _mm256_cmpgt_epi32(_mm256_set1_epi32(words as i32), lanes);
                    return transmute_copy(&_mm256_maskload_ps(from.cast(), mask));
                }
            }
            if parts == Self::PARTS {
                return from.cast::<Part::Native<S>>().read_unaligned();
            }
            SimdBase::from_fn(
                self.simd,
                #[inline(always)]
                |lane| *from.add(lane.min(parts - 1)),
            )
        }
    }

    /// Stores the first `parts` lanes, added to what is there if `resumed`.
    #[inline(always)]
    unsafe fn write(
        &self,
        mut vector: Part::Native<S>,
        to: *mut Part,
        parts: usize,
        resumed: bool,
    ) {
        // SAFETY: as in `read`, and `to` overlaps no operand (E2, E3).
        unsafe {
            if resumed {
                vector = self.add(self.read(to, parts), vector);
            }
            #[cfg(target_arch = "x86_64")]
            if const { register_bytes::<S>() == 64 } {
                let mask = ((1u32 << (parts * size_of::<Part>() / 4)) - 1) as u16;
                return core::arch::x86_64::_mm512_mask_storeu_ps(
                    to.cast(),
                    mask,
                    transmute_copy(&vector),
                );
            }
            if parts == Self::PARTS {
                return to.cast::<Part::Native<S>>().write_unaligned(vector);
            }
            // AVX2's masked store is slow on AMD.
            let from = vector.as_slice().as_ptr();
            if parts & 4 != 0 && Self::PARTS > 4 {
                to.copy_from_nonoverlapping(from, 4);
            }
            if parts & 2 != 0 && Self::PARTS > 2 {
                to.add(parts & 4).copy_from_nonoverlapping(from.add(parts & 4), 2);
            }
            *to.add(parts - 1) = *from.add(parts - 1);
        }
    }
}

impl<
    S: Simd,
    Pair: Semiring<f32>,
    Part: SimdFloatElement + Real,
    Factor: Copy,
    Input: Copy,
    Output: Copy,
    const TAME: bool,
> Lanes for Floats<S, Pair, Part, Factor, Input, Output, TAME>
{
    type Factor = Factor;
    type Input = Input;
    type Output = Output;
    type Vector = Part::Native<S>;
    type Totals = Complex<Part::Native<S>>;
    type Unguarded = Floats<S, Pair, Part, Factor, Input, Output, true>;

    const LEN: usize = if Self::COMPLEX_INPUT { Self::PARTS / 2 } else { Self::PARTS };
    const MOST: usize = if Self::HAS_32_REGISTERS { 24 } else { 12 } / Self::REGISTERS_PER_TOTAL;
    const FEWEST: usize = 8 / Self::REGISTERS_PER_TOTAL;
    const NEVER_FAILS: bool = true;
    const WIDEST: usize = if Self::HAS_32_REGISTERS { 4 } else { 2 };
    // Nearly every 64-byte load spans two cache lines, which takes as long as four multiply-adds.
    const TAPS_PER_LOAD: usize =
        if register_bytes::<S>() == 64 { 4 / Self::REGISTERS_PER_TOTAL } else { 1 };
    const SLIDES_BY_TWO: bool = Self::TAPS_PER_LOAD == 4 && !Self::COMPLEX_INPUT;
    const GUARDS_NAN: bool = !Self::SUMS && !TAME;
    const PAIRS_ROWS: bool = Self::SUMS && size_of::<Output>() == 4 && register_bytes::<S>() == 64;

    #[inline(always)]
    fn unguarded(self) -> Self::Unguarded {
        Floats { simd: self.simd, one: self.one, types: PhantomData }
    }

    #[inline(always)]
    fn is_tame_factor(self, factor: Factor) -> bool {
        // SAFETY: a factor starts with a part (E2).
        let part: Part = unsafe { transmute_copy(&factor) };
        (!Self::SHUNS_LOWEST || part > Part::LOWEST)
            && (!Self::SHUNS_HIGHEST || part < Part::HIGHEST)
    }

    #[inline(always)]
    fn is_tame_vector(self, vector: Self::Vector) -> bool {
        (!Self::SHUNS_LOWEST || vector.simd_gt(self.splat(Part::LOWEST)).all_true())
            && (!Self::SHUNS_HIGHEST || vector.simd_lt(self.splat(Part::HIGHEST)).all_true())
    }

    #[inline(always)]
    fn vectorize(self, work: impl FnOnce()) {
        self.simd.vectorize(work)
    }

    #[inline(always)]
    fn empty(self) -> Self::Totals {
        let identity = self.splat(match Pair::Add::OP {
            Op::Min => Part::HIGHEST,
            Op::Max => Part::LOWEST,
            _ => Part::ZERO,
        });
        Complex { re: identity, im: identity }
    }

    #[inline(always)]
    unsafe fn load(self, from: *const Input, count: usize) -> Self::Vector {
        // SAFETY: an input is made of parts, and the caller vouches for `count` inputs (E2).
        unsafe { self.read(from.cast(), count * (Self::PARTS / Self::LEN)) }
    }

    #[inline(always)]
    fn slide(self, vector: Self::Vector, next: Self::Vector, by: usize) -> Self::Vector {
        if const { Self::TAPS_PER_LOAD == 1 } {
            return vector;
        }
        match by * (Self::PARTS / Self::LEN) {
            0 => vector,
            1 => vector.slide::<1>(next),
            2 => vector.slide::<2>(next),
            3 => vector.slide::<3>(next),
            4 => vector.slide::<4>(next),
            _ => vector.slide::<6>(next),
        }
    }

    #[inline(always)]
    fn merge(
        self,
        totals: Self::Totals,
        other: Self::Totals,
        next: Self::Totals,
        by: usize,
    ) -> Self::Totals {
        Complex {
            re: self.add(totals.re, self.slide(other.re, next.re, by)),
            im: self.add(totals.im, self.slide(other.im, next.im, by)),
        }
    }

    #[inline(always)]
    fn accumulate(
        self,
        totals: &mut [Self::Totals],
        factor: &Factor,
        vectors: &[Self::Vector],
        _: usize,
    ) {
        // SAFETY: a factor is made of parts (E2).
        let part = |index| unsafe { *(&raw const *factor).cast::<Part>().add(index) };
        for v in 0..vectors.len() {
            totals[v].re = self.mul_add(totals[v].re, part(0), vectors[v]);
        }
        keep_order();
        if Self::COMPLEX_FACTOR {
            for v in 0..vectors.len() {
                totals[v].im = self.mul_add(totals[v].im, part(1), vectors[v]);
            }
            keep_order();
        }
    }

    /// With a load for each multiply-add, the loads would set the pace. So two rows' factors
    /// alternate in a vector, which meets the inputs as they are and with their pairs exchanged.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
    unsafe fn adjacent_rows(
        self,
        factors: Strided<Factor>,
        inputs: Block<Input>,
        depth: usize,
        count: usize,
    ) -> [Self::Totals; ADJACENT] {
        let mut totals = [self.empty(); ADJACENT];
        for k in 0..depth {
            // SAFETY: passed on from the caller (E2).
            let vector = unsafe { self.load(inputs.row(k), count) };
            let exchanged = self.exchanged(vector);
            for pair in 0..ADJACENT / 2 {
                // SAFETY: as above. Two factors are eight bytes, and all vectors have one size.
                let both: Self::Vector = unsafe {
                    let both = factors.at(0, k).cast::<f64>().add(pair).read_unaligned();
                    transmute_copy(&S::f64s::splat(self.simd, both))
                };
                totals[2 * pair].re = vector.mul_add(both, totals[2 * pair].re);
                totals[2 * pair + 1].re = exchanged.mul_add(both, totals[2 * pair + 1].re);
            }
        }
        let even = self
            .splat(Part::ZERO)
            .zip_low(self.splat(Part::from(1i8)))
            .simd_eq(self.splat(Part::ZERO));
        for pair in 0..ADJACENT / 2 {
            let (straight, crossed) =
                (totals[2 * pair].re, self.exchanged(totals[2 * pair + 1].re));
            totals[2 * pair].re = even.select(straight, crossed);
            totals[2 * pair + 1].re = even.select(crossed, straight);
        }
        totals
    }

    /// Each block of terms starts afresh, which keeps rounding errors small. `finish` reads `out`.
    #[inline(always)]
    unsafe fn resume(self, out: *const Output, _: usize) -> Self::Totals {
        prefetch(out);
        self.empty()
    }

    #[inline(always)]
    unsafe fn finish(self, totals: Self::Totals, out: *mut Output, count: usize, resumed: bool) {
        let (Complex { re, im }, out) = (totals, out.cast::<Part>());
        let parts = count * (size_of::<Output>() / size_of::<Part>());
        // SAFETY: `count` outputs are these `parts` (E2, E3).
        unsafe {
            if !Self::COMPLEX_FACTOR {
                self.write(re, out, parts, resumed)
            } else if Self::COMPLEX_INPUT {
                // `re + i im`, where multiplying by `i` swaps each pair and negates its first.
                let swapped = self.exchanged(im);
                let signs = self.splat(Part::from(-1i8)).zip_low(self.splat(Part::from(1i8)));
                self.write(swapped.mul_add(signs, re), out, parts, resumed)
            } else {
                self.write(re.zip_low(im), out, parts.min(Self::PARTS), resumed);
                if parts > Self::PARTS {
                    self.write(re.zip_high(im), out.add(Self::PARTS), parts - Self::PARTS, resumed)
                }
            }
        }
    }
}
