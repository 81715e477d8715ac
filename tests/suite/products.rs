//! The product engine: reordered chains, Kronecker factors, small batches, contraction, lifting.
//!
//! The data are small whole numbers, so every order of summation gives exactly the same floats.

use psiray::{
    Machine,
    element::{Part, Scalar, simd::Level},
    expr::Runnable,
    form::program::{Program, TermKind},
    prelude::*,
};

type Matrix = Array<f64, shape![_, _]>;

/// The real result of an expression's program, run by the interpreter.
pub fn interpreted(expression: impl Runnable) -> Vec<f64> {
    let (program, inputs) = expression.lower();
    let real = |scalar| match scalar {
        Scalar::Real(Part::Int(value)) => value as f64,
        Scalar::Real(Part::Float(value)) => value,
        other => panic!("{other:?} is not real"),
    };
    program.run(&inputs).unwrap().into_iter().map(real).collect()
}

fn matrix(rows: usize, cols: usize) -> Matrix {
    Array::from_fn([rows, cols], |[i, j]| ((i * 7 + j * j * 3 + rows) % 5) as f64 - 2.0)
}

fn naive(a: &Matrix, b: &Matrix) -> Matrix {
    let ([rows, depth], [_, cols]) = (a.dims(), b.dims());
    Array::from_fn([rows, cols], |[i, j]| (0..depth).map(|k| a[[i, k]] * b[[k, j]]).sum())
}

fn naive_kron(a: &Matrix, b: &Matrix) -> Matrix {
    let ([m, n], [p, q]) = (a.dims(), b.dims());
    Array::from_fn([m * p, n * q], |[i, j]| a[[i / p, j / q]] * b[[i % p, j % q]])
}

/// The terms of all the stages that are one sum.
fn multiplications(program: &Program) -> usize {
    let terms = |kind: &TermKind| match kind {
        TermKind::Reduce { loops, .. } => loops.iter().map(|this| this.extent).product(),
        _ => 0usize,
    };
    program
        .stages
        .iter()
        .map(|stage| stage.dims().iter().product::<usize>() * terms(&stage.value.kind))
        .sum()
}

macro_rules! check {
    ($expression:expr, $expected:expr) => {{
        let (expression, expected) = ($expression, $expected);
        assert_eq!(expression.eval().as_slice(), expected.as_slice());
        assert_eq!((expression * 1.0).par().eval().as_slice(), expected.as_slice());
        assert_eq!(interpreted(expression), expected.as_slice());
        multiplications(&expression.explain())
    }};
}

#[test]
fn a_chain_runs_in_its_cheapest_order() {
    for [m, n, p, q] in
        [[2, 9, 10, 60], [60, 9, 10, 2], [1, 12, 12, 30], [30, 12, 12, 1], [7, 8, 9, 10]]
    {
        let (a, b, c) = (matrix(m, n), matrix(p, n), matrix(p, q));
        let expected = naive(&naive(&a, &b.t().eval()), &c);
        let cheapest = (m * n * p + m * p * q).min(n * p * q + m * n * q);
        assert_eq!(check!(a.inner(b.h().inner(&c)), &expected), cheapest);
        assert_eq!(
            check!(c.t().inner(&b).t().rev().t().inner(a.t().rev()), expected.t().eval()),
            cheapest
        );
    }
}

#[test]
fn a_slice_of_a_chain_computes_only_the_slice() {
    let (a, x) = (matrix(20, 20), matrix(20, 1));
    let cube = naive(&naive(&a, &a), &a);
    assert_eq!(check!(a.inner(a.inner(&a)).drop(-19), cube.take(1).eval()), 2 * 20 * 20);
    assert_eq!(check!(a.inner(&a).inner(&a).inner(x.ravel()), naive(&cube, &x)), 3 * 20 * 20);
}

