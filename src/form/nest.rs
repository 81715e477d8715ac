//! Ordering and merging loops.

use super::{Point, Probe, unit};
use crate::shape::Rank;

/// The most elements for which plain loops can be best.
pub const TINY: usize = 16;

/// Whether `size` elements of `work` operations each are done sooner by plain scalar loops than a
/// vector loop could be set up.
#[inline(always)]
pub const fn is_tiny(size: usize, work: usize) -> bool {
    size <= TINY && size.saturating_mul(work) <= 192
}

/// Whether plain loops are still done sooner than operands could be staged, or a loop cut up.
#[inline(always)]
pub const fn is_small(size: usize, work: usize) -> bool {
    size.saturating_add(size.saturating_mul(work)) <= 320
}

/// The longest row that is not worth a loop of its own.
const SHORT_ROW: usize = 4;

/// Whether vectors do better down these rows than along them.
#[inline(always)]
pub const fn are_short_rows(rows: usize, cols: usize) -> bool {
    cols <= SHORT_ROW && rows >= 64
}

/// Calls `visit` at each point of the box of `dims` from `origin`, in row-major order. The loops
/// before `first` stand still. These are plain loops, which the compiler unrolls for constants.
#[inline(always)]
pub fn for_points<L: Rank>(
    origin: Point<L>,
    first: usize,
    dims: &[usize],
    mut visit: impl FnMut(Point<L>),
) {
    let extent = |back: usize| if L::N >= first + back { dims[L::N - back] as isize } else { 1 };
    let mut corner = origin;
    'planes: loop {
        for row in 0..extent(2) {
            for col in 0..extent(1) {
                visit(L::each(|k| match L::N - k {
                    1 => corner[k] + col,
                    2 => corner[k] + row,
                    _ => corner[k],
                }));
            }
        }
        for axis in (first..L::N.saturating_sub(2)).rev() {
            corner[axis] += 1;
            if corner[axis] - origin[axis] < dims[axis] as isize {
                continue 'planes;
            }
            corner[axis] = origin[axis];
        }
        return;
    }
}

/// One loop: `len` steps along `axis`, each moving the destination by `stride`. After merging, the
/// steps run on past the end of `axis`, which the form has said that it cannot tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loop {
    pub axis: usize,
    pub len: usize,
    pub stride: isize,
}

impl Loop {
    /// What stands in for a missing loop.
    const ONCE: Self = Self { axis: usize::MAX, len: 1, stride: 1 };
}

/// Loops, outermost first, that start at `origin` and at `offset` in the destination.
#[derive(Clone, Copy)]
pub struct Nest<L: Rank> {
    loops: L::Each<Loop>,
    depth: usize,
    pub origin: Point<L>,
    pub offset: isize,
}

type Prober<'a, L> = &'a dyn Fn(Point<L>) -> Probe;

impl<L: Rank> Nest<L> {
    /// Row-major loops over `dims`, leaving out extents of 1.
    #[inline]
    fn new(origin: Point<L>, dims: &[usize], stride: impl Fn(usize) -> isize) -> Self {
        let mut nest = Self { loops: L::splat(Loop::ONCE), depth: 0, origin, offset: 0 };
        for (axis, &len) in dims.iter().enumerate().filter(|&(_, &len)| len != 1) {
            nest.loops[nest.depth] = Loop { axis, len, stride: stride(axis) };
            nest.depth += 1;
        }
        nest
    }

    /// The loops that write a destination with these strides, in its own order.
    pub fn writing(
        origin: Point<L>,
        dims: &[usize],
        strides: &[isize],
        probe: Prober<'_, L>,
    ) -> Self {
        let mut nest = Self::new(origin, dims, |axis| strides[axis]);
        nest.sort_by(|this| this.stride.unsigned_abs());
        nest.merge(probe);
        nest.choose_rows(probe);
        nest
    }

    /// The loops of a reduction: in memory order if `any_order`, else as written.
    pub fn reading(
        origin: Point<L>,
        dims: &[usize],
        any_order: bool,
        probe: Prober<'_, L>,
    ) -> Self {
        let mut nest = Self::new(origin, dims, |_| 0);
        if any_order {
            nest.sort_by(|this| probe(unit::<L>(this.axis)).distance);
        }
        nest.merge(probe);
        if any_order {
            nest.choose_rows(probe);
            if are_short_rows(nest.down().len, nest.across().len) {
                nest.make_innermost(nest.depth - 2);
            }
        }
        nest
    }

    /// For many small planes, runs the vectors across the planes: gathering their elements costs
    /// less than setting each one up.
    pub fn across_batch(mut self) -> Self {
        let plane = self.down().len.saturating_mul(self.across().len);
        let batch =
            self.loops().iter().take(self.depth.saturating_sub(2)).rposition(|this| this.len >= 64);
        if let Some(place) = batch.filter(|_| plane <= 32) {
            self.make_innermost(place);
        }
        self
    }

