//! Circular correlation of several blocks at once, with a transform that stops short of the lanes.
//!
//! A block is read as a sequence of vectors, and only that sequence is transformed, so no butterfly
//! crosses lanes. What is left of the correlation at each frequency mixes a vector's lanes through
//! one small Toeplitz matrix, which is nothing but multiply-adds. Two rows share each vector, which
//! halves that matrix.

mod pairs;
mod passes;

use std::{rc::Rc, vec, vec::Vec};

use num_complex::Complex;

pub use self::{
    pairs::Paired,
    passes::{Group, ROWS},
};
use super::{Direction, Extents, Precision, cache, columns, strip};
use crate::{element::simd::vectorized, eval::block::Block};

/// The fewest vectors that two passes of radix 4 or 8 can transform.
pub const FEWEST_VECTORS: usize = 16;

/// The samples of one row in a vector of the current level.
pub fn lanes<R: Precision>() -> usize {
    vectorized!(simd => strip::lanes::<R, _>(simd)) / 2
}

/// The passes for a block of this many vectors.
pub fn plan<R: Precision>(vectors: usize) -> Rc<strip::Plan<R>> {
    cache::plan(vectors, Direction::Forward, || strip::Plan::new(vectors, Direction::Forward))
}

/// For each frequency, in the order that the passes leave them, the diagonals of its matrix: two
/// vectors of real parts, then two of imaginary parts, with each part twice.
///
/// `weight(k)` multiplies the sample `k` places after a result's first, if there is such a weight.
pub fn diagonals<R: Precision>(
    plan: &strip::Plan<R>,
    lanes: usize,
    weight: impl Fn(usize) -> Option<Complex<R>>,
) -> Vec<R> {
    let vectors = plan.destinations.len();
    let (block, width, zero) = (vectors * lanes, 2 * lanes, Complex::new(R::zero(), R::zero()));
    // Output `a` of a vector takes input `b`, `q` vectors later, times weight `q × lanes + b - a`.
    let tap = |at: usize| {
        weight((at / width * lanes + lanes - 1 + block - at % width) % block).unwrap_or(zero)
    };
    let (mut taps, mut spectra) = (Vec::from_iter((0..2 * block).map(tap)), vec![zero; 2 * block]);
    let [from, to] =
        [&mut taps, &mut spectra].map(|matrix| Block::dense(matrix.as_mut_ptr(), width));
    let extents = Extents { len: vectors, count: width, total: width };
    // SAFETY: both matrices hold `vectors × width` elements (E2, E3).
    unsafe { columns::transform(Direction::Inverse, &from.strided(), extents, to) };

    let mut diagonals = Vec::with_capacity(8 * block);
    for &frequency in &plan.destinations {
        let row = &spectra[frequency as usize * width..][..width];
        let parts = row.iter().map(|z| z.re).chain(row.iter().map(|z| z.im));
        diagonals.extend(parts.flat_map(|part| [part; 2]));
    }
    diagonals
}
