//! The forms that become part of their reader's vector loop.

use core::marker::PhantomData;

use crate::{
    element::{Binary, Element, Op},
    eval::{
        block::{Block, Rect, Strided},
        chain::Factors,
        copy::copy,
        cover::Fit,
        floats::{is_same, rounded_inline},
        patch::Patch,
        run::{Run, block_fit, put, reads_its_form, splat, tile_is_block},
        scratch::{Need, Scratch, Stores},
        tile::{Borrowed, Combined, Counting, Flipped, Same},
        write::rows::Overwrite,
    },
    form::{Flips, Iota, Load, Mirror, Point, Region, Reindex, Shifted, Splat, Zip},
    shape::{Axes, Axis, Rank, Shape},
};

impl<T: Element, S: Shape, L: Rank> Run for Load<'_, T, S, L> {
    tile_is_block!();

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, _: &Region<L>, _: &mut Stores) {}

    #[cfg_attr(optimised, inline(always))]
    unsafe fn at<const TINY: bool>(&self, point: Point<L>) -> T {
        // SAFETY: E1.
        unsafe { *self.view.as_ptr().offset(self.offset.at(point)) }
    }

    #[cfg_attr(optimised, inline(always))]
    fn fit(&self, patch: &Patch<L>) -> Fit {
        block_fit(patch, self.stored(patch))
    }

    #[inline(always)]
    fn stored(&self, patch: &Patch<L>) -> Option<Strided<T>> {
        Some(patch.in_memory(self.view.as_ptr(), self.offset))
    }

    #[inline(always)]
    unsafe fn fill(&self, patch: &Patch<L>, out: Block<T>) {
        // SAFETY: passed on from the caller.
        unsafe {
            copy(
                patch.in_memory(self.view.as_ptr(), self.offset),
                out.strided(),
                patch.rows,
                patch.cols,
            )
        }
    }
}

impl<T: Element, L: Rank> Run for Splat<T, L> {
    type Tile = Same<T>;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, _: &Region<L>, _: &mut Stores) {}

    #[cfg_attr(optimised, inline(always))]
    unsafe fn at<const TINY: bool>(&self, _: Point<L>) -> T {
        self.0
    }

    #[cfg_attr(optimised, inline(always))]
    fn fit(&self, patch: &Patch<L>) -> Fit {
        Fit::all(patch, Need::NONE)
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn tile(&self, _: &Patch<L>, _: &mut Scratch) -> Same<T> {
        Same(self.0)
    }

    #[inline(always)]
    unsafe fn fill(&self, patch: &Patch<L>, out: Block<T>) {
        // SAFETY: passed on from the caller.
        unsafe { splat(self.0, out, patch.rows, patch.cols) }
    }
}

impl<L: Rank> Run for Iota<L> {
    type Tile = Counting;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, _: &Region<L>, _: &mut Stores) {}

    #[cfg_attr(optimised, inline(always))]
    unsafe fn at<const TINY: bool>(&self, point: Point<L>) -> usize {
        self.0.at(point) as usize
    }

    #[cfg_attr(optimised, inline(always))]
    fn fit(&self, patch: &Patch<L>) -> Fit {
        Fit::all(patch, Need::NONE)
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn tile(&self, patch: &Patch<L>, _: &mut Scratch) -> Counting {
        Counting {
            first: self.0.at(patch.origin),
            down: self.0.along(patch.down),
            across: self.0.along(patch.across),
            across_lanes: self.0.along(patch.across),
        }
    }
}

