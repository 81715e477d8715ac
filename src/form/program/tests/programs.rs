//! Loops, indices, transforms and errors, printed and run.

use std::string::ToString;

use num_complex::Complex;

use super::*;
use crate::element::{Format, Part};

const B: Source = Source::Input(0);

fn reading(len: usize, index: impl Fn(Index) -> Index) -> Program {
    let i = axis(0, len);
    Program::new(vec![input::<i32>(&[10])], vec![stage(&[i], load::<i32>(B, [index(i.into())]))])
}

fn last_line(program: &Program) -> String {
    program.to_string().lines().last().unwrap().trim().into()
}

fn failure(program: &Program, inputs: &[Vec<Scalar>]) -> String {
    assert!(!program.to_string().is_empty());
    let message = program.run(inputs).unwrap_err().to_string();
    message.strip_prefix("cannot run the program: ").unwrap().into()
}

#[test]
fn a_reversed_slice_is_one_loop() {
    let program = reading(4, |i| i * -1 + 6);
    let text = "b: i32[10]\na: i32[4], result (vector loop)\nfor i in 0..4:\n    a[i] = b[6 - i]";
    assert_eq!(program.to_string(), text);
    assert_eq!(program.run(&[scalars(1..=10)]), Ok(scalars([7, 6, 5, 4])));
}

#[test]
fn atoms_print_and_run() {
    let check = |index: fn(Index) -> Index, text: &str, expected: [i32; 6]| {
        let program = reading(6, index);
        assert_eq!(last_line(&program), format!("a[i] = b[{text}]"));
        assert_eq!(index(axis(0, 6).into()).to_string(), text);
        assert_eq!(program.run(&[scalars(0..10)]), Ok(scalars(expected)));
    };
    check(|i| Atom::Mod(i + -2, 4).into(), "(i - 2) % 4", [2, 3, 0, 1, 2, 3]);
    check(
        |i| Index::from(Atom::Div(i + -1, 2)) * -2 + 5,
        "5 - 2 * ((i - 1) // 2)",
        [7, 5, 5, 3, 3, 1],
    );
    check(|i| (i + -2).clamped(3), "clamp(i - 2, 0..3)", [0, 0, 0, 1, 2, 2]);
    check(|i| (i * -1 + -1).reflected(3), "reflect(-i - 1, 0..3)", [1, 2, 1, 0, 1, 2]);
    check(|i| Atom::Reflect(i, 1).into(), "0", [0; 6]);
    let squared = |i: Index| {
        let square = apply::<usize>(Op::Powi(2), [Term::new::<usize>(TermKind::Index(i))]);
        Index::computed(apply::<usize>(Op::Rem, [square, constant(7usize)]), 10)
    };
    check(squared, "i ** 2 % 7", [0, 1, 4, 2, 2, 4]);
}

#[test]
fn a_staged_product_is_read_through_a_select() {
    let (i, j, k, l) = (axis(0, 2), axis(1, 2), axis(2, 3), axis(3, 3));
    let row = |row: Loop| load::<i8>(B, [row.into(), k.into()]);
    let gram = reduce(Op::Add, Order::Free, 0i64, k, apply::<i64>(Op::Mul, [row(i), row(j)]));
    let below = Box::new(constant(-1i64));
    let above = Box::new(load::<i64>(Source::Stage(0), [Index::default(), Index::from(l) + -1]));
    let padded = Term::new::<i64>(TermKind::Select { index: l.into(), bound: 1, below, above });
    let product = Stage { kernels: vec![Kernel::Product], ..stage(&[i, j], gram) };
    let program = Program::new(vec![input::<i8>(&[2, 3])], vec![product, stage(&[l], padded)]);
    let text = "b: i8[2, 3]
t0: i64[2, 2], staged (matrix product)
for i in 0..2:
    for j in 0..2:
        t0[i, j] = sum(k in 0..3) b[i, k] * b[j, k]
a: i64[3], result (vector loop)
for i in 0..3:
    a[i] = -1 if i < 1 else t0[0, i - 1]";
    assert_eq!(program.to_string(), text);
    assert_eq!(program.run(&[scalars([100i8, 2, 3, 4, 5, 6])]), Ok(scalars([-1i64, 10013, 428])));
}

