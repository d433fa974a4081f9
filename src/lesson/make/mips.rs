//! Mip levels made visible, and the ripmap.

use glam::Vec3;
use image::{GenericImage, Rgba, RgbaImage};

use super::{Outcome, texel};
use crate::base::colour;
use crate::model::material::Format;
use crate::model::texture::{Image, shrink};

/// For levels 1, 2, 3 and so on: red, yellow, green, cyan, blue, magenta.
const TINTS: [[f32; 3]; 6] =
    [[1.0, 0.2, 0.15], [1.0, 0.85, 0.1], [0.2, 0.9, 0.25], [0.1, 0.85, 0.95], [0.25, 0.35, 1.0], [0.95, 0.3, 0.9]];

pub fn tinted(image: &Image) -> Image {
    let mut tinted = image.clone();
    for (level, tint) in tinted.levels.iter_mut().skip(1).zip(TINTS.iter().cycle()) {
        for texel in level.as_chunks_mut().0 {
            let own = colour::from_bytes(*texel);
            *texel =
                colour::to_bytes((Vec3::from(*tint) * (0.35 + 0.75 * colour::luminance(own.truncate()))).extend(own.w));
        }
    }
    tinted
}

/// Williams' layout: a level's red, green and blue fill three quarters, and the smaller levels the fourth.
pub fn packed(image: &Image) -> Image {
    let mut picture = RgbaImage::from_pixel(2 * image.size[0], 2 * image.size[1], Rgba([0, 0, 0, 255]));
    for level in 0..image.levels.len() {
        let [width, height, _] = image.level_size(level);
        for (channel, (left, top)) in [(width, 0), (0, height), (width, height)].into_iter().enumerate() {
            for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
                picture[(left + x, top + y)][channel] = texel(image, level, [x, y, 0])[channel];
            }
        }
    }
    Image::flat(picture, Format::Rgb)
}

/// The atlas that `ripmap.glsl` reads.
pub fn ripmap(image: &Image) -> Outcome<Image> {
    let [width, height, _] = image.size;
    if !width.is_power_of_two() || !height.is_power_of_two() {
        return Err(format!("a ripmap takes sides that are powers of two, not {width}x{height}"));
    }
    let halvings = |axis: usize, first: RgbaImage| {
        std::iter::successors(Some(first), move |last| {
            let (from, mut to) = ([last.width(), last.height(), 1], [last.width(), last.height(), 1]);
            to[axis] /= 2;
            (to[axis] > 0).then(|| RgbaImage::from_raw(to[0], to[1], shrink(last, from, to)))?
        })
    };
    let mut atlas = RgbaImage::new(2 * width, 2 * height);
    for copy in halvings(0, image.layer(0, 0)).flat_map(|column| halvings(1, column)) {
        atlas
            .copy_from(&copy, 2 * (width - copy.width()), 2 * (height - copy.height()))
            .expect("the halves add up to less than the whole");
    }
    Ok(Image::one_level(atlas, image.format))
}
