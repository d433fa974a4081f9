//! A material is a list of passes, and each pass is a cascade of texture stages. Together they hold GL's fixed-function
//! state as plain data. Scripts, models and imported GL calls are all read into this form.

mod blend_table;
mod combiner;
mod coords;
mod env;
mod lookup;
pub(crate) mod parameters;
mod state;

pub use combiner::{Arg, Combine, Combiner, Function, Operand, Register, Scale, Source};
pub use coords::{Coords, EnvMap, Generation, TexGen, Transform, Wave, WaveShape, WaveTarget};
pub use env::{Env, Mode, Operation};
pub use lookup::{Format, Kind, Lookup, MagFilter, MinFilter, Routine, Sampler, Texture, Wrap};
pub use state::{
    AlphaTest, Blend, BlendChannel, Compare, Cull, Depth, Equation, Factor, Fog, FogMode, Lighting, PolygonMode,
    Raster, Shading, Track,
};

use glam::{Vec3, Vec4};

/// A material says how a surface is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Material {
    /// The name that scenes and scripts know it by.
    pub name: String,
    /// The passes are drawn in order, each over the last.
    pub passes: Vec<Pass>,
}

/// A pass is one drawing of the geometry, as its author wrote it. The planner may split it into several steps.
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
    /// Fog is applied after the stages and the specular colour.
    pub fog: Option<Fog>,
    /// The alpha test discards fragments by their final alpha.
    pub alpha_test: Option<AlphaTest>,
    /// How fragments reach the framebuffer.
    pub raster: Raster,
    /// Whether objects are drawn back to front. By default they are if the first pass blends.
    pub sorted: Option<bool>,
    /// The most texture units that a step of it may use, to show how it is split.
    pub units: Option<usize>,
}

/// A stage is one texture unit's work: it fetches a texel, and combines that with the result so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stage {
    /// A label for people, such as "lightmap".
    pub name: String,
    /// The number of the key that switches it. By default, stages are numbered in order through all passes.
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
        self.0 & Self::bit(number) != 0
    }

    /// Adds `number` if it is absent, and removes it otherwise.
    pub fn toggle(&mut self, number: u8) {
        self.0 ^= Self::bit(number);
    }

    /// The numbers in either set.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn bit(number: u8) -> u64 {
        1 << number.min(Self::LAST)
    }
}

impl FromIterator<u8> for StageSet {
    fn from_iter<I: IntoIterator<Item = u8>>(numbers: I) -> Self {
        Self(numbers.into_iter().fold(0, |bits, number| bits | Self::bit(number)))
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
        let mut by_pass = Vec::with_capacity(self.passes.len());
        for pass in &self.passes {
            let mut numbers = Vec::with_capacity(pass.stages.len());
            for stage in &pass.stages {
                let number = stage.number.unwrap_or(next).min(StageSet::LAST);
                numbers.push(number);
                next = number + 1;
            }
            by_pass.push(numbers);
        }
        by_pass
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
            let is_all_off = !numbers.is_empty() && numbers.iter().all(|&number| off.contains(number));
            if index > 0 && is_all_off {
                pass.raster.colour_mask = [false; 4];
                pass.raster.depth.write = false;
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
        self.lighting.is_some_and(|lighting| lighting.specular != Vec3::ZERO || lighting.tracks(Track::Specular))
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
