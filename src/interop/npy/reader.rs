//! Reading the elements that follow a header.

use std::{
    fmt, format,
    fs::File,
    io::{self, Read},
    path::Path,
    vec::Vec,
};

use bytemuck::Pod;
use num_complex::Complex;

use super::{
    Context, Dtype, Error, ErrorKind,
    header::{Header, read_up_to},
    order::{swap_bytes, to_row_major},
};
use crate::{
    Array,
    array::Buffer,
    element::{Element, ElementType, Format},
    shape::{Shape, ShapeError},
};

/// Bytes that are read at a time: few system calls, and within the L2 cache.
const CHUNK: usize = 256 << 10;

/// An array whose header has been read, so that its element type and shape can decide how the rest
/// is read.
///
/// ```
/// use psiray::{npy, prelude::*};
///
/// let mut file = Vec::new();
/// npy::write_to(&mut file, &array![[1u8, 2, 3], [4, 5, 6]])?;
///
/// let reader = npy::Reader::new(file.as_slice())?;
/// assert_eq!(reader.element_type().to_string(), "u8");
/// assert_eq!(reader.dims(), [2, 3]);
/// let samples: Array<f64, shape![_]> = reader.flattened().read_as()?;
/// assert_eq!(samples.as_slice(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
/// # Ok::<(), npy::Error>(())
/// ```
#[derive(Debug)]
pub struct Reader<R = File> {
    stream: R,
    source: Source,
    flattened: bool,
}

/// All that is known about the array, whatever the type of its stream.
#[derive(Debug)]
struct Source {
    header: Header,
    context: Context,
    /// Whether the data is known to be there, so that its memory may be reserved at once.
    vouched_for: bool,
    /// Whether the stream checks itself on reaching its end, as a member of an archive does.
    checks_at_end: bool,
}

impl Reader {
    /// Opens a file and reads its header.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, is shorter than its header says, or does not hold
    /// numbers.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let context = Context::of_file(path.as_ref());
        let file = File::open(path).map_err(|error| context.io(error))?;
        let metadata = file.metadata().map_err(|error| context.io(error))?;
        let mut reader = Self::start(file, context)?;
        if metadata.is_file() {
            reader.source.check_length(metadata.len())?;
            reader.source.vouched_for = true;
        }
        Ok(reader)
    }
}

impl<R: Read> Reader<R> {
    /// Reads a header from a stream.
    ///
    /// # Errors
    /// If the stream fails, or the header is damaged or not that of an array of numbers.
    pub fn new(stream: R) -> Result<Self, Error> {
        Self::start(stream, Context::default())
    }

    /// A member of an archive that claims `length` bytes for it.
    #[cfg(feature = "npz")]
    pub(in crate::interop) fn member(
        stream: R,
        context: Context,
        length: u64,
        vouched_for: bool,
    ) -> Result<Self, Error> {
        let mut reader = Self::start(stream, context)?;
        reader.source.check_length(length)?;
        reader.source = Source { vouched_for, checks_at_end: true, ..reader.source };
        Ok(reader)
    }

    fn start(mut stream: R, mut context: Context) -> Result<Self, Error> {
        let header = Header::read(&mut stream, &mut context)?;
        let source = Source { header, context, vouched_for: false, checks_at_end: false };
        Ok(Self { stream, source, flattened: false })
    }

    /// The type of the elements. Compare it with `T::TYPE`, from [`Element`], or print it.
    pub fn element_type(&self) -> ElementType {
        self.source.header.element
    }

    /// The extents.
    pub fn dims(&self) -> &[usize] {
        let header = &self.source.header;
        if self.flattened { std::slice::from_ref(&header.len) } else { &header.dims }
    }

    /// The same elements as one axis, in row-major order, whatever the rank.
    #[must_use]
    pub fn flattened(self) -> Self {
        Self { flattened: true, ..self }
    }