    /// For many short rows that lie close together, runs the vectors down them: dealing their
    /// elements out and weaving them back costs less than starting each row.
    pub fn down_short_rows(mut self, probe: Prober<'_, L>) -> Self {
        let (down, across) = (self.down(), self.across());
        if are_short_rows(down.len, across.len)
            && [down.stride, across.stride] == [across.len as isize, 1]
        {
            let step = probe(unit::<L>(down.axis));
            let loads = step.near + step.far;
            if step.distance <= SHORT_ROW * loads as usize && step.backward == -(loads as i32) {
                self.make_innermost(self.depth - 2);
            }
        }
        self
    }

    fn make_innermost(&mut self, place: usize) {
        self.loops.as_mut()[place..self.depth].rotate_left(1);
    }

    /// A stable sort, largest first.
    #[inline]
    fn sort_by(&mut self, key: impl Fn(Loop) -> usize) {
        for next in 1..self.depth {
            let (this, mut place) = (key(self.loops[next]), next);
            while place > 0 && key(self.loops[place - 1]) < this {
                self.loops.as_mut().swap(place - 1, place);
                place -= 1;
            }
        }
    }

    fn merge(&mut self, probe: Prober<'_, L>) {
        let depth = core::mem::take(&mut self.depth);
        for next in 0..depth {
            let mut inner = self.loops[next];
            if let Some(&outer) = self.loops().last()
                && outer.stride == inner.stride.wrapping_mul(inner.len as isize)
                && !probe(Self::carry(outer.axis, inner.axis, inner.len)).moves
            {
                inner.len *= outer.len;
                self.depth -= 1;
            }
            self.loops[self.depth] = inner;
            self.depth += 1;
        }
    }

    /// The step from running off the end of an `inner` axis to the start of its next round.
    #[inline(always)]
    pub fn carry(outer: usize, inner: usize, inner_len: usize) -> Point<L> {
        L::each(|k| isize::from(k == outer) - if k == inner { inner_len as isize } else { 0 })
    }

    /// Puts next to the innermost loop the one that makes the best tiles with it.
    fn choose_rows(&mut self, probe: Prober<'_, L>) {
        if self.depth < 3 {
            return;
        }
        /// A plane of this many elements takes longer to run than to set up.
        const WORTH_STARTING: usize = 512;
        let (across, rows) = (probe(unit::<L>(self.across().axis)), self.down().len.max(1));
        let is_small = rows.saturating_mul(self.across().len) < WORTH_STARTING;
        let merit = |&place: &usize| {
            let down = probe(unit::<L>(self.loops[place].axis));
            let product = down.is_product_with(across) && down.sides & across.sides == 0;
            let transposed = if down.is_transposed_from(across) { down.near } else { 0 };
            (product, transposed, if is_small { self.loops[place].len / (2 * rows) } else { 0 })
        };
        if let Some(best) = (0..self.depth - 1).max_by_key(merit) {
            self.loops.as_mut()[best..self.depth - 1].rotate_left(1);
        }
    }

    #[inline(always)]
    pub fn loops(&self) -> &[Loop] {
        &self.loops.as_ref()[..self.depth]
    }

    /// The innermost loop.
    #[inline(always)]
    pub fn across(&self) -> Loop {
        self.loops().last().copied().unwrap_or(Loop::ONCE)
    }

    /// The loop around the innermost.
    #[inline(always)]
    pub fn down(&self) -> Loop {
        self.loops().get(self.depth.wrapping_sub(2)).copied().unwrap_or(Loop::ONCE)
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.loops().iter().map(|this| this.len).product()
    }

    /// Cuts the loop at `place` before step `at`.
    #[inline]
    pub fn split(&self, place: usize, at: usize) -> (Self, Self) {
        let (mut front, mut back) = (*self, *self);
        let Loop { axis, len, stride } = self.loops[place];
        front.loops[place].len = at;
        back.loops[place].len = len - at;
        back.origin[axis] += at as isize;
        back.offset += at as isize * stride;
        (front, back)
    }

    /// Calls `visit(origin, offset)` for every step of all loops but the `inner` innermost.
    #[inline]
    pub fn for_each(&self, inner: usize, visit: &mut dyn FnMut(Point<L>, isize)) {
        let outer = &self.loops()[..self.depth.saturating_sub(inner)];
        // A point is made ready a visit ahead. Copied straight after a part of it was written, it
        // would wait for every store of the last visit to reach the cache.
        let (mut next, mut offset, mut steps) = (self.origin, self.offset, L::splat(0));
        loop {
            let (point, here, mut is_last) = (next, offset, true);
            for (place, this) in outer.iter().enumerate().rev() {
                is_last = steps[place] + 1 >= this.len as isize;
                let forward = if is_last { -steps[place] } else { 1 };
                steps[place] += forward;
                next[this.axis] += forward;
                offset += forward * this.stride;
                if !is_last {
                    break;
                }
            }
            visit(point, here);
            if is_last {
                return;
            }
        }
    }
}
