use core::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, PI};
use std::{format, println, vec::Vec};

use num_complex::{Complex, Complex32, Complex64};

use super::{FUNCTIONS, Function, Precision, Random, same, samples, special_values, wide, written};
use crate::element::{Analytic, Modulus, Number, simd::Level};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

fn apply<R: Precision>(function: Function, input: &[Complex<R>]) -> Vec<Complex<R>> {
    written(input.len(), R::of(123.0).parts(), |out| R::complex_apply(function, input, out))
}

fn power<R: Precision>(base: &[Complex<R>], exponent: &[Complex<R>]) -> Vec<Complex<R>> {
    written(base.len(), R::of(123.0).parts(), |out| R::complex_power(base, exponent, out))
}

fn widened<R: Precision>(z: Complex<R>) -> Complex64 {
    Complex::new(wide(z.re), wide(z.im))
}

fn draw<R: Precision>(mut part: impl FnMut() -> f64) -> Vec<Complex<R>> {
    (0..samples()).map(|_| Complex::new(R::of(part()), R::of(part()))).collect()
}

/// Compares by distance in the plane, in units of `ε |wanted|`, wherever `wanted` is in range.
fn assert_near<R: Precision>(
    name: &str,
    bound: f64,
    got: impl IntoIterator<Item = Complex<R>>,
    wanted: impl IntoIterator<Item = Complex64>,
) {
    let mut worst = 0f64;
    for (got, wanted) in got.into_iter().zip(wanted) {
        if R::of(wanted.re).is_finite() && R::of(wanted.im).is_finite() {
            let unit = wanted.norm().max(R::LEAST_NORMAL) * wide(R::epsilon());
            let error = (widened(got) - wanted).norm() / unit;
            assert!(error <= bound, "{name} gave {got:e} for {wanted:e}: {error} ε");
            worst = worst.max(error);
        }
    }
    println!("complex {name} f{} {:?}: {worst:.2} ε", R::BITS, Level::current());
}

/// The textbook formulas in `f64`.
fn textbook(function: Function, z: Complex64) -> Complex64 {
    match function {
        Function::Exp => z.exp(),
        Function::Ln if (0.5..2.0).contains(&z.norm()) => {
            let (major, minor) = (z.re.abs().max(z.im.abs()), z.re.abs().min(z.im.abs()));
            Complex::new(minor.mul_add(minor, major.mul_add(major, -1.0)).ln_1p() / 2.0, z.arg())
        }
        Function::Ln => z.ln(),
        Function::Log2 => textbook(Function::Ln, z) / 2f64.ln(),
        Function::Log10 => textbook(Function::Ln, z) / 10f64.ln(),
        Function::Sin => z.sin(),
        Function::Cos => z.cos(),
        Function::Tanh => z.sinh() / z.cosh(),
    }
}

fn check_functions<R: Precision>(inputs: &[Complex<R>], bound: f64) {
    for function in FUNCTIONS {
        let wanted = inputs.iter().map(|&z| textbook(function, widened(z)));
        assert_near(&format!("{function:?}"), bound, apply(function, inputs), wanted);
    }
}

#[test]
fn functions_keep_their_bound() {
    let mut random = Random(4);
    let mut singles: Vec<Complex32> = draw(|| random.any::<f32>());
    singles.extend(draw(|| random.between(-120.0, 120.0)));
    singles.extend(draw(|| random.between(-2.0, 2.0)));
    singles.extend(draw(|| random.octaves(-24.0, -1.0)).into_iter().map(|z: Complex32| z + 1.0));
    let doubles: Vec<Complex64> = draw(|| random.octaves(-8.0, 7.0));
    for level in Level::available() {
        level.run(|| check_functions(&singles, 5.0));
        // Here the reference has errors of its own, as large as ours.
        level.run(|| check_functions(&doubles, 8.0));
    }
}

#[test]
fn powers_are_as_good_as_their_logarithm() {
    let mut random = Random(5);
    let bases: Vec<Complex32> = draw(|| random.octaves(-4.0, 4.0));
    let exponents: Vec<Complex32> = draw(|| random.between(-4.0, 4.0));
    for level in Level::available() {
        let got = level.run(|| power(&bases, &exponents));
        for ((got, &z), &w) in got.into_iter().zip(&bases).zip(&exponents) {
            let log = widened(w) * widened(z).ln();
            let error = (widened(got) / log.exp() - 1.0).norm() / wide(f32::EPSILON);
            assert!(error <= 3.0 * (1.0 + log.norm()), "{z} ^ {w} = {got}");
        }
    }
    let [zero, one, two] = [0.0, 1.0, 2.0].map(Complex64::from);
    assert_eq!(power(&[zero, zero, NAN.into()], &[zero, two, zero]), [one, zero, one]);
}

#[test]
fn inlined_operations_keep_their_range() {
    let mut random = Random(6);
    let mut all: Vec<Complex32> = draw(|| random.any::<f32>());
    all.extend(draw(|| random.between(-2.0, 2.0)));
    all.extend(draw(|| random.octaves(122.0, 128.0)));
    all.extend(draw(|| random.octaves(-149.0, -120.0)));
    let (ours, exact) = (|| all.iter().copied(), || all.iter().copied().map(widened));
    assert_near("abs", 1.5, ours().map(|z| z.modulus().parts()), exact().map(|z| z.norm().into()));
    assert_near("arg", 2.0, ours().map(|z| z.phase().parts()), exact().map(|z| z.arg().into()));
    assert_near("sqrt", 2.0, ours().map(Analytic::square_root), exact().map(Complex::sqrt));
    for shift in [1, samples() + 1, 2 * samples() + 1] {
        let got = ours().zip(ours().cycle().skip(shift)).map(|(a, b)| a.over(b));
        assert_near("/", 3.0, got, exact().zip(exact().cycle().skip(shift)).map(|(a, b)| a / b));
    }
}

