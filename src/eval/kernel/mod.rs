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
#[cfg(all(test, feature = "std"))]
mod tests;

pub use self::small::{Batch, Sizes, small_products};
use self::{filter::Filter, narrow::Narrow, pairwise::pairwise, product::Product};
use super::block::{Block, Matrix};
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
    let (add, mul) = (pair.add(), pair.mul());
    // SAFETY: each part lies inside the extents that the caller vouches for (E1, E2, E3).
    unsafe {
        pairwise(
            add,
            [1, depth],
            [rows, cols],
            out,
            #[inline(always)]
            move |terms, results, out| {
                let depth = terms.col..terms.col + terms.cols;
                if swapped {
                    select::run(
                        add,
                        Flipped(mul),
                        &Product { factors: b, inputs: a, depth, results, out },
                    )
                } else {
                    select::run(add, mul, &Product { factors: a, inputs: b, depth, results, out })
                }
            },
        )
    }
}

/// Overwrites `out[r,c]` with the total over `p` and `q` of
/// `mul(signal[r + p, c * step + q], taps[p,q])`.
///
/// # Safety
/// No extent is zero, nor is `step`; `taps` has the extents `taps_dims` and `signal` holds every
/// window (E1); `out` has room for the result (E2, E3).
#[allow(clippy::too_many_arguments, reason = "three operands and their extents")]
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
    let (add, mul) = (pair.add(), pair.mul());
    // SAFETY: each part lies inside the extents that the caller vouches for (E1, E2, E3).
    unsafe {
        pairwise(add, taps_dims, [rows, cols], out, |terms, results, out| {
            select::run(add, Flipped(mul), &Filter { signal, taps, terms, step, results, out })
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
