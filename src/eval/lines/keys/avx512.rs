//! AVX-512 vectors of keys.

use core::arch::x86_64::*;

use num_traits::PrimInt;

/// What sorting does to vectors of one width of key. In a mask, bit `k` stands for lane `k`.
///
/// The methods need a CPU with AVX-512, and memory for the lanes that they read or write (E2).
pub trait Vectors {
    type Key: PrimInt;
    const LANES: usize;

    unsafe fn splat(key: Self::Key) -> __m512i;
    /// The first `len` lanes from memory, and the greatest key in the others.
    unsafe fn load(from: *const Self::Key, len: usize) -> __m512i;
    unsafe fn store(to: *mut Self::Key, len: usize, keys: __m512i);
    unsafe fn min(a: __m512i, b: __m512i) -> __m512i;
    /// Given one of `a` and `b` in each lane of `one`, the other where `mask` is set.
    unsafe fn other(one: __m512i, mask: u16, a: __m512i, b: __m512i) -> __m512i;
    /// Lane `k` of the result is lane `source(k)` of `a` and then `b`.
    unsafe fn shuffle(a: __m512i, b: __m512i, source: impl Fn(usize) -> usize) -> __m512i;
    /// Of the first `len` lanes, writes those below `pivot` from `low` on, and the others to end
    /// at `high`. Returns how many are below. Unless `EXACT`, `len` is all the lanes, and a whole
    /// vector may be written at each place.
    unsafe fn split<const EXACT: bool>(
        keys: __m512i,
        len: usize,
        pivot: __m512i,
        low: *mut Self::Key,
        high: *mut Self::Key,
    ) -> usize;
}

/// The truth table of `a ^ b ^ c`.
const XOR: i32 = 0x96;

#[inline(always)]
fn first(len: usize) -> u32 {
    (1 << len) - 1
}

/// For each mask of 8 lanes, the lanes that are set and then the others, in four bits each.
static SET_FIRST: [u32; 256] = {
    let (mut table, mut mask) = ([0; 256], 0);
    while mask < 256 {
        let (mut places, mut lane) = ([(mask as u32).count_ones(), 0], 0);
        while lane < 8 {
            table[mask] |= lane << (4 * places[mask >> lane & 1]);
            places[mask >> lane & 1] += 1;
            lane += 1;
        }
        mask += 1;
    }
    table
};

macro_rules! vectors {
    ($(
        $name:ident: $key:ty, $lanes:literal,
        [$splat:ident $load:ident $store:ident $min:ident $ternary:ident $shuffle:ident $less:ident $compress:ident];
    )*) => {$(
        pub struct $name;

        #[allow(clippy::undocumented_unsafe_blocks, reason = "each passes on the trait's contract")]
        impl Vectors for $name {
            type Key = $key;
            const LANES: usize = $lanes;

            #[inline(always)]
            unsafe fn splat(key: $key) -> __m512i {
                unsafe { $splat(key) }
            }

            #[inline(always)]
            unsafe fn load(from: *const $key, len: usize) -> __m512i {
                unsafe { $load($splat(<$key>::MAX), first(len) as _, from) }
            }

            #[inline(always)]
            unsafe fn store(to: *mut $key, len: usize, keys: __m512i) {
                unsafe { $store(to, first(len) as _, keys) }
            }

            #[inline(always)]
            unsafe fn min(a: __m512i, b: __m512i) -> __m512i {
                unsafe { $min(a, b) }
            }

            #[inline(always)]
            unsafe fn other(one: __m512i, mask: u16, a: __m512i, b: __m512i) -> __m512i {
                unsafe { $ternary::<XOR>(one, mask as _, a, b) }
            }

            #[inline(always)]
            unsafe fn shuffle(a: __m512i, b: __m512i, source: impl Fn(usize) -> usize) -> __m512i {
                let mut sources = [0; $lanes];
                for lane in 0..$lanes {
                    sources[lane] = source(lane) as $key;
                }
                unsafe { $shuffle(a, _mm512_loadu_si512(sources.as_ptr().cast()), b) }
            }

            #[inline(always)]
            unsafe fn split<const EXACT: bool>(keys: __m512i, len: usize, pivot: __m512i, low: *mut $key, high: *mut $key) -> usize {
                unsafe {
                    let below = $less(first(len) as _, keys, pivot);
                    let count = below.count_ones() as usize;
                    // Compressing straight into memory is very slow on Zen 4.
                    if EXACT {
                        Self::store(low, count, $compress(keys, below, keys));
                        Self::store(high.sub(len - count), len - count, $compress(keys, !below, keys));
                        return count;
                    }
                    let parted = if $lanes == 8 {
                        let sources = _mm512_set1_epi32(SET_FIRST[below as usize] as i32);
                        let sources = _mm512_srlv_epi64(sources, _mm512_setr_epi64(0, 4, 8, 12, 16, 20, 24, 28));
                        _mm512_permutexvar_epi64(sources, keys)
                    } else {
                        let others = $compress(keys, !below, keys);
                        $compress(Self::shuffle(others, others, |lane| $lanes - 1 - lane), below, keys)
                    };
                    Self::store(low, $lanes, parted);
                    Self::store(high.sub($lanes), $lanes, parted);
                    count
                }
            }
        }
    )*};
}

vectors! {
    Narrow: i32, 16, [
        _mm512_set1_epi32 _mm512_mask_loadu_epi32 _mm512_mask_storeu_epi32 _mm512_min_epi32
        _mm512_mask_ternarylogic_epi32 _mm512_permutex2var_epi32 _mm512_mask_cmplt_epi32_mask
        _mm512_mask_compress_epi32
    ];
    Wide: i64, 8, [
        _mm512_set1_epi64 _mm512_mask_loadu_epi64 _mm512_mask_storeu_epi64 _mm512_min_epi64
        _mm512_mask_ternarylogic_epi64 _mm512_permutex2var_epi64 _mm512_mask_cmplt_epi64_mask
        _mm512_mask_compress_epi64
    ];
}
