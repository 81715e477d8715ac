//! The model of a design gives the CPU's results, or says why there is none.

use fastrand::Rng;
use half::f16;
use psiray::{
    element::{Element, Op, Unary},
    form::program::Transform,
    prelude::*,
};
use psiray_hdl::{Data, Design};

use crate::{optimise::Lowered, schedules::seeds, trees};

#[test]
fn random_trees_equal_the_cpu() {
    for seed in seeds(0..400) {
        let case = trees::random(seed);
        let outputs = case.design.model().and_then(|model| model.run(&case.design.samples()));
        case.agrees(&outputs.expect(&case.description)).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_wrong_element_or_shape_is_no_agreement() {
    let case = trees::random_where(1, psiray::element::ElementType::is_exact);
    let mut outputs = case.expected.clone();
    outputs[0].bytes[0] ^= 1;
    assert!(case.agrees(&outputs).unwrap_err().starts_with("element 0 of output 0 is "));
    assert!(case.agrees(&outputs[1..]).is_err());
}

#[test]
fn equal_bits_of_two_types_differ() {
    let (integers, floats) = (Data::of(&array![0i32, 0]), Data::of(&array![0.0f32, 0.0]));
    assert_eq!(integers.first_difference(&floats), Some(0));
}

/// Half of the parts have random bits, and so any exponent; the rest are edge cases or modest.
fn complex_numbers<T: Element>(seed: u64) -> Array<T, shape![_]> {
    let mut rng = Rng::with_seed(seed);
    let mut data = trees::random_data(&mut rng, T::TYPE, &[1500], false);
    let parts = data.bytes.chunks_mut(size_of::<T>() / 2);
    parts.for_each(|part| {
        if rng.bool() {
            rng.fill(part)
        }
    });
    Array::from(data.to_vec::<T>().unwrap())
}

macro_rules! check_complex {
    ($($t:ty),*) => {$(
        let [a, b] = &[1, 2].map(complex_numbers::<Complex<$t>>);
        let design = Design::new("test").input("a", a).input("b", b);
        let design = design.lowered("q", a / b).lowered("m", a.abs()).lowered("r", a.sqrt());
        let found = design.model().unwrap().run(&design.samples()).unwrap();
        let cpu = [Data::of(&(a / b).eval()), Data::of(&a.abs().eval()), Data::of(&a.sqrt().eval())];
        let differences: Vec<_> = found.iter().zip(&cpu).map(|(a, b)| a.first_difference(b)).collect();
        assert_eq!(differences, [None; 3], stringify!($t));
    )*};
}

#[test]
fn complex_quotients_moduli_and_roots_have_the_cpus_bits() {
    check_complex!(f16, f32, f64);
}

#[test]
fn a_real_beside_a_complex_number_leaves_the_cpus_signs_of_zero() {
    let parts = [0.0f32, -0.0, 1.0, -2.0];
    let x = Array::from_fn([64], |[i]| parts[i / 16]);
    let z = Array::from_fn([64], |[i]| Complex::new(parts[i / 4 % 4], parts[i % 4]));
    let (x, z) = (&x, &z);
    macro_rules! check {
        ($($tree:expr),*) => {$(
            let design = Design::new("mixed").input("x", x).input("z", z).lowered("y", $tree);
            let found = design.model().unwrap().run(&design.samples()).unwrap();
            assert_eq!(found[0].first_difference(&Data::of(&$tree.eval())), None, stringify!($tree));
        )*};
    }
    check!(x + z, z + x, x - z, z - x, x * z, z * x, x / z, z / x);
}

#[derive(Clone, Copy)]
struct Gain;

impl Unary<f32> for Gain {
    type Output = f32;
    const OP: Op = Op::Named("gain");

    fn apply(&self, a: f32) -> f32 {
        2.0 * a
    }
}

#[test]
fn refusals_name_the_cause_and_the_way_out() {
    let (x, other) = (Array::from(vec![1.0f32, 2.0]), Array::from(vec![3.0f32, 4.0]));
    let design = || Design::new("test").input("x", &x);
    let refusal = |design: Design| design.model().unwrap_err().to_string();
    assert_eq!(
        refusal(design().lowered("y", x.map(|x| x + 1.0))),
        "cannot build a closure: write it with built-in operations, such as operators, `select`, \
         `cast` and `round_to`"
    );
    assert_eq!(
        refusal(design().lowered("y", x.apply(Gain))),
        "cannot build the user-defined operation `gain`: write it with built-in operations"
    );
    assert_eq!(
        refusal(design().lowered("y", &x + &other)),
        "cannot build `y`, which reads an undeclared array of f32 and shape [2]: declare that very \
         array or view with `input` or `constant` and leave it unchanged, or, if it came from \
         `eval()`, write the expression in its place"
    );
    assert_eq!(
        refusal(design().lowered("y", x.exp())),
        "cannot build `exp` of f32: use a polynomial or `gather` from a constant table, or compute \
         it on the CPU and declare the result as an input"
    );
    // This crate does not turn on psiray's `fft` feature.
    let mut fft = (&x + &other).explain();
    fft.stages[0].transform = Some((0, Transform::Fft));
    assert_eq!(
        refusal(design().input("other", &other).program("y", fft)),
        "cannot build an FFT: multiply by a constant DFT matrix with `inner`, filter with \
         `convolve`, or transform on the CPU and declare the result as an input"
    );
}

#[test]
fn a_model_prints_as_loops() {
    let (x, h) = (Array::from(vec![1, 2, 3, 4]), Array::from(vec![5, 6]));
    let design = Design::new("test").input("x", &x).constant("h", &h);
    let model = design.lowered("y", x.convolve(&h, Mode::Valid).rotate(1)).model().unwrap();
    let text = "\
input x: i32[4]
constant h: i32[2]
output y: i32[3]
for i in 0..3:
  s1: i32 = 0
  for j in 0..2:
    s1 += x[j + ((i + 1) % 3)] * h[1 - j]
  y[i] = s1
";
    assert_eq!(model.to_string(), text);
}
