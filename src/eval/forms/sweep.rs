//! Operations with vector code of their own.

use core::{mem::MaybeUninit, slice};

use crate::{
    eval::{
        block::Block,
        cover::{Fit, cover},
        patch::Patch,
        run::{Run, block, block_fit, cutting, tile_is_block},
        scratch::Stores,
    },
    form::{Point, Region, Sweep, SweepOp},
};

impl<Operation, A, B> Run for Sweep<Operation, A, B>
where
    Operation: SweepOp<A::Elem, B::Elem>,
    A: Run,
    B: Run<Loops = A::Loops>,
{
    tile_is_block!(computed);

    #[inline(always)]
    unsafe fn prepare(&mut self, region: &Region<A::Loops>, stores: &mut Stores) {
        // SAFETY: passed on from the caller.
        unsafe {
            self.left.prepare(region, stores);
            self.right.prepare(region, stores);
        }
    }

    #[inline]
    unsafe fn at<const TINY: bool>(&self, point: Point<A::Loops>) -> Self::Elem {
        let mut out = [MaybeUninit::uninit()];
        // SAFETY: passed on from the caller; a sweep writes every element.
        unsafe {
            self.operation.sweep(
                &[self.left.at::<TINY>(point)],
                &[self.right.at::<TINY>(point)],
                &mut out,
            );
            out[0].assume_init()
        }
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
