//! Euclidean norms.

use core::{mem::MaybeUninit, slice};

use num_traits::Float as _;

use crate::{
    element::{Float, Number, simd::vectorized},
    eval::{
        block::{Block, Strided},
        cover::{Cutting, Fit, chunks},
        patch::Patch,
        run::{Run, tile_is_block},
        scratch::{Need, Scratch, Stores},
    },
    form::{Norm, Point, Region, Shared},
    shape::Rank,
};

impl<F: Run> Run for Shared<'_, F> {
    type Tile = F::Tile;

    #[inline(always)]
    unsafe fn prepare(&mut self, _: &Region<F::Loops>, _: &mut Stores) {}

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<F::Loops>) -> F::Elem {
        // SAFETY: passed on from the caller.
        unsafe { self.0.at::<TINY>(point) }
    }

    #[inline(always)]
    fn fit(&self, patch: &Patch<F::Loops>) -> Fit {
        self.0.fit(patch)
    }

    #[inline(always)]
    unsafe fn tile(&self, patch: &Patch<F::Loops>, scratch: &mut Scratch) -> F::Tile {
        // SAFETY: passed on from the caller.
        unsafe { self.0.tile(patch, scratch) }
    }

    #[inline(always)]
    fn stored(&self, patch: &Patch<F::Loops>) -> Option<Strided<F::Elem>> {
        self.0.stored(patch)
    }
}

impl<F: Run<Elem: Number<Part: Float>>, R: Rank> Norm<F, R> {
    #[cold]
    unsafe fn rescued(
        &self,
        point: Point<R>,
        scale: <F::Elem as Number>::Part,
    ) -> <F::Elem as Number>::Part {
        // SAFETY: passed on from the caller.
        unsafe { self.squares(scale).at::<false>(point) }.sqrt() / scale
    }
}

impl<F: Run<Elem: Number<Part: Float>>, R: Rank> Run for Norm<F, R> {
    tile_is_block!(computed);

    #[inline(always)]
    unsafe fn prepare(&mut self, region: &Region<R>, stores: &mut Stores) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.prepare(region, stores) }
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<R>) -> Self::Elem {
        // SAFETY: passed on from the caller.
        unsafe {
            let plain = self.plain().at::<TINY>(point);
            let Some(scale) = Self::rescue(plain) else { return plain.sqrt() };
            core::hint::cold_path();
            // A call would keep the form in memory, which plain loops notice.
            if TINY {
                self.squares(scale).at::<true>(point).sqrt() / scale
            } else {
                self.rescued(point, scale)
            }
        }
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<R>, out: Block<Self::Elem>) {
        let need = Need::block::<Self::Elem>();
        // SAFETY: passed on from the caller; each row is filled before it is read (E2).
        chunks(
            [patch.rows, patch.cols],
            Cutting::WIDE,
            need.and(need),
            &mut |rect, mut scratch| unsafe {
                let (part, out) = (patch.part(rect), out.from(rect.row, rect.col));
                let [plain, scaled] = [(); 2].map(|()| scratch.block(rect.rows, rect.cols));
                self.plain().fill(&part, plain);
                let trusted = vectorized!(_simd => {
                    let (mut trusted, cols, out) = (true, rect.cols, out);
                    for row in 0..rect.rows {
                        let sums = slice::from_raw_parts(plain.row(row), cols);
                        for (slot, &sum) in slice::from_raw_parts_mut(out.row(row).cast::<MaybeUninit<Self::Elem>>(), cols).iter_mut().zip(sums) {
                            trusted &= Self::is_trusted(sum);
                            slot.write(sum.sqrt());
                        }
                    }
                    trusted
                });
                if trusted {
                    return;
                }
                let sums = slice::from_raw_parts(plain.first, rect.rows * rect.cols);
                for scale in
                    [0.0, f64::INFINITY].map(Float::of).into_iter().filter_map(Self::rescue)
                {
                    let mut places = (0..sums.len())
                        .filter(|&at| Self::rescue(sums[at]) == Some(scale))
                        .peekable();
                    if places.peek().is_some() {
                        self.squares(scale).fill(&part, scaled);
                    }
                    for at in places {
                        out.row(at / rect.cols)
                            .add(at % rect.cols)
                            .write((*scaled.first.add(at)).sqrt() / scale);
                    }
                }
            },
        );
    }
}
