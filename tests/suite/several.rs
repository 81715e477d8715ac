//! Several outputs from one pass.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use psiray::{
    element::{
        Starting,
        ops::{Closure, Max, Min, Plus},
    },
    prelude::*,
};

const SIZES: [[usize; 2]; 6] = [[0, 3], [3, 0], [1, 1], [5, 67], [130, 3], [70, 5000]];

fn matrix(dims: [usize; 2]) -> Array<f32, shape![_, _]> {
    Array::from_fn(dims, |[i, j]| ((i * 31 + j * 17 + i * j) % 23) as f32 - 9.0)
}

fn summary(values: impl Iterator<Item = f32>) -> (f32, f32, f32) {
    let start = (f32::INFINITY, f32::NEG_INFINITY, 0.0);
    values.fold(start, |(low, high, sum), x| (low.min(x), high.max(x), sum + x))
}

#[test]
fn several_expressions_go_to_several_arrays() {
    for dims @ [rows, cols] in SIZES {
        let (m, mut sum, mut signs) =
            (matrix(dims), Array::zeros(dims), Array::from_elem(dims, false));
        (&mut sum, &mut signs).assign_each(((&m + m.rev()).par(), m.less(0.0).par()));
        assert_eq!(sum, Array::from_fn(dims, |[i, j]| m[[i, j]] + m[[rows - 1 - i, j]]));
        assert_eq!(signs, Array::from_fn(dims, |index| m[index] < 0.0));

        let (mut turned, mut wide) = (Array::zeros([cols, rows]), Array::zeros([rows, cols + 1]));
        (&mut sum, turned.view_mut().t(), wide.view_mut().along(n!(1)).drop(1), &mut signs)
            .assign_each((&m * 2.0, &m, iota(cols), true));
        assert_eq!(sum, Array::from_fn(dims, |index| 2.0 * m[index]));
        assert_eq!(turned, Array::from_fn([cols, rows], |[j, i]| m[[i, j]]));
        assert_eq!(wide, Array::from_fn(wide.dims(), |[_, j]| j.saturating_sub(1)));
        assert!(signs.all());
    }
}

#[test]
fn a_mismatch_writes_nothing() {
    let (mut a, mut b, mut short) = (Array::zeros([3]), Array::zeros([3]), Array::zeros([2]));
    let error = (&mut a, &mut short).try_assign_each((1, 2)).unwrap_err();
    assert_eq!(error.to_string(), "assign: shapes [3] and [2] do not match");
    assert!((&mut a, &mut b).try_assign_each((1, &short)).is_err());
    assert_eq!((a.sum(), b.sum(), short.sum()), (0, 0, 0));
}

#[test]
fn several_reductions_compute_their_operand_once() {
    for dims @ [rows, cols] in SIZES {
        let (m, reads) = (matrix(dims), AtomicUsize::new(0));
        let counted = m.map(|x| (reads.fetch_add(1, Relaxed), x).1);
        assert_eq!(counted.par().reduce_each((Min, Max, Plus)), summary(m.iter().copied()));
        assert_eq!(reads.swap(0, Relaxed), m.len());

        let expected = Array::from_fn([rows], |[i]| summary((0..cols).map(|j| m[[i, j]])));
        assert_eq!(counted.par().along(n!(1)).reduce_each((Min, Max, Plus)).eval(), expected);
        assert_eq!(reads.swap(0, Relaxed), m.len());

        let [mut low, mut high, mut sum] = [(); 3].map(|()| Array::zeros([cols]));
        (&mut low, &mut high, &mut sum).assign(counted.along(n!(0)).reduce_each((Min, Max, Plus)));
        for j in 0..cols {
            assert_eq!((low[[j]], high[[j]], sum[[j]]), summary((0..rows).map(|i| m[[i, j]])));
        }
        assert_eq!(reads.swap(0, Relaxed), m.len());
    }
}

#[test]
fn each_reduction_keeps_its_own_rules() {
    let (low, sum) = array![3.0, f32::NAN, 1.0].reduce_each((Min, Plus));
    assert!(low.is_nan() && sum.is_nan());
    let digits = Starting(7, Closure(|total: i32, digit: i32| 10 * total + digit));
    assert_eq!(array![[1, 2], [3, 4]].t().reduce_each((Max, digits)), (4, 71324));
    let tenths = array![0.1f32];
    let (_, sum) = tenths.broadcast([1 << 20]).reduce_each((Max, Plus));
    assert!((sum / (0.1 * 1048576.0) - 1.0).abs() < 1e-6);
}
