//! The model files that exhibits name as their shape.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::fault::Fault;
use super::shapes;
use crate::base::diagnostic::{self, Diagnostic};
use crate::files::finder::Finder;
use crate::formats;
use crate::model::scene::Mesh;

/// A model's mesh, brought to unit size as the built-in shapes have it.
pub struct Model {
    pub mesh: Mesh,
    /// The warnings about how its files were found.
    pub warnings: Vec<Diagnostic>,
    path: PathBuf,
}

/// The models that a lesson has read, by the names that its exhibits use.
#[derive(Default)]
pub struct Models(HashMap<String, Model>);

impl Models {
    /// The model `name`, which is written in the file `named_in`. It is read only once.
    pub fn get(&mut self, name: &str, named_in: &Path, finder: &Finder) -> Result<&Model, Fault> {
        if !self.0.contains_key(name) {
            self.0.insert(name.into(), read(name, named_in, finder)?);
        }
        Ok(&self.0[name])
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.values().map(|model| &model.path)
    }
}

fn read(name: &str, named_in: &Path, finder: &Finder) -> Result<Model, Fault> {
    let found = match finder.search(name) {
        Ok(found) => found,
        Err(missing) if missing.candidates.is_empty() => {
            return Err(Fault::UnknownShape { name: name.into(), hint: diagnostic::hint(name, &shapes::NAMES) });
        }
        Err(missing) => return Err(Fault::AmbiguousModel(Box::new(missing))),
    };
    let scene = formats::read_model(&found.path, &finder.around(&found.path))?;
    let bounds = scene.bounds();
    let side = (bounds.max - bounds.min).max_element().max(f32::MIN_POSITIVE);
    let mut mesh = scene.mesh;
    for position in &mut mesh.positions {
        *position = (*position - bounds.centre()) / side;
    }
    // The lesson gives the model its material, so only what is said about its shape matters.
    let mut warnings = scene.diagnostics;
    warnings.retain(|finding| finding.code == "guessed-file");
    if let Some(warning) = found.guess_warning() {
        warnings.push(warning.in_file(named_in));
    }
    Ok(Model { mesh, warnings, path: found.path })
}
