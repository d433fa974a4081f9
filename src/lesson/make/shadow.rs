//! A shadow map holds the depths that a projector sees. GLES cannot read a depth buffer back, so the scene is drawn in
//! a texture whose colours count the distance.

use glam::Vec4;
use image::{Rgba, RgbaImage};

use crate::formats::images::Library;
use crate::lesson::fault::Fault;
use crate::lesson::lens::Lens;
use crate::lesson::offscreen::OffscreenRenderer;
use crate::lesson::subject::Subject;
use crate::model::material::{
    Format, Generation, Lookup, MagFilter, Material, MinFilter, Mode, Pass, Stage, StageSet, TexGen,
};
use crate::model::texture::{Image, Native};

/// Up to the far plane, red counts from 0 to 255 once, and green this often. They overlap by two bits, so that it does
/// no harm if the two are rounded different ways.
const ROUNDS: f32 = 64.0;

/// The material whose colour tells a fragment's distance from the eye.
pub fn material(library: &mut Library) -> Material {
    let counter = || RgbaImage::from_fn(256, 256, |x, y| Rgba([x as u8, y as u8, 0, 255]));
    library.provide("<distance>", || Image::one_level(counter(), Format::Rgb));
    let along_view = |rounds| Some(TexGen::EyeLinear(Vec4::NEG_Z * rounds / Lens::FAR));
    let mut lookup = Lookup::named("<distance>");
    lookup.coords.generation = Generation::Axes([along_view(1.0), along_view(ROUNDS), None, None]);
    lookup.sampler.min = MinFilter::Nearest;
    lookup.sampler.mag = MagFilter::Nearest;
    // No user can switch off a stage of this number.
    let stage = Stage { number: Some(StageSet::LAST), ..Stage::new(lookup, Mode::Replace) };
    let mut pass = Pass::of([stage]);
    pass.raster.cull = None;
    Material::single("distance", pass)
}

/// The distance that a colour of [`material`] stands for, as a share of the far plane's.
fn decode(Rgba([red, green, _, alpha]): Rgba<u8>) -> f32 {
    if alpha == 0 {
        return 1.0;
    }
    let coarse = (f32::from(red) + 0.5) / 256.0;
    let fine = (f32::from(green) + 0.5) / 256.0;
    ((coarse * ROUNDS - fine).round() + fine) / ROUNDS
}

/// The depths as the `r` of [`Lens::to_texture`] has them. Shown as a picture, near is dark and far is light.
pub fn map(subject: &Subject, lens: Lens, side: u32, renderer: &mut OffscreenRenderer) -> Result<Image, Fault> {
    let view = subject.view(lens.to_eye(), lens.projection());
    let mut picture = renderer.draw(subject, view, [side; 2])?.picture;
    let mut depths = Vec::with_capacity(picture.len() / 4);
    for texel in picture.pixels_mut() {
        let share = decode(*texel);
        let distance = share * Lens::FAR;
        let depth = Lens::FAR * (distance - Lens::NEAR) / (distance * (Lens::FAR - Lens::NEAR));
        depths.push((depth * 65_535.0).round() as u16);
        let grey = (255.0 * (5.0 * share).min(1.0)) as u8;
        *texel = Rgba([grey, grey, grey, 255]);
    }
    Ok(Image { native: Some(Native::Depths(depths)), ..Image::one_level(picture, Format::Luminance) })
}
