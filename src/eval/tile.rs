//! Tiles: forms with all index arithmetic done, which the innermost loops read.
//!
//! A tile's loads have stride 1, so the compiler vectorises plain scalar code over it, closures
//! included. Only these loops are compiled for each SIMD level.

use core::{marker::PhantomData, mem::MaybeUninit, ptr::NonNull};

use super::{
    block::Block,
    floats::{as_type, is_same},
};
use crate::{
    element::{Binary, Element, ElementType, Op},
    form::Flips,
};

/// A column, as the start of a group of lanes and a constant that the compiler can keep apart.
#[derive(Clone, Copy)]
pub struct Column {
    group: usize,
    lane: isize,
}

impl Column {
    #[inline(always)]
    pub fn at(group: usize) -> Self {
        Self { group, lane: 0 }
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> Self {
        Self { lane: lane as isize, ..self }
    }
}

/// Rows of elements, valid for the patch that they were made for (E2).
pub trait Tile: Copy {
    type Elem: Element;
    /// Whether an element may be computed twice, because no code of the user's could tell.
    const REPEATABLE: bool = true;
    /// Whether [`Self::factors`] may succeed.
    const IS_PRODUCT: bool = false;
    /// How many operands are [`Held`].
    const HELD: u32 = 0;

    /// A bit for each of those, which is set if it holds.
    #[inline(always)]
    fn holding(&self) -> u32 {
        0
    }

    /// The same tile, with what [`Self::holding`] returned put back as a constant.
    #[inline(always)]
    fn knowing(self, _holding: u32) -> Self {
        self
    }

    /// Whether rows of `cols` columns run on into one another, so that they can be read as one.
    fn joins(&self, cols: usize) -> bool;

    /// The tile that starts here, and whose rows are as far apart as those of `other`.
    fn stepping_as(self, other: Self) -> Self;

    /// The tile that starts `row` rows further down.
    unsafe fn below(self, row: usize) -> Self;

    /// An element of the first row of a tile that [`Self::below`] returned.
    unsafe fn get(&self, col: Column) -> Self::Elem;

    /// Two numbers whose product is that element, so that a sum can fuse the multiplication.
    #[inline(always)]
    unsafe fn factors(&self, _col: Column) -> Option<[Self::Elem; 2]> {
        None
    }
}

impl<T: Element> Tile for Block<T> {
    type Elem = T;

    #[inline(always)]
    fn joins(&self, cols: usize) -> bool {
        self.row_stride == cols as isize
    }

    #[inline(always)]
    fn stepping_as(self, other: Self) -> Self {
        Self { row_stride: other.row_stride, ..self }
    }

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        self.from(row, 0)
    }

    #[inline(always)]
    unsafe fn get(&self, col: Column) -> T {
        // SAFETY: E2.
        unsafe { *self.first.add(col.group).offset(col.lane) }
    }
}

/// One value everywhere.
#[derive(Clone, Copy)]
pub struct Same<T>(pub T);

impl<T: Element> Tile for Same<T> {
    type Elem = T;

    #[inline(always)]
    fn joins(&self, _: usize) -> bool {
        true
    }

    #[inline(always)]
    fn stepping_as(self, _: Self) -> Self {
        self
    }

    #[inline(always)]
    unsafe fn below(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    unsafe fn get(&self, _: Column) -> T {
        self.0
    }
}

/// Indices.
#[derive(Clone, Copy)]
pub struct Counting {
    pub first: isize,
    pub down: isize,
    pub across: isize,
    /// `across` again. Unaware of that, the compiler multiplies the lanes once, not in each group.
    pub across_lanes: isize,
}

impl Tile for Counting {
    type Elem = usize;

    #[inline(always)]
    fn joins(&self, cols: usize) -> bool {
        self.down == self.across.wrapping_mul(cols as isize)
    }

    #[inline(always)]
    fn stepping_as(self, other: Self) -> Self {
        Self { down: other.down, ..self }
    }

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        Self { first: self.first + self.down * row as isize, ..self }
    }

