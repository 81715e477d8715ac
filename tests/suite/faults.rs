//! Inputs on which array libraries are known to go wrong.

use std::thread;

use psiray::{element::simd::Level, prelude::*};

fn at_each_level(check: impl Fn()) {
    Level::available().for_each(|level| level.run(&check));
}

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

fn one_to(n: i32) -> Array<i32, shape![_]> {
    Array::from((1..=n).collect::<Vec<_>>())
}

/// The statements that would alias do not compile: see `tests/compile_errors/aliasing.rs`.
#[test]
fn an_array_is_updated_from_itself_through_a_copy() {
    let mut a = array![[1, 2], [3, 4]];
    a += &a.t().eval();
    assert_eq!(a, array![[2, 5], [5, 8]]);
    let mut ones = Array::<i32, _>::ones([100, 100]);
    ones += &ones.t().eval();
    assert!(ones.iter().all(|&x| x == 2));

    let mut v = one_to(5);
    v = v.rev().eval();
    assert_eq!(v.as_slice(), [5, 4, 3, 2, 1]);
    v = one_to(5).rotate(2).eval();
    assert_eq!(v.as_slice(), [3, 4, 5, 1, 2]);
    v = one_to(5);
    let front = v.drop(-1).eval();
    v.view_mut().drop(1).assign(&front);
    assert_eq!(v.as_slice(), [1, 1, 2, 3, 4]);

    let mut a = array![[1, 2], [3, 4]];
    a = a.inner(&a).eval();
    assert_eq!(a, array![[7, 10], [15, 22]]);
}

#[test]
fn negative_and_zero_strides_and_unit_axes() {
    let a = array![[1, 2], [3, 4]];
    assert_eq!(a.rev().inner(array![5, 6].rev()).eval(), array![38, 16]);
    assert_eq!(a.rev().ravel().eval(), array![3, 4, 1, 2]);
    let row = array![1, 2, 3];
    let b = row.broadcast([2, 3]);
    assert_eq!(b.inner(&array![1, 10, 100]).eval().as_slice(), [321, 321]);
    assert_eq!(b.along(n!(0)).sum().eval().as_slice(), [2, 4, 6]);
    assert_eq!(array![[1, 2, 3, 4]].t().eval(), array![[1], [2], [3], [4]]);
    assert_eq!(array![[1], [2]].t().inner(&array![3, 4]).eval(), array![11]);
}

#[test]
fn the_stride_of_a_unit_axis_is_never_used() {
    let values: Vec<f32> = (0..40).map(|i| i as f32).collect();
    for stride in [isize::MAX, isize::MIN, 1 << 62] {
        let row = View::from_strides([1, 40], [stride, 1], 0, &values).unwrap();
        assert_eq!(row.rev().eval().as_slice(), values);
        assert_eq!(row.t().rev().rev().eval().as_slice(), values);
        assert_eq!(row.pad(3, 3).along(n!(0)).sum().eval().as_slice(), values);
        assert_eq!(row.t().inner(row).sum(), 780.0 * 780.0);
        let mut copy = vec![0.0; 40];
        ViewMut::from_strides([1, 40], [stride, 1], 0, &mut copy).unwrap().rev().assign(row);
        assert_eq!(copy, values);
    }
}

#[test]
fn empty_axes() {
    let (wide, tall) = (Array::<i32, _>::zeros([0, 3]), Array::<i32, _>::zeros([3, 0]));
    assert_eq!(wide.along(n!(0)).sum().eval().as_slice(), [0, 0, 0]);
    assert_eq!(wide.along(n!(0)).product().eval().as_slice(), [1, 1, 1]);
    assert_eq!(tall.along(n!(0)).sum().eval().dims(), [0]);
    assert!(wide.along(n!(0)).try_max().is_err() && wide.along(n!(0)).try_argmax().is_err());
    assert_eq!(tall.along(n!(0)).max().eval().dims(), [0]);
    assert_eq!((wide.sum(), wide.product(), wide.max(), wide.argmin()), (0, 1, None, None));
    assert_eq!((wide.greater(0).any(), wide.greater(0).all()), (false, true));

    let mut out = Array::from_elem([2, 3], 7);
    out.assign(Array::<i32, _>::zeros([2, 0]).inner(&wide));
    assert_eq!(out.as_slice(), [0; 6]);
    for count in [1, -1] {
        assert_eq!(wide.rotate(count).eval().dims(), [0, 3]);
    }
    assert_eq!(one_to(0).cat(&one_to(5)).eval(), one_to(5));
}

