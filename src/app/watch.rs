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

    /// Watches the files of `document`, and no others.
    pub fn follow(&mut self, document: &Document) -> notify::Result<()> {
        let (library, finder) = (&document.library, document.library.finder());
        let lookups = || document.materials.iter().flat_map(|material| material.lookups());
        let textures: BTreeSet<_> =
            lookups().flat_map(|lookup| library.parts(&lookup.texture.files, lookup.texture.kind)).collect();
        let own = [document.path.clone(), document.path.with_extension("material")];
        let sources = own
            .into_iter()
            .chain(document.scene.buffers.clone())
            .chain(document.lesson.iter().flat_map(|lesson| lesson.files.clone()))
            .chain(lookups().filter_map(|lookup| library.routine_file(&lookup.routine.as_ref()?.file)))
            .chain(document.script.iter().flat_map(|script| script.files.clone()));
        let paths: Vec<_> = sources.chain(textures.iter().filter_map(|name| Some(finder.find(name)?.path))).collect();
        // A link's target changes in its own folder.
        let paths: Vec<_> = paths.iter().filter_map(|path| path.canonicalize().ok()).chain(paths.clone()).collect();
        self.names =
            paths.iter().map(|path| bare(path)).chain(textures.iter().map(|name| bare(name.as_ref()))).collect();
        let folders =
            paths.iter().map(|path| files::folder_of(path)).chain(finder.roots().iter().map(PathBuf::as_path));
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
