//! Lanes for sums of products of `f32` or `f64`, real or complex.

use core::{any::TypeId, marker::PhantomData, mem::transmute_copy};

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdFloatElement};
use num_complex::Complex;

use super::lanes::{Lanes, register_bytes};

/// Explicit vectors of `Part`. Each of the other types is `Part` or `Complex<Part>`.
///
/// Complex inputs stay interleaved. A complex factor keeps one total for its real part and one for
/// its imaginary part, so the inner loop is the real one and only `finish` shuffles.
#[derive(Clone, Copy)]
pub struct Floats<S, Part, Factor, Input, Output> {
    simd: S,
    types: PhantomData<(Part, Factor, Input, Output)>,
}

/// Whether `T` is `Part` or `Complex<Part>`.
#[inline(always)]
pub fn is_made_of<Part: 'static, T: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<Part>() || TypeId::of::<T>() == TypeId::of::<Complex<Part>>()
}

impl<S: Simd, Part: SimdFloatElement, Factor, Input, Output>
    Floats<S, Part, Factor, Input, Output>
{
    const COMPLEX_FACTOR: bool = size_of::<Factor>() > size_of::<Part>();
    const COMPLEX_INPUT: bool = size_of::<Input>() > size_of::<Part>();
    const PARTS: usize = register_bytes::<S>() / size_of::<Part>();
    const HAS_32_REGISTERS: bool = register_bytes::<S>() == 64 || cfg!(target_arch = "aarch64");
    const REGISTERS_PER_TOTAL: usize = if Self::COMPLEX_FACTOR { 2 } else { 1 };

    /// # Safety
    /// [`is_made_of`] holds for all three types, and `Output` is complex just if another is (E2).
    #[inline(always)]
    pub unsafe fn new(simd: S) -> Self {
        Self { simd, types: PhantomData }
    }

    #[inline(always)]
    fn splat(&self, part: Part) -> Part::Native<S> {
        SimdBase::splat(self.simd, part)
    }

    /// Loads the first `parts` lanes.
    #[inline(always)]
    unsafe fn read(&self, from: *const Part, parts: usize) -> Part::Native<S> {
        // SAFETY: only the `parts` that the caller vouches for are read (E2). A vector is its
        // lanes and nothing else, and the level's token proves that its instructions exist.
        unsafe {
            if parts == Self::PARTS {
                return from.cast::<Part::Native<S>>().read_unaligned();
            }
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
                vector += self.read(to, parts);
            }
            if parts == Self::PARTS {
                return to.cast::<Part::Native<S>>().write_unaligned(vector);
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

impl<S: Simd, Part: SimdFloatElement, Factor: Copy, Input: Copy, Output: Copy> Lanes
    for Floats<S, Part, Factor, Input, Output>
{
    type Factor = Factor;
    type Input = Input;
    type Output = Output;
    type Vector = Part::Native<S>;
    type Totals = Complex<Part::Native<S>>;

    const LEN: usize = if Self::COMPLEX_INPUT { Self::PARTS / 2 } else { Self::PARTS };
    const MOST: usize = if Self::HAS_32_REGISTERS { 24 } else { 12 } / Self::REGISTERS_PER_TOTAL;
    const FEWEST: usize = 8 / Self::REGISTERS_PER_TOTAL;
    const WIDEST: usize = if Self::HAS_32_REGISTERS { 4 } else { 2 };
    // Nearly every 64-byte load spans two cache lines, which takes as long as two multiply-adds.
    const SLIDES: bool = register_bytes::<S>() == 64 && !Self::COMPLEX_FACTOR;

    #[inline(always)]
    fn vectorize(self, work: impl FnOnce()) {
        self.simd.vectorize(work)
    }

    #[inline(always)]
    fn empty(self) -> Self::Totals {
        let zero = self.splat(Part::default());
        Complex { re: zero, im: zero }
    }

    #[inline(always)]
    unsafe fn load(self, from: *const Input, count: usize) -> Self::Vector {
        // SAFETY: an input is made of parts, and the caller vouches for `count` inputs (E2).
        unsafe { self.read(from.cast(), count * (Self::PARTS / Self::LEN)) }
    }

    #[inline(always)]
    fn slide(self, vector: Self::Vector, next: Self::Vector) -> Self::Vector {
        if Self::COMPLEX_INPUT { vector.slide::<2>(next) } else { vector.slide::<1>(next) }
    }

    #[inline(always)]
    fn accumulate(
        self,
        totals: &mut Self::Totals,
        factor: Factor,
        vector: &Self::Vector,
        _: usize,
    ) {
        let parts = (&raw const factor).cast::<Part>();
        // SAFETY: a factor is one part, or two if it is complex (E2).
        unsafe {
            totals.re = vector.mul_add(self.splat(*parts), totals.re);
            if Self::COMPLEX_FACTOR {
                totals.im = vector.mul_add(self.splat(*parts.add(1)), totals.im);
            }
        }
    }

    /// Each block of terms starts from zero, which keeps rounding errors small.
    #[inline(always)]
    unsafe fn resume(self, _: *const Output, _: usize) -> Self::Totals {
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
                let swapped = Self::Vector::from_fn(
                    self.simd,
                    #[inline(always)]
                    |lane| im[lane ^ 1],
                );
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
