//! The small things that users of NumPy and ndarray reach for first.

use std::fmt::Debug;

use psiray::{element::Element, prelude::*};

const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;

/// The CPU and the interpreter both give `wanted`. The text tells zeros apart and takes NaNs as one.
#[track_caller]
pub fn assert_both<T: Element + Debug, S: Shape>(x: impl Operand<T, S>, wanted: &[T]) {
    assert_eq!(format!("{:?}", x.to_vec()), format!("{wanted:?}"));
    let (program, inputs) = x.lower();
    let scalars: Vec<_> = wanted.iter().map(|value| value.to_scalar()).collect();
    assert_eq!(format!("{:?}", program.run(&inputs).unwrap()), format!("{scalars:?}"));
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T, ShapeError>, message: &str) {
    assert_eq!(result.err().expect("an error").to_string(), message);
}

#[test]
fn an_expression_prints_as_its_result() {
    let v = array![1.0, 2.5];
    assert_eq!(format!("{:.2}", &v * 2.0), "[2.00 5.00]");
}

#[test]
#[allow(clippy::op_ref, reason = "the references are what is tested")]
fn a_borrowed_expression_is_an_operand() {
    let (v, table) = (array![0usize, 2], vec![5, 6, 7]);
    let not_copy = v.map(move |i| table[i]);
    assert_eq!((&not_copy + &not_copy).eval(), array![10, 14]);
    assert_eq!((1i32 - &not_copy).eval(), array![-4, -6]);
    assert_eq!(v.cast::<i32>().inner(&not_copy).value(), 14);
}

#[test]
fn a_vector_takes_a_bare_index() {
    let mut v = array![1i32, -2, 3];
    v[0] = 7;
    v.view_mut().rev()[0] += 1;
    assert_eq!((v[0], v[[1]].abs(), v[1].abs(), v.view()[2], v.eval_inline()[2]), (7, 2, 2, 4, 4));
}

#[test]
#[should_panic = "index [3] is outside shape [3]"]
fn a_bare_index_is_checked() {
    let _ = array![1, 2, 3][3];
}

#[test]
fn counts_may_be_unsigned() {
    let v = array![1, 2, 3];
    assert_eq!(v.take(2u32).drop(1u64).to_vec(), [2]);
    assert!(v.try_take(u64::MAX).is_err());
}

#[test]
fn forgetting_constants_keeps_the_memory() {
    let m = array![[1, 2, 3], [4, 5, 6]];
    let address = m.as_slice().as_ptr();
    let loose: Array<i32, shape![_, _]> = m.into_runtime_shape();
    assert_eq!((loose.dims(), loose.as_slice().as_ptr()), ([2, 3], address));
}

#[test]
fn rounding_matches_the_standard_library() {
    let whole = 2f64.powi(52);
    let sizes = [0.0, 0.3, 0.5f64.next_down(), 0.5, 1.5, 2.5, 2.7, 8388607.5, 8388609.0];
    let sizes = sizes.into_iter().chain([whole - 0.5, whole + 1.0, 1e300, INF, NAN]);
    let x: Array<f64, _> = sizes.flat_map(|size| [size, -size]).collect();
    assert_both(x.floor(), &x.map(f64::floor).to_vec());
    assert_both(x.ceil(), &x.map(f64::ceil).to_vec());
    assert_both(x.round(), &x.map(f64::round_ties_even).to_vec());
    let x = x.cast::<f32>().eval();
    assert_both(x.round(), &x.map(f32::round_ties_even).to_vec());
}

#[test]
fn signs_and_classes() {
    let x = array![-INF, -0.1, 0.0, 5e-324, NAN];
    assert_both(x.signum(), &[-1.0, -1.0, 0.0, 1.0, NAN]);
    assert_both(x.is_nan(), &[false, false, false, false, true]);
    assert_both(x.is_finite(), &[false, true, true, true, false]);
    assert_both(array![i8::MIN, 0, 9].signum(), &[-1, 0, 1]);
    assert_both(array![0u8, 200].signum(), &[0, 1]);
    assert_both(array![i8::MIN].is_finite(), &[true]);
    let z = array![Complex::new(1.0, NAN), Complex::new(1.0, INF), Complex::new(1.0, 2.0)];
    assert_both(z.is_nan(), &[true, false, false]);
    assert_both(z.is_finite(), &[false, false, true]);
}

#[test]
fn logarithms_and_angles() {
    use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

    assert_both(array![0.0, 0.125, 1.0, 1024.0, -1.0].log2(), &[-INF, -3.0, 0.0, 10.0, NAN]);
    assert_both(array![1.0f32, 10.0, 1000.0].log10(), &[0.0, 1.0, 3.0]);
    let (y, x) = (array![0.0, -0.0, 2.0, -3.0], array![-1.0, -1.0, 0.0, 3.0]);
    assert_both(y.atan2(&x), &[PI, -PI, FRAC_PI_2, -FRAC_PI_4]);
    let angles = linspace(-3.1f64, 3.1, 1001);
    let (y, x) = ((angles.sin() * 7.0).eval(), (angles.cos() * 7.0).eval());
    let wanted = y.zip_map(&x, f64::atan2);
    assert!((y.atan2(&x) - wanted).abs().less_equal(wanted.abs() * 2.0 * f64::EPSILON).all());
}

#[test]
fn the_program_names_the_functions() {
    let x = array![1.0, 2.0];
    let text = x.log10().log2().round().signum().atan2(x.floor().ceil()).is_nan().explain();
    let text = text.to_string();
    assert!(text.contains("isnan(atan2(sign(round(log2(log10("), "{text}");
    assert!(text.contains("ceil(floor("), "{text}");
}

