//! Signal processing, against defining sums and exact values.

use std::f64::consts::TAU;

use psiray::{
    element::{CastTo, Part, Scalar, simd::Level},
    form::program::{Kernel, Program},
    prelude::*,
    signal::{DesignError, FftFilter, StreamingFir, Window, fftfreq, low_pass, mode::AnyMode},
};

pub type C64 = Complex<f64>;
pub const MODES: [AnyMode; 3] = [AnyMode::Full, AnyMode::Same, AnyMode::Valid];

/// Multiples of 1/128 between -1 and 1, which `f32` holds exactly.
pub fn noise(len: usize, seed: u64) -> Array<C64, shape![_]> {
    let mut state = seed;
    let mut next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 56) as f64 / 128.0 - 1.0
    };
    Array::from_fn([len], |_| Complex::new(next(), next()))
}

#[track_caller]
pub fn assert_close<T: CastTo<C64>>(found: &[T], expected: &[C64], tolerance: f64, case: &str) {
    assert_eq!(found.len(), expected.len(), "{case}");
    let scale = expected.iter().map(|z| z.norm()).fold(1.0, f64::max);
    for (at, (&found, expected)) in found.iter().zip(expected).enumerate() {
        let found: C64 = found.cast_to();
        assert!(
            (found - expected).norm() <= tolerance * scale,
            "{case}[{at}]: {found}, {expected}"
        );
    }
}

fn complex<T: CastTo<C64>, S: Shape>(array: &Array<T, S>) -> Vec<C64> {
    array.iter().map(|&value| value.cast_to()).collect()
}

fn defined_convolution(x: &[C64], h: &[C64], mode: AnyMode) -> Vec<C64> {
    let mut full = vec![C64::ZERO; x.len() + h.len() - 1];
    for (i, sample) in x.iter().enumerate() {
        full[i..].iter_mut().zip(h).for_each(|(sum, tap)| *sum += sample * tap);
    }
    match mode {
        AnyMode::Full => full,
        AnyMode::Same => full[(h.len() - 1) / 2..][..x.len()].to_vec(),
        AnyMode::Valid => full[h.len() - 1..x.len()].to_vec(),
    }
}

fn defined_transform(x: &[C64]) -> Vec<C64> {
    let root = |k: usize| C64::cis(-TAU * (k % x.len()) as f64 / x.len() as f64);
    (0..x.len()).map(|k| x.iter().enumerate().map(|(n, x)| x * root(n * k)).sum()).collect()
}

fn interpreted((program, inputs): (Program, Vec<Vec<Scalar>>)) -> Vec<C64> {
    let value = |scalar| match scalar {
        Scalar::Real(Part::Float(re)) => C64::new(re, 0.0),
        Scalar::Complex(Part::Float(re), Part::Float(im)) => C64::new(re, im),
        other => panic!("{other:?} is not a float"),
    };
    program.run(&inputs).unwrap().into_iter().map(value).collect()
}

#[test]
fn fft_convolution_is_the_defining_sum() {
    let lengths = [0, 1, 2, 7, 31, 32, 33, 257, 1000, 2503];
    for (len, taps) in lengths.into_iter().flat_map(|len| [1, 2, 5, 32, 33, 130].map(|m| (len, m)))
    {
        let (x, h) = (noise(len, 1), noise(taps, 2));
        let (real_x, real_h) = (x.re().eval(), h.re().eval());
        let single = FftFilter::new(h.cast::<Complex<f32>>());
        for mode in MODES.into_iter().filter(|&mode| mode != AnyMode::Valid || taps <= len) {
            let case = &format!("{len} * {taps}, {mode:?}");
            let check = |found: Vec<C64>, x: Vec<C64>, h: Vec<C64>, tolerance| {
                assert_close(&found, &defined_convolution(&x, &h, mode), tolerance, case);
            };
            let found = x.cast::<Complex<f32>>().fft_convolve(&single, mode).eval();
            check(complex(&found), complex(&x), complex(&h), 2e-6);
            let found = x.fft_convolve(&real_h, mode).eval();
            check(complex(&found), complex(&x), complex(&real_h), 1e-14);
            let found = real_x.fft_convolve(&h, mode).eval();
            check(complex(&found), complex(&real_x), complex(&h), 1e-14);
            let found = real_x.fft_convolve(&real_h, mode).eval();
            check(complex(&found), complex(&real_x), complex(&real_h), 1e-14);
        }
    }
}

