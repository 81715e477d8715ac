//! Filters, FFTs, QR and the radar chain.

use std::sync::Arc;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::{Mat, MatRef, Par};
use ndarray::{Zip, aview_mut1, aview1};
use num_traits::NumAssign;
use psiray_benches::{C32, Case, Element, buffer};
use rustfft::{FftDirection, FftPlanner};

use crate::multiply::{Layout::Plain, Library, Operand};
use crate::{for_chunks, matrix, matrix_mut, zip_for_each};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "fir/f32" => fir::<f32>(case),
        "fir/c32" => {
            fir::<C32>(case);
            overlap_save(case);
        }
        "fir-by-fft" => overlap_save(case),
        "convolve-2d" => convolve_2d(case),
        "fft-axis-0" => {
            let (x, [rows, columns]) = (case.input(0), case.dims(0));
            let mut fft = ColumnFft::new(rows);
            case.time("rustfft", |out| fft.run(x, columns, out));
        }
        "fft-axis-1" => {
            let (x, [_, columns]) = (case.input(0), case.dims(0));
            let Fft { plan, scratch } = Fft::new(columns, FftDirection::Forward);
            case.time("rustfft", |out| plan.process_immutable_with_scratch(x, out, scratch));
        }
        "qr" => qr(case),
        "radar" => radar(case),
        _ => {}
    }
}

/// The kernel back to front, which turns a convolution into sliding dot products.
fn reversed_taps<T: Element>(case: &Case) -> Vec<T> {
    case.input(1).iter().rev().copied().collect()
}

fn add_scaled<T: Copy + NumAssign>(out: &mut [T], scale: T, values: &[T]) {
    out.iter_mut().zip(values).for_each(|(out, &value)| *out += scale * value);
}

/// With a constant number of taps the compiler unrolls them and vectorises across outputs.
fn add_filtered<T: Copy + NumAssign, const TAPS: usize>(out: &mut [T], taps: &[T], signal: &[T]) {
    let taps: [T; TAPS] = taps.try_into().unwrap();
    for (out, window) in out.iter_mut().zip(signal.windows(TAPS)) {
        *out = (0..TAPS).fold(*out, |sum, k| sum + taps[k] * window[k]);
    }
}

type Filter<T> = fn(&mut [T], &[T], &[T]);

