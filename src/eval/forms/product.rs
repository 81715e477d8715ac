//! Inner products and convolutions: handing a patch to the kernel that suits it.

use crate::{
    element::Semiring,
    eval::{
        block::{Block, Strided},
        copy::copy,
        kernel::{Take, fir, gemm, gemm_by_tiles},
        patch::Patch,
        run::{Plane, Run, tile_is_block},
        scratch::Stores,
    },
    form::{Kernels, Method, Point, Product, Region, unit},
    shape::Rank,
};

impl<Pair, A, B, R: Rank, Uses: Kernels> Product<Pair, A, B, R, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Run,
    B: Run<Loops = A::Loops>,
{
    /// The operands of a patch whose method is [`Method::Product`].
    #[inline(always)]
    fn matrices(&self, patch: &Patch<R>, swapped: bool) -> (Plane<'_, A>, Plane<'_, B>) {
        let (results, term) = (patch.converted::<A::Loops>(Self::extend), unit::<A::Loops>(R::N));
        let (tall, wide) = (Patch { across: term, ..results }, Patch { down: term, ..results });
        let (left, right) = if swapped { (wide, tall) } else { (tall, wide) };
        (Plane(&self.sum.form.left, left), Plane(&self.sum.form.right, right))
    }

    /// [`Run::stream`], if the product kernel suits the patch.
    #[inline(never)]
    pub(super) unsafe fn by_tiles(&self, patch: &Patch<R>, take: Take<Pair::Output>) -> bool {
        let Method::Product { swapped } = self.method(patch.down, patch.across) else {
            return false;
        };
        let ((left, right), depth) = (self.matrices(patch, swapped), self.sum.depth());
        // SAFETY: the planes hold exactly the terms of the caller's patch (E1).
        unsafe {
            gemm_by_tiles(
                self.pair,
                (&left, &right, swapped),
                [patch.rows, patch.cols, depth],
                take,
            )
        }
    }
}

impl<Pair, A, B, R: Rank, Uses: Kernels> Run for Product<Pair, A, B, R, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Run,
    B: Run<Loops = A::Loops>,
{
    tile_is_block!(computed);

    #[inline(always)]
    unsafe fn prepare(&mut self, region: &Region<R>, stores: &mut Stores) {
        // SAFETY: passed on from the caller.
        unsafe {
            if const { Self::SKIPS } {
                // A sparse product may be computed for the whole box.
                self.sum.prepare(&Region { reads: region.reads, ..region.once() }, stores);
                self.stage_sparse(region, stores);
            } else {
                self.sum.prepare(region, stores);
            }
        }
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<R>) -> Pair::Output {
        // SAFETY: passed on from the caller.
        unsafe {
            if const { Self::SKIPS }
                && let Some(result) = self.sparse_at(point)
            {
                return result;
            }
            self.sum.at::<TINY>(point)
        }
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<R>, out: Block<Pair::Output>) {
        let (results, terms, depths) =
            (patch.converted::<A::Loops>(Self::extend), &self.sum.form, self.sum.depths);
        let Patch { down, across, rows, cols, .. } = results;
        let plane = |down, across| Patch { down, across, ..results };
        // SAFETY: the method has found how the operands move, so each plane holds exactly the terms
        // of the patch (E1); the rest is passed on from the caller.
        unsafe {
            if const { Self::SKIPS } && self.fill_sparse(patch, out.strided()) {
                return;
            }
            if rows > 1 && down.as_ref().iter().all(|&step| step == 0) {
                self.fill(&patch.sized(1, cols), out);
                return copy(
                    Strided { row_stride: 0, ..out.strided() },
                    out.from(1, 0).strided(),
                    rows - 1,
                    cols,
                );
            }
            match self.method(patch.down, patch.across) {
                Method::Product { swapped } if const { Uses::PRODUCT } => {
                    let (left, right) = self.matrices(patch, swapped);
                    gemm(self.pair, &left, &right, swapped, rows, cols, self.sum.depth(), out);
                }
                Method::Filter { loops, steps } if const { Uses::FILTER } => {
                    let along =
                        |side: usize, otherwise| loops[side].map_or(otherwise, unit::<A::Loops>);
                    let still = A::Loops::splat(0);
                    let signal = Plane(&terms.left, plane(along(0, down), along(1, across)));
                    let taps = Plane(&terms.right, plane(along(0, still), along(1, still)));
                    let taps_dims = loops.map(|term| term.map_or(1, |term| depths[term]));
                    fir(self.pair, &signal, &taps, taps_dims, steps, rows, cols, out);
                }
                _ => self.sum.fill(patch, out),
            }
        }
    }
}
