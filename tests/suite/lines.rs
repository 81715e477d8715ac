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
    check_order(|bits| bits as u8);
}

#[test]
fn floats_sort_and_select_with_nan_last() {
    check_order(|bits| f32::from_bits(bits as u32));
    check_order(f64::from_bits);

    let edges =
        [f32::NEG_INFINITY, -0.0, 0.0, f32::INFINITY, f32::NAN, f32::from_bits(0xff80_0001)];
    let sorted = Array::from(edges).rev().sort().eval();
    assert!(sorted.iter().map(|x| x.to_bits()).eq(edges.map(f32::to_bits)));
    for few in edges.windows(3) {
        let sorted = View::from(few).rev().sort().eval();
        assert!(sorted.iter().zip(few).all(|(a, b)| a.to_bits() == b.to_bits()));
    }
}

#[test]
fn lines_along_either_axis_match_plain_loops() {
    let small = [[1, 1], [3, 2], [5, 4], [8, 8], [17, 5], [3, 19], [16, 16]];
    let large = [[700, 1], [700, 3], [99, 2], [99, 4], [130, 32], [40, 33], [3, 4500]];
    for dims @ [rows, cols] in small.into_iter().chain(large) {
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

/// Running sums in the three parts that a float scan keeps.
fn sums_in_parts(terms: impl Iterator<Item = f32>) -> Vec<f32> {
    let (mut fine, mut middle, mut coarse) = (0.0, 0.0, 0.0);
    let next = |(count, term): (usize, f32)| {
        fine += term;
        let total = coarse + (middle + fine);
        if count % 2048 == 0 {
            (fine, middle, coarse) = (0.0, 0.0, total);
        } else if count % 16 == 0 {
            (fine, middle) = (0.0, middle + fine);
        }
        total
    };
    (1..).zip(terms).map(next).collect()
}

#[test]
fn running_sums_have_the_same_bits_on_every_path() {
    let small = [[1, 3], [3, 3], [9, 16], [4, 17], [2, 100], [300, 5], [21, 63]];
    for dims @ [rows, cols] in
        small.into_iter().chain([[150, 70], [21, 4200], [1500, 19], [1500, 3]])
    {
        let m = Array::from_fn(dims, |[i, j]| (noise(i * cols + j) % 9973) as f32 / 7.0);
        let sums = (0..rows).flat_map(|i| sums_in_parts((0..cols).map(|j| m[[i, j]])));
        let expected = Array::from_vec(dims, sums.collect()).unwrap();
        let turned = m.t().eval();
        assert_eq!(m.along(n!(1)).cumsum().eval(), expected);
        assert_eq!(m.along(n!(1)).cumsum().par().eval(), expected);
        assert_eq!(m.map(|x| x).along(n!(1)).cumsum().eval(), expected);
        assert_eq!(turned.t().along(n!(1)).cumsum().eval(), expected);
        assert_eq!(turned.cumsum().eval(), expected.t().eval());
        assert_eq!(m.t().cumsum().eval(), expected.t().eval());

        let whole = m.cast::<i16>().eval();
        let mut exact = whole.cast::<i64>().eval();
        (0..rows).for_each(|i| (1..cols).for_each(|j| exact[[i, j]] += exact[[i, j - 1]]));
        assert_eq!(whole.along(n!(1)).cumsum().eval(), exact);
        assert_eq!(whole.t().cumsum().eval(), exact.t().eval());
    }
}

#[test]
fn parts_of_small_cubes_are_scanned_along_each_axis() {
    let cube = Array::from_fn([3, 4, 5], |[i, j, k]| noise(20 * i + 5 * j + k) as i32 % 99);
    let summed = |axis: usize| {
        Array::from_fn([3, 4, 5], |mut index| {
            let terms = (0..=index[axis]).map(|place| {
                index[axis] = place;
                cube[index]
            });
            terms.sum::<i32>()
        })
    };
    assert_eq!(cube.cumsum().drop(1).eval(), summed(0).drop(1).eval());
    assert_eq!(cube.along(n!(1)).cumsum().drop(1).eval(), summed(1).drop(1).eval());
    assert_eq!(cube.along(n!(2)).cumsum().t().drop(2).eval(), summed(2).t().drop(2).eval());
}

#[test]
fn searches_and_counts_of_all_the_elements_match_plain_loops() {
    for dims in [[1, 1], [2, 2], [3, 5], [7, 9], [11, 13], [50, 41]] {
        let mut m = Array::from_fn(dims, |[i, j]| (noise(i * 50 + j) % 9) as f64);
        for nans in 0..3 {
            let (view, cols) = (m.along(n!(1)).rev(), dims[1]);
            let values = view.eval().as_slice().to_vec();
            let mut sorted = values.clone();
            sorted.sort_by(f64::total_cmp);
            let last = sorted[values.len() - 1];
            let place = values.iter().position(|x| x.total_cmp(&last).is_eq()).unwrap();
            assert_eq!(view.argmax(), Some([place / cols, place % cols]));
            assert_eq!((-view).argmin(), Some([place / cols, place % cols]));
            let middle = values.len() / 2;
            assert_eq!(view.kth(middle).map(f64::to_bits), Some(sorted[middle].to_bits()));
            let kept: Vec<f64> = values.iter().copied().filter(|&x| x < 4.0).collect();
            assert_eq!(view.masked(view.less(4.0)).as_slice(), kept);
            assert_eq!([view.less(4.0).count(), m.less(4.0).count()], [kept.len(); 2]);
            m[[dims[0] * nans / 3, cols / 2]] = f64::NAN;
        }
    }
    assert_eq!(Array::from_elem([3], f32::NEG_INFINITY).argmax(), Some([0]));
}

#[test]
fn rows_of_any_length_are_gathered_in_either_direction() {
    let positions = Array::from_fn([70], |[i]| noise(i) as usize % 9);
    for cols in (1..20).chain([31, 32, 33, 49, 600]) {
        let m = Array::from_fn([9, cols], |[i, j]| (1000 * i + j) as u32);
        let expected = Array::from_fn([70, cols], |[i, j]| m[[positions[[i]], j]]);
        assert_eq!(m.gather(&positions).eval(), expected);
        assert_eq!(m.gather(positions.map(|position| position)).eval(), expected);
        let mirrored = m.along(n!(1)).rev().gather(&positions).eval();
        assert_eq!(mirrored, expected.along(n!(1)).rev().eval());
    }
}

#[test]
fn positions_that_change_after_their_check_are_refused() {
    for (len, wrong) in [(2, 5), (500, 5), (500, usize::MAX)] {
        let outcome = std::panic::catch_unwind(|| {
            let (values, position) = (Array::from_elem([5], 1), std::cell::Cell::new(4));
            let gathered = values.gather(iota(len).map(|_| position.get()));
            position.set(wrong);
            gathered.eval()
        });
        let message = outcome.expect_err("the position lies outside").downcast::<&str>().unwrap();
        assert_eq!(*message, "gather: a position changed after it was checked");
    }
}

#[test]
fn powers_and_roundings_of_few_and_many_match_the_scalar_ones() {
    let edges = [-0.0, 0.0, -0.3, 0.5, -2.5, 3.0, 8388607.5, -1e30, f32::INFINITY, f32::NAN];
    let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    for len in [1, 10, 31, 32, 77] {
        let x = Array::from_fn([len], |[i]| edges[i % 10] * (1 + i / 10) as f32);
        let agrees = |y: Array<f32, (usize,)>, f: fn(f32) -> f32| {
            y.iter().zip(x.iter()).all(|(&y, &x)| same(y, f(x)))
        };
        assert!(agrees(x.floor().eval(), f32::floor));
        assert!(agrees(x.ceil().eval(), f32::ceil));
        assert!(agrees(x.powi(2).eval(), |x| x * x));
        assert!(agrees(x.powi(3).eval(), |x| x * (x * x)));
        assert!(agrees(x.powi(-4).eval(), |x| 1.0 / ((x * x) * (x * x))));
    }
}
