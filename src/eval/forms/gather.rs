//! Reading at positions that come from data.

use crate::{
    eval::{
        block::Block,
        cover::{Cutting, chunks},
        patch::Patch,
        run::{Run, block, tile_is_block},
        scratch::{Need, Stores},
    },
    form::{Gather, Point, Region, unit},
    shape::Rank,
};

/// The positions were checked when the expression was made, but a closure may give others now.
#[inline(always)]
fn checked(position: usize, extent: usize) -> usize {
    assert!(position < extent, "gather: a position changed after it was checked");
    position
}

impl<F: Run, Positions: Run<Elem = usize>> Gather<F, Positions> {
    #[inline(always)]
    fn placed(&self, point: Point<F::Loops>, position: usize) -> Point<F::Loops> {
        F::Loops::each(|k| {
            if k == self.axis { checked(position, self.extent) as isize } else { point[k] }
        })
    }
}

impl<F: Run, Positions: Run<Elem = usize>> Run for Gather<F, Positions> {
    tile_is_block!(computed);

    #[inline]
    unsafe fn prepare(&mut self, region: &Region<Self::Loops>, stores: &mut Stores) {
        let inner = self.map.image(region).with(self.axis, (0, self.extent as isize - 1));
        // SAFETY: a position was read, so the axis is not empty (E1).
        unsafe {
            self.form.prepare(&Region { reads: region.reads, ..inner }, stores);
            self.positions.prepare(region, stores);
        }
    }

    #[inline]
    unsafe fn at<const TINY: bool>(&self, point: Point<Self::Loops>) -> F::Elem {
        // SAFETY: the position is checked (E1).
        unsafe {
            self.form.at::<TINY>(self.placed(self.map.at(point), self.positions.at::<TINY>(point)))
        }
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<Self::Loops>, out: Block<F::Elem>) {
        let whole_rows = patch.cols >= 8 && !self.positions.probe(patch.across).moves;
        let size = [patch.rows, if whole_rows { 1 } else { patch.cols }];
        // SAFETY: each position is checked (E1); the rest is passed on from the caller.
        chunks(size, Cutting::WIDE, Need::block::<usize>(), &mut |rect, mut scratch| unsafe {
            let (part, out) = (patch.part(rect), out.from(rect.row, rect.col));
            let (positions, inner) =
                (block(&self.positions, &part, &mut scratch), part.mapped(&self.map));
            let along_axis = unit::<F::Loops>(self.axis);
            for row in 0..rect.rows {
                let (positions, out, origin) =
                    (positions.row(row), out.from(row, 0), inner.at(row, 0));
                let choices =
                    Patch::new(origin, [along_axis, inner.across], [self.extent, rect.cols]);
                if whole_rows {
                    self.form.fill(
                        &Patch::row(self.placed(origin, *positions), inner.across, patch.cols),
                        out,
                    );
                } else if let Some(choices) = self.form.stored(&choices) {
                    let extent = self.extent;
                    for col in 0..rect.cols {
                        out.first
                            .add(col)
                            .write(*choices.at(checked(*positions.add(col), extent), col));
                    }
                } else {
                    for col in 0..rect.cols {
                        out.first.add(col).write(
                            self.form
                                .at::<false>(self.placed(inner.at(row, col), *positions.add(col))),
                        );
                    }
                }
            }
        });
    }
}
