//! Each pass, on a design that it should change.

use psiray::prelude::*;
use psiray_hdl::{
    Data, Design,
    Target::{self, Circuit, Software},
    internals::Primitive,
};

use super::{Lowered, checked, count, jobs};

fn vector<T: psiray::element::Element + From<i8>>(len: usize) -> Array<T, shape![_]> {
    Array::from_fn([len], |[i]| T::from(i as i8 * 3 - 7))
}

/// Checks that `pass` fires, and that the optimised model ends in these lines.
#[track_caller]
fn becomes(design: &Design, target: Target, pass: &str, lines: &str) {
    let (model, passes) = checked(design, target, &jobs(design, 0));
    assert!(passes.iter().any(|name| name == pass), "`{pass}` is not in {passes:?}\n{model}");
    assert!(model.to_string().ends_with(&format!("{lines}\n")), "it became\n{model}");
}

fn with_x_and_y(x: &impl psiray::array::Viewable, y: &impl psiray::array::Viewable) -> Design {
    Design::new("test").input("x", x).input("y", y)
}

#[test]
fn outputs_share_a_product_however_it_is_written() {
    let (x, y) = (vector::<f32>(6), vector::<f32>(6));
    let design = with_x_and_y(&x, &y).lowered("p", &x * &y + &x).lowered("q", &y * &x + &y);
    let lines = "for i in 0..6:\n  v1 = x[i] * y[i]\n  p[i] = v1 + x[i]\n  q[i] = v1 + y[i]";
    becomes(&design, Software, "normalise", lines);
    becomes(&design, Software, "fuse stages", lines);
}

#[test]
fn unrelated_outputs_keep_their_own_loops() {
    let (x, y) = (vector::<f32>(6), vector::<f32>(6));
    let design = with_x_and_y(&x, &y).lowered("p", &x * &x + &x).lowered("q", &y * &y + &y);
    assert_eq!(checked(&design, Circuit, &jobs(&design, 0)).0.stages.len(), 2);
}

#[test]
fn a_scan_is_taken_once_and_never_fused() {
    let (x, y) = (vector::<i32>(6), vector::<i32>(6));
    let design = with_x_and_y(&x, &y).lowered("p", x.cumsum() + &y).lowered("q", x.cumsum());
    let lines = "for i in 0..6:\n  q[i] = (0 if i < 1 else q[i - 1]) + x[i]\n\
                 for i in 0..6:\n  p[i] = q[i] + y[i]";
    becomes(&design, Software, "merge equal stages", lines);
    becomes(&design, Software, "propagate copies", lines);
}

#[test]
fn sums_over_one_loop_become_one() {
    let (x, y) = (vector::<f32>(6), vector::<f32>(6));
    let design = with_x_and_y(&x, &y).lowered("p", x.inner(&y)).lowered("q", x.inner(&x));
    let lines = "s1: f32 = 0.0\ns2: f32 = 0.0\nfor i in 0..6:\n  s1 += x[i] * y[i]\n  \
                 s2 += x[i] * x[i]\np[] = s1\nq[] = s2";
    becomes(&design, Software, "merge sums", lines);
}

#[test]
fn known_elements_are_folded_but_floats_keep_their_zeros() {
    let (x, k) = (vector::<f32>(6), Array::from(vec![0.0f32, 1.0]));
    let design = Design::new("test").input("x", &x).constant("k", &k);
    let design = design.lowered("p", &x * k.psi([1]) + k.psi([0]));
    let lines = "input x: f32[6]\noutput p: f32[6]\nfor i in 0..6:\n  p[i] = x[i] + 0.0";
    becomes(&design, Software, "fold constants", lines);
    let flushing = design.flush_to_zero();
    becomes(&flushing, Software, "fold constants", "p[i] = (x[i] * 1.0) + 0.0");
}

#[test]
fn arithmetic_on_constants_becomes_a_table() {
    let (x, k) = (vector::<f32>(6), vector::<f32>(6));
    let design = Design::new("test").input("x", &x).constant("k", &k).lowered("p", &k * &k + &x);
    becomes(
        &design,
        Software,
        "tabulate constants",
        "]\nfor i in 0..6:\n  p[i] = p_part3[i] + x[i]",
    );
}

#[test]
fn a_copy_is_not_stored() {
    let x = vector::<i32>(6);
    let design = Design::new("test").input("x", &x).lowered("p", x.rev().sort());
    let (model, passes) = checked(&design, Software, &jobs(&design, 0));
    assert!(passes.ends_with(&["propagate copies".into(), "remove dead code".into()]));
    assert_eq!((design.model().unwrap().stages.len(), model.stages.len()), (3, 2), "{model}");
}

#[test]
fn false_branches_are_pruned() {
    let x = Array::from(vec![1u8, 200]);
    let design = Design::new("test").input("x", &x).lowered("p", x.cast::<i32>().clamp(0, 255));
    becomes(&design, Software, "prune branches", "p[i] = i32(x[i])");
}

