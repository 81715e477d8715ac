//! The vector loop that writes a tile to memory.
//!
//! It takes a cache line of results at a time. All of them are computed before any is stored, so
//! the compiler needs no proof that the destination overlaps no operand, and short rows need no
//! loop of their own.

use core::{marker::PhantomData, mem::MaybeUninit};

use super::{
    block::Block,
    hint::{opaque, prefetch, prefetch_stores},
    pool::Line,
    tile::{Borrowed, Column, Tile},
};
use crate::element::{Binary, Element, ElementType, simd::vectorized};

/// What an assignment does with each `Value`.
pub trait Put<Value>: Copy {
    /// The destination's element type.
    type Slot: Element;
    /// Whether the slot's old value is used.
    const READS: bool;
    /// Whether it runs no code of the user's.
    const BUILT_IN: bool = true;

    /// The slot's new value.
    ///
    /// # Safety
    /// `slot` is initialised, if it is read.
    unsafe fn merged(self, slot: *const Self::Slot, value: Value) -> Self::Slot;
}

/// `slot = value`.
#[derive(Clone, Copy)]
pub struct Overwrite;

impl<T: Element> Put<T> for Overwrite {
    type Slot = T;
    const READS: bool = false;

    #[inline(always)]
    unsafe fn merged(self, _: *const T, value: T) -> T {
        value
    }
}

/// `slot = operation(slot, value)`.
pub struct Update<Operation, Slot>(Borrowed<Operation>, PhantomData<Slot>);

impl<Operation, Slot> Update<Operation, Slot> {
    #[inline(always)]
    pub fn new(operation: &Operation) -> Self {
        Self(Borrowed::new(operation), PhantomData)
    }
}

impl<Operation, Slot> Clone for Update<Operation, Slot> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<Operation, Slot> Copy for Update<Operation, Slot> {}

impl<Slot: Element, Value, Operation: Binary<Slot, Value, Output = Slot>> Put<Value>
    for Update<Operation, Slot>
{
    type Slot = Slot;
    const READS: bool = true;
    const BUILT_IN: bool = Operation::OP.is_built_in();

    #[inline(always)]
    unsafe fn merged(self, slot: *const Slot, value: Value) -> Slot {
        // SAFETY: passed on from the caller.
        unsafe { self.0.get().apply(*slot, value) }
    }
}

/// Puts `rows × cols` of a tile into `out`, whose rows may all be the same one.
#[inline(always)]
pub unsafe fn put_rows<T: Tile, P: Put<T::Elem>>(
    tile: T,
    put: P,
    out: Block<P::Slot>,
    rows: usize,
    cols: usize,
) {
    let is_one_row = rows > 1 && tile.joins(cols) && out.joins(cols);
    let size = if is_one_row { [1, rows * cols] } else { [rows, cols] };
    // Read through a pointer for each row, the tile needs no copy and no registers between rows.
    let shared = &raw const tile;
    // SAFETY: passed on from the caller.
    vectorized!([move] _simd => unsafe {
        // The compiler cannot be relied on to lift these tests out of the lanes. With more than
        // two of them, only the case in which nothing is held gets a loop of its own.
        match (*shared).holding() {
            0 => put_any(Source(shared, Some(0)), put, out, size),
            1 if const { matches!(T::HELD, 1 | 2) } => put_any(Source(shared, Some(1)), put, out, size),
            2 if const { T::HELD == 2 } => put_any(Source(shared, Some(2)), put, out, size),
            _ if const { T::HELD >= 2 } => put_each(Source(shared, None), put, out, size),
            _ => {}
        }
    });
}

/// A tile in memory, and what its [`Tile::holding`] is known to be.
#[derive(Clone, Copy)]
struct Source<T>(*const T, Option<u32>);

