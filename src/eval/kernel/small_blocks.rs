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
/// The four-byte words of the widest vector.
const WORDS: usize = 16;
/// The most rows in a tile, and the most terms.
pub const MOST: usize = 8;

/// Whether a level takes rows of this many bytes of factors and of results.
pub const fn suits<S: Simd>(factor_bytes: usize, result_bytes: usize) -> bool {
    // Only AVX-512 picks from two whole vectors in one instruction.
    let longest = if register_bytes::<S>() == 4 * WORDS { 2 * BLOCK } else { BLOCK };
    cfg!(target_arch = "x86_64")
        && register_bytes::<S>() > BLOCK
        && (factor_bytes == BLOCK || factor_bytes == longest)
        && (result_bytes == BLOCK || result_bytes == longest)
}

/// For each term, the words that fill each block with its row's factor.
const fn factor_words<Part, Known: KnownExtents>() -> [[u32; WORDS]; MOST] {
    let (size, Some(depth)) = (size_of::<Part>() / 4, Known::DEPTH) else { return [[0; _]; _] };
    let (mut picks, mut at) = ([[0; WORDS]; MOST], 0);
    while at < MOST * WORDS {
        let (term, word) = (at / WORDS, at % WORDS);
        picks[term][word] = ((word / 4 * depth + term) * size + word % size) as u32;
        at += 1;
    }
    picks
}

/// The words of two rows and of the next two, from a vector of left blocks and one of right blocks.
const ROW_WORDS: [[u32; WORDS]; 2] = [
    [0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23],
    [8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14, 15, 28, 29, 30, 31],
];

/// These words of two vectors. Below AVX-512 they must all be in the first.
#[inline(always)]
fn picked<S: Simd, Vector: SimdBase<S>>(_vectors: [Vector; 2], _words: &[u32; WORDS]) -> Vector {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a vector is its lanes and nothing else, and proves that its level's instructions exist.
    unsafe {
        use core::arch::x86_64::*;
        if const { register_bytes::<S>() == 64 } {
            let [first, second] = transmute_copy::<_, [__m512; 2]>(&_vectors);
            return transmute_copy(&_mm512_permutex2var_ps(first, transmute_copy(_words), second));
        } else if const { register_bytes::<S>() == 32 } {
            return transmute_copy(&_mm256_permutevar8x32_ps(
                transmute_copy(&_vectors),
                transmute_copy(_words),
            ));
        }
    }
    unreachable!("no extents suit this level")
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
    let (size, bytes, depth) =
        (size_of::<Part>(), register_bytes::<S>(), Known::DEPTH.unwrap_or(0));
    let (groups, sides) = (ROWS * BLOCK / bytes, COLS * size / BLOCK);
    let picks = const { &factor_words::<Part, Known>() };
    let (a, out) = (a.cast::<Part::Native<S>>(), out.cast::<Part::Native<S>>());
    let (b, span) = (b.cast::<u8x16<S>>(), depth * size / BLOCK);
    let mut totals = [[Part::Native::<S>::splat(simd, Part::ZERO); 2]; MOST / 2];
    // SAFETY: the vectors tile the rows (E1, E2), and all native vectors have one size.
    unsafe {
        for term in 0..depth {
            for group in 0..groups {
                let (first, last) = (a.add(group * span), a.add((group + 1) * span - 1));
                let factors = picked([first.read_unaligned(), last.read_unaligned()], &picks[term]);
                for side in 0..sides {
                    let inputs = S::u8s::block_splat(b.add(term * sides + side).read_unaligned());
                    let inputs: Part::Native<S> = transmute_copy(&inputs);
                    totals[group][side] = factors.mul_add(inputs, totals[group][side]);
                }
            }
        }
        for group in 0..groups {
            for half in 0..sides {
                let rows = if sides == 1 {
                    totals[group][0]
                } else {
                    picked(totals[group], &ROW_WORDS[half])
                };
                out.add(group * sides + half).write_unaligned(rows);
            }
        }
    }
}
