//! The names of the files in a volume that is not the disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::{Entry, Reach};

/// A path within a tree, as the names of its parts. It has no `.` and no `..`.
type Parts = Vec<String>;

/// Files by their paths below a mount point. A folder exists wherever a file lies below it.
pub struct Tree<File> {
    mount_point: PathBuf,
    /// The order keeps everything below one folder together.
    files: BTreeMap<Parts, File>,
}

impl<File> Tree<File> {
    /// A name may have either slash. It is only a name: no `..`, drive or leading slash takes it out of the tree.
    pub fn new(mount_point: &Path, files: impl IntoIterator<Item = (impl AsRef<str>, File)>) -> Self {
        let files = files.into_iter().map(|(name, file)| (split(name.as_ref()).parts, file));
        Self { mount_point: mount_point.to_owned(), files: files.filter(|(parts, _)| !parts.is_empty()).collect() }
    }

    /// Whether `path` begins with the mount point.
    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.mount_point)
    }

    pub fn file(&self, path: &Path) -> io::Result<&File> {
        self.files.get(&self.parts_of(path)?).ok_or_else(not_found)
    }

    pub fn entry(&self, path: &Path, size_of: fn(&File) -> u64) -> io::Result<Entry> {
        let parts = self.parts_of(path)?;
        match self.files.get(&parts) {
            Some(file) => Ok(Entry::File { size: size_of(file) }),
            None if self.is_folder(&parts) => Ok(Entry::Folder),
            None => Err(not_found()),
        }
    }

    pub fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let parts = self.parts_of(folder)?;
        if !self.is_folder(&parts) {
            return Err(not_found());
        }
        let mut names: Vec<_> = self.below(&parts).map(|rest| &rest[0]).collect();
        names.dedup();
        Ok(names.into_iter().map(|name| folder.join(name)).collect())
    }

    pub fn walk(&self, folder: &Path, reach: Reach) -> Vec<PathBuf> {
        let Ok(parts) = self.parts_of(folder) else { return Vec::new() };
        let is_hidden = |rest: &[String]| rest.iter().any(|part| part.starts_with('.'));
        let reached = self.below(&parts).filter(|rest| rest.len() <= reach.depth && (reach.hidden || !is_hidden(rest)));
        reached.take(reach.entries).map(|rest| joined(folder, rest)).collect()
    }

    pub fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        let parts = self.parts_of(path)?;
        if !self.files.contains_key(&parts) && !self.is_folder(&parts) {
            return Err(not_found());
        }
        Ok(joined(&self.mount_point, &parts))
    }

    fn parts_of(&self, path: &Path) -> io::Result<Parts> {
        let relative = path.strip_prefix(&self.mount_point).ok().and_then(Path::to_str).ok_or_else(not_found)?;
        let name = split(relative);
        if name.leads_out { Err(not_found()) } else { Ok(name.parts) }
    }

    fn is_folder(&self, parts: &[String]) -> bool {
        parts.is_empty() || self.below(parts).next().is_some()
    }

    /// The rest of the path of each file below `folder`.
    fn below<'a>(&'a self, folder: &'a [String]) -> impl Iterator<Item = &'a [String]> {
        let from_folder_on = self.files.range(folder.to_vec()..);
        from_folder_on.map_while(move |(parts, _)| parts.strip_prefix(folder)).filter(|rest| !rest.is_empty())
    }
}

/// A file's name, split at its slashes.
struct SplitName {
    parts: Parts,
    /// Whether a `..` had no folder before it to cancel.
    leads_out: bool,
}

fn split(name: &str) -> SplitName {
    let mut parts = Vec::new();
    let mut leads_out = false;
    // Each piece is parsed alone, so that Windows cannot take one for a drive when they are joined again.
    for component in name.split(['/', '\\']).flat_map(|piece| Path::new(piece).components()) {
        match component {
            Component::Normal(part) => parts.push(part.to_string_lossy().into_owned()),
            Component::ParentDir => leads_out |= parts.pop().is_none(),
            Component::CurDir | Component::RootDir | Component::Prefix(_) => {}
        }
    }
    SplitName { parts, leads_out }
}

fn joined(folder: &Path, parts: &[String]) -> PathBuf {
    let mut path = folder.to_owned();
    path.extend(parts);
    path
}

fn not_found() -> io::Error {
    io::ErrorKind::NotFound.into()
}
