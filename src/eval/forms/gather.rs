//! Reading at positions that come from data.

use core::{mem::MaybeUninit, slice};

use crate::{
    element::simd::vectorized,
    eval::{
        block::{Block, Strided},
        cover::{Cutting, chunks},
        hint::{keep_order, store_four},
        patch::Patch,
        pieces::{by_fours, pieces},
        run::{Run, block, tile_is_block},
        scratch::{Need, Stores},
    },
    form::{Gather, Point, Region, unit},
    shape::Rank,
};

impl<F: Run, Positions: Run<Elem = usize>, const K: usize> Gather<F, Positions, K> {
    /// The positions were checked when the expression was made. Unless they are borrowed from an
    /// array, a closure may give others now.
    #[inline(always)]
    fn check(position: usize, extent: usize) {
        if const { !Positions::STORED || Positions::STAGES } {
            assert!(position < extent, "gather: a position changed after it was checked");
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn placed(
        &self,
        mut point: Point<F::Loops>,
        position: impl Fn(usize) -> usize,
    ) -> Point<F::Loops> {
        for k in 0..K {
            let position = position(k);
            Self::check(position, self.extents[k]);
            point =
                F::Loops::each(
                    |axis| if axis == self.axis + k { position as isize } else { point[axis] },
                );
        }
        point
    }

    /// Where `part` of the operand lies when each position is 0, and the stride of each position.
    #[cfg_attr(optimised, inline(always))]
    fn in_memory(&self, part: &Patch<F::Loops>) -> Option<(Strided<F::Elem>, [isize; K])> {
        // A piecewise operand may be stored along each axis, and yet not along all at once.
        if !F::STORED && (K > 1 || part.rows > 1) {
            return None;
        }
        let mut strides = [0; K];
        for (k, stride) in strides.iter_mut().enumerate() {
            let down = unit::<F::Loops>(self.axis + k);
            *stride = self.form.stored(&Patch { down, rows: self.extents[k], ..*part })?.row_stride;
        }
        Some((self.form.stored(part)?, strides))
    }
}

impl<F: Run, Positions: Run<Elem = usize>, const K: usize> Run for Gather<F, Positions, K> {
    tile_is_block!(computed);

    #[cfg_attr(optimised, inline(always))]
    unsafe fn prepare(&mut self, region: &Region<Self::Loops>, stores: &mut Stores) {
        let mut inner = self.map.image(region);
        // SAFETY: a position was read, so its axis is not empty (E1).
        unsafe {
            for (k, positions) in self.positions.iter_mut().enumerate() {
                inner = inner.with(self.axis + k, (0, self.extents[k] as isize - 1));
                positions.prepare(region, stores);
            }
            self.form.prepare(&Region { reads: region.reads, ..inner }, stores);
        }
    }

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<Self::Loops>) -> F::Elem {
        // SAFETY: the positions are checked (E1).
        unsafe {
            self.form.at::<TINY>(
                self.placed(self.map.at(point), |k| self.positions[k].at::<TINY>(point)),
            )
        }
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<Self::Loops>, out: Block<F::Elem>) {
        let whole_rows =
            self.positions.iter().all(|positions| !positions.probe(patch.across).moves);
        let size = [patch.rows, if whole_rows { 1 } else { patch.cols }];
        let need = self.positions.iter().fold(Need::NONE, |need, positions| {
            let lies_ready = Positions::STORED
                && positions.stored(patch).is_some_and(|stored| stored.block(size[1]).is_some());
            if lies_ready { need } else { need.and(Need::block::<usize>()) }
        });
        // SAFETY: each position is checked (E1); the rest is passed on from the caller.
        chunks(size, Cutting::WIDE, need, &mut |rect, mut scratch| unsafe {
            let (part, out, extents) =
                (patch.part(rect), out.from(rect.row, rect.col), self.extents);
            let positions =
                self.positions.each_ref().map(|positions| block(positions, &part, &mut scratch));
            for (positions, extent) in positions.iter().zip(extents) {
                let rows =
                    (0..rect.rows).map(|row| slice::from_raw_parts(positions.row(row), rect.cols));
                let distinct = if positions.row_stride == 0 { 1 } else { rect.rows };
                // The top bit says that a position is too large, or has that bit itself.
                let beyond = |&position: &usize| position | (extent - 1).wrapping_sub(position);
                let bits =
                    rows.take(distinct).flatten().fold(0, |bits, position| bits | beyond(position));
                Self::check(bits, 1 << (usize::BITS - 1));
            }
            let cols = if whole_rows { patch.cols } else { rect.cols };
            let inner = part.sized(rect.rows, cols).mapped(&self.map);
            let positions = positions
                .map(|block| Strided { col_stride: (!whole_rows).into(), ..block.strided() });
            if let Some((elements, strides)) = self.in_memory(&inner) {
                return Lookup { elements, strides, positions }.copy(out, rect.rows, cols);
            }
            for row in 0..rect.rows {
                let (positions, out) = (positions.map(|all| all.from(row, 0)), out.from(row, 0));
                let line = Patch::row(inner.at(row, 0), inner.across, cols);
                let point = |col| self.placed(line.at(0, col), |k| *positions[k].at(0, col));
                if let Some((elements, strides)) = self.in_memory(&line) {
                    Lookup { elements, strides, positions }.copy(out, 1, cols);
                } else if whole_rows && cols >= 8 {
                    self.form.fill(&Patch { origin: point(0), ..line }, out);
                } else {
                    (0..cols).for_each(|col| {
                        out.first.add(col).write(self.form.at::<false>(point(col)))
                    });
                }
            }
        });
    }
}

/// Elements in memory: each lies where `elements` says, moved on by its positions, which have
/// been checked.
#[derive(Clone, Copy)]
struct Lookup<T, const K: usize> {
    elements: Strided<T>,
    strides: [isize; K],
    positions: [Strided<usize>; K],
}

impl<T: Copy, const K: usize> Lookup<T, K> {
    #[inline(always)]
    unsafe fn source(self, row: usize, col: usize) -> *mut T {
        // SAFETY: passed on from the caller.
        let position = |k: usize| unsafe { *self.positions[k].at(row, col) };
        let mut offset = 0;
        for k in 0..K {
            offset += position(k) as isize * self.strides[k];
        }
        self.elements.at(row, col).wrapping_offset(offset)
    }

