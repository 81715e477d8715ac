//! What comes with a circuit: a testbench, drivers and a page.

mod c;
mod page;
mod places;
mod python;
mod testbench;

pub(crate) use c::{c_driver, c_prefix, part_type};
pub(crate) use python::class_name;
pub use testbench::testbench;
pub(crate) use testbench::{MOST_JOBS, recorder};

use crate::{Data, Result, interface::Top};

/// The names and texts of a circuit's files: `NAME.v`, a testbench for the job given, the page
/// `NAME.md` and, unless it has plain RAM ports, `NAME_driver.h` and `NAME_driver.py`. The page
/// quotes `cycles` as the estimated time of a job at the greatest length.
///
/// # Errors
/// If the arrays do not suit the design.
pub fn files(
    top: &Top,
    inputs: &[Data],
    expected: &[Data],
    cycles: Option<u64>,
) -> Result<Vec<(String, String)>> {
    Ok([circuit_files(top, cycles), testbench(top, inputs, expected)?].concat())
}

/// The [`files`] that are the same for every job.
pub(crate) fn circuit_files(top: &Top, cycles: Option<u64>) -> Vec<(String, String)> {
    let own = [
        (".v", Some(top.module.verilog())),
        (".md", Some(page::page(top, cycles))),
        ("_driver.h", c_driver(top)),
        ("_driver.py", python::python_driver(top)),
    ];
    let named = |(end, text): (&str, Option<_>)| Some((format!("{}{end}", top.module.name), text?));
    own.into_iter().filter_map(named).collect()
}
