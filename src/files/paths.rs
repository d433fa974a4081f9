//! Asks what a path leads to, in whichever volume it lies.

use std::io;
use std::path::{Path, PathBuf};

use super::volume::{BUILT_IN, Entry, Reach, Volume};
use crate::base::limits;

/// What `path` leads to, through any symbolic links.
pub fn entry(path: &Path) -> io::Result<Entry> {
    Volume::of(path).entry(path)
}

/// Whether an ordinary file is at `path`.
pub fn exists(path: &Path) -> bool {
    matches!(entry(path), Ok(Entry::File { .. }))
}

/// Whether a folder is at `path`.
pub fn is_folder(path: &Path) -> bool {
    matches!(entry(path), Ok(Entry::Folder))
}

/// Whether `path` is a device or a pipe, such as /dev/stdout.
pub fn is_stream(path: &Path) -> bool {
    matches!(entry(path), Ok(Entry::Stream))
}

/// Whether nothing at all is at `path`: no file, no folder and no stream.
pub fn is_absent(path: &Path) -> bool {
    entry(path).is_err()
}

/// Whether `path` leads to the disk, where alone files can change or be written.
pub fn is_on_disk(path: &Path) -> bool {
    matches!(*Volume::of(path), Volume::Disk)
}

/// Whether `path` leads into the embedded assets.
pub fn is_built_in(path: &Path) -> bool {
    path.starts_with(BUILT_IN)
}

/// The one spelling that all paths to the same file or folder have. It is an error if nothing is there.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    Volume::of(path).canonical(path)
}

/// The [`canonical`] path, or `path` itself if nothing is there.
pub fn identity(path: &Path) -> PathBuf {
    canonical(path).unwrap_or_else(|_| path.to_owned())
}

/// Whether both paths lead to one file that exists.
pub fn is_same(a: &Path, b: &Path) -> bool {
    canonical(a).is_ok_and(|a| canonical(b).is_ok_and(|b| a == b))
}

/// A spelling of `path` that does not depend on the current folder. It follows no links.
pub fn absolute(path: &Path) -> PathBuf {
    if !is_on_disk(path) {
        return path.to_owned();
    }
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// The folder that holds `path`; `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The suffix of `path` in lower case, without the dot.
pub fn suffix(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The files and folders directly in `folder`, in no particular order.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Volume::of(folder).list(folder)
}

/// The folders directly in `folder`.
pub fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths = list(folder).unwrap_or_default();
    paths.retain(|path| is_folder(path));
    paths
}

/// The files below `folder` within the limits of a search, the nearest first. Hidden ones are passed over.
pub fn below(folder: &Path) -> Vec<PathBuf> {
    let reach = Reach { depth: limits::SEARCH_DEPTH, entries: limits::SEARCH_ENTRIES, hidden: false };
    let files = Volume::of(folder).walk(folder, reach).into_iter().flatten();
    let mut by_depth: Vec<_> = files.map(|path| (path.components().count(), path)).collect();
    by_depth.sort();
    by_depth.into_iter().map(|(_, path)| path).collect()
}

/// Every file below `folder`, and an error for each place that could not be listed.
pub fn all_below(folder: &Path) -> Vec<Result<PathBuf, impl std::error::Error + use<>>> {
    Volume::of(folder).walk(folder, Reach { depth: usize::MAX, entries: usize::MAX, hidden: true })
}