#[test]
fn parentheses_appear_only_where_they_matter() {
    let x = || constant(0.1f32);
    let of = |op, a, b| apply::<f32>(op, [a, b]);
    let text = |term| last_line(&Program::new(vec![], vec![stage(&[], term)]));
    let sum = || of(Op::Add, x(), x());
    assert_eq!(text(of(Op::Add, sum(), sum())), "a = 0.1 + 0.1 + (0.1 + 0.1)");
    assert_eq!(
        text(of(Op::Pow, constant(-2f32), of(Op::Max, x(), sum()))),
        "a = (-2.0) ** max(0.1, 0.1 + 0.1)"
    );
    let fold = reduce(Op::Sub, Order::Written, 1f32, axis(0, 2), sum());
    let expected = "a = (fold(i in 0..2, op=sub, initial=1.0) (0.1 + 0.1)) * <closure>(0.1)";
    assert_eq!(text(of(Op::Mul, fold, apply::<f32>(Op::Closure, [x()]))), expected);
}

#[test]
fn loops_avoid_the_names_of_arrays() {
    assert_eq!(last_line(&reading(4, |i| i).name_result("i")), "i[j] = b[j]");
}

fn columns<T: Element>(rows: usize, transform: Transform) -> Program {
    let (i, j) = (axis(0, rows), axis(1, 2));
    let copy = stage(&[i, j], load::<f32>(B, [i.into(), j.into()]));
    let stage = Stage { element: T::TYPE, transform: Some((0, transform)), ..copy };
    Program::new(vec![input::<f32>(&[rows, 2])], vec![stage])
}

#[test]
fn transforms_act_on_each_line() {
    let data = [scalars([3.0, 2.0, 1.0, f32::NAN, 3.0, -1.0])];
    let check = |program: Program, expected: Vec<Scalar>| {
        assert_eq!(format!("{:?}", program.run(&data).unwrap()), format!("{expected:?}"));
    };
    check(columns::<f32>(3, Transform::Sort), scalars([1.0, -1.0, 3.0, 2.0, 3.0, f32::NAN]));
    check(columns::<f32>(3, Transform::Kth(1)), scalars([3.0, 2.0]));
    check(columns::<usize>(3, Transform::ArgMax), scalars([0, 1]));
    check(columns::<usize>(3, Transform::ArgMin), scalars([1, 1]));
    let scan = columns::<f32>(3, Transform::Scan { op: Op::Add, identity: 0f32.to_scalar() });
    assert_eq!(last_line(&scan), "a = scan(a, axis=0, op=add, initial=0.0)");
    check(scan, scalars([3.0, 2.0, 4.0, f32::NAN, 7.0, f32::NAN]));
    assert_eq!(columns::<f32>(0, Transform::Sort).run(&[vec![]]), Ok(vec![]));
    let empty = failure(&columns::<usize>(0, Transform::ArgMax), &[vec![]]);
    assert!(empty.starts_with("ArgMax of this line of 0"), "{empty}");
}

#[test]
fn fourier_transforms_scale_as_numpy_does() {
    let data = [scalars([1f32, 1.0, 2.0, 0.0, 3.0, 0.0, 4.0, 0.0])];
    let spectrum = [(10.0, 0.0), (-2.0, 2.0), (-2.0, 0.0), (-2.0, -2.0)];
    for (transform, scale, sign) in
        [(Transform::Fft, 1.0, 1.0), (Transform::InverseFft, 0.25, -1.0)]
    {
        let result = columns::<Complex<f32>>(4, transform).run(&data).unwrap();
        let expected = spectrum.iter().flat_map(|&(re, im)| [(re, im * sign), (1.0, 0.0)]);
        assert_eq!(result.len(), 8);
        for (got, (re, im)) in result.into_iter().zip(expected) {
            let Scalar::Complex(Part::Float(x), Part::Float(y)) = got else { panic!("{got:?}") };
            assert!((x - re * scale).hypot(y - im * scale) < 1e-14, "{got:?}");
        }
    }
}

