//! Makes many layers from one image, and blends them by one of the four methods.

use glam::{Vec2, Vec4};
use image::RgbaImage;

use super::texels::{painted, sample};
use crate::layers::{Fit, Method, Photo, Weight};
use crate::lesson::fault::Fault;
use crate::lesson::figures::Figures;
use crate::lesson::offscreen::OffscreenRenderer;
use crate::model::material::{Format, Kind};
use crate::model::texture::Image;

/// The angle between two seeds in Vogel's model of a sunflower, in radians.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// An array texture whose layers each hold one small copy of `image`, laid out like a sunflower's
/// seeds from the rim inwards, and tinted from orange to white.
pub fn scattered(image: &Image, count: u32, side: u32) -> Image {
    let level = image.level_within(side / 4).unwrap_or(0);
    let layers = painted([side, side * count], |at| {
        let layer = (at.y * count as f32).floor();
        let down = (at.y * count as f32).fract();
        let outward = (1.0 - layer / count as f32).sqrt();
        let turn = Vec2::from_angle(GOLDEN_ANGLE * layer);
        let offset = Vec2::new(at.x, down) - 0.5 - turn * 0.4 * outward;
        let own = Vec2::new(offset.perp_dot(turn), -offset.dot(turn)) / (0.08 + 0.14 * outward) + 0.5;
        let tint = Vec4::ONE.lerp(Vec4::new(1.0, 0.75, 0.55, 1.0), outward);
        if own.min_element() < 0.0 || own.max_element() > 1.0 {
            Vec4::ZERO
        } else {
            sample(image, level, 0, own) * tint
        }
    });
    Image::new(Kind::Array, [side, side, count], Format::Rgba, layers.into_raw())
}

/// The layers, blended by `method`. If that cannot take them all, it blends those that it can, and its figures say so.
pub fn blended(
    layers: &Image,
    weight: Weight,
    method: Method,
    renderer: &mut OffscreenRenderer,
    figures: &mut Figures,
) -> Result<Image, Fault> {
    let [width, height, mut count] = layers.size;
    if method == Method::Units {
        count = count.min(renderer.driver().samplers.unwrap_or(1) as u32);
    }
    let photos: Vec<_> =
        (0..count).map(|layer| Photo::fitted(layers.layer(0, layer).into(), [width, height], Fit::Stretch)).collect();
    let Some(blend) = renderer.blend(&photos, weight, [width, height], method)? else {
        figures.push(("time".into(), "needs OpenGL 3.3".into()));
        figures.push(("passes".into(), "0".into()));
        figures.push(("layers".into(), "0".into()));
        return Ok(Image::flat(RgbaImage::new(width, height), Format::Rgba));
    };
    figures.push(("time".into(), format!("{:.1} ms", blend.ms)));
    figures.push(("passes".into(), blend.passes.to_string()));
    figures.push(("layers".into(), count.to_string()));
    Ok(Image::flat(blend.picture, Format::Rgba))
}

/// The layers side by side, in a grid that is about twice as wide as high.
pub fn sheet(layers: &Image) -> Image {
    let columns = (2.0 * layers.size[2] as f32).sqrt().ceil();
    let cells = Vec2::new(columns, (layers.size[2] as f32 / columns).ceil());
    let cell_side = (1024.0 / columns).clamp(1.0, 64.0).floor();
    let picture = painted((cells * cell_side).as_uvec2().into(), |at| {
        let cell = (at * cells).floor();
        let inside = (at * cells).fract() * 1.08 - 0.04;
        let layer = (cell.y * columns + cell.x) as u32;
        if layer >= layers.size[2] || inside.min_element() < 0.0 || inside.max_element() > 1.0 {
            return Vec4::ZERO;
        }
        let texel = sample(layers, 0, layer, inside);
        Vec4::splat(0.26).lerp(texel, texel.w).with_w(1.0)
    });
    Image::flat(picture, Format::Rgba)
}
