//! `verify` passes what is right, and names what is wrong or missing.

use std::{env, fs, process::Command};

use psiray::{
    element::{Element, Scalar},
    prelude::*,
};
use psiray_hdl::{
    Data, Design, Simulator, tools,
    verify::{Difference, Report, Verdict, Verification},
};

fn check(design: &Design) -> Verification<'_> {
    Verification::of(design).simulator(Simulator::Icarus)
}

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.forms.iter().map(|(_, verdict)| verdict.clone()).collect()
}

fn offset() -> Design {
    let x = array![[0, 0, 0], [0, 5, 6]];
    Design::new("offset").input("x", &x).output("y", &x + x.along(n!(1)).rev() * &x)
}

#[test]
#[ignore = "needs gcc, Python, Octave and Icarus Verilog"]
fn a_corrupted_form_fails_and_no_other() {
    let (design, directory) = (offset(), tools::scratch().unwrap());
    let circuit = design.build().unwrap();
    circuit.write(&directory).unwrap();
    let report = check(&design).files_in(&directory).run().unwrap();
    let table = "\
CPU                  the reference, by eval()
C                    agrees bit for bit
Python               agrees bit for bit
MATLAB               agrees bit for bit
behavioural Verilog  agrees bit for bit
RTL                  agrees bit for bit";
    assert_eq!(report.to_string(), table);
    assert!(report.passed());

    // The same design with `-` for `+`.
    let (x, other) = (array![[0, 0, 0], [0, 0, 0]], tools::scratch().unwrap());
    let wrong = Design::new("offset").input("x", &x).output("y", &x - x.along(n!(1)).rev() * &x);
    wrong.build().unwrap().write(&other).unwrap();
    let (found, expected): (Scalar, Scalar) = ((-20).to_scalar(), 30.to_scalar());
    let difference = Difference { array: "y".into(), index: vec![1, 1], found, expected };
    let files =
        ["offset_model.c", "offset_model.py", "offset_model.m", "offset_model.v", "offset.v"];
    for (position, file) in files.into_iter().enumerate() {
        circuit.write(&directory).unwrap();
        fs::copy(other.path().join(file), directory.path().join(file)).unwrap();
        let (report, mut expected) =
            (check(&design).files_in(&directory).run().unwrap(), vec![Verdict::Exact; 5]);
        expected[position] = Verdict::Differs(difference.clone());
        assert_eq!(verdicts(&report), expected);
        assert!(!report.passed() && report.to_string().contains("DIFFERS: y[1, 1] is -20, not 30"));
    }

    let report = check(&design).files_in(other.path().join("empty")).run().unwrap();
    assert!(
        verdicts(&report).iter().all(|verdict| matches!(verdict, Verdict::Failed(_))),
        "{report}"
    );
}

#[test]
fn missing_tools_are_not_agreement() {
    const NAME: &str = "verify::missing_tools_are_not_agreement";
    if env::var_os("PATH").is_some_and(|path| path == "/nowhere") {
        let report = offset().verify().unwrap();
        let tools = ["gcc", "python3", "octave", "verilator", "verilator"];
        assert_eq!(verdicts(&report), tools.map(|tool| Verdict::Missing(tool.into())));
        assert!(!report.passed());
    } else {
        let mut again = Command::new(env::current_exe().unwrap());
        again.args(["--exact", NAME]).env("PATH", "/nowhere").env_remove("PSIRAY_PYTHON");
        assert!(tools::run(&mut again).unwrap().contains("1 passed"));
    }
}

#[test]
#[ignore = "needs gcc, Python, Octave and Icarus Verilog"]
fn float_sums_agree_within_their_bound_and_no_further() {
    let x = Array::from_fn([3, 100], |[i, j]| ((i * 100 + j) as f32).sin());
    let tree = (&x * &x).along(n!(1)).sum().sqrt() * 3.0;
    let design = Design::new("norms").input("x", &x).output("y", tree);
    let scaled = |by: f32| Ok(vec![Data::of(&(&tree.eval() * by).eval())]);
    let report =
        check(&design).also("near", scaled(1.000_001)).also("far", scaled(1.000_05)).run().unwrap();
    let [forms @ .., far] = &verdicts(&report)[..] else { panic!("no rows") };
    assert!(forms.iter().all(|verdict| *verdict == Verdict::WithinBound), "{report}");
    assert!(matches!(far, Verdict::Differs(Difference { index, .. }) if index == &[0]), "{report}");
}

#[test]
#[ignore = "needs gcc, Python, Octave and Icarus Verilog"]
fn flushing_and_wrapping_are_told_from_faults() {
    let (x, n) = (array![1e-20f32, 1.0], array![i32::MAX, 2]);
    let design = Design::new("edges")
        .input("x", &x)
        .input("n", &n)
        .output("y", &x * &x)
        .output("m", &n * &n);
    let nudged = Ok(vec![Data::of(&array![1e-40f32, 1f32.next_up()]), Data::of(&array![1, 4])]);
    let report = check(&design.flush_to_zero()).also("nudged", nudged).run().unwrap();
    assert_eq!(verdicts(&report)[..5], [const { Verdict::Flushed }; 5], "{report}");
    assert!(
        report.to_string().ends_with("DIFFERS: y[1] is 1.0000001192092896, not 1.0"),
        "{report}"
    );
}

#[test]
fn samples_that_the_cpu_cannot_divide_make_a_design_but_no_reference() {
    let x = array![1, 0];
    let design = Design::new("ratio").input("x", &x).output("y", &x / &x);
    assert!(design.model().is_ok());
    let error = design.verify().unwrap_err().to_string();
    assert!(error.starts_with("the CPU has no `y` for the samples: "), "{error}");
}

#[test]
#[ignore = "needs gcc, Python, Octave and Icarus Verilog"]
fn a_convolution_and_a_complex_product_agree_after_further_arithmetic() {
    let x = Array::from_fn([40], |[i]| (i as f32 * 0.7).sin());
    let z = Array::from_fn([2, 20], |[i, j]| Complex::new(x[[i + j]], x[[39 - j]]));
    let design = Design::new("mixed").input("x", &x).input("z", &z);
    let design = design.output("y", x.convolve(x.take(9), Mode::Same) / (&x + 2.0));
    let report = check(&design.output("power", z.inner(z.h()).norm_sqr())).run().unwrap();
    assert!(report.passed(), "{report}");
}
