//! Why a program could not be run.

use core::fmt;
use std::{string::String, vec::Vec};

use super::text::{list, op_name, type_name};
use crate::element::{ElementType, Op, Scalar};

/// Why [`Program::run`](super::Program::run) gave no result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RunError {
    /// The program calls a closure.
    Closure,
    /// The program uses the user's operation of this name.
    Named(&'static str),
    /// The array of this name holds, or is computed from, elements of an opaque type.
    Opaque(String),
    /// The number of inputs is wrong.
    InputCount {
        /// How many the program reads.
        expected: usize,
        /// How many were given.
        found: usize,
    },
    /// An input has the wrong number of elements.
    InputLength {
        /// The input's name.
        name: String,
        /// Its extents.
        dims: Vec<usize>,
        /// How many elements were given.
        found: usize,
    },
    /// An input holds a value that its type cannot.
    InputValue {
        /// The input's name.
        name: String,
        /// The value's row-major position.
        position: usize,
        /// The input's type.
        expected: ElementType,
        /// The value.
        found: Scalar,
    },
    /// An index lies outside its array.
    OutOfBounds {
        /// The array's name.
        name: String,
        /// The index.
        index: Vec<isize>,
        /// The array's extents.
        dims: Vec<usize>,
    },
    /// A position computed from data lies outside its axis.
    Position {
        /// The position.
        position: usize,
        /// The axis's extent.
        extent: usize,
    },
    /// An integer or a fixed-point number was divided by zero.
    DivisionByZero,
    /// An operation has no meaning for its types.
    Undefined {
        /// The operation.
        op: Op,
        /// The operands' types.
        operands: Vec<ElementType>,
        /// The result's type.
        result: ElementType,
    },
    /// The stage of this name does not fit in memory.
    TooLarge(String),
    /// The program breaks a rule that its fields document, for this reason.
    Malformed(String),
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot run the program: ")?;
        match self {
            Self::Closure => f.write_str("it calls a closure; use built-in operations instead"),
            Self::Named(name) => write!(f, "`{name}` is not a built-in operation"),
            Self::Opaque(name) => {
                write!(f, "`{name}` uses an opaque type, which is neither a number nor `bool`")
            }
            Self::InputCount { expected, found } => {
                write!(f, "the number of inputs is {found}, but it reads {expected}")
            }
            Self::InputLength { name, dims, found } => {
                write!(f, "input `{name}` has shape {dims:?}, but its data has length {found}")
            }
            Self::InputValue { name, position, expected, found } => {
                let expected = type_name(*expected);
                write!(f, "element {position} of `{name}` is {found:?}, which is no {expected}")
            }
            Self::OutOfBounds { name, index, dims } => {
                write!(f, "index {index:?} is outside `{name}`, of shape {dims:?}")
            }
            Self::Position { position, extent } => {
                write!(f, "the computed index {position} is outside an axis of extent {extent}")
            }
            Self::DivisionByZero => f.write_str("integer or fixed-point division by zero"),
            Self::Undefined { op, operands, result } => {
                let operands = list(operands.iter().copied().map(type_name));
                write!(f, "there is no {}({operands}) -> {}", op_name(*op), type_name(*result))
            }
            Self::TooLarge(name) => write!(f, "`{name}` does not fit in memory"),
            Self::Malformed(reason) => f.write_str(reason),
        }
    }
}

impl core::error::Error for RunError {}