#[test]
fn long_rows_convolve_by_fft_in_groups_of_blocks_at_every_level() {
    // Whole groups alone, with a short group after them, and with a few single blocks.
    for (len, taps) in [(1921, 17), (3400, 17), (4300, 9), (7001, 100)] {
        let (x, h) = (noise(2 * len, 1).reshape([2, len]).eval(), noise(taps, 2));
        let (single, real, real_h) =
            (x.cast::<Complex<f32>>().eval(), x.re().eval(), h.re().eval());
        let filter = FftFilter::new(h.cast::<Complex<f32>>());
        for mode in [AnyMode::Valid, AnyMode::Full] {
            let expected = complex(&x.along(n!(1)).convolve(&h, mode).eval());
            let expected_real = complex(&real.along(n!(1)).convolve(&real_h, mode).eval());
            for level in Level::available() {
                let case = &format!("{len} * {taps}, {mode:?}, {level:?}");
                let found = level.run(|| single.along(n!(1)).fft_convolve(&filter, mode).eval());
                assert_close(found.as_slice(), &expected, 2e-6, case);
                let found = level.run(|| real.along(n!(1)).fft_convolve(&real_h, mode).eval());
                assert_close(found.as_slice(), &expected_real, 1e-14, case);
            }
        }
    }
}

#[test]
fn interleaved_channels_are_filtered_and_decimated_as_separate_ones_are() {
    let whole = |len, seed| (noise(len, seed).re() * 50.0).cast::<i32>().cast::<f32>().eval();
    let h = whole(21, 1);
    for (channels, by) in [(2, 1), (2, 4), (3, 2), (70, 3)] {
        let x = whole(2500 / channels * 2 * channels, 2)
            .reshape([2500 / channels * 2, channels])
            .eval();
        let separate = x.t().eval().along(n!(1)).convolve(&h, Mode::Same).eval();
        let found = x.along(n!(0)).convolve(&h, Mode::Same).step(by).eval();
        assert_eq!(found, separate.t().step(by).eval(), "{channels} channels by {by}");
    }
}

#[test]
fn fft_convolution_runs_along_any_axis_at_every_level() {
    let cube = noise(70 * 19 * 3, 3).re().reshape([70, 19, 3]).eval();
    let h = noise(4, 4).re().eval();
    macro_rules! check {
        ($($axis:literal)*) => {$(
            let expected = complex(&cube.along(n!($axis)).convolve(&h, Mode::Full).eval());
            for level in Level::available() {
                let found = level.run(|| cube.along(n!($axis)).fft_convolve(&h, Mode::Full).eval());
                assert_close(found.as_slice(), &expected, 1e-14, "stored");
            }
            let found = (&cube * 1.0).along(n!($axis)).fft_convolve(&h, Mode::Full).par().eval();
            assert_close(found.as_slice(), &expected, 1e-14, "computed");
        )*};
    }
    check!(0 1 2);
    let empty = Array::<f64, _>::zeros([0, 2]);
    assert_eq!(empty.along(n!(0)).fft_convolve(&h, Mode::Full).eval(), Array::zeros([3, 2]));
}

#[test]
fn a_matched_filter_correlates() {
    let (x, pulse) = (noise(90, 5), noise(6, 6));
    for mode in MODES {
        let found = x.fft_convolve(&FftFilter::matched(&pulse), mode).eval();
        assert_close(found.as_slice(), x.correlate(&pulse, mode).eval().as_slice(), 1e-14, "");
    }
}

