//! The vector loop that reduces each row of a tile to one value.

use super::{
    hint::opaque,
    tile::{Borrowed, Tile},
};
use crate::element::{Monoid, Order, simd::vectorized};

/// The most terms that one lane adds up before its total joins a coarser one.
const RUN: usize = 32;

/// Combines each row of the tile into `out[row * stride]`, which is initialised (E2).
///
/// The lanes are the same at every SIMD level, and so is the result.
#[inline(always)]
pub unsafe fn fold_rows<T: Tile, M: Monoid<T::Elem>>(
    monoid: &M,
    tile: T,
    [rows, cols]: [usize; 2],
    out: *mut T::Elem,
    stride: usize,
) {
    let monoid = Borrowed::new(monoid);
    // SAFETY: passed on from the caller.
    vectorized!([move] _simd => unsafe {
            let monoid = monoid.get();
            for row in 0..rows {
                let row = opaque(row);
    let (tile, total) = (tile.below(row), out.add(row * stride));
                *total = if const { !matches!(M::ORDER, Order::Blocked) } {
                    in_order(monoid, tile, *total, 0, cols)
                } else if const { size_of::<T::Elem>() <= 4 } {
                    monoid.apply(*total, in_lanes::<_, _, 64, 16>(monoid, tile, cols))
                } else if const { size_of::<T::Elem>() <= 8 } {
                    monoid.apply(*total, in_lanes::<_, _, 32, 8>(monoid, tile, cols))
                } else {
                    monoid.apply(*total, in_lanes::<_, _, 16, 4>(monoid, tile, cols))
                };
            }
        });
}

/// The compiler vectorises this itself where the order cannot matter.
#[inline(always)]
unsafe fn in_order<T: Tile, M: Monoid<T::Elem>>(
    monoid: &M,
    tile: T,
    mut total: T::Elem,
    mut col: usize,
    end: usize,
) -> T::Elem {
    while col < end {
        // SAFETY: E2.
        total = monoid.apply(total, unsafe { tile.get(col) });
        col += 1;
    }
    total
}

/// `WIDE` lanes hide the operation's latency; `NARROW` ones take what they leave.
#[inline(always)]
unsafe fn in_lanes<T: Tile, M: Monoid<T::Elem>, const WIDE: usize, const NARROW: usize>(
    monoid: &M,
    tile: T,
    cols: usize,
) -> T::Elem {
    let (identity, mut col) = (monoid.identity(), 0);
    // SAFETY: every column read is less than `cols` (E2).
    unsafe {
        if cols < NARROW {
            return in_order(monoid, tile, identity, 0, cols);
        }
        let mut narrow = [identity; NARROW];
        if cols >= WIDE {
            let mut wide = [identity; WIDE];
            while cols - col >= WIDE {
                let (mut run, end) = ([identity; WIDE], cols.min(col + RUN * WIDE) - WIDE);
                while col <= end {
                    accumulate(
                        monoid,
                        &mut run,
                        #[inline(always)]
                        |lane| tile.get(col + lane),
                    );
                    col += WIDE;
                }
                accumulate(
                    monoid,
                    &mut wide,
                    #[inline(always)]
                    |lane| run[lane],
                );
            }
            let pair = |lane: usize| monoid.apply(wide[lane], wide[lane + 2 * NARROW]);
            accumulate(
                monoid,
                &mut narrow,
                #[inline(always)]
                |lane| monoid.apply(pair(lane), pair(lane + NARROW)),
            );
        }
        while cols - col >= NARROW {
            accumulate(
                monoid,
                &mut narrow,
                #[inline(always)]
                |lane| tile.get(col + lane),
            );
            col += NARROW;
        }
        monoid.apply(collapse(monoid, narrow), in_order(monoid, tile, identity, col, cols))
    }
}

#[inline(always)]
fn accumulate<T: Copy, M: Monoid<T>, const LANES: usize>(
    monoid: &M,
    lanes: &mut [T; LANES],
    term: impl Fn(usize) -> T,
) {
    let mut lane = 0;
    while lane < LANES {
        lanes[lane] = monoid.apply(lanes[lane], term(lane));
        lane += 1;
    }
}

#[inline(always)]
fn collapse<T: Copy, M: Monoid<T>, const LANES: usize>(monoid: &M, mut lanes: [T; LANES]) -> T {
    // Without the barriers the compiler sizes every vector to suit the last steps here.
    core::hint::black_box(&mut lanes);
    let quarter = LANES / 4;
    let pair =
        |lanes: &[T; LANES], lane: usize| monoid.apply(lanes[lane], lanes[lane + 2 * quarter]);
    for lane in 0..quarter {
        lanes[lane] = monoid.apply(pair(&lanes, lane), pair(&lanes, lane + quarter));
    }
    core::hint::black_box(&mut lanes);
    match quarter {
        1 => lanes[0],
        2 => monoid.apply(lanes[0], lanes[1]),
        _ => monoid.apply(monoid.apply(lanes[0], lanes[2]), monoid.apply(lanes[1], lanes[3])),
    }
}
