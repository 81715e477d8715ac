//! Inner products and convolutions: handing a patch to the kernel that suits it.

use crate::{
    element::Semiring,
    eval::{
        block::{Block, Strided},
        copy::copy,
        kernel::{fir, gemm},
        patch::Patch,
        run::{Plane, Run, tile_is_block},
        scratch::Stores,
    },
    form::{Kernels, Method, Point, Product, Region, unit},
    shape::Rank,
};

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
            self.sum.prepare(region, stores);
            if const { Self::SKIPS } {
                self.stage_sparse(region, stores);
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
                    let term = unit::<A::Loops>(R::N);
                    let (tall, wide) = (plane(down, term), plane(term, across));
                    let (left, right) = if swapped { (wide, tall) } else { (tall, wide) };
                    let (left, right) = (Plane(&terms.left, left), Plane(&terms.right, right));
                    gemm(self.pair, &left, &right, swapped, rows, cols, self.sum.depth(), out);
                }
                Method::Filter { loops, step } if const { Uses::FILTER } => {
                    let along =
                        |side: usize, otherwise| loops[side].map_or(otherwise, unit::<A::Loops>);
                    let still = A::Loops::splat(0);
                    let signal = Plane(&terms.left, plane(along(0, down), along(1, across)));
                    let taps = Plane(&terms.right, plane(along(0, still), along(1, still)));
                    let taps_dims = loops.map(|term| term.map_or(1, |term| depths[term]));
                    fir(self.pair, &signal, &taps, taps_dims, step, rows, cols, out);
                }
                _ => self.sum.fill(patch, out),
            }
        }
    }
}
