use core::f64::consts::{FRAC_PI_2, LN_2};
use std::{format, println, vec::Vec};

use super::{
    FUNCTIONS, Function, Precision, Random,
    reference::{self, Exact, long},
    same, samples, special_values, wide, written,
};
use crate::element::{Analytic, simd::Level};

fn apply<R: Precision>(function: Function, input: &[R]) -> Vec<R> {
    written(input.len(), R::of(123.0), |out| R::real_apply(function, input, out))
}

fn power<R: Precision>(pairs: &[(R, R)]) -> Vec<R> {
    let (base, exponent): (Vec<R>, Vec<R>) = pairs.iter().copied().unzip();
    written(pairs.len(), R::of(123.0), |out| R::real_power(&base, &exponent, out))
}

/// The error in units of the exact value's last place.
fn ulps<R: Precision>(got: R, Exact { value, exponent }: Exact) -> f64 {
    let nearest = R::of(libm::scalbn(value.0, exponent));
    if !got.is_finite() || !nearest.is_finite() || value.0 == 0.0 {
        return if got == nearest { 0.0 } else { f64::INFINITY };
    }
    let octave = (libm::ilogb(value.0) + exponent).max(1 - R::MAX_EXPONENT);
    let distance = (long(libm::scalbn(wide(got), -exponent)) - value).0.abs();
    libm::scalbn(distance, exponent - octave + R::FRACTION as i32)
}

fn assert_within<R: Precision, Input: core::fmt::Debug>(
    name: &str,
    bound: f64,
    (inputs, exact): (&[Input], &[Exact]),
    compute: impl Fn() -> Vec<R>,
) {
    for level in Level::available() {
        let mut worst = 0f64;
        for ((got, &exact), input) in level.run(&compute).into_iter().zip(exact).zip(inputs) {
            let error = ulps(got, exact);
            assert!(error <= bound, "{name} {input:?} = {got:e} at {level:?}: {error} ulp");
            worst = worst.max(error);
        }
        println!("{name} f{} {level:?}: {worst:.2} ulp", R::BITS);
    }
}

fn arguments<R: Precision>(function: Function, random: &mut Random) -> [f64; 4] {
    let (any, near) = (random.any::<R>(), random.between(-4.0, 4.0));
    match function {
        Function::Exp => {
            let top = 1.25 * R::EXP_LIMIT;
            [any, near, random.between(-top, top), random.octaves(-30.0, 6.0)]
        }
        Function::Ln | Function::Log2 | Function::Log10 => {
            [any.abs(), near.abs(), 1.0 + random.octaves(-52.0, -1.0), random.between(0.6, 1.5)]
        }
        Function::Sin | Function::Cos => {
            let beyond = R::ANGLE_LIMIT.log2() + 3.0;
            let multiple = random.octaves(0.0, beyond).round() * FRAC_PI_2;
            [any % 1e15, near, multiple, random.octaves(0.0, beyond)]
        }
        Function::Tanh => [any, near, random.between(-0.6, 0.6), random.octaves(-30.0, 5.0)],
    }
}

fn bound(function: Function) -> f64 {
    if matches!(function, Function::Tanh | Function::Log2 | Function::Log10) { 3.0 } else { 2.0 }
}

fn check_bounds<R: Precision>() {
    let mut random = Random(1);
    for function in FUNCTIONS {
        let draws: Vec<_> = (0..samples()).map(|_| arguments::<R>(function, &mut random)).collect();
        // Arguments of one kind stay together, so that the ordinary ones reach the shortcuts.
        let kinds = (0..4).flat_map(|kind| draws.iter().map(move |draw| draw[kind]));
        let inputs: Vec<R> = kinds.map(R::of).collect();
        let exact = inputs.iter().map(|&x| match function {
            Function::Exp => reference::exp(long(wide(x))),
            Function::Ln => reference::ln(wide(x)).into(),
            Function::Log2 => (reference::ln(wide(x)) / reference::ln(2.0)).into(),
            Function::Log10 => (reference::ln(wide(x)) / reference::ln(10.0)).into(),
            Function::Sin => reference::sin(wide(x), 0).into(),
            Function::Cos => reference::sin(wide(x), 1).into(),
            // The series would underflow, and only its first term counts.
            Function::Tanh if wide(x).abs() < 1e-100 => long(wide(x)).into(),
            Function::Tanh => reference::tanh(wide(x)).into(),
        });
        let bound = bound(function);
        let cases = (&inputs[..], &exact.collect::<Vec<_>>()[..]);
        assert_within(&format!("{function:?}"), bound, cases, || apply(function, &inputs));
    }
}

