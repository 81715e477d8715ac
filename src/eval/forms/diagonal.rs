//! The identity matrix, which is one value with another written over it here and there.

use crate::{
    element::Element,
    eval::{
        block::Block,
        patch::Patch,
        run::{Run, splat, tile_is_block},
        scratch::Stores,
    },
    form::{Diagonal, Point, Region},
    shape::Rank,
};

impl<T: Element, L: Rank> Run for Diagonal<T, L> {
    tile_is_block!(computed);

    #[inline(always)]
    unsafe fn prepare(&mut self, _: &Region<L>, _: &mut Stores) {}

    #[inline(always)]
    unsafe fn at<const TINY: bool>(&self, point: Point<L>) -> T {
        if self.row.at(point) == self.col.at(point) { self.on } else { self.off }
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<L>, out: Block<T>) {
        let closing = |step| self.col.along(step).wrapping_sub(self.row.along(step));
        let (down, across) = (closing(patch.down), closing(patch.across));
        let first = self.row.at(patch.origin) - self.col.at(patch.origin);
        // SAFETY: passed on from the caller; each column is tested (E2, E3).
        unsafe {
            splat(self.off, out, patch.rows, patch.cols);
            for row in 0..patch.rows {
                // The indices meet in the columns where `across * col` makes up this gap.
                let gap = first - down.wrapping_mul(row as isize);
                let col = match across {
                    0 if gap == 0 => {
                        splat(self.on, out.from(row, 0), 1, patch.cols);
                        continue;
                    }
                    1 => gap as usize,
                    _ if gap.checked_rem(across) == Some(0) => (gap / across) as usize,
                    _ => continue,
                };
                if col < patch.cols {
                    out.row(row).add(col).write(self.on);
                }
            }
        }
    }
}
