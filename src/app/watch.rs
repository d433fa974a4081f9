//! Notices when a document's files change. It watches their folders, since many editors save by
//! renaming a new file onto the old one.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::document::Document;
use crate::files;

pub struct Watch {
    watcher: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    /// The names of the files that matter, in lower case. Those that are still missing count too.
    names: HashSet<String>,
}

/// The files that something was read from, and the names that were looked for in these folders.
#[derive(Default)]
pub struct Watched {
    pub paths: Vec<PathBuf>,
    pub names: BTreeSet<String>,
    pub folders: Vec<PathBuf>,
}

impl Watched {
    pub fn of(document: &Document) -> Self {
        let (library, finder) = (&document.library, document.library.finder());
        let lookups = || document.materials.iter().flat_map(|material| material.lookups());
        let textures = lookups().flat_map(|lookup| library.parts(&lookup.texture.files, lookup.texture.kind));
        let routines = lookups().filter_map(|lookup| Some(lookup.routine.as_ref()?.file.clone()));
        let names: BTreeSet<_> = textures.chain(routines).chain(library.asked_for.iter().cloned()).collect();
        let paths = [document.path.clone(), document.path.with_extension("material")]
            .into_iter()
            .chain(document.scene.buffers.clone())
            .chain(document.lesson.iter().flat_map(|lesson| lesson.files.clone()))
            .chain(document.script.iter().flat_map(|script| script.files.clone()))
            .chain(names.iter().filter_map(|name| Some(finder.find(name)?.path)));
        Self { paths: paths.collect(), names, folders: finder.roots().to_vec() }
    }
}

fn bare(path: &Path) -> String {
    path.to_string_lossy().rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase()
}

impl Watch {
    /// `changed` is called on another thread.
    pub fn new(changed: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Self> {
        // Reloading reads the files, and that must not count as a change.
        let handler = move |event: notify::Result<notify::Event>| {
            event
                .into_iter()
                .filter(|event| !matches!(event.kind, EventKind::Access(_)))
                .for_each(|event| changed(event.paths))
        };
        Ok(Self { watcher: notify::recommended_watcher(handler)?, folders: BTreeSet::new(), names: HashSet::new() })
    }

    /// Watches these files, and no others.
    pub fn follow(&mut self, Watched { paths, names, folders }: Watched) -> notify::Result<()> {
        // A link's target changes in its own folder.
        let paths: Vec<_> = paths.iter().filter_map(|path| path.canonicalize().ok()).chain(paths.clone()).collect();
        self.names = paths.iter().map(|path| bare(path)).chain(names.iter().map(|name| bare(name.as_ref()))).collect();
        let folders = paths.iter().map(|path| files::folder_of(path)).chain(folders.iter().map(PathBuf::as_path));
        let folders: BTreeSet<_> = folders.filter_map(|folder| folder.canonicalize().ok()).collect();
        for gone in self.folders.difference(&folders) {
            // A folder that was deleted is no longer watched anyway.
            self.watcher.unwatch(gone).ok();
        }
        let known = std::mem::replace(&mut self.folders, folders);
        self.folders.difference(&known).try_for_each(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive))
    }

    pub fn concerns(&self, path: &Path) -> bool {
        self.names.contains(&bare(path))
    }
}
