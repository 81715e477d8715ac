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
    if const { T::IS_PRODUCT && T::HELD == 2 && T::REPEATABLE && !P::READS && has_one_part::<P::Slot>() }
        // SAFETY: passed on from the caller.
        && unsafe { put_table(&tile, put, out, rows, cols) }
    {
        return;
    }
    // Read through a pointer for each row, the tile needs no copy and no registers between rows.
    let shared = &raw const tile;
    // SAFETY: passed on from the caller.
    vectorized!([move] _simd => unsafe {
        for row in 0..rows {
            let row = opaque(row);
            let (tile, out) = ((*shared).below(row), out.row(row));
            // The compiler cannot be relied on to lift these tests out of the lanes. With more than
            // two of them, only the case in which nothing is held gets a loop of its own.
            match tile.holding() {
                0 => put_any_row(tile.knowing(0), put, out, cols),
                1 if const { matches!(T::HELD, 1 | 2) } => put_any_row(tile.knowing(1), put, out, cols),
                2 if const { T::HELD == 2 } => put_any_row(tile.knowing(2), put, out, cols),
                _ if const { T::HELD >= 2 } => put_each(tile, put, out, cols),
                _ => {}
            }
        }
    });
}

/// Puts a table of products, as `outer` and `kron` make, if its rows are a few vectors long. Nothing
/// is decided for each row, and the lines ahead are asked for, since stores set the pace.
#[inline(never)]
unsafe fn put_table<T: Tile, P: Put<T::Elem>>(
    tile: &T,
    put: P,
    out: Block<P::Slot>,
    rows: usize,
    cols: usize,
) -> bool {
    const LANES: usize = 16;
    const AHEAD_BYTES: usize = 2 << 10;
    #[inline(always)]
    unsafe fn run<T: Tile, P: Put<T::Elem>>(
        tile: T,
        put: P,
        out: Block<P::Slot>,
        rows: usize,
        last: usize,
    ) {
        for row in 0..rows {
            let (out, mut col) = (out.row(row), 0);
            // SAFETY: passed on from the caller.
            unsafe {
                let tile = tile.below(row);
                loop {
                    prefetch(out.add(col).wrapping_byte_add(AHEAD_BYTES));
                    put_group::<_, _, LANES>(tile, put, out, opaque(col));
                    if col == last {
                        break;
                    }
                    col = last.min(col + LANES);
                }
            }
        }
    }
    let suits = (LANES..=4 * LANES).contains(&cols) && tile.holding() < 3;
    if suits {
        // SAFETY: passed on from the caller.
        vectorized!([move] _simd => unsafe {
            match tile.holding() {
                0 => run(tile.knowing(0), put, out, rows, cols - LANES),
                1 => run(tile.knowing(1), put, out, rows, cols - LANES),
                _ => run(tile.knowing(2), put, out, rows, cols - LANES),
            }
        });
    }
    suits
}

/// Branches in the user's code, and elements whose parts differ, need the loop vectoriser.
#[inline(always)]
unsafe fn put_each<T: Tile, P: Put<T::Elem>>(tile: T, put: P, out: *mut P::Slot, cols: usize) {
    for col in 0..cols {
        // SAFETY: E2, E3.
        unsafe { out.add(col).write(put.merged(out.add(col), tile.get(Column::at(col)))) };
    }
}

#[inline(always)]
unsafe fn put_any_row<T: Tile, P: Put<T::Elem>>(tile: T, put: P, out: *mut P::Slot, cols: usize) {
    // SAFETY: passed on from the caller.
    unsafe {
        if const { !(T::REPEATABLE && P::BUILT_IN && has_one_part::<P::Slot>()) } {
            put_each(tile, put, out, cols);
        } else if const { size_of::<P::Slot>() <= 1 } {
            put_row::<_, _, 64, 8>(tile, put, out, cols);
        } else if const { size_of::<P::Slot>() <= 2 } {
            put_row::<_, _, 32, 8>(tile, put, out, cols);
        } else if const { size_of::<P::Slot>() <= 4 } {
            put_row::<_, _, 16, 4>(tile, put, out, cols);
        } else {
            put_row::<_, _, 8, 2>(tile, put, out, cols);
        }
    }
}

/// Whether a group of such elements is a plain vector.
pub const fn has_one_part<T: Element>() -> bool {
    matches!(T::TYPE, ElementType::Bool | ElementType::Real(_)) && size_of::<T>() <= 8
}

#[inline(always)]
unsafe fn put_row<T: Tile, P: Put<T::Elem>, const WIDE: usize, const NARROW: usize>(
    tile: T,
    put: P,
    out: *mut P::Slot,
    cols: usize,
) {
    let mut col = 0;
    // SAFETY: every column is less than `cols` (E2, E3).
    unsafe {
        if const { !P::READS } {
            if let Some(last) = cols.checked_sub(WIDE) {
                // The first and last groups overlap their neighbours, so that the others are aligned.
                let past = out.addr() % size_of::<Line>() / size_of::<P::Slot>().max(1) % WIDE;
                let (mut until, mut next) = if past == 0 { (last, last) } else { (0, WIDE - past) };
                loop {
                    loop {
                        col = opaque(col);
                        prefetch_stores(out.add(col));
                        put_group::<_, _, WIDE>(tile, put, out, col);
                        col += WIDE;
                        if col > until {
                            break;
                        }
                    }
                    if col == cols {
                        return;
                    }
                    (col, until, next) = (next.min(last), last, last);
                }
            }
        } else {
            while col + WIDE <= cols {
                put_group::<_, _, WIDE>(tile, put, out, opaque(col));
                col += WIDE;
            }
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
