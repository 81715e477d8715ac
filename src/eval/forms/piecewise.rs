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
    form::{
        Extension, Form, Piece, Point, Region, Select, Store, Unravel, Wrap, coordinate, unit,
        with_coordinate,
    },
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
    // Pieces that span a few rows follow one another, and need no plan.
    let fill_across = |mut rest: Rect| {
        while rest.cols > 0 {
            let piece = leading(&patch.part(rest));
            if piece.rows < rest.rows && piece.cols < rest.cols {
                break;
            }
            fill(&piece, out.from(rest.row, rest.col));
            rest = match piece.rows < rest.rows {
                true => Rect { row: rest.row + piece.rows, rows: rest.rows - piece.rows, ..rest },
                false => Rect { col: rest.col + piece.cols, cols: rest.cols - piece.cols, ..rest },
            };
        }
        rest
    };
    let mut rest = Rect { row: 0, col: 0, rows: patch.rows, cols: patch.cols };
    if patch.rows <= 4 || patch.rows * patch.cols <= 4096 {
        rest = fill_across(rest);
    }
    if rest.cols > 0 {
        let within =
            |rect: Rect| Rect { row: rest.row + rect.row, col: rest.col + rect.col, ..rect };
        cover(
            [rest.rows, rest.cols],
            Cutting::SEAMS,
            &|rect| Fit::all(&leading(&patch.part(within(rect))), Need::NONE),
            &mut |rect, _| _ = fill_across(within(rect)),
        );
    }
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
    #[cfg_attr(optimised, inline(always))]
    fn continued(&self, patch: &Patch<F::Loops>) -> Patch<F::Loops> {
        let (axis, piece) = (self.axis, self.piece(patch.origin));
        let sloped = |step: Point<F::Loops>| {
            F::Loops::each(|k| if k == axis { step[k].wrapping_mul(piece.slope) } else { step[k] })
        };
        let origin = with_coordinate::<F::Loops>(patch.origin, axis, piece.value);
        Patch { origin, down: sloped(patch.down), across: sloped(patch.across), ..*patch }
    }

    #[inline(always)]
    fn piece(&self, point: Point<F::Loops>) -> Piece {
        Rule::piece(coordinate::<F::Loops>(point, self.axis), self.extent)
    }

    #[cfg_attr(optimised, inline(always))]
    fn leading(&self, patch: &Patch<F::Loops>) -> Patch<F::Loops> {
        let piece = self.piece(patch.origin);
        self.continued(&patch.confined(self.axis, piece.first, piece.last))
    }
}

