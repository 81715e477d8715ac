//! The vector loops that reduce a tile: each row to one value, or each column.

use core::{hint::black_box, ops::Range};

use fearless_simd::Simd;

use crate::element::{Element, ElementType, Monoid, Op, Order, simd::vectorized};
use crate::eval::{
    block::Block,
    floats::{fuses, mul_add, with_two},
    hint::opaque,
    pieces::pieces,
    tile::{Borrowed, Column, Tile},
};

/// The most terms that one lane adds up before its total joins a coarser one.
const RUN: usize = 32;

/// Combines each row of the tile into `out[row * stride]`, which is initialised (E2).
#[inline(always)]
pub unsafe fn fold_rows<T: Tile, M: Monoid<T::Elem>>(
    monoid: &M,
    tile: T,
    [rows, cols]: [usize; 2],
    out: *mut T::Elem,
    stride: usize,
) {
    let (monoid, shared) = (Borrowed::new(monoid), &raw const tile);
    let is_one_row = M::ORDER != Order::Blocked && stride == 0 && tile.joins(cols);
    let [rows, cols] = if is_one_row { [1, rows * cols] } else { [rows, cols] };
    // SAFETY: passed on from the caller.
    vectorized!([move] simd => unsafe {
        for row in 0..rows {
            let row = opaque(row);
            let (terms, total) = (Terms { monoid: monoid.get(), tile: (*shared).below(row), _simd: simd }, out.add(row * stride));
            *total = if const { !matches!(M::ORDER, Order::Blocked) } {
                terms.in_order(*total, cols)
            } else if const { size_of::<T::Elem>() <= 4 } {
                terms.monoid.apply(*total, terms.in_lanes::<64, 16, 4>(cols))
            } else if const { size_of::<T::Elem>() <= 8 && !(T::IS_PRODUCT && matches!(T::Elem::TYPE, ElementType::Complex(_))) } {
                terms.monoid.apply(*total, terms.in_lanes::<32, 8, 2>(cols))
            } else {
                terms.monoid.apply(*total, terms.in_lanes::<16, 4, 1>(cols))
            };
        }
    });
}

/// Rows of results, each of which has a tile of terms.
pub struct Planes<T> {
    /// The first row of terms of each.
    pub tops: T,
    pub count: usize,
}

/// Combines each column of the tile, from the top down, into `out`, and does the same for each
/// further plane. If `are_first`, the totals start here; otherwise they are initialised (E2).
#[inline(always)]
pub unsafe fn fold_columns<T: Tile, M: Monoid<T::Elem>>(
    monoid: &M,
    (tile, planes): (T, Planes<T>),
    [rows, cols]: [usize; 2],
    out: Block<T::Elem>,
    are_first: bool,
) {
    // Totals stay in registers for this many rows, which the prefetcher can still follow.
    let band = if cols <= 64 { 64 } else { 8 };
    let (monoid, shared) = (Borrowed::new(monoid), &(tile, planes));
    // SAFETY: passed on from the caller.
    vectorized!([move] simd => unsafe {
        for plane in 0..shared.1.count {
            let plane = opaque(plane);
            let (tile, out) = (shared.1.tops.below(plane).stepping_as(shared.0), out.row(plane));
            let terms = Terms { monoid: monoid.get(), tile, _simd: simd };
            for (top, band) in pieces(rows, band) {
                let (rows, mut col, starts) = (top..top + band, 0, are_first && top == 0);
                if const { size_of::<T::Elem>() <= 4 } {
                    terms.add_columns::<64>(&rows, &mut col, cols, out, starts);
                    terms.add_columns::<16>(&rows, &mut col, cols, out, starts);
                } else if const { size_of::<T::Elem>() <= 16 } {
                    terms.add_columns::<16>(&rows, &mut col, cols, out, starts);
                }
                terms.add_columns::<4>(&rows, &mut col, cols, out, starts);
                terms.add_columns::<1>(&rows, &mut col, cols, out, starts);
            }
        }
    });
}

/// The terms of one result, or of several side by side. The unsafe methods ask that the columns lie in the tile (E2).
struct Terms<'a, M, T, S> {
    monoid: &'a M,
    tile: T,
    _simd: S,
}

