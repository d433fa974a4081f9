//! Finds the files that a script or a model names, the way their authors expect: by bare name, in
//! any letter case, with either slash.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use crate::diagnostic::Diagnostic;
use crate::files;

/// The files below one folder, by their names in lower case.
type Index = HashMap<String, Vec<PathBuf>>;

/// Searches the folders around one file. Clones share what was read from the disk.
#[derive(Clone, Default)]
pub struct Finder {
    roots: Vec<PathBuf>,
    resources: Vec<PathBuf>,
    indexes: Arc<Mutex<HashMap<PathBuf, Arc<OnceLock<Index>>>>>,
}

/// A file that answers to a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Where it is.
    pub path: PathBuf,
    /// Whether its name differs in letter case, so that Ogre would miss it on Linux.
    pub wrong_case: bool,
}

impl Found {
    /// The warning for a name in the wrong letter case.
    pub fn case_warning(&self) -> Option<Diagnostic> {
        let name = self.path.file_name().filter(|_| self.wrong_case)?.display();
        let warning = Diagnostic::warning("letter-case", format!("the file is named `{name}`"));
        Some(warning.help("where letter case matters, as on Linux, Ogre will not find it"))
    }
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
        let sibling = siblings.into_iter().find(|path| path.is_dir());
        let roots = [folder.to_owned()].into_iter().chain(sibling).chain(self.resources.iter().cloned());
        Self { roots: roots.collect(), ..self.clone() }
    }

    /// The folders that are searched, each with everything below it.
    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// The best file for `name`: one at that very path, else the nearest one of that name.
    pub fn find(&self, name: &str) -> Option<Found> {
        let name = name.replace('\\', "/");
        let built_in = name.starts_with(files::BUILT_IN).then(|| PathBuf::from(&name));
        if let Some(path) =
            self.roots.iter().map(|root| root.join(&name)).chain(built_in).find(|path| files::exists(path))
        {
            return Some(Found { path, wrong_case: false });
        }
        let bare = name.rsplit('/').next().unwrap_or(&name);
        let mut candidates = Vec::new();
        for root in &self.roots {
            let index = self.index(root);
            candidates
                .extend(index.get_or_init(|| index_of(root)).get(&bare.to_lowercase()).into_iter().flatten().cloned());
        }
        let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        let found = candidates.into_iter().map(|path| Found { wrong_case: !path.ends_with(bare), path });
        found.min_by_key(|found| (!lower(&found.path).ends_with(name.to_lowercase()), found.wrong_case))
    }

    fn index(&self, root: &Path) -> Arc<OnceLock<Index>> {
        self.indexes.lock().expect("nothing panics under this lock").entry(root.to_owned()).or_default().clone()
    }
}

fn index_of(root: &Path) -> Index {
    let mut index = Index::new();
    for path in files::below(root) {
        index.entry(path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()).or_default().push(path);
    }
    index
}
