//! A model file's idea of a material, and the cascade that draws it.

use glam::{Vec3, Vec4};

use crate::base::colour;
use crate::model::material::{
    AlphaTest, BlendChannel, Combine, Combiner, Compare, Env, Function, Lighting, Lookup, Material, Mode, Pass,
    Register, Scale, Source, Stage, Track,
};

/// What alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface is there where alpha reaches this value.
    Mask(f32),
    /// Coverage.
    Blend,
}

/// Baked light.
#[derive(Clone, Debug, PartialEq)]
pub struct Lightmap {
    /// The image and its coordinates.
    pub lookup: Lookup,
    /// A linear factor on it.
    pub intensity: f32,
    /// Where the file had it: `MOZ_lightmap` or `occlusionTexture`.
    pub slot: &'static str,
}

/// A material as glTF and OBJ describe it. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Surface {
    pub name: String,
    pub base_colour: Vec4,
    pub base_texture: Option<Lookup>,
    /// The emissive factor times its strength.
    pub emission: Vec3,
    pub emission_texture: Option<Lookup>,
    pub lightmap: Option<Lightmap>,
    pub alpha_mode: AlphaMode,
    pub double_sided: bool,
    pub unlit: bool,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            name: "default".into(),
            base_colour: Vec4::ONE,
            base_texture: None,
            emission: Vec3::ZERO,
            emission_texture: None,
            lightmap: None,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
        }
    }
}

fn stage(number: u8, name: &str, lookup: Option<&Lookup>, env: Env) -> Stage {
    let stage = lookup.map_or(Stage { env, ..Stage::default() }, |lookup| Stage::new(lookup.clone(), env));
    Stage { name: name.into(), number: Some(number), ..stage }
}

fn on_colour(function: Function, a: Source, b: Source, scale: Scale) -> Env {
    Combiner::colour_only(Combine::new(function, &[a.rgb(), b.rgb()]).scaled(scale)).into()
}

impl Surface {
    /// Whether it would show baked light, and has none.
    pub fn wants_lightmap(&self) -> bool {
        !self.unlit && self.lightmap.is_none()
    }

    /// Base colour x lightmap x detail + emission, as stages 0 to 3, each present only if needed.
    /// Without a lightmap, per-vertex lighting stands in for it.
    pub fn material(&self, detail: Option<&Lookup>) -> Material {
        use Function::{Add, Modulate};
        use Source::{Constant, Previous, Spare, Texture};
        let multiply = on_colour(Modulate, Previous, Texture, Scale::One);
        let mut stages = Vec::new();
        if let Some(lookup) = &self.base_texture {
            stages.push(stage(0, "base", Some(lookup), Mode::Modulate.into()));
        }
        if self.base_colour != Vec4::ONE {
            let stored = colour::encode(self.base_colour.truncate()).extend(self.base_colour.w);
            stages.push(stage(
                0,
                "base colour",
                None,
                Env::from(Combiner::both(Modulate, Previous, Constant)).with_constant(stored),
            ));
        }
        if let Some(lightmap) = self.lightmap.as_ref().filter(|_| !self.unlit) {
            stages.push(stage(1, "lightmap", Some(&lightmap.lookup), multiply));
            // A factor on linear light is that factor to the power 1 / 2.2 on stored values.
            let mut gain = lightmap.intensity.clamp(0.0, 1e4).powf(1.0 / 2.2);
            while gain != 1.0 {
                let (part, env) = (gain.min(4.0), on_colour(Modulate, Previous, Constant, Scale::Four));
                stages.push(stage(1, "lightmap intensity", None, env.with_constant(Vec4::splat(part / 4.0))));
                gain = (gain / 4.0).max(1.0);
            }
        }
        stages.extend(detail.map(|lookup| stage(2, "detail", Some(lookup), multiply)));
        // Too bright a glow keeps its hue.
        let glow = colour::encode(self.emission / self.emission.max_element().max(1.0)).extend(1.0);
        match &self.emission_texture {
            _ if self.emission == Vec3::ZERO || self.unlit => {}
            None => stages.push(stage(
                3,
                "emission",
                None,
                on_colour(Add, Previous, Constant, Scale::One).with_constant(glow),
            )),
            Some(lookup) if glow == Vec4::ONE => {
                stages.push(stage(3, "emission", Some(lookup), on_colour(Add, Previous, Texture, Scale::One)))
            }
            Some(lookup) => {
                let tint = Env {
                    output: Register::Spare,
                    ..on_colour(Modulate, Texture, Constant, Scale::One).with_constant(glow)
                };
                stages.extend([
                    stage(3, "emission", Some(lookup), tint),
                    stage(3, "emission sum", None, on_colour(Add, Previous, Spare, Scale::One)),
                ]);
            }
        }
        let mut pass = Pass::of(stages);
        pass.lighting =
            self.wants_lightmap().then(|| Lighting { track: Some(Track::AmbientAndDiffuse), ..Lighting::default() });
        pass.raster.cull = pass.raster.cull.filter(|_| !self.double_sided);
        match self.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Mask(cutoff) => {
                pass.alpha_test =
                    Some(AlphaTest { compare: Compare::GreaterEqual, reference: (cutoff * 255.0).round() as u8 })
            }
            AlphaMode::Blend => (pass.raster.blend, pass.raster.depth.write) = (BlendChannel::OVER.into(), false),
        }
        Material::single(&self.name, pass)
    }
}
