//! A record of where files were looked for, so that a window can watch those places.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::files::is_on_disk;

/// A record of the places on the disk that a finder has looked at.
///
/// Clones share one record. It only grows, so it also holds what a failed reload looked for.
#[derive(Clone, Default)]
pub struct Trail(Arc<Mutex<Places>>);

/// What a trail holds.
#[derive(Default)]
pub struct Places {
    /// The paths that were tried, whether or not a file was there.
    pub files: BTreeSet<PathBuf>,
    /// The folders below which a file was looked for in vain.
    pub searched: BTreeSet<PathBuf>,
}

impl Trail {
    pub fn places(&self) -> MutexGuard<'_, Places> {
        self.0.lock().expect("nothing panics under this lock")
    }

    /// How many places it holds.
    pub fn count(&self) -> usize {
        let places = self.places();
        places.files.len() + places.searched.len()
    }

    pub(super) fn note_files(&self, paths: impl IntoIterator<Item = PathBuf>) {
        self.places().files.extend(paths.into_iter().filter(|path| is_on_disk(path)));
    }

    pub(super) fn note_searched(&self, folders: &[PathBuf]) {
        self.places().searched.extend(folders.iter().filter(|folder| is_on_disk(folder)).cloned());
    }
}

/// Trails are equal if they are clones of one.
impl PartialEq for Trail {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
