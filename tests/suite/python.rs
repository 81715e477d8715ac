//! Runs the Python that `PSIRAY_PYTHON` names, for tests that compare with NumPy.

use std::{env, ffi::OsStr, process::Command};

/// What `script` prints when given `argument`. Panics if it fails.
pub fn run(script: &str, argument: impl AsRef<OsStr>) -> String {
    let python = env::var_os("PSIRAY_PYTHON").unwrap_or("python3".into());
    let output = Command::new(&python).args(["-c", script]).arg(argument).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {python:?}: {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
