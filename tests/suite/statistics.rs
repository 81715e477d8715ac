//! Means, variances, norms, counts and reading at indices, against exact values and plain loops.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use psiray::{element::Element, expr::Runnable, prelude::*};

type Matrix = Array<f64, shape![_, _]>;

fn matrix(rows: usize, cols: usize) -> Matrix {
    Array::from_fn([rows, cols], |[i, j]| ((i * 31 + j * 17 + i * j) % 23) as f64 - 9.0)
}

/// The elements, which the lowered program must give too.
#[track_caller]
pub fn both_ways<X: Runnable + Copy>(x: X) -> Vec<X::Elem> {
    let ((program, inputs), values) = (x.lower(), x.eval().into_vec());
    let scalars: Vec<_> = values.iter().map(|value| value.to_scalar()).collect();
    assert_eq!(format!("{:?}", program.run(&inputs).unwrap()), format!("{scalars:?}"));
    values
}

#[track_caller]
fn assert_close(got: &[f64], lines: &[Vec<f64>], expected: impl Fn(&[f64]) -> f64) {
    assert_eq!(got.len(), lines.len());
    for (got, expected) in got.iter().zip(lines.iter().map(|line| expected(line))) {
        assert!((got - expected).abs() <= 1e-12 * expected.abs(), "{got} is not {expected}");
    }
}

fn mean(line: &[f64]) -> f64 {
    line.iter().sum::<f64>() / line.len() as f64
}

/// Exact for small whole numbers, but for the division.
fn variance(line: &[f64]) -> f64 {
    let (n, sum) = (line.len() as f64, line.iter().sum::<f64>());
    (n * line.iter().map(|x| x * x).sum::<f64>() - sum * sum) / (n * n)
}

fn length(line: &[f64]) -> f64 {
    line.iter().map(|x| x * x).sum::<f64>().sqrt()
}

fn taxicab(line: &[f64]) -> f64 {
    line.iter().map(|x| x.abs()).sum()
}

fn largest(line: &[f64]) -> f64 {
    line.iter().fold(0.0, |most, x| x.abs().max(most))
}

#[test]
fn statistics_match_plain_loops() {
    macro_rules! check {
        ($along:expr, $lines:expr) => {
            assert_close($along.mean().eval().as_slice(), &$lines, mean);
            assert_close($along.variance().eval().as_slice(), &$lines, variance);
            assert_close($along.norm_l1().eval().as_slice(), &$lines, taxicab);
            assert_close($along.norm_l2().eval().as_slice(), &$lines, length);
            assert_close($along.norm_max().eval().as_slice(), &$lines, largest);
        };
    }
    for (rows, cols) in [(1, 1), (2, 3), (67, 5), (3, 4100), (300, 700)] {
        let m = matrix(rows, cols);
        let by_row: Vec<_> = m.as_slice().chunks(cols).map(<[f64]>::to_vec).collect();
        let by_col: Vec<Vec<_>> =
            (0..cols).map(|j| by_row.iter().map(|row| row[j]).collect()).collect();
        check!(m.along(n!(1)), by_row);
        check!(m.par().along(n!(0)), by_col);
        let all = [m.as_slice().to_vec()];
        check!(m.along((n!(0), n!(1))), all);
        assert_close(&[m.mean().unwrap()], &all, mean);
        assert_close(&[m.t().par().variance().unwrap()], &all, variance);
        assert_close(&[m.norm_l1()], &all, taxicab);
        assert_close(&[m.par().norm_l2()], &all, length);
        assert_close(&[m.norm_max()], &all, largest);
    }
}

#[test]
fn statistics_lower_and_keep_constant_extents() {
    let cube = array![[[1, 3], [0, 0]], [[5, 7], [4, 4]]];
    let outer = cube.along((n!(0), n!(2)));
    let _: Array<f64, shape![2]> = outer.std_dev().eval();
    assert_eq!(both_ways(outer.mean()), [4.0, 2.0]);
    assert_eq!(both_ways(outer.variance()), [5.0, 4.0]);
    assert_eq!(both_ways(outer.corrected_variance(2)), [10.0, 8.0]);
    assert_eq!(both_ways(outer.corrected_std_dev(3)), [20f64.sqrt(), 4.0]);
    assert_eq!(both_ways(outer.norm_l1()), [16.0, 8.0]);
    assert_eq!(both_ways(outer.norm_l2()), [84f64.sqrt(), 32f64.sqrt()]);
    assert_eq!(both_ways(outer.norm_max()), [7.0, 4.0]);
    assert_eq!(both_ways(outer.centered()), [-3.0, -1.0, -2.0, -2.0, 1.0, 3.0, 2.0, 2.0]);
    assert_eq!(both_ways(cube.greater(3).along((n!(0), n!(2))).count()), [2, 2]);
}

