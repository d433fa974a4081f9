//! Notices when the files on show change, appear or go.
//!
//! Editors save by renaming a new file onto the old one, and tools replace whole folders, which ends a watch on
//! either. So every folder on the way to a file is watched, changes are told by name, and a folder whose name
//! turns up in a change is watched anew.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::limits;
use crate::document::Document;
use crate::files;
use crate::files::finder::{Trail, fold};

/// The files and folders whose changes matter to a window.
#[derive(Default, PartialEq)]
pub struct Watched {
    /// The files that were opened by their paths.
    pub files: Vec<PathBuf>,
    /// The folders in which any file counts.
    pub albums: Vec<PathBuf>,
    /// The trail tells where the files that those name were looked for.
    pub trail: Trail,
}

impl Watched {
    pub fn of(document: &Document) -> Self {
        let mut files = document.files();
        files.retain(|path| files::is_on_disk(path));
        Self { files, albums: Vec::new(), trail: document.library.finder().trail().clone() }
    }
}

/// A filter picks the events that matter, on the watcher's thread.
#[derive(Default)]
struct Filter {
    /// The folded names of the files, and of the folders on the way to them.
    names: HashSet<String>,
    /// The folders in which a new folder may bring a file that is missing.
    searched: HashSet<PathBuf>,
    albums: HashSet<PathBuf>,
}

impl Filter {
    fn changes_in(&self, event: Event) -> Vec<PathBuf> {
        if event.need_rescan() {
            // Events were lost. The root is on the way to every file.
            return vec!["/".into()];
        }
        let keeps_its_name = matches!(event.kind, EventKind::Modify(how) if !matches!(how, ModifyKind::Name(_)));
        event.paths.into_iter().filter(|path| self.matters(path, keeps_its_name)).collect()
    }

    fn matters(&self, path: &Path, keeps_its_name: bool) -> bool {
        let name = name_of(path);
        let folder = files::folder_of(path);
        if path.is_dir() {
            // Some systems report a folder as modified whenever anything in it is.
            !keeps_its_name && (self.names.contains(&name) || self.searched.contains(folder))
        } else {
            self.names.contains(&name) || (self.albums.contains(folder) && !name.starts_with('.'))
        }
    }
}

/// The moment at which the watches were set.
#[derive(Clone, Copy)]
struct Armed {
    time: SystemTime,
    /// The trail had this count then.
    trail_count: usize,
}

/// A watch asks the system for the events in the folders of the [`Watched`] files, and tells which files have changed.
pub struct Watch {
    watcher: RecommendedWatcher,
    filter: Arc<Mutex<Filter>>,
    watched: Watched,
    /// The working folder at the start.
    home: PathBuf,
    /// The files that are followed, as their readers spell them.
    files: BTreeSet<PathBuf>,
    /// The canonical paths of the folders that have a watch.
    folders: HashSet<PathBuf>,
    armed: Option<Armed>,
    started: SystemTime,
    /// Why some changes cannot be noticed.
    pub fault: Option<notify::Error>,
}

