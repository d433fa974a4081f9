//! Decides which side of a double-sided object gets the light, since a lightmap holds only one.

use glam::Vec3;

use super::paint::Paint;
use super::sampling::on_sphere;
use super::world::{World, glows};
use crate::model::scene::{Object, Scene, face_normal};

/// The most places from which the scene is looked at.
const VIEWPOINTS: usize = 64;
const RAYS_PER_VIEWPOINT: usize = 2048;

/// How many rays have hit each side of one object.
#[derive(Clone, Default)]
struct Hits {
    front: u32,
    back: u32,
}

/// Turns over each double-sided object whose back is what the lights and the camera see, such as a room that was
/// modelled as a plain cube.
pub fn face_the_light(scene: &mut Scene, paints: &[Paint]) {
    if !scene.surfaces.iter().any(|surface| surface.double_sided) {
        return;
    }
    let hits = count_hits(&World::new(scene, paints));
    for (object, hits) in scene.objects.iter().zip(hits) {
        let may_turn = scene.surfaces[object.material].double_sided && !glows(scene, object);
        if may_turn && hits.back > 16 + 4 * hits.front {
            for first in object.triangles() {
                scene.mesh.indices.swap(first, first + 1);
            }
            for vertex in object.vertices.clone() {
                scene.mesh.normals[vertex as usize] *= -1.0;
            }
        }
    }
}

fn count_hits(world: &World) -> Vec<Hits> {
    let objects = &world.scene.objects;
    let mut hits = vec![Hits::default(); objects.len()];
    for viewpoint in viewpoints(world.scene) {
        for n in 0..RAYS_PER_VIEWPOINT {
            let direction = on_sphere(n, RAYS_PER_VIEWPOINT);
            let Some(hit) = world.trace(viewpoint.into(), direction, f32::INFINITY) else { continue };
            let object = objects.partition_point(|object| object.indices.end as usize <= hit.point.triangle * 3);
            if hit.is_front {
                hits[object].front += 1;
            } else {
                hits[object].back += 1;
            }
        }
    }
    hits
}

/// The places of the camera, the lamps and the glowing objects.
fn viewpoints(scene: &Scene) -> Vec<Vec3> {
    let mut viewpoints = Vec::new();
    if let Some(camera) = scene.camera {
        viewpoints.push(camera.position);
    }
    viewpoints.extend(scene.lamps.iter().filter_map(|lamp| lamp.position));
    let glowing = scene.objects.iter().filter(|object| glows(scene, object) && !object.indices.is_empty());
    viewpoints.extend(glowing.map(|object| just_in_front_of(object, scene)));
    viewpoints.truncate(VIEWPOINTS);

    // A sun sees the outside of a room, so it has a say only where nothing else does.
    if viewpoints.is_empty() {
        let bounds = scene.bounds();
        viewpoints.extend(scene.lamps.iter().map(|sun| bounds.centre() - sun.direction * bounds.size() * 0.6));
    }
    viewpoints
}

fn just_in_front_of(object: &Object, scene: &Scene) -> Vec3 {
    let corners = scene.mesh.triangle(object.indices.start as usize);
    corners.into_iter().sum::<Vec3>() / 3.0 + face_normal(corners) * object.bounds.size() * 0.01
}
