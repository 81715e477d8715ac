//! The usual files of a circuit, with the jobs added to its drivers and its page.

use super::{Engine, Job, settings::OPERANDS};
use crate::{
    Data, Error, Result,
    deliver::{c_prefix, circuit_files, class_name, part_type, testbench},
    interface::Top,
    model::{Parameter, parts_of},
    software::numpy_type,
    text::{filled, rows, tuple},
};

fn described(array: &Parameter) -> String {
    format!("{}: {} {:?}", array.name, array.element, array.dims)
}

/// Such as `a = x: f32 [2, 3]; c = y: f32 [3]`.
fn arrays(job: &Job) -> String {
    let operands = OPERANDS.into_iter().zip(job.operands.iter().map(|operand| &operand.0));
    let arrays = operands.chain([("c", &job.result)]);
    Vec::from_iter(arrays.map(|(memory, array)| format!("{memory} = {}", described(array))))
        .join("; ")
}

/// The values of a job's registers, on lines that start with `indent`.
fn values(job: &Job, indent: &str) -> String {
    let lines = rows(job.settings().into_iter().map(|(_, value)| value));
    format!("{indent}{},\n", lines.join(&format!("\n{indent}")))
}

fn c_jobs(Engine { top, plan }: &Engine, jobs: &[Job]) -> String {
    let (name, map) = (&c_prefix(top), plan.map());
    let constant = |job: &Job| {
        let [a, b] = [0, 1].map(|n| job.operands.get(n).map_or(0, |operand| operand.0.size()));
        format!(
            "\n/* {} */\nstatic const {name}_job {name}_job_{} = {{{{\n{}}}, {a}, {b}, {}}};\n",
            arrays(job),
            job.name,
            values(job, "    "),
            job.result.size()
        )
    };
    let offset = |window: usize| format!("{:#x}", map.windows[window].offset);
    filled(
        include_str!("jobs.h"),
        &[
            ("name", name),
            ("UPPER", &name.to_uppercase()),
            ("settings", &map.arguments.len()),
            ("operand", &part_type(plan.element)),
            ("result", &part_type(plan.result_element())),
            ("memory", &plan.memory),
            ("memory_b", &(plan.memory * (plan.operands() - 1))),
            ("results", &plan.result_memory()),
            ("a", &offset(0)),
            ("b", &offset(plan.operands() - 1)),
            ("c", &offset(plan.operands())),
            ("status", &format!("{:#x}", map.status())),
            ("jobs", &jobs.iter().map(constant).collect::<String>()),
        ],
    )
}

fn python_jobs(top: &Top, jobs: &[Job]) -> String {
    let (_imports, shared) =
        include_str!("jobs.py").split_once("\n\n\n").expect("it starts with imports");
    let entry = |job: &Job| {
        let result_type = numpy_type(parts_of(job.result.element)[0]);
        format!(
            "        # {}\n        (\"{}\", _Job((\n{}        ), {}, {}, {result_type})),\n",
            arrays(job),
            job.name,
            values(job, "            "),
            tuple(job.operands.iter().map(|operand| tuple(&operand.0.dims))),
            tuple(&job.result.dims)
        )
    };
    format!(
        "\n\n{shared}\n\nclass {class}Jobs({class}, _Jobs):\n    \"\"\"The circuit, with `run_job`.\"\"\"\n\n    \
         _jobs = (\n{}    )\n",
        jobs.iter().map(entry).collect::<String>(),
        class = class_name(top),
    )
}

fn page_jobs(top: &Top, jobs: &[Job]) -> String {
    let row = |job: &Job| {
        format!("| `{}` | `{}` | {} | {} |\n", job.name, arrays(job), job.terms(), job.cycles())
    };
    format!(
        "\n## Jobs\n\nA job writes its settings, and only as many elements as its arrays have. Moves \
         are in elements, and\nwrap around the memory. In C, pass `&{prefix}_job_NAME` to \
         `{prefix}_run_job`. In Python, call\n`{}Jobs(overlay.{name}_0).run_job(\"NAME\", a, b)`.\n\n\
         | name | memories | terms | cycles |\n|---|---|---|---|\n{}",
        class_name(top),
        jobs.iter().map(row).collect::<String>(),
        name = top.module.name,
        prefix = c_prefix(top),
    )
}

/// The names and texts of the files, with a testbench for the first job.
pub(super) fn files(engine: &Engine, jobs: &[Job]) -> Result<Vec<(String, String)>> {
    let (Engine { top, plan }, first) = (engine, &jobs[0]);
    for (position, job) in jobs.iter().enumerate() {
        if jobs[..position].iter().any(|earlier| earlier.name == job.name) {
            return Err(Error::Invalid(format!("two jobs are called `{}`", job.name)));
        }
    }
    let mut files = circuit_files(top, None);
    for (name, text) in &mut files {
        *text += &match name.rsplit('.').next() {
            Some("h") => c_jobs(engine, jobs),
            Some("py") => python_jobs(top, jobs),
            Some("md") => page_jobs(top, jobs),
            _ => String::new(),
        };
    }
    // Lanes beyond the last result read anywhere, so the bench fills both memories.
    let (shapes, dims) = (vec![vec![plan.memory]; plan.operands()], &first.result.dims);
    let signature = plan.signature(&shapes, dims.clone());
    let top = Top { signature, cycle_limit: 2 * first.cycles() + 1000, ..top.clone() };
    let expected = Data::from_words(plan.result_element(), dims, first.stored());
    files.extend(testbench(&top, &first.inputs(&shapes), &[expected])?);
    Ok(files)
}
