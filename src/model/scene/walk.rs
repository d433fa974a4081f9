//! Moves a camera through a scene. It either flies, or walks: then it slides along walls and follows the floor.

use std::time::Duration;

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::ray::{Ray, RayHit};
use obvhs::triangle::Triangle;

use super::start::EYE_HEIGHT;
use super::{Bounds, Camera, Object, Scene, face_normal};

/// The longest slice of time that is moved in one go, so that the path is the same at any frame rate.
const SLICE: f32 = 1.0 / 240.0;
/// How fast the keys turn the camera, in degrees a second.
const TURN_SPEED: f32 = 110.0;
/// How fast the walker goes, in eye heights a second.
const WALKING_SPEED: f32 = 1.7;

/// The motion is what the keys ask for. Each amount is in -1..1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Motion {
    pub forward: f32,
    pub right: f32,
    pub up: f32,
    pub turn_left: f32,
    pub hurry: bool,
}

impl Motion {
    /// Whether it leaves the camera where it is.
    pub fn is_still(&self) -> bool {
        [self.forward, self.right, self.up, self.turn_left] == [0.0; 4]
    }
}

/// The surroundings are the triangles in an upright column around the walker. Only these need a bounding volume
/// hierarchy (BVH), so walking can start at once in a large scene.
struct Surroundings {
    centre: Vec2,
    triangles: Vec<Triangle>,
    hierarchy: Bvh2,
}

/// A walker is a body that suits a scene's size, with the triangles that it can run into.
pub struct Walker {
    surroundings: Option<Surroundings>,
    eye_height: f32,
    flying_speed: f32,
}

/// The height of the eye above the floor under it, if there is one at a believable distance.
pub fn standing_height(scene: &Scene, eye: Vec3) -> Option<f32> {
    let (height, _) = scene.cast(eye, Vec3::NEG_Y)?;
    if height > scene.bounds().size() / 2000.0 { Some(height) } else { None }
}

impl Walker {
    /// A walker whose eyes are as high as `start` is above the floor. If that is not believable, the walker is as tall
    /// as a person, or in a scene that cannot be in metres, an eighth of its size.
    pub fn new(scene: &Scene, start: &Camera) -> Self {
        let size = scene.bounds().size();
        let usual_height = if (3.0..500.0).contains(&size) { EYE_HEIGHT } else { size / 8.0 };
        let eye_height = standing_height(scene, start.position)
            .filter(|&height| height < 1.5 * usual_height)
            .unwrap_or(usual_height)
            .max(1e-6);
        Self { surroundings: None, eye_height, flying_speed: size / 4.0 }
    }

    /// Moves `camera` for `seconds`.
    pub fn advance(&mut self, scene: &Scene, camera: &mut Camera, motion: Motion, seconds: f32, is_flying: bool) {
        let slices = (seconds / SLICE).ceil().max(1.0);
        let slice = seconds / slices;
        let pace = if motion.hurry { 2.5 } else { 1.0 };
        // This is the wanted direction in the camera's own space.
        let wish = Vec3::new(motion.right, 0.0, -motion.forward);
        for _ in 0..slices as u32 {
            camera.yaw += motion.turn_left * TURN_SPEED * slice;
            if is_flying {
                let direction = (camera.rotation() * wish + Vec3::Y * motion.up).clamp_length_max(1.0);
                camera.position += direction * self.flying_speed * pace * slice;
            } else if wish != Vec3::ZERO {
                let direction = wish.clamp_length_max(1.0).rotate_y(camera.yaw.to_radians());
                let reach = WALKING_SPEED * self.eye_height * pace * slice;
                camera.position = self.walk(scene, camera.position, direction, reach);
            }
        }
    }

    /// Where the eye is after walking `reach` from `eye` along `direction`.
    fn walk(&mut self, scene: &Scene, eye: Vec3, direction: Vec3, reach: f32) -> Vec3 {
        let height = self.eye_height;
        // The surroundings reach two heights from their centre, and are renewed halfway there.
        if self.surroundings.as_ref().is_some_and(|near| near.centre.distance(eye.xz()) > height) {
            self.surroundings = None;
        }
        let near = self.surroundings.get_or_insert_with(|| Surroundings::of(scene, eye.xz(), 2.0 * height));
        let clear_of_walls = near.pushed_out(eye + direction * reach, height);
        near.on_floor(clear_of_walls, height, reach)
    }
}

impl Surroundings {
    fn of(scene: &Scene, centre: Vec2, reach: f32) -> Self {
        let is_near =
            |Bounds { min, max }| (min.xz() - reach).cmple(centre).all() && (max.xz() + reach).cmpge(centre).all();
        let mut triangles = Vec::new();
        for first in scene.objects.iter().filter(|object| is_near(object.bounds)).flat_map(Object::triangles) {
            if is_near(Bounds::around(scene.mesh.triangle(first))) {
                triangles.push(scene.ray_triangle(first));
            }
        }
        let hierarchy = build_bvh2(&triangles, BvhBuildParams::fastest_build(), &mut Duration::default());
        Self { centre, triangles, hierarchy }
    }

    /// Pushes the body sideways out of any triangle. The body is a stack of spheres from the knees up, so it passes
    /// over stairs but not through tables.
    fn pushed_out(&self, mut eye: Vec3, eye_height: f32) -> Vec3 {
        let radius = 0.2 * eye_height;
        let around_body = Aabb::new((eye - Vec3::new(2.0, 4.0, 2.0) * radius).into(), (eye + 2.0 * radius).into());
        let near = self.triangles_in(around_body);
        // A second round settles corners, where one wall pushes the body into the other.
        for _ in 0..2 {
            for &index in &near {
                let Triangle { v0, v1, v2 } = self.triangles[index as usize];
                for radii_below_eye in [0.0, 1.0, 2.0, 2.8] {
                    let centre = eye - Vec3::Y * radii_below_eye * radius;
                    eye += sideways_push([v0, v1, v2].map(Into::into), centre, radius);
                }
            }
        }
        eye
    }

