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
        _ => {
            files::read_text(path).err().filter(|error| matches!(error, Error::Read { .. })).map_or(Ok(()), Err)?;
            return Err(Error::content(path, "it is no .gltf, .glb or .obj model, no .material script and no lesson"));
        }
    };
    let has_area = |first| face_normal(scene.mesh.triangle(first)) != Vec3::ZERO;
    let is_empty = !(0..scene.mesh.indices.len()).step_by(3).any(has_area);
    if is_empty { Err(Error::content(path, "it holds no triangles that have an area")) } else { Ok(scene) }
}
