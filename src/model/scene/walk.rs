//! Moving a camera through a scene: walking, which slides along walls and follows the floor, or flying.

use std::time::Duration;

use glam::{Vec2, Vec3, Vec3Swizzles};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::{Ray, RayHit};
use obvhs::triangle::Triangle;

use super::start::EYE_HEIGHT;
use super::{Bounds, Camera, Object, Scene, face_normal};

/// The longest slice of time that is moved in one go, so that the path is the same at any frame rate.
const SLICE: f32 = 1.0 / 240.0;
/// Degrees a second.
const TURN_SPEED: f32 = 110.0;

/// What the keys ask for, each in -1..1.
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

/// The triangles in an upright column around the walker. Only these need a hierarchy.
struct Surroundings {
    centre: Vec2,
    triangles: Vec<Triangle>,
    hierarchy: Bvh2,
}

/// A body that suits a scene's size, and the triangles that it runs into.
pub struct Walker {
    surroundings: Option<Surroundings>,
    eye_height: f32,
    flying_speed: f32,
}

/// The height of the eye above the floor under it, if there is one at a believable distance.
pub fn standing_height(scene: &Scene, eye: Vec3) -> Option<f32> {
    scene.cast(eye, Vec3::NEG_Y).map(|(height, _)| height).filter(|&height| height > scene.bounds().size() / 2000.0)
}

impl Walker {
    /// A walker who is as tall as `start` is above the floor; in a scene in metres, a person.
    pub fn new(scene: &Scene, start: &Camera) -> Self {
        let size = scene.bounds().size();
        let fallback = if (3.0..500.0).contains(&size) { EYE_HEIGHT } else { size / 8.0 };
        let eye_height = standing_height(scene, start.position)
            .filter(|&height| height < 1.5 * fallback)
            .unwrap_or(fallback)
            .max(1e-6);
        Self { surroundings: None, eye_height, flying_speed: size / 4.0 }
    }

    /// Moves `camera` for `seconds`.
    pub fn advance(&mut self, scene: &Scene, camera: &mut Camera, motion: Motion, seconds: f32, is_flying: bool) {
        let slices = (seconds / SLICE).ceil().max(1.0);
        let (slice, pace) = (seconds / slices, if motion.hurry { 2.5 } else { 1.0 });
        for _ in 0..slices as u32 {
            camera.yaw += motion.turn_left * TURN_SPEED * slice;
            let wish = Vec3::new(motion.right, 0.0, -motion.forward);
            if is_flying {
                camera.position += (camera.rotation() * wish + Vec3::Y * motion.up).clamp_length_max(1.0)
                    * self.flying_speed
                    * pace
                    * slice;
            } else if wish != Vec3::ZERO {
                let reach = 1.7 * self.eye_height * pace * slice;
                let (height, step) =
                    (self.eye_height, wish.clamp_length_max(1.0).rotate_y(camera.yaw.to_radians()) * reach);
                self.surroundings.take_if(|near| near.centre.distance(camera.position.xz()) > height);
                let near = self
                    .surroundings
                    .get_or_insert_with(|| Surroundings::of(scene, camera.position.xz(), 2.0 * height));
                camera.position = near.on_floor(near.pushed_out(camera.position + step, height), height, reach);
            }
        }
    }
}

impl Surroundings {
    fn of(scene: &Scene, centre: Vec2, reach: f32) -> Self {
        let is_near =
            |Bounds { min, max }| (min.xz() - reach).cmple(centre).all() && (max.xz() + reach).cmpge(centre).all();
        let firsts = scene.objects.iter().filter(|object| is_near(object.bounds)).flat_map(Object::triangles);
        let firsts = firsts.filter(|&first| is_near(Bounds::around(scene.mesh.triangle(first))));
        let triangles: Vec<_> = firsts.map(|first| scene.ray_triangle(first)).collect();
        let hierarchy = obvhs::bvh2::builder::build_bvh2(
            &triangles,
            obvhs::BvhBuildParams::fastest_build(),
            &mut Duration::default(),
        );
        Self { centre, triangles, hierarchy }
    }

    /// The body is a stack of spheres from the knees up, so that it takes steps but not tables.
    fn pushed_out(&self, mut eye: Vec3, eye_height: f32) -> Vec3 {
        let radius = 0.2 * eye_height;
        let mut near = Vec::<u32>::new();
        let reach = Aabb::new((eye - Vec3::new(2.0, 4.0, 2.0) * radius).into(), (eye + 2.0 * radius).into());
        self.hierarchy.aabb_traverse(reach, |hierarchy, node| {
            let node = &hierarchy.nodes[node as usize];
            near.extend(&hierarchy.primitive_indices[node.first_index as usize..][..node.prim_count as usize]);
            true
        });
        // A second round settles corners, where one wall pushes into the other.
        for &index in near.iter().chain(&near) {
            let Triangle { v0, v1, v2 } = self.triangles[index as usize];
            for drop in [0.0, 1.0, 2.0, 2.8] {
                let centre = eye - Vec3::Y * drop * radius;
                let away = centre - closest_point([v0, v1, v2].map(Into::into), centre);
                let depth = (radius * radius - away.y * away.y).max(0.0).sqrt() - away.xz().length();
                let push: Vec2 = away.xz().normalize_or_zero() * depth.max(0.0);
                eye += Vec3::new(push.x, 0.0, push.y);
            }
        }
        eye
    }

    /// Moves the eye up or down by at most `reach`, towards its height above the floor. Over a void it stays.
    fn on_floor(&self, eye: Vec3, eye_height: f32, reach: f32) -> Vec3 {
        let (knees, mut hit) = (0.6 * eye_height, RayHit::none());
        let ray = Ray::new(eye.into(), glam::Vec3A::NEG_Y, knees, f32::INFINITY);
        let found = self.hierarchy.ray_traverse(ray, &mut hit, |ray, index| {
            self.triangles[self.hierarchy.primitive_indices[index] as usize].intersect(ray)
        });
        if found { eye + Vec3::Y * (eye_height - hit.t).clamp(-2.0 * reach, reach) } else { eye }
    }
}

/// The point of a triangle that is nearest to `point`.
pub fn closest_point(corners @ [a, b, c]: [Vec3; 3], point: Vec3) -> Vec3 {
    let (normal, edges) = (face_normal(corners), [(a, b), (b, c), (c, a)]);
    if normal != Vec3::ZERO && edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0) {
        return point - normal * normal.dot(point - a);
    }
    let on_edge = |(from, to): (Vec3, Vec3)| {
        from.lerp(
            to,
            ((point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0),
        )
    };
    edges
        .map(on_edge)
        .into_iter()
        .min_by(|p, q| p.distance_squared(point).total_cmp(&q.distance_squared(point)))
        .unwrap_or(a)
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
        let (yard, mut walker) = (yard(), Walker::new(&yard(), &camera));
        (0..frames).for_each(|_| walker.advance(&yard, &mut camera, motion, seconds / frames as f32, false));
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
