//! The innermost loops: the only code of an expression that is compiled for each SIMD level.
//!
//! A tile is a form with all index arithmetic done. Its loads have stride 1, so the compiler
//! vectorises a plain scalar loop over it, closures included.

use core::{marker::PhantomData, mem::MaybeUninit, ptr::NonNull, slice};

use super::{block::Block, hint::opaque};
use crate::element::{Binary, Element, simd::vectorized};

/// Rows of elements, valid for the patch that they were made for (E2).
pub trait Tile: Copy {
    type Elem: Element;

    /// The tile that starts `row` rows further down.
    unsafe fn below(self, row: usize) -> Self;

    /// An element of the first row of a tile that [`Self::below`] returned.
    unsafe fn get(&self, col: usize) -> Self::Elem;
}

impl<T: Element> Tile for Block<T> {
    type Elem = T;

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        self.from(row, 0)
    }

    #[inline(always)]
    unsafe fn get(&self, col: usize) -> T {
        // SAFETY: E2.
        unsafe { *self.first.add(col) }
    }
}

/// One value everywhere.
#[derive(Clone, Copy)]
pub struct Same<T>(pub T);

impl<T: Element> Tile for Same<T> {
    type Elem = T;

    #[inline(always)]
    unsafe fn below(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    unsafe fn get(&self, _: usize) -> T {
        self.0
    }
}

/// Indices.
#[derive(Clone, Copy)]
pub struct Counting {
    pub first: isize,
    pub down: isize,
    pub across: isize,
}

impl Tile for Counting {
    type Elem = usize;

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        Self { first: self.first + self.down * row as isize, ..self }
    }

    #[inline(always)]
    unsafe fn get(&self, col: usize) -> usize {
        (self.first + self.across * col as isize) as usize
    }
}

/// A block in which each row may be a single element, which is then held in a register.
#[derive(Clone, Copy)]
pub struct Held<T: Copy> {
    block: Block<T>,
    holds: bool,
    value: MaybeUninit<T>,
}

impl<T: Copy> Held<T> {
    #[inline(always)]
    pub fn new(block: Block<T>, holds: bool) -> Self {
        Self { block, holds, value: MaybeUninit::uninit() }
    }
}

impl<T: Element> Tile for Held<T> {
    type Elem = T;

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        let block = self.block.from(row, 0);
        // SAFETY: no row is empty (E2).
        Self { block, value: MaybeUninit::new(unsafe { block.get(0) }), ..self }
    }

    #[inline(always)]
    unsafe fn get(&self, col: usize) -> T {
        // SAFETY: `below` has read the value (E2).
        unsafe { if self.holds { self.value.assume_init() } else { self.block.get(col) } }
    }
}

/// Whether [`Flipped`] flips.
pub trait Flips {
    const FLIPS: bool;
}

/// A tile whose rows are read from the far end, if `Choice` says so.
pub struct Flipped<T, Choice> {
    pub tile: T,
    pub last: usize,
    pub choice: PhantomData<Choice>,
}

impl<T: Copy, Choice> Clone for Flipped<T, Choice> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T: Copy, Choice> Copy for Flipped<T, Choice> {}

impl<T: Tile, Choice: Flips> Tile for Flipped<T, Choice> {
    type Elem = T::Elem;

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        // SAFETY: passed on from the caller.
        Self { tile: unsafe { self.tile.below(row) }, ..self }
    }

    #[inline(always)]
    unsafe fn get(&self, col: usize) -> T::Elem {
        // SAFETY: the mirrored column lies in the same row (E2).
        unsafe { self.tile.get(if Choice::FLIPS { self.last - col } else { col }) }
    }
}

/// An operation that a form owns, and that outlives the tile.
pub struct Borrowed<Operation>(NonNull<Operation>);

impl<Operation> Clone for Borrowed<Operation> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<Operation> Copy for Borrowed<Operation> {}

impl<Operation> Borrowed<Operation> {
    /// An operation with no state keeps no address, so its form can stay in registers.
    #[inline(always)]
    pub fn new(operation: &Operation) -> Self {
        Self(if size_of::<Operation>() == 0 { NonNull::dangling() } else { operation.into() })
    }

    #[inline(always)]
    pub unsafe fn get(&self) -> &Operation {
        // SAFETY: the operation outlives its use here (E2).
        unsafe { self.0.as_ref() }
    }
}

/// An operation on two tiles.
pub struct Combined<Operation, A, B>(pub Borrowed<Operation>, pub A, pub B);

impl<Operation, A: Copy, B: Copy> Clone for Combined<Operation, A, B> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<Operation, A: Copy, B: Copy> Copy for Combined<Operation, A, B> {}

impl<Operation: Binary<A::Elem, B::Elem>, A: Tile, B: Tile> Tile for Combined<Operation, A, B> {
    type Elem = Operation::Output;

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        // SAFETY: passed on from the caller.
        unsafe { Self(self.0, self.1.below(row), self.2.below(row)) }
    }

    #[inline(always)]
    unsafe fn get(&self, col: usize) -> Self::Elem {
        // SAFETY: passed on from the caller.
        unsafe { self.0.get().apply(self.1.get(col), self.2.get(col)) }
    }
}

/// What an assignment does with each `Value`.
pub trait Put<Value>: Copy {
    /// The destination's element type.
    type Slot: Element;

    /// # Safety
    /// `slot` is initialised, unless this is [`Overwrite`].
    unsafe fn put(self, slot: &mut MaybeUninit<Self::Slot>, value: Value);
}

/// `slot = value`.
#[derive(Clone, Copy)]
pub struct Overwrite;

impl<T: Element> Put<T> for Overwrite {
    type Slot = T;

    #[inline(always)]
    unsafe fn put(self, slot: &mut MaybeUninit<T>, value: T) {
        slot.write(value);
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

    #[inline(always)]
    unsafe fn put(self, slot: &mut MaybeUninit<Slot>, value: Value) {
        // SAFETY: passed on from the caller.
        unsafe { slot.write(self.0.get().apply(slot.assume_init(), value)) };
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
    vectorized!([move] _simd => for row in 0..rows {
        let row = opaque(row);
        // SAFETY: E2, E3.
        unsafe { Row::<T, P>::PUT(tile.below(row), put, slice::from_raw_parts_mut(out.row(row).cast(), cols)) };
    });
}

struct Row<T, P>(PhantomData<(T, P)>);

impl<T: Tile, P: Put<T::Elem>> Row<T, P> {
    /// A call through this constant survives rustc's own inlining, so LLVM learns from the `&mut`
    /// that the row overlaps no operand, and needs no checks to vectorise.
    const PUT: unsafe fn(T, P, &mut [MaybeUninit<P::Slot>]) = Self::put;

    #[inline(always)]
    unsafe fn put(tile: T, put: P, out: &mut [MaybeUninit<P::Slot>]) {
        let mut col = 0;
        while col < out.len() {
            // SAFETY: E2.
            unsafe { put.put(&mut out[col], tile.get(col)) };
            col += 1;
        }
    }
}
