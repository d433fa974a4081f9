//! From lit texels to images: no seams, no dark edges, and a sensible exposure.

use std::collections::{HashMap, VecDeque};

use glam::{IVec2, Vec2, Vec3, Vec3A};
use image::{Rgb, Rgb32FImage, RgbImage};

use super::atlas;
use super::texels::{NONE, Texels};
use crate::base::colour;
use crate::model::scene::{Object, Scene};

/// Where the exposure puts the middling texel, in linear light. A lightmap can only darken, so it must be bright.
const MIDDLE: f32 = 0.3;
/// Light above this is compressed towards 1 rather than cut off.
const KNEE: f32 = 0.6;

/// The whole lightmap. Every empty place takes the colour of the nearest texel.
pub fn image(scene: &Scene, set: u8, texels: &Texels, light: &[Vec3A]) -> Rgb32FImage {
    let (size, mut nearest) = (texels.size as i32, texels.grid.clone());
    let mut frontier: VecDeque<_> = texels.list.iter().map(|texel| texel.at.as_ivec2()).collect();
    while let Some(at) = frontier.pop_front() {
        for next in [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|step| at + step) {
            if next.min_element() >= 0
                && next.max_element() < size
                && nearest[(next.y * size + next.x) as usize] == NONE
            {
                nearest[(next.y * size + next.x) as usize] = nearest[(at.y * size + at.x) as usize];
                frontier.push_back(next);
            }
        }
    }
    let mut colours: Vec<_> = nearest.iter().map(|&index| light[index as usize]).collect();
    stitch(&seam_points(scene, set, texels.size), texels, &mut colours);
    Rgb32FImage::from_fn(texels.size, texels.size, |x, y| Rgb(colours[(y * texels.size + x) as usize].to_array()))
}

/// Pairs of places in the lightmap that show the same point of a smooth surface, where it was cut.
fn seam_points(scene: &Scene, set: u8, size: u32) -> Vec<[Vec2; 2]> {
    let (mesh, mut open, mut points) = (&scene.mesh, HashMap::new(), Vec::new());
    let place = |vertex: usize| (mesh.positions[vertex] + 0.0).to_array().map(f32::to_bits);
    let uv = |vertex: usize| mesh.uv(set, vertex) * size as f32;
    for [a, b, c] in atlas::lit_objects(scene).flat_map(Object::triangles).map(|first| mesh.corners(first)) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            // The triangle across an edge runs along it the other way.
            let Some((other_to, other_from)) = open.remove(&(place(to), place(from))) else {
                open.insert((place(from), place(to)), (from, to));
                continue;
            };
            let ends = [(from, other_from), (to, other_to)];
            if ends.iter().all(|&(own, other)| mesh.normals[own].dot(mesh.normals[other]) > 0.98)
                && ends.iter().any(|&(own, other)| uv(own).distance(uv(other)) > 0.01)
            {
                let count = (2.0 * uv(from).distance(uv(to))).ceil().max(1.0);
                let shares = (0..count as u32).map(|n| (n as f32 + 0.5) / count);
                points.extend(
                    shares.map(|share| [uv(from).lerp(uv(to), share), uv(other_from).lerp(uv(other_to), share)]),
                );
            }
        }
    }
    points
}

/// Moves the texels under each pair of points until a bilinear filter gives the same at both.
/// Texels outside the charts move most, as they show least.
fn stitch(points: &[[Vec2; 2]], texels: &Texels, colours: &mut [Vec3A]) {
    let taps = |point: Vec2| {
        let (corner, share) = ((point - 0.5).floor().as_ivec2(), (point - 0.5).fract_gl());
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| {
            let at = (corner + IVec2::new(x, y)).clamp(IVec2::ZERO, IVec2::splat(texels.size as i32 - 1)).as_uvec2();
            let weight = (1.0 - x as f32 - share.x).abs() * (1.0 - y as f32 - share.y).abs();
            let is_covered = texels.index(at).is_some_and(|index| texels.list[index as usize].is_covered);
            ((at.y * texels.size + at.x) as usize, weight, weight * if is_covered { 0.5 } else { 1.0 })
        })
    };
    let pairs: Vec<_> = points.iter().map(|pair| pair.map(taps)).collect();
    for [own, other] in pairs.iter().cycle().take(12 * pairs.len()) {
        let filtered =
            |taps: &[(usize, f32, f32); 4]| taps.iter().map(|&(at, weight, _)| colours[at] * weight).sum::<Vec3A>();
        let step = 0.5 * (filtered(own) - filtered(other))
            / own.iter().chain(other).map(|&(_, weight, freedom)| weight * freedom).sum::<f32>();
        for (taps, sign) in [(own, -1.0), (other, 1.0)] {
            taps.iter()
                .for_each(|&(at, _, freedom)| colours[at] = (colours[at] + step * sign * freedom).max(Vec3A::ZERO));
        }
    }
}

/// The factor that brings the median of the lit texels to `MIDDLE`, each counted as often as it is
/// seen from the others. `None` if all is dark.
pub fn exposure(light: &[Vec3A], times_seen: &[u32]) -> Option<f32> {
    let weighed =
        light.iter().zip(times_seen).map(|(&light, &seen)| (colour::luminance(light.into()), u64::from(seen) + 1));
    let mut lit: Vec<_> = weighed.filter(|&(brightness, _)| brightness > 1e-12).collect();
    lit.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (total, mut so_far) = (lit.iter().map(|&(_, weight)| weight).sum::<u64>(), 0);
    let running: Vec<_> = lit
        .iter()
        .map(|&(_, weight)| {
            so_far += weight;
            so_far
        })
        .collect();
    let quantile = |share: f64| {
        lit.get(running.partition_point(|&sum| (sum as f64) < share * total as f64)).map(|&(brightness, _)| brightness)
    };
    // An evenly lit scene is brought up towards white, and a mostly dark one is not burnt out.
    let (median, bright) = (quantile(0.5)?, quantile(0.9)?);
    Some((MIDDLE / median).max(KNEE / bright).min(2.0 / bright))
}

/// The lightmap as sRGB bytes. Highlights roll off, and pale as they do in a photograph.
pub fn picture(linear: &Rgb32FImage, exposure: f32) -> RgbImage {
    let roll_off =
        |value: f32| if value <= KNEE { value } else { 1.0 - (1.0 - KNEE) * (-(value - KNEE) / (1.0 - KNEE)).exp() };
    RgbImage::from_fn(linear.width(), linear.height(), |x, y| {
        let light = Vec3::from(linear[(x, y)].0) * exposure;
        let peak = light.max_element().max(KNEE);
        let toned = (light * roll_off(peak) / peak).lerp(light.map(roll_off), 0.5);
        let [r, g, b, _] = colour::to_bytes(colour::encode(toned).extend(1.0));
        Rgb([r, g, b])
    })
}
