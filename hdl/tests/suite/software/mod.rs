//! C, Python, MATLAB and behavioural Verilog give the bits of `Model::run`.

mod edges;
mod primitives;

use psiray_hdl::{
    Data, Design, Error, Language, Model, Simulator, Target, optimise_for, tools, verify::Runner,
};

use crate::trees;

pub struct Job {
    model: Model,
    inputs: Vec<Data>,
}

fn job(design: &Design) -> Job {
    Job { model: design.model().unwrap(), inputs: design.samples() }
}

/// Runs the jobs in one process, after `edit` has changed each file's text.
fn run_edited(
    language: Language,
    simulator: Simulator,
    jobs: &[Job],
    edit: fn(String) -> String,
) -> psiray_hdl::Result<Vec<Vec<Data>>> {
    let scratch = tools::scratch()?;
    for job in jobs {
        let files = language.emit(&job.model)?.into_iter().map(|(name, text)| (name, edit(text)));
        tools::write_files(scratch.path(), &files.collect::<Vec<_>>())?;
    }
    let calls: Vec<_> = jobs.iter().map(|job| (&job.model.signature, &job.inputs[..])).collect();
    Runner { directory: scratch.path(), simulator }.run(language, &calls)
}

fn run(language: Language, jobs: &[Job]) -> psiray_hdl::Result<Vec<Vec<Data>>> {
    run_edited(language, Simulator::Icarus, jobs, |text| text)
}

#[track_caller]
fn assert_agree(jobs: &[Job], outputs: psiray_hdl::Result<Vec<Vec<Data>>>) {
    let outputs = outputs.unwrap_or_else(|error| panic!("{error}"));
    let mut failures = Vec::new();
    for (Job { model, inputs }, found) in jobs.iter().zip(outputs) {
        let (expected, signature) = (model.run(inputs).unwrap(), &model.signature);
        for ((found, expected), output) in found.iter().zip(expected).zip(&signature.outputs) {
            failures.extend(found.first_difference(&expected).map(|at| {
                let (found, expected) = (found.scalars()[at], expected.scalars()[at]);
                format!("{}: {}[{at}] is {found:?}, not {expected:?}", signature.name, output.name)
            }));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Random trees as written and optimised, less those that the language refuses.
fn random_trees(language: Language, count: u64) -> Vec<Job> {
    let mut jobs = Vec::new();
    for seed in 0..count {
        let design = trees::random(seed).design;
        let [written, mut optimised] = [(); 2].map(|()| design.model().unwrap());
        let target = [Target::Circuit, Target::Software][seed as usize % 2];
        optimise_for(&mut optimised, target, |_, _| {});
        for (form, mut model) in [("written", written), ("optimised", optimised)] {
            model.signature.name = format!("{form}{seed}");
            match language.emit(&model) {
                Err(Error::Unsupported { .. }) if language == Language::Matlab => {}
                _ => jobs.push(Job { model, inputs: design.samples() }),
            }
        }
    }
    assert!(jobs.len() as u64 > count);
    jobs
}

fn check(language: Language, trees: u64, expressions: usize, rows: usize) {
    let mut jobs = random_trees(language, trees);
    jobs.extend((0..4).map(|seed| primitives::random(seed, expressions / 4, rows)));
    assert_agree(&jobs, run(language, &jobs));
}

#[test]
#[ignore = "needs gcc"]
fn c_agrees() {
    check(Language::C, 50, 1200, 64);
}

#[test]
#[ignore = "needs Python with NumPy"]
fn python_agrees() {
    check(Language::Python, 100, 1200, 48);
}

#[test]
#[ignore = "needs Octave"]
fn matlab_agrees() {
    check(Language::Matlab, 40, 240, 8);
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn verilog_agrees() {
    check(Language::Verilog, 60, 600, 24);
}
