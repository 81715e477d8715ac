//! Copies between any two strided matrices.
//!
//! Elements of 1, 2, 4, 8 or 16 bytes move as unaligned *words* of that size, so the loops are
//! compiled once per size. A word is `MaybeUninit`, because an element may have padding.

#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
mod registers;
mod rows;
mod stream;
#[cfg(all(test, feature = "std"))]
mod tests;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
mod transpose;

use core::mem::MaybeUninit;

pub use self::stream::Stream;
use super::{block::Strided, pieces::pieces};

/// Up to this many elements are copied sooner than a loop is chosen for them.
const FEW: usize = 12;
/// A row that is shorter is not worth a loop of its own.
const SHORT: usize = 8;
/// The side of the squares that keep a copy one element at a time in the cache.
const SQUARE: usize = 32;

/// The rows and columns of the tiles in which to combine a transposed operand with plain ones.
///
/// A tile takes at most 16 KiB, or one element. It is tall enough to use whole cache lines of the
/// transposed operand, and spends the rest on long rows of the others: `[16, 256]` for `f32` is
/// up to 40% quicker than a square.
/// Visit the tiles in row-major order, because copying one prefetches the start of the next.
pub const fn transposing_tile(element_bytes: usize) -> [usize; 2] {
    const TILE_BYTES: usize = 16 << 10;
    let rows = match element_bytes {
        0 | 1 => return [64, TILE_BYTES / 64],
        2 => 32,
        3..=64 => 16,
        65..=TILE_BYTES => 1,
        _ => return [1, 1],
    };
    [rows, TILE_BYTES / (rows * element_bytes)]
}

/// Copies `rows × cols` elements. Either extent may be zero.
///
/// # Safety
/// Both matrices are valid for `rows × cols` (E2) and do not overlap (E3).
#[inline]
pub unsafe fn copy<T: Copy>(from: Strided<T>, to: Strided<T>, rows: usize, cols: usize) {
    let job = Job { from, to, rows, cols };
    // SAFETY: passed on from the caller, and each word has the size of an element (E2, E3).
    unsafe {
        match size_of::<T>() {
            0 => {}
            size if rows == 1 && from.col_stride == 1 && to.col_stride == 1 => {
                to.first.cast::<u8>().copy_from_nonoverlapping(from.first.cast(), cols * size)
            }
            1 => copy_1(&job.cast()),
            2 => copy_2(&job.cast()),
            4 => copy_4(&job.cast()),
            8 => copy_8(&job.cast()),
            16 => copy_16(&job.cast()),
            _ => job.without_vectors(),
        }
    }
}

/// Repeats the first `period` elements of a row, at least one, until it has `len`.
///
/// # Safety
/// The row is valid for `len` elements, and starts with `period` that are initialised (E2, E3).
#[inline]
pub unsafe fn repeat<T>(row: *mut T, period: usize, len: usize) {
    /// The part that is copied from doubles until it is this long, and stays in the cache.
    const ENOUGH_BYTES: usize = 8 << 10;
    let (mut done, mut source) = (period, period);
    while done < len {
        let count = source.min(len - done);
        // SAFETY: `count <= source <= done`, so the two parts are apart and inside (E2).
        unsafe { row.add(done).copy_from_nonoverlapping(row, count) };
        done += count;
        if source * size_of::<T>() < ENOUGH_BYTES {
            source = done;
        }
    }
}

macro_rules! word_copies {
    ($($name:ident: $word:ty),*) => {$(
        #[inline(never)]
        unsafe fn $name(job: &Job<$word>) {
            // SAFETY: passed on from the caller (E2, E3).
            unsafe { job.as_words() }
        }
    )*};
}
word_copies!(copy_1: u8, copy_2: u16, copy_4: u32, copy_8: u64, copy_16: [u64; 2]);

/// The arguments of [`copy`]. Its unsafe methods ask for the same, but not for alignment.
#[derive(Clone, Copy)]
struct Job<T> {
    from: Strided<T>,
    to: Strided<T>,
    rows: usize,
    cols: usize,
}

impl<T: Copy> Job<T> {
    #[inline(always)]
    fn cast<Word>(self) -> Job<Word> {
        Job { from: self.from.cast(), to: self.to.cast(), rows: self.rows, cols: self.cols }
    }

    #[inline(always)]
    fn transposed(self) -> Self {
        let Self { from, to, rows, cols } = self;
        Self { from: from.transposed(), to: to.transposed(), rows: cols, cols: rows }
    }

    /// The same copy, last column first.
    #[inline(always)]
    fn mirrored(self) -> Self {
        let mirror = |at: Strided<T>| Strided {
            col_stride: at.col_stride.wrapping_neg(),
            ..at.from(0, self.cols - 1)
        };
        Self { from: mirror(self.from), to: mirror(self.to), ..self }
    }