impl<T: Tile> Source<T> {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn below(self, row: usize) -> T {
        // SAFETY: the tile outlives the loop; the rest is passed on from the caller.
        unsafe {
            match self.1 {
                Some(holding) => (*self.0).knowing(holding).below(row),
                None => (*self.0).below(row),
            }
        }
    }
}

/// Branches in the user's code, and elements whose parts differ, need the loop vectoriser.
#[cfg_attr(optimised, inline(always))]
unsafe fn put_each<T: Tile, P: Put<T::Elem>>(
    tile: Source<T>,
    put: P,
    out: Block<P::Slot>,
    [rows, cols]: [usize; 2],
) {
    for row in 0..rows {
        let row = opaque(row);
        // SAFETY: E2, E3.
        unsafe {
            let (tile, out) = (tile.below(row), out.row(row));
            for col in 0..cols {
                out.add(col).write(put.merged(out.add(col), tile.get(Column::at(col))));
            }
        }
    }
}

#[cfg_attr(optimised, inline(always))]
unsafe fn put_any<T: Tile, P: Put<T::Elem>>(
    tile: Source<T>,
    put: P,
    out: Block<P::Slot>,
    size: [usize; 2],
) {
    // SAFETY: passed on from the caller.
    unsafe {
        if const { !(T::REPEATABLE && P::BUILT_IN && has_one_part::<P::Slot>()) } {
            match (size[0], size[1]) {
                (2.., 4..=40) if const { T::REPEATABLE && !P::READS && is_complex::<P::Slot>() } => {
                    put_short_rows::<_, _, 4>(tile, put, out, size)
                }
                (2.., 1..4) if const { is_complex::<P::Slot>() } => {
                    put_short_rows::<_, _, 1>(tile, put, out, size)
                }
                _ => put_each(tile, put, out, size),
            }
        } else if const { size_of::<P::Slot>() <= 1 } {
            put_groups::<_, _, 64, 16, 4>(tile, put, out, size);
        } else if const { size_of::<P::Slot>() <= 2 } {
            put_groups::<_, _, 32, 16, 4>(tile, put, out, size);
        } else if const { size_of::<P::Slot>() <= 4 } {
            put_groups::<_, _, 16, 8, 4>(tile, put, out, size);
        } else {
            put_groups::<_, _, 8, 4, 2>(tile, put, out, size);
        }
    }
}

const fn is_complex<T: Element>() -> bool {
    matches!(T::TYPE, ElementType::Complex(_))
}

/// Whether a group of such elements is a plain vector.
pub const fn has_one_part<T: Element>() -> bool {
    matches!(T::TYPE, ElementType::Bool | ElementType::Real(_)) && size_of::<T>() <= 8
}

/// Chooses the widest group that a row holds, once for all the rows.
#[inline(always)]
unsafe fn put_groups<
    T: Tile,
    P: Put<T::Elem>,
    const WIDE: usize,
    const MIDDLE: usize,
    const NARROW: usize,
>(
    tile: Source<T>,
    put: P,
    out: Block<P::Slot>,
    [rows, cols]: [usize; 2],
) {
    // SAFETY: every column is less than `cols` (E2, E3).
    unsafe {
        if const { P::READS } {
            // Groups that read their slots must not overlap.
            for row in 0..rows {
                let (tile, out, mut col) = (tile.below(opaque(row)), out.row(opaque(row)), 0);
                while col + WIDE <= cols {
                    put_group::<_, _, WIDE>(tile, put, out, opaque(col));
                    col += WIDE;
                }
                while opaque(col) + NARROW <= cols {
                    put_group::<_, _, NARROW>(tile, put, out, opaque(col));
                    col += NARROW;
                }
                while opaque(col) < cols {
                    put_group::<_, _, 1>(tile, put, out, opaque(col));
                    col += 1;
                }
            }
        } else if const { T::IS_PRODUCT && T::HELD == 2 }
            && rows > 1
            && (WIDE..=4 * WIDE).contains(&cols)
        {
            // Tables, as `outer` and `kron` make, are mostly such rows.
            put_short_rows::<_, _, WIDE>(tile, put, out, [rows, cols]);
        } else if cols >= WIDE && (rows == 1 || cols % WIDE == 0 || cols > 6 * MIDDLE) {
            put_long_rows::<_, _, WIDE>(tile, put, out, [rows, cols]);
        } else if cols >= MIDDLE {
            put_short_rows::<_, _, MIDDLE>(tile, put, out, [rows, cols]);
        } else if cols >= NARROW {
            put_short_rows::<_, _, NARROW>(tile, put, out, [rows, cols]);
        } else if cols > 0 {
            put_short_rows::<_, _, 1>(tile, put, out, [rows, cols]);
        }
    }
}

