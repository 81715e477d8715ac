//! Indexing that is compiled for one layout and has no bounds checks, and the timing of loops over it.

use psiray_benches::sweep::{LAYOUTS, Layout, Value};

use crate::{inputs::Inputs, scalar::Contender};

/// `LAYOUT` is that of `a`. The extents are constants unless they are 0.
#[derive(Clone, Copy)]
pub struct Loops<'a, T: 'static, const LAYOUT: u8, const ROWS: usize, const COLS: usize> {
    pub inputs: &'a Inputs<'a, T>,
    a: &'a [T],
    pub b: &'a [T],
    size: [usize; 2],
}

#[inline(always)]
pub fn at<T: Copy>(values: &[T], index: usize) -> T {
    // SAFETY: every loop here stays inside its operands.
    unsafe { *values.get_unchecked(index) }
}

impl<'a, T: Value, const LAYOUT: u8, const ROWS: usize, const COLS: usize>
    Loops<'a, T, LAYOUT, ROWS, COLS>
{
    pub const OWN: Layout = LAYOUTS[LAYOUT as usize];

    pub fn new(inputs: &'a Inputs<'a, T>) -> Self {
        Self { inputs, a: inputs.a, b: inputs.b, size: inputs.size }
    }

    #[inline(always)]
    pub fn rows(self) -> usize {
        if ROWS == 0 { self.size[0] } else { ROWS }
    }

    #[inline(always)]
    pub fn cols(self) -> usize {
        if COLS == 0 { self.size[1] } else { COLS }
    }

    #[inline(always)]
    pub fn a(self, i: usize, j: usize) -> T {
        at(
            self.a,
            match Self::OWN {
                Layout::Reversed => i * self.cols() + self.cols() - 1 - j,
                Layout::Transposed => j * self.rows() + i,
                _ => i * self.cols() + j,
            },
        )
    }

    #[inline(always)]
    pub fn b(self, i: usize, j: usize) -> T {
        at(self.b, i * self.cols() + j)
    }

    /// Times a result of `size` whose rows `row` computes.
    #[inline(always)]
    pub fn by_rows<U: Value>(
        self,
        name: &str,
        size: impl Fn(Self) -> [usize; 2] + Sync,
        row: impl Fn(Self, usize, &mut [U]) + Sync,
    ) {
        let band = |first: usize, rows: usize, out: &mut [U]| {
            let (x, cols) = (self, size(self)[1]);
            for i in 0..rows {
                // SAFETY: `out` has that many rows.
                row(x, first + i, unsafe { out.get_unchecked_mut(i * cols..(i + 1) * cols) });
            }
        };
        let [rows, cols] = size(self);
        let part = |first, out: &mut [U]| band(first, out.len() / cols, out);
        let whole = |out: &mut [U]| band(0, size(self)[0], out);
        let bands = if const { ROWS == 0 } { Some((cols, &part as _)) } else { None };
        self.inputs.time(("loop", Self::OWN, name), rows * cols, &whole, bands);
    }

    /// Times a result of `size` whose elements `cell` computes.
    #[inline(always)]
    pub fn cells<U: Value>(
        self,
        name: &str,
        size: impl Fn(Self) -> [usize; 2] + Sync,
        cell: impl Fn(Self, usize, usize) -> U + Sync,
    ) {
        self.by_rows(name, size, |x, i, out| fill(out, |j| cell(x, i, j)));
    }

    /// Times a result of `size` that is computed as a whole.
    #[inline(always)]
    pub fn whole<U: Value>(self, name: &str, size: [usize; 2], f: impl Fn(Self, &mut [U])) {
        self.inputs.time(("loop", Self::OWN, name), size[0] * size[1], &|out| f(self, out), None);
    }

    /// Times a result with an element for each column, to which the rows are added in turn.
    #[inline(always)]
    pub fn down<U: Value>(self, name: &str, first: U, add: impl Fn(Self, U, usize, usize) -> U) {
        self.whole(name, [1, self.cols()], |x, out| {
            let out = &mut out[..x.cols()];
            out.fill(first);
            for i in 0..x.rows() {
                out.iter_mut().enumerate().for_each(|(j, total)| *total = add(x, *total, i, j));
            }
        });
    }

    pub fn same(self) -> [usize; 2] {
        [self.rows(), self.cols()]
    }

    pub fn one_a_row(self) -> [usize; 2] {
        [self.rows(), 1]
    }

    /// The indices in row-major order.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize, usize)) {
        (0..self.rows()).for_each(|i| (0..self.cols()).for_each(|j| visit(i, j)));
    }
}

#[inline(always)]
pub fn fill<U>(out: &mut [U], mut element: impl FnMut(usize) -> U) {
    out.iter_mut().enumerate().for_each(|(j, slot)| *slot = element(j));
}

impl<T: Value, const L: u8, const R: usize, const C: usize> Contender<T> for Loops<'_, T, L, R, C> {
    fn map<U: Value>(&self, name: &str, f: impl Fn(T) -> U + Sync) {
        self.cells(name, Self::same, |x, i, j| f(x.a(i, j)));
    }

    fn zip<U: Value>(&self, name: &str, f: impl Fn(T, T) -> U + Sync) {
        self.cells(name, Self::same, |x, i, j| f(x.a(i, j), x.b(i, j)));
    }

    fn fold<U: Value>(&self, name: &str, first: U, f: impl Fn(U, T, T) -> U) {
        self.whole(name, [1, 1], |x, out| {
            let mut total = first;
            x.for_each(|i, j| total = f(total, x.a(i, j), x.b(i, j)));
            out[0] = total;
        });
    }
}
