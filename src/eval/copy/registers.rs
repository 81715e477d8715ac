//! Vector registers as one, two or four *lanes* of 16 bytes, which is how shuffles are cheapest.
//!
//! Loads are written in assembly: Rust's own may not read padding into a vector of integers.

#[cfg(target_arch = "aarch64")]
use core::arch::aarch64::*;
use core::arch::asm;
#[cfg(target_arch = "x86_64")]
use core::arch::x86_64::*;

/// The size of a lane.
pub const LANE_BYTES: usize = 16;

/// A vector register. The methods need a CPU that has it.
pub trait Register: Copy {
    /// How many of these a transposition may hold at once.
    const HELD: usize;

    /// Loads the first lane from `from`, and each of the others from `stride` bytes further on.
    unsafe fn gather(from: *const u8, stride: isize) -> Self;

    /// `gather` at `from`, and again one lane further on.
    #[inline(always)]
    unsafe fn gather_two(from: *const u8, stride: isize) -> [Self; 2] {
        // SAFETY: passed on from the caller (E2).
        unsafe { [Self::gather(from, stride), Self::gather(from.add(LANE_BYTES), stride)] }
    }

    /// Alternates the words of `bytes` in each lane: the first halves, and the second halves.
    unsafe fn zip(self, other: Self, bytes: usize) -> [Self; 2];
}

macro_rules! registers {
    ($(
        $register:ty, $feature:literal, $class:ident, held $held:literal,
        gather [$($instruction:literal),*],
        zip [$($bytes:pat => $low:ident $high:ident),*]
        $(, gather_two $gather_two:ident)?;
    )*) => {$(
        impl Register for $register {
            const HELD: usize = $held;

            #[inline]
            #[target_feature(enable = $feature)]
            unsafe fn gather(from: *const u8, stride: isize) -> Self {
                let lanes;
                // SAFETY: only the lanes that the caller vouches for are read (E2).
                unsafe {
                    asm!(
                        $($instruction,)*
                        "/* {stride} {triple} */",
                        lanes = out($class) lanes,
                        from = in(reg) from,
                        stride = in(reg) stride,
                        triple = in(reg) stride.wrapping_mul(3),
                        options(readonly, nostack, preserves_flags),
                    )
                };
                lanes
            }

            $(
                #[inline(always)]
                unsafe fn gather_two(from: *const u8, stride: isize) -> [Self; 2] {
                    // SAFETY: passed on from the caller (E2).
                    unsafe { $gather_two(from, stride) }
                }
            )?

            #[inline]
            #[target_feature(enable = $feature)]
            unsafe fn zip(self, other: Self, bytes: usize) -> [Self; 2] {
                match bytes {
                    $($bytes => [$low(self, other), $high(self, other)],)*
                }
            }
        }
    )*};
}

/// The register of one lane, which every CPU of the target has.
#[cfg(target_arch = "x86_64")]
pub type Narrow = __m128i;

#[cfg(target_arch = "x86_64")]
registers! {
    __m128i, "sse2", xmm_reg, held 8,
    gather ["movups {lanes}, [{from}]"],
    zip [
        1 => _mm_unpacklo_epi8 _mm_unpackhi_epi8, 2 => _mm_unpacklo_epi16 _mm_unpackhi_epi16,
        4 => _mm_unpacklo_epi32 _mm_unpackhi_epi32, _ => _mm_unpacklo_epi64 _mm_unpackhi_epi64
    ];

    __m256i, "avx2", ymm_reg, held 8,
    gather ["vmovdqu {lanes:x}, [{from}]", "vinserti128 {lanes}, {lanes}, [{from} + {stride}], 1"],
    zip [
        1 => _mm256_unpacklo_epi8 _mm256_unpackhi_epi8,
        2 => _mm256_unpacklo_epi16 _mm256_unpackhi_epi16,
        4 => _mm256_unpacklo_epi32 _mm256_unpackhi_epi32,
        _ => _mm256_unpacklo_epi64 _mm256_unpackhi_epi64
    ];

    __m512i, "avx512bw", zmm_reg, held 16,
    gather [
        "vbroadcasti32x4 {lanes}, [{from}]",
        "vinserti32x4 {lanes}, {lanes}, [{from} + {stride}], 1",
        "vinserti32x4 {lanes}, {lanes}, [{from} + 2 * {stride}], 2",
        "vinserti32x4 {lanes}, {lanes}, [{from} + {triple}], 3"
    ],
    zip [
        1 => _mm512_unpacklo_epi8 _mm512_unpackhi_epi8,
        2 => _mm512_unpacklo_epi16 _mm512_unpackhi_epi16,
        4 => _mm512_unpacklo_epi32 _mm512_unpackhi_epi32,
        _ => _mm512_unpacklo_epi64 _mm512_unpackhi_epi64
    ],
    gather_two by_halves;
}

/// [`Register::gather_two`] in half as many loads, which are what limits it.
#[cfg(target_arch = "x86_64")]
#[inline]
#[target_feature(enable = "avx512f,avx512vl")]
unsafe fn by_halves(from: *const u8, stride: isize) -> [__m512i; 2] {
    let (near, far);
    // SAFETY: only the lanes that the caller vouches for are read (E2).
    unsafe {
        asm!(
            "vmovdqu64 {near:y}, [{from}]",
            "vinserti64x4 {near}, {near}, [{from} + {stride}], 1",
            "vmovdqu64 {far:y}, [{from} + 2 * {stride}]",
            "vinserti64x4 {far}, {far}, [{from} + {triple}], 1",
            near = out(zmm_reg) near,
            far = out(zmm_reg) far,
            from = in(reg) from,
            stride = in(reg) stride,
            triple = in(reg) stride.wrapping_mul(3),
            options(readonly, nostack, preserves_flags),
        )
    };
    [_mm512_shuffle_i32x4::<0x88>(near, far), _mm512_shuffle_i32x4::<0xdd>(near, far)]
}

/// The register of one lane, which every CPU of the target has.
#[cfg(target_arch = "aarch64")]
pub type Narrow = uint8x16_t;

#[cfg(target_arch = "aarch64")]
impl Register for Narrow {
    const HELD: usize = 16;

    #[inline(always)]
    unsafe fn gather(from: *const u8, _: isize) -> Self {
        let lane;
        // SAFETY: only the lane that the caller vouches for is read (E2).
        unsafe {
            asm!(
                "ld1 {{{lane:v}.16b}}, [{from}]",
                lane = out(vreg) lane,
                from = in(reg) from,
                options(readonly, nostack, preserves_flags),
            )
        };
        lane
    }

    #[inline(always)]
    unsafe fn zip(self, other: Self, bytes: usize) -> [Self; 2] {
        macro_rules! zip {
            ($words:ty, $low:ident, $high:ident) => {{
                let [a, b] = core::mem::transmute::<[Self; 2], [$words; 2]>([self, other]);
                core::mem::transmute::<[$words; 2], [Self; 2]>([$low(a, b), $high(a, b)])
            }};
        }
        // SAFETY: the target has NEON, and no memory is touched (E2).
        unsafe {
            match bytes {
                1 => [vzip1q_u8(self, other), vzip2q_u8(self, other)],
                2 => zip!(uint16x8_t, vzip1q_u16, vzip2q_u16),
                4 => zip!(uint32x4_t, vzip1q_u32, vzip2q_u32),
                _ => zip!(uint64x2_t, vzip1q_u64, vzip2q_u64),
            }
        }
    }
}