/// The last group of a row overlaps its neighbour. In a long row so does the first, so that the
/// others are aligned.
#[inline(always)]
unsafe fn put_long_rows<T: Tile, P: Put<T::Elem>, const LANES: usize>(
    tile: Source<T>,
    put: P,
    out: Block<P::Slot>,
    [rows, cols]: [usize; 2],
) {
    let (last, line) = (cols - LANES, if cols >= 3 * LANES { size_of::<Line>() - 1 } else { 0 });
    for row in 0..rows {
        let row = opaque(row);
        // SAFETY: passed on from the caller.
        let (tile, out, mut col) = (unsafe { tile.below(row) }, out.row(row), 0);
        let past = (out.addr() & line) / size_of::<P::Slot>().max(1) % LANES;
        let (mut until, mut next) = if past == 0 { (last, last) } else { (0, LANES - past) };
        loop {
            loop {
                col = opaque(col);
                prefetch_stores(out.wrapping_add(col));
                // SAFETY: the group ends inside the row (E2, E3).
                unsafe { put_group::<_, _, LANES>(tile, put, out, col) };
                col += LANES;
                if col > until {
                    break;
                }
            }
            if col == cols {
                break;
            }
            (col, until, next) = (next, last, last);
        }
    }
}

/// Rows of at least one group, the last of which overlaps its neighbour.
#[inline(always)]
unsafe fn put_short_rows<T: Tile, P: Put<T::Elem>, const LANES: usize>(
    tile: Source<T>,
    put: P,
    out: Block<P::Slot>,
    [rows, cols]: [usize; 2],
) {
    /// The rows that take their groups in turn, and stay in the cache meanwhile.
    const BAND: usize = 32;
    let (mut top, mut col) = (0, 0);
    while top < rows {
        (top, col) = (opaque(top), opaque(col.min(cols - LANES)));
        // SAFETY: the group ends inside its row (E2, E3).
        unsafe {
            let (tile, out, band) = (tile.below(top), out.from(top, 0), BAND.min(rows - top));
            let mut row = 0;
            // With its count hidden, the loop is not unrolled.
            while opaque(row) < band {
                if const { LANES * size_of::<P::Slot>() == size_of::<Line>() } {
                    prefetch(out.row(row).add(col).wrapping_byte_add(BAND * size_of::<Line>()));
                }
                put_group::<_, _, LANES>(tile.below(row), put, out.row(row), col);
                row += 1;
            }
        }
        (top, col) = if col + LANES < cols { (top, col + LANES) } else { (top + BAND, 0) };
    }
}

#[inline(always)]
unsafe fn put_group<T: Tile, P: Put<T::Elem>, const LANES: usize>(
    tile: T,
    put: P,
    out: *mut P::Slot,
    col: usize,
) {
    let (mut values, mut lane) = ([MaybeUninit::uninit(); LANES], 0);
    // SAFETY: passed on from the caller.
    unsafe {
        while lane < LANES {
            values[lane]
                .write(put.merged(out.add(col + lane), tile.get(Column::at(col).lane(lane))));
            lane += 1;
        }
        lane = 0;
        while lane < LANES {
            out.add(col + lane).write(values[lane].assume_init());
            lane += 1;
        }
    }
}
