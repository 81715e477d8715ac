//! Factorisations and solves, against exact values, their definitions and NumPy.

use psiray::{
    element::simd::Level,
    linalg::{self, Cholesky, Eigh, ErrorKind, Field, Lu, Qr},
    prelude::*,
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

type C64 = Complex<f64>;
type Matrix<T = C64> = Array<T, shape![_, _]>;

/// An element type under test. Results are judged in `C64`, by plain loops.
trait Subject: Field {
    const EPSILON: f64;
    fn narrowed(value: C64) -> Self;
}

macro_rules! subjects {
    ($($real:ident)*) => {$(
        impl Subject for $real {
            const EPSILON: f64 = $real::EPSILON as f64;
            fn narrowed(value: C64) -> Self { value.re as $real }
        }
        impl Subject for Complex<$real> {
            const EPSILON: f64 = $real::EPSILON as f64;
            fn narrowed(value: C64) -> Self { Complex::new(value.re as $real, value.im as $real) }
        }
    )*};
}
subjects!(f32 f64);

macro_rules! for_each_type {
    ($check:ident) => {{
        $check::<f32>();
        $check::<f64>();
        $check::<Complex<f32>>();
        $check::<C64>();
    }};
}

fn wide<T: Subject>(matrix: &Matrix<T>) -> Matrix {
    Array::from_fn(matrix.dims(), |at| {
        Complex::new(matrix[at].parts().re.into(), matrix[at].parts().im.into())
    })
}

fn narrow<T: Subject>(matrix: &Matrix) -> Matrix<T> {
    Array::from_fn(matrix.dims(), |at| T::narrowed(matrix[at]))
}

fn random<T: Subject>(dims: [usize; 2], seed: u64) -> Matrix<T> {
    let mut source = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut part = || source.random_range(-1.0..1.0);
    Array::from_fn(dims, |_| T::narrowed(Complex::new(part(), part())))
}

fn product(a: &Matrix, b: &Matrix) -> Matrix {
    let ([rows, depth], [_, cols]) = (a.dims(), b.dims());
    let (a, b) = (a.as_slice(), b.as_slice());
    Array::from_fn([rows, cols], |[i, j]| {
        (0..depth).map(|k| a[i * depth + k] * b[k * cols + j]).sum()
    })
}

fn adjoint(a: &Matrix) -> Matrix {
    Array::from_fn([a.dims()[1], a.dims()[0]], |[i, j]| a[[j, i]].conj())
}

fn diagonal(n: usize, value: impl Fn(usize) -> f64) -> Matrix {
    Array::from_fn([n, n], |[i, j]| Complex::from(if i == j { value(i) } else { 0.0 }))
}

/// The largest difference, which is infinite if any is NaN.
fn gap(a: &Matrix, b: &Matrix) -> f64 {
    assert_eq!(a.dims(), b.dims());
    let gaps = a.iter().zip(b).map(|(a, b)| (a - b).norm());
    gaps.fold(0.0, |most, gap| if gap.is_nan() { f64::INFINITY } else { gap.max(most) })
}

fn skewness(q: &Matrix) -> f64 {
    gap(&product(&adjoint(q), q), &diagonal(q.dims()[1], |_| 1.0))
}

#[track_caller]
fn assert_factors<T: Subject>(a: &Matrix<T>, (q, r): &(Matrix<T>, Matrix<T>), tolerance: f64) {
    let (dims, q, r) = (a.dims(), wide(q), wide(r));
    let (error, skewness) = (gap(&product(&q, &r), &wide(a)), skewness(&q));
    assert!(error <= tolerance && skewness <= tolerance, "{dims:?}: {error:e}, {skewness:e}");
    assert!((0..r.dims()[0]).all(|i| (0..i).all(|j| r[[i, j]] == C64::ZERO)));
}

fn kind<T>(outcome: Result<T, linalg::Error>) -> Option<ErrorKind> {
    outcome.err().map(|error| error.kind())
}

#[test]
fn qr_reproduces_matrices_of_every_shape_at_every_level() {
    fn check<T: Subject>() {
        let mut qr = Qr::default();
        for level in Level::available() {
            for dims in
                [[0, 0], [3, 0], [0, 3], [1, 1], [7, 1], [1, 7], [17, 17], [50, 37], [35, 41]]
            {
                let a = random::<T>(dims, 1);
                level.run(|| qr.factor(&a)).unwrap();
                assert_factors(&a, &(qr.q(), qr.r()), 40.0 * T::EPSILON);
            }
        }
    }
    for_each_type!(check);
}

#[test]
fn qr_survives_zero_and_repeated_columns() {
    fn check<T: Subject>() {
        let exact = |values: [f64; 6]| {
            narrow::<T>(&Array::from_fn([3, 2], |[i, j]| values[2 * i + j].into()))
        };
        for (a, first_row) in [
            (exact([0.0, 3.0, 0.0, 4.0, 0.0, 0.0]), [0.0, 3.0]),
            (exact([1.0, 2.0, 2.0, 4.0, 2.0, 4.0]), [3.0, 6.0]),
            (exact([0.0; 6]), [0.0; 2]),
        ] {
            let factors = linalg::qr(&a).unwrap();
            assert_factors(&a, &factors, 40.0 * T::EPSILON);
            let r = wide(&factors.1);
            assert!((0..2).all(|j| (r[[0, j]].norm() - first_row[j]).abs() <= 40.0 * T::EPSILON));
            assert_eq!(kind(linalg::least_squares(&a, &a)), Some(ErrorKind::LostRank));
            assert_eq!(kind(linalg::gram_schmidt(&a)), Some(ErrorKind::LostRank));
        }
    }
    for_each_type!(check);
}

#[test]
fn qr_keeps_what_the_normal_equations_lose() {
    let e = 1e-8;
    let a = array![[1.0f64, 1.0, 1.0], [e, 0.0, 0.0], [0.0, e, 0.0], [0.0, 0.0, e]];
    let r = linalg::qr(&a).unwrap().1;
    for (j, expected) in [1.0, e * 2f64.sqrt(), e * 1.5f64.sqrt()].into_iter().enumerate() {
        assert!((r[[j, j]].abs() / expected - 1.0).abs() < 1e-7);
    }
    let x: Array<f64, shape![3]> =
        linalg::least_squares(&a, &array![6.0, e, 2.0 * e, 3.0 * e]).unwrap();
    assert!(x.iter().zip([1.0, 2.0, 3.0]).all(|(x, expected)| (x - expected).abs() < 1e-6));
    let a = a.runtime_shape().eval();
    assert_factors(&a, &linalg::qr(&a).unwrap(), 1e-14);
}

#[test]
fn tall_single_precision_columns_keep_small_differences() {
    let noise = random::<f32>([20_000, 2], 2);
    let a = Array::from_fn(noise.dims(), |at| 1.0 + 1e-3 * noise[at]);
    assert_factors(&a, &linalg::qr(&a).unwrap(), 2e-4);
    let x = array![[2.0f32], [-1.0]].runtime_shape().eval();
    let b = narrow::<f32>(&product(&wide(&a), &wide(&x)));
    assert!(gap(&wide(&linalg::least_squares(&a, &b).unwrap()), &wide(&x)) < 1e-3);
}

#[test]
fn gram_schmidt_loses_orthogonality_with_the_condition_number() {
    fn check<T: Subject>() {
        let unitary = |dims, seed| wide(&linalg::qr(&random::<T>(dims, seed)).unwrap().0);
        let (left, right) = (unitary([40, 12], 3), unitary([12, 12], 4));
        for digits in 0..=12 {
            let spread = diagonal(12, |k| 10f64.powf(-f64::from(digits) * k as f64 / 11.0));
            let a = narrow::<T>(&product(&product(&left, &spread), &right));
            let (q, r) = linalg::gram_schmidt(&a).unwrap();
            assert!(gap(&product(&wide(&q), &wide(&r)), &wide(&a)) < 4.0 * T::EPSILON);
            // Classical Gram-Schmidt would follow the square.
            let ratio = skewness(&wide(&q)) / (T::EPSILON * 10f64.powi(digits));
            assert!((0.01..5.0).contains(&ratio), "condition 1e{digits}: {ratio}");
            assert_factors(&a, &linalg::qr(&a).unwrap(), 10.0 * T::EPSILON);
        }
    }
    check::<f64>();
    check::<C64>();
}

#[test]
fn solvers_recover_a_known_solution() {
    fn check<T: Subject>() {
        for n in [0, 1, 5, 40] {
            let (x, tall) = (wide(&random::<T>([n, 3], 5)), wide(&random::<T>([2 * n, n], 6)));
            let definite = product(&adjoint(&tall), &tall);
            let square = Array::from_fn([n, n], |[i, j]| definite[[(i + 1) % n, j]]);
            let sides = |a: &Matrix| narrow::<T>(&product(a, &x));
            let assert_is_x =
                |found: &Matrix<T>| assert!(gap(&wide(found), &x) < 200.0 * T::EPSILON, "{n}");

            assert_is_x(&linalg::least_squares(&narrow(&tall), &sides(&tall)).unwrap());
            assert_is_x(&linalg::solve(&narrow(&square), &sides(&square)).unwrap());
            let (mut cholesky, mut found) =
                (Cholesky::new(&narrow(&definite)).unwrap(), sides(&definite));
            cholesky.solve_in_place(found.view_mut()).unwrap();
            assert_is_x(&found);
            let l = wide(&cholesky.l());
            assert!(gap(&product(&l, &adjoint(&l)), &definite) <= 8.0 * n as f64 * T::EPSILON);
        }
    }
    for_each_type!(check);
}

#[test]
fn lazy_operands_and_strided_sides_work() {
    let a = array![[0.0, 4.0], [2.0, 2.0]];
    let mut sides = array![[20.0, -1.0], [12.0, -1.0]];
    let column = sides.view_mut().rev().along(n!(1)).pick(0);
    Lu::new(a.t() * 2.0).unwrap().solve_in_place(column).unwrap();
    assert_eq!(sides, array![[3.0, -1.0], [1.0, -1.0]]);
}

#[test]
fn eigenvalues_of_a_second_difference_are_exact() {
    fn check<T: Subject>() {
        let mut workspace = Eigh::default();
        for (n, scale) in [(0, 1.0), (1, 1.0), (2, 1e-30), (9, 1e30), (40, 1.0)] {
            let link =
                wide(&narrow::<T>(&Array::from_elem([1, 1], Complex::new(0.6, 0.8))))[[0, 0]];
            let a = Array::from_fn([n, n], |[i, j]| match i as isize - j as isize {
                0 => Complex::from(2.0),
                1 => link,
                -1 => link.conj(),
                _ => C64::ZERO,
            });
            let angle = |k: usize| std::f64::consts::PI * (k + 1) as f64 / (n + 1) as f64;
            let expected = diagonal(n, |k| 2.0 - 2.0 * link.norm() * angle(k).cos());
            let scaled = narrow::<T>(&Array::from_fn([n, n], |at| a[at] * scale));
            workspace.factor(&scaled).unwrap();
            for values in [workspace.values(), linalg::eigvalsh(&scaled).unwrap().view()] {
                assert!(
                    gap(&diagonal(n, |k| values[[k]].into() / scale), &expected)
                        < 40.0 * T::EPSILON
                );
            }
            let vectors = wide(&workspace.vectors().eval());
            assert!(skewness(&vectors) < 40.0 * T::EPSILON);
            assert!(gap(&product(&a, &vectors), &product(&vectors, &expected)) < 40.0 * T::EPSILON);
        }
    }
    for_each_type!(check);
}

#[test]
fn rank_lost_to_rounding_is_an_error() {
    fn check<T: Subject>() {
        for (n, seed) in [2, 3, 8, 33].into_iter().flat_map(|n| (0..6).map(move |seed| (n, seed))) {
            let (left, right) = (random::<T>([n, n - 1], seed), random::<T>([n - 1, n], seed + 9));
            let a = narrow::<T>(&product(&wide(&left), &wide(&right)));
            assert_eq!(kind(linalg::solve(&a, &a)), Some(ErrorKind::LostRank), "{n}");
            assert_eq!(kind(linalg::least_squares(&a, &a)), Some(ErrorKind::LostRank), "{n}");
            assert_eq!(kind(linalg::gram_schmidt(&a)), Some(ErrorKind::LostRank), "{n}");
            let gram = narrow::<T>(&product(&wide(&left), &adjoint(&wide(&left))));
            let refusal = kind(linalg::cholesky(&gram));
            assert!(matches!(refusal, Some(ErrorKind::LostRank | ErrorKind::NotPositiveDefinite)));
        }
    }
    for_each_type!(check);
}

#[test]
fn units_of_rows_and_columns_are_not_lost_rank() {
    let close = |x: Array<f64, shape![2]>, expected: [f64; 2]| {
        assert!(x.iter().zip(expected).all(|(x, expected)| (x / expected - 1.0).abs() < 1e-14));
    };
    let (columns, b) = (array![[1e200, 1e-100], [1e200, 2e-100]], array![2.0, 3.0]);
    close(linalg::least_squares(&columns, &b).unwrap(), [1e-200, 1e100]);
    close(linalg::solve(&columns, &b).unwrap(), [1e-200, 1e100]);
    let rows = array![[1e-200, 2e-200], [1e100, 1e100]];
    close(linalg::solve(&rows, &array![5e-200, 3e100]).unwrap(), [1.0, 2.0]);
}

#[test]
fn bad_input_is_named() {
    let matrix = |values: [f64; 4]| Array::from_vec([2, 2], values.into()).unwrap();
    let (good, wide) = (matrix([2.0, 0.0, 0.0, 2.0]), Array::<f64, _>::ones([2, 3]));
    for value in [f64::NAN, f64::INFINITY] {
        let bad = matrix([1.0, value, 0.0, 1.0]);
        let kinds = [
            kind(linalg::qr(&bad)),
            kind(linalg::gram_schmidt(&bad)),
            kind(linalg::cholesky(&bad)),
            kind(linalg::eigh(&bad)),
            kind(linalg::solve(&bad, &good)),
            kind(linalg::solve(&good, &bad)),
            kind(linalg::least_squares(&good, &bad)),
        ];
        assert_eq!(kinds, [Some(ErrorKind::NotFinite); 7]);
    }
    let errors = [
        linalg::qr(&matrix([1.0, f64::NAN, 0.0, 1.0])).unwrap_err(),
        linalg::qr(&matrix([f64::MAX; 4])).unwrap_err(),
        linalg::solve(&wide, &good).unwrap_err(),
        linalg::solve(&good, &array![1.0, 2.0, 3.0]).unwrap_err(),
        linalg::solve(&matrix([1e-200, 0.0, 0.0, 1.0]), &array![1e200, 1.0]).unwrap_err(),
        linalg::least_squares(&wide, &good).unwrap_err(),
        linalg::cholesky(&matrix([1.0, 2.0, 2.0, 1.0])).unwrap_err(),
        linalg::eigvalsh(&matrix([1.0, 0.0, 2.0, 1.0])).unwrap_err(),
    ];
    let expected = [
        "qr: the matrix holds NaN or infinity, in row 0 and column 1",
        "qr: the result is too large for the element type",
        "solve: shape [2, 3] is not square",
        "solve: shapes [2, 2] and [3] do not have the same number of rows",
        "solve: the result is too large for the element type",
        "least_squares: shape [2, 3] has more columns than rows",
        "cholesky: the matrix is not positive definite: pivot 1 is not positive",
        "eigh: the matrix is not Hermitian: [1, 0] is not the conjugate of [0, 1]",
    ];
    assert_eq!(errors.map(|error| error.to_string()), expected);

    let mut lu = Lu::new(&good).unwrap();
    assert_eq!(kind(lu.factor(&matrix([1.0; 4]))), Some(ErrorKind::LostRank));
    assert_eq!(kind(lu.solve_in_place(good.clone().view_mut())), Some(ErrorKind::Shape));
}

#[cfg(feature = "npy")]
#[test]
#[ignore = "needs NumPy"]
fn results_agree_with_numpy() {
    const SCRIPT: &str = "
import os, sys, numpy as np
os.chdir(sys.argv[1])
a, b = np.load('a.npy'), np.load('b.npy')
gram, r = a.conj().T @ a, np.linalg.qr(a, 'r')
np.save('r', r / np.sign(r.diagonal().real)[:, None])
np.save('fit', np.linalg.lstsq(a, b)[0])
np.save('x', np.linalg.solve(a[:45], b[:45]))
np.save('l', np.linalg.cholesky(gram))
np.save('values', np.diag(np.linalg.eigvalsh(gram)))
";
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name).with_extension("npy");
    let (a, b) = (random::<C64>([90, 45], 7), random::<C64>([90, 2], 8));
    psiray::npy::write(path("a"), &a).unwrap();
    psiray::npy::write(path("b"), &b).unwrap();
    crate::python::run(SCRIPT, directory.path());

    let gram = product(&adjoint(&a), &a);
    let (r, values) = (linalg::qr(&a).unwrap().1, linalg::eigvalsh(&gram).unwrap());
    for (name, found) in [
        ("r", Array::from_fn(r.dims(), |[i, j]| r[[i, j]] * r[[i, i]].norm() / r[[i, i]])),
        ("r", linalg::gram_schmidt(&a).unwrap().1),
        ("fit", linalg::least_squares(&a, &b).unwrap()),
        ("x", linalg::solve(a.take(45), b.take(45)).unwrap()),
        ("l", linalg::cholesky(&gram).unwrap()),
        ("values", diagonal(45, |k| values[[k]])),
    ] {
        assert!(gap(&found, &psiray::npy::read_as(path(name)).unwrap()) < 1e-12, "{name}");
    }
}

