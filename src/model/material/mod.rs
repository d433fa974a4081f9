//! The material model: passes, each a cascade of texture stages, holding GL's fixed-function state
//! as plain data. Scripts, models and imported GL calls all arrive as this.

mod blend_table;
mod coords;
mod env;
mod lookup;
pub(crate) mod parameters;
mod state;

pub use coords::{Coords, EnvMap, Generation, TexGen, Transform, Wave, WaveShape, WaveTarget};
pub use env::{Arg, Combine, Combiner, Env, Function, Mode, Operand, Operation, Register, Scale, Source};
pub use lookup::{Format, Kind, Lookup, MagFilter, MinFilter, Routine, Sampler, Texture, Wrap};
pub use state::{
    AlphaTest, Blend, BlendChannel, Compare, Cull, Depth, Equation, Factor, Fog, FogMode, Lighting, PolygonMode,
    Raster, Shading, Track,
};

use glam::Vec4;

/// How a surface is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Material {
    /// The name that scenes and scripts know it by.
    pub name: String,
    /// Drawn in order, each over the last.
    pub passes: Vec<Pass>,
}

/// One drawing of the geometry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pass {
    /// The cascade: each stage takes the result of the one before.
    pub stages: Vec<Stage>,
    /// `glColor`. Without it, vertices bring their own colours.
    pub colour: Option<Vec4>,
    /// Per-vertex lighting, which then makes the primary colour.
    pub lighting: Option<Lighting>,
    /// Whether the primary colour is interpolated.
    pub shading: Shading,
    /// Applied after the stages and the specular colour.
    pub fog: Option<Fog>,
    /// Discards fragments by their final alpha.
    pub alpha_test: Option<AlphaTest>,
    /// How fragments reach the framebuffer.
    pub raster: Raster,
    /// Whether objects are drawn back to front. By default they are if the first pass blends.
    pub sorted: Option<bool>,
    /// The most texture units that a step of it may use, to show how it is split.
    pub units: Option<usize>,
}

/// One texture unit's work: fetch a texel, and combine it with the result so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stage {
    /// A label for people, such as "lightmap".
    pub name: String,
    /// The key that switches it. By default one more than the stage before, through all passes.
    pub number: Option<u8>,
    /// Where the texel comes from.
    pub input: Input,
    /// What is done with it.
    pub env: Env,
    /// An Ogre script's advice on blending this stage, for when no exact plan exists.
    pub fallback: Option<BlendChannel>,
}

/// What a stage samples.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Input {
    /// Nothing: the texel is opaque white.
    #[default]
    None,
    /// A texture.
    Texture(Box<Lookup>),
    /// What an earlier pass left at this pixel, in the carry texture of this number. Only the planner makes these.
    Carry(u8),
}

/// A set of stage numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageSet(u64);

impl StageSet {
    /// The highest number that a stage can have. Placeholders and labels have it, and no key switches it.
    pub const LAST: u8 = 63;

    /// Every stage after `number`.
    pub fn after(number: u8) -> Self {
        (number + 1..Self::LAST).collect()
    }

    /// Whether `number` is in the set.
    pub fn contains(self, number: u8) -> bool {
        self.0 >> number.min(Self::LAST) & 1 == 1
    }

    /// Adds `number` if it is absent, and removes it otherwise.
    pub fn toggle(&mut self, number: u8) {
        self.0 ^= 1 << number.min(Self::LAST);
    }

    /// The numbers in either set.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<u8> for StageSet {
    fn from_iter<I: IntoIterator<Item = u8>>(numbers: I) -> Self {
        Self(numbers.into_iter().fold(0, |bits, number| bits | 1 << number.min(Self::LAST)))
    }
}

impl Material {
    /// A material of one pass.
    pub fn single(name: impl Into<String>, pass: Pass) -> Self {
        Self { name: name.into(), passes: vec![pass] }
    }

    /// The number of each stage, pass by pass.
    pub fn numbers(&self) -> Vec<Vec<u8>> {
        let mut next = 0;
        let mut number = |stage: &Stage| {
            let number = stage.number.unwrap_or(next).min(StageSet::LAST);
            next = number + 1;
            number
        };
        self.passes.iter().map(|pass| pass.stages.iter().map(&mut number).collect()).collect()
    }