#[test]
fn a_nan_reaches_only_its_windows_or_by_fft_its_line() {
    let mut x = Array::<f32, _>::ones([4096, 2]);
    x[[1000, 0]] = f32::NAN;
    let h = Array::<f32, _>::ones([512]);
    let direct = x.along(n!(1)).pick(0).convolve(&h, Mode::Full).eval();
    assert!((0..4607).filter(|&i| direct[[i]].is_nan()).eq(1000..1512));
    assert_eq!((direct[[999]], direct[[1512]]), (512.0, 512.0));
    let by_fft = x.along(n!(0)).fft_convolve(&h, Mode::Full).eval();
    assert!((1000..1512).all(|i| by_fft[[i, 0]].is_nan()));
    assert!((0..4607).all(|i| by_fft[[i, 1]].is_finite()));
}

#[test]
fn same_mode_starts_where_scipy_does() {
    let v = array![1, 2, 3, 4, 5];
    assert_eq!(v.convolve(&array![1, 10], Mode::Same).eval(), array![1, 12, 23, 34, 45]);
    let wide = v.convolve(&array![1, 10, 100, 1000], Mode::Same).eval();
    assert_eq!(wide, array![12, 123, 1234, 2345, 3450]);
    assert_eq!(array![1, 10].convolve(&v, Mode::Full).eval(), array![1, 12, 23, 34, 45, 50]);
    assert_eq!(array![1, 10].convolve(&v, Mode::Same).eval(), array![23, 34]);
    assert_eq!(array![2].convolve(&array![3, 5], Mode::Same).eval(), array![6]);
}

#[test]
fn real_transforms_are_the_defining_sum() {
    for len in (1..=40).chain([97, 128, 194, 255, 300]) {
        let lines = noise(3 * len, 7).re().reshape([3, len]).eval();
        let expected: Vec<C64> = (complex(&lines).chunks(len))
            .flat_map(|line| defined_transform(line)[..=len / 2].to_vec())
            .collect();
        let case = &format!("length {len}");
        for level in Level::available() {
            let bins = level.run(|| lines.along(n!(1)).rfft().eval());
            assert_close(bins.as_slice(), &expected, 1e-14, case);
            let back = level.run(|| bins.along(n!(1)).irfft(len).eval());
            assert_close(back.as_slice(), &complex(&lines), 1e-14, case);
        }
        let columns = lines.t().cast::<f32>().along(n!(0)).rfft().eval();
        assert_close(columns.t().eval().as_slice(), &expected, 1e-6, case);
        let back = columns.along(n!(0)).irfft(len).eval();
        assert_close(back.t().eval().as_slice(), &complex(&lines), 2e-6, case);
    }
}

#[test]
fn a_plane_transforms_along_both_axes() {
    let plane = noise(5 * 12, 8).reshape([5, 12]).eval();
    let expected = Array::from_fn([5, 12], |[p, q]| {
        let root = |i, j| C64::cis(-TAU * ((p * i) as f64 / 5.0 + (q * j) as f64 / 12.0));
        Array::from_fn([5, 12], |[i, j]| plane[[i, j]] * root(i, j)).sum()
    });
    let found = plane.along((n!(0), n!(1))).fft();
    assert_close(found.eval().as_slice(), expected.as_slice(), 1e-13, "forward");
    let back = found.along((n!(0), n!(1))).ifft().eval();
    assert_close(back.as_slice(), plane.as_slice(), 1e-14, "back");
}

#[test]
fn short_and_empty_transforms() {
    assert_eq!(array![5.0].fft().eval(), array![C64::new(5.0, 0.0)]);
    let root = 0.75f64.sqrt();
    let expected = [C64::new(6.0, 0.0), C64::new(-1.5, root), C64::new(-1.5, -root)];
    assert_close(array![1.0, 2.0, 3.0].fft().eval().as_slice(), &expected, 1e-15, "");
    assert!(noise(0, 0).fft().fftshift().eval().is_empty());
    assert_eq!(Array::<f32, _>::zeros([0, 8]).along(n!(1)).rfft().eval().dims(), [0, 5]);
}

