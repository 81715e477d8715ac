//! One layer of butterflies over a strip of columns.
//!
//! The transform decimates in frequency. A pass splits each group of rows into `radix` shorter
//! groups, in place, so the spectrum ends in digit-reversed order; the last pass undoes that by
//! where it puts each row.

use core::{array::from_fn, f64::consts::TAU, ops::Range};
use std::vec::Vec;

use fearless_simd::Simd;
use num_complex::Complex;

use super::{
    Precision,
    butterfly::{Butterfly, Lanes, Radix},
    strip::per_line,
};
use crate::{
    element::simd::vectorized,
    eval::{
        block::Block,
        hint::{prefetch, prefetch_far},
        pool::Line,
    },
};

/// The columns that are being transformed, and the memory that they pass through.
pub struct Strip<'plan, R> {
    pub input: Block<Complex<R>>,
    /// Where the last vector starts in a row of `input`.
    pub input_last: usize,
    /// Rows of `width` elements, as [`Lanes::store`] leaves them.
    pub work: Block<Complex<R>>,
    /// The number of columns, rounded up to whole vectors.
    pub width: usize,
    pub out: Block<Complex<R>>,
    /// Where the last vector starts in a row of `out`. It may overlap the one before.
    pub out_last: usize,
    /// The row of `out` that each row of `work` ends in.
    pub destinations: &'plan [u32],
    pub scale: R,
    /// Whether each butterfly asks for the next one's rows of `input` and `out`.
    pub prefetches: bool,
}

/// The place of a pass in the transform.
type Place = u8;
/// From the input to the working rows.
const FIRST: Place = 0;
const MIDDLE: Place = 1;
/// From the working rows to the result.
const LAST: Place = 2;

/// How many lines ahead the result is asked for.
const STORES_AHEAD: usize = 2;
/// One part in this many of a row sets the CPU fetching the rest.
const WARMED_SHARE: usize = 4;

type Kernel<R> = unsafe fn(&Pass<R>, &Strip<R>, Range<usize>);

pub struct Pass<R> {
    pub radix: usize,
    /// The number of rows in each group that the pass leaves.
    pub spacing: usize,
    /// `radix - 1` factors for each butterfly of a group.
    pub twiddles: Vec<Complex<R>>,
    is_last_but_one: bool,
    kernel: Kernel<R>,
}

impl<R: Precision> Pass<R> {
    /// Pass number `index` of a transform with these radices, of which there are at least two.
    pub fn new(radices: &[usize], index: usize) -> Self {
        let (radix, spacing) = (radices[index], radices[index + 1..].iter().product::<usize>());
        let steps = (0..spacing).flat_map(|row| (1..radix).map(move |point| row * point));
        let twiddles = steps.map(|step| root_of_unity(step, radix * spacing)).collect();
        let kernel = match index {
            0 => kernel::<R, FIRST>(radix),
            _ if index + 1 < radices.len() => kernel::<R, MIDDLE>(radix),
            _ => kernel::<R, LAST>(radix),
        };
        Self { radix, spacing, twiddles, is_last_but_one: index + 2 == radices.len(), kernel }
    }

    /// # Safety
    /// `rows` are whole groups, on which the earlier passes have run. The strip is valid for them
    /// (E2), and is in whole vectors of the current level.
    pub unsafe fn run(&self, strip: &Strip<R>, rows: Range<usize>) {
        // SAFETY: passed on from the caller.
        unsafe { (self.kernel)(self, strip, rows) }
    }
}

/// `exp(-2πi step / len)`. Only the angle from the nearest axis is rounded, so the roots on the
/// axes are exact.
fn root_of_unity<R: Precision>(step: usize, len: usize) -> Complex<R> {
    let quarters = (4 * step + len / 2) / len;
    let rest = (4 * step) as f64 - (quarters * len) as f64;
    let root =
        Complex::cis(-TAU * rest / (4 * len) as f64) * Complex::i().powu(3 * quarters as u32);
    Complex::new(R::rounded(root.re), R::rounded(root.im))
}