impl<Operation, A, B> Run for Zip<Operation, A, B>
where
    Operation: Binary<A::Elem, B::Elem>,
    A: Run,
    B: Run<Loops = A::Loops>,
{
    type Tile = Combined<Operation, A::Tile, B::Tile>;
    const STREAMS: bool = A::STREAMS != B::STREAMS;

    fn table_factors(
        &mut self,
        [left, right]: [Patch<A::Loops>; 2],
        factors: &mut Factors<Self::Elem>,
    ) -> Option<f64> {
        let (a, b) = (&mut self.left, &mut self.right);
        if [a.probe(right.down), a.probe(right.across), b.probe(left.down), b.probe(left.across)]
            .iter()
            .any(|probe| probe.moves)
        {
            return None;
        }
        factors.kronecker(|factors| Some(factors.list(a, &left)? + factors.list(b, &right)?))
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, region: &Region<A::Loops>, stores: &mut Stores) {
        // SAFETY: passed on from the caller.
        unsafe {
            self.left.prepare(region, stores);
            self.right.prepare(region, stores);
        }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn at<const TINY: bool>(&self, point: Point<A::Loops>) -> Self::Elem {
        // SAFETY: passed on from the caller.
        let (a, b) = unsafe { (self.left.at::<TINY>(point), self.right.at::<TINY>(point)) };
        if const { matches!(Operation::OP, Op::Floor | Op::Ceil) }
            && let Some(whole) = rounded_inline(Operation::OP, a)
        {
            return whole;
        }
        self.operation.apply(a, b)
    }

    #[cfg_attr(optimised, inline(always))]
    fn fit(&self, patch: &Patch<A::Loops>) -> Fit {
        let left = self.left.fit(patch);
        let right = self.right.fit(&patch.sized(left.rows, left.cols));
        Fit { need: left.need.and(right.need), ..right }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn tile(&self, patch: &Patch<A::Loops>, scratch: &mut Scratch) -> Self::Tile {
        // SAFETY: passed on from the caller.
        unsafe {
            Combined(
                Borrowed::new(&self.operation),
                self.left.tile(patch, scratch),
                self.right.tile(patch, scratch),
            )
        }
    }

    #[inline(always)]
    unsafe fn stream(&self, patch: &Patch<A::Loops>, visit: impl Fn(Self::Tile, Rect)) -> bool {
        let (operation, a, b) = (Borrowed::new(&self.operation), &self.left, &self.right);
        // SAFETY: passed on from the caller; a direct patch needs no scratch space (E2).
        unsafe {
            if const { A::STREAMS } {
                b.fit(patch).is_direct(patch)
                    && a.stream(patch, |left, rect| {
                        let right = b.tile(&patch.part(rect), &mut { Scratch::EMPTY });
                        visit(Combined(operation, left, right), rect)
                    })
            } else {
                a.fit(patch).is_direct(patch)
                    && b.stream(patch, |right, rect| {
                        let left = a.tile(&patch.part(rect), &mut { Scratch::EMPTY });
                        visit(Combined(operation, left, right), rect)
                    })
            }
        }
    }

    /// A cast to the operand's own type, as `cumsum` of floats has, changes nothing.
    #[inline(always)]
    fn stored(&self, patch: &Patch<A::Loops>) -> Option<Strided<Self::Elem>> {
        if const { matches!(Operation::OP, Op::Cast) } && is_same::<A::Elem, Self::Elem>() {
            return self.left.stored(patch).map(Strided::cast);
        }
        None
    }
}

impl<L: Rank, F: Run> Run for Reindex<L, F> {
    type Tile = F::Tile;
    const DELIVERS: bool = F::DELIVERS;
    const STREAMS: bool = F::STREAMS;

    #[inline]
    fn factors(&mut self, plane: &Patch<L>, factors: &mut Factors<F::Elem>) -> Option<f64> {
        self.form.factors(&plane.mapped(&self.map), factors)
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, region: &Region<L>, stores: &mut Stores) {
        let image = if const { F::STAGES } {
            self.map.spaced_image(region)
        } else {
            self.map.image(region)
        };
        // SAFETY: the image's corners are images of points, which lie inside (E1).
        unsafe { self.form.prepare(&image, stores) }
    }

    #[inline(always)]
    unsafe fn deliver(
        &mut self,
        region: &Region<L>,
        out: *mut F::Elem,
        stores: &mut Stores,
    ) -> bool {
        // SAFETY: passed on from the caller.
        self.map.only_adds_axes()
            && unsafe { self.form.deliver(&self.map.image(region), out, stores) }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn at<const TINY: bool>(&self, point: Point<L>) -> F::Elem {
        // SAFETY: passed on from the caller.
        unsafe { self.form.at::<TINY>(self.map.at(point)) }
    }

    #[cfg_attr(optimised, inline(always))]
    fn fit(&self, patch: &Patch<L>) -> Fit {
        self.form.fit(&patch.mapped(&self.map))
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn tile(&self, patch: &Patch<L>, scratch: &mut Scratch) -> F::Tile {
        // SAFETY: passed on from the caller.
        unsafe { self.form.tile(&patch.mapped(&self.map), scratch) }
    }

    #[inline(always)]
    unsafe fn stream(&self, patch: &Patch<L>, visit: impl Fn(F::Tile, Rect)) -> bool {
        // SAFETY: passed on from the caller.
        unsafe { self.form.stream(&patch.mapped(&self.map), visit) }
    }

    #[inline(always)]
    fn stored(&self, patch: &Patch<L>) -> Option<Strided<F::Elem>> {
        self.form.stored(&patch.mapped(&self.map))
    }

    #[inline(always)]
    unsafe fn fill(&self, patch: &Patch<L>, out: Block<F::Elem>) {
        // SAFETY: passed on from the caller.
        unsafe { self.form.fill(&patch.mapped(&self.map), out) }
    }
}

impl<F: Run, A: Axis, R: Rank> Run for Mirror<F, A, R> {
    type Tile = Flipped<F::Tile, (A, R)>;

    #[inline]
    fn factors(&mut self, plane: &Patch<F::Loops>, factors: &mut Factors<F::Elem>) -> Option<f64> {
        self.0.factors(plane, factors)
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, region: &Region<F::Loops>, stores: &mut Stores) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.prepare(region, stores) }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn at<const TINY: bool>(&self, point: Point<F::Loops>) -> F::Elem {
        // SAFETY: passed on from the caller.
        unsafe { self.0.at::<TINY>(point) }
    }

    #[cfg_attr(optimised, inline(always))]
    fn fit(&self, patch: &Patch<F::Loops>) -> Fit {
        self.0.fit(&Patch { backwards: patch.backwards != <(A, R)>::FLIPS, ..*patch })
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn tile(&self, patch: &Patch<F::Loops>, scratch: &mut Scratch) -> Self::Tile {
        let read = if <(A, R)>::FLIPS { patch.mirrored() } else { *patch };
        // SAFETY: these are the same points (E1).
        let tile = unsafe { self.0.tile(&read, scratch) };
        Flipped { tile, last: patch.cols - 1, choice: PhantomData }
    }

    #[inline(always)]
    fn stored(&self, patch: &Patch<F::Loops>) -> Option<Strided<F::Elem>> {
        self.0.stored(patch)
    }

    #[inline(always)]
    unsafe fn fill(&self, patch: &Patch<F::Loops>, out: Block<F::Elem>) {
        // SAFETY: passed on from the caller.
        unsafe {
            if const { <(A, R)>::FLIPS && !F::STORED } {
                put(self, Overwrite, patch, out)
            } else {
                self.0.fill(patch, out)
            }
        }
    }
}

impl<Count: Run<Elem = usize, Loops = Axes<0>>, F: Run> Run for Shifted<Count, F> {
    type Tile = F::Tile;
    reads_its_form!();

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, region: &Region<F::Loops>, stores: &mut Stores) {
        // SAFETY: the count's one point is inside, and the operand wraps any index (E1).
        unsafe {
            self.count.prepare(&Region::whole(&[]), stores);
            if stores.is_dry() {
                return self
                    .form
                    .prepare(&region.with(self.axis, (0, self.period as isize - 1)), stores);
            }
            let count = self.count.at::<false>([]);
            let shift = if count < self.period { count } else { count % self.period };
            self.form.map.0[self.axis].offset = shift as isize;
            self.form.prepare(region, stores);
        }
    }
}
