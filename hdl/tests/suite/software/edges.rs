//! Names, run-time lengths, bad input, and what a language or a processor lacks.

use std::process::Command;

use psiray::prelude::*;
use psiray_hdl::{Data, Design, Language, Simulator, tools};

use super::{Job, assert_agree, job, primitives, random_trees, run, run_edited};

fn text(language: Language, design: &Design) -> String {
    language.emit(&design.model().unwrap()).unwrap().pop().unwrap().1
}

/// Words that mean something in one of the languages, or that the printer has a use for.
fn keywords() -> Job {
    let words = "int end lambda wire np range zeros size status run i j total v1 min clamp signed \
                 require INT32_MAX int32_t int32 FLT_MIN linux real float None endif main */ 9 for_model";
    let arrays: Vec<_> =
        words.split(' ').zip(1..).map(|(word, at)| (word, array![at, -at, 3])).collect();
    let mut design = Design::new("for");
    for pair in arrays.chunks(2).filter(|pair| pair.len() == 2) {
        let [(first, a), (second, b)] = [&pair[0], &pair[1]];
        design = design
            .input(first, a)
            .constant(second, b)
            .output(&format!("{first} "), a.outer(b).inner(a));
    }
    job(&design.output("while", &arrays[0].1))
}

fn lengths() -> Vec<Job> {
    let design = Design::new("lengths").length("int", 3..=5000, |design, n| {
        let (x, h) = (Array::from_fn([n], |[i]| (i as f32).sin()), array![0.25f32, 0.5, 0.25]);
        let design = design.input("x", &x).constant("h", &h).output("dot", x.inner(&x));
        design.output("smooth", x.convolve(&h, Mode::Full)).output("back", x.rev().drop(1))
    });
    let model = design.build().unwrap().model;
    let inputs = |n| vec![Data::of(&Array::from_fn([n], |[i]| (i as f32).cos()))];
    [3, 64, 301].map(|n| Job { model: model.clone(), inputs: inputs(n) }).into()
}

/// Products whose rows are long enough to be summed whole, and a window that meets its padding.
fn rows_and_windows() -> Design {
    let a = Array::from_fn([2, 3], |[i, j]| (i as f32 - j as f32).exp());
    let b = Array::from_fn([3, 64], |[i, j]| ((i * j) as f32).sin());
    let design = Design::new("rows").input("a", &a).input("b", &b).output("c", a.inner(&b));
    let whole = (&a * 9.0).cast::<i16>().inner((&b * 3e4).cast::<i16>());
    design.output("whole", whole).output("blurred", b.convolve(&a, Mode::Same))
}

#[test]
fn c_sums_long_rows_whole_and_tests_for_padding_only_near_it() {
    let c = text(Language::C, &rows_and_windows());
    assert!(c.contains("c[64 * i + k] = c[64 * i + k] + a[3 * i + j] * b[64 * j + k];"), "{c}");
    assert!(c.contains("for (int j = 1; j < 63; j++) {") && c.contains("if (i > 0) {"), "{c}");
}

#[test]
#[ignore = "needs gcc, Python, Octave and Icarus Verilog"]
fn keywords_lengths_rows_and_windows_work_in_every_language() {
    let mut jobs = lengths();
    jobs.extend([keywords(), job(&rows_and_windows())]);
    Language::ALL.into_iter().for_each(|language| assert_agree(&jobs, run(language, &jobs)));
}

#[test]
#[ignore = "needs gcc, Python, Octave and Icarus Verilog"]
fn a_bad_index_or_length_is_reported_in_every_language() {
    let (x, at) = (array![1.5f32, 2.5], array![1usize, 0]);
    let mut gather =
        job(&Design::new("lookup").input("x", &x).input("at", &at).output("y", x.gather(&at)));
    gather.inputs[1] = Data::of(&array![1, 1usize << 32]);
    let (gather, length) = ([gather], [lengths().remove(2)]);
    for language in Language::ALL {
        let shorter =
            run_edited(language, Simulator::Icarus, &length, |text| text.replace("5000", "300"));
        let causes = match language {
            Language::C | Language::Verilog => ["lookup_model failed", "lengths_model failed"],
            _ => [
                "index 4294967296 is outside an axis of extent 2",
                "is 301, but must be from 3 to 300",
            ],
        };
        for (outcome, cause) in [run(language, &gather), shorter].into_iter().zip(causes) {
            let error = outcome.unwrap_err().to_string();
            assert!(error.contains(cause), "{language}: {error}");
        }
    }
}

