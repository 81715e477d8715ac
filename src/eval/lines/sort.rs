//! Sorting and selection. NaN comes last.

use alloc::vec::Vec;
use core::{cmp::Ordering, slice};

use super::{Bundle, RunLines, keys};
#[cfg(feature = "std")]
use crate::form::{Lowering, program::Transform};
use crate::{
    element::{Element, ops::is_nan},
    eval::{
        block::{Block, Matrix, Rect, Strided},
        copy::copy,
        pieces::pieces,
        pool::Lease,
        scratch::{Stack, Workspace},
    },
    form::LineOp,
};

/// Puts each line in increasing order.
#[derive(Clone, Copy)]
pub struct Sort;

/// Finds the positions that would sort each line. Equal elements keep their order.
#[derive(Clone, Copy)]
pub struct ArgSort;

/// Finds the element that sorting would put at this position.
#[derive(Clone, Copy)]
pub struct Kth(pub usize);

/// Moves every NaN to the end, and returns what is left to order.
fn numbers_first<T: Element + PartialOrd>(line: &mut [T]) -> &mut [T] {
    let mut numbers = line.len();
    if line.iter().fold(false, |any, &value| any | is_nan(value)) {
        for place in (0..line.len()).rev() {
            if is_nan(line[place]) {
                numbers -= 1;
                line.swap(place, numbers);
            }
        }
    }
    &mut line[..numbers]
}

fn compare<T: PartialOrd>(a: &T, b: &T) -> Ordering {
    if a < b {
        Ordering::Less
    } else if b < a {
        Ordering::Greater
    } else {
        Ordering::Equal
    }
}

/// Sorts each line of `len`, or at least gives the position `only` its element.
fn order<T: Element + PartialOrd>(lines: &mut [T], len: usize, only: Option<usize>) {
    if keys::order(lines, len, only) {
        return;
    }
    for numbers in lines.chunks_exact_mut(len).map(numbers_first) {
        match only {
            None => numbers.sort_unstable_by(compare),
            Some(place) if place < numbers.len() => {
                _ = numbers.select_nth_unstable_by(place, compare)
            }
            Some(_) => {}
        }
    }
}

/// How many lines of `len` stay in the L1 cache, or else 1.
fn cached<T>(len: usize) -> usize {
    ((16 << 10) / (len * size_of::<T>()).max(1)).max(1)
}

/// How many lines of `len` are worked on together: enough to use whole cache lines of columns.
fn batch<T>(len: usize) -> usize {
    cached::<T>(len).max(if len < 1 << 20 { 16 } else { 1 })
}

/// [`RunLines::most_plain`] for an operation that calls [`keys::sorted`].
#[inline(always)]
fn most_plain<T: Element>(lines: Bundle) -> usize {
    if keys::has_keys::<T>() && lines.len <= keys::FEWEST { 64 } else { 0 }
}

/// Calls `visit(first column, columns as rows)` on copies of the columns, a strip at a time.
unsafe fn for_strips<T: Element>(
    input: &dyn Matrix<T>,
    len: usize,
    cols: usize,
    mut visit: impl FnMut(Rect, &mut [T]),
) {
    let width = batch::<T>(len).min(cols);
    let mut stack: Stack = Stack::uninit();
    let mut workspace = Workspace::new(&mut stack);
    let lines = workspace.block::<T>(2 * width, len);
    for (col, cols) in pieces(cols, width) {
        let strip = Rect { row: 0, col, rows: len, cols };
        // SAFETY: the block holds the strip twice (E2).
        unsafe {
            let source = input.stored(strip).unwrap_or_else(|| {
                let computed = Block::dense(lines.row(width), strip.cols);
                input.fill(strip, computed);
                computed.strided()
            });
            copy(source.transposed(), lines.strided(), strip.cols, len);
            visit(strip, slice::from_raw_parts_mut(lines.first, len * strip.cols));
        }
    }
}

impl<T: Element + PartialOrd> LineOp<T> for Sort {
    type Output = T;

    #[cfg(feature = "std")]
    fn transform(&self, _: &mut Lowering) -> Transform {
        Transform::Sort
    }
}

impl<T: Element + PartialOrd> RunLines<T> for Sort {
    const WORK: usize = 64;
    const HAS_PLAIN_LOOPS: bool = true;

    #[inline(always)]
    fn most_plain(&self, lines: Bundle) -> usize {
        most_plain::<T>(lines)
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn plainly(&self, lines: Bundle, at: impl Fn(usize, usize) -> T, out: Strided<T>) {
        for line in 0..lines.count {
            let sorted = keys::sorted(lines.len, |place| at(line, place));
            for (place, &value) in sorted.iter().enumerate() {
                if place < lines.len {
                    // SAFETY: passed on from the caller.
                    unsafe { out.at(line, place).write(value) };
                }
            }
        }
    }

    unsafe fn rows(&self, input: &dyn Matrix<T>, rows: usize, len: usize, out: Block<T>) {
        let adjacent = out.row_stride == len as isize;
        for (row, rows) in pieces(rows, if adjacent { cached::<T>(len) } else { 1 }) {
            // SAFETY: passed on from the caller; the rows are filled before they are sorted (E2).
            unsafe {
                input.fill(Rect { row, col: 0, rows, cols: len }, out.from(row, 0));
                order(slice::from_raw_parts_mut(out.row(row), rows * len), len, None);
            }
        }
    }

    unsafe fn columns(
        &self,
        input: &dyn Matrix<T>,
        len: usize,
        cols: usize,
        out: Block<T>,
        _: usize,
    ) {
        // SAFETY: passed on from the caller.
        unsafe {
            for_strips(input, len, cols, |strip, lines| {
                order(lines, len, None);
                let sorted = Block::dense(lines.as_mut_ptr(), len).strided().transposed();
                copy(sorted, out.from(0, strip.col).strided(), len, strip.cols);
            });
        }
    }
}

impl Kth {
    /// Its element of a line, which is left with any values.
    #[inline(always)]
    pub(super) fn among<T: Element + PartialOrd>(self, line: &mut [T]) -> T {
        if keys::has_keys::<T>() && line.len() <= keys::FEWEST {
            return keys::sorted(line.len(), |place| line[place])[self.0];
        }
        order(line, line.len(), Some(self.0));
        line[self.0]
    }
}

impl<T: Element + PartialOrd> LineOp<T> for Kth {
    type Output = T;

