//! Cutting a FIR filter into pieces whose samples are in memory and fit the caches.

use core::slice;

use super::{
    filter_tiles::{Order, Piece, Term, filter, order, tile_width},
    lanes::{Lanes, Task},
    scratch::{STACK_BYTES, capacity, staged, with_scratch},
};
use crate::eval::{
    block::{Block, Matrix, Rect, Strided},
    copy::copy,
    pieces::pieces,
};

/// The most terms that are summed in registers.
const LONGEST: usize = 256;
/// The size of staged samples, when windows are tall or far apart.
pub const STAGED_BYTES: usize = 128 << 10;
/// The size of the samples under one row of a piece, which the next row reads again.
const REUSED_BYTES: usize = 32 << 10;
/// The rows whose padded ends are staged together: a multiple of every tile's height.
const BAND_ROWS: usize = 36;
/// A band of short rows has at least this many results.
const BAND_RESULTS: usize = 2048;
/// Rows up to this size leave most of a vector idle.
const SHORT_ROW_BYTES: usize = 16;

/// Fewer short rows than this do not repay the copy that joining them takes.
const FEWEST_JOINED: usize = 6;

/// The `results` of a filter, over the taps in `terms`.
pub struct Filter<'a, Tap, Sample, Output> {
    pub signal: &'a dyn Matrix<Sample>,
    pub taps: &'a dyn Matrix<Tap>,
    pub terms: Rect,
    /// How far the window moves from one row of results to the next, and one column to the next.
    pub steps: [usize; 2],
    pub results: Rect,
    /// Where the first of `results` goes.
    pub out: Block<Output>,
}

/// The tiles of some lanes, behind a pointer so that the rest is compiled once for all of them.
struct Tiles<'a, Tap, Sample, Output> {
    filter: &'a dyn Fn(&Piece<Tap, Sample, Output>),
    width: usize,
    taps_per_load: usize,
    /// Whether results that nobody asked for may be computed.
    may_waste: bool,
    order: fn(Rect, [usize; 2]) -> Order,
}

impl<Tap: Copy, Sample: Copy, Output: Copy> Task<Tap, Sample, Output>
    for Filter<'_, Tap, Sample, Output>
{
    #[inline(always)]
    unsafe fn run<L: Lanes<Factor = Tap, Input = Sample, Output = Output>>(&self, lanes: L) {
        // SAFETY: the pieces lie inside the filter that the caller vouches for (E1, E2, E3).
        unsafe {
            let filter = &|piece: &Piece<_, _, _>| filter(lanes, piece);
            let width = tile_width::<L>(self.terms, self.steps, self.results.rows);
            self.compute(&Tiles {
                filter,
                width,
                taps_per_load: L::TAPS_PER_LOAD,
                may_waste: L::NEVER_FAILS,
                order: order::<L>,
            })
        }
    }
}

impl<Tap: Copy, Sample: Copy, Output: Copy> Filter<'_, Tap, Sample, Output> {
    /// Makes one pass per block of taps, in row-major order.
    #[inline(never)]
    unsafe fn compute(&self, tiles: &Tiles<Tap, Sample, Output>) {
        let longest = LONGEST
            .min(capacity::<Term<Tap>>(STACK_BYTES))
            .min(capacity::<Sample>(STACK_BYTES) / 4);
        let all = self.terms;
        let len = longest.min(all.rows * all.cols);
        let tallest = if len < longest { all.rows } else { (longest / all.cols).max(1) };
        // SAFETY: each block lies inside the taps (E1) and has at most `len` of them (E2).
        let passes = |tap_room, table| unsafe {
            for (row, rows) in pieces(all.rows, tallest) {
                for (col, cols) in pieces(all.cols, longest) {
                    let terms = Rect { row: all.row + row, col: all.col + col, rows, cols };
                    let taps = (self.taps.stored(terms))
                        .unwrap_or_else(|| staged(self.taps, terms, tap_room, cols));
                    let order = (tiles.order)(terms, self.steps);
                    Pass { filter: self, tiles, terms, taps, table, order, resumed: row + col > 0 }
                        .compute();
                }
            }
        };
        with_scratch(len, |tap_room| with_scratch(len, |table| passes(tap_room, table)))
    }
}

/// How samples have been dealt out, and how far one phase is from the next.
#[derive(Clone, Copy)]
enum Phases {
    None,
    OfColumns(usize),
    OfRows(usize),
}