    /// Reads elements that are of type `T`.
    ///
    /// # Errors
    /// If the element type, the rank or an extent that `S` fixes is another, or the data is short
    /// or does not fit in memory.
    pub fn read<T: Dtype, S: Shape>(self) -> Result<Array<T, S>, Error> {
        if self.element_type() != T::TYPE {
            let problem = format!("expected {} elements; `read_as` converts them", T::TYPE);
            return Err(self.source.context.error(ErrorKind::Type, problem));
        }
        self.read_with(Source::append_same)
    }

    /// Reads elements of any numeric type, converted to `T`.
    ///
    /// A float type takes the nearest value that it has. Nothing else is lost: integers and `bool`
    /// take only the values that they hold exactly, and nothing finite becomes infinite.
    ///
    /// # Errors
    /// As for [`read`](Self::read); if the elements are complex and `T` is not; and if `T` cannot
    /// hold some value, which the message names.
    pub fn read_as<T: Dtype, S: Shape>(self) -> Result<Array<T, S>, Error> {
        let append = match (self.element_type(), T::TYPE) {
            (from, to) if from == to => Source::append_same,
            (ElementType::Complex(_), ElementType::Real(_) | ElementType::Bool) => {
                let problem = format!("{} cannot hold complex numbers", T::TYPE);
                return Err(self.source.context.error(ErrorKind::Type, problem));
            }
            (from, _) => converter(from).ok_or_else(|| {
                let problem = "reading f16 needs psiray's `half` feature";
                self.source.context.error(ErrorKind::Unsupported, problem)
            })?,
        };
        self.read_with(append)
    }

    fn read_with<T: Dtype, S: Shape>(mut self, append: Append<T>) -> Result<Array<T, S>, Error> {
        let shape = S::from_dims(self.dims()).ok_or_else(|| self.source.wrong_shape(S::KNOWN))?;
        let buffer = self.source.elements(&mut self.stream, append)?;
        Array::build("read", shape, |len| {
            assert_eq!(len, buffer.as_slice().len(), "a file's elements fill its shape");
            Ok(buffer)
        })
        .map_err(|_| self.source.out_of_memory())
    }
}

/// Appends all of a file's elements to a vector, in the file's order.
type Append<T> = fn(&Source, &mut dyn Read, &mut Vec<T>) -> Result<(), Error>;

fn converter<T: Dtype>(from: ElementType) -> Option<Append<T>> {
    macro_rules! converters {
        ($($t:ty),*) => {$(
            if from == <$t>::TYPE {
                return Some(|source, stream, values| {
                    source.append_converted(stream, values, |value: $t| value)
                });
            }
        )*};
    }
    converters!(i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, Complex<f32>, Complex<f64>);
    #[cfg(feature = "half")]
    converters!(half::f16);
    (from == ElementType::Bool).then_some(Source::append_bools)
}

impl Source {
    fn check_length(&self, length: u64) -> Result<(), Error> {
        let found = length.saturating_sub(self.header.own_bytes as u64);
        if found < self.header.data_bytes as u64 { Err(self.short(found)) } else { Ok(()) }
    }

    fn short(&self, found: u64) -> Error {
        let expected = self.header.data_bytes;
        let problem = format!("the data is short: {expected} bytes expected, {found} found");
        self.context.error(ErrorKind::Malformed, problem)
    }

    fn out_of_memory(&self) -> Error {
        self.context.error(ErrorKind::TooLarge, "too large for memory")
    }

    fn wrong_shape(&self, known: &[Option<usize>]) -> Error {
        self.context.error(ErrorKind::Shape, format!("expected shape {}", ShapeError::form(known)))
    }

