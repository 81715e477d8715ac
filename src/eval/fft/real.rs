//! Transforms of real rows. An even number of samples is read as half as many complex ones, whose
//! spectrum is then untangled in vectors.

use core::{f64::consts::TAU, slice};
use std::{rc::Rc, vec::Vec};

use fearless_simd::Simd;
use num_complex::Complex;

use super::{Direction, Precision, butterfly::Lanes, cache, rows};
use crate::{
    element::simd::vectorized,
    eval::{
        block::{Block, Matrix, Rect},
        scratch::{Need, Stack, Workspace},
    },
};

/// Rows that have to be computed are computed in groups of this size.
const GROUP_BYTES: usize = 8 << 10;
/// The lanes of the widest vector.
const FEWEST_IN_VECTORS: usize = 16;

struct Plan<R> {
    complex: Rc<rows::Plan<R>>,
    /// The length of the complex transform.
    points: usize,
    /// Half the transform's scale.
    weight: R,
    /// For each pair of bins `k` and `points - k`, from `k = 1` to the middle.
    twiddles: Vec<Complex<R>>,
}

impl<R: Precision> Plan<R> {
    fn cached(len: usize, direction: Direction) -> Rc<Self> {
        cache::plan(len, direction, || {
            let (points, pairs) = if len.is_multiple_of(2) { (len / 2, len / 4) } else { (len, 0) };
            let (weight, sign) = match direction {
                Direction::Forward => (0.5, -1.0),
                Direction::Inverse => (0.5 / points as f64, 1.0),
            };
            let twiddle = |k: usize| {
                let (sin, cos) = libm::sincos(TAU * k as f64 / len as f64);
                Complex::new(R::rounded(-sin * weight), R::rounded(sign * cos * weight))
            };
            let (complex, twiddles) =
                (rows::Plan::cached(points, direction), (1..=pairs).map(twiddle).collect());
            Self { complex, points, weight: R::rounded(weight), twiddles }
        })
    }

    /// Turns bins `1..points` of the complex transform into those of the real one, or back.
    #[inline]
    fn untangle(&self, from: &[Complex<R>], to: &mut [Complex<R>]) {
        let (from, to) = (&from[1..self.points], &mut to[1..self.points]);
        if self.twiddles.len() >= FEWEST_IN_VECTORS {
            return vectorized!(simd => self.untangle_lanes(simd, from, to));
        }
        for (low, twiddle) in self.twiddles.iter().enumerate() {
            let high = from.len() - 1 - low;
            let (a, b) = (from[low], from[high].conj());
            let (even, odd) = ((a + b).scale(self.weight), (a - b) * twiddle);
            (to[low], to[high]) = (even + odd, (even - odd).conj());
        }
    }

    #[inline(always)]
    fn untangle_lanes<S: Simd>(&self, simd: S, from: &[Complex<R>], to: &mut [Complex<R>]) {
        let (lanes, pairs, weight) = (Lanes::<R, S>::LEN, self.twiddles.len(), self.weight);
        assert!(lanes <= pairs && pairs <= from.len() && from.len() == to.len());
        let (last, twiddles) = (from.len() - lanes, self.twiddles.as_ptr());
        let (from, to) = (from.as_ptr(), to.as_mut_ptr());
        for vector in 0..pairs.div_ceil(lanes) {
            // The last vector overlaps the one before.
            let low = (vector * lanes).min(pairs - lanes);
            // SAFETY: by the assertion, every vector lies inside its slice (E2).
            unsafe {
                let a = Lanes::load(simd, from.add(low)).separated();
                let b = Lanes::load(simd, from.add(last - low)).separated().mirrored();
                let twiddle = Lanes::load(simd, twiddles.add(low)).separated();
                let (even, odd) = ((a + b).scaled(weight), (a - b).times_each(twiddle));
                (even + odd).paired().store(to.add(low));
                (even - odd).mirrored().paired().store(to.add(last - low));
            }
        }
    }