impl Watch {
    /// `changed` is called on another thread.
    pub fn new(changed: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Self> {
        let filter = Arc::<Mutex<Filter>>::default();
        let shared = filter.clone();
        let handler = move |event: notify::Result<Event>| {
            let Ok(event) = event else { return };
            let paths = shared.lock().expect("nothing panics under this lock").changes_in(event);
            if !paths.is_empty() {
                changed(paths);
            }
        };
        // Reloading reads the files, and that must not count as a change.
        let watcher = RecommendedWatcher::new(handler, Config::default().with_event_kinds(EventKindMask::CORE))?;
        Ok(Self {
            watcher,
            filter,
            watched: Watched::default(),
            home: std::env::current_dir().unwrap_or_default(),
            files: BTreeSet::new(),
            folders: HashSet::new(),
            armed: None,
            started: SystemTime::now(),
            fault: None,
        })
    }

    /// Watches these files, and no others. Returns what [`Self::keep_up`] does.
    pub fn follow(&mut self, watched: Watched) -> Vec<PathBuf> {
        if watched == self.watched {
            return self.keep_up();
        }
        self.watched = watched;
        self.arm()
    }

    /// Also watches what has been looked for since the last call. Returns the files that may have been saved after
    /// they were read and before they were watched.
    pub fn keep_up(&mut self) -> Vec<PathBuf> {
        let has_grown = self.armed.is_some_and(|armed| armed.trail_count != self.watched.trail.count());
        if has_grown { self.arm() } else { Vec::new() }
    }

    /// Renews the watches after events at `paths`, and returns the files that those events may have changed. Call
    /// it before the files are read, so that no later change is lost.
    pub fn settle(&mut self, paths: &[PathBuf]) -> Vec<PathBuf> {
        // If the working folder was replaced, relative paths lead into the old one until it is entered again.
        std::env::set_current_dir(&self.home).ok();
        let names: HashSet<_> = paths.iter().map(|path| name_of(path)).collect();
        let is_named = |path: &Path| names.contains(&name_of(path));
        for replaced in self.folders.extract_if(|folder| folder.ancestors().any(is_named)) {
            // A folder that was deleted has lost its watch already.
            self.watcher.unwatch(&replaced).ok();
        }
        let mut changed = self.arm();
        for file in &self.files {
            let mut way = BTreeSet::new();
            add_way_to(file, &mut way);
            if way.iter().any(|step| is_named(step)) {
                changed.push(file.clone());
            }
        }
        changed
    }

    /// Sets the watches for what is followed now. Returns the newly followed files that were saved since the last time.
    fn arm(&mut self) -> Vec<PathBuf> {
        let since = self.armed.map_or(self.started, |armed| armed.time);
        self.armed = Some(Armed { time: SystemTime::now(), trail_count: self.watched.trail.count() });
        self.fault = None;
        let searched = self.watched.trail.places().searched.clone();
        let mut followed = self.watched.trail.places().files.clone();
        followed.extend(self.watched.files.iter().cloned());
        let albums = self.watched.albums.clone();
        let mut way = BTreeSet::new();
        for path in followed.iter().chain(&searched).chain(&albums) {
            add_way_to(path, &mut way);
            // The working folder may have been moved away, and another may yet take its place.
            add_way_to(&self.home.join(path), &mut way);
        }
        self.filter().names = way.iter().map(|step| name_of(step)).collect();
        let earlier = std::mem::take(&mut self.folders);
        // Parents come first, so a folder is either there when its turn comes, or its making is noticed.
        let parents: BTreeSet<_> = way.iter().filter_map(|step| step.parent()).collect();
        for folder in parents {
            self.watch(folder, &earlier);
        }
        let mut watched_albums = HashSet::new();
        for album in &albums {
            if let Some(album) = self.watch(album, &earlier) {
                watched_albums.insert(album);
            }
        }
        self.filter().albums = watched_albums;
        self.watch_below(searched, &earlier);
        for unneeded in earlier.difference(&self.folders) {
            self.watcher.unwatch(unneeded).ok();
        }
        let fresh = followed.difference(&self.files).filter(|file| was_saved_since(file, since)).cloned().collect();
        self.files = followed;
        fresh
    }

    /// Watches the folders in which a missing file may turn up, the nearest first.
    fn watch_below(&mut self, roots: BTreeSet<PathBuf>, earlier: &HashSet<PathBuf>) {
        let mut pending = VecDeque::from_iter(roots);
        let mut searched = HashSet::new();
        while searched.len() < limits::WATCHED_FOLDERS
            && let Some(folder) = pending.pop_front()
        {
            if let Some(folder) = self.watch(&folder, earlier)
                && searched.insert(folder.clone())
            {
                self.filter().searched.insert(folder.clone());
                pending.extend(files::folders_in(&folder).into_iter().filter(|own| !name_of(own).starts_with('.')));
            }
        }
        self.filter().searched = searched;
    }

    /// Watches `folder` if it exists and is not among the `earlier` ones, and returns its canonical path.
    fn watch(&mut self, folder: &Path, earlier: &HashSet<PathBuf>) -> Option<PathBuf> {
        let folder = folder.canonicalize().ok()?;
        if !earlier.contains(&folder)
            && !self.folders.contains(&folder)
            && let Err(error) = self.watcher.watch(&folder, RecursiveMode::NonRecursive)
        {
            // It is no fault if a folder has just gone, or is one on the way that we may not list.
            if folder.read_dir().is_ok() {
                self.fault = Some(error);
            }
            return None;
        }
        self.folders.insert(folder.clone());
        Some(folder)
    }

    fn filter(&self) -> std::sync::MutexGuard<'_, Filter> {
        self.filter.lock().expect("nothing panics under this lock")
    }
}

/// A time of change that lies in the future does not count, since it says nothing about a recent save.
fn was_saved_since(file: &Path, since: SystemTime) -> bool {
    let modified = file.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| (since..SystemTime::now()).contains(&time))
}

/// Returns the folded name, since a file system that ignores case may report another spelling. The root's is empty.
fn name_of(path: &Path) -> String {
    match path.components().next_back() {
        Some(std::path::Component::ParentDir) => "..".into(),
        _ => fold(&path.file_name().unwrap_or_default().to_string_lossy()),
    }
}

/// Adds to `way` the file at `path`, the folders above it, and the way to the target of each link among them.
fn add_way_to(path: &Path, way: &mut BTreeSet<PathBuf>) {
    let Ok(path) = std::path::absolute(path) else { return };
    for step in path.ancestors() {
        if !way.insert(step.to_owned()) {
            return;
        }
        if let Ok(target) = step.read_link()
            && let Ok(folder) = files::folder_of(step).canonicalize()
        {
            add_way_to(&folder.join(target), way);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_under_another_spelling_is_a_change_of_the_file_that_was_read() {
        let folder = tempfile::tempdir().unwrap();
        let wall = folder.path().join("Art/Wall.png");
        let floor = folder.path().join("floor.png");
        let mut watch = Watch::new(drop).unwrap();
        watch.follow(Watched { files: vec![wall.clone(), floor], ..Watched::default() });
        for reported in ["art/WALL.PNG", "ART"] {
            let event = Event::new(EventKind::Any).add_path(folder.path().join(reported));
            let paths = watch.filter().changes_in(event);
            assert_eq!(watch.settle(&paths), std::slice::from_ref(&wall), "{reported}");
        }
        let other = Event::new(EventKind::Any).add_path(folder.path().join("notes.txt"));
        assert!(watch.filter().changes_in(other).is_empty());
    }
}
