//! Writing a header and the elements after it.

use std::io::{self, Write};

use super::{Context, Dtype, Error, ErrorKind, header};
use crate::expr::Runnable;

/// The elements of an array in row-major order, ready to be written.
pub struct Contents<'a, T> {
    dims: &'a [usize],
    values: &'a [T],
}

impl<T: Dtype> Contents<'_, T> {
    pub fn write(&self, stream: &mut dyn Write) -> io::Result<()> {
        header::write(stream, T::TYPE, size_of::<T>(), self.dims)?;
        stream.write_all(bytemuck::cast_slice(self.values))
    }
}

/// Calls `write` with the operand's contents, evaluating it only if they are not yet in memory.
pub fn with_contents<X: Runnable>(
    operand: X,
    context: &Context,
    write: impl FnOnce(Contents<'_, X::Elem>) -> Result<(), Error>,
) -> Result<(), Error> {
    let expression = operand.expression();
    let dims = expression.dims();
    expression
        .with_elements(X::PARALLEL, |values| write(Contents { dims: dims.as_ref(), values }))
        .map_err(|error| context.error(ErrorKind::TooLarge, error))?
}
