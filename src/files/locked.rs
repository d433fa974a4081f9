//! Folders that one run of the program has to itself.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// A folder that no other run can take while this exists. The system frees the lock however the program ends.
pub struct LockedFolder {
    path: PathBuf,
    lock: File,
}

impl LockedFolder {
    /// Makes a new folder in `parent`, with a name that begins with `prefix`.
    pub fn create(parent: &Path, prefix: &str) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        Self::take(tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?.keep())
    }

    /// Takes a folder that exists. It is an error if another run holds it.
    pub fn take(path: PathBuf) -> io::Result<Self> {
        let lock = File::create(path.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { path, lock })
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Deletes the folder and everything in it, as far as that is possible.
    pub fn delete(self) {
        // Windows cannot delete a file that is open.
        drop(self.lock);
        fs::remove_dir_all(self.path).ok();
    }
}