#[test]
fn counts_of_either_sign_and_any_size() {
    let v = one_to(5);
    assert_eq!(v.take(-2).eval().as_slice(), [4, 5]);
    assert_eq!(v.drop(-2).eval().as_slice(), [1, 2, 3]);
    for count in [6, -6, isize::MAX, isize::MIN] {
        assert!(v.try_take(count).is_err() && v.try_drop(count).is_err());
    }
    assert!(v.try_take(usize::MAX).is_err() && v.try_pick(usize::MAX).is_err());
    assert_eq!(v.rotate(-1).eval().as_slice(), [5, 1, 2, 3, 4]);
    assert_eq!(v.rotate(7).eval().as_slice(), [3, 4, 5, 1, 2]);
    assert_eq!(v.rotate(isize::MIN).eval().as_slice(), [3, 4, 5, 1, 2]);
    assert_eq!(v.rotate(usize::MAX).eval(), v);
    assert_eq!(v.step(usize::MAX).rev().step(isize::MAX).eval().as_slice(), [1]);
}

#[test]
fn shapes_whose_size_overflows_are_refused() {
    const HALF: usize = 1 << 32;
    let v = one_to(4);
    let huge = iota(HALF);
    let errors = [
        Array::<u8, _>::try_zeros([HALF, HALF]).err(),
        Array::<u8, _>::try_zeros([HALF, 0, HALF]).err(),
        Array::<f64, _>::try_zeros([1 << 60]).err(),
        Array::<u8, _>::from_vec([HALF, HALF], vec![]).err(),
        View::from_strides([HALF, HALF], [0, 0], 0, &[1]).err(),
        View::from_strides([3, 3], [isize::MAX, isize::MAX], 0, &[1]).err(),
        v.try_reshape([(1 << 62) + 1, 4]).err(),
        v.try_reshape_cyclic([HALF, HALF]).err(),
        v.try_broadcast([1 << 62, 4]).err(),
        v.try_pad(usize::MAX, 1).err(),
        v.try_pad(isize::MAX, isize::MAX).err(),
        huge.try_outer(huge).err(),
        huge.try_kron(huge).err(),
        huge.insert_axis(n!(1)).try_inner(huge.insert_axis(n!(0))).err(),
        iota(2 * HALF).try_windows(HALF).err(),
        iota(1usize << 60).try_eval().err(),
    ];
    for (k, error) in errors.iter().enumerate() {
        assert!(error.is_some(), "case {k}");
    }
}

#[test]
fn a_small_part_of_a_vast_expression_is_cheap_and_right() {
    const VAST: usize = 1 << 59;
    let v = one_to(3);
    assert_eq!(iota(VAST).rev().rotate(-1).take(2).eval().as_slice(), [0, VAST - 1]);
    let corner = iota(VAST).reshape([1 << 30, 1 << 29]).t().ravel().take(-40).eval();
    assert!(corner.iter().rev().enumerate().all(|(k, &x)| x == VAST - 1 - (k << 29)));
    assert_eq!(v.pad(VAST, VAST).drop(VAST - 1).take(5).eval().as_slice(), [0, 1, 2, 3, 0]);
    assert_eq!(v.pad_with(0, VAST, padding::Reflect).take(-4).eval().as_slice(), [2, 1, 2, 3]);
    assert_eq!(v.broadcast([VAST, 3]).along(n!(1)).sum().take(-2).eval().as_slice(), [6, 6]);
    let differences = iota(VAST).cast::<i64>();
    let taps = array![1i64, -1];
    assert_eq!(differences.convolve(&taps, Mode::Valid).take(-50).sum(), 50);
}

