//! The `Lite` and `Dram` interfaces, and every interface's drivers.

mod bursts;
pub mod drivers;
mod elements;

use std::{env, path::Path};

use psiray_hdl::tools;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/buses");
pub const STRICT_C: [&str; 8] = [
    "-std=c99",
    "-pedantic",
    "-Wall",
    "-Wextra",
    "-Wconversion",
    "-Wshadow",
    "-Werror",
    "-ffreestanding",
];

/// Runs a script of this folder in `directory`, and returns what it printed.
pub fn python(script: &str, directory: &Path) -> String {
    let mut python = psiray_hdl::tools::python();
    python.arg(Path::new(HERE).join(script)).current_dir(directory);
    python.env("PYTHONPYCACHEPREFIX", env!("CARGO_TARGET_TMPDIR"));
    tools::run(&mut python).unwrap_or_else(|error| panic!("{error}"))
}
