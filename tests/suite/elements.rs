//! Element types and operations beyond the built-in numbers.

use std::{cell::Cell, fmt::Debug, num::Wrapping, ops, panic};

use psiray::{
    element::{Binary, Element, Monoid, Op, Order, Real, Unary, ops::Plus, simd::Level},
    form::program::RunError,
    prelude::*,
};

/// Moves elements of any type through the copying, tiling, staging and gathering paths.
fn rearranges<T: Element + PartialEq + Debug>(rows: usize, cols: usize, make: fn(usize) -> T) {
    let m = Array::from_fn([rows, cols], |[i, j]| make(i * cols + j));
    let expected = Array::from_fn([cols, rows], |[j, i]| make((i + 1) % rows * cols + j));
    assert!(m.rotate(1).t().eval() == expected);
    let flat = m.t().map(|x| x).ravel().cat(m.ravel()).gather(iota(rows + 1) * cols % m.len());
    let source = |k: usize| k * cols % m.len();
    assert!(
        flat.eval() == Array::from_fn([rows + 1], |[k]| m[[source(k) % rows, source(k) / rows]])
    );
    let last = m.along(n!(0)).fold(make(0), |_, x| x).broadcast([3, cols]).eval();
    assert!(last == Array::from_fn([3, cols], |[_, j]| m[[rows - 1, j]]));
}

#[test]
fn elements_of_any_size_and_alignment() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Bytes<const N: usize>([u8; N]);
    impl<const N: usize> Element for Bytes<N> {}

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(align(256))]
    struct Aligned(usize);
    impl Element for Aligned {}

    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Padded(u8, u16);
    impl Element for Padded {}

    rearranges(37, 41, |_| Bytes([]));
    rearranges(37, 41, |k| Bytes([k as u8, (k >> 8) as u8, 7]));
    rearranges(37, 41, |k| Bytes([k as u8; 8]));
    rearranges(37, 41, |k| Padded(k as u8, k as u16));
    rearranges(37, 41, Aligned);
    rearranges(5, 7, |k| Bytes([k as u8; 20_000]));
}

/// Whole numbers modulo 251.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Residue(u32);

impl Element for Residue {}

macro_rules! modular {
    ($($trait:ident $method:ident |$a:ident, $b:ident| $value:expr;)*) => {$(
        #[allow(clippy::suspicious_arithmetic_impl, reason = "modular arithmetic")]
        impl ops::$trait for Residue {
            type Output = Self;
            fn $method(self, Self($b): Self) -> Self {
                let $a = self.0;
                Self($value % 251)
            }
        }
    )*};
}

modular! {
    Add add |a, b| a + b;
    Sub sub |a, b| a + 251 - b;
    Mul mul |a, b| a * b;
    Div div |a, b| (0..249).fold(a, |power, _| power * b % 251);
}

impl Real for Residue {
    const ZERO: Self = Self(0);
    const LOWEST: Self = Self(0);
    const HIGHEST: Self = Self(250);
    type Sum = Self;
    type Dot = Self;

    fn to_sum(self) -> Self {
        self
    }

    fn wide_product(self, other: Self) -> Self {
        self * other
    }
}

/// Checks a sum, a product and a filter of `T` against whole numbers.
fn computes<T: Real>(make: fn(i64) -> T, sum: fn(i64) -> T::Sum, dot: fn(i64) -> T::Dot) {
    let whole = |i: usize, j: usize| ((7 * i + 3 * j) % 5) as i64;
    let m = Array::from_fn([19, 21], |[i, j]| make(whole(i, j)));
    let sums = Array::from_fn([21], |[j]| sum((0..19).map(|i| 2 * whole(i, j)).sum()));
    let gram =
        Array::from_fn([19, 19], |[i, j]| dot((0..21).map(|k| whole(i, k) * whole(j, k)).sum()));
    let filtered =
        Array::from_fn([19, 17], |[i, j]| dot((0..5).map(|k| whole(i, j + k) * whole(0, k)).sum()));
    for level in Level::available() {
        level.run(|| {
            assert!((&m + m.rev()).along(n!(0)).sum().eval() == sums);
            assert!(m.inner(m.t()).eval() == gram);
            assert!(m.along(n!(1)).correlate(m.pick(0).take(5), Mode::Valid).eval() == filtered);
        });
    }
}

#[test]
fn a_number_type_of_the_users() {
    let residue = |k| Residue(k as u32 % 251);
    computes(residue, residue, residue);
    let x = array![Residue(2), Residue(250)];
    assert_eq!(
        (&x / Residue(2)).pad(1, 0).eval().as_slice(),
        [Residue(0), Residue(1), Residue(125)]
    );
}

