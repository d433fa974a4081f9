//! Wood and marble as volumes. `solid.glsl` computes the same patterns for each pixel.

use glam::{Vec3, Vec3Swizzles, vec2, vec3};

use super::texels::{painted, sample};
use crate::model::material::{Format, Kind};
use crate::model::texture::Image;

/// What a solid texture shows.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    /// Rings around a leaning axis.
    Wood,
    /// Parallel veins.
    Marble,
}

/// Turbulence from four octaves of sine waves. Each runs in a new direction, and is finer and weaker than the last.
fn turbulence(mut at: Vec3) -> f32 {
    let mut sum = 0.0;
    let mut weight = 1.0;
    for _ in 0..4 {
        sum += weight * (at.x + 1.7 * (at.y + 0.6 * at.z).sin()).sin();
        at = 2.1 * at.yzx() + 1.3;
        weight *= 0.45;
    }
    sum
}

/// A cube of `pattern`, whose colours swing back and forth along the top row of `ramp`.
pub fn volume(ramp: &Image, pattern: Pattern, side: u32) -> Image {
    let slices = painted([side, side * side], |place| {
        let rows = place.y * side as f32;
        let at = vec3(place.x, rows.fract(), (rows.floor() + 0.5) / side as f32);
        let turns = match pattern {
            Pattern::Wood => {
                9.0 * (at.xz() - vec2(0.3, 0.35) + 0.12 * at.y).length() + 0.22 * turbulence(at * vec3(7.0, 2.0, 7.0))
            }
            Pattern::Marble => 2.0 * (at.x + at.y + 0.6 * at.z) + 0.45 * turbulence(at * 5.0),
        };
        sample(ramp, 0, 0, vec2(0.5 - 0.5 * (std::f32::consts::TAU * turns).cos(), 0.0))
    });
    Image::new(Kind::D3, [side; 3], Format::Rgb, slices.into_raw())
}
