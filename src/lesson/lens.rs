//! The cameras and projectors that a lesson sets up.

use glam::{Mat4, Vec3};

use crate::model::scene::Camera;

/// A camera or a projector with a square picture.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lens {
    pub from: Vec3,
    pub to: Vec3,
    pub fov: f32,
}

impl Lens {
    /// The distances of its clip planes.
    pub const NEAR: f32 = 0.25;
    pub const FAR: f32 = 25.0;

    fn camera(&self) -> Camera {
        Camera::looking(self.from, self.to - self.from, self.fov.clamp(1.0, 170.0))
    }

    /// The matrix from the room to its eye space.
    pub fn to_eye(self) -> Mat4 {
        self.camera().to_eye()
    }

    /// The matrix from its eye space to clip space.
    pub fn projection(self) -> Mat4 {
        glam::camera::rh::proj::opengl::perspective(self.camera().fov.to_radians(), 1.0, Self::NEAR, Self::FAR)
    }

    /// The matrix from the room to `(s, t, r, q)`: the place in its picture, top row first, and the depth there.
    pub fn to_texture(self) -> Mat4 {
        let bias = Mat4::from_translation(Vec3::splat(0.5)) * Mat4::from_scale(Vec3::new(0.5, -0.5, 0.5));
        bias * self.projection() * self.to_eye()
    }
}
