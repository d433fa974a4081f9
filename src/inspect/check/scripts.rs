//! Checks many scripts at once, each by itself and all against each other.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::base::diagnostic::{self, Diagnostic, Place, Severity, SourceFile};
use crate::files::{self, finder::Finder};
use crate::lesson::course;

/// The files that are to be checked together.
#[derive(Default)]
pub struct Scripts {
    pub scripts: BTreeSet<PathBuf>,
    /// The folders that were named. Textures and imports are looked for there too.
    folders: Vec<PathBuf>,
    /// The files in those folders that are no scripts.
    other_files: Vec<PathBuf>,
    /// A warning for each place that could not be listed.
    warnings: Vec<Diagnostic>,
}

/// What a check of [`Scripts`] has found.
pub struct Report {
    /// The names of the materials in all scripts.
    pub materials: Vec<String>,
    pub findings: Vec<Diagnostic>,
}

impl Scripts {
    /// Gathers the scripts among `paths`, and those below the folders among them.
    pub fn gather(paths: &[PathBuf]) -> Self {
        let mut gathered = Self::default();
        for path in paths {
            if files::is_folder(path) {
                gathered.add_folder(path);
            } else {
                gathered.scripts.insert(path.clone());
            }
        }
        gathered
    }

    fn add_folder(&mut self, folder: &Path) {
        self.folders.push(folder.to_owned());
        for entry in files::all_below(folder) {
            match entry {
                Ok(path) if files::suffix(&path) == "material" => {
                    self.scripts.insert(path);
                }
                Ok(path) => self.other_files.push(path),
                Err(error) => self.warnings.push(unreadable(Severity::Warning, folder, error.to_string())),
            }
        }
    }

    /// Checks the scripts on all cores. `resources` are more folders for textures and imports.
    pub fn check(&self, resources: &[PathBuf]) -> Report {
        let finder = Finder::new(&[resources, &self.folders].concat());
        let outcomes: Vec<_> = self.scripts.par_iter().map(|path| super::script(path, &finder)).collect();
        let mut findings = self.warnings.clone();
        let mut materials = Vec::new();
        let mut loaded_together = Vec::new();
        for (path, outcome) in self.scripts.iter().zip(&outcomes) {
            match outcome {
                Ok((script, found)) => {
                    findings.extend_from_slice(found);
                    materials.extend(script.definitions.iter().map(|definition| definition.material.name.clone()));
                    // Each lesson is opened alone, so it can clash with nothing.
                    if course::locate(path).is_none() {
                        loaded_together.push((path.as_path(), script));
                    }
                }
                Err(error) => findings.push(unreadable(Severity::Error, path, error.to_string())),
            }
        }
        findings.extend(super::clashes(&loaded_together, &self.other_files, &finder));
        diagnostic::tidy(&mut findings);
        Report { materials, findings }
    }
}

/// A finding about a file or a folder as a whole.
fn unreadable(severity: Severity, path: &Path, message: String) -> Diagnostic {
    let place = Place { file: SourceFile::new(path, String::new()), bytes: 0..0 };
    Diagnostic::new(severity, "unreadable", message).at(&place)
}
