//! Strength reduction, against Rust's own operators.

use psiray::prelude::*;
use psiray_hdl::{
    Design, Stream, Target,
    internals::{
        Node,
        Primitive::{self, Add, Div, Mul, Rem, Sub},
    },
    optimise_for, synthesise,
};

use super::{Lowered, checked, count, jobs};

/// Checks `x / k`, `x % k` and `x * k`, and that no divider is left and at most so many multipliers.
macro_rules! check_constants {
    ($t:ty, $values:expr, $constants:expr, $multipliers:expr) => {
        let values: Vec<$t> = $values.collect();
        let x = Array::from(values.clone());
        for k in $constants.filter(|&k: &$t| k != 0) {
            let design = Design::new("test").input("x", &x).lowered("q", &x / k);
            let design = design.lowered("r", &x % k).lowered("p", &x * k);
            let mut model = design.model().unwrap();
            optimise_for(&mut model, Target::Circuit, |_, _| {});
            let outputs = model.run(&design.samples()).unwrap();
            let operators = [<$t>::wrapping_div, <$t>::wrapping_rem, <$t>::wrapping_mul];
            for (output, operator) in outputs.iter().zip(operators) {
                let expected: Vec<_> = values.iter().map(|&x| operator(x, k)).collect();
                assert_eq!(output.to_vec::<$t>().unwrap(), expected, "{k}\n{model}");
            }
            assert_eq!(count(&model, Div) + count(&model, Rem), 0, "{k}\n{model}");
            assert!(count(&model, Mul) <= $multipliers, "{k}\n{model}");
        }
    };
}

#[test]
fn every_byte_by_every_constant() {
    check_constants!(i8, i8::MIN..=i8::MAX, i8::MIN..=i8::MAX, 0);
}

#[test]
fn wide_integers_by_awkward_constants() {
    let near = |k: u64| [k.wrapping_sub(1), k, k.wrapping_add(1)];
    let constants = [3, 7, 10, 641, 1 << 15, 1_000_003, (1 << 31) - 1, 0x9e37_79b9];
    let multiples =
        constants.iter().flat_map(|&k| [k, u64::from(u32::MAX) / k * k, i64::MAX as u64 / k * k]);
    let values: Vec<_> = multiples.chain([0, 1 << 63]).flat_map(near).collect();
    check_constants!(u32, values.iter().map(|&x| x as u32), constants.iter().map(|&k| k as u32), 3);
    let signed = |x: &u64| [*x as i64, (*x as i64).wrapping_neg()];
    check_constants!(i64, values.iter().flat_map(signed), constants.iter().flat_map(signed), 3);
}

#[test]
fn only_an_exact_reciprocal_replaces_a_float_division() {
    let x = Array::from(vec![1.0f32, 3.0, f32::MIN_POSITIVE * 1.75, f32::MAX]);
    for (k, dividers) in [(4.0, 0), (-0.125, 0), (3.0, 1), (2f32.powi(127), 1), (0.0, 1)] {
        let design = Design::new("test").input("x", &x).lowered("q", &x / k);
        for design in [design.clone(), design.flush_to_zero()] {
            let (model, _) = checked(&design, Target::Circuit, &jobs(&design, 0));
            assert_eq!(count(&model, Div), dividers, "{k}");
        }
    }
}

fn filter(taps: &[i16]) -> Design {
    let (x, h) = (Array::from_fn([64], |[i]| (i * i * 977) as i16), Array::from(taps.to_vec()));
    let design = Design::new("filter").input("x", &x).constant("h", &h);
    design.lowered("y", x.convolve(&h, Mode::Valid)).interface(Stream::bits(16))
}

/// How many operators of these kinds the lanes of a design have.
fn in_lanes(design: &Design, primitives: &[Primitive]) -> usize {
    let plan = design.build().unwrap().plan;
    let (graph, roots) = (&plan.model.graph, plan.nests[0].roots());
    let is_one = |id: &_| matches!(&graph[*id], Node::Apply(it, _) if primitives.contains(it));
    graph.reachable(&roots).into_iter().filter(is_one).count()
}

#[test]
fn a_constant_filter_adds_symmetric_taps_first_and_shares_subterms() {
    let design = filter(&[5, 45, 64, 45, 5]);
    assert_eq!(in_lanes(&design.clone().unoptimised(), &[Mul]), 5);
    // Digit by digit it takes 12 adders, and 8 once equal taps are added first.
    assert_eq!([&[Mul][..], &[Add, Sub]].map(|kinds| in_lanes(&design, kinds)), [0, 7]);
}

#[test]
#[ignore = "needs Yosys"]
fn a_product_of_inputs_stays_in_one_dsp_block_and_a_constant_filter_shrinks() {
    let area = |design: Design, options| {
        synthesise(&design.build().unwrap().top.module, options).unwrap().0
    };
    let [x, y] = [1, 2].map(|k| Array::from_fn([64], |[i]| (k * i) as i16));
    let dot = Design::new("dot").input("x", &x).input("y", &y).lowered("p", x.inner(&y));
    let dot = dot.interface(Stream::bits(16));
    let (with, without) = (area(dot.clone(), ""), area(dot.unoptimised(), ""));
    assert!(with.dsps == 1 && with.luts <= without.luts, "{with}; without, {without}");

    let design = filter(&[-212, 1377, 6021, 9431, 6021, 1377, -212]);
    let (with, without) = (area(design.clone(), "-nodsp"), area(design.unoptimised(), "-nodsp"));
    assert!(10 * with.luts <= 7 * without.luts, "{with}; without, {without}");
}