#[test]
#[ignore = "needs gcc"]
fn the_square_root_needs_no_library() {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut bits = |i: usize| if i < 3 { i as u64 } else { rng.u64(..) >> [0, 1, 11, 20][i % 4] };
    let words: Vec<_> = (0..20_000).map(&mut bits).collect();
    let x = Array::from_fn([words.len()], |[i]| f64::from_bits(words[i]));
    let y = Array::from_fn([words.len()], |[i]| f32::from_bits((words[i] >> 32) as u32));
    let roots = Design::new("roots")
        .input("x", &x)
        .input("y", &y)
        .output("a", x.sqrt())
        .output("b", y.sqrt());
    let jobs = [job(&roots), primitives::random(0, 150, 64)];
    assert_agree(
        &jobs,
        run_edited(Language::C, Simulator::Icarus, &jobs, |text| {
            text.replace("__STDC_HOSTED__", "0")
        }),
    );
}

#[test]
#[ignore = "needs riscv64-unknown-elf-gcc"]
fn the_c_links_for_a_32_bit_microcontroller_without_a_library() {
    let build = |design: &Design| {
        let directory = tools::scratch()?;
        tools::write_files(directory.path(), &Language::C.emit(&design.model()?)?)?;
        let line = "-march=rv32im -mabi=ilp32 -std=c99 -pedantic -O2 -Wall -Wextra -Werror \
                    -ffreestanding -nostdlib -e small_model small_model.c -lgcc";
        tools::run(
            Command::new("riscv64-unknown-elf-gcc").args(line.split(' ')).current_dir(&directory),
        )
    };
    let (x, n) = (Array::from_fn([30], |[i]| i as f32), Array::from_fn([30], |[i]| i as i16 + 1));
    let design = Design::new("small").input("x", &x).input("n", &n).output("root", x.sqrt().sort());
    let design = design.output("dot", n.inner(&n)).output("ratio", &n / n.rev());
    build(&design).unwrap_or_else(|error| panic!("{error}"));
    let error = build(&design.output("wide", n.cast::<i128>())).unwrap_err().to_string();
    assert!(error.contains("this design has integers of over 64 bits"), "{error}");
}

#[test]
#[ignore = "needs Verilator"]
fn behavioural_verilog_runs_in_verilator() {
    let mut jobs = random_trees(Language::Verilog, 6);
    jobs.extend([keywords(), lengths().remove(2), primitives::random(1, 40, 32)]);
    assert_agree(&jobs, run_edited(Language::Verilog, Simulator::Verilator, &jobs, |text| text));
}

#[test]
#[ignore = "needs Python with ruff and mypy"]
fn the_python_passes_ruff_and_mypy() {
    let (directory, mut jobs) = (tools::scratch().unwrap(), random_trees(Language::Python, 20));
    jobs.extend([keywords(), lengths().remove(0)]);
    for job in jobs {
        tools::write_files(directory.path(), &Language::Python.emit(&job.model).unwrap()).unwrap();
    }
    for line in ["-m ruff check --isolated --select E4,E7,E9,F .", "-m mypy --strict ."] {
        tools::run(tools::python().args(line.split(' ')).current_dir(&directory))
            .unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_product_reads_as_the_plain_loops() {
    let (a, b) = (Array::<f32, _>::zeros([2, 3]), Array::<f32, _>::zeros([3, 4]));
    let design = Design::new("product").input("a", &a).input("b", &b).output("c", a.inner(&b));
    let c = "
int product_model(const float *restrict a, const float *restrict b, float *restrict c)
{
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 4; j++) {
            float total = 0.0f;
            for (int k = 0; k < 3; k++) {
                total += a[3 * i + k] * b[4 * k + j];
            }
            c[4 * i + j] = total;
        }
    }
    return 0;
}
";
    assert!(text(Language::C, &design).ends_with(c), "{}", text(Language::C, &design));
    assert!(!text(Language::C, &design).contains("static"));
    assert!(text(Language::Python, &design).contains("total += a[i, k] * b[k, j]\n"));
    let matlab = text(Language::Matlab, &design);
    assert!(
        matlab.contains("for i = 1:4\n        for j = 1:2\n")
            && matlab.contains("a(j, k) * b(k, i)"),
        "{matlab}"
    );
}

#[test]
fn a_value_leaves_the_loops_that_it_does_not_depend_on() {
    let x = array![1.0f32, 2.0];
    let design = Design::new("table").input("x", &x).output("y", (&x * 3.0).outer(&x));
    let c = text(Language::C, &design);
    assert!(c.contains("const float v1 = x[i] * 3.0f;\n        for (int j"), "{c}");
}

#[test]
fn matlab_refuses_an_array_of_128_bits_by_name() {
    let x = array![1i16];
    let model = Design::new("wide").input("x", &x).output("y", x.cast::<i128>()).model().unwrap();
    assert_eq!(
        Language::Matlab.emit(&model).unwrap_err().to_string(),
        "cannot build `y` in MATLAB, which has no class for i128: `cast` it to a type of at most 64 bits"
    );
}
