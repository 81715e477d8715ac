//! One algorithm in every form: `z = np.outer(a @ b, a * b) + np.kron(a, b)`.
//!
//! Prints the derivation, writes the C, Python, MATLAB and Verilog, and checks them all against
//! NumPy's own result for that line.

mod common;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use common::Outcome;
use psiray::prelude::*;
use psiray_hdl::{Data, Design, Error, Simulator, tools, verify::Verification};

const NUMPY: &str = "\
import sys
import numpy as np
a, b = np.array(sys.argv[2:], np.int32).reshape(2, int(sys.argv[1]), -1)
z = np.outer(a @ b, a * b) + np.kron(a, b)
print(*z.flat)";

/// Derives, writes and verifies z = np.outer(a @ b, a * b) + np.kron(a, b)
#[derive(Parser)]
struct Options {
    /// The rows and columns of each matrix
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=64))]
    size: u8,
    /// The directory for every form
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// Simulate in Icarus Verilog, which starts sooner than Verilator
    #[arg(long)]
    icarus: bool,
}

fn by_numpy(n: usize, a: &[i32], b: &[i32]) -> psiray_hdl::Result<Vec<Data>> {
    let elements = a.iter().chain(b).map(i32::to_string);
    let printed = tools::run(tools::python().args(["-c", NUMPY, &n.to_string()]).args(elements))?;
    let z = printed.split_whitespace().map(str::parse::<i32>).collect::<Result<_, _>>().ok();
    let z = z.and_then(|z| Array::from_vec([n * n, n * n], z).ok());
    Ok(vec![Data::of(&z.ok_or_else(|| Error::Data(format!("NumPy printed {printed}")))?)])
}

fn study(options: &Options) -> Outcome {
    let n = usize::from(options.size);
    let a = Array::from_fn([n, n], |[i, j]| ((i * n + j) % 19) as i32 + 1);
    let b = Array::from_fn([n, n], |[i, j]| 5 - (3 * (i * n + j) % 23) as i32);
    let z = a.inner(&b).outer(&a * &b).reshape([n * n, n * n]) + a.kron(&b);
    let design = Design::new("case_study").input("a", &a).input("b", &b).output("z", z);

    println!("{}\n", design.derivations()[0]);
    design.build()?.write(&options.out)?;
    println!("wrote every form into {}\n", options.out.display());

    let report = Verification::of(&design)
        .files_in(&options.out)
        .simulator(if options.icarus { Simulator::Icarus } else { Simulator::Verilator })
        .also("NumPy", by_numpy(n, a.as_slice(), b.as_slice()))
        .run()?;
    println!("{report}");
    if report.passed() { Ok(()) } else { Err("not every form was shown to agree".into()) }
}

fn main() -> ExitCode {
    common::exit(study(&Options::parse()))
}
