//! The part of a lesson's scene that a texture or a measure is drawn from.

use glam::Mat4;

use crate::formats::images::Bound;
use crate::model::scene::{Lights, Mesh, Object, Scene, Submission, View};

/// Some objects with all that decides how they look. A drawing sees nothing else of the scene.
#[derive(Clone, PartialEq)]
pub struct Subject {
    /// It has the vertices of `objects` and no others, so an exhibit that moves elsewhere leaves it equal.
    pub mesh: Mesh,
    pub objects: Vec<Object>,
    pub submission: Submission,
    /// The materials that `objects` refer to.
    pub bound: Vec<Bound>,
    pub lights: Lights,
    /// It is zero unless a material is animated.
    pub time: f32,
}

impl Subject {
    /// Copies `objects` out of `scene`. Their materials must be indices into `bound`.
    pub fn new(scene: &Scene, mut objects: Vec<Object>, bound: Vec<Bound>, lights: Lights, time: f32) -> Self {
        let mut vertices = Vec::new();
        let mut indices = Vec::new();
        for object in &mut objects {
            let first_vertex = vertices.len() as u32;
            let first_index = indices.len() as u32;
            let own_indices = &scene.mesh.indices[object.indices.start as usize..object.indices.end as usize];
            indices.extend(own_indices.iter().map(|index| index - object.vertices.start + first_vertex));
            vertices.extend(object.vertices.start as usize..object.vertices.end as usize);
            object.vertices = first_vertex..vertices.len() as u32;
            object.indices = first_index..indices.len() as u32;
        }
        let mesh = scene.mesh.gather(&vertices, indices);
        let mut subject = Self { mesh, objects, submission: scene.submission, bound, lights, time: 0.0 };
        if subject.is_animated() {
            subject.time = time;
        }
        subject
    }

    pub fn is_animated(&self) -> bool {
        self.bound.iter().any(|bound| bound.material.is_animated())
    }

    /// The view through these matrices, with the subject's own lights and time.
    pub fn view(&self, to_eye: Mat4, projection: Mat4) -> View {
        View { to_eye, projection, lights: self.lights, time: self.time }
    }
}