    fn result_len(&self, _: usize) -> usize {
        1
    }

    #[cfg(feature = "std")]
    fn transform(&self, _: &mut Lowering) -> Transform {
        Transform::Kth(self.0)
    }
}

impl<T: Element + PartialOrd> RunLines<T> for Kth {
    const WORK: usize = 16;
    const HAS_PLAIN_LOOPS: bool = true;

    #[inline(always)]
    fn most_plain(&self, lines: Bundle) -> usize {
        most_plain::<T>(lines)
    }

    #[inline(always)]
    unsafe fn plainly(&self, lines: Bundle, at: impl Fn(usize, usize) -> T, out: Strided<T>) {
        for line in 0..lines.count {
            let sorted = keys::sorted(lines.len, |place| at(line, place));
            // SAFETY: passed on from the caller.
            unsafe { out.at(line, 0).write(sorted[self.0]) };
        }
    }

    unsafe fn rows(&self, input: &dyn Matrix<T>, rows: usize, len: usize, out: Block<T>) {
        let height = cached::<T>(len).min(rows);
        let mut stack: Stack = Stack::uninit();
        let mut workspace = Workspace::new(&mut stack);
        let lines = workspace.block::<T>(height, len);
        for (first, rows) in pieces(rows, height) {
            let rect = Rect { row: first, col: 0, rows, cols: len };
            // SAFETY: the block holds the rows, which are filled before they are read (E2).
            unsafe {
                input.fill(rect, lines);
                order(slice::from_raw_parts_mut(lines.first, rect.rows * len), len, Some(self.0));
                for row in 0..rect.rows {
                    out.row(first + row).write(*lines.row(row).add(self.0));
                }
            }
        }
    }

    unsafe fn columns(
        &self,
        input: &dyn Matrix<T>,
        len: usize,
        cols: usize,
        out: Block<T>,
        _: usize,
    ) {
        // SAFETY: passed on from the caller.
        unsafe {
            for_strips(input, len, cols, |strip, lines| {
                order(lines, len, Some(self.0));
                for (col, line) in lines.chunks_exact(len).enumerate() {
                    out.first.add(strip.col + col).write(line[self.0]);
                }
            });
        }
    }
}

/// The positions of `line` in the order of their elements. `places` is working memory.
fn ranked<T: Element + PartialOrd>(
    line: &[T],
    places: &mut Vec<i64>,
) -> impl Iterator<Item = usize> {
    /// A line that is shorter is sorted sooner than its keys are made.
    const SHORT: usize = 8;
    if line.len() < SHORT || !keys::rank(line, places) {
        let is_number = |&place: &i64| !is_nan(line[place as usize]);
        places.clear();
        places.extend((0..line.len() as i64).filter(is_number));
        places.sort_by(|&a, &b| compare(&line[a as usize], &line[b as usize]));
        places.extend((0..line.len() as i64).filter(|place| !is_number(place)));
    }
    places.iter().map(|&place| place as usize)
}

impl<T: Element + PartialOrd> LineOp<T> for ArgSort {
    type Output = usize;

    #[cfg(feature = "std")]
    fn transform(&self, _: &mut Lowering) -> Transform {
        Transform::ArgSort
    }
}

impl<T: Element + PartialOrd> RunLines<T> for ArgSort {
    const WORK: usize = 128;

    unsafe fn rows(&self, input: &dyn Matrix<T>, rows: usize, len: usize, out: Block<usize>) {
        let (mut lease, mut words) = (Lease::new::<T>(len), Vec::with_capacity(len));
        let line = Block::dense(lease.start::<T>(), len);
        for row in 0..rows {
            // SAFETY: the lease holds a row, which is filled before it is read (E2), and every
            // result is written (E3).
            unsafe {
                input.fill(Rect { row, col: 0, rows: 1, cols: len }, line);
                let mut places = ranked(slice::from_raw_parts(line.first, len), &mut words);
                (0..len).for_each(|col| out.row(row).add(col).write(places.next().unwrap_or(0)));
            }
        }
    }

    unsafe fn columns(
        &self,
        input: &dyn Matrix<T>,
        len: usize,
        cols: usize,
        out: Block<usize>,
        _: usize,
    ) {
        let mut words = Vec::with_capacity(len);
        // SAFETY: passed on from the caller, and every result is written (E3).
        unsafe {
            for_strips(input, len, cols, |strip, lines| {
                for (col, line) in (strip.col..).zip(lines.chunks_exact(len)) {
                    let mut places = ranked(line, &mut words);
                    (0..len)
                        .for_each(|row| out.row(row).add(col).write(places.next().unwrap_or(0)));
                }
            });
        }
    }
}
