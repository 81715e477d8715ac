//! Products of matrices so small that a row of the result fits a register or two, singly or in a
//! batch. There is no packing and no tiling, and constant extents unroll the loops.

use fearless_simd::Simd;

use super::small_blocks;
use crate::{
    element::{Binary, Element, Monoid, Op, Semiring, simd::vectorized},
    eval::{
        block::Block,
        floats::{as_type, fuses, is_same, mul_add},
        hint::{keep_order, opaque},
    },
    form::KnownExtents,
};

/// `count` matrices, each `batch_stride` after the one before.
#[derive(Clone, Copy)]
pub struct Batch<T> {
    pub matrix: Block<T>,
    pub batch_stride: isize,
}

impl<T> Batch<T> {
    #[inline(always)]
    fn dense(first: *mut T, rows: usize, cols: usize) -> Self {
        Self { matrix: Block::dense(first, cols), batch_stride: (rows * cols) as isize }
    }

    #[inline(always)]
    fn is_dense(&self, count: usize, rows: usize, cols: usize) -> bool {
        self.matrix.row_stride == cols as isize
            && (count == 1 || self.batch_stride == (rows * cols) as isize)
    }
}

/// `count` products of `rows × depth` by `depth × cols`.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub count: usize,
    pub rows: usize,
    pub depth: usize,
    pub cols: usize,
}

impl Sizes {
    /// Whether [`small_products`] takes these sizes.
    #[inline(always)]
    pub fn are_small<Known: KnownExtents>(&self) -> bool {
        let agrees = |known: Option<usize>, extent| known.is_none_or(|known| known == extent);
        matches!(self.cols, 2..=8 | 16)
            && (1..=16).contains(&self.depth)
            && agrees(Known::COLS, self.cols)
            && agrees(Known::DEPTH, self.depth)
    }
}

/// Writes the products to `out`, one after another in row-major order.
///
/// # Safety
/// The sizes are small and not zero, the operands have them (E1), and `out` has room (E2, E3).
#[inline(always)]
pub unsafe fn small_products<A: Element, B: Element, P: Semiring<A, B>, Known: KnownExtents>(
    pair: P,
    a: Batch<A>,
    b: Batch<B>,
    sizes: Sizes,
    out: *mut P::Output,
) {
    // Whole arrays of constant shape leave the kernel nothing to work out.
    let is_dense = Known::ROWS == Some(sizes.rows)
        && (Known::MAY_BE_BATCH || sizes.count == 1)
        && a.is_dense(sizes.count, sizes.rows, sizes.depth)
        && b.is_dense(sizes.count, sizes.depth, sizes.cols);
    macro_rules! with_cols {
        ($($cols:literal)*) => {$(
            if const { matches!(Known::COLS, None | Some($cols)) } && sizes.cols == $cols {
                if const { Known::ROWS.is_some() && Known::DEPTH.is_some() && Known::COLS.is_some() } && is_dense {
                    // Two words travel in registers, and later loads may wait until `out` is known.
                    let operands = &(a.matrix.first, b.matrix.first, sizes.count);
                    // SAFETY: passed on from the caller.
                    return vectorized!([move] simd => unsafe {
                        let &(a, b, count) = operands;
                        let count = if const { Known::MAY_BE_BATCH } { count } else { 1 };
                        let (rows, depth) = (Known::ROWS.unwrap_or(0), Known::DEPTH.unwrap_or(0));
                        let (a, b) = (Batch::dense(a, rows, depth), Batch::dense(b, depth, $cols));
                        products::<_, _, _, _, Known, $cols, true>(simd, pair, a, b, Sizes { count, rows, depth, cols: $cols }, out)
                    });
                }
                // SAFETY: passed on from the caller.
                return vectorized!([move] simd => unsafe {
                    products::<_, _, _, _, Known, $cols, false>(simd, pair, a, b, sizes, out)
                });
            }
        )*};
    }
    with_cols!(2 3 4 5 6 7 8 16);
}

#[inline(always)]
unsafe fn products<
    S: Simd,
    A: Element,
    B: Element,
    P: Semiring<A, B>,
    Known: KnownExtents,
    const COLS: usize,
    const DENSE: bool,
