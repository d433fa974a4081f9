//! Reads glTF and GLB files, and writes glTF.
//!
//! The JSON is parsed (`container`) and its buffers are loaded (`buffers`). Then the materials become surfaces
//! (`materials`), and a walk over the nodes (`nodes`) adds each mesh (`primitives`) in its saved pose (`pose`).

mod accessors;
mod buffers;
mod container;
mod fault;
mod materials;
mod nodes;
mod pose;
mod primitives;
mod write;

pub use write::{Files, describe, write};

use std::path::Path;

use self::buffers::Buffers;
use self::fault::Fault;
use crate::files::finder::Finder;
use crate::model::scene::Scene;
use crate::{Error, Result, files};

/// Reads a model. `finder` looks for the buffers that it names.
pub fn read(path: &Path, finder: &Finder) -> Result<Scene> {
    let mut scene = read_bytes(&files::read(path)?, finder).map_err(|cause| Error::content(path, cause))?;
    scene.diagnostics = scene.diagnostics.into_iter().map(|finding| finding.in_file(path)).collect();
    Ok(scene)
}

fn read_bytes(bytes: &[u8], finder: &Finder) -> std::result::Result<Scene, Fault> {
    let (document, binary_chunk) = container::parse(bytes)?;
    let mut scene = Scene::default();
    let buffers = Buffers::load(&document, binary_chunk, finder, &mut scene)?;
    materials::read(&document, &buffers, &mut scene)?;
    nodes::read(&document, &buffers, &mut scene)?;
    Ok(scene)
}