#[test]
fn eval_pins_the_order_and_exact_or_chosen_operations_keep_it() {
    let (a, b, c) = (matrix(2, 9), matrix(9, 10), matrix(10, 60));
    let written = 9 * 10 * 60 + 2 * 9 * 60;
    assert_eq!(multiplications(&a.inner(&b.inner(&c).eval()).explain()), 2 * 9 * 60);
    assert_eq!(
        multiplications(&a.inner_with(MinPlus, b.inner_with(MinPlus, &c)).explain()),
        written
    );
    let (a, b, c) = (a.cast::<i32>(), b.cast::<i32>(), c.cast::<i32>());
    assert_eq!(multiplications(&a.inner(b.inner(c)).explain()), written);
}

#[test]
fn a_kronecker_product_is_applied_without_being_formed() {
    let (a, b, c) = (matrix(4, 5), matrix(3, 6), matrix(7, 4));
    let (formed, kron) = (naive_kron(&naive_kron(&a, &b), &c), a.kron(&b).kron(&c));
    assert_eq!(kron.eval(), formed);
    for vectors in [1, 3] {
        let (x, y) = (matrix(120, vectors), matrix(vectors, 84));
        assert_eq!(
            check!(kron.inner(&x), naive(&formed, &x)),
            vectors * (120 * 4 + 96 * 3 + 48 * 7)
        );
        assert!(check!(y.inner(kron), naive(&y, &formed)) < vectors * 2000);
        assert!(check!(kron.t().inner(y.t()), naive(&y, &formed).t().eval()) < vectors * 2000);
        check!(kron.drop(1).inner(&x), naive(&formed, &x).drop(1).eval());
    }
    let (pair, both) = (a.kron(&b), naive_kron(&a, &b));
    check!(pair.inner(pair.t()), naive(&both, &both.t().eval()));

    // Formed, this would be 430 million elements.
    let (big, x) = (Array::<f32, _>::ones([12, 12]), Array::<f32, _>::ones([20736]));
    assert_eq!(big.kron(&big).kron(big.kron(&big)).inner(&x).min(), Some(20736.0));
}

#[test]
fn small_and_batched_products_at_every_level() {
    for level in Level::available() {
        for (count, rows, depth, cols) in
            (1..=17).flat_map(|n| [(1, n + 4, n, n), (5, 3, 18 - n, n)])
        {
            let (a, b) = (matrix(count * rows, depth), matrix(count * depth, cols));
            let (left, right) =
                (a.reshape([count, rows, depth]).eval(), b.reshape([count, depth, cols]).eval());
            let expected = Array::from_fn([count, rows, cols], |[n, i, j]| {
                (0..depth).map(|k| left[[n, i, k]] * right[[n, k, j]]).sum::<f64>()
            });
            level.run(|| {
                assert_eq!(left.matmul(&right).eval(), expected);
                assert_eq!(left.rev().matmul(right.rev()).rev().eval(), expected);
                assert_eq!(left.psi([0]).matmul(right.psi([0])).eval(), expected.psi([0]).eval());
                assert_eq!(
                    left.matmul(right.psi([0])).eval().ravel().eval(),
                    naive(&a, &right.psi([0]).eval()).ravel().eval()
                );
            });
        }
        let fixed = Inline::<f64, shape![8, 8]>::from_fn(|[i, j]| (i * j % 5) as f64);
        let loose = fixed.runtime_shape().eval();
        assert_eq!(level.run(|| fixed.inner(&fixed).eval_inline()), naive(&loose, &loose));
    }
    let (tall, small) = (matrix(70_000, 3), matrix(3, 4));
    assert_eq!(tall.inner(&small).par().eval(), naive(&tall, &small));
}