#[test]
fn shifts_put_frequencies_in_order_and_back() {
    for len in 0..9 {
        let bins = fftfreq(len, 1.0 / len as f64);
        let ordered = Array::from_fn([len], |[k]| k as f64 - (len / 2) as f64);
        assert_close(bins.fftshift().eval().as_slice(), &complex(&ordered), 1e-15, "");
        assert_eq!(bins.fftshift().ifftshift().eval(), bins);
    }
}

#[test]
fn constant_extents_survive() {
    let x = Array::<f32, _>::zeros((3, n!(9)));
    let bins: Array<_, shape![_, 5]> = x.along(n!(1)).rfft().eval();
    let back: Array<f32, shape![_, 8]> = bins.along(n!(1)).irfft(n!(8)).eval();
    let filter = FftFilter::new(&array![1.0f32, 2.0, 3.0]);
    let full: Array<f32, shape![_, 10]> =
        back.along(n!(1)).fft_convolve(&filter, Mode::Full).eval();
    assert_eq!(full, Array::zeros((3, n!(10))));
}

#[test]
fn programs_compute_what_the_cpu_does() {
    macro_rules! check {
        ($($expression:expr => $text:literal,)*) => {$(
            let (found, expected) = ($expression.eval(), interpreted($expression.lower()));
            assert_close(found.as_slice(), &expected, 1e-14, $text);
            let program = $expression.explain().to_string();
            assert!(program.contains($text), "{program}");
        )*};
    }
    let (z, h) = (noise(20, 9).reshape([5, 4]).eval(), FftFilter::new(&noise(3, 10)));
    let real = FftFilter::new(&array![1.0, -2.0]);
    check! {
        z.re().along(n!(0)).rfft().drop(1) => "rfft(t0, axis=0)",
        z.along(n!(1)).irfft(6) => "axis=1, n=6)",
        z.along(n!(0)).irfft(9) => "axis=0, n=9)",
        z.along((n!(0), n!(1))).fft().along(n!(0)).fftshift() => "fft(t1, axis=0)",
        z.along(n!(1)).fft_convolve(&h, Mode::Full) => "axis=1, kernel=b, zeros=(2, 2))",
        z.re().along(n!(0)).fft_convolve(&real, Mode::Same).rev() => "zeros=(1, 0))",
        z.take(0).along(n!(0)).fft_convolve(&h, Mode::Full) => "fft_convolve(",
    }
}

#[test]
fn a_stream_equals_the_whole_however_it_is_cut() {
    let x = noise(3000, 11).map(|z| (z.re * 128.0) as i16).eval();
    for (taps, decimation) in
        [(1, 1), (2, 3), (16, 1), (31, 4), (5, 50), (3, usize::MAX), (1100, 7)]
    {
        let h = noise(taps, 12).map(|z| (z.re * 128.0) as i16).eval();
        let full = defined_convolution(&complex(&x), &complex(&h), AnyMode::Full);
        let expected: Vec<i64> = full.iter().step_by(decimation).map(|z| z.re as i64).collect();
        let mut filter = StreamingFir::decimating(&h, decimation);
        for cuts in [&[3000][..], &[2; 1500], &[0, 3, 0, 1, 1024, 1025, 29, 918]] {
            let (mut found, mut start) = (Vec::<i64>::new(), 0);
            for &len in cuts {
                let mut results = Array::zeros([filter.results(len)]);
                results.assign(filter.process(x.slice(start..start + len)));
                found.extend(results.iter());
                start += len;
            }
            found.extend(filter.flush().eval().iter());
            assert_eq!(found, expected, "{taps} taps, decimation {decimation}");
        }
    }
}

