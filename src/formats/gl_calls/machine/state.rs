//! The part of GL's state that a material depends on. Each type's default holds GL's initial values.

use std::collections::HashMap;

use glam::{Mat4, Vec3, Vec4};

use crate::base::diagnostic::Place;
use crate::base::limits;
use crate::base::names::{Choice, Name};
use crate::model::material::{
    AlphaTest, Combiner, Compare, Fog, FogMode, Format, Kind, Lighting, MinFilter, Mode, Pass, Sampler, TexGen, Track,
};

/// The state that `glPushAttrib` saves. That is all but the texture objects.
#[derive(Clone)]
pub struct State {
    pub units: Vec<Unit>,
    /// The unit that `glActiveTexture` has chosen.
    pub active: usize,
    /// The unit that `glClientActiveTexture` has chosen.
    pub client_active: usize,
    /// Whether the matrix mode is `GL_TEXTURE`.
    pub is_texture_matrix_mode: bool,
    /// The capabilities that `glEnable` has switched on, apart from those of the units.
    pub capabilities: Vec<Name>,
    /// The colour, the shading, and the raster state as it would be with every capability enabled.
    pub pass: Pass,
    pub lighting: Lighting,
    /// The mode of `glColorMaterial`.
    pub track: Track,
    pub fog: Fog,
    pub alpha_test: AlphaTest,
}

impl Default for State {
    fn default() -> Self {
        let mut pass = Pass::default();
        pass.raster.depth.compare = Compare::Less;
        let lighting =
            Lighting { ambient: Vec3::splat(0.2), diffuse: Vec3::splat(0.8).extend(1.0), ..Lighting::default() };
        Self {
            units: vec![Unit::default(); limits::STAGES],
            active: 0,
            client_active: 0,
            is_texture_matrix_mode: false,
            capabilities: Vec::new(),
            pass,
            lighting,
            track: Track::AmbientAndDiffuse,
            fog: Fog { mode: FogMode::Exp, colour: Vec3::ZERO, density: 1.0, start: 0.0, end: 1.0 },
            alpha_test: AlphaTest { compare: Compare::Always, reference: 0 },
        }
    }
}

impl State {
    pub fn is_enabled(&self, capability: Name) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn active_unit(&mut self) -> &mut Unit {
        &mut self.units[self.active]
    }

    /// The name of the texture that is bound to a target of `unit`.
    /// A listing that binds none is taken to have done so earlier, so the name is then made up.
    pub fn bound_name(&self, unit: usize, kind: Kind) -> String {
        match &self.units[unit].bindings[kind as usize] {
            Some(binding) => binding.name.clone(),
            None => format!("unit{unit}"),
        }
    }
}

/// The state of one texture unit.
#[derive(Clone)]
pub struct Unit {
    /// Whether each target is enabled, indexed by [`Kind`].
    pub enabled_targets: [bool; 5],
    /// What is bound to each target, indexed by [`Kind`].
    pub bindings: [Option<Binding>; 5],
    /// The environment's mode. `None` stands for `GL_COMBINE`.
    pub mode: Option<Mode>,
    pub combiner: Combiner,
    /// `GL_TEXTURE_ENV_COLOR`.
    pub constant: Vec4,
    pub lod_bias: f32,
    /// The mesh's UV set that `glTexCoordPointer` points at.
    pub uv_set: u8,
    /// The texgen state of s, t, r and q.
    pub texgen: [AxisTexGen; 4],
    pub matrix: Mat4,
    /// The matrices that `glPushMatrix` has saved.
    pub matrix_stack: Vec<Mat4>,
}

impl Default for Unit {
    fn default() -> Self {
        Self {
            enabled_targets: [false; 5],
            bindings: Default::default(),
            mode: Some(Mode::Modulate),
            combiner: Combiner::default(),
            constant: Vec4::ZERO,
            lod_bias: 0.0,
            uv_set: 0,
            texgen: std::array::from_fn(AxisTexGen::initial),
            matrix: Mat4::IDENTITY,
            matrix_stack: Vec::new(),
        }
    }
}

impl Unit {
    /// The target that the unit samples, unless it is disabled. Of several, GL takes the one with most dimensions.
    pub fn sampled_target(&self) -> Option<Kind> {
        Kind::ALL.iter().copied().rfind(|&kind| self.enabled_targets[kind as usize])
    }
}

/// A texture that is bound to a target.
#[derive(Clone)]
pub struct Binding {
    /// The expression that names the texture in the program, such as `textures[0]`.
    pub name: String,
    /// Where it was bound.
    pub place: Place,
}

/// How one coordinate is generated. GL keeps both planes, whatever the mode is.
#[derive(Clone)]
pub struct AxisTexGen {
    pub is_enabled: bool,
    /// Only the variant counts, since the planes are kept beside it.
    pub mode: TexGen,
    pub object_plane: Vec4,
    pub eye_plane: Vec4,
}

impl AxisTexGen {
    fn initial(axis: usize) -> Self {
        let [_, eye_linear, ..] = TexGen::modes(axis);
        let plane = eye_linear.plane().unwrap_or_default();
        Self { is_enabled: false, mode: eye_linear, object_plane: plane, eye_plane: plane }
    }

    /// The mode with its plane, if the coordinate is generated.
    pub fn in_use(&self) -> Option<TexGen> {
        let mode = match self.mode {
            TexGen::ObjectLinear(_) => TexGen::ObjectLinear(self.object_plane),
            TexGen::EyeLinear(_) => TexGen::EyeLinear(self.eye_plane),
            other => other,
        };
        self.is_enabled.then_some(mode)
    }
}

/// The texture objects, by the names that they were bound under.
pub type Textures = HashMap<String, TextureObject>;

/// The state that GL keeps in a texture, and which thus follows it from unit to unit.
#[derive(Clone)]
pub struct TextureObject {
    pub sampler: Sampler,
    /// Whether `GL_TEXTURE_COMPARE_MODE` is switched on.
    pub compares: bool,
    /// `GL_TEXTURE_COMPARE_FUNC`.
    pub compare: Compare,
    pub format: Option<Format>,
    pub mip_levels: Option<u32>,
    /// The files of its images, if the front end knows them. Otherwise they are guessed from its name.
    pub files: Vec<String>,
    /// Whether the files' sRGB values are turned into linear light.
    pub gamma: bool,
}

impl Default for TextureObject {
    fn default() -> Self {
        Self {
            sampler: Sampler { min: MinFilter::NearestMipLinear, border: Vec4::ZERO, ..Sampler::default() },
            compares: false,
            compare: Compare::LessEqual,
            format: None,
            mip_levels: None,
            files: Vec::new(),
            gamma: false,
        }
    }
}
