//! Reading at positions that come from data.

use crate::{
    eval::{
        block::{Block, Strided},
        cover::{Cutting, chunks},
        patch::Patch,
        run::{Run, block, tile_is_block},
        scratch::{Need, Stores},
    },
    form::{Gather, Point, Region, unit},
};

/// The positions were checked when the expression was made, but a closure may give others now.
#[inline(always)]
fn checked(position: usize, extent: usize) -> usize {
    assert!(position < extent, "gather: a position changed after it was checked");
    position
}

impl<F: Run, Positions: Run<Elem = usize>, const K: usize> Gather<F, Positions, K> {
    #[inline(always)]
    fn placed(
        &self,
        mut point: Point<F::Loops>,
        position: impl Fn(usize) -> usize,
    ) -> Point<F::Loops> {
        for k in 0..K {
            point[self.axis + k] = checked(position(k), self.extents[k]) as isize;
        }
        point
    }

    /// Where `part` of the operand lies when each position is 0, and the stride of each position.
    #[inline(always)]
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

    #[inline]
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

    #[inline]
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
        let need = (0..K).fold(Need::NONE, |need, _| need.and(Need::block::<usize>()));
        // SAFETY: each position is checked (E1); the rest is passed on from the caller.
        chunks(size, Cutting::WIDE, need, &mut |rect, mut scratch| unsafe {
            let (part, out, extents) =
                (patch.part(rect), out.from(rect.row, rect.col), self.extents);
            let positions =
                self.positions.each_ref().map(|positions| block(positions, &part, &mut scratch));
            let cols = if whole_rows { patch.cols } else { rect.cols };
            let inner = part.sized(rect.rows, cols).mapped(&self.map);
            let memory = self.in_memory(&inner);
            for row in 0..rect.rows {
                let (positions, out) =
                    (positions.map(|positions| positions.row(row)), out.from(row, 0));
                let point = |col| self.placed(inner.at(row, col), |k| *positions[k].add(col));
                let of_all = memory.map(|(elements, strides)| (elements.from(row, 0), strides));
                let of_row = || self.in_memory(&Patch::row(inner.at(row, 0), inner.across, cols));
                let Some((elements, strides)) = of_all.or_else(of_row) else {
                    if whole_rows && cols >= 8 {
                        self.form.fill(&Patch::row(point(0), inner.across, cols), out);
                    } else {
                        let first = whole_rows
                            .then(|| Patch::<F::Loops>::row(point(0), inner.across, cols));
                        for col in 0..cols {
                            let point = first.map_or_else(|| point(col), |first| first.at(0, col));
                            out.first.add(col).write(self.form.at::<false>(point));
                        }
                    }
                    continue;
                };
                let source = |col: usize| {
                    let offset = |k: usize| {
                        checked(*positions[k].add(col), extents[k]) as isize * strides[k]
                    };
                    elements.at(0, col).offset((0..K).map(offset).sum())
                };
                if !whole_rows {
                    (0..cols).for_each(|col| out.first.add(col).write(*source(col)));
                } else if elements.col_stride == 1 && cols >= 8 {
                    out.first.copy_from_nonoverlapping(source(0), cols);
                } else {
                    let line = Strided { first: source(0), ..elements };
                    (0..cols).for_each(|col| out.first.add(col).write(*line.at(0, col)));
                }
            }
        });
    }
}
