//! Normal forms print as they should, compute what their expressions do, and decide equality.

use psiray::{element::Scalar, form::program::Program, prelude::*};
use psiray_hdl::{
    Data,
    derivation::{Derivation, Equality, Layout},
    internals::{Type, parts_of},
    tools,
};

use crate::trees;

type Matrix = Array<i32, shape![_, _]>;

fn matrices() -> [Matrix; 2] {
    [1, 7].map(|start| Array::from_fn([2, 2], |[i, j]| start + (2 * i + j * j * 3) as i32))
}

fn named(program: Program, [a, b]: &[Matrix; 2]) -> Derivation {
    Derivation::of(program.name("a", a).name("b", b).name_result("c"))
}

#[test]
fn an_element_wise_chain_ends_in_one_loop() {
    let both @ [a, b] = &matrices();
    let expected = "\
Shape
    [2, 2]

Denotational normal form
    a: i32[2, 2]
    b: i32[2, 2]
    c: i32[2, 2], result
    for i in 0..2:
        for j in 0..2:
            c[i, j] = a[i, j] * b[i, j] * b[i, j]

Operational normal form, row-major
    i in 0..4
        writes c[i]: start 0, strides [1]
        reads  a[i]: start 0, strides [1]
        reads  b[i]: start 0, strides [1]

Generic program
    for i in 0..4:
        c[i] = a[i] * b[i] * b[i]";
    assert_eq!(named((a * b * b).explain(), both).to_string(), expected);
}

#[test]
fn inner_accumulates_whole_rows_or_columns() {
    let both @ [a, b] = &matrices();
    let derivation = named(a.inner(b).explain(), both);
    let rows = derivation.onf();
    assert!(rows.to_string().starts_with("c[i, :] += a[i, k] * b[k, :]\n"), "{rows}");
    assert!(rows.to_string().contains("reads  b[2 * k + j]: start 0, strides [0, 2, 1]"), "{rows}");
    let loops = "\
for i in 0..4:
    c[i] = 0
for i in 0..2:
    for k in 0..2:
        for j in 0..2:
            c[2 * i + j] += a[2 * i + k] * b[2 * k + j]";
    assert_eq!(rows.generic_program(), loops);
    let columns = derivation.layout(Layout::ColumnMajor).onf();
    assert!(columns.to_string().starts_with("c[:, i] += a[:, k] * b[k, i]\n"), "{columns}");
}

#[test]
fn joins_and_wraps_become_starts_and_stops() {
    let both @ [a, b] = &matrices();
    let loops = "\
for i in 0..2:
    c[i] = a[i + 2]
for i in 0..2:
    c[i + 2] = a[i]
for i in 0..4:
    c[i + 4] = b[i]";
    assert_eq!(named(a.rotate(1).cat(b).explain(), both).onf().generic_program(), loops);
    let kron = named(a.kron(b).explain(), both).onf().generic_program();
    assert!(kron.ends_with("c[8 * i + 4 * j + 2 * k + l] = a[2 * i + k] * b[2 * j + l]"), "{kron}");
}

/// Row-major elements in another layout.
fn laid_out(values: &[Scalar], dims: &[usize], layout: Layout) -> Vec<Scalar> {
    let mut placed = values.to_vec();
    for (mut position, &value) in
        values.iter().enumerate().filter(|_| layout == Layout::ColumnMajor)
    {
        let mut place = 0;
        for &extent in dims.iter().rev() {
            (place, position) = (place * extent + position % extent, position / extent);
        }
        placed[place] = value;
    }
    placed
}

