//! A shadow map: the depths that a projector sees. GLES cannot read a depth buffer back, so the scene
//! is drawn in a texture whose colours count the distance.

use glam::Vec4;
use image::{Rgba, RgbaImage};

use super::{Lens, Outcome, Subject, Workshop};
use crate::formats::images::Library;
use crate::model::material::{Format, Generation, Lookup, MagFilter, Material, MinFilter, Mode, Pass, Stage, TexGen};
use crate::model::texture::{Image, Native};

/// Red counts once up to the far plane, and green this often. They overlap by two bits, so that it
/// does no harm if the two are rounded different ways.
const ROUNDS: f32 = 64.0;

pub fn material(library: &mut Library) -> Material {
    let counter = || RgbaImage::from_fn(256, 256, |x, y| Rgba([x as u8, y as u8, 0, 255]));
    library.provide("<distance>", || Image::one_level(counter(), Format::Rgb));
    let (mut lookup, along) =
        (Lookup::named("<distance>"), |rounds| Some(TexGen::EyeLinear(Vec4::NEG_Z * rounds / Lens::FAR)));
    lookup.coords.generation = Generation::Axes([along(1.0), along(ROUNDS), None, None]);
    (lookup.sampler.min, lookup.sampler.mag) = (MinFilter::Nearest, MagFilter::Nearest);
    let stage = Stage { number: Some(crate::model::material::StageSet::LAST), ..Stage::new(lookup, Mode::Replace) };
    let mut pass = Pass::of([stage]);
    pass.raster.cull = None;
    Material::single("distance", pass)
}

/// Depths as the `r` of [`Lens::to_texture`] has them. To the eye, near is dark and far is light.
pub fn map(subject: &Subject, lens: Lens, side: u32, workshop: &mut Workshop) -> Outcome<Image> {
    let mut picture = workshop.shoot(subject, &[lens.view(&workshop.moment.view)], [side; 2])?.remove(0).picture;
    let depth = |texel: &mut Rgba<u8>| {
        let [coarse, fine] = [texel[0], texel[1]].map(|count| (f32::from(count) + 0.5) / 256.0);
        let share = if texel[3] == 0 { 1.0 } else { ((coarse * ROUNDS - fine).round() + fine) / ROUNDS };
        let (distance, grey) = (share * Lens::FAR, (255.0 * (5.0 * share).min(1.0)) as u8);
        *texel = Rgba([grey, grey, grey, 255]);
        (Lens::FAR * (distance - Lens::NEAR) / (distance * (Lens::FAR - Lens::NEAR)) * 65_535.0).round() as u16
    };
    let depths = picture.pixels_mut().map(depth).collect();
    Ok(Image { native: Some(Native::Depths(depths)), ..Image::one_level(picture, Format::Luminance) })
}
