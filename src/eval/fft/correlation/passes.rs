//! The circular correlation of a few rows, which stay in the L1 cache throughout.
//!
//! The forward passes decimate in frequency. The same passes transposed and in reverse order take
//! the digit-reversed spectrum straight back, to a signal whose vectors are in reverse order.

use core::array::from_fn;

use fearless_simd::Simd;
use num_complex::Complex;

use super::pairs::{Paired, exchanged};
use crate::{
    element::simd::vectorized,
    eval::{
        fft::{
            butterfly::{Butterfly, Lanes, Radix},
            pass::Pass,
        },
        hint::{prefetch_far, prefetch_run},
        pool::Line,
    },
};

/// The rows that share each twiddle factor and each column of a mixing matrix.
pub const ROWS: usize = 8;
const PAIRS: usize = ROWS / 2;

type Rows<R> = [*mut Complex<R>; ROWS];

#[derive(Clone, Copy)]
pub struct Group<R> {
    pub input: Rows<R>,
    /// By vector and then by pair of rows, as [`Lanes::store`] leaves them.
    pub work: *mut Complex<R>,
    pub out: Rows<R>,
    /// How many vectors of each row of `out` are written.
    pub kept: usize,
    pub gains: [R; ROWS],
    /// Rows that are read next and rows that are written soon. The passes ask for the first and
    /// the mixing for the second, a few lines at a time, so that memory streams while they compute.
    pub upcoming: [Rows<R>; 2],
}

impl<R: Paired> Group<R> {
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
            vectorized!(simd => self.mix(simd, diagonals, vectors));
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
        let samples = lanes / 2;
        // Each of the four kinds of pass asks for one half of one row of each pair.
        let mut asked = if OUTER { 0 } else { vectors / 2 * samples };
        for start in (0..vectors).step_by(RADIX * spacing) {
            for offset in 0..spacing {
                let twiddles = &pass.twiddles[offset * (RADIX - 1)..][..RADIX - 1];
                let places: [_; RADIX] = from_fn(|point| start + offset + point * spacing);
                for pair in 0..PAIRS {
                    let upcoming = self.upcoming[0][2 * pair + usize::from(FORWARD)];
                    prefetch_run(upcoming.wrapping_add(asked), RADIX / 2 * samples);
                    let work = |point: usize| {
                        self.work.wrapping_add((places[point] * PAIRS + pair) * lanes)
                    };
                    let vector = |rows: &Rows<R>, row: usize, place: usize| {
                        rows[2 * pair + row].wrapping_add(place * samples).cast::<R::Vector<S>>()
                    };
                    let mut points = [Lanes::zero(simd); RADIX];
                    for point in 0..RADIX {
                        // SAFETY: the place is one of the rows' vectors (E2).
                        points[point] = unsafe {
                            if FORWARD && OUTER {
                                let re = vector(&self.input, 0, places[point]).read_unaligned();
                                let im = vector(&self.input, 1, places[point]).read_unaligned();
                                exchanged(simd, Lanes { re, im })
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
                                if place >= self.kept {
                                    continue;
                                }
                                let Lanes { re, im } = exchanged(simd, points[point]);
                                vector(&self.out, 0, place)
                                    .write_unaligned(re * self.gains[2 * pair]);
                                vector(&self.out, 1, place)
                                    .write_unaligned(im * self.gains[2 * pair + 1]);
                            } else {
                                points[point].store(work(point));
                            }
                        }
                    }
                }
                asked += RADIX / 2 * samples;
            }
        }
    }

    /// Multiplies the samples in each vector by its frequency's matrix.
    #[inline(always)]
    unsafe fn mix<S: Simd>(self, simd: S, diagonals: &[R], vectors: usize) {
        let lanes = Lanes::<R, S>::LEN;
        let samples = lanes / 2;
        for (frequency, diagonals) in diagonals.chunks_exact(4 * lanes).take(vectors).enumerate() {
            // Every row for every vector, or in turns if a vector is less than a line.
            let turns = size_of::<Line>() / size_of::<R::Vector<S>>();
            for row in 0..ROWS / turns {
                let upcoming = self.upcoming[1][frequency % turns * (ROWS / turns) + row];
                prefetch_far(upcoming.wrapping_add(frequency * samples));
            }
            let tile = self.work.wrapping_add(frequency * PAIRS * lanes);
            let mut sums = [Lanes::zero(simd); PAIRS];
            for sample in 0..samples {
                let column = &diagonals[2 * (samples - 1 - sample)..];
                let column =
                    Lanes::from_parts(simd, &column[..lanes], &column[2 * lanes..][..lanes]);
                for (pair, sum) in sums.iter_mut().enumerate() {
                    // SAFETY: the sample's parts are in the pair's two vectors (E2).
                    let value = unsafe {
                        let re = tile.add(pair * lanes).cast::<[R; 2]>().add(sample);
                        Lanes {
                            re: R::repeated(simd, *re),
                            im: R::repeated(simd, *re.add(samples)),
                        }
                    };
                    *sum = sum.plus_times(column, value);
                }
            }
            for (pair, sum) in sums.into_iter().enumerate() {
                // SAFETY: as for the loads.
                unsafe { sum.store(tile.add(pair * lanes)) }
            }
        }
    }
}
