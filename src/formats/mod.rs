//! The readers and writers of file formats, a folder for each. They turn bytes into the types of `model`.

pub mod gl_calls;
pub mod gltf;
pub mod images;
pub mod obj;
pub mod ogre;

use std::path::Path;

use glam::Vec3;

use crate::files::finder::Finder;
use crate::model::scene::{Scene, face_normal};
use crate::{Error, files};

/// Reads a model, telling its format by its suffix.
pub fn read_model(path: &Path, finder: &Finder) -> crate::Result<Scene> {
    let scene = match files::suffix(path).as_str() {
        "gltf" | "glb" => gltf::read(path, finder)?,
        "obj" => obj::read(path, finder)?,
        _ => return Err(unknown_format(path)),
    };
    let has_area = |first| face_normal(scene.mesh.triangle(first)) != Vec3::ZERO;
    if !(0..scene.mesh.indices.len()).step_by(3).any(has_area) {
        return Err(Error::content(path, "it holds no triangles that have an area"));
    }
    Ok(scene)
}

/// The error for a file with another suffix. If it cannot even be read, that is the more useful thing to say.
fn unknown_format(path: &Path) -> Error {
    match files::read_text(path) {
        Err(unreadable @ Error::Read { .. }) => unreadable,
        _ => Error::content(path, "it is no .gltf, .glb or .obj model, no .material script and no lesson"),
    }
}