#[test]
fn complex_statistics_have_real_spreads() {
    let z = array![[Complex::new(4i16, 6), Complex::new(-2, -2)]];
    assert_eq!((z.mean(), z.variance()), (Some(Complex::new(1.0, 2.0)), Some(25.0)));
    assert_eq!(both_ways(z.along(n!(1)).mean()), [Complex::new(1.0, 2.0)]);
    assert_eq!(both_ways(z.along(n!(1)).std_dev()), [5.0]);
    assert_eq!(both_ways(z.along(n!(1)).norm_l2()), [60f64.sqrt()]);
    let z = array![Complex::new(3f32, 4.0), Complex::new(0.0, -12.0)];
    assert_eq!([z.norm_l1(), z.norm_l2(), z.norm_max()], [17.0, 13.0, 12.0]);
}

#[test]
fn a_large_mean_does_not_cancel() {
    let x = Array::from_fn([4096], |[i]| 4096.0 + (i % 2) as f32);
    assert_eq!(x.variance(), Some(0.25));
    assert_eq!(array![i8::MIN, i8::MIN].norm_l1(), 256.0);
}

#[test]
fn too_few_elements_are_refused_and_norms_are_zero() {
    let empty = matrix(0, 3);
    assert_eq!((empty.mean(), empty.variance(), empty.std_dev()), (None, None, None));
    assert_eq!([empty.norm_l1(), empty.norm_l2(), empty.norm_max()], [0.0; 3]);
    let down = empty.along(n!(0));
    assert_eq!(
        down.try_mean().unwrap_err().to_string(),
        "mean: axis 0 of shape [0, 3] has the extent 0"
    );
    assert!(down.try_variance().is_err());
    assert_eq!(both_ways(down.norm_l2()), [0.0; 3]);
    assert_eq!(both_ways(down.norm_max()), [0.0; 3]);
    assert_eq!(down.centered().eval().dims(), [0, 3]);
    assert_eq!(empty.along(n!(1)).variance().eval().dims(), [0]);
    assert_eq!(
        matrix(2, 3).along(n!(0)).try_corrected_std_dev(2).unwrap_err().to_string(),
        "std_dev: shape [2, 3] gives each result 2 elements, too few for the correction 2"
    );
    assert_eq!((empty.less(0.0).count(), empty.nonzero().dims()), (0, [0, 2]));
}

#[test]
fn nan_reaches_only_its_own_results() {
    for at in [0, 33, 66] {
        let mut m = matrix(2, 67);
        m[[1, at]] = f64::NAN;
        let whole =
            [m.mean().unwrap(), m.std_dev().unwrap(), m.norm_l1(), m.norm_l2(), m.norm_max()];
        assert!(whole.iter().all(|value| value.is_nan()));
        let rows = m.along(n!(1));
        for results in [rows.variance().eval(), rows.norm_l2().eval(), rows.norm_max().eval()] {
            assert!(results[[0]].is_finite() && results[[1]].is_nan());
        }
    }
}

#[test]
fn the_euclidean_norm_keeps_its_range() {
    let powers = [-1074, -600, -481, -479, 0, 509, 511, 1021];
    let mut scales =
        powers.map(|power| 2f64.powi(power / 2) * 2f64.powi(power - power / 2)).to_vec();
    scales.extend([0.0, f64::INFINITY]);
    for copies in [1, 7] {
        let m = Array::from_fn([copies * scales.len(), 2], |[i, j]| {
            scales[i / copies] * [3.0, -4.0][j]
        });
        let expected: Vec<_> = (0..m.dims()[0]).map(|i| 5.0 * scales[i / copies]).collect();
        assert_eq!(both_ways(m.along(n!(1)).norm_l2()), expected);
        assert!(expected.iter().enumerate().all(|(i, &norm)| m.psi([i]).norm_l2() == norm));
    }
    for power in [-149, -70, -41, 0, 62, 64, 121] {
        let scale = 2f64.powi(power) as f32;
        assert_eq!(Array::from_elem([4096], scale).norm_l2(), 64.0 * scale);
    }
}

