//! Runs outside programs, in directories of their own.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{Error, Result};

/// The command that starts Python: `$PSIRAY_PYTHON`, else `python3`.
pub fn python() -> Command {
    Command::new(env::var_os("PSIRAY_PYTHON").unwrap_or_else(|| "python3".into()))
}

/// A program and its arguments, none of which holds a space.
pub(crate) fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

/// Runs `command` to its end and returns what it printed on its standard output.
///
/// # Errors
/// If the program is not installed, or fails.
pub fn run(command: &mut Command) -> Result<String> {
    let tool = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|source| match source.kind() {
        io::ErrorKind::NotFound => Error::MissingTool(tool.clone()),
        _ => Error::File { path: PathBuf::from(&tool), source },
    })?;
    let [out, err] =
        [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
    if output.status.success() { Ok(out) } else { Err(Error::Tool { tool, output: out + &err }) }
}

pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::File { path: path.into(), source }
}

/// A new directory, which is removed when the value is dropped.
///
/// # Errors
/// If it cannot be made.
pub fn scratch() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(at(&env::temp_dir()))
}

/// Writes files, given as names and texts, into `directory`, which is made if need be. None takes
/// the place of an old one until all are complete.
///
/// # Errors
/// If one cannot be written.
pub fn write_files(directory: &Path, files: &[(String, String)]) -> Result<()> {
    fs::create_dir_all(directory).map_err(at(directory))?;
    let drafts = tempfile::tempdir_in(directory).map_err(at(directory))?;
    for (name, text) in files {
        fs::write(drafts.path().join(name), text).map_err(at(&directory.join(name)))?;
    }
    files.iter().try_for_each(|(name, _)| {
        let path = directory.join(name);
        fs::rename(drafts.path().join(name), &path).map_err(at(&path))
    })
}

/// The text of a file.
///
/// # Errors
/// If it cannot be read.
#[doc(hidden)]
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(at(path))
}