#[test]
fn large_constant_shapes_stay_off_the_stack() {
    on_a_small_stack(|| {
        let x = Array::<f64, _>::ones((n!(2048), n!(2048)));
        assert_eq!((&x + &x).eval().sum(), 8_388_608.0);
    });
    on_a_small_stack(|| {
        let frame = Array::from_fn((n!(1080), n!(1920)), |[i, j]| (2 * i + j) as f32);
        let slope: Array<f32, shape![1920, 1079]> =
            (frame.drop(n!(1)) - frame.drop(n!(-1))).t().eval();
        assert!(slope.iter().all(|&x| x == 2.0));
        let strip = frame.take(n!(8));
        let blurred: Array<f32, shape![6, 1918]> =
            strip.convolve(&Array::<f32, _>::ones((n!(3), n!(3))), Mode::Valid).eval();
        assert_eq!(blurred[[5, 1917]], 9.0 * frame[[6, 1918]]);
    });
}

#[test]
fn long_f32_sums_keep_their_digits() {
    let one = array![1.0f32];
    assert_eq!(one.broadcast([1 << 25]).sum(), 33_554_432.0);
    let tenths = Array::from_elem([10_000_000], 0.1f32);
    assert!((f64::from(tenths.sum()) / 1_000_000.015 - 1.0).abs() < 1e-6);
}

#[test]
#[ignore = "takes minutes"]
fn long_f32_sums_keep_their_digits_on_every_path() {
    let ones = Array::<f32, _>::ones([1 << 25, 2]);
    assert_eq!(ones.along(n!(0)).sum().eval().as_slice(), [33_554_432.0; 2]);
    assert_eq!(ones.ravel().take(1 << 25).sum(), 33_554_432.0);

    let tenths = Array::from_elem([1_000_000], 0.1f32);
    let ones = Array::<f32, _>::ones([1_000_000]);
    let columns = tenths.insert_axis(n!(1)).broadcast([1_000_000, 17]);
    let totals = [
        ("across", columns.along(n!(0)).sum().eval()[[16]]),
        ("dot", tenths.inner(&ones).value()),
        ("product", columns.t().take(2).inner(ones.broadcast([2, 1_000_000]).t()).eval()[[1, 1]]),
        ("filter", tenths.convolve(&ones, Mode::Valid).eval()[[0]]),
        ("pieces", tenths.reshape([500_000, 2]).along(n!(1)).rotate(1).sum()),
    ];
    for (path, total) in totals {
        assert!((f64::from(total) / 100_000.001_5 - 1.0).abs() < 1e-5, "{path}: {total}");
    }
}

#[test]
fn nan_wins_every_extreme() {
    at_each_level(|| {
        let x = array![3.0, f64::NAN, 9.0, f64::NAN];
        assert!(x.max().unwrap().is_nan() && x.min().unwrap().is_nan());
        assert_eq!((x.argmax(), x.argmin()), (Some([1]), Some([1])));

        let m = Array::from_fn([67, 67], |[i, j]| if i == j { f32::NAN } else { j as f32 });
        for (k, row) in m.along(n!(0)).iter().enumerate() {
            assert!(row.max().unwrap().is_nan() && row.min().unwrap().is_nan());
            assert_eq!((row.argmax(), row.argmin()), (Some([k]), Some([k])));
        }
        assert!(m.along(n!(0)).max().eval().iter().all(|x| x.is_nan()));
        assert!(m.along(n!(1)).min().eval().iter().all(|x| x.is_nan()));
        assert_eq!(m.along(n!(0)).argmax().eval(), iota(67).eval());
        assert_eq!(m.along(n!(1)).argmin().eval(), iota(67).eval());
        let paths = m.take(20).inner_with(MinPlus, &Array::<f32, _>::zeros([67, 20])).eval();
        assert!(paths.iter().all(|x| x.is_nan()));
    });
}

