//! The table of agreement.

use std::fmt;

use psiray::element::{Part, Scalar};

/// How each form of a design compares with the CPU. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Report {
    /// How the CPU's results were found.
    pub reference: String,
    /// Each form's name, and what was found.
    pub forms: Vec<(String, Verdict)>,
}

/// What was found of one form.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// Every bit is the CPU's.
    Exact,
    /// Every bit is as its own order of summation gives, and within the error bound of the CPU's.
    WithinBound,
    /// Every bit is as flushing subnormals gives. With them kept, it would agree with the CPU.
    Flushed,
    /// The first element that is wrong.
    Differs(Difference),
    /// The form was not run, since this program is not installed.
    Missing(String),
    /// The form could not be made or run, for this reason.
    Failed(String),
}

/// An element that is not what it should be.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The array's name.
    pub array: String,
    /// The element's coordinates, from 0.
    pub index: Vec<usize>,
    /// What it is.
    pub found: Scalar,
    /// What it should be.
    pub expected: Scalar,
}

impl Report {
    /// Whether every form ran, and agrees.
    pub fn passed(&self) -> bool {
        let agrees = |verdict: &Verdict| {
            matches!(verdict, Verdict::Exact | Verdict::WithinBound | Verdict::Flushed)
        };
        self.forms.iter().all(|(_, verdict)| agrees(verdict))
    }
}

/// A fixed-point number shows as its raw integer.
fn shown(scalar: Scalar) -> String {
    let part = |part| match part {
        Part::Int(value) => value.to_string(),
        Part::Float(value) => format!("{value:?}"),
    };
    match scalar {
        Scalar::Real(value) => part(value),
        Scalar::Complex(re, im) => format!("({}, {})", part(re), part(im)),
        Scalar::Bool(value) => value.to_string(),
        Scalar::Opaque => "?".into(),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { array, index, found, expected } = self;
        write!(f, "{array}{index:?} is {}, not {}", shown(*found), shown(*expected))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact => f.write_str("agrees bit for bit"),
            Self::WithinBound => f.write_str("agrees within the error bound of a sum"),
            Self::Flushed => f.write_str("agrees, but for the subnormals that it flushes"),
            Self::Differs(difference) => write!(f, "DIFFERS: {difference}"),
            Self::Missing(tool) => write!(f, "NOT RUN: `{tool}` is missing"),
            Self::Failed(cause) => {
                write!(f, "FAILED: {}", cause.trim_end().replace('\n', "\n    "))
            }
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.forms.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        write!(f, "{:width$}  the reference, by {}", "CPU", self.reference)?;
        self.forms.iter().try_for_each(|(name, verdict)| write!(f, "\n{name:width$}  {verdict}"))
    }
}
