//! The vector loop that writes a tile to memory.
//!
//! It takes a cache line of results at a time. All of them are computed before any is stored, so
//! the compiler needs no proof that the destination overlaps no operand, and short rows need no
//! loop of their own.

use core::{marker::PhantomData, mem::MaybeUninit};

use fearless_simd::{Simd, SimdBase};

use crate::{
    element::{Binary, Element, ElementType, simd::vectorized},
    eval::{
        block::Block,
        hint::{opaque, prefetch, prefetch_stores},
        pool::Line,
        tile::{Borrowed, Column, Tile},
    },
    shape::Rank,
};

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

/// Puts `rows × cols` of a tile into `out`, whose rows may all be the same one. The tile comes from
/// loops of rank `L`.
///
/// Compiling these loops is most of what an expression costs to build, so each exists only for the
/// SIMD levels and ranks that gain by it.
#[inline(always)]
pub unsafe fn put_rows<L: Rank, T: Tile, P: Put<T::Elem>>(
    tile: T,
    put: P,
    out: Block<P::Slot>,
    rows: usize,
    cols: usize,
) {
    let is_one_row = rows > 1 && tile.joins(cols) && out.joins(cols);
    let size = if is_one_row { [1, rows * cols] } else { [rows, cols] };
    // Read through a pointer for each row, the tile needs no copy and no registers between rows.
    let rows = Rows { tile: Source(&raw const tile, None), put, out, size };
    // SAFETY: passed on from the caller.
    unsafe {
        if size[1] < const { Rows::<T, P>::shortest(Rows::<T, P>::has_halves::<L>()) } {
            return rows.put_narrow();
        }
        vectorized!([move] simd => rows.by_holding(#[inline(always)] |rows| rows.put_wide::<L, _>(simd)));
    }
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

const fn is_complex<T: Element>() -> bool {
    matches!(T::TYPE, ElementType::Complex(_))
}

/// Whether a group of such elements is a plain vector.
pub const fn has_one_part<T: Element>() -> bool {
    matches!(T::TYPE, ElementType::Bool | ElementType::Real(_)) && size_of::<T>() <= 8
}

/// The arguments of [`put_rows`]. The unsafe methods ask for the same (E2, E3).
#[derive(Clone, Copy)]
struct Rows<T: Tile, P: Put<T::Elem>> {
    tile: Source<T>,
    put: P,
    out: Block<P::Slot>,
    size: [usize; 2],
}

/// Calls `$rows.$method::<LANES>()` with as many lanes as make `$bytes`.
macro_rules! in_groups_of {
    ($bytes:literal, $rows:ident.$method:ident) => {
        if const { size_of::<P::Slot>() <= 1 } {
            $rows.$method::<$bytes>()
        } else if const { size_of::<P::Slot>() <= 2 } {
            $rows.$method::<{ $bytes / 2 }>()
        } else if const { size_of::<P::Slot>() <= 4 } {
            $rows.$method::<{ $bytes / 4 }>()
        } else {
            $rows.$method::<{ $bytes / 8 }>()
        }
    };
}

impl<T: Tile, P: Put<T::Elem>> Rows<T, P> {
    /// Branches in the user's code, and long rows of elements whose parts differ, need the loop
    /// vectoriser in place of groups.
    const GROUPS: bool = T::REPEATABLE && P::BUILT_IN && has_one_part::<P::Slot>();
    const COMPLEX_GROUPS: bool = T::REPEATABLE && !P::READS && is_complex::<P::Slot>();

    /// Whether groups of half a line are worth compiling. On one axis, plain loops take what is
    /// shorter than a line of large elements.
    const fn has_halves<L: Rank>() -> bool {
        L::N > 1 || size_of::<P::Slot>() < 4
    }

    /// The shortest rows that [`Self::put_wide`] takes.
    const fn shortest(has_halves: bool) -> usize {
        match Self::GROUPS && !P::READS {
            true => (if has_halves { 32 } else { 64 }) / size_of::<P::Slot>(),
            false if Self::COMPLEX_GROUPS && has_halves => 4,
            false => 0,
        }
    }

    /// Calls `put` with the tile's [`Tile::holding`] as a constant. The compiler cannot be relied on
    /// to lift these tests out of the lanes. With more than two of them, only the case in which
    /// nothing is held gets a loop of its own.
    #[inline(always)]
    unsafe fn by_holding(self, put: impl Fn(Self)) {
        let knowing = |holding| Self { tile: Source(self.tile.0, Some(holding)), ..self };
        // SAFETY: passed on from the caller.
        match unsafe { &*self.tile.0 }.holding() {
            0 => put(knowing(0)),
            1 if const { matches!(T::HELD, 1 | 2) } => put(knowing(1)),
            2 if const { T::HELD == 2 } => put(knowing(2)),
            // SAFETY: passed on from the caller.
            _ if const { T::HELD >= 2 } => unsafe { self.put_each() },
            _ => {}
        }
    }

    /// Rows that hold no more than the baseline's vectors do.
    #[inline(never)]
    unsafe fn put_narrow(self) {
        let cols = self.size[1];
        // SAFETY: no group is longer than a row.
        unsafe {
            self.by_holding(
                #[inline(always)]
                |rows| {
                    if const { Self::GROUPS && size_of::<P::Slot>() == 8 } && cols >= 2 {
                        rows.put_short::<2>()
                    } else if const { Self::GROUPS && size_of::<P::Slot>() < 8 } && cols >= 4 {
                        rows.put_short::<4>()
                    } else if const { Self::shortest(true) > 0 } && cols > 0 {
                        rows.put_short::<1>()
                    }
                },
            )
        }
    }

    /// Chooses a group once for all the rows.
    #[inline(always)]
    unsafe fn put_wide<L: Rank, S: Simd>(self, _: S) {
        let [rows, cols] = self.size;
        // SAFETY: no group is longer than a row.
        unsafe {
            if const { Self::COMPLEX_GROUPS && L::N > 1 && !is_outdated::<S>() }
                && rows > 1
                && cols <= 40
            {
                self.put_short::<4>()
            } else if const { !Self::GROUPS } {
                self.put_each()
            } else if const { P::READS } {
                in_groups_of!(64, self.update)
            } else if const { !Self::has_halves::<L>() } {
                in_groups_of!(64, self.put_long)
            } else if const { is_outdated::<S>() } {
                if cols < Self::shortest(false) {
                    self.put_narrow()
                } else {
                    in_groups_of!(64, self.put_long)
                }
            } else {
                self.put_matrix()
            }
        }
    }

    #[inline(always)]
    unsafe fn put_matrix(self) {
        let ([rows, cols], line) = (self.size, Self::shortest(false));
        let is_few_lines = rows > 1 && cols <= 4 * line;
        // SAFETY: no group is longer than a row.
        unsafe {
            if const { T::IS_PRODUCT && T::HELD == 2 } && is_few_lines && cols >= line {
                // Tables, as `outer` and `kron` make, are mostly such rows.
                in_groups_of!(64, self.put_short)
            } else if cols < line || is_few_lines && cols <= 3 * line && cols % line != 0 {
                in_groups_of!(32, self.put_short)
            } else {
                in_groups_of!(64, self.put_long)
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn put_each(self) {
        let Self { tile, put, out, size: [rows, cols] } = self;
        for row in 0..rows {
            let row = opaque(row);
            // SAFETY: passed on from the caller.
            unsafe {
                let (tile, out) = (tile.below(row), out.row(row));
                for col in 0..cols {
                    out.add(col).write(put.merged(out.add(col), tile.get(Column::at(col))));
                }
            }
        }
    }

    /// Groups that read their slots must not overlap.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn update<const LANES: usize>(self) {
        let Self { tile, put, out, size: [rows, cols] } = self;
        for row in 0..rows {
            // SAFETY: each group ends inside the row.
            unsafe {
                let (tile, out, mut col) = (tile.below(opaque(row)), out.row(opaque(row)), 0);
                while col + LANES <= cols {
                    put_group::<_, _, LANES>(tile, put, out, opaque(col));
                    col += LANES;
                }
                while opaque(col) + 4 <= cols {
                    put_group::<_, _, 4>(tile, put, out, opaque(col));
                    col += 4;
                }
                while opaque(col) < cols {
                    put_group::<_, _, 1>(tile, put, out, opaque(col));
                    col += 1;
                }
            }
        }
    }

    /// The last group of a row overlaps its neighbour. In a long row so does the first, so that the
    /// others are aligned.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn put_long<const LANES: usize>(self) {
        let Self { tile, put, out, size: [rows, cols] } = self;
        let (last, line) =
            (cols - LANES, if cols >= 3 * LANES { size_of::<Line>() - 1 } else { 0 });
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
    #[cfg_attr(optimised, inline(always))]
    unsafe fn put_short<const LANES: usize>(self) {
        let Self { tile, put, out, size: [rows, cols] } = self;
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
}

/// Whether `S` is the baseline of x86-64, which only CPUs from before 2015 stop at.
const fn is_outdated<S: Simd>() -> bool {
    cfg!(target_arch = "x86_64") && S::u8s::LEN < 32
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
