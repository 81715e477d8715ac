//! Why a design could not be built, written or run.

use std::{io, path::PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a design could not be built, written or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The tree holds something that no circuit is generated for.
    #[error("cannot build {what}: {way_out}")]
    Unsupported {
        /// What it is.
        what: String,
        /// What to do instead.
        way_out: String,
    },
    /// The declarations, the schedule or the interface do not fit together.
    #[error("{0}")]
    Invalid(String),
    /// The arrays given for a run do not match the design.
    #[error("{0}")]
    Data(String),
    /// A simulated circuit hung, gave unknown bits or broke a rule of its bus.
    #[error("the simulation of `{design}` failed: {cause}")]
    Simulation {
        /// The design's name.
        design: String,
        /// What went wrong.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// An outside program is not installed.
    #[error("`{0}` is not installed, or not on PATH")]
    MissingTool(String),
    /// An outside program failed.
    #[error("`{tool}` failed:\n{output}")]
    Tool {
        /// Its name.
        tool: String,
        /// What it printed.
        output: String,
    },
}

impl Error {
    pub(crate) fn unsupported(what: impl Into<String>, way_out: impl Into<String>) -> Self {
        Self::Unsupported { what: what.into(), way_out: way_out.into() }
    }
}
