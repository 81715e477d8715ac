//! NumPy's `.npz` archives: named arrays in one file, stored or compressed.
//!
//! ```
//! use psiray::{npz, prelude::*};
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path().join("filter.npz");
//! let mut writer = npz::Writer::create(&path)?.compressed();
//! writer.add("taps", &array![0.25, 0.5, 0.25])?;
//! writer.add("rates", &array![8000u32, 16000])?;
//! writer.finish()?;
//!
//! let mut archive = npz::Archive::open(&path)?;
//! assert_eq!(archive.names(), ["taps", "rates"]);
//! let taps: Array<f64, shape![_]> = archive.read("taps")?;
//! assert_eq!(taps[[1]], 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::{
    collections::BTreeSet,
    format,
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    path::Path,
    string::String,
    vec::Vec,
};

use zip::{CompressionMethod, ZipArchive, ZipWriter, result::ZipError, write::SimpleFileOptions};

pub use super::npy::{Error, ErrorKind};
use super::{
    npy::{Context, Dtype, Reader, with_contents},
    replace::Replacement,
};
use crate::{Array, expr::Runnable, shape::Shape};

fn zip_error(context: &Context, error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => context.io(error),
        ZipError::InvalidArchive(_) => context.error(ErrorKind::Malformed, error),
        _ => context.error(ErrorKind::Unsupported, error),
    }
}

/// An archive that is open for reading. Each array is read only when asked for.
#[derive(Debug)]
pub struct Archive<R = File> {
    zip: ZipArchive<R>,
    names: Vec<String>,
    length: u64,
    context: Context,
}

impl Archive {
    /// Opens a file and reads its list of arrays.
    ///
    /// # Errors
    /// If the file cannot be read or is not an archive.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let context = Context::of_file(path.as_ref());
        Self::start(File::open(path).map_err(|error| context.io(error))?, context)
    }
}

impl<R: Read + Seek> Archive<R> {
    /// Reads the list of arrays from a stream.
    ///
    /// # Errors
    /// If the stream fails or is not an archive.
    pub fn new(stream: R) -> Result<Self, Error> {
        Self::start(stream, Context::default())
    }

    fn start(mut stream: R, context: Context) -> Result<Self, Error> {
        let length = stream.seek(SeekFrom::End(0)).map_err(|error| context.io(error))?;
        let zip = ZipArchive::new(stream).map_err(|error| zip_error(&context, error))?;
        let names = zip
            .file_names()
            .map(|name| name.map(|name| name.strip_suffix(".npy").unwrap_or(&name).into()))
            .collect::<Result<_, _>>()
            .map_err(|error| zip_error(&context, error))?;
        Ok(Self { zip, names, length, context })
    }

    /// The names of the arrays, in the order in which they were written.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Reads one array's header, to look at its type and shape or to convert it.
    ///
    /// # Errors
    /// If no array has that name, and as for [`Reader::open`].
    pub fn reader(&mut self, name: &str) -> Result<Reader<impl Read + use<'_, R>>, Error> {
        let index = self.zip.index_for_name(&format!("{name}.npy"));
        let Some(index) = index.or_else(|| self.zip.index_for_name(name)) else {
            let problem = format!("no array is named {name:?}; there are {:?}", self.names);
            return Err(self.context.error(ErrorKind::Name, problem));
        };
        let context = self.context.and(name);
        let member = self.zip.by_index(index).map_err(|error| zip_error(&context, error))?;
        // A member's length is only a claim, so beyond the archive's own the data must arrive first.
        let length = member.size();
        Reader::member(member, context, length, length <= self.length)
    }

    /// Reads an array whose elements are of type `T`.
    ///
    /// # Errors
    /// If no array has that name or its checksum is wrong, and as for [`npy::read`](crate::npy::read).
    pub fn read<T: Dtype, S: Shape>(&mut self, name: &str) -> Result<Array<T, S>, Error> {
        self.reader(name)?.read()
    }

    /// Reads an array of any numeric type, converting to `T` as [`Reader::read_as`] describes.
    ///
    /// # Errors
    /// As for [`read`](Self::read), and if `T` cannot hold some value.
    pub fn read_as<T: Dtype, S: Shape>(&mut self, name: &str) -> Result<Array<T, S>, Error> {
        self.reader(name)?.read_as()
    }
}

/// An archive that is being written.
#[must_use = "an archive is complete only after `finish`"]
pub struct Writer<W: Write + Seek = File> {
    zip: ZipWriter<W>,
    method: CompressionMethod,
    names: BTreeSet<String>,
    /// Whether some array is only partly there.
    broken: bool,
    replacement: Replacement,
    context: Context,
}

impl Writer {
    /// Starts a file, which takes the place of any old one only in [`finish`](Self::finish), in the
    /// way that [`npy::write`](crate::npy::write) describes.
    ///
    /// # Errors
    /// If the file or its directory cannot be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let context = Context::of_file(path.as_ref());
        let (file, replacement) =
            Replacement::begin(path.as_ref()).map_err(|error| context.io(error))?;
        Ok(Self { replacement, context, ..Self::new(file) })
    }
}

impl<W: Write + Seek> Writer<W> {
    /// Starts an archive in a stream.
    pub fn new(stream: W) -> Self {
        Self {
            zip: ZipWriter::new(stream),
            method: CompressionMethod::Stored,
            names: BTreeSet::new(),
            broken: false,
            replacement: Replacement::default(),
            context: Context::default(),
        }
    }

    /// Deflates the arrays that are added from here on, as `numpy.savez_compressed` does.
    pub fn compressed(self) -> Self {
        Self { method: CompressionMethod::Deflated, ..self }
    }

    /// Adds `&array`, a view or an expression.
    ///
    /// # Errors
    /// If the name is taken or too long, which changes nothing, or if writing fails, after which
    /// the archive cannot be finished.
    pub fn add(&mut self, name: &str, operand: impl Runnable<Elem: Dtype>) -> Result<(), Error> {
        let context = self.context.and(name);
        with_contents(operand, &context, |contents| {
            self.begin_member(name, &context)?;
            contents.write(&mut self.zip).map_err(|error| context.io(error))?;
            self.broken = false;
            Ok(())
        })
    }

    fn begin_member(&mut self, name: &str, context: &Context) -> Result<(), Error> {
        self.check_whole()?;
        let member = format!("{name}.npy");
        if member.len() > usize::from(u16::MAX) {
            return Err(self.context.error(ErrorKind::Name, "an array's name is too long"));
        }
        if self.names.contains(&member) {
            return Err(context.error(ErrorKind::Name, "an array already has this name"));
        }
        self.broken = true;
        let options = SimpleFileOptions::default().compression_method(self.method).large_file(true);
        self.zip.start_file(&member, options).map_err(|error| zip_error(context, error))?;
        self.names.insert(member);
        Ok(())
    }

    fn check_whole(&self) -> Result<(), Error> {
        if self.broken {
            return Err(self.context.io(std::io::Error::other("an earlier array was not written")));
        }
        Ok(())
    }

    /// Completes the archive and returns its stream. Without this call, a file is left as it was.
    ///
    /// # Errors
    /// If writing fails or has failed. The old file is then as it was.
    pub fn finish(self) -> Result<W, Error> {
        self.check_whole()?;
        let mut stream = self.zip.finish().map_err(|error| zip_error(&self.context, error))?;
        let done = stream.flush().and_then(|()| self.replacement.commit());
        done.map(|()| stream).map_err(|error| self.context.io(error))
    }
}
