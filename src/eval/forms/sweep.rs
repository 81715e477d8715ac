//! Operations with vector code of their own.

use core::{mem::MaybeUninit, ops::Range, ptr, slice};

use crate::{
    eval::{
        block::Block,
        cover::{Fit, cover},
        few::{is_cheap, operations},
        patch::Patch,
        run::{Run, block, block_fit, cutting, merged_direction, tile_is_block},
        scratch::Stores,
    },
    form::{Point, Region, Sweep, SweepOp},
};

/// A row of a form, if it lies in memory.
#[inline(always)]
fn in_place<F: Run>(form: &F, row: &Patch<F::Loops>) -> Option<*const [F::Elem]> {
    let first = match size_of::<F::Elem>() {
        0 => ptr::dangling(),
        _ => form.stored(row)?.block(row.cols)?.first.cast_const(),
    };
    Some(ptr::slice_from_raw_parts(first, row.cols))
}

impl<Operation, A, B> Run for Sweep<Operation, A, B>
where
    Operation: SweepOp<A::Elem, B::Elem>,
    A: Run,
    B: Run<Loops = A::Loops>,
{
    tile_is_block!(computed);
    const DELIVERS: bool = A::STORED && is_cheap::<A>() && is_cheap::<B>();

    #[inline(always)]
    unsafe fn prepare(&mut self, region: &Region<A::Loops>, stores: &mut Stores) {
        // SAFETY: passed on from the caller.
        unsafe {
            self.left.prepare(region, stores);
            self.right.prepare(region, stores);
        }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn at<const TINY: bool>(&self, point: Point<A::Loops>) -> Self::Elem {
        // SAFETY: passed on from the caller; a sweep writes every element.
        unsafe {
            let (a, b) = (self.left.at::<TINY>(point), self.right.at::<TINY>(point));
            self.operation.inline(a, b).unwrap_or_else(|| {
                let mut out = [MaybeUninit::uninit()];
                self.operation.sweep(&[a], &[b], &mut out);
                out[0].assume_init()
            })
        }
    }

    /// Operands that each lie in one row need no cutting.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn deliver(
        &mut self,
        region: &Region<A::Loops>,
        out: *mut Self::Elem,
        stores: &mut Stores,
    ) -> bool {
        /// Less work is best done by [`SweepOp::inline`], and more does not notice the cutting.
        const GAINS: Range<usize> = 48..1 << 16;
        let len = region.once().reads;
        if const { !Self::DELIVERS } || stores.parallel || !GAINS.contains(&operations(self, len)) {
            return false;
        }
        // SAFETY: the row is the region (E1), and `out` has room for it (E2, E3).
        unsafe {
            self.prepare(region, stores);
            let Some(across) = merged_direction(self, 0, region.dims().as_ref()) else {
                return false;
            };
            let row = Patch::row(region.first, across, len);
            let Some((left, right)) = in_place(&self.left, &row).zip(in_place(&self.right, &row))
            else {
                return false;
            };
            self.operation.sweep(&*left, &*right, slice::from_raw_parts_mut(out.cast(), len));
        }
        true
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<A::Loops>, out: Block<Self::Elem>) {
        let fit = |rect| {
            let part = patch.part(rect);
            let (left, right) = (
                block_fit(&part, self.left.stored(&part)),
                block_fit(&part, self.right.stored(&part)),
            );
            Fit::all(&part, left.need.and(right.need))
        };
        // SAFETY: passed on from the caller; the blocks hold the piece (E2).
        cover(
            [patch.rows, patch.cols],
            cutting(self, patch),
            &fit,
            &mut |rect, mut scratch| unsafe {
                let (part, out) = (patch.part(rect), out.from(rect.row, rect.col));
                let (left, right) = (
                    block(&self.left, &part, &mut scratch),
                    block(&self.right, &part, &mut scratch),
                );
                let dense = |row_stride| row_stride == rect.cols as isize;
                let one_row = dense(left.row_stride)
                    && dense(out.row_stride)
                    && (dense(right.row_stride) || size_of::<B::Elem>() == 0);
                let (rows, len) =
                    if one_row { (1, rect.rows * rect.cols) } else { (rect.rows, rect.cols) };
                for row in 0..rows {
                    let (left, right) = (
                        slice::from_raw_parts(left.row(row), len),
                        slice::from_raw_parts(right.row(row), len),
                    );
                    self.operation.sweep(
                        left,
                        right,
                        slice::from_raw_parts_mut(out.row(row).cast(), len),
                    );
                }
            },
        );
    }
}
