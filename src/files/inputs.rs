//! Remembers the files that this run has read, so that no command replaces one of them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

/// What is the same for every path that leads to one file: its device and its inode.
#[cfg(unix)]
type Identity = (u64, u64);

#[cfg(unix)]
fn identity(path: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    let file = path.metadata().ok().filter(|found| found.is_file())?;
    Some((file.dev(), file.ino()))
}

/// What is the same for every path that leads to one file: its canonical path.
#[cfg(not(unix))]
type Identity = std::path::PathBuf;

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<Identity> {
    path.canonicalize().ok()
}

static INPUTS: Mutex<BTreeSet<Identity>> = Mutex::new(BTreeSet::new());

/// Counts the file at `path` as an input. Reading a file does this, so callers need it only for a file that the
/// input names and that they read later or never.
pub fn note_input(path: &Path) {
    if let Some(file) = identity(path) {
        INPUTS.lock().expect("nothing panics under this lock").insert(file);
    }
}

/// Whether `path` leads to an input, by whatever link or spelling.
pub fn is_input(path: &Path) -> bool {
    identity(path).is_some_and(|file| INPUTS.lock().expect("nothing panics under this lock").contains(&file))
}
