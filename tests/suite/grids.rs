//! What image filters and grid solvers need: several axes at once, histograms, masks.

use psiray::prelude::*;

use crate::conveniences::{assert_both, assert_fails};

#[test]
fn ranges_count_from_either_end() {
    let v = array![0, 1, 2, 3, 4];
    for (start, end) in (-7isize..=7).flat_map(|start| (-7isize..=7).map(move |end| (start, end))) {
        let [from, to] = [start, end].map(|at| (if at < 0 { at + 5 } else { at }) as usize);
        let wanted = |to| v.as_slice().get(from..to).map(<[i32]>::to_vec);
        assert_eq!(v.try_slice(start..end).ok().map(Evaluate::to_vec), wanted(to));
        assert_eq!(v.try_slice(start..).ok().map(Evaluate::to_vec), wanted(5));
        assert_eq!(v.try_slice(start..=end).ok().map(Evaluate::to_vec), wanted(to.wrapping_add(1)));
    }
    assert_eq!(v.slice(..=-2).to_vec(), v.slice(..4u64).to_vec());
    assert!(v.try_slice(..=usize::MAX).is_err());
}

#[test]
fn several_ranges_start_at_the_aimed_axis() {
    let mut cube = Array::from_fn((n!(3), n!(4), n!(5)), |[i, j, k]| 100 * i + 10 * j + k);
    assert_both(cube.slice(s![1..-1, 1..-1, -2..]), &[113, 114, 123, 124]);
    let kept: Array<_, shape![3, _, 5]> = cube.along(n!(-2)).slice(s![3.., ..]).eval();
    assert_eq!((kept.dims(), kept[[2, 0, 4]]), ([3, 1, 5], 234));
    assert_fails(
        cube.try_slice(s![.., -5..]),
        "slice: axis 1 of shape [3, 4, 5] has no range -5..",
    );

    cube.view_mut().slice(s![1..-1, 1..-1, 1..-1]).fill(999);
    assert_eq!((cube.equal(999).count(), cube[[1, 2, 3]]), (6, 999));
}

#[test]
fn several_axes_are_padded_at_once() {
    let m = array![[1, 2], [3, 4]];
    let both = m.along((n!(0), n!(1)));
    assert_both(both.pad_with(1, 0, padding::Wrap), &[4, 3, 4, 2, 1, 2, 4, 3, 4]);
    assert_fails(both.try_pad(-1, 0), "pad: axis 0 of shape [2, 2] cannot be padded by -1");
    let cube = m.insert_axis(n!(1));
    let framed: Array<_, shape![3, 1, 3]> = cube.along((n!(0), n!(2))).pad(n!(0), n!(1)).eval();
    assert_eq!(framed.as_slice(), [1, 2, 0, 3, 4, 0, 0, 0, 0]);
}

#[test]
fn a_histogram_splits_exactly_at_its_edges() {
    for (low, high, bins) in [(0.0, 1.0, 10), (-0.3, 0.4, 7), (1e9, 1e9 + 0.1, 999), (2.0, 3.0, 1)]
    {
        let edge = |k| if k == bins { high } else { k as f64 * ((high - low) / bins as f64) + low };
        let near = (0..=bins).map(edge).flat_map(|x: f64| [x.next_down(), x, x.next_up()]);
        let values = Array::from_iter(near.chain([f64::NAN, f64::INFINITY, f64::MIN]));
        let mut wanted = vec![3; bins];
        wanted[bins - 1] += 1;
        assert_eq!(values.histogram(bins, low..=high).as_slice(), wanted);
    }
    let m = array![[5u8, 5], [5, 200]];
    assert_eq!(m.t().par().histogram(2, 0..=256), array![3, 1]);
    assert_eq!(m.histogram(3, 5..=5), array![0, 3, 0]);
    assert_fails(m.try_histogram(0, 0..=1), "histogram: the range 0.0..=1.0 does not make 0 bins");
    for (low, high) in [(1.0, 0.0), (0.0, f64::NAN), (f64::MIN, f64::MAX), (1.0, 1.0 + 1e-15)] {
        assert!(m.try_histogram(8, low..=high).is_err());
    }
}

#[test]
fn bincount_refuses_what_it_cannot_count() {
    let v = array![2, 0, 2, -1];
    assert_eq!(v.drop(-1).bincount(4), array![1, 0, 2, 0]);
    assert_fails(v.try_bincount(4), "bincount: the value -1 is not in 0..4");
    assert_fails(v.try_bincount(2), "bincount: the value 2 is not in 0..2");
}

#[test]
fn a_mask_chooses_what_is_assigned() {
    let mut m = Array::from_fn([2, 3], |[i, j]| 3 * i + j);
    m.assign_where(&array![true, false, true], iota(6).reshape([2, 3]).rev().par());
    assert_eq!(m, array![[3, 1, 5], [0, 4, 2]]);
    assert_fails(
        m.try_assign_where(iota(2).less(9), 0),
        "assign_where: shapes [2, 3] and [2] do not match",
    );
    m.par_update(|x| x + 1);
    assert_eq!(m, array![[4, 2, 6], [1, 5, 3]]);
}

/// The references are the standard library's, in `f64`.
#[test]
fn the_other_real_functions() {
    fn check<T: Float>(x: impl Operand<T, shape![_]>, at: &[f64], reference: fn(f64) -> f64) {
        let values = x.to_vec();
        assert_both(x, &values);
        for (value, &at) in values.into_iter().zip(at) {
            let wanted = T::of(reference(at));
            let is_close = (value - wanted).abs() <= wanted.abs() * T::epsilon() * T::of(3.0);
            assert!(is_close || value == wanted || value.is_nan() && wanted.is_nan(), "at {at}");
        }
    }
    fn check_all<T: Float>(at: &[f64]) {
        let x = Array::from_iter(at.iter().map(|&at| T::of(at)));
        check(x.tan(), at, f64::tan);
        check(x.asin(), at, f64::asin);
        check(x.acos(), at, f64::acos);
        check(x.atan(), at, f64::atan);
        check(x.sinh(), at, f64::sinh);
        check(x.cosh(), at, f64::cosh);
        check(x.exp_m1(), at, f64::exp_m1);
        check(x.ln_1p(), at, f64::ln_1p);
        check(x.recip(), at, f64::recip);
        check(x.hypot(T::one()), at, |x| x.hypot(1.0));
    }
    let hard = [1e-30, 1f32.next_down(), 1f32.next_up(), 1e30, f32::INFINITY];
    let sizes = (0..300u16).map(|k| f32::from(k) / 256.0).chain(hard);
    let at: Vec<_> = sizes.flat_map(|x| [x, -x]).map(f64::from).collect();
    check_all::<f32>(&at);
    check_all::<f64>(&at);
}
