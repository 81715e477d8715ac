//! The evaluator's ways of writing and reducing, at sizes on both sides of each choice among them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use psiray::{element::simd::Level, prelude::*};

type Matrix<T> = Array<T, shape![_, _]>;

const ROWS: [usize; 5] = [1, 2, 9, 33, 70];
const COLS: [usize; 14] = [2, 3, 4, 5, 7, 8, 15, 16, 17, 33, 48, 49, 97, 200];

fn sizes() -> impl Iterator<Item = [usize; 2]> {
    ROWS.into_iter().flat_map(|rows| COLS.map(|cols| [rows, cols]))
}

fn value(i: usize, j: usize) -> usize {
    (i * 31 + j * 7) % 61
}

#[test]
fn rows_of_every_width_are_written_whole_and_no_further() {
    macro_rules! check {
        ($($type:ty)*) => {$(
            for ([rows, cols], level) in sizes().zip(std::iter::repeat_with(Level::available).flatten()) {
                let a = Array::from_fn([rows, cols], |[i, j]| value(i, j) as $type);
                let (mirrored, row) = (a.along(n!(1)).rev().view(), a.pick(0));
                let mut out = Array::from_elem([rows, cols + 2], 1 as $type);
                let inside = out.view_mut().along(n!(1)).slice(1..=cols);
                level.run(|| { inside }.assign(mirrored + row));
                let wanted = Array::from_fn(out.shape(), |[i, j]| match j.checked_sub(1) {
                    Some(j) if j < cols => (value(i, cols - 1 - j) + value(0, j)) as $type,
                    _ => 1 as $type,
                });
                assert_eq!(out, wanted, "{rows} by {cols} at {level:?}");
            }
        )*};
    }
    check!(u8 i16 f32 f64);
}

#[test]
fn reductions_follow_memory_in_any_direction() {
    for [rows, cols] in sizes() {
        let a: Matrix<f32> = Array::from_fn([rows + 1, cols], |[i, j]| value(i, j) as f32);
        let wanted: usize = (1..=rows).flat_map(|i| (0..cols).map(move |j| value(i, j))).sum();
        let (down, across) = (a.drop(1).rev().view(), a.drop(1).along(n!(1)).rev().view());
        for view in [down, across, down.t().view(), across.t().view(), across.rev().view()] {
            assert_eq!(view.sum(), wanted as f32, "{rows} by {cols}");
            assert_eq!(view.along(n!(1)).rev().sum(), wanted as f32, "{rows} by {cols}");
        }
    }
}

#[test]
fn each_row_of_results_takes_its_own_terms() {
    for [rows, cols] in sizes() {
        let a = Array::from_fn([rows, cols + 2], |[i, j]| value(i, j) as i32);
        let wanted = |[i, j]: [usize; 2]| (0..3).map(|k| value(i, j + k) as i32).sum::<i32>();
        let sums = a.along(n!(1)).windows(3).along(n!(2)).sum();
        assert_eq!(sums.eval(), Array::from_fn([rows, cols], wanted), "{rows} by {cols}");
    }
}

#[test]
fn a_reshape_of_strided_rows_can_start_and_end_anywhere() {
    for [rows, cols] in sizes() {
        let a = Array::from_fn([cols, 2, rows], |[j, k, i]| value(i + k, j));
        let middle = a.t().ravel().drop(1).drop(-2) + 1;
        let wanted = (1..2 * rows * cols - 2).map(|at| {
            let (i, k, j) = (at / cols / 2, at / cols % 2, at % cols);
            value(i + k, j) + 1
        });
        assert_eq!(middle.to_vec(), Vec::from_iter(wanted), "{rows} by {cols}");
    }
}

#[test]
fn constant_shapes_give_what_run_time_shapes_do() {
    macro_rules! check {
        ($($rows:literal $cols:literal),*) => {$(
            let a = Array::from_fn((n!($rows), n!($cols)), |[i, j]| value(i, j) as i16);
            let mut out = a.clone();
            out += a.along(n!(1)).rotate(2) - a.rev();
            let wanted = |[i, j]: [usize; 2]| {
                (value(i, j) + value(i, (j + 2) % $cols)) as i16 - value($rows - 1 - i, j) as i16
            };
            assert_eq!(out, Array::from_fn(a.shape(), wanted));
            assert_eq!(a.sum(), a.iter().map(|&x| i64::from(x)).sum::<i64>());
        )*};
    }
    check!(3 5, 8 16, 20 30);
}

#[test]
fn a_result_too_large_for_the_caches_is_written_whole_and_no_further() {
    let len = (1 << 20) + 77;
    let element = |k: usize| Complex::new(k as f64, 1.0);
    let a = Array::from_fn([len], |[k]| element(k));
    for (before, level) in (1..).zip(Level::available()) {
        let mut out = Array::zeros([len + 8]);
        level.run(|| out.view_mut().drop(before).take(len).assign(&a * 2.0));
        let wanted = |at: usize| match at.checked_sub(before) {
            Some(k) if k < len => element(k) * 2.0,
            _ => Complex::default(),
        };
        assert!(out.as_slice().iter().copied().eq((0..len + 8).map(wanted)), "at {level:?}");
    }
}

#[test]
fn an_operand_too_large_for_the_caches_is_transposed_whole() {
    let a = Array::from_fn([613, 701], |[j, i]| Complex::new(i as f64, j as f64));
    let wanted = Array::from_fn([701, 613], |[i, j]| Complex::new(i as f64 + 1.0, j as f64));
    assert!((a.t() + 1.0).eval() == wanted);
}

#[test]
fn a_panic_on_any_thread_reaches_the_caller() {
    let len = 1 << 19;
    for bad in [0, len / 2, len - 1] {
        let checked = iota(len).map(|k| if k == bad { panic!("at the bad place") } else { k });
        let panic = catch_unwind(AssertUnwindSafe(|| checked.par().eval())).unwrap_err();
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"at the bad place"));
    }
}
