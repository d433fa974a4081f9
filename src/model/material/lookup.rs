//! A stage's texture, and how it is sampled.

use std::sync::Arc;

use glam::Vec4;

use super::{Compare, Coords};
use crate::base::driver::Dialect;
use crate::base::names::{Choice, choice};

choice! {
    /// The shape of a texture.
    Kind {
        D1 = TEXTURE_1D,
        D2 = TEXTURE_2D,
        D3 = TEXTURE_3D,
        Cube = TEXTURE_CUBE_MAP,
        /// Layers chosen by the rounded r coordinate. Only shaders can sample them.
        Array = TEXTURE_2D_ARRAY_EXT,
    }
}

impl Kind {
    /// How many axes are wrapped and filtered.
    pub fn axes(self) -> usize {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::Array | Self::Cube => 2,
            Self::D3 => 3,
        }
    }
}

// This stands beside `Kind`, because `base`, where `Dialect` lives, knows nothing of textures.
impl Dialect {
    /// The shape in which a texture is stored. GLES has no 1D textures, and gets one row of a 2D one.
    pub fn stores(self, kind: Kind) -> Kind {
        if self.is_es && kind == Kind::D1 { Kind::D2 } else { kind }
    }
}

choice! {
    /// A texture's base internal format: which channels GL keeps.
    Format {
        /// `(0, 0, 0, A)`.
        Alpha = ALPHA,
        /// `(R, R, R, 1)`.
        Luminance = LUMINANCE,
        /// `(R, R, R, A)`.
        LuminanceAlpha = LUMINANCE_ALPHA,
        /// `(R, R, R, R)`.
        Intensity = INTENSITY,
        /// `(R, G, B, 1)`.
        Rgb = RGB,
        Rgba = RGBA,
    }
}

impl Format {
    /// What a stage reads from a texel that was uploaded as `rgba`: tables 3.15 and 3.20.
    pub fn read(self, rgba: Vec4) -> Vec4 {
        let [r, g, b, a] = rgba.to_array();
        Vec4::from_array(match self {
            Self::Alpha => [0.0, 0.0, 0.0, a],
            Self::Luminance => [r, r, r, 1.0],
            Self::LuminanceAlpha => [r, r, r, a],
            Self::Intensity => [r; 4],
            Self::Rgb => [r, g, b, 1.0],
            Self::Rgba => [r, g, b, a],
        })
    }

    /// Whether alpha can be other than 1.
    pub fn has_alpha(self) -> bool {
        !matches!(self, Self::Luminance | Self::Rgb)
    }
}

choice! {
    /// The wrap mode says what a coordinate outside 0..1 finds.
    Wrap {
        Repeat = REPEAT,
        Mirror = MIRRORED_REPEAT,
        /// The coordinate stops at the edge, so a linear filter takes half its weight from the border.
        Clamp = CLAMP,
        Edge = CLAMP_TO_EDGE,
        Border = CLAMP_TO_BORDER,
    }
}

impl Wrap {
    /// Where in 0..1 a coordinate falls.
    pub fn apply(self, coordinate: f32) -> f32 {
        match self {
            Self::Repeat => coordinate.rem_euclid(1.0),
            Self::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
            Self::Clamp | Self::Edge | Self::Border => coordinate.clamp(0.0, 1.0),
        }
    }
}

choice! {
    /// The filter where a texel is larger than a pixel.
    MagFilter {
        Nearest = NEAREST,
        Linear = LINEAR,
    }
}

choice! {
    /// The filter where a texel is smaller than a pixel: first within a level, then between levels.
    MinFilter {
        Nearest = NEAREST,
        Linear = LINEAR,
        NearestMipNearest = NEAREST_MIPMAP_NEAREST,
        LinearMipNearest = LINEAR_MIPMAP_NEAREST,
        NearestMipLinear = NEAREST_MIPMAP_LINEAR,
        /// Trilinear.
        LinearMipLinear = LINEAR_MIPMAP_LINEAR,
    }
}

impl MinFilter {
    /// The filter within a level, and the one between levels.
    pub fn parts(self) -> (MagFilter, Option<MagFilter>) {
        use MagFilter::{Linear, Nearest};
        match self {
            Self::Nearest => (Nearest, None),
            Self::Linear => (Linear, None),
            Self::NearestMipNearest => (Nearest, Some(Nearest)),
            Self::LinearMipNearest => (Linear, Some(Nearest)),
            Self::NearestMipLinear => (Nearest, Some(Linear)),
            Self::LinearMipLinear => (Linear, Some(Linear)),
        }
    }

    /// The inverse of [`Self::parts`].
    pub fn from_parts(within: MagFilter, between: Option<MagFilter>) -> Self {
        let mut all = Self::ALL.iter().copied();
        all.find(|filter| filter.parts() == (within, between)).expect("the six filters are all the pairs")
    }
}

