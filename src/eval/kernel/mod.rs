//! Matrix products and FIR filters.
//!
//! Both hold a tile of results in registers and repeat one step on it: multiply a vector of
//! adjacent *inputs* by one *factor*, and add. [`lanes::Lanes`] is that step for one element type,
//! operator pair and SIMD level. `product` and `filter` cut the work into pieces that fit the
//! caches, and `product_tiles` and `filter_tiles` run a piece.
//!
//! Each result has a lane to itself and takes its terms in an order and in blocks that depend
//! only on the level and the terms. So its value depends neither on its place in a tile nor on how the
//! caller cuts the output.

mod filter;
mod filter_columns;
mod filter_groups;
mod filter_tiles;
mod floats;
mod lanes;
mod narrow;
mod pairwise;
mod portable;
mod product;
mod product_tiles;
mod scratch;
mod select;
mod small;
mod small_blocks;
#[cfg(all(test, feature = "std"))]
mod tests;

use core::ops::Range;

use self::{
    filter::Filter,
    narrow::Narrow,
    pairwise::pairwise,
    product::{KEPT_BYTES, Product, deepest, even_share},
    scratch::{capacity, with_scratch},
};
pub use self::{
    product_tiles::Take,
    small::{Batch, Sizes, small_products},
};
use super::{
    block::{Block, Matrix, Rect},
    pieces::pieces,
};
use crate::element::{Element, Semiring};
pub(super) use select::Flipped;

/// Overwrites `out[i,j]` with the total over `k` of `mul(a[i,k], b[k,j])`, or of
/// `mul(a[k,j], b[i,k])` when `swapped`.
///
/// # Safety
/// The operands have these extents, none zero (E1); `out` has room for the result (E2, E3).
#[allow(clippy::too_many_arguments, reason = "three operands and their extents")]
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
    // SAFETY: passed on from the caller (E1, E2, E3).
    unsafe {
        match Narrow::new::<P::Output>(a, b, swapped, [rows, cols, depth]) {
            Some(narrow) => narrow.compute(out, &|a, b, swapped, [rows, cols], out| {
                as_given(pair, a, b, swapped, [rows, cols, depth], out)
            }),
            None => as_given(pair, a, b, swapped, [rows, cols, depth], out),
        }
    }
}

/// [`gemm`] with vectors along the rows of `out`, however short those are.
// A small product notices each call that passes its arguments through memory.
#[inline(always)]
unsafe fn as_given<A: Element, B: Element, P: Semiring<A, B>>(
    pair: P,
    a: &dyn Matrix<A>,
    b: &dyn Matrix<B>,
    swapped: bool,
    [rows, cols, depth]: [usize; 3],
    out: Block<P::Output>,
) {
    // SAFETY: each part lies inside the extents that the caller vouches for (E1, E2, E3).
    unsafe {
        pairwise(
            pair.add(),
            [1, depth],
            [rows, cols],
            out,
            #[inline(always)]
            move |terms, results, out| {
                part(pair, (a, b, swapped), terms.col..terms.col + terms.cols, results, out, None)
            },
        )
    }
}

/// Some `results` over some terms: see [`Product`].
#[inline(always)]
unsafe fn part<A: Element, B: Element, P: Semiring<A, B>>(
    pair: P,
    (a, b, swapped): (&dyn Matrix<A>, &dyn Matrix<B>, bool),
    depth: Range<usize>,
    results: Rect,
    out: Block<P::Output>,
    take: Option<Take<P::Output>>,
) {
    let (add, mul) = (pair.add(), pair.mul());
    // SAFETY: passed on from the caller (E1, E2, E3).
    unsafe {
        if swapped {
            select::run(
                add,
                Flipped(mul),
                &Product { factors: b, inputs: a, depth, results, out, take },
            )
        } else {
            select::run(add, mul, &Product { factors: a, inputs: b, depth, results, out, take })
        }
    }
}

/// Hands the results of [`gemm`] to `take`, one register tile at a time, unless the product has to
/// be computed in another way. Returns whether it did.
///
/// # Safety
/// The operands have these extents, none zero (E1).
#[inline(never)]
pub unsafe fn gemm_by_tiles<A: Element, B: Element, P: Semiring<A, B>>(
    pair: P,
    operands @ (a, b, swapped): (&dyn Matrix<A>, &dyn Matrix<B>, bool),
    dims @ [rows, cols, depth]: [usize; 3],
    take: Take<P::Output>,
) -> bool {
    if depth > pairwise::LONGEST_RUN || Narrow::new::<P::Output>(a, b, swapped, dims).is_some() {
        return false;
    }
    // Totals must be kept from one block of terms to the next, for as many results as there is room.
    let keeps = depth > deepest::<A, B>().min(deepest::<B, A>());
    let room = if keeps { capacity::<P::Output>(KEPT_BYTES) } else { usize::MAX };
    let widest = (room / rows).max(room.isqrt().next_power_of_two()).min(cols);
    let width = even_share(cols, widest, 64).min(widest);
    let height = even_share(rows, room / width, 1);
    with_scratch(if keeps { height * width } else { 0 }, |totals| {
        for (row, rows) in pieces(rows, height) {
            for (col, cols) in pieces(cols, width) {
                let (results, totals) =
                    (Rect { row, col, rows, cols }, Block::dense(totals, width));
                // SAFETY: the results lie inside the extents (E1), and their totals fit (E2).
                unsafe { part(pair, operands, 0..depth, results, totals, Some(take)) }
            }
        }
    });
    true
}

/// Overwrites `out[r,c]` with the total over `p` and `q` of
/// `mul(signal[r * steps[0] + p, c * steps[1] + q], taps[p,q])`.
///
/// # Safety
/// No extent is zero, nor is a step; `taps` has the extents `taps_dims` and `signal` holds every
/// window (E1); `out` has room for the result (E2, E3).
#[allow(clippy::too_many_arguments, reason = "three operands and their extents")]
pub unsafe fn fir<A: Element, B: Element, P: Semiring<A, B>>(
    pair: P,
    signal: &dyn Matrix<A>,
    taps: &dyn Matrix<B>,
    taps_dims: [usize; 2],
    steps: [usize; 2],
    rows: usize,
    cols: usize,
    out: Block<P::Output>,
) {
    let (add, mul) = (pair.add(), pair.mul());
    // SAFETY: each part lies inside the extents that the caller vouches for (E1, E2, E3).
    unsafe {
        pairwise(add, taps_dims, [rows, cols], out, |terms, results, out| {
            select::run(add, Flipped(mul), &Filter { signal, taps, terms, steps, results, out })
        })
    }
}

/// Stocks this thread's pool with all that [`fir`] can ask for, with one row of `taps`.
#[cfg(feature = "std")]
pub fn reserve_for_fir(taps: usize, step: usize) {
    fn hold(count: u32, bytes: usize) {
        if count > 0 {
            let _lease = super::pool::Lease::new::<u8>(bytes);
            hold(count - 1, bytes);
        }
    }
    let halvings = taps.div_ceil(pairwise::LONGEST_RUN).next_power_of_two().ilog2();
    let bytes = if halvings > 0 { pairwise::HALF_BYTES } else { 0 };
    hold(halvings + if step > 1 { 2 } else { 0 }, bytes.max(filter::STAGED_BYTES));
}