    /// Every stage with its number.
    pub fn stages(&self) -> impl Iterator<Item = (u8, &Stage)> {
        self.numbers().into_iter().flatten().zip(self.passes.iter().flat_map(|pass| &pass.stages))
    }

    /// Every texture lookup.
    pub fn lookups(&self) -> impl Iterator<Item = &Lookup> {
        self.passes.iter().flat_map(|pass| &pass.stages).filter_map(Stage::lookup)
    }

    /// Every texture lookup, to change.
    pub fn lookups_mut(&mut self) -> impl Iterator<Item = &mut Lookup> {
        self.passes.iter_mut().flat_map(|pass| &mut pass.stages).filter_map(Stage::lookup_mut)
    }

    /// Whether the picture changes with time.
    pub fn is_animated(&self) -> bool {
        self.lookups().any(|lookup| lookup.coords.transform.is_animated() || lookup.texture.is_animated())
    }

    /// Whether the picture depends on what was drawn before, so that the order of drawing matters.
    pub fn is_transparent(&self) -> bool {
        self.passes.first().is_some_and(|pass| !pass.raster.blend.is_opaque())
    }

    /// Whether objects are drawn back to front.
    pub fn is_sorted(&self) -> bool {
        self.passes.first().and_then(|pass| pass.sorted).unwrap_or_else(|| self.is_transparent())
    }

    /// The material with the stages of `off` passing their input on. Their textures stay bound for
    /// other stages to read. A later pass that has lost all its stages is left out, since it would
    /// blend plain white over the others.
    #[must_use]
    pub fn without(&self, off: StageSet) -> Self {
        let mut material = self.clone();
        for (index, (pass, numbers)) in material.passes.iter_mut().zip(self.numbers()).enumerate() {
            for (stage, &number) in pass.stages.iter_mut().zip(&numbers) {
                stage.number = Some(number);
                if off.contains(number) {
                    stage.env = Env::passing(stage.env.output);
                }
            }
            if index > 0 && !numbers.is_empty() && numbers.iter().all(|&number| off.contains(number)) {
                (pass.raster.colour_mask, pass.raster.depth.write) = ([false; 4], false);
            }
        }
        material
    }
}

impl Pass {
    /// An opaque, unlit pass of these stages.
    pub fn of(stages: impl IntoIterator<Item = Stage>) -> Self {
        Self { stages: stages.into_iter().collect(), ..Self::default() }
    }

    /// Whether lighting or texgen reads the normal.
    pub fn needs_normals(&self) -> bool {
        self.lighting.is_some()
            || self.stages.iter().filter_map(Stage::lookup).any(|lookup| lookup.coords.needs_normals())
    }

    /// Whether it blends or tests, so that the alpha which its stages leave can show.
    pub fn can_use_alpha(&self) -> bool {
        !self.raster.blend.is_opaque() || self.alpha_test.is_some() || self.raster.alpha_to_coverage
    }

    /// Whether lighting makes a specular colour, which is added after the stages.
    pub fn has_specular(&self) -> bool {
        let shines = |lit: &Lighting| lit.specular != glam::Vec3::ZERO || lit.track == Some(Track::Specular);
        self.lighting.as_ref().is_some_and(shines)
    }
}

impl Stage {
    /// A stage that applies `env` to a texture.
    pub fn new(lookup: Lookup, env: impl Into<Env>) -> Self {
        Self { input: Input::Texture(Box::new(lookup)), env: env.into(), ..Self::default() }
    }

    /// Its texture lookup, if it has one.
    pub fn lookup(&self) -> Option<&Lookup> {
        if let Input::Texture(lookup) = &self.input { Some(lookup) } else { None }
    }

    /// Its texture lookup, to change.
    pub fn lookup_mut(&mut self) -> Option<&mut Lookup> {
        if let Input::Texture(lookup) = &mut self.input { Some(lookup) } else { None }
    }

    /// The base format that its texel has.
    pub fn format(&self) -> Format {
        self.lookup().map_or(Format::Rgba, Lookup::format)
    }

    /// Whether GL defines its mode for its format.
    pub fn is_defined(&self) -> bool {
        self.env.operation.lower(self.format()).is_some()
    }

    /// Its arithmetic in `GL_COMBINE` form. An undefined stage, which the planner refuses, does nothing.
    pub fn combiner(&self) -> Combiner {
        self.env.operation.lower(self.format()).unwrap_or(Combiner::copy(Source::Previous))
    }
}
