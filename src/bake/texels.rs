//! Gives each texel that a filter can reach a point on the surface, and finds its true neighbours.

use glam::{UVec2, Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::atlas;
use super::world::{Spot, World};
use crate::model::scene::walk::closest_point;
use crate::model::scene::{Object, face_normal};

/// No texel.
pub const NONE: u32 = u32::MAX;
/// A bilinear filter reads texels whose centres are up to the square root of 2 away.
const REACH: f32 = 1.42;

#[derive(Clone, Copy)]
pub struct Texel {
    /// Just above the surface.
    pub position: Vec3A,
    pub normal: Vec3A,
    pub albedo: Vec3A,
    /// Its place in the lightmap.
    pub at: UVec2,
    /// The length of its side in the scene.
    pub width: f32,
    /// Whether its centre lies on a triangle, and not just near one.
    pub is_covered: bool,
}

pub struct Texels {
    pub size: u32,
    /// The UV set of the lightmap.
    pub set: u8,
    pub list: Vec<Texel>,
    /// For each place in the lightmap, its index in the list.
    pub grid: Vec<u32>,
    /// Each texel's neighbours to the left, right, top and bottom: those on the same stretch of
    /// surface, with no wall between. Where there is none, the texel itself.
    pub links: Vec<[u32; 4]>,
}

/// The point of a flat triangle that is nearest to `point`, as weights, and how far off it is.
fn nearest(corners: [Vec2; 3], point: Vec2) -> (Vec3, f32) {
    let weights = atlas::weights(corners, point);
    if weights.cmpge(Vec3::ZERO).all() {
        return (weights, 0.0);
    }
    let on_edge = closest_point(corners.map(|corner| corner.extend(0.0)), point.extend(0.0)).truncate();
    let weights = atlas::weights(corners, on_edge).max(Vec3::ZERO);
    (weights / weights.element_sum(), on_edge.distance(point))
}

impl Texels {
    pub fn new(world: &World, set: u8, size: u32) -> Self {
        let (scene, mut owners) = (world.scene, vec![(REACH, NONE); size as usize * size as usize]);
        for first in atlas::lit_objects(scene)
            .flat_map(Object::triangles)
            .filter(|&first| face_normal(scene.mesh.triangle(first)) != Vec3::ZERO)
        {
            let corners = atlas::corners(scene, set, first, size);
            for texel in atlas::texels_near(corners, 1.0, size) {
                let owner = &mut owners[(texel.y * size + texel.x) as usize];
                if owner.0 > 0.0
                    && let (weights, distance) = nearest(corners, texel.as_vec2() + 0.5)
                    && distance < owner.0
                    && weights.is_finite()
                {
                    *owner = (distance, first as u32 / 3);
                }
            }
        }
        let owned = owners.par_iter().enumerate().filter(|(_, owner)| owner.1 != NONE);
        let list: Vec<_> = owned
            .map(|(index, owner)| {
                place(world, set, size, UVec2::new(index as u32 % size, index as u32 / size), owner.1 as usize)
            })
            .collect();
        let mut texels = Self { size, set, list, grid: vec![NONE; owners.len()], links: Vec::new() };
        for (index, texel) in (0..).zip(&texels.list) {
            texels.grid[(texel.at.y * size + texel.at.x) as usize] = index;
        }
        let onward: Vec<_> = (0..texels.list.len())
            .into_par_iter()
            .map(|index| [UVec2::X, UVec2::Y].map(|step| texels.neighbour(world, index, step)))
            .collect();
        texels.links = (0..texels.list.len() as u32).map(|index| [index; 4]).collect();
        for (index, axis, other) in (0..)
            .zip(onward)
            .flat_map(|(index, pair)| [0, 1].into_iter().filter_map(move |axis| Some((index, axis, pair[axis]?))))
        {
            (texels.links[other as usize][2 * axis], texels.links[index as usize][2 * axis + 1]) = (index, other);
        }
        texels
    }

    /// The texel at a place in the lightmap.
    pub fn index(&self, at: UVec2) -> Option<u32> {
        (at.max_element() < self.size)
            .then(|| self.grid[(at.y * self.size + at.x) as usize])
            .filter(|&index| index != NONE)
    }

    fn neighbour(&self, world: &World, index: usize, step: UVec2) -> Option<u32> {
        let own = &self.list[index];
        self.index(own.at + step).filter(|&other| {
            let other = &self.list[other as usize];
            let [from, to] = [own, other].map(|texel| texel.position + texel.normal * 0.1 * own.width);
            let (direction, distance) = (to - from).normalize_and_length();
            own.normal.dot(other.normal) > 0.8
                && distance < 6.0 * own.width.max(other.width)
                && (distance == 0.0 || world.is_clear(from, direction, distance))
        })
    }

    /// A point of texel `index`, for an `offset` in -0.5..0.5. It lies towards the texel's true
    /// neighbours, and so never behind a wall.
    pub fn point(&self, index: usize, offset: Vec2) -> Vec3A {
        let own = &self.list[index];
        let towards = |axis: usize| {
            let other = &self.list[self.links[index][2 * axis + usize::from(offset[axis] > 0.0)] as usize];
            let chord = (other.position - own.position) * offset[axis].abs();
            // On a bulging surface the chord runs below it; the tangent does not.
            chord - own.normal * own.normal.dot(chord).min(0.0)
        };
        own.position + towards(0) + towards(1)
    }

    /// Blurs `values` along the links. Each round is a 1-2-1 filter on both axes.
    pub fn blur(&self, mut values: Vec<Vec3A>, rounds: usize) -> Vec<Vec3A> {
        for axis in (0..2 * rounds).map(|pass| 2 * (pass % 2)) {
            let filtered = |(links, own): (&[u32; 4], &Vec3A)| {
                own * 0.5 + (values[links[axis] as usize] + values[links[axis + 1] as usize]) * 0.25
            };
            values = self.links.par_iter().zip(&values).with_min_len(4096).map(filtered).collect();
        }
        values
    }
}

fn place(world: &World, set: u8, size: u32, at: UVec2, triangle: usize) -> Texel {
    let (scene, mesh) = (world.scene, &world.scene.mesh);
    let (flat, corners @ [a, b, c]) = (atlas::corners(scene, set, triangle * 3, size), mesh.triangle(triangle * 3));
    let (weights, distance) = nearest(flat, at.as_vec2() + 0.5);
    let width = ((b - a).cross(c - a).length() / (flat[1] - flat[0]).perp_dot(flat[2] - flat[0]).abs()).sqrt();
    let (spot, face) = (Spot { triangle, weights }, face_normal(corners));
    let smooth = spot.mix(scene, |vertex| mesh.normals[vertex]).normalize_or(face);
    let normal = if smooth.dot(face) > 0.0 { smooth } else { face };
    // A point on the very edge may lie in the plane of the next wall.
    let surface = spot
        .mix(scene, |vertex| mesh.positions[vertex])
        .move_towards((a + b + c) / 3.0, if distance > 0.0 { 0.2 } else { 0.01 } * width);
    // Lifted to the curved surface that the normals suggest, or the facets would shadow each other.
    let bulge = spot
        .mix(scene, |vertex| (mesh.positions[vertex] - surface).dot(mesh.normals[vertex]).max(0.0))
        .min(0.5 * width);
    let position = out_of_walls(world, (surface + face * (world.clearance + bulge)).into(), face.into(), width);
    Texel { position, normal: normal.into(), albedo: world.albedo(spot), at, width, is_covered: distance == 0.0 }
}

/// A texel just behind a wall that stands on its surface is filtered into what is seen in front. It
/// is moved out through that wall, so that neither darkness nor the next room's light leaks under it.
fn out_of_walls(world: &World, mut position: Vec3A, normal: Vec3A, width: f32) -> Vec3A {
    let (u, v) = normal.any_orthonormal_pair();
    let ways = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)].map(|(along, across)| u * along + v * across);
    // Twice, for corners.
    for _ in 0..2 {
        let backs = ways.iter().filter_map(|&way| {
            world.trace(position, way, 1.6 * width).filter(|hit| !hit.is_front).map(|hit| (hit.distance, way))
        });
        let Some((distance, way)) = backs.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        position += way * (distance + 0.2 * width);
    }
    position
}
