//! A file's name as a script or a model has it, and how well a path answers to it.

use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::files;

/// The form in which names are compared: lower case, with the accents composed that macOS stores apart.
pub fn fold(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// The last part of `path`, folded.
pub fn folded_name(path: &Path) -> String {
    fold(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// The folded names of the folders on the way to the file at `path`.
fn folders_of(path: &Path) -> Vec<String> {
    let folders = files::folder_of(path).components().filter(|part| matches!(part, Component::Normal(_)));
    folders.map(|folder| fold(&folder.as_os_str().to_string_lossy())).collect()
}

/// Where a name's path leads.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// It stays inside the folder that it counts from.
    Inside,
    /// It begins with `..`.
    Above,
    /// It is an absolute path or a URL that leads into none of the folders that are searched.
    Elsewhere,
}

/// A name, taken apart for comparing with paths.
pub struct Name<'a> {
    pub written: &'a str,
    /// The name with forward slashes.
    pub path: String,
    pub origin: Origin,
    /// How many `..` it begins with.
    pub steps_up: usize,
    /// The folders after those, folded.
    pub folders: Vec<String>,
    /// The last part, folded.
    pub file: String,
}

impl<'a> Name<'a> {
    /// An absolute path into one of `roots` is this machine's own, so it is held to the rules for a relative one.
    pub fn parse(written: &'a str, roots: &[PathBuf]) -> Self {
        let path = written.strip_prefix("file://").unwrap_or(written).replace('\\', "/");
        let is_absolute = path.starts_with('/') || path.starts_with("~/") || path.contains(":/");
        let inside = |root: &PathBuf| Path::new(&path).strip_prefix(files::absolute(root)).ok()?.to_str();
        let relative = if is_absolute { roots.iter().find_map(inside) } else { Some(path.as_str()) };
        let mut steps_up = 0;
        let mut folders = Vec::new();
        for part in relative.unwrap_or(&path).split('/') {
            match part {
                "" | "." => {}
                ".." if folders.is_empty() => steps_up += 1,
                ".." => {
                    folders.pop();
                }
                _ => folders.push(fold(part)),
            }
        }
        let origin = match relative {
            None => Origin::Elsewhere,
            Some(_) if steps_up > 0 => Origin::Above,
            Some(_) => Origin::Inside,
        };
        let file = folders.pop().unwrap_or_default();
        Self { written, path, origin, steps_up, folders, file }
    }

    /// How many of its folders, counted from the file upwards, `path` has too.
    pub fn shared_folders(&self, path: &Path) -> usize {
        let folders = folders_of(&files::absolute(path));
        self.folders.iter().rev().zip(folders.iter().rev()).take_while(|(own, other)| own == other).count()
    }

    /// Whether the file at `path`, below `root`, can be the one that this name meant before the files were moved.
    pub fn may_have_moved_to(&self, path: &Path, root: &Path) -> bool {
        if self.origin == Origin::Elsewhere {
            return true;
        }
        let folders = folders_of(path.strip_prefix(root).unwrap_or(path));
        // A model that is passed on often has its outside files gathered beside it, or in `textures`.
        if self.origin == Origin::Above && (folders.is_empty() || folders == ["textures"]) {
            return self.folders.is_empty() || !self.has_its_folder(root);
        }
        // Flattening drops folders from a path, and adds none.
        let mut own = self.folders.iter();
        folders.iter().all(|folder| own.any(|own| own == folder)) && !self.has_its_folder(root)
    }

    fn has_its_folder(&self, root: &Path) -> bool {
        files::is_folder(files::folder_of(&root.join(&self.path)))
    }
}
