//! Sparse matrices, against their dense equals.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use psiray::{
    element::{Binary, Op, ops::Plus},
    form::program::Kernel,
    prelude::*,
};

use crate::statistics::both_ways;

type Matrix = Array<f64, shape![_, _]>;

fn scattered([rows, cols]: [usize; 2], period: usize) -> Matrix {
    let kept =
        |i: usize, j: usize| (i * 7 + j * 13 + i * j / 3).is_multiple_of(period) && i % 11 != 4;
    Array::from_fn(
        [rows, cols],
        |[i, j]| if kept(i, j) { ((i + 2 * j) % 9) as f64 - 3.5 } else { 0.0 },
    )
}

fn full(dims: [usize; 2]) -> Matrix {
    Array::from_fn(dims, |[i, j]| ((i * 5 + j * 3) % 7) as f64 - 2.0)
}

fn naive(a: &Matrix, b: &Matrix) -> Matrix {
    let ([rows, depth], [_, cols]) = (a.dims(), b.dims());
    Array::from_fn([rows, cols], |[i, j]| (0..depth).map(|k| a[[i, k]] * b[[k, j]]).sum())
}

#[test]
fn constructors_agree_and_refuse_bad_parts() {
    let a = Csr::from_triplets([3, 4], [(2, 1, 5), (0, 3, 1), (2, 0, 0), (0, 3, 2)]).unwrap();
    assert_eq!(a.clone().into_parts(), (vec![0, 1, 1, 3], vec![3, 0, 1], vec![3, 0, 5]));
    assert_eq!(
        Csr::from_dense(&a).unwrap().into_parts(),
        (vec![0, 1, 1, 2], vec![3, 1], vec![3, 5])
    );
    for (offset, index) in [[0, 3], [2, 0], [2, 1]].into_iter().enumerate() {
        assert_eq!((a.gamma(index), a.gamma_inverse(offset)), (Some(offset), Some(index)));
    }
    assert_eq!(
        [[1, 1], [3, 0], [usize::MAX, 0], [0, 1 << 32 | 3]].map(|at| a.gamma(at)),
        [None; 4]
    );

    let refusal = |starts: &[usize], columns: &[u32]| {
        Csr::from_parts([2, 3], starts.to_vec(), columns.to_vec(), vec![1, 1])
            .unwrap_err()
            .to_string()
    };
    assert!(
        refusal(&[0, 2], &[0, 1])
            .ends_with("2 row starts are not one more than the rows of shape [2, 3]")
    );
    assert!(refusal(&[0, 1, 2], &[0]).ends_with("there are 1 columns for 2 values"));
    for starts in [[1, 1, 2], [0, 3, 2], [0, 1, 1]] {
        assert!(refusal(&starts, &[0, 1]).ends_with("do not rise from 0 to the 2 entries"));
    }
    assert!(refusal(&[0, 0, 2], &[1, 1]).ends_with("the columns of row 1 do not increase"));
    assert!(refusal(&[0, 1, 2], &[0, 3]).ends_with("index [1, 3] is outside shape [2, 3]"));
    assert!(Csr::from_triplets([2, 3], [(2, 0, 1)]).is_err());
    assert!(Csr::<f32>::from_triplets([1, 1 << 32], []).is_err());
    assert!(Csr::<f32>::from_triplets([1 << 60, 1], []).is_err());
}

#[test]
fn it_is_an_operand_like_any_other() {
    for dims in [[0, 3], [3, 0], [2, 2], [37, 50]] {
        let dense = scattered(dims, 3);
        let a = Csr::from_dense(&dense).unwrap();
        assert_eq!(both_ways(2.0 * &a - &dense), dense.as_slice());
        assert_eq!(a.t().step(2).rev().eval(), dense.t().step(2).rev().eval());
        assert_eq!(a.along(n!(1)).rotate(1).eval(), dense.along(n!(1)).rotate(1).eval());
        assert_eq!(a.diagonal().eval(), dense.diagonal().eval());
        assert_eq!(a.ravel().eval().as_slice(), dense.as_slice());
        assert_eq!((a.sum(), a.max()), (dense.sum(), dense.max()));
    }
    let constant = Csr::from_dense(&array![[1i8, 0], [0, -128]]).unwrap();
    let product: Array<i64, shape![2]> = constant.inner(&array![2, -128]).eval();
    assert_eq!(product, array![2, 16384]);
}