fn kernel<R: Precision, const PLACE: Place>(radix: usize) -> Kernel<R> {
    match radix {
        1 => at_current_level::<R, 1, PLACE>,
        2 => at_current_level::<R, 2, PLACE>,
        3 => at_current_level::<R, 3, PLACE>,
        4 => at_current_level::<R, 4, PLACE>,
        5 => at_current_level::<R, 5, PLACE>,
        8 => at_current_level::<R, 8, PLACE>,
        _ => unreachable!("there is no butterfly of {radix} points"),
    }
}

unsafe fn at_current_level<R: Precision, const RADIX: usize, const PLACE: Place>(
    pass: &Pass<R>,
    strip: &Strip<R>,
    rows: Range<usize>,
) where
    Radix<RADIX>: Butterfly<RADIX>,
{
    // SAFETY: passed on from the caller.
    vectorized!(simd => unsafe { butterflies::<R, _, RADIX, PLACE>(simd, pass, strip, rows) })
}

#[inline(always)]
unsafe fn butterflies<R: Precision, S: Simd, const RADIX: usize, const PLACE: Place>(
    simd: S,
    pass: &Pass<R>,
    strip: &Strip<R>,
    rows: Range<usize>,
) where
    Radix<RADIX>: Butterfly<RADIX>,
{
    let &Strip { input, input_last, work, width, out, out_last, scale, .. } = strip;
    let spacing = if PLACE == LAST { 1 } else { pass.spacing };
    let prefetches = PLACE != MIDDLE && strip.prefetches;
    let source = |row| if PLACE == FIRST { input.row(row) } else { work.row(row) };
    let destination =
        |row: usize| out.row(strip.destinations[row.min(strip.destinations.len() - 1)] as usize);
    let target = |row| if PLACE == LAST { destination(row) } else { work.row(row) };
    // Memory idles during a middle pass, so the one before the last asks for the start of its rows.
    let warms = PLACE == MIDDLE && pass.is_last_but_one;
    let upcoming = |row| match PLACE {
        FIRST => source(row + 1),
        MIDDLE => destination(row),
        _ if prefetches => target(row + RADIX),
        // The CPU does not fetch ahead of stores, even from the L2 cache.
        _ => target(row).wrapping_byte_add(STORES_AHEAD * size_of::<Line>()),
    };
    for group in rows.step_by(RADIX * spacing) {
        for offset in 0..spacing {
            let twiddles = &pass.twiddles[offset * (RADIX - 1)..][..RADIX - 1];
            let rows: [_; RADIX] = from_fn(|point| group + offset + point * spacing);
            let from: [_; RADIX] = from_fn(|point| source(rows[point]));
            let to: [_; RADIX] = from_fn(|point| target(rows[point]));
            let next: [_; RADIX] = from_fn(|point| upcoming(rows[point]));
            let mut col = 0;
            while col < width {
                if prefetches || PLACE == LAST {
                    for row in next {
                        for line in 0..size_of::<Lanes<R, S>>().div_ceil(size_of::<Line>()) {
                            prefetch(row.wrapping_add(col).cast::<Line>().wrapping_add(line));
                        }
                    }
                }
                if warms && col.is_multiple_of(WARMED_SHARE * per_line::<R>()) {
                    next.iter().for_each(|row| prefetch_far(row.wrapping_add(col / WARMED_SHARE)));
                }
                let from_col = if PLACE == FIRST { col.min(input_last) } else { col };
                let to_col = if PLACE == LAST { col.min(out_last) } else { col };
                // SAFETY: these rows are in the strip, and a whole vector follows each column (E2).
                unsafe {
                    let mut points = [Lanes::load(simd, from[0].add(from_col)); RADIX];
                    for point in 0..RADIX {
                        let lanes = Lanes::load(simd, from[point].add(from_col));
                        points[point] = if PLACE == FIRST { lanes.separated() } else { lanes };
                    }
                    let points = Radix::<RADIX>::of(points);
                    for point in 0..RADIX {
                        let lanes = match PLACE {
                            LAST => points[point].scaled(scale).paired(),
                            _ if point == 0 => points[point],
                            _ => points[point].times(twiddles[point - 1]),
                        };
                        lanes.store(to[point].add(to_col));
                    }
                }
                col += Lanes::<R, S>::LEN;
            }
        }
    }
}