#[test]
fn gram_schmidt_works_in_several_blocks_of_columns() {
    let a = Array::from_fn([20_000, 7], |[i, j]| ((i * i + 3) as f64 * (j + 1) as f64).sin() + 0.5);
    let (q, r) = psiray::linalg::gram_schmidt(&a).unwrap();
    let identity = Array::from_fn([7, 7], |[i, j]| f64::from(i == j));
    assert!((q.inner(&r) - &a).norm_max() < 1e-13);
    assert!((q.t().inner(&q) - &identity).norm_max() < 1e-13);
}

#[test]
fn a_refused_matrix_leaves_an_empty_workspace_that_works_again() {
    let good = array![[4.0, 0.0], [0.0, 1.0]];
    let (mut qr, mut lu) = (Qr::new(&good).unwrap(), Lu::new(&good).unwrap());
    let (mut cholesky, mut eigh) = (Cholesky::new(&good).unwrap(), Eigh::values_only());
    eigh.factor(&good).unwrap();

    let bad = &good * f64::NAN;
    for outcome in [qr.factor(bad), lu.factor(bad), cholesky.factor(bad), eigh.factor(bad)] {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::NotFinite);
    }
    assert_eq!([qr.dims(), lu.dims(), cholesky.dims(), eigh.dims()], [[0, 0]; 4]);
    assert!(qr.q().is_empty() && cholesky.l().is_empty() && eigh.values().is_empty());

    let mut sides = array![8.0, 3.0];
    assert_eq!(lu.solve_in_place(sides.view_mut()).unwrap_err().kind(), ErrorKind::Shape);
    lu.factor(&good).unwrap();
    lu.solve_in_place(sides.view_mut()).unwrap();
    assert_eq!(sides, array![2.0, 3.0]);
    eigh.factor(&good).unwrap();
    assert_eq!(eigh.values(), array![1.0, 4.0]);
    assert!(eigh.vectors().is_empty());
}
