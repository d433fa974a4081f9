//! A record of where files were looked for, so that a window can watch those places.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use super::is_built_in;

/// Clones share one record. It only grows, so it also holds what a failed reload looked for.
#[derive(Clone, Default)]
pub struct Trail(Arc<Mutex<Places>>);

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
        self.places().files.extend(paths.into_iter().filter(|path| !is_built_in(path)));
    }

    pub(super) fn note_searched(&self, folders: &[PathBuf]) {
        self.places().searched.extend(folders.iter().filter(|folder| !is_built_in(folder)).cloned());
    }
}

/// Trails are equal if they are clones of one.
impl PartialEq for Trail {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