#[test]
fn the_forms_of_random_trees_compute_the_trees() {
    let (mut checked, mut rng) = (0, fastrand::Rng::with_seed(1));
    for case in (0..200).map(trees::random) {
        for derivation in case.design.derivations() {
            let (program, mut inputs) = (derivation.program().clone(), Vec::new());
            for input in &program.inputs {
                let (parts, count) = (parts_of(input.element), input.dims.iter().product());
                let word = |&kind: &Type| {
                    if kind.is_float() {
                        kind.round(rng.f64() - 0.3)
                    } else {
                        kind.wrap(rng.i128(1..100))
                    }
                };
                let words: Vec<_> = parts.repeat(count).iter().map(word).collect();
                inputs.push(Data::from_words(input.element, &input.dims, words).scalars());
            }
            let Ok(expected) = program.run(&inputs) else { continue };
            let same = |found: Vec<Scalar>, expected: &[Scalar]| {
                assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{derivation}");
            };
            same(derivation.dnf().run(&inputs).unwrap(), &expected);
            for layout in [Layout::RowMajor, Layout::ColumnMajor] {
                let arrays = inputs.iter().zip(&program.inputs);
                let arrays: Vec<_> =
                    arrays.map(|(values, input)| laid_out(values, &input.dims, layout)).collect();
                let found = derivation.clone().layout(layout).onf().run(&arrays).unwrap();
                same(found, &laid_out(&expected, &derivation.shape(), layout));
            }
            assert_eq!(
                derivation.compare(&Derivation::of(derivation.dnf())),
                Equality::Equal,
                "{derivation}"
            );
            checked += 1;
        }
    }
    assert!(checked > 200, "only {checked}");
}

#[test]
#[ignore = "needs Python"]
fn the_printed_generic_program_runs() {
    let both @ [a, b] = &matrices();
    let tree = (a.inner(b).outer(a * b).reshape([4, 4]) + a.kron(b)).rotate(1);
    let derivation = named(tree.explain(), both);
    let mut script = format!(
        "a, b, c = {:?}, {:?}, [None] * 16\nt0, t1 = {{}}, {{}}\n",
        a.as_slice(),
        b.as_slice()
    );
    for line in derivation.onf().generic_program().lines() {
        script += &line.split_once("0..").map_or(line.into(), |(head, stop)| {
            format!("{head}range({}):", stop.trim_end_matches(':'))
        });
        script.push('\n');
    }
    let printed = tools::run(tools::python().args(["-c", &(script + "print(c)")])).unwrap();
    assert_eq!(printed.trim(), format!("{:?}", tree.to_vec()));
}

#[test]
fn equality_is_claimed_only_by_form_and_denied_only_by_example() {
    let both @ [a, b] = &matrices();
    let compare = |first, second| named(first, both).compare(&named(second, both));
    assert_eq!(compare((a + b).t().explain(), (a.t() + b.t()).explain()), Equality::Equal);
    assert_eq!(compare(a.cat(b).drop(2).explain(), b.explain()), Equality::Equal);
    assert_eq!(compare((a + b).explain(), (b + a).explain()), Equality::Unknown);
    assert_eq!(compare(a.cat(b).explain(), b.explain()), Equality::Incomparable);
    assert!(matches!(compare(a.explain(), b.explain()), Equality::Different { .. }));
    let [plus, minus] = [1, -1].map(|step| a.map(move |x| x + step).explain());
    assert_eq!(compare(plus, minus), Equality::Unknown);

    let Equality::Different { inputs, index, values } =
        compare(a.inner(b).explain(), b.inner(a).explain())
    else {
        panic!("matrices commute");
    };
    let [x, y] = [0, 1].map(|at| inputs[at].to_array::<i32, 2>().unwrap());
    let found = [x.inner(&y), y.inner(&x)]
        .map(|product| Data::of(&product.eval()).scalars()[2 * index[0] + index[1]]);
    assert_eq!(found, values);
    assert_ne!(values[0], values[1]);
}

#[test]
fn floats_differ_by_grouping_and_by_signed_zeros_but_not_by_the_order_of_a_sum() {
    let x = Array::from_fn([9], |[i]| i as f32);
    let compare = |first, second| Derivation::of(first).compare(&Derivation::of(second));
    let differ = |first, second| matches!(compare(first, second), Equality::Different { .. });
    assert!(differ((&x + 0.3 + 0.7).explain(), (&x + 0.7 + 0.3).explain()));
    assert!(differ((&x * 0.0).explain(), (&x * -0.0).explain()));
    assert_eq!(compare(x.inner(&x).explain(), x.rev().inner(x.rev()).explain()), Equality::Unknown);
    // These terms are not whole numbers, so each order rounds in its own way.
    let tenths = (&x * 0.1).along(n!(0)).sum().explain();
    let reversed = (x.rev() * 0.1).along(n!(0)).sum().explain();
    assert_eq!(compare(tenths.clone(), reversed), Equality::Unknown);
    assert!(differ(tenths, (&x * 0.11).along(n!(0)).sum().explain()));
}
