//! Products of matrices so small that a row of the result fits a register or two, singly or in a
//! batch. There is no packing and no tiling, and constant extents unroll the loops.

use core::{any::TypeId, mem::transmute_copy};

use fearless_simd::Simd;
use num_traits::MulAdd;

use super::lanes::register_bytes;
use crate::{
    element::{Binary, Element, Monoid, Op, Order, Semiring, simd::vectorized},
    eval::{block::Strided, hint::opaque},
    form::KnownExtents,
};

/// `count` matrices, each `batch_stride` after the one before.
#[derive(Clone, Copy)]
pub struct Batch<T> {
    pub matrix: Strided<T>,
    pub batch_stride: isize,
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
/// The sizes are small and not zero, the operands have them (E1), the rows of `b` are adjacent
/// elements, and `out` has room (E2, E3).
#[inline(always)]
pub unsafe fn small_products<A: Element, B: Element, P: Semiring<A, B>, Known: KnownExtents>(
    pair: P,
    a: Batch<A>,
    b: Batch<B>,
    sizes: Sizes,
    out: *mut P::Output,
) {
    macro_rules! with_cols {
        ($($cols:literal)*) => {$(
            if const { matches!(Known::COLS, None | Some($cols)) } && sizes.cols == $cols {
                // SAFETY: passed on from the caller.
                return vectorized!([move] simd => unsafe { products::<_, _, _, _, Known, $cols>(simd, pair, a, b, sizes, out) });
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
>(
    _: S,
    pair: P,
    a: Batch<A>,
    b: Batch<B>,
    sizes: Sizes,
    out: *mut P::Output,
) {
    let depth = Known::DEPTH.unwrap_or(sizes.depth);
    for item in 0..sizes.count {
        let nth = |batch_stride: isize| opaque(item) as isize * batch_stride;
        let a = Strided { first: a.matrix.first.wrapping_offset(nth(a.batch_stride)), ..a.matrix };
        let b = Strided { first: b.matrix.first.wrapping_offset(nth(b.batch_stride)), ..b.matrix };
        let (out, mut row) = (out.cast::<[P::Output; COLS]>().wrapping_add(item * sizes.rows), 0);
        // SAFETY: the rows lie in this product (E1, E2).
        unsafe {
            while row + 4 <= sizes.rows {
                out.add(row).cast::<[_; 4]>().write(rows::<S, _, _, _, 4, COLS>(
                    pair,
                    a.from(opaque(row), 0),
                    b,
                    depth,
                ));
                row += 4;
            }
            while row < sizes.rows {
                out.add(row).cast::<[_; 1]>().write(rows::<S, _, _, _, 1, COLS>(
                    pair,
                    a.from(opaque(row), 0),
                    b,
                    depth,
                ));
                row += 1;
            }
        }
    }
}

#[inline(always)]
unsafe fn rows<
    S: Simd,
    A: Element,
    B: Element,
    P: Semiring<A, B>,
    const ROWS: usize,
    const COLS: usize,
>(
    pair: P,
    a: Strided<A>,
    b: Strided<B>,
    depth: usize,
) -> [[P::Output; COLS]; ROWS] {
    let mut totals = [[pair.add().identity(); COLS]; ROWS];
    for term in 0..depth {
        // SAFETY: E1.
        let inputs = unsafe { b.at(term, 0).cast::<[B; COLS]>().read() };
        for (row, totals) in totals.iter_mut().enumerate() {
            // SAFETY: E1.
            let factor = unsafe { *a.at(row, term) };
            for (total, &input) in totals.iter_mut().zip(&inputs) {
                *total = add_product::<S, _, _, _>(pair, *total, factor, input);
            }
        }
    }
    totals
}

/// One fused instruction where the pair is the ordinary one on floats, and the level has it.
#[inline(always)]
fn add_product<S: Simd, A: Element, B: Element, P: Semiring<A, B>>(
    pair: P,
    total: P::Output,
    a: A,
    b: B,
) -> P::Output {
    #[inline(always)]
    fn fused<Float: Element + MulAdd<Output = Float>, A: Element, B: Element, T: Element>(
        total: T,
        a: A,
        b: B,
    ) -> Option<T> {
        let all = [TypeId::of::<A>(), TypeId::of::<B>(), TypeId::of::<T>()];
        // SAFETY: the types are one.
        (all[0] == TypeId::of::<Float>() && all[1] == all[0] && all[2] == all[0]).then(
            #[inline(always)]
            || unsafe {
                transmute_copy(
                    &transmute_copy::<A, Float>(&a)
                        .mul_add(transmute_copy(&b), transmute_copy(&total)),
                )
            },
        )
    }

    let ordinary = const {
        matches!((P::Add::OP, P::Add::ORDER, P::Mul::OP), (Op::Add, Order::Blocked, Op::Mul))
    };
    if ordinary
        && cfg!(feature = "std")
        && (register_bytes::<S>() >= 32 || cfg!(target_arch = "aarch64"))
        && let Some(total) =
            fused::<f32, _, _, _>(total, a, b).or(fused::<f64, _, _, _>(total, a, b))
    {
        return total;
    }
    pair.add().apply(total, pair.mul().apply(a, b))
}
