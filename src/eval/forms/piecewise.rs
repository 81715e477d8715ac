//! The forms whose index arithmetic is affine piece by piece. Each piece is a patch of an operand,
//! so none of them costs a branch or a division per element.

use crate::{
    eval::{
        block::{Block, Rect, Strided},
        chain::Factors,
        copy::repeat,
        cover::{Cutting, Fit, cover},
        patch::Patch,
        run::{Run, block_fit, tile_is_block},
        scratch::{Need, Scratch, Stores},
        write::stage,
    },
    form::{Extension, Form, Point, Region, Select, Store, Unravel, Wrap, unit},
    shape::Rank,
};

/// Calls `fill` on the pieces of `patch`; `leading` gives the first piece of any part of it.
#[inline(always)]
fn fill_pieces<T, L: Rank, Inner: Rank>(
    patch: &Patch<L>,
    out: Block<T>,
    leading: impl Fn(&Patch<L>) -> Patch<Inner>,
    fill: impl Fn(&Patch<Inner>, Block<T>),
) {
    // The pieces of a single row follow one another, and need no plan.
    let fill_across = |patch: &Patch<L>, out: Block<T>| {
        let mut col = 0;
        while col < patch.cols {
            let piece = leading(&patch.part(Rect {
                row: 0,
                col,
                rows: patch.rows,
                cols: patch.cols - col,
            }));
            fill(&piece, out.from(0, col));
            col += piece.cols;
        }
    };
    if patch.rows == 1 {
        return fill_across(patch, out);
    }
    cover(
        [patch.rows, patch.cols],
        Cutting::SEAMS,
        &|rect| Fit::all(&leading(&patch.part(rect)), Need::NONE),
        &mut |rect, _| fill_across(&patch.part(rect), out.from(rect.row, rect.col)),
    );
}

/// The methods of a form that reads its operand `form` on the patch that `leading` gives.
macro_rules! reads_pieces {
    () => {
        type Tile = F::Tile;

        #[inline]
        fn fit(&self, patch: &Patch<Self::Loops>) -> Fit {
            self.form.fit(&self.leading(patch))
        }

        #[inline]
        unsafe fn tile(&self, patch: &Patch<Self::Loops>, scratch: &mut Scratch) -> F::Tile {
            // SAFETY: a patch that fits is one piece (E1).
            unsafe { self.form.tile(&self.continued(patch), scratch) }
        }

        #[inline]
        fn stored(&self, patch: &Patch<Self::Loops>) -> Option<Strided<F::Elem>> {
            let piece = self.leading(patch);
            if piece.is_as_large_as(patch) { self.form.stored(&piece) } else { None }
        }

        #[inline]
        unsafe fn fill(&self, patch: &Patch<Self::Loops>, out: Block<F::Elem>) {
            // SAFETY: passed on from the caller.
            let fill = |piece: &_, out| unsafe { self.form.fill(piece, out) };
            let period = self.period(patch).unwrap_or(patch.cols);
            fill_pieces(&patch.sized(patch.rows, period), out, |part| self.leading(part), fill);
            if period < patch.cols {
                // SAFETY: the first period of each row has just been filled (E2).
                (0..patch.rows).for_each(|row| unsafe { repeat(out.row(row), period, patch.cols) });
            }
        }
    };
}

impl<Rule: Extension, F: Run> Wrap<Rule, F> {
    /// After how many columns the rows of `patch` start again, if they do before they end.
    #[inline(always)]
    fn period(&self, patch: &Patch<F::Loops>) -> Option<usize> {
        let period = Rule::period(self.extent)? as usize;
        let stays = |k| k == self.axis || patch.across[k] == 0;
        (period < patch.cols && (0..F::Loops::N).all(stays)).then_some(period)
    }

    /// The operand's patch, were the origin's piece to go on for ever.
    #[inline(always)]
    fn continued(&self, patch: &Patch<F::Loops>) -> Patch<F::Loops> {
        let (axis, mut inner) = (self.axis, *patch);
        let piece = Rule::piece(patch.origin[axis], self.extent);
        inner.origin[axis] = piece.value;
        inner.down[axis] = patch.down[axis].wrapping_mul(piece.slope);
        inner.across[axis] = patch.across[axis].wrapping_mul(piece.slope);
        inner
    }

