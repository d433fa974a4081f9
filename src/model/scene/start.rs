//! Finds a place to stand in a scene that brings no camera, by casting a few rays.

use glam::Vec3;
use obvhs::aabb::Aabb;
use obvhs::ray::Ray;
use obvhs::triangle::Triangle;

use super::{Camera, Object, Scene, face_normal};

/// The height of a person's eyes in metres, glTF's unit.
pub const EYE_HEIGHT: f32 = 1.6;

/// A wall that a level ray from the eye has met.
struct Wall {
    direction: Vec3,
    distance: f32,
    is_front: bool,
}

/// A place within a room.
struct Viewpoint {
    camera: Camera,
    /// The distance to the nearest wall.
    clearance: f32,
}

impl Scene {
    /// The triangle whose indices begin at `first`, in the form that the ray tracer takes.
    pub(crate) fn ray_triangle(&self, first: usize) -> Triangle {
        let [v0, v1, v2] = self.mesh.triangle(first).map(Into::into);
        Triangle { v0, v1, v2 }
    }

    /// The distance to the nearest triangle along a ray, and whether the ray meets its front. This
    /// suits a few rays; it builds no hierarchy.
    pub fn cast(&self, from: Vec3, direction: Vec3) -> Option<(f32, bool)> {
        let ray = Ray::new_inf(from.into(), direction.into());
        let margin = self.objects.first().map_or(0.0, |object| object.bounds.size() * 1e-4);
        let may_be_hit = |object: &&Object| {
            let bounds = Aabb::new((object.bounds.min - margin).into(), (object.bounds.max + margin).into());
            bounds.intersect_ray(&ray).is_finite()
        };
        let hit = |first: usize| {
            let distance = self.ray_triangle(first).intersect(&ray);
            if !distance.is_finite() {
                return None;
            }
            let is_front = face_normal(self.mesh.triangle(first)).dot(direction) < 0.0;
            Some((distance, is_front))
        };
        // A front counts as slightly nearer, so that it wins where two walls stand back to back.
        let rank = |&(distance, is_front): &(f32, bool)| if is_front { distance * 0.9999 } else { distance };
        let triangles = self.objects.iter().filter(may_be_hit).flat_map(Object::triangles);
        triangles.filter_map(hit).min_by(|a, b| rank(a).total_cmp(&rank(b)))
    }

    /// The file's camera; else the most open place in a room; else a view of the whole from outside.
    pub fn start(&self) -> Camera {
        self.camera.or_else(|| self.camera_inside()).unwrap_or_else(|| self.camera_outside())
    }

    fn camera_outside(&self) -> Camera {
        let bounds = self.bounds();
        let extent = bounds.max - bounds.min;
        // An upright, flat scene is seen face on, and any other from above and to the right.
        let back = match extent.min_position() {
            0 if extent.x < 0.05 * extent.max_element() => Vec3::X,
            2 if extent.z < 0.05 * extent.max_element() => Vec3::Z,
            _ => Vec3::new(0.3, 0.45, 1.0).normalize(),
        };
        Camera::looking(bounds.centre() + back * bounds.size().max(1e-3) * 0.9, -back, Camera::FOV)
    }

    /// Tries a grid of 3 x 3 places, and takes the one furthest from any wall.
    fn camera_inside(&self) -> Option<Camera> {
        let bounds = self.bounds();
        let extent = bounds.max - bounds.min;
        // A scene of a room's height is taken to be in metres.
        let eye_height = if (2.0..20.0).contains(&extent.y) { EYE_HEIGHT } else { 0.5 * extent.y };
        // The places are slightly off centre, so that rays do not meet the edges between triangles.
        let shares = [0.501, 0.3, 0.7];
        let places = shares.iter().flat_map(|&x| shares.map(|z| bounds.min + extent * Vec3::new(x, 0.5, z + 0.002)));
        let viewpoints = places.filter_map(|place| self.viewpoint(place, eye_height));
        Some(viewpoints.max_by(|a, b| a.clearance.total_cmp(&b.clearance))?.camera)
    }

    /// Stands on the floor under `place` and looks towards the furthest wall. That is within a room if there is a
    /// floor, and at least five of eight rays meet the front of a wall.
    fn viewpoint(&self, place: Vec3, eye_height: f32) -> Option<Viewpoint> {
        let (above_floor, _) = self.cast(place, Vec3::NEG_Y).filter(|&(_, is_front)| is_front)?;
        let eye = place + Vec3::Y * (eye_height - above_floor);
        let mut walls = Vec::new();
        for eighth in 0..8 {
            // The extra degree keeps rays from running along the edges between triangles.
            let direction = Vec3::NEG_Z.rotate_y((eighth as f32 * 45.0 + 1.0).to_radians());
            if let Some((distance, is_front)) = self.cast(eye, direction) {
                walls.push(Wall { direction, distance, is_front });
            }
        }
        if walls.iter().filter(|wall| wall.is_front).count() < 5 {
            return None;
        }
        let nearest = walls.iter().min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let furthest = walls.iter().max_by(|a, b| a.distance.total_cmp(&b.distance))?;
        Some(Viewpoint { camera: Camera::looking(eye, furthest.direction, Camera::FOV), clearance: nearest.distance })
    }
}