#[test]
fn a_root_leaves_the_loop_that_repeats_it() {
    let (x, y) = (Array::<f32, _>::from_fn([5, 3], |[i, j]| (i + j) as f32), vector::<f32>(3));
    let design = with_x_and_y(&x, &y).lowered("p", &x * y.broadcast([5, 3]).sqrt());
    let lines = "for i in 0..3:\n  p_part3[i] = sqrt(y[i])\n\
                 for i in 0..5:\n  for j in 0..3:\n    p[i, j] = x[i, j] * p_part3[j]";
    becomes(&design, Software, "hoist invariants", lines);
}

#[test]
fn a_factor_leaves_an_integer_sum() {
    let (x, y) = (vector::<i32>(6), vector::<i32>(1));
    let design = with_x_and_y(&x, &y).lowered("p", (&x * y.psi([0])).along(n!(0)).sum());
    becomes(&design, Software, "factor sums", "  s1 += x[i]\np[] = s1 * y[0]");
}

#[test]
fn two_arms_share_a_multiplier() {
    let (x, y) = (vector::<f32>(6), vector::<f32>(6));
    let design = with_x_and_y(&x, &y).lowered("p", x.less(&y).select(&x * &x, &y * &x));
    becomes(&design, Circuit, "share operators", "p[i] = x[i] * (x[i] if (x[i] < y[i]) else y[i])");
    let design = with_x_and_y(&x, &y).lowered("p", (&x * &x).cat(&y * &y));
    let lines = "  v1 = x[i] if i < 6 else y[i - 6]\n  p[i] = v1 * v1";
    becomes(&design, Circuit, "share operators", lines);
}

#[test]
fn a_total_has_the_bits_that_it_can_reach_or_that_are_used() {
    let (x, y) = (vector::<i16>(16), vector::<i16>(16));
    let design = with_x_and_y(&x, &y).lowered("p", x.inner(&y));
    let lines = "s1: i36 = 0\nfor i in 0..16:\n  s1 += i32(x[i] * y[i])\np[] = i64(s1)";
    becomes(&design, Circuit, "narrow to ranges", lines);
    let least = Data::of(&Array::from(vec![i16::MIN; 16]));
    checked(&design, Circuit, &[vec![least.clone(), least]]);

    let design = with_x_and_y(&x, &y).lowered("p", (x.inner(&y) >> 4).cast::<i8>());
    let lines = "s1: i12 = 0\nfor i in 0..16:\n  s1 += i12(x[i] * y[i])\np[] = i8(s1 >> 4)";
    becomes(&design, Circuit, "narrow to used bits", lines);
}

#[test]
fn a_running_sum_is_stored_narrow_and_keeps_its_shape() {
    let x = vector::<i16>(16);
    let design = Design::new("test").input("x", &x).lowered("p", x.cumsum().rev());
    let lines = "temporary p_t0: i20[16]\noutput p: i64[16]\n\
                 for i in 0..16:\n  p_t0[i] = (0 if i < 1 else p_t0[i - 1]) + x[i]\n\
                 for i in 0..16:\n  p[i] = i64(p_t0[15 - i])";
    becomes(&design, Circuit, "narrow arrays", lines);
}

#[test]
fn a_running_total_passes_through_one_adder() {
    let x = vector::<i32>(16);
    let design = Design::new("test").input("x", &x).lowered("p", (&x * 5).cumsum());
    let line = "p[i] = (0 if i < 1 else p[i - 1]) + (x[i] + (x[i] << 2))";
    becomes(&design, Circuit, "reduce products", line);
}

#[test]
fn a_run_time_length_survives() {
    let design = Design::new("test").length("n", 4..=40, |design, n| {
        let (x, y) = (vector::<i16>(n), vector::<i16>(n));
        let design = design.input("x", &x).input("y", &y);
        design.lowered("p", x.inner(&y)).lowered("q", x.inner(&x)).lowered("r", x.cumsum().rev())
    });
    let job = |n| vec![Data::of(&Array::from(vec![i16::MIN; n])); 2];
    let (model, _) = checked(&design, Circuit, &[job(4), job(17), job(40)]);
    assert_eq!((model.stages.len(), count(&model, Primitive::Mul)), (3, 2), "{model}");
    assert!(model.to_string().contains("s2: i37 = 0\nfor i in 0..n:\n"), "{model}");
}

#[test]
fn many_sums_over_one_loop_become_one() {
    let x = vector::<i32>(40);
    let lag =
        |design: Design, k| design.lowered(&format!("r{k}"), x.take(8).inner(x.drop(k).take(8)));
    let design = (0..32).fold(Design::new("test").input("x", &x), lag);
    let (model, _) = checked(&design, Software, &jobs(&design, 0));
    assert_eq!(model.to_string().matches("for ").count(), 1, "{model}");
}
