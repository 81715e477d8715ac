//! Why a file was refused.

use std::{
    fmt, format, io,
    path::Path,
    string::{String, ToString},
};

/// An array could not be read or written. The text names the file, and its element type and shape
/// once they are known.
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file or stream failed.
    Io(io::ErrorKind),
    /// The contents are damaged, cut short or in another format.
    Malformed,
    /// The elements are objects, records, text, dates or numbers of an unsupported width.
    Unsupported,
    /// The array does not fit in memory.
    TooLarge,
    /// The elements are not of the type asked for.
    Type,
    /// The rank, or a constant extent, is not the one asked for.
    Shape,
    /// The type asked for cannot hold some value.
    Value,
    /// An archive has no array of that name, or already has one.
    Name,
}

impl Error {
    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error.kind {
            ErrorKind::Io(kind) => Self::new(kind, error),
            _ => Self::new(io::ErrorKind::InvalidData, error),
        }
    }
}

/// What is known about an array so far, as the start of any message about it.
#[derive(Clone, Debug, Default)]
pub struct Context(String);

impl Context {
    pub fn of_file(path: &Path) -> Self {
        Self::default().and(path.display())
    }

    pub fn and(&self, detail: impl fmt::Display) -> Self {
        Self(format!("{}{detail}: ", self.0))
    }

    pub fn error(&self, kind: ErrorKind, problem: impl fmt::Display) -> Error {
        Error { kind, message: self.0.clone() + &problem.to_string() }
    }

    pub fn io(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::InvalidData => self.error(ErrorKind::Malformed, error),
            kind => self.error(ErrorKind::Io(kind), error),
        }
    }
}
