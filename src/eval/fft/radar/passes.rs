//! The circular correlation of a few rows, which stay in the L1 cache throughout.
//!
//! The forward passes decimate in frequency. The same passes transposed and in reverse order take
//! the digit-reversed spectrum straight back, to a signal whose vectors are in reverse order.

use core::array::from_fn;

use fearless_simd::Simd;
use num_complex::Complex;

use crate::{
    element::simd::vectorized,
    eval::{
        block::Block,
        fft::{
            Precision,
            butterfly::{Butterfly, Lanes, Radix},
            pass::Pass,
        },
        hint::prefetch_far,
        pool::Line,
    },
};

/// The rows that share each twiddle factor and each column of a mixing matrix.
pub const ROWS: usize = 8;

/// Rows that will be needed soon, and are asked for a line at a time while the CPU multiplies.
#[derive(Clone, Copy)]
pub struct Upcoming {
    row: *const u8,
    row_bytes: usize,
    stride_bytes: isize,
}

impl Upcoming {
    pub fn new<T>(rows: Block<T>, len: usize) -> Self {
        let stride_bytes = rows.row_stride * size_of::<T>() as isize;
        Self { row: rows.first.cast(), row_bytes: len * size_of::<T>(), stride_bytes }
    }

    /// Where share number `index` of the rows starts, when each row has `shares`, and its size.
    #[inline(always)]
    fn share(self, index: usize, shares: usize) -> (*const u8, usize) {
        let bytes = self.row_bytes.div_ceil(shares);
        let row = self.row.wrapping_offset((index / shares) as isize * self.stride_bytes);
        (row.wrapping_add(index % shares * bytes), bytes)
    }
}

#[derive(Clone, Copy)]
pub struct Group<R> {
    pub input: [*mut Complex<R>; ROWS],
    /// By vector and then by row, as [`Lanes::store`] leaves them.
    pub work: *mut Complex<R>,
    pub out: [*mut Complex<R>; ROWS],
    pub gains: [R; ROWS],
    pub upcoming: [Upcoming; 2],
}

impl<R: Precision> Group<R> {
    /// # Safety
    /// The passes have radices of 4 and 8. Each row holds as many vectors of the current level as
    /// they transform, `work` has room for all the rows, and `diagonals` is for that size (E2).
    pub unsafe fn correlate(&self, passes: &[Pass<R>], diagonals: &[R]) {
        let [outer, inner @ ..] = passes else { unreachable!("a transform has passes") };
        let vectors = outer.radix * outer.spacing;
        // SAFETY: passed on from the caller.
        unsafe {
            self.pass::<true, true>(outer, vectors);
            inner.iter().for_each(|pass| self.pass::<true, false>(pass, vectors));
            vectorized!(simd => if Lanes::<R, _>::has_32_registers(simd) {
                self.mix::<_, ROWS>(simd, diagonals, vectors)
            } else {
                self.mix::<_, { ROWS / 2 }>(simd, diagonals, vectors)
            });
            inner.iter().rev().for_each(|pass| self.pass::<false, false>(pass, vectors));
            self.pass::<false, true>(outer, vectors);
        }
    }

    unsafe fn pass<const FORWARD: bool, const OUTER: bool>(&self, pass: &Pass<R>, vectors: usize) {
        // SAFETY: passed on from the caller.
        unsafe {
            match pass.radix {
                4 => {
                    vectorized!(simd => self.butterflies::<_, 4, FORWARD, OUTER>(simd, pass, vectors))
                }
                8 => {
                    vectorized!(simd => self.butterflies::<_, 8, FORWARD, OUTER>(simd, pass, vectors))
                }
                radix => unreachable!("a power of two from 16 up needs no radix {radix}"),
            }
        }
    }

    /// The outer pass reads `input` on the way forward, and writes `out` on the way back.
    #[inline(always)]
    unsafe fn butterflies<S: Simd, const RADIX: usize, const FORWARD: bool, const OUTER: bool>(
        self,
        simd: S,
        pass: &Pass<R>,
        vectors: usize,
    ) where
        Radix<RADIX>: Butterfly<RADIX>,
    {
        let (lanes, spacing) = (Lanes::<R, S>::LEN, pass.spacing);
        for start in (0..vectors).step_by(RADIX * spacing) {
            for offset in 0..spacing {
                let twiddles = &pass.twiddles[offset * (RADIX - 1)..][..RADIX - 1];
                let places: [_; RADIX] = from_fn(|point| start + offset + point * spacing);
                for row in 0..ROWS {
                    let work =
                        |point: usize| self.work.wrapping_add((places[point] * ROWS + row) * lanes);
                    let mut points = [Lanes::zero(simd); RADIX];
                    for point in 0..RADIX {
                        // SAFETY: the place is one of the row's vectors (E2).
                        points[point] = unsafe {
                            if FORWARD && OUTER {
                                Lanes::load(simd, self.input[row].add(places[point] * lanes))
                                    .separated()
                            } else {
                                Lanes::load(simd, work(point))
                            }
                        };
                    }
                    if FORWARD {
                        points = Radix::<RADIX>::of(points);
                    }
                    if OUTER || offset > 0 {
                        for point in 1..RADIX {
                            points[point] = points[point].times(twiddles[point - 1]);
                        }
                    }
                    if !FORWARD {
                        points = Radix::<RADIX>::of(points);
                    }
                    for point in 0..RADIX {
                        // SAFETY: as for the loads; `vectors` is a power of two.
                        unsafe {
                            if !FORWARD && OUTER {
                                let place = places[point].wrapping_neg() & (vectors - 1);
                                points[point]
                                    .scaled(self.gains[row])
                                    .paired()
                                    .store(self.out[row].add(place * lanes));
                            } else {
                                points[point].store(work(point));
                            }
                        }
                    }
                }
            }
        }
    }

    /// Multiplies the lanes of each vector by its frequency's matrix, `TILE` rows at a time.
    #[inline(always)]
    unsafe fn mix<S: Simd, const TILE: usize>(self, simd: S, diagonals: &[R], vectors: usize) {
        let lanes = Lanes::<R, S>::LEN;
        for frequency in 0..vectors {
            let diagonals = &diagonals[frequency * 4 * lanes..][..4 * lanes];
            let upcoming = self.upcoming.map(|rows| rows.share(frequency, vectors / ROWS));
            for first in (0..ROWS).step_by(TILE) {
                let tile = self.work.wrapping_add((frequency * ROWS + first) * lanes);
                let mut sums = [Lanes::zero(simd); TILE];
                for lane in 0..lanes {
                    for (share, bytes) in upcoming {
                        let at = (first / TILE * lanes + lane) * size_of::<Line>();
                        if at < bytes {
                            prefetch_far(share.wrapping_add(at));
                        }
                    }
                    let column = &diagonals[lanes - 1 - lane..];
                    let column =
                        Lanes::from_parts(simd, &column[..lanes], &column[2 * lanes..][..lanes]);
                    for (row, sum) in sums.iter_mut().enumerate() {
                        // SAFETY: the lane's two parts are in the row's vector (E2).
                        let value = unsafe {
                            let re = tile.add(row * lanes).cast::<R>().add(lane);
                            Complex::new(*re, *re.add(lanes))
                        };
                        *sum = sum.plus_times(column, value);
                    }
                }
                for (row, sum) in sums.into_iter().enumerate() {
                    // SAFETY: as for the loads.
                    unsafe { sum.store(tile.add(row * lanes)) }
                }
            }
        }
    }
}
