//! Paints the lessons' pictures of the outdoors: a slide, a tree and a sky.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, Vec4, vec2, vec3};
use image::RgbaImage;
use multitex::texture::cube;

use crate::paint::{chance, noise, sampled, smooth};

/// A boat on a lake at sunset.
fn slide(at: Vec2) -> Vec3 {
    let is_water = at.y > 0.68;
    let seen = if is_water { vec2(at.x + 0.035 * noise(at, [6, 60], 2, 50), 0.68 - 1.3 * (at.y - 0.68)) } else { at };
    let sky = vec3(0.2, 0.3, 0.7)
        .lerp(vec3(0.95, 0.45, 0.45), smooth(0.0, 0.4, seen.y))
        .lerp(vec3(1.0, 0.82, 0.4), smooth(0.28, 0.58, seen.y));
    let mut colour = sky.lerp(vec3(1.0, 0.98, 0.82), smooth(0.105, 0.095, seen.distance(vec2(0.66, 0.38))));
    for (seed, top, tone) in [(51, 0.5, vec3(0.5, 0.3, 0.55)), (52, 0.61, vec3(0.2, 0.18, 0.38))] {
        if seen.y > top + 0.2 * noise(vec2(seen.x, 0.0), [3, 1], 4, seed) {
            colour = tone;
        }
    }
    // The boat has a hull and two sails.
    let across = at.x - 0.3;
    let up = 0.8 - at.y;
    match (across, up) {
        (_, -0.05..0.0) if across.abs() < 0.16 + up => vec3(0.7, 0.12, 0.1),
        (0.008.., 0.015..) if across < 0.14 - 0.4 * up => vec3(1.0, 0.98, 0.92),
        (..-0.008, 0.015..) if -across < 0.11 - 0.4 * up => vec3(0.2, 0.75, 0.7),
        _ if is_water => colour * vec3(0.65, 0.75, 0.9),
        _ => colour,
    }
}

/// The slide with soft, ragged edges, for alpha.
fn vignette(at: Vec2) -> Vec4 {
    let edge = (2.0 * at - 1.0).abs().powf(5.0).element_sum().powf(0.2) + 0.1 * noise(at, [10, 10], 2, 53);
    slide(at).extend(smooth(1.0, 0.8, edge))
}

/// Tufts of leaves with soft edges, on a trunk. Clear texels are green too, so that filtering leaves no dark rim.
fn tree(at: Vec2) -> Vec4 {
    let is_trunk = at.y > 0.5 && (at.x - 0.5 + 0.02 * (9.0 * at.y).sin()).abs() < 0.012 + 0.03 * at.y.powi(4);
    let mut colour = if is_trunk { Vec4::new(0.4, 0.27, 0.16, 1.0) } else { Vec4::new(0.25, 0.45, 0.16, 0.0) };
    for tuft in 0..70 {
        let random = |seed| chance(IVec2::splat(tuft), seed);
        let centre =
            vec2(0.5, 0.4) + Vec2::from_angle(2.4 * tuft as f32) * vec2(0.37, 0.3) * (1.0 - tuft as f32 / 70.0).sqrt();
        let offset = (at - centre) / (0.05 + 0.04 * random(54));
        let cover = smooth(1.15, 0.45, offset.length() + 0.9 * noise(at, [40, 40], 2, 55));
        let light = 0.45 - 0.3 * (offset.x + offset.y) / 2.0 + 0.3 * random(56) - 0.7 * (centre.y - 0.4);
        let leaves = vec3(0.1, 0.3, 0.12).lerp(vec3(0.62, 0.8, 0.28), light.clamp(0.0, 1.0));
        let alpha = cover + colour.w * (1.0 - cover);
        colour = colour.truncate().lerp(leaves, if alpha > 0.0 { cover / alpha } else { 0.0 }).extend(alpha);
    }
    colour
}

/// Clouds over a ring of mountains and a lake.
fn sky(direction: Vec3) -> Vec3 {
    let up = direction.y.abs();
    let around = vec2(direction.x.atan2(direction.z) / TAU + 0.5, 0.0);
    let haze = vec3(0.9, 0.88, 0.84);
    let clouds = smooth(0.02, 0.35, noise(vec2(direction.x, direction.z) / (up + 0.2) / 8.0, [9, 9], 4, 57))
        * smooth(0.02, 0.25, up);
    let sun = direction.with_y(up).dot(vec3(-3.0, 6.0, -2.0) / 7.0).max(0.0);
    let mut colour =
        haze.lerp(vec3(0.22, 0.46, 0.88), up.powf(0.55)).lerp(Vec3::ONE, (0.85 * clouds + sun.powi(90)).min(1.0));
    for (seed, height, tone) in [(58, 0.17, vec3(0.48, 0.56, 0.72)), (59, 0.06, vec3(0.24, 0.4, 0.36))] {
        let ridge = height * (1.0 + 1.5 * noise(around, [11, 1], 5, seed));
        colour = colour.lerp(tone.lerp(haze, 0.3 * (1.0 - up / ridge)), smooth(0.005, -0.005, up - ridge));
    }
    if direction.y < 0.0 { colour.lerp(vec3(0.08, 0.24, 0.34), 0.3 + 0.55 * up.sqrt()) } else { colour }
}

pub fn all() -> Vec<(String, RgbaImage)> {
    let mut pictures = vec![
        ("slide".into(), sampled([256; 2], |at| slide(at).extend(1.0))),
        ("vignette".into(), sampled([128; 2], vignette)),
        ("tree".into(), sampled([256; 2], tree)),
    ];
    for (face, name) in (0..).zip(["px", "nx", "py", "ny", "pz", "nz"]) {
        let picture = sampled([384; 2], |at| sky(cube::point(face, at).normalize()).extend(1.0));
        pictures.push((format!("sky_{name}"), picture));
    }
    pictures
}
