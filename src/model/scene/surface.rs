//! A surface is a material as a model file describes it. This module also makes the cascade that draws one.

use glam::{Vec3, Vec4};

use crate::base::colour;
use crate::model::material::Function::{Add, Modulate};
use crate::model::material::Source::{Constant, Previous, Spare, Texture};
use crate::model::material::{
    AlphaTest, BlendChannel, Combine, Combiner, Compare, Env, Function, Lighting, Lookup, Material, Mode, Pass,
    Register, Scale, Source, Stage, Track,
};

/// The alpha mode says what a surface's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// The surface is there where alpha reaches this value.
    Mask(f32),
    /// Alpha is the opacity.
    Blend,
}

/// A lightmap holds the light that was baked for a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Lightmap {
    /// The image and its coordinates.
    pub lookup: Lookup,
    /// A linear factor on it.
    pub intensity: f32,
    /// Where the file had it: `MOZ_lightmap` or `occlusionTexture`.
    pub slot: &'static str,
}

/// A surface is a material as glTF and OBJ describe it. Its colours are linear.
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

// These are the numbers of a surface's stages, and so the keys that switch them.
const BASE: u8 = 0;
const LIGHTMAP: u8 = 1;
const DETAIL: u8 = 2;
const EMISSION: u8 = 3;

impl Surface {
    /// Whether it would show baked light, and has none.
    pub fn wants_lightmap(&self) -> bool {
        !self.unlit && self.lightmap.is_none()
    }

    /// Every texture lookup, to change.
    pub(super) fn lookups_mut(&mut self) -> impl Iterator<Item = &mut Lookup> {
        let lightmap = self.lightmap.as_mut().map(|lightmap| &mut lightmap.lookup);
        [self.base_texture.as_mut(), self.emission_texture.as_mut(), lightmap].into_iter().flatten()
    }

    /// The material that draws base colour x lightmap x detail + emission, as stages 0 to 3. Each stage is present
    /// only if it is needed. Without a lightmap, per-vertex lighting stands in for it.
    pub fn material(&self, detail: Option<&Lookup>) -> Material {
        let mut pass = Pass::of(self.base_stages());
        if let Some(lightmap) = &self.lightmap
            && !self.unlit
        {
            pass.stages.extend(lightmap.stages());
        }
        if let Some(lookup) = detail {
            pass.stages.push(textured_stage(DETAIL, "detail", lookup, on_colour(Modulate, Previous, Texture)));
        }
        if self.emission != Vec3::ZERO && !self.unlit {
            pass.stages.extend(self.emission_stages());
        }
        if self.wants_lightmap() {
            pass.lighting = Some(Lighting { track: Some(Track::AmbientAndDiffuse), ..Lighting::default() });
        }
        if self.double_sided {
            pass.raster.cull = None;
        }
        match self.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Mask(cutoff) => {
                let reference = (cutoff * 255.0).round() as u8;
                pass.alpha_test = Some(AlphaTest { compare: Compare::GreaterEqual, reference });
            }
            AlphaMode::Blend => {
                pass.raster.blend = BlendChannel::OVER.into();
                pass.raster.depth.write = false;
            }
        }
        Material::single(&self.name, pass)
    }

    fn base_stages(&self) -> Vec<Stage> {
        let mut stages = Vec::new();
        if let Some(lookup) = &self.base_texture {
            stages.push(textured_stage(BASE, "base", lookup, Mode::Modulate.into()));
        }
        if self.base_colour != Vec4::ONE {
            let stored = colour::encode(self.base_colour.truncate()).extend(self.base_colour.w);
            let multiply = Env::from(Combiner::both(Modulate, Previous, Constant));
            stages.push(plain_stage(BASE, "base colour", multiply.with_constant(stored)));
        }
        stages
    }

    fn emission_stages(&self) -> Vec<Stage> {
        // A glow that is too bright is scaled down as a whole, so that it keeps its hue.
        let glow = colour::encode(self.emission / self.emission.max_element().max(1.0)).extend(1.0);
        let Some(lookup) = &self.emission_texture else {
            return vec![plain_stage(EMISSION, "emission", on_colour(Add, Previous, Constant).with_constant(glow))];
        };
        if glow == Vec4::ONE {
            return vec![textured_stage(EMISSION, "emission", lookup, on_colour(Add, Previous, Texture))];
        }
        // The tinted texel is made in the second running result, so that the first is kept for the sum.
        let tint = Env { output: Register::Spare, constant: glow, ..on_colour(Modulate, Texture, Constant) };
        vec![
            textured_stage(EMISSION, "emission", lookup, tint),
            plain_stage(EMISSION, "emission sum", on_colour(Add, Previous, Spare)),
        ]
    }
}

impl Lightmap {
    fn stages(&self) -> Vec<Stage> {
        let mut stages =
            vec![textured_stage(LIGHTMAP, "lightmap", &self.lookup, on_colour(Modulate, Previous, Texture))];
        // A factor on linear light is that factor to the power 1 / 2.2 on stored values.
        let mut gain = self.intensity.clamp(0.0, 1e4).powf(1.0 / 2.2);
        // A constant is at most 1 and a scale at most 4, so a larger gain takes several stages.
        let amplify = Combine::new(Modulate, &[Previous.rgb(), Constant.rgb()]).scaled(Scale::Four);
        while gain != 1.0 {
            let env = Env::from(Combiner::colour_only(amplify)).with_constant(Vec4::splat(gain.min(4.0) / 4.0));
            stages.push(plain_stage(LIGHTMAP, "lightmap intensity", env));
            gain = (gain / 4.0).max(1.0);
        }
        stages
    }
}

fn plain_stage(number: u8, name: &str, env: Env) -> Stage {
    Stage { name: name.into(), number: Some(number), env, ..Stage::default() }
}

fn textured_stage(number: u8, name: &str, lookup: &Lookup, env: Env) -> Stage {
    Stage { name: name.into(), number: Some(number), ..Stage::new(lookup.clone(), env) }
}

/// The environment that applies `function` to the colours of `a` and `b`, and passes alpha on.
fn on_colour(function: Function, a: Source, b: Source) -> Env {
    Combiner::colour_only(Combine::new(function, &[a.rgb(), b.rgb()])).into()
}
