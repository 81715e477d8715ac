//! What a design takes and gives.

use psiray::element::ElementType;

use super::{Data, bytes_of};
use crate::{Error, Result};

/// A length that is given at run time, and is the leading extent of some arrays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Length {
    /// Letters, digits and underscores, but perhaps a keyword.
    pub name: String,
    /// The least value, which leaves every array and every loop one step.
    pub least: usize,
    /// The greatest value.
    pub greatest: usize,
}

/// An input or an output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Letters, digits and underscores, but perhaps a keyword. No two differ only in case.
    pub name: String,
    /// The elements' type.
    pub element: ElementType,
    /// The extents, at the greatest length.
    pub dims: Vec<usize>,
    /// If the leading extent follows the length, what it exceeds it by.
    pub beyond_length: Option<isize>,
}

/// What a design takes and gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Letters, digits and underscores, but perhaps a keyword.
    pub name: String,
    /// The inputs, in the order declared.
    pub inputs: Vec<Parameter>,
    /// The outputs, in the order declared.
    pub outputs: Vec<Parameter>,
    /// The run-time length, if there is one.
    pub length: Option<Length>,
}

impl Parameter {
    /// The number of elements, at the greatest length.
    pub(crate) fn size(&self) -> usize {
        self.dims.iter().product()
    }

    /// Their size in bytes.
    pub(crate) fn greatest_bytes(&self) -> usize {
        self.size() * bytes_of(self.element)
    }

    /// The extents when the design's length, if it has one, is `length`.
    pub fn dims_at(&self, length: usize) -> Vec<usize> {
        let mut dims = self.dims.clone();
        if let Some(beyond) = self.beyond_length {
            dims[0] = length.saturating_add_signed(beyond);
        }
        dims
    }

    /// The bytes that each step along the first axis takes.
    pub(crate) fn row_bytes(&self) -> usize {
        self.dims.iter().skip(1).product::<usize>() * bytes_of(self.element)
    }

    /// The size in bytes at that length.
    pub fn bytes_at(&self, length: usize) -> usize {
        self.dims_at(length).iter().product::<usize>() * bytes_of(self.element)
    }
}

impl Signature {
    /// The greatest run-time length, or 0 if there is none.
    pub(crate) fn greatest_length(&self) -> usize {
        self.length.as_ref().map_or(0, |length| length.greatest)
    }

    pub(crate) fn check_length(&self, length: usize) -> Result<()> {
        match &self.length {
            Some(Length { name, least, greatest }) if !(*least..=*greatest).contains(&length) => {
                Err(Error::Data(format!(
                    "`{name}` would be {length}, but it must be from {least} to {greatest}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Checks the inputs of one job, and returns the length that they imply: 0 if there is none.
    ///
    /// # Errors
    /// If their number, a type or a shape is wrong, or the length is out of range.
    pub fn check(&self, inputs: &[Data]) -> Result<usize> {
        let (name, count) = (&self.name, self.inputs.len());
        if inputs.len() != count {
            return Err(Error::Data(format!(
                "`{name}` takes {count} input{}, not {}",
                if count == 1 { "" } else { "s" },
                inputs.len()
            )));
        }
        let given = || self.inputs.iter().zip(inputs);
        let implied = |(input, data): (&Parameter, &Data)| {
            Some(data.dims.first()?.saturating_add_signed(-input.beyond_length?))
        };
        let length = given().find_map(implied).unwrap_or(0);
        self.check_length(length)?;
        for (input, data) in given() {
            let (Parameter { name, element, .. }, dims) = (input, input.dims_at(length));
            if !data.is_of(*element, &dims) {
                return Err(Error::Data(format!(
                    "`{name}` must be {element} of shape {dims:?}, but is {} of shape {:?} in {} bytes",
                    data.element,
                    data.dims,
                    data.bytes.len()
                )));
            }
        }
        Ok(length)
    }
}
