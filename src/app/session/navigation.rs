//! Moves a session's camera: it walks or flies through a scene, and circles a shape on the turntable.

use glam::{Vec2, Vec3};

use super::Session;
use crate::document::Document;
use crate::model::scene::Camera;
use crate::model::scene::shapes::Shape;
use crate::model::scene::walk::{self, Motion, Walker};

/// How fast the keys turn the turntable.
const DEGREES_A_SECOND: f32 = 90.0;

/// The camera that a window starts with. At the turntable it steps back, to leave room around the shape.
pub fn window_camera(document: &Document, camera: Camera) -> Camera {
    if !document.is_on_turntable() || camera != document.scene.start() {
        return camera;
    }
    let factor = if document.options.shape == Shape::Quad { 1.35 } else { 1.1 };
    Camera { position: camera.position * factor, ..camera }
}

impl Session {
    pub(super) fn start_at(&mut self, camera: Camera) {
        self.camera = camera;
        self.start = camera;
        self.walker = None;
        self.is_flying = walk::standing_height(&self.viewer.document.scene, camera.position).is_none();
    }

    /// Lets `seconds` pass while the keys ask for `motion`.
    pub fn advance(&mut self, motion: Motion, seconds: f32) {
        if self.is_animating() {
            self.time += seconds;
        }
        if motion.is_still() {
            return;
        }
        if self.viewer.document.is_on_turntable() {
            self.look(Vec2::new(motion.turn_left - motion.right, 0.0) * DEGREES_A_SECOND * seconds);
            self.zoom((motion.forward * seconds).exp());
        } else {
            let scene = &self.viewer.document.scene;
            let walker = self.walker.get_or_insert_with(|| Walker::new(scene, &self.start));
            walker.advance(scene, &mut self.camera, motion, seconds, self.is_flying);
        }
    }

    /// Turns the camera by so many degrees, to the left and upwards.
    pub(super) fn look(&mut self, turn: Vec2) {
        self.camera.yaw += turn.x;
        self.camera.pitch = (self.camera.pitch + turn.y).clamp(-89.0, 89.0);
        self.zoom(1.0);
    }

    /// At the turntable, moves the camera nearer by `factor`, and to where it faces the shape.
    pub(super) fn zoom(&mut self, factor: f32) {
        if self.viewer.document.is_on_turntable() {
            let distance = (self.camera.position.length() / factor).clamp(0.9, 40.0);
            self.camera.position = self.camera.rotation() * Vec3::Z * distance;
        }
    }
}
