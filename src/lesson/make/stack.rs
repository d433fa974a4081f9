//! Many layers from one image, and their blend by one of the four methods.

use glam::{Vec2, Vec4};

use super::{Figures, Outcome, Workshop, painted, sample};
use crate::layers::{Fit, Method, Mode, Photo, Weight};
use crate::model::material::{Format, Kind};
use crate::model::texture::Image;

/// An array texture whose layers each hold one small copy of `image`, laid out like a sunflower's
/// seeds from the rim inwards, and tinted from orange to white.
pub fn scattered(image: &Image, count: u32, side: u32) -> Image {
    let level = image.level_within(side / 4).unwrap_or(0);
    let layers = painted([side, side * count], |at| {
        let (layer, down) = ((at.y * count as f32).floor(), (at.y * count as f32).fract());
        let (outward, turn) = ((1.0 - layer / count as f32).sqrt(), Vec2::from_angle(2.399_963 * layer));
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

/// Where a method stops short, it blends the layers that it can, and its figures say so.
pub fn blended(
    layers: &Image,
    weight: (Mode, f32),
    method: Method,
    workshop: &mut Workshop,
    figures: &mut Figures,
) -> Outcome<Image> {
    let ([width, height, count], driver) = (layers.size, workshop.driver());
    let count = if method == Method::Units { count.min(driver.samplers.unwrap_or(1) as u32) } else { count };
    let photos: Vec<_> =
        (0..count).map(|layer| Photo::fitted(layers.layer(0, layer).into(), [width, height], Fit::Stretch)).collect();
    let weights = vec![Weight { mode: weight.0, opacity: weight.1.clamp(0.0, 1.0) }; photos.len()];
    let is_possible = method == Method::Cpu || driver.samplers.is_some();
    let studio = workshop.studio.as_mut().filter(|_| is_possible);
    let blend = studio
        .map(|studio| studio.blend(&photos, &weights, [width, height], method))
        .transpose()
        .map_err(|error| error.to_string())?;
    figures.extend([
        ("time".into(), blend.as_ref().map_or("needs OpenGL 3.3".into(), |blend| format!("{:.1} ms", blend.ms))),
        ("passes".into(), blend.as_ref().map_or(0, |blend| blend.passes).to_string()),
        ("layers".into(), if blend.is_some() { count } else { 0 }.to_string()),
    ]);
    Ok(Image::flat(blend.map_or_else(|| image::RgbaImage::new(width, height), |blend| blend.picture), Format::Rgba))
}

/// The layers side by side, in a grid that is about twice as wide as high.
pub fn sheet(layers: &Image) -> Image {
    let columns = (2.0 * layers.size[2] as f32).sqrt().ceil();
    let cells = Vec2::new(columns, (layers.size[2] as f32 / columns).ceil());
    let picture = painted((cells * (1024.0 / columns).clamp(1.0, 64.0).floor()).as_uvec2().into(), |at| {
        let (cell, inside) = ((at * cells).floor(), (at * cells).fract() * 1.08 - 0.04);
        let layer = (cell.y * columns + cell.x) as u32;
        if layer >= layers.size[2] || inside.min_element() < 0.0 || inside.max_element() > 1.0 {
            return Vec4::ZERO;
        }
        let texel = sample(layers, 0, layer, inside);
        Vec4::splat(0.26).lerp(texel, texel.w).with_w(1.0)
    });
    Image::flat(picture, Format::Rgba)
}
