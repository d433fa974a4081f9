//! Finds the files that a script or a model names, in any letter case and with either slash.
//!
//! A name is first read as a path from each of the folders that are searched. Next it may be the end of a path
//! below one of them, as Ogre takes a bare name from any of its resource folders. Last, a path from another
//! machine, or one whose folders were flattened, is guessed from its file name. A file in a folder of another name
//! is never taken, and neither is one of several that fit equally well.

mod choice;
mod name;
mod outcome;
#[cfg(test)]
mod tests;
mod trail;

pub(crate) use name::fold;
pub use outcome::{Found, Match, Missing};
pub(crate) use trail::Trail;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use self::name::{Name, Origin, folded_name};
use crate::files::{self, is_built_in};

/// Paths by their folded file names.
type Index = HashMap<String, Vec<PathBuf>>;

/// An index for each folder, made when it is first needed.
#[derive(Clone, Default)]
struct Indexes(Arc<Mutex<HashMap<PathBuf, Arc<OnceLock<Index>>>>>);

impl Indexes {
    /// The paths whose folded name is `name`, among those that `list` gives for `folder`.
    fn named(&self, folder: &Path, name: &str, list: fn(&Path) -> Vec<PathBuf>) -> Vec<PathBuf> {
        let index = self.0.lock().expect("nothing panics under this lock").entry(folder.into()).or_default().clone();
        let index = index.get_or_init(|| {
            let mut index = Index::new();
            for path in list(folder) {
                index.entry(folded_name(&path)).or_default().push(path);
            }
            index
        });
        index.get(name).cloned().unwrap_or_default()
    }
}

/// Searches the folders around one file. Clones share the listings of folders.
#[derive(Clone, Default)]
pub struct Finder {
    roots: Vec<PathBuf>,
    resources: Vec<PathBuf>,
    /// The files and folders directly in a folder.
    entries: Indexes,
    /// The files anywhere below a folder.
    trees: Indexes,
    trail: Trail,
}

impl Finder {
    /// A finder that searches `resources` after the folders around a file.
    pub fn new(resources: &[PathBuf]) -> Self {
        Self { roots: resources.to_vec(), resources: resources.to_vec(), ..Self::default() }
    }

    /// The finder for names that stand in `file`: its folder, a sibling `textures`, the resources.
    #[must_use]
    pub fn around(&self, file: &Path) -> Self {
        let folder = files::folder_of(file);
        let parent = if folder.file_name().is_some() { files::folder_of(folder).to_owned() } else { folder.join("..") };
        let siblings = ["textures", "Textures", "TEXTURES"].map(|name| parent.join(name));
        let sibling = siblings.iter().find(|path| files::is_folder(path)).unwrap_or(&siblings[0]);
        let mut roots = vec![folder.to_owned(), sibling.clone()];
        roots.extend_from_slice(&self.resources);
        Self { roots, ..self.clone() }
    }

    /// The finder for a second file that this one's refers to. It searches around `file`, and then where this one does.
    #[must_use]
    pub fn starting_at(&self, file: &Path) -> Self {
        let roots = Self::new(&self.roots).around(file).roots;
        Self { roots, ..self.clone() }
    }

    /// The same finder, which notes on `trail` where it looks.
    #[must_use]
    pub(crate) fn leaving(self, trail: &Trail) -> Self {
        Self { trail: trail.clone(), ..self }
    }

    /// The places where this finder and its clones have looked.
    pub(crate) fn trail(&self) -> &Trail {
        &self.trail
    }

    /// The folders that are searched, each with everything below it.
    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// The file that `name` stands for, if there is one. [`Self::search`] also tells why there is none.
    pub fn find(&self, name: &str) -> Option<Found> {
        self.search(name).ok()
    }

    /// The file that `name` stands for.
    pub fn search(&self, name: &str) -> Result<Found, Missing> {
        let name = Name::parse(name, &self.roots);
        // A path such as `<built-in>/a.png` is complete, though it looks relative.
        if Path::new(&name.path).is_relative() && !files::is_on_disk(name.path.as_ref()) {
            let path = PathBuf::from(&name.path);
            return if files::exists(&path) { Ok(name.found(path, Match::AtPath)) } else { Err(name.missing(vec![])) };
        }
        // A picture of the material `wall` must not take the place of its texture `wall.png`. The program's own
        // results are therefore searched last, and are a guess.
        let outcome = match self.resolve(&name, |root, path| !files::is_result_below(root, path)) {
            Err(missing) if !missing.is_ambiguous => {
                self.resolve(&name, |_, _| true).map(|found| Found { how: Match::Guess, ..found })
            }
            outcome => outcome,
        };
        self.trail.note_files(self.roots.iter().map(|root| root.join(&name.path)));
        match &outcome {
            Ok(found) => self.trail.note_files([found.path.clone()]),
            Err(missing) => {
                self.trail.note_files(missing.candidates.clone());
                self.trail.note_searched(&self.roots);
            }
        }
        outcome
    }

