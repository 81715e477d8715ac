//! The header: a Python dictionary of element type, order and shape.
//!
//! npyz's own header reader reserves the length that a file claims and multiplies extents without
//! checking them, so the dictionary is parsed here, with the parser that npyz uses.

use std::{
    format,
    io::{self, Read, Write},
    string::String,
    vec::Vec,
};

use npyz::{DType, Endianness, TypeChar, TypeStr, WriteOptions, WriterBuilder};
use py_literal::Value;

use super::{Context, Error, ErrorKind};
use crate::{
    element::{ElementType, Format},
    shape::checked_size,
};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit.
const LONGEST: usize = 10_000;
/// An array of numbers needs two brackets, and the parser's time is exponential in their depth.
const MOST_BRACKETS: usize = 4;
const RECORDS: &str = "arrays of records are not supported";

#[derive(Debug)]
pub struct Header {
    pub element: ElementType,
    pub dims: Vec<usize>,
    pub fortran_order: bool,
    /// Whether the byte order is not this machine's.
    pub swapped: bool,
    /// The number of elements.
    pub len: usize,
    /// The bytes that the elements take.
    pub data_bytes: usize,
    /// The bytes before them.
    pub own_bytes: usize,
}

/// Reads until `buffer` is full or the stream ends, and returns how many bytes came.
pub fn read_up_to(stream: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match stream.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// The dictionary's text, and how many bytes the whole header takes.
fn read_text(stream: &mut dyn Read, context: &Context) -> Result<(String, usize), Error> {
    let malformed = |problem: &str| context.error(ErrorKind::Malformed, problem);
    let mut magic = [0; MAGIC.len()];
    match read_up_to(stream, &mut magic).map_err(|error| context.io(error))? {
        0 => return Err(malformed("the file is empty")),
        count if MAGIC.starts_with(&magic[..count]) => {}
        _ if magic.starts_with(b"PK") => return Err(malformed("a .npz archive, not a .npy file")),
        _ => return Err(malformed("not a .npy file")),
    }
    let mut fill = |buffer: &mut [u8]| match read_up_to(stream, buffer) {
        Ok(count) if count == buffer.len() => Ok(()),
        Ok(_) => Err(malformed("the file ends inside the header")),
        Err(error) => Err(context.io(error)),
    };
    let (mut version, mut length) = ([0; 2], [0; 4]);
    fill(&mut version)?;
    let length_bytes = match version {
        [1, 0] => 2,
        [2 | 3, 0] => 4,
        [major, minor] => {
            let problem = format!("version {major}.{minor} of the format is not supported");
            return Err(context.error(ErrorKind::Unsupported, problem));
        }
    };
    fill(&mut length[..length_bytes])?;
    let length = u32::from_le_bytes(length) as usize;
    if length > LONGEST {
        return Err(malformed(&format!(
            "the header claims {length} bytes; the limit is {LONGEST}"
        )));
    }
    let mut text = std::vec![0; length];
    fill(&mut text)?;
    // Python 2 wrote extents as `3L`.
    text.dedup_by(|next, previous| *next == b'L' && previous.is_ascii_digit());
    Ok((String::from_utf8_lossy(&text).into(), MAGIC.len() + version.len() + length_bytes + length))
}

/// The element type's code, whether the order is Fortran's, and the extents.
fn parse(text: &str, context: &Context) -> Result<(String, bool, Vec<u128>), Error> {
    let malformed = |problem: &str| {
        let start: String = text.trim().chars().take(200).collect();
        context.error(ErrorKind::Malformed, format_args!("the header {start:?} {problem}"))
    };
    if text.contains("'descr': [") {
        return Err(context.error(ErrorKind::Unsupported, RECORDS));
    }
    let shallow = text.matches(['(', '[', '{']).count() <= MOST_BRACKETS;
    let Some(Ok(Value::Dict(entries))) = shallow.then(|| text.trim().parse()) else {
        return Err(malformed("is not a plain dictionary"));
    };
    let entry = |name: &str| {
        let named = |key: &Value| key.as_string().is_some_and(|key| key == name);
        entries.iter().rfind(|(key, _)| named(key)).map(|(_, value)| value)
    };
    let code = entry("descr").and_then(Value::as_string);
    let fortran_order = entry("fortran_order").and_then(Value::as_boolean);
    let dims = entry("shape").and_then(Value::as_tuple).and_then(|extents| {
        extents.iter().map(|extent| extent.as_integer()?.try_into().ok()).collect()
    });
    Ok((
        code.ok_or_else(|| malformed("has no valid 'descr'"))?.clone(),
        fortran_order.ok_or_else(|| malformed("has no valid 'fortran_order'"))?,
        dims.ok_or_else(|| malformed("has no valid 'shape'"))?,
    ))
}

fn element_type(code: &TypeStr) -> Result<ElementType, &'static str> {
    use ElementType::{Bool, Complex, Real};
    let int = |signed| Real(Format::Int { signed, bits: 8 * code.size_field() as u32 });
    Ok(match (code.type_char(), code.size_field()) {
        (TypeChar::Bool, 1) => Bool,
        (TypeChar::Int, 1 | 2 | 4 | 8) => int(true),
        (TypeChar::Uint, 1 | 2 | 4 | 8) => int(false),
        (TypeChar::Float, 2) => Real(Format::F16),
        (TypeChar::Float, 4) => Real(Format::F32),
        (TypeChar::Float, 8) => Real(Format::F64),
        (TypeChar::Complex, 8) => Complex(Format::F32),
        (TypeChar::Complex, 16) => Complex(Format::F64),
        (TypeChar::Object, _) => {
            return Err("object arrays are not supported (the data is a pickle)");
        }
        _ => return Err("this element type is not supported"),
    })
}