#[test]
fn extremes_of_negative_values_and_ties() {
    let (low, lowest) = (array![-7.0, -2.0, -2.0], array![f64::NEG_INFINITY, f64::NEG_INFINITY]);
    assert_eq!((low.max(), low.argmax()), (Some(-2.0), Some([1])));
    assert_eq!((lowest.max(), lowest.argmax()), (Some(f64::NEG_INFINITY), Some([0])));
    let ties = Array::from_fn([40, 50], |[i, j]| i32::from(i + j >= 60));
    assert_eq!((ties.argmax(), ties.t().argmax()), (Some([11, 49]), Some([21, 39])));
    assert_eq!(Array::from_elem([100], i32::MIN).argmax(), Some([0]));
}

#[test]
fn narrow_integers_sum_without_overflow() {
    let (x, h) = (array![200i16, 200], array![200i16, 100]);
    assert_eq!(x.convolve(&h, Mode::Full).eval(), array![40_000, 60_000, 20_000]);
    assert_eq!(array![200u8, 100].sum(), 300);
    assert_eq!(array![i32::MAX, 1].sum_as::<i64>(), 1 << 31);
    let lowest = Array::from_elem([20, 20], i16::MIN);
    assert!(lowest.inner(&lowest).eval().iter().all(|&x| x == 20 << 30));
    let z = Array::from_elem([3], Complex::new(i8::MIN, i8::MIN));
    assert_eq!(z.inner(&z).value(), Complex::new(0, 3 << 15));
}

#[test]
fn a_destination_is_overwritten_whatever_it_held() {
    at_each_level(|| {
        let (a, mut c) = (array![[1.0f32, 2.0], [3.0, 4.0]], Array::from_elem([2, 2], f32::NAN));
        c.assign(a.inner(&a));
        assert_eq!(c.as_slice(), [7.0, 10.0, 15.0, 22.0]);
        let mut c = Array::from_elem([17, 19], f32::NAN);
        c.assign(Array::<f32, _>::ones([17, 5]).inner(&Array::<f32, _>::ones([5, 19])));
        assert!(c.iter().all(|&x| x == 5.0));
    });
}

#[test]
fn only_what_is_selected_is_computed() {
    at_each_level(|| {
        let divisors = Array::from_fn([100], |[i]| (i % 2) as i32);
        let quotients = 6 / &divisors;
        assert_eq!(quotients.drop(1).step(2).sum(), 300);
        assert_eq!(quotients.cat(&divisors).rotate(1).step(2).eval().sum(), 350);
        assert_eq!(quotients.gather(iota(50) * 2 + 1).sum(), 300);
        assert_eq!(quotients.reshape([50, 2]).t().ravel().drop(50).eval().sum(), 300);
    });
}

#[test]
fn inner_products_never_conjugate() {
    let c = Complex::<f64>::new;
    let z = array![c(1.0, 2.0), c(0.0, 3.0)];
    assert_eq!((z.inner(&z).value(), z.conj().inner(&z).value()), (c(-12.0, 4.0), c(14.0, 0.0)));
    let z = array![[c(1.0, 0.0), c(0.0, 1.0)], [c(2.0, 0.0), c(3.0, -1.0)]];
    assert_eq!(z.t().eval(), array![[c(1.0, 0.0), c(2.0, 0.0)], [c(0.0, 1.0), c(3.0, -1.0)]]);
    assert_eq!(z.h().eval(), array![[c(1.0, 0.0), c(2.0, 0.0)], [c(0.0, -1.0), c(3.0, 1.0)]]);
    let gram = array![[c(5.0, 0.0), c(6.0, -1.0)], [c(6.0, 1.0), c(11.0, 0.0)]];
    assert_eq!(z.h().inner(&z).eval(), gram);
}

#[test]
fn same_mode_is_centred_as_in_scipy() {
    let same =
        |x: &[i32], h: &[i32]| View::from(x).convolve(View::from(h), Mode::Same).eval().into_vec();
    let v = [1, 2, 3, 4, 5];
    assert_eq!(same(&v, &[1, 10]), [1, 12, 23, 34, 45]);
    assert_eq!(same(&v, &[1, 10, 100, 1000]), [12, 123, 1234, 2345, 3450]);
    assert_eq!(same(&[1, 10], &v), [23, 34]);
    assert_eq!(same(&[2], &[3, 5]), [6]);
    let full = array![1, 10].convolve(&one_to(5), Mode::Full).eval();
    assert_eq!(full.as_slice(), [1, 12, 23, 34, 45, 50]);
}

