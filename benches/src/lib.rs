//! The harness that psiray's benchmarks and the Rust peers share.
//!
//! `cases.py` defines the cases. For each one `scripts/bench` writes the inputs and the expected
//! result to a directory and starts every benchmark program with the arguments
//! `DIRECTORY KERNEL TOLERANCE THREADS DIMS...`, where each `DIMS` reads like `512x512`. With
//! `CHECK_ONLY` in the environment, results are checked and every time is reported as zero.
//!
//! Criterion leaves its times under `CRITERION_HOME`. The others are printed as `NAME = SECONDS`.

pub mod sweep;

use std::time::{Duration, Instant};
use std::{env, fs, hint::black_box, path::PathBuf};

use criterion::{Criterion, SamplingMode};
use num_complex::Complex;

/// The complex type of the cases.
pub type C32 = Complex<f32>;

/// Criterion takes at least ten samples. Of a call this slow, the median of three is enough.
const SLOW_CALL: Duration = Duration::from_millis(80);

/// A type that inputs and results are made of.
pub trait Element: Copy + 'static {
    /// What an output holds at first, so that an element left unwritten fails the check.
    const UNWRITTEN: Self;
    /// Decodes a value in native byte order.
    fn from_bytes(bytes: &[u8]) -> Self;
    /// The value, or its real and imaginary parts.
    fn parts(self) -> impl Iterator<Item = f64>;
}

macro_rules! real_elements {
    ($($type:ty = $unwritten:expr),*) => {$(
        impl Element for $type {
            const UNWRITTEN: Self = $unwritten;
            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_ne_bytes(bytes.try_into().unwrap())
            }
            fn parts(self) -> impl Iterator<Item = f64> {
                [self as f64].into_iter()
            }
        }
    )*};
}
real_elements!(f32 = f32::NAN, f64 = f64::NAN, u8 = u8::MAX, i32 = i32::MIN, usize = usize::MAX);

impl Element for bool {
    const UNWRITTEN: Self = false;
    fn from_bytes(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
    fn parts(self) -> impl Iterator<Item = f64> {
        [self.into()].into_iter()
    }
}

impl Element for C32 {
    const UNWRITTEN: Self = Self::new(f32::NAN, f32::NAN);
    fn from_bytes(bytes: &[u8]) -> Self {
        Self::new(f32::from_bytes(&bytes[..4]), f32::from_bytes(&bytes[4..]))
    }
    fn parts(self) -> impl Iterator<Item = f64> {
        [self.re.into(), self.im.into()].into_iter()
    }
}

/// A buffer that starts on a cache line, so that the allocator's luck favours nobody.
pub fn buffer<T: Element>(len: usize) -> &'static mut [T] {
    const CACHE_LINE: usize = 64;
    let padded = vec![T::UNWRITTEN; len + CACHE_LINE].leak();
    let start = padded.as_ptr().align_offset(CACHE_LINE);
    &mut padded[start..start + len]
}

/// The one case that this process runs.
pub struct Case {
    /// What to compute: a key of `KERNELS` in `kernels.py`.
    pub kernel: String,
    /// Whether to use every core.
    pub threaded: bool,
    directory: PathBuf,
    tolerance: f64,
    dims: Vec<Vec<usize>>,
}

impl Case {
    /// Reads the command line.
    pub fn from_args() -> Self {
        let args: Vec<String> = env::args().skip(1).collect();
        let [directory, kernel, tolerance, threads, dims @ ..] = &args[..] else {
            panic!("no case was given: run the benchmarks with scripts/bench");
        };
        let extents = |dims: &String| dims.split('x').map(|n| n.parse().unwrap()).collect();
        Self {
            kernel: kernel.clone(),
            threaded: threads != "1",
            directory: directory.into(),
            tolerance: tolerance.parse().unwrap(),
            dims: dims.iter().map(extents).collect(),
        }
    }

    /// The extents of an input.
    pub fn dims<const RANK: usize>(&self, input: usize) -> [usize; RANK] {
        self.dims[input][..].try_into().expect("the input has another rank")
    }

    /// The elements of an input, row-major.
    pub fn input<T: Element>(&self, input: usize) -> &'static [T] {
        let values = self.read(&input.to_string());
        let len: usize = self.dims[input].iter().product();
        assert_eq!(values.len(), len, "input {input} has another element type");
        values
    }

    /// The first `COUNT` inputs.
    pub fn inputs<T: Element, const COUNT: usize>(&self) -> [&'static [T]; COUNT] {
        std::array::from_fn(|input| self.input(input))
    }

    /// Checks, then times, a computation that writes its result row-major into a reused buffer.
    pub fn time<T: Element>(&self, name: &str, mut run: impl FnMut(&mut [T])) {
        let bytes = fs::metadata(self.directory.join("expected")).unwrap().len() as usize;
        let out = buffer(bytes / size_of::<f64>() / T::UNWRITTEN.parts().count());
        self.time_with(name, out, |out| run(out), |out| out.to_vec());
    }

    /// Checks, then times, a computation that leaves its result in `state`, from which `result`
    /// extracts it (untimed).
    pub fn time_with<State, T: Element>(
        &self,
        name: &str,
        mut state: State,
        mut run: impl FnMut(&mut State),
        result: impl FnOnce(&State) -> Vec<T>,
    ) {
        // With one call site, `run` is inlined into the timed loop.
        let mut repeat = |state: &mut State, calls: u64| {
            let start = Instant::now();
            (0..calls).for_each(|_| run(black_box(&mut *state)));
            start.elapsed()
        };
        let repeat: &mut dyn FnMut(&mut State, u64) -> Duration = black_box(&mut repeat);
        let first_call = repeat(&mut state, 1);
        self.check(name, &result(&state));
        measure(name, first_call, &mut |calls| repeat(&mut state, calls));
    }

    fn read<T: Element>(&self, file: &str) -> &'static [T] {
        let bytes = fs::read(self.directory.join(file)).unwrap();
        let values = buffer(bytes.len() / size_of::<T>());
        for (value, bytes) in values.iter_mut().zip(bytes.chunks_exact(size_of::<T>())) {
            *value = T::from_bytes(bytes);
        }
        values
    }

    fn check<T: Element>(&self, name: &str, result: &[T]) {
        let bytes = fs::read(self.directory.join("expected")).unwrap();
        let expected = bytes.chunks_exact(size_of::<f64>()).map(f64::from_bytes);
        let parts = || result.iter().flat_map(|value| value.parts());
        assert_eq!(parts().count(), expected.len(), "{name}: the result has the wrong length");
        for (index, (got, wanted)) in parts().zip(expected).enumerate() {
            let close = (got - wanted).abs() <= self.tolerance;
            assert!(close, "{name}: number {index} of the result is {got}, not {wanted}");
        }
    }
}

fn measure(name: &str, first_call: Duration, repeat: &mut dyn FnMut(u64) -> Duration) {
    if env::var_os("CHECK_ONLY").is_some() {
        return println!("{name} = 0");
    }
    if first_call > SLOW_CALL {
        let mut times = [1; 3].map(repeat);
        times.sort();
        return println!("{name} = {}", times[1].as_secs_f64());
    }
    Criterion::default()
        .without_plots()
        .benchmark_group("case")
        .sampling_mode(SamplingMode::Flat)
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(15))
        .measurement_time(Duration::from_millis(60))
        .bench_function(name, |bencher| bencher.iter_custom(&mut *repeat));
}
