//! NumPy's `.npy` files.
//!
//! ```
//! use psiray::{npy, prelude::*};
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path().join("frame.npy");
//! npy::write(&path, &array![[1i16, 2, 3], [4, 5, 6]])?;
//!
//! let exact: Array<i16, shape![_, 3]> = npy::read(&path)?;
//! let converted: Array<f32, shape![_, _]> = npy::read_as(&path)?;
//! assert_eq!((exact[[1, 0]], converted[[1, 0]]), (4, 4.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every header version, both byte orders and Fortran order are read. For a file whose type or rank
//! is not known, open a [`Reader`] and look first.
//!
//! Elements are `bool`, integers of up to 64 bits, `f32`, `f64`, their complex numbers, and `f16`
//! with the `half` feature. A Fortran-order file is rearranged, which takes twice its size in memory
//! for a moment. An error names the path, the element type and the shape.

mod dtype;
mod error;
mod header;
mod order;
mod reader;
mod writer;

use std::{
    io::{Read, Write},
    path::Path,
};

pub use dtype::Dtype;
pub(super) use error::Context;
pub use error::{Error, ErrorKind};
pub use reader::Reader;
pub(super) use writer::with_contents;

use super::replace::Replacement;
use crate::{Array, expr::Runnable, shape::Shape};

/// Reads a file whose elements are of type `T`.
///
/// # Errors
/// If the file cannot be read or is damaged, or its element type, its rank or an extent that `S`
/// fixes is another. All are found before memory is reserved.
pub fn read<T: Dtype, S: Shape>(path: impl AsRef<Path>) -> Result<Array<T, S>, Error> {
    Reader::open(path)?.read()
}

/// Reads a file of any numeric type, converting to `T` as [`Reader::read_as`] describes.
///
/// # Errors
/// As for [`read`], and if `T` cannot hold some value.
pub fn read_as<T: Dtype, S: Shape>(path: impl AsRef<Path>) -> Result<Array<T, S>, Error> {
    Reader::open(path)?.read_as()
}

/// Reads one array from a stream, and nothing after it.
///
/// # Errors
/// As for [`read`]. Memory is reserved only as data arrives.
pub fn read_from<T: Dtype, S: Shape>(stream: impl Read) -> Result<Array<T, S>, Error> {
    Reader::new(stream)?.read()
}

/// Writes `&array`, a view or an expression to a file, replacing any old one only when the new one
/// is complete. An operand that is not already row-major in memory is evaluated first.
///
/// The data goes to a temporary file in the same directory, which is then renamed. Symbolic links
/// are followed and permissions are kept; other hard links keep the old contents. A pipe or a device
/// is written directly. As with [`std::fs::write`], the data may not have reached the disk yet.
///
/// # Errors
/// If the file or its directory cannot be written. The old file is then as it was.
pub fn write(path: impl AsRef<Path>, operand: impl Runnable<Elem: Dtype>) -> Result<(), Error> {
    let path = path.as_ref();
    let context = Context::of_file(path);
    with_contents(operand, &context, |contents| {
        let (mut file, replacement) =
            Replacement::begin(path).map_err(|error| context.io(error))?;
        contents
            .write(&mut file)
            .and_then(|()| replacement.commit())
            .map_err(|error| context.io(error))
    })
}

/// Writes one operand to a stream, and flushes it.
///
/// # Errors
/// If the stream fails.
pub fn write_to(mut stream: impl Write, operand: impl Runnable<Elem: Dtype>) -> Result<(), Error> {
    let context = Context::default();
    with_contents(operand, &context, |contents| {
        contents.write(&mut stream).and_then(|()| stream.flush()).map_err(|error| context.io(error))
    })
}
