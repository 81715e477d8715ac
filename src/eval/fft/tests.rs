use core::{f64::consts::TAU, fmt::Debug};
use std::{vec, vec::Vec};

use num_complex::Complex;
use num_traits::Float;

use super::{Direction, FftFloat, cache, fft_columns, fft_rows};
use crate::{
    element::simd::Level,
    eval::block::{Block, Matrix, Rect, Strided},
};

const DIRECTIONS: [Direction; 2] = [Direction::Forward, Direction::Inverse];

trait Sample: FftFloat + Float + Debug + Into<f64> {}
impl Sample for f32 {}
impl Sample for f64 {}

/// An operand that does not say where it is stored.
struct Computed<T>(Strided<T>);

impl<T: Copy> Matrix<T> for Computed<T> {
    fn stored(&self, _: Rect) -> Option<Strided<T>> {
        None
    }

    unsafe fn fill(&self, rect: Rect, out: Block<T>) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.fill(rect, out) }
    }
}

fn noise<R: Sample>(len: usize) -> Vec<Complex<R>> {
    let mut state = len as u64;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        R::from((state >> 11) as f64 / (1u64 << 52) as f64 - 1.0).unwrap()
    };
    (0..len).map(|_| Complex::new(next(), next())).collect()
}

/// A value that no transform of noise gives, to show what was left unwritten.
fn blank<R: Sample>(len: usize) -> Vec<Complex<R>> {
    vec![Complex::new(R::max_value(), R::zero()); len]
}

fn column<T: Copy>(matrix: &[T], stride: usize, col: usize) -> Vec<T> {
    matrix[col..].iter().step_by(stride).copied().collect()
}

/// Compares about 40 frequencies with the defining sum.
#[track_caller]
fn assert_transform<R: Sample>(direction: Direction, input: &[Complex<R>], output: &[Complex<R>]) {
    let len = input.len();
    let wide = |value: Complex<R>| Complex::<f64>::new(value.re.into(), value.im.into());
    let (turn, scale) = match direction {
        Direction::Forward => (-TAU, 1.0),
        Direction::Inverse => (TAU, 1.0 / len as f64),
    };
    let roots: Vec<_> = (0..len).map(|k| Complex::cis(turn * k as f64 / len as f64)).collect();
    // The sum has rounding errors of its own, which count in double precision.
    let epsilon = 4.0 * R::epsilon().into() + (len as f64).sqrt() * f64::EPSILON;
    let tolerance = epsilon * (len as f64).sqrt() * scale;
    for k in (0..len).step_by((len / 40) | 1) {
        let sum: Complex<f64> = (0..len).map(|n| wide(input[n]) * roots[n * k % len]).sum();
        let error = (wide(output[k]) - sum * scale).norm();
        assert!(error <= tolerance, "{direction:?}, {k} of {len}: off by {error:e}");
    }
}

fn check_rows<R: Sample>(direction: Direction, rows: usize, len: usize, gap: usize) {
    let stride = len + gap;
    let mut input = noise::<R>(rows * stride);
    let stored = Block::dense(input.as_mut_ptr(), stride).strided();
    for operand in [&stored as &dyn Matrix<_>, &Computed(stored)] {
        let mut out = blank(rows * stride);
        // SAFETY: both vectors hold `rows` rows of `stride` elements (E1, E2, E3).
        unsafe { fft_rows(direction, operand, rows, len, Block::dense(out.as_mut_ptr(), stride)) };
        for (input, out) in input.chunks(stride).zip(out.chunks(stride)) {
            assert_transform(direction, &input[..len], &out[..len]);
            assert_eq!(out[len..], blank(gap));
        }
    }
}

#[test]
fn rows_match_the_defining_sum() {
    for direction in DIRECTIONS {
        for (rows, len) in [(1, 1), (3, 1), (3, 2), (5, 3), (2, 17), (3, 64), (2, 97), (5, 600)] {
            for gap in [0, 3] {
                check_rows::<f32>(direction, rows, len, gap);
                check_rows::<f64>(direction, rows, len, gap);
            }
        }
    }
}

/// Checks some columns against the sum, then that the other ways to ask give the same bits.
fn check_columns<R: Sample>(direction: Direction, len: usize, cols: usize) {
    let stride = cols + 1;
    let block = |matrix: &mut Vec<Complex<R>>| Block::dense(matrix.as_mut_ptr(), stride);
    let mut input = noise::<R>(len * stride);
    let [mut whole, mut computed, mut shared] = [(); 3].map(|()| blank::<R>(len * stride));
    let stored = block(&mut input).strided();
    // SAFETY: every vector holds `len` rows of more than `cols` elements (E1, E2, E3).
    unsafe {
        fft_columns(direction, &stored, len, cols, block(&mut whole), cols);
        fft_columns(direction, &Computed(stored), len, cols, block(&mut computed), cols);
        for col in (0..cols).step_by(7) {
            let out = block(&mut shared).from(0, col);
            fft_columns(direction, &stored.from(0, col), len, 7.min(cols - col), out, cols);
        }
    }
    for col in [0, cols / 2, cols - 1] {
        assert_transform(direction, &column(&input, stride, col), &column(&whole, stride, col));
    }
    assert_eq!(column(&whole, stride, cols), blank(len));
    for (name, other) in [("computed", computed), ("shared", shared)] {
        assert!(other == whole, "{name} differs for {len} × {cols}");
    }
}

#[test]
fn columns_match_the_defining_sum_however_they_are_asked_for() {
    let short = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 25, 27, 30, 31, 64, 125, 128, 160];
    let others = [
        (1, 1),
        (16, 1),
        (64, 3),
        (9, 13),
        (8, 16),
        (6, 259),
        (6, 515),
        (10, 550),
        (1024, 35),
        (521, 35),
    ];
    for level in Level::available() {
        for (len, cols) in short.map(|len| (len, 19)).into_iter().chain(others) {
            for direction in DIRECTIONS {
                level.run(|| check_columns::<f32>(direction, len, cols));
                level.run(|| check_columns::<f64>(direction, len, cols));
            }
        }
    }
}

#[test]
fn recent_plans_are_reused_and_old_ones_dropped() {
    let plan = |len, fresh: u8| *cache::plan(len, Direction::Forward, || fresh);
    assert_eq!([plan(1, 10), plan(2, 20)], [10, 20]);
    for len in 3..100 {
        assert_eq!([plan(len, 0), plan(1, 0)], [0, 10]);
    }
    assert_eq!(plan(2, 21), 21);
}