    #[inline(always)]
    fn has_whole_rows(self) -> bool {
        self.positions.iter().all(|positions| positions.col_stride == 0)
    }

    #[inline(never)]
    unsafe fn copy(self, out: Block<T>, rows: usize, cols: usize) {
        let whole_rows = self.has_whole_rows();
        // SAFETY: each position is checked (E1); the rest is passed on from the caller.
        unsafe {
            if whole_rows && self.elements.col_stride == 1 && cols * size_of::<T>() >= 2048 {
                (0..rows).for_each(|row| {
                    out.row(row).copy_from_nonoverlapping(self.source(row, 0), cols)
                });
            } else if whole_rows && self.elements.col_stride.unsigned_abs() == 1 && cols > 1 {
                vectorized!([move] _simd => match (self.elements.col_stride, cols) {
                    (1, ..4) => self.copy_rows::<1, 2>(out, rows, cols),
                    (1, ..8) => self.copy_rows::<1, 4>(out, rows, cols),
                    (1, ..16) => self.copy_rows::<1, 8>(out, rows, cols),
                    (1, _) => self.copy_rows::<1, 16>(out, rows, cols),
                    (_, ..4) => self.copy_rows::<-1, 2>(out, rows, cols),
                    (_, ..8) => self.copy_rows::<-1, 4>(out, rows, cols),
                    (_, ..16) => self.copy_rows::<-1, 8>(out, rows, cols),
                    _ => self.copy_rows::<-1, 16>(out, rows, cols),
                })
            } else if cols <= 12 && rows > cols {
                // A band of rows stays in the cache from its first column to its last.
                for (row, rows) in pieces(rows, 256) {
                    let turn = |all: Strided<usize>| all.from(row, 0).transposed();
                    let elements = self.elements.from(row, 0).transposed();
                    let turned = Self { elements, positions: self.positions.map(turn), ..self };
                    turned.copy_each(out.from(row, 0).strided().transposed(), cols, rows);
                }
            } else if self.elements.col_stride == 0 && !whole_rows && self.strides[K - 1] == 1 {
                // The usual case, with its strides as constants.
                let mut plain = Self {
                    positions: self.positions.map(|all| Strided { col_stride: 1, ..all }),
                    ..self
                };
                (plain.elements.col_stride, plain.strides[K - 1]) = (0, 1);
                plain.copy_each(out.strided(), rows, cols);
            } else {
                self.copy_each(out.strided(), rows, cols);
            }
        }
    }

    /// Copies whole rows whose stride is `STEP`, in groups of which the last may overlap.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn copy_rows<const STEP: isize, const LANES: usize>(
        self,
        out: Block<T>,
        rows: usize,
        cols: usize,
    ) {
        for row in 0..rows {
            // SAFETY: passed on from the caller; a row is at least one group.
            unsafe {
                let (from, to, mut col) = (self.source(row, 0), out.row(row), 0);
                let copy_group = |col: usize| {
                    let lowest = if STEP > 0 { from.add(col) } else { from.sub(col + LANES - 1) };
                    let group = lowest.cast::<[T; LANES]>().read();
                    for lane in 0..LANES {
                        to.add(col + lane)
                            .write(group[if STEP > 0 { lane } else { LANES - 1 - lane }]);
                    }
                };
                while LANES == 16 && col + 2 * LANES < cols {
                    copy_group(col);
                    col += LANES;
                    keep_order();
                }
                copy_group(col);
                copy_group(cols - LANES);
                keep_order();
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn copy_each(self, out: Strided<T>, rows: usize, cols: usize) {
        let whole_rows = self.has_whole_rows();
        for row in 0..rows {
            // SAFETY: passed on from the caller.
            unsafe {
                if whole_rows {
                    let line = Strided { first: self.source(row, 0), ..self.elements };
                    by_fours(cols, |col| out.at(row, col).write(*line.at(0, col)));
                } else if out.col_stride == 1 {
                    let mut col = 0;
                    while cols - col >= 4 {
                        let mut four = [MaybeUninit::uninit(); 4];
                        for (k, element) in four.iter_mut().enumerate() {
                            element.write(*self.source(row, col + k));
                        }
                        store_four(out.at(row, 0).add(col), four);
                        col += 4;
                    }
                    (col..cols).for_each(|col| out.at(row, col).write(*self.source(row, col)));
                } else {
                    by_fours(cols, |col| out.at(row, col).write(*self.source(row, col)));
                }
            }
        }
    }
}
