//! Why a factorisation or a solve has no answer.

use core::fmt;

use crate::ShapeError;

/// A matrix or a right-hand side that an operation cannot work with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: alloc::string::String,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shapes do not suit the operation or each other.
    Shape,
    /// A setting is outside its range.
    Parameter,
    /// An operand holds NaN or an infinity.
    NotFinite,
    /// The operands are finite, but the result is too large for their type.
    Overflow,
    /// The columns are linearly dependent, to working precision.
    LostRank,
    /// The matrix differs from its adjoint by more than rounding explains.
    NotHermitian,
    /// The matrix has an eigenvalue that is not positive.
    NotPositiveDefinite,
    /// An iteration did not settle.
    NoConvergence,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, operation: &str, problem: impl fmt::Display) -> Self {
        Self { kind, message: alloc::format!("{operation}: {problem}") }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<ShapeError> for Error {
    fn from(error: ShapeError) -> Self {
        Self { kind: ErrorKind::Shape, message: alloc::format!("{error}") }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for Error {}
