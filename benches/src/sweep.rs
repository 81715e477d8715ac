//! The harness that both sides of the sweep share.
//!
//! `scripts/sweep` starts each side with `TYPE DIMS WAYS [OPERATION...]`, as in
//! `f32 8x8 contiguous:eval,reversed:assign add`. For each operation and way, a side prints one line
//! for each contender, with its time and a digest of its result.

use std::time::{Duration, Instant};
use std::{env, hint::black_box};

use num_complex::Complex;

use crate::C32;

/// The taps of the filters, and the side of the small square operand.
pub const TAPS: usize = 3;
/// Products with a square operand are left out if it would have more rows than this.
pub const LARGEST_SQUARE: usize = 1024;

/// A type that inputs or results are made of.
pub trait Value: Copy + Default + Send + Sync + 'static {
    /// An input that grows with `unit`. For `0.0..1.0` none is zero, and no result overflows.
    fn sample(unit: f64) -> Self;
    /// A number that changes when the value does.
    fn number(self) -> f64;
}

macro_rules! values {
    ($($type:ty: |$unit:ident| $sample:expr, |$value:ident| $number:expr;)*) => {$(
        impl Value for $type {
            fn sample($unit: f64) -> Self {
                $sample
            }
            fn number(self) -> f64 {
                let $value = self;
                $number
            }
        }
    )*};
}
values! {
    f32: |unit| 0.5 + unit as f32, |value| value.into();
    f64: |unit| 0.5 + unit, |value| value;
    i16: |unit| (1.0 + 100.0 * unit) as i16, |value| value.into();
    i64: |unit| 1 + (100.0 * unit) as i64, |value| value as f64;
    usize: |unit| (u32::MAX as f64 * unit) as usize, |value| value as f64;
    bool: |unit| unit < 0.5, |value| value.into();
    Complex<f64>: |unit| Complex::new(0.5 + unit, 0.0), |value| value.re + 2.0 * value.im;
    C32: |unit| C32::new(0.5 + unit as f32, (1e3 * unit).fract() as f32),
        |value| f64::from(value.re) + 2.0 * f64::from(value.im);
}

/// The same pseudo-random input on both sides.
pub fn samples<T: Value>(seed: u64, len: usize) -> impl Iterator<Item = T> {
    (0..len as u64).map(move |index| {
        let mixed = (index + (seed << 40) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        T::sample((mixed >> 40) as f64 / f64::from(1 << 24))
    })
}

/// The elements of a symmetric, positive definite matrix, whose diagonal outweighs the rest.
pub fn definite<T: Value>(side: usize) -> impl Iterator<Item = T> {
    let unit = move |i: usize, j: usize| if i == j { 2 * side + i } else { (i * j) % 2 } as f64;
    (0..side * side).map(move |at| T::sample(unit(at / side, at % side)))
}

/// Random positions along an axis, as many as it is long.
pub fn positions(len: usize) -> impl Iterator<Item = usize> {
    samples::<usize>(0, len).map(move |position| position % len)
}

/// How the first operand lies in memory. The others are contiguous.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Row-major, with extents that the compiler knows.
    Constant,
    /// Row-major.
    Contiguous,
    /// With the last axis running backwards.
    Reversed,
    /// Column-major.
    Transposed,
}

/// Every layout, in the order of their numbers.
pub const LAYOUTS: [Layout; 4] =
    [Layout::Constant, Layout::Contiguous, Layout::Reversed, Layout::Transposed];

/// Where the result goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// To a reused buffer, or to the caller if it is one value.
    Assign,
    /// To a new buffer.
    Eval,
    /// As `Assign`, on every core.
    Par,
}

/// What this process is to time.
pub struct Request {
    /// `f32`, `f64`, `c32` or `i16`.
    pub element: String,
    /// The extents of the operands: one or two.
    pub dims: Vec<usize>,
    ways: Vec<(Layout, Mode, String)>,
    operations: Vec<String>,
}

impl Request {
    /// Reads the command line.
    pub fn from_args() -> Self {
        let args: Vec<String> = env::args().skip(1).collect();
        let [element, dims, ways, operations @ ..] = &args[..] else {
            panic!("nothing was asked for: run the sweep with scripts/sweep");
        };
        let way = |name: &str| {
            let (layout, mode) = name.split_once(':').expect("a way is LAYOUT:MODE");
            let layout = match layout {
                "constant" => Layout::Constant,
                "reversed" => Layout::Reversed,
                "transposed" => Layout::Transposed,
                _ => Layout::Contiguous,
            };
            let mode = match mode {
                "eval" => Mode::Eval,
                "par" => Mode::Par,
                _ => Mode::Assign,
            };
            (layout, mode, name.to_owned())
        };
        Self {
            element: element.clone(),
            dims: dims.split('x').map(|extent| extent.parse().unwrap()).collect(),
            ways: ways.split(',').map(way).collect(),
            operations: operations.to_vec(),
        }
    }

    /// The rows and columns; a vector is one row.
    pub fn size(&self) -> [usize; 2] {
        [self.dims.iter().rev().skip(1).product(), self.dims[self.dims.len() - 1]]
    }

    /// Whether some way has this layout.
    pub fn has(&self, layout: Layout) -> bool {
        self.ways.iter().any(|way| way.0 == layout)
    }

    /// The ways in which to time an operation: none if it was not asked for.
    pub fn trials<'a>(&'a self, operation: &'a str) -> impl Iterator<Item = Trial<'a>> {
        let wanted = self.operations.is_empty() || self.operations.iter().any(|o| o == operation);
        let ways = self.ways.iter().filter(move |_| wanted);
        ways.map(move |(layout, mode, way)| Trial { layout: *layout, mode: *mode, operation, way })
    }
}

/// One operation in one way.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// That of the first operand.
    pub layout: Layout,
    /// Where the result goes.
    pub mode: Mode,
    operation: &'a str,
    way: &'a str,
}

impl Trial<'_> {
    /// Prints a contender's time, and a digest of the result that it left.
    pub fn report<T: Value>(&self, contender: &str, time: f64, result: &[T]) {
        // An odd step meets every column of a matrix whose rows are a power of two long.
        let checked = result.iter().step_by((result.len() / 2048) | 1).map(|value| value.number());
        let (mut digest, mut scale) = (0.0, 0.0);
        for (value, weight) in checked.zip(samples::<f64>(7, usize::MAX)) {
            digest += value * (weight - 1.0);
            scale += (value * (weight - 1.0)).powi(2);
        }
        let (Self { operation, way, .. }, len) = (self, result.len());
        println!("{operation}\t{way}\t{contender}\t{time}\t{len}\t{digest}\t{}", scale.sqrt());
    }
}

/// The least time of a call, in seconds. Each side makes one indirect call inside `run`.
#[inline(always)]
pub fn least_time(mut run: impl FnMut()) -> f64 {
    const SAMPLE: Duration = Duration::from_micros(20);
    const ENOUGH: Duration = Duration::from_millis(2);
    const SLOW: Duration = Duration::from_millis(30);
    let (start, mut calls, mut samples, mut least) = (Instant::now(), 1, 0, f64::INFINITY);
    while samples < 2 || samples < 8 && start.elapsed() < ENOUGH {
        let before = Instant::now();
        (0..black_box(calls)).for_each(|_| run());
        let time = before.elapsed();
        if time < SAMPLE {
            calls *= 3;
            continue;
        }
        least = least.min(time.as_secs_f64() / f64::from(calls));
        samples += if time > SLOW { 2 } else { 1 };
    }
    least
}