#[test]
fn contraction_over_any_axes() {
    for [n, i, j, k, l] in [[2, 3, 4, 5, 6], [3, 17, 1, 20, 9], [1, 2, 0, 3, 4]] {
        let a = matrix(j * n, k * i).into_shape([j, n, k, i]).unwrap();
        let b = matrix(k * l, j * n).into_shape([k, l, j, n]).unwrap();
        let sum = |[n, i, m, l]: [usize; 4]| {
            (0..j * k).map(|t| a[[t / k, n, t % k, i]] * b[[t % k, l, t / k, m]]).sum::<f64>()
        };
        let all = Array::from_fn([n, i, l, n], |[n, i, l, m]| sum([n, i, m, l]));
        check!(a.contract((n!(2), n!(0)), &b, (n!(0), n!(2))), all);
        let batched = Array::from_fn([n, i, l], |[n, i, l]| sum([n, i, n, l]));
        check!(a.contract_batched((n!(1), (n!(0), n!(2))), &b, (n!(3), (n!(2), n!(0)))), batched);
    }
    let (a, b) = (matrix(2, 3), matrix(4, 5));
    assert_eq!(
        a.try_contract(n!(0), &b, n!(1)).unwrap_err().to_string(),
        "contract: shapes [2, 3] and [4, 5] do not match"
    );
    let _: Array<i32, shape![3, 3]> =
        array![[1, 2, 3]].contract(n!(0), &array![[1, 2, 3]], n!(0)).eval();
}

#[test]
fn constant_shapes_take_their_terms_in_order() {
    macro_rules! compare {
        ($($t:ty: $rows:tt $depth:tt $cols:tt),*) => {$({
            let fraction = |[n, i, j]: [usize; 3]| ((n * 131 + i * 17 + j) as $t).sin();
            let a = Array::from_fn((3, n!($rows), n!($depth)), fraction);
            let b = Array::from_fn((3, n!($depth), n!($cols)), fraction);
            for level in Level::available() {
                let term = |[n, i, j]: [usize; 3], total: $t, k| match level {
                    Level::Baseline if cfg!(target_arch = "x86_64") => a[[n, i, k]] * b[[n, k, j]] + total,
                    _ => a[[n, i, k]].mul_add(b[[n, k, j]], total),
                };
                let expected = Array::from_fn([3, $rows, $cols], |at| {
                    (0..$depth).fold(0.0, |total, k| term(at, total, k))
                });
                let (all, one) = level.run(|| (a.matmul(&b).eval(), a.psi([0]).inner(b.psi([0])).eval()));
                assert_eq!(all.as_slice(), expected.as_slice(), "{level:?}");
                assert_eq!(one.as_slice(), &expected.as_slice()[..$rows * $cols], "{level:?}");
            }
        })*};
    }
    compare!(f32: 4 4 4, f32: 8 8 8, f32: 13 4 8, f32: 13 8 4, f64: 13 4 4, f64: 13 2 2);
}

#[test]
fn lifting_keeps_sums_and_constants() {
    let m = matrix(7, 11);
    for parts in 1..=13 {
        let lifted = m.along(n!(1)).lift(parts).along(n!(2)).lift_by(2);
        check!(lifted.along((n!(1), n!(2), n!(3))).sum(), m.along(n!(1)).sum().eval());
    }
    let _: Array<i32, shape![2, 3]> = array![1, 2, 3, 4, 5].lift(n!(2)).eval();
    assert_eq!(
        m.try_lift(0).unwrap_err().to_string(),
        "lift: axis 0 of shape [7, 11] cannot be split by 0"
    );
}

#[test]
fn no_result_depends_on_the_machine() {
    let a = Array::from_fn([70, 4000], |[i, j]| ((i * j) as f32).sin().abs());
    let narrow = a.along(n!(1)).take(110);
    let run = || {
        let mixed = (narrow.inner(narrow.t()) + narrow.along(n!(1)).take(70).t()).par();
        (
            mixed.eval(),
            a.sqrt().minimum(2.0).par().sum(),
            (&a * a.rev()).par().along(n!(0)).sum().eval(),
        )
    };
    let expected = run();
    for (processors, inner_cache, outer_cache) in
        [(1, 0, 0), (3, 4 << 10, 64 << 10), (64, 1 << 20, 1 << 30)]
    {
        let machine =
            Machine { processors: Some(processors), inner_cache, outer_cache, ..Machine::detect() };
        assert!(machine.run(run) == expected, "{machine:?}");
    }
}