#[test]
fn the_identity_is_lazy_and_keeps_constants() {
    let fixed: Array<i32, shape![2, 2]> = eye(n!(2)).eval();
    assert_eq!(fixed, array![[1, 0], [0, 1]]);
    assert_both(eye::<f32, _>(3).rev().take(2), &[0.0, 0.0, 1.0, 0.0, 1.0, 0.0]);
    assert_eq!(eye::<Complex<f64>, _>(70).sum(), 70.0.into());
    assert_eq!(
        (&Array::<i32, _>::ones([2, 2, 2]) + eye::<i32, _>(2)).to_vec(),
        [2, 1, 1, 2].repeat(2)
    );
    assert_fails(psiray::expr::try_eye::<f32, _>(-1), "eye: -1 is not a length");
}

#[test]
fn linspace_meets_its_ends() {
    for len in 2..200 {
        let x = linspace(0.1f32, 0.7, len).eval();
        assert_eq!((x[0], x[len - 1]), (0.1, 0.7));
    }
    assert_both(linspace(1.0, 0.0, 5), &[1.0, 0.75, 0.5, 0.25, 0.0]);
    assert_both(linspace(-f64::MAX, f64::MAX, 3), &[-f64::MAX, 0.0, f64::MAX]);
    assert_both(linspace(2.0, 3.0, 1), &[2.0]);
    assert!(linspace(2.0, 3.0, 0).is_empty());
}

#[test]
fn argsort_is_stable_with_nan_last() {
    assert_both(array![NAN, 0.0, INF, -0.0, -NAN, -1.0, 0.0].argsort(), &[5, 1, 3, 6, 2, 0, 4]);
    let m = Array::from_fn([150, 45], |[i, j]| ((i * 7 + j * j * 3 + i * j) % 11) as i32);
    let wanted = Array::stack(&Vec::from_iter((0..45).map(|j| {
        let mut places = Vec::from_iter(0..150);
        places.sort_by_key(|&i| m[[i, j]]);
        Array::from(places)
    })));
    assert_eq!(m.argsort().t().eval(), wanted);
    assert_eq!((m.t() * 2).along(n!(1)).argsort().eval(), wanted);
    assert!(Array::<f32, _>::zeros([0, 3]).argsort().eval().is_empty());
}

#[test]
fn medians() {
    assert_eq!(array![[9u8, 1, 5]].median(), Some(5.0));
    assert_eq!(array![i32::MAX, 0, i32::MAX - 1, i32::MAX].median(), Some(2147483646.5));
    assert_eq!(array![f64::MAX, f64::MAX].median(), Some(f64::MAX));
    assert_eq!(array![5e-324f64].median(), Some(5e-324));
    assert!(array![1.0, 2.0, NAN].median().unwrap().is_nan());
    assert_eq!(Array::<f32, _>::zeros([0]).median(), None);
}

#[test]
fn a_mask_selects_in_row_major_order() {
    let m = array![[1, 8, 3], [7, 5, 0]];
    assert_eq!(m.masked(m.greater(2)).as_slice(), [8, 3, 7, 5]);
    assert_eq!(m.t().masked(m.t().greater(2)).as_slice(), [7, 8, 5, 3]);
    assert_eq!(m.pick(1).masked(&array![true, false, true]).as_slice(), [7, 0]);
    assert!(m.masked(m.greater(9)).is_empty());
    assert!(m.take(0).masked(m.take(0).greater(9)).is_empty());
    assert_fails(
        m.try_masked(m.take(1).greater(2)),
        "masked: shapes [2, 3] and [1, 3] do not match",
    );
}

#[test]
fn scatter_writes_rows_columns_and_scalars() {
    let mut m = Array::<i32, _>::zeros([3, 2]);
    m.scatter(&array![2, 0, 2], &array![[1, 2], [3, 4], [5, 6]]);
    assert_eq!(m, array![[3, 4], [0, 0], [5, 6]]);
    m.view_mut().t().scatter(&array![1], &array![7, 8, 9]);
    m.scatter(iota(1), -1);
    assert_eq!(m, array![[-1, -1], [0, 8], [5, 9]]);
}

#[test]
fn a_refused_scatter_writes_nothing() {
    let mut v = array![1, 2, 3];
    assert_fails(v.try_scatter(&array![0, 3], 0), "scatter: axis 0 of shape [3] has no position 3");
    let short = Array::from(vec![9]);
    assert_fails(v.try_scatter(&array![0, 1], &short), "scatter: shapes [2] and [1] do not match");
    assert_eq!(v, array![1, 2, 3]);
}

#[test]
fn lists_are_stacked_and_concatenated() {
    let m = array![[1, 2], [3, 4]];
    assert_eq!(Array::stack([m.t(), m.t()]), array![[[1, 3], [2, 4]], [[1, 3], [2, 4]]]);
    assert_eq!(Array::stack([1, 0].map(|i| m.psi([i, i]))), array![4, 1]);
    let rows: Array<i32, shape![_, 2]> = Array::concat([1, 0, -2].map(|k| m.take(k)));
    assert_eq!(rows, array![[1, 2], [1, 2], [3, 4]]);
    let uneven = [1, 2].map(|k| m.along(n!(1)).take(k));
    assert_fails(Array::try_concat(uneven), "concat: shapes [2, 1] and [2, 2] do not match");
    assert_fails(Array::try_stack(uneven), "stack: shapes [2, 1] and [2, 2] do not match");
    assert_fails(Array::try_stack(&[m][..0]), "stack: the list of operands is empty");
}
