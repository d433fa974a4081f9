//! The scene model: triangles in one space, grouped into objects, with what a model file says about
//! their surfaces, lamps and camera. One scene feeds drawing, collision and the baker.

mod camera;
#[doc(hidden)]
pub mod shapes;
mod start;
mod surface;
pub(crate) mod walk;

pub use camera::{Camera, Light, Lights, View};
pub use surface::{AlphaMode, Lightmap, Surface};

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Mat3, Mat4, Vec2, Vec3};

use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::files::finder::Finder;

/// Indexed triangles, anticlockwise from the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// One for each vertex, or none.
    pub normals: Vec<Vec3>,
    /// sRGB; one for each vertex, or none.
    pub colours: Vec<[u8; 4]>,
    /// Each set has one for each vertex. (0, 0) is an image's top left.
    pub uv_sets: Vec<Vec<Vec2>>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
}

impl Mesh {
    /// The corners of the triangle whose indices begin at `first`.
    #[inline]
    pub fn triangle(&self, first: usize) -> [Vec3; 3] {
        let [a, b, c] = self.corners(first);
        [self.positions[a], self.positions[b], self.positions[c]]
    }

    /// The vertices of the triangle whose indices begin at `first`.
    #[inline]
    pub fn corners(&self, first: usize) -> [usize; 3] {
        std::array::from_fn(|corner| self.indices[first + corner] as usize)
    }

    /// A vertex's coordinates in a UV set; zero if there is no such set.
    pub fn uv(&self, set: u8, vertex: usize) -> Vec2 {
        self.uv_sets.get(usize::from(set)).map_or(Vec2::ZERO, |uvs| uvs[vertex])
    }

    /// A vertex's colour; white if the mesh has none.
    pub fn colour(&self, vertex: usize) -> [u8; 4] {
        self.colours.get(vertex).copied().unwrap_or([255; 4])
    }

    /// A mesh of copies of these vertices, joined by `indices`.
    #[must_use]
    pub fn gather(&self, vertices: &[usize], indices: Vec<u32>) -> Self {
        fn pick<T: Copy>(values: &[T], vertices: &[usize]) -> Vec<T> {
            vertices.iter().filter_map(|&vertex| values.get(vertex).copied()).collect()
        }
        Self {
            positions: pick(&self.positions, vertices),
            normals: pick(&self.normals, vertices),
            colours: pick(&self.colours, vertices),
            uv_sets: self.uv_sets.iter().map(|uvs| pick(uvs, vertices)).collect(),
            indices,
        }
    }

    /// The mesh with its triangles' own normals, if it has no others.
    #[must_use]
    pub fn with_normals(self) -> Self {
        if !self.normals.is_empty() {
            return self;
        }
        let corners: Vec<_> = self.indices.iter().map(|&index| index as usize).collect();
        let mut flat = self.gather(&corners, (0..corners.len() as u32).collect());
        flat.normals = flat.positions.as_chunks().0.iter().flat_map(|&corners| [face_normal(corners); 3]).collect();
        flat
    }

    /// Why the mesh cannot be used, if that is so.
    pub fn fault(&self) -> Option<MeshFault> {
        let count = self.positions.len();
        let optional = [self.normals.len(), self.colours.len()].into_iter().filter(|&length| length > 0);
        if optional.chain(self.uv_sets.iter().map(Vec::len)).any(|length| length != count) {
            return Some(MeshFault::UnequalAttributes);
        }
        if let Some(index) = self.indices.iter().find(|&&index| index as usize >= count) {
            return Some(MeshFault::NoSuchVertex { index: *index, vertices: count });
        }
        let is_finite = self.positions.iter().all(|position| position.is_finite())
            && self.uv_sets.iter().flatten().all(|uv| uv.is_finite());
        if is_finite { None } else { Some(MeshFault::NotFinite) }
    }
}

/// Why a mesh cannot be used, or cannot join a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum MeshFault {
    #[error("its attributes differ in length")]
    UnequalAttributes,
    #[error("it has the index {index}, but only {vertices} vertices")]
    NoSuchVertex { index: u32, vertices: usize },
    #[error("it has a coordinate that is not a finite number")]
    NotFinite,
    #[error("it has a vertex that is not within {:e} units from the origin", limits::COORDINATE)]
    TooFar,
    #[error("the scene has more than {} vertices or triangles", limits::VERTICES)]
    SceneTooLarge,
}

/// The unit normal of a triangle's front; zero if it has no area.
pub fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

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

/// Some of a scene's triangles, with one material.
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

/// How a frame is sent to GL. Lessons switch the good habits off, to show what they save.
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

/// Everything that a model file holds, with its nodes' transforms applied.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The triangles of all objects.
    pub mesh: Mesh,
    /// In the order of the file.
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
    /// Adds a copy of `mesh`, which has normals and no [`Mesh::fault`], moved by `transform`.
    pub fn add(&mut self, name: &Arc<str>, mesh: &Mesh, transform: Mat4, material: usize) -> Result<(), MeshFault> {
        let all = &mut self.mesh;
        let (first, first_index) = (all.positions.len(), all.indices.len());
        let end = first + mesh.positions.len();
        if end.max((first_index + mesh.indices.len()) / 3) > limits::VERTICES {
            return Err(MeshFault::SceneTooLarge);
        }
        all.positions.extend(mesh.positions.iter().map(|&position| transform.transform_point3(position)));
        if !all.positions[first..].iter().all(|position| position.abs().cmple(Vec3::splat(limits::COORDINATE)).all()) {
            return Err(MeshFault::TooFar);
        }
        // The cofactors turn normals as the inverse transpose does, and exist for a flattening scale too.
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(transform);
        let is_mirrored = transform.determinant() < 0.0;
        let turn = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if is_mirrored { -1.0 } else { 1.0 };
        all.normals.extend(mesh.normals.iter().map(|&normal| (turn * normal).normalize_or(Vec3::Y)));
        if !(mesh.colours.is_empty() && all.colours.is_empty()) {
            all.colours.resize(first, [255; 4]);
            all.colours.extend((0..mesh.positions.len()).map(|vertex| mesh.colour(vertex)));
        }
        all.uv_sets.resize_with(all.uv_sets.len().max(mesh.uv_sets.len()), || vec![Vec2::ZERO; first]);
        for (set, uvs) in all.uv_sets.iter_mut().enumerate() {
            uvs.extend(mesh.uv_sets.get(set).into_iter().flatten());
            uvs.resize(end, Vec2::ZERO);
        }
        for &[a, b, c] in mesh.indices.as_chunks().0 {
            all.indices.extend((if is_mirrored { [b, a, c] } else { [a, b, c] }).map(|index| index + first as u32));
        }
        self.objects.push(Object {
            name: name.clone(),
            material,
            indices: first_index as u32..all.indices.len() as u32,
            vertices: first as u32..end as u32,
            uv_sets: mesh.uv_sets.len() as u8,
            bounds: Bounds::around(all.positions[first..].iter().copied()),
        });
        Ok(())
    }

    /// Renames each texture for which `other` would find another file than `own` does, to the full path of the right one.
    pub(crate) fn pin_textures(&mut self, own: &Finder, other: &Finder) {
        for surface in &mut self.surfaces {
            let lightmap = surface.lightmap.as_mut().map(|lightmap| &mut lightmap.lookup);
            for lookup in surface.base_texture.iter_mut().chain(&mut surface.emission_texture).chain(lightmap) {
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