    /// The same, for a name that may also be a folder's path.
    pub(crate) fn search_with_folders(&self, name: &str) -> Result<Found, Missing> {
        let parsed = Name::parse(name, &self.roots);
        if let Some(root) = self.roots.first() {
            let exact = root.join(&parsed.path);
            let spellings = if files::is_absent(&exact) { self.spellings(root, &parsed) } else { vec![exact] };
            if spellings.iter().any(|path| files::is_folder(path)) {
                return parsed.choose(spellings, Match::AtPath);
            }
        }
        self.search(name)
    }

    /// The file at `path`, or else the one beside it whose name differs only in letter case.
    pub(crate) fn in_any_case(&self, path: &Path) -> Option<PathBuf> {
        if files::exists(path) {
            return Some(path.to_owned());
        }
        self.entries
            .named(files::folder_of(path), &folded_name(path), entries)
            .into_iter()
            .find(|path| files::exists(path))
    }

    /// Tries the three ways of the module's description in turn. A file that is not at its path must be `eligible`.
    fn resolve(&self, name: &Name, eligible: Eligible) -> Result<Found, Missing> {
        // A lesson's own files come before the built-in ones, however deep in its folder they lie.
        let is_fallback = |root: &PathBuf| is_built_in(root) && self.resources.contains(root);
        for roots in self.roots.chunk_by(|a, b| is_fallback(a) == is_fallback(b)) {
            if let Some(outcome) = self.at_path(roots, name).or_else(|| self.deeper(roots, name, eligible)) {
                return outcome;
            }
        }
        self.guess(name, eligible)
    }

    /// Reads the name as a path from each of `roots`: first as it is spelt, and then in any letter case.
    fn at_path(&self, roots: &[PathBuf], name: &Name) -> Option<Result<Found, Missing>> {
        if let Some(path) = roots.iter().map(|root| root.join(&name.path)).find(|path| files::exists(path)) {
            return Some(Ok(name.found(path, Match::AtPath)));
        }
        for root in roots {
            let mut spellings = self.spellings(root, name);
            spellings.retain(|path| files::exists(path));
            if !spellings.is_empty() {
                return Some(name.choose(spellings, Match::AtPath));
            }
        }
        None
    }

    /// Reads the name as the end of a path below one of `roots`.
    fn deeper(&self, roots: &[PathBuf], name: &Name, eligible: Eligible) -> Option<Result<Found, Missing>> {
        if name.origin != Origin::Inside {
            return None;
        }
        for root in roots {
            let mut below = self.namesakes(root, name);
            below.retain(|path| name.shared_folders(path) == name.folders.len() && eligible(root, path));
            if !below.is_empty() {
                return Some(name.choose(below, Match::Below));
            }
        }
        None
    }

    /// Takes the file of the same file name that shares the most folders with the name, if it may have moved there.
    fn guess(&self, name: &Name, eligible: Eligible) -> Result<Found, Missing> {
        let mut candidates = Vec::new();
        for root in self.roots.iter().filter(|root| !is_built_in(root)) {
            let mut namesakes = self.namesakes(root, name);
            namesakes.retain(|path| eligible(root, path));
            candidates.extend_from_slice(&namesakes);
            let most = namesakes.iter().map(|path| name.shared_folders(path)).max();
            namesakes.retain(|path| Some(name.shared_folders(path)) == most);
            if namesakes.iter().any(|path| name.may_have_moved_to(path, root)) {
                return name.choose(namesakes, Match::Guess);
            }
        }
        Err(name.missing(candidates))
    }

    /// What lies at the name's path from `root`, with each part of that path in any letter case.
    fn spellings(&self, root: &Path, name: &Name) -> Vec<PathBuf> {
        if name.origin == Origin::Elsewhere {
            return Vec::new();
        }
        let mut paths = vec![root.join("../".repeat(name.steps_up))];
        for part in name.folders.iter().chain([&name.file]) {
            paths = paths.iter().flat_map(|folder| self.entries.named(folder, part, entries)).collect();
        }
        paths
    }

    /// The files below `root` that have the name's file name.
    fn namesakes(&self, root: &Path, name: &Name) -> Vec<PathBuf> {
        self.trees.named(root, &name.file, files::below)
    }
}

/// Tells whether the file at the second path, below the root at the first, may be taken.
type Eligible = fn(&Path, &Path) -> bool;

/// The files and folders directly in `folder`, sorted.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths = files::list(folder).unwrap_or_default();
    paths.sort();
    paths
}
