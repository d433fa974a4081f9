//! Turns lit texels into a whole lightmap, in which a filter finds no dark edges and no seams.

use std::collections::{HashMap, VecDeque};

use glam::{IVec2, Vec2, Vec3A};
use image::{Rgb, Rgb32FImage};

use super::atlas;
use super::texels::{NONE, Texels};
use crate::model::scene::Scene;

/// How often the stitching goes over all the points of the seams.
const STITCH_ROUNDS: usize = 12;

/// The lightmap with each texel's `light`, dilated and stitched.
pub fn whole_lightmap(scene: &Scene, texels: &Texels, light: &[Vec3A]) -> Rgb32FImage {
    let mut colours: Vec<_> = nearest_texels(texels).iter().map(|&index| light[index as usize]).collect();
    stitch(&seam_points(scene, texels.set, texels.size), texels, &mut colours);
    Rgb32FImage::from_fn(texels.size, texels.size, |x, y| Rgb(colours[(y * texels.size + x) as usize].to_array()))
}

/// For each place in the lightmap, the nearest texel. A breadth-first flood fill spreads them into the empty places.
fn nearest_texels(texels: &Texels) -> Vec<u32> {
    let size = texels.size as i32;
    let offset = |at: IVec2| (at.y * size + at.x) as usize;
    let mut nearest = texels.grid.clone();
    let mut frontier: VecDeque<_> = texels.list.iter().map(|texel| texel.at.as_ivec2()).collect();
    while let Some(at) = frontier.pop_front() {
        for next in [at + IVec2::X, at - IVec2::X, at + IVec2::Y, at - IVec2::Y] {
            let is_inside = next.min_element() >= 0 && next.max_element() < size;
            if is_inside && nearest[offset(next)] == NONE {
                nearest[offset(next)] = nearest[offset(at)];
                frontier.push_back(next);
            }
        }
    }
    nearest
}

/// Pairs of places in the lightmap that show the same point of a smooth surface, where it was cut into charts.
fn seam_points(scene: &Scene, set: u8, size: u32) -> Vec<[Vec2; 2]> {
    let mesh = &scene.mesh;
    // Adding 0.0 turns -0.0 into 0.0, so that equal positions have equal bits.
    let key = |vertex: usize| (mesh.positions[vertex] + 0.0).to_array().map(f32::to_bits);
    let uv = |vertex: usize| mesh.uv(set, vertex) * size as f32;
    let mut unpaired_edges = HashMap::new();
    let mut points = Vec::new();
    for first in atlas::lit_triangles(scene) {
        let [a, b, c] = mesh.corners(first);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            // The triangle across an edge runs along it the other way.
            let Some((other_to, other_from)) = unpaired_edges.remove(&(key(to), key(from))) else {
                unpaired_edges.insert((key(from), key(to)), (from, to));
                continue;
            };
            let ends = [(from, other_from), (to, other_to)];
            let is_smooth = ends.iter().all(|&(own, other)| mesh.normals[own].dot(mesh.normals[other]) > 0.98);
            let is_cut = ends.iter().any(|&(own, other)| uv(own).distance(uv(other)) > 0.01);
            if is_smooth && is_cut {
                // There are two points for each texel along the edge.
                let count = (2.0 * uv(from).distance(uv(to))).ceil().max(1.0);
                for n in 0..count as u32 {
                    let along = (n as f32 + 0.5) / count;
                    points.push([uv(from).lerp(uv(to), along), uv(other_from).lerp(uv(other_to), along)]);
                }
            }
        }
    }
    points
}

/// One of the four texels that a bilinear filter reads.
struct Tap {
    /// Its index among the lightmap's colours.
    offset: usize,
    /// Its weight in the filter.
    weight: f32,
    /// How readily it changes. A texel outside the charts changes most, since it shows least.
    freedom: f32,
}

fn bilinear_taps(point: Vec2, texels: &Texels) -> [Tap; 4] {
    let top_left = (point - 0.5).floor().as_ivec2();
    let fraction = (point - 0.5).fract_gl();
    let last = IVec2::splat(texels.size as i32 - 1);
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| {
        let at = (top_left + IVec2::new(x, y)).clamp(IVec2::ZERO, last).as_uvec2();
        let weight = (1.0 - x as f32 - fraction.x).abs() * (1.0 - y as f32 - fraction.y).abs();
        let is_covered = texels.index(at).is_some_and(|index| texels.list[index as usize].is_covered);
        let freedom = if is_covered { weight * 0.5 } else { weight };
        Tap { offset: (at.y * texels.size + at.x) as usize, weight, freedom }
    })
}

fn filtered(taps: &[Tap; 4], colours: &[Vec3A]) -> Vec3A {
    taps.iter().map(|tap| colours[tap.offset] * tap.weight).sum()
}

/// Changes the texels under each pair of points until a bilinear filter gives the same at both.
///
/// Each pair is one linear equation. This is Kaczmarz's method, with half steps: it goes through the equations again
/// and again, and each time moves the eight texels of one towards its solution.
fn stitch(points: &[[Vec2; 2]], texels: &Texels, colours: &mut [Vec3A]) {
    let pairs: Vec<_> = points.iter().map(|pair| pair.map(|point| bilinear_taps(point, texels))).collect();
    for _ in 0..STITCH_ROUNDS {
        for [own, other] in &pairs {
            let mismatch = filtered(own, colours) - filtered(other, colours);
            let response: f32 = own.iter().chain(other).map(|tap| tap.weight * tap.freedom).sum();
            let correction = 0.5 * mismatch / response;
            for tap in own {
                colours[tap.offset] = (colours[tap.offset] - correction * tap.freedom).max(Vec3A::ZERO);
            }
            for tap in other {
                colours[tap.offset] = (colours[tap.offset] + correction * tap.freedom).max(Vec3A::ZERO);
            }
        }
    }
}
