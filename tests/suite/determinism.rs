//! Float results that must not change by a bit: with threads, alignment or the CPU.

use psiray::{element::simd::Level, prelude::*};
use rayon::ThreadPoolBuilder;

/// Values of many sizes, whose sums round differently in any other order.
fn noise(len: usize) -> Vec<f32> {
    let value = |k: usize| (k.wrapping_mul(0x9e37_79b9) % 20_011) as f32 / 7.0 - 1429.3;
    (0..len).map(|k| value(k) / (1 << (k % 11)) as f32).collect()
}

fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

/// `compute(values, parallel)` gives the same bits on any threads, from values at any address.
fn is_repeatable(len: usize, compute: impl Fn(View<'_, f32, shape![_]>, bool) -> Vec<f32> + Sync) {
    let values = noise(len);
    let alone = bits(&compute(View::from(&values[..]), false));
    for (threads, shift) in [(1, 1), (2, 4), (3, 7), (7, 10)] {
        let shifted = [&vec![0.0; shift][..], &values].concat();
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let shared = pool.install(|| compute(View::from(&shifted[shift..]), true));
        assert!(bits(&shared) == alone, "{threads} threads, {shift} elements further on");
    }
}

macro_rules! repeatable {
    ($($name:ident($x:ident: $len:expr) => $expression:expr;)*) => {$(
        #[test]
        fn $name() {
            is_repeatable($len, |$x, parallel| {
                let expression = $expression;
                if parallel { expression.par().eval() } else { expression.eval() }.into_vec()
            });
        }
    )*};
}

repeatable! {
    dot(x: 600_011) => x.inner(x.rev());
    row_sums(x: 5 * 120_001) => x.reshape([5, 120_001]).along(n!(1)).sum();
    column_sums(x: 6_001 * 101) => x.reshape([6_001, 101]).along(n!(0)).sum();
    sums_of_narrow_columns(x: 200_003 * 3) => x.reshape([200_003, 3]).rotate(5).along(n!(0)).sum();
    matrix_product(x: 301 * 67) => x.reshape([67, 301]).inner(x.reshape([301, 67]));
    thin_product(x: 3 * 70_001) => x.reshape([3, 70_001]).inner(x.reshape([70_001, 3]));
    vector_by_matrix(x: 1_201 * 501) => x.take(1_201).inner(x.reshape([1_201, 501]));
    filter(x: 40_009) => x.convolve(x.take(19), Mode::Same);
    image_filter(x: 203 * 151) => x.reshape([203, 151]).convolve(x.take(25).reshape([5, 5]), Mode::Same);
    scan(x: 1_001 * 301) => x.reshape([1_001, 301]).cumsum();
    functions(x: 100_003) => (x * 0.01).exp() * x.sin();
}

#[cfg(feature = "fft")]
repeatable! {
    column_spectra(x: 64 * 1_003) => x.reshape([64, 1_003]).along(n!(0)).fft().re();
}

#[test]
fn whole_reductions() {
    is_repeatable(701 * 901, |x, parallel| {
        let m = x.reshape([701, 901]).along(n!(1)).drop(1).t();
        if parallel {
            vec![x.par().sum(), m.par().sum(), x.par().argmax().unwrap()[0] as f32]
        } else {
            vec![x.sum(), m.sum(), x.argmax().unwrap()[0] as f32]
        }
    });
}

#[test]
fn arithmetic_equals_the_scalar_loop_at_every_level() {
    let values = noise(3 * 1_003);
    let [a, b, c] = [0, 1, 2].map(|k| &values[k * 1_003..][..1_003]);
    let scalar: Vec<_> =
        (0..1_003).map(|k| c[k] + (a[k] * b[k] + c[k].abs().sqrt() / a[k]) * b[k]).collect();
    let [a, b, c] = [a, b, c].map(View::from);
    for level in Level::available() {
        let mut found = c.eval();
        level.run(|| found += (a * b + c.abs().sqrt() / a) * b);
        assert_eq!(bits(found.as_slice()), bits(&scalar), "{level:?}");
    }
}