    /// Calls `each` with every row of `input`, a buffer of `points` and rustfft's scratch space.
    ///
    /// # Safety
    /// The extents are the operand's and are not zero (E1). `each` writes before it reads (E2).
    #[inline(always)]
    unsafe fn for_each_row<T>(
        &self,
        input: &dyn Matrix<T>,
        [rows, cols]: [usize; 2],
        each: impl Fn(usize, &[T], &mut [Complex<R>], &mut [Complex<R>]),
    ) {
        let stored = input.stored(Rect { row: 0, col: 0, rows, cols }).and_then(|s| s.block(cols));
        let group =
            stored.map_or_else(|| (GROUP_BYTES / size_of::<T>() / cols).clamp(1, rows), |_| 0);
        let lens = [self.points, self.complex.scratch_len];
        let bytes = (lens[0] + lens[1]) * size_of::<Complex<R>>() + group * cols * size_of::<T>();
        let mut stack: Stack = Stack::uninit();
        let mut workspace = Workspace::new(&mut stack);
        let mut room = workspace.scratch(bytes + 3 * Need::block::<T>().padding);
        // SAFETY: the blocks are separate, and a group is filled before its rows are read (E2).
        unsafe {
            let [buffer, scratch] =
                lens.map(|len| slice::from_raw_parts_mut(room.block(1, len).first, len));
            let computed = room.block(group, cols);
            for row in 0..rows {
                let first = stored.map(|stored| stored.row(row)).unwrap_or_else(|| {
                    if row % group == 0 {
                        input.fill(
                            Rect { row, col: 0, rows: group.min(rows - row), cols },
                            computed,
                        );
                    }
                    computed.row(row % group)
                });
                each(row, slice::from_raw_parts(first, cols), buffer, scratch);
            }
        }
    }
}

/// Writes `len / 2 + 1` bins for each row of the `rows × len` operand.
///
/// # Safety
/// The extents are the operand's and are not zero (E1). `out` has room for the results (E2, E3).
pub unsafe fn forward<R: Precision>(
    input: &dyn Matrix<R>,
    rows: usize,
    len: usize,
    out: Block<Complex<R>>,
) {
    let plan = Plan::<R>::cached(len, Direction::Forward);
    let (fft, half) = (&plan.complex.fft, len / 2);
    // SAFETY: passed on from the caller. A `Complex` is its two parts side by side (E2).
    unsafe {
        plan.for_each_row(input, [rows, len], |row, samples, buffer, scratch| {
            let bins = slice::from_raw_parts_mut(out.row(row), half + 1);
            if len.is_multiple_of(2) {
                let paired = slice::from_raw_parts(samples.as_ptr().cast(), half);
                fft.process_immutable_with_scratch(paired, buffer, scratch);
                plan.untangle(buffer, bins);
                let Complex { re, im } = buffer[0];
                (bins[0], bins[half]) = ((re + im).into(), (re - im).into());
            } else {
                buffer.iter_mut().zip(samples).for_each(|(point, &sample)| *point = sample.into());
                fft.process_with_scratch(buffer, scratch);
                bins.copy_from_slice(&buffer[..=half]);
                bins[0] = buffer[0].re.into();
            }
        });
    }
}

/// Writes `len` samples for each row of the `rows × (len / 2 + 1)` operand.
///
/// # Safety
/// As for [`forward`], and `len` is not zero.
pub unsafe fn inverse<R: Precision>(
    input: &dyn Matrix<Complex<R>>,
    rows: usize,
    len: usize,
    out: Block<R>,
) {
    let plan = Plan::<R>::cached(len, Direction::Inverse);
    let (fft, half) = (&plan.complex.fft, len / 2);
    // SAFETY: passed on from the caller. A `Complex` is its two parts side by side (E2).
    unsafe {
        plan.for_each_row(input, [rows, half + 1], |row, bins, buffer, scratch| {
            if len.is_multiple_of(2) {
                plan.untangle(bins, buffer);
                let (first, last) = (bins[0].re, bins[half].re);
                buffer[0] = Complex::new(first + last, first - last).scale(plan.weight);
                let paired = slice::from_raw_parts_mut(out.row(row).cast(), half);
                fft.process_outofplace_with_scratch(buffer, paired, scratch);
            } else {
                let (low, high) = buffer.split_at_mut(half + 1);
                low.copy_from_slice(bins);
                low[0] = bins[0].re.into();
                high.iter_mut().zip(bins.iter().rev()).for_each(|(point, bin)| *point = bin.conj());
                fft.process_with_scratch(buffer, scratch);
                let (samples, scale) =
                    (slice::from_raw_parts_mut(out.row(row), len), plan.weight + plan.weight);
                samples
                    .iter_mut()
                    .zip(buffer)
                    .for_each(|(sample, point)| *sample = point.re * scale);
            }
        });
    }
}
