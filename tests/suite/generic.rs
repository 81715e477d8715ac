//! Functions that users write over shapes, operands and element types.

use psiray::{
    element::{Number, Real},
    prelude::*,
};

fn smoothed<const N: usize>(a: &Array<f32, shape![N]>) -> Array<f32, shape![N]> {
    ((a.rotate(1) + a.rotate(n!(-1))) * 0.5 + a.rev() - a.cumsum()).eval()
}

fn projected<const M: usize, const N: usize>(
    a: &Array<f32, shape![M, N]>,
    x: &Array<f32, shape![N]>,
) -> Array<f32, shape![N]> {
    (a.t().inner(a.inner(x)) + (a * x).along(n!(0)).sum()).eval()
}

fn filtered<const N: usize>(
    a: &Array<f32, shape![N]>,
    count: usize,
) -> (Array<f32, shape![N]>, f32) {
    let same = a.convolve(&array![1.0f32, 1.0], Mode::Same).eval();
    (same, a.take(count).cat(a.drop(count)).outer(a).sum() + a.windows(count).sum())
}

#[test]
fn constant_parameters() {
    let x = array![1.0, 2.0, 4.0];
    assert_eq!(smoothed(&x), array![6.0, 1.5, -4.5]);
    assert_eq!(projected(&array![[1.0, 0.0, 1.0], [0.0, 1.0, 1.0]], &x), array![6.0, 8.0, 19.0]);
    assert_eq!(filtered(&x, 2), (array![1.0, 3.0, 6.0], 58.0));
}

fn normalised<S: Shape>(x: impl Operand<f32, S>) -> Expr<impl Lazy<f32>, S> {
    x.lazy() / x.abs().sum()
}

fn blend<S: Shape>(x: impl Operand<f32, S>, y: impl Operand<f32, S>) -> Expr<impl Lazy<f32>, S> {
    0.25 * x.lazy() + y.rev() * 0.75
}

fn differences(x: impl Operand<f32, shape![_]>) -> Expr<impl Lazy<f32>, shape![_]> {
    x.drop(1) - x.drop(-1)
}

fn gram<Rows: Extent, Cols: Extent>(
    x: impl Operand<f32, (Rows, Cols)>,
) -> Expr<impl Lazy<f32>, (Cols, Cols)> {
    x.t().inner(x)
}

#[test]
fn operands_of_every_kind() {
    let (v, m) = (Array::from(vec![1.0, 3.0, 4.0]), array![[1.0, -1.0], [2.0, 4.0]]);
    assert_eq!(normalised(&v).eval().as_slice(), [0.125, 0.375, 0.5]);
    assert_eq!(normalised(m.view().t()).par().eval(), array![[0.125, 0.25], [-0.125, 0.5]]);
    assert_eq!(blend(&v, &v * 4.0).eval().as_slice(), [12.25, 9.75, 4.0]);
    assert_eq!(differences(differences(&v)).eval().as_slice(), [-1.0]);
    assert_eq!(gram(&m.eval_inline()).eval(), array![[5.0, 7.0], [7.0, 17.0]]);
}

fn energy<T: Number, S: Shape>(x: impl Operand<T, S>) -> T::Total {
    (x.conj() * x).sum()
}

fn scaled<T: Real, S: Shape>(x: impl Operand<T, S>, gain: T) -> Expr<impl Lazy<T>, S> {
    (x.lazy() * gain).maximum(T::ZERO)
}

fn applied<T: Number>(a: View<'_, T, shape![_, _]>, x: View<'_, T, shape![_]>) -> Vec<T::Product> {
    a.inner(x).eval().into_vec()
}

#[test]
fn element_types() {
    assert_eq!(energy(&array![3u8, 4]), 25u64);
    assert_eq!(energy(&array![[Complex::new(3.0, 4.0)]]), Complex::new(25.0, 0.0));
    assert_eq!(scaled(&array![-1, 2], 3).eval(), array![0, 6]);
    assert_eq!(
        applied(Array::from_elem([1, 2], 100i8).view(), View::from(&[100, 1][..])),
        [10_100]
    );
}

#[test]
fn constants_survive_every_operation_that_can_keep_them() {
    fn has<S: Shape>(x: impl IntoExpr<Shape = S>) -> Vec<usize> {
        x.lazy().dims().as_ref().to_vec()
    }
    let (m, h) = (Array::<f32, _>::zeros((n!(6), 5)), array![1.0f32, 2.0, 3.0]);
    assert_eq!(has::<shape![2, _]>(m.step(n!(4)).rotate(1)), [2, 5]);
    assert_eq!(has::<shape![15, _]>(m.cat(&m).pad(n!(1), n!(2))), [15, 5]);
    assert_eq!(has::<shape![5, 2, _]>(m.windows(n!(2))), [5, 2, 5]);

    assert_eq!(has::<shape![6, 5]>(&m + &Array::<f32, _>::zeros((6, n!(5)))), [6, 5]);
    assert_eq!(has::<shape![8, _]>(m.along(n!(0)).convolve(&h, Mode::Full)), [8, 5]);
    assert_eq!(has::<shape![36, _]>(m.kron(&m)), [36, 25]);
    assert_eq!(has::<shape![6, 6]>(m.inner(m.t())), [6, 6]);
    assert_eq!(has::<shape![65_535]>(iota(n!(65_536)).drop(n!(1))), [65_535]);
}

#[test]
fn literals_take_the_element_type() {
    let (rows, cols) = (2, 3);
    let m = Array::from_vec([rows, cols], vec![1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    let w = Array::from_fn([cols], |[j]| 1.0 / (j + 1) as f32);
    let mut y = Array::zeros([rows, cols]);
    y.assign(m.rotate(1) * 2.0 + m.along(n!(1)).rev());
    y -= 1.0;
    y *= 2.0 - &w * 0.0;
    assert_eq!(y.as_slice(), [20.0, 22.0, 24.0, 14.0, 16.0, 18.0]);
    assert_eq!(m.inner(&w).par().eval().as_slice(), [3.0, 8.5]);
    let mut z = (&w * Complex::new(0.0, 6.0)).eval();
    z *= 0.5;
    z += &w * 6.0;
    assert_eq!(z[[1]], Complex::new(3.0, 1.5));
}

fn standardised<T: Float, S: Shape>(x: impl Operand<T, S>) -> (Array<T, S>, S::Dims, T) {
    let mut scores = Array::zeros(x.shape());
    scores.assign((x.lazy() - x.mean().unwrap()) / x.std_dev().unwrap());
    (scores, x.dims(), x.norm_l2() * T::of(0.5))
}

#[test]
fn a_generic_float_has_statistics_and_constants() {
    assert_eq!(standardised(&array![6.0f32, 8.0]), (array![-1.0, 1.0], [2], 5.0));
}

#[test]
fn the_prelude_names_its_traits_and_lets_them_be_shadowed() {
    fn run(x: impl Evaluate<Elem = i32>) -> Vec<i32> {
        x.to_vec()
    }
    mod own {
        use psiray::prelude::*;

        pub struct Slice(pub usize);

        pub fn front(Slice(len): Slice) -> i32 {
            array![1, 2, 4].take(len).sum()
        }
    }
    assert_eq!(run(array![1, 2].rev().par()), [2, 1]);
    assert_eq!(own::front(own::Slice(2)), 3);
}
