//! Pulse compression and Doppler filtering, one cache-sized block of ranges at a time.
//!
//! Compression is by overlap-save, with neighbouring pulses as the rows of a [`Group`].

use core::array::from_fn;
use std::vec::Vec;

use num_complex::Complex;

use crate::eval::{
    block::Block,
    fft::{
        Direction, Extents, columns,
        correlation::{self, FEWEST_VECTORS, Group, Paired, ROWS},
    },
    pool::{Lease, Line},
};

/// A block is at least this many pulse lengths, which bounds the work that overlap repeats.
const PULSES_PER_BLOCK: usize = 4;
/// Shorter blocks would read too little of each row for the memory to stream.
const SHORTEST_BLOCK: usize = 512;

/// A transmitted pulse, and its response for the block length and the level that were used last.
#[derive(Clone)]
pub struct MatchedFilter<R> {
    pulse: Vec<Complex<R>>,
    /// The vectors in a block, and the samples of a row in a vector.
    prepared_for: [usize; 2],
    diagonals: Vec<R>,
}

impl<R> MatchedFilter<R> {
    pub fn new(pulse: Vec<Complex<R>>) -> Self {
        assert!(!pulse.is_empty());
        Self { pulse, prepared_for: [0; 2], diagonals: Vec::new() }
    }

    pub fn taps(&self) -> usize {
        self.pulse.len()
    }
}

/// Correlates each row of `frame` with the pulse where they overlap fully, then transforms each
/// channel across its pulses, under `window`.
///
/// `frame` is by channel, pulse and sample, and `out` by channel, Doppler bin and range.
pub fn range_doppler<R: Paired>(
    filter: &mut MatchedFilter<R>,
    window: &[R],
    frame: &[Complex<R>],
    samples: usize,
    out: &mut [Complex<R>],
) {
    let (pulses, taps) = (window.len(), filter.taps());
    assert!(pulses > 0 && taps <= samples);
    let (channels, ranges) = (frame.len() / (pulses * samples), samples - taps + 1);
    assert_eq!(out.len(), channels * pulses * ranges);

    let lanes = correlation::lanes::<R>();
    let block = (PULSES_PER_BLOCK * taps).max(SHORTEST_BLOCK).min(samples);
    let block = block.next_power_of_two().max(FEWEST_VECTORS * lanes);
    let (vectors, step) = (block / lanes, (block - taps + 1).min(ranges));
    let plan = correlation::plan::<R>(vectors);
    if filter.prepared_for != [vectors, lanes] {
        filter.diagonals =
            correlation::diagonals(&plan, lanes, |k| filter.pulse.get(k).map(Complex::conj));
        filter.prepared_for = [vectors, lanes];
    }

    // An extra line in each row spreads the rows over the sets of the cache.
    let stride = block + size_of::<Line>() / size_of::<Complex<R>>();
    let mut leases = [ROWS * block, pulses * stride].map(Lease::new::<Complex<R>>);
    let (work, compressed) = (leases[0].start(), Block::dense(leases[1].start(), stride));
    let frame = Block::dense(frame.as_ptr().cast_mut(), samples);
    let out = Block::dense(out.as_mut_ptr(), ranges);

    // The last block of a row starts early, so that it is whole.
    let start = |range: usize| range.min(ranges - step);
    let groups = (0..channels).flat_map(|channel| {
        let blocks = (0..ranges).step_by(step);
        blocks.flat_map(move |range| {
            (0..pulses).step_by(ROWS).map(move |pulse| (channel * pulses, range, pulse))
        })
    });
    let mut groups = groups.peekable();
    while let Some((first_row, range, pulse)) = groups.next() {
        // A short group repeats its last row.
        let rows: [usize; ROWS] = from_fn(|row| (pulse + row).min(pulses - 1));
        let (next_row, next_range, next_pulse) = groups.peek().copied().unwrap_or_default();
        let mut group = Group {
            input: rows.map(|row| frame.from(first_row + row, start(range)).first),
            work,
            out: rows.map(|row| compressed.row(row)),
            kept: step.div_ceil(lanes),
            gains: rows.map(|row| window[row]),
            upcoming: [
                from_fn(|row| frame.from(next_row + next_pulse + row, start(next_range)).first),
                rows.map(|row| out.from(first_row + row, range).first),
            ],
        };
        // SAFETY: each row of the group has a block of samples, or is padded to one in its row of
        // `compressed`, which is read before it is written. The leases have room (E2), and the
        // ranges that are transformed lie inside `out` (E3).
        unsafe {
            if samples < block {
                for (&from, &to) in group.input.iter().zip(&group.out) {
                    to.copy_from_nonoverlapping(from, samples);
                    to.add(samples).write_bytes(0, block - samples);
                }
                group.input = group.out;
            }
            group.correlate(&plan.passes, &filter.diagonals);
            if pulse + ROWS >= pulses {
                let fresh = compressed.from(0, range - start(range)).strided();
                let extents =
                    Extents { len: pulses, count: step.min(ranges - range), total: ranges };
                columns::transform(Direction::Forward, &fresh, extents, out.from(first_row, range));
            }
        }
    }
}