/// One block of taps, applied to all of a filter's results.
///
/// The methods take a `part` of those results, counted from the first. It must lie inside them.
struct Pass<'a, Tap, Sample, Output> {
    filter: &'a Filter<'a, Tap, Sample, Output>,
    tiles: &'a Tiles<'a, Tap, Sample, Output>,
    terms: Rect,
    taps: Strided<Tap>,
    /// Room for a term per tap.
    table: *mut Term<Tap>,
    order: Order,
    resumed: bool,
}

impl<Tap: Copy, Sample: Copy, Output: Copy> Pass<'_, Tap, Sample, Output> {
    /// The rows of samples that this many rows of results read.
    fn height(&self, rows: usize) -> usize {
        (rows - 1) * self.filter.steps[0] + self.terms.rows
    }

    /// Whether rows of samples are dealt into phases, so that short rows join into long ones.
    fn deals_rows(&self) -> bool {
        let Filter { steps: [down, step], results: Rect { cols, .. }, out, .. } = *self.filter;
        (down > 1 && step == 1 && self.terms.cols == 1)
            && (out.row_stride == cols as isize && cols * size_of::<Sample>() <= SHORT_ROW_BYTES)
    }

    fn has_phases(&self) -> bool {
        self.filter.steps[1] > 1 || self.deals_rows()
    }

    /// The samples that `part` reads.
    fn windows(&self, part: Rect) -> Rect {
        let Filter { results, steps: [down, step], .. } = *self.filter;
        Rect {
            row: (results.row + part.row) * down + self.terms.row,
            col: (results.col + part.col) * step + self.terms.col,
            rows: self.height(part.rows),
            cols: (part.cols - 1) * step + self.terms.cols,
        }
    }

    /// The samples that `part` reads, if the tiles can read them where they lie.
    fn in_place(&self, part: Rect) -> Option<Block<Sample>> {
        let windows = self.windows(part);
        self.filter.signal.stored(windows)?.block(windows.cols).filter(|_| !self.has_phases())
    }

    unsafe fn compute(&self) {
        let all = Rect { row: 0, col: 0, ..self.filter.results };
        // SAFETY: the parts divide up the results (E1, E2, E3).
        unsafe {
            if let Some(samples) = self.in_place(all) {
                return self.run(all, samples, Phases::None);
            }
            // A padded signal is still stored between its margins.
            let margin = self.terms.cols.next_multiple_of(self.tiles.width);
            let inner = all.cols.saturating_sub(margin + self.terms.cols - 1);
            let inner = inner - inner % self.tiles.width;
            let tallest = BAND_ROWS
                .max(2 * self.terms.rows)
                .max((BAND_RESULTS / all.cols).next_multiple_of(BAND_ROWS));
            for (row, rows) in pieces(all.rows, tallest) {
                let band = Rect { row, rows, ..all };
                let middle = Rect { col: margin, cols: inner, ..band };
                if let Some(samples) = self.in_place(band) {
                    self.run(band, samples, Phases::None);
                } else if let Some(samples) =
                    (inner > 2 * margin).then(|| self.in_place(middle)).flatten()
                {
                    self.stage(Rect { cols: margin, ..band });
                    self.run(middle, samples, Phases::None);
                    self.stage(Rect {
                        col: margin + inner,
                        cols: all.cols - margin - inner,
                        ..band
                    });
                } else {
                    self.stage(band);
                }
            }
        }
    }

    /// Computes `part` from copies of its samples, a cache's worth at a time.
    #[inline(never)]
    unsafe fn stage(&self, part: Rect) {
        if part.cols == 0 {
            return;
        }
        let (signal, [down, step], terms) = (self.filter.signal, self.filter.steps, self.terms);
        let bytes = if terms.rows == 1 && step == 1 { STACK_BYTES } else { STAGED_BYTES };
        let room = capacity::<Sample>(bytes);
        // A row of `n` results takes `(n - 1) * step + terms.cols` samples, and under `terms.cols`
        // more once its phases are of equal length.
        let fitting =
            (room / self.height(part.rows.min(terms.rows.div_ceil(down))) - 2 * terms.cols) / step
                + 1;
        let fitting = if self.deals_rows() { fitting.div_ceil(2) } else { fitting };
        let widest = part.cols.min(self.whole_tiles(fitting));
        let pitch = (widest - 1) * step + 2 * terms.cols;
        let pitch = if self.deals_rows() { 2 * widest } else { pitch };
        let tallest = part.rows.min((room / pitch - terms.rows) / down + 1);
        let len = self.height(tallest) * pitch;

        // SAFETY: each piece lies inside `part` (E1), and its samples take at most `len` (E2).
        let compute = |sample_room, phase_room| unsafe {
            for (row, rows) in pieces(part.rows, tallest) {
                for (col, cols) in pieces(part.cols, widest) {
                    let piece = Rect { row: part.row + row, col: part.col + col, rows, cols };
                    let windows = self.windows(piece);
                    let fill = || staged(signal, windows, sample_room, windows.cols);
                    let samples = || signal.stored(windows).unwrap_or_else(fill);
                    if step > 1 {
                        self.decimate(piece, samples(), Block::dense(phase_room, pitch));
                    } else if self.deals_rows() && rows > 1 {
                        self.deal_rows(piece, samples(), phase_room);
                    } else {
                        self.run(piece, Block::dense(fill().first, windows.cols), Phases::None);
                    }
                }
            }
        };
        with_scratch(len, |sample_room| {
            with_scratch(if self.has_phases() { len } else { 0 }, |phase_room| {
                compute(sample_room, phase_room)
            })
        })
    }

    /// Deals each row of samples into phases, so that adjacent results have adjacent windows.
    unsafe fn decimate(&self, part: Rect, samples: Strided<Sample>, room: Block<Sample>) {
        let (step, last) = (self.filter.steps[1], self.terms.cols - 1);
        let phase_len = part.cols + last / step;
        // SAFETY: only samples inside the windows are read (E1), and a row has room for them (E2).
        unsafe {
            for row in 0..self.height(part.rows) {
                let from = Strided {
                    first: samples.at(row, 0),
                    row_stride: samples.col_stride,
                    col_stride: samples.col_stride.wrapping_mul(step as isize),
                };
                let to = Block::dense(room.row(row), phase_len).strided();
                let whole = phase_len - 1;
                if whole > 0 {
                    copy(from, to, step.min(last + 1), whole);
                }
                copy(from.from(0, whole), to.from(0, whole), last % step + 1, 1);
            }
            self.run(part, room, Phases::OfColumns(phase_len))
        }
    }

    /// Deals whole rows into phases, so that adjacent rows of results have adjacent windows.
    unsafe fn deal_rows(&self, part: Rect, samples: Strided<Sample>, room: *mut Sample) {
        let (down, taps) = (self.filter.steps[0], self.terms.rows);
        let (room, tallest) = (Block::dense(room, part.cols), part.rows + (taps - 1) / down);
        let from =
            Strided { row_stride: samples.row_stride.wrapping_mul(down as isize), ..samples };
        // SAFETY: only samples inside the windows are read (E1). Each phase has room for the rows
        // of the first, and together they have fewer than twice the rows of the windows (E2).
        unsafe {
            for phase in 0..down.min(taps) {
                let from = Strided { first: samples.at(phase, 0), ..from };
                let rows = part.rows + (taps - 1 - phase) / down;
                copy(from, room.from(phase * tallest, 0).strided(), rows, part.cols);
            }
            self.run(part, room, Phases::OfRows(tallest * part.cols))
        }
    }

    /// Computes `part` from its samples.
    unsafe fn run(&self, part: Rect, mut samples: Block<Sample>, phases: Phases) {
        let (Rect { rows: tall, cols: wide, .. }, down) = (self.terms, self.filter.steps[0]);
        // SAFETY: passed on from the caller (E2).
        let terms = unsafe { self.tabulated(samples.row_stride, phases) };
        if !matches!(phases, Phases::OfRows(_)) {
            samples.row_stride = samples.row_stride.wrapping_mul(down as isize);
        }
        // Rows of results that skip rows of samples cannot share them.
        let row_len = if down == 1 { wide } else { terms.len() };
        let (out, resumed) = (self.filter.out.from(part.row, part.col), self.resumed);
        let (Rect { rows, cols, .. }, all, order) = (part, self.filter.results, self.order);
        let bytes = (all.rows * all.cols).saturating_mul(size_of::<Sample>());
        let filter = |samples, rows, cols, out| {
            (self.tiles.filter)(&Piece {
                terms,
                order,
                row_len,
                samples,
                rows,
                cols,
                out,
                resumed,
                bytes,
            })
        };
        let (pitch, is_short) = (samples.row_stride, rows > 1 && cols < self.tiles.width);
        if is_short && pitch == cols as isize && out.row_stride == pitch {
            // Short rows with no gaps between them are one long row.
            return filter(samples, 1, rows * cols, out);
        }
        let are_joined = self.filter.steps == [1, 1] && pitch == (cols + wide - 1) as isize;
        if is_short
            && are_joined
            && rows >= FEWEST_JOINED
            && wide <= cols + 8
            && self.tiles.may_waste
            && !resumed
        {
            // SAFETY: the windows that straddle two rows lie between the others (E2).
            return unsafe {
                as_one_row([rows, cols], pitch as usize, out, &|row, len, room| {
                    filter(samples.from(row, 0), 1, len, room)
                })
            };
        }
        let reused = || (REUSED_BYTES / (tall * size_of::<Sample>().max(1))).max(self.tiles.width);
        let widest =
            if tall > 1 && rows > 1 && !is_short { self.whole_tiles(reused()) } else { cols };
        for (col, cols) in pieces(cols, widest) {
            filter(samples.from(0, col), rows, cols, out.from(0, col));
        }
    }

    /// The terms, for samples that lie as [`Self::run`] takes them.
    unsafe fn tabulated(&self, row_stride: isize, phases: Phases) -> &[Term<Tap>] {
        let (Rect { rows, cols, .. }, [down, step]) = (self.terms, self.filter.steps);
        let mut len = 0;
        let mut push = |row: usize, col, phase: usize, along: usize, run: usize| {
            let (below, phase_start) = match phases {
                Phases::None => (row, 0),
                Phases::OfColumns(apart) => (row, phase * apart),
                Phases::OfRows(apart) => (row / down, row % down * apart),
            };
            let offset = below as isize * row_stride + (phase_start + along) as isize;
            // SAFETY: each tap is valid and is pushed once, and the table has room for all (E2).
            unsafe {
                let tap = *self.taps.at(row, col);
                self.table.add(len).write(Term { tap, offset, run: run as u16, leaps: 1 })
            };
            len += 1;
        };
        let most = self.tiles.taps_per_load;
        if self.order == Order::Columns {
            (0..cols).for_each(|col| (0..rows).for_each(|row| push(row, col, 0, col, 1)));
        } else if self.order == Order::Groups {
            for size in (1..=most).rev() {
                for phase in 0..step {
                    // A row's taps in one phase make whole groups, and then perhaps a smaller one.
                    let taps = if step == 1 { cols } else { (cols - phase).div_ceil(step) };
                    let whole = taps & !(most - 1);
                    let along = match size {
                        _ if size == most => 0..whole,
                        _ if size == taps - whole => whole..taps,
                        _ => continue,
                    };
                    for row in 0..rows {
                        along.clone().for_each(|k| push(row, phase + k * step, phase, k, size));
                    }
                }
            }
        } else {
            let row_phases = if most > 1 { down.min(rows) } else { 1 };
            for row in (0..row_phases).flat_map(|phase| (phase..rows).step_by(row_phases)) {
                if step == 1 {
                    (0..cols).for_each(|col| push(row, col, 0, col, cols - col));
                } else {
                    (0..cols).for_each(|col| push(row, col, col % step, col / step, 1));
                }
            }
        }
        // SAFETY: these were just written (E2).
        let terms = unsafe { slice::from_raw_parts_mut(self.table, len) };
        for k in (1..if row_stride == 2 { len } else { 0 }).rev() {
            if terms[k].offset == terms[k - 1].offset + 2 {
                terms[k - 1].leaps += terms[k].leaps;
            }
        }
        terms
    }

    /// `cols` rounded down to whole tiles, unless that leaves none.
    fn whole_tiles(&self, cols: usize) -> usize {
        if cols > self.tiles.width { cols - cols % self.tiles.width } else { cols }
    }
}

/// Has `filter(row, len, room)` compute short rows as one, in which they start `pitch` apart, and
/// drops the results between them.
///
/// # Safety
/// `out` has room for the rows (E2, E3), and `filter` initialises what it is given.
#[inline(never)]
unsafe fn as_one_row<T: Copy>(
    [rows, cols]: [usize; 2],
    pitch: usize,
    out: Block<T>,
    filter: &dyn Fn(usize, usize, Block<T>),
) {
    let tallest = rows.min((capacity::<T>(STACK_BYTES) - cols) / pitch + 1);
    with_scratch((tallest - 1) * pitch + cols, |room| {
        for (row, rows) in pieces(rows, tallest) {
            let room = Block::dense(room, pitch);
            filter(row, (rows - 1) * pitch + cols, room);
            // SAFETY: `room` now holds these rows (E2, E3).
            unsafe { copy(room.strided(), out.from(row, 0).strided(), rows, cols) }
        }
    })
}