#[test]
fn functions_keep_their_bounds() {
    check_bounds::<f32>();
    check_bounds::<f64>();
}

/// Every power of 2, and the powers of 10 that the type holds exactly.
fn check_whole_logarithms<R: Precision>(last_ten: i32) {
    let twos = 1 - R::MAX_EXPONENT - R::FRACTION as i32..=R::MAX_EXPONENT;
    let twos = twos.map(|n| (Function::Log2, libm::scalbn(1.0, n), n));
    let tens = (0..=last_ten).map(|n| (Function::Log10, 10u128.pow(n as u32) as f64, n));
    for (function, x, n) in twos.chain(tens) {
        assert!(same(apply(function, &[R::of(x)])[0], R::of(n.into())), "{function:?} {x:e}");
    }
}

#[test]
fn whole_logarithms_are_exact() {
    for level in Level::available() {
        level.run(|| check_whole_logarithms::<f32>(10));
        level.run(|| check_whole_logarithms::<f64>(22));
    }
}

fn check_power_bound<R: Precision>() {
    let mut random = Random(2);
    let top = f64::from(R::MAX_EXPONENT + R::FRACTION as i32) * LN_2;
    let mut pairs = Vec::new();
    for _ in 0..samples() {
        // The logarithm's error counts most for a base near √2 and a result near the range's ends.
        for base in arguments::<R>(Function::Ln, &mut random).map(R::of) {
            let exponent = random.between(-top, top) / wide(base).ln();
            pairs.push((base, R::of(exponent.clamp(-1e30, 1e30))));
        }
    }
    let exact = pairs.iter().map(|&(x, y)| reference::exp(reference::ln(wide(x)) * long(wide(y))));
    assert_within("Pow", 2.0, (&pairs, &exact.collect::<Vec<_>>()), || power(&pairs));
}

#[test]
fn powers_keep_their_bound() {
    check_power_bound::<f32>();
    check_power_bound::<f64>();
}

#[test]
fn the_hardest_angles_keep_their_bound() {
    // Angles next to a multiple of π/2, and huge ones, with results from mpmath.
    let cases = [
        (Function::Cos, 5848238277.541742, 7.992064984149294e-17),
        (Function::Cos, 14461176.67027838, -1.6985038298986004e-18),
        (Function::Cos, 321307.9594422229, -4.429600834596129e-17),
        (Function::Sin, 642615.9188844458, 8.859201669192259e-17),
        (Function::Cos, 45.553093477052, -6.189806365883577e-19),
        (Function::Cos, 5.319372648326541e255, -4.687165924254628e-19),
        (Function::Sin, 1e22, -0.8522008497671888),
        (Function::Sin, 1.5e308, 0.7610549285849975),
        (Function::Cos, 1e100, 0.9247242387519338),
    ];
    for (function, x, exact) in cases {
        let case = (&[x][..], &[long(exact).into()][..]);
        assert_within::<f64, _>("hard angle", 1.5, case, || apply(function, &[x]));
    }
}

/// Zeros, infinities and NaN must match exactly, and other values closely.
fn matches<R: Precision>(got: R, wanted: f64) -> bool {
    let nearest = R::of(wanted);
    if nearest == R::ZERO || !nearest.is_finite() {
        return same(got, nearest);
    }
    ulps(got, long(wanted).into()) <= 3.0
}

fn special_pairs<R: Precision>() -> Vec<(R, R)> {
    let values = special_values::<R>();
    values.iter().flat_map(|&x| values.iter().map(move |&y| (x, y))).collect()
}

fn check_special_values<R: Precision>() {
    let (values, pairs) = (special_values::<R>(), special_pairs::<R>());
    let peers = [libm::exp, libm::log, libm::sin, libm::cos, libm::tanh, libm::log2, libm::log10];
    for (function, peer) in FUNCTIONS.into_iter().zip(peers) {
        for (got, &x) in apply(function, &values).into_iter().zip(&values) {
            assert!(matches(got, peer(wide(x))), "{function:?} {x:e} = {got:e}");
        }
    }
    for (got, &(x, y)) in power(&pairs).into_iter().zip(&pairs) {
        assert!(matches(got, libm::pow(wide(x), wide(y))), "{x:e} ^ {y:e} = {got:e}");
    }
}