#[test]
fn subtracting_a_mean_does_linear_work() {
    let (m, reads) = (matrix(200, 300), AtomicUsize::new(0));
    let counted = m.map(|x| (reads.fetch_add(1, Relaxed), x).1);
    let row_means: Vec<_> = m.as_slice().chunks(300).map(mean).collect();
    let expected = Array::from_fn(m.dims(), |[i, j]| m[[i, j]] - row_means[i]);
    let rows = counted.along(n!(1));
    assert_eq!((counted - rows.spread(rows.mean())).eval(), expected);
    assert_eq!(reads.swap(0, Relaxed), 2 * m.len());
    assert_eq!(counted.par().along(n!(1)).centered().eval(), expected);
    assert_eq!(reads.swap(0, Relaxed), 2 * m.len());
    assert_eq!((counted.t() - counted.t().along(n!(0)).mean()).eval(), expected.t().eval());
    assert_eq!(reads.swap(0, Relaxed), 2 * m.len());
    assert_eq!(counted.along(n!(0)).variance().eval().len(), 300);
    assert_eq!(reads.swap(0, Relaxed), 2 * m.len());
    assert_eq!(
        rows.try_spread(iota(300)).unwrap_err().to_string(),
        "spread: shapes [200, 300] and [300] differ on the axes that stay"
    );
}

#[test]
fn trues_are_counted_and_found() {
    for dims in [[1, 1, 1], [3, 5, 7], [40, 2, 1], [2, 3, 50_000]] {
        for period in [1, 3, 97] {
            let holds = |[i, j, k]: [usize; 3]| (i * 5 + j * 11 + k) % period == 0;
            let (cube, mut expected) = (Array::from_fn(dims, holds), Vec::new());
            let _ = Array::from_fn(dims, |index| expected.extend(holds(index).then_some(index)));
            assert_eq!([cube.count(), cube.t().par().count()], [expected.len(); 2]);
            assert_eq!(cube.nonzero().as_slice(), expected.as_flattened());
        }
    }
    assert_eq!(array![0.0, -0.0, f32::NAN, 2.0].nonzero(), array![[2], [3]]);
    assert_eq!(array![5].psi([0]).nonzero().dims(), [1, 0]);
}

#[test]
fn psi_takes_an_array_of_indices() {
    let cube = Array::from_fn((n!(4), n!(5), n!(9)), |[i, j, k]| 100 * i + 10 * j + k);
    let pairs = Array::from_fn((n!(6), n!(7), n!(2)), |[p, q, axis]| (p + 3 * q + axis * p) % 4);
    let pair = |p, q| [0, 1].map(|axis| pairs[[p, q, axis]]);

    let leading = cube.psi_each(&pairs).eval();
    let _: shape![6, 7, 9] = leading.shape();
    let expected = Array::from_fn([6, 7, 9], |[p, q, k]| cube[[pair(p, q)[0], pair(p, q)[1], k]]);
    assert_eq!(leading, expected);
    assert_eq!(both_ways((&cube + 0).psi_each(&pairs).par()), expected.as_slice());
    assert_eq!(both_ways(cube.take(1).cat(cube.drop(1)).psi_each(&pairs)), expected.as_slice());

    let expected = Array::from_fn([4, 6, 7], |[i, p, q]| cube[[i, pair(p, q)[0], pair(p, q)[1]]]);
    assert_eq!(both_ways(cube.along(n!(1)).psi_each(&pairs)), expected.as_slice());

    assert_eq!(cube.psi_each(&array![3, 4, 8]).value(), 348);
    assert_eq!(cube.psi_each(&Array::zeros((0, n!(2)))).eval().dims(), [0, 9]);
    assert_eq!(
        cube.try_psi_each(&array![[0, 5]]).unwrap_err().to_string(),
        "psi_each: axis 1 of shape [4, 5, 9] has no position 5"
    );
}