impl<Rule: Extension, F: Run> Run for Wrap<Rule, F> {
    type Tile = F::Tile;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, region: &Region<F::Loops>, stores: &mut Stores) {
        let (axis, piece) = (self.axis, self.piece(region.first));
        let [first, last] =
            [region.first, region.last].map(|end| coordinate::<F::Loops>(end, axis));
        let (least, greatest, spacing) = if last <= piece.last {
            let far = piece.value + piece.slope * (last - first);
            (piece.value.min(far), piece.value.max(far), region.spacing)
        } else {
            (0, self.extent - 1, with_coordinate::<F::Loops>(region.spacing, axis, 1))
        };
        let inner = Region { spacing, reads: region.reads, ..region.with(axis, (least, greatest)) };
        // SAFETY: the rule lands inside the extent (E1).
        unsafe { self.form.prepare(&inner, stores) }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn at<const TINY: bool>(&self, point: Point<F::Loops>) -> F::Elem {
        let wrapped = with_coordinate::<F::Loops>(point, self.axis, self.piece(point).value);
        // SAFETY: the rule lands inside the extent (E1).
        unsafe { self.form.at::<TINY>(wrapped) }
    }

    #[cfg_attr(optimised, inline(always))]
    fn fit(&self, patch: &Patch<F::Loops>) -> Fit {
        self.form.fit(&self.leading(patch))
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn tile(&self, patch: &Patch<F::Loops>, scratch: &mut Scratch) -> F::Tile {
        // SAFETY: a patch that fits is one piece (E1).
        unsafe { self.form.tile(&self.continued(patch), scratch) }
    }

    #[inline]
    fn stored(&self, patch: &Patch<F::Loops>) -> Option<Strided<F::Elem>> {
        let piece = self.leading(patch);
        if piece.is_as_large_as(patch) { self.form.stored(&piece) } else { None }
    }

    #[inline]
    unsafe fn fill(&self, patch: &Patch<F::Loops>, out: Block<F::Elem>) {
        // SAFETY: passed on from the caller.
        let fill = |piece: &_, out| unsafe { self.form.fill(piece, out) };
        let period = self.period(patch).unwrap_or(patch.cols);
        fill_pieces(&patch.sized(patch.rows, period), out, |part| self.leading(part), fill);
        if period < patch.cols {
            // SAFETY: the first period of each row has just been filled (E2).
            (0..patch.rows).for_each(|row| unsafe { repeat(out.row(row), period, patch.cols) });
        }
    }
}

impl<L: Rank, F: Run> Unravel<L, F> {
    /// A piece that is shorter takes longer to set up than to copy.
    const LONG: usize = 256;

    /// The operand's patch, were no digit to carry.
    #[cfg_attr(optimised, inline(always))]
    fn continued(&self, patch: &Patch<L>) -> Patch<F::Loops> {
        let steps = patch.converted::<F::Loops>(|step| self.digits(self.position.along(step)));
        Patch { origin: self.digits(self.position.at(patch.origin)), ..steps }
    }

    #[cfg_attr(optimised, inline(always))]
    fn confined(&self, mut piece: Patch<F::Loops>) -> Patch<F::Loops> {
        for axis in 0..F::Loops::N {
            piece = piece.confined(axis, 0, self.radices[axis] - 1);
        }
        piece
    }

    #[inline]
    fn leading(&self, patch: &Patch<L>) -> Patch<F::Loops> {
        self.confined(self.continued(patch))
    }

    /// Fills `len` successive positions from `first`, many of the operand's rows at a time.
    unsafe fn fill_run(&self, first: isize, len: usize, out: *mut F::Elem) {
        let row = self.radices.as_ref().iter().rfind(|&&radix| radix > 1).map_or(1, |&radix| radix);
        let (steps, mut done) = ([self.digits(row), self.digits(1)], 0);
        while done < len {
            let (origin, rest) = (self.digits(first + done as isize), len - done);
            let mut piece = self.confined(Patch::new(origin, steps, [1, rest]));
            if piece.cols == row as usize {
                piece = self.confined(piece.sized(rest / piece.cols, piece.cols));
            }
            // SAFETY: passed on from the caller.
            unsafe { self.form.fill(&piece, Block::dense(out.add(done), piece.cols)) };
            done += piece.rows * piece.cols;
        }
    }
}

impl<L: Rank, F: Run> Run for Unravel<L, F> {
    tile_is_block!();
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

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, region: &Region<L>, stores: &mut Stores) {
        if const { F::STORED && !F::STAGES } {
            return self.merge_axes();
        }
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
    #[inline(always)]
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

    #[cfg_attr(optimised, inline(always))]
    unsafe fn at<const TINY: bool>(&self, point: Point<L>) -> F::Elem {
        // SAFETY: the digits of a position lie inside the extents (E1).
        unsafe { self.form.at::<TINY>(self.digits(self.position.at(point))) }
    }

    /// Pieces end where a digit carries only if that saves copying a long one.
    #[inline]
    fn fit(&self, patch: &Patch<L>) -> Fit {
        let piece = self.leading(patch);
        let fit = block_fit(&piece, self.form.stored(&piece));
        let is_long = piece.is_as_large_as(patch) || piece.rows * piece.cols >= Self::LONG;
        if is_long && fit.is_direct(&piece) { fit } else { block_fit::<F::Elem, _>(patch, None) }
    }

    #[inline]
    fn stored(&self, patch: &Patch<L>) -> Option<Strided<F::Elem>> {
        let piece = self.leading(patch);
        if piece.is_as_large_as(patch) { self.form.stored(&piece) } else { None }
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<L>, out: Block<F::Elem>) {
        let is_run = self.position.along(patch.across) == 1;
        // SAFETY: passed on from the caller.
        unsafe {
            if is_run && self.leading(patch).cols < patch.cols {
                for row in 0..patch.rows {
                    self.fill_run(self.position.at(patch.at(row, 0)), patch.cols, out.row(row));
                }
            } else {
                fill_pieces(
                    patch,
                    out,
                    |part| self.leading(part),
                    |piece, out| self.form.fill(piece, out),
                );
            }
        }
    }
}

impl<A: Run, B: Run<Elem = A::Elem, Loops = A::Loops>> Select<A, B> {
    #[inline(always)]
    fn is_below(&self, point: Point<A::Loops>) -> bool {
        coordinate::<A::Loops>(point, self.axis) < self.bound
    }

    #[cfg_attr(optimised, inline(always))]
    fn leading(&self, patch: &Patch<A::Loops>) -> Patch<A::Loops> {
        const FAR: isize = isize::MAX / 2;
        let (first, last) =
            if self.is_below(patch.origin) { (-FAR, self.bound - 1) } else { (self.bound, FAR) };
        patch.confined(self.axis, first, last)
    }
}

impl<A: Run, B: Run<Elem = A::Elem, Loops = A::Loops>> Run for Select<A, B> {
    tile_is_block!();

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, region: &Region<A::Loops>, stores: &mut Stores) {
        let (axis, bound) = (self.axis, self.bound);
        let [first, last] =
            [region.first, region.last].map(|end| coordinate::<A::Loops>(end, axis));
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

    #[cfg_attr(optimised, inline(always))]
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