>(
    simd: S,
    pair: P,
    a: Batch<A>,
    b: Batch<B>,
    sizes: Sizes,
    out: *mut P::Output,
) {
    let (depth, rows) = (Known::DEPTH.unwrap_or(sizes.depth), sizes.rows);
    let (mut left, mut right, mut out) = (a.matrix, b.matrix, out.cast::<[P::Output; COLS]>());
    for _ in 0..sizes.count {
        let mut row = 0;
        // SAFETY: the rows lie in this product (E1, E2).
        unsafe {
            if const { DENSE && has_blocks::<S, P::Output, Known>(COLS) } {
                while row + small_blocks::MOST <= rows
                    && put_blocks::<S, _, _, P, Known, { small_blocks::MOST }, COLS>(
                        simd,
                        left.row(row),
                        right.first,
                        out.add(row),
                    )
                {
                    row += small_blocks::MOST;
                }
                if row + 4 <= rows
                    && put_blocks::<S, _, _, P, Known, 4, COLS>(
                        simd,
                        left.row(row),
                        right.first,
                        out.add(row),
                    )
                {
                    row += 4;
                }
            }
            while row + 4 <= rows {
                put_rows::<S, _, _, _, 4, COLS, DENSE>(
                    pair,
                    left.from(row, 0),
                    right,
                    depth,
                    out.add(row),
                );
                row += 4;
            }
            while row < rows {
                put_rows::<S, _, _, _, 1, COLS, DENSE>(
                    pair,
                    left.from(row, 0),
                    right,
                    depth,
                    out.add(row),
                );
                row += 1;
            }
        }
        left.first = left.first.wrapping_offset(a.batch_stride);
        right.first = right.first.wrapping_offset(b.batch_stride);
        out = out.wrapping_add(rows);
    }
}

/// Whether the sizes suit [`small_blocks`].
const fn has_blocks<S: Simd, T, Known: KnownExtents>(cols: usize) -> bool {
    let Some(depth) = Known::DEPTH else { return false };
    matches!(size_of::<T>(), 4 | 8)
        && small_blocks::suits::<S>(depth * size_of::<T>(), cols * size_of::<T>())
}

/// [`small_blocks::put_rows`], if the product is a sum of real floats' products.
#[inline(always)]
unsafe fn put_blocks<
    S: Simd,
    A: Element,
    B: Element,
    P: Semiring<A, B>,
    Known: KnownExtents,
    const ROWS: usize,
    const COLS: usize,
>(
    simd: S,
    a: *const A,
    b: *const B,
    out: *mut [P::Output; COLS],
) -> bool {
    let suits = const { matches!(P::Mul::OP, Op::Mul) }
        && fuses::<S, P::Add, P::Output>()
        && is_same::<(A, B), (P::Output, P::Output)>();
    // SAFETY: only `f32` and `f64` fuse; the rest is passed on from the caller (E1, E2, E3).
    unsafe {
        if suits && const { size_of::<A>() == 4 } {
            small_blocks::put_rows::<S, f32, Known, ROWS, COLS>(
                simd,
                a.cast(),
                b.cast(),
                out.cast(),
            )
        } else if suits && const { size_of::<A>() == 8 } {
            small_blocks::put_rows::<S, f64, Known, ROWS, COLS>(
                simd,
                a.cast(),
                b.cast(),
                out.cast(),
            )
        }
    }
    suits
}

#[inline(always)]
unsafe fn put_rows<
    S: Simd,
    A: Element,
    B: Element,
    P: Semiring<A, B>,
    const ROWS: usize,
    const COLS: usize,
    const DENSE: bool,
>(
    pair: P,
    a: Block<A>,
    b: Block<B>,
    depth: usize,
    out: *mut [P::Output; COLS],
) {
    let mut totals = [[pair.add().identity(); COLS]; ROWS];
    // A register for each row lets every factor be addressed by a constant.
    let mut factors = [a.first; ROWS];
    for (row, first) in factors.iter_mut().enumerate() {
        *first = if DENSE { a.row(row) } else { a.row(row).map_addr(opaque) };
    }
    for term in 0..depth {
        // SAFETY: E1.
        let inputs = unsafe { &*b.row(term).cast::<[B; COLS]>() };
        for (row, totals) in totals.iter_mut().enumerate() {
            // SAFETY: E1.
            let factor = unsafe { *factors[row].add(term) };
            for (total, &input) in totals.iter_mut().zip(inputs) {
                *total = add_product::<S, _, _, _>(pair, *total, factor, input);
            }
        }
    }
    for (row, totals) in totals.iter().enumerate() {
        for (col, &total) in totals.iter().enumerate() {
            // SAFETY: E2.
            unsafe { out.add(row).cast::<P::Output>().add(col).write(total) };
        }
        // Two rows in one vector would take a shuffle for every factor.
        keep_order();
    }
}

#[inline(always)]
fn add_product<S: Simd, A: Element, B: Element, P: Semiring<A, B>>(
    pair: P,
    total: P::Output,
    a: A,
    b: B,
) -> P::Output {
    match (as_type(a), as_type(b)) {
        (Some(a), Some(b)) if matches!(P::Mul::OP, Op::Mul) && fuses::<S, P::Add, P::Output>() => {
            mul_add(a, b, total)
        }
        _ => pair.add().apply(total, pair.mul().apply(a, b)),
    }
}