impl<T: Tile, M: Monoid<T::Elem>, S: Simd> Terms<'_, M, T, S> {
    /// The compiler vectorises this itself where the order cannot matter.
    #[inline(always)]
    unsafe fn in_order(&self, mut total: T::Elem, cols: usize) -> T::Elem {
        let mut col = 0;
        while col < cols {
            // SAFETY: passed on from the caller.
            total = self.monoid.apply(total, unsafe { self.tile.get(Column::at(col)) });
            col += 1;
        }
        total
    }

    /// Adds the next terms to the lanes, a group at a time, while a whole group lies before `end`.
    #[inline(always)]
    unsafe fn add_groups<const LANES: usize>(
        &self,
        lanes: &mut [T::Elem; LANES],
        col: &mut usize,
        end: usize,
    ) {
        while *col + LANES <= end {
            // SAFETY: passed on from the caller.
            unsafe { self.add_group(lanes, self.tile, *col) };
            *col += LANES;
        }
    }

    /// Adds `rows` of the next columns to their totals, while a whole group lies before `end`.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn add_columns<const LANES: usize>(
        &self,
        rows: &Range<usize>,
        col: &mut usize,
        end: usize,
        out: *mut T::Elem,
        starts: bool,
    ) {
        while *col + LANES <= end {
            let (mut lanes, out) = ([self.monoid.identity(); LANES], out.wrapping_add(*col));
            // SAFETY: passed on from the caller.
            unsafe {
                if !starts {
                    for_lanes(
                        &mut lanes,
                        #[inline(always)]
                        |lane, _| *out.add(lane),
                    );
                }
                let mut row = rows.start;
                while row < rows.end {
                    row = opaque(row);
                    self.add_group(&mut lanes, self.tile.below(row), *col);
                    row += 1;
                }
                for_lanes(
                    &mut lanes,
                    #[inline(always)]
                    |lane, total| {
                        out.add(lane).write(total);
                        total
                    },
                );
            }
            *col += LANES;
            // Totals that start here can be computed twice, which ends the row on a whole group.
            if const { T::REPEATABLE && LANES <= 16 && !matches!(M::OP, Op::Closure | Op::Named(_)) }
                && starts
                && *col < end
            {
                *col = (*col).min(end - LANES);
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn add_group<const LANES: usize>(
        &self,
        lanes: &mut [T::Elem; LANES],
        row: T,
        col: usize,
    ) {
        let first = Column::at(opaque(col));
        // SAFETY: passed on from the caller.
        for_lanes(
            lanes,
            #[inline(always)]
            |lane, total| unsafe {
                if const { T::IS_PRODUCT }
                    && fuses::<S, M, T::Elem>()
                    && let Some([a, b]) = row.factors(first.lane(lane))
                {
                    return mul_add(a, b, total);
                }
                self.monoid.apply(total, row.get(first.lane(lane)))
            },
        );
    }

    /// `WIDE` lanes hide the operation's latency. Each narrower set takes a quarter as many, and
    /// the terms that are left.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn in_lanes<const WIDE: usize, const MIDDLE: usize, const NARROW: usize>(
        &self,
        cols: usize,
    ) -> T::Elem {
        let (monoid, identity, mut col) = (self.monoid, self.monoid.identity(), 0);
        let mut narrow = [identity; NARROW];
        // SAFETY: passed on from the caller.
        unsafe {
            if cols >= MIDDLE {
                let mut middle = [identity; MIDDLE];
                if cols >= WIDE {
                    let mut wide = [identity; WIDE];
                    while const { matches!(M::OP, Op::Max | Op::Min) } && col + 2 * WIDE <= cols {
                        let first = Column::at(opaque(col));
                        for_lanes(
                            &mut wide,
                            #[inline(always)]
                            |lane, total| {
                                with_two(
                                    monoid,
                                    total,
                                    self.tile.get(first.lane(lane)),
                                    self.tile.get(first.lane(WIDE + lane)),
                                )
                            },
                        );
                        col += 2 * WIDE;
                    }
                    while col + WIDE <= cols {
                        let (mut run, end) = ([identity; WIDE], cols.min(col + RUN * WIDE));
                        self.add_groups(&mut run, &mut col, end);
                        for_lanes(
                            &mut wide,
                            #[inline(always)]
                            |lane, total| monoid.apply(total, run[lane]),
                        );
                    }
                    middle = quartered(monoid, &wide);
                }
                self.add_groups(&mut middle, &mut col, cols);
                // Without the barriers the compiler sizes every vector to suit the last steps.
                black_box(&mut middle);
                narrow = quartered(monoid, &middle);
            }
            self.add_groups(&mut narrow, &mut col, cols);
            black_box(&mut narrow);
            let mut last = [identity];
            self.add_groups(&mut last, &mut col, cols);
            let total = match NARROW {
                1 => narrow[0],
                2 => monoid.apply(narrow[0], narrow[1]),
                _ => quartered::<_, _, 1>(monoid, &narrow)[0],
            };
            monoid.apply(total, last[0])
        }
    }
}

#[inline(always)]
fn for_lanes<T: Copy, const LANES: usize>(lanes: &mut [T; LANES], next: impl Fn(usize, T) -> T) {
    let mut lane = 0;
    while lane < LANES {
        lanes[lane] = next(lane, lanes[lane]);
        lane += 1;
    }
}

/// Four times `LANES` lanes, combined into `LANES`.
#[cfg_attr(optimised, inline(always))]
fn quartered<T: Copy, M: Monoid<T>, const LANES: usize>(monoid: &M, lanes: &[T]) -> [T; LANES] {
    let mut quarter = [lanes[0]; LANES];
    for_lanes(
        &mut quarter,
        #[inline(always)]
        |lane, _| {
            let [a, b, c, d] = [
                lanes[lane],
                lanes[lane + LANES],
                lanes[lane + 2 * LANES],
                lanes[lane + 3 * LANES],
            ];
            monoid.apply(monoid.apply(a, c), monoid.apply(b, d))
        },
    );
    quarter
}
