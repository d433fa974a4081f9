//! The textures of surfaces as light sees them: linear, and small, since light shows no fine detail.

use glam::{Mat4, Vec2, Vec4, Vec4Swizzles};

use crate::base::colour;
use crate::formats::images::{Library, TextureFault};
use crate::model::material::{Lookup, Material, Mode, Pass, Stage, Wrap};
use crate::model::scene::{AlphaMode, Scene, Surface};
use crate::model::texture::Image;

/// One mip level of a texture, as linear colours.
pub struct Map {
    texels: Vec<Vec4>,
    size: [u32; 2],
    wrap: [Wrap; 3],
    matrix: Mat4,
    /// The UV set that it lies on.
    pub set: u8,
}

impl Map {
    /// Takes the largest level whose sides are within `longest_side`.
    fn new(lookup: &Lookup, image: &Image, longest_side: u32) -> Self {
        let level = image.layer(image.level_within(longest_side).unwrap_or(image.levels.len() - 1), 0);
        let linear = |stored: Vec4| colour::decode(stored.xyz()).extend(stored.w);
        Self {
            texels: level.pixels().map(|texel| linear(colour::from_bytes(texel.0))).collect(),
            size: level.dimensions().into(),
            wrap: lookup.sampler.wrap,
            matrix: lookup.coords.transform.at(0.0),
            set: lookup.coords.set,
        }
    }

    /// The texel that is nearest to `uv`.
    pub fn at(&self, uv: Vec2) -> Vec4 {
        let uv = self.matrix.transform_point3(uv.extend(0.0));
        let [x, y] = [0, 1].map(|axis| {
            let side = self.size[axis];
            let texel = self.wrap[axis].apply(uv[axis]) * side as f32;
            (texel as u32).min(side - 1)
        });
        self.texels[(y * self.size[0] + x) as usize]
    }
}

/// The textures of one surface.
pub struct Paint {
    pub base: Option<Map>,
    pub emission: Option<Map>,
}

/// The paint of each of the scene's surfaces.
pub fn load(scene: &Scene, library: &mut Library) -> Result<Vec<Paint>, TextureFault> {
    let materials: Vec<_> = scene.surfaces.iter().map(material_of_textures).collect();
    let mut paints = Vec::new();
    for (surface, bound) in scene.surfaces.iter().zip(library.bind(&materials)) {
        if let Some(fault) = bound.faults.first() {
            return Err(fault.clone());
        }
        // The shape of a cut-out shows in its shadow, so it keeps more detail.
        let longest_side = if surface.alpha_mode == AlphaMode::Opaque { 64 } else { 256 };
        let map = |lookup, stage: usize| Map::new(lookup, &bound.images[0][stage][0], longest_side);
        paints.push(Paint {
            base: surface.base_texture.as_ref().map(|lookup| map(lookup, 0)),
            emission: surface.emission_texture.as_ref().map(|lookup| map(lookup, 1)),
        });
    }
    Ok(paints)
}

/// A material for the library to bind, with the base texture in stage 0 and the emission texture in stage 1.
fn material_of_textures(surface: &Surface) -> Material {
    let stages = [&surface.base_texture, &surface.emission_texture].map(|lookup| match lookup {
        Some(lookup) => Stage::new(lookup.clone(), Mode::Replace),
        None => Stage::default(),
    });
    Material::single("", Pass::of(stages))
}
