//! Turns the paths that fit a name into the outcome of the search.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::name::{Name, folded_name};
use super::outcome::{Found, Match, Missing};
use crate::files;

impl Name<'_> {
    /// The one among `paths` that is meant. There must be at least one.
    pub fn choose(&self, mut paths: Vec<PathBuf>, how: Match) -> Result<Found, Missing> {
        if paths.iter().any(|path| self.is_spelt_like(path)) {
            paths.retain(|path| self.is_spelt_like(path));
        }
        if paths[1..].iter().all(|other| are_copies(&paths[0], other)) {
            Ok(self.found(paths.swap_remove(0), how))
        } else {
            Err(Missing { is_ambiguous: true, ..self.missing(paths) })
        }
    }

    /// The outcome in which the file at `path` is taken.
    pub fn found(&self, mut path: PathBuf, how: Match) -> Found {
        // Where the file system ignores case, only the canonical path tells how the file is spelt.
        if !path.is_symlink()
            && let Ok(canonical) = files::canonical(&path)
            && folded_name(&canonical) == self.file
            && let Some(stored) = canonical.file_name()
        {
            path.set_file_name(stored);
        }
        Found { wrong_case: !self.is_spelt_like(&path), name: self.written.into(), how, path }
    }

    /// The outcome in which none of `candidates` is taken.
    pub fn missing(&self, mut candidates: Vec<PathBuf>) -> Missing {
        // Folders that are searched may lie inside one another.
        let mut seen = HashSet::new();
        candidates.retain(|path| seen.insert(files::identity(path)));
        Missing { name: self.written.into(), candidates, is_ambiguous: false }
    }

    fn is_spelt_like(&self, path: &Path) -> bool {
        path.file_name() == Path::new(&self.path).file_name()
    }
}

fn are_copies(a: &Path, b: &Path) -> bool {
    let have_one_size = files::entry(a).ok() == files::entry(b).ok();
    have_one_size && files::read(a).is_ok_and(|a| files::read(b).is_ok_and(|b| a == b))
}