    /// All the elements, in row-major order.
    fn elements<T: Dtype>(
        &self,
        stream: &mut dyn Read,
        append: Append<T>,
    ) -> Result<Buffer<T>, Error> {
        let Header { ref dims, len, fortran_order, .. } = self.header;
        let expected = if self.vouched_for { len } else { 0 };
        let stored =
            Buffer::appended(expected, T::default(), |values| append(self, stream, values))
                .map_err(|_| self.out_of_memory())??;
        if self.checks_at_end {
            io::copy(stream, &mut io::sink()).map_err(|error| self.context.io(error))?;
        }
        if !fortran_order || len == 0 || dims.contains(&len) {
            return Ok(stored);
        }
        let mut ordered = Buffer::from_fn(len, T::default).map_err(|_| self.out_of_memory())?;
        to_row_major(dims, stored.as_slice(), ordered.as_mut_slice());
        Ok(ordered)
    }

    /// The position and length of each chunk of elements, when those are of type `Raw`.
    fn chunks<Raw>(&self) -> impl Iterator<Item = (usize, usize)> {
        let (len, step) = (self.header.len, CHUNK / size_of::<Raw>());
        (0..len).step_by(step).map(move |start| (start, step.min(len - start)))
    }

    /// Fills `bytes` with the data from `offset` on, in this machine's byte order.
    fn fill(&self, stream: &mut dyn Read, offset: usize, bytes: &mut [u8]) -> Result<(), Error> {
        let count = read_up_to(stream, bytes).map_err(|error| self.context.io(error))?;
        if count < bytes.len() {
            return Err(self.short((offset + count) as u64));
        }
        if self.header.swapped {
            let width = match self.header.element {
                ElementType::Complex(Format::F32) => 4,
                ElementType::Complex(_) => 8,
                _ => self.header.data_bytes / self.header.len,
            };
            swap_bytes(bytes, width);
        }
        Ok(())
    }

    fn append_same<T: Dtype>(
        &self,
        stream: &mut dyn Read,
        values: &mut Vec<T>,
    ) -> Result<(), Error> {
        if T::TYPE == ElementType::Bool {
            return self.append_bools(stream, values);
        }
        for (start, count) in self.chunks::<T>() {
            let bytes = T::bytes_mut(self.extend(values, count)?).unwrap_or_default();
            self.fill(stream, start * size_of::<T>(), bytes)?;
        }
        Ok(())
    }

    fn append_bools<T: Dtype>(
        &self,
        stream: &mut dyn Read,
        values: &mut Vec<T>,
    ) -> Result<(), Error> {
        self.append_converted(stream, values, |byte: u8| byte != 0)
    }

    fn append_converted<T: Dtype, Raw: Pod, Value: Element + fmt::Debug>(
        &self,
        stream: &mut dyn Read,
        values: &mut Vec<T>,
        decode: impl Fn(Raw) -> Value,
    ) -> Result<(), Error> {
        let convert = |raw| T::converted(decode(raw).to_scalar());
        let mut chunk = Vec::new();
        for (start, count) in self.chunks::<Raw>() {
            chunk.resize(count, Raw::zeroed());
            self.fill(stream, start * size_of::<Raw>(), bytemuck::cast_slice_mut(&mut chunk))?;
            // With no early exit, this loop vectorises.
            let mut all_held = true;
            for (slot, &raw) in self.extend(values, count)?.iter_mut().zip(&chunk) {
                let converted = convert(raw);
                all_held &= converted.is_some();
                *slot = converted.unwrap_or_default();
            }
            if !all_held && let Some(&raw) = chunk.iter().find(|&&raw| convert(raw).is_none()) {
                let problem = format!("{} cannot hold the value {:?}", T::TYPE, decode(raw));
                return Err(self.context.error(ErrorKind::Value, problem));
            }
        }
        Ok(())
    }

    /// Adds `count` elements to `values`, and returns them.
    fn extend<'a, T: Dtype>(
        &self,
        values: &'a mut Vec<T>,
        count: usize,
    ) -> Result<&'a mut [T], Error> {
        let start = values.len();
        values.try_reserve(count).map_err(|_| self.out_of_memory())?;
        values.resize(start + count, T::default());
        Ok(&mut values[start..])
    }
}
