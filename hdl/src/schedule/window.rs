//! Finds the reads that a shift register can serve.

use num_integer::gcd;

use super::{
    Window,
    progress::{never_falls, slopes},
};
use crate::model::{Array, Index, Range};

/// The chunk that suits these reads of an input, of which `beat` elements can arrive in a cycle.
pub(super) fn best_chunk(array: &Array, reads: &[Vec<Index>], beat: usize) -> usize {
    let (Some(&row), Some(along)) = (array.dims.last(), reads[0].last()) else { return 1 };
    let step = along.terms.iter().fold(0, |step, (factor, _)| gcd(step, factor.unsigned_abs()));
    let step = if step == 0 { row } else { step };
    let divides = |lanes: &usize| step.is_multiple_of(*lanes) && *lanes <= row;
    let wide = (beat..=(2 * beat).max(reads.len().min(step)))
        .find(divides)
        .filter(|_| !along.terms.is_empty());
    wide.or_else(|| (1..=beat).rfind(divides)).unwrap_or(1)
}

/// The window for these reads of an array that arrives in chunks of `lanes`, if they all move
/// forwards together.
pub(super) fn window(
    array: &Array,
    lanes: usize,
    reads: &[Vec<Index>],
    loops: &[Range],
) -> Option<Window> {
    let together = |read: &Vec<Index>| read.iter().zip(&reads[0]).all(|(a, b)| a.terms == b.terms);
    reads.iter().all(together).then_some(())?;
    let padded = |axis: usize| {
        let (least, greatest) = reads[0][axis].range();
        let chunk = if axis + 1 == array.dims.len() { lanes } else { 1 };
        (
            array.dims[axis].div_ceil(chunk),
            array.dims[axis].max((greatest - least) as usize + 1).div_ceil(chunk),
            chunk,
        )
    };
    let pitches: Vec<_> = (0..array.dims.len()).map(padded).collect();
    let position = |read: &[Index]| {
        let axes = read.iter().zip(&pitches);
        axes.fold(Index::default(), |sum, (at, (_, pitch, chunk))| {
            sum * (pitch * chunk) as isize + at.clone()
        })
    };
    let (slopes, width) = (slopes(&position(&reads[0]), loops)?, lanes as isize);
    (never_falls(&slopes, loops) && slopes.iter().all(|slope| slope % width == 0)).then_some(())?;

    let offsets: Vec<_> = reads.iter().map(|read| position(read).constant).collect();
    // Waiting for one chunk at least ties the reader to its job.
    let newest = offsets.iter().fold(0, |newest, offset| offset.div_euclid(width).max(newest));
    let tap = |(read, offset): (&Vec<Index>, isize)| {
        (
            read.clone(),
            (newest - offset.div_euclid(width)) as usize,
            offset.rem_euclid(width) as usize,
        )
    };
    let moving = Index { constant: 0, ..position(&reads[0]) };
    Some(Window {
        lanes,
        pitches: pitches.iter().skip(1).map(|&(real, pitch, _)| (real, pitch)).collect(),
        needed: moving.divide(lanes).0 + (newest + 1),
        taps: reads.iter().zip(offsets).map(tap).collect(),
    })
}

impl Window {
    /// The cycles that a reader with these loops waits between points, while chunks that it skips
    /// are shifted in.
    pub fn stalls(&self, loops: &[Range]) -> u64 {
        let (mut stalls, mut rewound) = (0u64, 0);
        for range in loops.iter().rev() {
            let (slope, steps) = (self.needed.slope(range.var) as u64, range.var.extent as u64);
            let skipped = slope.saturating_sub(rewound + 1);
            stalls = stalls.saturating_mul(steps).saturating_add(skipped * (steps - 1));
            rewound += slope * (steps - 1);
        }
        stalls
    }
}