#[test]
fn what_cannot_be_looked_into_is_refused_even_if_unreached() {
    let refusal = |term: Term| {
        let index = Index::computed(apply::<usize>(Op::Cast, [term]), 10);
        failure(&reading(0, |_| index.clone()), &[scalars(0..10)])
    };
    let closure = refusal(apply::<u8>(Op::Closure, [constant('x')]));
    assert_eq!(closure, "it calls a closure; use built-in operations instead");
    let named = refusal(reduce(Op::Named("gcd"), Order::Free, 0, axis(1, 0), constant(1)));
    assert_eq!(named, "`gcd` is not a built-in operation");
    assert_eq!(
        refusal(constant('x')),
        "`a` uses an opaque type, which is neither a number nor `bool`"
    );
}

#[test]
fn bad_inputs_and_indices_are_errors() {
    let (program, data) = (reading(11, |i| i), [scalars(0..10)]);
    assert_eq!(failure(&program, &[]), "the number of inputs is 0, but it reads 1");
    let short = failure(&program, &[scalars(0..9)]);
    assert_eq!(short, "input `b` has shape [10], but its data has length 9");
    let wide = failure(&program, &[scalars([1i64 << 31; 10])]);
    assert_eq!(wide, "element 0 of `b` is Real(Int(2147483648)), which is no i32");
    assert_eq!(failure(&program, &data), "index [10] is outside `b`, of shape [10]");
    let gather = reading(1, |_| Index::computed(constant(5usize), 5));
    assert_eq!(failure(&gather, &data), "the computed index 5 is outside an axis of extent 5");
}

#[test]
fn damaged_programs_print_and_fail_cleanly() {
    let check = |damage: fn(&mut Stage), expected: &str| {
        let mut program = reading(4, |i| i);
        damage(&mut program.stages[0]);
        let message = failure(&program, &[scalars(0..10)]);
        assert!(message.contains(expected), "{message}");
    };
    check(|stage| stage.loops.clear(), "loop 0 is used outside itself");
    check(|stage| stage.loops[0].extent = usize::MAX, "`a` does not fit in memory");
    check(|stage| stage.transform = Some((1, Transform::ArgMax)), "no axis for its transform");
    check(|stage| stage.element = f32::TYPE, "a value of type i32 is declared as f32");
    check(|stage| stage.value = load::<i32>(Source::Stage(0), []), "read before it exists");
    check(|stage| stage.value = load::<i32>(Source::Input(7), []), "read before it exists");
    check(|stage| stage.value = load::<i32>(B, []), "index [] is outside `b`");
    check(|stage| stage.value = apply::<i32>(Op::Sin, [constant(1)]), "no sin(i32) -> i32");
    check(|stage| stage.value = apply::<i32>(Op::Add, []), "no add() -> i32");
    const UPSIDE_DOWN: Format = Format::Fixed { signed: true, bits: 4, fraction: 9 };
    check(|stage| stage.element = ElementType::Real(UPSIDE_DOWN), "unsupported format");
    let terms = vec![(isize::MIN, Atom::Div(Index::default(), 0))];
    let by_zero = reading(1, |_| Index { constant: isize::MIN, terms: terms.clone() });
    assert!(failure(&by_zero, &[scalars(0..10)]).contains("divided by 0"));
    let empty = Program { stages: vec![], ..by_zero };
    assert_eq!(failure(&empty, &[scalars(0..10)]), "it has no stages");
}