    #[inline(always)]
    fn leading(&self, patch: &Patch<F::Loops>) -> Patch<F::Loops> {
        let piece = Rule::piece(patch.origin[self.axis], self.extent);
        self.continued(&patch.confined(self.axis, piece.first, piece.last))
    }
}

impl<Rule: Extension, F: Run> Run for Wrap<Rule, F> {
    reads_pieces!();

    #[inline]
    unsafe fn prepare(&mut self, region: &Region<F::Loops>, stores: &mut Stores) {
        let (axis, mut inner) = (self.axis, *region);
        let piece = Rule::piece(region.first[axis], self.extent);
        (inner.first[axis], inner.last[axis]) = if region.last[axis] <= piece.last {
            let far = piece.value + piece.slope * (region.last[axis] - region.first[axis]);
            (piece.value.min(far), piece.value.max(far))
        } else {
            inner.spacing[axis] = 1;
            (0, self.extent - 1)
        };
        // SAFETY: the rule lands inside the extent (E1).
        unsafe { self.form.prepare(&inner, stores) }
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<F::Loops>) -> F::Elem {
        let wrapped =
            |k| if k == self.axis { Rule::piece(point[k], self.extent).value } else { point[k] };
        // SAFETY: the rule lands inside the extent (E1).
        unsafe { self.form.at::<TINY>(F::Loops::each(wrapped)) }
    }
}

impl<L: Rank, F: Run> Unravel<L, F> {
    #[inline(always)]
    fn period(&self, _: &Patch<L>) -> Option<usize> {
        None
    }

    /// The operand's patch, were no digit to carry.
    #[inline]
    fn continued(&self, patch: &Patch<L>) -> Patch<F::Loops> {
        let steps = patch.converted::<F::Loops>(|step| self.digits(self.position.along(step)));
        Patch { origin: self.digits(self.position.at(patch.origin)), ..steps }
    }

    #[inline]
    fn leading(&self, patch: &Patch<L>) -> Patch<F::Loops> {
        (0..F::Loops::N).fold(self.continued(patch), |piece, axis| {
            piece.confined(axis, 0, self.radices[axis] - 1)
        })
    }
}

impl<L: Rank, F: Run> Run for Unravel<L, F> {
    reads_pieces!();
    const DELIVERS: bool = !F::STORED || F::DELIVERS || F::Loops::N > 1;

    /// A Kronecker product is a table whose axes merge in pairs. It must be read whole.
    fn factors(&mut self, plane: &Patch<L>, factors: &mut Factors<F::Elem>) -> Option<f64> {
        if const { !Self::FACTORS } || self.position.at(plane.origin) != 0 {
            return None;
        }
        let dims = self.dims;
        let (rows, cols) = (dims[0] * dims[1], dims[2] * dims[3]);
        let is_whole = |plane: Patch<L>| {
            let moves_by = |step, count: usize, by: usize| {
                count == 1 || self.position.along(step) == by as isize
            };
            (plane.rows, plane.cols) == (rows, cols)
                && moves_by(plane.down, rows, cols)
                && moves_by(plane.across, cols, 1)
        };
        let planes = [0, 1].map(|k| {
            Patch::new(F::Loops::splat(0), [k, k + 2].map(unit::<F::Loops>), [dims[k], dims[k + 2]])
        });
        if is_whole(*plane) {
            self.form.table_factors(planes, factors)
        } else if is_whole(plane.transposed()) {
            self.form.table_factors(planes.map(Patch::transposed), factors)
        } else {
            None
        }
    }

