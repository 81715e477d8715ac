//! Dense products of constant shape whose rows are narrower than a vector.
//!
//! Each 16-byte block of a vector holds results of a different row. The inputs then repeat from
//! block to block, which a load does by itself, and one shuffle gives every row its factor. The
//! terms are in the usual order.

use core::mem::transmute_copy;

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdFloatElement, u8x16};

use super::lanes::register_bytes;
use crate::{element::Real, form::KnownExtents};

const BLOCK: usize = 16;
/// The most rows in a tile.
pub const MOST: usize = 8;

/// Whether a level takes rows of this many bytes of factors and of results.
pub const fn suits<S: Simd>(factor_bytes: usize, result_bytes: usize) -> bool {
    // Only AVX-512 picks from two whole vectors in one instruction.
    let longest = if register_bytes::<S>() == 64 { 2 * BLOCK } else { BLOCK };
    register_bytes::<S>() > BLOCK
        && (factor_bytes == BLOCK || factor_bytes == longest)
        && (result_bytes == BLOCK || result_bytes == longest)
}

/// Each block filled with its own element number `AT`.
#[inline(always)]
fn spread<S: Simd, Vector: SimdBase<S>, const AT: usize>(simd: S, vector: Vector) -> Vector {
    let len = BLOCK / size_of::<Vector::Element>();
    Vector::from_fn(
        simd,
        #[inline(always)]
        |lane| vector[lane - lane % len + AT % len],
    )
}

/// The even and the odd blocks of two vectors of AVX-512, or the reverse if `BACK`.
#[inline(always)]
fn unzipped<S: Simd, Vector: SimdBase<S>, const BACK: bool>(vectors: [Vector; 2]) -> [Vector; 2] {
    #[cfg(target_arch = "x86_64")]
    if const { register_bytes::<S>() == 64 } {
        // SAFETY: a vector is its lanes and nothing else, and proves that its instructions exist.
        return unsafe {
            let wide = transmute_copy(&vectors);
            transmute_copy(&if BACK { avx512::zipped(wide) } else { avx512::unzipped(wide) })
        };
    }
    vectors
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use core::arch::{asm, x86_64::*};

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub fn unzipped([a, b]: [__m512d; 2]) -> [__m512d; 2] {
        let (mut even, mut odd) =
            (_mm512_shuffle_f64x2::<0x88>(a, b), _mm512_shuffle_f64x2::<0xdd>(a, b));
        // Or the compiler would merge these into each later shuffle, which then has to load a table.
        // SAFETY: there is no instruction.
        unsafe {
            asm!("/* {} {} */", inout(zmm_reg) even, inout(zmm_reg) odd, options(pure, nomem, nostack, preserves_flags))
        };
        [even, odd]
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub fn zipped([even, odd]: [__m512d; 2]) -> [__m512d; 2] {
        [
            _mm512_permutex2var_pd(even, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), odd),
            _mm512_permutex2var_pd(even, _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15), odd),
        ]
    }
}

/// Writes `ROWS` rows, 4 or [`MOST`], of a product with a known number of terms.
///
/// # Safety
/// The extents [suit](suits) the level. The matrices have them and no gaps (E1, E2, E3).
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
pub unsafe fn put_rows<
    S: Simd,
    Part: SimdFloatElement + Real,
    Known: KnownExtents,
    const ROWS: usize,
    const COLS: usize,
>(
    simd: S,
    a: *const Part,
    b: *const Part,
    out: *mut Part,
) {
    let (len, groups) = (BLOCK / size_of::<Part>(), ROWS * BLOCK / register_bytes::<S>());
    // The blocks in a row of factors, and in a row of results.
    let (span, sides) = (Known::DEPTH.unwrap_or(0) / len, COLS / len);
    let (a, out) = (a.cast::<Part::Native<S>>(), out.cast::<Part::Native<S>>());
    let zeros = [[Part::Native::<S>::splat(simd, Part::ZERO); 2]; MOST / 2];
    let (mut factors, mut totals) = (zeros, zeros);
    // SAFETY: the vectors tile the rows (E1, E2), and all native vectors have one size.
    unsafe {
        for group in 0..groups {
            let (first, last) = (a.add(group * span), a.add((group + 1) * span - 1));
            let rows = [first.read_unaligned(), last.read_unaligned()];
            factors[group] = if span > 1 { unzipped::<S, _, false>(rows) } else { rows };
        }
        macro_rules! terms {
            ($($term:literal)*) => {$(
                if const { matches!(Known::DEPTH, Some(depth) if $term < depth) } {
                    for side in 0..sides {
                        let block = b.cast::<u8x16<S>>().add(sides * $term + side).read_unaligned();
                        let inputs: Part::Native<S> = transmute_copy(&S::u8s::block_splat(block));
                        for group in 0..groups {
                            let factors = spread::<S, _, $term>(simd, factors[group][$term / len % 2]);
                            totals[group][side] = factors.mul_add(inputs, totals[group][side]);
                        }
                    }
                }
            )*};
        }
        // A shuffle's pattern has to be a constant.
        terms!(0 1 2 3 4 5 6 7);
        for group in 0..groups {
            let rows =
                if sides > 1 { unzipped::<S, _, true>(totals[group]) } else { totals[group] };
            for side in 0..sides {
                out.add(group * sides + side).write_unaligned(rows[side]);
            }
        }
    }
}
