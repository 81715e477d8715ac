//! Writing a file so that it is either all old or all new.

use std::{
    fs::{self, File, OpenOptions},
    io,
    path::{Path, PathBuf},
};

use tempfile::{Builder, TempPath};

/// A temporary file and the path that it will replace. Dropping it deletes the temporary file.
#[derive(Default)]
pub struct Replacement(Option<(TempPath, PathBuf)>);

impl Replacement {
    /// The file to write in place of `path`.
    pub fn begin(path: &Path) -> io::Result<(File, Self)> {
        // Opening the old file changes nothing, and refuses one that we may not write.
        let old = match OpenOptions::new().write(true).open(path) {
            Ok(file) => match file.metadata()? {
                metadata if metadata.is_file() => Some(metadata),
                // A pipe or a device has no contents to keep, and must stay what it is.
                _ => return Ok((file, Self(None))),
            },
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = follow_links(std::path::absolute(path)?);
        let directory = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        let temporary = match old {
            None => Builder::new().make_in(directory, |path| File::create_new(path))?,
            Some(old) => {
                let private = Builder::new().tempfile_in(directory)?;
                #[cfg(unix)]
                keep_owner(private.as_file(), &old);
                private.as_file().set_permissions(old.permissions())?;
                private
            }
        };
        let (file, temporary) = temporary.into_parts();
        Ok((file, Self(Some((temporary, target)))))
    }

    /// Puts the new file in the old one's place.
    pub fn commit(self) -> io::Result<()> {
        self.0.map_or(Ok(()), |(temporary, target)| Ok(temporary.persist(target)?))
    }
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
fn follow_links(path: PathBuf) -> PathBuf {
    const LONGEST_CHAIN: usize = 64;
    (0..LONGEST_CHAIN).fold(path, |path, _| match fs::read_link(&path) {
        Ok(next) => path.with_file_name(next),
        Err(_) => path,
    })
}

/// Only a privileged process may give a file away, so each change is made where it is allowed.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(old.gid()));
    let _ = fchown(file, Some(old.uid()), None);
}
