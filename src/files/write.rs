//! Writes files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::folder_of;
use crate::{Error, Result};

/// Several files that are all written in full before the first takes its name.
///
/// A batch that is dropped before [`Batch::commit`] replaces nothing.
#[derive(Default)]
pub struct Batch {
    /// Each temporary file, and the path that it will take.
    pending: Vec<(TempPath, PathBuf)>,
}

impl Batch {
    /// Writes `bytes` under a temporary name, making the folder of `path` if need be.
    ///
    /// A file that is replaced keeps its permissions, and a symbolic link is written through.
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = write_beside(&target, bytes).map_err(|source| Error::Write { path: path.to_owned(), source })?;
        self.pending.push((file.into_temp_path(), target));
        Ok(())
    }

    /// Gives every file its name, in the order in which they were added.
    pub fn commit(self) -> Result<()> {
        for (temporary, path) in self.pending {
            temporary.persist(&path).map_err(|failure| Error::Write { path, source: failure.error })?;
        }
        Ok(())
    }
}

fn write_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(path))?;
    // The file is opened here, so that it gets the user's usual permissions and not a temporary file's.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".multitex").make_in(folder_of(path), create)?;
    if let Ok(replaced) = path.metadata() {
        file.as_file().set_permissions(replaced.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

/// Writes one file whole or not at all, as [`Batch::add`] describes.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    // Renaming onto a device or a pipe, such as /dev/stdout, would replace it.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return fs::write(path, bytes).map_err(|source| Error::Write { path: path.to_owned(), source });
    }
    let mut batch = Batch::default();
    batch.add(path, bytes)?;
    batch.commit()
}

/// Writes `STEM-1.SUFFIX`, or the next number that is free, and returns its path.
pub fn write_numbered(stem: &str, suffix: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path_of = |number: u32| PathBuf::from(format!("{stem}-{number}.{suffix}"));
    let mut number = 1;
    let mut file = write_beside(&path_of(1), bytes).map_err(|source| Error::Write { path: path_of(1), source })?;
    loop {
        match file.persist_noclobber(path_of(number)) {
            Ok(_) => return Ok(path_of(number)),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                file = taken.file;
                number += 1;
            }
            Err(failure) => return Err(Error::Write { path: path_of(number), source: failure.error }),
        }
    }
}