#[test]
fn wrapping_integers() {
    let wrapped = |k| Wrapping(k as i32);
    computes(wrapped, wrapped, wrapped);
    let x = Array::from_elem([100], Wrapping(i32::MAX));
    assert_eq!((x.sum(), x.inner(&x).value()), (Wrapping(-100), Wrapping(100)));
    assert_eq!((&x + Wrapping(1)).max(), Some(Wrapping(i32::MIN)));
}

#[test]
#[cfg(feature = "half")]
fn half_floats() {
    use half::f16;
    use psiray::element::CastTo;
    computes(|k| f16::from_f64(k as f64), |k| (k as f64).cast_to(), |k| (k as f64).cast_to());
    // A running total in `f16` stops at 2048.
    assert_eq!(f64::from(Array::from_elem([4096], f16::ONE).sum()), 4096.0);
}

#[test]
#[cfg(feature = "fixed")]
fn fixed_point_numbers() {
    use fixed::types::{I1F15, I8F8};
    use psiray::element::CastTo;
    computes(I8F8::from_num, |k| k.cast_to(), |k| k.cast_to());
    let (least, lowest) =
        (Array::from_elem([64], I1F15::DELTA), Array::from_elem([64], I1F15::MIN));
    assert_eq!(least.inner(&least).cast::<f64>().value(), 64.0 / f64::from(1 << 30));
    assert_eq!(lowest.inner(&lowest).cast::<f64>().value(), 64.0);
}

#[derive(Clone, Copy)]
struct Halve;

impl Unary<u32> for Halve {
    type Output = u32;
    const OP: Op = Op::Named("halve");

    fn apply(&self, a: u32) -> u32 {
        a / 2
    }
}

#[derive(Clone, Copy)]
struct Gcd;

impl Binary<u32> for Gcd {
    type Output = u32;
    const OP: Op = Op::Named("gcd");

    fn apply(&self, a: u32, b: u32) -> u32 {
        if b == 0 { a } else { self.apply(b, a % b) }
    }
}

impl Monoid<u32> for Gcd {
    const ORDER: Order = Order::Free;

    fn identity(&self) -> u32 {
        0
    }
}

#[test]
fn named_operations_of_the_users() {
    let m = array![[24u32, 36], [16, 90]];
    assert_eq!((m.reduce(Gcd), m.apply(Halve).reduce(Gcd)), (2, 1));
    assert_eq!(m.along(n!(0)).reduce(Gcd).eval(), array![8, 18]);
    assert_eq!(m.along(n!(1)).scan(Gcd).eval(), array![[24, 12], [16, 2]]);
    assert_eq!(m.inner_with((Plus, Gcd), &m).eval(), array![[28, 30], [10, 94]]);
    let (program, inputs) = m.apply(Halve).zip_with(Gcd, &m).lower();
    assert!(program.to_string().contains("gcd(halve(b[i, j]), b[i, j])"), "{program}");
    assert!(matches!(program.run(&inputs), Err(RunError::Named("gcd" | "halve"))));
}

#[test]
fn a_fold_keeps_row_major_order_in_any_layout() {
    let hash = |total: u32, x: u32| total.wrapping_mul(31).wrapping_add(x);
    let m = Array::from_fn([70, 90], |[i, j]| (i * 90 + j) as u32);
    let moved = m.t().rotate(3).along(n!(1)).rev();
    let stored = moved.eval();
    assert_eq!(moved.fold(1, hash), stored.iter().copied().fold(1, hash));
    assert_eq!(
        moved.along((n!(0), n!(1))).fold(1, hash).value(),
        stored.iter().copied().fold(1, hash)
    );
    let columns = Array::from_fn([70], |[j]| (0..90).map(|i| stored[[i, j]]).fold(1, hash));
    assert_eq!(moved.along(n!(0)).fold(1, hash).eval(), columns);
}

#[test]
fn a_closure_may_evaluate_expressions_or_panic() {
    let m = Array::<f32, _>::ones([20, 20]);
    let nested = m.inner(&m).map(|x| x + m.take(2).inner(&m).inner(&m).sum()).inner(&m);
    assert!(nested.take(2).eval().iter().all(|&x| x == 20.0 * 16_020.0));

    let failing = m.inner(&m).map(|x| if x > 0.0 { panic!("a user's panic") } else { x });
    assert!(panic::catch_unwind(|| failing.inner(&m).eval()).is_err());
    assert_eq!(m.inner(&m).inner(&m).sum(), 160_000.0);

    let calls = Cell::new(0);
    assert_eq!(m.map(|x| x + calls.replace(calls.get() + 1) as f32).sum(), 200.0 * 401.0);
}
