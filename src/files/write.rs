//! Writes files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::signals::Delay;
use super::{folder_of, is_stream};
use crate::{Error, Result};

/// Several files that are all written in full before the first takes its name.
///
/// A batch that is dropped before [`Batch::commit`] leaves nothing behind. Ctrl+C waits until a batch is committed or
/// dropped, so make one only when its contents are ready.
#[derive(Default)]
pub struct Batch {
    /// Each temporary file, and the path that it will take.
    pending: Vec<(TempPath, PathBuf)>,
    /// The folders that were made for them, each after its parent.
    new_folders: Vec<PathBuf>,
    _delay: Delay,
}

impl Batch {
    /// Writes `bytes` under a temporary name, making the folder of `path` if need be.
    ///
    /// A file that is replaced keeps its permissions, a read-only one is refused, and a symbolic link is written
    /// through.
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let target = behind_links(path);
        let temporary = self.write_beside(&target, bytes).map_err(cannot_write(path))?;
        self.pending.push((temporary, target));
        Ok(())
    }

    /// Gives every file its name, in the order in which they were added.
    pub fn commit(mut self) -> Result<()> {
        for (temporary, path) in std::mem::take(&mut self.pending) {
            temporary.persist(&path).map_err(|failure| Error::Write { path, source: failure.error })?;
        }
        Ok(())
    }

    fn write_beside(&mut self, path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
        let permissions = permissions_to_keep(path)?;
        let folder = folder_of(path);
        let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        self.new_folders.extend(missing.into_iter().rev().map(Path::to_owned));
        fs::create_dir_all(folder)?;
        temporary_file(folder, &|mut file| {
            if let Some(permissions) = &permissions {
                // File systems such as FAT have no permissions to keep, and refuse this.
                file.set_permissions(permissions.clone()).ok();
            }
            file.write_all(bytes)
        })
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.pending.clear();
        for folder in self.new_folders.iter().rev() {
            // This removes only the folders that have stayed empty.
            fs::remove_dir(folder).ok();
        }
    }
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Write { path: path.to_owned(), source }
}

/// Where the symbolic link at `path` leads, even if nothing is there yet; otherwise `path` itself.
fn behind_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    // Links can form a circle, so only as many are followed as Linux would.
    for _ in 0..40 {
        let Ok(target) = path.read_link() else { break };
        path = folder_of(&path).join(target);
    }
    path
}

/// The permissions of the file at `path`, if there is one. It is an error if what is there cannot be replaced.
fn permissions_to_keep(path: &Path) -> io::Result<Option<fs::Permissions>> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(found) if !found.is_file() => Err(io::Error::other("a folder or a device has this name")),
        Ok(found) if found.permissions().readonly() => Err(io::Error::other("the file is read-only")),
        Ok(found) => Ok(Some(found.permissions())),
    }
}

/// Writes a new file's contents.
type Fill<'a> = &'a dyn Fn(&fs::File) -> io::Result<()>;

/// A filled file with a temporary name in `folder`, and with the user's usual permissions.
fn temporary_file(folder: &Path, fill: Fill) -> io::Result<TempPath> {
    // Not every file system has files without names.
    #[cfg(target_os = "linux")]
    if let Ok(temporary) = named_once_filled(folder, fill) {
        return Ok(temporary);
    }
    let file = tempfile::Builder::new().prefix(".multitex").make_in(folder, |name| fs::File::create_new(name))?;
    fill(file.as_file())?;
    Ok(file.into_temp_path())
}

/// Fills a file that has no name yet, of which even SIGKILL leaves nothing.
#[cfg(target_os = "linux")]
fn named_once_filled(folder: &Path, fill: Fill) -> io::Result<TempPath> {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
    use std::os::fd::AsRawFd;

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = fs::File::from(open(folder, flags, Mode::from_raw_mode(0o666))?);
    fill(&file)?;
    let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| linkat(CWD, &descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW).map_err(io::Error::from);
    Ok(tempfile::Builder::new().prefix(".multitex").make_in(folder, link)?.into_temp_path())
}

/// Finds out, without leaving a trace, whether files can be made in `folder`, which need not exist yet.
pub(super) fn check_folder(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    let _delay = Delay::default();
    // Only the error's kind is kept, since its message would name the temporary file.
    tempfile::tempfile_in(existing).map_err(|error| cannot_write(folder)(error.kind().into()))?;
    Ok(())
}

/// Finds out, without leaving a trace, whether a file can be written at `path`.
pub(super) fn check_file(path: &Path) -> Result<()> {
    permissions_to_keep(path).map_err(cannot_write(path))?;
    check_folder(folder_of(&behind_links(path))).map_err(|error| match error {
        Error::Write { source, .. } => cannot_write(path)(source),
        other => other,
    })
}

/// Writes one file whole or not at all, as [`Batch::add`] describes.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_stream(path) {
        return fs::write(path, bytes).map_err(cannot_write(path));
    }
    let mut batch = Batch::default();
    batch.add(path, bytes)?;
    batch.commit()
}

/// Deletes the file at `path`.
pub fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).map_err(cannot_write(path))
}

/// Writes `STEM-1.SUFFIX`, or the next number that is free, and returns its path.
pub fn write_numbered(stem: &str, suffix: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path_of = |number: u32| PathBuf::from(format!("{stem}-{number}.{suffix}"));
    let first = path_of(1);
    let _delay = Delay::default();
    let mut temporary =
        temporary_file(folder_of(&first), &|mut file| file.write_all(bytes)).map_err(cannot_write(&first))?;
    let mut number = 1;
    loop {
        match temporary.persist_noclobber(path_of(number)) {
            Ok(()) => return Ok(path_of(number)),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                temporary = taken.path;
                number += 1;
            }
            Err(failure) => return Err(Error::Write { path: path_of(number), source: failure.error }),
        }
    }
}
