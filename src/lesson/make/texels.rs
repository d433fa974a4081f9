//! Reads and paints texels on the CPU.

use glam::{Vec2, Vec4, vec2};
use image::{Rgba, RgbaImage};
use rayon::prelude::*;

use crate::base::colour;
use crate::model::texture::Image;

/// An image of the colours that `paint` gives for the centres of its texels, in 0..1.
pub fn painted([width, height]: [u32; 2], paint: impl Fn(Vec2) -> Vec4 + Sync) -> RgbaImage {
    let mut picture = RgbaImage::new(width, height);
    picture.par_chunks_mut(4 * width as usize).enumerate().for_each(|(y, row)| {
        for (x, texel) in row.as_chunks_mut().0.iter_mut().enumerate() {
            *texel = colour::to_bytes(paint((vec2(x as f32, y as f32) + 0.5) / vec2(width as f32, height as f32)));
        }
    });
    picture
}

pub fn texel(image: &Image, level: usize, [x, y, layer]: [u32; 3]) -> Rgba<u8> {
    let [width, height, _] = image.level_size(level);
    Rgba(image.levels[level].as_chunks().0[((layer * height + y) * width + x) as usize])
}

/// The bilinear sample of a layer at `at`, as `GL_CLAMP_TO_EDGE` would give it.
pub fn sample(image: &Image, level: usize, layer: u32, at: Vec2) -> Vec4 {
    let [width, height, _] = image.level_size(level);
    let place = (at * vec2(width as f32, height as f32) - 0.5).max(Vec2::ZERO);
    let corner = |right, down| {
        let x = (place.x as u32).saturating_add(right).min(width - 1);
        let y = (place.y as u32).saturating_add(down).min(height - 1);
        colour::from_bytes(texel(image, level, [x, y, layer]).0)
    };
    let share = place.fract();
    corner(0, 0).lerp(corner(1, 0), share.x).lerp(corner(0, 1).lerp(corner(1, 1), share.x), share.y)
}