#[test]
fn products_match_plain_loops() {
    for (dims, period, width) in [
        ([0, 4], 1, 2),
        ([1, 1], 1, 1),
        ([4, 3], 2, 2),
        ([45, 700], 2, 85),
        ([1500, 9], 1, 3),
        ([90, 60], 17, 21),
    ] {
        let dense = scattered(dims, period);
        let a = Csr::from_dense(&dense).unwrap();
        macro_rules! check {
            ($($steps:tt)*) => {
                let (part, same) = (a$($steps)*, dense$($steps)*.eval());
                let (right, left) = (full([same.dims()[1], width]), full([width, same.dims()[0]]));
                let (after, before) = (naive(&same, &right), naive(&left, &same));
                assert_eq!(part.inner(&right).par().eval(), after);
                assert_eq!(left.inner(part).par().eval(), before);
                assert_eq!(part.inner(right.along(n!(1)).pick(0)).eval(), after.along(n!(1)).pick(0).eval());
                assert_eq!(left.psi([0]).matmul(part).eval(), before.psi([0]).eval());
            };
        }
        check!(.lazy());
        check!(.t());
        check!(.rev().drop(dims[0] / 3).along(n!(1)).step(3).along(n!(1)).rev());
        check!(.along(n!(1)).slice(dims[1] / 2..).step(2).t());

        let right = full([dims[1], width]);
        let (product, expected) = (a.inner(&right + 0.0), naive(&dense, &right));
        assert_eq!((product * 2.0).t().eval(), (&expected * 2.0).t().eval());
        assert_eq!(product.step(20).eval(), expected.step(20).eval());
        assert_eq!(product.diagonal().eval(), expected.diagonal().eval());
        assert_eq!(product.sum(), expected.sum());
        assert_eq!(
            a.matmul(right.broadcast([2, dims[1], width])).eval(),
            expected.broadcast([2, dims[0], width]).eval()
        );
    }
}

#[test]
fn zeros_that_are_not_stored_never_meet_nan() {
    for len in [2, 3, 17, 300] {
        let a = Csr::from_triplets([len, len], (0..len - 1).map(|i| (i, i, i as f64))).unwrap();
        let x = Array::from_fn([len], |[i]| if i == 0 || i == len - 1 { f64::NAN } else { 1.0 });
        let holds = |y: Vec<f64>| y[0].is_nan() && (1..len).all(|i| y[i] == (i % (len - 1)) as f64);
        assert!(holds(both_ways(a.inner(&x))) && holds(both_ways(x.inner(&a))));
        assert!(holds(both_ways(a.t().inner(&x) + 0.0)));
        assert!(holds((0..len).map(|i| a.inner(&x).psi([i]).value()).collect()));
        assert!(holds((0..len).map(|i| a.psi([i]).inner(&x).value()).collect()));
        assert!(a.inner(&x).explain().result().kernels.contains(&Kernel::Sparse));
        assert!((&a * 1.0).inner(&x).eval().iter().all(|y| y.is_nan()));
    }
}

#[test]
fn other_semirings_see_the_zeros() {
    let (dense, x) = (scattered([20, 30], 3), full([30, 9]));
    let a = Csr::from_dense(&dense).unwrap();
    let least =
        |[i, j]: [usize; 2]| (0..30).map(|k| dense[[i, k]] + x[[k, j]]).fold(f64::MAX, f64::min);
    assert_eq!(both_ways(a.inner_with(MinPlus, &x)), Array::from_fn([20, 9], least).as_slice());
    assert_eq!(a.inner(a.t()).eval(), naive(&dense, &dense.t().eval()));
}

#[test]
fn work_follows_the_entries() {
    static PRODUCTS: AtomicUsize = AtomicUsize::new(0);
    #[derive(Clone, Copy)]
    struct Counted;
    impl Binary<i64> for Counted {
        type Output = i64;
        const OP: Op = Op::Mul;

        fn apply(&self, a: i64, b: i64) -> i64 {
            PRODUCTS.fetch_add(1, Relaxed);
            a * b
        }
    }
    let (len, pair) = (100_000, (Plus, Counted));
    let shift = Csr::from_triplets([len, len], (0..len).map(|i| (i, (i + 1) % len, 1))).unwrap();
    let x = iota(len).cast::<i64>();
    assert_eq!(shift.inner_with(pair, x).eval(), x.rotate(1).eval());
    assert_eq!((shift.t().inner_with(pair, x) + 1).eval(), (x.rotate(-1) + 1).eval());
    assert_eq!(PRODUCTS.swap(0, Relaxed), 2 * len);
    assert_eq!(x.inner_with(pair, &shift).drop(5).take(3).eval(), array![4, 5, 6]);
    assert_eq!(PRODUCTS.swap(0, Relaxed), 3);
}

#[test]
fn long_rows_and_columns_are_summed_in_blocks() {
    let len = 1 << 18;
    let ones = Array::<f32, _>::ones([len]);
    let row = Csr::from_triplets([1, len], (0..len).map(|j| (0, j, 0.1))).unwrap();
    let column = Csr::from_triplets([len, len], (0..len).map(|i| (i, 7, 0.1))).unwrap();
    // A running total is off by 0.25%.
    for total in [row.inner(&ones).sum(), ones.inner(&column).sum()] {
        assert!((total / (0.1 * len as f32) - 1.0).abs() < 2e-5, "{total}");
    }
}

#[cfg(feature = "sprs")]
#[test]
fn sprs_matrices_convert() {
    let by_rows = sprs::CsMat::new((3, 4), vec![0, 1, 1, 3], vec![3, 0, 1], vec![3, 4, 5]);
    let expected = array![[0, 0, 0, 3], [0, 0, 0, 0], [4, 5, 0, 0]];
    assert_eq!(Csr::<i32>::try_from(&by_rows).unwrap().eval(), expected);
    assert_eq!(Csr::<i32, shape![3, 4]>::try_from(&by_rows.to_csc()).unwrap().eval(), expected);
    assert_eq!(
        Csr::<i32>::try_from(&by_rows.slice_outer(1..)).unwrap().eval(),
        expected.drop(1).eval()
    );
    assert!(Csr::<i32, shape![4, 3]>::try_from(&by_rows).is_err());
}
