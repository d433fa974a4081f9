//! The textures of bump mapping: unit vectors, stored as colours for `GL_DOT3_RGB`.

use glam::{Vec3, Vec4};
use image::{Rgba, RgbaImage};

use super::surroundings;
use super::texels::texel;
use crate::base::colour;
use crate::model::material::Format;
use crate::model::texture::Image;

fn as_colour(direction: Vec3) -> Vec4 {
    (direction.normalize_or(Vec3::Z) / 2.0 + 0.5).extend(1.0)
}

/// The normal map `(-dh/dx, -dh/dy, 1)`, normalised, with x to the right and y up. The slopes are central differences,
/// which wrap around the edges.
pub fn normals(heights: &Image, white: f32) -> Image {
    let [width, height, _] = heights.size;
    let at = |x: u32, y: u32| f32::from(texel(heights, 0, [x % width, y % height, 0])[0]) / 255.0 * white;
    let normal = |x: u32, y: u32| {
        let slope = Vec3::new(at(x + 1, y) - at(x + width - 1, y), at(x, y + height - 1) - at(x, y + 1), 0.0) / 2.0;
        Rgba(colour::to_bytes(as_colour(Vec3::Z - slope)))
    };
    Image::flat(RgbaImage::from_fn(width, height, normal), Format::Rgb)
}

/// The cube map that normalises a vector for each fragment.
pub fn directions(side: u32) -> Image {
    surroundings::cube_of(side, as_colour)
}
