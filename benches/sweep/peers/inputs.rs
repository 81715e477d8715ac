//! The inputs, and the timing of a computation on them in each mode.

use std::hint::black_box;

use psiray_benches::sweep::{
    LARGEST_SQUARE, Layout, Mode, Request, TAPS, Value, least_time, positions, samples,
};
use rayon::prelude::*;

/// The same values as psiray's `Operands`, each on a cache line.
pub struct Inputs<'a, T: 'static> {
    pub request: &'a Request,
    pub size: [usize; 2],
    pub a: &'static [T],
    pub b: &'static [T],
    pub row: &'static [T],
    pub column: &'static [T],
    /// Empty if it would be too large.
    pub square: &'static [T],
    pub taps: [T; TAPS],
    pub kernel: [T; TAPS * TAPS],
    pub some_rows: Vec<usize>,
    pub some_columns: Vec<usize>,
}

/// Makes `len` elements that start on a cache line, inside `owner`.
fn aligned<T: Value>(owner: &mut Vec<T>, len: usize) -> &mut [T] {
    owner.resize(len + 64, T::sample(0.0));
    let start = owner.as_ptr().align_offset(64).min(64);
    &mut owner[start..start + len]
}

fn input<T: Value>(seed: u64, len: usize) -> &'static [T] {
    let values = aligned(Box::leak(Box::default()), len);
    values.iter_mut().zip(samples(seed, len)).for_each(|(slot, value)| *slot = value);
    values
}

/// Computes the whole of a result.
pub type Whole<'a, U> = &'a dyn Fn(&mut [U]);
/// How many elements a row of a result has, and what computes its rows from a given one on.
pub type Bands<'a, U> = (usize, &'a (dyn Fn(usize, &mut [U]) + Sync));

impl<'a, T: Value> Inputs<'a, T> {
    pub fn new(request: &'a Request) -> Self {
        let [rows, cols] = request.size();
        Self {
            request,
            size: [rows, cols],
            a: input(0, rows * cols),
            b: input(1, rows * cols),
            row: input(2, cols),
            column: input(3, rows),
            square: input(4, if cols <= LARGEST_SQUARE { cols * cols } else { 0 }),
            taps: input(5, TAPS).try_into().unwrap(),
            kernel: input(6, TAPS * TAPS).try_into().unwrap(),
            some_rows: positions(rows).collect(),
            some_columns: positions(cols).collect(),
        }
    }

    /// Times the writing of `len` elements. Under `par`, `bands` runs on every core as well.
    #[inline(never)]
    pub fn time<U: Value>(
        &self,
        (contender, layout, name): (&str, Layout, &str),
        len: usize,
        whole: Whole<U>,
        bands: Option<Bands<U>>,
    ) {
        let whole = black_box(whole);
        for trial in self.request.trials(name).filter(|trial| trial.layout == layout) {
            let mut owner = Vec::new();
            let out = aligned(&mut owner, len);
            if trial.mode == Mode::Eval {
                let mut new = Vec::new();
                let time = least_time(|| new = written(len, whole));
                trial.report(contender, time, &new);
                continue;
            }
            trial.report(contender, least_time(|| whole(out)), out);
            if let (Mode::Par, Some((cols, band))) = (trial.mode, bands) {
                let rows = (len / cols).div_ceil(4 * rayon::current_num_threads());
                let time = least_time(|| {
                    let parts = out.par_chunks_mut(rows * cols).enumerate();
                    parts.for_each(|(part, out)| band(part * rows, out))
                });
                trial.report(&format!("{contender} and rayon"), time, out);
            }
        }
    }

    /// Times a computation that changes `state`, of which `result` gives the part to check after
    /// the first call.
    #[inline(never)]
    pub fn time_state<State, U: Value>(
        &self,
        (contender, layout, name): (&str, Layout, &str),
        state: &dyn Fn() -> State,
        run: &dyn Fn(&mut State),
        result: &dyn Fn(&State) -> Vec<U>,
    ) {
        let run = black_box(run);
        for trial in self.request.trials(name).filter(|trial| trial.layout == layout) {
            let mut state = state();
            run(&mut state);
            let first = result(&state);
            trial.report(contender, least_time(|| run(&mut state)), &first);
        }
    }
}

/// A new vector, which is not cleared first, as that of an iterator or of ndarray is not.
#[allow(clippy::uninit_vec, reason = "clearing it would handicap the peers")]
#[inline(always)]
fn written<U: Value>(len: usize, whole: Whole<U>) -> Vec<U> {
    let mut new = Vec::with_capacity(len);
    // SAFETY: the elements are plain numbers, and `whole` writes each before it reads it.
    unsafe { new.set_len(len) };
    whole(&mut new);
    new
}
