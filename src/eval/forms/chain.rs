//! Products that may be reordered.

use crate::{
    element::Semiring,
    eval::{
        block::{Block, Rect, Strided},
        chain::Factors,
        patch::Patch,
        run::{Run, tile_is_block},
        scratch::Stores,
    },
    form::{Chain, Form, Kernels, Point, Product, Region},
    shape::Rank,
};

impl<Pair, A, B, R: Rank, Uses: Kernels> Run for Chain<Product<Pair, A, B, R, Uses>>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Run,
    B: Run<Loops = A::Loops>,
{
    tile_is_block!(computed);
    const DELIVERS: bool = Product::<Pair, A, B, R, Uses>::REORDERS
        || Product::<Pair, A, B, R, Uses>::MAY_BE_SMALL
        || Product::<Pair, A, B, R, Uses>::SKIPS;
    const STREAMS: bool =
        cfg!(feature = "alloc") && Uses::PRODUCT && !Product::<Pair, A, B, R, Uses>::SKIPS;

    #[inline(always)]
    unsafe fn prepare(&mut self, region: &Region<R>, stores: &mut Stores) {
        let mut reserve = |stores: &mut Stores| stores.reserve(region.once().reads);
        // SAFETY: passed on from the caller; the store has room for the region (E2).
        unsafe {
            if const { Product::<Pair, A, B, R, Uses>::REORDERS }
                && let Some(reordered) = self.product.reorder(region, &mut reserve, stores)
            {
                self.reordered = Some(reordered);
            } else {
                self.product.prepare(region, stores);
            }
        }
    }

    #[inline(always)]
    unsafe fn deliver(
        &mut self,
        region: &Region<R>,
        out: *mut Pair::Output,
        stores: &mut Stores,
    ) -> bool {
        // SAFETY: passed on from the caller.
        unsafe {
            if const { Product::<Pair, A, B, R, Uses>::REORDERS } {
                self.product.reorder(region, &mut |_| Some(out), stores).is_some()
            } else if const { Product::<Pair, A, B, R, Uses>::SKIPS } {
                self.product.deliver_sparse(region, out, stores)
            } else {
                self.product.deliver_small(region, out, stores)
            }
        }
    }

    #[inline(always)]
    fn factors(&mut self, plane: &Patch<R>, factors: &mut Factors<Pair::Output>) -> Option<f64> {
        if const { Self::FACTORS } { self.product.list_factors(plane, factors) } else { None }
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<R>) -> Pair::Output {
        // SAFETY: passed on from the caller.
        unsafe {
            match self.reordered() {
                Some((store, _)) => store.at(point),
                None => self.product.at::<TINY>(point),
            }
        }
    }

    #[inline(always)]
    unsafe fn stream(&self, patch: &Patch<R>, visit: impl Fn(Self::Tile, Rect)) -> bool {
        // SAFETY: passed on from the caller.
        self.reordered().is_none()
            && unsafe { self.product.by_tiles(patch, &|rect, block| visit(block, rect)) }
    }

    #[inline(always)]
    fn stored(&self, patch: &Patch<R>) -> Option<Strided<Pair::Output>> {
        self.reordered().map(|(store, _)| store.matrix(patch))
    }

    #[inline(always)]
    unsafe fn fill(&self, patch: &Patch<R>, out: Block<Pair::Output>) {
        // SAFETY: passed on from the caller.
        unsafe {
            match self.reordered() {
                Some((store, _)) => store.fill(patch, out),
                None => self.product.fill(patch, out),
            }
        }
    }
}
