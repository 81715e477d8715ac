//! Cutting a patch into pieces on which every index is affine and whose blocks fit the cache.

use super::{
    Machine,
    block::Rect,
    copy::transposing_tile,
    hint::UNCACHED_BYTES,
    patch::Patch,
    pool::Line,
    scratch::{Need, STACK_BYTES, Scratch, Stack, Workspace},
};
use crate::{form::Probe, shape::Rank};

/// The leading part of a patch that one vector loop can run, and the scratch space that it takes.
#[derive(Clone, Copy)]
pub struct Fit {
    pub rows: usize,
    pub cols: usize,
    pub need: Need,
}

impl Fit {
    #[inline(always)]
    pub fn all<L: Rank>(patch: &Patch<L>, need: Need) -> Self {
        Self { rows: patch.rows, cols: patch.cols, need }
    }

    /// Whether all of `patch` can be read where it lies.
    #[inline(always)]
    pub fn is_direct<L: Rank>(&self, patch: &Patch<L>) -> bool {
        self.takes_as_it_lies([patch.rows, patch.cols])
    }

    /// The scratch space of all of it.
    #[inline(always)]
    fn bytes(&self) -> usize {
        (self.rows * self.cols)
            .saturating_mul(self.need.per_element)
            .saturating_add(self.need.padding)
    }

    /// Whether it need not be cut, whatever the machine.
    #[inline(always)]
    fn fits_any_cache(&self) -> bool {
        self.bytes() <= STACK_BYTES / 4
    }

    #[inline(always)]
    fn takes_as_it_lies(&self, [rows, cols]: [usize; 2]) -> bool {
        self.rows == rows && self.cols == cols && self.need.per_element == 0
    }
}

/// What pieces are sized to.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    InnerCache,
    /// The same, for tiles of a transposed operand.
    Transposing,
    /// Twice that, for such an operand in main memory.
    TransposingFar,
    OuterCache,
}

/// The shape that pieces should have.
#[derive(Clone, Copy)]
pub struct Cutting {
    /// How many rows a piece has before it is made wider.
    tall: usize,
    scale: Scale,
    /// Whether columns are cut at the same places however many rows there are.
    fixed_columns: bool,
    row_major: bool,
}

impl Cutting {
    /// Pieces as wide as they can be.
    pub const WIDE: Self =
        Self { tall: 1, scale: Scale::InnerCache, fixed_columns: false, row_major: false };
    /// Pieces that visit the elements in row-major order.
    pub const ROW_MAJOR: Self = Self { row_major: true, ..Self::WIDE };
    /// Pieces that end only where they must, and are tall enough to be cut into tiles later.
    pub const SEAMS: Self = Self { tall: 64, ..Self::WIDE };

    /// The best pieces for a form with these probes down and across.
    #[inline]
    pub fn suiting<T>(down: Probe, across: Probe) -> Self {
        if cfg!(feature = "std") && down.is_product_with(across) {
            // Each piece packs its operands afresh, so pieces are as large as the L2 cache allows.
            Self { tall: 256, scale: Scale::OuterCache, ..Self::WIDE }
        } else if down.is_transposed_from(across) {
            Self {
                tall: if cfg!(feature = "std") { transposing_tile(size_of::<T>())[0] } else { 4 },
                scale: Scale::Transposing,
                ..Self::WIDE
            }
        } else {
            Self::WIDE
        }
    }

    /// For sums along rows, whose rounding must not depend on how rows are shared among threads.
    pub fn with_fixed_columns(self) -> Self {
        Self {
            fixed_columns: true,
            tall: if self.scale == Scale::OuterCache { 16 } else { self.tall },
            ..self
        }
    }

    /// The scratch space of a piece. The rest of its cache is for the operands that stream past.
    fn bytes(&self) -> usize {
        match self {
            Self { fixed_columns: true, .. } => STACK_BYTES,
            Self { scale: Scale::TransposingFar, .. } => 2 * STACK_BYTES,
            Self { scale: Scale::OuterCache, .. } => Machine::current().outer_cache / 2,
            _ => STACK_BYTES.min(Machine::current().inner_cache / 32 * 17),
        }
    }

    /// The size of the next piece of rows that are `width` long.
    fn size(&self, fit: Fit, width: usize) -> (usize, usize) {
        /// Rows that are visited in several pieces stay in the cache from the first to the last.
        const BAND: usize = 16 << 10;
        let Fit { mut rows, mut cols, need } = fit;
        if let Some(per_element) = core::num::NonZero::new(need.per_element)
            && (self.fixed_columns || !fit.fits_any_cache())
        {
            let capacity = self.bytes().saturating_sub(need.padding) / per_element;
            let tall = if self.fixed_columns { self.tall } else { self.tall.min(rows) };
            if cols.saturating_mul(tall) > capacity {
                cols = cols.min(whole_vectors(capacity / tall));
            }
            if rows.saturating_mul(cols) > capacity {
                rows = whole_vectors(capacity / cols);
            }
        }
        if cols < width && rows > 1 && (self.row_major || rows.saturating_mul(width) > BAND) {
            rows = rows.min(if self.row_major { 1 } else { self.tall.max(BAND / width) });
        }
        (rows, cols)
    }
}

