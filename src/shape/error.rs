//! The error for shapes that turn out wrong at run time.

use core::fmt::{self, Write};

/// An operation met shapes, counts or indices that it cannot work with.
///
/// The `try_` form of an operation returns it; the plain form panics with the same text.
///
/// ```
/// use psiray::prelude::*;
///
/// let error = array![1, 2, 3].try_take(4).err().unwrap();
/// assert_eq!(error.to_string(), "take: axis 0 of shape [3] is too short for the count 4");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct ShapeError(Message);

#[cfg(feature = "alloc")]
type Message = alloc::string::String;

/// Without an allocator, the start of the text.
#[cfg(not(feature = "alloc"))]
#[derive(Clone, Default, PartialEq, Eq)]
struct Message {
    bytes: [[u8; 30]; 4],
    len: u8,
}

#[cfg(not(feature = "alloc"))]
impl Message {
    fn as_str(&self) -> &str {
        core::str::from_utf8(&self.bytes.as_flattened()[..self.len.into()]).unwrap_or_default()
    }
}

#[cfg(not(feature = "alloc"))]
impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let free = &mut self.bytes.as_flattened_mut()[self.len.into()..];
        free.get_mut(..text.len()).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.len += text.len() as u8;
        Ok(())
    }
}

impl ShapeError {
    #[cold]
    pub(crate) fn new(operation: &str, problem: fmt::Arguments<'_>) -> Self {
        let mut message = Message::default();
        // Only a full buffer fails, and then the text's start is the best that can be kept.
        let _ = write!(message, "{operation}: {problem}");
        Self(message)
    }

    /// Takes the extents by value, so that they stay in registers on the path that succeeds.
    #[cold]
    #[inline(never)]
    pub(crate) fn pair(
        operation: &str,
        left: impl AsRef<[usize]>,
        right: impl AsRef<[usize]>,
        problem: &str,
    ) -> Self {
        Self::new(
            operation,
            format_args!("shapes {:?} and {:?} {problem}", left.as_ref(), right.as_ref()),
        )
    }

    #[inline(always)]
    pub(crate) fn mismatch(
        operation: &str,
        left: impl AsRef<[usize]>,
        right: impl AsRef<[usize]>,
    ) -> Self {
        Self::pair(operation, left, right, "do not match")
    }

    /// `problem` completes "axis 0 of shape \[3\] … 4".
    #[cold]
    #[inline(never)]
    pub(crate) fn count(
        operation: &str,
        dims: impl AsRef<[usize]>,
        axis: usize,
        problem: &str,
        count: i128,
    ) -> Self {
        Self::new(
            operation,
            format_args!("axis {axis} of shape {:?} {problem} {count}", dims.as_ref()),
        )
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn outside(
        operation: &str,
        index: impl AsRef<[usize]>,
        dims: impl AsRef<[usize]>,
    ) -> Self {
        Self::new(
            operation,
            format_args!("index {:?} is outside shape {:?}", index.as_ref(), dims.as_ref()),
        )
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn too_large(operation: &str, dims: impl AsRef<[usize]>) -> Self {
        Self::new(operation, format_args!("shape {:?} is too large", dims.as_ref()))
    }

    /// The shape with extents that come from outside, if they suit `S` and are not too large.
    #[allow(dead_code, reason = "only optional features take shapes from outside")]
    #[inline]
    pub(crate) fn fit<S: super::Shape>(operation: &str, dims: &[usize]) -> Result<S, Self> {
        let shape = S::from_dims(dims).ok_or_else(|| {
            let form = Self::form(S::KNOWN);
            Self::new(operation, format_args!("shape {dims:?} is not of the form {form}"))
        })?;
        checked_size(operation, dims).map(|_| shape)
    }

    /// A shape's type as `shape!` spells it: `[_, 3]`.
    pub(crate) fn form(known: &[Option<usize>]) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            f.write_char('[')?;
            for (axis, extent) in known.iter().enumerate() {
                f.write_str(if axis == 0 { "" } else { ", " })?;
                match extent {
                    Some(extent) => write!(f, "{extent}")?,
                    None => f.write_char('_')?,
                }
            }
            f.write_char(']')
        })
    }

    #[cold]
    #[track_caller]
    pub(crate) fn raise(self) -> ! {
        panic!("{self}")
    }
}

impl fmt::Display for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}

impl fmt::Debug for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ShapeError").field(&self.0.as_str()).finish()
    }
}

impl core::error::Error for ShapeError {}

pub(crate) trait OrPanic<T> {
    fn or_panic(self) -> T;
}

impl<T> OrPanic<T> for Result<T, ShapeError> {
    #[inline(always)]
    #[track_caller]
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => error.raise(),
        }
    }
}

/// The most elements that an expression may have. Index arithmetic adds and doubles extents, and
/// must not overflow an `isize` in doing so.
const MAX_SIZE: usize = isize::MAX as usize / 4;

/// The number of elements. Extents of 0 do not excuse the others, which strides are made of.
#[inline(always)]
pub(crate) fn checked_size(
    operation: &str,
    dims: impl AsRef<[usize]>,
) -> Result<usize, ShapeError> {
    let (mut span, mut empty) = (1usize, false);
    for &extent in dims.as_ref() {
        span = span.saturating_mul(extent.max(1));
        empty |= extent == 0;
    }
    if span > MAX_SIZE {
        return Err(ShapeError::too_large(operation, dims));
    }
    Ok(if empty { 0 } else { span })
}
