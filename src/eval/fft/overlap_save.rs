//! Convolution of rows by overlap-save: each block of samples is transformed, multiplied by the
//! kernel's spectrum and transformed back.
//!
//! A long row goes to [`correlation`], several blocks at a time, and what is left to rustfft.

use core::{array::from_fn, ptr, slice};
use std::{rc::Rc, sync::OnceLock, vec::Vec};

use num_complex::Complex;

use super::{
    Direction, Precision,
    correlation::{self, FEWEST_VECTORS, Group, Paired, ROWS},
    rows::Plan,
};
use crate::{
    array::Array,
    element::{Number, Real, simd::vectorized},
    eval::{
        block::{Block, Matrix, Rect},
        pool::Lease,
        scratch::{Need, Stack, Workspace},
    },
};

type Points<R> = Array<Complex<R>, (usize,)>;

/// A kernel, and its spectrum at each block size that has been used.
pub struct Spectra<R: Real> {
    taps: Points<R>,
    by_exponent: [OnceLock<Points<R>>; usize::BITS as usize],
    /// The kernel as [`correlation`] takes it, for vectors of 1, 2, 4 and 8 samples.
    diagonals: [OnceLock<Vec<R>>; 4],
}

impl<R: Real> Spectra<R> {
    /// # Panics
    /// If there are no taps.
    pub fn new(taps: Points<R>) -> Self {
        assert!(!taps.is_empty());
        Self {
            taps,
            by_exponent: [const { OnceLock::new() }; _],
            diagonals: [const { OnceLock::new() }; _],
        }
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
/// The block of a group is at least this many kernels long, which bounds the work that is repeated.
const KERNELS_PER_BLOCK: usize = 4;
/// Beyond this size a group of blocks leaves the L2 cache.
const GROUP_BYTES: usize = 512 << 10;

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
#[derive(Clone, Copy)]
struct Piece {
    row: usize,
    first: usize,
    count: usize,
}

impl<R: Precision + Real> Filtering<'_, R> {
    /// Cuts the results from `done` on into pieces. One convolution serves `blocks` blocks.
    fn for_each_piece(
        &self,
        done: usize,
        blocks: usize,
        run: impl Fn(&Circular<R>, Piece, &Room<R>),
    ) {
        let results = self.results - done;
        let (taps, share) = (self.spectra.taps.len(), results.div_ceil(blocks));
        let size = best_size::<R>(share, taps);
        let step = if size == covering(share, taps) { results } else { blocks * hop(size, taps) };
        let (usual, rest) = (Circular::new(self.spectra, size), results % step);
        let last =
            (rest > 0).then(|| Circular::new(self.spectra, covering(rest.div_ceil(blocks), taps)));
        let scratch_len = last.iter().fold(usual.scratch_len(), |len, c| len.max(c.scratch_len()));
        let lens = [size + STAGGER, size + STAGGER, scratch_len];
        let Need { per_element, padding } = Need::block::<Complex<R>>();
        let mut stack: Stack = Stack::uninit();
        let mut workspace = Workspace::new(&mut stack);
        let mut memory =
            workspace.scratch(lens.iter().map(|len| len * per_element + padding).sum());
        let [block, bins, scratch] = lens.map(|len| memory.block(1, len).first);
        let room = Room { block, bins, scratch };
        for row in 0..self.rows {
            for first in (done..self.results - rest).step_by(step) {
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

/// How samples travel as the complex points of a block.
trait Sample<R: Real>: Sized {
    /// How many blocks of samples share a block of points.
    const BLOCKS: usize;

    /// The `size` points of a piece: where they lie, or else written to `block`.
    ///
    /// # Safety
    /// `input` has the piece's row (E1), and `block` and `spare` each hold `size` (E2).
    unsafe fn points(
        job: &Filtering<R>,
        input: &dyn Matrix<Self>,
        piece: Piece,
        size: usize,
        room: [*mut Complex<R>; 2],
    ) -> *const Complex<R>;

    /// # Safety
    /// `block` holds the points of `count` results (E2), and `out` has room for those (E3).
    unsafe fn store(block: *const Complex<R>, out: *mut Self, count: usize);
}

impl<R: Precision + Real> Sample<R> for Complex<R> {
    const BLOCKS: usize = 1;

    unsafe fn points(
        job: &Filtering<R>,
        input: &dyn Matrix<Self>,
        piece: Piece,
        size: usize,
        [block, _]: [*mut Self; 2],
    ) -> *const Self {
        // SAFETY: passed on from the caller.
        unsafe { job.samples(input, (piece.row, piece.first), size, block) }
    }

    unsafe fn store(block: *const Self, out: *mut Self, count: usize) {
        // SAFETY: passed on from the caller.
        unsafe { ptr::copy_nonoverlapping(block, out, count) }
    }
}

/// A real kernel does not mix real and imaginary parts, so each carries a block of its own.
impl<R: Precision + Real> Sample<R> for R {
    const BLOCKS: usize = 2;

    unsafe fn points(
        job: &Filtering<R>,
        input: &dyn Matrix<R>,
        Piece { row, first, count }: Piece,
        size: usize,
        [block, spare]: [*mut Complex<R>; 2],
    ) -> *const Complex<R> {
        // SAFETY: `spare` holds two blocks of reals (E2).
        unsafe {
            let [front, back] = [0, 1].map(|k| {
                let (first, room) =
                    (first + k * count.div_ceil(2), spare.cast::<R>().add(k * size));
                slice::from_raw_parts(job.samples(input, (row, first), size, room), size)
            });
            vectorized!(_simd => interleave(front, back, slice::from_raw_parts_mut(block, size)));
        }
        block
    }

    unsafe fn store(block: *const Complex<R>, out: *mut R, count: usize) {
        let half = count.div_ceil(2);
        // SAFETY: passed on from the caller.
        let (block, results) =
            unsafe { (slice::from_raw_parts(block, half), slice::from_raw_parts_mut(out, count)) };
        let (front, back) = results.split_at_mut(half);
        front[half - 1] = block[half - 1].re;
        vectorized!(_simd => separate(block, front, back));
    }
}

/// # Safety
/// `input` has the job's rows and samples (E1), and `out` room for its results (E2, E3).
#[allow(private_bounds, reason = "a sample is `R` or `Complex<R>`")]
pub unsafe fn filter<R: Paired + Real, T: Sample<R>>(
    job: &Filtering<R>,
    input: &dyn Matrix<T>,
    out: Block<T>,
) {
    // SAFETY: passed on from the caller.
    let done = unsafe { in_groups(job, input, out) };
    if done == job.results {
        return;
    }
    // SAFETY: a piece lies inside the results, and `room` holds a block (E2).
    job.for_each_piece(done, T::BLOCKS, |circular, piece, room| unsafe {
        let (size, results) = (circular.spectrum.len(), out.row(piece.row).add(piece.first));
        let points = T::points(job, input, piece, size, [room.block, room.bins]);
        if T::BLOCKS == 1 && piece.first + size <= job.results {
            // What lands beyond this piece is overwritten by the next.
            circular.convolve(points, results.cast(), room);
        } else {
            circular.convolve(points, room.block, room);
            T::store(room.block, results, piece.count);
        }
    });
}

/// Computes the results of each row that fill most of a group of blocks, and returns how many.
unsafe fn in_groups<R: Paired + Real, T: Sample<R>>(
    job: &Filtering<R>,
    input: &dyn Matrix<T>,
    out: Block<T>,
) -> usize {
    let (taps, lanes) = (job.spectra.taps.as_slice(), correlation::lanes::<R>());
    let size = (KERNELS_PER_BLOCK * taps.len()).next_power_of_two().max(2 * FEWEST_VECTORS * lanes);
    let kept = (size + 1 - taps.len()) / lanes;
    let step = T::BLOCKS * kept * lanes;
    let rest = job.results % (ROWS * step);
    let done = job.results - if rest > ROWS / 2 * step { 0 } else { rest };
    // rustfft has 32-byte vectors where the level may not.
    let is_narrow = lanes * size_of::<Complex<R>>() < 32;
    if done == 0 || is_narrow || ROWS * size * size_of::<Complex<R>>() > GROUP_BYTES {
        return 0;
    }
    let plan = correlation::plan::<R>(size / lanes);
    let diagonals = job.spectra.diagonals[lanes.ilog2() as usize]
        .get_or_init(|| correlation::diagonals(&plan, lanes, |k| taps.iter().nth_back(k).copied()));
    let mut leases = [ROWS * size, ROWS * (size + STAGGER)].map(Lease::new::<Complex<R>>);
    let (work, blocks) = (leases[0].start(), Block::dense(leases[1].start(), size + STAGGER));
    for row in 0..job.rows {
        for start in (0..done).step_by(ROWS * step) {
            let live = (done - start).div_ceil(step).min(ROWS);
            // A short group repeats its last block.
            let place = |block: usize| block.min(live - 1);
            let piece = |block: usize| {
                let first = start + place(block) * step;
                Piece { row, first, count: step.min(done - first) }
            };
            let is_direct = |block| T::BLOCKS == 1 && piece(block).count == step;
            let results = |block| out.from(row, piece(block).first).first;
            let mut points = [ptr::null_mut(); ROWS];
            // SAFETY: the pieces lie inside the results (E1, E3), and the leases have room (E2). A
            // group reads all its blocks before it writes any.
            unsafe {
                for block in 0..live {
                    let room = [blocks.row(block), work];
                    points[block..]
                        .fill(T::points(job, input, piece(block), size, room).cast_mut());
                }
                let to = from_fn(|block| {
                    if is_direct(block) { results(block).cast() } else { blocks.row(block) }
                });
                let upcoming = [points.map(|first| first.wrapping_add(ROWS * step)), to];
                let gains = [R::one(); ROWS];
                Group { input: points, work, out: to, kept, gains, upcoming }
                    .correlate(&plan.passes, diagonals);
                for block in (0..live).filter(|&block| !is_direct(block)) {
                    T::store(blocks.row(block), results(block), piece(block).count);
                }
            }
        }
    }
    done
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
