//! The power of weighted sums of channels, with no complex result ever stored.

use fearless_simd::Simd;
use num_complex::Complex;

use crate::{
    element::simd::vectorized,
    eval::{
        fft::{Precision, butterfly::Lanes},
        hint::{prefetch, prefetch_far},
        pool::Line,
    },
};

/// Weights are packed by tile of this many beams, then by channel, then by beam.
pub const BEAM_TILE: usize = 8;
/// How many cells ahead each channel and beam is asked for. There are too many streams for the
/// CPU to follow.
const AHEAD: usize = 64;

/// Writes `|Σ weight × cell|²` for each beam and cell. `cells` has a row for each of the
/// `channels`, and `out` one as long for each beam.
pub fn power<R: Precision>(
    tiles: &[Complex<R>],
    channels: usize,
    cells: &[Complex<R>],
    out: &mut [R],
) {
    if out.is_empty() || channels == 0 {
        return out.fill(R::zero());
    }
    let len = cells.len() / channels;
    let beams = out.len() / len;
    assert!(
        out.len() == beams * len && tiles.len() == beams.next_multiple_of(BEAM_TILE) * channels
    );
    let job = Job { tiles, channels, beams, len, cells: cells.as_ptr(), out: out.as_mut_ptr() };
    // SAFETY: the extents are those of the slices (E2, E3).
    let done = vectorized!(simd => unsafe {
        if has_32_registers(simd) {
            job.whole_vectors::<_, BEAM_TILE>(simd)
        } else {
            job.whole_vectors::<_, { BEAM_TILE / 2 }>(simd)
        }
    });
    for (beam, out) in out.chunks_exact_mut(len).enumerate() {
        let weights = tiles[job.first_weight(beam)..].iter().step_by(BEAM_TILE);
        for (cell, out) in out.iter_mut().enumerate().skip(done) {
            let terms = cells[cell..].iter().step_by(len).zip(weights.clone());
            *out = terms.map(|(cell, weight)| cell * weight).sum::<Complex<R>>().norm_sqr();
        }
    }
}

/// Whether a whole tile of totals fits the level's registers, as with AVX-512 and NEON.
#[inline(always)]
fn has_32_registers<S: Simd>(_: S) -> bool {
    size_of::<S::u8s>() == size_of::<Line>() || cfg!(target_arch = "aarch64")
}

#[derive(Clone, Copy)]
struct Job<'a, R> {
    tiles: &'a [Complex<R>],
    channels: usize,
    beams: usize,
    len: usize,
    cells: *const Complex<R>,
    out: *mut R,
}

impl<R: Precision> Job<'_, R> {
    #[inline(always)]
    fn first_weight(self, beam: usize) -> usize {
        beam / BEAM_TILE * BEAM_TILE * self.channels + beam % BEAM_TILE
    }

    /// Does as many cells as fill vectors, `BEAMS` beams at a time, and returns that number.
    #[inline(always)]
    unsafe fn whole_vectors<S: Simd, const BEAMS: usize>(self, simd: S) -> usize {
        let (lanes, len) = (Lanes::<R, S>::LEN, self.len);
        for cell in (0..len - len % lanes).step_by(lanes) {
            for first in (0..self.beams).step_by(BEAMS) {
                let weights = self.tiles.as_ptr().wrapping_add(self.first_weight(first));
                let mut sums = [Lanes::zero(simd); BEAMS];
                for channel in 0..self.channels {
                    let from = self.cells.wrapping_add(channel * len + cell);
                    // Alternate tiles ask for alternate lines, which spreads the requests out.
                    let upcoming = from.wrapping_add(AHEAD).cast::<Line>();
                    prefetch_far(upcoming.wrapping_add(first / BEAMS % 2));
                    // SAFETY: a whole vector follows `cell`, and the last tile is padded (E2).
                    unsafe {
                        let values = Lanes::load(simd, from).separated();
                        for (beam, sum) in sums.iter_mut().enumerate() {
                            let weight = *weights.add(channel * BEAM_TILE + beam);
                            *sum = sum.plus_times(values, Lanes::splat(simd, weight));
                        }
                    }
                }
                for (beam, sum) in (first..).zip(sums) {
                    if beam < self.beams {
                        let to = self.out.wrapping_add(beam * len + cell);
                        prefetch(to.wrapping_add(AHEAD));
                        // SAFETY: the beam exists, and a whole vector follows `cell` (E2, E3).
                        unsafe { to.cast::<R::Vector<S>>().write_unaligned(sum.norm_sqr()) }
                    }
                }
            }
        }
        len - len % lanes
    }
}
