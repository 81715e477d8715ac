//! Convolution of rows by overlap-save: each block of samples is transformed, multiplied by the
//! kernel's spectrum and transformed back.

use core::{ptr, slice};
use std::{rc::Rc, sync::OnceLock};

use num_complex::Complex;

use super::{Direction, Precision, rows::Plan};
use crate::{
    array::Array,
    element::{Number, Real, simd::vectorized},
    eval::{
        block::{Block, Matrix, Rect},
        scratch::{Need, Stack, Workspace},
    },
};

type Points<R> = Array<Complex<R>, (usize,)>;

/// A kernel, and its spectrum at each block size that has been used.
pub struct Spectra<R: Real> {
    taps: Points<R>,
    by_exponent: [OnceLock<Points<R>>; usize::BITS as usize],
}

impl<R: Real> Spectra<R> {
    /// # Panics
    /// If there are no taps.
    pub fn new(taps: Points<R>) -> Self {
        assert!(!taps.is_empty());
        Self { taps, by_exponent: [const { OnceLock::new() }; _] }
    }

    pub fn taps(&self) -> &Points<R> {
        &self.taps
    }
}

/// The first `results` results for each of `rows` rows of `len` samples, which follow `before`
/// zeros and go on with zeros.
pub struct Filtering<'a, R: Real> {
    pub spectra: &'a Spectra<R>,
    pub before: usize,
    pub len: usize,
    pub results: usize,
    pub rows: usize,
}

/// The smallest block: below it the calls cost more than the arithmetic.
const FEWEST_POINTS: usize = 32;
/// Blocks beyond this size leave the L2 cache, with their spectra and twiddles.
const CACHED_BYTES: usize = 128 << 10;
/// Up to this size, one block for a whole row is as good as any choice.
const UNDIVIDED_POINTS: usize = 256;
/// Keeps blocks from starting a multiple of 4 KiB apart, where loads wait for unrelated stores.
const STAGGER: usize = 40;

/// How many results a block of `size` gives. A multiple of 16 keeps a row's alignment.
fn hop(size: usize, taps: usize) -> usize {
    let valid = size + 1 - taps;
    if valid >= 256 { valid & !15 } else { valid }
}

/// The smallest block that gives `results`.
fn covering(results: usize, taps: usize) -> usize {
    (results + taps - 1).next_power_of_two().max(FEWEST_POINTS)
}

/// The size of block that gives `results` soonest, if a last smaller one gives the remainder.
fn best_size<R>(results: usize, taps: usize) -> usize {
    // Fitted to rustfft's timings. A unit is a third of a nanosecond.
    let cost = |size: usize| {
        let spills = (size * size_of::<Complex<R>>() / CACHED_BYTES).max(1).ilog2();
        size * (size.ilog2() - 3 + spills) as usize + 150
    };
    let whole = covering(results, taps);
    if whole <= UNDIVIDED_POINTS {
        return whole;
    }
    let total = |&size: &usize| {
        let hop = if size == whole { results } else { hop(size, taps) };
        let rest =
            if results.is_multiple_of(hop) { 0 } else { cost(covering(results % hop, taps)) };
        (results / hop).saturating_mul(cost(size)).saturating_add(rest)
    };
    let exponents = covering(1, taps).ilog2()..=whole.ilog2();
    exponents.map(|exponent| 1 << exponent).min_by_key(total).unwrap_or(whole)
}

/// A circular convolution of one size, whose first results are those that do not wrap round.
struct Circular<'a, R: Real> {
    forward: Rc<Plan<R>>,
    inverse: Rc<Plan<R>>,
    spectrum: &'a [Complex<R>],
}

impl<'a, R: Precision + Real> Circular<'a, R> {
    fn new(spectra: &'a Spectra<R>, size: usize) -> Self {
        let [forward, inverse] =
            [Direction::Forward, Direction::Inverse].map(|way| Plan::<R>::cached(size, way));
        let spectrum = spectra.by_exponent[size.ilog2() as usize].get_or_init(|| {
            let (mut points, taps) = (Points::zeros([size]), spectra.taps.as_slice());
            let (points_mut, scale) = (points.as_mut_slice(), Direction::Inverse.scale::<R>(size));
            points_mut.iter_mut().zip(taps).for_each(|(point, tap)| *point = tap.scale(scale));
            points_mut.rotate_left(taps.len() - 1);
            forward.fft.process(points_mut);
            points
        });
        Self { forward, inverse, spectrum: spectrum.as_slice() }
    }

    fn scratch_len(&self) -> usize {
        self.forward.scratch_len.max(self.inverse.scratch_len)
    }

    /// # Safety
    /// `samples` is initialised and `out` has room for one block (E2). They may be `room.block`,
    /// but overlap no other part of `room` (E3).
    unsafe fn convolve(&self, samples: *const Complex<R>, out: *mut Complex<R>, room: &Room<R>) {
        let size = self.spectrum.len();
        // SAFETY: passed on from the caller. rustfft writes each element before it reads it.
        unsafe {
            let scratch = slice::from_raw_parts_mut(room.scratch, self.scratch_len());
            let bins = slice::from_raw_parts_mut(room.bins, size);
            let samples = slice::from_raw_parts(samples, size);
            self.forward.fft.process_immutable_with_scratch(samples, bins, scratch);
            vectorized!(_simd => multiply(bins, self.spectrum));
            let out = slice::from_raw_parts_mut(out, size);
            self.inverse.fft.process_outofplace_with_scratch(bins, out, scratch);
        }
    }
}

#[inline(always)]
fn multiply<R: Real>(bins: &mut [Complex<R>], spectrum: &[Complex<R>]) {
    bins.iter_mut().zip(spectrum).for_each(|(bin, gain)| *bin = bin.times(*gain));
}