#[test]
fn special_values_follow_c99() {
    for level in Level::available() {
        level.run(check_special_values::<f32>);
        level.run(check_special_values::<f64>);
    }
}

fn check_independence<R: Precision>() {
    let mut random = Random(3);
    let mut plain = || R::of(random.between(0.0, 9.0));
    let values: Vec<R> = special_values().into_iter().flat_map(|x| [x, plain(), plain()]).collect();
    let pairs: Vec<(R, R)> = values.iter().map(|&x| (x, plain())).collect();
    for len in [1, 3, 16, 17] {
        for function in FUNCTIONS {
            let pieces = values.chunks(len).flat_map(|piece| apply(function, piece));
            assert!(pieces.zip(apply(function, &values)).all(|(a, b)| same(a, b)), "{function:?}");
        }
        assert!(pairs.chunks(len).flat_map(power).zip(power(&pairs)).all(|(a, b)| same(a, b)));
    }
}

/// Long runs of ordinary values take the shortcuts, until they meet the one that is not.
fn check_shortcuts<R: Precision>() {
    let mut random = Random(8);
    let mut plain = || R::of(random.between(0.0, 9.0));
    for (place, special) in special_values::<R>().into_iter().enumerate() {
        let mut values: Vec<R> = (0..131).map(|_| plain()).collect();
        values[place * 4] = special;
        for function in FUNCTIONS {
            let pieces = values.chunks(7).flat_map(|piece| apply(function, piece));
            assert!(pieces.zip(apply(function, &values)).all(|(a, b)| same(a, b)), "{special:e}");
        }
        let pairs: Vec<(R, R)> = values.iter().copied().zip(values.iter().copied().rev()).collect();
        assert!(pairs.chunks(7).flat_map(power).zip(power(&pairs)).all(|(a, b)| same(a, b)));
    }
}

#[test]
fn results_ignore_position_and_neighbours() {
    for level in Level::available() {
        level.run(check_independence::<f32>);
        level.run(check_independence::<f64>);
        level.run(check_shortcuts::<f32>);
        level.run(check_shortcuts::<f64>);
    }
}

#[test]
#[should_panic = "differ in length"]
fn a_longer_output_is_refused() {
    f32::apply(Function::Exp, &[1.0], &mut [core::mem::MaybeUninit::uninit(); 2]);
}

#[test]
#[ignore = "needs a release build"]
fn a_dense_sweep_of_f32_keeps_the_bounds() {
    let peers = [f64::exp, f64::ln, f64::sin, f64::cos, f64::tanh, f64::log2, f64::log10];
    let levels: Vec<Level> = Level::available().collect();
    for (function, peer) in FUNCTIONS.into_iter().zip(peers) {
        let mut worst = std::vec![0f64; levels.len()];
        // The other functions are odd or even by construction, or have no value below zero.
        let signs: &[f32] = if function == Function::Exp { &[1.0, -1.0] } else { &[1.0] };
        let top = if matches!(function, Function::Sin | Function::Cos) { 262144.0 } else { 128.0 };
        // Every value of moderate size, and one block in 61 of the rest.
        let moderate = f32::to_bits(1.0 / 64.0) >> 12..f32::to_bits(top) >> 12;
        let blocks = || (0..0x7f800).filter(|block| moderate.contains(block) || block % 61 == 0);
        for (sign, block) in signs.iter().flat_map(|sign| blocks().map(move |b| (sign, b))) {
            let inputs: Vec<f32> =
                (0..1 << 12).map(|low| f32::from_bits(block << 12 | low).copysign(*sign)).collect();
            let exact: Vec<f64> = inputs.iter().map(|&x| peer(x.into())).collect();
            for (level, worst) in levels.iter().zip(&mut worst) {
                for (got, &exact) in level.run(|| apply(function, &inputs)).into_iter().zip(&exact)
                {
                    if got != exact as f32 {
                        *worst = worst.max(ulps(got, long(exact).into()));
                    }
                }
            }
        }
        println!("{function:?} at {levels:?}: {worst:.2?} ulp");
        let bound = bound(function);
        assert!(worst.iter().all(|&worst| worst <= bound));
    }
}
