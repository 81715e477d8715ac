//! Which elements are printed, and the brackets, gaps and line breaks around them.

use core::fmt::{self, Write};

use super::spaces;

const MAX_RANK: usize = 8;
const LINE_WIDTH: usize = 75;
/// Larger arrays are elided.
const MOST_IN_FULL: usize = 1000;
/// Three positions at each end of four axes. Higher ranks show fewer, to stay within this.
const MOST_WHEN_ELIDED: usize = 6 * 6 * 6 * 6;
const GAP: &str = "...";

/// Writes the element at an index, less the spaces that end it, and returns how many those are.
type Cell<'a> = &'a dyn Fn(&[usize], &mut dyn Write) -> Result<usize, fmt::Error>;

#[derive(Clone, Copy)]
pub struct Grid<'a> {
    dims: &'a [usize],
    /// What follows every item but the last of its row.
    comma: &'a str,
    /// How many positions appear at each end of an axis.
    edge: usize,
}

impl<'a> Grid<'a> {
    pub fn new(dims: &'a [usize], comma: &'a str, in_full: bool) -> Self {
        let shown = |edge: usize| dims.iter().map(|&n| n.min(2 * edge)).product::<usize>();
        let edge = if in_full || dims.iter().product::<usize>() <= MOST_IN_FULL {
            usize::MAX / 2
        } else {
            [3, 2].into_iter().find(|&edge| shown(edge) <= MOST_WHEN_ELIDED).unwrap_or(1)
        };
        Self { dims, comma, edge }
    }

    /// The positions that appear along `axis`, with `None` for the gap.
    fn positions(self, axis: usize) -> impl Iterator<Item = Option<usize>> {
        let extent = self.dims[axis];
        let (front, back) =
            if extent > 2 * self.edge { (self.edge, extent - self.edge) } else { (extent, extent) };
        (0..front).map(Some).chain((front < back).then_some(None)).chain((back..extent).map(Some))
    }

    /// Calls `each` with every index that appears.
    pub fn visit(self, each: &mut dyn FnMut(&[usize])) {
        if !self.dims.contains(&0) {
            self.visit_from(0, &mut [0; MAX_RANK][..self.dims.len()], each);
        }
    }

    fn visit_from(self, axis: usize, index: &mut [usize], each: &mut dyn FnMut(&[usize])) {
        if axis == index.len() {
            return each(index);
        }
        for position in self.positions(axis).flatten() {
            index[axis] = position;
            self.visit_from(axis + 1, index, each);
        }
    }

    /// Prints the array, each of whose cells is `width` characters wide.
    pub fn print(self, out: &mut dyn Write, width: usize, cell: Cell<'_>) -> fmt::Result {
        match self.dims {
            [] => cell(&[], out).map(drop),
            dims if dims.contains(&0) => out.write_str("[]"),
            dims => self.print_block(0, &mut [0; MAX_RANK][..dims.len()], out, width, cell),
        }
    }

    fn print_block(
        self,
        axis: usize,
        index: &mut [usize],
        out: &mut dyn Write,
        width: usize,
        cell: Cell<'_>,
    ) -> fmt::Result {
        let inner_axes = index.len() - 1 - axis;
        if inner_axes == 0 {
            return self.print_row(index, out, width, cell);
        }
        out.write_char('[')?;
        for (count, position) in self.positions(axis).enumerate() {
            if count > 0 {
                out.write_str(self.comma)?;
                (0..inner_axes).try_for_each(|_| out.write_char('\n'))?;
                spaces(out, axis + 1)?;
            }
            match position {
                Some(position) => {
                    index[axis] = position;
                    self.print_block(axis + 1, index, out, width, cell)?;
                }
                None => out.write_str(GAP)?,
            }
        }
        out.write_char(']')
    }

    fn print_row(
        self,
        index: &mut [usize],
        out: &mut dyn Write,
        width: usize,
        cell: Cell<'_>,
    ) -> fmt::Result {
        // Every line leaves room for all the brackets, on both sides.
        let rank = index.len();
        let (mut column, mut owed) = (rank, 0);
        out.write_char('[')?;
        for (count, position) in self.positions(rank - 1).enumerate() {
            let width = position.map_or(GAP.len(), |_| width);
            if count > 0 {
                out.write_str(self.comma)?;
                column += self.comma.len() + 1;
                if column + width > LINE_WIDTH - rank {
                    out.write_char('\n')?;
                    spaces(out, rank)?;
                    column = rank;
                } else {
                    spaces(out, owed + 1)?;
                }
            }
            owed = match position {
                Some(position) => {
                    index[rank - 1] = position;
                    cell(index, out)?
                }
                None => out.write_str(GAP).map(|()| 0)?,
            };
            column += width;
        }
        spaces(out, owed)?;
        out.write_char(']')
    }
}