/// Working memory for the largest block.
struct Room<R> {
    block: *mut Complex<R>,
    bins: *mut Complex<R>,
    scratch: *mut Complex<R>,
}

/// `count` results of one row, from `first` on, which one circular convolution gives.
struct Piece {
    row: usize,
    first: usize,
    count: usize,
}

impl<R: Precision + Real> Filtering<'_, R> {
    /// Cuts the results into pieces. One convolution serves `blocks` blocks.
    fn for_each_piece(&self, blocks: usize, run: impl Fn(&Circular<R>, Piece, &Room<R>)) {
        let (taps, share) = (self.spectra.taps.len(), self.results.div_ceil(blocks));
        let size = best_size::<R>(share, taps);
        let step =
            if size == covering(share, taps) { self.results } else { blocks * hop(size, taps) };
        let (usual, rest) = (Circular::new(self.spectra, size), self.results % step);
        let last =
            (rest > 0).then(|| Circular::new(self.spectra, covering(rest.div_ceil(blocks), taps)));
        let scratch_len = last.iter().fold(usual.scratch_len(), |len, c| len.max(c.scratch_len()));
        let lens = [size + STAGGER, size + STAGGER, scratch_len];
        let Need { per_element, padding } = Need::block::<Complex<R>>();
        let mut stack = Stack::uninit();
        let mut workspace = Workspace::new(&mut stack);
        let mut memory =
            workspace.scratch(lens.iter().map(|len| len * per_element + padding).sum());
        let [block, bins, scratch] = lens.map(|len| memory.block(1, len).first);
        let room = Room { block, bins, scratch };
        for row in 0..self.rows {
            for first in (0..self.results - rest).step_by(step) {
                run(&usual, Piece { row, first, count: step }, &room);
            }
            if let Some(last) = &last {
                run(last, Piece { row, first: self.results - rest, count: rest }, &room);
            }
        }
    }

    /// `size` samples of a padded row from `first` on: where they lie, or else written to `room`.
    ///
    /// # Safety
    /// `input` has this row (E1), `room` holds `size` (E2), and zero bytes are a zero `T`.
    unsafe fn samples<T>(
        &self,
        input: &dyn Matrix<T>,
        (row, first): (usize, usize),
        size: usize,
        room: *mut T,
    ) -> *const T {
        let zeros = self.before.saturating_sub(first).min(size);
        let col = first.saturating_sub(self.before);
        let rect = Rect { row, col, rows: 1, cols: self.len.saturating_sub(col).min(size - zeros) };
        if rect.cols == size
            && let Some(stored) = input.stored(rect).and_then(|stored| stored.block(size))
        {
            return stored.first;
        }
        // SAFETY: `rect` is inside the row (E1), and the three parts make up `size` (E2).
        unsafe {
            room.write_bytes(0, zeros);
            if rect.cols > 0 {
                input.fill(rect, Block::dense(room.add(zeros), rect.cols));
            }
            room.add(zeros + rect.cols).write_bytes(0, size - zeros - rect.cols);
        }
        room
    }
}

/// # Safety
/// `input` has the job's rows and samples (E1), and `out` room for its results (E2, E3).
pub unsafe fn complex<R: Precision + Real>(
    job: &Filtering<R>,
    input: &dyn Matrix<Complex<R>>,
    out: Block<Complex<R>>,
) {
    // SAFETY: a piece lies inside the results, and `room` holds a block (E2).
    job.for_each_piece(1, |circular, Piece { row, first, count }, room| unsafe {
        let (size, results) = (circular.spectrum.len(), out.row(row).add(first));
        let samples = job.samples(input, (row, first), size, room.block);
        if first + size <= job.results {
            // What lands beyond this piece is overwritten by the next.
            circular.convolve(samples, results, room);
        } else {
            circular.convolve(samples, room.block, room);
            ptr::copy_nonoverlapping(room.block, results, count);
        }
    });
}

/// A real kernel does not mix real and imaginary parts, so each carries a block of its own.
///
/// # Safety
/// As for [`complex`].
pub unsafe fn real<R: Precision + Real>(job: &Filtering<R>, input: &dyn Matrix<R>, out: Block<R>) {
    // SAFETY: a piece lies inside the results, and `room.bins` holds two blocks of reals (E2).
    job.for_each_piece(2, |circular, Piece { row, first, count }, room| unsafe {
        let (size, half) = (circular.spectrum.len(), count.div_ceil(2));
        let [front, back] = [0, 1].map(|k| {
            let room = room.bins.cast::<R>().add(k * size);
            slice::from_raw_parts(job.samples(input, (row, first + k * half), size, room), size)
        });
        vectorized!(_simd => interleave(front, back, slice::from_raw_parts_mut(room.block, size)));
        circular.convolve(room.block, room.block, room);
        let block = slice::from_raw_parts(room.block, half);
        let results = slice::from_raw_parts_mut(out.row(row).add(first), count);
        let (front, back) = results.split_at_mut(half);
        front[half - 1] = block[half - 1].re;
        vectorized!(_simd => separate(block, front, back));
    });
}

#[inline(always)]
fn interleave<R: Copy>(front: &[R], back: &[R], block: &mut [Complex<R>]) {
    for (point, (&re, &im)) in block.iter_mut().zip(front.iter().zip(back)) {
        *point = Complex { re, im };
    }
}

#[inline(always)]
fn separate<R: Copy>(block: &[Complex<R>], front: &mut [R], back: &mut [R]) {
    for (point, (re, im)) in block.iter().zip(front.iter_mut().zip(back)) {
        (*re, *im) = (point.re, point.im);
    }
}