fn whole_vectors(count: usize) -> usize {
    [64, 16, 1].into_iter().find(|&unit| count >= unit).map_or(1, |unit| count - count % unit)
}

struct Cover<'a> {
    cutting: Cutting,
    /// The fit of the whole, until it has been used.
    first: Option<Fit>,
    fit: &'a dyn Fn(Rect) -> Fit,
    visit: &'a mut dyn FnMut(Rect, Scratch),
    workspace: Workspace<'a>,
}

/// Calls `visit` on pieces that cover `rows × cols`, each inside what `fit` allows and with the
/// scratch space that it asks for. Each column meets its rows in order.
#[inline]
pub fn cover(
    size: [usize; 2],
    cutting: Cutting,
    fit: &dyn Fn(Rect) -> Fit,
    visit: &mut dyn FnMut(Rect, Scratch),
) {
    cover_lazily(size, || cutting, fit, visit)
}

/// [`cover`], which asks how to cut only if it has to.
#[inline]
pub fn cover_lazily(
    [rows, cols]: [usize; 2],
    cutting: impl FnOnce() -> Cutting,
    fit: &dyn Fn(Rect) -> Fit,
    visit: &mut dyn FnMut(Rect, Scratch),
) {
    let all = Rect { row: 0, col: 0, rows, cols };
    let first = fit(all);
    if first.takes_as_it_lies([rows, cols]) {
        return visit(all, Scratch::EMPTY);
    }
    cover_from(first, all, cutting(), fit, visit);
}

#[inline(never)]
fn cover_from(
    first: Fit,
    all: Rect,
    cutting: Cutting,
    fit: &dyn Fn(Rect) -> Fit,
    visit: &mut dyn FnMut(Rect, Scratch),
) {
    if cfg!(feature = "std")
        && cutting.scale == Scale::Transposing
        && !cutting.fixed_columns
        && first.bytes() >= UNCACHED_BYTES
    {
        return cover_far(first, all, cutting, fit, visit);
    }
    let mut stack: Stack = Stack::uninit();
    let mut workspace = Workspace::new(&mut stack);
    if [first.rows, first.cols] == [all.rows, all.cols]
        && first.fits_any_cache()
        && !cutting.fixed_columns
    {
        return visit(all, workspace.scratch(first.bytes()));
    }
    Cover { cutting, first: Some(first), fit, visit, workspace }.run(all, all.rows);
}

/// Taller tiles read more of each page of a transposed operand that main memory has to open.
#[inline(never)]
fn cover_far(
    first: Fit,
    all: Rect,
    cutting: Cutting,
    fit: &dyn Fn(Rect) -> Fit,
    visit: &mut dyn FnMut(Rect, Scratch),
) {
    let mut stack = Stack::<{ 2 * STACK_BYTES / size_of::<Line>() }>::uninit();
    let cutting =
        Cutting { tall: (4 * cutting.tall).min(64), scale: Scale::TransposingFar, ..cutting };
    Cover { cutting, first: Some(first), fit, visit, workspace: Workspace::new(&mut stack) }
        .run(all, all.rows);
}

/// [`cover`] for pieces that may end anywhere.
#[inline]
pub fn chunks(
    size: [usize; 2],
    cutting: Cutting,
    need: Need,
    visit: &mut dyn FnMut(Rect, Scratch),
) {
    cover(size, cutting, &|rect| Fit { rows: rect.rows, cols: rect.cols, need }, visit);
}

impl Cover<'_> {
    fn run(&mut self, all: Rect, most_rows: usize) {
        let (mut row, bottom, right) = (all.row, all.row + all.rows, all.col + all.cols);
        while row < bottom {
            let (mut col, mut band) = (all.col, most_rows.min(bottom - row));
            while col < right {
                let rest = Rect { row, col, rows: band, cols: right - col };
                let fit = self.first.take().unwrap_or_else(|| (self.fit)(rest));
                let (rows, cols) = self.cutting.size(fit, all.cols);
                let scratch = self.workspace.scratch(Fit { rows, cols, ..fit }.bytes());
                (self.visit)(Rect { row, col, rows, cols }, scratch);
                if col == all.col {
                    band = rows;
                } else if rows < band {
                    // Halving bounds the depth of recursion, even along a diagonal seam.
                    self.run(
                        Rect { row: row + rows, col, rows: band - rows, cols },
                        rows.min(band / 2),
                    );
                }
                col += cols;
            }
            row += band;
        }
    }
}