/// The ways to add a filtered signal to a run of outputs that fits the first-level cache.
fn filters<T: Copy + NumAssign>(taps: usize) -> [(&'static str, Filter<T>); 2] {
    let tap_by_tap: Filter<T> = |out, taps, signal| {
        taps.iter().enumerate().for_each(|(k, &tap)| add_scaled(out, tap, &signal[k..]));
    };
    let unrolled = match taps {
        3 => add_filtered::<T, 3>,
        5 => add_filtered::<T, 5>,
        7 => add_filtered::<T, 7>,
        16 => add_filtered::<T, 16>,
        17 => add_filtered::<T, 17>,
        _ => panic!("the unrolled loop is not instantiated for {taps} taps"),
    };
    [("loop", tap_by_tap), ("loop, constant taps", unrolled)]
}

fn fir<T: Element + NumAssign + ndarray::LinalgScalar>(case: &Case) {
    const BLOCK: usize = 2048;
    let (signal, taps) = (case.input::<T>(0), reversed_taps(case));
    for (name, filter) in filters(taps.len()) {
        case.time(name, |out| {
            for (block, out) in out.chunks_mut(BLOCK).enumerate() {
                out.fill(T::zero());
                filter(out, &taps, &signal[block * BLOCK..]);
            }
        });
    }
    case.time("ndarray", |out| {
        for (block, out) in out.chunks_mut(BLOCK).enumerate() {
            out.fill(T::zero());
            for (k, &tap) in taps.iter().enumerate() {
                let shifted = aview1(&signal[block * BLOCK + k..][..out.len()]);
                aview_mut1(out).scaled_add(tap, &shifted);
            }
        }
    });
}

fn convolve_2d(case: &Case) {
    let (image, taps) = (case.input::<f32>(0), reversed_taps(case));
    let ([_, width], [size, _]) = (case.dims(0), case.dims(1));
    let n = width - size + 1;
    for (name, filter) in filters(size) {
        case.time(name, |out| {
            for_chunks(case, out, n, |row, out| {
                out.fill(0.0);
                for (i, taps) in taps.chunks_exact(size).enumerate() {
                    filter(out, taps, &image[(row + i) * width..]);
                }
            });
        });
    }
    let image = matrix(image, width);
    case.time("ndarray", |out| {
        let mut out = matrix_mut(out, n);
        zip_for_each!(case, Zip::indexed(out.rows_mut()), |row, mut out| {
            out.fill(0.0);
            for ((i, j), &tap) in matrix(&taps, size).indexed_iter() {
                out.scaled_add(tap, &image.slice(ndarray::s![row + i, j..j + n]));
            }
        });
    });
}

/// A plan and its scratch space.
struct Fft {
    plan: Arc<dyn rustfft::Fft<f32>>,
    scratch: &'static mut [C32],
}

impl Fft {
    fn new(len: usize, direction: FftDirection) -> Self {
        let plan = FftPlanner::new().plan_fft(len, direction);
        let scratch = buffer(plan.get_inplace_scratch_len().max(plan.get_immutable_scratch_len()));
        Self { plan, scratch }
    }

    fn in_place(&mut self, values: &mut [C32]) {
        self.plan.process_with_scratch(values, self.scratch);
    }
}

/// Transforms columns by transposing a few at a time into a buffer that stays in cache.
struct ColumnFft {
    fft: Fft,
    block: &'static mut [C32],
}

impl ColumnFft {
    const COLUMNS: usize = 16;

    fn new(rows: usize) -> Self {
        Self { fft: Fft::new(rows, FftDirection::Forward), block: buffer(rows * Self::COLUMNS) }
    }

    fn run(&mut self, input: &[C32], width: usize, out: &mut [C32]) {
        let rows = input.len() / width;
        for start in (0..width).step_by(Self::COLUMNS) {
            let block = &mut self.block[..rows * Self::COLUMNS.min(width - start)];
            for (i, row) in input.chunks_exact(width).enumerate() {
                block.chunks_exact_mut(rows).zip(&row[start..]).for_each(|(to, &x)| to[i] = x);
            }
            self.fft.in_place(block);
            for (i, row) in out.chunks_exact_mut(width).enumerate() {
                row[start..]
                    .iter_mut()
                    .zip(block.chunks_exact(rows))
                    .for_each(|(x, of)| *x = of[i]);
            }
        }
    }
}

/// Correlates blocks of a signal with fixed taps, without conjugating them.
struct FftFilter {
    forward: Fft,
    inverse: Fft,
    response: &'static [C32],
    block: &'static mut [C32],
}

impl FftFilter {
    fn new(taps: &[C32], len: usize) -> Self {
        let mut inverse = Fft::new(len, FftDirection::Inverse);
        let response = buffer(len);
        response.fill(C32::ZERO);
        response.iter_mut().zip(taps).for_each(|(to, tap)| *to = tap / len as f32);
        inverse.in_place(response);
        Self {
            forward: Fft::new(len, FftDirection::Forward),
            inverse,
            response,
            block: buffer(len),
        }
    }

    /// Filters the start of `signal`; `out` must not reach the outputs that wrap around.
    fn run(&mut self, signal: &[C32], out: &mut [C32]) {
        if let Some(signal) = signal.get(..self.block.len()) {
            let Fft { plan, scratch } = &mut self.forward;
            plan.process_immutable_with_scratch(signal, self.block, scratch);
        } else {
            self.block[..signal.len()].copy_from_slice(signal);
            self.block[signal.len()..].fill(C32::ZERO);
            self.forward.in_place(self.block);
        }
        self.block.iter_mut().zip(self.response).for_each(|(x, response)| *x *= response);
        self.inverse.in_place(self.block);
        out.copy_from_slice(&self.block[..out.len()]);
    }
}

fn overlap_save(case: &Case) {
    let (signal, taps) = (case.input(0), reversed_taps(case));
    for len in [4, 8, 16].map(|factor| (factor * taps.len()).next_power_of_two()) {
        let (mut filter, step) = (FftFilter::new(&taps, len), len - taps.len() + 1);
        case.time(&format!("rustfft, blocks of {len}"), |out| {
            for (block, out) in out.chunks_mut(step).enumerate() {
                filter.run(&signal[block * step..], out);
            }
        });
    }
}

/// Times the factorisation into R and Householder reflections, and checks the moduli of R.
fn qr(case: &Case) {
    let [rows, n] = case.dims(0);
    let a = MatRef::from_row_major_slice(case.input::<C32>(0), rows, n).to_owned();
    let moduli = |r: &dyn Fn(usize, usize) -> C32| {
        (0..n * n).map(|at| if at / n <= at % n { r(at / n, at % n).norm() } else { 0.0 }).collect()
    };

    let block = qr::recommended_block_size::<C32>(rows, n);
    let mut factors = Mat::zeros(block, n);
    let space = qr::qr_in_place_scratch::<C32>(rows, n, block, Par::Seq, Default::default());
    let mut space = MemBuffer::new(space);
    let factorise = |r: &mut Mat<C32>| {
        r.copy_from(&a);
        let stack = MemStack::new(&mut space);
        qr::qr_in_place(r.as_mut(), factors.as_mut(), Par::Seq, stack, Default::default());
    };
    case.time_with("faer", a.clone(), factorise, |r| moduli(&|i, j| r[(i, j)]));

    let a = nalgebra::DMatrix::from_row_slice(rows, n, case.input::<C32>(0));
    case.time_with(
        "nalgebra",
        a.clone().qr(),
        |qr| *qr = a.clone().qr(),
        |qr| {
            let r = qr.r();
            moduli(&|i, j| r[(i, j)])
        },
    );
}

fn radar(case: &Case) {
    let ([frame, pulse, weights], [channels, pulses, samples]) = (case.inputs(), case.dims(0));
    let (ranges, [beams, _]) = (samples - pulse.len() + 1, case.dims(2));
    let cells = pulses * ranges;
    let mut matched = FftFilter::new(&pulse.iter().map(C32::conj).collect::<Vec<_>>(), samples);
    let mut doppler = ColumnFft::new(pulses);
    let [compressed, maps, steered] = [cells, channels * cells, beams * cells].map(buffer);
    case.time("rustfft + faer", |out| {
        for (channel, map) in frame.chunks_exact(pulses * samples).zip(maps.chunks_exact_mut(cells))
        {
            for (echo, out) in
                channel.chunks_exact(samples).zip(compressed.chunks_exact_mut(ranges))
            {
                matched.run(echo, out);
            }
            doppler.run(compressed, ranges, map);
        }
        let (weights, maps) =
            (Operand::new(weights, beams, Plain), Operand::new(maps, channels, Plain));
        Library::Faer(Par::Seq).multiply(steered, weights, maps);
        out.iter_mut().zip(&*steered).for_each(|(power, beam)| *power = beam.norm_sqr());
    });
}