#[test]
fn a_strided_slice_of_a_chain_computes_only_the_slice() {
    let (a, b, c) = (matrix(40, 30), matrix(30, 50), matrix(50, 60));
    let abc = naive(&naive(&a, &b), &c);
    let rows = check!(a.inner(b.inner(&c)).drop(1).step(13), abc.drop(1).step(13).eval());
    assert_eq!(rows, 3 * 30 * 50 + 3 * 50 * 60);
    let cols = check!(a.inner(&b).inner(&c).t().rev().step(20), abc.t().rev().step(20).eval());
    assert_eq!(cols, 3 * 50 * 30 + 3 * 30 * 40);
    // Division is costly and cannot be reordered, so its operand is staged with gaps.
    let halved = (a.inner(&b) / 2.0).inner(&c).step(3).along(n!(1)).step(7);
    let staged = check!(halved, (abc.step(3).along(n!(1)).step(7) / 2.0).eval());
    assert_eq!(staged, 14 * 50 * 9);

    let (k, x) = (matrix(8, 8), matrix(64, 2));
    let expected = naive(&naive_kron(&k, &k), &x).step(3).eval();
    assert_eq!(check!(k.kron(&k).inner(&x).step(3), expected), 2 * 2 * 64 * 8);
}

#[test]
fn a_fused_scale_and_sum_round_as_separate_steps_do() {
    let inexact = |rows, cols| (&matrix(rows, cols) / 7.0 + 0.1).eval();
    for [rows, depth, cols] in [[37, 20, 150], [61, 700, 83], [300, 40, 2], [520, 321, 1030]] {
        let (a, b, c) = (inexact(rows, depth), inexact(depth, cols), inexact(rows, cols));
        // The largest takes several blocks of totals, at any level.
        let levels = Level::available().filter(|&level| rows < 500 || level == Level::current());
        for level in levels.collect::<Vec<_>>() {
            level.run(|| {
                let product = a.inner(&b).eval();
                let expected = (&product * 0.3 + &c).eval();
                assert_eq!((a.inner(&b) * 0.3 + &c).eval(), expected);
                if rows < 500 {
                    let mut updated = c.clone();
                    updated += a.inner(&b) * 0.3;
                    assert_eq!(updated, expected);
                    let flipped = (c.pick(0).take(1).broadcast([rows]) - a.inner(&b).t()).eval();
                    assert_eq!(flipped, (c[[0, 0]] - product.t()).eval());
                }
            });
        }
    }
}

#[test]
fn tables_with_rows_of_a_few_vectors() {
    for cols in [16, 17, 32, 45, 64, 65] {
        let (a, b) = (matrix(3, cols), matrix(5, cols));
        assert_eq!(a.kron(&b).eval(), naive_kron(&a, &b));
        let by_columns = Array::from_fn([15, cols], |[i, j]| a[[i / 5, j]] * b[[i % 5, j]]);
        assert_eq!(a.khatri_rao(&b).eval(), by_columns);
    }
}

#[test]
fn single_precision_takes_its_own_tiles_to_the_same_results() {
    let (a, b, c, x) = (matrix(13, 16), matrix(16, 5), matrix(9, 7), matrix(16 * 5 * 7, 1));
    let expected = naive(&naive_kron(&naive_kron(&a, &b), &c), &x);
    let [a, b, c, x] = [a, b, c, x].map(|m| m.cast::<f32>().eval());
    let (left, right) = (matrix(8, 4), matrix(4, 4));
    let tall = left.cast::<f32>().reshape((n!(8), n!(4))).eval();
    let square = right.cast::<f32>().reshape((n!(4), n!(4))).eval();
    for level in Level::available() {
        let applied = level.run(|| a.kron(&b).kron(&c).inner(&x).eval());
        assert_eq!(applied.cast::<f64>().eval(), expected);
        let product = level.run(|| tall.inner(&square).eval());
        assert_eq!(product.cast::<f64>().eval().as_slice(), naive(&left, &right).as_slice());
    }
}
