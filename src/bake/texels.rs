//! Gives each texel that a filter can reach a point on the surface, and finds its true neighbours.

use glam::{UVec2, Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::atlas;
use super::world::{SurfacePoint, World};
use crate::model::scene::walk::closest_point;
use crate::model::scene::{Scene, face_normal};

/// This stands where there is no texel, or no triangle.
pub const NONE: u32 = u32::MAX;
/// A bilinear filter reads texels whose centres are up to the square root of 2 away.
const REACH: f32 = 1.42;

/// One texel of the lightmap, and the point of the scene whose light it holds.
#[derive(Clone, Copy)]
pub struct Texel {
    /// It lies just above the surface.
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

/// The texels of a lightmap that get light.
pub struct Texels {
    /// The side of the lightmap.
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

/// The barycentric coordinates of a triangle's nearest point to `point` in the lightmap, and the distance to it.
fn nearest_point(corners: [Vec2; 3], point: Vec2) -> (Vec3, f32) {
    let weights = atlas::barycentric(corners, point);
    if weights.cmpge(Vec3::ZERO).all() {
        return (weights, 0.0);
    }
    let on_edge = closest_point(corners.map(|corner| corner.extend(0.0)), point.extend(0.0)).truncate();
    let weights = atlas::barycentric(corners, on_edge).max(Vec3::ZERO);
    (weights / weights.element_sum(), on_edge.distance(point))
}

/// The triangle that is nearest to a texel's centre.
#[derive(Clone, Copy)]
struct Owner {
    triangle: u32,
    /// The distance is in texels, and is 0 if the centre lies on the triangle.
    distance: f32,
}

/// Rasterises the lit triangles conservatively: a texel also goes to a triangle that only comes within `REACH`.
fn owners(scene: &Scene, set: u8, size: u32) -> Vec<Owner> {
    let mut owners = vec![Owner { triangle: NONE, distance: REACH }; size as usize * size as usize];
    for first in atlas::lit_triangles(scene) {
        if face_normal(scene.mesh.triangle(first)) == Vec3::ZERO {
            continue;
        }
        let corners = atlas::corners(scene, set, first, size);
        for texel in atlas::texels_near(corners, 1.0, size) {
            let owner = &mut owners[(texel.y * size + texel.x) as usize];
            if owner.distance == 0.0 {
                continue;
            }
            let (weights, distance) = nearest_point(corners, texel.as_vec2() + 0.5);
            if distance < owner.distance && weights.is_finite() {
                *owner = Owner { triangle: first as u32 / 3, distance };
            }
        }
    }
    owners
}

impl Texels {
    pub fn new(world: &World, set: u8, size: u32) -> Self {
        let owners = owners(world.scene, set, size);
        let owned = owners.par_iter().enumerate().filter(|(_, owner)| owner.triangle != NONE);
        let placed = owned.map(|(offset, owner)| {
            let at = UVec2::new(offset as u32 % size, offset as u32 / size);
            place(world, set, size, at, owner.triangle as usize)
        });
        let list: Vec<_> = placed.collect();
        let mut grid = vec![NONE; owners.len()];
        for (index, texel) in (0..).zip(&list) {
            grid[(texel.at.y * size + texel.at.x) as usize] = index;
        }
        let mut texels = Self { size, set, list, grid, links: Vec::new() };
        texels.links = texels.find_links(world);
        texels
    }

    /// The texel at a place in the lightmap.
    pub fn index(&self, at: UVec2) -> Option<u32> {
        if at.max_element() >= self.size {
            return None;
        }
        let index = self.grid[(at.y * self.size + at.x) as usize];
        (index != NONE).then_some(index)
    }

    /// A link goes both ways, so only the neighbours to the right and below are tested.
    fn find_links(&self, world: &World) -> Vec<[u32; 4]> {
        let right_and_below: Vec<_> = self
            .list
            .par_iter()
            .map(|texel| [UVec2::X, UVec2::Y].map(|offset| self.neighbour(world, texel, offset)))
            .collect();
        let mut links: Vec<_> = (0..self.list.len() as u32).map(|index| [index; 4]).collect();
        for (index, neighbours) in right_and_below.into_iter().enumerate() {
            for (axis, neighbour) in neighbours.into_iter().enumerate() {
                if let Some(neighbour) = neighbour {
                    links[neighbour as usize][2 * axis] = index as u32;
                    links[index][2 * axis + 1] = neighbour;
                }
            }
        }
        links
    }

    /// The texel at `offset` from `own`, if it faces the same way, lies near it in the scene and can be seen from it.
    fn neighbour(&self, world: &World, own: &Texel, offset: UVec2) -> Option<u32> {
        let index = self.index(own.at + offset)?;
        let other = &self.list[index as usize];
        let from = own.position + own.normal * 0.1 * own.width;
        let to = other.position + other.normal * 0.1 * own.width;
        let (direction, distance) = (to - from).normalize_and_length();
        let is_linked = own.normal.dot(other.normal) > 0.8
            && distance < 6.0 * own.width.max(other.width)
            && (distance == 0.0 || world.is_clear(from, direction, distance));
        is_linked.then_some(index)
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

    /// Blurs `values` along the links. Each round is a binomial 1-2-1 filter on both axes.
    pub fn blur(&self, mut values: Vec<Vec3A>, rounds: usize) -> Vec<Vec3A> {
        for _ in 0..rounds {
            for axis in 0..2 {
                let filtered = |(links, own): (&[u32; 4], &Vec3A)| {
                    own * 0.5 + (values[links[2 * axis] as usize] + values[links[2 * axis + 1] as usize]) * 0.25
                };
                values = self.links.par_iter().zip(&values).with_min_len(4096).map(filtered).collect();
            }
        }
        values
    }
}

/// The texel at `at` in the lightmap, which belongs to `triangle`.
fn place(world: &World, set: u8, size: u32, at: UVec2, triangle: usize) -> Texel {
    let scene = world.scene;
    let mesh = &scene.mesh;
    let [a, b, c] = mesh.triangle(triangle * 3);
    let in_lightmap = atlas::corners(scene, set, triangle * 3, size);
    let width = ((b - a).cross(c - a).length() / atlas::doubled_area(in_lightmap).abs()).sqrt();
    let (weights, distance) = nearest_point(in_lightmap, at.as_vec2() + 0.5);
    let point = SurfacePoint { triangle, weights };

    let flat_normal = face_normal([a, b, c]);
    let smooth_normal = point.interpolate(scene, |vertex| mesh.normals[vertex]).normalize_or(flat_normal);
    let normal = if smooth_normal.dot(flat_normal) > 0.0 { smooth_normal } else { flat_normal };

    // A point on the very edge may lie in the plane of the next wall, so it moves towards the triangle's middle.
    let inset = if distance > 0.0 { 0.2 } else { 0.01 } * width;
    let on_surface = point.interpolate(scene, |vertex| mesh.positions[vertex]).move_towards((a + b + c) / 3.0, inset);
    // It is lifted to the curved surface that the normals suggest. Otherwise the facets would shadow each other, which
    // is known as the shadow terminator problem.
    let depth_below_tangent = |vertex: usize| (mesh.positions[vertex] - on_surface).dot(mesh.normals[vertex]).max(0.0);
    let bulge = point.interpolate(scene, depth_below_tangent).min(0.5 * width);
    let lifted = on_surface + flat_normal * (world.clearance + bulge);

    let position = out_of_walls(world, lifted.into(), flat_normal.into(), width);
    Texel { position, normal: normal.into(), albedo: world.albedo(point), at, width, is_covered: distance == 0.0 }
}

/// A texel just behind a wall that stands on its surface is filtered into what is seen in front. It
/// is moved out through that wall, so that neither darkness nor the next room's light leaks under it.
fn out_of_walls(world: &World, mut position: Vec3A, normal: Vec3A, width: f32) -> Vec3A {
    let (tangent, bitangent) = normal.any_orthonormal_pair();
    let directions = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)].map(|(x, y)| tangent * x + bitangent * y);
    // In a corner, there are two walls to pass.
    for _ in 0..2 {
        let backs = directions.iter().filter_map(|&direction| {
            let hit = world.trace(position, direction, 1.6 * width)?;
            (!hit.is_front).then_some((hit.distance, direction))
        });
        let Some((distance, direction)) = backs.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        position += direction * (distance + 0.2 * width);
    }
    position
}