#[test]
fn a_nan_spoils_only_the_results_that_read_it() {
    let mut x = Array::<f32, _>::ones([4096]);
    x[[1000]] = f32::NAN;
    let y = x.convolve(&Array::<f32, _>::ones([512]), Mode::Full).eval();
    assert!(y.iter().enumerate().all(|(k, y)| y.is_nan() == (1000..=1511).contains(&k)));
    assert_eq!((y[[999]], y[[1512]]), (512.0, 512.0));
    at_each_level(|| {
        for taps in [1, 3, 7, 18] {
            let y = x.slice(900..1100).convolve(&Array::<f32, _>::ones([taps]), Mode::Full).eval();
            assert!(
                y.iter().enumerate().all(|(k, y)| y.is_nan() == (100..100 + taps).contains(&k))
            );
        }
    });
}

#[test]
#[cfg(feature = "fft")]
fn transforms_of_odd_unit_and_zero_length() {
    let c = Complex::<f64>::new;
    assert_eq!(array![5.0f64].fft().eval(), array![c(5.0, 0.0)]);
    let (x, root) = (array![1.0f64, 2.0, 3.0], 0.75f64.sqrt());
    let spectrum = array![c(6.0, 0.0), c(-1.5, root), c(-1.5, -root)];
    assert!((x.fft() - &spectrum).abs().max() < Some(1e-15));
    assert!((spectrum.ifft() - &x).abs().max() < Some(1e-15));
    assert_eq!(x.take(0).fft().eval().dims(), [0]);
}

#[test]
fn padding_wider_than_the_axis() {
    let v = one_to(3);
    assert_eq!(v.pad_with(5, 1, padding::Wrap).eval().as_slice(), [2, 3, 1, 2, 3, 1, 2, 3, 1]);
    let reflected = v.pad_with(1, 7, padding::Reflect).eval();
    assert_eq!(reflected.as_slice(), [2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2]);
    assert_eq!(array![7].pad_with(2, 2, padding::Reflect).eval().as_slice(), [7; 5]);
}

#[test]
fn sixteen_nested_rotations_compile_and_run() {
    macro_rules! nested {
        ($x:expr;) => { $x };
        ($x:expr; $_first:tt $($rest:tt)*) => { nested!($x.rotate(1) + 1; $($rest)*) };
    }
    let v = one_to(5);
    assert_eq!(
        nested!(&v; . . . . . . . . . . . . . . . .).eval().as_slice(),
        [18, 19, 20, 21, 17]
    );
}

#[test]
fn complex_division_and_abs_keep_their_range() {
    let c = Complex::<f64>::new;
    let close =
        |found: Complex<f64>, right: Complex<f64>| (found - right).norm() <= 1e-15 * right.norm();
    at_each_level(|| {
        for len in [1, 67] {
            let many = |z| Array::from_elem([len], z);
            let quotients = (&many(c(2e200, 2e200)) / &many(c(1e200, 1e200))).eval();
            assert!(quotients.iter().all(|&z| close(z, c(2.0, 0.0))));
            let reciprocals = (1.0 / &many(c(1e-200, 1e-200))).eval();
            assert!(reciprocals.iter().all(|&z| close(z, c(5e199, -5e199))));
            for scale in [1e200, 1e-200] {
                let moduli = many(c(3.0 * scale, 4.0 * scale)).abs().eval();
                assert!(moduli.iter().all(|&x| close(x.into(), c(5.0 * scale, 0.0))));
            }
        }
    });
}

#[test]
fn a_full_scale_kernel_is_conjugated_without_overflow() {
    let z = Array::from_elem([3], Complex::new(i8::MIN, i8::MIN));
    assert_eq!(z.correlate(&z, Mode::Valid).eval().as_slice(), [Complex::new(3 << 15, 0)]);
}
