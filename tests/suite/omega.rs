//! Omega: functions of cells.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use psiray::prelude::*;

use crate::products::interpreted;

#[test]
fn correlation_from_rotated_rows_builds_no_intermediate_array() {
    for (n, m) in [(4, 3), (1, 1), (1, 5), (300, 7), (90, 40)] {
        let x = Array::from_fn([n], |[i]| (i * i % 23) as i64 - 9);
        let h = Array::from_fn([m], |[k]| (k * 5 % 7) as i64 - 2);
        let zeros = Array::zeros([m - 1]);
        let padded = zeros.cat(&x).cat(&zeros);
        let rows = iota(n + m - 1).omega_with(padded, (n!(0), n!(1)), |k, row| row.rotate(k));
        let y = (rows.along(n!(1)).take(m) * &h).along(n!(1)).sum();

        let tap = |i: usize, k: usize| x.get([(i + k).wrapping_sub(m - 1)]).unwrap_or(&0) * h[[k]];
        let expected = Array::from_fn([n + m - 1], |[i]| (0..m).map(|k| tap(i, k)).sum::<i64>());
        assert_eq!(y.eval(), expected);
        assert_eq!(x.correlate(&h, Mode::Full).eval(), expected);
        assert_eq!(y.explain().stages.len(), 1);
        assert_eq!(interpreted(y), expected.iter().map(|&y| y as f64).collect::<Vec<_>>());
    }
}

#[test]
fn cells_that_stage_agree_with_the_interpreter() {
    let cube = Array::from_fn([3, 4, 9], |[i, j, k]| ((i * 31 + j * 7 + k * k) % 13) as i64);
    let centred =
        cube.along(n!(0)).cumsum().omega(n!(2), |m| (m - m.along(n!(0)).sum()).cumsum().t());
    let running = cube.along(n!(0)).cumsum().eval();
    let expected = Array::from_fn([3, 9, 4], |[i, k, j]| {
        let total: i64 = (0..4).map(|j| running[[i, j, k]]).sum();
        (0..=j).map(|j| running[[i, j, k]] - total).sum::<i64>()
    });
    assert_eq!(centred.eval(), expected);
    assert_eq!((centred.t() + 0).eval(), expected.t().eval());
    assert_eq!(interpreted(centred.drop(1)), interpreted(expected.drop(1)));
}

#[test]
fn omegas_nest() {
    let m = Array::from_fn([3, 20], |[i, j]| (20 * i + j) as i64);
    let nested =
        m.omega(n!(1), |row| iota(2).omega_with(row, (n!(0), n!(1)), |k, row| row.rotate(k)));
    let expected = Array::from_fn([3, 2, 20], |[i, k, j]| m[[i, (j + k) % 20]]);
    assert_eq!(nested.eval(), expected);
    assert_eq!(interpreted(nested), interpreted(&expected));
}

#[test]
fn a_function_that_reads_its_cell_is_opaque_and_does_linear_work() {
    let reads = AtomicUsize::new(0);
    let m = Array::from_fn([40, 5000], |[i, j]| (i + j) as i64);
    let counted = m.map(|x| {
        reads.fetch_add(1, Relaxed);
        x
    });
    let centred = counted.omega(n!(1), |row| row - row.sum());
    let sums = centred.along(n!(0)).sum().eval();
    assert_eq!(sums[[7]], m.along(n!(1)).pick(7).sum() - m.sum());
    assert!(reads.load(Relaxed) <= 2 * m.len() + 5000, "{reads:?}");

    let (program, inputs) = m.omega(n!(1), |row| row.sum()).lower();
    assert!(program.run(&inputs).unwrap_err().to_string().contains("closure"));
}

#[test]
fn a_costly_operand_whose_cells_recur_is_evaluated_once() {
    let reads = AtomicUsize::new(0);
    let (m, v) = (Array::from_elem([50, 30], 1), Array::from_fn([30], |[j]| j));
    let counted = v.map(|x| {
        reads.fetch_add(1, Relaxed);
        x
    });
    let sums = m.omega_with(counted, (n!(1), n!(1)), |row, v| row + v).eval();
    assert_eq!(sums, (&m + &v).eval());
    assert_eq!(reads.load(Relaxed), 30);
}

#[test]
fn empty_frames_and_mismatched_ones() {
    let none = Array::<i32, _>::zeros([0, 3]);
    assert_eq!(none.omega(n!(1), |row| row.sum()).eval().dims(), [0]);
    assert_eq!(none.omega(n!(1), |row| row.outer(row)).eval().dims(), [0, 3, 3]);
    let other = Array::<i32, _>::zeros([2, 3]);
    let error = none.try_omega_with(&other, (n!(1), n!(1)), |a, b| a + b).unwrap_err();
    assert_eq!(error.to_string(), "omega: shapes [0, 3] and [2, 3] have frames that do not match");
}

#[test]
#[should_panic(expected = "omega: shapes [1] and [2] are both results of the function")]
fn results_of_different_shapes_are_refused() {
    let v = array![1, 2, 3];
    let _ = iota(3).omega(n!(0), |k| v.take(k.value() + 1)).eval();
}

#[test]
fn small_and_large_cells_fill_any_part_of_a_frame() {
    for len in [1, 3, 48, 49] {
        let cube = Array::from_fn([3, 4, len], |[i, j, k]| (1000 * i + 100 * j + k * k) as i64);
        let expected = Array::from_fn([3, 4, len], |[i, j, k]| {
            cube[[i, j, k]] - cube[[i, j, len - 1 - k]] * 2
        });
        let cells = cube.omega(n!(1), |row| row - row.rev() * 2);
        assert_eq!(cells.eval(), expected);
        assert_eq!(cells.psi([0]).eval(), expected.psi([0]).eval());
        let part = expected.drop(1).along(n!(2)).drop(len / 2);
        assert_eq!(cells.drop(1).along(n!(2)).drop(len / 2).cumsum().eval(), part.cumsum().eval());
    }
}