/// A sampler holds what `glTexParameter` sets. The default is Ogre's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    /// The wrap modes of s, t and r.
    pub wrap: [Wrap; 3],
    /// The colour beyond the edge, for [`Wrap::Clamp`] and [`Wrap::Border`].
    pub border: Vec4,
    /// The minification filter.
    pub min: MinFilter,
    /// The magnification filter.
    pub mag: MagFilter,
    /// This is added to the mip level.
    pub lod_bias: f32,
    /// The most samples along a slanted footprint; 1 is off.
    pub anisotropy: f32,
    /// A comparison makes it a depth texture: the texel is 1 where `r` compares so with the image's red, else 0.
    pub compare: Option<Compare>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            wrap: [Wrap::Repeat; 3],
            border: Vec4::W,
            min: MinFilter::LinearMipNearest,
            mag: MagFilter::Linear,
            lod_bias: 0.0,
            anisotropy: 1.0,
            compare: None,
        }
    }
}

/// This describes a texture by the names of its image files. The texels are loaded later.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// One file; or the frames of a 1D or 2D texture, the slices of a volume or an array, or a
    /// cube's faces in the order +X, -X, +Y, -Y, +Z, -Z.
    pub files: Vec<String>,
    /// Its shape. A DDS file may turn 2D into what it holds.
    pub kind: Kind,
    /// Seconds for one cycle of the frames; 0 stays on the first.
    pub duration: f32,
    /// The internal format. By default, the file's.
    pub format: Option<Format>,
    /// The most mip levels below the full size. By default, all.
    pub mip_levels: Option<u32>,
    /// Whether the file's sRGB values are turned into linear light.
    pub gamma: bool,
    /// Whether a file with one grey channel becomes an alpha texture. Other files stay as they are.
    pub grey_is_alpha: bool,
}

impl Texture {
    /// A 2D texture from one file.
    pub fn named(file: impl Into<String>) -> Self {
        Self {
            files: vec![file.into()],
            kind: Kind::D2,
            duration: 0.0,
            format: None,
            mip_levels: None,
            gamma: false,
            grey_is_alpha: false,
        }
    }

    /// How many images follow each other in time.
    pub fn frames(&self) -> usize {
        if matches!(self.kind, Kind::D1 | Kind::D2) { self.files.len() } else { 1 }
    }

    /// Whether the frame changes with time.
    pub fn is_animated(&self) -> bool {
        self.frames() > 1 && self.duration > 0.0
    }

    /// The frame that shows at `time`.
    pub fn frame_at(&self, time: f32) -> usize {
        if !self.is_animated() {
            return 0;
        }
        let progress = (time / self.duration).rem_euclid(1.0);
        // Rounding can make `progress` exactly 1.
        (progress * self.frames() as f32) as usize % self.frames()
    }
}

/// A GLSL function that fetches the texel in place of `texture`. Only the shader backend can run it.
#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    /// The file `NAME.glsl`, which defines `vec4 NAME(sampler, vec3 at, vec4 values)`.
    pub file: String,
    /// Its last argument.
    pub values: Vec4,
    /// The file's text, once the material's images are bound.
    pub source: Arc<str>,
}

impl Routine {
    /// The name of the function, if the file's name is fit to be one.
    pub fn name(&self) -> Option<&str> {
        let stem = self.file.rsplit(['/', '\\']).next()?.strip_suffix(".glsl")?;
        let is_word = stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_word && stem.starts_with(|c: char| c.is_ascii_alphabetic()) { Some(stem) } else { None }
    }

    /// Whether it reads `scene_position`, `scene_normal` or `scene_eye`, which shaders then provide.
    pub fn reads_surface(&self) -> bool {
        ["scene_position", "scene_normal", "scene_eye"].iter().any(|name| self.source.contains(name))
    }
}

/// A lookup holds everything that decides a stage's texel.
#[derive(Clone, Debug, PartialEq)]
pub struct Lookup {
    /// The texture that is sampled.
    pub texture: Texture,
    /// How it is wrapped and filtered.
    pub sampler: Sampler,
    /// Where it is sampled.
    pub coords: Coords,
    /// The GLSL function that does the sampling, if GL does not.
    pub routine: Option<Routine>,
}

impl Lookup {
    /// A 2D file at UV set 0, with the default sampler.
    pub fn named(file: impl Into<String>) -> Self {
        Self { texture: Texture::named(file), sampler: Sampler::default(), coords: Coords::default(), routine: None }
    }

    /// The format that stages see. A depth comparison reads as luminance, GL's initial depth mode.
    pub fn format(&self) -> Format {
        if self.sampler.compare.is_some() { Format::Luminance } else { self.texture.format.unwrap_or(Format::Rgba) }
    }

    /// The wrap modes that have an effect. A cube's faces have none: they meet each other.
    pub fn wraps(&self) -> &[Wrap] {
        if self.texture.kind == Kind::Cube { &[Wrap::Edge; 2] } else { &self.sampler.wrap[..self.texture.kind.axes()] }
    }

    /// Whether the third coordinate matters.
    pub fn reads_r(&self) -> bool {
        !matches!(self.texture.kind, Kind::D1 | Kind::D2) || self.sampler.compare.is_some() || self.routine.is_some()
    }

    /// Whether the border colour can show.
    pub fn has_border(&self) -> bool {
        self.wraps().iter().any(|wrap| matches!(wrap, Wrap::Clamp | Wrap::Border))
    }
}
