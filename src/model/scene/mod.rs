//! A scene holds triangles in one space, grouped into objects, with what a model file says about their surfaces, lamps
//! and camera. One scene feeds drawing, collision and the baker.

mod camera;
mod mesh;
#[doc(hidden)]
pub mod shapes;
mod start;
mod surface;
pub(crate) mod walk;

pub use camera::{Camera, Light, Lights, View};
pub use mesh::{Mesh, MeshFault, face_normal};
pub use surface::{AlphaMode, Lightmap, Surface};

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use crate::base::diagnostic::Diagnostic;
use crate::files::finder::Finder;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box around `points`; the origin if there are none.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let boxes = points.into_iter().map(|point| Self { min: point, max: point });
        boxes
            .reduce(|a, b| Self { min: a.min.min(b.min), max: a.max.max(b.max) })
            .unwrap_or(Self { min: Vec3::ZERO, max: Vec3::ZERO })
    }

    /// Its middle.
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    /// The length of its diagonal.
    pub fn size(&self) -> f32 {
        self.min.distance(self.max)
    }
}

/// An object is some of a scene's triangles, which share one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// The name of its mesh.
    pub name: Arc<str>,
    /// An index into the scene's surfaces, and into the materials made from them.
    pub material: usize,
    /// Its part of the scene's indices.
    pub indices: Range<u32>,
    /// Its part of the scene's vertices.
    pub vertices: Range<u32>,
    /// How many UV sets its mesh had.
    pub uv_sets: u8,
    /// The box around it.
    pub bounds: Bounds,
}

impl Object {
    /// The first index of each of its triangles.
    pub fn triangles(&self) -> impl Iterator<Item = usize> + use<> {
        (self.indices.start as usize..self.indices.end as usize).step_by(3)
    }
}

/// A punctual light, as `KHR_lights_punctual` has them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    /// Linear colour times intensity: candela, or lux for a sun.
    pub intensity: Vec3,
    /// Where it is; `None` for a sun.
    pub position: Option<Vec3>,
    /// The way that a sun or a spot shines.
    pub direction: Vec3,
    /// A spot's inner and outer angle from its axis, in radians.
    pub cone: Option<[f32; 2]>,
    /// The distance at which its light ends.
    pub range: Option<f32>,
}

/// This says how a frame is sent to GL. Lessons switch these optimisations off, to show what they save.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Submission {
    /// Whether opaque objects are grouped by material.
    pub sorted: bool,
    /// Whether calls that would change nothing are left out.
    pub cached: bool,
    /// Whether the fixed backend sends each vertex by itself, between `glBegin` and `glEnd`.
    pub immediate: bool,
}

impl Default for Submission {
    fn default() -> Self {
        Self { sorted: true, cached: true, immediate: false }
    }
}

/// A scene is everything that a model file holds, with its nodes' transforms applied.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The triangles of all objects.
    pub mesh: Mesh,
    /// The objects, in the order of the file.
    pub objects: Vec<Object>,
    /// The file's materials.
    pub surfaces: Vec<Surface>,
    /// The file's lights, for the baker.
    pub lamps: Vec<Lamp>,
    /// The file's first camera.
    pub camera: Option<Camera>,
    /// The image files that are inside the model, by the names that surfaces use.
    pub images: HashMap<String, Arc<[u8]>>,
    /// The image files that the model names, including those that are not drawn, such as normal maps.
    pub image_files: Vec<String>,
    /// The files that its vertices were read from, if they are not in the model itself.
    pub buffers: Vec<std::path::PathBuf>,
    /// What the reader had to leave out.
    pub diagnostics: Vec<Diagnostic>,
    /// How it is drawn.
    pub submission: Submission,
}

impl Scene {
    /// Adds a copy of `mesh` as an object, moved by `transform`. The mesh must have normals and no [`Mesh::fault`].
    pub fn add(&mut self, name: &Arc<str>, mesh: &Mesh, transform: Mat4, material: usize) -> Result<(), MeshFault> {
        let first_vertex = self.mesh.positions.len();
        let first_index = self.mesh.indices.len();
        self.mesh.append(mesh, transform)?;
        self.objects.push(Object {
            name: name.clone(),
            material,
            indices: first_index as u32..self.mesh.indices.len() as u32,
            vertices: first_vertex as u32..self.mesh.positions.len() as u32,
            uv_sets: mesh.uv_sets.len() as u8,
            bounds: Bounds::around(self.mesh.positions[first_vertex..].iter().copied()),
        });
        Ok(())
    }

    /// Renames each texture for which `other` would find another file than `own` does, to the full path of the right one.
    pub(crate) fn pin_textures(&mut self, own: &Finder, other: &Finder) {
        for lookup in self.surfaces.iter_mut().flat_map(Surface::lookups_mut) {
            let name = &mut lookup.texture.files[0];
            if !self.images.contains_key(name)
                && let Some(found) = own.find(name)
                && other.find(name).is_none_or(|other| other.path != found.path)
            {
                self.diagnostics.extend(found.path_warning());
                *name = found.full_path();
            }
        }
    }

    /// One object as a mesh of its own, with the UV sets that it came with.
    pub fn mesh_of(&self, object: &Object) -> Mesh {
        let vertices: Vec<_> = object.vertices.clone().map(|vertex| vertex as usize).collect();
        let indices = self.mesh.indices[object.indices.start as usize..object.indices.end as usize].iter();
        let mut mesh = self.mesh.gather(&vertices, indices.map(|index| index - object.vertices.start).collect());
        mesh.uv_sets.truncate(object.uv_sets.into());
        mesh
    }

    /// The box around everything.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.objects.iter().flat_map(|object| [object.bounds.min, object.bounds.max]))
    }
}