    #[inline(always)]
    unsafe fn get(&self, col: Column) -> usize {
        /// With this added no lane is 0, which the compiler would treat apart from the others.
        const BIAS: isize = 64;
        let group = self.across.wrapping_mul(col.group as isize - BIAS);
        self.first.wrapping_add(group).wrapping_add(self.across_lanes.wrapping_mul(col.lane + BIAS))
            as usize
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
    const HELD: u32 = 1;

    #[inline(always)]
    fn holding(&self) -> u32 {
        self.holds.into()
    }

    #[inline(always)]
    fn knowing(self, holding: u32) -> Self {
        Self { holds: holding & 1 == 1, ..self }
    }

    #[inline(always)]
    fn joins(&self, cols: usize) -> bool {
        if self.holds { self.block.row_stride == 0 } else { self.block.joins(cols) }
    }

    #[inline(always)]
    fn stepping_as(self, other: Self) -> Self {
        Self { block: self.block.stepping_as(other.block), ..self }
    }

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        let block = self.block.from(row, 0);
        // SAFETY: no row is empty (E2).
        Self { block, value: MaybeUninit::new(unsafe { block.get(Column::at(0)) }), ..self }
    }

    #[inline(always)]
    unsafe fn get(&self, col: Column) -> T {
        // SAFETY: `below` has read the value (E2).
        unsafe { if self.holds { self.value.assume_init() } else { self.block.get(col) } }
    }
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
    const REPEATABLE: bool = T::REPEATABLE;

    #[inline(always)]
    fn joins(&self, cols: usize) -> bool {
        !Choice::FLIPS && self.tile.joins(cols)
    }

    #[inline(always)]
    fn stepping_as(self, other: Self) -> Self {
        Self { tile: self.tile.stepping_as(other.tile), ..self }
    }

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        // SAFETY: passed on from the caller.
        Self { tile: unsafe { self.tile.below(row) }, ..self }
    }

    #[inline(always)]
    unsafe fn get(&self, col: Column) -> T::Elem {
        // SAFETY: the mirrored column lies in the same row (E2).
        unsafe {
            self.tile.get(if Choice::FLIPS {
                Column { group: self.last - col.group, lane: -col.lane }
            } else {
                col
            })
        }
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
    const REPEATABLE: bool = A::REPEATABLE
        && B::REPEATABLE
        && Operation::OP.is_built_in()
        && !matches!(A::Elem::TYPE, ElementType::Opaque);
    const IS_PRODUCT: bool = matches!(Operation::OP, Op::Mul | Op::NormSqr)
        || matches!(Operation::OP, Op::Cast) && A::IS_PRODUCT;

    const HELD: u32 = A::HELD + B::HELD;

    #[inline(always)]
    fn holding(&self) -> u32 {
        self.1.holding() | self.2.holding().wrapping_shl(A::HELD)
    }

    #[inline(always)]
    fn knowing(self, holding: u32) -> Self {
        Self(self.0, self.1.knowing(holding), self.2.knowing(holding.wrapping_shr(A::HELD)))
    }

    #[inline(always)]
    unsafe fn factors(&self, col: Column) -> Option<[Self::Elem; 2]> {
        if !is_same::<A::Elem, Self::Elem>() {
            return None;
        }
        // SAFETY: passed on from the caller.
        unsafe {
            match Operation::OP {
                Op::Mul if is_same::<B::Elem, Self::Elem>() => {
                    Some([as_type(self.1.get(col))?, as_type(self.2.get(col))?])
                }
                Op::NormSqr => Some([as_type(self.1.get(col))?; 2]),
                Op::Cast => as_type(self.1.factors(col)?),
                _ => None,
            }
        }
    }

    #[inline(always)]
    fn joins(&self, cols: usize) -> bool {
        self.1.joins(cols) && self.2.joins(cols)
    }

    #[inline(always)]
    fn stepping_as(self, other: Self) -> Self {
        Self(self.0, self.1.stepping_as(other.1), self.2.stepping_as(other.2))
    }

    #[inline(always)]
    unsafe fn below(self, row: usize) -> Self {
        // SAFETY: passed on from the caller.
        unsafe { Self(self.0, self.1.below(row), self.2.below(row)) }
    }

    #[inline(always)]
    unsafe fn get(&self, col: Column) -> Self::Elem {
        // SAFETY: passed on from the caller.
        unsafe { self.0.get().apply(self.1.get(col), self.2.get(col)) }
    }
}
