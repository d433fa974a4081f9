//! Where to stand in a scene that brings no camera.

use glam::Vec3;
use obvhs::ray::Ray;
use obvhs::triangle::Triangle;

use super::{Camera, Scene, face_normal};

/// The height of a person's eyes in metres, glTF's unit.
pub const EYE_HEIGHT: f32 = 1.6;

impl Scene {
    pub(crate) fn ray_triangle(&self, first: usize) -> Triangle {
        let [v0, v1, v2] = self.mesh.triangle(first).map(Into::into);
        Triangle { v0, v1, v2 }
    }

    /// The distance to the nearest triangle along a ray, and whether the ray meets its front. This
    /// suits a few rays; it builds no hierarchy.
    pub fn cast(&self, from: Vec3, direction: Vec3) -> Option<(f32, bool)> {
        let ray = Ray::new_inf(from.into(), direction.into());
        let margin = self.objects.first().map_or(0.0, |object| object.bounds.size() * 1e-4);
        let is_near = |object: &&super::Object| {
            obvhs::aabb::Aabb::new((object.bounds.min - margin).into(), (object.bounds.max + margin).into())
                .intersect_ray(&ray)
                .is_finite()
        };
        let hits = self
            .objects
            .iter()
            .filter(is_near)
            .flat_map(super::Object::triangles)
            .map(|first| (self.ray_triangle(first).intersect(&ray), first));
        let facing = |(distance, first)| (distance, face_normal(self.mesh.triangle(first)).dot(direction) < 0.0);
        // Of two walls back to back, the front counts.
        hits.filter(|(distance, _)| distance.is_finite())
            .map(facing)
            .min_by(|a, b| (a.0 * if a.1 { 0.9999 } else { 1.0 }).total_cmp(&(b.0 * if b.1 { 0.9999 } else { 1.0 })))
    }

    /// The file's camera; else the most open place in a room; else a view of the whole from outside.
    pub fn start(&self) -> Camera {
        self.camera.or_else(|| self.inside()).unwrap_or_else(|| {
            let bounds = self.bounds();
            let extent = bounds.max - bounds.min;
            let back = match extent.min_position() {
                0 if extent.x < 0.05 * extent.max_element() => Vec3::X,
                2 if extent.z < 0.05 * extent.max_element() => Vec3::Z,
                _ => Vec3::new(0.3, 0.45, 1.0).normalize(),
            };
            Camera::looking(bounds.centre() + back * bounds.size().max(1e-3) * 0.9, -back, Camera::FOV)
        })
    }

    fn inside(&self) -> Option<Camera> {
        let bounds = self.bounds();
        let extent = bounds.max - bounds.min;
        // Askew, so that rays do not run along the edges between triangles.
        let around = [0, 1, 2, 3, 4, 5, 6, 7].map(|turn| Vec3::NEG_Z.rotate_y((turn as f32 * 45.0 + 1.0).to_radians()));
        let judge = |spot: Vec3| {
            let (drop, _) = self.cast(spot, Vec3::NEG_Y).filter(|&(_, is_front)| is_front)?;
            let eye =
                spot + Vec3::Y * (if (2.0..20.0).contains(&extent.y) { EYE_HEIGHT } else { 0.5 * extent.y } - drop);
            let walls: Vec<_> = around
                .iter()
                .filter_map(|&way| self.cast(eye, way).map(|(distance, is_front)| (distance, is_front, way)))
                .collect();
            let by_distance = |a: &&(f32, bool, Vec3), b: &&(f32, bool, Vec3)| a.0.total_cmp(&b.0);
            let (nearest, farthest) = (walls.iter().min_by(by_distance)?, walls.iter().max_by(by_distance)?);
            (walls.iter().filter(|wall| wall.1).count() >= 5)
                .then(|| (nearest.0, Camera::looking(eye, farthest.2, Camera::FOV)))
        };
        let shares = [0.501, 0.3, 0.7];
        let spots = shares.iter().flat_map(|&x| shares.map(|z| bounds.min + extent * Vec3::new(x, 0.5, z + 0.002)));
        spots.filter_map(judge).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, camera)| camera)
    }
}
