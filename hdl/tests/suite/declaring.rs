//! What a design makes of its declarations, and rounding from one fixed-point type to another.

use std::fs;

use psiray::{
    element::{CastTo, Element, Real, RoundTo},
    fixed::{traits::Fixed, types::*},
    prelude::*,
};
use psiray_hdl::{Data, Design, Language, tools};

use crate::circuits::cycles;

#[test]
fn another_array_in_a_declared_one_s_memory_is_undeclared() {
    let mut memory = [1, 2, 3];
    let design = Design::new("stale").input("a", &View::from(&memory[..]));
    assert!(design.clone().output("y", View::from(&memory[..]).rev()).model().is_ok());

    memory[1] = 7;
    let other = View::from(&memory[..]);
    let error = design.clone().output("y", other.rev()).model().unwrap_err();
    assert!(error.to_string().contains("an undeclared array"), "{error}");

    let both = design.input("b", &other).output("y", other.rev());
    assert_eq!(both.model().unwrap().run(&both.samples()).unwrap(), [Data::of(&array![3, 7, 1])]);
}

#[test]
fn a_language_that_cannot_hold_a_design_says_so_in_place_of_an_older_file() {
    let (out, narrow, wide) = (tools::scratch().unwrap(), array![1i32, 2], array![1i128, 2]);
    let write = |design: Design| design.build().unwrap().write(&out).unwrap();
    assert!(write(Design::new("f").input("x", &narrow).output("y", narrow.rev())).is_empty());
    let refusals = write(Design::new("f").input("x", &wide).output("y", wide.rev()));
    let [(Language::Matlab, reason)] = &refusals[..] else { panic!("{refusals:?}") };
    let text = fs::read_to_string(out.path().join("f_model.m")).unwrap();
    assert!(
        text.contains(&format!("error(\"{}\")", reason.to_string().replace('`', "'"))),
        "{text}"
    );
}

struct Case {
    design: Design,
    expected: [Data; 1],
}

/// Checks the CPU, both interpreters and the optimiser.
#[track_caller]
fn rounding<T: RoundTo<U>, U: Element>(values: Vec<T>, nearest: Vec<U>) -> Case {
    let (x, expected) = (Array::from(values), [Data::of(&Array::from(nearest))]);
    let y = x.round_to::<U>();
    assert_eq!(Data::of(&y.eval()), expected[0]);
    assert_eq!(y.explain().run(&[Data::of(&x).scalars()]).unwrap(), expected[0].scalars());
    let design = Design::new("rounding").input("x", &x).output("y", y);
    assert_eq!(design.model().unwrap().run(&design.samples()).unwrap(), expected);
    assert_eq!(design.build().unwrap().expected(&design.samples()).unwrap(), expected);
    Case { design, expected }
}

/// An `f64` holds every 8-bit number, and its cast rounds and saturates in the same way.
#[track_caller]
fn every_value<T: Fixed + RoundTo<U>, U: Real>() -> Case
where
    f64: CastTo<U>,
{
    let rising = std::iter::successors(Some(T::MIN), |&value| value.checked_add(T::DELTA));
    rounding(
        rising.clone().collect(),
        rising.map(|value| value.to_num::<f64>().cast_to()).collect(),
    )
}

#[test]
fn rounding_takes_the_nearest_value_and_ties_to_even() {
    every_value::<I4F4, I6F2>();
    every_value::<I4F4, I5F3>();
    every_value::<I4F4, I4F4>();
    every_value::<I6F2, I2F6>();
    every_value::<I0F8, I8F0>();
    every_value::<I8F0, I0F8>();
    every_value::<I4F4, U5F3>();
    every_value::<U0F8, I1F7>();
    every_value::<U8F0, I0F128>();
    every_value::<I8F0, U0F128>();
    every_value::<I4F4, I64F64>();

    let half = U0F128::from_bits(1 << 127);
    rounding(vec![half, half + U0F128::DELTA, U0F128::MAX], [0, 1, 1].map(U8F0::from_bits).into());
    rounding(vec![I0F128::MIN, I0F128::MAX], vec![I8F0::ZERO; 2]);
    rounding(vec![I64F64::MIN, I64F64::MAX], vec![I1F15::MIN, I1F15::MAX]);
    rounding(vec![U128F0::MAX], vec![I128F0::MAX]);
    let z = Complex::new(I34F30::ONE - I34F30::DELTA, -I34F30::DELTA);
    rounding(vec![z], vec![Complex::new(I1F15::MAX, I1F15::ZERO)]);
}

#[test]
#[ignore = "needs Icarus"]
fn circuits_round_and_saturate() {
    for Case { design, expected } in [every_value::<I4F4, U6F2>(), every_value::<U0F8, I1F7>()] {
        cycles(&design, &expected);
    }
}
