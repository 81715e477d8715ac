//! Sorting, selection, searching and running totals, at every length that has code of its own.

use std::{cmp::Ordering, fmt::Debug};

use psiray::{
    element::{Element, simd::Level},
    prelude::*,
};

fn noise(seed: usize) -> u64 {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31)
}

/// Random bits, few values, the extremes, and runs in order.
const PATTERNS: [fn(usize) -> u64; 6] = [
    noise,
    |i| noise(noise(i) as usize % 3),
    |i| [0, u64::MAX, u64::MAX >> 1, u64::MAX >> 33, 1 << 63, 1 << 31][noise(i) as usize % 6],
    |_| u64::MAX >> 1,
    |i| i as u64,
    |i| !(i as u64 % 700),
];

fn check_order<T: Element + PartialOrd + Debug>(from_bits: fn(u64) -> T) {
    let is_nan = |x: &T| x.partial_cmp(x).is_none();
    let order = |a: &T, b: &T| a.partial_cmp(b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)));
    for len in (0..35).chain([63, 64, 65, 127, 128, 129, 255, 256, 257, 273, 400, 1000, 9001]) {
        for pattern in PATTERNS {
            let x = Array::from_fn([len], |[i]| from_bits(pattern(i)));
            let mut expected = x.as_slice().to_vec();
            expected.sort_by(order);
            for level in Level::available() {
                let sorted = level.run(|| x.sort().eval());
                assert!(
                    sorted.iter().zip(&expected).all(|(a, b)| order(a, b).is_eq()),
                    "{len} at {level:?}"
                );
                for k in [0, len / 3, len.saturating_sub(1)].into_iter().filter(|&k| k < len) {
                    assert_eq!(
                        order(&level.run(|| x.kth(k)).unwrap(), &expected[k]),
                        Ordering::Equal
                    );
                }
            }
        }
    }
}

#[test]
fn integers_sort_and_select() {
    check_order(|bits| bits as i32);
    check_order(|bits| bits as u32);
    check_order(|bits| bits as i64);
    check_order(|bits| bits as usize);
    check_order(|bits| bits as i16);
}

#[test]
fn floats_sort_and_select_with_nan_last() {
    check_order(|bits| f32::from_bits(bits as u32));
    check_order(f64::from_bits);

    let edges =
        [f32::NEG_INFINITY, -0.0, 0.0, f32::INFINITY, f32::NAN, f32::from_bits(0xff80_0001)];
    let sorted = Array::from(edges).rev().sort().eval();
    assert!(sorted.iter().map(|x| x.to_bits()).eq(edges.map(f32::to_bits)));
}

#[test]
fn lines_along_either_axis_match_plain_loops() {
    for dims @ [rows, cols] in [[700, 1], [700, 3], [130, 32], [40, 33], [3, 4500]] {
        let mut m = Array::from_fn(dims, |[i, j]| (noise(i * cols + j) % 50) as f32);
        m[[rows / 2, cols / 2]] = f32::NAN;
        let (mut sorted, mut sums, mut places) = (m.clone(), m.clone(), Array::zeros([rows]));
        for (i, line) in m.as_slice().chunks(cols).enumerate() {
            sorted.as_mut_slice()[i * cols..][..cols].sort_by(f32::total_cmp);
            (1..cols).for_each(|j| sums[[i, j]] += sums[[i, j - 1]]);
            places[[i]] =
                line.iter().position(|x| x.total_cmp(&sorted[[i, cols - 1]]).is_eq()).unwrap();
        }
        let medians = sorted.along(n!(1)).pick(cols / 2).eval();
        let (turned, same) = (m.t().eval(), |a: &[f32], b: &[f32]| {
            a.iter().zip(b).all(|(a, b)| a == b || a.is_nan() && b.is_nan())
        });
        assert!(same(m.along(n!(1)).sort().par().eval().as_slice(), sorted.as_slice()));
        assert!(same(turned.sort().t().eval().as_slice(), sorted.as_slice()));
        assert!(same(m.along(n!(1)).cumsum().eval().as_slice(), sums.as_slice()));
        assert!(same(turned.cumsum().t().eval().as_slice(), sums.as_slice()));
        assert!(same(m.along(n!(1)).kth(cols / 2).eval().as_slice(), medians.as_slice()));
        assert!(same(turned.along(n!(0)).kth(cols / 2).eval().as_slice(), medians.as_slice()));
        assert_eq!(m.along(n!(1)).argmax().eval(), places);
        assert_eq!((-&m).along(n!(1)).argmin().eval(), places);
        assert_eq!(turned.along(n!(0)).argmax().eval(), places);
    }
}