#[test]
fn convolutions_take_the_filter_kernel() {
    #[track_caller]
    fn check(program: Program, dims: &[usize]) {
        let [stage] = &program.stages[..] else { panic!("something is staged:\n{program}") };
        assert_eq!(
            (&stage.kernels[..], &stage.dims()[..]),
            (&[Kernel::Filter][..], dims),
            "{program}"
        );
    }
    let (x, h) = (Array::<f32, _>::zeros([4000]), Array::<f32, _>::zeros([9]));
    let (cube, square) = (Array::<f32, _>::zeros([40, 50, 60]), Array::<f32, _>::zeros([3, 3]));
    check(x.convolve(&h, Mode::Same).step(4).explain(), &[1000]);
    check(StreamingFir::<f32>::decimating(&h, 4).process(&x).explain(), &[1000]);
    check(cube.along(n!(0)).convolve(&h, Mode::Same).explain(), &[40, 50, 60]);
    check(cube.along(n!(1)).convolve(&h, Mode::Valid).explain(), &[40, 42, 60]);
    check(cube.along(n!(2)).convolve(&h, Mode::Full).explain(), &[40, 50, 68]);
    check(cube.along(n!(2)).convolve(&h, Mode::Same).along(n!(2)).step(2).explain(), &[40, 50, 30]);
    check(cube.psi([0]).convolve(&square, Mode::Same).explain(), &[50, 60]);
    check(cube.psi([0]).convolve(&square, Mode::Same).step(2).explain(), &[25, 60]);
    let stereo = Array::<f32, _>::zeros([4000, 2]);
    check(stereo.along(n!(0)).convolve(&h, Mode::Same).step(4).explain(), &[1000, 2]);
    check(cube.along(n!(1)).convolve(&square, Mode::Same).explain(), &[40, 50, 60]);
}

#[test]
fn errors_name_their_cause() {
    let (x, none) = (noise(4, 0).re().eval(), noise(0, 0).re().eval());
    let errors = [
        none.try_rfft().err(),
        noise(3, 0).try_irfft(7).err(),
        noise(1, 0).try_irfft(0).err(),
        x.try_fft_convolve(&none, Mode::Same).err(),
        x.take(2).try_fft_convolve(&FftFilter::new(&x), Mode::Valid).err(),
        FftFilter::try_matched(&none).err(),
        StreamingFir::<f64>::try_decimating(&none, 1).err(),
        StreamingFir::<f64>::try_decimating(&x, 0).err(),
    ];
    let expected = [
        "rfft: axis 0 of shape [0] has no spectrum: its length is 0",
        "irfft: axis 0 of shape [3] is not the spectrum of a real signal of length 7",
        "irfft: axis 0 of shape [1] is not the spectrum of a real signal of length 0",
        "fft_convolve: shapes [4] and [0] cannot be combined: the kernel is empty",
        "fft_convolve: shapes [2] and [4] have no valid part: the kernel is longer than the signal",
        "FftFilter: the kernel is empty",
        "StreamingFir: the kernel is empty",
        "StreamingFir: cannot decimate by 0",
    ];
    assert_eq!(errors.map(|error| error.unwrap().to_string()), expected);
}

#[test]
fn impossible_designs_are_refused() {
    let refusal = |taps: usize, cutoff, rate| {
        low_pass::<f32, _>(taps, cutoff, rate, Window::Hann).unwrap_err()
    };
    assert_eq!(refusal(0, 1.0, 8.0), DesignError::NoTaps);
    assert_eq!(refusal(2, 1.0, 8.0), DesignError::NoGain);
    assert_eq!(refusal(9, 1.0, -8.0), DesignError::SampleRate(-8.0));
    for cutoff in [0.0, 4.0, f64::NAN] {
        let expected = format!("the cutoff {cutoff} is not between 0 and half the sample rate, 4");
        assert_eq!(refusal(9, cutoff, 8.0).to_string(), expected);
    }
}

#[test]
fn a_steep_kaiser_window_does_not_overflow() {
    assert_eq!(Window::Kaiser { beta: 2000.0 }.symmetric(n!(3)), array![0.0, 1.0, 0.0]);
}