    /// The indices of the triangles that may reach into `region`.
    fn triangles_in(&self, region: Aabb) -> Vec<u32> {
        let mut indices = Vec::new();
        self.hierarchy.aabb_traverse(region, |hierarchy, leaf| {
            let leaf = &hierarchy.nodes[leaf as usize];
            indices.extend(&hierarchy.primitive_indices[leaf.first_index as usize..][..leaf.prim_count as usize]);
            true
        });
        indices
    }

    /// Moves the eye towards its height above the floor: up by at most `reach`, or down by twice that.
    /// Over a void it stays.
    fn on_floor(&self, eye: Vec3, eye_height: f32, reach: f32) -> Vec3 {
        // Only what lies below the knees can be a floor.
        let down_to_knees = 0.6 * eye_height;
        let ray = Ray::new(eye.into(), Vec3A::NEG_Y, down_to_knees, f32::INFINITY);
        let mut hit = RayHit::none();
        let found = self.hierarchy.ray_traverse(ray, &mut hit, |ray, index| {
            self.triangles[self.hierarchy.primitive_indices[index] as usize].intersect(ray)
        });
        if found { eye + Vec3::Y * (eye_height - hit.t).clamp(-2.0 * reach, reach) } else { eye }
    }
}

/// The level move that takes a sphere out of `triangle`, which is zero if the two do not touch.
fn sideways_push(triangle: [Vec3; 3], centre: Vec3, radius: f32) -> Vec3 {
    let away = centre - closest_point(triangle, centre);
    // At the height of the closest point, the sphere's cross-section is a circle of this radius.
    let section = (radius * radius - away.y * away.y).max(0.0).sqrt();
    let depth = (section - away.xz().length()).max(0.0);
    let push = away.xz().normalize_or_zero() * depth;
    Vec3::new(push.x, 0.0, push.y)
}

/// The point of a triangle that is nearest to `point`.
pub fn closest_point(corners: [Vec3; 3], point: Vec3) -> Vec3 {
    let [a, b, c] = corners;
    let normal = face_normal(corners);
    let edges = [(a, b), (b, c), (c, a)];
    let is_over_face = edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0);
    if normal != Vec3::ZERO && is_over_face {
        return point - normal * normal.dot(point - a);
    }
    let on_edges = edges.map(|(from, to)| closest_on_segment(from, to, point));
    on_edges.into_iter().min_by(|p, q| p.distance_squared(point).total_cmp(&q.distance_squared(point))).unwrap_or(a)
}

fn closest_on_segment(from: Vec3, to: Vec3, point: Vec3) -> Vec3 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    from.lerp(to, along.clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use glam::Mat4;

    use super::*;
    use crate::model::scene::Mesh;

    /// A floor, a wall at z = -3, and a step of 0.2 beyond x = 6.
    fn yard() -> Scene {
        let mut mesh = Mesh::default();
        mesh.add_patch([1, 1], |at| (Vec3::new(at.x * 40.0 - 20.0, 0.0, at.y * 40.0 - 20.0), Vec3::Y, at));
        mesh.add_patch([1, 1], |at| (Vec3::new(at.x * 40.0 - 20.0, 3.0 - at.y * 3.0, -3.0), Vec3::Z, at));
        mesh.add_patch([1, 1], |at| (Vec3::new(6.0 + at.x * 14.0, 0.2, at.y * 40.0 - 20.0), Vec3::Y, at));
        let mut scene = Scene::default();
        scene.add(&"yard".into(), &mesh, Mat4::IDENTITY, 0).unwrap();
        scene
    }

    fn walked(yaw: f32, motion: Motion, seconds: f32, frames: u32) -> Vec3 {
        let mut camera = Camera { position: Vec3::new(0.1, 1.6, 0.0), yaw, pitch: 0.0, fov: 60.0 };
        let yard = yard();
        let mut walker = Walker::new(&yard, &camera);
        for _ in 0..frames {
            walker.advance(&yard, &mut camera, motion, seconds / frames as f32, false);
        }
        camera.position
    }

    #[test]
    fn a_wall_stops_the_walker_and_lets_them_slide() {
        let end = walked(45.0, Motion { forward: 1.0, ..Motion::default() }, 4.0, 8);
        assert!((end.z + 3.0 - 0.32).abs() < 0.01, "a body's radius from the wall: {end}");
        assert!(
            (end.x - 0.1 + 4.0 * 1.7 * 1.6 * 0.5_f32.sqrt()).abs() < 0.05,
            "none of the speed along it is lost: {end}"
        );
    }

    #[test]
    fn the_path_is_the_same_at_any_frame_rate() {
        let curve = Motion { forward: 1.0, turn_left: 0.4, ..Motion::default() };
        assert!(walked(0.0, curve, 3.0, 12).distance(walked(0.0, curve, 3.0, 900)) < 0.02);
    }

    #[test]
    fn beyond_the_last_triangle_the_eye_keeps_its_height() {
        let end = walked(180.0, Motion { forward: 1.0, hurry: true, ..Motion::default() }, 6.0, 20);
        assert!(end.z > 40.0 && (end.y - 1.6).abs() < 1e-3, "{end}");
    }

    #[test]
    fn the_eye_rises_with_a_step() {
        let end = walked(-90.0, Motion { forward: 1.0, ..Motion::default() }, 4.0, 100);
        assert!(end.x > 8.0 && (end.y - 1.8).abs() < 1e-3, "{end}");
    }
}