fn check_phase_and_modulus<R: Precision>() {
    for re in special_values::<R>() {
        for im in special_values::<R>() {
            let z = Complex::new(re, im);
            for (got, wanted) in [(z.phase(), im.atan2(re)), (z.modulus(), re.hypot(im))] {
                let near = wanted.is_normal() && (got / wanted - R::one()).abs() <= R::epsilon();
                assert!(same(got, wanted) || near || wanted.is_subnormal(), "{z:e}: {got:e}");
            }
        }
    }
}

#[test]
fn phase_and_modulus_follow_c99() {
    check_phase_and_modulus::<f32>();
    check_phase_and_modulus::<f64>();
    assert_eq!([(-2.0).phase(), 2.0.phase()], [PI, 0.0]);
}

/// Compares part by part, so that a small part must be right beside a large one.
#[track_caller]
fn assert_parts(got: Complex64, (re, im): (f64, f64)) {
    let near = |got: f64, wanted: f64| same(got, wanted) || (got / wanted - 1.0).abs() < 1e-15;
    assert!(near(got.re, re) && near(got.im, im), "{got:e} is not ({re:e}, {im:e})");
}

#[test]
fn quotients_and_roots_at_the_ends_of_the_range() {
    let z = Complex64::new;
    assert_parts(z(2e200, 2e200).over(z(1e200, 1e200)), (2.0, 0.0));
    assert_parts(z(1.0, 0.0).over(z(1e-200, 1e-200)), (5e199, -5e199));
    assert_parts(z(1.5e308, 1.5e308).over(z(1.5e308, 1.5e308)), (1.0, 0.0));
    assert_parts(z(1e300, 1e-300).over(z(2.0, 0.0)), (5e299, 5e-301));
    assert_parts(z(1.0, -1.0).over(z(0.0, 0.0)), (INF, -INF));
    assert_parts(z(0.0, 0.0).over(z(0.0, 0.0)), (NAN, NAN));
    assert_parts(z(1.0, 1.0).over(z(INF, 0.0)), (0.0, 0.0));
    assert_parts(z(1.0, 1.0).over(z(INF, INF)), (0.0, 0.0));
    assert_parts(z(1.0, 1.0).over(z(INF, NAN)), (NAN, NAN));
    assert_parts(z(z(3e200, 4e200).modulus(), z(3e-200, 4e-200).modulus()), (5e200, 5e-200));
    assert_parts(z(-4.0, -0.0).square_root(), (0.0, -2.0));
    assert_parts(z(-0.0, 0.0).square_root(), (0.0, 0.0));
    assert_parts(z(-3e300, 4e300).square_root(), (1e150, 2e150));
    assert_parts(z(-INF, 1.0).square_root(), (0.0, INF));
    assert_parts(z(NAN, -INF).square_root(), (INF, -INF));
}

#[test]
fn functions_at_the_ends_of_the_range() {
    use Function::{Cos, Exp, Ln, Sin, Tanh};
    // The finite values are from mpmath.
    let cases = [
        (Exp, (710.0, 0.8), (1.556439142231316e308, 1.6025697525437586e308)),
        (Exp, (1000.0, 1e-200), (INF, 1.970071114017047e234)),
        (Exp, (0.0, 1e22), (0.523214785395139, -0.8522008497671888)),
        (Exp, (INF, -0.0), (INF, -0.0)),
        (Exp, (-INF, INF), (0.0, 0.0)),
        (Exp, (NAN, 0.0), (NAN, 0.0)),
        (Ln, (1.5e308, 1.5e308), (709.9482473405542, FRAC_PI_4)),
        (Ln, (0.0, 5e-324), (-1074.0 * LN_2, FRAC_PI_2)),
        (Ln, (1.0, 1e-10), (5e-21, 1e-10)),
        (Ln, (-0.0, -0.0), (-INF, -PI)),
        (Ln, (INF, INF), (INF, FRAC_PI_4)),
        (Ln, (NAN, INF), (INF, NAN)),
        (Sin, (0.8, 710.7), (1.6135895890477161e308, 1.5671417683407406e308)),
        (Sin, (0.0, -INF), (0.0, -INF)),
        (Cos, (0.0, 2000.0), (INF, -0.0)),
        (Cos, (1e-200, 1e-100), (1.0, -1e-300)),
        (Tanh, (-300.0, 1.0), (-1.0, 4.819997531428952e-261)),
        (Tanh, (0.0, FRAC_PI_2), (0.0, 1.633123935319537e16)),
        (Tanh, (INF, NAN), (1.0, 0.0)),
    ];
    for level in Level::available() {
        for (function, (re, im), wanted) in cases {
            assert_parts(level.run(|| apply(function, &[Complex::new(re, im)]))[0], wanted);
        }
    }
}

#[test]
fn results_ignore_position_and_neighbours() {
    let mut random = Random(7);
    let mut plain = || random.between(-9.0, 9.0) as f32;
    let mixed = special_values().into_iter().flat_map(|x| {
        [Complex::new(x, plain()), Complex::new(plain(), x), Complex::new(plain(), plain())]
    });
    let values: Vec<Complex32> = mixed.collect();
    for level in Level::available() {
        for function in FUNCTIONS {
            for (together, &z) in level.run(|| apply(function, &values)).into_iter().zip(&values) {
                let alone = level.run(|| apply(function, &[z]))[0];
                assert!(same(alone.re, together.re) && same(alone.im, together.im), "{z}");
            }
        }
    }
}
