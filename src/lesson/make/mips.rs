//! Makes mip levels visible, and builds ripmaps.

use glam::Vec3;
use image::{GenericImage, Rgba, RgbaImage};

use super::texels::texel;
use crate::base::colour;
use crate::lesson::fault::Fault;
use crate::model::material::Format;
use crate::model::texture::{Image, shrink};

/// The tints of levels 1, 2, 3 and so on are red, yellow, green, cyan, blue, magenta.
const TINTS: [[f32; 3]; 6] =
    [[1.0, 0.2, 0.15], [1.0, 0.85, 0.1], [0.2, 0.9, 0.25], [0.1, 0.85, 0.95], [0.25, 0.35, 1.0], [0.95, 0.3, 0.9]];

/// The image with each of its smaller levels in another hue.
pub fn tinted(image: &Image) -> Image {
    let mut tinted = image.clone();
    for (level, tint) in tinted.levels.iter_mut().skip(1).zip(TINTS.iter().cycle()) {
        for texel in level.as_chunks_mut().0 {
            let own = colour::from_bytes(*texel);
            let brightness = 0.35 + 0.75 * colour::luminance(own.truncate());
            *texel = colour::to_bytes((Vec3::from(*tint) * brightness).extend(own.w));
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
            for y in 0..height {
                for x in 0..width {
                    picture[(left + x, top + y)][channel] = texel(image, level, [x, y, 0])[channel];
                }
            }
        }
    }
    Image::flat(picture, Format::Rgb)
}

/// The atlas that `ripmap.glsl` reads.
pub fn ripmap(image: &Image) -> Result<Image, Fault> {
    let [width, height, _] = image.size;
    if !width.is_power_of_two() || !height.is_power_of_two() {
        return Err(Fault::RipmapSize { width, height });
    }
    let mut atlas = RgbaImage::new(2 * width, 2 * height);
    for narrowed in halvings(image.layer(0, 0), 0) {
        for copy in halvings(narrowed, 1) {
            let left = 2 * (width - copy.width());
            let top = 2 * (height - copy.height());
            atlas.copy_from(&copy, left, top).expect("the halves add up to less than the whole");
        }
    }
    Ok(Image::one_level(atlas, image.format))
}

/// `first`, and then copies that are each half as long along `axis`, down to one texel.
fn halvings(first: RgbaImage, axis: usize) -> impl Iterator<Item = RgbaImage> {
    std::iter::successors(Some(first), move |last| {
        let from = [last.width(), last.height(), 1];
        let mut to = from;
        to[axis] /= 2;
        if to[axis] == 0 {
            return None;
        }
        RgbaImage::from_raw(to[0], to[1], shrink(last, from, to))
    })
}
