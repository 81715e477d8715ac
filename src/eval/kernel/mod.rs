//! Matrix products and FIR filters.

use core::mem::MaybeUninit;

use super::block::{Block, Matrix, Rect};
use crate::element::{Binary, Element, Monoid, Semiring};

/// `out[i,j] = add_k mul(a[i,k], b[k,j])`, or `add_k mul(a[k,j], b[i,k])` when `swapped`.
///
/// # Safety
/// The operands have these extents, none zero (E1); `out` has room for the result (E2, E3).
#[allow(clippy::too_many_arguments)]
pub unsafe fn gemm<A: Element, B: Element, P: Semiring<A, B>>(
    pair: P,
    a: &dyn Matrix<A>,
    b: &dyn Matrix<B>,
    swapped: bool,
    rows: usize,
    cols: usize,
    depth: usize,
    out: Block<P::Output>,
) {
    // SAFETY: every index is inside the extents that the caller vouches for (E1, E2).
    unsafe {
        totals(pair, [rows, cols, depth], out, |i, j, k| match swapped {
            false => (read(a, i, k), read(b, k, j)),
            true => (read(a, k, j), read(b, i, k)),
        })
    }
}

/// `out[r,c] = add_pq mul(signal[r + p, c * step + q], taps[p,q])`.
///
/// # Safety
/// The operands have these extents, none zero (E1); `out` has room for the result (E2, E3).
#[allow(clippy::too_many_arguments)]
pub unsafe fn fir<A: Element, B: Element, P: Semiring<A, B>>(
    pair: P,
    signal: &dyn Matrix<A>,
    taps: &dyn Matrix<B>,
    taps_dims: [usize; 2],
    step: usize,
    rows: usize,
    cols: usize,
    out: Block<P::Output>,
) {
    // SAFETY: every index is inside the extents that the caller vouches for (E1, E2).
    unsafe {
        totals(pair, [rows, cols, taps_dims[0] * taps_dims[1]], out, |r, c, k| {
            let (p, q) = (k / taps_dims[1], k % taps_dims[1]);
            (read(signal, r + p, c * step + q), read(taps, p, q))
        })
    }
}

unsafe fn read<T>(matrix: &dyn Matrix<T>, row: usize, col: usize) -> T {
    let mut value = MaybeUninit::uninit();
    // SAFETY: the index is inside the matrix (E1), and `fill` initialises the value (E2).
    unsafe {
        matrix.fill(Rect { row, col, rows: 1, cols: 1 }, Block::dense(value.as_mut_ptr(), 1));
        value.assume_init()
    }
}

unsafe fn totals<A, B, P: Semiring<A, B>>(
    pair: P,
    [rows, cols, depth]: [usize; 3],
    out: Block<P::Output>,
    factors: impl Fn(usize, usize, usize) -> (A, B),
) {
    for row in 0..rows {
        for col in 0..cols {
            let total = (0..depth)
                .map(|k| factors(row, col, k))
                .fold(pair.add().identity(), |sum, (a, b)| {
                    pair.add().apply(sum, pair.mul().apply(a, b))
                });
            // SAFETY: `out` has room (E2).
            unsafe { out.row(row).add(col).write(total) }
        }
    }
}