impl Header {
    /// Reads a header, and adds its element type and shape to `context`.
    pub fn read(stream: &mut dyn Read, context: &mut Context) -> Result<Self, Error> {
        let (text, own_bytes) = read_text(stream, context)?;
        let (code, fortran_order, dims) = parse(&text, context)?;
        let parsed = code.parse().map_err(|_| "this element type is not known");
        let (element, parsed) =
            parsed.and_then(|parsed| Ok((element_type(&parsed)?, parsed))).map_err(|problem| {
                let context = context.and(format_args!("{code:?} array of shape {dims:?}"));
                context.error(ErrorKind::Unsupported, problem)
            })?;
        *context = context.and(format_args!("{element} array of shape {dims:?}"));

        let too_large = || context.error(ErrorKind::TooLarge, "the shape is too large");
        let dims: Vec<_> = dims.into_iter().map(|n| n.try_into().unwrap_or(usize::MAX)).collect();
        let len = checked_size("read", &dims).map_err(|_| too_large())?;
        let data_bytes = len.checked_mul(parsed.size_field() as usize).ok_or_else(too_large)?;
        let swapped =
            ![Endianness::of_machine(), Endianness::Irrelevant].contains(&parsed.endianness());
        Ok(Self { element, dims, fortran_order, swapped, len, data_bytes, own_bytes })
    }
}

/// The header of an array whose elements take `bytes` each, in this machine's byte order.
pub fn write(
    stream: &mut dyn Write,
    element: ElementType,
    bytes: usize,
    dims: &[usize],
) -> io::Result<()> {
    let letter = match element {
        ElementType::Bool => 'b',
        ElementType::Real(Format::Int { signed: true, .. }) => 'i',
        ElementType::Real(Format::Int { signed: false, .. }) => 'u',
        ElementType::Complex(_) => 'c',
        _ => 'f',
    };
    let byte_order = if bytes == 1 { Endianness::Irrelevant } else { Endianness::of_machine() };
    let code =
        format!("{}{letter}{bytes}", byte_order.to_str()).parse().map_err(io::Error::other)?;
    let dims: Vec<u64> = dims.iter().map(|&extent| extent as u64).collect();
    let options = WriteOptions::new_header_only().dtype(DType::Plain(code));
    stream.write_all(&options.shape(&dims).writer(Vec::new()).write_header_only()?)
}
