//! Transposition in vector registers.
//!
//! A *tile* is one register wide in the destination. Loads put each lane in its place, so only the
//! squares inside the lanes are left to shuffle, and one routine serves every width and word.

#[cfg(target_arch = "x86_64")]
use core::arch::x86_64::{__m256i, __m512i};

use super::{
    Job,
    registers::{LANE_BYTES, Narrow, Register},
};
use crate::eval::{hint::prefetch_far, pieces::pieces, pool::Line};

const LINE_BYTES: usize = size_of::<Line>();
/// What is read from each column of the source before moving to the next.
const BAND_BYTES: usize = 256;
/// The CPU does not prefetch across strides this long, and matrices that have them are large.
const FAR_BYTES: usize = 4096;
/// A destination of this size is not in the near caches.
const UNCACHED_BYTES: usize = 1 << 20;

/// Copies a job whose source has a row stride of ±1, unless it is too small for any tile.
#[inline(never)]
pub unsafe fn in_registers<Word: Copy>(job: &Job<Word>) -> bool {
    let flipped;
    let job = match job.from.row_stride {
        0.. => job,
        _ => {
            flipped = job.transposed().mirrored().transposed();
            &flipped
        }
    };
    // SAFETY: the tiles fit, and the level's token proves that the CPU has their registers (E2, E3).
    unsafe {
        #[cfg(target_arch = "x86_64")]
        let token = crate::element::simd::token();
        #[cfg(target_arch = "x86_64")]
        if const { size_of::<Word>() > 1 }
            && token.as_avx512().is_some()
            && fits::<Word, __m512i>(job)
        {
            with_avx512(job)
        } else if token.as_avx2().is_some() && fits::<Word, __m256i>(job) {
            with_avx2(job)
        } else if !with_narrow(job) {
            return false;
        }
        #[cfg(not(target_arch = "x86_64"))]
        if !with_narrow(job) {
            return false;
        }
        // Integers do not carry the provenance of pointers. The compiler must assume that this
        // repeats the copy in a way that does.
        core::arch::asm!(
            "/* {} {} */",
            in(reg) job.from.first,
            in(reg) job.to.first,
            options(nostack, preserves_flags),
        );
    }
    true
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512vl")]
unsafe fn with_avx512<Word: Copy>(job: &Job<Word>) {
    // SAFETY: passed on from the caller (E2, E3).
    unsafe { tiles::<Word, __m512i>(job) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn with_avx2<Word: Copy>(job: &Job<Word>) {
    // SAFETY: passed on from the caller (E2, E3).
    unsafe { tiles::<Word, __m256i>(job) }
}

unsafe fn with_narrow<Word: Copy>(job: &Job<Word>) -> bool {
    let fits = fits::<Word, Narrow>(job);
    if fits {
        // SAFETY: passed on from the caller (E2, E3).
        unsafe { tiles::<Word, Narrow>(job) }
    }
    fits
}

/// The rows and columns of a tile. It is as tall as it is wide if there are registers for that.
const fn tile_dims<Word, R: Register>() -> [usize; 2] {
    let (side, cols) = (LANE_BYTES / size_of::<Word>(), size_of::<R>() / size_of::<Word>());
    let most = if side < R::HELD { R::HELD } else { side };
    [if cols < most { cols } else { most }, cols]
}

fn fits<Word, R: Register>(job: &Job<Word>) -> bool {
    let [rows, cols] = const { tile_dims::<Word, R>() };
    cols > 1 && job.rows >= rows && job.cols >= cols
}

/// Covers the job with tiles, of which those at the far edges overlap their neighbours.
#[inline(always)]
unsafe fn tiles<Word: Copy, R: Register>(job: &Job<Word>) {
    let [height, width] = const { tile_dims::<Word, R>() };
    let Job { from, to, rows, cols } = *job;
    let (band, line) = const { (BAND_BYTES / size_of::<Word>(), LINE_BYTES / size_of::<Word>()) };
    let far_source = from.col_stride.unsigned_abs() >= FAR_BYTES / size_of::<Word>();
    let far_target = cols > 2 * line
        && (rows * cols >= UNCACHED_BYTES / size_of::<Word>()
            || to.row_stride.unsigned_abs() >= FAR_BYTES / size_of::<Word>());
    for (top, band) in pieces(rows, band) {
        for (left, _) in pieces(cols, width) {
            let col = left.min(cols - width);
            for (below, _) in pieces(band, height) {
                let row = (top + below).min(rows - height);
                if far_source && below % line == 0 {
                    prefetch_lines(from.at(row, col + width.max(16)), from.col_stride, width);
                }
                if far_target && left % line == 0 {
                    prefetch_lines(to.at(row, col + 2 * line), to.row_stride, height);
                }
                // SAFETY: the tile lies inside the job (E2, E3).
                unsafe {
                    tile::<Word, R>(
                        from.at(row, col),
                        from.col_stride,
                        to.at(row, col),
                        to.row_stride,
                    )
                };
            }
        }
    }
}

#[inline(always)]
fn prefetch_lines<Word>(first: *const Word, stride: isize, count: usize) {
    for line in 0..count as isize {
        prefetch_far(first.wrapping_offset(line.wrapping_mul(stride)));
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant bounds keep the arrays in registers")]
unsafe fn tile<Word, R: Register>(
    from: *const Word,
    col_stride: isize,
    to: *mut Word,
    row_stride: isize,
) {
    let (side, height) = const { (LANE_BYTES / size_of::<Word>(), tile_dims::<Word, R>()[0]) };
    // SAFETY: every lane and register lies inside the tile (E2, E3), and zeros are a valid register.
    unsafe {
        let mut held: [R; 16] = core::mem::zeroed();
        // A cache line is read at one go: with a power-of-two stride, the others would evict it.
        for col in 0..side {
            let first = from.offset(col as isize * col_stride).cast::<u8>();
            let stride = col_stride.wrapping_mul(LANE_BYTES as isize);
            if height == side {
                held[col] = R::gather(first, stride);
            }
            for pair in 0..height / side / 2 {
                let at = 2 * pair * side + col;
                [held[at], held[at + side]] =
                    R::gather_two(first.add(2 * pair * LANE_BYTES), stride);
            }
        }
        for _ in 0..side.ilog2() {
            let before = held;
            for pair in 0..height / 2 {
                let first = 2 * pair / side * side + 2 * pair % side / 2;
                [held[2 * pair], held[2 * pair + 1]] =
                    before[first].zip(before[first + side / 2], size_of::<Word>());
            }
        }
        for row in 0..height {
            to.offset(row as isize * row_stride).cast::<R>().write_unaligned(held[row]);
        }
    }
}
