//! Two-dimensional pieces of memory: the currency between forms and kernels.

/// A range of rows and columns.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub row: usize,
    pub col: usize,
    pub rows: usize,
    pub cols: usize,
}

/// Rows of adjacent elements. The extents travel separately.
#[derive(Debug)]
pub struct Block<T> {
    pub first: *mut T,
    pub row_stride: isize,
}

impl<T> Clone for Block<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Block<T> {}

impl<T> Block<T> {
    /// Rows of `cols` elements with no gaps between them.
    #[inline]
    pub fn dense(first: *mut T, cols: usize) -> Self {
        Self { first, row_stride: cols as isize }
    }

    #[inline]
    pub fn row(self, row: usize) -> *mut T {
        self.first.wrapping_offset(row as isize * self.row_stride)
    }

    /// The block that starts at this row and column.
    #[inline]
    pub fn from(self, row: usize, col: usize) -> Self {
        Self { first: self.row(row).wrapping_add(col), ..self }
    }

    #[inline]
    pub fn strided(self) -> Strided<T> {
        Strided { first: self.first, row_stride: self.row_stride, col_stride: 1 }
    }
}

/// A matrix in memory with any strides, zero and negative ones included.
#[derive(Debug)]
pub struct Strided<T> {
    pub first: *mut T,
    pub row_stride: isize,
    pub col_stride: isize,
}

impl<T> Clone for Strided<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Strided<T> {}

impl<T> Strided<T> {
    #[inline]
    pub fn at(self, row: usize, col: usize) -> *mut T {
        self.first.wrapping_offset(row as isize * self.row_stride + col as isize * self.col_stride)
    }

    /// The matrix that starts at this row and column.
    #[inline]
    pub fn from(self, row: usize, col: usize) -> Self {
        Self { first: self.at(row, col), ..self }
    }

    /// The same addresses, for another type of the same size.
    #[inline]
    pub fn cast<U>(self) -> Strided<U> {
        Strided {
            first: self.first.cast(),
            row_stride: self.row_stride,
            col_stride: self.col_stride,
        }
    }

    #[inline]
    pub fn transposed(self) -> Self {
        Self { first: self.first, row_stride: self.col_stride, col_stride: self.row_stride }
    }

    /// The same memory as a block, if rows of `cols` elements are adjacent in it.
    #[inline]
    pub fn block(self, cols: usize) -> Option<Block<T>> {
        (self.col_stride == 1 || cols <= 1)
            .then_some(Block { first: self.first, row_stride: self.row_stride })
    }
}

/// A lazy operand as a kernel sees it. Kernels take it as `dyn`, so that each is compiled once per
/// element type and not once per expression.
pub trait Matrix<T> {
    /// Where `rect` lies, if it can be read straight from memory.
    fn stored(&self, rect: Rect) -> Option<Strided<T>>;

    /// Computes `rect` into `out`.
    ///
    /// # Safety
    /// `rect` is not empty and lies inside the operand (E1); `out` has room for it (E2, E3).
    unsafe fn fill(&self, rect: Rect, out: Block<T>);
}

impl<T: Copy> Matrix<T> for Strided<T> {
    fn stored(&self, rect: Rect) -> Option<Strided<T>> {
        Some(self.from(rect.row, rect.col))
    }

    unsafe fn fill(&self, rect: Rect, out: Block<T>) {
        // SAFETY: passed on from the caller.
        unsafe {
            super::copy::copy(self.from(rect.row, rect.col), out.strided(), rect.rows, rect.cols)
        }
    }
}