    /// The same copy, in as few rows as can be, each running forwards through the destination.
    #[inline(always)]
    fn normalized(mut self) -> Self {
        let by_columns = self.to.row_stride.unsigned_abs() < self.to.col_stride.unsigned_abs();
        if self.cols == 1 || (by_columns && self.rows > 1) {
            self = self.transposed();
        }
        if self.to.col_stride < 0 {
            self = self.mirrored();
        }
        let joins =
            |at: Strided<T>| at.col_stride.wrapping_mul(self.cols as isize) == at.row_stride;
        if joins(self.from) && joins(self.to) {
            (self.rows, self.cols) = (1, self.rows * self.cols);
        }
        self
    }

    /// Has `work` copy parts of at most `rows × cols`, in row-major order.
    #[inline(always)]
    fn in_parts(self, [rows, cols]: [usize; 2], work: impl Fn(&Self)) {
        for (row, rows) in pieces(self.rows, rows) {
            for (col, cols) in pieces(self.cols, cols) {
                work(&Self {
                    from: self.from.from(row, col),
                    to: self.to.from(row, col),
                    rows,
                    cols,
                });
            }
        }
    }

    #[inline(always)]
    unsafe fn as_words(&self) {
        // SAFETY: each call copies the same elements, or a part of them (E2, E3).
        unsafe {
            if self.rows * self.cols <= FEW {
                return self.one_by_one();
            }
            let job = self.normalized();
            let Self { from, to, rows, cols } = job;
            if to.col_stride != 1 {
                return job.in_squares();
            }
            if from.row_stride == 1
                && to.row_stride == cols as isize
                && matches!(cols, 2..=4)
                && rows >= SHORT
            {
                return rows::interleave(&job);
            }
            if from.col_stride == 1 {
                return rows::adjacent(&job);
            }
            if matches!(from.col_stride, -1 | 0) && cols >= 2 {
                return rows::in_groups(&job);
            }
            if cols >= SHORT && matches!(from.col_stride, 2..=4) {
                return rows::stepped(&job);
            }
            if rows == 1 {
                return rows::scattered(&job);
            }
            if from.row_stride.unsigned_abs() == 1 && from.col_stride != 0 {
                #[cfg(any(
                    target_arch = "x86_64",
                    all(target_arch = "aarch64", target_feature = "neon")
                ))]
                if transpose::in_registers(&job) {
                    return;
                }
            }
            job.in_squares()
        }
    }

    #[inline(never)]
    unsafe fn without_vectors(self) {
        if self.rows == 0 || self.cols == 0 {
            return;
        }
        let job = self.normalized();
        // SAFETY: both calls copy the same elements (E2, E3).
        unsafe {
            if job.from.col_stride == 1 && job.to.col_stride == 1 {
                rows::adjacent(&job)
            } else {
                job.in_squares()
            }
        }
    }

    /// Copies single elements, in an order that uses each cache line while it is at hand.
    #[inline(never)]
    unsafe fn in_squares(&self) {
        let crosses = self.from.row_stride.unsigned_abs() < self.from.col_stride.unsigned_abs();
        // SAFETY: the parts divide up the copy (E2, E3).
        unsafe {
            if self.cols < SHORT && self.rows > self.cols {
                self.in_parts([4 * SQUARE, SHORT], |part| part.transposed().one_by_one())
            } else if crosses && self.rows > 1 {
                self.in_parts([SQUARE; 2], |part| part.one_by_one())
            } else {
                self.one_by_one()
            }
        }
    }

    #[inline(never)]
    unsafe fn one_by_one(&self) {
        let Self { from, to, rows, cols } = *self;
        for row in 0..rows {
            let (mut source, mut target) = (from.at(row, 0), to.at(row, 0));
            for _ in 0..cols {
                // SAFETY: this row and column lie inside both matrices (E2, E3).
                unsafe { store(target, load(source)) };
                source = source.wrapping_offset(from.col_stride);
                target = target.wrapping_offset(to.col_stride);
            }
        }
    }
}

#[inline(always)]
unsafe fn load<T>(from: *const T) -> MaybeUninit<T> {
    // SAFETY: the caller vouches for the address (E2), and any bytes will do.
    unsafe { from.cast::<MaybeUninit<T>>().read_unaligned() }
}

#[inline(always)]
unsafe fn store<T>(to: *mut T, value: MaybeUninit<T>) {
    // SAFETY: the caller vouches for the address (E2, E3).
    unsafe { to.cast::<MaybeUninit<T>>().write_unaligned(value) }
}