    #[inline]
    unsafe fn prepare(&mut self, region: &Region<L>, stores: &mut Stores) {
        let (least, greatest) = self.position.range(region);
        let mut inner = Region::<F::Loops> {
            first: self.digits(least),
            last: self.digits(greatest),
            spacing: F::Loops::splat(1),
            reads: region.reads,
        };
        let differing = (0..F::Loops::N).find(|&axis| inner.first[axis] != inner.last[axis]);
        for axis in differing.map_or(0..0, |axis| axis + 1..F::Loops::N) {
            (inner.first[axis], inner.last[axis]) = (0, self.dims[axis] as isize - 1);
        }
        // SAFETY: the digits of a position lie inside the extents (E1).
        unsafe { self.form.prepare(&inner, stores) };
        self.merge_axes();
    }

    /// A dense destination can simply take the operand's shape.
    #[inline]
    unsafe fn deliver(
        &mut self,
        region: &Region<L>,
        out: *mut F::Elem,
        stores: &mut Stores,
    ) -> bool {
        let (all, dense) = (Region::whole(self.dims.as_ref()), Store::new(out, *region).offset);
        let same = self.position.at(region.first) == 0
            && region.once().reads == all.reads
            && (0..L::N).all(|k| {
                self.position.slopes[k] == dense.slopes[k] || region.first[k] == region.last[k]
            });
        if same {
            // SAFETY: the operand has exactly the region's elements, in the same order (E1, E2).
            unsafe { stage(&mut self.form, &all, out, stores) };
        }
        same
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<L>) -> F::Elem {
        // SAFETY: the digits of a position lie inside the extents (E1).
        unsafe { self.form.at::<TINY>(self.digits(self.position.at(point))) }
    }
}

impl<A: Run, B: Run<Elem = A::Elem, Loops = A::Loops>> Select<A, B> {
    #[inline(always)]
    fn is_below(&self, point: Point<A::Loops>) -> bool {
        point[self.axis] < self.bound
    }

    #[inline]
    fn leading(&self, patch: &Patch<A::Loops>) -> Patch<A::Loops> {
        const FAR: isize = isize::MAX / 2;
        let (first, last) =
            if self.is_below(patch.origin) { (-FAR, self.bound - 1) } else { (self.bound, FAR) };
        patch.confined(self.axis, first, last)
    }
}

impl<A: Run, B: Run<Elem = A::Elem, Loops = A::Loops>> Run for Select<A, B> {
    tile_is_block!();

    #[inline]
    unsafe fn prepare(&mut self, region: &Region<A::Loops>, stores: &mut Stores) {
        let (axis, bound) = (self.axis, self.bound);
        let (first, last) = (region.first[axis], region.last[axis]);
        // SAFETY: each arm is given its own side of the bound (E1).
        unsafe {
            if first < bound {
                self.below.prepare(&region.with(axis, (first, last.min(bound - 1))), stores);
            }
            if last >= bound {
                self.above.prepare(&region.with(axis, (first.max(bound), last)), stores);
            }
        }
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<A::Loops>) -> A::Elem {
        // SAFETY: passed on from the caller.
        unsafe {
            if self.is_below(point) {
                self.below.at::<TINY>(point)
            } else {
                self.above.at::<TINY>(point)
            }
        }
    }

    /// Pieces end at the bound, so that an arm that is stored is not copied.
    #[inline]
    fn fit(&self, patch: &Patch<A::Loops>) -> Fit {
        let piece = self.leading(patch);
        let arm = if self.is_below(patch.origin) {
            self.below.fit(&piece)
        } else {
            self.above.fit(&piece)
        };
        let piece = piece.sized(arm.rows, arm.cols);
        block_fit(&piece, self.stored(&piece))
    }

    #[inline]
    fn stored(&self, patch: &Patch<A::Loops>) -> Option<Strided<A::Elem>> {
        match self.is_below(patch.origin) {
            _ if !self.leading(patch).is_as_large_as(patch) => None,
            true => self.below.stored(patch),
            false => self.above.stored(patch),
        }
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<A::Loops>, out: Block<A::Elem>) {
        // SAFETY: each piece lies on one side of the bound (E1).
        fill_pieces(
            patch,
            out,
            |part| self.leading(part),
            |piece, out| unsafe {
                if self.is_below(piece.origin) {
                    self.below.fill(piece, out)
                } else {
                    self.above.fill(piece, out)
                }
            },
        );
    }
}
